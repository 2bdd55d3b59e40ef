"""Every object that a SparkCluster becomes, in the order in which they are written."""

from collections.abc import Iterator

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.cluster import Ingress, NetworkPolicy
from sparkwright_sidecar.spark.cluster import naming, workloads
from sparkwright_sidecar.spark.cluster.conf import daemon_conf
from sparkwright_sidecar.spark.cluster.reading import Cluster
from sparkwright_sidecar.spark.longrunning import ui
from sparkwright_sidecar.spark.longrunning.children import Child, child_metadata
from sparkwright_sidecar.spark.longrunning.launch import PROPERTIES_KEY
from sparkwright_sidecar.spark.properties import dump_properties

_NETWORKING = "networking.k8s.io/v1"
_OPERATOR_LABELS = {"app.kubernetes.io/component": "reconciler"}


def cluster_children(cluster: Cluster, operator_namespace: str | None = None) -> list[Child]:
    return list(_children(cluster, operator_namespace))


def ui_address(cluster: Cluster) -> str:
    return ui.address(cluster.spec.ingress, naming.ui(cluster.name), cluster.namespace, naming.UI_PORT)


def _children(cluster: Cluster, operator_namespace: str | None) -> Iterator[Child]:
    spec, name = cluster.spec, cluster.name
    confs = {role: daemon_conf(spec, role) for role in (naming.MASTER, naming.WORKER)}
    ports, selector = workloads.master_ports(confs[naming.MASTER]), naming.master_selector(name)

    if spec.network_policy and spec.network_policy.enabled:
        policy = _network_policy(cluster, spec.network_policy, ports["web-ui"], operator_namespace)
        yield Child(policy, ("spec", "networkPolicy"))
    for role, conf in confs.items():
        data = {PROPERTIES_KEY: dump_properties(conf.properties | (conf.metrics if role == naming.MASTER else {}))}
        yield Child(
            _object(cluster, "v1", "ConfigMap", naming.config_map(name, role), data=data), ("spec", "sparkConf")
        )
    if (recovery := cluster.recovery) and not recovery.claim_name:
        claim: Json = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": recovery.size or "1Gi"}}}
        if recovery.storage_class_name is not None:
            claim["storageClassName"] = recovery.storage_class_name
        obj = _object(cluster, "v1", "PersistentVolumeClaim", naming.recovery_claim(name), spec=claim)
        yield Child(obj, ("spec", "master", "recovery"))

    headless = {
        "clusterIP": "None",
        # A recovering master needs its workers to reach it before it is ready.
        "publishNotReadyAddresses": True,
        "selector": selector,
        "ports": [{"name": each, "port": port} for each, port in ports.items()],
    }
    yield Child(_object(cluster, "v1", "Service", naming.master_service(name), spec=headless))
    ui_service = ui.service_spec(selector, naming.UI_PORT, ports["web-ui"])
    yield Child(_object(cluster, "v1", "Service", naming.ui(name), spec=ui_service))

    yield Child(workloads.master_stateful_set(cluster, confs[naming.MASTER]), cluster.master.template.path)
    for group in cluster.groups:
        yield Child(workloads.worker_deployment(cluster, group, confs[naming.WORKER]), group.template.path)
    if spec.ingress:
        yield Child(_ingress(cluster, spec.ingress), ("spec", "ingress"))


def _object(cluster: Cluster, api: str, kind: str, name: str, annotations: Json | None = None, **body: Json) -> Json:
    metadata = child_metadata(cluster.obj, name, workloads.object_labels(cluster), annotations)
    return {"apiVersion": api, "kind": kind, "metadata": metadata, **body}


def _network_policy(cluster: Cluster, policy: NetworkPolicy, ui_port: int, operator_namespace: str | None) -> Json:
    members = {"matchLabels": {labels.CLUSTER_NAME: cluster.name}}
    clients = {"matchLabels": {labels.CLUSTER_CLIENT: cluster.name}}
    # Every port, since executors listen on random ones.
    rules: list[Json] = [{"from": [{"podSelector": members}, {"podSelector": clients}, *(policy.clients or ())]}]
    ui_clients = list(policy.ui_clients or ())
    if cluster.is_autoscaled and operator_namespace:
        namespace = {"matchLabels": {"kubernetes.io/metadata.name": operator_namespace}}
        ui_clients.append({"namespaceSelector": namespace, "podSelector": {"matchLabels": _OPERATOR_LABELS}})
    if ui_clients:
        rules.append({"from": ui_clients, "ports": [{"port": ui_port, "protocol": "TCP"}]})
    spec = {"podSelector": members, "policyTypes": ["Ingress"], "ingress": rules}
    return _object(cluster, _NETWORKING, "NetworkPolicy", naming.network_policy(cluster.name), spec=spec)


def _ingress(cluster: Cluster, ingress: Ingress) -> Json:
    name = naming.ui(cluster.name)
    return _object(cluster, _NETWORKING, "Ingress", name, ingress.annotations, spec=ui.ingress_spec(ingress, name))
