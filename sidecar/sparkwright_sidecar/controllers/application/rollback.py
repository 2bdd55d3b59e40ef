"""Keeps the last spec that worked, and goes back to it when the next one fails, or is known not to start.

A rollback is a run like any other, so its driver starts only once the one before is gone. `run.specHash` stays that of
the job's own spec, by which the next edit is noticed.
"""

from datetime import datetime, timedelta

from sparkwright_sidecar.api.application_status import (
    FINAL_STATES,
    PREFLIGHT_FAILED,
    ApplicationStatus,
    EndReason,
    FailureCause,
    Rollback,
    State,
    WorkingSpec,
)
from sparkwright_sidecar.api.conditions import MESSAGE_LIMIT, Waiting, WaitReason
from sparkwright_sidecar.api.status import Condition
from sparkwright_sidecar.controllers.application import policy, transitions
from sparkwright_sidecar.controllers.application.driver import Driver, Ending
from sparkwright_sidecar.controllers.application.executors import RUNNING
from sparkwright_sidecar.controllers.application.observed import Observed
from sparkwright_sidecar.controllers.application.tracked import TrackedApplication
from sparkwright_sidecar.spark.application.healing_rules import kept_form
from sparkwright_sidecar.spark.application.retry_rules import RETRY_FREE

_DISRUPTIONS = (FailureCause.EVICTED, FailureCause.EXECUTOR_EVICTED, EndReason.DELETED)
# The earlier spec would wait for these just as long.
_NOT_THE_SPECS = (
    WaitReason.QUEUED,
    WaitReason.PREVIOUS_DRIVER,
    WaitReason.RETRY,
    WaitReason.HISTORY_SERVER,
    WaitReason.FORBIDDEN,
    WaitReason.SERVER_FAULT,
    WaitReason.DRIVER_DELETED,
)


def note_uptime(seen: Observed, status: ApplicationStatus, driver: Driver) -> datetime | None:
    """Keeps the spec once its driver has stayed up for long enough. Returns when that will be."""
    app, working, since = seen.app, status.working_spec, status.run.running_since
    if (proving_time := _proving_time(app)) is None or since is None or app.run.rollback or app.excess:
        return None
    if driver.spec_hash and not app.has_spec(driver.spec_hash):
        return None  # Since this driver was made, someone has written another spec.
    if working and _is_kept(app, status) and not working.provisional:
        working.run, working.raised_memory = status.run.number, status.raised_memory
        return None
    proven_at = since + proving_time
    has_no_executor = seen.executor_trouble and all(each.state != RUNNING for each in seen.executors)
    has_stayed_up = max(driver.exit_time or seen.now, since) >= proven_at and not has_no_executor
    is_proven = has_stayed_up or bool(driver.ending and driver.ending.succeeded)
    if (is_proven or not (status.run.failures or (working and working.spec))) and not app.wanted_run:
        status.working_spec = WorkingSpec(
            run=status.run.number,
            generation=app.generation,
            spec_hash=app.spec_hash,
            spec=kept_form(app.spec),
            raised_memory=status.raised_memory,
            provisional=not is_proven,
        )
    return proven_at if seen.now < proven_at else None


def start_deadline(
    app: TrackedApplication, since: datetime | None, trouble: Waiting | Condition | None
) -> tuple[datetime, Ending] | None:
    """A new spec whose driver cannot start would never fail by itself."""
    window = _window(app)
    if not (window and since and trouble) or trouble.reason in _NOT_THE_SPECS or not _is_on_probation(app, app.status):
        return None
    message = f"the driver did not start within rollbackWithinSeconds: {trouble.message}"
    return since + window, Ending(EndReason.PENDING_DEADLINE, message)


def after_attempt(app: TrackedApplication, status: ApplicationStatus) -> None:
    """Overrules what the restart policy has just put in `status`, if the failure is a new spec's."""
    attempt, working = status.last_attempt, status.working_spec
    is_weathered = status.state != State.FAILED and (attempt.action == RETRY_FREE or attempt.cause in _DISRUPTIONS)
    # A driver whose outcome is unknown may have completed.
    if working is None or attempt.cause in ("", EndReason.LOST) or is_weathered:
        return
    if _is_on_probation(app, status):
        _go_back(app, status, attempt.cause, attempt.message)
    elif working.provisional and _is_kept(app, status):
        status.working_spec = None


def leave_out_bad_edit(app: TrackedApplication, status: ApplicationStatus) -> bool:
    """For a run that has lost its driver and is to go on. Returns whether a rollback now does that."""
    if status.state in FINAL_STATES or not (status.working_spec and status.working_spec.spec) or app.excess:
        return False
    if failed := app.failed_trial:
        _go_back(app, status, PREFLIGHT_FAILED, failed.message)
    elif app.has_refused_edit:
        _go_back(app, status, EndReason.INVALID_SPEC, str(app.invalid))
    return status.run.number > app.run.number


def tidy(app: TrackedApplication, status: ApplicationStatus) -> None:
    """For every status."""
    run, working = status.run, status.working_spec
    if working and run.rollback and app.has_working_spec:
        run.rollback, working.run = None, run.number  # The edit is undone.
    if not run.rollback and _proving_time(app) is None:
        status.working_spec = None
    elif working and status.state in FINAL_STATES:
        working.spec = ""  # To go back to a job that has finished would be to run it twice.


def _go_back(app: TrackedApplication, status: ApplicationStatus, cause: str, message: str) -> None:
    if status.working_spec and _is_on_probation(app, status):
        status.raised_memory = status.working_spec.raised_memory
    transitions.begin_next_run(app, status)
    status.run.rollback = Rollback(generation=app.generation, cause=str(cause), message=message[:MESSAGE_LIMIT])


def _window(app: TrackedApplication) -> timedelta | None:
    """None in a Kueue queue, where pods of another spec would run outside their quota."""
    return None if app.queue else policy.duration(app.rollback_seconds)


def _proving_time(app: TrackedApplication) -> timedelta | None:
    """None if no spec is kept. A preflight alone keeps each that runs, for `leave_out_bad_edit`."""
    return _window(app) or (timedelta(0) if app.wants_preflight and not app.queue else None)


def _is_kept(app: TrackedApplication, status: ApplicationStatus) -> bool:
    """Whether the working spec is this run's."""
    working = status.working_spec
    return bool(working and working.spec and (working.run == app.run.number or app.has_working_spec))


def _is_on_probation(app: TrackedApplication, status: ApplicationStatus) -> bool:
    has_another = status.working_spec and status.working_spec.spec and not _is_kept(app, status)
    return bool(has_another and _window(app) and not app.run.rollback)
