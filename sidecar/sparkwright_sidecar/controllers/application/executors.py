"""Executor pods, and the bounded map of them in an application's status."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import NO_EXECUTORS, ApplicationStatus, EndReason, FailureCause
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.conditions import Waiting
from sparkwright_sidecar.controllers.application.driver import disruption, start_trouble
from sparkwright_sidecar.controllers.application.holds import Hold, read_hold
from sparkwright_sidecar.kube.cache import ObjectRef, identity
from sparkwright_sidecar.spark.application.conf import Conf
from sparkwright_sidecar.spark.application.conf_merge import DYNAMIC
from sparkwright_sidecar.spark.application.conf_rules import initial_executors
from sparkwright_sidecar.spark.application.job import K8S
from sparkwright_sidecar.views.causes import HEAP_EXIT_CODE

PENDING, RUNNING, COMPLETED, FAILED, UNKNOWN = "PENDING", "RUNNING", "COMPLETED", "FAILED", "UNKNOWN"
ENDED = (COMPLETED, FAILED)
ENDED_KEPT = 100

_BY_PHASE = {"Pending": PENDING, "Running": RUNNING, "Succeeded": COMPLETED, "Failed": FAILED}
_CONTAINER = "spark-kubernetes-executor"
_REASON_LIMIT = 63


class Loss(NamedTuple):
    """How an executor failed."""

    reason: str
    exit_code: int | None = None
    limit: str = ""


@dataclass(slots=True)
class Executor(ObjectRef):
    app: str
    submission_id: str
    state: str
    deleting: bool
    trouble: Waiting | None = None
    hold: Hold | None = None
    # Also of a live one that is being evicted: its pod may go without another word.
    loss: Loss | None = None
    # The version at which it was first seen to have ended.
    ended_version: int = 0
    gone: bool = False


def read_executor(pod: Json) -> Executor:
    metadata, status = pod["metadata"], pod.get("status") or {}
    pod_labels = metadata["labels"]
    deleting = "deletionTimestamp" in metadata
    state = _BY_PHASE.get(status.get("phase", "Pending"), UNKNOWN)
    exit_: Json = {}
    for container in status.get("containerStatuses", ()):
        if container["name"] == _CONTAINER and (exit_ := container["state"].get("terminated", {})):
            state = FAILED if exit_["exitCode"] else COMPLETED
    # If only its Python worker was killed, an executor goes on, and exits with 0 and that reason.
    was_hit = exit_.get("reason") == FailureCause.OOM_KILLED or (deleting and disruption(status))
    loss = _loss(pod, exit_) if state == FAILED or was_hit else None
    # Spark ends the executors that it no longer needs by deleting them, and they exit non-zero.
    if state == FAILED and deleting and loss and loss.reason == EndReason.ERROR:
        state, loss = COMPLETED, None
    # Thousands of executors share these few strings.
    app = sys.intern(pod_labels[labels.APP_NAME])
    submission_id = sys.intern(pod_labels.get(labels.SUBMISSION_ID, ""))
    trouble = start_trouble(status, "an executor") if state == PENDING and not deleting else None
    if trouble is not None:
        trouble = Waiting(trouble.reason, sys.intern(trouble.message))
    key, uid, version = identity(pod)
    hold, ended_version = read_hold(pod, has_ended=state in ENDED), version if state in ENDED else 0
    return Executor(key, uid, version, app, submission_id, state, deleting, trouble, hold, loss, ended_version)


def _loss(pod: Json, exit_: Json) -> Loss:
    """Exit code 137 proves nothing: any kill gives it. Only the kubelet knows when memory was the reason."""
    status, code = pod["status"], exit_.get("exitCode")
    if exit_.get("reason") == FailureCause.OOM_KILLED:
        reason = exit_["reason"]
    elif status.get("reason") or disruption(status):
        reason = status.get("reason") or FailureCause.EVICTED
    elif code == HEAP_EXIT_CODE:
        reason = FailureCause.OUT_OF_HEAP
    else:
        reason = "StartError" if exit_.get("reason") == "StartError" else EndReason.ERROR
    spark: Json = next((each for each in pod["spec"]["containers"] if each["name"] == _CONTAINER), {})
    return Loss(str(reason)[:_REASON_LIMIT], code, spark.get("resources", {}).get("limits", {}).get("memory", ""))


def executor_states(
    previous: Mapping[str, str], executors: Iterable[Executor], limit: int, *, attempt_ended: bool
) -> tuple[dict[str, str], int]:
    """The map to store, and how many executors are live. One that is gone has completed unless seen to fail."""
    states = {name: FAILED if state == FAILED else COMPLETED for name, state in previous.items()}
    for executor in executors:
        if states.get(executor.key.name) != FAILED and (executor.state == FAILED or not executor.gone):
            states[executor.key.name] = COMPLETED if attempt_ended and executor.state != FAILED else executor.state
    live = [name for name, state in states.items() if state not in ENDED]
    if len(states) <= limit and len(states) - len(live) <= ENDED_KEPT:
        return states, len(live)
    # Names differ only in a rising number, so the longer, then the greater, is the newer.
    live.sort(key=lambda name: (states[name] != RUNNING, len(name), name))
    ended = sorted(states.keys() - live, key=lambda name: (states[name] == FAILED, len(name), name), reverse=True)
    return {name: states[name] for name in (live + ended[:ENDED_KEPT])[:limit]}, len(live)


def may_be_starved(status: ApplicationStatus) -> bool:
    """It has had no executor, or has lost its last. One that completed was let go, as when a job stops its session."""
    return not status.live_executors and status.tally.last_executor_state != COMPLETED


def starvation(conf: Conf, *, has_had_some: bool) -> Waiting | None:
    """What to say of a job with no executor, unless its properties allow that."""
    may_have_shrunk = has_had_some and conf.flag(f"{DYNAMIC}enabled")
    wanted = conf.integer(f"{DYNAMIC}minExecutors", 0) if may_have_shrunk else initial_executors(conf)
    if not wanted or conf.values.get(f"{K8S}driver.master", "").startswith("local"):
        return None
    # Only the driver hears why its pods are refused.
    return Waiting(NO_EXECUTORS, f"it has no executor, and asks for {wanted}; the driver's log may say why")
