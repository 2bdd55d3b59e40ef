import random
from collections import defaultdict, deque
from dataclasses import replace
from datetime import timedelta

import pytest

from sparkwright_sidecar.api.application_status import State
from sparkwright_sidecar.api.schedule import SkipReason, Trigger
from sparkwright_sidecar.controllers.schedule.actions import Create, Remove
from sparkwright_sidecar.controllers.schedule.decide import decide
from tests.sidecar.controllers.schedule.oracle import EVERY_HOUR, FIXED_TIMES, INTERVALS, INVALID, MINUTE, Oracle
from tests.sidecar.controllers.schedule.world import World
from tests.support.schedules import utc

START = utc("2026-01-01T00:00")
YEAR = 365 * 24 * 60
CHOICES = {
    "schedule": [*FIXED_TIMES, *FIXED_TIMES, *EVERY_HOUR, *INTERVALS, INVALID],
    "timeZone": ["Europe/Berlin", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu"],
    "suspend": [False] * 7 + [True],
    "concurrencyPolicy": ["Forbid", "Forbid", "Allow", "Replace"],
    "startingDeadlineSeconds": [None, None, 600, 7200],
    "catchUpLimit": [1, 1, 3],
    "jitterSeconds": [0, 0, 1800],
    "successfulRunHistoryLimit": [0, 2],
}


def year_of_events(rng):
    """By minute. Edits also come in bursts during outages, where only the last can be seen."""
    events = defaultdict(list)
    for _ in range(250):
        events[rng.randrange(YEAR)].append(("edit", rng.choice([*CHOICES, "schedule", "timeZone"])))
    for _ in range(60):
        start, length = rng.randrange(YEAR), rng.choice([2, 90, 600, 4000])
        events[start].append(("outage", length))
        for _ in range(rng.randrange(3)):
            events[start + rng.randrange(length)].append(("edit", rng.choice(["schedule", "timeZone"])))
    for _ in range(40):
        events[rng.randrange(YEAR)].append(("step", rng.choice([-1500, -90, -2, 2, 90, 1500])))
    return events


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_a_year_of_edits_outages_and_clock_steps_starts_what_the_oracle_starts(seed):
    rng = random.Random(seed)
    events = year_of_events(rng)
    world = World(START, **{field: values[0] for field, values in CHOICES.items()})
    oracle = Oracle(world.obj["spec"], START)
    ends, down_until, wake_at, changed = {}, 0, None, True

    for minute in range(YEAR):
        world.now += MINUTE
        for event, detail in events.get(minute, ()):
            changed = True
            if event == "edit":
                world.edit(**{detail: rng.choice(CHOICES[detail])})
                oracle.edited_at = world.now if detail in ("schedule", "timeZone") else oracle.edited_at
            elif event == "outage":
                down_until = max(down_until, minute + detail)
            else:
                world.now += detail * MINUTE
        for name in [name for name, end in ends.items() if end <= minute] if ends else ():
            world.finish(world.runs[name], rng.choice([State.COMPLETED, State.FAILED]))
            del ends[name]
            changed = True
        if minute < down_until:
            continue

        delay = getattr(world.schedule, "delay", None)
        expected = oracle.look(world.obj["spec"], world.now, delay, busy=bool(ends))
        before = len(world.started)
        # Only when something changed or its own timer is up, so that a wrong timer loses a tick.
        if changed or (wake_at and wake_at <= world.now):
            wake_at, changed = world.settle(), False
            for run in world.live_runs():
                end = ends.setdefault(run.name, minute + rng.choice([1, 20, 20, 200, 2000]))
                ends[run.name] = min(end, minute + 2) if run.deleting else end
        assert [each.time for each in world.started[before:]] == expected, (world.now, world.obj["spec"])

    assert world.started == sorted(set(world.started))
    assert len(world.started) > 200
    assert {skip.reason for skip in world.skips} == set(SkipReason) - {SkipReason.NAME_TAKEN, SkipReason.BACKFILLED}
    told = sum(skip.count for skip in world.skips if skip.reason is not SkipReason.SCHEDULE_CHANGED)
    assert told == oracle.skipped


CLOCK_CHANGES = {
    "Europe/Berlin": ["03-28", "10-24"],
    "America/Santiago": ["04-04", "09-05"],
    "Australia/Lord_Howe": ["04-04", "10-03"],
}


@pytest.mark.parametrize(("zone", "day"), [(zone, day) for zone, days in CLOCK_CHANGES.items() for day in days])
def test_each_expression_agrees_with_the_oracle_while_the_clocks_change(zone, day):
    """A year of random edits can pass these few hours with nothing due."""
    start = utc(f"2026-{day}T09:00")
    for expression in (*FIXED_TIMES, *EVERY_HOUR):
        spec = {field: values[0] for field, values in CHOICES.items()}
        world = World(start, **spec | {"schedule": expression, "timeZone": zone, "concurrencyPolicy": "Allow"})
        oracle, wake_at = Oracle(world.obj["spec"], start), start
        for now in (start + minutes * MINUTE for minutes in range(24 * 60)):
            before = len(world.started)
            wake_at = world.settle(now) if wake_at <= now else wake_at
            expected = oracle.look(world.obj["spec"], now, timedelta(), busy=False)
            assert [each.time for each in world.started[before:]] == expected, (expression, now)


@pytest.mark.parametrize("policy", ["Allow", "Forbid", "Replace"])
def test_replicas_with_stale_views_and_skewed_clocks_start_each_run_once(policy):
    rng = random.Random(policy)
    world = World(START, "@every 10s", concurrencyPolicy=policy, catchUpLimit=100, successfulRunHistoryLimit=0)
    views, duplicates, discarded = deque(maxlen=40), 0, 0
    for step in range(3000):
        views.append(world.observe())
        seen = rng.choice([views[-1], rng.choice(views)])
        decision = decide(
            replace(seen, now=world.now.replace(microsecond=0) + timedelta(seconds=rng.choice([-15, 0, 15])))
        )
        action = decision.action
        if isinstance(action, Create):
            duplicates += any(
                f"-{int(each.time.timestamp())}" in action.app["metadata"]["name"] for each in world.started
            )
        discarded += isinstance(action, Remove) and action.run.held_for is not None
        world.apply(decision, seen)
        if rng.random() < 0.3 and (live := world.live_runs()):
            world.finish(live[0])
        if step % 200 == 0:
            world.edit(runNowToken=f"token-{step}")
        world.now += timedelta(seconds=rng.random() / 2)

    world.now += timedelta(seconds=15)
    while world.settle() and (live := world.live_runs()):
        world.finish(live[0])
    assert duplicates and discarded, "the races that this test is about did not happen"  # noqa: PT018
    assert len(set(world.started)) == len(world.started)
    assert world.runs == {}
    ticks = [each for each in world.started if each.trigger is Trigger.SCHEDULE]
    assert len(ticks) + sum(skip.count for skip in world.skips) == (world.now - START) // timedelta(seconds=10)
    assert len(world.started) - len(ticks) == 15
    assert policy == "Replace" or world.skips == []
