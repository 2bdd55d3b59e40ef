"""The record of runs, lateness, and reruns."""

from dataclasses import replace
from datetime import timedelta

import pytest

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import ApplicationStatus, State
from sparkwright_sidecar.api.conditions import true_condition
from sparkwright_sidecar.controllers.schedule.actions import Remove
from sparkwright_sidecar.controllers.schedule.decide import decide
from tests.sidecar.controllers.schedule.test_decide import at, running, started
from tests.sidecar.controllers.schedule.world import World

KEEP_NONE = {"successfulRunHistoryLimit": 0, "failedRunHistoryLimit": 0}


def run_hours(world, *outcomes):
    """From 05:00, each tick's run ends ten minutes later. An outcome is a cause of failure, or None."""
    for hours, cause in enumerate(outcomes):
        tick = at("05:00") + timedelta(hours=hours)
        world.settle(tick)
        world.now = tick + timedelta(minutes=10)
        world.finish(*world.live_runs(), State.FAILED if cause else State.COMPLETED, cause or "")
        world.settle()
    return world


def record(world):
    return [(entry["tick"][11:16], entry["state"], entry.get("cause")) for entry in world.status["recentRuns"]]


def late(world):
    return (true_condition(world.status, "Late") or {}).get("reason")


def test_the_record_outlives_the_runs():
    world = run_hours(running(**KEEP_NONE), None, "OOMKilled", "Evicted")
    assert world.runs == {}
    assert record(world) == [
        ("07:00", "FAILED", "Evicted"),
        ("06:00", "FAILED", "OOMKilled"),
        ("05:00", "COMPLETED", None),
    ]
    assert world.status["recentRuns"][2] == {
        "tick": "2026-06-01T05:00:00Z",
        "name": "etl-1780290000000000000",
        "trigger": "schedule",
        "state": "COMPLETED",
        "startTime": "2026-06-01T05:00:00Z",
        "endTime": "2026-06-01T05:10:00Z",
        "usage": {"coreSeconds": 1},
        "logUrl": "https://logs.example.com/etl-1780290000000000000",
    }
    assert (world.status["lastResult"], world.status["lastSuccessfulTime"]) == ("FAILED", "2026-06-01T05:10:00Z")
    assert "recordedAfter" not in world.status


@pytest.mark.parametrize(("limit", "kept"), [({}, 30), ({"recentRunsLimit": 1}, 1), ({"recentRunsLimit": 33}, 33)])
def test_the_record_is_bounded_and_says_where_it_starts(limit, kept):
    world = run_hours(running(**limit), "Error", *[None] * 34)
    entries = world.status["recentRuns"]
    assert [("logUrl" in entry) for entry in entries] == [number < 30 for number in range(kept)]
    assert world.observe().view.status.recorded_after == at("05:00") + timedelta(hours=34 - kept)
    world.settle(world.now + timedelta(hours=1))
    assert world.status["lastResult"] == "COMPLETED", "the failed run that is kept as history is not the last"


def test_a_run_is_pruned_only_once_its_result_is_stored():
    world = running(**KEEP_NONE)
    world.settle(at("05:00"))
    world.finish(*world.live_runs())
    first = decide(seen := world.observe())
    assert first.action is None
    world.apply(first, seen)
    assert isinstance(decide(world.observe()).action, Remove)


def test_a_result_survives_a_ttl_that_is_quicker_than_the_schedule():
    world = running()
    world.settle(at("05:00"))
    world.finish(*world.live_runs(), State.FAILED, "Evicted")
    world.delete(*world.runs.values())
    world.settle()
    assert record(world) == [("05:00", "FAILED", "Evicted")]


def test_a_run_that_goes_before_its_end_has_no_result_made_up():
    world = running()
    world.settle(at("05:00"))
    world.delete(*world.live_runs())
    world.settle(at("06:00"))
    world.runs.clear()
    world.settle(at("06:30"))
    assert record(world) == [("06:00", "UNKNOWN", "OutcomeUnknown"), ("05:00", "DELETED", "RunDeleted")]
    assert decide(world.observe(at("06:40"))).status.to_json() == world.status


def test_a_deleted_run_has_a_link_and_makes_no_failure_good():
    world = run_hours(running(), "Error")
    world.settle(at("06:00"))
    (run,) = world.live_runs()
    world.delete(replace(run, status=ApplicationStatus.read({"applicationState": {"state": "RUNNING"}})))
    seen = replace(world.observe(at("06:20")), log_url_format="https://logs.example.com/?to={{$endTimeMs}}")
    status = decide(seen).status
    assert (status.recent_runs[0].state, status.last_result) == ("DELETED", "FAILED")
    assert status.recent_runs[0].log_url == "https://logs.example.com/?to=1780294801000"


def test_the_record_of_a_schedule_that_had_none_starts_after_its_last_tick():
    world = run_hours(running(), "Error", None, None)
    new = ("recentRuns", "lastResult", "lastSuccessfulTime")
    world.obj = world.obj | {"status": {key: value for key, value in world.status.items() if key not in new}}
    world.settle()
    assert record(world) == [("07:00", "COMPLETED", None), ("05:00", "FAILED", "Error")]
    assert (world.status["recordedAfter"], world.status["lastResult"]) == ("2026-06-01T07:00:00Z", "COMPLETED")


def test_the_record_of_a_schedule_restored_without_it_starts_at_the_restore():
    world = World(at("04:00"), "0 * * * *", metadata={"labels": {labels.RESTORED_BY_VELERO: "restore"}})
    world.settle()
    assert world.status["recordedAfter"] == "2026-06-01T04:00:00Z"


class TestLateness:
    def test_a_run_that_takes_too_long_is_late_until_it_ends_and_is_left_alone(self):
        world = running(expectedWithinSeconds=600)
        assert world.settle(at("05:03")) == at("05:10"), "it counts from the tick, and wakes on time"
        assert late(world) is None
        assert world.settle(at("05:10")) == at("06:00")
        assert (late(world), bool(true_condition(world.status, "Ready"))) == ("NotEnded", True)
        world.finish(*world.live_runs(), State.FAILED)
        world.settle()
        assert late(world) is None

    def test_a_hung_run_stays_late_while_later_ones_end(self):
        world = running(expectedWithinSeconds=600)
        world.settle(at("05:00"))
        world.settle(at("06:00"))
        world.finish(world.live_runs()[-1])
        world.settle()
        assert late(world) == "NotEnded"

    @pytest.mark.parametrize(
        "obstacle", [{"startingDeadlineSeconds": 60}, {"template": {}}], ids=["skipped", "invalid"]
    )
    def test_a_run_that_never_starts_is_late_until_a_later_one_ends(self, obstacle):
        world = running(expectedWithinSeconds=600)
        template = world.obj["spec"]["template"]
        world.edit(**obstacle)
        assert world.settle(at("05:05")) == at("05:10")
        world.settle(at("05:10"))
        assert (late(world), world.started) == ("NotStarted", [])
        world.edit(template=template)
        world.settle(at("06:00"))
        assert late(world) == "NotStarted"
        world.finish(*world.live_runs())
        world.settle()
        assert late(world) is None

    def test_a_schedule_that_cannot_be_read_is_late_from_the_edit(self):
        world = running(expectedWithinSeconds=600)
        world.now = at("04:30")
        world.edit(schedule="nonsense")
        assert (world.settle(), late(world)) == (at("04:40"), None)
        world.settle(at("04:40"))
        assert late(world) == "NotStarted"

    def test_runs_that_are_always_replaced_are_late(self):
        world = running(expectedWithinSeconds=5400, concurrencyPolicy="Replace")
        world.settle(at("05:00"))
        world.settle(at("06:00"))
        world.finish(*world.live_runs())
        world.settle(at("06:30"))
        assert (late(world), record(world)[1]) == ("NotEnded", ("05:00", "DELETED", "RunDeleted"))

    def test_ticks_that_pass_while_it_is_suspended_are_not_awaited(self):
        world = running(expectedWithinSeconds=600, startingDeadlineSeconds=60, suspend=True)
        world.settle(at("07:30"))
        assert late(world) is None
        world.edit(suspend=False)
        world.settle()
        assert late(world) is None
        world.settle(at("08:10"))
        assert late(world) == "NotStarted"

    def test_the_run_that_catches_up_after_a_suspension_has_its_full_time(self):
        world = running(expectedWithinSeconds=600, suspend=True)
        world.edit(suspend=False)
        assert (world.settle(at("07:30")), late(world), started(world)) == (at("07:40"), None, ["07:00"])


class TestRerun:
    def failed_then_live(self, **spec):
        world = run_hours(running(**spec), "Error")
        world.settle(at("06:00"))
        world.rerun(world.runs["etl-1780290000000000000"])
        world.settle()
        return world

    @pytest.mark.parametrize("policy", ["Forbid", "Replace"])
    def test_it_waits_for_the_live_run_and_its_result_stands_meanwhile(self, policy):
        world = self.failed_then_live(concurrencyPolicy=policy)
        (live,) = world.live_runs()
        assert (live.occasion.time, live.deleting) == (at("06:00"), False)
        assert record(world)[1] == ("05:00", "FAILED", "Error")
        world.finish(live)
        world.settle()
        assert world.status["activeRunNames"] == [run.name for run in world.live_runs()] == ["etl-1780290000000000000"]

    @pytest.mark.parametrize("policy", ["Forbid", "Replace"])
    def test_it_follows_a_tick_that_is_due_and_then_costs_none_its_run(self, policy):
        world = self.failed_then_live(concurrencyPolicy=policy, startingDeadlineSeconds=600)
        world.settle(at("07:00"))
        world.finish(*world.live_runs())
        world.settle(at("07:05"))
        assert [run.occasion.time for run in world.live_runs()] == [at("07:00")]
        world.finish(*world.live_runs())
        world.settle()
        world.settle(at("08:30"))
        (repair,) = world.live_runs()
        assert (repair.occasion.time, repair.deleting) == (at("05:00"), False)
        world.finish(repair)
        world.settle()
        assert (started(world)[-1], world.skips) == ("08:00", [])

    def test_restarting_a_live_run_leaves_it_late_and_replaceable(self):
        world = running(concurrencyPolicy="Replace", expectedWithinSeconds=600)
        world.settle(at("05:20"))
        world.rerun(*world.live_runs())
        world.settle()
        assert late(world) == "NotEnded"
        world.settle(at("06:00"))
        assert [run.deleting for run in world.live_runs()] == [True]

    def test_it_has_the_last_word_over_a_backfill_of_its_tick(self):
        world = run_hours(running(failedRunHistoryLimit=2), "Error")
        world.edit(backfills=[{"tick": "2026-06-01T05:00:00Z"}])
        world.settle(at("05:20"))
        world.finish(*world.live_runs(), State.FAILED)
        world.rerun(world.runs["etl-1780290000000000000"])
        world.settle(at("05:30"))
        world.finish(*world.live_runs())
        world.settle()
        assert (world.status["lastResult"], world.status["lastSuccessfulTime"]) == ("COMPLETED", "2026-06-01T05:30:00Z")
        assert "failedTicks" not in world.status["backfills"][0]

    def test_it_starts_at_once_under_allow(self):
        assert len(self.failed_then_live().live_runs()) == 2

    def test_a_tick_waits_for_it_under_forbid(self):
        world = run_hours(running(concurrencyPolicy="Forbid"), "Error")
        world.rerun(*world.runs.values())
        world.settle()
        world.settle(at("06:00"))
        assert (started(world), world.status["lastResult"]) == (["05:00"], "FAILED")
        world.finish(*world.live_runs())
        world.settle()
        assert (started(world), world.status["lastResult"]) == (["05:00", "06:00"], "COMPLETED")

    def test_the_repaired_run_is_kept_until_a_later_success(self):
        world = run_hours(running(), "Error", None)
        world.rerun(world.runs["etl-1780290000000000000"])
        world.settle()
        world.now = at("06:40")
        world.finish(*world.live_runs())
        world.settle()
        assert list(world.runs) == world.status["pastSuccessfulRunNames"] == ["etl-1780290000000000000"]
        repaired = world.status["recentRuns"][1]
        assert (repaired["state"], repaired["reruns"], repaired["usage"]) == ("COMPLETED", 1, {"coreSeconds": 2})
        assert world.status["lastSuccessfulTime"] == "2026-06-01T06:10:00Z"

    def test_a_finished_run_with_a_new_token_is_neither_pruned_nor_in_the_way(self):
        world = run_hours(running(concurrencyPolicy="Forbid"), "Error")
        (run,) = world.runs.values()
        world.runs[run.name] = replace(run, outcome=None, may_return=True)
        world.edit(**KEEP_NONE)
        world.settle(at("06:00"))
        assert (run.name in world.runs, started(world)) == (True, ["05:00", "06:00"])
