"""What a decision becomes: a count on the Deployment, marks on the pods, and a part of the status."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json, format_time
from sparkwright_sidecar.api.cluster import AutoscalingStatus
from sparkwright_sidecar.spark.cluster import naming
from sparkwright_sidecar.spark.cluster.autoscaling.decide import Scaling
from sparkwright_sidecar.spark.cluster.autoscaling.fleet import noted, noted_time

_DELETION_COST = "controller.kubernetes.io/pod-deletion-cost"
_LOWEST_COST = str(-(2**31) + 1)


def deployment_change(scaling: Scaling, now: datetime) -> Json:
    annotations = {naming.SCALED_TO: str(scaling.count)}
    if at := _scaled_at(scaling, now):
        annotations[naming.SCALED_AT] = format_time(at)
    return {"metadata": {"annotations": annotations}, "spec": {"replicas": scaling.count}}


def pod_annotations(scaling: Scaling, now: datetime) -> Iterator[tuple[Json, Json]]:
    """Each pod whose mark changes, with the annotations to merge."""
    leaving = {member.uid for member in scaling.leaving}
    own_cost = scaling.fleet.group.template.metadata.get("annotations", {}).get(_DELETION_COST)
    for member in scaling.fleet.members:
        if member.uid in leaving and not member.marked_at:
            yield member.pod, {naming.DRAIN: format_time(now), _DELETION_COST: _LOWEST_COST}
        elif member.uid not in leaving and noted(member.pod, naming.DRAIN):
            yield member.pod, {naming.DRAIN: None, _DELETION_COST: own_cost}


def unmarking(live: Mapping[str, Json], pods: list[Json]) -> Iterator[tuple[Json, Json]]:
    """For while no count can be written: a marked worker would stop, and never be removed. It needs no valid spec."""
    for pod in (pod for pod in pods if noted(pod, naming.DRAIN)):
        own = pod["metadata"]["labels"]
        name = naming.worker_workload(own[labels.CLUSTER_NAME], own.get(labels.WORKER_GROUP, ""))
        if not (deployment := live.get(f"Deployment/{name}")):
            continue
        # If the count is lowered already, only the marks keep the ReplicaSet from taking a busy worker.
        if (deployment.get("status") or {}).get("updatedReplicas", 0) <= deployment["spec"]["replicas"]:
            own_cost = noted(deployment["spec"]["template"], _DELETION_COST) or None
            yield pod, {naming.DRAIN: None, _DELETION_COST: own_cost}


def foreign_scaling(scaling: Scaling) -> str | None:
    """Its count is not undone at once, since the workers that it added may be busy already."""
    fleet = scaling.fleet
    if noted(fleet.deployment, naming.SCALED_TO) in ("", str(fleet.count)):
        return None
    return (
        f"{fleet.key} was scaled to {fleet.count} by another, but the group has `autoscaling`, which goes on from "
        "there; remove that or the other autoscaler, which would stop busy workers"
    )


def status_of(scaling: Scaling, now: datetime) -> AutoscalingStatus:
    return AutoscalingStatus(
        min_replicas=scaling.fleet.bounds.min_replicas,
        max_replicas=scaling.fleet.bounds.max_replicas,
        reason=str(scaling.reason),
        message=scaling.message,
        last_scale_time=_scaled_at(scaling, now),
        unfit_applications=dict(scaling.unfit),
    )


def _scaled_at(scaling: Scaling, now: datetime) -> datetime | None:
    fleet = scaling.fleet
    return now if scaling.count != fleet.count else noted_time(fleet.deployment, naming.SCALED_AT)
