"""Prometheus metrics. Those whose labels come from users' objects are capped; see `series`."""

import threading
import time
from collections.abc import Iterator, Mapping, Sequence

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    Summary,
    disable_created_metrics,
)
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from sparkwright_sidecar.api import metric_labels
from sparkwright_sidecar.api.metric_labels import APP_TYPE, NAMESPACE, label_name
from sparkwright_sidecar.api.usage import Usage
from sparkwright_sidecar.kube.watches import Watches
from sparkwright_sidecar.series import OVERFLOW, Cap, Counters, Labels, Room

_UNKNOWN = "Unknown"
_APP_TYPES = ("Java", "Python", "R", "Scala", _UNKNOWN)
# A series of Kubeflow's is born with its first count, which `increase` misses. So a weekly job keeps its own.
_IDLE_SECONDS = 8 * 24 * 3600
_SUBMIT_BUCKETS = (0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128, 256)
_START_BUCKETS = (5, 10, 20, *range(30, 301, 30))
_LATENESS_BUCKETS = (0.1, 0.5, 1, 2, 5, 15, 60, 300, 900, 3600)


class _UnsuffixedCounter(Gauge):
    """Kubeflow's counters lack the `_total` that the library would append."""

    _type = "unknown"


class KubeflowLabels:
    """The labels of the metrics under Kubeflow's names. Each of those metrics has a series for each set in use."""

    def __init__(self, keys: Sequence[str], cap: Cap) -> None:
        self.keys = keys
        self._listed = tuple(map(label_name, keys))
        self._has_own_type = APP_TYPE not in self._listed
        self.names = (APP_TYPE,) * self._has_own_type + self._listed
        unknown = (_UNKNOWN,) * len(keys)
        self._always = [(each, *unknown) for each in _APP_TYPES] if self._has_own_type else [unknown]
        self._in_use = dict.fromkeys(self._always)
        self._metrics: list[Gauge | Summary | Histogram] = []
        self._room = Room(cap, "spark_application_count", _IDLE_SECONDS)
        self._lock = threading.Lock()

    def add(self, metric: Gauge | Summary | Histogram) -> None:
        self._metrics.append(metric)
        for labels in self._always:
            metric.labels(*labels)

    def carried(self, job_labels: Mapping[str, str]) -> dict[str, str]:
        return metric_labels.carried(self.keys, job_labels)

    def of(self, namespace: str, app_type: str, carried: Mapping[str, str]) -> Labels:
        own = (app_type if app_type in _APP_TYPES else _UNKNOWN,) * self._has_own_type
        if not self.keys:
            return own
        labels = (*own, *(carried.get(name, namespace if name == NAMESPACE else _UNKNOWN) for name in self._listed))
        folded = (*own, *(namespace if name == NAMESPACE else OVERFLOW for name in self._listed))
        with self._lock:
            # A series that another namespace has made needs no room.
            labels = self._room.place(namespace, labels, labels if labels in self._in_use else folded)
            if labels not in self._in_use:
                self._in_use[labels] = None
                for metric in self._metrics:
                    metric.labels(*labels)
        return labels

    def in_use(self) -> list[Labels]:
        """The series of those that are no longer go here."""
        with self._lock:
            if idle := {labels for _, labels in self._room.drop_idle()}:
                for labels in idle.difference(self._always, (labels for _, labels in self._room.used_at)):
                    del self._in_use[labels]
                    for metric in self._metrics:
                        metric.remove(*labels)
            return list(self._in_use)


class Metrics:
    def __init__(self, cap: Cap, label_keys: Sequence[str], failure_seconds: int) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.cap, self.failure_seconds = cap, failure_seconds
        self.kubeflow_labels = KubeflowLabels(label_keys, cap)
        names = self.kubeflow_labels.names
        self.carried_names = tuple(name for name in names if name not in (APP_TYPE, NAMESPACE))

        def count(name: str, text: str) -> Gauge:
            return _UnsuffixedCounter(name, text, names, registry=registry)

        def summary(name: str, text: str) -> Summary:
            return Summary(f"spark_application_{name}_seconds", text, names, registry=registry)

        def histogram(name: str, text: str, buckets: tuple[float, ...]) -> Histogram:
            name = f"spark_application_{name}_seconds_histogram"
            return Histogram(name, text, names, registry=registry, buckets=buckets)

        # Under Kubeflow's names.
        self.applications_seen = count("spark_application_count", "Applications first acted on.")
        self.submissions = count("spark_application_submit_count", "Submissions that made a driver.")
        self.refusals = count("spark_application_failed_submission_count", "Submissions that failed.")
        self.successes = count("spark_application_success_count", "Applications that completed.")
        self.failures = count("spark_application_failure_count", "Applications that failed for good.")
        self.executor_successes = count("spark_executor_success_count", "Executors that ended without failing.")
        self.executor_failures = count("spark_executor_failure_count", "Executors that failed.")
        self.success_time = summary("success_execution_time", "Last submission to completion.")
        self.failure_time = summary("failure_execution_time", "Last submission to failure.")
        self.submit_latency = summary("submit_latency", "Creation to the first submission.")
        self.start_latency = summary("start_latency", "Creation to the start of the first driver.")
        self.submit_latencies = histogram("submit_latency", "Creation to the first submission.", _SUBMIT_BUCKETS)
        self.start_latencies = histogram("start_latency", "Creation to the start of the first driver.", _START_BUCKETS)
        for metric in vars(self).values():
            if isinstance(metric, Gauge | Summary | Histogram):
                self.kubeflow_labels.add(metric)

        self.leader = Gauge("sparkwright_leader", "1 on the replica that acts, 0 on a standby.", registry=registry)
        self.ready = Gauge(
            "sparkwright_controller_ready",
            "1 while it acts and has listed its objects, so that the lack of a series means that all is well.",
            ["controller"],
            registry=registry,
        )
        self.queue_depth = Gauge(
            "sparkwright_queue_depth", "Objects that wait for a reconcile.", ["controller"], registry=registry
        )
        self.reconciles = Counter(
            "sparkwright_reconciles", "Reconciles, by how they ended.", ["controller", "result"], registry=registry
        )
        self.requests = Counter(
            "sparkwright_api_requests", "Requests by status; 0 is no answer.", ["method", "code"], registry=registry
        )
        self.schedule_lateness = Histogram(
            "sparkwright_schedule_lateness_seconds",
            "From when a tick was due to the release of its run.",
            registry=registry,
            buckets=_LATENESS_BUCKETS,
        )
        self.missed_ticks = Counter(
            "sparkwright_schedule_missed_ticks", "Ticks that started no run.", registry=registry
        )
        self._failed_attempts = Counters(
            cap, {"sparkwright_failed_attempts_total": "Attempts that failed."}, ("cause", *self.carried_names)
        )
        units = {"core": "Cores", "memory_gib": "GiB of memory", "gpu": "GPUs"}
        usage = {
            f"sparkwright_usage_{unit}_seconds_total": f"{words} that ended attempts requested, times seconds held."
            for unit, words in units.items()
        }
        self._usage = Counters(cap, usage, self.carried_names)
        for collector in (cap, self._failed_attempts, self._usage):
            registry.register(collector)

    def carried(self, job_labels: Mapping[str, str]) -> Labels:
        """The values of `carried_names`. To Prometheus, an empty label is none."""
        found = self.kubeflow_labels.carried(job_labels)
        return tuple(found.get(name, "") for name in self.carried_names)

    def count_failed_attempt(self, namespace: str, job_labels: Mapping[str, str], cause: str) -> None:
        cause, carried = metric_labels.cause_label(cause), self.carried(job_labels)
        self._failed_attempts.add(namespace, (cause, *carried), (cause, *(OVERFLOW for _ in carried)), 1)

    def count_usage(self, namespace: str, job_labels: Mapping[str, str], usage: Usage) -> None:
        carried = self.carried(job_labels)
        amounts = (max(each, 0) for each in (usage.core_seconds, usage.memory_gib_seconds, usage.gpu_seconds))
        self._usage.add(namespace, carried, (OVERFLOW,) * len(carried), *amounts)


class WatchCollector(Collector):
    """Reads the informers at each scrape, so a dropped namespace leaves no series."""

    def __init__(self, watches: Watches) -> None:
        self._watches = watches

    def collect(self) -> Iterator[Metric]:
        now = time.monotonic()
        silences: dict[str, float] = {}
        for informer in self._watches.informers:
            resource = informer.cache.source.resource.plural
            if informer.has_listed:
                silences[resource] = max(silences.get(resource, 0.0), now - informer.heard_at)
        staleness = GaugeMetricFamily(
            "sparkwright_watch_staleness_seconds",
            "Time since the quietest watch of a resource heard from the server.",
            labels=["resource"],
        )
        for resource, seconds in silences.items():
            staleness.add_metric([resource], seconds)
        namespaces = GaugeMetricFamily(
            "sparkwright_namespace_watched",
            "0 while a namespace is missing, terminating, forbidden or out of reach.",
            labels=["job_namespace"],
        )
        for scope, is_watched in self._watches.watched().items():
            namespaces.add_metric([scope or "*"], is_watched)
        yield from (staleness, namespaces)
