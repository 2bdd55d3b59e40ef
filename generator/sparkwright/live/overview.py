"""One row for each object: what `status` shows at a glance."""

from collections.abc import Iterator
from datetime import datetime

from sparkwright.live.objects import title
from sparkwright.live.record import last_result
from sparkwright.live.standing import lateness, main_cause, state_word
from sparkwright.text import GREEN, RED, YELLOW, Styled, between, counted, shorten
from sparkwright_sidecar.api import children
from sparkwright_sidecar.api.application_status import CRASH_LOOPING, ApplicationStatus, State
from sparkwright_sidecar.api.connect import Use
from sparkwright_sidecar.api.schedule import RunState, ScheduleStatus
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import ClusterView, ConnectView, HistoryView, ScheduleView

_GOOD = ("running", "completed", "scheduled", "ready", "idle")
_BAD = ("failed", "failing", "submission_failed", "failedvalidation", "error", "oomkilled")
_SUMMARY_LIMIT = 110


def heading(*, with_namespace: bool) -> list[str]:
    return [*(["NAMESPACE"] if with_namespace else []), "NAME", "STATE", "AGE", "SUMMARY", "CAUSE", "LAST-RESULT"]


def row(obj: AnyView, now: datetime, *, with_namespace: bool, deleted: bool = False) -> list[str]:
    age = between(obj.creation_time, now)
    identity = [*([obj.namespace] if with_namespace else []), title(obj)]
    if deleted:
        return [*identity, "Deleted", age, "", "", ""]
    result = coloured(last_result(obj)) if isinstance(obj, ScheduleView) else ""
    return [*identity, shown_state(obj), age, shorten(summary(obj, now), _SUMMARY_LIMIT), main_cause(obj), result]


def coloured(state: str) -> Styled:
    return Styled(state, GREEN if state.lower() in _GOOD else RED if state.lower() in _BAD else YELLOW)


def shown_state(obj: AnyView) -> Styled:
    return coloured(state_word(obj))


def summary(obj: AnyView, now: datetime) -> str:
    """What is wrong, if anything is; else how far it has come."""
    if not (obj.is_answered or obj.failed_request):
        return "no operator has acted on " + ("the last edit" if obj.state else "it yet")
    late = lateness(obj)
    how_late = "" if late is None else "late" if late.status == "True" else "ended late"
    trouble = obj.waiting or obj.stalled
    parts = [f"{trouble.reason}: {trouble.message}"] if trouble else _progress(obj, now)
    return ", ".join(filter(None, [how_late, *parts]))


def _progress(obj: AnyView, now: datetime) -> Iterator[str | None]:
    match obj:
        case ApplicationView():
            yield from _application(obj.status, now)
            yield "a rerun is requested" if obj.has_rerun_request else ""
        case ScheduleView():
            yield f'"{obj.spec.get("schedule")}"'
            yield from _schedule(obj.status, now)
        case ClusterView():
            yield f"{obj.status.ready_workers}/{obj.status.desired_workers} workers"
            scaled = ((group.name, group.autoscaling) for group in obj.status.worker_groups)
            yield from (f"{name}: {each.reason}" for name, each in scaled if each and each.is_held_up)
            yield obj.status.master_url
        case ConnectView():
            yield from (_executors(obj), _use(obj, now), obj.status.server.url)
        case HistoryView():
            yield obj.status.url


def _executors(server: ConnectView) -> str:
    running = server.status.executors.get("running")
    if running is None and server.spec.get("clusterName") and server.state == children.State.READY:
        return "executors unknown"
    return counted(running or 0, "executor")


def _use(server: ConnectView, now: datetime) -> str:
    if not ((idle := server.status.idle) and idle.since):
        return ""
    words: dict[str, str] = {
        Use.IN_USE: "in use",
        Use.UNUSED: f"unused for {between(idle.since, now)}",
        Use.UNREADABLE: "use unknown",
        Use.STOPPED: f"stopped {between(idle.since, now)} ago",
    }
    return words.get(idle.state, "")


def _application(status: ApplicationStatus, now: datetime) -> Iterator[str]:
    submitted, ended = status.last_submission_attempt_time, status.termination_time
    yield "crash-looping" if status.true_condition(CRASH_LOOPING) else ""
    yield status.application_state.error_message
    if status.state == State.RUNNING:
        yield f"for {between(since, now)}" if (since := status.run.running_since or submitted) else ""
        yield counted(status.live_executors, "executor")
    elif status.state == State.COMPLETED and submitted and ended:
        yield f"took {between(submitted, ended)}, ended {between(ended, now)} ago"
    if status.submission_attempts > 1:
        yield f"attempt {status.submission_attempts}"


def _schedule(status: ScheduleStatus, now: datetime) -> Iterator[str]:
    if status.next_run:
        yield f"next in {between(now, status.next_run)}"
    if status.last_run:
        ended = (run for run in status.recent_runs if run.state != RunState.ACTIVE)
        outcomes = {run.name: f" ({run.state.lower()})" for run in ended}
        outcomes |= dict.fromkeys(status.past_successful_run_names, " (completed)")
        outcomes |= dict.fromkeys(status.past_failed_run_names, " (failed)")
        yield f"last {between(status.last_run, now)} ago{outcomes.get(status.last_run_name, '')}"
    if status.active_run_names:
        yield f"{len(status.active_run_names)} active"
