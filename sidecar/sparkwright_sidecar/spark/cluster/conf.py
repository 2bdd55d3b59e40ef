"""The properties of the master and of the workers. Each gets only those it reads, so only it rolls on a change."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

from sparkwright_sidecar.api.cluster import ClusterSpec
from sparkwright_sidecar.api.core import SecretKeyRef
from sparkwright_sidecar.api.problems import Problem
from sparkwright_sidecar.spark.cluster.naming import MASTER, MASTER_PORT, UI_PORT, WORKER, WORKER_PORT
from sparkwright_sidecar.spark.longrunning.launch import VARIABLE_REFERENCE
from sparkwright_sidecar.spark.longrunning.pods import is_free_port
from sparkwright_sidecar.spark.secret_refs import REDACTION, check_secret_key, check_secret_refs, redaction_regex

T = TypeVar("T")

IMAGE = "spark.kubernetes.container.image"
AUTHENTICATE = "spark.authenticate"
AUTH_SECRET = "spark.authenticate.secret"
REST_ENABLED = "spark.master.rest.enabled"
REST_PORT = "spark.master.rest.port"
RECOVERY_MODE = "spark.deploy.recoveryMode"
RECOVERY_DIRECTORY = "spark.deploy.recoveryDirectory"
DECOMMISSION = "spark.decommission.enabled"
METRICS_PREFIX = "spark.metrics.conf"
SHUFFLE_SERVICE = "spark.shuffle.service.enabled"
UI_PORT_KEYS = {MASTER: "spark.master.ui.port", WORKER: "spark.worker.ui.port"}

_DEFAULTS = {
    # On by default from Spark 4.1. It runs whatever is posted to it, and ignores spark.authenticate.
    REST_ENABLED: "false",
    "spark.ui.killEnabled": "false",
    "spark.ui.reverseProxy": "true",
    DECOMMISSION: "true",
    "spark.worker.cleanup.enabled": "true",
}
_METRICS = {
    "spark.metrics.conf.master.sink.prometheusServlet.class": "org.apache.spark.metrics.sink.PrometheusServlet",
    "spark.metrics.conf.master.sink.prometheusServlet.path": "/metrics/master/prometheus",
}
_PORTS = {UI_PORT_KEYS[MASTER]: UI_PORT, UI_PORT_KEYS[WORKER]: 8081, REST_PORT: 6066}
_NOT_READ_BY = {
    MASTER: ("spark.worker.", "spark.shuffle.service.", "spark.kubernetes."),
    WORKER: ("spark.master.", "spark.deploy.", "spark.dead.worker.", "spark.kubernetes."),
}
_READ_BY_BOTH = frozenset({"spark.worker.timeout"})
_OF_APPLICATIONS = ("spark.driver.", "spark.executor.", "spark.sql.", "spark.dynamicAllocation.", "spark.cores.max")


@dataclass(frozen=True)
class DaemonConf:
    properties: dict[str, str]
    secrets: dict[str, SecretKeyRef]

    def is_on(self, key: str) -> bool:
        return _is_true(self.properties.get(key))

    def port(self, key: str) -> int:
        return int(self.properties.get(key, _PORTS[key]))

    @property
    def default_cores(self) -> int | None:
        """The most that an application without `spark.cores.max` gets."""
        text = self.properties.get("spark.deploy.defaultCores", "").strip()
        return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else None

    @property
    def metrics(self) -> dict[str, str]:
        """A master's further properties. They are in no pod's hash, so that they restart none."""
        return {} if any(key.startswith(METRICS_PREFIX) for key in (*self.properties, *self.secrets)) else _METRICS


def daemon_conf(spec: ClusterSpec, role: str) -> DaemonConf:
    properties = dict(_DEFAULTS)
    if spec.master and spec.master.recovery:
        properties |= {RECOVERY_MODE: "FILESYSTEM", RECOVERY_DIRECTORY: "/var/lib/spark-recovery"}
    properties |= spec.spark_conf or {}
    if spec.authentication:
        properties[AUTHENTICATE] = "true"
    secrets = _read_by(role, spec.spark_conf_secret_refs or {})
    if secrets:
        properties[REDACTION] = redaction_regex(secrets, properties.get(REDACTION))
    return DaemonConf({key: value for key, value in _read_by(role, properties).items() if key not in secrets}, secrets)


def _read_by(role: str, properties: Mapping[str, T]) -> dict[str, T]:
    return {
        key: value
        for key, value in properties.items()
        if key in _READ_BY_BOTH or not key.startswith(_NOT_READ_BY[role])
    }


def _is_true(value: str | None) -> bool:
    return (value or "").strip().lower() == "true"


def check_conf(spec: ClusterSpec) -> Iterator[Problem]:
    conf, secrets = spec.spark_conf or {}, spec.spark_conf_secret_refs or {}
    yield from check_secret_refs(secrets, {*_PORTS, REST_ENABLED, RECOVERY_MODE, RECOVERY_DIRECTORY, IMAGE})
    if spec.authentication:
        yield from check_secret_key(spec.authentication.secret_key_ref, ("spec", "authentication", "secretKeyRef"))
    for key, value in conf.items():
        path = ("spec", "sparkConf", key)
        if key in _PORTS and not is_free_port(value, (MASTER_PORT, WORKER_PORT)):
            yield Problem(path, f"must be a port from 1 to 65535 other than {MASTER_PORT} and {WORKER_PORT}")
        elif warning := _warning(spec, key, value):
            yield Problem(path, warning, "warning")


def _warning(spec: ClusterSpec, key: str, value: str) -> str | None:
    secrets = spec.spark_conf_secret_refs or {}
    if key in secrets:
        return "is in spec.sparkConfSecretRefs too, which wins; remove it here"
    if not key.startswith("spark."):
        return 'has no effect: Spark reads only properties that start with "spark."'
    if key == "spark.master" or (key.startswith("spark.kubernetes.") and key != IMAGE):
        return "has no effect on a standalone cluster; remove it, and shape the pods in their templates"
    if key.startswith(_OF_APPLICATIONS):
        return "configures an application, and applications do not inherit a cluster's sparkConf; set it in the client"
    if VARIABLE_REFERENCE.search(value):
        return "is passed as written: $(NAME) is not expanded. For a value in a Secret use spec.sparkConfSecretRefs"
    if key == REST_ENABLED and _is_true(value):
        return "lets whoever reaches the port run code, even with authentication on; limit it with spec.networkPolicy"
    if key in (AUTHENTICATE, AUTH_SECRET) and spec.authentication and not (key == AUTHENTICATE and _is_true(value)):
        return "is overruled by spec.authentication; remove it"
    has_secret = spec.authentication or AUTH_SECRET in secrets or AUTH_SECRET in (spec.spark_conf or {})
    if key == AUTHENTICATE and _is_true(value) and not has_secret:
        return "needs a shared secret, or the daemons do not start; set spec.authentication.secretKeyRef instead"
    needs_volume, has_volume = value in ("FILESYSTEM", "ROCKSDB"), bool(spec.master and spec.master.recovery)
    if key == RECOVERY_MODE and needs_volume and not has_volume:
        return "recovers nothing unless its directory outlives the pod; add `recovery: {}` under spec.master"
    if key == RECOVERY_MODE and value in ("NONE", "ZOOKEEPER") and has_volume:
        return "leaves the volume of spec.master.recovery unused; remove one of the two"
    return None
