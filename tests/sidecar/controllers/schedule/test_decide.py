from dataclasses import replace

import pytest

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import State
from sparkwright_sidecar.api.conditions import true_condition
from sparkwright_sidecar.api.schedule import SkipReason, Trigger
from sparkwright_sidecar.controllers.schedule.actions import Create, Release
from sparkwright_sidecar.controllers.schedule.decide import decide
from sparkwright_sidecar.controllers.schedule.observed import read_run
from tests.sidecar.controllers.schedule.world import World, is_rest
from tests.support.schedules import utc


def at(time, day=1):
    return utc(f"2026-06-{day:02}T{time}")


def running(schedule="0 * * * *", **spec):
    """Created and seen at 04:00."""
    world = World(at("04:00"), schedule, **spec)
    world.settle()
    return world


def started(world):
    return [f"{each.time:%H:%M}" for each in world.started]


def test_a_tick_costs_three_writes_and_then_nothing():
    world = running()
    world.now = at("05:00:02")
    actions = []
    while not is_rest(decision := decide(seen := world.observe()), seen):
        world.apply(decision, seen)
        actions.append((decision.situation, decision.action and type(decision.action)))
    assert actions == [("RunDue", Create), ("RunCreated", None), ("RunRecorded", Release)]
    assert decision == decide(world.observe(at("05:59:59")))
    assert decision.until == at("06:00")
    assert (world.status["lastTick"], world.status["lastRun"]) == ("2026-06-01T05:00:00Z", "2026-06-01T05:00:02Z")


@pytest.mark.parametrize(
    ("edit", "next_run"),
    [
        ({"schedule": "10 4 * * *"}, "2026-06-01T04:10:00Z"),
        ({"schedule": "0 8 * * *"}, "2026-06-01T08:00:00Z"),
        ({"schedule": "0 3 * * *"}, "2026-06-02T03:00:00Z"),
        ({"schedule": "@every 10m"}, "2026-06-01T04:15:00Z"),
        ({"timeZone": "Europe/London"}, "2026-06-01T05:00:00Z"),
        ({"timeZone": "Europe/Berlin"}, "2026-06-02T04:00:00Z"),
        ({"suspend": True}, None),
    ],
    ids=str,
)
def test_next_run_follows_an_edit_and_nothing_fires_for_the_past(edit, next_run):
    world = running("0 6 * * *")
    world.now = at("04:05")
    world.edit(**edit)
    world.settle()
    assert world.status.get("nextRun") == next_run
    assert true_condition(world.status, "Ready")
    assert (world.started, world.skips) == ([], [])


def test_an_edit_during_an_outage_counts_from_the_edit():
    world = running("0 5,7 * * *")
    world.now = at("05:30")
    world.edit(schedule="15 5,6 * * *", catchUpLimit=5)
    world.settle(at("08:00"))
    assert started(world) == ["06:15"]
    (skip,) = world.skips
    assert skip.message == "Skipped the tick of 2026-06-01T05:00:00Z: the schedule was changed at 2026-06-01T05:30:00Z"


def test_an_edit_of_unknown_time_counts_from_now():
    world = running("0 9 * * *")
    world.edit(schedule="0 5 * * *")
    del world.obj["metadata"]["managedFields"]
    assert world.settle(at("06:00")) == at("05:00", day=2)
    assert world.started == []


def test_an_edit_after_the_clock_was_set_back_repeats_no_tick():
    world = running("0 5 * * *", successfulRunHistoryLimit=0)
    world.settle(at("05:00"))
    world.finish(*world.live_runs())
    world.settle(at("04:30"))
    world.edit(schedule="0 5,6 * * *")
    for time in ("04:30", "05:00", "06:00"):
        world.settle(at(time))
    assert started(world) == ["05:00", "06:00"]


def test_another_spelling_of_the_same_schedule_loses_no_tick():
    world = running("0 * * * *")
    world.now = at("05:30")
    world.edit(schedule="@hourly")
    world.settle()
    assert started(world) == ["05:00"]


@pytest.mark.parametrize("mistake", [{"schedule": "0 0 30 2 *"}, {"timeZone": "Mars"}], ids=str)
def test_an_invalid_schedule_sleeps_and_recovers_when_corrected(mistake):
    world = running(timeZone="UTC")
    world.edit(**mistake)
    assert world.settle() is None
    assert world.status["scheduleState"] == "FailedValidation"
    assert true_condition(world.status, "Stalled")["message"] == world.status["reason"]
    assert "nextRun" not in world.status
    world.now = at("06:30")
    world.edit(schedule="0 * * * *", timeZone="UTC")
    assert world.settle() == at("07:00")
    assert (world.status["scheduleState"], world.status.get("reason"), world.started) == ("Scheduled", None, [])
    assert not true_condition(world.status, "Stalled")


MISSED = {
    "the latest by default": ({}, ["09:00"], [(SkipReason.SUPERSEDED, 4)]),
    "a bounded catch-up, in order": ({"catchUpLimit": 3}, ["07:00", "08:00", "09:00"], [(SkipReason.SUPERSEDED, 2)]),
    "none past the deadline": ({"startingDeadlineSeconds": 599}, [], [(SkipReason.DEADLINE, 5)]),
    "one just within it": ({"startingDeadlineSeconds": 600}, ["09:00"], [(SkipReason.DEADLINE, 4)]),
    "one under Replace": ({"catchUpLimit": 3, "concurrencyPolicy": "Replace"}, ["09:00"], [(SkipReason.SUPERSEDED, 4)]),
}


@pytest.mark.parametrize(("spec", "runs", "skips"), MISSED.values(), ids=MISSED)
def test_after_five_missed_ticks(spec, runs, skips):
    world = running(**spec)
    assert world.settle(at("09:10")) == at("10:00")
    assert started(world) == runs
    assert [(skip.reason, skip.count) for skip in world.skips] == skips


def test_resuming_runs_the_latest_missed_tick():
    world = running(suspend=True)
    world.now = at("06:30")
    world.edit(suspend=False)
    world.settle()
    assert started(world) == ["06:00"]
    assert "the schedule was suspended" in world.skips[0].message


def test_a_schedule_taken_over_from_kubeflow_continues_from_its_last_run():
    status = {"scheduleState": "Scheduled", "lastRun": "2026-06-01T03:00:01Z", "nextRun": "2026-06-09T00:00:00Z"}
    assert started(running(status=status, catchUpLimit=9)) == ["04:00"]


def test_without_a_policy_runs_overlap_and_history_spares_them():
    world = running(successfulRunHistoryLimit=1, failedRunHistoryLimit=0)
    for hour in range(5, 10):
        world.settle(at(f"0{hour}:00"))
    live, old, failed, done, newest = world.live_runs()
    for run, outcome in ((old, State.COMPLETED), (failed, State.FAILED), (done, State.COMPLETED)):
        world.finish(run, outcome)
    world.settle()
    assert list(world.runs) == [live.name, done.name, newest.name]
    assert world.status["activeRunNames"] == [newest.name, live.name]
    assert (world.status["pastSuccessfulRunNames"], world.status.get("pastFailedRunNames")) == ([done.name], None)


@pytest.mark.parametrize("end", [World.finish, lambda world, run: world.runs.clear()], ids=["finished", "deleted"])
def test_forbid_names_the_blocker_and_starts_when_it_is_out_of_the_way(end):
    world = running(concurrencyPolicy="Forbid")
    for time in ("05:00", "06:00", "07:00"):
        world.settle(at(time))
    (blocker,) = world.live_runs()
    assert blocker.name in true_condition(world.status, "Waiting")["message"] == world.status["reason"]
    assert f"{blocker.name} had not finished" in world.skips[0].message
    end(world, blocker)
    world.settle(at("07:20"))
    assert started(world) == ["05:00", "07:00"]
    assert not true_condition(world.status, "Waiting")


def test_a_waiting_tick_is_woken_for_its_deadline():
    world = running(concurrencyPolicy="Forbid", startingDeadlineSeconds=60)
    world.settle(at("05:00"))
    assert world.settle(world.settle(at("06:00"))) == at("07:00")
    assert [skip.reason for skip in world.skips] == [SkipReason.DEADLINE]


def test_a_held_run_made_from_an_older_template_is_made_again():
    world = running()
    world.now = at("05:00")
    world.apply(decide(world.observe()), world.observe())
    (stale,) = world.runs.values()
    world.edit(template=world.obj["spec"]["template"] | {"arguments": ["new"]})
    world.settle()
    (run,) = world.live_runs()
    assert (run.name, run.uid != stale.uid) == (stale.name, True)


def test_a_name_that_is_taken_skips_the_tick():
    world = running()
    name = decide(world.observe(at("05:00"))).action.app["metadata"]["name"]
    decision = decide(replace(world.observe(at("05:00")), taken_names={name}))
    assert [skip.reason for skip in decision.skips] == [SkipReason.NAME_TAKEN]
    assert not decision.status.last_run_name


def test_each_new_token_starts_one_extra_run_even_while_suspended():
    world = running(suspend=True, runNowToken="left in Git", metadata={"annotations": {labels.RUN_NOW: "too"}})
    for token, runs in (("a", 1), ("a", 1), ("", 1), ("a", 1), ("b", 2)):
        world.edit(runNowToken=token)
        world.settle()
        assert len(world.started) == runs
    world.annotate("c")
    world.settle()
    assert [each.trigger for each in set(world.started)] == [Trigger.RUN_NOW] * 3


def test_a_request_waits_under_forbid_and_outlives_its_annotation():
    world = running(concurrencyPolicy="Forbid")
    world.settle(at("05:00"))
    world.annotate("please")
    world.settle(at("05:10"))
    assert world.status["reason"].startswith("The extra run waits for")
    world.annotate("")
    world.finish(*world.live_runs())
    world.settle(at("05:20"))
    assert (started(world), world.status["lastTick"]) == (["05:00", "05:10"], "2026-06-01T05:00:00Z")


OUTCOMES = {
    "completed": ("COMPLETED", {"observedGeneration": 2}, State.COMPLETED),
    "completed under Kubeflow": ("COMPLETED", {}, State.COMPLETED),
    "edited since, so it may run again": ("FAILED", {"observedGeneration": 1}, None),
    "between retries": ("SUBMISSION_FAILED", {"observedGeneration": 2}, None),
}


@pytest.mark.parametrize(("state", "status", "outcome"), OUTCOMES.values(), ids=OUTCOMES)
def test_when_a_run_counts_as_finished(state, status, outcome):
    metadata = {"namespace": "jobs", "name": "a", "uid": "a", "resourceVersion": "1", "generation": 2}
    metadata |= {"creationTimestamp": "2026-06-01T05:00:00Z", "annotations": {labels.SCHEDULED_TIME: "garbled"}}
    run = read_run({"metadata": metadata, "status": {"applicationState": {"state": state}, **status}})
    assert (run.outcome, run.occasion.time) == (outcome, at("05:00"))


TIMES = [
    "0001-01-01T00:00:00Z",
    "1970-01-01T00:00:00Z",
    "2026-01-01t00:00:00z",
    "8999-12-30T23:59:59Z",
    "9999-12-31T23:59:59Z",
]
ODD_STATUSES = [
    *({field: time} for field in ("lastRun", "nextRun", "lastTick") for time in TIMES),
    *({"timing": {"schedule": "* * 29 2 *", "timeZone": "UTC", "since": t, "settledThrough": t}} for t in TIMES),
    *({"runNow": {"pending": True, "requestTime": time}} for time in TIMES),
    {"timing": {"schedule": "nonsense", "timeZone": "../Mars", "since": TIMES[2], "settledThrough": TIMES[2]}},
    {"timing": {}, "runNow": {"pending": True}, "conditions": [{"type": "Waiting", "status": "True"}]},
]


@pytest.mark.parametrize("schedule", ["0 0 * * *", "0 0 29 2 *", "@every 2562047h"])
@pytest.mark.parametrize("zone", ["America/New_York", "Pacific/Kiritimati"])
def test_no_status_keeps_a_schedule_from_settling(schedule, zone):
    for status in ODD_STATUSES:
        world = running(schedule, timeZone=zone, status=status, catchUpLimit=100, concurrencyPolicy="Forbid")
        assert (world.status["scheduleState"], "nextRun" in world.status) == ("Scheduled", True), status
