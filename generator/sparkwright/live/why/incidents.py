"""All that has failed, is late or is stuck, with each run once. No I/O."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum
from itertools import takewhile

from sparkwright.live.history import History, schedule_name_of
from sparkwright.live.logs import log_link
from sparkwright.live.record import Record, cause_of_entry, last_seen
from sparkwright.live.standing import (
    ENDED_LATE,
    FAILED_STATES,
    is_retrying,
    lateness,
    main_cause,
    obstacle,
    state_word,
)
from sparkwright.live.why.cause import Cause
from sparkwright.live.why.facts import is_ignored
from sparkwright.live.why.schedules import BACKFILL_REFUSED, ENDED_TOO_LATE
from sparkwright.live.why.vocabulary import describe
from sparkwright.live.why.waits import WAITS, executors_cause, wait_cause
from sparkwright.text import between
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import (
    CRASH_LOOPING,
    EXECUTORS_WAITING,
    LIVE_STATES,
    PREFLIGHT_FAILED,
    ROLLED_BACK,
    Attempt,
    EndReason,
    State,
)
from sparkwright_sidecar.api.backfill import BackfillState
from sparkwright_sidecar.api.conditions import LATE, STALLED
from sparkwright_sidecar.api.kinds import APPLICATION, Kind
from sparkwright_sidecar.api.status import Condition
from sparkwright_sidecar.views.application import ApplicationView, failure_of
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.causes import cause_of

# An operator answers within a second.
TIME_TO_ANSWER = timedelta(minutes=1)
_OVERDUE = Cause(
    LATE,
    "It has not ended within expectedWithinSeconds.",
    (),
    "ask `why` about it by name. Nothing is stopped for being late; if it needs this long, expect it later.",
)
UNANSWERED = Cause(
    "Unanswered",
    "No operator has acted on it, or on its last change.",
    (),
    "run `sparkwright doctor`: the operator may be down, or may not watch that namespace.",
)


class Problem(StrEnum):
    """The gravest comes first."""

    FAILED = "failed"
    STUCK = "stuck"
    LATE = "late"


@dataclass(frozen=True)
class Incident:
    kind: Kind
    namespace: str
    name: str
    state: str
    problem: Problem
    cause: Cause
    time: datetime
    """When it failed or ended, or since when it has been stuck or late."""
    message: str = ""
    schedule: str = ""
    tick: datetime | None = None
    is_pruned: bool = False
    repair: str = ""
    """What has made a failure good, in words."""
    remarks: tuple[str, ...] = ()
    log_url: str = ""

    def how_long(self, now: datetime) -> str:
        age = between(self.time, now)
        if self.problem is Problem.FAILED or self.cause.reason == ENDED_LATE:
            return f"{'ended' if self.problem is Problem.LATE else 'failed'} {age} ago"
        return f"{self.problem} for {age}"


def find_incidents(history: History, since: datetime, now: datetime) -> Iterator[Incident]:
    """What is stuck or overdue counts however long ago it began."""
    for obj in history.objects:
        if isinstance(obj, ApplicationView):
            incident = _of_job(obj, history.record_of(obj), since, now)
        else:
            incident = _with_lateness(obj, _stuck(obj, now), since)
        if incident:
            yield incident
    for record in history.records.values():
        yield from (incident for incident in _of_record(record) if incident.time >= since)


def _about(obj: AnyView, problem: Problem, cause: Cause, time: datetime | None, message: str) -> Incident:
    return Incident(
        obj.kind, obj.namespace, obj.name, state_word(obj), problem, cause, time or obj.creation_time, message
    )


def _of_job(app: ApplicationView, record: Record | None, since: datetime, now: datetime) -> Incident | None:
    failures = [each for each in _failures(app) if (each.end_time or app.creation_time) >= since]
    failed, stuck = _failed(app, failures, record), _stuck(app, now)
    incident = (failed or stuck) if app.state == State.FAILED else (stuck or failed)
    if incident and (remarks := _other_failures(failures, incident.cause.reason)):
        incident = replace(incident, remarks=(*incident.remarks, *remarks))
    entry = record.entries[app.name] if record else None
    incident = _with_lateness(app, incident, since)
    # Its schedule's limit counts from the tick, and leaves no mark on the run.
    if record and entry and not lateness(app) and (late := record.lateness_of(entry)) and last_seen(entry) >= since:
        ended_late = _about(app, Problem.LATE, ENDED_TOO_LATE, entry.end_time, f"{late} late")
        incident = replace(incident, remarks=(*incident.remarks, "ended late")) if incident else ended_late
    if incident is None:
        return None
    incident = replace(incident, log_url=incident.log_url or log_link(app))
    return replace(incident, schedule=schedule_name_of(app), tick=entry.tick if entry else None)


def _failures(app: ApplicationView) -> list[Attempt]:
    """Each with its cause. Kubeflow's operator lists no attempt."""
    status = app.status
    if not status.attempts and app.state in FAILED_STATES:
        reason, message = failure_of(status)
        return [Attempt(cause=str(reason), message=message, end_time=status.termination_time)]
    return [each.model_copy(update={"cause": cause}) for each in status.attempts if (cause := cause_of(each))]


def _failed(app: ApplicationView, failures: list[Attempt], record: Record | None) -> Incident | None:
    if not failures:
        return None
    last, later = failures[-1], takewhile(lambda each: not cause_of(each), reversed(app.status.attempts))
    if successful_runs := [each.run for each in later if each.reason == EndReason.COMPLETED]:
        repair = "succeeded on a retry" if last.run in successful_runs else "repaired by a rerun"
    else:
        repair = record.repair_of(app.name) if record else ""
    incident = _about(app, Problem.FAILED, describe(last.cause), last.end_time, _words_of(last))
    remarks = ("running again",) if app.state in LIVE_STATES and not repair else ()
    return replace(incident, repair=repair, remarks=remarks, log_url=last.log_url)


def _words_of(attempt: Attempt) -> str:
    return attempt.message if attempt.exception in attempt.message else f"{attempt.exception}; {attempt.message}"


def _other_failures(failures: list[Attempt], reason: str) -> Iterator[str]:
    if len(failures) > 1:
        yield f"{len(failures)} listed attempts failed"
    if others := [word for word in dict.fromkeys(each.cause for each in failures) if word != reason]:
        yield f"earlier: {', '.join(others)}"


def _stuck(obj: AnyView, now: datetime) -> Incident | None:
    if stuck := obstacle(obj):
        incident = _about(obj, Problem.STUCK, _cause_when_stuck(obj, stuck), stuck.last_transition_time, stuck.message)
        retrying = "crash-looping" if stuck.type == CRASH_LOOPING else "waiting to retry"
        link = obj.last_failure.log_url if isinstance(obj, ApplicationView) else ""
        return replace(incident, remarks=(retrying,), log_url=link) if is_retrying(stuck) else incident
    is_new = labels.HELD in obj.annotations or now - obj.creation_time < TIME_TO_ANSWER
    return _about(obj, Problem.STUCK, UNANSWERED, None, "") if is_ignored(obj) and not is_new else None


def _cause_when_stuck(obj: AnyView, stuck: Condition) -> Cause:
    if is_retrying(stuck):
        return describe(main_cause(obj))
    if stuck.type == EXECUTORS_WAITING:
        return executors_cause(stuck, ())
    if stuck.type == STALLED and stuck.reason in (EndReason.INVALID_SPEC, PREFLIGHT_FAILED, ROLLED_BACK):
        return describe(stuck.reason)
    if stuck.type == STALLED and stuck.reason not in WAITS:
        return Cause(stuck.reason, "It cannot go on until someone changes it.", (), "correct what the message names.")
    return wait_cause(stuck, noun="driver" if obj.kind is APPLICATION else "pod")


def _with_lateness(obj: AnyView, incident: Incident | None, since: datetime) -> Incident | None:
    """Lateness is an incident of its own only where nothing else explains it."""
    if (late := lateness(obj)) is None:
        return incident
    has_ended = late.reason == ENDED_LATE
    time = (
        obj.status.termination_time if has_ended and isinstance(obj, ApplicationView) else None
    ) or late.last_transition_time
    if has_ended and (time or obj.creation_time) < since:
        return incident
    # A failure that is over does not explain why the job is overdue now.
    if incident and (has_ended or incident.problem is Problem.STUCK or not incident.repair):
        return replace(incident, remarks=(*incident.remarks, "ended late" if has_ended else "late"))
    return _about(obj, Problem.LATE, ENDED_TOO_LATE if has_ended else _OVERDUE, time, late.message)


def _of_record(record: Record) -> Iterator[Incident]:
    schedule = record.schedule
    for _, entry in record.pruned():
        word, late = cause_of_entry(entry), record.lateness_of(entry)
        if word or late:
            yield Incident(
                APPLICATION,
                schedule.namespace,
                entry.name,
                entry.state,
                Problem.FAILED if word else Problem.LATE,
                describe(word) if word else ENDED_TOO_LATE,
                last_seen(entry),
                message=entry.exception if word else f"{late} late",
                schedule=schedule.name,
                tick=entry.tick,
                is_pruned=True,
                repair=record.repair_of(entry.name) if word else "",
                remarks=("ended late",) if word and late else (),
                log_url=entry.log_url,
            )
    for backfill in schedule.status.backfills:
        if backfill.state == BackfillState.REFUSED:
            time, message = backfill.end_time or backfill.start_time, f"{backfill.name}: {backfill.message}"
            yield _about(schedule, Problem.FAILED, BACKFILL_REFUSED, time, message)
