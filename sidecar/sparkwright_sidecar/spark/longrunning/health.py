"""What a pod's status says, and how an obstacle is reported."""

from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from sparkwright_sidecar.api import conditions
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.children import ChildHashes, State
from sparkwright_sidecar.api.conditions import Report, WaitReason
from sparkwright_sidecar.api.problems import InvalidSpec

LOOK_AGAIN = timedelta(seconds=10)
"""No event of ours tells when a foreign object goes, a quota has room, a node port is freed or a policy is relaxed."""


class Obstacle(NamedTuple):
    """Why the children are not as declared, or not running."""

    reason: str
    message: str
    needs_a_person: bool = False
    lasts_until_edited: bool = False

    @classmethod
    def of_invalid(cls, error: InvalidSpec) -> "Obstacle":
        return cls(conditions.INVALID_SPEC, error.errors, needs_a_person=True, lasts_until_edited=True)

    def reports(self) -> list[Report]:
        reports = (conditions.stalled if self.needs_a_person else conditions.in_progress)(self.reason, self.message)
        if self.lasts_until_edited or self is APPLYING:
            return reports
        # What the API server calls invalid may be a policy's word, which can change, and so it is tried again.
        reason = WaitReason.REQUEST_REFUSED if self.needs_a_person else self.reason
        return [*reports, Report(conditions.WAITING, True, reason, self.message)]


APPLYING = Obstacle("Applying", "The children are being brought in line with the spec")
"""Reported only if a request fails meanwhile, and the loop then adds why."""


class Outcome(NamedTuple):
    """How the children stand."""

    children: dict[str, Json]
    """Those that exist and are ours, by Kind/name."""
    hashes: dict[str, ChildHashes]
    obstacle: Obstacle | None
    is_applied: bool
    """False if the spec was refused or held up, so that the children are still as an earlier one declared them."""


def is_ready(pod: Json | None) -> bool:
    if pod is None or pod["metadata"].get("deletionTimestamp"):
        return False
    return conditions.true_condition(pod.get("status"), "Ready") is not None


def has_ended(pod: Json) -> bool:
    return (pod.get("status") or {}).get("phase") in ("Succeeded", "Failed")


def first_trouble(pods: Iterable[Json]) -> Obstacle | None:
    """The first reason, by pod name, why one of the pods does not start."""
    starting = (pod for pod in pods if not (has_ended(pod) or pod["metadata"].get("deletionTimestamp")))
    return next(filter(None, map(_trouble, sorted(starting, key=lambda pod: pod["metadata"]["name"]))), None)


def _trouble(pod: Json) -> Obstacle | None:
    name, status = pod["metadata"]["name"], pod.get("status") or {}
    for condition in status.get("conditions") or ():
        if condition["type"] == "PodScheduled" and condition["status"] == "False":
            return Obstacle(condition.get("reason") or "Unschedulable", f"pod {name}: {condition.get('message', '')}")
    for container in conditions.container_statuses(status):
        waiting = (container.get("state") or {}).get("waiting") or {}
        if waiting.get("reason") and waiting["reason"] not in conditions.STARTING:
            last = (container.get("lastState") or {}).get("terminated")
            cause = f"; it last ended with {last.get('reason')}, exit code {last.get('exitCode')}" if last else ""
            return Obstacle(waiting["reason"], f"pod {name}: {waiting.get('message') or waiting['reason']}{cause}")
    return None


def is_rolled_out(workload: Json) -> bool:
    status, wanted = workload.get("status") or {}, workload["spec"]["replicas"]
    if status.get("observedGeneration", 0) < workload["metadata"]["generation"]:
        return False
    return all(status.get(count, 0) == wanted for count in ("replicas", "updatedReplicas", "readyReplicas"))


def refused_pods(workload: Json) -> Obstacle | None:
    """A full quota or a Pod Security level, which leave no pod to tell of it."""
    failure = conditions.true_condition(workload.get("status"), "ReplicaFailure")
    return Obstacle(WaitReason.PODS_REFUSED, failure.get("message", "")) if failure else None


def unready_state(stored: str | None, obstacle: Obstacle | None = None) -> State:
    """Provisioning until it has first been ready, and NotReady from then on."""
    if obstacle and obstacle.needs_a_person:
        return State.FAILED
    return State.NOT_READY if stored in (State.READY, State.NOT_READY) else State.PROVISIONING
