"""Rerun, run now, suspend and resume: when each makes sense, and what it will do. Nothing here writes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sparkwright.console.confirming import fingerprint
from sparkwright.console.redaction import Redactor
from sparkwright.errors import InputError
from sparkwright.live import requests
from sparkwright.live.client import Client
from sparkwright.live.following import wait_for_others
from sparkwright.live.kueue import is_suspended_by_user
from sparkwright.live.objects import title
from sparkwright.live.repair import renewal
from sparkwright.live.syncs import tool_that_sets_suspend
from sparkwright.text import counted, some
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import LIVE_STATES
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.connect import Use
from sparkwright_sidecar.api.schedule import ONE_AT_A_TIME, Trigger
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import ClusterView, ConnectView, ScheduleView

_MAY_BE_UNDONE = (
    "Argo CD, Flux or Helm manages it, but is not seen to set `spec.suspend`. "
    "A sync undoes this only if Git has that field, or if it replaces the object."
)


class Question(NamedTuple):
    seen: str
    """The fingerprint of all that it rests on."""
    effects: Sequence[str]
    stops: Sequence[str] = ()
    """The work in progress that is lost."""
    undone: str = ""
    """The warning, if a sync will undo it."""
    renews: Sequence[str] = ()
    """How a schedule's template changes its run, unless the user keeps the spec."""


def require_sense(verb: str, obj: AnyView, workload: Json | None) -> None:
    """Raises InputError. Beside what the command refuses, it refuses what would have no effect."""
    is_suspended = is_suspended_by_user(obj, workload)
    if obj.is_deleting:
        raise InputError(f"{title(obj)} is being deleted.")
    if verb in ("suspend", "resume"):
        if isinstance(obj, ApplicationView) and obj.is_over:
            raise InputError(f"{title(obj)} is {obj.state}, so there is nothing to {verb}.")
        if is_suspended == (verb == "suspend"):
            raise InputError(f"{title(obj)} {requests.suspension_in_words(obj, is_suspended, workload)}.")
    elif isinstance(obj, ApplicationView):
        requests.require_fit_to_rerun(obj)
        if obj.has_rerun_request:
            raise InputError(f"A rerun of {title(obj)} is requested already.")
        if is_suspended and not obj.has_finished and (workload or not obj.queue):
            raise InputError(f"{title(obj)} is suspended. Resume it, and it starts from the beginning.")
    elif isinstance(obj, ScheduleView):
        requests.require_valid(obj)
        noted = obj.status.run_now
        if noted.pending or obj.annotations.get(labels.RUN_NOW, "") not in ("", noted.annotation):
            raise InputError(f"An extra run of {title(obj)} is requested already, and has yet to start.")


def of_rerun(client: Client, app: ApplicationView) -> Question:
    kept, renewed = renewal(client, app, keep_spec=True), renewal(client, app, keep_spec=False)
    renews = [note for note in renewed.notes if note not in kept.notes] if renewed.spec else []
    effects = ["It runs again from the beginning, and writes its output again."]
    effects += [note for note in renewed.notes if note not in renews]
    if app.queue and app.has_finished:
        effects.append(f"It waits to be admitted again by the queue {app.queue}.")
    if refusal := app.refused_edit:
        effects.append(f"Its spec is invalid, and no run starts with that spec: {refusal.message}")
    seen = fingerprint(app, "rerun", _progress(app), renewed.spec)
    # A note may quote what is wrong with its schedule.
    effects = [*map(Redactor(app.spec).text, effects), *requests.wait_for_resume(app)]
    return Question(seen, effects, _driver_lost(app), renews=renews)


def of_run_now(schedule: ScheduleView) -> Question:
    effects = ["One extra run starts, from the current template. It stands for no tick: its scheduled time is now."]
    policy, live = schedule.spec.get("concurrencyPolicy") or "Allow", schedule.status.active_run_names
    if not live:
        effects.append(f"No run is live, so it starts at once (concurrencyPolicy: {policy}).")
    elif policy not in ONE_AT_A_TIME:
        effects.append(f"It runs beside {some(live, 3)} (concurrencyPolicy: {policy}).")
    elif not _replaced(schedule):
        effects.append(f"{wait_for_others(schedule)}.")
    if schedule.is_suspended:
        effects.append("The schedule is suspended, which does not hold back an extra run.")
    requested = schedule.annotations.get(labels.RUN_NOW)
    seen = fingerprint(schedule, "run-now", requested, _replaced(schedule))
    return Question(seen, effects, _runs_lost(schedule, "This run"))


def of_suspension(obj: AnyView, suspended: bool, workload: Json | None) -> Question:
    facts: list[object] = [suspended, workload and [workload["metadata"][key] for key in ("uid", "generation")]]
    stops: Sequence[str] = ()
    if isinstance(obj, ApplicationView):
        facts.append(_progress(obj))
        stops = _driver_lost(obj) if suspended else ()
    elif isinstance(obj, ScheduleView) and not suspended:
        facts.append(_replaced(obj))
        stops = _runs_lost(obj, "The run of a missed tick")
    elif isinstance(obj, ClusterView) and suspended:
        stops = ["Applications that run on it lose their executors, and so do Connect servers that use it."]
    elif isinstance(obj, ConnectView) and suspended and not (obj.status.idle and obj.status.idle.state == Use.STOPPED):
        stops = ["All its sessions end, with their running queries, temporary views and cached data."]
    effects = list(_of_suspend(obj, workload) if suspended else _of_resume(obj, workload))
    undone = "" if workload else _undone(obj, suspended)
    if not (workload or undone) and labels.is_git_managed(obj.metadata):
        effects.append(_MAY_BE_UNDONE)
    return Question(fingerprint(obj, facts, stops, undone), effects, stops, undone)


def _of_suspend(obj: AnyView, workload: Json | None) -> Iterator[str]:
    match obj:
        case ApplicationView():
            yield "It has no pods until it is resumed, and then starts from the beginning."
            if workload:
                yield f"Its Workload is deactivated, so it leaves the queue {obj.queue} and frees its quota."
            if labels.SCHEDULED_APP_NAME in obj.labels:
                yield "Its schedule still counts it as a live run, which under Forbid holds up later ticks."
        case ScheduleView():
            yield "Its ticks start no runs until it is resumed, and count as missed."
            yield "Live runs and backfills go on."
        case ClusterView():
            yield "Its workers drain, and then its master stops. It has no pods until it is resumed."
        case ConnectView():
            yield "The server and its executors stop, and no client wakes it until it is resumed. Its address stays."


def _of_resume(obj: AnyView, workload: Json | None) -> Iterator[str]:
    match obj:
        case ApplicationView():
            queued = f"It joins the queue {obj.queue} again, and once admitted" if workload else "It"
            yield f"{queued} starts from the beginning, with a new driver."
        case ScheduleView():
            policy, deadline = obj.spec.get("concurrencyPolicy") or "Allow", obj.spec.get("startingDeadlineSeconds")
            limit = 1 if policy == "Replace" else obj.spec.get("catchUpLimit") or 1
            latest = "the latest gets a run" if limit == 1 else f"the latest {limit} get a run"
            unless = f", unless due for more than {counted(deadline, 'second')}" if deadline else ""
            yield f"Its ticks start runs again (concurrencyPolicy: {policy})."
            yield f"If ticks have passed while it was suspended, {latest} now{unless}. Any others need a backfill."
        case ClusterView():
            yield "Its master and its workers start."
        case ConnectView():
            yield "The server starts, with no sessions."


def _undone(obj: AnyView, suspended: bool) -> str:
    if not (tool := tool_that_sets_suspend(obj)):
        return ""
    when = "An upgrade of its release can undo this" if tool == "Helm" else "The next sync will undo this"
    again = ", and the job then starts from the beginning" if suspended and isinstance(obj, ApplicationView) else ""
    return (
        f"{tool} sets `suspend: {str(not suspended).lower()}` from its manifest. {when}{again}. "
        "To make it last, change `spec.suspend` there."
    )


def _progress(app: ApplicationView) -> list[object]:
    return [app.state, app.status.run.number, app.status.submission_id, app.rerun_annotation]


def _driver_lost(app: ApplicationView) -> list[str]:
    if app.state not in LIVE_STATES:
        return []
    return [f"This stops its driver `{app.status.driver_info.pod_name}` and its executors. Their progress is lost."]


def _replaced(schedule: ScheduleView) -> list[str]:
    """The live runs that a new one would delete. It waits for a backfill's run, and for a rerun."""
    status = schedule.status
    if schedule.spec.get("concurrencyPolicy") != "Replace":
        return []
    spared = {*status.active_repairs, *(run.name for run in status.recent_runs if run.trigger == Trigger.BACKFILL)}
    return [name for name in status.active_run_names if name not in spared]


def _runs_lost(schedule: ScheduleView, by: str) -> list[str]:
    names = some(_replaced(schedule), 3)
    return [f"{by} replaces {names}, whose driver is stopped (concurrencyPolicy: Replace)."] if names else []
