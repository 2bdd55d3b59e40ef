"""Drivers that end and are deleted while the operator is down, long after their own version has left the watch cache.

One outage serves every test. A restart of the API server empties its cache; tests/release waits for it to roll over.
"""

import pytest

from tests.support.cluster import local_cluster
from tests.support.etcd import Etcd
from tests.support.jobs import RETRY_ONCE, Jobs, last_attempt
from tests.support.objects import state_of

FORGOTTEN = [f"forgotten-{number}" for number in range(4)]
ENDINGS = {"succeeded": "Completed", "failed": "Error", "killed": "DriverDeleted"}


class Outage:
    def __init__(self, cluster, operator):
        self._cluster, self._operator = cluster, operator
        (self._namespace,) = operator.job_namespaces
        self._drivers = {}

    def job(self, name):
        return Jobs(self._cluster, self._namespace, name)

    def run(self, *names, **spec):
        for name in names:
            self.job(name).create(**spec)
        self._drivers |= {name: self.job(name).run_next() for name in names}

    def vanish(self, *names):
        kubelet = self._cluster.kubelet
        for name in names:
            if not name.endswith("killed"):
                (kubelet.fail if name.endswith("failed") else kubelet.succeed)(self._drivers[name])
            kubelet.finish_deletion(self._drivers[name])

    def ended(self, name):
        return self.job(name).until(last_attempt)

    def requests(self, name, verb):
        about = f"metadata.name={name}-driver"
        return self._operator.proxy.seen(verb=verb, where=lambda request: request.query.get("fieldSelector") == about)


@pytest.fixture(scope="module")
def outage():
    in_etcd, in_cache = ([f"{where}-{ending}" for ending in ENDINGS] for where in ("etcd", "cache"))
    options = {"proxy": True, "lease": False, "args": ["--workers=1"]}
    with local_cluster() as cluster, cluster.operator({"controllers": ["application"]}, **options) as operator:
        outage, etcd = Outage(cluster, operator), Etcd(cluster.plane)
        outage.run(*FORGOTTEN, *in_etcd, *in_cache, "compacted", "replaced")
        outage.run("retrying", restartPolicy=RETRY_ONCE)
        operator.kill()

        outage.vanish(*FORGOTTEN)
        etcd.compact()
        outage.vanish(*in_etcd, "replaced", "retrying")
        squatter = {"containers": [{"name": "other", "image": "registry.example.com/other"}]}
        metadata = {"name": "replaced-driver", "namespace": operator.job_namespaces[0]}
        pod = cluster.client.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": squatter})
        cluster.kubelet.finish_deletion(cluster.kubelet.fail(pod))
        cluster.plane.stop_api_server()
        cluster.plane.start_api_server()
        outage.vanish(*in_cache)
        operator.start()
        for name in (*FORGOTTEN, *in_etcd, *in_cache, "replaced", "retrying"):
            outage.ended(name)

        operator.kill()
        outage.vanish("compacted")
        etcd.compact()
        operator.start()
        yield outage


@pytest.mark.parametrize("where", ["etcd", "cache"])
@pytest.mark.parametrize(("ending", "reason"), ENDINGS.items())
def test_the_true_ending_is_found(outage, where, ending, reason):
    assert last_attempt(outage.ended(f"{where}-{ending}"))["reason"] == reason


def test_the_watch_cache_is_asked_when_etcd_has_forgotten(outage):
    assert state_of(outage.ended("compacted")) == "COMPLETED"


def test_a_job_that_may_retry_does_not_run_twice(outage):
    status = outage.job("retrying").state("COMPLETED")["status"]
    assert status["executionAttempts"] == 1


def test_a_later_pod_of_the_same_name_is_not_taken_for_the_driver(outage):
    assert state_of(outage.ended("replaced")) == "COMPLETED"


def test_what_both_have_forgotten_is_unknown_and_only_the_first_search_is_long(outage):
    assert {last_attempt(outage.ended(name))["reason"] for name in FORGOTTEN} == {"OutcomeUnknown"}
    *later, first = sorted(len(outage.requests(name, "list")) for name in FORGOTTEN)
    assert max(later) <= 3 < first


def test_a_search_is_short_and_waits_on_no_watch_in_vain(outage):
    for ending in ENDINGS:
        assert [len(outage.requests(f"cache-{ending}", verb)) for verb in ("watch", "list")] == [2, 1]
        assert len(outage.requests(f"etcd-{ending}", "watch")) == 1
        assert len(outage.requests(f"etcd-{ending}", "list")) <= 12
