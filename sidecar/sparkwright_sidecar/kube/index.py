"""The records of a cache, found by the object that they belong to."""

from collections.abc import Callable
from typing import Generic

from sparkwright_sidecar.kube.cache import Change, R
from sparkwright_sidecar.kube.resources import Key


class OwnerIndex(Generic[R]):
    def __init__(self, owner_name: Callable[[R], str]) -> None:
        """The owner is in the record's own namespace. A record with an empty name is left out."""
        self._owner_name = owner_name
        self._records: dict[Key, dict[str, R]] = {}

    def of(self, owner: Key) -> list[R]:
        return list(self._records.get(owner, {}).values())

    def apply(self, change: Change[R]) -> set[Key]:
        """Returns the owners that the change concerns: two, if a label has moved the record."""
        owners = set()
        if change.previous is not None and (owner := self._owner_of(change.previous)):
            owners.add(owner)
            self._records[owner].pop(change.previous.key.name)
            if not self._records[owner]:
                del self._records[owner]
        if not change.deleted and (owner := self._owner_of(change.record)):
            owners.add(owner)
            self._records.setdefault(owner, {})[change.record.key.name] = change.record
        return owners

    def _owner_of(self, record: R) -> Key | None:
        name = self._owner_name(record)
        return Key(record.key.namespace, name) if name else None
