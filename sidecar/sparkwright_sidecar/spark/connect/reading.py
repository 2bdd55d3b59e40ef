"""Reading a SparkConnect: its mistakes repaired, its fields checked, its images worked out."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.connect import ConnectSpec, Executor, Server
from sparkwright_sidecar.api.differences import Difference
from sparkwright_sidecar.api.kinds import CONNECT
from sparkwright_sidecar.api.problems import Problem
from sparkwright_sidecar.api.settings import JobDefaults, Settings
from sparkwright_sidecar.spark import names
from sparkwright_sidecar.spark.history.event_log import check_history_server
from sparkwright_sidecar.spark.inheritance import RESERVED_LABELS
from sparkwright_sidecar.spark.longrunning import pods, ui
from sparkwright_sidecar.spark.longrunning.defaults import defaults_for, image_and_placement, with_defaults
from sparkwright_sidecar.spark.longrunning.pods import Template
from sparkwright_sidecar.spark.longrunning.reading import Parent, only_warnings, read_spec
from sparkwright_sidecar.spark.longrunning.template_repair import with_repaired_template
from sparkwright_sidecar.spark.secret_refs import check_secret_refs
from sparkwright_sidecar.spark.sizes import MIB, spark_mebibytes

SERVICE_ACCOUNT = "spark.kubernetes.authenticate.driver.serviceAccountName"
TEMPLATE_FILE = "spark.kubernetes.executor.podTemplateFile"
GRPC = "spark-connect-server"
SERVICE_PORTS = {"driver-rpc": 7078, "blockmanager": 7079, "web-ui": 4040, GRPC: 15002}
MOVABLE_PORTS = {"web-ui": "spark.ui.port", GRPC: "spark.connect.grpc.binding.port"}

_SERVER_LABELS = frozenset({labels.LAUNCHED_BY, labels.CONNECT_NAME, labels.SPARK_ROLE, "spark-version"})
_TOKENS = frozenset(
    f"spark.kubernetes.authenticate.{role}oauthToken" for role in ("", "driver.", "executor.", "submission.")
)


@dataclass(frozen=True)
class Connect(Parent):
    spec: ConnectSpec
    server: Template
    server_image: str
    executor: Template
    executor_image: str
    defaulted: list[object]
    """The pods' images and placement, if `jobDefaults` changed any of them."""

    @property
    def service(self) -> Json:
        """The Service that the spec gives to start from."""
        return (self.spec.server.service if self.spec.server else None) or {}


def read_connect(obj: Json, settings: Settings | None = None) -> Connect:
    """Raises InvalidSpec, which holds the warnings as well."""
    spec, problems = read_spec(ConnectSpec, obj, _repaired)
    server, executor = spec.server or Server(), spec.executor or Executor()
    server_pod = Template.read(server.template, ("spec", "server", "template"), ["spark-kubernetes-driver"])
    executor_pod = Template.read(executor.template, ("spec", "executor", "template"), ["spark-kubernetes-executor"])
    defaults = defaults_for(CONNECT, obj, settings)
    server_image = _image(spec, server_pod, "driver", defaults)
    executor_image = _image(spec, executor_pod, "executor", defaults)
    problems += [
        *pods.check_version(spec.spark_version),
        *pods.check_image(server_image, server_pod),
        *pods.check_image(executor_image, executor_pod),
        *pods.check_template(server_pod, _SERVER_LABELS),
        *pods.check_template(executor_pod, RESERVED_LABELS),
        *pods.check_command(server_pod),
        *_check_conf(spec, obj["metadata"]["namespace"]),
        *check_history_server(spec.history_server, own_properties(spec)),
        *_check_memory(server, executor, server_pod),
        *_check_dynamic_allocation(spec),
        *_check_idle_timeout(spec),
        *_check_restart_policy(spec, server_pod),
        *_check_service(server.service or {}, obj["metadata"]["namespace"]),
        *(
            _check_attached(spec, executor)
            if spec.cluster_name
            else _check_own_executors(spec, server_pod, executor_pod)
        ),
    ]
    has_own_file = TEMPLATE_FILE in (spec.spark_conf or {}) and not (executor.template or spec.cluster_name)
    if has_own_file and with_defaults(executor_pod, defaults).spec.keys() != executor_pod.spec.keys():
        message = "keeps the node selector, tolerations and pull Secrets of jobDefaults from the executors"
        problems.append(Problem(("spec", "sparkConf", TEMPLATE_FILE), f"{message}; put them in that file", "warning"))
    # On a cluster there are no executor pods.
    roles = {"driver": server_pod} | ({} if spec.cluster_name else {"executor": executor_pod})
    taken = _images_and_placement(spec, roles, defaults)
    return Connect(
        obj,
        only_warnings(problems, obj),
        spec,
        with_defaults(server_pod, defaults),
        server_image or "",
        with_defaults(executor_pod, defaults) if "executor" in roles else executor_pod,
        executor_image or "",
        taken if taken != _images_and_placement(spec, roles, JobDefaults()) else [],
    )


def hadoop_properties(spec: ConnectSpec) -> dict[str, str]:
    return {f"spark.hadoop.{key.removeprefix('spark.hadoop.')}": text for key, text in (spec.hadoop_conf or {}).items()}


def own_properties(spec: ConnectSpec) -> dict[str, str]:
    """All that the author has set. A value that is in a Secret is not known."""
    return (spec.spark_conf or {}) | hadoop_properties(spec) | dict.fromkeys(spec.spark_conf_secret_refs or (), "")


def has_ui(spec: ConnectSpec) -> bool:
    return (spec.spark_conf or {}).get("spark.ui.enabled", "").strip().lower() != "false"


def _images_and_placement(spec: ConnectSpec, roles: dict[str, Template], defaults: JobDefaults) -> list[object]:
    return [
        image_and_placement(with_defaults(template, defaults), _image(spec, template, role, defaults))
        for role, template in roles.items()
    ]


def _repaired(spec: Json, problems: list[Problem]) -> Json:
    roles = ("server", "executor")
    return spec | {role: with_repaired_template(spec.get(role), ("spec", role), problems) for role in roles}


def _image(spec: ConnectSpec, template: Template, role: str, defaults: JobDefaults) -> str | None:
    conf = spec.spark_conf or {}
    from_conf = (conf.get(f"spark.kubernetes.{role}.container.image"), conf.get("spark.kubernetes.container.image"))
    return pods.choose_image(
        template, spec.image, *from_conf, defaults.field_or_property("image"), version=spec.spark_version
    )


def _check_conf(spec: ConnectSpec, namespace: str) -> Iterator[Problem]:
    conf, secrets = spec.spark_conf or {}, spec.spark_conf_secret_refs or {}
    yield from check_secret_refs(secrets, {*MOVABLE_PORTS.values(), "spark.kubernetes.namespace"})
    for field, keys in (("sparkConf", conf), ("sparkConfSecretRefs", secrets)):
        for key in sorted(keys.keys() & {"spark.master", "spark.remote", "spark.kubernetes.driver.master"}):
            message = "may not be set; remove it, and to use a standalone cluster set spec.clusterName"
            yield Problem(("spec", field, key), message, difference=Difference.OTHER_CLUSTER)
    for key, value in conf.items():
        path = ("spec", "sparkConf", key)
        if key == "spark.kubernetes.namespace" and value != namespace:
            message = f"must be the resource's own namespace, {namespace}; remove it"
            yield Problem(path, message, difference=Difference.OTHER_CLUSTER)
        elif key in _TOKENS:
            yield Problem(
                path, "would put a token in a ConfigMap; use spec.sparkConfSecretRefs", difference=Difference.TOKENS
            )
        elif key in MOVABLE_PORTS.values() and not pods.is_free_port(value, (7078, 7079)):
            yield Problem(path, "must be a port from 1 to 65535 other than 7078 and 7079")
        elif not key.startswith("spark."):
            yield Problem(path, 'has no effect: Spark reads only properties that start with "spark."', "warning")
    if spec.spark_version.startswith("3.") and not any("spark-connect" in value for value in conf.values()):
        message = (
            "Spark 3 does not bundle the Connect server; unless the image has it, add "
            f"spark.jars.packages: org.apache.spark:spark-connect_2.12:{spec.spark_version} to spec.sparkConf"
        )
        yield Problem(("spec", "sparkVersion"), message, "warning")


def _check_memory(server: Server, executor: Executor, server_pod: Template) -> Iterator[Problem]:
    limit = server_pod.amount("memory", among=("limits",))
    for role, memory in (("server", server.memory), ("executor", executor.memory)):
        try:
            heap = 0 if memory is None else spark_mebibytes(memory)
        except ValueError as error:
            yield Problem(("spec", role, "memory"), str(error))
            continue
        if role == "server" and limit is not None and heap * MIB > limit:
            message = "is more than the container's memory limit, so the server may be OOM-killed; raise the limit"
            yield Problem(("spec", role, "memory"), message, "warning")


def _check_dynamic_allocation(spec: ConnectSpec) -> Iterator[Problem]:
    if not (dynamic := spec.dynamic_allocation):
        return
    path, given = ("spec", "dynamicAllocation"), dynamic.to_json()
    if not dynamic.enabled:
        if given.keys() - {"enabled"}:
            yield Problem(path, "has no effect without `enabled: true`", "warning", harmless=dynamic.enabled is False)
        return
    bounds = [field for field in ("minExecutors", "initialExecutors", "maxExecutors") if field in given]
    for lower, upper in pairwise(bounds):
        if given[lower] > given[upper]:
            yield Problem((*path, lower), f"{given[lower]} is above {upper}, {given[upper]}; lower it")


def _check_idle_timeout(spec: ConnectSpec) -> Iterator[Problem]:
    if spec.idle_timeout_seconds and (not has_ui(spec) or ui.is_guarded(spec.spark_conf or {}, "ui")):
        message = (
            "needs the server's UI over plain HTTP with no login, or the server never stops; "
            "remove spark.ui.enabled, spark.ui.filters or spark.ssl.enabled from spec.sparkConf"
        )
        yield Problem(("spec", "idleTimeoutSeconds"), message, "warning")


def _check_restart_policy(spec: ConnectSpec, server: Template) -> Iterator[Problem]:
    if not (policy := spec.restart_policy):
        return
    path = ("spec", "restartPolicy")
    if policy.type not in (None, policy.when):
        yield Problem((*path, "type"), f"contradicts restartPolicyType, {policy.when}; remove one of them")
    if policy.when != "OnFailure" and policy.on_failure_retries is not None:
        yield Problem((*path, "onFailureRetries"), f"has no effect under {policy.when}; remove it", "warning")
    if policy.when == "Never" and policy.on_failure_retry_interval:
        yield Problem((*path, "onFailureRetryInterval"), "has no effect under Never; remove it", "warning")
    if server.spec.get("restartPolicy", "Never") != "Never":
        message = "is replaced by Never, so that spec.restartPolicy decides; remove it"
        yield Problem((*server.path, "spec", "restartPolicy"), message, "warning")


def _check_service(service: Json, namespace: str) -> Iterator[Problem]:
    path, metadata = ("spec", "server", "service"), service.get("metadata", {})
    yield from pods.check_metadata(metadata, (*path, "metadata"), (labels.CONNECT_NAME, labels.CREATED_BY))
    if metadata.get("name") and not names.is_service_name(metadata["name"]):
        yield Problem((*path, "metadata", "name"), f"must be {names.DNS_LABEL_RULE}, starting with a letter")
    if (metadata.get("namespace") or namespace) != namespace:
        yield Problem((*path, "metadata", "namespace"), f"is replaced by {namespace}; remove it", "warning")
    for index, port in enumerate(service.get("spec", {}).get("ports", ())):
        if port["port"] not in SERVICE_PORTS.values():
            message = f"is left out: the Service has Spark's ports, {', '.join(map(str, SERVICE_PORTS.values()))}"
            yield Problem((*path, "spec", "ports", index), message, "warning")


def _check_attached(spec: ConnectSpec, executor: Executor) -> Iterator[Problem]:
    if not names.is_service_name(spec.cluster_name or ""):
        yield Problem(("spec", "clusterName"), "must be the name of a SparkCluster in the same namespace")
    message = "has no effect with clusterName: executors run inside that cluster's workers"
    if executor.template:
        yield Problem(("spec", "executor", "template"), message, "warning")
    for key in spec.spark_conf or ():
        if key.startswith("spark.kubernetes.executor."):
            yield Problem(("spec", "sparkConf", key), message, "warning")
    if spec.dynamic_allocation and spec.dynamic_allocation.enabled:
        return
    if executor.instances == 0:
        yield Problem(("spec", "executor", "instances"), "must be at least 1 on a cluster, or use dynamicAllocation")
    elif executor.instances is None and "spark.cores.max" not in (spec.spark_conf or {}):
        message = "the server will hold every free core of that cluster; set spec.executor.instances"
        yield Problem(("spec", "clusterName"), message, "warning")


def _check_own_executors(spec: ConnectSpec, server: Template, executor: Template) -> Iterator[Problem]:
    if not (
        server.spec.keys() & {"serviceAccountName", "serviceAccount"} or SERVICE_ACCOUNT in (spec.spark_conf or {})
    ):
        message = "is not set, and a namespace's default account may not create executors; name the job ServiceAccount"
        yield Problem((*server.path, "spec", "serviceAccountName"), message, "warning")
    for key in spec.spark_conf_secret_refs or ():
        if key.startswith(("spark.executorEnv.", "spark.executor.extraJavaOptions")):
            message = "Spark copies this value into each executor's pod; use a secretKeyRef in spec.executor.template"
            yield Problem(("spec", "sparkConfSecretRefs", key), message, "warning")
    if executor.amount("memory") is not None or executor.amount("cpu", among=("requests",)) is not None:
        message = (
            "Spark replaces the memory and the CPU request; set spec.executor.memory and .cores, "
            "or spark.kubernetes.executor.request.cores"
        )
        yield Problem((*executor.container_path, "resources"), message, "warning")
