"""Each of these controllers, running alone, needs every right that is rendered for it, and no other."""

import pytest

from sparkwright_sidecar.spark.cluster.naming import DRAIN
from tests.support.history import history_server
from tests.support.long_running import CHILD_KINDS, children_of, group, spark_cluster, spark_connect
from tests.support.rights import assert_rights_are_exact
from tests.support.waiting import eventually

EVERY_CHILD = {"master": {"recovery": {}}, "networkPolicy": {"enabled": True}, "ingress": {"host": "a.example.com"}}
# A pod is patched to lose this mark, since no master has asked for it.
MARKED = {"metadata": {"annotations": {DRAIN: "2026-01-01T00:00:00Z"}}}
GROUPS = [group("a", None, autoscaling={"minReplicas": 1, "maxReplicas": 1}, template=MARKED)]
CASES = {
    "cluster": (lambda *names: spark_cluster(*names, workerGroups=GROUPS, **EVERY_CHILD), CHILD_KINDS),
    "connect": (spark_connect, ("ConfigMap", "Service", "Pod")),
    "history": (
        lambda *names: history_server(*names, ingress=EVERY_CHILD["ingress"]),
        ("ConfigMap", "Service", "Deployment", "Ingress"),
    ),
}


def under_another_name(child):
    """A child that is no longer declared."""
    metadata = {field: child["metadata"][field] for field in ("namespace", "labels", "ownerReferences")}
    copy = {**child, "metadata": {**metadata, "name": f"{child['metadata']['name']}-old"}, "status": None}
    return {**copy, "spec": {"ports": [{"port": 1}]}} if child["kind"] == "Service" else copy


@pytest.mark.parametrize("controller", CASES)
def test_each_right_is_needed(client, create, start_operator, name, controller):
    manifest, kinds = CASES[controller]
    alone = start_operator({"controllers": [controller]}, proxy=True)
    obj = create(manifest(name, alone.job_namespaces[0]))
    eventually(lambda: {child["kind"] for child in children_of(client, obj, kinds).values()} == set(kinds))

    client.patch(obj, {"metadata": {"labels": {"team": "x"}}})
    declared = children_of(client, obj, kinds)
    for child in declared.values():
        client.create(under_another_name(child))

    eventually(lambda: children_of(client, obj, kinds).keys() == declared.keys())

    # Before it adopts an orphan, a controller reads the parent afresh.
    for child in declared.values():
        client.patch(child, {"metadata": {"ownerReferences": None}})
    eventually(lambda: all(child["metadata"]["ownerReferences"] for child in children_of(client, obj, kinds).values()))

    # A new pod is tried as a dry run before the old one is stopped.
    client.patch(obj, {"spec": {"image": "example.com/spark:2"}})
    assert_rights_are_exact(alone)
