"""A request for an extra run of a schedule. It is kept in the status until it starts, since its token may vanish."""

from datetime import datetime

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.schedule import RunNow, ScheduleStatus, Trigger
from sparkwright_sidecar.edits.fields import field_owners
from sparkwright_sidecar.spark.schedule.runs import Occasion
from sparkwright_sidecar.spark.schedule.ticks import SECOND
from sparkwright_sidecar.views.kinds import ScheduleView


def current_run_now(view: ScheduleView, now: datetime) -> RunNow:
    """`status.runNow` with any new token noted. Requests made while one waits share its run."""
    token, annotation = view.spec.get("runNowToken") or "", view.annotations.get(labels.RUN_NOW, "")
    current = view.status.run_now.model_copy()
    if view.status.timing is None and not current.model_fields_set:
        # A token left in Git or in a backup is not a request: installing a schedule must not start a run.
        current.token = token if view.generation == 1 or labels.is_restored(view.obj) else ""
        current.annotation = annotation if _came_with_its_annotation(view) else ""
    is_new = token not in ("", current.token) or annotation not in ("", current.annotation)
    current.token, current.annotation = token or current.token, annotation or current.annotation
    if is_new and not (current.pending and current.request_time):
        # The time names the run, so it must be new even within one second, or after the clock was set back.
        current.request_time = max(now, current.request_time + SECOND) if current.request_time else now
        current.pending = True
    return current


def pending_request(status: ScheduleStatus) -> Occasion | None:
    request = status.run_now
    return Occasion(request.request_time, Trigger.RUN_NOW) if request.pending and request.request_time else None


def _came_with_its_annotation(view: ScheduleView) -> bool:
    with_schedule, created = list(field_owners(view.obj, "spec", "schedule")), view.metadata["creationTimestamp"]
    return all(
        # Velero restores managedFields with their old times.
        entry in with_schedule or (entry.get("time") or created) < created
        for entry in field_owners(view.obj, "metadata", "annotations", labels.RUN_NOW)
    )
