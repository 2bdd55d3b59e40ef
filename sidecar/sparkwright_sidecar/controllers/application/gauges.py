"""Gauges of applications and executors. Counted from the caches at each scrape, so they cannot drift."""

from collections import Counter
from collections.abc import Callable, Iterator

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from sparkwright_sidecar.api.application_status import State
from sparkwright_sidecar.controllers.application.events import app_type
from sparkwright_sidecar.controllers.application.executors import RUNNING, Executor
from sparkwright_sidecar.controllers.application.pods import Pod
from sparkwright_sidecar.controllers.application.record import ApplicationRecord
from sparkwright_sidecar.kube.cache import Cache
from sparkwright_sidecar.metrics import APP_TYPES


class ApplicationGauges(Collector):
    def __init__(self, apps: Cache[ApplicationRecord], pods: Cache[Pod], is_leading: Callable[[], bool]) -> None:
        self._apps = apps
        self._pods = pods
        self._is_leading = is_leading

    def collect(self) -> Iterator[Metric]:
        # A standby counts nothing, so that a sum over the replicas is right.
        apps, pods = (self._apps.records(), self._pods.records()) if self._is_leading() else ([], [])
        types: dict[tuple[str, str], str] = {app.key: app_type(app.app_type) for app in apps}
        running = Counter(types[app.key] for app in apps if app.state == State.RUNNING)
        executors = Counter(
            types.get((pod.key.namespace, pod.app), "Unknown")
            for pod in pods
            if isinstance(pod, Executor) and pod.state == RUNNING
        )
        for name, text, counts in (
            ("spark_application_running_count", "Applications that are running.", running),
            ("spark_executor_running_count", "Executors that are running.", executors),
        ):
            by_type = GaugeMetricFamily(name, text, labels=["app_type"])
            for label in APP_TYPES:
                by_type.add_metric([label], counts[label])
            yield by_type
        by_state = GaugeMetricFamily(
            "sparkwright_applications",
            "Applications by state; NEW before the first submission.",
            labels=["job_namespace", "state"],
        )
        for labels, count in Counter((app.key.namespace, app.state or "NEW") for app in apps).items():
            by_state.add_metric(labels, count)
        yield by_state
