"""Why an application's last attempt failed."""

from dataclasses import replace

from sparkwright.live.objects import command_for
from sparkwright.live.permissions import in_words
from sparkwright.live.why.cause import Cause
from sparkwright.live.why.facts import Facts
from sparkwright.live.why.log_causes import exception_cause, quote_end, with_its_sign
from sparkwright.live.why.pod_causes import out_of_memory
from sparkwright.live.why.retries import policy_hint
from sparkwright.live.why.vocabulary import account_advice, describe
from sparkwright_sidecar.api.application_status import Attempt, EndReason, ExecutorFailure, FailureCause, State
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.causes import NO_ACCOUNT, SIGNS, diagnose


def ending_cause(app: ApplicationView, facts: Facts) -> Cause:
    attempt = app.last_failure.model_copy()
    attempt.reason = attempt.reason or EndReason.ERROR
    attempt.message = attempt.message or app.status.application_state.error_message
    if app.state not in (State.FAILED, State.FAILING):
        # The pod and the log that were read, if any, are the next attempt's.
        facts = replace(facts, main_pod=None, log=attempt.log_tail)
    if not attempt.cause:
        # Kubeflow's operator stores none, and neither did our earlier releases.
        attempt.cause, attempt.exception = diagnose(attempt, facts.log)
    cause = _of_attempt(attempt, app, facts)
    return replace(cause, advice=cause.advice + policy_hint(app, attempt))


def earlier_cause(app: ApplicationView, attempt: Attempt) -> Cause:
    """Of an attempt of which only the record is left."""
    return _of_attempt(attempt, app, Facts(app, log=attempt.log_tail))


def _of_attempt(attempt: Attempt, app: ApplicationView, facts: Facts) -> Cause:
    cause = _with_executors(_in_words(attempt, app, facts), attempt.executor_failures)
    return replace(cause, evidence=[*cause.evidence, *map(_count, attempt.executor_failures)])


def _in_words(attempt: Attempt, app: ApplicationView, facts: Facts) -> Cause:
    word, message = attempt.cause, attempt.message
    if word == FailureCause.OOM_KILLED:
        return out_of_memory("driver", message, facts.main_pod)
    if word == FailureCause.ACCOUNT_MISSING and (found := NO_ACCOUNT.search(message)):
        advice = (
            f"create it, or name one that exists in spec.driver.serviceAccount; then {command_for('rerun', app)}. "
            "The chart creates its account in each namespace of sparkJobNamespaces and spark.rbac.namespaces."
        )
        summary = f"The ServiceAccount {found[1]} does not exist in namespace {app.namespace}."
        return Cause(word, summary, [message], advice)
    if word in (FailureCause.PYTHON_EXCEPTION, FailureCause.JAVA_EXCEPTION):
        return exception_cause(word, attempt.exception, facts.log)
    if word == EndReason.ERROR:
        advice = f"read the whole log with {command_for('logs', app)}." if facts.main_pod else ""
        subject = "An init container" if message.startswith("init container") else "Its driver"
        return Cause(str(word), f"{subject} failed.", [message, *quote_end(facts.log)], advice)
    cause = with_its_sign(word, facts.log) if word in SIGNS else describe(word)
    return replace(cause, evidence=cause.evidence or [message])


def _with_executors(cause: Cause, failures: list[ExecutorFailure]) -> Cause:
    by_reason = {each.reason: each for each in failures}
    killed = by_reason.get(FailureCause.OOM_KILLED)
    if cause.reason == FailureCause.EXECUTOR_OOM_KILLED and killed and killed.limit:
        return replace(cause, summary=f"{cause.summary.removesuffix('.')} of {killed.limit}.")
    if cause.reason == FailureCause.OUT_OF_HEAP and cause.reason in by_reason:
        advice = "raise spec.executor.memory, or give each task less data with more partitions."
        return replace(cause, summary="Executors ran out of heap.", advice=advice)
    return cause


def _count(failure: ExecutorFailure) -> str:
    code = "" if failure.exit_code is None else f", exit code {failure.exit_code}"
    limit = f", memory limit {failure.limit}" if failure.limit else ""
    return f"executors that failed with {failure.reason}: {failure.count}{code}{limit}"


def permissions_cause(facts: Facts) -> Cause | None:
    if not (facts.main_pod and facts.driver_lacks):
        return None
    account = facts.main_pod["spec"].get("serviceAccountName", "default")
    summary = f"The driver's ServiceAccount, {account}, lacks permissions that Spark needs to start executors."
    return Cause(
        "DriverForbidden",
        summary,
        [f"it may not {each}" for each in in_words(facts.driver_lacks)],
        account_advice(account),
    )
