"""The replica counts that depend on what is running: of groups that others scale, and of a master being suspended."""

from collections.abc import Mapping
from dataclasses import replace

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.cluster import ClusterStatus
from sparkwright_sidecar.spark.cluster import naming
from sparkwright_sidecar.spark.cluster.reading import Cluster
from sparkwright_sidecar.spark.longrunning.children import Child
from sparkwright_sidecar.spark.longrunning.health import has_ended
from sparkwright_sidecar.spark.templates import merge

RESUME_REPLICAS = f"{labels.GROUP}/resume-replicas"


def with_live_counts(
    cluster: Cluster, children: list[Child], live: Mapping[str, Json], pods: list[Json]
) -> list[Child]:
    scaled_by_others = {group.name for group in cluster.groups if group.replicas is None and not group.autoscaling}
    adjusted = []
    for child in children:
        change: Json = {}
        if (group := child.obj["metadata"]["labels"].get(labels.WORKER_GROUP)) in scaled_by_others:
            change = _others_count(cluster, group, live.get(child.key))
        elif child.obj["kind"] == "StatefulSet" and cluster.spec.suspend and child.key in live:
            # Decommissioning goes through the master, so it leaves last.
            waits = live[child.key]["spec"]["replicas"] > 0 and _has_workers(live, pods)
            change = {"spec": {"replicas": int(waits)}}
        adjusted.append(replace(child, obj=merge(child.obj, change)))
    return adjusted


def overruled_counts(cluster: Cluster, live: Mapping[str, Json]) -> dict[str, str]:
    """A notice for each group of fixed size that another has scaled. An autoscaler would go on doing so."""
    notices = {}
    for index, group in enumerate(() if cluster.spec.suspend else cluster.groups):
        key = f"Deployment/{naming.worker_workload(cluster.name, group.name)}"
        count = live[key]["spec"]["replicas"] if key in live else group.replicas
        if group.replicas is not None and count != group.replicas == _last_reported(cluster, group.name):
            notices[key] = (
                f"{key} was scaled to {count}, but spec.workerGroups[{index}].replicas is {group.replicas} "
                "and wins; edit that, or leave it out to let an autoscaler decide"
            )
    return notices


def _others_count(cluster: Cluster, group: str, live: Json | None) -> Json:
    """An HPA does not scale up from zero, so the count is noted on suspension and put back on resumption."""
    noted = (live["metadata"].get("annotations") or {}).get(RESUME_REPLICAS, "") if live else ""
    if noted.isascii() and noted.isdigit():
        count = int(noted[:9])
    elif live is None:
        # So that a deleted Deployment returns at the autoscaler's count.
        count = _last_reported(cluster, group) or 1
    elif cluster.spec.suspend:
        count = live["spec"]["replicas"]
    else:
        return {}
    if cluster.spec.suspend:
        return {"metadata": {"annotations": {RESUME_REPLICAS: str(count)}}}
    return {"spec": {"replicas": count}}


def _last_reported(cluster: Cluster, group: str) -> int | None:
    reported = ClusterStatus.read(cluster.obj.get("status")).worker_groups
    return next((each.desired for each in reported if each.name == group), None)


def _has_workers(live: Mapping[str, Json], pods: list[Json]) -> bool:
    return any(obj["kind"] == "Deployment" and obj["spec"]["replicas"] for obj in live.values()) or any(
        labels.WORKER_GROUP in pod["metadata"]["labels"] and not has_ended(pod) for pod in pods
    )
