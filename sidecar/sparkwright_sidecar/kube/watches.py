"""Which namespaces are watched, and the informers that watch them."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from sparkwright_sidecar.kube.cache import ALL_NAMESPACES, Cache, Change, ObjectRef, R, Source, object_ref
from sparkwright_sidecar.kube.client import Api
from sparkwright_sidecar.kube.informer import Informer
from sparkwright_sidecar.kube.resources import NAMESPACES

log = logging.getLogger(__name__)

Spawn = Callable[[str, Coroutine[Any, Any, None]], asyncio.Task[None]]


class Watches:
    """One informer for each source in each namespace, so that a list needs no cluster-wide permission."""

    def __init__(self, api: Api, namespaces: Sequence[str], selector: str, watch_seconds: int, spawn: Spawn) -> None:
        self._api = api
        self._listed = list(namespaces) if namespaces or selector else [ALL_NAMESPACES]
        self._selector = selector
        self._watch_seconds = watch_seconds
        self._spawn = spawn
        self._caches: dict[Source[Any], Cache[Any]] = {}
        self._tasks: dict[Informer, asyncio.Task[None]] = {}
        self._sync_handlers: list[Callable[[str], None]] = []

    @property
    def informers(self) -> list[Informer]:
        """A copy, which the health and metrics threads may walk."""
        return list(self._tasks)

    def cache(self, source: Source[R]) -> Cache[R]:
        """Ask before `start`."""
        return self._caches.setdefault(source, Cache(source))

    def on_synced(self, handler: Callable[[str], None]) -> None:
        """Call `handler` with the scope whenever a cache has first been filled for it."""
        self._sync_handlers.append(handler)

    def start(self) -> None:
        for namespace in self._listed:
            self._add(namespace)
        if self._selector:
            selected = Cache(Source(NAMESPACES, object_ref, self._selector, metadata_only=True))
            selected.subscribe(self._on_namespace)
            self._run(Informer(self._api, selected, ALL_NAMESPACES, self._watch_seconds, lambda _: None))

    def _on_namespace(self, change: Change[ObjectRef]) -> None:
        namespace = change.record.key.name
        if namespace in self._listed:
            return
        if change.deleted:
            log.info("namespace %s no longer matches the selector; its jobs are left as they are", namespace)
            self._drop(namespace)
        elif change.previous is None:
            log.info("namespace %s matches the selector", namespace)
            self._add(namespace)

    def _add(self, scope: str) -> None:
        for cache in self._caches.values():
            self._run(Informer(self._api, cache, scope, self._watch_seconds, self._synced))

    def _run(self, informer: Informer) -> None:
        self._tasks[informer] = self._spawn(f"watch of {informer}", informer.run())

    def _drop(self, namespace: str) -> None:
        for informer in self.informers:
            if informer.scope == namespace:
                self._tasks.pop(informer).cancel()
                informer.discard()

    def _synced(self, scope: str) -> None:
        for handler in self._sync_handlers:
            handler(scope)
