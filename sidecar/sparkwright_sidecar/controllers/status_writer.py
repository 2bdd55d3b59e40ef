"""The one place where a status is written."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Generic, TypeVar

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.kube.cache import Cache
from sparkwright_sidecar.kube.client import Api
from sparkwright_sidecar.kube.errors import Conflict, NotFound
from sparkwright_sidecar.kube.resources import Key, key_of
from sparkwright_sidecar.kube.stored import Stored

StoredT = TypeVar("StoredT", bound=Stored)

CRD_CHECK = timedelta(seconds=10)
# A client that edits annotations in a loop wins most races, but not this many in a row.
_TRIES = 20


class StatusWriter(Generic[StoredT]):
    def __init__(self, api: Api, cache: Cache[StoredT], wake: Callable[[Key], None]) -> None:
        self._api, self._cache, self._wake = api, cache, wake
        self._in_flight: set[Key] = set()
        # By object: the status of which the CRD has dropped a part.
        self._pruned: dict[Key, Json] = {}
        self._next_crd_check: datetime | None = None

    def is_writing(self, key: Key) -> bool:
        """The watch may bring a write back before its reply does. Neither should wake the object."""
        return key in self._in_flight

    async def write(self, obj: Json, status: Json) -> StoredT:
        """Raises Conflict if the spec or the status is no longer that of `obj`."""
        key = key_of(obj)
        self._in_flight.add(key)
        try:
            written = self._cache.remember(await self._write_guarded(obj, status))
        finally:
            self._in_flight.remove(key)
        # Another's write just after ours may have arrived while we were not listening.
        if (latest := self._cache.get(key)) and latest.version > written.version:
            self._wake(key)
        return written

    async def _write_guarded(self, decided_on: Json, status: Json) -> Json:
        obj = decided_on
        for _ in range(_TRIES):
            try:
                return await self._api.write_status(obj, status)
            except Conflict:
                live = await self._api.get(self._cache.source.resource, key_of(obj))
                if live is None:
                    raise NotFound("it has been deleted") from None
                self._cache.remember(live)
                # A new label or annotation might as well have come just after our write. The loop decides again.
                if _essentials(live) != _essentials(decided_on):
                    raise
                obj = live
        raise Conflict("it keeps changing")

    def note_pruned(self, key: Key, status: Json) -> None:
        self._pruned[key] = status

    def forget(self, key: Key) -> None:
        self._pruned.pop(key, None)

    async def awaits_crd(self, obj: Json, now: datetime) -> bool:
        """Whether the CRD still drops a part of this object's status. One dry run at a time answers for them all."""
        status = self._pruned.get(key_of(obj))
        if status is None:
            return False
        if self._next_crd_check is not None and now < self._next_crd_check:
            return True
        self._next_crd_check = now + CRD_CHECK
        if pruned_fields(status, await self._api.write_status(obj, status, dry_run=True)):
            return True
        while self._pruned:
            self._wake(self._pruned.popitem()[0])
        return False


def pruned_fields(status: Json, reply: Json) -> list[str]:
    """The paths in `status` that the API server has left out."""
    return sorted(set(_missing(status, reply.get("status") or {}, "status")))


def _missing(sent: object, stored: object, path: str) -> Iterator[str]:
    if isinstance(sent, dict) and isinstance(stored, dict):
        for field, value in sent.items():
            yield from _missing(value, stored[field], f"{path}.{field}") if field in stored else [f"{path}.{field}"]
    elif isinstance(sent, list) and isinstance(stored, list):
        for item, stored_item in zip(sent, stored, strict=False):
            yield from _missing(item, stored_item, f"{path}[]")


def _essentials(obj: Json) -> tuple[object, ...]:
    return obj["metadata"]["uid"], obj["metadata"]["generation"], obj.get("status")
