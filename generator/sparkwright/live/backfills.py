"""Asking for a backfill, and cancelling one. Both are annotations on the schedule, so a sync sees no drift."""

import secrets
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from sparkwright.errors import InputError
from sparkwright.live.client import Client
from sparkwright.live.feed import Tell
from sparkwright.live.following import SILENCE_SECONDS, Deadline, schedule_states
from sparkwright.live.objects import command_for, title
from sparkwright.live.requests import Check, accept, despite_conflicts, require_valid
from sparkwright.live.ticks import timetable_of
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.backfill import MOST_DECLARED, MOST_UNFINISHED, Backfill, BackfillState, BackfillStatus
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import SCHEDULE
from sparkwright_sidecar.api.problems import InvalidSpec, parse
from sparkwright_sidecar.edits import backfills as rules
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import ScheduleView


class Asked(NamedTuple):
    schedule: ScheduleView
    name: str
    is_new: bool
    """False if the same was running already."""


def entry_of(schedule: ScheduleView, name: str) -> BackfillStatus | None:
    return next((each for each in schedule.status.backfills if each.name == name), None)


def running(schedule: ScheduleView) -> list[BackfillStatus]:
    return [each for each in schedule.status.backfills if each.is_running]


def await_observed(client: Client, found: AnyView, tell: Tell) -> ScheduleView:
    """Gives the operator a moment to catch up with an edit."""
    return _await(client, ScheduleView(found.obj), tell, lambda schedule: schedule.is_observed)


def await_requests_taken(client: Client, found: AnyView, tell: Tell) -> ScheduleView:
    """After a sync. The operator takes one request with each write of the status."""

    def has_taken_all(schedule: ScheduleView) -> bool:
        names = _requests(schedule)
        can_take_more = not schedule.stalled and len(running(schedule)) < MOST_UNFINISHED
        return schedule.is_observed and (not can_take_more or all(entry_of(schedule, name) for name in names))

    return _await(client, ScheduleView(found.obj), tell, has_taken_all)


def ticks_to_run(schedule: ScheduleView, backfill: Backfill) -> list[datetime]:
    """Those that the operator would choose now. Raises Refused."""
    require_valid(schedule)
    rules.require_finite_runs(schedule.spec)
    return rules.ticks_to_run(backfill, timetable_of(schedule), schedule.status, datetime.now(UTC))


def same_as(schedule: ScheduleView, backfill: Backfill) -> str | None:
    """The name of one for the same ticks that has yet to finish, and is not being cancelled."""
    cancelled = {name for name, request in _annotations(schedule).items() if request.backfill.cancel}
    cancelled |= {each.name for each in running(schedule) if each.cancelled}
    same = (name for name, request in _unfinished(schedule).items() if request == rules.describe(backfill))
    return next((name for name in same if name not in cancelled), None)


def ask(client: Client, schedule: ScheduleView, backfill: Backfill, tell: Tell, check: Check = accept) -> Asked:
    """Returns once the operator has taken it. A request that none takes is withdrawn, or it would start by surprise."""
    named = backfill.model_copy(update={"name": f"{rules.name_of(backfill)}-{secrets.token_hex(3)}"})

    def attempt() -> Asked:
        live = _fresh(client, schedule)
        check(live)
        if name := same_as(live, backfill):
            return Asked(_with_pace(client, live, name, backfill), name, is_new=False)
        _require_room(live)
        return Asked(_annotate(client, live, rules.as_annotation(live, named)), rules.name_of(named), is_new=True)

    schedule, name, is_new = despite_conflicts(attempt)
    try:
        schedule = _await(client, schedule, tell, lambda each: entry_of(each, name) is not None)
    finally:
        if not entry_of(schedule, name):
            schedule = despite_conflicts(lambda: _withdraw(client, _fresh(client, schedule), name))
    if not (entry := entry_of(schedule, name)):
        raise InputError(
            f"no operator took the request for {title(schedule)} within {SILENCE_SECONDS} s, so it is withdrawn; "
            "the operator is down, or it or its CRD is too old to know backfills: see `sparkwright doctor`"
        )
    if entry.state == BackfillState.REFUSED:
        despite_conflicts(lambda: _annotate(client, _fresh(client, schedule), {}))
        raise InputError(f"the operator refuses the backfill of {title(schedule)}: {entry.message}")
    return Asked(schedule, name, is_new)


def to_cancel(schedule: ScheduleView, backfill: Backfill | None) -> list[str]:
    """All that are unfinished, or those of these dates."""
    wanted = rules.describe(backfill) if backfill else None
    unfinished = _unfinished(schedule).items()
    return [name for name, request in unfinished if wanted in (None, request, request.partition(", only")[0])]


def cancel(client: Client, schedule: ScheduleView, names: list[str], tell: Tell) -> ScheduleView:
    """Returns once the operator has noted it, or has been silent for long."""

    def attempt() -> ScheduleView:
        live = _fresh(client, schedule)
        annotations: Json = {}
        asked = _annotations(live)
        for name in names:
            backfill = asked[name].backfill if name in asked else Backfill()
            annotations |= rules.as_annotation(live, backfill.model_copy(update={"name": name, "cancel": True}))
        return _annotate(client, live, annotations)

    return _await(client, despite_conflicts(attempt), tell, lambda each: not still_starting(each, names))


def still_starting(schedule: ScheduleView, names: list[str]) -> list[str]:
    return [name for name in names if (entry := entry_of(schedule, name)) and entry.pending_ticks]


def _requests(schedule: ScheduleView) -> dict[str, rules.Request]:
    try:
        declared = [parse(Backfill, each) for each in schedule.spec.get("backfills") or ()]
    except InvalidSpec:
        declared = []
    return rules.requests_of(schedule, declared)


def _annotations(schedule: ScheduleView) -> dict[str, rules.Request]:
    return rules.requests_of(schedule, [])


def _unfinished(schedule: ScheduleView) -> dict[str, str]:
    """What each is for, by name. Also those that the operator has yet to take."""
    taken = {*(each.name for each in schedule.status.backfills), *schedule.status.finished_backfills}
    waiting = (each for each in _requests(schedule).values() if not (each.name in taken or each.backfill.cancel))
    return {each.name: each.request for each in running(schedule)} | {
        each.name: rules.describe(each.backfill) for each in waiting if not each.fault
    }


def _spent_annotations(schedule: ScheduleView) -> Iterator[str]:
    """Not one that a manifest may have: it would come back, and run again once the status has forgotten it."""
    is_synced, applied = labels.is_git_managed(schedule.metadata), schedule.annotations.get(labels.LAST_APPLIED, "")
    for entry in schedule.status.backfills:
        if not entry.is_running and (key := labels.BACKFILL_REQUEST + entry.name) in schedule.annotations:
            is_ours = schedule.uid in schedule.annotations[key]
            if key not in applied and (is_ours or not is_synced):
                yield key


def _require_room(schedule: ScheduleView) -> None:
    if len(_unfinished(schedule)) >= MOST_UNFINISHED:
        raise InputError(
            f"{title(schedule)} has {MOST_UNFINISHED} unfinished backfills, which is the limit; "
            f"wait for one, or cancel one; see {command_for('status', schedule)}"
        )
    keys = {key for key in schedule.annotations if key.startswith(labels.BACKFILL_REQUEST)}
    if len(keys.difference(_spent_annotations(schedule))) >= MOST_DECLARED:
        raise InputError(
            f"the operator reads only {MOST_DECLARED} annotations {labels.BACKFILL_REQUEST}NAME, "
            f"and {title(schedule)} has as many; remove the finished ones from its manifest"
        )


def _with_pace(client: Client, schedule: ScheduleView, name: str, backfill: Backfill) -> ScheduleView:
    """A command that joins a backfill may change its `parallel`, unless a manifest decides that."""
    request = _annotations(schedule).get(name)
    if not (request and "parallel" in backfill.model_fields_set) or request.backfill.parallel == backfill.parallel:
        return schedule
    return _annotate(client, schedule, rules.as_annotation(schedule, backfill.model_copy(update={"name": name})))


def _withdraw(client: Client, schedule: ScheduleView, name: str) -> ScheduleView:
    return schedule if entry_of(schedule, name) else _annotate(client, schedule, {labels.BACKFILL_REQUEST + name: None})


def _annotate(client: Client, schedule: ScheduleView, annotations: Json) -> ScheduleView:
    """Guarded by the version, as the operator's write of the status is: neither acts on what the other has outdated."""
    metadata = {
        "resourceVersion": schedule.metadata["resourceVersion"],
        "annotations": dict.fromkeys(_spent_annotations(schedule)) | annotations,
    }
    return ScheduleView(client.patch(schedule.obj, {"metadata": metadata}))


def _fresh(client: Client, schedule: ScheduleView) -> ScheduleView:
    return ScheduleView(client.get(SCHEDULE.name, schedule.name, schedule.namespace))


def _await(client: Client, schedule: ScheduleView, tell: Tell, holds: Callable[[ScheduleView], bool]) -> ScheduleView:
    """The last state seen, whether or not it holds."""
    for state in schedule_states(client, schedule, tell, Deadline(SILENCE_SECONDS)):
        if holds(schedule := state):
            break
    return schedule
