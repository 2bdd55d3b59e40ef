"""Which namespaces are watched, and the informers that watch them."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, NamedTuple

from sparkwright_sidecar.kube.cache import ALL_NAMESPACES, Cache, Change, ObjectRef, R, Source, object_ref
from sparkwright_sidecar.kube.client import Api
from sparkwright_sidecar.kube.informer import Informer
from sparkwright_sidecar.kube.resources import NAMESPACES
from sparkwright_sidecar.kube.selective import SelectiveInformer

log = logging.getLogger(__name__)

Spawn = Callable[[str, Coroutine[Any, Any, None]], asyncio.Task[None]]


class _Running(NamedTuple):
    informer: Informer
    task: asyncio.Task[None]


class Watches:
    """A list has an informer for each source in each namespace, and so needs no cluster-wide permission.

    A selector has one for each source, however many namespaces it matches.
    """

    def __init__(self, api: Api, namespaces: Sequence[str], selector: str, watch_seconds: int, spawn: Spawn) -> None:
        self._api = api
        self._listed = set(namespaces) if namespaces or selector else {ALL_NAMESPACES}
        self._scopes = set(self._listed)
        self._selector = selector
        self._watch_seconds = watch_seconds
        self._spawn = spawn
        self._caches: dict[Source[Any], Cache[Any]] = {}
        self._parents: dict[Cache[Any], Cache[Any]] = {}
        self._selective: dict[Cache[Any], SelectiveInformer] = {}
        self._running: dict[tuple[Cache[Any], str], _Running] = {}
        self._sync_handlers: list[Callable[[str], None]] = []

    @property
    def informers(self) -> list[Informer]:
        """A copy, which the health and metrics threads may walk."""
        return [each.informer for each in list(self._running.values())]

    def watched(self) -> dict[str, bool]:
        """For each scope, whether all its watches work. For the metrics thread."""
        scopes = list(self._scopes)
        watched = dict.fromkeys(scopes, True)
        for informer in self.informers:
            works = informer.has_listed and informer.trouble is None
            watched[informer.scope] = watched.get(informer.scope, True) and works
            if isinstance(informer, SelectiveInformer):
                watched |= {scope: False for scope in scopes if not (works and informer.cache.is_synced(scope))}
        return watched

    def cache(self, source: Source[R], parents: Cache[Any] | None = None) -> Cache[R]:
        """Ask before `start`. With `parents`, a namespace gets a watch of its own only while it holds one of those."""
        cache = self._caches.setdefault(source, Cache(source))
        if parents is not None:
            self._parents[cache] = parents
            parents.subscribe(lambda change: self._start_or_stop(cache, change.record.key.namespace))
        return cache

    def on_synced(self, handler: Callable[[str], None]) -> None:
        """Call `handler` with the scope whenever a cache has been filled for it, at first or after a gap."""
        self._sync_handlers.append(handler)

    def start(self) -> None:
        if self._selector:
            selected = Cache(Source(NAMESPACES, object_ref, self._selector, metadata_only=True))
            selected.subscribe(self._on_namespace)
            # If the ClusterRole is bound only after the start, its first list undoes `_watch_singly`.
            chooser = Informer(
                self._api, selected, ALL_NAMESPACES, self._watch_seconds, lambda _: self._watch_jointly()
            )
            self._run(chooser)
            # Their first lists then serve every namespace that matches.
            self._watch_jointly(after=chooser.reported)
        for scope in self._listed:
            self._follow(scope)

    def _on_namespace(self, change: Change[ObjectRef]) -> None:
        namespace = change.record.key.name
        if namespace in self._listed:
            return
        if change.deleted:
            log.info("namespace %s no longer matches the selector; its jobs are left as they are", namespace)
            self._scopes.discard(namespace)
            self._follow(namespace)
        elif change.previous is None:
            log.info("namespace %s matches the selector", namespace)
            self._scopes.add(namespace)
            self._follow(namespace)

    def _follow(self, scope: str) -> None:
        """Have every cache take it up or drop it, as `_scopes` now says."""
        for cache in self._caches.values():
            if informer := self._selective.get(cache):
                (informer.add if scope in self._scopes else informer.drop)(scope)
            self._start_or_stop(cache, scope)

    def _start_or_stop(self, cache: Cache[Any], scope: str) -> None:
        """The informer of that scope alone."""
        parents = self._parents.get(cache)
        is_needed = parents is None or scope == ALL_NAMESPACES or parents.has_any(scope)
        if is_needed and scope in self._scopes and cache not in self._selective:
            if (cache, scope) not in self._running:
                self._run(Informer(self._api, cache, scope, self._watch_seconds, self._synced))
        elif (cache, scope) in self._running:
            self._stop(cache, scope)

    def _watch_jointly(self, after: asyncio.Event | None = None) -> None:
        for cache in self._caches.values():
            if cache not in self._selective:
                informer = SelectiveInformer(self._api, cache, self._watch_seconds, self._synced, self._watch_singly)
                self._selective[cache] = informer
                for scope in self._scopes:
                    self._start_or_stop(cache, scope)
                    informer.add(scope)
                self._run(informer, after)

    def _watch_singly(self, refused: SelectiveInformer) -> None:
        """For an install that has a selector, but binds its rights namespace by namespace."""
        log.warning("may not list %s, so each namespace gets a watch of its own, which costs more", refused)
        del self._selective[refused.cache]
        self._stop(refused.cache, ALL_NAMESPACES)
        for scope in self._scopes:
            self._start_or_stop(refused.cache, scope)

    def _run(self, informer: Informer, after: asyncio.Event | None = None) -> None:
        async def run() -> None:
            if after is not None:
                await after.wait()
            await informer.run()

        self._running[informer.cache, informer.scope] = _Running(informer, self._spawn(f"watch of {informer}", run()))

    def _stop(self, cache: Cache[Any], scope: str) -> None:
        informer, task = self._running.pop((cache, scope))
        task.cancel()
        informer.discard()

    def _synced(self, scope: str) -> None:
        for handler in self._sync_handlers:
            handler(scope)
