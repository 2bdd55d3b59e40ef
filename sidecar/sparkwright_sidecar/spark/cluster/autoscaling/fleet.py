"""One autoscaled group as it stands: its Deployment, and each pod with what the master says of it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.cluster import Autoscaling, AutoscalingStatus, ClusterStatus
from sparkwright_sidecar.api.kinds import controller_of
from sparkwright_sidecar.api.status import usable_time
from sparkwright_sidecar.spark.cluster import naming
from sparkwright_sidecar.spark.cluster.autoscaling.pages import ALIVE, DECOMMISSIONED, MasterState, Worker, address
from sparkwright_sidecar.spark.cluster.conf import SHUFFLE_SERVICE, daemon_conf
from sparkwright_sidecar.spark.cluster.reading import Cluster, Group
from sparkwright_sidecar.spark.longrunning import health


@dataclass(frozen=True)
class Member:
    pod: Json
    worker: Worker | None
    """None unless it is registered."""
    serves_shuffle: bool

    @property
    def uid(self) -> str:
        return str(self.pod["metadata"]["uid"])

    @property
    def is_ready(self) -> bool:
        return health.is_ready(self.pod)

    @property
    def is_alive(self) -> bool:
        return self.worker is not None and self.worker.state == ALIVE

    @property
    def is_busy(self) -> bool:
        return self.serves_shuffle or (self.worker is not None and self.worker.coresused > 0)

    @property
    def marked_at(self) -> datetime | None:
        return noted_time(self.pod, naming.DRAIN)


@dataclass(frozen=True)
class Fleet:
    group: Group
    bounds: Autoscaling
    key: str
    """Of the Deployment, as Kind/name."""
    deployment: Json | None
    count: int
    members: list[Member]
    reported: AutoscalingStatus

    @property
    def name(self) -> str:
        return self.group.name

    @property
    def alive(self) -> int:
        return sum(member.is_alive for member in self.members)

    @property
    def hosts(self) -> set[str]:
        return {address(member.worker.host) for member in self.members if member.worker}

    @property
    def has_unused_worker(self) -> bool:
        """Of the size that a new one would have."""
        unused = (ALIVE, 0, self.group.size.cores, self.group.size.memory_mib)
        workers = filter(None, (member.worker for member in self.members))
        return any((each.state, each.coresused, each.cores, each.memory) == unused for each in workers)

    @property
    def is_settled(self) -> bool:
        """One ReplicaSet has all the pods, and is not removing any. Only then does a lower count hit those we mean."""
        if self.deployment is None:
            return False
        status = self.deployment.get("status") or {}
        is_observed = status.get("observedGeneration", 0) >= self.deployment["metadata"]["generation"]
        is_current = status.get("updatedReplicas", 0) == status.get("replicas", 0) == len(self.members)
        return is_observed and is_current and len(self.members) <= self.count

    @property
    def trouble(self) -> str | None:
        pods = (member.pod for member in self.members)
        obstacle = health.first_trouble(pods) or health.refused_pods(self.deployment or {})
        return obstacle.message if obstacle else None


def fleets_of(cluster: Cluster, live: Mapping[str, Json], pods: list[Json], master: MasterState | None) -> list[Fleet]:
    status = ClusterStatus.read(cluster.obj.get("status"))
    is_edited = status.observed_generation != cluster.obj["metadata"]["generation"]
    stored = {each.name: each for each in status.worker_groups}
    registered = [each for each in (master.workers if master else ()) if each.state in (ALIVE, DECOMMISSIONED)]
    # Until the master misses a worker, its successor at that address is listed too. The one at work counts.
    workers = {address(each.host): each for each in sorted(registered, key=lambda w: (w.coresused, w.state == ALIVE))}
    has_service = daemon_conf(cluster.spec, naming.WORKER).is_on(SHUFFLE_SERVICE)
    claims = master.claims if master and has_service else ()
    shuffle_hosts = {host for claim in claims for host in claim.hosts}
    may_be_anywhere = not all(claim.has_all_hosts for claim in claims)

    def member(pod: Json) -> Member:
        host = pod["status"].get("podIP", "")
        return Member(pod, workers.get(host), host in shuffle_hosts or (may_be_anywhere and host in workers))

    fleets = []
    for group in cluster.groups:
        if group.autoscaling is None:
            continue
        name, before = naming.worker_workload(cluster.name, group.name), stored.get(group.name)
        deployment = live.get(key := f"Deployment/{name}")
        count = deployment["spec"]["replicas"] if deployment else 0
        if deployment is None and before:
            count = min(before.desired, group.autoscaling.max_replicas)
        reported = (before and before.autoscaling) or AutoscalingStatus()
        if is_edited:
            reported = reported.model_copy(update={"unfit_applications": {}})
        members = [member(pod) for pod in pods if _is_member(pod, name)]
        fleets.append(Fleet(group, group.autoscaling, key, deployment, count, members, reported))
    return fleets


def _is_member(pod: Json, deployment: str) -> bool:
    """As its ReplicaSet counts them."""
    metadata, owner = pod["metadata"], controller_of(pod) or {}
    replica_set = f"{deployment}-{metadata['labels'].get('pod-template-hash')}"
    is_ours = labels.WORKER_GROUP in metadata["labels"] and owner.get("name") == replica_set
    return is_ours and not (health.has_ended(pod) or "deletionTimestamp" in metadata)


def noted(obj: Json | None, annotation: str) -> str:
    return str((obj["metadata"].get("annotations") or {}).get(annotation, "")) if obj else ""


def noted_time(obj: Json | None, annotation: str) -> datetime | None:
    with suppress(ValueError):
        return usable_time(noted(obj, annotation))
    return None
