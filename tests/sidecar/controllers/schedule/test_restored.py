"""A schedule and its runs after a restore. tests/cluster/gitops/test_restore.py has the rest."""

import pytest

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import State
from sparkwright_sidecar.controllers.restore import STATUS_GRACE
from sparkwright_sidecar.controllers.schedule.observed import read_run
from tests.sidecar.controllers.schedule.world import World
from tests.support.schedules import utc

RESTORED_AT = utc("2026-06-01T04:30")
RESTORED = {labels.RESTORED_BY_VELERO: "after-the-fire"}
BY_VELERO = RESTORED | {"velero.io/backup-name": "nightly"}
HELD = {"run": {"number": 1}}


def restored_run(status, annotations=None):
    metadata = {"name": "etl-1", "uid": "old", "resourceVersion": "1", "generation": 1, "labels": RESTORED}
    metadata |= {"namespace": "jobs", "creationTimestamp": "2026-06-01T04:30:00Z"}
    marks = {labels.SCHEDULED_TIME: "2026-06-01T01:00:00Z", **(annotations or {})}
    return read_run({"metadata": metadata | {"annotations": marks}, "status": status})


def world_with(run, **spec):
    world = World(RESTORED_AT, "0 * * * *", **spec)
    world.runs[run.name] = run
    world.settle()
    return world


@pytest.mark.parametrize(("limit", "successes"), [(0, 1), (1, 1), (2, 2)])
def test_a_run_without_its_result_stays_until_later_ones_fill_the_history(limit, successes):
    world = world_with(restored_run(HELD), successfulRunHistoryLimit=limit)
    for hour in range(5, 5 + successes):
        world.settle(RESTORED_AT.replace(hour=hour))
        assert world.status["activeRunNames"] == [world.status["lastRunName"]]
        assert "etl-1" in world.runs
        world.finish(world.runs[world.status["lastRunName"]])
    world.settle()
    assert "etl-1" not in world.runs


def test_a_suspended_run_without_its_result_blocks_nothing():
    world = world_with(restored_run(HELD | {"applicationState": {"state": "SUSPENDED"}}), concurrencyPolicy="Forbid")
    world.settle(RESTORED_AT.replace(hour=5))
    assert len(world.started) == 1


@pytest.mark.parametrize(("status", "started"), [(HELD, 1), ({"run": {"specHash": "v1:a"}}, 0)], ids=["lost", "back"])
def test_a_missed_tick_waits_for_the_run_that_was_active(status, started):
    backup = {"lastRun": "2026-06-01T01:00:00Z", "activeRunNames": ["etl-1"]}
    world = World(RESTORED_AT, "0 * * * *", status=backup, metadata={"labels": BY_VELERO}, concurrencyPolicy="Forbid")
    assert world.settle() == RESTORED_AT + STATUS_GRACE
    world.runs["etl-1"] = restored_run({})
    assert world.settle() == RESTORED_AT + STATUS_GRACE
    world.runs["etl-1"] = restored_run(status)
    world.settle(RESTORED_AT + STATUS_GRACE)
    assert len(world.started) == started


def test_a_run_that_was_released_before_its_adoption_is_still_the_schedules():
    marks = {labels.SCHEDULED_APP_NAME: "etl", "velero.io/backup-name": "nightly"}
    metadata = {"name": "etl-1", "uid": "old", "resourceVersion": "1", "generation": 1, "labels": marks}
    assert (
        read_run({"metadata": metadata | {"namespace": "jobs", "creationTimestamp": "2026-06-01T04:30:00Z"}}).orphan_of
        == "etl"
    )


def test_a_run_that_was_backed_up_before_its_release_is_removed():
    assert world_with(restored_run({"observedGeneration": -1}, {labels.HELD: "7"})).runs == {}


def test_a_result_from_a_later_generation_is_not_taken_for_a_live_run():
    assert restored_run({"observedGeneration": 3, "applicationState": {"state": "FAILED"}}).outcome is State.FAILED


@pytest.mark.parametrize("is_edited_since", [False, True])
def test_the_restored_times_of_old_edits_start_nothing(is_edited_since):
    metadata = {"labels": RESTORED, "annotations": {labels.RUN_NOW: "last week"}}
    world = World(RESTORED_AT, "0 * * * *", metadata=metadata, runNowToken="last month")
    if is_edited_since:
        world.edit(failedRunHistoryLimit=2)
    owned = ({"f:spec": {"f:schedule": {}}}, {"f:metadata": {"f:annotations": {f"f:{labels.RUN_NOW}": {}}}})
    world.obj["metadata"]["managedFields"] = [{"time": "2026-05-01T00:00:00Z", "fieldsV1": each} for each in owned]
    world.settle()
    assert world.started == []
