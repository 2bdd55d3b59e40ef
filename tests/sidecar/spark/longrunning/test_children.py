"""Which write a child needs."""

import pytest

from sparkwright_sidecar.spark.longrunning.children import (
    Step,
    child_metadata,
    for_creation,
    for_update,
    hashes_of,
    next_step,
)
from tests.support.objects import merged

PARENT = {"apiVersion": "v1", "kind": "Parent", "metadata": {"name": "p", "namespace": "n", "uid": "1"}}
DECLARED = {
    "kind": "Service",
    "metadata": child_metadata(PARENT, "child", {"parent": "p"}, {"ours": "1"}),
    "spec": {"selector": {"a": "b"}},
}
STORED = merged(for_creation(DECLARED), {"spec": {"clusterIP": "192.0.2.1"}})
HASHES = hashes_of(DECLARED, STORED)


def owned_by(name, uid):
    return {"metadata": {"ownerReferences": [{"kind": "Parent", "name": name, "uid": uid, "controller": True}]}}


CHANGES = {
    "the server's defaults are no edit": ({}, Step.NOTHING),
    "nor is a status": ({"status": {"a": 1}}, Step.NOTHING),
    "nor another's label": ({"metadata": {"labels": {"theirs": "1"}}}, Step.NOTHING),
    "an added key is": ({"spec": {"selector": {"c": "d"}}}, Step.UPDATE),
    "so is a removed annotation": ({"metadata": {"annotations": {"ours": None}}}, Step.UPDATE),
    "an orphan is adopted": ({"metadata": {"ownerReferences": None}}, Step.ADOPT),
    "a stranger is reported": ({"metadata": {"ownerReferences": None, "labels": None}}, Step.REPORT_NAME_TAKEN),
    "so is another's child, whatever its label": (owned_by("q", "2"), Step.REPORT_NAME_TAKEN),
    "a predecessor's child is awaited": (owned_by("p", "0"), Step.AWAIT_DELETION),
    "so is one that is going": ({"metadata": {"deletionTimestamp": "2030-01-01T00:00:00Z"}}, Step.AWAIT_DELETION),
    "a Service cannot stop being headless": ({"spec": {"clusterIP": "None"}}, Step.REPLACE),
}


@pytest.mark.parametrize(("change", "step"), CHANGES.values(), ids=CHANGES)
def test_next_step(change, step):
    assert next_step(DECLARED, merged(STORED, change), HASHES, "parent") is step


def test_lost_hashes_cost_one_update():
    assert next_step(DECLARED, STORED, None, "parent") is Step.UPDATE


def test_an_annotation_that_is_no_longer_declared_goes_and_anothers_stays():
    live = merged(STORED, {"metadata": {"annotations": {"theirs": "1"}}})
    declared = merged(DECLARED, {"metadata": {"annotations": None}})
    assert next_step(declared, live, HASHES, "parent") is Step.UPDATE
    assert for_update(declared, live)["metadata"]["annotations"].keys() & {"ours", "theirs"} == {"theirs"}
