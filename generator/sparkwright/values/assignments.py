"""`--set KEY=VALUE`, read as Helm reads it."""

import re
from collections.abc import Iterator
from typing import Any

from sparkwright.errors import InputError
from sparkwright_sidecar.api.problems import FieldPath

MOST_STEPS = 30
LARGEST_INDEX = 1000

_KEY = r"(?:\\.|[^\\=,])+"
# Helm stops a value at any comma. Here one stops it only before another KEY=, so that `a=b,c` needs no escape.
_ASSIGNMENT = re.compile(rf"({_KEY})=(?:\{{((?:\\.|[^\\}}])*)\}}|((?:\\.|[^\\])*?))(?:,(?={_KEY}=)|,?\Z)", re.DOTALL)
_STEP = re.compile(r"((?:\\.|[^\\.\[])+)((?:\[[0-9]{1,9}\])*)(?:\.(?!\Z)|\Z)", re.DOTALL)
_WORDS = {"true": True, "false": False, "null": None}


def parse_assignments(text: str, *, typed: bool = True) -> Iterator[tuple[FieldPath, Any]]:
    """The paths and values of `a.b=1,c={x,y},d[0].e=z`. A backslash escapes the next character."""
    position = 0
    while position < len(text) or position == 0:
        found = _ASSIGNMENT.match(text, position)
        if not found:
            raise InputError(f"--set {text}: expected KEY=VALUE, such as replicas=2 or 'sparkJobNamespaces={{a,b}}'")
        key, items, single = found.groups()
        if items is None:
            yield _path(key), _value(single, typed)
        else:
            yield _path(key), [_value(item, typed) for item in re.split(r"(?<!\\),", items)]
        position = found.end()


def assign(holder: Any, path: FieldPath, value: Any) -> Any:
    """`holder` with `value` at `path`. What is on the way there is copied, not changed."""
    if not path:
        return value
    step = path[0]
    if isinstance(step, str):
        mapping = holder if isinstance(holder, dict) else {}
        return {**mapping, step: assign(mapping.get(step), path[1:], value)}
    items = list(holder) if isinstance(holder, list) else []
    items += [None] * (step + 1 - len(items))
    items[step] = assign(items[step], path[1:], value)
    return items


def _path(key: str) -> FieldPath:
    steps: list[str | int] = []
    position = 0
    while position < len(key):
        found = _STEP.match(key, position)
        if not found:
            raise InputError(f"--set {key}: not a key; write a.b or a[0].b, and \\. for a dot within a name")
        steps += [_unescape(found[1]), *map(int, re.findall(r"[0-9]+", found[2]))]
        position = found.end()
    if len(steps) > MOST_STEPS or any(isinstance(step, int) and step > LARGEST_INDEX for step in steps):
        raise InputError(f"--set {key}: a key may have {MOST_STEPS} steps, and an index may reach {LARGEST_INDEX}")
    return tuple(steps)


def _value(written: str, typed: bool) -> Any:
    text = _unescape(written)
    if typed and text.lower() in _WORDS:
        return _WORDS[text.lower()]
    return int(text) if typed and re.fullmatch(r"0|[1-9][0-9]{0,17}|[-+][0-9]{1,18}", text) else text


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text, flags=re.DOTALL)
