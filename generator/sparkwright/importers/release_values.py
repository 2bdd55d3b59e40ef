"""The values that a release holds, as Helm gets them, with the lines of the file that they are in."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sparkwright.documents import Document, DocumentError, parse_documents
from sparkwright.documents.document import Place
from sparkwright.errors import InputError
from sparkwright.importers.source import Source
from sparkwright.values.assignments import assign, parse_assignments
from sparkwright_sidecar.api.problems import FieldPath

# Argo CD fills these in within a parameter, and not within values.
_BUILD_VARIABLE = re.compile(r"(?<!\$)(?:\$\$)*\$\{?\w")


def inline_values(obj: Source, document: Document, path: FieldPath, *, is_literal: bool) -> Document:
    """`is_literal`: they are a string after a |, whose lines are the file's."""
    line, written = document.line_of(path), document.get(path)
    values = Document({}, document.source, (line, {}))

    def in_file(inner: int) -> int:
        return line + inner if is_literal else line

    if isinstance(written, str):
        try:
            first, *others = parse_documents(written, document.source) or [values]
        except DocumentError as error:
            raise DocumentError(error.source, in_file(error.line or 0), error.reason) from None
        if others:
            obj.refuse(path, "holds more than one document; merge them")
        values = first if first is values else replace(first, place=_moved(first.place, in_file))
    elif written is not None:
        values = replace(document.part(path), ambiguities=())
    if isinstance(values.data, dict):
        return values
    obj.refuse(path, "must be a mapping; check its indentation")
    return Document({}, document.source, (line, {}))


def with_parameters(obj: Source, values: Document, path: FieldPath) -> tuple[Document, dict[str | int, FieldPath]]:
    """Argo CD passes each to --set. Also gives the key that each has set."""
    keys: dict[str | int, FieldPath] = {}
    for index in range(len(obj.items(path) or ())):
        at = (*path, index)
        name, text = obj.text((*at, "name")), obj.text((*at, "value")) or ""
        if _BUILD_VARIABLE.search(text):
            obj.lose(at, f"{name} takes a variable that only a parameter gets; add it again, under its new name")
            continue
        text = text.replace("$$", "$")
        if not (text.startswith("{") and text.endswith("}")) or text.startswith("{{"):
            text = re.sub(r"(?<!\\),|^\{", r"\\\g<0>", text)
        try:
            ((key, value),) = parse_assignments(f"{name or ''}={text}", typed=not obj.flag((*at, "forceString")))
        except (InputError, ValueError):
            obj.refuse(at, "needs a name such as a.b or a[0].b, and a value, as for Helm's --set")
            continue
        place = _placed(values.place, key, value, obj.origin(at).line)
        values, keys[index] = replace(values, data=assign(values.data, key, value), place=place), key
    return values, keys


def _moved(place: Place, move: Callable[[int], int]) -> Place:
    line, content = place
    if isinstance(content, dict):
        return move(line), {key: _moved(inner, move) for key, inner in content.items()}
    return move(line), [_moved(inner, move) for inner in content] if isinstance(content, list) else content


def _placed(place: Place, path: FieldPath, value: Any, line: int) -> Place:
    """`place` after `assign` has put `value` at `path`."""
    if not path:
        if isinstance(value, list):
            return line, [_placed(place, (), item, line) for item in value]
        return line, value if isinstance(value, str) else str(value).lower()
    step, content = path[0], place[1]
    if isinstance(step, str):
        keys = content if isinstance(content, dict) else {}
        return place[0], {**keys, step: _placed(keys.get(step, (line, "")), path[1:], value, line)}
    items = list(content) if isinstance(content, list) else []
    items += [(line, "")] * (step + 1 - len(items))
    items[step] = _placed(items[step], path[1:], value, line)
    return place[0], items
