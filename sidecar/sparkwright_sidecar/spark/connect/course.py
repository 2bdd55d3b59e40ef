"""Whether a server should run: suspension, the idle stop and `restartPolicy`.

A stop or a restart is first stored in the status, and only a later reconcile deletes the pod. So a crash between the
two neither starts an idle server again nor loses count of a restart.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sparkwright_sidecar.api import conditions, labels
from sparkwright_sidecar.api.base import Json, format_time
from sparkwright_sidecar.api.children import State
from sparkwright_sidecar.api.conditions import Report, WaitReason
from sparkwright_sidecar.api.connect import (
    COMPLETED,
    IDLE,
    RESTART_LIMIT,
    SERVER_FAILED,
    ConnectStatus,
    PendingRestart,
    ServerRestartPolicy,
    Use,
)
from sparkwright_sidecar.spark.connect.idle import Sighting, next_idle
from sparkwright_sidecar.spark.connect.reading import Connect
from sparkwright_sidecar.spark.longrunning.health import Obstacle, has_ended, unready_state


@dataclass(frozen=True)
class Course:
    record: ConnectStatus
    """A draft of the status, with the idle clock and the restarts brought up to date."""
    verdict: tuple[str, list[Report]] | None = None
    """The state and the conditions, unless they follow from the pod."""
    removes_pod: bool = False
    spares_pod: bool = False
    """It has ended, and stays for its log."""
    until: datetime | None = None


def wake_token(obj: Json) -> str:
    return str((obj["metadata"].get("annotations") or {}).get(labels.WAKE, ""))


def set_course(
    connect: Connect, server: Json | None, seen: Sighting | None, now: datetime, *, is_outdated: bool, pods: int
) -> Course:
    """`is_outdated`: the server was made from another spec. `pods` counts those that have yet to stop."""
    spec, stored = connect.spec, ConnectStatus.read(connect.obj.get("status"))
    record, was_stopped = stored.draft(), stored.idle is not None and stored.idle.state == Use.STOPPED
    # A sync may remove the annotation, and that asks for nothing.
    if (token := wake_token(connect.obj)) and token != stored.wake_token:
        record.wake_token, record.idle = token, None
    if was_stopped or stored.observed_generation != connect.obj["metadata"]["generation"]:
        record.restart_attempts = None
    if (restart := record.pending_restart) and not (server and server["metadata"]["uid"] == restart.pod_uid):
        record.pending_restart, record.last_restart_time = None, now

    if spec.suspend:
        record.idle = record.pending_restart = None
        if pods:
            verdict = State.SUSPENDING, conditions.in_progress("Suspending", f"Pods left to stop: {pods}")
        else:
            # Ready, or a sync that suspends a server would wait until it timed out.
            verdict = State.SUSPENDED, conditions.ready("Suspended", "The server is stopped")
        return Course(record, verdict, removes_pod=True)

    timeout = spec.idle_timeout_seconds
    record.idle = next_idle(record.idle, timeout, server, seen, now) if timeout else None
    if record.idle and record.idle.state == Use.STOPPED:
        idle = IDLE, conditions.ready(IDLE, "The server is stopped for want of use; `sparkwright connect` wakes it")
        return Course(record, idle, removes_pod=was_stopped, until=None if was_stopped else now)

    # A pod that someone deletes ends with an error too, but has not failed.
    if spec.restart_policy and server and not is_outdated and "deletionTimestamp" not in server["metadata"]:
        has_failed, how = _ending(server, connect.server.container["name"])
        if how:
            return _after_ending(record, spec.restart_policy, server, how, now, has_failed=has_failed)
    return Course(record)


def _ending(pod: Json, container: str) -> tuple[bool, str]:
    """Whether it has failed, and how it has ended, if it has. Other containers may keep the pod running."""
    status, name = pod.get("status") or {}, pod["metadata"]["name"]
    states = {each["name"]: each.get("state") or {} for each in conditions.container_statuses(status)}
    end = states.get(container, {}).get("terminated")
    if status.get("phase") == "Failed" and status.get("reason"):
        return True, f"Pod {name} has ended with {status['reason']}"
    # Otherwise the kubelet is about to start the container again.
    if end and (has_ended(pod) or pod["spec"].get("restartPolicy") == "Never"):
        return end["exitCode"] != 0, f"Pod {name} has ended with {end.get('reason')}, exit code {end['exitCode']}"
    return status.get("phase") == "Failed", f"Pod {name} has ended before Spark started" if has_ended(pod) else ""


def _after_ending(
    record: ConnectStatus, policy: ServerRestartPolicy, pod: Json, how: str, now: datetime, *, has_failed: bool
) -> Course:
    def final(state: str, reason: str, why: str) -> Course:
        record.pending_restart = None
        return Course(record, (state, conditions.stalled(reason, f"{how}, and {why}")), spares_pod=True)

    if not has_failed and policy.when != "Always":
        return final(COMPLETED, COMPLETED, f"restartPolicy is {policy.when}")
    if policy.when == "Never":
        return final(State.FAILED, SERVER_FAILED, "restartPolicy is Never")
    due = record.pending_restart.time if record.pending_restart else None
    if due is None:
        used = record.restart_attempts or 0
        if policy.when == "OnFailure" and used >= policy.retries:
            return final(State.FAILED, RESTART_LIMIT, f"no retry is left: onFailureRetries is {policy.retries}")
        record.restart_attempts = used + 1
    # An edit may have shortened the interval.
    latest = now + timedelta(seconds=policy.interval_seconds)
    is_due, due = due is not None and due <= now, min(due or latest, latest)
    record.pending_restart = PendingRestart(pod_uid=pod["metadata"]["uid"], time=due)
    wait = Obstacle(WaitReason.RETRY, f"{how}, and is replaced at {format_time(due)}")
    verdict = unready_state(record.state), wait.reports()
    return Course(record, verdict, removes_pod=is_due, spares_pod=not is_due, until=None if is_due else due)
