"""Whether a schedule has kept to `expectedWithinSeconds`. It counts from the tick, so a run need not exist."""

from datetime import datetime, timedelta
from typing import NamedTuple

from sparkwright_sidecar.api.base import format_time
from sparkwright_sidecar.api.conditions import LATE, Report
from sparkwright_sidecar.api.schedule import LONGEST_SECONDS, RecentRun, RunState, ScheduleStatus, Trigger
from sparkwright_sidecar.controllers.schedule.observed import Observed
from sparkwright_sidecar.controllers.schedule.timing import Timing

_WITHOUT_AN_END = (RunState.ACTIVE, RunState.DELETED)


class Lateness(NamedTuple):
    report: Report | None = None
    until: datetime | None = None
    """When it will be late, if nothing ends first."""


def lateness(seen: Observed, timing: Timing, entries: list[RecentRun], status: ScheduleStatus) -> Lateness:
    # From the raw spec: a schedule whose template is invalid starts nothing, and so is late too.
    seconds = seen.view.spec.get("expectedWithinSeconds")
    if not seconds:
        return Lateness()
    of_ticks = [entry for entry in entries if entry.trigger != Trigger.RUN_NOW]
    repairs = status.active_repairs  # These have ended once.
    live = (entry for entry in of_ticks if entry.state == RunState.ACTIVE and entry.name not in repairs)
    awaited = [entry.tick for entry in live if entry.trigger == Trigger.SCHEDULE]
    timetable = timing.timetable()
    if not (seen.view.is_suspended or timetable):
        awaited.append(timing.since)  # With no ticks to go by, it counts from the edit.
    elif timetable and not seen.view.is_suspended:
        ended = (entry.tick for entry in of_ticks if entry.state not in _WITHOUT_AN_END or entry.name in repairs)
        done = max(filter(None, [timing.since, status.resume_time, status.recorded_after, *ended]))
        awaited.append(timetable.after(done))
    if not awaited:
        return Lateness()
    tick = min(awaited)
    due = max(tick, status.resume_time or tick) + timedelta(seconds=min(seconds, LONGEST_SECONDS))
    if seen.now < due:
        return Lateness(until=due)
    expected = f"was expected to end by {format_time(due)} (expectedWithinSeconds: {seconds})"
    run = next((entry for entry in of_ticks if entry.tick == tick), None)
    if run is None:
        missing = f"The tick of {format_time(tick)} has no run, and" if timetable else "The schedule is invalid. A run"
        return Lateness(Report(LATE, True, "NotStarted", f"{missing} {expected}"))
    return Lateness(Report(LATE, True, "NotEnded", f"{run.name}, for {format_time(tick)}, {expected}"))
