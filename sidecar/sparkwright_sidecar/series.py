"""The cap on series that users' names and labels make, and how namespaces share it. Scrapes come from other threads."""

import logging
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

log = logging.getLogger(__name__)

Labels = tuple[str, ...]
"""The values of a series' labels."""

OVERFLOW = "_overflow"
"""No object can have this as its name, or as a label's value."""

_HOUR = 3600
# To `increase`, a counter that is first seen at 1 has not grown. This is long enough for a scrape to see it at 0.
_ZERO_SECONDS = 60


class Row(NamedTuple):
    """A series of a gauge, which begins with the label `job_namespace`."""

    namespace: str
    labels: Labels
    folded: Labels
    """Its labels if there is no room for it."""
    value: float = 1


class Cap(Collector):
    """How many series a metric may have, and which have had more."""

    def __init__(self, most: int, *, shared: bool, clock: Callable[[], float] = time.monotonic) -> None:
        self.most, self.is_shared, self.clock = most, shared, clock
        self._folded_at: dict[tuple[str, str], float] = {}
        self._lock = threading.Lock()

    def note_folded(self, metric: str, namespace: str) -> None:
        with self._lock:
            if (metric, namespace) not in self._folded_at:
                message = "%s has no room for more series of namespace %s, and folds them into %s; %s"
                log.warning(message, metric, namespace, OVERFLOW, "raise metrics.maxSeries, or carry fewer labels")
            self._folded_at[metric, namespace] = self.clock()

    def gauge(
        self, name: str, text: str, labels: Labels, rows: Iterable[Row], fold: Callable[[list[float]], float] = sum
    ) -> Metric:
        """Namespaces get their rows in by turns, each in the order given."""
        by_namespace = defaultdict(list)
        for row in rows:
            by_namespace[row.namespace].append(row)
        turns = zip_longest(*(by_namespace[namespace] for namespace in sorted(by_namespace)))
        in_turn: list[Row] = list(filter(None, chain.from_iterable(turns)))
        family = GaugeMetricFamily(name, text, labels=("job_namespace", *labels))
        for row in in_turn[: self.most]:
            family.add_metric((row.namespace, *row.labels), row.value)
        rest = defaultdict(list)
        for row in in_turn[self.most :]:
            rest[row.namespace, row.folded].append(row.value)
        for (namespace, folded), values in rest.items():
            family.add_metric((namespace, *folded), fold(values))
            self.note_folded(name, namespace)
        return family

    def collect(self) -> Iterator[Metric]:
        family = GaugeMetricFamily(
            "sparkwright_metrics_overflow",
            "1 if series of the namespace were folded into one in the last hour.",
            labels=["metric", "job_namespace"],
        )
        with self._lock:
            self._folded_at = {key: at for key, at in self._folded_at.items() if self.clock() - at < _HOUR}
            for key in self._folded_at:
                family.add_metric(key, 1)
        yield family


class Room:
    """The series of a counter. Each keeps its place until it has been idle for a while. Its owner holds a lock."""

    def __init__(self, cap: Cap, metric: str, idle_seconds: float) -> None:
        self._cap, self._metric, self._idle_seconds = cap, metric, idle_seconds
        self.used_at: dict[tuple[str, Labels], float] = {}
        self._held = Counter[str]()

    def place(self, namespace: str, labels: Labels, folded: Labels) -> Labels:
        """The labels to count under."""
        if (namespace, labels) not in self.used_at and labels != folded and not self._has_room_for(namespace):
            self._cap.note_folded(self._metric, namespace)
            labels = folded
        self._held[namespace] += (namespace, labels) not in self.used_at
        self.used_at[namespace, labels] = self._cap.clock()
        return labels

    def drop_idle(self) -> list[tuple[str, Labels]]:
        since = self._cap.clock() - self._idle_seconds
        idle = [key for key, at in self.used_at.items() if at <= since]
        for key in idle:
            del self.used_at[key]
        self._held -= Counter(namespace for namespace, _ in idle)
        return idle

    def _has_room_for(self, namespace: str) -> bool:
        """As with workers: it may take one more only while it holds fewer than are free."""
        free = self._cap.most - len(self.used_at)
        return free > (self._held[namespace] if self._cap.is_shared else 0)


class Counters(Collector):
    """Counters that grow together. A series is born at 0 when it is needed, and goes after an hour without a count."""

    def __init__(self, cap: Cap, texts: Mapping[str, str], labels: Labels) -> None:
        self._cap, self._texts, self._labels = cap, texts, ("job_namespace", *labels)
        self._room = Room(cap, next(iter(texts)), _HOUR)
        self._series: dict[tuple[str, Labels], tuple[float, Sequence[float]]] = {}
        self._lock = threading.Lock()

    def add(self, namespace: str, labels: Labels, folded: Labels, *amounts: float) -> None:
        with self._lock:
            key = namespace, self._room.place(namespace, labels, folded)
            born, sums = self._series.get(key) or (self._cap.clock(), [0] * len(amounts))
            self._series[key] = born, [old + new for old, new in zip(sums, amounts, strict=True)]

    def collect(self) -> Iterator[Metric]:
        with self._lock:
            for key in self._room.drop_idle():
                del self._series[key]
            series, now = list(self._series.items()), self._cap.clock()
        for index, (name, text) in enumerate(self._texts.items()):
            family = CounterMetricFamily(name, text, labels=self._labels)
            for (namespace, labels), (born, sums) in series:
                family.add_metric((namespace, *labels), sums[index] if now - born >= _ZERO_SECONDS else 0)
            yield family
