import json
from datetime import timedelta

import pytest

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import State
from sparkwright_sidecar.api.backfill import MOST_UNFINISHED
from sparkwright_sidecar.api.schedule import SkipReason, Trigger
from sparkwright_sidecar.controllers.schedule.actions import Create
from sparkwright_sidecar.controllers.schedule.decide import decide
from tests.sidecar.controllers.schedule.test_decide import at, running
from tests.sidecar.controllers.schedule.test_history import KEEP_NONE, run_hours
from tests.sidecar.controllers.schedule.world import World

MAY = {"name": "may", "from": "2026-05-01", "to": "2026-05-04"}
RESTORED = {"labels": {labels.RESTORED_BY_VELERO: "restore"}}


def daily(*backfills, **spec):
    """Its next tick is at 05:00."""
    return running("0 5 * * *", backfills=list(backfills), **spec)


def days(world):
    return [f"{each.time:%m-%d}" for each in world.started]


def drain(world, *failing):
    """Ends each run as it starts. Those of the days named fail."""
    world.settle()
    while world.live_runs():
        run = world.live_runs()[0]
        fails = f"{run.occasion.time:%m-%d}" in failing
        world.finish(run, State.FAILED if fails else State.COMPLETED, "Evicted" if fails else "")
        world.settle()
    return world


def entry(world, name="may"):
    return next(each for each in world.observe().view.status.backfills if each.name == name)


def test_each_tick_gets_one_run_and_the_result_is_counted():
    world = drain(daily(MAY, **KEEP_NONE), "05-02")
    assert days(world) == ["05-01", "05-02", "05-03", "05-04"]
    done = entry(world)
    assert (done.state, done.total, done.succeeded, done.failed, done.usage.core_seconds) == ("Failed", 4, 3, 1, 4)
    assert [(each.tick.day, each.cause) for each in done.failures] == [(2, "Evicted")]
    assert world.runs == {}
    assert "lastTick" not in world.status


def test_a_run_has_the_current_template_and_its_own_ticks_date():
    world = daily(MAY, timeZone="Pacific/Auckland")
    world.finish(*world.live_runs())
    world.edit(template=world.obj["spec"]["template"] | {"image": "spark:mended"})
    action = decide(world.observe()).action
    assert isinstance(action, Create)
    assert action.app["spec"]["image"] == "spark:mended"
    assert [each["value"] for each in action.app["spec"]["driver"]["env"]] == ["2026-05-01T17:00:00Z", "2026-05-02"]


@pytest.mark.parametrize(("policy", "live"), [("Allow", 3), ("Forbid", 1), ("Replace", 1)])
def test_parallel_holds_within_the_policy_and_the_user_is_told(policy, live):
    world = daily(MAY | {"parallel": 3}, concurrencyPolicy=policy)
    assert len(world.live_runs()) == live
    assert ("one at a time" in entry(world).message) == (live == 1)
    assert "reason" not in world.status
    assert entry(drain(world)).succeeded == 4


def test_a_finished_one_never_runs_again():
    world = drain(daily(MAY))
    world.edit(backfills=[MAY | {"to": "2026-05-09"}])
    assert "the edit does nothing" in entry(drain(world)).message
    for backfills in ([], [MAY], *([{"tick": f"2026-04-{day:02}T05:00:00Z"}] for day in range(1, 14)), [MAY]):
        world.edit(backfills=backfills)
        drain(world)
    assert sum(day.startswith("05") for day in days(world)) == 4
    assert len(world.status["backfills"]) == 11
    assert "has run before" in entry(world).message
    assert len({(each.backfill, each.time) for each in world.started}) == len(world.started) == 17


@pytest.mark.parametrize("way", ["field", "removal", "annotation"])
def test_a_cancelled_one_lets_its_live_run_end(way):
    world = daily(MAY)
    if way == "annotation":
        world.annotate('{"cancel": true}', f"{labels.BACKFILL_REQUEST}may")
    else:
        world.edit(backfills=[MAY | {"cancel": True}] if way == "field" else [])
    world.settle()
    assert (entry(world).state, len(world.live_runs())) == ("Running", 1)
    world.annotate("", "other")
    world.edit(backfills=[MAY])
    done = entry(drain(world))
    assert (done.state, done.succeeded, done.cancelled, days(world)) == ("Cancelled", 1, 3, ["05-01"])


def test_one_asked_for_by_annotation_outlives_the_annotation_which_no_run_inherits():
    world = daily()
    world.annotate(json.dumps({"from": "2026-05-01", "to": "2026-05-02"}), f"{labels.BACKFILL_REQUEST}may")
    world.apply(decide(seen := world.observe()), seen)
    assert not any("backfill." in key for key in decide(world.observe()).action.app["metadata"]["annotations"])
    world.annotate("", "other")
    assert entry(drain(world)).succeeded == 2


@pytest.mark.parametrize(
    "text",
    ["", "[]", "[" * 100_000, '{"from": 5}', '{"form": "2026-05-01"}', json.dumps(MAY | {"scheduleUID": "other"})],
    ids=range(6),
)
def test_an_annotation_that_cannot_be_used_is_refused_alone(text):
    world = daily(MAY)
    world.annotate(text, f"{labels.BACKFILL_REQUEST}odd")
    drain(world)
    assert (entry(world, "odd").state, entry(world).state) == ("Refused", "Completed")
    assert "cannot be used" in entry(world, "odd").message


def test_a_bad_one_stops_no_tick_and_can_be_corrected():
    world = daily(MAY | {"to": "2026-02-30"})
    world.settle(at("05:00"))
    assert (entry(world).state, days(world)) == ("Refused", ["06-01"])
    world.edit(backfills=[MAY])
    assert entry(drain(world)).succeeded == 4


def test_only_so_many_run_at_once_and_the_rest_follow():
    world = daily(*({"tick": f"2026-05-{day + 1:02}T05:00:00Z"} for day in range(MOST_UNFINISHED + 1)))
    assert [each["state"] for each in world.status["backfills"]] == ["Running"] * MOST_UNFINISHED
    assert [each["state"] for each in drain(world).status["backfills"]] == ["Completed"] * (MOST_UNFINISHED + 1)


@pytest.mark.parametrize(("only", "hours"), [("failed", [6]), ("missing", [0, 1, 2, 3, 4])])
def test_only_goes_by_the_record(only, hours):
    world = run_hours(running(**KEEP_NONE), None, "Error", None)
    for name in ("first", "again"):
        world.edit(backfills=[{"name": name, "from": "2026-06-01", "to": "2026-06-01", "only": only}])
        drain(world)
    assert [each.time.hour for each in world.started[3:]] == hours
    assert (entry(world, "again").state, entry(world, "again").total) == ("Completed", 0)


def test_only_does_not_guess_where_the_record_ends():
    world = run_hours(running(recentRunsLimit=2), None, None, None)
    world.edit(backfills=[{"name": "may", "from": "2026-06-01", "to": "2026-06-01", "only": "missing"}])
    world.settle()
    assert (entry(world).state, len(world.started)) == ("Refused", 3)
    assert "whole only after 2026-06-01T05:00:00Z" in entry(world).message


def test_old_ticks_neither_push_out_the_record_nor_hide_the_last_failure():
    world = run_hours(running(recentRunsLimit=2), None, "Error")
    before = {key: world.status[key] for key in ("recentRuns", "lastResult", "lastSuccessfulTime")}
    world.edit(backfills=[{"name": "may", "from": "2026-05-01", "to": "2026-05-01"}])
    assert entry(drain(world)).succeeded == 24
    assert {key: world.status[key] for key in before} == before


def test_a_tick_with_a_live_run_is_not_doubled():
    world = daily()
    world.settle(at("05:00"))
    world.edit(backfills=[{"name": "may", "from": "2026-05-31", "to": "2026-06-09", "parallel": 5}])
    done = entry(drain(world))
    assert (days(world), done.total, done.skipped) == (["06-01", "05-31"], 2, 1)


def test_two_that_overlap_share_a_run():
    world = drain(daily(MAY, MAY | {"name": "other", "from": "2026-05-03", "to": "2026-05-05"}))
    assert sorted(days(world)) == ["05-01", "05-02", "05-03", "05-04", "05-05"]


def test_a_tick_backfilled_while_suspended_is_not_caught_up_too():
    world = daily(suspend=True)
    world.now = at("09:00", day=2)
    world.edit(backfills=[{"from": "2026-06-01", "to": "2026-06-02"}])
    drain(world).edit(suspend=False)
    assert days(drain(world)) == ["06-01", "06-02"]
    assert world.skips[-1].reason is SkipReason.BACKFILLED


@pytest.mark.parametrize(("policy", "kept"), [("Forbid", [5, 6, 7]), ("Replace", [7])])
def test_ticks_that_fall_due_behind_its_run_go_next_whatever_their_deadline(policy, kept):
    world = running(backfills=[MAY], concurrencyPolicy=policy, startingDeadlineSeconds=60)
    assert world.settle(at("05:30")) == at("06:00")
    assert "waits for" in world.status["reason"]
    world.now = at("07:30")
    world.finish(*world.live_runs())
    drain(world)
    assert [(each.trigger, each.time.hour) for each in world.started[1 : 1 + len(kept)]] == [
        (Trigger.SCHEDULE, hour) for hour in kept
    ]
    assert entry(world).succeeded == 96


def test_ticks_missed_after_its_run_has_ended_are_not_excused():
    world = running(backfills=[MAY], concurrencyPolicy="Forbid")
    world.now = at("05:30")
    world.finish(*world.live_runs())
    world.now = at("09:30")
    drain(world)
    assert [each.time.hour for each in world.started if each.trigger is Trigger.SCHEDULE] == [5, 9]


def test_a_single_tick_does_not_wait_for_a_long_one():
    world = daily(MAY, concurrencyPolicy="Forbid")
    world.edit(backfills=[MAY, {"tick": "2026-05-20T05:00:00Z"}])
    world.settle()
    assert days(drain(world))[:2] == ["05-01", "05-20"]


def test_it_waits_while_the_schedule_is_invalid():
    world = daily(MAY)
    template = world.obj["spec"]["template"]
    world.edit(template={})
    assert (entry(drain(world)).state, days(world)) == ("Running", ["05-01"])
    world.edit(template=template)
    assert entry(drain(world)).succeeded == 4


@pytest.mark.parametrize("with_status", [True, False])
def test_one_from_a_backup_starts_nothing(with_status):
    status = daily(MAY).status if with_status else None
    world = World(at("04:30"), "0 5 * * *", status=status, metadata=RESTORED, backfills=[MAY])
    drain(world).edit(jitterSeconds=1)
    world.settle(world.now + timedelta(minutes=1))
    assert world.started == []
    assert "came back from a backup" in entry(world).message


@pytest.mark.parametrize("way", ["rerun", "backfill"])
def test_a_failure_that_the_record_has_no_room_for_is_marked_once_it_is_repaired(way):
    world = drain(daily(MAY, recentRunsLimit=1, successfulRunHistoryLimit=0), "05-02")
    (failure,) = entry(world).failures
    assert (failure.log_url, failure.repaired_by) == (f"https://logs.example.com/{failure.name}", "")
    if way == "rerun":
        world.rerun(world.runs[failure.name])
    else:
        world.edit(backfills=[MAY, {"tick": "2026-05-02T05:00:00Z"}])
    (failure,) = entry(drain(world)).failures
    assert failure.repaired_by == {"rerun": failure.name, "backfill": "etl-1777698000000000003"}[way]


def test_the_failures_of_a_backfill_that_is_longer_than_the_record_can_be_repaired():
    april = {"from": "2026-04-01", "to": "2026-04-30"}
    failing = [f"04-{day:02}" for day in range(2, 26, 2)]
    world = drain(daily(april, recentRunsLimit=2), *failing)
    for name, fail_again, expected in (("first", failing[:1], failing), ("second", [], failing[:1]), ("third", [], [])):
        world.started.clear()
        world.now += timedelta(seconds=1)
        world.edit(backfills=[april | {"name": name, "only": "failed"}])
        assert days(drain(world, *fail_again)) == expected
    assert entry(world, "third").state == "Completed"


def test_a_backfill_does_not_answer_for_ticks_that_it_never_ran():
    world = daily(MAY, recentRunsLimit=1)
    world.edit(backfills=[])
    world.settle(at("05:00"))
    drain(world).settle(at("05:00", day=2))
    world.edit(backfills=[MAY | {"name": "all", "only": "failed"}, {"tick": "2026-05-01T05:00:00Z", "only": "failed"}])
    world.settle()
    assert [each["state"] for each in world.status["backfills"]] == ["Cancelled", "Refused", "Completed"]


def test_what_a_long_backfill_of_missing_ticks_leaves_failed_can_be_repaired():
    world = drain(daily(MAY | {"only": "missing"}, recentRunsLimit=1), "05-02")
    world.edit(backfills=[MAY | {"name": "again", "only": "failed"}])
    assert days(drain(world))[4:] == ["05-02"]


def test_a_rerun_that_fails_undoes_the_success_of_a_tick_that_the_record_has_no_room_for():
    world = drain(daily(MAY, recentRunsLimit=1, successfulRunHistoryLimit=4))
    world.rerun(next(iter(world.runs.values())))
    drain(world, "05-01").edit(backfills=[MAY | {"name": "again", "only": "failed"}])
    assert days(drain(world))[4:] == ["05-01"]


def test_no_backfilled_tick_is_caught_up_though_the_record_has_no_room_for_it():
    world = daily(suspend=True, catchUpLimit=100, recentRunsLimit=1)
    world.now = at("09:00", day=5)
    world.edit(backfills=[{"from": "2026-06-01", "to": "2026-06-04"}])
    drain(world).edit(suspend=False)
    assert days(drain(world)) == ["06-01", "06-02", "06-03", "06-04", "06-05"]


def test_none_starts_a_run_that_never_ends():
    world = daily(MAY, concurrencyPolicy="Replace")
    endless = world.obj["spec"]["template"] | {"restartPolicy": {"type": "Always"}}
    world.edit(template=endless, backfills=[MAY, MAY | {"name": "other"}])
    assert days(drain(world)) == ["05-01"]
    assert [(each["state"], "Always" in each["message"]) for each in world.status["backfills"]] == [
        ("Running", True),
        ("Refused", True),
    ]
