"""Gang scheduling: Volcano, YuniKorn and the coscheduler of scheduler-plugins."""

import json
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import FieldPath
from sparkwright_sidecar.spark.application.conf import Conf
from sparkwright_sidecar.spark.application.findings import is_written
from sparkwright_sidecar.spark.application.job import K8S, ROLES, ParsedJob, Role
from sparkwright_sidecar.spark.application.resources import pod_requests, resource_list
from sparkwright_sidecar.spark.names import derived_name

VOLCANO_GROUP = "scheduling.k8s.io/group-name"
COSCHEDULING_GROUP = "scheduling.x-k8s.io/pod-group"
YUNIKORN_GROUP = "yunikorn.apache.org/task-group-name"
YUNIKORN_GROUPS = "yunikorn.apache.org/task-groups"

Kind = Literal["volcano", "yunikorn", "coscheduling"]

_OPTIONS = ("spec", "batchSchedulerOptions")
_OPTIONS_READ = {
    "volcano": ("queue", "priorityClassName", "resources"),
    "yunikorn": ("queue",),
    "coscheduling": ("resources",),
}


@dataclass(frozen=True, slots=True)
class Gang:
    kind: Kind
    group_name: str


def configure_gang(job: ParsedJob, conf: Conf) -> Gang | None:
    """Mark both roles for the job's batch scheduler. Returns the gang that is left to describe."""
    name = job.spec.batch_scheduler
    at: FieldPath = ("spec", "batchScheduler")
    if not name and job.settings.batch_schedulers.default and not _chooses_scheduler(job, conf):
        name, at = job.settings.batch_schedulers.default, ("batchSchedulers", "default")
    kind = _kind_of(job, name) if name else None
    options = job.spec.batch_scheduler_options
    for field in options.to_json() if options else ():
        if not name:
            conf.findings.warn((*_OPTIONS, field), "has no effect without spec.batchScheduler")
        elif kind and field not in _OPTIONS_READ[kind]:
            conf.findings.warn((*_OPTIONS, field), f"has no effect with {name}; remove it")
    if not name:
        return None
    for role in ROLES:
        conf.put(f"{K8S}{role}.scheduler.name", name, at)
    if kind is None:
        switch = f"{name} is true" if name in ("volcano", "yunikorn") else f"kubeSchedulerNames lists {name}"
        message = (
            f"only names the pods' scheduler; there is no gang until the operator's value batchSchedulers.{switch}"
        )
        conf.findings.warn(at, message)
        return None
    return _mark_pods(job, conf, kind, at)


def _chooses_scheduler(job: ParsedJob, conf: Conf) -> bool:
    keys = [f"{K8S}scheduler.name", *(f"{K8S}{role}.scheduler.name" for role in ROLES)]
    return any(is_written(conf.origin(key)) for key in keys) or any(
        (job.role(role).template or {}).get("spec", {}).get("schedulerName") for role in ROLES
    )


def _kind_of(job: ParsedJob, name: str) -> Kind | None:
    allowed = job.settings.batch_schedulers
    if name == "volcano":
        return "volcano" if allowed.volcano else None
    if name == "yunikorn":
        return "yunikorn" if allowed.yunikorn else None
    return "coscheduling" if name in allowed.kube_scheduler_names else None


def _annotation(job: ParsedJob, conf: Conf, role: Role, key: str) -> str:
    in_template: str = (job.role(role).template or {}).get("metadata", {}).get("annotations", {}).get(key, "")
    return conf.values.get(f"{K8S}{role}.annotation.{key}", in_template)


def _mark_pods(job: ParsedJob, conf: Conf, kind: Kind, at: FieldPath) -> Gang | None:
    options = job.spec.batch_scheduler_options
    if kind == "yunikorn":
        has_own_groups = _annotation(job, conf, "driver", YUNIKORN_GROUPS)
        for role in ROLES:
            # Our name would not be among the job's own groups.
            if not (has_own_groups and _annotation(job, conf, role, YUNIKORN_GROUP)):
                conf.put(f"{K8S}{role}.annotation.{YUNIKORN_GROUP}", f"spark-{role}", at)
            conf.put_field(f"{K8S}{role}.label.queue", options.queue if options else None, (*_OPTIONS, "queue"))
        return Gang(kind, "")
    if kind == "coscheduling":
        name = derived_name(job.name, "pg")
        for role in ROLES:
            conf.put(f"{K8S}{role}.label.{COSCHEDULING_GROUP}", name, at)
        return Gang(kind, name)
    if own_group := _annotation(job, conf, "driver", VOLCANO_GROUP):
        conf.default(f"{K8S}executor.annotation.{VOLCANO_GROUP}", own_group)
        for field in options.to_json() if options else ():
            conf.findings.warn(
                (*_OPTIONS, field), f"has no effect: the driver's {VOLCANO_GROUP} names its own PodGroup"
            )
        return None
    name = derived_name(f"spark-{job.name}", "pg", 253)
    for role in ROLES:
        conf.put(f"{K8S}{role}.annotation.{VOLCANO_GROUP}", name, at)
    return Gang(kind, name)


def _start_requests(driver: Json, executor: Json, executors: int) -> dict[str, Fraction]:
    """What the driver and its first executors need together, from the two pod specs."""
    total = pod_requests(driver)
    if executors:
        for name, amount in pod_requests(executor).items():
            total[name] = total.get(name, 0) + amount * executors
    return total


def pod_group(job: ParsedJob, gang: Gang, driver: Json, executor: Json, executors: int) -> Json:
    options = job.spec.batch_scheduler_options.to_json() if job.spec.batch_scheduler_options else {}
    # One member: the executors exist only once the driver runs. It is minResources that holds their room.
    spec = {
        "minMember": 1,
        "minResources": options.get("resources") or resource_list(_start_requests(driver, executor, executors)),
    }
    api_version = "scheduling.x-k8s.io/v1alpha1"
    if gang.kind == "volcano":
        api_version = "scheduling.volcano.sh/v1beta1"
        spec |= {field: options[field] for field in ("queue", "priorityClassName") if options.get(field)}
    return {
        "apiVersion": api_version,
        "kind": "PodGroup",
        "metadata": job.child_metadata(gang.group_name),
        "spec": spec,
    }


def task_groups(job: ParsedJob, driver: Json, executor: Json, executors: int) -> str:
    """YuniKorn's annotation, from which it makes placeholder pods that must fit wherever the real ones do."""
    groups = []
    for role, pod_spec, members in zip(ROLES, (driver, executor), (1, executors), strict=True):
        if members:
            group = {
                "name": f"spark-{role}",
                "minMember": members,
                "minResource": resource_list(pod_requests(pod_spec)),
            }
            for field in ("nodeSelector", "tolerations", "affinity", "topologySpreadConstraints"):
                if pod_spec.get(field):
                    group[field] = pod_spec[field]
            if labels := {key: value for key, value in (job.role(role).labels or {}).items() if "{{" not in value}:
                group["labels"] = labels
            groups.append(group)
    return json.dumps(groups, separators=(",", ":"))
