"""Prometheus metrics. No label names a job, so their number does not grow with the jobs."""

import time
from collections.abc import Iterator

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

from sparkwright_sidecar.kube.watches import Watches

APP_TYPES = ("Java", "Python", "R", "Scala", "Unknown")
_SUBMIT_BUCKETS = (0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128, 256)
_START_BUCKETS = (5, 10, 20, *range(30, 301, 30))
_LATENESS_BUCKETS = (0.1, 0.5, 1, 2, 5, 15, 60, 300, 900, 3600)


class _UnsuffixedCounter(Gauge):
    """Kubeflow's counters lack the `_total` that the library would append."""

    _type = "unknown"


class Metrics:
    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def count(name: str, text: str) -> Gauge:
            return _UnsuffixedCounter(name, text, ["app_type"], registry=registry)

        def summary(name: str, text: str) -> Summary:
            return Summary(f"spark_application_{name}_seconds", text, ["app_type"], registry=registry)

        def histogram(name: str, text: str, buckets: tuple[float, ...]) -> Histogram:
            name = f"spark_application_{name}_seconds_histogram"
            return Histogram(name, text, ["app_type"], registry=registry, buckets=buckets)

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
                for app_type in APP_TYPES:
                    metric.labels(app_type)

        self.leader = Gauge("sparkwright_leader", "1 on the replica that acts, 0 on a standby.", registry=registry)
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
