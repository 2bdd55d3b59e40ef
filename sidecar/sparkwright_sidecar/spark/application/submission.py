"""Reads a SparkApplication, and builds what one submission of it creates.

Results share dicts with the object that was read. Copy a part before changing it; only the top level, `metadata`,
its labels and annotations, and a pod's `spec` are the caller's own.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

import orjson

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application import ApplicationSpec
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import InvalidSpec, Problem, parse
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark import secret_refs
from sparkwright_sidecar.spark.application import gang, ingress, monitoring
from sparkwright_sidecar.spark.application.conf import Conf
from sparkwright_sidecar.spark.application.conf_merge import SPARK_DEFAULTS_FILE, gather_conf
from sparkwright_sidecar.spark.application.conf_rules import check_conf, initial_executors
from sparkwright_sidecar.spark.application.draft import PodDraft
from sparkwright_sidecar.spark.application.driver import PROPERTIES_FILE, TEMPLATE_KEY, build_driver, check_driver
from sparkwright_sidecar.spark.application.event_log import (
    configure_event_log,
    fit_event_log,
    make_directory_script,
    own_properties,
)
from sparkwright_sidecar.spark.application.executor import Executors, build_executors
from sparkwright_sidecar.spark.application.findings import Findings
from sparkwright_sidecar.spark.application.healing_rules import check_healing
from sparkwright_sidecar.spark.application.job import K8S, SAMPLE_SUBMISSION_ID, Identity, ParsedJob
from sparkwright_sidecar.spark.application.kueue_rules import check_for_kueue
from sparkwright_sidecar.spark.application.raw_spec import driver_container_name
from sparkwright_sidecar.spark.application.resources import apply_raised_memory
from sparkwright_sidecar.spark.application.secret_conf import resolve_secret_refs
from sparkwright_sidecar.spark.application.spec_rules import check_spec
from sparkwright_sidecar.spark.history.claim import with_claim
from sparkwright_sidecar.spark.history.event_log import EventLog, check_history_server
from sparkwright_sidecar.spark.properties import dump_properties

CONFIG_MAP_LIMIT = 2**20

_NOT_SHIPPED = re.compile(r"spark.*(conf|properties)|.*\.template|spark\.kubernetes\.namespace")


@dataclass(frozen=True, slots=True)
class JobPlan:
    """A valid job, and all that is the same for every submission of it."""

    job: ParsedJob
    conf: Conf
    secrets: secret_refs.SecretRefs
    gang: gang.Gang | None
    sample_driver: PodDraft
    """Under a made-up submission ID, for sums."""
    executors: Executors
    warnings: list[Problem]

    @property
    def spec(self) -> ApplicationSpec:
        return self.job.spec

    def fit(self, event_log: EventLog | None) -> tuple[EventLog | None, list[Problem]]:
        return fit_event_log(self.job, self.conf, self.sample_driver, event_log)


@dataclass(frozen=True, slots=True)
class SubmissionObjects:
    pod: Json
    spark_application_id: str
    pod_objects: list[Json]
    """What spark-submit creates beside the pod. The controller makes the pod their owner, once it has a UID."""
    app_objects: list[Json]
    """What the operator adds: also needed before the pod is released, but only while the attempt lasts."""


def inspect_application(obj: Json, settings: Settings) -> tuple[JobPlan | None, list[Problem]]:
    """The plan, unless the job has errors, and all its errors and warnings."""
    if obj.get("spec") is None:
        return None, [Problem(("spec",), "is required; add it")]
    try:
        spec = parse(ApplicationSpec, obj["spec"], ("spec",))
    except InvalidSpec as invalid:
        return None, invalid.problems
    job = ParsedJob.of(obj, spec, settings)
    findings = Findings()
    check_spec(job, findings)
    plan = _make_plan(job, findings, {})
    return None if findings.errors else plan, findings.problems


def read_application(obj: Json, settings: Settings) -> JobPlan:
    """Raises InvalidSpec, with every error."""
    plan, problems = inspect_application(obj, settings)
    if plan is None:
        raise InvalidSpec(problem for problem in problems if problem.severity == "error")
    return plan


def plan_again(job: ParsedJob) -> JobPlan:
    """Of a job that has passed every rule, and whose memory is now raised."""
    return _make_plan(job, Findings(), {})


def _make_plan(job: ParsedJob, findings: Findings, config_files: Mapping[str, str]) -> JobPlan:
    conf = gather_conf(job, findings, config_files)
    check_conf(job, conf)
    check_for_kueue(job, conf)
    check_healing(job, conf)
    apply_raised_memory(job, conf)
    secrets = resolve_secret_refs(job, conf)
    monitoring.configure_monitoring(job, conf)
    job_gang = gang.configure_gang(job, conf)
    ingress.check_exposure(job, conf)
    if job.spec.history_server:
        findings.add(check_history_server(job.spec.history_server, own_properties(job, conf)))
    executors = build_executors(job, conf)
    # Building the driver is what finds its problems, so that lint and the controller can never disagree.
    driver = check_driver(job, conf.copy(findings), Identity.of(job.name, SAMPLE_SUBMISSION_ID), secrets)
    for index, volume in enumerate(job.spec.volumes or ()):
        if volume["name"] not in executors.mounted and volume["name"] not in driver.mounted:
            findings.warn(("spec", "volumes", index), "has no effect: no container mounts it; add it to volumeMounts")
    if sum(map(len, conf.values)) + sum(map(len, conf.values.values())) > CONFIG_MAP_LIMIT:
        findings.add([_too_large()])
    return JobPlan(job, conf, secrets, job_gang, driver.pod, executors, findings.problems)


def build_submission(
    plan: JobPlan,
    *,
    submission_id: str,
    master_url: str,
    now: datetime,
    spark_config_files: Mapping[str, str] | None = None,
    event_log: EventLog | None = None,
) -> SubmissionObjects:
    """`spark_config_files` is the data of the job's sparkConfigMap. Raises InvalidSpec if that data is unusable."""
    config_files = spark_config_files or {}
    if SPARK_DEFAULTS_FILE in config_files:
        # Only a submission gets to see this file.
        findings = Findings()
        plan = _make_plan(plan.job, findings, config_files)
        if findings.errors:
            raise InvalidSpec(findings.errors)
    job, conf = plan.job, plan.conf.copy(Findings())
    identity = Identity.of(job.name, submission_id)
    log, _ = plan.fit(event_log)
    secrets = configure_event_log(job, conf, plan.secrets, log) if log else plan.secrets
    files = _conf_files(config_files, secrets, log)
    pod, pod_objects = build_driver(job, conf, identity, secrets, list(files))
    if log:
        pod["metadata"].setdefault("annotations", {})[labels.HISTORY_SERVER] = log.server
        if log.claim:
            pod["spec"] = with_claim(pod["spec"], driver_container_name(pod), log.claim)
    ingress.configure_ui_proxy(job, conf, identity.application_id)
    conf.put("spark.master", f"k8s://{master_url.removeprefix('k8s://')}")
    conf.put("spark.app.submitTime", str(int(now.timestamp() * 1000)))
    files |= {PROPERTIES_FILE: dump_properties(conf.values), f"{K8S}namespace": job.namespace}
    if sum(len(name) + len(text.encode()) for name, text in files.items()) > CONFIG_MAP_LIMIT:
        raise InvalidSpec([_too_large()])

    pod_objects += [
        _config_map(job, identity.template_map_name, {TEMPLATE_KEY: _executor_template(plan, submission_id)}),
        _config_map(job, identity.conf_map_name, files),
    ]
    app_objects = [*monitoring.monitoring_objects(job), *_describe_gang(plan, pod), *disruption_budgets(plan)]
    return SubmissionObjects(pod, identity.application_id, pod_objects, app_objects)


def disruption_budgets(plan: JobPlan) -> list[Json]:
    """The driver's PodDisruptionBudget, if both the job and the operator want one."""
    job = plan.job
    if not (job.spec.driver_pod_disruption_budget and job.settings.driver_pod_disruption_budget.enabled):
        return []
    metadata = job.child_metadata(job.pod_name, {labels.LAUNCHED_BY: "true"})
    spec = {"minAvailable": 1, "selector": {"matchLabels": job.driver_selector()}}
    return [{"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": metadata, "spec": spec}]


def _conf_files(
    config_files: Mapping[str, str], secrets: secret_refs.SecretRefs, log: EventLog | None
) -> dict[str, str]:
    """The driver's SPARK_CONF_DIR but for its properties. The driver ships these files on to its executors."""
    files = {name: text for name, text in config_files.items() if not _NOT_SHIPPED.fullmatch(name)}
    script = files.get(secret_refs.SPARK_ENV_FILE, "")
    if secrets:
        files[secret_refs.SPARK_ENV_FILE] = script = secret_refs.spark_env_script(secrets) + script
    if log and log.needs_directory:
        files[secret_refs.SPARK_ENV_FILE] = f"{script}\n{make_directory_script(secrets, log)}"
    return files


def _executor_template(plan: JobPlan, submission_id: str) -> str:
    """JSON, which is YAML, and costs a hundredth as much to write."""
    template = plan.executors.template
    metadata = {
        **template["metadata"],
        "labels": {**template["metadata"]["labels"], labels.SUBMISSION_ID: submission_id},
    }
    options = orjson.OPT_INDENT_2 | orjson.OPT_SORT_KEYS | orjson.OPT_APPEND_NEWLINE
    return orjson.dumps({**template, "metadata": metadata}, option=options).decode()


def _describe_gang(plan: JobPlan, driver_pod: Json) -> list[Json]:
    if not plan.gang:
        return []
    members = (driver_pod["spec"], plan.executors.pod_spec, initial_executors(plan.conf))
    if plan.gang.kind == "yunikorn":
        driver_pod["metadata"]["annotations"].setdefault(gang.YUNIKORN_GROUPS, gang.task_groups(plan.job, *members))
        return []
    return [gang.pod_group(plan.job, plan.gang, *members)]


def _config_map(job: ParsedJob, name: str, data: dict[str, str]) -> Json:
    metadata = {"name": name, "namespace": job.namespace}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "immutable": True, "data": data}


def _too_large() -> Problem:
    message = "the properties and configuration files exceed the 1 MiB of a ConfigMap; move large values to a volume"
    return Problem(("spec", "sparkConf"), message)
