"""A document being imported. It knows which keys were read, so that none can be dropped unmentioned."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from sparkwright.documents import Document
from sparkwright.importers.notes import Note, Origin, Verdict
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import FieldPath, format_path, suggest

T = TypeVar("T")
Key = str | FieldPath
"""A path, or its steps joined by dots."""

_HOLD_TEXT = {"labels", "annotations", "nodeSelector", "matchLabels", "args", "command", "values"}
_HOLD_TEXT_ENTRIES = {"env", "tolerations"}


def steps(key: Key) -> FieldPath:
    return tuple(key.split(".")) if isinstance(key, str) else key


def is_empty(value: Any) -> bool:
    return value is None or value in ("", [], {})


def children(value: Any) -> list[tuple[str | int, Any]]:
    """The keys or indexes of a value, each with what it holds."""
    if isinstance(value, dict):
        return list(value.items())
    return list(enumerate(value)) if isinstance(value, list) else []


class Source:
    """Each reader marks its key as dealt with, and gives None for one that is absent, empty or refused."""

    def __init__(self, document: Document, root: FieldPath = (), *, templates: re.Pattern[str] | None = None) -> None:
        """`templates` finds what Flux or Argo CD fills in before Helm reads the values."""
        self.notes = [Origin(document.source, each.line or 1).error(each.reason) for each in document.ambiguities]
        self._document = document
        self._root = root
        self._templates = templates
        self._settled: set[FieldPath] = set()
        self._known: set[FieldPath] = set()

    def origin(self, key: Key = ()) -> Origin:
        path = (*self._root, *steps(key))
        return Origin(self._document.source, self._document.line_of(path), format_path(path), steps(key))

    def peek(self, key: Key) -> Any:
        """The value as it is, left to be dealt with."""
        value, path = self._document.data, (*self._root, *steps(key))
        self._known.add(steps(key))
        for depth, step in enumerate(path):
            if is_empty(value):
                return None
            if isinstance(value, list) and isinstance(step, int):
                value = value[step]
            elif isinstance(value, dict):
                value = value.get(step)
            else:
                self.refuse(path[len(self._root) : depth], "must be a mapping; check its indentation")
                return None
        return value

    def take(self, key: Key) -> Any:
        self._settled.add(steps(key))
        value = self.peek(key)
        return None if is_empty(value) else self._with_text_restored(value, steps(key))

    def text(self, key: Key) -> str | None:
        """As it was written: a namespace called no or 123 keeps its name."""
        value = self.take(key)
        if isinstance(value, dict | list):
            self.refuse(key, "must be a single value, not a list or a mapping")
            return None
        return None if value is None else self._written(value, steps(key))

    def integer(self, key: Key) -> int | None:
        value = self.take(key)
        if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,18}", value):
            return int(value)
        return self._take_a(int, key, "a whole number")

    def flag(self, key: Key) -> bool | None:
        return self._take_a(bool, key, "true or false, without quotes")

    def mapping(self, key: Key) -> Json | None:
        return self._take_a(dict, key, "a mapping; check its indentation")

    def items(self, key: Key) -> list[Any] | None:
        return self._take_a(list, key, "a list; start each item with a dash")

    def texts(self, key: Key) -> list[str] | None:
        return [self.text((*steps(key), index)) or "" for index in range(len(self.items(key) or ()))] or None

    def text_map(self, key: Key) -> dict[str, str] | None:
        names = [name for name, value in (self.mapping(key) or {}).items() if value is not None]
        return {name: self.text((*steps(key), name)) or "" for name in names} or None

    def is_template(self, value: Any) -> bool:
        return bool(self._templates and isinstance(value, str) and self._templates.search(value))

    def remark(self, key: Key, message: str) -> None:
        self.notes.append(Note(self.origin(key), Verdict.CHECK, message))

    def refuse(self, key: Key, message: str) -> None:
        self.notes.append(self.origin(key).error(message))

    def refuse_value(self, key: Key, wanted: str) -> None:
        if self.is_template(self.peek(key)):
            self.refuse(key, "is a template; import a real value, and put the template back afterwards")
        else:
            self.refuse(key, f"must be {wanted}")

    def lose(self, key: Key, reason: str) -> None:
        """List this key as not carried, as a whole."""
        self.notes.append(Note(self.origin(key), Verdict.NOT_CARRIED, reason))
        self._settled.add(steps(key))

    def skip(self, key: Key, reason: str) -> None:
        """List each key at or below this one as not carried."""
        self.notes += [Note(self.origin(path), Verdict.NOT_CARRIED, reason) for path in self._leaves(steps(key))]
        self._settled.add(steps(key))

    def skip_rest(self, reasons: Mapping[str, str], unknown: str) -> None:
        """List every key that was not read. A reason is for dotted keys, space-separated, and all below them."""
        by_path = {steps(key): reason for keys, reason in reasons.items() for key in keys.split()}
        for path in self._leaves(()):
            prefixes = [path[:length] for length in range(len(path), 0, -1)]
            if self._settled.isdisjoint(prefixes):
                reason = next((by_path[prefix] for prefix in prefixes if prefix in by_path), None)
                self.skip(path, reason or unknown + self._nearest_known(path, {*self._known, *by_path}))

    def _take_a(self, type_: type[T], key: Key, wanted: str) -> T | None:
        value = self.take(key)
        if value is None or type(value) is type_:
            return value
        self.refuse_value(key, wanted)
        return None

    def _nearest_known(self, path: FieldPath, known: set[FieldPath]) -> str:
        for depth, step in enumerate(path):
            siblings = {str(each[depth]) for each in known if len(each) > depth and each[:depth] == path[:depth]}
            if step not in siblings:
                return suggest(str(step), sorted(siblings))
        return ""

    def _leaves(self, path: FieldPath) -> list[FieldPath]:
        def walk(value: Any, at: FieldPath) -> Iterator[FieldPath]:
            if isinstance(value, dict):
                for name, inner in value.items():
                    yield from walk(inner, (*at, name))
            elif not is_empty(value):
                yield at

        return list(walk(self.peek(path), path))

    def _written(self, value: Any, path: FieldPath) -> str:
        return value if isinstance(value, str) else self._document.text_of((*self._root, *path)) or str(value)

    def _with_text_restored(self, value: Any, path: FieldPath) -> Any:
        if isinstance(value, dict):
            return {name: self._with_text_restored(inner, (*path, name)) for name, inner in value.items()}
        if isinstance(value, list):
            return [self._with_text_restored(inner, (*path, index)) for index, inner in enumerate(value)]
        *_, grandparent, parent, name = (None, None, *path)
        is_text = parent in _HOLD_TEXT or (grandparent in _HOLD_TEXT_ENTRIES and name in ("name", "key", "value"))
        return self._written(value, path) if is_text and value is not None else value
