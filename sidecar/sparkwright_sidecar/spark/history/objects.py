"""Every object that a SparkHistoryServer becomes. The Deployment, the Service and the Ingress have its own name."""

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.history import PORT, ROLE, HistorySpec
from sparkwright_sidecar.spark.history import store
from sparkwright_sidecar.spark.history.directory import local_submit, make_directory
from sparkwright_sidecar.spark.history.reading import CACHE_VOLUME, CLEANER, LOG_DIRECTORY, MAX_AGE, UI_PORT, History
from sparkwright_sidecar.spark.inheritance import labels_of_no_cluster
from sparkwright_sidecar.spark.longrunning import launch, ui
from sparkwright_sidecar.spark.longrunning.children import Child, child_metadata
from sparkwright_sidecar.spark.longrunning.daemon import DAEMON_MEMORY, STOCK_IMAGE_ID, probes, timing
from sparkwright_sidecar.spark.longrunning.pods import Template
from sparkwright_sidecar.spark.names import derived_name
from sparkwright_sidecar.spark.properties import dump_properties
from sparkwright_sidecar.spark.secret_refs import REDACTION, redaction_regex, secret_variables

CACHE_DIR = "/var/lib/spark-history"

_DEFAULTS = {
    "spark.history.store.path": CACHE_DIR,
    # Ivy's own choice is under the home directory, which neither the stock user nor a nameless one can write to.
    "spark.jars.ivy": f"{CACHE_DIR}/ivy",
    # The cleaner knows only the logs that this pod has listed, so with Spark's 1d a short-lived pod might clean none.
    "spark.history.fs.cleaner.interval": "1h",
}
_START = (
    f'exec {local_submit(launch.PROPERTIES_FILE)} --driver-memory "${DAEMON_MEMORY}" '
    "--class org.apache.spark.deploy.history.HistoryServer spark-internal"
)


def history_children(history: History) -> list[Child]:
    name, ingress, properties = history.name, history.spec.ingress, _properties(history.spec)
    data = {launch.PROPERTIES_KEY: dump_properties(properties)}
    deployment = {
        "replicas": 1,
        "revisionHistoryLimit": 2,
        # A second pod could not attach a ReadWriteOnce claim on another node, and the roll would never end.
        "strategy": {"type": "Recreate"},
        "selector": {"matchLabels": _selector(history)},
        "template": _pod_template(history, properties),
    }
    children = [
        Child(_object(history, "v1", "ConfigMap", _config_map(history), data=data), ("spec", "sparkConf")),
        Child(_object(history, "v1", "Service", name, spec=ui.service_spec(_selector(history), PORT, PORT))),
        Child(_object(history, "apps/v1", "Deployment", name, spec=deployment), history.server.template.path),
    ]
    if ingress:
        spec = ui.ingress_spec(ingress, name)
        obj = _object(history, "networking.k8s.io/v1", "Ingress", name, ingress.annotations, spec=spec)
        children.append(Child(obj, ("spec", "ingress")))
    return children


def _config_map(history: History) -> str:
    return derived_name(history.name, "history-properties")


def _selector(history: History) -> dict[str, str]:
    return {labels.HISTORY_NAME: history.name, labels.SPARK_ROLE: ROLE}


def _object(history: History, api: str, kind: str, name: str, annotations: Json | None = None, **body: Json) -> Json:
    own = {**labels_of_no_cluster(history.obj), labels.CREATED_BY: "true", labels.HISTORY_NAME: history.name}
    return {"apiVersion": api, "kind": kind, "metadata": child_metadata(history.obj, name, own, annotations), **body}


def _properties(spec: HistorySpec) -> dict[str, str]:
    properties = _DEFAULTS | (spec.spark_conf or {}) | {LOG_DIRECTORY: store.log_directory(spec), UI_PORT: str(PORT)}
    if spec.retention_days:
        properties |= {CLEANER: "true", MAX_AGE: f"{spec.retention_days}d"}
    if secrets := spec.spark_conf_secret_refs or {}:
        properties[REDACTION] = redaction_regex(secrets, properties.get(REDACTION))
    return {key: value for key, value in properties.items() if key not in secrets}


def _pod_template(history: History, properties: dict[str, str]) -> Json:
    spec, server = history.spec, history.server
    is_guarded = ui.is_guarded(properties, "historyServer")
    ready = {"tcpSocket": {"port": PORT}} if is_guarded else {"httpGet": {"path": "/api/v1/version", "port": PORT}}
    pod: Json = {"securityContext": _security(history), "volumes": [{"name": CACHE_VOLUME, "emptyDir": {}}]}
    container: Json = {
        "env": [{"name": DAEMON_MEMORY, "value": f"{server.heap_mib}m"}],
        "volumeMounts": [{"name": CACHE_VOLUME, "mountPath": CACHE_DIR}],
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
        "readinessProbe": {**ready, **timing(5, 3)},
        **probes(PORT),
    }
    if spec.claim_name:
        pod["volumes"].append(store.claim_volume(spec.claim_name))
        container["volumeMounts"].append({"name": store.VOLUME, "mountPath": store.MOUNT_PATH})
    # The script ends if the directory cannot be made, so a pod that is ready has one.
    steps = [make_directory(spec.log_directory, launch.PROPERTIES_FILE), _START] if spec.log_directory else [_START]
    script = launch.launch_script("\n".join(steps), secret_variables(spec.spark_conf_secret_refs))
    fixed = {
        **launch.launch_container(spec.spark_conf_secret_refs),
        "image": server.image,
        # No `command`: the image's entry point prepares the environment, then runs these.
        "args": ["bash", "-c", script, ROLE],
        "ports": [{"name": ui.PORT_NAME, "containerPort": PORT}],
    }
    pod_spec = server.pod_spec(_config_map(history), pod, container, fixed)
    return server.pod_template(pod_spec, _selector(history), labels_of_no_cluster(history.obj), properties)


def _security(history: History) -> Json:
    """What the `restricted` level asks of a pod, and the groups that own event logs."""
    context = {"seccompProfile": {"type": "RuntimeDefault"}, **_user(history.server.template)}
    if history.spec.claim_name:
        # Only its owner and its group can read a log. Where the volume does not pass on its own group, that is the
        # driver's: 185 for the stock user, and 0 for a UID that the image does not know.
        context["supplementalGroups"] = [0, STOCK_IMAGE_ID]
        if history.spec.set_fs_group is not False:
            context |= {"fsGroup": STOCK_IMAGE_ID, "fsGroupChangePolicy": "OnRootMismatch"}
    return context


def _user(template: Template) -> Json:
    written = template.spec.get("securityContext", {}) | template.container.get("securityContext", {})
    if "runAsNonRoot" in written or written.get("runAsUser") == 0:
        return {}
    # The stock image names its user, and the kubelet can tell only of a number that it is not root.
    return {"runAsNonRoot": True, "runAsUser": STOCK_IMAGE_ID}
