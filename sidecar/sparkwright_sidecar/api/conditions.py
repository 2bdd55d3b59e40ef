"""The standard conditions that every kind reports, as Flux, Helm and `kubectl wait` read them."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.status import Condition, Status

READY = "Ready"
RECONCILING = "Reconciling"
STALLED = "Stalled"
WAITING = "Waiting"
# Of an application or a schedule: it has not ended within `expectedWithinSeconds`.
LATE = "Late"
INVALID_SPEC = "InvalidSpec"

MESSAGE_LIMIT = 2000
# Why a container waits when nothing is wrong.
STARTING = ("ContainerCreating", "PodInitializing")


class WaitReason(StrEnum):
    """Reasons of the Waiting condition. A pod's container adds the kubelet's own, such as ImagePullBackOff."""

    # Of any kind: a request of the operator's did not have its effect.
    QUOTA = "QuotaExceeded"
    FORBIDDEN = "OperatorForbidden"
    REQUEST_REFUSED = "RequestRefused"
    SERVER_FAULT = "ApiServerFault"
    NO_EFFECT = "RequestHadNoEffect"
    CRD_OUTDATED = "CrdOutdated"
    NAME_TAKEN = "NameTaken"

    # Of an application or a Connect server.
    HISTORY_SERVER = "HistoryServerMissing"

    # Of an application.
    QUEUED = "Queued"
    READMISSION = "AwaitingReadmission"
    PREVIOUS_DRIVER = "PreviousDriverStopping"
    RETRY = "RetryBackOff"
    RESTORED = "RestoredFromBackup"
    CONFIG_MAP = "ConfigMapMissing"
    POD_GROUP = "PodGroupMissing"
    DRIVER_DELETED = "DriverTerminating"
    UNSCHEDULABLE = "Unschedulable"
    GATED = "SchedulingGated"
    CONTAINER_CREATING = "ContainerCreating"

    # Of a schedule: why a run that is due has not started.
    RUN_ACTIVE = "PreviousRunActive"
    RUN_STOPPING = "PreviousRunStopping"
    RUN_REFUSED = "RunRefused"

    # Of a cluster or a Connect server.
    CHILD_FORBIDDEN = "Forbidden"
    PODS_REFUSED = "PodsRefused"
    AWAITING_DELETION = "AwaitingDeletion"
    CLUSTER_NOT_READY = "ClusterNotReady"
    BACK_OFF = "BackOff"


class Waiting(NamedTuple):
    """What holds an object up."""

    reason: str
    message: str


class Report(NamedTuple):
    """A condition without its times."""

    type: str
    holds: bool
    reason: str
    message: str = ""


def ready(reason: str, message: str = "") -> list[Report]:
    return [Report(READY, True, reason, message)]


def in_progress(reason: str, message: str = "") -> list[Report]:
    return [Report(READY, False, reason, message), Report(RECONCILING, True, reason, message)]


def stalled(reason: str, message: str) -> list[Report]:
    """Only a person can move it on."""
    return [Report(READY, False, reason, message), Report(STALLED, True, reason, message)]


def stamp(reports: Iterable[Report], stored: Status, generation: int, now: datetime) -> list[Condition]:
    """The conditions to store. An unchanged one keeps its time, so that a settled object needs no write."""
    since = {(old.type, old.status): old.last_transition_time for old in stored.conditions}
    return [
        Condition(
            type=report.type,
            status=str(report.holds),
            reason=report.reason,
            message=report.message[:MESSAGE_LIMIT],
            last_transition_time=since.get((report.type, str(report.holds))) or now,
            observed_generation=generation,
        )
        for report in reports
    ]


def with_waiting(status: Status, waiting: Waiting, stored: Status, now: datetime) -> Status:
    """A copy of `status` that says what holds it up. If it is in progress, that is also why it is not ready."""
    if (told := stored.waiting) and told.reason == waiting.reason == WaitReason.QUOTA:
        # The server's message quotes the quota's use, and each change of that would cost a write.
        waiting = Waiting(told.reason, told.message)
    explained = (READY, RECONCILING) if status.true_condition(RECONCILING) else ()
    reports = [
        Report(each.type, each.status == "True", *(waiting if each.type in explained else (each.reason, each.message)))
        for each in status.conditions
        if each.type != WAITING
    ]
    held_up = status.draft()
    held_up.set_conditions(stamp([*reports, Report(WAITING, True, *waiting)], stored, status.observed_generation, now))
    return held_up


def true_condition(status: Json | None, type_: str) -> Json | None:
    """Of a pod, a Deployment or another object that has no typed status here."""
    conditions: list[Json] = (status or {}).get("conditions") or []
    return next((each for each in conditions if each.get("type") == type_ and each.get("status") == "True"), None)


def container_statuses(status: Json) -> list[Json]:
    return [*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ())]
