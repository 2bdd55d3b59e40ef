"""The driver's pod and Service, step by step as spark-submit builds them."""

from typing import NamedTuple

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.spark import names, secret_refs
from sparkwright_sidecar.spark.application import conf_to_pod, conf_volumes, role_fields
from sparkwright_sidecar.spark.application.conf import Conf
from sparkwright_sidecar.spark.application.conf_rules import NO_MAIN_FILE
from sparkwright_sidecar.spark.application.draft import PodDraft
from sparkwright_sidecar.spark.application.executor import CONF_DIRECTORY
from sparkwright_sidecar.spark.application.findings import OURS
from sparkwright_sidecar.spark.application.job import K8S, Identity, ParsedJob
from sparkwright_sidecar.spark.application.monitoring import apply_monitoring
from sparkwright_sidecar.spark.application.raw_spec import BIND_ADDRESS_VARIABLE
from sparkwright_sidecar.spark.application.resources import OVERHEAD_FACTOR, apply_resources, overhead_factor
from sparkwright_sidecar.spark.templates import node_name_as_affinity, without_repeats

PROPERTIES_FILE = "spark.properties"
TEMPLATE_KEY = "podspec-configmap-key"
UI_PORT_NAME = "spark-ui"
IVY_DIRECTORY = "/var/cache/spark-ivy"

_TEMPLATE_DIRECTORY = "/opt/spark/pod-template"
_TEMPLATE_FILE = "pod-spec-template.yml"
_TOKEN_DIRECTORY = "/mnt/secrets/hadoop-credentials"
_RUNNERS = {"python": "org.apache.spark.deploy.PythonRunner", "r": "org.apache.spark.deploy.RRunner"}


class DraftedDriver(NamedTuple):
    pod: PodDraft
    selector: dict[str, str]
    ports: dict[str, int]
    claims: list[Json]
    mounted: set[str]
    """The volumes that the pod asks for."""


def check_driver(job: ParsedJob, conf: Conf, identity: Identity, secrets: secret_refs.SecretRefs) -> DraftedDriver:
    """Takes every step of `build_driver` that can find a problem."""
    drafted = _draft_driver(job, conf, identity, secrets, [])
    role_fields.check_pod(drafted.pod)
    _service(job, conf, identity, drafted.selector, drafted.ports)
    return drafted


def build_driver(
    job: ParsedJob, conf: Conf, identity: Identity, secrets: secret_refs.SecretRefs, conf_files: list[str]
) -> tuple[Json, list[Json]]:
    """The pod, then its Service and claims. Also completes `conf` with what the driver needs to know of its pod."""
    draft, selector, ports, claims, _ = _draft_driver(job, conf, identity, secrets, conf_files)
    metadata, spec = draft.finish()
    metadata |= {"name": job.pod_name, "namespace": job.namespace, "ownerReferences": [job.owner_reference()]}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": node_name_as_affinity(spec)}
    for claim in claims:
        claim["metadata"]["namespace"] = job.namespace
        claim["metadata"].setdefault("labels", {})[labels.SPARK_APP_SELECTOR] = identity.application_id
    return pod, [_service(job, conf, identity, selector, ports), *claims]


def _draft_driver(
    job: ParsedJob, conf: Conf, identity: Identity, secrets: secret_refs.SecretRefs, conf_files: list[str]
) -> DraftedDriver:
    draft = conf_to_pod.start_draft(job, conf, "driver")
    selector = _apply_identity(job, conf, draft, identity)
    apply_resources(job, conf, draft)
    ports = _apply_ports(job, conf, draft)
    _apply_command(job, conf, draft, secrets)
    _apply_pull_secrets(conf, draft)
    _apply_environment(job, conf, draft, identity)
    conf_volumes.apply_secret_volumes(conf, draft)
    _, claims = conf_volumes.apply_conf_volumes(job, conf, draft, f"{identity.prefix}-driver")
    _apply_hadoop(job, conf, draft)
    _apply_kerberos(conf, draft)
    _apply_ivy_cache(conf, draft)
    apply_monitoring(job, draft)
    role_fields.apply_mounts(job, draft)
    _mount_executor_template(conf, draft, identity)
    conf_volumes.apply_scratch_space(conf, draft, identity.scratch_directory)
    _mount_conf_directory(draft, identity, conf_files)
    role_fields.apply_pod_fields(job, draft)
    _apply_secret_properties(draft, secrets)
    mounted = role_fields.attach_volumes(job, draft)
    return DraftedDriver(draft, selector, ports, claims, mounted)


def _apply_identity(job: ParsedJob, conf: Conf, draft: PodDraft, identity: Identity) -> dict[str, str]:
    """Returns the labels by which the driver's Service selects it."""
    for role in ("driver", "executor"):
        conf.put(f"{K8S}{role}.label.{labels.SUBMISSION_ID}", identity.submission_id)
    for fields, prefix in ((draft.labels, f"{K8S}driver.label."), (draft.annotations, f"{K8S}driver.annotation.")):
        for name, value in fields.values.items():
            if "{{" in value and prefix + name in conf:
                fields.values[name] = conf_to_pod.fill_in(value, identity.application_id)
    version = job.spec.spark_version
    selector = {
        labels.SPARK_APP_SELECTOR: identity.application_id,
        labels.SPARK_ROLE: "driver",
        "spark-app-name": names.dashed(job.name)[:63].strip("-"),
        "spark-version": version if names.is_label_value(version) else names.dashed(version)[:63].strip("-"),
        labels.SUBMISSION_ID: identity.submission_id,
    }
    for name, value in selector.items():
        draft.labels.put(name, value)

    conf.put("spark.app.id", identity.application_id)
    conf.put("spark.app.name", job.name, ("metadata", "name"), harmless=True)
    conf.put("spark.driver.host", f"{identity.service_name}.{job.namespace}.svc")
    conf.put("spark.submit.deployMode", "cluster")
    conf.put(f"{K8S}namespace", job.namespace)
    conf.put(f"{K8S}driver.pod.name", job.pod_name)
    conf.put(f"{K8S}submitInDriver", "true")
    conf.put(f"{K8S}submission.waitAppCompletion", "false", harmless=True)
    conf.put(f"{K8S}resource.type", job.language)
    conf.amend(OVERHEAD_FACTOR, str(overhead_factor(job, conf)))
    return selector | {name: draft.labels.values[name] for name in conf.under(f"{K8S}driver.label.")}


def _apply_ports(job: ParsedJob, conf: Conf, draft: PodDraft) -> dict[str, int]:
    block_manager = conf.first_of("spark.driver.blockManager.port", "spark.blockManager.port")
    ports = {
        "driver-rpc-port": conf.port("spark.driver.port", 7078),
        "blockmanager": conf.port(block_manager, 7079),
        UI_PORT_NAME: conf.port("spark.ui.port", 4040),
    }
    if job.version >= (4, 1):
        ports["spark-connect"] = conf.port("spark.connect.grpc.binding.port", 15002)
    for name, number in ports.items():
        draft.ports.put({"name": name, "containerPort": number, "protocol": "TCP"})
    conf.amend("spark.driver.port", str(ports["driver-rpc-port"]))
    conf.amend("spark.driver.blockManager.port", str(ports["blockmanager"]))
    return ports


def _apply_command(job: ParsedJob, conf: Conf, draft: PodDraft, secrets: secret_refs.SecretRefs) -> None:
    spec, container = job.spec, draft.container
    main = spec.main_application_file
    args = [*container.values.get("args", ()), "driver"]
    if spec.proxy_user:
        args += ["--proxy-user", spec.proxy_user]
    args += ["--properties-file", f"{CONF_DIRECTORY}/{PROPERTIES_FILE}"]
    if main_class := _RUNNERS.get(job.language, spec.main_class):
        args += ["--class", main_class]
    container.values["args"] = [*args, main, *(spec.arguments or ())]
    # The last lines of a failed driver's log then go to its status, where no value from a Secret may be.
    if not (secrets or spec.spark_conf_secret_refs):
        container.default("terminationMessagePolicy", "FallbackToLogsOnError")
    if job.language == "java":
        conf.amend("spark.jars", ",".join([*conf.items("spark.jars"), *([main] if main != NO_MAIN_FILE else [])]))
    conf.default("spark.submit.pyFiles", "")


def _apply_pull_secrets(conf: Conf, draft: PodDraft) -> None:
    if pull_secrets := conf.items(f"{K8S}container.image.pullSecrets"):
        entries = [*draft.spec.values.get("imagePullSecrets", ()), *({"name": name} for name in pull_secrets)]
        draft.spec.values["imagePullSecrets"] = without_repeats(entries)


def _apply_environment(job: ParsedJob, conf: Conf, draft: PodDraft, identity: Identity) -> None:
    env = draft.env
    if "SPARK_USER" not in env.by_key:
        env.put({"name": "SPARK_USER", "value": "spark"})
    env.put({"name": "SPARK_APPLICATION_ID", "value": identity.application_id})
    conf_to_pod.apply_plain_env(conf, draft)
    env.put(
        {"name": BIND_ADDRESS_VARIABLE, "valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": "status.podIP"}}}
    )
    conf_to_pod.apply_secret_env(conf, draft)
    if job.language == "python":
        for_driver = conf.first_of("spark.pyspark.driver.python", "spark.pyspark.python")
        for name, key in (("PYSPARK_PYTHON", "spark.pyspark.python"), ("PYSPARK_DRIVER_PYTHON", for_driver)):
            if key in conf:
                env.put({"name": name, "value": conf.text(key)}, conf.origin(key))


def _apply_hadoop(job: ParsedJob, conf: Conf, draft: PodDraft) -> None:
    key = f"{K8S}hadoop.configMapName"
    if key not in conf:
        return
    if job.spec.hadoop_config_map:
        conf.findings.overridden(conf.origin(key), ("spec", "hadoopConfigMap"))
        conf.drop(key)
        return
    draft.mount(
        {"name": "hadoop-properties", "configMap": {"name": conf.text(key)}}, "/opt/hadoop/conf", conf.origin(key)
    )
    draft.env.put({"name": "HADOOP_CONF_DIR", "value": "/opt/hadoop/conf"}, conf.origin(key))
    conf.put(f"{K8S}executor.hadoopConfigMapName", conf.text(key))


def _apply_kerberos(conf: Conf, draft: PodDraft) -> None:
    key = f"{K8S}kerberos.krb5.configMapName"
    if key in conf:
        volume = {"name": "krb5-file", "configMap": {"name": conf.text(key)}}
        draft.mount(volume, "/etc/krb5.conf", conf.origin(key), subPath="krb5.conf")
    name_key, item_key = f"{K8S}kerberos.tokenSecret.name", f"{K8S}kerberos.tokenSecret.itemKey"
    if (name_key in conf) != (item_key in conf):
        conf.refuse(conf.first_of(name_key, item_key), f"needs both {name_key} and {item_key}")
    elif name_key in conf:
        origin = conf.origin(name_key)
        draft.mount({"name": "hadoop-secret", "secret": {"secretName": conf.text(name_key)}}, _TOKEN_DIRECTORY, origin)
        draft.env.put(
            {"name": "HADOOP_TOKEN_FILE_LOCATION", "value": f"{_TOKEN_DIRECTORY}/{conf.text(item_key)}"}, origin
        )


def _apply_ivy_cache(conf: Conf, draft: PodDraft) -> None:
    """The driver fetches packages into its home directory, which Spark's image does not have."""
    if "spark.jars.packages" not in conf or "spark.jars.ivy" in conf:
        return
    if "-Divy." not in conf.values.get("spark.driver.extraJavaOptions", ""):
        draft.mount({"name": "spark-ivy-cache", "emptyDir": {}}, IVY_DIRECTORY, OURS)
        conf.put("spark.jars.ivy", IVY_DIRECTORY)


def _mount_executor_template(conf: Conf, draft: PodDraft, identity: Identity) -> None:
    name = "pod-template-volume"
    source = {"name": identity.template_map_name, "items": [{"key": TEMPLATE_KEY, "path": _TEMPLATE_FILE}]}
    draft.volumes.reserve({"name": name, "configMap": source}, "choose another name")
    draft.mounts.reserve({"name": name, "mountPath": _TEMPLATE_DIRECTORY}, "choose another path")
    conf.put(f"{K8S}executor.podTemplateFile", f"{_TEMPLATE_DIRECTORY}/{_TEMPLATE_FILE}")


def _mount_conf_directory(draft: PodDraft, identity: Identity, files: list[str]) -> None:
    name = "spark-conf-volume-driver"
    items = [{"key": file, "path": file, "mode": 0o644} for file in sorted([*files, PROPERTIES_FILE])]
    draft.volumes.reserve(
        {"name": name, "configMap": {"name": identity.conf_map_name, "items": items}}, "choose another name"
    )
    fix = "put configuration files in the ConfigMap of spec.sparkConfigMap"
    draft.mounts.reserve({"name": name, "mountPath": CONF_DIRECTORY}, fix)
    draft.env.put({"name": "SPARK_CONF_DIR", "value": CONF_DIRECTORY})


def _apply_secret_properties(draft: PodDraft, secrets: secret_refs.SecretRefs) -> None:
    if not secrets:
        return
    for variable in secret_refs.secret_env(secrets):
        draft.env.reserve(variable, "choose another name")
    if draft.env.by_key["SPARK_CONF_DIR"].get("value") != CONF_DIRECTORY:
        message = "would hide spec.sparkConfSecretRefs from Spark; remove it, and use spec.sparkConfigMap"
        draft.findings.error(draft.env.origins["SPARK_CONF_DIR"], message)


def _service(job: ParsedJob, conf: Conf, identity: Identity, selector: dict[str, str], ports: dict[str, int]) -> Json:
    prefix = f"{K8S}driver.service."
    own_labels, annotations = conf.under(f"{prefix}label."), conf.under(f"{prefix}annotation.")
    for name, value in own_labels.items():
        conf.findings.check_label(conf.origin(f"{prefix}label.{name}"), name, value)
    for name in annotations:
        conf.findings.check_label(conf.origin(f"{prefix}annotation.{name}"), name)
    metadata = {
        "name": identity.service_name,
        "namespace": job.namespace,
        "labels": {**own_labels, labels.SPARK_APP_SELECTOR: identity.application_id},
    }
    if annotations:
        metadata["annotations"] = annotations
    # The API server refuses a Service that lists one number twice.
    by_number = {number: name for name, number in reversed(ports.items())}
    spec: Json = {
        "clusterIP": "None",
        "selector": selector,
        "ports": [
            {"name": name, "port": port, "targetPort": port} for name, port in ports.items() if by_number[port] == name
        ],
    }
    # Spark asks for IPv4 unless told otherwise, which an IPv6 cluster refuses. Left out, it is the cluster's own.
    if families := conf.items(f"{prefix}ipFamilies"):
        spec["ipFamilies"] = families
    spec["ipFamilyPolicy"] = conf.text(f"{prefix}ipFamilyPolicy", "SingleStack")
    if conf.flag(f"{prefix}publishNotReadyAddresses"):
        spec["publishNotReadyAddresses"] = True
    return {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec}
