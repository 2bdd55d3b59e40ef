"""One watch across the cluster for a changing choice of namespaces. What is in the others is not kept."""

import asyncio
import itertools
import logging
from collections.abc import Callable
from typing import Any

from sparkwright_sidecar.kube.cache import ALL_NAMESPACES, Cache, identity
from sparkwright_sidecar.kube.client import Api
from sparkwright_sidecar.kube.errors import ApiError, Forbidden
from sparkwright_sidecar.kube.informer import Informer
from sparkwright_sidecar.kube.resources import Json

log = logging.getLogger(__name__)

# For more new namespaces than this, one list of the cluster costs less than a list of each.
_FEW = 10


class SelectiveInformer(Informer):
    """A namespace that is chosen later gets a list of its own, while the watch goes on for the rest."""

    def __init__(
        self,
        api: Api,
        cache: Cache[Any],
        watch_seconds: int,
        on_synced: Callable[[str], None],
        on_forbidden: Callable[["SelectiveInformer"], None],
    ) -> None:
        super().__init__(api, cache, ALL_NAMESPACES, watch_seconds, on_synced)
        cache.is_selective = True
        self._on_forbidden = on_forbidden
        self._chosen: set[str] = set()
        self._has_new = asyncio.Event()
        self._one_list = asyncio.Lock()
        # The namespaces that the list under way is for, and their events meanwhile.
        self._listing: set[str] = set()
        self._held: list[Json] = []

    def add(self, namespace: str) -> None:
        self._chosen.add(namespace)
        self._has_new.set()

    def drop(self, namespace: str) -> None:
        self._chosen.discard(namespace)
        self._listing.discard(namespace)
        self.cache.positions.pop(namespace, None)
        self.cache.forget(self.cache.records(namespace))

    def discard(self) -> None:
        self.cache.positions.clear()
        super().discard()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(super().run())
            while await self._has_new.wait():
                self._has_new.clear()
                await self._catch_up()

    async def _list(self) -> None:
        async with self._one_list:
            self._listing = set(self._chosen)
            try:
                await super()._list()
                self._note_listed(self.cache.positions[ALL_NAMESPACES])
            finally:
                self._listing = set()

    async def _catch_up(self) -> None:
        for failures in itertools.count(1):
            try:
                while await self._list_new():
                    pass
                return
            except ApiError as error:
                log.warning("cannot list %s for new namespaces, and will try again: %s", self, error)
                await self._back_off(failures)

    async def _list_new(self) -> bool:
        """Returns whether there was any namespace to list. Before the first whole list there is none: it covers all."""
        async with self._one_list:
            new = self._chosen - self.cache.positions.keys()
            if not new or ALL_NAMESPACES not in self.cache.positions:
                return False
            scope = min(new) if len(new) <= _FEW else ALL_NAMESPACES
            self._listing = {scope} if scope else new
            for namespace in self._listing:
                self.cache.forget(self.cache.records(namespace))  # What a list that failed has left.
            try:
                self._note_listed(await self._read(scope, at_least=0))
            finally:
                held, self._held, self._listing = self._held, [], set()
            for event in held:
                self._take(event)
            return True

    def _note_listed(self, version: int) -> None:
        for namespace in self._listing:
            first = namespace not in self.cache.positions
            self.cache.positions[namespace] = version
            if first:
                self._on_synced(namespace)

    def _is_listing(self, namespace: str) -> bool:
        return namespace in self._listing

    def _take(self, event: Json) -> None:
        (namespace, _), _, version = identity(event["object"])
        if namespace in self._listing:
            self._held.append(event)
        # The watch may be behind the namespace's list, and would bring back an object that has since been deleted.
        elif namespace in self.cache.positions and version > self.cache.positions[namespace]:
            super()._take(event)

    def _report(self, error: ApiError) -> None:
        if isinstance(error, Forbidden) and not self.has_listed:
            self._on_forbidden(self)
        else:
            super()._report(error)
