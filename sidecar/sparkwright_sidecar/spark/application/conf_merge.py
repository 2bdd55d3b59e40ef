"""Gathers a job's Spark properties from their sources, weakest first. The order is Kubeflow's."""

from collections.abc import Mapping

from pydantic.alias_generators import to_camel

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application import Dependencies
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import FieldPath, suggest
from sparkwright_sidecar.api.settings import PROPERTY_OF_DEFAULT
from sparkwright_sidecar.spark.application.conf import Conf
from sparkwright_sidecar.spark.application.findings import Findings, is_written
from sparkwright_sidecar.spark.application.job import K8S, ROLES, ParsedJob, Role
from sparkwright_sidecar.spark.inheritance import inherited_labels
from sparkwright_sidecar.spark.properties import parse_properties

SPARK_DEFAULTS_FILE = "spark-defaults.conf"
SCRATCH_PREFIX = "spark-local-dir-"
ENV_PREFIX = {"driver": f"{K8S}driverEnv.", "executor": "spark.executorEnv."}
DYNAMIC = "spark.dynamicAllocation."

_DEPENDENCIES = {
    "jars": "spark.jars",
    "files": "spark.files",
    "py_files": "spark.submit.pyFiles",
    "archives": "spark.archives",
    "packages": "spark.jars.packages",
    "exclude_packages": "spark.jars.excludes",
    "repositories": "spark.jars.repositories",
}
# A role's fields of text, each with its property; then its mappings, each with its properties' prefix.
_ROLE_PROPERTIES = {
    role: (
        ("memory_overhead", f"spark.{role}.memoryOverhead", "memoryOverhead"),
        ("core_request", f"{K8S}{role}.request.cores", "coreRequest"),
        ("core_limit", f"{K8S}{role}.limit.cores", "coreLimit"),
        ("java_options", f"spark.{role}.extraJavaOptions", "javaOptions"),
        ("service_account", f"{K8S}authenticate.{role}.serviceAccountName", "serviceAccount"),
        ("scheduler_name", f"{K8S}{role}.scheduler.name", "schedulerName"),
    )
    for role in ROLES
}
_ROLE_PREFIXES = {
    role: (
        ("labels", f"{K8S}{role}.label.", "labels"),
        ("annotations", f"{K8S}{role}.annotation.", "annotations"),
        ("node_selector", f"{K8S}{role}.node.selector.", "nodeSelector"),
        ("env_vars", ENV_PREFIX[role], "envVars"),
    )
    for role in ROLES
}
_SECRET_TYPES = {
    "Generic": None,
    "GCPServiceAccount": ("GOOGLE_APPLICATION_CREDENTIALS", "key.json"),
    "HadoopDelegationToken": ("HADOOP_TOKEN_FILE_LOCATION", "hadoop.token"),
}
_SCRATCH_OPTIONS = {
    "emptyDir": {"medium", "sizeLimit"},
    "hostPath": {"path"},
    "nfs": {"path", "server"},
    "persistentVolumeClaim": {"claimName"},
}
_SCRATCH_MOUNT = {"name": None, "mountPath": "path", "subPath": "subPath", "readOnly": "readOnly"}


def gather_conf(job: ParsedJob, findings: Findings, config_files: Mapping[str, str]) -> Conf:
    spec = job.spec
    conf = Conf(findings, binary_units=job.version >= (4, 2))
    _operator_defaults(job, conf)
    if defaults_file := config_files.get(SPARK_DEFAULTS_FILE):
        conf.put_all("", parse_properties(defaults_file), ("spec", "sparkConfigMap", SPARK_DEFAULTS_FILE))

    conf.put_field(f"{K8S}container.image.pullPolicy", spec.image_pull_policy, ("spec", "imagePullPolicy"))
    conf.put_field(f"{K8S}container.image.pullSecrets", spec.image_pull_secrets, ("spec", "imagePullSecrets"))
    conf.put_field(f"{K8S}pyspark.pythonVersion", spec.python_version, ("spec", "pythonVersion"))
    conf.put_field(f"{K8S}memoryOverheadFactor", spec.memory_overhead_factor, ("spec", "memoryOverheadFactor"))
    conf.put_all("", spec.spark_conf, ("spec", "sparkConf"))

    conf.put_all("spark.hadoop.", spec.hadoop_conf, ("spec", "hadoopConf"))
    conf.put_all(f"{K8S}node.selector.", spec.node_selector, ("spec", "nodeSelector"))
    conf.put_field(f"{K8S}container.image", spec.image, ("spec", "image"))
    if spec.deps:
        for field, key in _DEPENDENCIES.items():
            conf.put_field(
                key, getattr(spec.deps, field), ("spec", "deps", Dependencies.model_fields[field].alias or field)
            )
    inherited, for_pods = inherited_labels(job.metadata.get("labels")), inherited_labels(spec.labels)
    for role in ROLES:
        conf.put_all(f"{K8S}{role}.label.", inherited, ("metadata", "labels"))
        conf.put_all(f"{K8S}{role}.label.", for_pods, ("spec", "labels"))
        _role_fields(job, role, conf)
        _secret_mounts(job, role, conf)
        _scratch_volumes(job, role, conf)
    _driver_fields(job, conf)
    _executor_count(job, conf)
    return conf


def own_labels(job: ParsedJob) -> dict[str, str]:
    """The labels of both roles by which the operator finds them, but for the submission's."""
    return {labels.APP_NAME: job.name, labels.LAUNCHED_BY: "true"}


def _operator_defaults(job: ParsedJob, conf: Conf) -> None:
    defaults = job.settings.job_defaults
    conf.put_all("", defaults.spark_conf, ("jobDefaults", "sparkConf"))
    for name, key in PROPERTY_OF_DEFAULT.items():
        conf.put_field(key, getattr(defaults, name), ("jobDefaults", to_camel(name)))


def _role_fields(job: ParsedJob, role: Role, conf: Conf) -> None:
    fields, at = job.role(role), ("spec", role)
    image_key = f"{K8S}{role}.container.image"
    if fields.image:
        conf.put(image_key, fields.image, (*at, "image"))
    elif job.spec.image:
        conf.put(image_key, job.spec.image, ("spec", "image"))
    elif not is_written(conf.origin(image_key)) and is_written(conf.origin(f"{K8S}container.image")):
        # A default for one role must not beat the job's own image for both.
        conf.drop(image_key)

    conf.put_field(f"spark.{role}.cores", fields.cores, (*at, "cores"))
    conf.put_field(f"spark.{role}.memory", fields.memory, (*at, "memory"))
    conf.default(f"spark.{role}.cores", "1")
    conf.default(f"spark.{role}.memory", "1g")
    for attribute, key, field in _ROLE_PROPERTIES[role]:
        if value := getattr(fields, attribute):
            conf.put(key, value, (*at, field))
    for attribute, prefix, field in _ROLE_PREFIXES[role]:
        if values := getattr(fields, attribute):
            conf.put_all(prefix, values, (*at, field))
    for name, ref in (fields.env_secret_key_refs or {}).items():
        conf.put(f"{K8S}{role}.secretKeyRef.{name}", f"{ref.name}:{ref.key}", (*at, "envSecretKeyRefs", name))


def _secret_mounts(job: ParsedJob, role: Role, conf: Conf) -> None:
    for index, secret in enumerate(job.role(role).secrets or ()):
        at = ("spec", role, "secrets", index)
        conf.put(f"{K8S}{role}.secrets.{secret.name}", secret.path, at)
        if variable := _SECRET_TYPES.get(secret.secret_type):
            conf.put(ENV_PREFIX[role] + variable[0], f"{secret.path.rstrip('/')}/{variable[1]}", at)
        elif secret.secret_type not in _SECRET_TYPES:
            hint = suggest(secret.secret_type, [name for name, variable in _SECRET_TYPES.items() if variable])
            message = f"counts as Generic, which sets no variable{hint or '; write Generic'}"
            conf.findings.warn((*at, "secretType"), message, harmless=not hint)


def scratch_as_properties(job: ParsedJob, role: Role, mount: Json) -> dict[str, str] | None:
    """A scratch mount in Spark's own terms, in which `claimName: OnDemand` works; None if they cannot express it."""
    name = mount["name"]
    if not name.startswith(SCRATCH_PREFIX) or not mount.keys() <= _SCRATCH_MOUNT.keys():
        return None
    if sum(other["name"] == name for other in job.role(role).volume_mounts or ()) > 1:
        return None
    volume = next((each for each in job.spec.volumes or () if each["name"] == name), {})
    kinds = volume.keys() - {"name"}
    if len(kinds) != 1 or (kind := kinds.pop()) not in _SCRATCH_OPTIONS:
        return None
    options = {option: value for option, value in volume[kind].items() if (option, value) != ("readOnly", False)}
    if not options.keys() <= _SCRATCH_OPTIONS[kind]:
        return None
    prefix = f"{K8S}{role}.volumes.{kind}.{name}."
    properties = {f"{prefix}options.{option}": str(value) for option, value in options.items()}
    for field, value in mount.items():
        if key := _SCRATCH_MOUNT[field]:
            properties[f"{prefix}mount.{key}"] = value if isinstance(value, str) else str(value).lower()
    return properties


def _scratch_volumes(job: ParsedJob, role: Role, conf: Conf) -> None:
    for index, mount in enumerate(job.role(role).volume_mounts or ()):
        for key, value in (scratch_as_properties(job, role, mount) or {}).items():
            conf.put(key, value, ("spec", role, "volumeMounts", index))


def _driver_fields(job: ParsedJob, conf: Conf) -> None:
    driver = job.spec.driver
    at: FieldPath = ("spec", "driver")
    conf.put_field(f"{K8S}driver.pod.name", driver.pod_name, (*at, "podName"))
    conf.put_field(f"{K8S}driver.master", driver.kubernetes_master, (*at, "kubernetesMaster"))
    conf.put_all(f"{K8S}driver.service.label.", driver.service_labels, (*at, "serviceLabels"))
    conf.put_all(f"{K8S}driver.service.annotation.", driver.service_annotations, (*at, "serviceAnnotations"))


def _executor_count(job: ParsedJob, conf: Conf) -> None:
    executor, dynamic = job.spec.executor, job.spec.dynamic_allocation
    if executor.instances == 0:
        message = "0 counts as unset; write 1 or more, or remove it"
        is_dynamic = bool(dynamic and dynamic.enabled) or conf.flag(f"{DYNAMIC}enabled")
        conf.findings.warn(("spec", "executor", "instances"), message, harmless=is_dynamic)
    conf.put_field("spark.executor.instances", executor.instances or None, ("spec", "executor", "instances"))
    delete = executor.delete_on_termination
    conf.put_field(f"{K8S}executor.deleteOnTermination", delete, ("spec", "executor", "deleteOnTermination"))
    at = ("spec", "dynamicAllocation")
    if dynamic and dynamic.enabled:
        conf.put(f"{DYNAMIC}enabled", "true", (*at, "enabled"))
        conf.put_field(f"{DYNAMIC}initialExecutors", dynamic.initial_executors, (*at, "initialExecutors"))
        conf.put_field(f"{DYNAMIC}minExecutors", dynamic.min_executors, (*at, "minExecutors"))
        conf.put_field(f"{DYNAMIC}maxExecutors", dynamic.max_executors, (*at, "maxExecutors"))
        tracking = f"{DYNAMIC}shuffleTracking."
        conf.put_field(f"{tracking}enabled", dynamic.shuffle_tracking_enabled, (*at, "shuffleTrackingEnabled"))
        conf.put_field(f"{tracking}timeout", dynamic.shuffle_tracking_timeout, (*at, "shuffleTrackingTimeout"))
        conf.default(f"{tracking}enabled", "true")
    elif dynamic:
        for field in sorted(dynamic.to_json().keys() - {"enabled"}):
            conf.findings.warn((*at, field), "has no effect without `enabled: true`", harmless=dynamic.enabled is False)
        if dynamic.enabled is False and conf.flag(f"{DYNAMIC}enabled"):
            if is_written(conf.origin(f"{DYNAMIC}enabled")):
                conf.findings.overridden((*at, "enabled"), conf.origin(f"{DYNAMIC}enabled"))
            else:
                conf.put(f"{DYNAMIC}enabled", "false", (*at, "enabled"))
    if not conf.flag(f"{DYNAMIC}enabled"):
        conf.default("spark.executor.instances", "1")
