"""A whole object, as a cache keeps it."""

from dataclasses import dataclass

import orjson

from sparkwright_sidecar.api.base import without_managed_fields
from sparkwright_sidecar.kube.cache import ObjectRef, identity
from sparkwright_sidecar.kube.resources import Json


def pack(obj: Json) -> bytes:
    """The object without `managedFields`, as JSON: a fifth of the memory of dicts.

    Every annotation stays, kubectl's bulky one too: a status write must send them all back.
    """
    metadata = without_managed_fields(obj["metadata"])
    # The copy drops the spare room in orjson's buffer.
    return bytes(memoryview(orjson.dumps({**obj, "metadata": metadata})))


@dataclass(slots=True)
class Stored(ObjectRef):
    """A whole object, for the kinds that need no slimmer record."""

    packed: bytes

    def load(self) -> Json:
        """A copy that the caller may change."""
        obj: Json = orjson.loads(self.packed)
        return obj


def store(obj: Json) -> Stored:
    return Stored(*identity(obj), pack(obj))
