"""How each thing that can happen changes a status. Every function edits the draft that it is given."""

from datetime import datetime, timedelta

from sparkwright_sidecar.api.application_status import (
    ApplicationState,
    ApplicationStatus,
    Attempt,
    DriverInfo,
    EndReason,
    FailureCause,
    Run,
    State,
    Tally,
)
from sparkwright_sidecar.api.conditions import MESSAGE_LIMIT
from sparkwright_sidecar.api.history import page_of
from sparkwright_sidecar.api.log_url import log_url
from sparkwright_sidecar.api.retries import FREE_RETRIES
from sparkwright_sidecar.api.status import LAST_TIME
from sparkwright_sidecar.api.usage import Usage
from sparkwright_sidecar.controllers.application import policy
from sparkwright_sidecar.controllers.application.driver import Driver, Ending, log_tail, plain
from sparkwright_sidecar.controllers.application.executors import COMPLETED, executor_states
from sparkwright_sidecar.controllers.application.observed import Observed
from sparkwright_sidecar.controllers.application.tally import next_tally
from sparkwright_sidecar.controllers.application.tracked import TrackedApplication
from sparkwright_sidecar.spark.application import memory_growth
from sparkwright_sidecar.spark.application.retry_rules import FAIL, RETRY, RETRY_FREE, first_match, name_of, rules_of
from sparkwright_sidecar.views.causes import diagnose, role_out_of_memory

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
    status.spark_application_id, status.history_server = driver.spark_application_id, driver.history_server
    status.driver_info = info.model_copy()
    name_driver(status, driver)
    status.executor_state, status.tally, status.termination_time = {}, Tally(), None
    if not seen.app.run_invalid:
        status.raised_memory = memory_growth.in_force(seen.app.run_plan, seen.app.raised_memory)
    status.run.refusals, status.run.pending_since = 0, status.run.pending_since or seen.now
    set_state(status, State.SUBMITTED)


def name_driver(status: ApplicationStatus, driver: Driver) -> None:
    info = status.driver_info
    info.pod_name, info.pod_uid, info.pod_resource_version = driver.key.name, driver.uid, str(driver.version)


def refuse(seen: Observed, status: ApplicationStatus, ending: Ending) -> None:
    """A submission made no driver."""
    _count_submission(seen, status, seen.app.next_submission_id)
    _close_attempt(status, ending, seen.now)
    action = FAIL if ending.reason == EndReason.INVALID_SPEC else _apply_rules(seen.app, status)
    status.run.refusals += action != RETRY_FREE
    if seen.app.excess:
        status.run.spec_hash = seen.app.spec_hash  # So that the edit which shrinks it is noticed.
    retry = policy.after_refusal(seen.app.spec).allow(status.run.refusals, action)
    set_state(status, State.SUBMISSION_FAILED if retry else State.FAILED, ending.message)


def count_executors(seen: Observed, status: ApplicationStatus, *, attempt_ended: bool = False) -> None:
    """The tally and the map change together, since each says what the other has counted."""
    executors = [each for each in seen.executors if each.submission_id == status.submission_id]
    status.tally = next_tally(status, seen.recorded_driver, executors, seen.now)
    status.executor_state, status.live_executors = executor_states(
        status.executor_state, executors, seen.app.settings.max_tracked_executors, attempt_ended=attempt_ended
    )


def end_attempt(seen: Observed, status: ApplicationStatus, ending: Ending, at: datetime) -> None:
    """The pod stays on record until it is gone, so that no second driver can overlap it."""
    count_executors(seen, status, attempt_ended=True)
    _close_attempt(status, ending, at)
    attempt, settings = status.last_attempt, seen.app.settings.for_namespace(seen.app.namespace)
    attempt.log_url = log_url(settings.log_url_format, *seen.app.key, status)
    if attempt.start_time and not attempt.history_server:
        attempt.history_url = log_url(settings.history_url_format, *seen.app.key, status)
    elif attempt.start_time and seen.history_url:
        attempt.history_url = page_of(seen.history_url, attempt.spark_application_id)


def apply_restart_policy(app: TrackedApplication, status: ApplicationStatus, ending: Ending) -> None:
    """To the attempt that has just ended."""
    retries, run = policy.after_failure(app.spec), status.run
    if ending.reason == EndReason.NEVER_STARTED:
        forget_driver(status)
        idle(app, status)
    elif ending.succeeded:
        run.back_off_step = 0
        set_state(status, State.SUCCEEDING if retries.type == "Always" else State.COMPLETED)
    else:
        action = _apply_rules(app, status)
        run.failures, run.back_off_step = run.failures + (action != RETRY_FREE), run.back_off_step + 1
        set_state(status, State.FAILING if retries.allow(run.failures, action) else State.FAILED, ending.message)
        if status.state == State.FAILING:
            _grow_memory(app, status, ending)


def retry_time(app: TrackedApplication, status: ApplicationStatus, now: datetime) -> datetime | None:
    """When the next attempt is due, under the policy as it is now. None if it allows none."""
    run, ended = status.run, status.termination_time or now
    if status.state == State.SUCCEEDING:
        return ended if policy.after_failure(app.spec).type == "Always" else None
    if status.state == State.FAILING:
        retries, count, step = policy.after_failure(app.spec), run.failures, run.back_off_step
    else:
        retries, count, step = policy.after_refusal(app.spec), run.refusals, run.refusals
    rule = first_match(rules_of(app.spec, app.settings), status.last_attempt)
    if rule and rule.action == FAIL:
        return None
    if not retries.allow(max(count, 1), RETRY_FREE if status.last_attempt.action == RETRY_FREE else RETRY):
        return None
    # The stored time loses its fraction, and the wait must not come out short.
    return min(ended.replace(microsecond=0) + retries.wait(max(step, 1)) + timedelta(seconds=1), LAST_TIME)


def drop_attachments(status: ApplicationStatus) -> None:
    """`decide` has them deleted before this status is written."""
    status.driver_info = DriverInfo(pod_name=status.driver_info.pod_name, pod_uid=status.driver_info.pod_uid)


def forget_driver(status: ApplicationStatus) -> None:
    """It is gone."""
    status.driver_info, status.spark_application_id, status.history_server = DriverInfo(), "", ""
    status.executor_state, status.termination_time = {}, None


def _apply_rules(app: TrackedApplication, status: ApplicationStatus) -> str:
    """To the attempt that has just failed. Returns the action that follows."""
    rules, attempt, run = rules_of(app.spec, app.settings), status.last_attempt, status.run
    if (rule := first_match(rules, attempt)) is None:
        return RETRY
    attempt.rule, attempt.action = name_of(rule), rule.action or RETRY
    if attempt.action == RETRY_FREE:
        used = run.free_retries.get(attempt.rule, 0)
        if used < (rule.limit or FREE_RETRIES):
            kept = {name: run.free_retries[name] for name in map(name_of, rules) if name in run.free_retries}
            run.free_retries = kept | {attempt.rule: used + 1}
        else:
            attempt.action = RETRY
    return attempt.action


def _grow_memory(app: TrackedApplication, status: ApplicationStatus, ending: Ending) -> None:
    attempt = status.last_attempt
    if (role := role_out_of_memory(attempt, plain(ending.log))) is None or app.run_invalid:
        return
    if app.rerun_cause and not app.makes_pods_of(app.run.spec_hash) and not app.is_rolled_back:
        return  # The spec no longer tells what size it was that failed.
    of_heap = attempt.cause == FailureCause.OUT_OF_HEAP
    if growth := memory_growth.grow(app.run_plan, app.raised_memory, role, of_heap=of_heap):
        status.raised_memory, attempt.memory_growth = growth


def _count_submission(seen: Observed, status: ApplicationStatus, submission_id: str) -> None:
    status.submission_id, status.last_submission_attempt_time = submission_id, seen.now
    status.submission_attempts += 1
    begin_first_run(seen.app, status)
    seen.app.stamp(status.run)


def _close_attempt(status: ApplicationStatus, ending: Ending, at: datetime) -> None:
    started = status.run.running_since
    attempt = Attempt(
        run=status.run.number,
        submission_id=status.submission_id,
        spark_application_id=status.spark_application_id,
        history_server=status.history_server,
        submission_time=status.last_submission_attempt_time,
        start_time=started,
        end_time=at,
        reason=str(ending.reason),
        message=ending.message[:MESSAGE_LIMIT],
        exit_code=ending.exit_code,
        log_tail="" if ending.may_hold_secrets else log_tail(ending.log),
        executor_failures=status.tally.executor_failures,
        usage=status.tally.usage,
    )
    found = diagnose(attempt, plain(ending.log), list(status.executor_state.values()).count(COMPLETED))
    attempt.cause, attempt.exception = found.without_secrets() if ending.may_hold_secrets else found
    attempts = [*status.attempts, attempt]
    status.earlier_usage = Usage.total([status.earlier_usage, *(each.usage for each in attempts[:-_ATTEMPTS_KEPT])])
    status.attempts, status.tally, status.termination_time = attempts[-_ATTEMPTS_KEPT:], Tally(), at
    if started is not None and at - started >= policy.HEALTHY_RUN:
        status.run.back_off_step = 0
    status.run.pending_since = status.run.running_since = None
    status.run.config_hashes = {}
