"""Why a pod does not start, or was killed."""

from collections.abc import Sequence
from fractions import Fraction

from sparkwright.live.objects import name_of, part
from sparkwright.live.pods import IMAGE_PULL, IMAGE_REASONS, role_of, spark_container
from sparkwright.live.why.cause import Cause
from sparkwright.live.why.vocabulary import memory_advice
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.conditions import STARTING, container_statuses
from sparkwright_sidecar.spark.application.resources import pod_requests
from sparkwright_sidecar.spark.sizes import format_quantity, parse_quantity

_NOUNS = {"connect-server": "server", "history-server": "history server", "": "pod"}
# What the scheduler says, and what to change. {role} is the part of the spec.
_SCHEDULING = (
    ("Insufficient cpu", "ask for less CPU in {role} (cores, or coreRequest), or add nodes"),
    ("Insufficient memory", "ask for less memory in {role} (memory and its overhead), or add nodes"),
    ("node affinity/selector", "check the nodeSelector and affinity of {role} against the nodes' labels"),
    ("untolerated taint", "add a toleration to {role}, if it is meant for the tainted nodes"),
    ("ersistent", "create the PersistentVolumeClaim that it mounts, or see why that is not bound"),
    ("Insufficient ", "add nodes that have the resource which the scheduler names"),
)


def pod_cause(pod: Json, nodes: Sequence[Json]) -> Cause | None:
    noun = _NOUNS.get(role_of(pod), role_of(pod))
    for condition in part(pod, "status").get("conditions", ()):
        if condition["type"] == "PodScheduled" and condition.get("reason") == "Unschedulable":
            return unschedulable(noun, condition.get("message", ""), pod, nodes)
    for container in container_statuses(part(pod, "status")):
        waits, ended = part(container, "state", "waiting"), part(container, "state", "terminated")
        before = part(container, "lastState", "terminated")
        if "OOMKilled" in (ended.get("reason"), waits and before.get("reason")):
            return out_of_memory(noun, f"pod {name_of(pod)}: container {container['name']} was OOMKilled", pod)
        if waits.get("reason") not in (None, *STARTING):
            return cannot_start(noun, waits["reason"], waits.get("message", ""), _image(pod, container["name"]))
    return None


def unschedulable(noun: str, message: str, pod: Json | None = None, nodes: Sequence[Json] = ()) -> Cause:
    fixes = [fix.format(role=_spec_of(noun)) for words, fix in _SCHEDULING if words in message]
    if "Insufficient cpu" in message or "Insufficient memory" in message:
        fixes = fixes[:-1]
    summary = f"The {noun} fits on no node."
    for resource, amount in (pod_requests(pod["spec"]) if pod else {}).items():
        if f"Insufficient {resource}" in message:
            summary += f" It asks for {_amount(resource, amount)} {resource}{_largest(resource, amount, nodes)}."
    advice = "; ".join(fixes) or "change what the scheduler objects to, or add nodes"
    return Cause("Unschedulable", summary, [message], f"{advice}.")


def cannot_start(noun: str, reason: str, message: str, image: str = "") -> Cause:
    if reason in IMAGE_REASONS:
        summary = f"The {noun}'s image{f', {image},' if image else ''} cannot be pulled."
        advice = "check the image's name and tag; for a private registry, give the pod imagePullSecrets."
        if reason == "ErrImageNeverPull":
            advice = "load the image onto the node, or change imagePullPolicy from Never."
        return Cause(IMAGE_PULL, summary, [message], advice)
    if reason == "CrashLoopBackOff":
        return Cause(reason, f"The {noun} starts and stops again.", [message], "read its log: `sparkwright logs`.")
    advice = "correct what the message names."
    if "not found" in message or "couldn't find key" in message:
        advice = "create the Secret, ConfigMap or key that the message names; the pod then starts by itself."
    return Cause(reason, f"The {noun}'s containers cannot be created.", [message], advice)


def out_of_memory(noun: str, message: str, pod: Json | None) -> Cause:
    limit = part(spark_container(pod), "resources", "limits").get("memory") if pod else None
    summary = f"The {noun} was killed for using more memory than its limit{f' of {limit}' if limit else ''}."
    advice = memory_advice(noun) if noun in ("driver", "executor") else f"raise the memory of {_spec_of(noun)}."
    return Cause("OOMKilled", summary, [message], advice)


def _spec_of(noun: str) -> str:
    places = {"worker": "spec.workerGroups", "history server": "spec.template", "pod": "the spec"}
    return places.get(noun, f"spec.{noun}")


def _image(pod: Json, container: str) -> str:
    containers = (*pod["spec"].get("initContainers", ()), *pod["spec"]["containers"])
    return next((each.get("image", "") for each in containers if each["name"] == container), "")


def _amount(resource: str, amount: Fraction) -> str:
    return format_quantity(amount, binary=resource != "cpu" and amount >= 1024)


def _largest(resource: str, wanted: Fraction, nodes: Sequence[Json]) -> str:
    if not nodes:
        return ""
    most = max(parse_quantity(part(node, "status", "allocatable").get(resource, 0)) for node in nodes)
    if most < wanted:
        return f", and the largest node has only {_amount(resource, most)}"
    return ", which a node could give once other pods end"
