"""How large an object of any kind may be. The operator and `lint` refuse by this one rule.

Time and memory follow the number of values and the length of their paths, more than the bytes: the API server stores
700,000 values in one object, and each becomes a Python object.
"""

import sys
from itertools import takewhile
from typing import Any, NamedTuple

from sparkwright_sidecar.api.base import Json, without_managed_fields
from sparkwright_sidecar.api.problems import FieldPath, Problem

MAX_DEPTH = 40
"""Run hashes stop at this depth too, so another value needs a new HASH_VERSION."""


class Limits(NamedTuple):
    values: int
    """Entries of mappings and items of lists, at every level."""
    characters: int
    """Of each value's text and of all the keys that lead to it, since errors and field hashes spell those out."""
    depth: int
    """Mappings and lists within one another."""
    mappings: int = sys.maxsize
    """At every level, the outermost included."""


WRITTEN = Limits(values=10_000, characters=500_000, depth=MAX_DEPTH)
"""Of the spec, and again of the metadata. An object past them is refused."""

COPIED = Limits(values=30_000, characters=2_000_000, depth=MAX_DEPTH + 1)
"""Of what a cluster's worker groups share, counted once for each group. A cluster past them is refused."""

READ = Limits(values=40_000, characters=5_000_000, depth=60)
"""Of managedFields, and of the spec of a pod or another child. Nothing is refused; the rest is not read.

They leave room for all that the operator and the API server derive from a spec that is within `WRITTEN`.
"""

STATUS = READ._replace(mappings=WRITTEN.values // 2)
"""Of one field of a status, where each mapping is read into a model of about a kilobyte.

A spec within `WRITTEN` has no more to copy there, since a mapping and its first entry are two values.
"""

NOTED_EXCESS = "sparkwright:excess"
"""The top-level key under which an object in memory holds its `Problem`, once its spec has been cut down."""

_MOVE_IT = "move the bulk to a ConfigMap or a file"
_STEPS_NAMED = 8
_LONGEST_KEY_NAMED = 200


class _Excess(Exception):
    def __init__(self, path: FieldPath, message: str) -> None:
        # A status has room for only so much, and the fix comes last.
        named = takewhile(lambda step: len(str(step)) <= _LONGEST_KEY_NAMED, path[:_STEPS_NAMED])
        self.problem = Problem(tuple(named), message)


def excess_of(obj: Json) -> Problem | None:
    """Why an object is refused unread. The cost is bounded by the limits, not by the object."""
    if noted := obj.get(NOTED_EXCESS):
        return Problem(tuple(noted["path"]), noted["message"])
    metadata = obj.get("metadata")
    own_metadata = without_managed_fields(metadata) if isinstance(metadata, dict) else None
    spec = obj.get("spec")
    excess = excess_in(spec, WRITTEN, ("spec",)) or excess_in(own_metadata, WRITTEN, ("metadata",))
    return excess or _excess_of_copies(spec, own_metadata or {})


def _excess_of_copies(spec: Any, metadata: Json) -> Problem | None:
    if not (isinstance(spec, dict) and isinstance(groups := spec.get("workerGroups"), list)):
        return None
    shared = {field: value for field, value in spec.items() if field not in ("master", "workerGroups")}
    if not excess_in([shared | {"labels": metadata.get("labels")}] * len(groups), COPIED):
        return None
    limit = f"{COPIED.values:,} values or {COPIED.characters:,} characters"
    message = f"each gets the cluster's labels and settings, and together the copies pass the limit of {limit}"
    return Problem(("spec", "workerGroups"), f"{message}; use fewer groups, or {_MOVE_IT}")


def excess_in(value: Any, limits: Limits, path: FieldPath = ()) -> Problem | None:
    """It names the innermost field that is past a limit all by itself."""
    try:
        if isinstance(value, dict | list):
            _measure(value, limits, path, 1, 0)
    except _Excess as excess:
        return excess.problem
    return None


def _measure(value: Json | list[Any], limits: Limits, path: FieldPath, depth: int, reach: int) -> tuple[int, int, int]:
    """Its values, its characters and its mappings. `reach` is the length of the keys that lead to it."""
    if depth > limits.depth:
        raise _Excess(path, f"is nested deeper than the limit of {limits.depth} levels; flatten it")
    values, characters, mappings = len(value), 0, 1 if isinstance(value, dict) else 0
    for step, item in value.items() if isinstance(value, dict) else enumerate(value):
        keys = reach + len(step) if isinstance(step, str) else reach
        characters += keys
        if isinstance(item, str):
            if len(item) > limits.characters:
                raise _Excess((*path, step), _too_long(limits))
            characters += len(item)
        elif isinstance(item, (dict, list)):
            within = _measure(item, limits, (*path, step), depth + 1, keys)
            values, characters, mappings = values + within[0], characters + within[1], mappings + within[2]
        if values > limits.values:
            raise _Excess(path, f"holds more than the limit of {limits.values:,} values; {_MOVE_IT}")
        if characters > limits.characters:
            raise _Excess(path, _too_long(limits))
        if mappings > limits.mappings:
            raise _Excess(path, f"holds more than the limit of {limits.mappings:,} mappings")
    return values, characters, mappings


def _too_long(limits: Limits) -> str:
    return f"holds more than the limit of {limits.characters:,} characters, each value's keys included; {_MOVE_IT}"
