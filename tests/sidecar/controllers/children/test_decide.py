"""What a parent does about its children, as plain cases."""

from dataclasses import replace
from functools import partial

import pytest

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.controllers.children.decide import decide
from sparkwright_sidecar.controllers.children.observed import Declaration, Observed, TrackedChild
from sparkwright_sidecar.spark.cluster.objects import cluster_children
from sparkwright_sidecar.spark.cluster.reading import read_cluster
from sparkwright_sidecar.spark.cluster.status import cluster_status
from sparkwright_sidecar.spark.longrunning.children import for_creation, hashes_of
from sparkwright_sidecar.spark.longrunning.health import Obstacle
from sparkwright_sidecar.views.kinds import ClusterView
from tests.sidecar.controllers.application.world import NOW
from tests.support.long_running import group, spark_cluster
from tests.support.objects import merged

PARENT = merged(spark_cluster("c", "ns", workerGroups=[group("a", 1)]), {"metadata": {"uid": "c", "generation": 1}})
CLUSTER = read_cluster(PARENT)
DECLARED = {child.key: child for child in cluster_children(CLUSTER)}
STORED = {
    key: merged(for_creation(child.obj), {"metadata": {"uid": key, "generation": 1}}) for key, child in DECLARED.items()
}
UI, WORKERS = "Service/c-ui", "Deployment/c-worker-a"
EXTRA = merged(STORED[UI], {"metadata": {"name": "old"}})
REFUSAL = Obstacle("Forbidden", "no")


def child(key, change=None, **progress):
    """As it was last written, but for `change`."""
    declared, live = DECLARED[key], merged(STORED[key], change or {})
    return replace(TrackedChild(declared, labels.CLUSTER_NAME, live, hashes_of(declared.obj, STORED[key])), **progress)


def edit_of(key, **progress):
    return child(key, **{"hashes": None, "is_read": True} | progress)


def observed(*children, labelled=STORED, **more):
    tracked = {key: child(key) for key in DECLARED} | {each.key: each for each in children}
    declaration = Declaration(partial(cluster_status, CLUSTER, []), list(DECLARED.values()))
    return Observed(ClusterView(PARENT), NOW, declaration, tracked, labelled, **more)


MISSING = child(UI, live=None, is_read=True)
ORPHAN = child(UI, {"metadata": {"ownerReferences": None}}, is_read=True)
FOREIGN = child(UI, {"metadata": {"ownerReferences": None, "labels": None}}, is_read=True)
UNLABELLED = child(UI, {"metadata": {"labels": {labels.CREATED_BY: None}}}, is_read=True, is_written=True)

# What is observed, the action, and the reason of the Ready condition if that action fails.
CASES = {
    "as declared": (observed(), None, "MasterStarting"),
    "a difference is first read live": (observed(child(UI, live=None)), f"read {UI}", "Applying"),
    "a missing child is made at once": (observed(MISSING), f"write {UI}", "Applying"),
    "so is an edit of one child": (observed(edit_of(UI)), f"write {UI}", "Applying"),
    "an edit of two is rehearsed whole": (
        observed(edit_of(UI, is_rehearsed=True), edit_of(WORKERS)),
        f"try out {WORKERS} in a dry run",
        "Applying",
    ),
    "a refused part holds up the rest": (observed(edit_of(UI), edit_of(WORKERS, refusal=REFUSAL)), None, "Forbidden"),
    "but not a repair": (observed(MISSING, edit_of(WORKERS, refusal=REFUSAL)), f"write {UI}", "Forbidden"),
    "another's object is left alone": (observed(FOREIGN, edit_of(WORKERS)), None, "NameTaken"),
    "an orphan waits for a live read": (observed(ORPHAN), "read it again before adopting orphans", "Applying"),
    "and is then adopted": (observed(ORPHAN, is_parent_confirmed=True), f"write {UI}", "Applying"),
    "a successor waits": (observed(child(UI, live=None, is_read=True, is_replaced=True)), None, "AwaitingDeletion"),
    "what is not declared goes": (observed(labelled={"Service/old": EXTRA}), "delete Service/old", "MasterStarting"),
    "a label that does not stay": (observed(UNLABELLED), f"write {UI}", "MasterStarting"),
}


@pytest.mark.parametrize(("seen", "action", "reason"), CASES.values(), ids=CASES)
def test_decide(seen, action, reason):
    decision = decide(seen)
    assert (decision.action and str(decision.action), decision.status.conditions[0].reason) == (action, reason)
