"""A SparkConnect's status, from its pods."""

from collections import Counter
from datetime import datetime

from sparkwright_sidecar.api import conditions
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.children import State
from sparkwright_sidecar.api.conditions import Report
from sparkwright_sidecar.api.connect import SERVER_POD_READY, ConnectStatus
from sparkwright_sidecar.spark.connect.conf import server_pod_name
from sparkwright_sidecar.spark.connect.course import Course
from sparkwright_sidecar.spark.connect.objects import connect_url, service_name
from sparkwright_sidecar.spark.connect.reading import Connect
from sparkwright_sidecar.spark.longrunning.health import Obstacle, Outcome, first_trouble, is_ready, unready_state


def by_phase(executors: list[Json]) -> dict[str, int]:
    return dict(Counter((pod.get("status") or {}).get("phase", "Pending").lower() for pod in executors))


def connect_status(
    connect: Connect | None, course: Course, executors: dict[str, int], obj: Json, outcome: Outcome, now: datetime
) -> ConnectStatus:
    """`connect` is None if the spec is invalid."""
    stored, metadata = ConnectStatus.read(obj.get("status")), obj["metadata"]
    server = outcome.children.get(f"Pod/{server_pod_name(metadata['name'])}")
    state, reports = _judge(stored.state, outcome.obstacle, course, server)
    reason = SERVER_POD_READY if is_ready(server) else "ServerPodNotReady"
    reports = [*reports, Report(SERVER_POD_READY, is_ready(server), reason)]

    status = course.record.draft()
    status.conditions, status.last_update_time = stored.conditions, stored.last_update_time
    if connect and f"Service/{service_name(connect)}" in outcome.children:
        status.server.service_name, status.server.url = service_name(connect), connect_url(connect)
    status.server.pod_name = server["metadata"]["name"] if server else None
    status.server.pod_ip = (server.get("status") or {}).get("podIP") if server else None
    status.executors = executors
    status.state, status.observed_generation, status.children = str(state), metadata["generation"], outcome.hashes
    status.start_time = stored.start_time or now
    if status.to_json() != stored.to_json():
        status.last_update_time = now
    status.conditions = conditions.stamp(reports, stored, metadata["generation"], now)
    return status


def _judge(
    stored: str | None, obstacle: Obstacle | None, course: Course, server: Json | None
) -> tuple[str, list[Report]]:
    if course.verdict and not obstacle:
        return course.verdict
    if obstacle := obstacle or first_trouble([server] if server else []):
        return unready_state(stored, obstacle), obstacle.reports()
    if is_ready(server):
        return State.READY, conditions.ready("ServerReady", "The server accepts connections")
    return unready_state(stored), conditions.in_progress("ServerStarting", "The server does not accept connections yet")
