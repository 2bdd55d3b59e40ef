"""Reading a SparkCluster: its mistakes repaired, its fields checked, its images and sizes worked out."""

from collections.abc import Iterator
from dataclasses import dataclass

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.cluster import Autoscaling, ClusterSpec, Recovery, WorkerGroup
from sparkwright_sidecar.api.kinds import CLUSTER
from sparkwright_sidecar.api.problems import FieldPath, InvalidSpec, Problem
from sparkwright_sidecar.api.settings import JobDefaults, Settings
from sparkwright_sidecar.spark import names
from sparkwright_sidecar.spark.cluster.conf import DECOMMISSION, IMAGE, check_conf, daemon_conf
from sparkwright_sidecar.spark.cluster.naming import MASTER, WORKER
from sparkwright_sidecar.spark.cluster.worker_size import WorkerSize, worker_size
from sparkwright_sidecar.spark.longrunning import pods, ui
from sparkwright_sidecar.spark.longrunning.daemon import Daemon, check_daemon
from sparkwright_sidecar.spark.longrunning.defaults import defaults_for, with_defaults
from sparkwright_sidecar.spark.longrunning.pods import Template
from sparkwright_sidecar.spark.longrunning.reading import Parent, only_warnings, read_spec
from sparkwright_sidecar.spark.longrunning.template_repair import rename_only_container, with_repaired_template
from sparkwright_sidecar.spark.sizes import parse_quantity

MASTER_CONTAINERS = ("spark-master", "master")
WORKER_CONTAINERS = ("spark-worker", "worker")
WORK_VOLUME = "spark-work"
RECOVERY_VOLUME = "spark-recovery"
OWN_LABELS = frozenset({labels.CLUSTER_NAME, labels.WORKER_GROUP, labels.SPARK_ROLE})

_OVERRULED_ENV = frozenset(
    {
        "SPARK_MASTER_HOST",
        "SPARK_MASTER_PORT",
        "SPARK_MASTER_WEBUI_PORT",
        "SPARK_WORKER_PORT",
        "SPARK_WORKER_WEBUI_PORT",
    }
)
_SIZE_ENV = frozenset({"SPARK_WORKER_CORES", "SPARK_WORKER_MEMORY"})
_PEER_FIELDS = frozenset({"podSelector", "namespaceSelector", "ipBlock"})


@dataclass(frozen=True)
class Group(Daemon):
    name: str
    replicas: int | None
    size: WorkerSize
    autoscaling: Autoscaling | None = None


@dataclass(frozen=True)
class Cluster(Parent):
    spec: ClusterSpec
    master: Daemon
    groups: list[Group]

    @property
    def recovery(self) -> Recovery | None:
        return self.spec.master.recovery if self.spec.master else None

    @property
    def is_autoscaled(self) -> bool:
        return any(group.autoscaling for group in self.groups)


def read_cluster(obj: Json, settings: Settings | None = None) -> Cluster:
    """Raises InvalidSpec, which holds the warnings as well."""
    spec, problems = read_spec(ClusterSpec, obj, _repaired)
    problems += [*pods.check_version(spec.spark_version), *check_conf(spec), *_check_recovery(spec)]
    problems += _check_access(spec)

    template = spec.master.template if spec.master else None
    volumes = [RECOVERY_VOLUME] if spec.master and spec.master.recovery else []
    defaults = defaults_for(CLUSTER, obj, settings)
    master_pod = Template.read(template, ("spec", "master", "template"), MASTER_CONTAINERS)
    master = _daemon(spec, master_pod, defaults, problems, *volumes)
    groups = list(_groups(spec, defaults, problems))
    return Cluster(obj, only_warnings(problems, obj), spec, master, groups)


def _repaired(spec: Json, problems: list[Problem]) -> Json:
    spec = {**spec, "master": with_repaired_template(spec.get("master"), ("spec", "master"), problems)}
    if isinstance(groups := spec.get("workerGroups"), list):
        spec["workerGroups"] = []
        for index, written in enumerate(groups):
            path = ("spec", "workerGroups", index)
            group = with_repaired_template(written, path, problems)
            rename_only_container(group, MASTER_CONTAINERS[0], WORKER_CONTAINERS[0], path, problems)
            spec["workerGroups"].append(group)
    return spec


def _daemon(
    spec: ClusterSpec, template: Template, defaults: JobDefaults, problems: list[Problem], *our_volumes: str
) -> Daemon:
    images = (spec.image, (spec.spark_conf or {}).get(IMAGE), defaults.field_or_property("image"))
    image = pods.choose_image(template, *images, version=spec.spark_version)
    problems += check_daemon(template, image, OWN_LABELS, our_volumes)
    for index, variable in enumerate(template.container.get("env", ())):
        if variable["name"] in _OVERRULED_ENV or (variable["name"] in _SIZE_ENV and "valueFrom" in variable):
            message = f"{variable['name']} has no effect, since the operator passes that setting itself; remove it"
            problems.append(Problem((*template.container_path, "env", index), message, "warning"))
    return Daemon(with_defaults(template, defaults), image or "")


def _groups(spec: ClusterSpec, defaults: JobDefaults, problems: list[Problem]) -> Iterator[Group]:
    if not spec.worker_groups:
        message = "there is none, so the cluster can run nothing; add one such as `- {name: main, replicas: 2}`"
        problems.append(Problem(("spec", "workerGroups"), message, "warning"))
    first_use: dict[str, int] = {}
    for index, group in enumerate(spec.worker_groups or ()):
        path = ("spec", "workerGroups", index)
        if not names.is_dns_label(group.name):
            problems.append(Problem((*path, "name"), f"{group.name[:80]!r} must be {names.DNS_LABEL_RULE}"))
        elif (first := first_use.setdefault(group.name, index)) != index:
            message = f"{group.name!r} is already used by spec.workerGroups[{first}]; give each group its own name"
            problems.append(Problem((*path, "name"), message))
        problems += _check_autoscaling(spec, group, path)
        template = Template.read(group.template, (*path, "template"), WORKER_CONTAINERS)
        daemon = _daemon(spec, template, defaults, problems, WORK_VOLUME)
        try:
            size = worker_size(group, template, path, problems)
            yield Group(daemon.template, daemon.image, group.name, group.replicas, size, group.autoscaling)
        except InvalidSpec as error:
            problems += error.problems


def _check_autoscaling(spec: ClusterSpec, group: WorkerGroup, path: FieldPath) -> Iterator[Problem]:
    if not (bounds := group.autoscaling):
        return
    if group.replicas is not None:
        yield Problem((*path, "replicas"), "cannot be set beside autoscaling; remove it, and use minReplicas")
    path = (*path, "autoscaling")
    if bounds.min_replicas > bounds.max_replicas:
        yield Problem((*path, "minReplicas"), f"is above maxReplicas, {bounds.max_replicas}; lower it")
    if not daemon_conf(spec, WORKER).is_on(DECOMMISSION):
        yield Problem(path, f"drains a worker by decommissioning it; remove {DECOMMISSION} from spec.sparkConf")
    if ui.is_guarded(daemon_conf(spec, MASTER).properties, "standalone"):
        message = "reads the master's UI over plain HTTP, which spark.ui.filters or spark.ssl.enabled prevents"
        yield Problem(path, f"{message}; guard the UI with spec.networkPolicy instead, or remove autoscaling")


def _check_recovery(spec: ClusterSpec) -> Iterator[Problem]:
    if not (recovery := spec.master and spec.master.recovery):
        return
    path = ("spec", "master", "recovery")
    if recovery.claim_name is not None:
        if recovery.size or recovery.storage_class_name:
            yield Problem((*path, "claimName"), "names a claim of your own, so remove size and storageClassName")
        elif not names.is_dns_subdomain(recovery.claim_name):
            yield Problem((*path, "claimName"), f"must be {names.DNS_SUBDOMAIN_RULE}")
    try:
        if parse_quantity(recovery.size or 1) <= 0:
            yield Problem((*path, "size"), "must be above zero, such as 1Gi")
    except ValueError as error:
        yield Problem((*path, "size"), str(error))


def _check_access(spec: ClusterSpec) -> Iterator[Problem]:
    policy, path = spec.network_policy, ("spec", "networkPolicy")
    yield from ui.check_ingress(spec.ingress)
    if spec.ingress and policy and policy.enabled and not (policy.ui_clients or policy.clients):
        yield Problem(path, "shuts the Ingress out; admit its controller under uiClients", "warning")
    for field, peers in (("clients", policy.clients), ("uiClients", policy.ui_clients)) if policy else ():
        if peers and policy and not policy.enabled:
            yield Problem((*path, field), "has no effect without `enabled: true`", "warning")
        for index, peer in enumerate(peers or ()):
            yield from _check_peer(peer, (*path, field, index))


def _check_peer(peer: Json, path: FieldPath) -> Iterator[Problem]:
    if not peer or peer.keys() - _PEER_FIELDS:
        yield Problem(path, "must be a NetworkPolicy peer: podSelector, namespaceSelector or both, or else ipBlock")
    for field in ("podSelector", "namespaceSelector"):
        # The API server would drop a stray key, and the empty selector that remains admits everyone.
        selector = peer.get(field, {})
        if not isinstance(selector, dict) or selector.keys() - {"matchLabels", "matchExpressions"}:
            yield Problem((*path, field), "must be a label selector: put the labels under matchLabels")
