"""A status write must leave `managedFields` alone: a server-side apply removes only what its manager still owns."""

import json

import pytest

from tests.support.long_running import group, spark_cluster, spark_connect
from tests.support.objects import application, merged
from tests.support.rendering import run_tool
from tests.support.schedules import scheduled

pytestmark = pytest.mark.usefixtures("operator")


def test_a_label_annotation_or_finalizer_that_leaves_git_leaves_the_object(cluster, client, namespace, name):
    marks = {"labels": {"team": "a"}, "annotations": {"note": "a"}, "finalizers": ["example.com/kept"]}
    manifests = [
        application(name, namespace),
        scheduled(name, namespace, "@every 1000h"),
        spark_cluster(name, namespace, workerGroups=[group("a", 0)]),
        spark_connect(name, namespace),
    ]
    for marked in [client.apply(merged(obj, {"metadata": marks}), manager="a-sync") for obj in manifests]:
        cluster.wait_for(marked, lambda live: live["status"]["observedGeneration"] == 1)
    left = {obj["kind"]: client.apply(obj, manager="a-sync")["metadata"].keys() & marks.keys() for obj in manifests}
    assert left == {obj["kind"]: set() for obj in manifests}


def test_a_field_can_still_be_removed_after_a_move_to_server_side_apply(cluster, namespace, name):
    """kubectl knows the fields to move by the owner of its own annotation."""

    def apply(obj, *options):
        run_tool("kubectl", "apply", *options, "-f", "-", stdin=json.dumps(obj), kubeconfig=cluster.kubeconfig)

    job = application(f"{name}-moved", namespace, arguments=["old"])
    apply(job)
    cluster.wait_for_driver(job)
    apply(job, "--server-side")
    apply(merged(job, {"spec": {"arguments": None}}), "--server-side")
    assert "arguments" not in cluster.refresh(job)["spec"]
