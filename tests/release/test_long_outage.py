"""The outage of tests/cluster/operations/test_outage.py, at full length."""

from tests.cluster.operations.test_outage import ride_out_an_outage
from tests.support.cluster import local_cluster


def test_health_holds_and_no_change_is_missed_through_a_minute_without_the_api_server():
    with local_cluster() as cluster:
        ride_out_an_outage(cluster, seconds=60)
