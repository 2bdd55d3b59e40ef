"""What a driver pod says about its job, and the few lines of its log that say why it failed."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import EndReason, FailureCause
from sparkwright_sidecar.api.base import Json, parse_time
from sparkwright_sidecar.api.conditions import STARTING, Waiting, WaitReason, container_statuses, true_condition
from sparkwright_sidecar.api.kinds import APPLICATION
from sparkwright_sidecar.controllers.application.holds import Hold, read_hold
from sparkwright_sidecar.kube.cache import ObjectRef, identity
from sparkwright_sidecar.spark.application.raw_spec import driver_container_name
from sparkwright_sidecar.spark.secret_refs import has_secret_env
from sparkwright_sidecar.views.driver_log import CHATTER

LINES_READ = 300
_LINES_KEPT = 25
_LINE_LIMIT = 300
_TOTAL_LIMIT = 2500
_FRAMES_KEPT = 2

# The entry point of many images traces its commands, with every $(VARIABLE) of the job's arguments filled in.
_SHELL_TRACE = re.compile(r"\++ ")
_JAVA_FRAME = re.compile(r"\s+(at |\.\.\. \d+ more)")
_CONTROL = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Ending(NamedTuple):
    """How an attempt ended."""

    reason: str
    message: str
    exit_code: int | None = None
    log: str = ""
    may_hold_secrets: bool = False

    @property
    def succeeded(self) -> bool:
        return self.reason == EndReason.COMPLETED


@dataclass(slots=True)
class Driver(ObjectRef):
    """A driver pod, or any other pod that holds a driver's name."""

    # Empty unless it carries the labels by which we watch pods.
    app: str = ""
    owner_uid: str = ""
    created: str = ""
    submission_id: str = ""
    spark_application_id: str = ""
    # Empty on a pod that another operator made.
    spec_hash: str = ""
    history_server: str = ""
    event_log_hash: str = ""
    # Whether Spark reads properties from Secrets, the job's own or its history server's.
    has_secrets: bool = False
    container: str = ""
    gated: bool = False
    deleting: bool = False
    # Known from its deletion event.
    gone: bool = False
    # What Kubernetes says if it is evicting the pod, which may then go without an exit.
    eviction: Ending | None = None
    started: bool = False
    started_at: str = ""
    ending: Ending | None = None
    # When Spark ended, if other containers still run and nothing will stop them.
    lingers_since: str = ""
    trouble: Waiting | None = None
    # When it was placed, if the kubelet has yet to create its containers.
    creating_since: str = ""
    hold: Hold | None = None

    @property
    def exit_time(self) -> datetime | None:
        if self.lingers_since:
            return parse_time(self.lingers_since)
        return datetime.fromtimestamp(self.hold.until, UTC) if self.hold and self.hold.until else None


def read_driver(pod: Json) -> Driver:
    metadata, spec, status = pod["metadata"], pod["spec"], pod.get("status") or {}
    pod_labels, annotations = metadata.get("labels") or {}, metadata.get("annotations") or {}
    owners = [owner for owner in metadata.get("ownerReferences", ()) if owner["kind"] == APPLICATION.name]
    gates = [gate["name"] for gate in spec.get("schedulingGates", ())]
    container = driver_container_name(pod)
    spark: Json = next((each["state"] for each in status.get("containerStatuses", ()) if each["name"] == container), {})
    ran = spark.get("running") or spark.get("terminated") or {}
    deleting = "deletionTimestamp" in metadata
    phase = status.get("phase")
    lingers = "terminated" in spark and phase not in ("Succeeded", "Failed") and spec.get("activeDeadlineSeconds") != 1
    return Driver(
        *identity(pod),
        app=pod_labels.get(labels.APP_NAME, "") if pod_labels.get(labels.LAUNCHED_BY) == "true" else "",
        owner_uid=owners[0]["uid"] if owners else "",
        created=metadata["creationTimestamp"],
        submission_id=pod_labels.get(labels.SUBMISSION_ID, ""),
        spark_application_id=pod_labels.get(labels.SPARK_APP_SELECTOR, ""),
        spec_hash=annotations.get(labels.SPEC_HASH, ""),
        history_server=annotations.get(labels.HISTORY_SERVER, ""),
        event_log_hash=annotations.get(labels.EVENT_LOG_HASH, ""),
        has_secrets=any(map(has_secret_env, spec.get("containers", ()))),
        container=container,
        gated=labels.SUBMISSION_GATE in gates,
        deleting=deleting,
        eviction=_stopped(FailureCause.EVICTED, cause) if (cause := disruption(status)) else None,
        started=phase == "Running" or bool(ran),
        started_at=ran.get("startedAt") or "",
        ending=_ending(status, spark.get("terminated"), deleting),
        lingers_since=(ran.get("finishedAt") or metadata["creationTimestamp"]) if lingers else "",
        trouble=_foreign_gates(gates) or start_trouble(status, "the driver"),
        creating_since=_creating_since(status),
        hold=read_hold(pod, has_ended=phase in ("Succeeded", "Failed")),
    )


def disruption(status: Json) -> Json | None:
    """The condition that Kubernetes sets on a pod it evicts or preempts."""
    return true_condition(status, "DisruptionTarget")


def _ending(status: Json, terminated: Json | None, deleting: bool) -> Ending | None:
    """The Spark container's exit decides, whatever the other containers do."""
    phase = status.get("phase")
    if terminated is None and phase not in ("Succeeded", "Failed"):
        return None
    if terminated["exitCode"] == 0 if terminated else phase == "Succeeded":
        return Ending(EndReason.COMPLETED, "the driver exited with code 0", 0)

    subject = "driver container"
    if terminated is None:
        for init in status.get("initContainerStatuses", ()):
            if init["state"].get("terminated", {}).get("exitCode"):
                subject, terminated = f"init container {init['name']}", init["state"]["terminated"]
                break
    terminated = terminated or {}
    code, log, reason = terminated.get("exitCode"), terminated.get("message", ""), terminated.get("reason", "Error")
    if reason == "ContainerStatusUnknown":
        log = ""  # The kubelet's words, not the job's.
    cause = status if status.get("reason") else disruption(status)
    if cause is not None and reason != "OOMKilled":
        return _stopped(status.get("reason") or FailureCause.EVICTED, cause)._replace(exit_code=code, log=log)
    if deleting and reason != "OOMKilled":
        return Ending(EndReason.DELETED, "driver pod was deleted", code, log)
    if code is None:
        return Ending(EndReason.ERROR, "driver container status missing")
    return Ending(reason, f"{subject} failed with ExitCode: {code}, Reason: {reason}", code, log)


def _stopped(reason: str, cause: Json) -> Ending:
    return Ending(reason, f"driver pod was stopped, Reason: {reason}: {cause.get('message', '')}")


def _foreign_gates(gates: list[str]) -> Waiting | None:
    if others := [gate for gate in gates if gate != labels.SUBMISSION_GATE]:
        return Waiting(WaitReason.GATED, f"the driver is held by the scheduling gate {', '.join(others)}")
    return None


def start_trouble(status: Json, subject: str) -> Waiting | None:
    """What the scheduler or the kubelet says keeps a pod from starting."""
    scheduled: Json = next((each for each in status.get("conditions", ()) if each["type"] == "PodScheduled"), {})
    if scheduled.get("status") == "False" and scheduled.get("reason") != WaitReason.GATED:
        return Waiting(WaitReason.UNSCHEDULABLE, f"{subject} fits no node: {scheduled.get('message', '')}")
    for container in container_statuses(status):
        name, wait = container["name"], container["state"].get("waiting", {})
        if wait.get("reason") and wait["reason"] not in STARTING:
            return Waiting(wait["reason"], f"container {name} cannot start: {wait.get('message') or wait['reason']}")
    return None


def _creating_since(status: Json) -> str:
    containers = container_statuses(status)
    if not containers or not all("waiting" in each["state"] for each in containers):
        return ""
    return status.get("startTime") or ""


def plain(log: str) -> str:
    return _CONTROL.sub("", log)


def log_tail(log: str) -> str:
    lines = [line[:_LINE_LIMIT] for line in plain(log).split("\n") if line.strip() and not _SHELL_TRACE.match(line)]
    telling = []
    frames = 0
    for line in lines:
        frames = frames + 1 if _JAVA_FRAME.match(line) else 0
        if frames <= _FRAMES_KEPT and not CHATTER.search(line):
            telling.append(line)
    kept = (telling or lines)[-_LINES_KEPT:]
    while sum(map(len, kept)) + len(kept) > _TOTAL_LIMIT:
        del kept[0]
    return "\n".join(kept)
