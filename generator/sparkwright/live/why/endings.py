"""Why an application's last attempt failed."""

import re

from sparkwright.live.objects import command_for
from sparkwright.live.permissions import in_words
from sparkwright.live.why.cause import Cause
from sparkwright.live.why.facts import Facts
from sparkwright.live.why.log_causes import account_advice, exception_cause, known_cause, quote_end
from sparkwright.live.why.pod_causes import out_of_memory
from sparkwright_sidecar.api.application_status import EndReason
from sparkwright_sidecar.views.application import ApplicationView

_NO_ACCOUNT = re.compile(r'serviceaccount "([^"]+)" not found')
_RETRY = "set spec.restartPolicy to have it run again by itself."

ENDINGS: dict[str, tuple[str, str]] = {
    EndReason.INVALID_SPEC: ("Its spec is invalid.", "correct the field; `sparkwright lint` finds these offline."),
    EndReason.REFUSED: (
        "The API server refused to create its driver.",
        "change what the message names: a quota, a LimitRange, Pod Security or another admission policy.",
    ),
    EndReason.DELETED: ("Its driver pod was deleted, by a person or by a node drain.", _RETRY),
    EndReason.LOST: (
        "Its driver pod vanished while the operator was not watching, so the job may or may not have done its work.",
        "check the job's output before you rerun it.",
    ),
    EndReason.PENDING_DEADLINE: (
        "It did not start within spec.pendingDeadlineSeconds.",
        "remove the obstacle that the message names, or allow more time.",
    ),
    EndReason.RUNNING_DEADLINE: (
        "It ran for longer than spec.runningDeadlineSeconds.",
        "allow more time, or add executors.",
    ),
    "Evicted": (
        "Its driver was evicted from its node.",
        f"ask for as much memory and disk as it uses, or give it a higher priorityClassName; {_RETRY}",
    ),
    "StartError": (
        "The driver's container could not be started.",
        "use an image that is built for Spark on Kubernetes, with Spark's entry point.",
    ),
}


def ending_cause(app: ApplicationView, facts: Facts) -> Cause:
    reason = app.status.last_attempt.reason
    message = app.status.last_attempt.message or app.status.application_state.error_message
    if reason == "OOMKilled":
        return out_of_memory("driver", message, facts.main_pod)
    if found := _NO_ACCOUNT.search(message):
        advice = (
            f"create it, or name one that exists in spec.driver.serviceAccount; then {command_for('rerun', app)}. "
            "The chart creates its account in each namespace of sparkJobNamespaces and spark.rbac.namespaces."
        )
        summary = f"The ServiceAccount {found[1]} does not exist in namespace {app.namespace}."
        return Cause("ServiceAccountMissing", summary, [message], advice)
    if reason in ENDINGS:
        return Cause(reason, ENDINGS[reason][0], [message], ENDINGS[reason][1])
    if cause := known_cause(facts.log) or exception_cause(facts.log):
        return cause
    advice = f"read the whole log with {command_for('logs', app)}." if facts.main_pod else ""
    subject = "An init container" if message.startswith("init container") else "Its driver"
    return Cause(reason or EndReason.ERROR, f"{subject} failed.", [message, *quote_end(facts.log)], advice)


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
