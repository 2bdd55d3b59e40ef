"""The ConfigMap, Service and pod that a SparkConnect becomes. Their names and labels are Kubeflow's."""

import json

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.spark.connect.conf import (
    EXECUTOR_TEMPLATE_KEY,
    ServerConf,
    fit_event_log,
    server_conf,
    server_pod_name,
)
from sparkwright_sidecar.spark.connect.master import AttachedMaster
from sparkwright_sidecar.spark.connect.reading import GRPC, MOVABLE_PORTS, SERVICE_ACCOUNT, SERVICE_PORTS, Connect
from sparkwright_sidecar.spark.history.claim import with_claim
from sparkwright_sidecar.spark.history.directory import make_directory
from sparkwright_sidecar.spark.history.event_log import EventLog
from sparkwright_sidecar.spark.inheritance import RESERVED_LABELS, labels_of_no_cluster
from sparkwright_sidecar.spark.longrunning import launch
from sparkwright_sidecar.spark.longrunning.children import Child, child_metadata, digest
from sparkwright_sidecar.spark.longrunning.daemon import probes, timing
from sparkwright_sidecar.spark.longrunning.health import has_ended
from sparkwright_sidecar.spark.names import derived_name
from sparkwright_sidecar.spark.properties import dump_properties
from sparkwright_sidecar.spark.respelling import respelt, without_empty_fields
from sparkwright_sidecar.spark.secret_refs import secret_variables

_ADOPTED = "adopted-"
_NOT_IN_THE_POD = ("suspend", "idleTimeoutSeconds", "restartPolicy")
_PROTOCOLS = {"web-ui": "http", GRPC: "grpc"}

# Not sbin/start-connect-server.sh, which logs its command line and writes to the image. As the container's first
# process the server gets SIGTERM itself, and removes its executors.
_START = (
    f'exec "$home/bin/spark-submit" {launch.PROPERTIES_OPTION} --conf "spark.driver.host=$ip" "$@" '
    "--class org.apache.spark.sql.connect.service.SparkConnectServer spark-internal"
)


def connect_children(
    connect: Connect,
    master: AttachedMaster | None = None,
    server: Json | None = None,
    event_log: EventLog | None = None,
) -> list[Child]:
    """`server` is the pod that runs now. `event_log` is no part of its hash, so it applies from the next pod."""
    conf, master = server_conf(connect), master or AttachedMaster()
    log, _ = fit_event_log(connect, event_log)
    made_from = _made_from(connect, master, is_adopted=server is not None and _is_kubeflows(server))
    return [
        Child(_config_map(connect, conf)),
        Child(_service(connect), ("spec", "server", "service")),
        Child(_pod(connect, conf, master, log, made_from), connect.server.path),
    ]


def needs_pod(children: list[Child], server: Json | None) -> bool:
    """Whether the next step would be to start a server."""
    if server is None or has_ended(server) or "deletionTimestamp" in server["metadata"]:
        return True
    return is_outdated(children, server)


def is_outdated(children: list[Child], server: Json) -> bool:
    declared = next(child.obj for child in children if child.obj["kind"] == "Pod")["metadata"]["annotations"]
    # Kubeflow's pod has no hash.
    return (server["metadata"].get("annotations") or {}).get(labels.SPEC_HASH) not in (None, declared[labels.SPEC_HASH])


def service_name(connect: Connect) -> str:
    return connect.service.get("metadata", {}).get("name") or derived_name(connect.name, "server")


def connect_url(connect: Connect) -> str:
    is_headless = connect.service.get("spec", {}).get("clusterIP") == "None"
    port = (pod_ports(connect) if is_headless else SERVICE_PORTS)[GRPC]
    return f"sc://{service_name(connect)}.{connect.namespace}.svc:{port}"


def _config_map_name(connect: Connect) -> str:
    return derived_name(connect.name, "conf")


def _labels(connect: Connect, *over: dict[str, str]) -> dict[str, str]:
    return labels_of_no_cluster(connect.obj) | {key: value for layer in over for key, value in layer.items()}


def _own_labels(connect: Connect) -> dict[str, str]:
    return {labels.CREATED_BY: "true", labels.CONNECT_NAME: connect.name}


def _selector(connect: Connect) -> dict[str, str]:
    return {
        labels.LAUNCHED_BY: "true",
        labels.CONNECT_NAME: connect.name,
        labels.SPARK_ROLE: "connect-server",
        "spark-version": connect.spec.spark_version,
    }


def pod_ports(connect: Connect) -> dict[str, int]:
    conf = connect.spec.spark_conf or {}
    return SERVICE_PORTS | {name: int(conf[key]) for name, key in MOVABLE_PORTS.items() if key in conf}


def _config_map(connect: Connect, conf: ServerConf) -> Json:
    executor = connect.executor
    own = {key: value for key, value in executor.metadata.get("labels", {}).items() if key not in RESERVED_LABELS}
    template = {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {**executor.metadata, "labels": own},
        "spec": {"enableServiceLinks": False, **executor.spec},
    }
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": child_metadata(connect.obj, _config_map_name(connect), _labels(connect, _own_labels(connect))),
        "data": {
            launch.PROPERTIES_KEY: dump_properties(conf.properties),
            EXECUTOR_TEMPLATE_KEY: json.dumps(template, indent=2, sort_keys=True),
        },
    }


def _service(connect: Connect) -> Json:
    metadata, spec = connect.service.get("metadata", {}), connect.service.get("spec", {})
    node_ports = {port["port"]: port["nodePort"] for port in spec.get("ports", ()) if "nodePort" in port}
    targets = pod_ports(connect)
    ports = [
        {"name": name, "port": port, "targetPort": targets[name], "protocol": "TCP"}
        | {"appProtocol": _PROTOCOLS.get(name, "tcp")}
        | ({"nodePort": node_ports[port]} if port in node_ports else {})
        for name, port in SERVICE_PORTS.items()
    ]
    own = _labels(connect, metadata.get("labels", {}), _own_labels(connect))
    return {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": child_metadata(connect.obj, service_name(connect), own, metadata.get("annotations")),
        "spec": {**spec, "ports": ports, "selector": {**spec.get("selector", {}), **_selector(connect)}},
    }


def _pod(connect: Connect, conf: ServerConf, master: AttachedMaster, log: EventLog | None, made_from: str) -> Json:
    spec, template, ports = connect.spec, connect.server, pod_ports(connect)
    secrets, start = dict(spec.spark_conf_secret_refs or {}), _START
    # On the pod, beside the mounts and variables that they need: a restarted container reads the ConfigMap anew.
    properties: dict[str, str] = {}
    if master.secret:
        secrets["spark.authenticate.secret"], properties["spark.authenticate"] = master.secret, "true"
    if log:
        secrets |= log.secrets
        properties |= log.added_to(conf.properties | conf.expanded, spec.spark_version)
        if log.needs_directory:
            command = make_directory(log.directory, launch.PROPERTIES_FILE, '"$@"')
            start = f"{launch.unexpanded(command)} || true\n{start}"
    options = [word for key, value in properties.items() for word in ("--conf", launch.unexpanded(f"{key}={value}"))]
    expanded = {key: f"SPARKWRIGHT_VALUE_{index}" for index, key in enumerate(sorted(conf.expanded))}
    fixed = {
        **launch.launch_container(secrets),
        "image": connect.server_image,
        "command": ["bash", "-c"],
        "args": [launch.launch_script(start, expanded | secret_variables(secrets)), "server", *options],
        "ports": [{"name": "grpc" if name == GRPC else name, "containerPort": port} for name, port in ports.items()],
    }
    fixed["env"] += [{"name": variable, "value": conf.expanded[key]} for key, variable in expanded.items()]
    readiness = {"tcpSocket": {"port": ports[GRPC]}, **timing(10, 3)}
    account = None if "serviceAccount" in template.spec else (spec.spark_conf or {}).get(SERVICE_ACCOUNT)
    # The kubelet's restarts could be neither counted nor limited.
    restarts = {"restartPolicy": "Never"} if spec.restart_policy else {}
    pod_spec = template.pod_spec(
        defaults={"serviceAccountName": account} if account else {},
        container_defaults={**probes(ports[GRPC]), "readinessProbe": readiness},
        fixed={"volumes": launch.launch_volumes(_config_map_name(connect)), **restarts},
        container_fixed=fixed,
    )
    if log and log.claim:
        pod_spec = with_claim(pod_spec, template.container["name"], log.claim)
    client = {labels.CLUSTER_CLIENT: spec.cluster_name} if spec.cluster_name else {}
    own = _labels(connect, template.metadata.get("labels", {}), client, _selector(connect))
    annotations = {**template.metadata.get("annotations", {}), labels.SPEC_HASH: made_from}
    metadata = child_metadata(connect.obj, server_pod_name(connect.name), own, annotations)
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod_spec}


def _is_kubeflows(server: Json) -> bool:
    return bool((server["metadata"].get("annotations") or {}).get(labels.SPEC_HASH, _ADOPTED).startswith(_ADOPTED))


def _made_from(connect: Connect, master: AttachedMaster, *, is_adopted: bool) -> str:
    """A hash of what the user wrote or asked for, not of the pod, so that an upgrade of ours ends no session."""
    written = {key: value for key, value in connect.spec.to_json().items() if key not in _NOT_IN_THE_POD}
    if connect.spec.restart_policy:
        written["restartPolicy"] = True
    written["server"] = {key: value for key, value in written.get("server", {}).items() if key != "service"}
    given = [master.secret and master.secret.to_json(), master.life, *connect.defaulted]
    if is_adopted:
        # Kubeflow's webhook has respelt the spec, and the first sync without it will undo that.
        return _ADOPTED + digest([without_empty_fields(respelt(written)), *given])
    return digest([written, *given])
