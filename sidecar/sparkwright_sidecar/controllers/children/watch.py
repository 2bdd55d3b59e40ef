"""The objects of one kind that carry a parent's name in a label, found by parent."""

from collections.abc import Callable
from dataclasses import dataclass

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.controllers.controller import Controller
from sparkwright_sidecar.kube.cache import Change, Source, identity
from sparkwright_sidecar.kube.index import OwnerIndex
from sparkwright_sidecar.kube.resources import Key, Resource
from sparkwright_sidecar.kube.stored import Stored, pack

_POD_METADATA = ("name", "namespace", "uid", "resourceVersion", "labels", "ownerReferences", "deletionTimestamp")
_POD_STATUS = ("phase", "podIP", "conditions", "containerStatuses", "initContainerStatuses")


@dataclass(slots=True)
class ChildRecord(Stored):
    parent: str


class ChildWatch:
    """Only labelled objects are watched, so memory does not follow what else the namespace holds."""

    def __init__(
        self,
        controller: Controller[Stored],
        resource: Resource,
        label: str,
        *,
        selector: str = "",
        trim: Callable[[Json], Json] = lambda obj: obj,
        on_change: Callable[[Key], None] | None = None,
    ) -> None:
        def slim(obj: Json) -> ChildRecord:
            # The items of a list come without their kind.
            whole = {"apiVersion": resource.api_version, "kind": resource.kind, **trim(obj)}
            return ChildRecord(*identity(obj), pack(whole), (obj["metadata"].get("labels") or {}).get(label, ""))

        def take_in(change: Change[ChildRecord]) -> None:
            for parent in self._by_parent.apply(change):
                (on_change or controller.wake)(parent)

        self._by_parent = OwnerIndex[ChildRecord](lambda child: child.parent)
        source = Source(resource, slim, f"{label},{selector}".rstrip(","))
        self.cache = controller.watch(source, take_in, on_demand=True)

    def of(self, parent: Key) -> list[Json]:
        return [child.load() for child in self._by_parent.of(parent)]


def pod_outline(pod: Json, status_fields: tuple[str, ...] = _POD_STATUS) -> Json:
    """Enough of a pod to count it and to say why it does not start."""
    status = pod.get("status") or {}
    return {
        "metadata": {field: pod["metadata"][field] for field in _POD_METADATA if field in pod["metadata"]},
        "status": {field: status[field] for field in status_fields if field in status},
    }
