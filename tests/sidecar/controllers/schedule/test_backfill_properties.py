"""Backfills among live ticks, edits, outages and replicas that race."""

import random
from collections import Counter, deque
from dataclasses import replace
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from sparkwright_sidecar.api.application_status import State
from sparkwright_sidecar.api.schedule import SkipReason, Trigger
from sparkwright_sidecar.controllers.schedule.actions import Remove
from sparkwright_sidecar.controllers.schedule.decide import decide
from tests.sidecar.controllers.schedule.oracle import MINUTE, Oracle
from tests.sidecar.controllers.schedule.world import World
from tests.support.schedules import utc

START = utc("2026-01-01T00:00")
HOUR, DAY = timedelta(hours=1), timedelta(days=1)


def every_tick(spec, since, until):
    unhindered = spec | {"concurrencyPolicy": "Allow", "catchUpLimit": 10**6, "startingDeadlineSeconds": None}
    return Oracle(unhindered, since).look(unhindered, until, timedelta(), busy=False)


def require_balance(world, backfill, wanted):
    """Each tick that was asked for has had exactly one run, or is counted as skipped or cancelled."""
    ran = [each.time for each in world.started if each.backfill == backfill.number]
    assert len(set(ran)) == len(ran) == backfill.succeeded + backfill.failed
    assert set(ran) <= set(wanted)
    assert len(ran) + backfill.skipped + backfill.cancelled == backfill.total == len(wanted)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("policy", "schedule", "zone"),
    [
        ("Forbid", "30 2 * * *", "Europe/Berlin"),
        ("Replace", "@daily", "America/Santiago"),
        ("Allow", "@daily", "Australia/Lord_Howe"),
    ],
)
def test_a_year_of_backfills_loses_no_tick_and_doubles_none(policy, schedule, zone):
    rng = random.Random(policy)
    # A live tick that waits for a backfill's run misses this deadline. Outages are shorter than it.
    spec = {"timeZone": zone, "concurrencyPolicy": policy, "suspend": False, "startingDeadlineSeconds": 4 * 3600}
    world = World(START, schedule, recentRunsLimit=5, **spec)
    ticks = every_tick(world.obj["spec"], START - 20 * DAY, START + 365 * DAY)
    ends, wanted, done, wake_at, down_until, waits = {}, {}, {}, START, START, 0

    while (now := world.now + HOUR) <= START + 365 * DAY or ends or wanted.keys() - done.keys():
        world.now, changed = now, False
        if now < START + 360 * DAY and rng.random() < 1 / 200:
            last = (now - rng.randrange(-1, 10) * DAY).date()
            first, name = last - rng.randrange(2, 9) * DAY, f"b{len(wanted)}"
            asked = {"name": name, "from": str(first), "to": str(last), "parallel": rng.choice([1, 3])}
            world.edit(backfills=[*world.obj["spec"].get("backfills", [])[-2:], asked])
            wanted[name] = [tick for tick in ticks if first <= tick.astimezone(ZoneInfo(zone)).date() <= last]
            changed = True
        elif wanted.keys() - done.keys() and rng.random() < 0.02:
            *earlier, latest = world.obj["spec"]["backfills"]
            world.edit(backfills=[*earlier, latest | {"cancel": True}])
            changed = True
        for name in [name for name, end in ends.items() if end <= now]:
            world.finish(world.runs[name], rng.choice([State.COMPLETED, State.FAILED]))
            changed = ends.pop(name)
        if now < down_until:
            wake_at = now if changed else wake_at
            continue
        if changed or wake_at <= now:
            wake_at = world.settle()
            waits += "reason" in world.status
            for run in world.live_runs():
                ends.setdefault(run.name, now + rng.choice([1, 3, 9]) * HOUR)
            done |= {each.name: each for each in world.observe().view.status.backfills if not each.is_running}
        if rng.random() < 0.02:
            down_until = now + 2 * HOUR + MINUTE

    for name, backfill in done.items():
        require_balance(world, backfill, [tick for tick in wanted[name] if tick <= backfill.start_time])
    live = [each.time for each in world.started if each.trigger is Trigger.SCHEDULE]
    assert live[:364] == [tick for tick in ticks if tick > START][:364]
    assert world.skips == []
    assert {"Failed", "Cancelled"} <= {each.state for each in done.values()}
    assert any(each.skipped for each in done.values())
    assert policy == "Allow" or waits > 20


@pytest.mark.parametrize("policy", ["Allow", "Forbid", "Replace"])
def test_replicas_with_stale_views_start_each_backfilled_tick_and_each_rerun_once(policy):
    rng = random.Random(policy)
    world = World(START, "0 */6 * * *", concurrencyPolicy=policy, catchUpLimit=100, recentRunsLimit=3)
    views, happened, backfills = deque(maxlen=30), Counter(), []
    for step in range(1500):
        views.append(world.observe())
        seen = replace(rng.choice([views[-1], rng.choice(views)]), now=world.now)
        decision = decide(seen)
        happened[decision.situation] += 1
        happened["second run"] += isinstance(decision.action, Remove) and bool(decision.action.run.held_for)
        world.apply(decision, seen)
        if rng.random() < 0.3 and (live := world.live_runs()):
            world.finish(live[0])
        if rng.random() < 0.02 and (ended := [run for run in world.runs.values() if run.outcome]):
            world.rerun(ended[0])
        if step % 300 == 0:
            backfills.append({"name": f"b{step}", "from": "2025-12-01", "to": "2025-12-04", "parallel": 2})
            world.edit(backfills=list(backfills))
        world.now += 2 * MINUTE

    while world.settle() and (live := world.live_runs()):
        world.finish(live[0])
    assert happened["second run"] and happened["RerunRecorded"], "the races did not happen"  # noqa: PT018
    assert len(set(world.started)) == len(world.started)
    for backfill in world.observe().view.status.backfills:
        require_balance(world, backfill, [utc("2025-12-01T00:00") + 6 * number * HOUR for number in range(16)])
    assert not any(run.held_for or run.awaits_release for run in world.runs.values())
    assert {skip.reason for skip in world.skips} <= ({SkipReason.SUPERSEDED} if policy == "Replace" else set())
