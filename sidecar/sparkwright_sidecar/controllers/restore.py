"""Objects that Velero has restored, of any kind."""

from datetime import datetime, timedelta

from sparkwright_sidecar.api.application_status import Run
from sparkwright_sidecar.api.base import Json, format_time, parse_time
from sparkwright_sidecar.api.labels import is_restored
from sparkwright_sidecar.kube.events import Recorder

STATUS_GRACE = timedelta(seconds=30)
"""Velero needs milliseconds. The rest is for slow webhooks, and for our clock being ahead of the API server's."""

# Velero sets both labels. An object that a person has marked as restored has only the other, and no status to come.
_BACKUP_NAME = "velero.io/backup-name"


def came_from_a_backup(obj: Json) -> bool:
    """Also once a person has released it, by removing the label of the restore."""
    return is_restored(obj) or _BACKUP_NAME in (obj["metadata"].get("labels") or ())


def may_have_run(app: Json, run: Run) -> bool:
    """A job that was restored without the record of a run, and has not been released since."""
    return is_restored(app) and run.number <= 1 and not run.spec_hash


def grace_ends(obj: Json, now: datetime) -> datetime | None:
    """None unless `obj` has only just been restored by Velero."""
    if not is_restored(obj) or _BACKUP_NAME not in obj["metadata"]["labels"]:
        return None
    until = parse_time(obj["metadata"]["creationTimestamp"]) + STATUS_GRACE
    return until if now < until else None


def has_status(obj: Json) -> bool:
    """More than the CRD's default."""
    return any(value for field, value in (obj.get("status") or {}).items() if field != "observedGeneration")


def status_awaited_until(obj: Json, now: datetime) -> datetime | None:
    """Until when nothing may be written to `obj`.

    Velero creates an object, and then writes its status against the version that the creation returned. Up to 1.15 it
    tries once, so any write in between loses the status. An edit has moved that version on, and so ends the wait.
    """
    until = grace_ends(obj, now)
    return None if until is None or has_status(obj) or obj["metadata"]["generation"] > 1 else until


def await_status(events: Recorder, obj: Json, now: datetime) -> datetime | None:
    """The same, and says so in an Event, which leaves the object's version alone."""
    if until := status_awaited_until(obj, now):
        message = (
            f"Restored from a backup; left alone until {format_time(until)}, in case its status follows. "
            "A request for a run that is made meanwhile counts as restored, and starts none"
        )
        events.normal(obj, "AwaitingRestoredStatus", message)
    return until
