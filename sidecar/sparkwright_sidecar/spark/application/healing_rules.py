"""Where retry rules, memory growth or an update strategy cannot do what the spec asks."""

import json

from sparkwright_sidecar.api.application_status import Attempt, FailureCause
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.retries import RETRYING_TYPES
from sparkwright_sidecar.spark.application.conf import Conf
from sparkwright_sidecar.spark.application.job import ROLES, ParsedJob
from sparkwright_sidecar.spark.application.resources import memory_of
from sparkwright_sidecar.spark.application.retry_rules import RETRY, RETRY_FREE, first_match, idle_parts, rules_of
from sparkwright_sidecar.spark.application.run_hash import NOT_SHAPING
from sparkwright_sidecar.spark.sizes import spark_mebibytes

# In bytes: etcd stores only so much of one object.
_LARGEST_KEPT = 200_000

_POLICY, _GROWTH = ("spec", "restartPolicy"), ("spec", "restartPolicy", "memoryGrowth")
# Each with the driver's usual exit code.
_OUT_OF_MEMORY = ((FailureCause.OOM_KILLED, 137), (FailureCause.EXECUTOR_OOM_KILLED, 1), (FailureCause.OUT_OF_HEAP, 1))
_ROLLBACK = ("spec", "updateStrategy", "rollbackWithinSeconds")


def kept_form(spec: Json) -> str:
    """For `status.workingSpec`: the fields that shape a run. Empty if they are too large."""
    text = json.dumps(
        {field: value for field, value in spec.items() if field not in NOT_SHAPING}, separators=(",", ":")
    )
    return text if len(text) <= _LARGEST_KEPT else ""


def check_healing(job: ParsedJob, conf: Conf) -> None:
    policy, strategy, findings = job.spec.restart_policy, job.spec.update_strategy, conf.findings
    if policy and policy.rules:
        findings.add(list(idle_parts(policy.rules, (*_POLICY, "rules"))))
    if policy and policy.memory_growth:
        _check_growth(job, conf, policy.memory_growth.limit)
    if not (strategy and strategy.rollback_within_seconds):
        return
    if job.is_in_kueue:
        findings.warn(_ROLLBACK, "has no effect in a Kueue queue, which admits the new spec alone; remove it")
    elif not kept_form(job.spec.to_json()):
        message = f"cannot go back to a spec of over {_LARGEST_KEPT:,} bytes; move the bulk to a ConfigMap"
        findings.warn(_ROLLBACK, message)


def _retries_for_memory(job: ParsedJob) -> bool:
    policy = job.spec.restart_policy
    if policy is None or policy.type not in RETRYING_TYPES:
        return True  # That has a warning of its own.
    rules = rules_of({"restartPolicy": policy.to_json()}, job.settings)
    matches = (first_match(rules, Attempt(cause=cause, exit_code=code)) for cause, code in _OUT_OF_MEMORY)
    actions = {(rule and rule.action) or RETRY for rule in matches}
    return RETRY_FREE in actions or (RETRY in actions and bool(policy.type == "Always" or policy.on_failure_retries))


def _check_growth(job: ParsedJob, conf: Conf, limit: str) -> None:
    findings = conf.findings
    try:
        most = spark_mebibytes(limit, binary_units=True)
    except ValueError as error:
        findings.error((*_GROWTH, "limit"), str(error))
        return
    if job.is_in_kueue:
        findings.warn(
            _GROWTH, "raises nothing in a Kueue queue, which admits a job by the sizes in its spec; remove it"
        )
        return
    if not _retries_for_memory(job):
        findings.warn(_GROWTH, "has no effect, since running out of memory is never retried; allow it a retry")
    if full := [f"the {role}'s {has}m" for role in ROLES if (has := memory_of(job, conf, role).total) >= most]:
        message = f"is for a pod's heap and overhead together, and leaves no room above {' or '.join(full)}; raise it"
        findings.warn((*_GROWTH, "limit"), message, harmless=len(full) < len(ROLES))
    if job.spec.spark_config_map and not (job.spec.driver.memory and job.spec.executor.memory):
        findings.warn(_GROWTH, "does not start from sizes in spec.sparkConfigMap; write each role's memory in the spec")
