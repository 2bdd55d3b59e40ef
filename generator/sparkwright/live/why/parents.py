"""The causes that only a cluster or a Connect server can have. No I/O."""

from collections.abc import Iterator

from sparkwright.live.objects import command_for, part, title
from sparkwright.live.why.cause import FINE, Cause
from sparkwright.live.why.facts import Facts
from sparkwright_sidecar.api.base import format_time
from sparkwright_sidecar.api.children import State
from sparkwright_sidecar.api.cluster import ScalingReason
from sparkwright_sidecar.api.conditions import WaitReason
from sparkwright_sidecar.api.connect import COMPLETED, IDLE, RESTART_LIMIT, SERVER_FAILED, Use
from sparkwright_sidecar.spark.cluster.status import MASTER_READY
from sparkwright_sidecar.views.kinds import ClusterView, ConnectView

_ENDINGS = {
    SERVER_FAILED: "Its server has failed, and its restartPolicy allows no restart.",
    RESTART_LIMIT: "Its server has failed more often than its restartPolicy allows.",
    COMPLETED: "Its server has ended without an error, and only the restartPolicy Always restarts such a one.",
}
_HELD_UP: dict[str, tuple[str, str]] = {
    ScalingReason.AT_MAXIMUM: (
        "is at its maximum, and applications ask for more",
        "wait, raise the group's autoscaling.maxReplicas, or give the applications a lower spark.cores.max.",
    ),
    ScalingReason.WORKERS_PENDING: (
        "waits for new workers before it grows further",
        "if this lasts, look at what keeps their pods from starting.",
    ),
    ScalingReason.EXECUTOR_DOES_NOT_FIT: (
        "does not grow for an executor that fits none of its workers",
        "ask for a smaller executor, or give the group larger workers.",
    ),
    ScalingReason.MASTER_UNREADABLE: (
        "holds still, since the operator cannot read the master",
        "let the operator reach the master's UI over plain HTTP with no login; look at NetworkPolicies too.",
    ),
    ScalingReason.MASTER_NOT_ALIVE: (
        "holds still until the master is up and has recovered",
        "if this lasts, read the master's log.",
    ),
    ScalingReason.EDIT_REFUSED: (
        "holds still while the cluster's spec cannot be applied",
        "remove what holds the edit up, or undo the edit.",
    ),
}


def parent_causes(facts: Facts) -> Iterator[Cause]:
    """One that has the reason of the Stalled or the Waiting condition stands for that condition."""
    obj = facts.obj
    if obj.failed_request or obj.is_suspended:
        return  # That is the cause, and the rest of its status may be stale.
    if isinstance(obj, ClusterView):
        yield from _of_workers(obj, is_subject=True)
    elif isinstance(obj, ConnectView):
        causes = list(_of_server(obj))
        causes += _of_its_cluster(obj, facts.cluster) if facts.cluster else ()
        yield from causes or _of_unused_server(obj)


def _of_server(server: ConnectView) -> Iterator[Cause]:
    idle, timeout, logs = server.status.idle, server.spec.get("idleTimeoutSeconds"), command_for("logs", server)
    if (stalled := server.stalled) and stalled.reason in _ENDINGS:
        advice = f"{logs} shows its log. To start it again, correct the spec, or suspend and resume it."
        yield Cause(stalled.reason, _ENDINGS[stalled.reason], [stalled.message], advice)
    if (wait := server.waiting) and wait.reason == WaitReason.RETRY:
        summary = "Its server has ended, and is about to be restarted, as its restartPolicy says."
        yield Cause(wait.reason, summary, [wait.message], f"wait. Until then {logs} shows its log.")
    if idle and idle.since and idle.state == Use.STOPPED and timeout:
        summary = f"It was stopped at {format_time(idle.since)} for want of use, as spec.idleTimeoutSeconds asks."
        yield Cause(IDLE, summary, (), f"{command_for('connect', server)} wakes it.")
    if idle and idle.state == Use.UNREADABLE:
        summary = "The operator cannot read its UI to tell whether it is used, so it will not stop when idle."
        advice = "let the operator reach the server's UI over plain HTTP with no login; look at NetworkPolicies too."
        yield Cause("ServerUnreadable", summary, [idle.message or ""], advice)


def _of_its_cluster(server: ConnectView, cluster: ClusterView) -> Iterator[Cause]:
    """Only while the server goes without: a cluster's trouble may be another application's."""
    awaits_master = server.waiting and server.waiting.reason == WaitReason.CLUSTER_NOT_READY
    running = server.status.executors.get("running", 0)
    if not (awaits_master or (server.state == State.READY and running < _least_executors(server))):
        return
    subject = f"Its cluster, {title(cluster)},"
    if cluster.is_suspended:
        advice = f"{command_for('resume', cluster)} starts it."
        yield Cause(WaitReason.CLUSTER_NOT_READY, f"{subject} is suspended.", (), advice)
    if trouble := cluster.stalled or cluster.waiting:
        evidence, advice = [f"{trouble.reason}: {trouble.message}"], f"ask {command_for('why', cluster)}."
        yield Cause(WaitReason.CLUSTER_NOT_READY, f"{subject} is held up.", evidence, advice)
    if not (awaits_master or cluster.is_suspended):
        causes = _of_workers(cluster, is_subject=False)
        # One executor that runs shows that the server's own fit.
        yield from (each for each in causes if not (running and each.reason == ScalingReason.EXECUTOR_DOES_NOT_FIT))


def _least_executors(server: ConnectView) -> int:
    dynamic, fixed = part(server.spec, "dynamicAllocation"), part(server.spec, "executor")
    count = dynamic.get("minExecutors") if dynamic.get("enabled") else fixed.get("instances")
    return max(count, 1) if isinstance(count, int) else 1


def _of_unused_server(server: ConnectView) -> Iterator[Cause]:
    """Why it has not stopped yet."""
    idle, timeout = server.status.idle, server.spec.get("idleTimeoutSeconds")
    if not (idle and idle.since and timeout and server.state == State.READY and server.is_observed):
        return
    since = format_time(idle.since)
    if idle.state == Use.UNUSED:
        yield Cause(FINE, f"Nothing is wrong with it. Unused since {since}, it stops after {timeout} s.")
    elif idle.state == Use.IN_USE:
        summary = (
            f"Nothing is wrong with it. It has had a session or a job since {since}, so it does not stop. "
            "The session of a client that has left without spark.stop() lasts an hour by default."
        )
        yield Cause(FINE, summary)


def _of_workers(cluster: ClusterView, *, is_subject: bool) -> Iterator[Cause]:
    status, subject = cluster.status, "It" if is_subject else f"Its cluster, {title(cluster)},"
    scaled = {group.name: group.autoscaling for group in status.worker_groups if group.autoscaling}
    held_up = {name: its for name, its in scaled.items() if its.reason in _HELD_UP}
    for name, its in held_up.items():
        what, advice = _HELD_UP[its.reason]
        yield Cause(its.reason, f"The worker group {name} of {title(cluster)} {what}.", [its.message], advice)
    if status.ready_workers or held_up or not status.true_condition(MASTER_READY):
        return
    if status.desired_workers:
        # Of the cluster itself, its pods and conditions say more.
        if not is_subject:
            summary = f"{subject} has no worker that is ready yet, so no executor can start."
            yield Cause("NoWorkers", summary, (), f"if this lasts, ask {command_for('why', cluster)}.")
    elif scaled:
        summary = f"{subject} has no workers, since autoscaling has found no work for any."
        evidence = [f"{name}: {its.message}" for name, its in scaled.items() if its.message]
        yield Cause("ScaledToZero", summary, evidence, "nothing. Workers start when an application asks for cores.")
    else:
        advice = "give one of the cluster's workerGroups `replicas` or `autoscaling`, or look at its HPA or KEDA."
        yield Cause("NoWorkers", f"{subject} has no workers, so no executor can start.", (), advice)
