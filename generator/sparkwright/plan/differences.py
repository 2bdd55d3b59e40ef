"""A field in which two documents differ, with values that are fit to print."""

from collections.abc import Sequence
from itertools import takewhile
from operator import eq
from typing import Any

from sparkwright.plan.masking import find, masked
from sparkwright.plan.result import Difference
from sparkwright_sidecar.api.problems import FieldPath, format_path

_SHORT_LIST = 3


def difference(before: Any, after: Any, path: FieldPath) -> Difference:
    (old, is_old_secret), (new, is_new_secret) = find(before, path), find(after, path)
    # A variable that is renamed in the same edit may have a telling name on one side only.
    shown = [masked(value, path, is_old_secret or is_new_secret) for value in (old, new)]
    if isinstance(old, list) and isinstance(new, list) and max(len(old), len(new)) > _SHORT_LIST:
        start = common_length(old, new)
        end = common_length(old[start:][::-1], new[start:][::-1])
        shown = [items[start : len(items) - end] for items in shown]
    return Difference(format_path(path), *shown)


def common_length(one: Sequence[Any], other: Sequence[Any]) -> int:
    """Of the start that they share."""
    return len(list(takewhile(bool, map(eq, one, other))))
