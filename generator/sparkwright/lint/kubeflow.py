"""Where a manifest written for Kubeflow's operator runs otherwise here, although nothing is wrong with it.

The differences that come with an error or a warning are marked on the rule that finds them.
"""

from collections.abc import Iterator
from typing import Any

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.differences import Difference
from sparkwright_sidecar.api.kinds import APPLICATION, SCHEDULE, Kind
from sparkwright_sidecar.api.retries import RETRYING_TYPES
from sparkwright_sidecar.spark.application.job import K8S, ROLES, parse_version
from sparkwright_sidecar.spark.application.raw_spec import mapping
from sparkwright_sidecar.spark.schedule.grammar import split_zone

EFFECTS = {
    Difference.SPARK_DEFAULTS: "a spark-defaults.conf in sparkConfigMap takes effect",
    Difference.FIRST_EXECUTORS: "dynamic allocation that only sparkConf turns on starts with no executor",
    Difference.EXECUTOR_ACCOUNT: "executors run as the ServiceAccount of their template",
    Difference.CONTAINER_NAME: "a podTemplateContainerName in sparkConf takes effect",
    Difference.TEMPLATE_VOLUME: "volumeMounts can mount a volume of the role's template",
    Difference.JAVA_OPTIONS: "extraJavaOptions in sparkConf take effect beside `monitoring`",
    Difference.NODE_NAME: "the driver's nodeName goes through the scheduler",
    Difference.CLAIM_MODE: "a Spark 3 driver's on-demand claim is ReadWriteOnce",
    Difference.GANG_SIZE: "a gang reserves all that its first pods request",
    Difference.RETRY_WAIT: "the wait for a retry counts from the failure",
    Difference.NEW_FIELDS: "spec.labels and a role's runtimeClassName take effect",
    Difference.CONCURRENCY: "a schedule with no concurrencyPolicy lets runs overlap",
    Difference.TIME_ZONE: "a schedule with no timeZone follows the value defaultTimeZone",
}


def kubeflow_notes(obj: Json, kind: Kind) -> list[str]:
    return [
        f"Unlike under Kubeflow's operator, {EFFECTS[difference]} "
        f"({difference} in docs/moving-in.md; --ignore kubeflow drops these notes)."
        for difference in quiet_differences(obj, kind)
    ]


def quiet_differences(obj: Json, kind: Kind) -> list[Difference]:
    """The spec may be invalid."""
    spec = mapping(obj.get("spec"))
    job = mapping(spec.get("template")) if kind is SCHEDULE else spec
    # Kubeflow's CRD requires these, so a manifest without them has never run there.
    if kind not in (APPLICATION, SCHEDULE) or not {"type", *ROLES} <= job.keys():
        return []
    found = [*_of_schedule(spec)] if kind is SCHEDULE else []
    return list(dict.fromkeys([*found, *_of_job(job), *(each for role in ROLES for each in _of_role(job, role))]))


def _of_schedule(spec: Json) -> Iterator[Difference]:
    if not spec.get("concurrencyPolicy"):
        yield Difference.CONCURRENCY
    if spec.get("timeZone") in (None, "", "Local") and not split_zone(str(spec.get("schedule")))[0]:
        yield Difference.TIME_ZONE


def _of_job(job: Json) -> Iterator[Difference]:
    conf = mapping(job.get("sparkConf"))
    if job.get("sparkConfigMap"):
        yield Difference.SPARK_DEFAULTS
    counts = [conf.get(f"spark.dynamicAllocation.{key}") for key in ("minExecutors", "initialExecutors")]
    counts += [conf.get("spark.executor.instances"), _at(job, "executor", "instances")]
    is_dynamic = str(conf.get("spark.dynamicAllocation.enabled")).lower() == "true"
    if is_dynamic and not _at(job, "dynamicAllocation", "enabled") and all(each in (None, "0") for each in counts):
        yield Difference.FIRST_EXECUTORS
    pod = mapping(_at(job, "executor", "template", "spec"))
    is_named = _at(job, "executor", "serviceAccount") or f"{K8S}authenticate.executor.serviceAccountName" in conf
    account = pod.get("serviceAccountName") or pod.get("serviceAccount")
    if account and not is_named and account != (_at(job, "driver", "serviceAccount") or account):
        yield Difference.EXECUTOR_ACCOUNT
    if _at(job, "driver", "template", "spec", "nodeName"):
        yield Difference.NODE_NAME
    is_spark_3 = (parse_version(str(job.get("sparkVersion"))) or (4, 0))[0] == 3
    if is_spark_3 and any(key.startswith(f"{K8S}driver.volumes.") and key.endswith(".storageClass") for key in conf):
        yield Difference.CLAIM_MODE
    if job.get("batchScheduler") and not _at(job, "batchSchedulerOptions", "resources"):
        yield Difference.GANG_SIZE
    if _at(job, "restartPolicy", "type") in RETRYING_TYPES:
        yield Difference.RETRY_WAIT
    if job.get("labels"):
        yield Difference.NEW_FIELDS


def _of_role(job: Json, role: str) -> Iterator[Difference]:
    conf, fields, usual = mapping(job.get("sparkConf")), mapping(job[role]), f"spark-kubernetes-{role}"
    if conf.get(f"{K8S}{role}.podTemplateContainerName", usual) != usual:
        yield Difference.CONTAINER_NAME
    only_in_template = _names(_at(fields, "template", "spec", "volumes")) - _names(job.get("volumes"))
    if only_in_template & _names(fields.get("volumeMounts")):
        yield Difference.TEMPLATE_VOLUME
    is_exposed = _at(job, "monitoring", "prometheus") and _at(job, "monitoring", f"expose{role.title()}Metrics")
    if is_exposed and conf.get(f"spark.{role}.extraJavaOptions") and not fields.get("javaOptions"):
        yield Difference.JAVA_OPTIONS
    if fields.get("runtimeClassName"):
        yield Difference.NEW_FIELDS


def _at(value: Any, *path: str) -> Any:
    for field in path:
        value = mapping(value).get(field)
    return value


def _names(entries: Any) -> set[str]:
    return {str(mapping(entry).get("name")) for entry in entries} if isinstance(entries, list) else set()
