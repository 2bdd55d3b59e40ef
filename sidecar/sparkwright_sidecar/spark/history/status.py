"""A SparkHistoryServer's status, from its Deployment and its pod."""

from datetime import datetime

from sparkwright_sidecar.api import conditions
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.children import State
from sparkwright_sidecar.api.conditions import Report
from sparkwright_sidecar.api.history import PORT, HistoryStatus
from sparkwright_sidecar.spark.history import store
from sparkwright_sidecar.spark.history.reading import History
from sparkwright_sidecar.spark.longrunning import health, ui
from sparkwright_sidecar.spark.longrunning.health import Outcome, unready_state


def history_status(
    history: History | None, pods: list[Json], obj: Json, outcome: Outcome, now: datetime
) -> HistoryStatus:
    """`history` is None if the spec is invalid."""
    status, metadata = HistoryStatus.read(obj.get("status")), obj["metadata"]
    state, reports = _judge(status.state, outcome, outcome.children.get(f"Deployment/{metadata['name']}"), pods)
    if history and outcome.is_applied:
        status.url = ui.address(history.spec.ingress, history.name, history.namespace, PORT)
        status.store = store.store_of(history.spec)
        if state is State.READY:
            status.log_directory = store.log_directory(history.spec)
    status.state, status.conditions = state.value, conditions.stamp(reports, status, metadata["generation"], now)
    status.observed_generation, status.children = metadata["generation"], outcome.hashes
    return status


def _judge(
    stored: str | None, outcome: Outcome, deployment: Json | None, pods: list[Json]
) -> tuple[State, list[Report]]:
    if outcome.obstacle:
        return unready_state(stored, outcome.obstacle), outcome.obstacle.reports()
    if deployment and health.is_rolled_out(deployment) and any(map(health.is_ready, pods)):
        return State.READY, conditions.ready("ServerReady", "The server answers")
    if trouble := health.first_trouble(pods) or health.refused_pods(deployment or {}):
        return unready_state(stored), trouble.reports()
    return unready_state(stored), conditions.in_progress("ServerStarting", "The server does not answer yet")
