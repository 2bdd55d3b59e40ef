"""Gauges of applications and executors. Counted from the caches at each scrape, so they cannot drift."""

from collections import Counter
from collections.abc import Callable, Iterator

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from sparkwright_sidecar.api.application_status import LIVE_STATES, State
from sparkwright_sidecar.controllers.application.executors import RUNNING, Executor
from sparkwright_sidecar.controllers.application.pods import Pod, application_of
from sparkwright_sidecar.controllers.application.record import ApplicationRecord
from sparkwright_sidecar.kube.cache import Cache, Change
from sparkwright_sidecar.kube.resources import Key
from sparkwright_sidecar.metrics import KubeflowLabels
from sparkwright_sidecar.series import Labels


class ApplicationGauges(Collector):
    def __init__(
        self, labels: KubeflowLabels, apps: Cache[ApplicationRecord], pods: Cache[Pod], is_leading: Callable[[], bool]
    ) -> None:
        self._labels, self._apps, self._pods, self._is_leading = labels, apps, pods, is_leading
        # Of live jobs, and only where labels are carried: it spares a scrape the parsing of them.
        self._live: dict[Key, dict[str, str]] = {}

    def apply(self, change: Change[ApplicationRecord]) -> None:
        app = change.record
        if self._labels.keys and app.state in LIVE_STATES and not change.deleted:
            self._live[app.key] = self._carried(app)
        else:
            self._live.pop(app.key, None)

    def labels_of(self, app: ApplicationRecord) -> Labels:
        """For the metrics under Kubeflow's names."""
        carried = self._live.get(app.key)
        return self._labels.of(app.key.namespace, app.app_type, self._carried(app) if carried is None else carried)

    def _carried(self, app: ApplicationRecord) -> dict[str, str]:
        return self._labels.carried(app.load()["metadata"].get("labels") or {}) if self._labels.keys else {}

    def collect(self) -> Iterator[Metric]:
        # A standby counts nothing, so that a sum over the replicas is right.
        apps, pods = (self._apps.records(), self._pods.records()) if self._is_leading() else ([], [])
        running = Counter(self.labels_of(app) for app in apps if app.state == State.RUNNING)
        executors = Counter[Labels]()
        owners = (application_of(pod) for pod in pods if isinstance(pod, Executor) and pod.state == RUNNING)
        for key, count in Counter(owners).items():
            app = self._apps.get(key)
            executors[self.labels_of(app) if app else self._labels.of(key.namespace, "", {})] += count
        for name, text, counts in (
            ("spark_application_running_count", "Applications that are running.", running),
            ("spark_executor_running_count", "Executors that are running.", executors),
        ):
            family = GaugeMetricFamily(name, text, labels=self._labels.names)
            for labels in self._labels.in_use():
                family.add_metric(labels, counts[labels])
            yield family
        by_state = GaugeMetricFamily(
            "sparkwright_applications",
            "Applications by state; NEW before the first submission.",
            labels=["job_namespace", "state"],
        )
        for labels, count in Counter((app.key.namespace, app.state or "NEW") for app in apps).items():
            by_state.add_metric(labels, count)
        yield by_state
