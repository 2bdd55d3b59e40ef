"""Edits an object in its file. Every byte that is not part of an edit stays as it is."""

import codecs
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from ruamel.yaml.error import YAMLError

from sparkwright.documents import Document, DocumentError, parse_documents, read_text
from sparkwright.documents.text import normalize
from sparkwright.documents.writing import dump_yaml
from sparkwright.errors import InputError
from sparkwright.importers.objects import document_texts
from sparkwright.importers.yaml_text import NotWrittenOut, YamlText
from sparkwright.live.objects import part, title
from sparkwright.live.sizing import sizing_fields
from sparkwright.text import cut
from sparkwright.values.assignments import assign
from sparkwright_sidecar.api.labels import GROUP
from sparkwright_sidecar.api.problems import FieldPath, format_path
from sparkwright_sidecar.spark.sizes import parse_quantity, spark_mebibytes
from sparkwright_sidecar.views.base import AnyView

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
# These codecs leave the byte order mark in the text. UTF-32's begins as UTF-16's does.
_BY_MARK = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_OR_PATCH = "or use -o patch"


class Manifest:
    """The file that declares `obj`. Raises InputError."""

    def __init__(self, file: str, obj: AnyView) -> None:
        self._file, self._obj, self._path = file, obj, Path(os.path.realpath(file))
        if file == "-" or (self._path.exists() and not (self._path.is_file() or self._path.is_dir())):
            raise InputError(f"--write {file}: only a file can be edited; name one, {_OR_PATCH}")
        text = read_text(file)
        self._bytes = self._path.read_bytes()
        marked = (codec for mark, codec in _BY_MARK.items() if self._bytes.startswith(mark))
        self._encoding = next(marked, None) or json.detect_encoding(self._bytes)
        if normalize(self._bytes.decode(self._encoding, "replace")) != text:
            raise self._changed()
        documents = parse_documents(text, file, tolerant=True)
        self._document = self._find(documents)
        if self._document.ambiguities:
            raise self._document.ambiguities[0]
        self._lines_before = 0
        for self._text, own in document_texts(text, documents):
            if places := [index for index, each in enumerate(own) if each is self._document]:
                self._index = places[0]
                break
            self._lines_before += self._text.count("\n")

    def _find(self, documents: list[Document]) -> Document:
        obj = self._obj
        named = [
            each
            for each in documents
            if each.get(["kind"]) == obj.kind.name
            and str(each.get(["apiVersion"])).startswith(f"{GROUP}/")
            and each.text_of(["metadata", "name"]) == obj.name
        ]
        here = [each for each in named if each.text_of(["metadata", "namespace"]) == obj.namespace]
        found = here or [each for each in named if not each.get(["metadata", "namespace"])]
        if len(found) > 1:
            reason = f"declares {title(obj)} again, after line {found[0].line_of()}; remove one"
            raise DocumentError(self._file, found[1].line_of(), reason)
        if named and not found:
            reason = f"{title(obj)} is in another namespace here than {obj.namespace}; name another file, {_OR_PATCH}"
            raise DocumentError(self._file, named[0].line_of(["metadata", "namespace"]), reason)
        if not found:
            reason = f"has no {obj.kind.name} named {obj.name}; name the file that declares it, {_OR_PATCH}"
            raise DocumentError(self._file, None, reason)
        return found[0]

    def write(self, advised: Mapping[FieldPath, str | int]) -> bool:
        """All of them or none. False if the file has them already."""
        edits = {path: value for path, value in advised.items() if self._document.get(path) != value}
        if not edits:
            return False
        for path in sizing_fields(self._obj):
            self._require_as_in_cluster(path, advised.get(path))
        lines = _LINE.findall(self._bytes.decode(self._encoding))
        old, new = _LINE.findall(self._text), _LINE.findall(self._edited(edits))
        own = slice(self._lines_before, self._lines_before + len(old))
        lines[own] = _as_saved(lines[own], old, new)
        self._replace("".join(lines).encode(self._encoding))
        return True

    def _require_as_in_cluster(self, path: FieldPath, advised: str | int | None) -> None:
        """Else the advice is about another size than the file's, or an overlay would undo the edit."""
        written, live = self._document.get(path), part(self._obj.obj, *map(str, path[:-1])).get(str(path[-1]))
        if written is not None and _parsed(path, written) not in (_parsed(path, live), _parsed(path, advised)):
            has = "does not set it" if live is None else f"has {live}"
            reason = f"{format_path(path)} is {cut(str(written), 40)}, but the cluster {has}"
            fix = f"apply this file first, name the one that sets it, {_OR_PATCH}"
            raise DocumentError(self._file, self._document.line_of(path), f"{reason}; {fix}")

    def _edited(self, edits: Mapping[FieldPath, str | int]) -> str:
        expected = [each.data for each in parse_documents(self._text, self._file, tolerant=True)]
        path: FieldPath = ()
        edited = self._text
        try:
            text = YamlText(self._text)
            root = ("items", self._index) if "items" in text.root.children else ()
            for path, value in edits.items():
                _set(text, (*root, *path), value)
                expected[self._index] = assign(expected[self._index], path, value)
                edited = text.text if self._text.endswith("\n") else text.text.removesuffix("\n")
                if [each.data for each in parse_documents(edited, self._file, tolerant=True)] != expected:
                    raise NotWrittenOut
        except (NotWrittenOut, DocumentError):
            reason = f"{format_path(path)} is shared through an anchor or <<, or its parent is no mapping; write it out"
            if not self._text.endswith("\n"):
                reason += " and end the file with a newline"
            raise DocumentError(self._file, self._document.line_of(path), f"{reason}, {_OR_PATCH}") from None
        except YAMLError as error:
            problem = getattr(error, "problem", None) or "it is not YAML 1.2"
            reason = f"cannot be edited in place ({problem}); save it as plain YAML, {_OR_PATCH}"
            raise DocumentError(self._file, self._document.line_of(), reason) from None
        return edited

    def _replace(self, content: bytes) -> None:
        try:
            # A rename would get past the file's own permissions.
            with self._path.open("r+b") as file:
                if file.read(len(self._bytes) + 1) != self._bytes:
                    raise self._changed()
            with tempfile.TemporaryDirectory(dir=self._path.parent, prefix=".sparkwright-") as folder:
                with (new := Path(folder, "new")).open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                if hasattr(os, "chown"):
                    with suppress(PermissionError):
                        os.chown(new, self._path.stat().st_uid, self._path.stat().st_gid)
                shutil.copymode(self._path, new)
                new.replace(self._path)
        except OSError as error:
            raise DocumentError(self._file, None, f"cannot be written: {error.strerror}") from None

    def _changed(self) -> DocumentError:
        return DocumentError(self._file, None, "has changed since it was read; run the command again")


def _parsed(path: FieldPath, value: Any) -> object:
    """So that 4096m equals 4g, and 500m of CPU equals 0.5."""
    name, text = str(path[-1]).lower(), str(value).strip()
    with suppress(ValueError):
        if name.endswith(("memory", "overhead", "memorylimit", "size")):
            return spark_mebibytes(text, default_unit="b" if name.endswith("size") else "m", binary_units=True)
        return parse_quantity(text)
    return text.lower()


def _set(text: YamlText, path: FieldPath, value: str | int) -> None:
    node, depth = text.root, 0
    while depth < len(path) and path[depth] in node.children:
        node, depth = node.children[path[depth]], depth + 1
    if depth == len(path) and node.start < node.end:
        if node.has_anchor:
            raise NotWrittenOut
        if isinstance(value, int):
            text.set_number(path, value)
        else:
            text.set_text(path, value)
        return
    # A key with no value is written anew.
    is_empty = text.text[node.start : node.end] in ("", "null", "~")
    depth -= is_empty
    key, rest = str(path[depth]), path[depth + 1 :]
    nested: Any = assign(None, rest, value)
    step = " " * text.indentation()[0]
    block = "".join(f"\n{step * level}{name}:" for level, name in enumerate(rest, 1)) + dump_yaml([value])[1:-1]
    text.set_entry(path[:depth], key, block, nested, replacing=key if is_empty else None)


def _as_saved(saved: list[str], old: list[str], new: list[str]) -> Iterator[str]:
    """The `new` lines. `old` is `saved` with plain newlines and no byte order marks."""
    ends = [line[len(line.rstrip("\r\n")) :] for line in saved]
    for action, start, stop, first, last in SequenceMatcher(None, old, new).get_opcodes():
        if action == "equal":
            yield from saved[start:stop]
            continue
        end = ends[min(start, len(ends) - 1)] or ends[0] or "\n"
        if action == "replace":
            yield saved[start][: len(saved[start]) - len(saved[start].lstrip("\ufeff"))]
        yield from (line.replace("\n", end) for line in new[first:last])
