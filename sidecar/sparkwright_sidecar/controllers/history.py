"""Keeps each SparkHistoryServer's Deployment, Service and configuration as declared."""

from collections.abc import Mapping
from datetime import datetime
from functools import partial

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.history import ROLE
from sparkwright_sidecar.api.kinds import HISTORY
from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.controllers.children.controller import ParentController
from sparkwright_sidecar.controllers.children.observed import Declaration
from sparkwright_sidecar.controllers.children.watch import ChildWatch, pod_outline
from sparkwright_sidecar.controllers.controller import Context
from sparkwright_sidecar.kube.resources import CONFIG_MAPS, INGRESSES, PODS, SERVICES, Resource, key_of
from sparkwright_sidecar.spark.history.objects import history_children
from sparkwright_sidecar.spark.history.reading import read_history
from sparkwright_sidecar.spark.history.status import history_status
from sparkwright_sidecar.spark.longrunning.health import Obstacle
from sparkwright_sidecar.views.kinds import HistoryView


class HistoryController(ParentController):
    kind = HISTORY
    view = HistoryView
    label = labels.HISTORY_NAME
    child_resources = (CONFIG_MAPS, SERVICES, INGRESSES, Resource("apps/v1", "Deployment"))

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._pods = ChildWatch(self, PODS, self.label, selector=f"{labels.SPARK_ROLE}={ROLE}", trim=pod_outline)

    def declare(self, obj: Json, labelled: Mapping[str, Json], now: datetime) -> Declaration:
        pods = self._pods.of(key_of(obj))
        try:
            history = read_history(obj, self.context.settings)
        except InvalidSpec as error:
            return Declaration(partial(history_status, None, pods), obstacle=Obstacle.of_invalid(error))
        return Declaration(partial(history_status, history, pods), history_children(history), warnings=history.warnings)
