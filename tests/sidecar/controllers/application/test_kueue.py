"""Races with Kueue, as plain cases."""

from dataclasses import replace
from datetime import timedelta

import pytest

from sparkwright_sidecar.controllers.application import actions
from sparkwright_sidecar.controllers.application.decide import decide
from sparkwright_sidecar.controllers.application.observed import Observed
from sparkwright_sidecar.edits import fields, kueue
from sparkwright_sidecar.edits.fields import Writers, pack_writers
from tests.sidecar.controllers.application.test_decide import DRIVER, ENDED, RUNNING
from tests.sidecar.controllers.application.world import NOW, tracked
from tests.support.kueue import QUEUE_LABEL
from tests.support.objects import merged


def owning(manager, spec):
    def fields(value):
        return {f"f:{key}": fields(item) for key, item in value.items()} if isinstance(value, dict) else {}

    return {"manager": manager, "fieldsV1": fields({"spec": spec})}


def written(*writers, labels=None, status=None, **spec):
    """The running job after a write. Each writer is a manager, its second, and a field that it owns."""
    entries = [
        {"manager": manager, "time": f"2026-03-01T00:00:0{second}Z", "fieldsV1": {"f:spec": {f"f:{field}": {}}}}
        for manager, second, field in writers
    ]
    metadata = {"generation": 2, "labels": {QUEUE_LABEL: "q"} if labels is None else labels, "managedFields": entries}
    return tracked(merged(RUNNING.obj, {"metadata": metadata, "spec": spec, "status": status or {}}))


@pytest.mark.parametrize(
    ("job", "awaits"),
    [
        (written(("sync", 1, "image"), ("kueue", 1, "suspend"), suspend=True), False),
        (written(("sync", 1, "suspend"), ("kueue", 1, "driver"), suspend=True), True),
        (written(("sync", 2, "image"), ("kueue", 1, "suspend")), True),
        (written(("sync", 2, "suspend"), suspend=False), True),
        (written(("sync", 2, "suspend"), labels={}, suspend=True), False),
    ],
    ids=["an eviction", "a sync that suspends", "an edit", "a sync that resumes", "no queue"],
)
def test_only_someone_elses_write_waits_for_kueues_answer(job, awaits):
    assert job.awaits_kueues_answer == awaits


@pytest.mark.parametrize(
    ("role", "is_told"),
    [
        ({"instances": 2}, True),
        ({"instances": 0}, False),
        ({"annotations": {"own": "1"}}, True),
        ({"annotations": {"added": "1"}}, False),
    ],
)
def test_a_field_that_kueue_has_put_back_is_reported(role, is_told):
    spec = {"executor": role}
    writers = Writers(pack_writers({"managedFields": [owning("kueue", spec), owning("sync", {})]}))
    assert bool(kueue.undone_edit(spec, writers, {"executor/annotations/own": "hash"})) == is_told


def test_a_drivers_end_does_not_wait_for_kueues_answer():
    seen = Observed(written(("sync", 1, "image")), NOW, [ENDED], kueues_answer_due=NOW + timedelta(seconds=5))
    assert decide(seen).status.state == "COMPLETED"


def test_a_suspension_that_kueue_leaves_standing_takes_effect():
    due = NOW + timedelta(seconds=5)
    seen = Observed(written(("sync", 1, "suspend"), suspend=True), NOW, [DRIVER], kueues_answer_due=due)
    assert (decide(seen).action, decide(seen).until) == (None, due)
    assert decide(replace(seen, now=due)).action == actions.ReadPod(DRIVER.key.name)


@pytest.mark.parametrize(("image", "is_edit"), [("a", False), ("b", True)])
def test_a_job_first_seen_after_its_admission_takes_the_next_sync_for_the_users_word(image, is_edit):
    foreign = {"driver/tolerations", "nodeSelector"}
    recorded = fields.users_hashes({"image": "a", "driver": {"tolerations": ["own", "added"]}}, foreign, None)
    synced = {"image": image, "nodeSelector": {"zone": "a"}, "driver": {"tolerations": ["own"]}}
    current = fields.users_hashes(synced, (), recorded)
    assert fields.differ(recorded, current) == is_edit
    assert fields.differ(current, fields.users_hashes(synced | {"nodeSelector": {"zone": "b"}}, (), current))


def test_a_roles_selector_counts_again_once_the_jobs_own_is_gone():
    def hashes(zone, recorded):
        spec = {"driver": {"nodeSelector": {"zone": zone}}}
        entries = [owning("sync", spec), owning("kueue", {"suspend": False}) | {"time": "2026-03-01T00:00:00Z"}]
        metadata = {"labels": {QUEUE_LABEL: "q"}, "managedFields": entries}
        status = {"run": {"fieldHashes": recorded}}
        return tracked(merged(RUNNING.obj, {"metadata": metadata, "spec": spec, "status": status})).field_hashes

    moved = hashes("a", {"nodeSelector/zone": "hash"})
    assert (fields.differ(moved, hashes("a", moved)), fields.differ(moved, hashes("b", moved))) == (False, True)


@pytest.mark.parametrize(
    ("own", "value", "path"),
    [
        ({"dynamicAllocation": {"enabled": True, "maxExecutors": 5}}, False, "dynamicAllocation/enabled"),
        ({"dynamicAllocation": {"enabled": False, "maxExecutors": 5}}, True, "dynamicAllocation/enabled"),
        ({"driver": {"cores": 1}}, "3", "sparkConf/spark.driver.cores"),
    ],
)
def test_a_controllers_write_changes_the_hash_of_no_other_field(own, value, path):
    recorded, (field, key) = fields.users_hashes(own, (), None), path.split("/")
    assert fields.users_hashes(merged(own, {field: {key: value}}), [path], recorded) == recorded


@pytest.mark.parametrize(
    ("state", "lifted_by", "waits"), [("SUSPENDED", "kueue", False), ("SUSPENDED", "sync", True), ("", "kueue", True)]
)
def test_a_readmission_counts_even_in_the_second_of_the_last_admission(state, lifted_by, waits):
    writers = (("sync", 0, "image"), ("kueue", 1, "driver"), (lifted_by, 1, "suspend"))
    spent = {"applicationState": {"state": state}, "kueue": {"lastWriteTime": "2026-03-01T00:00:01Z", "spent": True}}
    assert written(*writers, status=spent, suspend=False).needs_readmission == waits
