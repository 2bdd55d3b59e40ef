"""The series that name a job: it has just failed, is late, or keeps crashing. Alerts are made of these.

They are gauges of what the status says, so every replica arrives at the same, and a restart changes nothing.
"""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from prometheus_client.core import Metric
from prometheus_client.registry import Collector

from sparkwright_sidecar.api.metric_labels import cause_label
from sparkwright_sidecar.controllers.application.record import ApplicationRecord
from sparkwright_sidecar.kube.cache import Change
from sparkwright_sidecar.kube.resources import Key
from sparkwright_sidecar.metrics import Metrics
from sparkwright_sidecar.series import OVERFLOW, Row
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.causes import cause_of

# A TTL may delete a job before any scrape has seen it fail.
_DELETED_SECONDS = 600
_SWEEP_SECONDS = 60


class _Failure(NamedTuple):
    at: float
    until: float
    row: Row
    uid: str


class Troubles(Collector):
    def __init__(
        self, metrics: Metrics, is_leading: Callable[[], bool], clock: Callable[[], float] = time.time
    ) -> None:
        self._metrics, self._is_leading, self._clock = metrics, is_leading, clock
        self._failed: dict[Key, _Failure] = {}
        # With the time of creation, so that a newer job takes no older one's series.
        self._late: dict[Key, tuple[str, Row]] = {}
        self._crash_looping: dict[Key, tuple[str, Row]] = {}
        self._swept_at = clock()

    def apply(self, change: Change[ApplicationRecord]) -> None:
        app, now = change.record, self._clock()
        for jobs, holds in ((self._late, app.late), (self._crash_looping, app.crash_looping)):
            if holds and not change.deleted:
                jobs[app.key] = app.created, self._row(app, ApplicationView(app.load()))
            else:
                jobs.pop(app.key, None)
        seconds = self._metrics.failure_seconds
        until = app.failed_at + (min(seconds, _DELETED_SECONDS) if change.deleted else seconds)
        if app.failed_at and now < until:
            view = ApplicationView(app.load())
            row = self._row(app, view, cause_label(cause_of(view.status.last_attempt)))
            self._failed[app.key] = _Failure(app.failed_at, until, row, app.uid)
        elif (known := self._failed.get(app.key)) and known.uid == app.uid:
            del self._failed[app.key]
        if now - self._swept_at > _SWEEP_SECONDS:
            self._failed, self._swept_at = {key: each for key, each in self._failed.items() if now < each.until}, now

    def _row(self, app: ApplicationRecord, view: ApplicationView, *cause: str) -> Row:
        labels = (app.key.name, app.schedule, *cause, *self._metrics.carried(view.labels))
        return Row(app.key.namespace, labels, (OVERFLOW,) * len(labels))

    def collect(self) -> Iterator[Metric]:
        is_leading, now, cap, carried = (
            self._is_leading(),
            self._clock(),
            self._metrics.cap,
            self._metrics.carried_names,
        )
        failed = sorted((each.at, each.row) for each in list(self._failed.values()) if now < each.until)
        for name, text, cause, jobs in (
            ("failed", "A job that has lately failed for good.", ("cause",), failed),
            ("late", "A job that is past its expectedWithinSeconds.", (), sorted(self._late.copy().values())),
            ("crash_looping", "A job whose attempts keep failing.", (), sorted(self._crash_looping.copy().values())),
        ):
            labels, rows = ("job_name", "schedule_name", *cause, *carried), [row for _, row in jobs if is_leading]
            yield cap.gauge(f"sparkwright_application_{name}", text, labels, rows)
