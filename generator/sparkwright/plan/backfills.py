"""What an edit does to a schedule's backfills."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from sparkwright.lint.backfills import BACKFILLS, ticks_offline
from sparkwright.plan.result import Change, Effect
from sparkwright.plan.side import Entry
from sparkwright.text import counted
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.backfill import BackfillState
from sparkwright_sidecar.api.problems import format_path
from sparkwright_sidecar.api.schedule import ScheduleStatus
from sparkwright_sidecar.edits.backfills import (
    Refused,
    Request,
    describe,
    requests_of,
    require_finite_runs,
    ticks_in,
    ticks_to_run,
)
from sparkwright_sidecar.spark.schedule.grammar import Every
from sparkwright_sidecar.spark.schedule.ticks import Timetable
from sparkwright_sidecar.spark.schedule.validation import Schedule
from sparkwright_sidecar.views.kinds import ScheduleView


class Past(NamedTuple):
    """What came before the edit."""

    requests: dict[str, Request]
    status: ScheduleStatus | None
    """None if only files are known."""
    since: datetime | None = None
    """Where `@every` counts from, if that is known."""


def asked_of(entry: Entry, schedule: Schedule | None, uid: str = "planned") -> dict[str, Request]:
    if schedule is None:
        return {}
    view = ScheduleView(entry.obj | {"metadata": entry.obj["metadata"] | {"uid": uid, "generation": 1}})
    return requests_of(view, schedule.spec.backfills)


def judge(change: Change, past: Past, asked: dict[str, Request], schedule: Schedule, now: datetime) -> None:
    for name, request in asked.items():
        if request == past.requests.get(name):
            continue
        if _is_taken(request, past, schedule, now):
            change.notes += _of_a_known_one(request, past)
        elif request.backfill.cancel:
            change.notes.append(f"Backfill {name} has `cancel`, and starts nothing")
        else:
            _start(change, request, past, schedule, now)
    for name, request in past.requests.items():
        if request.declared and name not in asked:
            change.notes.append(_cancellation(name, past.status))


def _is_taken(request: Request, past: Past, schedule: Schedule, now: datetime) -> bool:
    """Whether its name is used up. A refused one has started nothing, and may be corrected under its name."""
    asked = describe(request.backfill)
    if past.status:
        known = [each for each in past.status.backfills if each.state != BackfillState.REFUSED or each.request == asked]
        return request.name in (*(each.name for each in known), *past.status.finished_backfills)
    if not (before := past.requests.get(request.name)):
        return False
    if describe(before.backfill) == asked or request.backfill.cancel:
        return True
    try:
        ticks_offline(before.backfill, Timetable(schedule.rule, schedule.zone, now), now)
    except Refused:
        return False
    # The record may not have reached back for it.
    return not before.backfill.only


def _start(change: Change, request: Request, past: Past, schedule: Schedule, now: datetime) -> None:
    backfill, timetable = request.backfill, Timetable(schedule.rule, schedule.zone, past.since or now)
    knows_ticks = past.since or not isinstance(schedule.rule, Every)
    try:
        if request.fault:
            raise Refused("", request.fault)
        require_finite_runs(schedule.spec.to_json())
        if past.status and knows_ticks:
            count = counted(len(ticks_to_run(backfill, timetable, past.status, now)), "run")
        else:
            hedge = "up to " if backfill.only else "" if knows_ticks else "about "
            count = hedge + counted(len(ticks_offline(backfill, timetable, now)), "run")
        to_come = sum(tick > now for tick in ticks_in(backfill, timetable)) if knows_ticks else 0
    except Refused as refusal:
        # The rest of the edit takes effect.
        change.also += [] if Effect.REFUSED in change.effects else [Effect.REFUSED]
        change.notes.append(f"Backfill {request.name} is refused, and the schedule goes on: {refusal}")
        return
    if count == counted(0, "run"):
        change.notes.append(f"Backfill {request.name} starts nothing, since no tick is {backfill.only}")
        return
    field = BACKFILLS if request.declared else ("metadata", "annotations", labels.BACKFILL_REQUEST + request.name)
    pace = f"{backfill.parallel} at a time" if schedule.spec.concurrency_policy in ("", "Allow") else "1 at a time"
    doubt = "" if past.status else ", unless that name has run before"
    change.cause(Effect.RERUN, [format_path(field)], f"Backfill {request.name} starts {count}, {pace}{doubt}")
    if to_come:
        change.notes.append(f"It leaves out {counted(to_come, 'tick')} still to come")
    if schedule.spec.suspend:
        change.notes.append("A backfill runs although the schedule is suspended")


def _of_a_known_one(request: Request, past: Past) -> Iterator[str]:
    name, before = request.name, past.requests.get(request.name)
    if request.backfill.cancel:
        yield _cancellation(name, past.status)
    elif before and describe(before.backfill) == describe(request.backfill) and not before.backfill.cancel:
        yield f"Backfill {name} keeps its ticks, and starts no run that it would not have"
    else:
        yield f"Backfill {name} starts nothing new, since a name runs once; to run these ticks, give it a new `name`"


def _cancellation(name: str, status: ScheduleStatus | None) -> str:
    if status is None:
        return f"Backfill {name} is cancelled if it is still running; its live runs go on"
    if running := next((each for each in status.backfills if each.name == name and each.is_running), None):
        left = counted(len(running.pending_ticks), "tick")
        return f"Backfill {name} is cancelled with {left} yet to start; its live runs go on"
    return f"Backfill {name} is not running, so nothing is cancelled"
