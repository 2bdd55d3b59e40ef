"""The executors' pod template. The driver reads it, adds what the properties say, and creates the pods."""

import re
from dataclasses import dataclass

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.differences import Difference
from sparkwright_sidecar.api.problems import FieldPath
from sparkwright_sidecar.spark.application import conf_to_pod, conf_volumes, role_fields
from sparkwright_sidecar.spark.application.conf import Conf
from sparkwright_sidecar.spark.application.conf_merge import ENV_PREFIX
from sparkwright_sidecar.spark.application.conf_to_pod import FromConf
from sparkwright_sidecar.spark.application.draft import PodDraft
from sparkwright_sidecar.spark.application.findings import OURS, is_written
from sparkwright_sidecar.spark.application.job import K8S, ParsedJob
from sparkwright_sidecar.spark.application.monitoring import apply_monitoring
from sparkwright_sidecar.spark.application.resources import apply_resources

CONF_DIRECTORY = "/opt/spark/conf"

_DECOMMISSION = "spark.decommission.enabled"
_VARIABLE_REFERENCE = re.compile(r"\$\(([^()]+)\)")
# Spark's own variables come after the template's, too late for $(NAME); the pod can supply these in time.
_FIELD_OF_VARIABLE = {
    "SPARK_APPLICATION_ID": f"metadata.labels['{labels.SPARK_APP_SELECTOR}']",
    "SPARK_EXECUTOR_ID": f"metadata.labels['{labels.SPARK_EXECUTOR_ID}']",
    "SPARK_EXECUTOR_POD_IP": "status.podIP",
    "SPARK_EXECUTOR_POD_NAME": "metadata.name",
}
_SET_BY_SPARK = frozenset(
    {*_FIELD_OF_VARIABLE, "SPARK_USER", "SPARK_DRIVER_URL", "SPARK_EXECUTOR_CORES", "SPARK_EXECUTOR_MEMORY"}
    | {"SPARK_CONF_DIR", "SPARK_RESOURCE_PROFILE_ID"}
)
_SET_AFTER_THE_PROPERTIES = ("SPARK_EXECUTOR_POD_IP", "SPARK_EXECUTOR_POD_NAME")


@dataclass(frozen=True, slots=True)
class Executors:
    template: Json
    pod_spec: Json
    """The spec as it will be once the driver has added its part, for sums and placement."""
    mounted: set[str]


def build_executors(job: ParsedJob, conf: Conf) -> Executors:
    """Also drops from `conf` the properties that lose to a field, since the driver would apply them last."""
    draft = conf_to_pod.start_draft(job, conf, "executor")
    apply_resources(job, conf, draft)
    # The draft holds what the driver will add as well, so that a clash with it is found now.
    from_conf = [
        *conf_to_pod.apply_plain_env(conf, draft),
        *conf_to_pod.apply_secret_env(conf, draft),
        *conf_volumes.apply_secret_volumes(conf, draft),
        *conf_volumes.apply_conf_volumes(job, conf, draft, "executor")[0],
    ]
    apply_monitoring(job, draft)
    role_fields.apply_mounts(job, draft)
    role_fields.apply_pod_fields(job, draft)
    from_conf += conf_volumes.apply_scratch_space(conf, draft, "/var/data/spark")
    if not conf.flag(f"{K8S}executor.disableConfigMap"):
        from_conf += _reserve_conf_directory(draft)
    mounted = role_fields.attach_volumes(job, draft)
    role_fields.check_pod(draft)
    _keep_grace_period(conf, draft)
    _report_what_spark_overwrites(conf, draft)
    _, pod_spec = draft.finish()

    _leave_to_the_driver(conf, draft, from_conf, mounted)
    _replace_sparks_variables(conf, draft)
    conf.put(f"{K8S}executor.podTemplateContainerName", draft.container.values["name"])
    metadata, spec = draft.finish()
    return Executors({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}, pod_spec, mounted)


def _keep_grace_period(conf: Conf, draft: PodDraft) -> None:
    """From 4.1, Spark overwrites the template's grace period with that of a property, or with 30 seconds."""
    field = "terminationGracePeriodSeconds"
    if field not in draft.spec.values:
        return
    key, origin = f"{K8S}executor.{field}", draft.spec.origin(field)
    if "template" in origin and is_written(conf.origin(key)):
        draft.findings.overridden(origin, conf.origin(key))
    else:
        conf.put(key, f"{draft.spec.values[field]}s", origin)


def _replace_sparks_variables(conf: Conf, draft: PodDraft) -> None:
    """Spark puts its own variables after the template's, and most of them before those of the properties."""
    for name in sorted(_SET_BY_SPARK.intersection(draft.env.by_key, draft.env.origins)):
        entry, origin = draft.env.by_key[name], draft.env.origins[name]
        if "valueFrom" in entry or name in _SET_AFTER_THE_PROPERTIES:
            draft.findings.overridden(origin, OURS, _unless_in_template(origin))
        else:
            conf.put(ENV_PREFIX["executor"] + name, entry.get("value", ""), origin)


def _report_what_spark_overwrites(conf: Conf, draft: PodDraft) -> None:
    if "hostname" in draft.spec.values:
        draft.findings.overridden(draft.spec.origin("hostname"), OURS)
    if "preStop" in draft.container.values.get("lifecycle", ()) and conf.flag(_DECOMMISSION):
        hook = (*draft.container.origin("lifecycle"), "preStop")
        draft.findings.overridden(hook, conf.origin(_DECOMMISSION), _unless_in_template(hook))


def _unless_in_template(loser: FieldPath) -> Difference | None:
    """Kubeflow's webhook applies a role's fields after Spark's steps, so there only a template loses to Spark."""
    return Difference.SPARK_WINS if loser[2:3] in (("env",), ("lifecycle",)) else None


def _reserve_conf_directory(draft: PodDraft) -> list[FromConf]:
    volume = {"name": "spark-conf-volume-exec"}
    mount = {**volume, "mountPath": CONF_DIRECTORY}
    draft.volumes.reserve(volume, "choose another name")
    draft.mounts.reserve(mount, "put configuration files in the ConfigMap of spec.sparkConfigMap")
    return [FromConf(draft.volumes, volume, ()), FromConf(draft.mounts, mount, ())]


def _leave_to_the_driver(conf: Conf, draft: PodDraft, from_conf: list[FromConf], mounted: set[str]) -> None:
    env = draft.env
    derived = {id(each.entry) for each in from_conf}
    own_values = [entry.get("value", "") for entry in env.by_key.values() if id(entry) not in derived]
    referenced = {name for value in own_values if "$(" in value for name in _VARIABLE_REFERENCE.findall(value)}
    # Properties that lose an entry, or that a variable of the template builds on, move to the template whole.
    moved = {
        each.keys
        for each in from_conf
        if each.keys
        and (not each.entries.holds(each.entry) or (each.entries is env and each.entry["name"] in referenced))
    }
    in_use = mounted | {mount["name"] for mount in draft.mounts.by_key.values()}
    for each in from_conf:
        if each.keys in moved:
            for key in each.keys:
                conf.drop(key)
        if each.keys not in moved or (each.entries is draft.volumes and each.entry["name"] not in in_use):
            each.entries.remove(each.entry)
    early = {
        name: {"name": name, "valueFrom": {"fieldRef": {"fieldPath": field}}}
        for name, field in _FIELD_OF_VARIABLE.items()
        if name in referenced
    }
    env.by_key = early | env.by_key

    # A stage may ask for executors of another size, which a figure in the template would cap.
    for name in ("cpu", "memory"):
        draft.requests.values.pop(name)
    draft.limits.values.pop("memory")
    if f"{K8S}executor.limit.cores" in conf:
        draft.limits.values.pop("cpu", None)
