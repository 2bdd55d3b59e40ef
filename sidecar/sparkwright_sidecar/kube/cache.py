"""What is known of one kind of object, kept slim."""

import logging
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from sparkwright_sidecar.kube.resources import Json, Key, Resource

log = logging.getLogger(__name__)

ALL_NAMESPACES = ""


@dataclass(slots=True)
class ObjectRef:
    """That an object exists, and at which version. Every record in a cache extends it."""

    key: Key
    uid: str
    version: int


R = TypeVar("R", bound=ObjectRef)


def identity(obj: Json) -> tuple[Key, str, int]:
    """The first three fields of any record."""
    metadata = obj["metadata"]
    key = Key(sys.intern(metadata.get("namespace", "")), metadata["name"])
    return key, metadata["uid"], int(metadata["resourceVersion"])


def object_ref(obj: Json) -> ObjectRef:
    return ObjectRef(*identity(obj))


@dataclass(frozen=True)
class Source(Generic[R]):
    """What to watch, and what to keep of it. Controllers that name equal sources share one watch."""

    resource: Resource
    slim: Callable[[Json], R]
    label_selector: str = ""
    metadata_only: bool = False


@dataclass(slots=True)
class Change(Generic[R]):
    """`record` is the object now or, if `deleted`, as last seen. An object that replaces another is two changes."""

    record: R
    previous: R | None
    deleted: bool = False
    # A deletion that only a relist revealed: the object may have changed after `record`.
    missed: bool = False
    # Who passed it to `remember`, so that a writer need not react to itself.
    author: object = None


class Cache(Generic[R]):
    """May lag behind the server: guard each write with a UID or a version, and confirm an absence by a live read."""

    def __init__(self, source: Source[R]) -> None:
        self.source = source
        self._records: dict[str, dict[str, R]] = {}
        self._handlers: list[Callable[[Change[R]], None]] = []
        # By watched scope: the version up to which every event has been applied.
        self.positions: dict[str, int] = {}
        # Scopes that await a new list. etcd may have been restored, and to read what they remember beside a cache
        # that has listed again would, for one, have a job that was suspended since delete its restored driver.
        self.outdated: set[str] = set()
        # Whether the watch of all namespaces serves only those that have a position too, the version of their list.
        self.is_selective = False

    def subscribe(self, handler: Callable[[Change[R]], None]) -> None:
        self._handlers.append(handler)

    def get(self, key: Key) -> R | None:
        in_namespace = self._records.get(key.namespace)
        return in_namespace.get(key.name) if in_namespace else None

    def records(self, namespace: str = ALL_NAMESPACES) -> list[R]:
        """A copy, made in steps that the metrics thread can take while the cache changes."""
        found: list[R] = []
        for name in [namespace] if namespace else list(self._records):
            found += self._records.get(name, {}).values()
        return found

    def has_any(self, namespace: str) -> bool:
        return namespace in self._records

    def is_synced(self, namespace: str) -> bool:
        return namespace in self.positions or (ALL_NAMESPACES in self.positions and not self.is_selective)

    def is_current(self, namespace: str) -> bool:
        return self.is_synced(namespace) and self.outdated.isdisjoint((namespace, ALL_NAMESPACES))

    def remember(self, obj: Json, author: object = None) -> R:
        """Take in the reply to a write or a live read, so that the next reconcile need not wait for the watch.

        The object must match the source's selector: no event would ever remove one that does not.
        """
        record = self.source.slim(obj)
        namespace = record.key.namespace
        # Behind the watch, its deletion may already have been applied.
        is_ahead = all(record.version > self.positions.get(scope, 0) for scope in (namespace, ALL_NAMESPACES))
        if self.is_synced(namespace) and is_ahead and not self._has_newer(record.key, record.version):
            self._put(record, author)
        return record

    def observe(self, obj: Json, *, deleted: bool = False) -> None:
        """Apply a listed object or a watch event."""
        key, _, version = identity(obj)
        if self._has_newer(key, version + 1 if deleted else version):
            return
        try:
            record = self.source.slim(obj)
        except Exception:
            log.exception("cannot read %s %s; the others carry on", self.source.resource.kind, key)
            if deleted and (known := self.get(key)):
                self.forget([known])
            return
        if deleted:
            self._remove(record, missed=False)
        else:
            self._put(record, None)

    def forget(self, records: list[R]) -> None:
        for record in records:
            self._remove(record, missed=True)

    def _has_newer(self, key: Key, version: int) -> bool:
        known = self.get(key)
        return known is not None and known.version >= version

    def _put(self, record: R, author: object) -> None:
        previous = self.get(record.key)
        if previous is not None and previous.uid != record.uid:
            self._remove(previous, missed=True)
            previous = None
        self._records.setdefault(record.key.namespace, {})[record.key.name] = record
        self._announce(Change(record, previous, author=author))

    def _remove(self, record: R, *, missed: bool) -> None:
        in_namespace = self._records.get(record.key.namespace, {})
        previous = in_namespace.pop(record.key.name, None)
        if not in_namespace:
            self._records.pop(record.key.namespace, None)
        self._announce(Change(record, previous, deleted=True, missed=missed))

    def _announce(self, change: Change[R]) -> None:
        for handler in self._handlers:
            try:
                handler(change)
            except Exception:
                log.exception("cannot take in a change of %s %s", self.source.resource.kind, change.record.key)
