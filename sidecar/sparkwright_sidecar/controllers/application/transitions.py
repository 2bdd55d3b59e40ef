"""How each thing that can happen changes a status. Every function edits the draft that it is given."""

from datetime import datetime, timedelta

from sparkwright_sidecar.api.application_status import (
    ApplicationState,
    ApplicationStatus,
    Attempt,
    DriverInfo,
    EndReason,
    Run,
    State,
)
from sparkwright_sidecar.api.conditions import MESSAGE_LIMIT
from sparkwright_sidecar.api.log_url import log_url
from sparkwright_sidecar.api.status import LAST_TIME
from sparkwright_sidecar.controllers.application import policy
from sparkwright_sidecar.controllers.application.driver import Driver, Ending
from sparkwright_sidecar.controllers.application.executors import executor_states
from sparkwright_sidecar.controllers.application.observed import Observed
from sparkwright_sidecar.controllers.application.tracked import TrackedApplication

_ATTEMPTS_KEPT = 5
_SUSPEND_STATES = (State.SUSPENDING, State.SUSPENDED, State.RESUMING)


def set_state(status: ApplicationStatus, state: str, error: str = "") -> None:
    status.application_state = ApplicationState(state=str(state), error_message=error[:MESSAGE_LIMIT])


def begin_first_run(app: TrackedApplication, status: ApplicationStatus) -> None:
    """Unless one has begun. The tokens that a job is first seen with ask for no rerun."""
    if not status.run.number:
        status.run.number = 1
        status.run.rerun_token, status.run.rerun_annotation = app.rerun_token, app.rerun_annotation


def begin_next_run(app: TrackedApplication, status: ApplicationStatus) -> None:
    """As in Kubeflow's operator, the counters start again."""
    status.run = Run(
        number=status.run.number + 1,
        rerun_token=app.rerun_token or status.run.rerun_token,
        rerun_annotation=app.rerun_annotation or status.run.rerun_annotation,
    )
    app.stamp(status.run)
    status.submission_attempts = status.execution_attempts = 0
    status.last_submission_attempt_time = status.termination_time = None
    if status.driver_info.pod_name and not app.is_suspended:
        set_state(status, State.INVALIDATING)
    else:
        idle(app, status)


def idle(app: TrackedApplication, status: ApplicationStatus) -> None:
    """Between attempts. Before the first there is no state, since Airflow takes any state as started."""
    if app.is_suspended:
        begin_first_run(app, status)
        status.run.pending_since = None
        set_state(status, State.SUSPENDING if status.driver_info.pod_name else State.SUSPENDED)
    elif status.state:
        set_state(status, State.RESUMING if status.state in _SUSPEND_STATES else State.PENDING_RERUN)


def record_driver(seen: Observed, status: ApplicationStatus, driver: Driver, info: DriverInfo) -> None:
    """From this write on, that pod may start, and no other."""
    _count_submission(seen, status, driver.submission_id)
    status.execution_attempts += 1
    status.spark_application_id = driver.spark_application_id
    status.driver_info = info.model_copy()
    name_driver(status, driver)
    status.executor_state, status.termination_time = {}, None
    status.run.refusals, status.run.pending_since = 0, status.run.pending_since or seen.now
    set_state(status, State.SUBMITTED)


def name_driver(status: ApplicationStatus, driver: Driver) -> None:
    info = status.driver_info
    info.pod_name, info.pod_uid, info.pod_resource_version = driver.key.name, driver.uid, str(driver.version)


def refuse(seen: Observed, status: ApplicationStatus, ending: Ending) -> None:
    """A submission made no driver."""
    _count_submission(seen, status, seen.app.next_submission_id)
    _close_attempt(status, ending, seen.now)
    status.run.refusals += 1
    if seen.app.excess:
        status.run.spec_hash = seen.app.spec_hash  # So that the edit which shrinks it is noticed.
    retry = ending.reason != EndReason.INVALID_SPEC and policy.after_refusal(seen.app.spec).allow(status.run.refusals)
    set_state(status, State.SUBMISSION_FAILED if retry else State.FAILED, ending.message)


def count_executors(seen: Observed, status: ApplicationStatus, *, attempt_ended: bool = False) -> None:
    executors = (each for each in seen.executors if each.submission_id == status.submission_id)
    status.executor_state, status.live_executors = executor_states(
        status.executor_state, executors, seen.app.settings.max_tracked_executors, attempt_ended=attempt_ended
    )


def end_attempt(seen: Observed, status: ApplicationStatus, ending: Ending, at: datetime) -> None:
    """The pod stays on record until it is gone, so that no second driver can overlap it."""
    count_executors(seen, status, attempt_ended=True)
    _close_attempt(status, ending, at)
    url_format = seen.app.settings.for_namespace(seen.app.namespace).log_url_format
    status.last_attempt.log_url = log_url(url_format, *seen.app.key, status)


def apply_restart_policy(app: TrackedApplication, status: ApplicationStatus, ending: Ending, at: datetime) -> None:
    """To the attempt that has just ended."""
    retries, run, started = policy.after_failure(app.spec), status.run, status.last_attempt.start_time
    if ending.reason == EndReason.NEVER_STARTED:
        forget_driver(status)
        idle(app, status)
    elif ending.succeeded:
        run.back_off_step = 0
        set_state(status, State.SUCCEEDING if retries.type == "Always" else State.COMPLETED)
    else:
        was_healthy = started is not None and at - started >= policy.HEALTHY_RUN
        run.failures, run.back_off_step = run.failures + 1, 1 if was_healthy else run.back_off_step + 1
        set_state(status, State.FAILING if retries.allow(run.failures) else State.FAILED, ending.message)


def retry_time(app: TrackedApplication, status: ApplicationStatus, now: datetime) -> datetime | None:
    """When the next attempt is due, under the policy as it is now. None if it allows none."""
    run, ended = status.run, status.termination_time or now
    if status.state == State.SUCCEEDING:
        return ended if policy.after_failure(app.spec).type == "Always" else None
    if status.state == State.FAILING:
        retries, count, step = policy.after_failure(app.spec), run.failures, run.back_off_step
    else:
        retries, count, step = policy.after_refusal(app.spec), run.refusals, run.refusals
    if not retries.allow(max(count, 1)):
        return None
    # The stored time loses its fraction, and the wait must not come out short.
    return min(ended.replace(microsecond=0) + retries.wait(max(step, 1)) + timedelta(seconds=1), LAST_TIME)


def drop_attachments(status: ApplicationStatus) -> None:
    """`decide` has them deleted before this status is written."""
    status.driver_info = DriverInfo(pod_name=status.driver_info.pod_name, pod_uid=status.driver_info.pod_uid)


def forget_driver(status: ApplicationStatus) -> None:
    """It is gone."""
    status.driver_info, status.spark_application_id = DriverInfo(), ""
    status.executor_state, status.termination_time = {}, None


def _count_submission(seen: Observed, status: ApplicationStatus, submission_id: str) -> None:
    status.submission_id, status.last_submission_attempt_time = submission_id, seen.now
    status.submission_attempts += 1
    begin_first_run(seen.app, status)
    seen.app.stamp(status.run)


def _close_attempt(status: ApplicationStatus, ending: Ending, at: datetime) -> None:
    attempt = Attempt(
        run=status.run.number,
        submission_id=status.submission_id,
        submission_time=status.last_submission_attempt_time,
        start_time=status.run.running_since,
        end_time=at,
        reason=str(ending.reason),
        message=ending.message[:MESSAGE_LIMIT],
        exit_code=ending.exit_code,
        log_tail=ending.log,
    )
    status.attempts, status.termination_time = [*status.attempts, attempt][-_ATTEMPTS_KEPT:], at
    status.run.pending_since = status.run.running_since = None
    status.run.config_hashes = {}
