"""How large an object of any kind may be. The reconciler and `lint` refuse by this one rule.

Time and memory follow the number of values and the length of their paths, more than the bytes: the API server stores
700,000 values in one object, and each becomes a Python object.
"""

import math
from typing import Any, NamedTuple

from sparkwright_sidecar.api.base import Json, without_managed_fields
from sparkwright_sidecar.api.problems import FieldPath, Problem

MAX_DEPTH = 40
"""Run hashes stop at this depth too, so another value needs a new HASH_VERSION."""


class Limits(NamedTuple):
    values: int
    """Entries of mappings and items of lists, at every level."""
    characters: float
    """In keys and strings."""
    depth: int
    """Mappings and lists within one another."""
    path: int
    """Characters in the keys that lead to one value."""


WRITTEN = Limits(values=10_000, characters=500_000, depth=MAX_DEPTH, path=500)
"""Of the spec, and again of the metadata. An object past them is refused."""

READ = Limits(values=40_000, characters=math.inf, depth=60, path=1_000)
"""Of a status, of managedFields, and of the spec of a pod or another child. Nothing is refused; the rest is not read.

They leave room for all that the operator and the API server derive from a spec that is within `WRITTEN`.
"""

NOTED_EXCESS = "excess"
"""The top-level key under which an object in memory holds its `Problem`, once its spec has been cut down."""

_MOVE_IT = "move the bulk to a ConfigMap or a file"
_STEPS_NAMED = 8


class _Excess(Exception):
    def __init__(self, path: FieldPath, message: str) -> None:
        self.problem = Problem(path, message)


def excess_of(obj: Json) -> Problem | None:
    """Why an object is refused unread. The cost is bounded by the limits, not by the object."""
    if noted := obj.get(NOTED_EXCESS):
        return Problem(tuple(noted["path"]), noted["message"])
    metadata = obj.get("metadata")
    own_metadata = without_managed_fields(metadata) if isinstance(metadata, dict) else None
    return excess_in(obj.get("spec"), WRITTEN, ("spec",)) or excess_in(own_metadata, WRITTEN, ("metadata",))


def excess_in(value: Any, limits: Limits, path: FieldPath = ()) -> Problem | None:
    """It names the innermost field that is past a limit all by itself."""
    try:
        if isinstance(value, dict | list):
            _measure(value, limits, path, 1, 0)
    except _Excess as excess:
        return excess.problem
    return None


def _measure(value: Json | list[Any], limits: Limits, path: FieldPath, depth: int, reach: int) -> tuple[int, int]:
    """Its values and its characters. `reach` is the length of the keys that lead to it."""
    if depth > limits.depth:
        raise _Excess(path[:_STEPS_NAMED], f"is nested deeper than the limit of {limits.depth} levels; flatten it")
    values, characters = len(value), 0
    for step, item in value.items() if isinstance(value, dict) else enumerate(value):
        key_length = len(step) if isinstance(step, str) else 0
        if reach + key_length > limits.path:
            rule = f"with the keys above it, is longer than the limit of {limits.path:,} characters"
            raise _Excess(path, f"has a key that, {rule}; shorten it")
        characters += key_length
        if isinstance(item, str):
            if len(item) > limits.characters:
                raise _too_much((*path, step), limits.characters, "characters")
            characters += len(item)
        elif isinstance(item, (dict, list)):
            within = _measure(item, limits, (*path, step), depth + 1, reach + key_length)
            values, characters = values + within[0], characters + within[1]
        if values > limits.values:
            raise _too_much(path, limits.values, "values")
        if characters > limits.characters:
            raise _too_much(path, limits.characters, "characters")
    return values, characters


def _too_much(path: FieldPath, limit: float, unit: str) -> _Excess:
    return _Excess(path, f"holds more than the limit of {limit:,} {unit}; {_MOVE_IT}")
