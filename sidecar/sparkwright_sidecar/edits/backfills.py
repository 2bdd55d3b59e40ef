"""Which backfills a schedule is asked for, and which ticks each means. The commands and `plan` run the same code."""

import json
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice, takewhile
from typing import NamedTuple

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.backfill import MOST_DECLARED, MOST_TICKS, Backfill
from sparkwright_sidecar.api.base import Json, format_time
from sparkwright_sidecar.api.problems import InvalidSpec, parse
from sparkwright_sidecar.api.schedule import RunState, ScheduleStatus, Trigger
from sparkwright_sidecar.api.status import usable_time
from sparkwright_sidecar.spark.application.raw_spec import always_restarts
from sparkwright_sidecar.spark.schedule.ticks import SECOND, Timetable
from sparkwright_sidecar.spark.schedule.zones import end_of_gap, instants_of
from sparkwright_sidecar.views.kinds import ScheduleView

# Names of runs hold a tick as a positive number.
_FIRST_DATE, _LAST_DATE = date(1971, 1, 1), date(8998, 1, 1)
_TICKS_NAMED = 3
_LOOK_BACK = timedelta(days=366)
_UID = "scheduleUID"


class Refused(Exception):
    """Why a backfill starts nothing, and what to do. `field` is the one to change."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class Request(NamedTuple):
    name: str
    backfill: Backfill
    declared: bool
    fault: str = ""
    """Why an annotation cannot be used."""


def name_of(backfill: Backfill) -> str:
    if backfill.name:
        return backfill.name
    span = f"{(backfill.from_ or '')[:10]}-to-{(backfill.to or '')[:10]}"
    digits = "".join(each for each in _spelling_of_tick(backfill) if each.isascii() and each.isdecimal())
    return (f"tick-{digits}" if backfill.tick else span) + (f"-{backfill.only}" if backfill.only else "")


def describe(backfill: Backfill) -> str:
    """All that decides its ticks, as `status.backfills[].request` has it."""
    dates = [each[:10] for each in (backfill.from_, backfill.to) if each]
    parts = (_spelling_of_tick(backfill), " to ".join(dates), backfill.only and f"only {backfill.only}")
    return ", ".join(filter(None, parts))


def _spelling_of_tick(backfill: Backfill) -> str:
    """In UTC, so that a tool which writes the time anew makes no new request."""
    try:
        return format_time(usable_time(backfill.tick))
    except ValueError:
        return backfill.tick or ""


def as_annotation(schedule: ScheduleView, backfill: Backfill) -> dict[str, str]:
    """A request that a sync leaves alone. It names the schedule's UID, so that a copy of the object starts nothing."""
    body = backfill.model_dump(by_alias=True, exclude_defaults=True, exclude={"name"}) | {_UID: schedule.uid}
    return {labels.BACKFILL_REQUEST + name_of(backfill): json.dumps(body)}


def requests_of(schedule: ScheduleView, declared: list[Backfill]) -> dict[str, Request]:
    """By name. An annotation with the name of a declared one can only cancel it."""
    requests: dict[str, Request] = {}
    for backfill in declared:
        requests.setdefault(name_of(backfill), Request(name_of(backfill), backfill, declared=True))
    for asked in islice(_annotated(schedule), MOST_DECLARED):
        first = requests.setdefault(asked.name, asked)
        if asked.backfill.cancel:
            requests[asked.name] = first._replace(backfill=first.backfill.model_copy(update={"cancel": True}))
    return requests


def _annotated(schedule: ScheduleView) -> Iterator[Request]:
    for key, text in schedule.annotations.items():
        if (name := key.removeprefix(labels.BACKFILL_REQUEST)) != key:
            try:
                yield Request(name, _read_annotation(schedule, text), declared=False)
            except (ValueError, RecursionError, InvalidSpec) as error:
                yield Request(name, Backfill(), declared=False, fault=f"the annotation {key} cannot be used: {error}")


def _read_annotation(schedule: ScheduleView, text: str) -> Backfill:
    body: Json = json.loads(text)
    if not isinstance(body, dict):
        raise ValueError('write it as {"from": "2026-06-01", "to": "2026-06-07"}')
    if body.pop(_UID, schedule.uid) != schedule.uid:
        raise ValueError("it was written on the object that this one is a copy of; remove it")
    return parse(Backfill, body, ())


def require_finite_runs(spec: Json) -> None:
    """Of a schedule. Raises Refused: a run that never ends would hold up its backfill, and perhaps every tick."""
    if always_restarts(spec.get("template") or {}):
        raise Refused("", "a run with restartPolicy Always never ends, so it cannot be backfilled; use OnFailure")


def ticks_in(backfill: Backfill, timetable: Timetable) -> list[datetime]:
    """All that it spans, oldest first, whether or not they have passed. Raises Refused."""
    if backfill.tick:
        return [_one_tick(backfill, timetable)]
    first, last = _date("from", backfill.from_), _date("to", backfill.to)
    if first > last:
        raise Refused("to", f"{last} is before {first}; swap the dates")
    start, end = _midnight(first, timetable), _midnight(last + timedelta(days=1), timetable)
    ticks = list(islice(takewhile(end.__gt__, timetable.upcoming(start - SECOND)), MOST_TICKS + 1))
    if len(ticks) > MOST_TICKS:
        reach = ticks[-1].astimezone(timetable.zone).date()
        fix = f"end it before {reach}" if reach > first else "ask for single ticks"
        raise Refused("to", f"{first} to {last} has more than the limit of {MOST_TICKS:,} ticks; {fix}")
    if not ticks:
        raise Refused("from", f"the schedule has no tick from {first} to {last} in {timetable.zone.key}; widen that")
    return ticks


def ticks_to_run(backfill: Backfill, timetable: Timetable, status: ScheduleStatus, now: datetime) -> list[datetime]:
    """Those that have passed, and that `only` leaves. Raises Refused."""
    spanned = ticks_in(backfill, timetable)
    ticks = [tick for tick in spanned if tick <= now]
    if not ticks:
        field = "tick" if backfill.tick else "from"
        raise Refused(field, f"{format_time(spanned[0])} is still to come; ask for ticks that have passed")
    if not backfill.only:
        return ticks
    states = known_states(ticks, timetable, status)
    reach = recorded_after(status)
    if reach and any(tick <= reach and tick not in states for tick in ticks):
        message = f"the record of runs is whole only after {format_time(reach)}, so it cannot tell which earlier ticks"
        raise Refused("only", f"{message} are {backfill.only}; start later, or ask for every tick")
    is_edited = any(run.trigger == Trigger.SCHEDULE and run.tick <= timetable.since for run in status.recent_runs)
    if is_edited and any(tick <= timetable.since and tick not in states for tick in ticks):
        message = f"the schedule was changed at {format_time(timetable.since)}, and its runs before had other ticks"
        raise Refused("only", f"{message}; start later, or ask for every tick")
    if unknown := [format_time(tick) for tick in ticks if states.get(tick) == RunState.UNKNOWN]:
        named = ", ".join(unknown[:_TICKS_NAMED]) + (" and more" if len(unknown) > _TICKS_NAMED else "")
        raise Refused("only", f"the result for {named} is unknown; check the output, and ask for such a tick by itself")
    wanted = (None,) if backfill.only == "missing" else (RunState.FAILED, RunState.DELETED)
    return [tick for tick in ticks if states.get(tick) in wanted]


def known_states(ticks: list[datetime], timetable: Timetable, status: ScheduleStatus) -> dict[datetime, str]:
    """Of the latest run of each tick."""
    recent = {run.tick: run.state for run in reversed(status.recent_runs) if run.trigger != Trigger.RUN_NOW}
    return backfilled_states(ticks, timetable.since, status) | recent


def backfilled_states(ticks: list[datetime], since: datetime, status: ScheduleStatus) -> dict[datetime, str]:
    """`recentRuns` may have no room for a backfill's runs, but it knows. The timing took effect at `since`."""
    states: dict[datetime, str] = {}
    for backfill in status.backfills:
        first, last = backfill.accounts_from, backfill.accounts_through
        # Before an edit of the schedule, other ticks lay between the two.
        if first and last and backfill.start_time and backfill.start_time >= since:
            pending = set(backfill.pending_ticks)
            states |= {tick: RunState.COMPLETED for tick in ticks if first <= tick <= last and tick not in pending}
    # A repair takes a tick off every list, so a failure that is listed is the latest word.
    for backfill in status.backfills:
        states |= dict.fromkeys(backfill.failed_ticks, RunState.FAILED)
    for backfill in status.backfills:
        states |= dict.fromkeys(backfill.active_ticks, RunState.ACTIVE)
    return states


def recorded_after(status: ScheduleStatus) -> datetime | None:
    """`status.recordedAfter`, moved past the runs of an operator that kept no record."""
    last = status.last_tick or (None if status.recent_runs else status.last_run)
    if last is None or any(run.tick == last for run in status.recent_runs):
        return status.recorded_after
    return max(last, status.recorded_after or last)


def _one_tick(backfill: Backfill, timetable: Timetable) -> datetime:
    if backfill.from_ or backfill.to:
        raise Refused("tick", "cannot stand beside `from` or `to`; remove one or the other")
    try:
        moment = usable_time(backfill.tick).astimezone(UTC)
    except (ValueError, OverflowError):
        raise Refused("tick", f"{backfill.tick!r} is no time; write it as 2026-06-01T07:00:00+02:00") from None
    _date("tick", moment.date().isoformat())
    following = timetable.after(moment - SECOND)
    if following != moment:
        nearest = (following, *timetable.latest(1, after=moment - _LOOK_BACK, through=moment))
        named = ", and the one before ".join(tick.astimezone(timetable.zone).isoformat() for tick in nearest)
        raise Refused("tick", f"the schedule has no tick at {backfill.tick}; the next is {named}")
    return moment


def _date(field: str, text: str | None) -> date:
    if not text:
        raise Refused(field, f"`{field}` is missing; give both `from` and `to`, or `tick`")
    try:
        day = date.fromisoformat(text[:10])
    except ValueError:
        raise Refused(field, f"{text[:10]} is no date; write it as 2026-06-01") from None
    if not _FIRST_DATE <= day <= _LAST_DATE:
        raise Refused(field, f"{day} is out of range; use a year from {_FIRST_DATE.year} to {_LAST_DATE.year - 1}")
    return day


def _midnight(day: date, timetable: Timetable) -> datetime:
    """The day's first instant. In some zones the clocks skip or repeat midnight."""
    wall = datetime.combine(day, time())
    return min(instants_of(wall, timetable.zone), default=None) or end_of_gap(wall, timetable.zone)
