"""The watch cache keeps an event for at least 75 seconds, so to see it roll over takes that long."""

import itertools
import time

from tests.support.cluster import local_cluster
from tests.support.etcd import Etcd
from tests.support.faults import Before
from tests.support.jobs import RETRY_ONCE, Jobs, last_attempt

CACHE_SECONDS = 75
# It holds 100 events at least, and grows only if it fills with recent ones.
NEARLY_FULL = 80


def test_the_result_is_found_in_a_cache_that_moves_on_between_any_two_requests():
    with local_cluster() as cluster, cluster.operator(proxy=True, lease=False) as operator:
        (namespace,) = operator.job_namespaces
        job, numbers = Jobs(cluster, namespace, "old"), itertools.count()
        driver = job.running(restartPolicy=RETRY_ONCE)
        other = cluster.kubelet.add_executor(driver)
        cluster.client.patch(other, {"metadata": {"ownerReferences": None, "labels": None}})

        def churn(events=1):
            for number in itertools.islice(numbers, events):
                cluster.client.patch(other, {"metadata": {"annotations": {"number": str(number)}}})

        churn(NEARLY_FULL)
        time.sleep(CACHE_SECONDS + 1)
        churn(40)
        operator.kill()
        cluster.kubelet.finish_deletion(cluster.kubelet.succeed(driver))
        Etcd(cluster.plane).compact()

        def churn_until_cached():
            churn()
            time.sleep(0.2)

        replays = {"verb": "watch", "where": lambda request: "old-driver" in request.query.get("fieldSelector", "")}
        operator.proxy.inject(Before(churn_until_cached), times=None, **replays)
        operator.start()
        assert last_attempt(job.until(last_attempt))["reason"] == "Completed"
        assert len(operator.proxy.seen(**replays)) > 2, "the cache has not moved"
        job.state("COMPLETED")
        assert len(job.releases()) == 1
