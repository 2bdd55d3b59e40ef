"""The view of each kind."""

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.children import State
from sparkwright_sidecar.api.cluster import ClusterStatus
from sparkwright_sidecar.api.connect import ConnectStatus
from sparkwright_sidecar.api.history import HistoryStatus
from sparkwright_sidecar.api.kinds import CLUSTER, CONNECT, HISTORY, SCHEDULE
from sparkwright_sidecar.api.schedule import ScheduleStatus
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView, View


class ScheduleView(View[ScheduleStatus]):
    kind = SCHEDULE
    status_model = ScheduleStatus

    @property
    def state(self) -> str:
        return self.status.schedule_state


class ClusterView(View[ClusterStatus]):
    kind = CLUSTER
    status_model = ClusterStatus

    @property
    def state(self) -> str:
        return self.status.state or ""


class ConnectView(View[ConnectStatus]):
    kind = CONNECT
    status_model = ConnectStatus

    @property
    def state(self) -> str:
        return self.status.state or ""


class HistoryView(View[HistoryStatus]):
    kind = HISTORY
    status_model = HistoryStatus

    @property
    def state(self) -> str:
        return self.status.state or ""

    @property
    def is_ready(self) -> bool:
        return self.state == State.READY


_VIEWS: dict[str, type[AnyView]] = {
    view.kind.name: view for view in (ApplicationView, ScheduleView, ClusterView, ConnectView, HistoryView)
}


def view_of(obj: Json) -> AnyView:
    return _VIEWS[obj["kind"]](obj)
