"""The master's StatefulSet and each worker group's Deployment."""

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.spark.cluster import naming
from sparkwright_sidecar.spark.cluster.conf import (
    DECOMMISSION,
    RECOVERY_DIRECTORY,
    RECOVERY_MODE,
    REST_ENABLED,
    REST_PORT,
    UI_PORT_KEYS,
    DaemonConf,
)
from sparkwright_sidecar.spark.cluster.reading import OWN_LABELS, RECOVERY_VOLUME, WORK_VOLUME, Cluster, Group
from sparkwright_sidecar.spark.inheritance import inherited_labels
from sparkwright_sidecar.spark.longrunning import launch, ui
from sparkwright_sidecar.spark.longrunning.children import child_metadata
from sparkwright_sidecar.spark.longrunning.daemon import DAEMON_MEMORY, STOCK_IMAGE_ID, Daemon, probes, timing
from sparkwright_sidecar.spark.secret_refs import secret_variables

_WORK_DIR = "/var/lib/spark"

# Workers return to the address that the master advertises, so it must be the pod's stable name and not its IP.
_START_MASTER = (
    'exec "$home/bin/spark-class" org.apache.spark.deploy.master.Master '
    f'--host "$(hostname -f)" {launch.PROPERTIES_OPTION} "$@"'
)
_START_WORKER = (
    f'exec "$home/bin/spark-class" org.apache.spark.deploy.worker.Worker --host "$ip" {launch.PROPERTIES_OPTION} "$@"'
)
# On SIGPWR a worker takes no new work and its executors leave when idle. It never exits itself, so watch them.
# The signal is repeated because the news goes through the master, which may be restarting.
_DECOMMISSION = f"""read -r worker <{launch.PID_FILE} || exit 0
while kill -PWR "$worker" && sleep 3 && grep -qs "(java) [^Z] $worker " /proc/[0-9]*/stat; do :; done
"""
# A worker's UI answers before it has registered; only afterwards does it name a master.
_IS_REGISTERED = r"""exec 3<>/dev/tcp/127.0.0.1/{port} && printf 'GET /json/ HTTP/1.0\r\n\r\n' >&3 &&
grep -q 'masterurl.*spark:' <&3
"""
DRAIN_DIR = "/etc/sparkwright-drain"
_DRAIN_VOLUME = "sparkwright-drain"
# A worker's part in `autoscaling/drain.py`. It cannot be recommissioned, so if its pod is not removed it restarts.
_DRAIN_WHEN_MARKED = r"""trap exit TERM
while [[ -s {mark} ]]; do sleep 1; done
trap - TERM
worker=$BASHPID
is_idle() {{
  local page registered='"masterurl" ?: ?"spark:' unused='"coresused" ?: ?0,'
  page=$(exec 3<>/dev/tcp/127.0.0.1/{port} && printf 'GET /json/ HTTP/1.0\r\n\r\n' >&3 && timeout 5 cat <&3) &&
    [[ $page =~ $registered && $page =~ $unused ]]
}}
(
  until [[ -s {mark} ]] && is_idle; do sleep 2 && kill -0 "$worker" || exit; done
  for ((idle = 0; idle < 10; )); do
    kill -PWR "$worker" && sleep 2 || exit
    if is_idle; then idle=$((idle + 1)); fi
  done
  kill "$worker"
) 2>/dev/null &
"""


def object_labels(cluster: Cluster, own: dict[str, str] | None = None) -> dict[str, str]:
    return {**_inherited(cluster), labels.CREATED_BY: "true", labels.CLUSTER_NAME: cluster.name, **(own or {})}


def _inherited(cluster: Cluster) -> dict[str, str]:
    inherited = inherited_labels(cluster.obj["metadata"].get("labels"))
    return {key: value for key, value in inherited.items() if key not in OWN_LABELS}


def master_ports(conf: DaemonConf) -> dict[str, int]:
    ports = {"spark": naming.MASTER_PORT, "web-ui": conf.port(UI_PORT_KEYS[naming.MASTER])}
    return {**ports, "rest": conf.port(REST_PORT)} if conf.is_on(REST_ENABLED) else ports


def master_stateful_set(cluster: Cluster, conf: DaemonConf) -> Json:
    ports, selector = master_ports(conf), naming.master_selector(cluster.name)
    pod: Json = {}
    container = {
        "env": [{"name": DAEMON_MEMORY, "value": f"{cluster.master.heap_mib}m"}],
        "readinessProbe": {"httpGet": {"path": "/json/", "port": ports["web-ui"]}, **timing(5, 3)},
    }
    if recovery := cluster.recovery:
        claim = {"claimName": recovery.claim_name or naming.recovery_claim(cluster.name)}
        if recovery.set_fs_group is not False:
            # A fresh volume belongs to root; the group makes it writable whatever the user.
            pod["securityContext"] = {"fsGroup": STOCK_IMAGE_ID}
        pod["volumes"] = [{"name": RECOVERY_VOLUME, "persistentVolumeClaim": claim}]
        container["volumeMounts"] = [{"name": RECOVERY_VOLUME, "mountPath": conf.properties[RECOVERY_DIRECTORY]}]
    script = launch.launch_script(_START_MASTER, secret_variables(conf.secrets))
    arguments = [script, naming.MASTER, "--port", str(ports["spark"]), "--webui-port", str(ports["web-ui"])]
    template = _pod_template(cluster, cluster.master, conf, selector, arguments, ports, pod, container)
    if (mode := conf.properties.get(RECOVERY_MODE, "NONE")) != "NONE":
        template["metadata"]["annotations"][naming.RECOVERY_MODE] = mode
    name, annotations = naming.master_workload(cluster.name), {naming.SERVES_METRICS: "true"} if conf.metrics else None
    return {
        "apiVersion": "apps/v1",
        "kind": "StatefulSet",
        "metadata": child_metadata(cluster.obj, name, object_labels(cluster, selector), annotations),
        "spec": {
            "replicas": 0 if cluster.spec.suspend else 1,
            "serviceName": naming.master_service(cluster.name),
            # With the default policy, a pod that never became ready is not replaced when its template is corrected.
            "podManagementPolicy": "Parallel",
            "revisionHistoryLimit": 2,
            "selector": {"matchLabels": selector},
            "template": template,
        },
    }


def worker_deployment(cluster: Cluster, group: Group, conf: DaemonConf) -> Json:
    ports = {"spark": naming.WORKER_PORT, "web-ui": conf.port(UI_PORT_KEYS[naming.WORKER])}
    selector = naming.worker_selector(cluster.name, group.name)
    env = {DAEMON_MEMORY: f"{group.size.daemon_heap_mib}m", "SPARK_WORKER_DIR": f"{_WORK_DIR}/work"}
    if "spark.local.dir" not in conf.properties:
        env["SPARK_LOCAL_DIRS"] = f"{_WORK_DIR}/local"
    pod: Json = {"terminationGracePeriodSeconds": 120, "volumes": [{"name": WORK_VOLUME, "emptyDir": {}}]}
    container: Json = {
        "env": [{"name": name, "value": value} for name, value in env.items()],
        "volumeMounts": [{"name": WORK_VOLUME, "mountPath": _WORK_DIR}],
        "readinessProbe": {**_bash(_IS_REGISTERED.format(port=ports["web-ui"])), **timing(5, 6)},
    }
    # A worker that does not decommission has no handler for the signal.
    if conf.is_on(DECOMMISSION):
        container["lifecycle"] = {"preStop": _bash(_DECOMMISSION)}
    start = _START_WORKER
    if group.autoscaling:
        start = _DRAIN_WHEN_MARKED.format(mark=f"{DRAIN_DIR}/mark", port=ports["web-ui"]) + start
        mark = {"path": "mark", "fieldRef": {"fieldPath": f"metadata.annotations['{naming.DRAIN}']"}}
        pod["volumes"].append({"name": _DRAIN_VOLUME, "downwardAPI": {"items": [mark]}})
        container["volumeMounts"].append({"name": _DRAIN_VOLUME, "mountPath": DRAIN_DIR, "readOnly": True})
    arguments = [
        *(launch.launch_script(start, secret_variables(conf.secrets)), naming.WORKER),
        *("--port", str(ports["spark"]), "--webui-port", str(ports["web-ui"])),
        *("--cores", str(group.size.cores), "--memory", f"{group.size.memory_mib}m"),
        naming.master_url(cluster.name, cluster.namespace),
    ]
    replicas = 0 if cluster.spec.suspend else group.replicas
    name = naming.worker_workload(cluster.name, group.name)
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": child_metadata(cluster.obj, name, object_labels(cluster, selector)),
        "spec": {
            **({} if replicas is None else {"replicas": replicas}),
            "revisionHistoryLimit": 2,
            # One may be missing, or a roll on full nodes would wait for ever for its extra pod.
            "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": "25%", "maxUnavailable": 1}},
            "selector": {"matchLabels": selector},
            "template": _pod_template(cluster, group, conf, selector, arguments, ports, pod, container),
        },
    }


def _pod_template(
    cluster: Cluster,
    daemon: Daemon,
    conf: DaemonConf,
    selector: dict[str, str],
    arguments: list[str],
    ports: dict[str, int],
    pod_defaults: Json,
    container_defaults: Json,
) -> Json:
    container_defaults = container_defaults | probes(ports["spark"])
    if ui.is_guarded(conf.properties, "standalone"):
        container_defaults["readinessProbe"] = {"tcpSocket": {"port": ports["web-ui"]}, **timing(5, 3)}
    fixed = {
        **launch.launch_container(conf.secrets),
        "image": daemon.image,
        # No `command`: the image's entry point prepares the environment, then runs these.
        "args": ["bash", "-c", *arguments],
        "ports": [{"name": name, "containerPort": port} for name, port in ports.items()],
    }
    if cluster.spec.authentication:
        source = {"secretKeyRef": cluster.spec.authentication.secret_key_ref.to_json()}
        fixed["env"].append({"name": naming.AUTH_VARIABLE, "valueFrom": source})
    config_map = naming.config_map(cluster.name, selector[labels.SPARK_ROLE])
    spec = daemon.pod_spec(config_map, pod_defaults, container_defaults, fixed)
    return daemon.pod_template(spec, selector, _inherited(cluster), conf.properties)


def _bash(script: str) -> Json:
    return {"exec": {"command": ["bash", "-c", script]}}
