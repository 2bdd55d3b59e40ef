"""The limit on running applications in a namespace, and the order of those that wait."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sparkwright_sidecar.api.application_status import FINAL_STATES, LIVE_STATES, State
from sparkwright_sidecar.api.conditions import WaitReason
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.controllers.application.record import ApplicationRecord
from sparkwright_sidecar.kube.resources import Key

_HOLDS_A_PLACE = (*LIVE_STATES, State.SUSPENDING, State.INVALIDATING)

Rank = tuple[int, bool, str, str]


def rank(record: ApplicationRecord) -> Rank:
    """Lower goes first. A backfill must not starve a live tick, which is younger."""
    return -record.priority, record.backfill, record.created, record.key.name


class Admission:
    """Counted from the cache, so a new leader continues the same queue. A limit of 0 admits everything."""

    def __init__(self, settings: Settings, wake: Callable[[Key], None]) -> None:
        self._settings = settings
        self._wake = wake
        # With whether it was let in, and so keeps its place from one driver to the next. A finished job that is run
        # again passes through the same states.
        self._running: dict[str, dict[str, bool]] = defaultdict(dict)
        self._submitting: dict[str, set[str]] = defaultdict(set)
        self._in_line: dict[str, dict[str, Rank]] = defaultdict(dict)

    def admits(self, record: ApplicationRecord) -> bool:
        if not self._limit(record.key.namespace) or record.state in (*LIVE_STATES, *FINAL_STATES):
            return True
        if self._running[record.key.namespace].get(record.key.name):
            return True
        free = self._free(record.key.namespace)
        own = rank(record)
        return free > 0 and sum(other < own for other in self._contenders(record.key.namespace)) < free

    @contextmanager
    def submitting(self, key: Key) -> Iterator[None]:
        """Holds the place until the cache shows the submission."""
        self._submitting[key.namespace].add(key.name)
        try:
            yield
        finally:
            admitted_before = {key, *self._front(key.namespace)}
            self._submitting[key.namespace].discard(key.name)
            # If it was refused, no later change tells the next in line. To wake more would defeat their back-off.
            for other in self._front(key.namespace):
                if other not in admitted_before:
                    self._wake(other)

    def update(self, record: ApplicationRecord, *, deleted: bool) -> None:
        """Take in a change, and wake those that it lets start."""
        if self._limit(record.key.namespace) and self._recount(record, deleted=deleted):
            for key in self._front(record.key.namespace):
                self._wake(key)
        if deleted:
            # Namespaces come and go.
            for by_namespace in (self._running, self._submitting, self._in_line):
                if not by_namespace.get(record.key.namespace):
                    by_namespace.pop(record.key.namespace, None)

    def _recount(self, record: ApplicationRecord, *, deleted: bool) -> bool:
        """Returns whether the change may have made room."""
        namespace, name = record.key
        was_running = name in self._running[namespace]
        was_let_in = self._running[namespace].pop(name, False)
        place = self._in_line[namespace].pop(name, None)
        if deleted:
            return True
        is_between_drivers = was_let_in and record.state == State.PENDING_RERUN and not record.waiting
        if record.state in _HOLDS_A_PLACE or is_between_drivers:
            self._running[namespace][name] = was_let_in or record.state in LIVE_STATES
            return False
        # One that waits for something else, such as quota, is out of line: it must not block smaller jobs.
        is_ready = record.waiting == WaitReason.QUEUED or not (record.observed or record.state)
        if is_ready and not (record.suspended or record.held or record.deleting):
            self._in_line[namespace][name] = rank(record)
        return was_running or (place is not None and place != self._in_line[namespace].get(name))

    def _front(self, namespace: str) -> list[Key]:
        """Those in line for whom there is room."""
        free = self._free(namespace)
        return [Key(namespace, name) for *_, name in heapq.nsmallest(free, self._contenders(namespace))]

    def _limit(self, namespace: str) -> int:
        return self._settings.for_namespace(namespace).max_running_applications_per_namespace

    def _free(self, namespace: str) -> int:
        return max(self._limit(namespace) - len(self._running[namespace].keys() | self._submitting[namespace]), 0)

    def _contenders(self, namespace: str) -> Iterator[Rank]:
        submitting = self._submitting[namespace]
        return (place for name, place in self._in_line[namespace].items() if name not in submitting)
