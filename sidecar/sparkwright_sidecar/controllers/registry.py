"""The controller of each kind."""

from collections.abc import Callable
from typing import Any

from sparkwright_sidecar.api.kinds import APPLICATION, CLUSTER, CONNECT, HISTORY, SCHEDULE, Kind
from sparkwright_sidecar.controllers.application.controller import ApplicationController
from sparkwright_sidecar.controllers.cluster import ClusterController
from sparkwright_sidecar.controllers.connect import ConnectController
from sparkwright_sidecar.controllers.controller import Context, Controller
from sparkwright_sidecar.controllers.history import HistoryController
from sparkwright_sidecar.controllers.schedule.controller import ScheduleController

CONTROLLERS: dict[Kind, Callable[[Context], Controller[Any]]] = {
    APPLICATION: ApplicationController,
    SCHEDULE: ScheduleController,
    CLUSTER: ClusterController,
    CONNECT: ConnectController,
    HISTORY: HistoryController,
}
