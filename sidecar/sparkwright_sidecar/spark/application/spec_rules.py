"""Rules on the spec's own fields: what is refused, and what is accepted but has no effect."""

from sparkwright_sidecar.api.core import unknown_fields
from sparkwright_sidecar.api.differences import Difference
from sparkwright_sidecar.spark.application.conf_rules import NO_MAIN_FILE, check_uris
from sparkwright_sidecar.spark.application.findings import Findings
from sparkwright_sidecar.spark.application.job import ROLES, ParsedJob, parse_version
from sparkwright_sidecar.spark.application.raw_spec import referenced_config
from sparkwright_sidecar.spark.application.retry_rules import RETRY_FREE, rules_of
from sparkwright_sidecar.spark.inheritance import KUEUE_PREFIX, inherited_labels
from sparkwright_sidecar.spark.names import DNS_SUBDOMAIN_RULE, is_dns_subdomain

_LANGUAGES = {"Java": "java", "Scala": "java", "Python": "python", "R": "r"}
_RUN_AS = {"java": "a jar", "python": "Python", "r": "R"}


def check_spec(job: ParsedJob, findings: Findings) -> None:
    if len(job.name) > 63 or not is_dns_subdomain(job.name):
        rule = f"at most 63 {DNS_SUBDOMAIN_RULE}"
        findings.error(("metadata", "name"), f"becomes a label of the job's pods, so it must be {rule}")
    findings.add(unknown_fields(job.spec, ("spec",)))
    _check_program(job, findings)
    _check_references(job, findings)
    _check_restart_policy(job, findings)
    _check_operator_switches(job, findings)


def _check_program(job: ParsedJob, findings: Findings) -> None:
    spec = job.spec
    if spec.mode == "client":
        message = "client would run the driver inside the operator; write cluster"
        findings.error(("spec", "mode"), message, Difference.CLIENT_MODE)
    if parse_version(spec.spark_version) is None:
        findings.warn(("spec", "sparkVersion"), 'is not a version such as "4.0.1"; the job is built as for Spark 4.0')
    elif job.version < (3, 0):
        message = (
            "must be 3.0 or later, since an earlier driver reads no pod template for its executors; "
            "move the job to an image of a later Spark, and name that version"
        )
        findings.error(("spec", "sparkVersion"), message, Difference.SPARK_2)
    main = spec.main_application_file
    if main != NO_MAIN_FILE:
        check_uris([main], ("spec", "mainApplicationFile"), findings)
    if spec.type and _LANGUAGES[spec.type] != job.language:
        is_misread = job.language == "java"  # A script without its extension, most likely.
        message = f"has no effect: Spark goes by the main file's extension and runs it as {_RUN_AS[job.language]}"
        findings.warn(("spec", "type"), f"{message}; correct it, or remove it", harmless=not is_misread)
    if job.language != "java" and spec.main_class:
        message = f"has no effect in a job that runs as {_RUN_AS[job.language]}; remove it"
        findings.warn(("spec", "mainClass"), message, harmless=True)
    if job.language == "java" and not spec.main_class and main.startswith(("local:", NO_MAIN_FILE)):
        if spec.type in ("Python", "R"):
            ending = ".py" if spec.type == "Python" else ".R"
            message = f"must end in {ending}, or Spark runs it as a jar whatever spec.type says; rename the file"
            findings.error(("spec", "mainApplicationFile"), message)
        else:
            message = "is required: Spark cannot find the class of a jar in the image; add it"
            findings.error(("spec", "mainClass"), message)


def _check_references(job: ParsedJob, findings: Findings) -> None:
    spec = job.spec
    for field, name in (("sparkConfigMap", spec.spark_config_map), ("hadoopConfigMap", spec.hadoop_config_map)):
        if name and not is_dns_subdomain(name):
            findings.error(("spec", field), f"must name a ConfigMap in the job's namespace: {DNS_SUBDOMAIN_RULE}")
    for role in ROLES:
        for index, mount in enumerate(job.role(role).config_maps or ()):
            if not is_dns_subdomain(mount.name):
                message = f"must name a ConfigMap in the job's namespace: {DNS_SUBDOMAIN_RULE}"
                findings.error(("spec", role, "configMaps", index, "name"), message)
    names: set[str] = set()
    for index, volume in enumerate(spec.volumes or ()):
        if volume["name"] in names:
            message = "is used by an earlier volume; give each its own name"
            findings.error(("spec", "volumes", index, "name"), message, Difference.STRICTER_VALUES)
        names.add(volume["name"])
    if spec.labels:
        for key in sorted(spec.labels.keys() - inherited_labels(spec.labels).keys()):
            message = "has no effect: pods do not inherit this label; remove it"
            findings.warn(("spec", "labels", key), message, harmless=not key.startswith(KUEUE_PREFIX))


def _check_restart_policy(job: ParsedJob, findings: Findings) -> None:
    spec = job.spec
    written = spec.restart_policy.to_json() if spec.restart_policy else {}
    for field, value, successor in (
        ("failureRetries", spec.failure_retries, "onFailureRetries"),
        ("retryInterval", spec.retry_interval, "onFailureRetryInterval"),
    ):
        if value is not None:
            is_spent = not value or successor in written
            fix = "remove it" if is_spent else f"move it to spec.restartPolicy.{successor}, under `type: OnFailure`"
            findings.warn(("spec", field), f"has no effect; {fix}", harmless=is_spent)
    if not (policy := spec.restart_policy):
        return
    at = ("spec", "restartPolicy")
    if policy.type == "Always" and spec.expected_within_seconds is not None:
        message = "cannot be met, since a job that always restarts never ends; remove it, or use OnFailure"
        findings.warn(("spec", "expectedWithinSeconds"), message)
    if policy.type == "OnFailure":
        if any(rule.action == RETRY_FREE for rule in rules_of({"restartPolicy": written}, job.settings)):
            return
        if policy.on_failure_retries is None and policy.on_submission_failure_retries is None:
            findings.warn((*at, "type"), "retries nothing until onFailureRetries says how often; add it")
        return
    for field in written:
        if field.endswith("Retries") or (field != "type" and policy.type != "Always"):
            message = f"has no effect under type {policy.type or 'Never'}; use OnFailure, or remove it"
            findings.warn((*at, field), message, harmless=policy.type == "Never" and field.startswith("on"))


def _check_operator_switches(job: ParsedJob, findings: Findings) -> None:
    spec, settings = job.spec, job.settings
    if spec.driver_pod_disruption_budget and not settings.driver_pod_disruption_budget.enabled:
        message = "has no effect until the operator's value driverPodDisruptionBudget.enabled is true"
        findings.warn(("spec", "driverPodDisruptionBudget"), message)
    if not spec.restart_on_config_change:
        return
    at = ("spec", "restartOnConfigChange")
    kinds = {kind for kind, _ in referenced_config(spec.to_json())}
    if not kinds:
        findings.warn(at, "has no effect: the job refers to no ConfigMap or Secret; remove it", harmless=True)
    if "ConfigMap" in kinds and not settings.config_changes.config_maps:
        findings.warn(at, "does not see ConfigMaps change until the operator's value configChanges.configMaps is true")
    if "Secret" in kinds and not settings.config_changes.secrets:
        findings.warn(at, "does not see Secrets change until the operator's value configChanges.secrets is true")
