"""A SparkCluster's status, from its workloads and pods. A worker's pod is ready once it has registered."""

from collections.abc import Mapping
from datetime import datetime

from sparkwright_sidecar.api import conditions, labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.children import SCALING_LIMITED, State
from sparkwright_sidecar.api.cluster import AutoscalingStatus, ClusterStatus, ScalingReason, WorkerGroupStatus
from sparkwright_sidecar.api.conditions import Report
from sparkwright_sidecar.spark.cluster import naming
from sparkwright_sidecar.spark.cluster.objects import ui_address
from sparkwright_sidecar.spark.cluster.reading import Cluster
from sparkwright_sidecar.spark.longrunning import health
from sparkwright_sidecar.spark.longrunning.children import WORKLOADS
from sparkwright_sidecar.spark.longrunning.health import APPLYING, Obstacle, Outcome, has_ended, is_ready, unready_state

MASTER_READY = "MasterReady"


def cluster_status(
    cluster: Cluster | None,
    pods: list[Json],
    obj: Json,
    outcome: Outcome,
    now: datetime,
    autoscaling: Mapping[str, AutoscalingStatus] | None = None,
) -> ClusterStatus:
    """`cluster` is None if the spec is invalid; what was last declared is then still counted."""
    status, generation = ClusterStatus.read(obj.get("status")), obj["metadata"]["generation"]
    if cluster and outcome.is_applied:
        _describe(status, cluster, autoscaling or {})
    elif outcome.obstacle and outcome.obstacle is not APPLYING:
        _hold(status, outcome.obstacle)
    for group in status.worker_groups:
        deployment = outcome.children.get(f"Deployment/{group.deployment_name}") or {}
        counts = deployment.get("status") or {}
        group.desired = deployment["spec"]["replicas"] if deployment else group.desired
        group.ready, group.updated = counts.get("readyReplicas", 0), counts.get("updatedReplicas", 0)
    status.desired_workers = sum(group.desired for group in status.worker_groups)
    status.ready_workers = sum(group.ready for group in status.worker_groups)
    has_master = any(pod["metadata"]["labels"][labels.SPARK_ROLE] == naming.MASTER and is_ready(pod) for pod in pods)
    state, reports = _judge(obj, status, outcome, pods, has_master=has_master)
    reports.append(Report(MASTER_READY, has_master, "MasterPodReady" if has_master else "MasterPodNotReady"))
    reports += _scaling_limited(status) if has_master else []
    status.state, status.conditions = state.value, conditions.stamp(reports, status, generation, now)
    status.observed_generation, status.children = generation, outcome.hashes
    return status


def _describe(status: ClusterStatus, cluster: Cluster, autoscaling: Mapping[str, AutoscalingStatus]) -> None:
    status.master_url, status.ui_address = naming.master_url(cluster.name, cluster.namespace), ui_address(cluster)
    status.worker_groups = [
        WorkerGroupStatus(
            name=group.name,
            deployment_name=naming.worker_workload(cluster.name, group.name),
            cores=group.size.cores,
            memory=f"{group.size.memory_mib}Mi",
            desired=group.replicas or 0,
            autoscaling=autoscaling.get(group.name),
        )
        for group in cluster.groups
    ]


def _hold(status: ClusterStatus, obstacle: Obstacle) -> None:
    for scaling in filter(None, (group.autoscaling for group in status.worker_groups)):
        scaling.reason = ScalingReason.EDIT_REFUSED.value
        scaling.message = f"The spec cannot be applied ({obstacle.reason}), so the number of workers is held"


def _scaling_limited(status: ClusterStatus) -> list[Report]:
    for group in status.worker_groups:
        if (scaling := group.autoscaling) and scaling.is_held_up:
            return [Report(SCALING_LIMITED, True, scaling.reason, f"Group {group.name}: {scaling.message}")]
    return []


def _is_rolled_out(workload: Json, obj: Json, status: ClusterStatus) -> bool:
    """To scale is an autoscaled group's daily work, and no reason for Argo CD or Flux to wait."""
    name, counts = workload["metadata"]["name"], workload.get("status") or {}
    scaling = next((group.autoscaling for group in status.worker_groups if group.deployment_name == name), None)
    if scaling is None:
        return health.is_rolled_out(workload)
    was_ready = status.state == State.READY and status.observed_generation == obj["metadata"]["generation"]
    is_observed = was_ready or counts.get("observedGeneration", 0) >= workload["metadata"]["generation"]
    is_current = counts.get("updatedReplicas", 0) == counts.get("replicas", 0)
    return is_observed and is_current and bool(counts.get("readyReplicas", 0) >= scaling.min_replicas)


def _judge(
    obj: Json, status: ClusterStatus, outcome: Outcome, pods: list[Json], *, has_master: bool
) -> tuple[State, list[Report]]:
    if outcome.obstacle:
        return unready_state(status.state, outcome.obstacle), outcome.obstacle.reports()
    workloads = [child for child in outcome.children.values() if child["kind"] in WORKLOADS]
    if obj["spec"].get("suspend"):
        left = sum(not has_ended(pod) for pod in pods)
        if left or any(workload["spec"]["replicas"] for workload in workloads):
            return State.SUSPENDING, conditions.in_progress("Suspending", f"Pods left to stop: {left}")
        # Ready, or a sync that suspends a cluster would wait until it timed out.
        return State.SUSPENDED, conditions.ready("Suspended", "The cluster is scaled to zero")

    summary = f"{status.ready_workers} of {status.desired_workers} workers are ready"
    rolling = sorted(each["metadata"]["name"] for each in workloads if not _is_rolled_out(each, obj, status))
    if has_master and not rolling:
        return State.READY, conditions.ready("ClusterReady", summary)
    if trouble := health.first_trouble(pods) or next(filter(None, map(health.refused_pods, workloads)), None):
        return unready_state(status.state), trouble.reports()
    if has_master:
        return unready_state(status.state), conditions.in_progress(
            "RollingOut", f"{summary}; waiting for {', '.join(rolling)}"
        )
    message = "The master is not ready"
    if not any(pod["metadata"]["labels"][labels.SPARK_ROLE] == naming.MASTER for pod in pods):
        message = (
            f"The master has no pod; see the events of StatefulSet {naming.master_workload(obj['metadata']['name'])}"
        )
    return unready_state(status.state), conditions.in_progress("MasterStarting", message)
