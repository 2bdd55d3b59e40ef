"""Neither a watch that ends nor an API server that is down is a reason to restart."""

import threading
import time
from contextlib import contextmanager

import pytest

from sparkwright.sandbox.sidecar import read_local
from tests.support.jobs import Jobs
from tests.support.waiting import eventually


@contextmanager
def meanwhile(interval, step):
    done, results = threading.Event(), []

    def repeat():
        while not done.wait(interval):
            results.append(step())

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield results
    finally:
        done.set()
        thread.join()


@pytest.mark.slow
def test_health_holds_and_no_change_is_missed_through_cut_watches_and_an_outage(private_cluster):
    """Just long enough to cost it the Lease. tests/release has a longer one."""
    ride_out_an_outage(private_cluster(), seconds=12)


def ride_out_an_outage(cluster, seconds):
    with cluster.operator(proxy=True) as operator, meanwhile(0.1, operator.is_healthy) as probes:
        namespace, process = operator.job_namespaces[0], operator.process
        with meanwhile(2, operator.proxy.cut_watches) as cuts:
            count = 0
            while len(cuts) < 4:
                Jobs(cluster, namespace, f"cut-{(count := count + 1)}").completed()
                time.sleep(0.5)
        assert sum(cuts) > 0
        lists = operator.proxy.seen(verb="list", resource="sparkapplications", where=lambda r: r.query["limit"] != "1")
        assert len(lists) == 1, "a cut watch is resumed"
        assert len(cluster.releases.assert_at_most_once(namespace)) == count

        survivor = Jobs(cluster, namespace, "survivor")
        driver = survivor.running()
        cluster.plane.stop_api_server()
        time.sleep(seconds)
        eventually(lambda: operator.metric("sparkwright_leader") == 0)
        assert "note: cannot watch" in read_local(f"{operator.health_url}/healthz")
        assert operator.is_ready()
        cluster.plane.start_api_server()

        cluster.kubelet.succeed(driver)
        late = Jobs(cluster, namespace, "late")
        late.create()
        assert survivor.state("COMPLETED")["status"]["submissionAttempts"] == 1
        late.state("SUBMITTED")
        eventually(lambda: read_local(f"{operator.health_url}/healthz") == "ok\n")
        assert operator.process is process
    assert len(probes) > seconds
    assert all(probes)
