"""Each schedule's last result, last success and lateness. They are read when it changes, and not at each scrape."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from prometheus_client.core import Metric
from prometheus_client.registry import Collector

from sparkwright_sidecar.api.conditions import LATE
from sparkwright_sidecar.api.schedule import RunState, ScheduleStatus
from sparkwright_sidecar.controllers.schedule.record import ScheduleRecord
from sparkwright_sidecar.kube.cache import Change
from sparkwright_sidecar.kube.resources import Key
from sparkwright_sidecar.metrics import Metrics
from sparkwright_sidecar.series import OVERFLOW, Row
from sparkwright_sidecar.views.kinds import ScheduleView

_FIELDS = ("conditions", "lastResult", "lastSuccessfulTime")
_RESULTS = frozenset(RunState)


class _Rows(NamedTuple):
    rank: tuple[bool, str, str]
    """Past the cap, those that raise an alert are the last to lose their names."""
    result: Row | None
    success: Row | None
    late: Row | None


class ScheduleGauges(Collector):
    def __init__(self, metrics: Metrics, is_leading: Callable[[], bool]) -> None:
        self._metrics, self._is_leading = metrics, is_leading
        self._schedules: dict[Key, _Rows] = {}

    def apply(self, change: Change[ScheduleRecord]) -> None:
        if change.deleted:
            self._schedules.pop(change.record.key, None)
        else:
            self._schedules[change.record.key] = self._rows(ScheduleView(change.record.load()))

    def _rows(self, view: ScheduleView) -> _Rows:
        stored = view.obj.get("status") or {}
        # Without its long lists, which would cost more to parse than all else.
        status = ScheduleStatus.read({key: stored.get(key) for key in _FIELDS})
        labels = (view.name, *self._metrics.carried(view.labels))
        row = Row(view.namespace, labels, (OVERFLOW,) * len(labels))
        state, success = (status.last_result, str(view.is_suspended).lower()), status.last_successful_time
        result = Row(view.namespace, (*row.labels, *state), (*row.folded, *state))
        return _Rows(
            (status.last_result != RunState.FAILED or view.is_suspended, view.metadata["creationTimestamp"], view.name),
            result if status.last_result in _RESULTS else None,
            row._replace(value=success.timestamp()) if success else None,
            row if status.true_condition(LATE) else None,
        )

    def collect(self) -> Iterator[Metric]:
        schedules = sorted(self._schedules.copy().values(), key=lambda each: each.rank) if self._is_leading() else []
        gauge, labels = self._metrics.cap.gauge, ("schedule_name", *self._metrics.carried_names)
        yield gauge(
            "sparkwright_schedule_last_result",
            "How the newest of a schedule's ended runs went.",
            (*labels, "result", "suspended"),
            (each.result for each in schedules if each.result),
        )
        yield gauge(
            "sparkwright_schedule_last_success_timestamp_seconds",
            "When a run of the schedule last completed.",
            labels,
            (each.success for each in schedules if each.success),
            fold=min,
        )
        yield gauge(
            "sparkwright_schedule_late",
            "A schedule with a tick that is past its expectedWithinSeconds.",
            labels,
            (each.late for each in schedules if each.late),
        )
