"""One replica acts, and a warm standby takes its place."""

import pytest

from tests.support.jobs import Jobs
from tests.support.waiting import eventually

DURATION = 10
# How often a standby reads the Lease in one duration. A slow machine makes a takeover later, but adds no reads.
POLLS = 15


@pytest.fixture(scope="module")
def operator_options():
    values = {"replicas": 2, "controllers": ["application"], "leaderElection": {"leaseDurationSeconds": DURATION}}
    return {"replicas": 2, "values": values, "proxy": True}


@pytest.fixture
def pair(operator):
    """The leader and the standby. Whichever a test ended is started again."""
    eventually(lambda: sum(replica.metric("sparkwright_leader") for replica in operator.replicas) == 1)
    yield sorted(operator.replicas, key=lambda replica: -replica.metric("sparkwright_leader"))
    for replica in operator.replicas:
        if not replica.is_ready():
            replica.start()


def wait_until_held_by(client, operator, replica):
    eventually(lambda: client.list("Lease", operator.namespace)[0]["spec"]["holderIdentity"] == replica.name)


def polls_before_the_takeover(operator, replica):
    """The reads of the Lease between the last holder's last write and the first by `replica`."""
    requests = operator.proxy.seen(resource="leases")
    writes = {at: request.body["spec"]["holderIdentity"] for at, request in enumerate(requests) if request.is_write}
    let_go = max(at for at, holder in writes.items() if holder != replica.name)
    return min(at for at in writes if at > let_go) - let_go - 1


def test_a_standby_is_warm_and_writes_nothing(cluster, pair, namespace, name):
    leader, standby = pair
    # At the first start it may have raced for the Lease.
    standby.start()
    Jobs(cluster, namespace, name).running()
    assert leader.metric("spark_application_running_count") == 1
    assert standby.is_ready()
    requests = [sample for sample in standby.metrics() if sample.name == "sparkwright_api_requests_total"]
    assert {sample.labels["method"] for sample in requests if sample.value} == {"GET"}
    assert standby.metric("spark_application_running_count") == 0


def test_a_killed_leader_is_replaced_within_the_lease_duration(cluster, operator, pair, namespace, name):
    leader, standby = pair
    job = Jobs(cluster, namespace, name)
    driver = job.running()
    leader.kill()
    cluster.kubelet.finish_deletion(cluster.kubelet.succeed(driver))
    wait_until_held_by(cluster.client, operator, standby)
    assert polls_before_the_takeover(operator, standby) <= POLLS
    job.state("COMPLETED")


def test_a_leader_that_exits_is_replaced_at_the_next_poll(client, operator, pair):
    leader, standby = pair
    assert leader.stop() == 0
    wait_until_held_by(client, operator, standby)
    assert operator.proxy.seen(verb="update", resource="leases", where=lambda r: not r.body["spec"]["holderIdentity"])
    # One may overtake the release on its way to the server.
    assert polls_before_the_takeover(operator, standby) <= 2


def test_a_leader_that_wakes_from_a_freeze_stands_by(cluster, pair, namespace, name):
    leader, standby = pair
    job = Jobs(cluster, namespace, name)
    with leader.frozen():
        cluster.kubelet.finish_deletion(job.completed())
    eventually(lambda: leader.metric("sparkwright_leader") == 0)
    assert leader.is_healthy()
    assert standby.metric("sparkwright_leader") == 1
    eventually(lambda: job.children("Pod") == [])
    assert len(job.releases()) == 1
