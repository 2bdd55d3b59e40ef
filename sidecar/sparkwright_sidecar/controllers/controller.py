"""What every controller shares: its caches, its queue, and the workers that drain it."""

import asyncio
import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, ClassVar, Generic

from sparkwright_sidecar.api.kinds import Kind
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.controllers.bulk import BulkGate
from sparkwright_sidecar.controllers.setbacks import Setbacks
from sparkwright_sidecar.controllers.status_writer import StatusWriter, StoredT
from sparkwright_sidecar.health import Health
from sparkwright_sidecar.kube.cache import ALL_NAMESPACES, Cache, Change, R, Source
from sparkwright_sidecar.kube.client import Api
from sparkwright_sidecar.kube.errors import ApiError, Conflict, NotFound
from sparkwright_sidecar.kube.events import Recorder
from sparkwright_sidecar.kube.queue import WorkQueue
from sparkwright_sidecar.kube.resources import Key, Resource
from sparkwright_sidecar.kube.watches import Watches
from sparkwright_sidecar.metrics import Metrics

log = logging.getLogger(__name__)

# Losing a race is routine. Losing this many in a row is worth a line in the log.
_QUIET_CONFLICTS = 8


def resource_for(kind: Kind) -> Resource:
    return Resource(kind.api_version, kind.name)


@dataclass(frozen=True)
class Context:
    api: Api
    watches: Watches
    events: Recorder
    metrics: Metrics
    health: Health
    settings: Settings
    workers: int
    """Of each controller."""
    is_shared: bool
    kinds: Collection[Kind]
    """Those that this operator has controllers for."""
    namespace: str
    """The operator's own."""
    clock: Callable[[], datetime] = lambda: datetime.now(UTC)


class Controller(ABC, Generic[StoredT]):
    """A subclass sets `kind`, calls `watch` for whatever else its objects depend on, and implements `reconcile`."""

    kind: ClassVar[Kind]

    def __init__(self, context: Context, source: Source[StoredT]) -> None:
        self.context = context
        self.queue = WorkQueue(context.workers, shared=context.is_shared)
        self._bulk = BulkGate(shared=context.is_shared)
        self.leading = False
        self._watched: list[Cache[Any]] = []
        self.objects = self.watch(source, self._on_object)
        self.writer = StatusWriter(context.api, self.objects, self.wake)
        self.setbacks = Setbacks()
        self._results = {
            result: context.metrics.reconciles.labels(self.kind.controller, result)
            for result in ("ok", "conflict", "error")
        }
        context.metrics.queue_depth.labels(self.kind.controller).set_function(lambda: len(self.queue))
        context.metrics.ready.labels(self.kind.controller).set_function(
            lambda: self.leading and all(each.reported.is_set() for each in context.watches.informers)
        )
        context.watches.on_synced(self._wake_all)

    @abstractmethod
    async def reconcile(self, record: StoredT) -> datetime | None:
        """Run the loop over one object. Returns when to look again if no event comes first.

        It runs only on the leader, once the namespace's caches are filled, and never twice at once for one key.
        An exception has it called again after a back-off. It may be cancelled at any `await`.
        """

    def watch(self, source: Source[R], handler: Callable[[Change[R]], None], *, on_demand: bool = False) -> Cache[R]:
        """`handler` is told of every change, on a standby too. It keeps indexes and calls `wake`.

        `on_demand` spares the watch of a listed namespace for as long as it holds no object of this controller's kind.
        """
        cache = self.context.watches.cache(source, self.objects if on_demand else None)
        cache.subscribe(handler)
        self._watched.append(cache)
        return cache

    def wake(self, key: Key, *, after: float = 0.0, new_work: bool = False) -> None:
        """Ask for a reconcile. A standby asks for none: it looks at everything when it starts to lead."""
        if not self.leading:
            return
        if after:
            self.queue.add_at(key, time.time() + after)
        else:
            self.queue.add(key, new_work=new_work)

    def author(self, key: Key) -> object:
        """Passed to `Cache.remember` by the reconcile of `key`, which need not be woken by what it knows already."""
        return self, key

    def is_new_work(self, change: Change[StoredT]) -> bool:
        """New work has a lane of its own in the queue."""
        return change.previous is None

    async def lead(self) -> None:
        """Work until cancelled."""
        self.leading = True
        self._wake_all(ALL_NAMESPACES)
        try:
            async with asyncio.TaskGroup() as tasks:
                for _ in range(self.context.workers):
                    tasks.create_task(self._work())
        finally:
            self.leading = False

    def _on_object(self, change: Change[StoredT]) -> None:
        key = change.record.key
        if change.deleted:
            self.queue.forget(key)
            self.setbacks.forget(key)
            self.writer.forget(key)
        elif not (self.writer.is_writing(key) or change.author == self.author(key)):
            self.wake(key, new_work=self.is_new_work(change))

    def _wake_all(self, scope: str) -> None:
        for record in self.objects.records(scope):
            self.wake(record.key, new_work=True)

    async def _work(self) -> None:
        while True:
            key = await self.queue.take()
            try:
                async with self._bulk.room_for(self.objects.get(key)):
                    record = self.objects.get(key)
                    # An unsynced namespace is woken whole when its last cache has been filled.
                    if record and all(each.is_current(key.namespace) for each in self._watched):
                        await self._try_to_reconcile(record)
            finally:
                self.queue.done(key)
            # A reconcile with nothing to do never suspends, and thousands in a row would hold up the watches.
            await asyncio.sleep(0)

    async def _try_to_reconcile(self, record: StoredT) -> None:
        key = record.key
        try:
            with self.context.health.timing(self.kind.name, key):
                due = await self.reconcile(record)
        except (Conflict, NotFound) as error:
            quiet = self.queue.retry(key) < _QUIET_CONFLICTS
            log.log(logging.DEBUG if quiet else logging.WARNING, "will look again: %s", error)
            self._results["conflict"].inc()
        except (Exception, asyncio.CancelledError) as error:
            # A cancellation that leaks out of a library would end this worker without a word.
            if (worker := asyncio.current_task()) and worker.cancelling():
                raise asyncio.CancelledError from error
            self.queue.retry(key)
            if isinstance(error, ApiError):
                log.warning("will try again: %s", error)
            else:
                log.exception("the reconcile failed, and will be tried again")
            self._results["error"].inc()
        else:
            self.queue.succeeded(key)
            if due is not None:
                self.queue.add_at(key, due.timestamp())
            self._results["ok"].inc()
