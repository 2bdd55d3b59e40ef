"""The last touch on every status: conditions and generations, written together with the state."""

from datetime import datetime

from sparkwright_sidecar.api import conditions
from sparkwright_sidecar.api.application_status import (
    COMPLETE,
    DEGRADED,
    EXECUTORS_WAITING,
    FAILED,
    FINAL_STATES,
    PREFLIGHT_FAILED,
    PREFLIGHT_RUNNING,
    ROLLED_BACK,
    ApplicationStatus,
    EndReason,
    KueueAdmission,
    Rollback,
    State,
)
from sparkwright_sidecar.api.base import format_time
from sparkwright_sidecar.api.conditions import Report, Waiting, WaitReason
from sparkwright_sidecar.controllers.application import rollback
from sparkwright_sidecar.controllers.application.actions import Action, Decision
from sparkwright_sidecar.controllers.application.crash_loop import crash_loop
from sparkwright_sidecar.controllers.application.lateness import keep_time, lateness
from sparkwright_sidecar.controllers.application.observed import Observed
from sparkwright_sidecar.controllers.application.transitions import retry_time
from sparkwright_sidecar.controllers.decision import earliest
from sparkwright_sidecar.edits import kueue
from sparkwright_sidecar.views.application import failure_of

RETRY_STATES = (State.FAILING, State.SUCCEEDING, State.SUBMISSION_FAILED)

_WHILE_TOO_LARGE = (
    "until then no driver starts, and only suspend, deadlines and the TTL are applied; "
    "a smaller spec starts a new run, unless it is the one that this run began with"
)
_IN_PROGRESS = {
    "": ("Pending", "the application has not been submitted yet"),
    State.SUBMITTED: ("Submitted", "the driver has not started yet"),
    State.INVALIDATING: ("Restarting", "the previous driver is being stopped"),
    State.SUSPENDING: ("Suspending", "the driver is being stopped"),
    State.RESUMING: ("Resuming", "the application is about to be submitted"),
}


def report(
    seen: Observed,
    situation: str,
    status: ApplicationStatus,
    action: Action | None = None,
    *,
    waiting: Waiting | None = None,
    until: datetime | None = None,
    note: str = "",
    executors: Waiting | None = None,
) -> Decision:
    """Completes the draft `status`, and returns the decision to report it."""
    app, now, run = seen.app, seen.now, status.run
    is_stamped_anew = run.generation != app.run.generation
    refused = app.has_refused_edit and not is_stamped_anew
    is_edit_held = app.needs_preflight and run.number == app.run.number
    # Also at an unchanged generation: an upgrade may change the hash, and the next edit must not be blamed for that.
    if run.number and not (is_stamped_anew or refused or is_edit_held):
        if run.spec_hash:
            app.stamp(run)
        else:
            run.field_hashes = app.field_hashes

    status.preflight = status.preflight if is_edit_held else None
    rollback.tidy(app, status)

    if status.state in (*FINAL_STATES, *RETRY_STATES):
        status.termination_time = status.termination_time or now
    run.retry_time = retry_time(app, status, now) if status.state in RETRY_STATES else None
    if run.retry_time is not None and run.retry_time > now:
        due, cause = format_time(run.retry_time), status.application_state.error_message
        waiting = Waiting(WaitReason.RETRY, f"the next attempt is due at {due}; the last: {cause}")
    if status.state == State.SUSPENDED and app.queue and not (waiting or action):
        waiting = Waiting(WaitReason.QUEUED, f"waiting for Kueue to admit it from the queue {app.queue}")

    status.kueue = app.admission.model_copy() if app.admission else KueueAdmission()
    if app.admission and app.state in kueue.FINISHED_STATES and status.state not in kueue.FINISHED_STATES:
        status.kueue.spent = True

    if app.excess and (refused or status.state not in FINAL_STATES):
        reports = conditions.stalled(EndReason.INVALID_SPEC, f"{app.excess} ({_WHILE_TOO_LARGE})")
        reports += [each for each in _reports(status, waiting, note) if each.type in (COMPLETE, FAILED)]
    elif refused:
        reports = conditions.stalled(EndReason.INVALID_SPEC, f"{app.invalid} (the edit is not applied)")
    elif is_edit_held:
        reports = _of_preflight(status, note)
    elif run.rollback:
        # Never Complete: that would be the earlier spec's success.
        reports = conditions.stalled(ROLLED_BACK, _of_rollback(status, run.rollback))
        reports += [each for each in _reports(status, waiting, note) if each.type == FAILED]
    else:
        reports = _reports(status, waiting, note)
    if run.rollback:
        reports.append(Report(DEGRADED, True, ROLLED_BACK, _of_rollback(status, run.rollback)))
    for type_, trouble in ((conditions.WAITING, waiting), (EXECUTORS_WAITING, executors)):
        if trouble is not None:
            reports.append(Report(type_, True, *trouble))
    keep_time(app, status, now)
    for found, changes_at in (lateness(app, status, now), crash_loop(app, status, now)):
        reports, until = reports + found, earliest(until, changes_at)
    status.conditions = conditions.stamp(reports, app.status, app.generation, now)
    status.observed_generation = app.generation
    return Decision(situation, action, status, until)


def _of_preflight(status: ApplicationStatus, note: str) -> list[Report]:
    more = f"; {note}" if note else ""
    if status.preflight:
        message = f"the edit is not applied, and the old driver runs on: {status.preflight.message}"
        return conditions.stalled(PREFLIGHT_FAILED, message + more)
    message = "the old driver runs on until a trial shows that the edit can start"
    return conditions.in_progress(PREFLIGHT_RUNNING, message + more)


def _of_rollback(status: ApplicationStatus, why: Rollback) -> str:
    earlier = f"generation {status.working_spec.generation}" if status.working_spec else "an earlier one"
    failure = f"generation {why.generation} failed with {why.cause}: {why.message}"
    return f"rolled back to the spec of {earlier}, since {failure}"


def _reports(status: ApplicationStatus, waiting: Waiting | None, note: str) -> list[Report]:
    match status.state:
        case State.COMPLETED:
            message = f"the application has completed{note}"
            return [*conditions.ready("Completed", message), Report(COMPLETE, True, "Completed", message)]
        case State.FAILED:
            reason, message = failure_of(status)
            return [*conditions.stalled(reason, message + note), Report(FAILED, True, reason, message + note)]
        case State.RUNNING:
            # A stream never ends, so a sync cannot wait for more.
            return conditions.ready("Running", "the driver is running")
        case State.SUCCEEDING:
            return conditions.ready("Restarting", "the driver has completed, and restartPolicy is Always")
        case State.SUSPENDED if waiting is None:
            return conditions.ready("Suspended", "the application is suspended")
    return conditions.in_progress(
        *waiting or _IN_PROGRESS.get(status.state, ("Restarting", "a new attempt is about to start"))
    )
