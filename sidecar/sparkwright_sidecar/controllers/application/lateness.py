"""Whether a run has taken longer than `expectedWithinSeconds`. It only tells; nothing is stopped."""

from datetime import datetime

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import FINAL_STATES, ApplicationStatus, State
from sparkwright_sidecar.api.base import format_time
from sparkwright_sidecar.api.conditions import LATE, Report
from sparkwright_sidecar.api.status import LAST_TIME
from sparkwright_sidecar.controllers.application import policy
from sparkwright_sidecar.controllers.application.tracked import TrackedApplication


def keep_time(app: TrackedApplication, status: ApplicationStatus, now: datetime) -> None:
    """Also without the field, which an edit may add. Each change here comes with a change of state or of run."""
    run, now = status.run, now.replace(microsecond=0)
    # In a queue the suspension is Kueue's, and the time counts.
    is_paused = app.is_suspended and not app.queue and status.state not in FINAL_STATES
    was_paused_from_the_start = app.state == State.SUSPENDED and not app.queue and not run.suspended_since
    # A schedule's run has been held until now.
    is_released = not (app.has_run_record or app.state) and labels.SCHEDULED_APP_NAME in app.labels
    is_next_run = run.number > app.run.number > 0
    if is_next_run or is_released or (was_paused_from_the_start and status.state != State.SUSPENDED):
        run.counted_from = now
    if is_paused and app.has_run_record and not was_paused_from_the_start:
        run.suspended_since = run.suspended_since or now
    elif run.suspended_since and not is_paused:
        paused = now - min(run.suspended_since, now)
        run.counted_from, run.suspended_since = min(_start(app, status), now - paused) + paused, None


def lateness(app: TrackedApplication, status: ApplicationStatus, now: datetime) -> tuple[list[Report], datetime | None]:
    """The condition, if there is one, and when it would appear."""
    seconds = app.spec.get("expectedWithinSeconds")
    if (allowed := policy.duration(seconds)) is None:
        return [], None
    due = min(_start(app, status) + allowed, LAST_TIME)
    expectation = f"it was expected to end by {format_time(due)} (expectedWithinSeconds: {seconds})"
    if status.state in FINAL_STATES:
        is_late = status.termination_time is not None and status.termination_time.replace(microsecond=0) > due
        return [Report(LATE, False, "EndedLate", expectation)] if is_late else [], None
    overdue = [Report(LATE, True, "Overdue", expectation)]
    if app.is_suspended and not app.queue:
        return overdue if status.run.suspended_since and status.run.suspended_since >= due else [], None
    return (overdue, None) if now >= due else ([], due)


def _start(app: TrackedApplication, status: ApplicationStatus) -> datetime:
    run = status.run
    if run.counted_from or run.number <= 1:
        return run.counted_from or app.creation_time
    # An earlier release began this run.
    submitted = [each.submission_time for each in status.attempts if each.run == run.number]
    known = filter(None, [*submitted, status.last_submission_attempt_time, run.pending_since])
    return min(known, default=app.creation_time)
