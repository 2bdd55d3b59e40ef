"""Where two documents differ."""

from collections.abc import Iterator
from typing import Any

from sparkwright_sidecar.api.problems import FieldPath


def differing_paths(before: Any, after: Any, path: FieldPath = ()) -> Iterator[FieldPath]:
    """A list whose length has changed is one field."""
    if before == after:
        return
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for index, pair in enumerate(zip(before, after, strict=True)):
            yield from differing_paths(*pair, (*path, index))
    elif (before or after) and all(side is None or isinstance(side, dict) for side in (before, after)):
        before, after = before or {}, after or {}
        for key in before | after:
            yield from differing_paths(before.get(key), after.get(key), (*path, key))
    else:
        yield path
