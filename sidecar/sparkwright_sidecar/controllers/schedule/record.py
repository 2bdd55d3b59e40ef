"""A ScheduledSparkApplication as it is cached."""

from dataclasses import dataclass

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import SCHEDULE
from sparkwright_sidecar.controllers.controller import resource_for
from sparkwright_sidecar.kube.cache import Source, identity
from sparkwright_sidecar.kube.stored import Stored, pack


@dataclass(slots=True)
class ScheduleRecord(Stored):
    # Only as much of managedFields as dates an edit of the timing or of the run-now annotation.
    managed_fields: list[Json]

    def load(self) -> Json:
        obj = Stored.load(self)
        obj["metadata"]["managedFields"] = self.managed_fields
        return obj


def slim_schedule(obj: Json) -> ScheduleRecord:
    entries = [entry for entry in obj["metadata"].get("managedFields") or () if not entry.get("subresource")]
    return ScheduleRecord(*identity(obj), pack(obj), list(map(_slim_entry, entries)))


def _slim_entry(entry: Json) -> Json:
    fields = entry.get("fieldsV1") or {}
    spec, annotations = fields.get("f:spec", {}), fields.get("f:metadata", {}).get("f:annotations", {})
    return {
        "time": entry.get("time"),
        "fieldsV1": {
            "f:spec": {key: {} for key in ("f:schedule", "f:timeZone") if key in spec},
            "f:metadata": {"f:annotations": {key: {} for key in annotations if key == f"f:{labels.RUN_NOW}"}},
        },
    }


SCHEDULES = Source(resource_for(SCHEDULE), slim_schedule)
