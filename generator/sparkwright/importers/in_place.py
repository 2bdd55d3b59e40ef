"""Turns a release of the old operator's chart into one of ours, within the text of its document."""

import textwrap
from functools import partial
from typing import Any

from sparkwright.documents import Document, parse_documents
from sparkwright.importers.charts import Chart, chart_of, convert_values
from sparkwright.importers.layout import Layout, Look, layout_of, write_values
from sparkwright.importers.notes import Refused, Verdict
from sparkwright.importers.release_values import inline_values, with_parameters
from sparkwright.importers.releases import Release
from sparkwright.importers.source import Source
from sparkwright.importers.target import Target
from sparkwright.importers.yaml_text import YamlText
from sparkwright.values.assignments import assign
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import FieldPath

# The importers write out the old chart's defaults for these.
_NAMESPACES, _ACCOUNT = "sparkJobNamespaces", "spark.serviceAccount.name"
_NOT_OVER_THE_OLD = (
    "now installs sparkwright: {advice}, and set the value image.repository. "
    'Do not sync it over the running release; follow "Replace a synced release" in docs/moving-in.md'
)


class Conversion:
    """Of one object, which is at `root` of `text`. `expected` is what the text must read as after each edit."""

    def __init__(self, document: Document, obj: Source, text: YamlText, root: FieldPath) -> None:
        self.expected: Json = document.data
        self._document, self._obj, self._text, self._root = document, obj, text, root

    def convert(self, release: Release, chart: Chart | None, name: str | None) -> None:
        """`chart` and `name` are what the user has said. Raises Refused, and NotWrittenOut."""
        document, obj = self._document, self._obj
        obj.mapping(release.holder)
        present = [key for key in release.keys if document.get((*release.holder, key)) is not None]
        key = present[0] if present else None
        for unused in present[1:]:
            obj.lose((*release.holder, unused), f"had no effect, since {key} replaces it")
        values, layout = self._read(release, key)
        source = Source(values, templates=release.templates)
        source.notes = obj.notes
        chart = chart or release.chart or chart_of(source)
        target = convert_values(source, chart, name if chart == "apache" else name or release.name)
        self._tell_of_the_rest(release, source, target, chart, name or release.name)

        lost = {note.origin.path for note in source.notes if note.verdict is Verdict.NOT_CARRIED and note.origin.path}
        block = write_values(target.data, layout, partial(_old_path, values, target), lost, self._text.indentation())
        if parse_documents(block, document.source)[0].data != target.data:
            raise Refused([obj.origin(release.at).error("its values cannot be rewritten here; import them as a file")])
        if target.data or values.data:
            self._write(release, key, target.data, block, layout.looks.get((), Look()).beside)
        for path, new in release.edits.items():
            self._text.set_text((*self._root, *path), new)
            self.expected = assign(self.expected, path, new)

    def _read(self, release: Release, key: str | None) -> tuple[Document, Layout]:
        path, layout, is_literal = (*release.holder, key or release.keys[0]), Layout(), False
        if key:
            node = self._text.node((*self._root, *path))
            layout, is_literal = layout_of(self._text, node), node.style == "|"
        values = inline_values(self._obj, self._document, path, is_literal=is_literal)
        if isinstance(written := self._document.get(path), str) and values.data:
            inner = YamlText(written)
            within = layout_of(inner, inner.root)
            layout = Layout(within.looks | {(): layout.looks[()]}, within.below + layout.below)
        if release.parameters and self._document.get(release.parameters):
            values, keys = with_parameters(self._obj, values, release.parameters)
            self._obj.remark(release.parameters, "are merged into the values")
            listed = layout_of(self._text, self._text.node((*self._root, *release.parameters)))
            for at, look in listed.looks.items():
                if (moved := keys.get(at[0]) if at else next(iter(keys.values()), None)) is not None:
                    own = layout.looks.setdefault(moved, Look())
                    own.above += look.above
                    own.beside += look.beside
            layout.below += listed.below
        return values, layout

    def _tell_of_the_rest(self, release: Release, source: Source, target: Target, chart: Chart, name: str) -> None:
        obj = self._obj
        files = [path for path in release.elsewhere if not self._single_key(path)]
        # Inline values beat those kept elsewhere, so a default written here would undo the user's own setting.
        if files or release.is_patch:
            is_renamed = chart == "kubeflow-v2" and any(map(source.peek, ("nameOverride", "fullnameOverride")))
            for key in (_NAMESPACES,) if is_renamed else (_NAMESPACES, _ACCOUNT):
                origin = target.origin(key)
                if source.peek(origin.path or ()) is None:
                    target.remove(key)
                    source.notes[:] = [note for note in source.notes if note.origin != origin]
        command = f"sparkwright import FILE --from {chart}" + ("" if chart == "apache" else f" --release {name}")
        for path in release.elsewhere:
            if key := self._single_key(path):
                obj.lose(path, f"sets the old chart's {key}; write that key's new name here, or remove the entry")
            else:
                fix = f"convert them with `{command}`, which also writes out the old namespaces and job account"
                obj.lose(path, f"these values are not read; {fix}")
        for path, remark in release.remarks.items():
            obj.remark(path, remark)
        if release.is_patch:
            obj.remark(release.at, "names no chart, so it is taken for a patch of the old release; import that one too")
        else:
            obj.remark(release.at, _NOT_OVER_THE_OLD.format(advice=release.advice))

    def _single_key(self, path: FieldPath) -> Any:
        """The one value that an entry of valuesFrom or fileParameters sets."""
        return self._document.get((*path, "name" if "fileParameters" in path else "targetPath"))

    def _write(self, release: Release, key: str | None, values: Json, block: str, comments: list[str]) -> None:
        holder, step = release.holder, " " * self._text.indentation()[0]
        written = self._document.get(holder)
        new_key = key or release.keys[0]
        is_text = isinstance(self._document.get((*holder, new_key)), str)
        value = f"{block}\n" if is_text else values
        after_key = " ".join(["", *(["|"] if is_text else []), *comments]) + "\n" + textwrap.indent(block, step)
        if isinstance(written, dict):
            old = [str(each) for each in (*release.keys, *(release.parameters or ())[-1:]) if each in written]
            replaced = key or next(iter(old), None)
            self._text.set_entry((*self._root, *holder), new_key, after_key, value, replacing=replaced)
            for each in set(old) - {replaced}:
                self._text.remove((*self._root, *holder, each))
            mapping = {name: inner for name, inner in written.items() if name not in old} | {new_key: value}
        else:
            name, mapping = str(holder[-1]), {new_key: value}
            nested = "\n" + textwrap.indent(f"{new_key}:{after_key}", step)
            replaced = name if name in self._document.get(holder[:-1]) else None
            self._text.set_entry((*self._root, *holder[:-1]), name, nested, mapping, replacing=replaced)
        self.expected = assign(self.expected, holder, mapping)


def _old_path(values: Document, target: Target, path: FieldPath) -> FieldPath | None:
    """An item is found by its value, since items before it may have gone."""
    old = target.source_path(path)
    depth = next((depth for depth, step in enumerate(path) if isinstance(step, int)), None)
    if old is None or depth is None:
        return old
    start = len(old) - len(path) + depth
    items, item = values.get(old[:start]), target.get(path[: depth + 1])
    return (*old[:start], items.index(item), *old[start + 1 :]) if isinstance(items, list) and item in items else old
