"""What is owed a run: the ticks since the schedule took effect, within the policy for missed ones."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import islice, takewhile
from typing import NamedTuple

from sparkwright_sidecar.api.base import format_time, parse_time
from sparkwright_sidecar.api.schedule import ScheduleStatus, SkipReason, TimingStatus
from sparkwright_sidecar.controllers.schedule.actions import Skip
from sparkwright_sidecar.controllers.schedule.observed import Observed, Run
from sparkwright_sidecar.edits.fields import field_owners
from sparkwright_sidecar.spark.schedule.grammar import InvalidSchedule, split_zone
from sparkwright_sidecar.spark.schedule.runs import run_name
from sparkwright_sidecar.spark.schedule.ticks import COUNT_LIMIT, SECOND, Timetable, read_timetable
from sparkwright_sidecar.spark.schedule.validation import Schedule
from sparkwright_sidecar.views.kinds import ScheduleView


@dataclass(frozen=True)
class Timing:
    """`status.timing`, whole. `settled_through` never moves back, which is why no tick fires twice."""

    schedule: str
    zone_name: str
    since: datetime
    settled_through: datetime
    excused_through: datetime | None = None

    def to_status(self) -> TimingStatus:
        return TimingStatus(
            schedule=self.schedule,
            time_zone=self.zone_name,
            since=self.since,
            settled_through=self.settled_through,
            excused_through=self.excused_through,
        )

    def excuses(self, tick: datetime) -> bool:
        return self.excused_through is not None and tick <= self.excused_through

    def timetable(self) -> Timetable | None:
        try:
            return read_timetable(split_zone(self.schedule)[1], self.zone_name, self.since)
        except InvalidSchedule:
            return None


def stored_timing(status: ScheduleStatus) -> Timing | None:
    timing = status.timing or TimingStatus()
    if timing.schedule is None or timing.time_zone is None or not (timing.since and timing.settled_through):
        return None
    return Timing(timing.schedule, timing.time_zone, timing.since, timing.settled_through, timing.excused_through)


def current_timing(
    view: ScheduleView, zone_name: str, runs: Iterable[Run], now: datetime
) -> tuple[Timing, tuple[Skip, ...]]:
    """The timing that the spec calls for, and the ticks of an earlier schedule that it leaves without a run."""
    status, schedule = view.status, view.spec.get("schedule") or ""
    stored = stored_timing(status)
    if stored is None:
        # Kubeflow's operator leaves only lastRun.
        since = status.last_run or _first_moment(view, now)
        # It writes that after it has created the run, and may have been stopped in between. Our own runs, which are
        # named for their ticks, are found again by name.
        unrecorded = (run for run in runs if run.name != status.last_run_name)
        theirs = (run for run in unrecorded if run.name != run_name(view.name, run.occasion))
        since = max([since, *(run.occasion.time for run in theirs)])
        return Timing(schedule, zone_name, since, since), ()
    if (schedule, zone_name) == (stored.schedule, stored.zone_name):
        return stored, ()

    respelt = replace(stored, schedule=schedule, zone_name=zone_name)
    old, new = stored.timetable(), respelt.timetable()
    if old and new and new.has_ticks_of(old):
        return respelt, ()
    moment = _moment_of_edit(view, stored, zone_name, now)
    why = f"the schedule was changed at {format_time(moment)}"
    skips = skipped(old, stored.settled_through, moment, SkipReason.SCHEDULE_CHANGED, why) if old else ()
    return Timing(schedule, zone_name, moment, max(moment, stored.settled_through)), skips


def skipped(timetable: Timetable, after: datetime, through: datetime, reason: SkipReason, why: str) -> tuple[Skip, ...]:
    """The notice for the ticks in that span, if there are any."""
    count = timetable.count(after=after, through=through)
    if not count:
        return ()
    first, (last,) = timetable.after(after), timetable.latest(1, after=after, through=through)
    many = f"{count}{' or more' if count == COUNT_LIMIT else ''} ticks from {format_time(first)} to {format_time(last)}"
    return (Skip(reason, count, f"Skipped {many if count > 1 else 'the tick of ' + format_time(first)}: {why}"),)


def _first_moment(view: ScheduleView, now: datetime) -> datetime:
    created = parse_time(view.metadata["creationTimestamp"])
    if view.generation == 1:
        return created
    fields = ["schedule", "timeZone"] if view.spec.get("timeZone") else ["schedule"]
    # Velero restores managedFields with their old times.
    return max(created, *(_written_by(view, field, now) for field in fields))


def _moment_of_edit(view: ScheduleView, stored: Timing, zone_name: str, now: datetime) -> datetime:
    """No earlier than the edit, so that nothing fires for the past, and as little later as can be known."""
    schedule = view.spec.get("schedule") or ""
    moments = [_written_by(view, "schedule", now)] if schedule != stored.schedule else []
    if zone_name != stored.zone_name and not (moments and split_zone(schedule)[0]):
        # A removed timeZone or a new default of the operator's leaves no time behind, so it counts from now.
        moments.append(_written_by(view, "timeZone", now) if view.spec.get("timeZone") == zone_name else now)
    return max(moments)


def _written_by(view: ScheduleView, field: str, now: datetime) -> datetime:
    """A time by which the field had its value. An entry's time moves with any later edit by the same manager."""
    owners = field_owners(view.obj, "spec", field)
    return min([now, *(parse_time(entry["time"]) for entry in owners if entry.get("time"))])


class Due(NamedTuple):
    """`ticks` are owed a run, oldest first. All up to `settled_through` have had theirs or are in `skips`."""

    ticks: list[datetime]
    settled_through: datetime
    skips: tuple[Skip, ...]


def with_excuses(seen: Observed, schedule: Schedule, timetable: Timetable, timing: Timing) -> Timing:
    """A backfill or a repair must not cost a tick its run. So ticks that fall due behind one are all kept."""
    stored = seen.view.status
    is_backfilling = any(each.active_ticks for each in stored.backfills)
    blocked_since = stored.last_run if is_backfilling else min(stored.active_repairs.values(), default=None)
    if not (schedule.is_exclusive and blocked_since):
        return timing
    if timetable.after(timing.settled_through) + schedule.delay < blocked_since:
        return timing  # It was missed before that run started, while the schedule was suspended or invalid.
    ends = [run.status.termination_time for run in seen.runs if run.name in stored.active_run_names and run.outcome]
    horizon = min([seen.now, *filter(None, ends)]) - schedule.delay
    ticks = list(takewhile(horizon.__ge__, islice(timetable.upcoming(timing.settled_through), COUNT_LIMIT)))
    return replace(timing, excused_through=ticks[-1]) if ticks else timing


def due_ticks(schedule: Schedule, timetable: Timetable, timing: Timing, now: datetime, cause: str) -> Due:
    """`cause` tells, for the Event, why the ticks did not start on time."""
    horizon, deadline = now - schedule.delay, schedule.spec.starting_deadline_seconds
    settled_through = timing.settled_through
    if timing.excuses(first := timetable.after(settled_through)) and first <= horizon:
        if schedule.spec.concurrency_policy != "Replace":
            return Due([first], settled_through, ())
        # Each would replace the one before, so only the latest counts.
        if timing.excuses(*timetable.latest(1, after=settled_through, through=horizon)):
            deadline = None
    skips: tuple[Skip, ...] = ()
    if deadline is not None:
        too_old = horizon - timedelta(seconds=deadline) - SECOND
        if expired := timetable.latest(1, after=settled_through, through=too_old):
            why = f"{cause}, and startingDeadlineSeconds ({deadline}) has passed"
            skips += skipped(timetable, settled_through, too_old, SkipReason.DEADLINE, why)
            settled_through = expired[0]

    limit = schedule.catch_up_limit
    ticks = timetable.latest(limit + 1, after=settled_through, through=horizon)
    if len(ticks) > limit:
        why = f"{cause}, and only the latest {'tick gets' if limit == 1 else f'{limit} ticks get'} a run"
        skips += skipped(timetable, settled_through, ticks[0], SkipReason.SUPERSEDED, why)
        settled_through = ticks.pop(0)
    return Due(ticks, settled_through, skips)


def expiry(schedule: Schedule, timing: Timing, tick: datetime) -> datetime | None:
    """When a tick that still waits is skipped."""
    deadline = schedule.spec.starting_deadline_seconds
    if deadline is None or timing.excuses(tick):
        return None
    return tick + schedule.delay + timedelta(seconds=deadline) + SECOND
