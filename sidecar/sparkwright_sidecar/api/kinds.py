"""The custom resources."""

from dataclasses import dataclass

from sparkwright_sidecar.api.application import ApplicationSpec
from sparkwright_sidecar.api.application_status import ApplicationStatus
from sparkwright_sidecar.api.base import Json, Model
from sparkwright_sidecar.api.cluster import ClusterSpec, ClusterStatus
from sparkwright_sidecar.api.connect import ConnectSpec, ConnectStatus
from sparkwright_sidecar.api.history import HistorySpec, HistoryStatus
from sparkwright_sidecar.api.labels import GROUP
from sparkwright_sidecar.api.schedule import ScheduleSpec, ScheduleStatus
from sparkwright_sidecar.api.status import Status


@dataclass(frozen=True)
class Kind:
    name: str
    version: str
    short_name: str
    controller: str
    spec_model: type[Model]
    status_model: type[Status]

    @property
    def plural(self) -> str:
        return f"{self.name.lower()}s"

    @property
    def api_version(self) -> str:
        return f"{GROUP}/{self.version}"


APPLICATION = Kind("SparkApplication", "v1beta2", "sparkapp", "application", ApplicationSpec, ApplicationStatus)
SCHEDULE = Kind("ScheduledSparkApplication", "v1beta2", "scheduledsparkapp", "schedule", ScheduleSpec, ScheduleStatus)
CLUSTER = Kind("SparkCluster", "v1alpha1", "sparkcluster", "cluster", ClusterSpec, ClusterStatus)
CONNECT = Kind("SparkConnect", "v1alpha1", "sparkconn", "connect", ConnectSpec, ConnectStatus)
HISTORY = Kind("SparkHistoryServer", "v1alpha1", "sparkhistory", "history", HistorySpec, HistoryStatus)

DEFAULT_KINDS = (APPLICATION, SCHEDULE, CLUSTER, CONNECT)
"""Those whose controllers run unless others are listed."""
KINDS = (*DEFAULT_KINDS, HISTORY)


def owner_reference(owner: Json, *, controller: bool = True) -> Json:
    """The reference by which `owner`'s deletion collects a child."""
    metadata = owner["metadata"]
    reference = {
        "apiVersion": owner["apiVersion"],
        "kind": owner["kind"],
        "name": metadata["name"],
        "uid": metadata.get("uid", ""),
    }
    return {**reference, "controller": True, "blockOwnerDeletion": True} if controller else reference


def controller_of(obj: Json) -> Json | None:
    references: list[Json] = obj["metadata"].get("ownerReferences") or []
    return next((each for each in references if each.get("controller")), None)


def is_owned(obj: Json, parent: Json) -> bool:
    controller = controller_of(obj)
    return controller is not None and controller["uid"] == parent["metadata"]["uid"]
