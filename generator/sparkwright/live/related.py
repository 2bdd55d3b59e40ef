"""Reading what surrounds one object: its events, and its pods or runs."""

from dataclasses import dataclass
from datetime import datetime

from sparkwright.live.client import Client
from sparkwright.live.failures import if_possible
from sparkwright.live.pods import pods_of
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json, parse_time
from sparkwright_sidecar.api.kinds import APPLICATION, SCHEDULE
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView


@dataclass(frozen=True)
class Related:
    """None stands for what the user may not read."""

    events: list[Json] | None
    pods: list[Json] | None
    runs: list[ApplicationView] | None


def read_related(client: Client, obj: AnyView) -> Related:
    events = if_possible(lambda: events_of(client, obj))
    if obj.kind is SCHEDULE:
        return Related(events, [], if_possible(lambda: runs_of(client, obj)))
    return Related(events, if_possible(lambda: pods_of(client, obj)), [])


def events_of(client: Client, obj: AnyView) -> list[Json]:
    """Oldest first. By UID, which leaves out those of an earlier object of the same name."""
    events = client.list("Event", obj.namespace, fields=f"involvedObject.uid={obj.uid}")
    return sorted(events, key=lambda event: (event_time(event), int(event["metadata"]["resourceVersion"])))


def event_time(event: Json) -> datetime:
    return parse_time(event.get("lastTimestamp") or event["metadata"]["creationTimestamp"])


def runs_of(client: Client, schedule: AnyView) -> list[ApplicationView]:
    """Newest first."""
    runs = client.list(APPLICATION.name, schedule.namespace, labels=f"{labels.SCHEDULED_APP_NAME}={schedule.name}")
    return sorted(map(ApplicationView, runs), key=lambda run: (run.creation_time, run.name), reverse=True)
