"""The Spark properties of a Connect server: our defaults, then the user's, then what the typed fields decide."""

from dataclasses import dataclass

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.connect import Executor, Server
from sparkwright_sidecar.api.problems import Problem
from sparkwright_sidecar.spark.cluster.naming import master_url
from sparkwright_sidecar.spark.connect.reading import (
    SERVICE_PORTS,
    TEMPLATE_FILE,
    Connect,
    hadoop_properties,
    own_properties,
)
from sparkwright_sidecar.spark.history.claim import PATH_TAKEN, is_path_taken
from sparkwright_sidecar.spark.history.event_log import EventLog
from sparkwright_sidecar.spark.inheritance import inherited_labels
from sparkwright_sidecar.spark.longrunning.launch import CONF_DIR, VARIABLE_REFERENCE
from sparkwright_sidecar.spark.names import derived_name
from sparkwright_sidecar.spark.secret_refs import REDACTION, redaction_regex

EXECUTOR_TEMPLATE_KEY = "executor-pod-template.yaml"

_K8S = "spark.kubernetes"
_DYNAMIC_FIELDS = {
    "shuffleTrackingEnabled": "shuffleTracking.enabled",
    "shuffleTrackingTimeout": "shuffleTracking.timeout",
}


@dataclass(frozen=True)
class ServerConf:
    properties: dict[str, str]
    expanded: dict[str, str]
    """Values with $(NAME) in them. Kubeflow's operator lets the kubelet expand these, so manifests rely on it."""
    warnings: list[Problem]


def server_pod_name(name: str) -> str:
    return derived_name(name, "server")


def server_conf(connect: Connect) -> ServerConf:
    spec, secrets = connect.spec, connect.spec.spark_conf_secret_refs or {}
    written = spec.spark_conf or {}
    placed = _on_a_cluster(connect) if spec.cluster_name else _in_pods(connect)
    decided = hadoop_properties(spec) | _of_the_server(connect) | placed
    properties = _defaults(connect) | written | decided
    expanded = {key: text for key, text in properties.items() if key not in secrets and VARIABLE_REFERENCE.search(text)}
    if secrets:
        properties[REDACTION] = redaction_regex(secrets, properties.get(REDACTION))

    overruled = {
        key: f"is replaced by {text[:80]!r}" for key, text in decided.items() if written.get(key, text) != text
    }
    overruled["spark.driver.host"] = "is replaced by the pod's IP address"
    overruled |= dict.fromkeys(secrets, "is in spec.sparkConfSecretRefs too, which wins")
    warnings = [
        Problem(("spec", "sparkConf", key), f"{overruled[key]}; remove it here", "warning")
        for key in written
        if key in overruled
    ]
    plain = {key: text for key, text in properties.items() if key not in secrets and key not in expanded}
    return ServerConf(plain, expanded, warnings)


def fit_event_log(connect: Connect, offered: EventLog | None) -> tuple[EventLog | None, list[Problem]]:
    """What the server takes of a history server, and the warnings. One that cannot log there runs without."""
    spec, pod, own = connect.spec, connect.server, own_properties(connect.spec)
    log = offered and offered.for_job(own, is_named=bool(spec.history_server))
    if log is None:
        return None, []
    if log.claim and is_path_taken(pod.spec, pod.container, log.claim):
        return None, [log.warning(PATH_TAKEN)]
    return log, list(log.warnings(own | log.added_to(own, spec.spark_version), connect.server_image, pod.spec))


def _defaults(connect: Connect) -> dict[str, str]:
    # The stock image's user has no home in which Ivy could keep its cache.
    defaults = {"spark.app.name": "Spark Connect server", "spark.jars.ivy": "/tmp/.ivy2"}
    if connect.spec.cluster_name:
        return defaults | {"spark.decommission.enabled": "true"}
    defaults[f"{_K8S}.executor.podNamePrefix"] = connect.name
    # Spark overwrites the template's policy with this property.
    if policy := connect.executor.container.get("imagePullPolicy"):
        defaults[f"{_K8S}.container.image.pullPolicy"] = policy
    own = connect.executor.metadata.get("labels", {})
    inherited = inherited_labels(connect.obj["metadata"].get("labels"))
    return defaults | {f"{_K8S}.executor.label.{key}": text for key, text in inherited.items() if key not in own}


def _of_the_server(connect: Connect) -> dict[str, str]:
    server, executor = connect.spec.server or Server(), connect.spec.executor or Executor()
    values: dict[str, object] = {
        "spark.submit.deployMode": "client",
        "spark.driver.bindAddress": "0.0.0.0",
        "spark.driver.port": SERVICE_PORTS["driver-rpc"],
        "spark.driver.blockManager.port": SERVICE_PORTS["blockmanager"],
        "spark.driver.cores": server.cores,
        "spark.driver.memory": server.memory,
        "spark.executor.instances": executor.instances,
        "spark.executor.cores": executor.cores,
        "spark.executor.memory": executor.memory,
    }
    if (dynamic := connect.spec.dynamic_allocation) and dynamic.enabled:
        for field, value in {"shuffleTrackingEnabled": True, **dynamic.to_json()}.items():
            values[f"spark.dynamicAllocation.{_DYNAMIC_FIELDS.get(field, field)}"] = str(value).lower()
    return {key: str(value) for key, value in values.items() if value is not None}


def _on_a_cluster(connect: Connect) -> dict[str, str]:
    spec, executor = connect.spec, connect.spec.executor or Executor()
    properties = {"spark.master": master_url(spec.cluster_name or "", connect.namespace)}
    is_dynamic = spec.dynamic_allocation and spec.dynamic_allocation.enabled
    if executor.instances or is_dynamic:
        # A standalone master counts cores, not executors; without a size, each executor takes a whole worker.
        written = (spec.spark_conf or {}).get("spark.executor.cores", "")
        cores = executor.cores or (int(written) if written.isascii() and written.isdigit() and len(written) < 9 else 1)
        properties["spark.executor.cores"] = str(cores)
        if executor.instances and not is_dynamic:
            properties["spark.cores.max"] = str(executor.instances * cores)
    return properties


def _in_pods(connect: Connect) -> dict[str, str]:
    properties = {
        "spark.master": "k8s://https://kubernetes.default.svc",
        f"{_K8S}.namespace": connect.namespace,
        f"{_K8S}.driver.pod.name": server_pod_name(connect.name),
        f"{_K8S}.container.image": connect.executor_image,
        f"{_K8S}.executor.container.image": connect.executor_image,
        f"{_K8S}.executor.label.{labels.LAUNCHED_BY}": "true",
        f"{_K8S}.executor.label.{labels.CONNECT_NAME}": connect.name,
    }
    if (connect.spec.executor and connect.spec.executor.template) or TEMPLATE_FILE not in (
        connect.spec.spark_conf or {}
    ):
        properties[TEMPLATE_FILE] = f"{CONF_DIR}/{EXECUTOR_TEMPLATE_KEY}"
        properties[f"{_K8S}.executor.podTemplateContainerName"] = connect.executor.container["name"]
    return properties
