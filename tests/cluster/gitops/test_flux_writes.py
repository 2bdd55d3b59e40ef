"""What the real Flux wrote to a job, in order. tests/interop/test_flux_jobs.py records it."""

import pytest

from tests.support.jobs import is_observed
from tests.support.objects import application
from tests.support.recordings import recorded, replay

pytestmark = pytest.mark.usefixtures("operator")

RERUN = "sparkoperator.k8s.io/rerun"


@pytest.mark.parametrize("kind", ["kustomization", "helmrelease"])
def test_each_request_reruns_once_and_what_flux_then_writes_reruns_nothing(
    cluster, client, kubelet, releases, namespace, name, kind
):
    job, steps = application(name, namespace), recorded(f"flux-writes-{kind}")["steps"]

    def sync(step):
        for write in steps[step]:
            replay(client, job, write)
        return cluster.wait_for(job, is_observed)

    def edit(manager, patch):
        replay(client, job, {"manager": manager, "verb": "patch", "body": patch})

    def complete(after):
        driver = kubelet.succeed(cluster.wait_for_driver(job, after=after))
        cluster.wait_for_state(job, "COMPLETED")
        return driver

    sync("first sync")
    driver = kubelet.run(cluster.wait_for_driver(job))

    edit("kubectl-annotate", {"metadata": {"annotations": {RERUN: "by-kubectl"}}})
    cluster.wait_for_state(job, "INVALIDATING")
    is_kept = RERUN in sync("after kubectl annotate")["metadata"].get("annotations", {})
    assert is_kept == (kind == "helmrelease")
    kubelet.finish_deletion(driver)
    driver = complete(driver)

    edit("sparkwright", {"metadata": {"annotations": {RERUN: "by-sparkwright"}}})
    driver = complete(driver)
    sync("after sparkwright rerun")
    assert sync("forced")["metadata"]["annotations"][RERUN] == "by-sparkwright"

    edit("kubectl-patch", {"spec": {"timeToLiveSeconds": 99999}})
    corrected = sync("after kubectl patch")
    assert (corrected["spec"]["timeToLiveSeconds"], corrected["status"]["run"]["number"]) == (86400, 3)

    sync("new token in Git")
    complete(driver)
    assert len(releases.assert_at_most_once(namespace, name)) == 4
