"""An object that Kustomize built, and the manifest or patch that wrote each of its fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from sparkwright.documents import Document
from sparkwright.documents.document import Path
from sparkwright.lint.kustomize.kustomization import GENERATORS, Kustomization, Patch, Sources
from sparkwright.lint.kustomize.program import Output

_NAME, _NAMESPACE = ("metadata", "name"), ("metadata", "namespace")


class Layer(NamedTuple):
    """Something written, and where in the object it goes. In `at`, "-" is the end of a list."""

    document: Document
    at: tuple[str, ...] = ()

    def part(self, path: Path) -> Document | None:
        head, rest = path[: len(self.at)], path[len(self.at) :]
        if len(head) < len(self.at) or any(at not in ("-", str(step)) for at, step in zip(self.at, head, strict=True)):
            return None
        return self.document.part(rest) if self.document.steps_written(rest) == len(rest) else None


@dataclass(frozen=True, eq=False)
class Origin:
    """Where an object came from. Its files are read only once that is asked for."""

    output: Output
    root: Kustomization
    sources: Sources = field(repr=False)

    @cached_property
    def file(self) -> str:
        file = self.output.origin
        return self.root.path_to(file) if file is not None and file in self.root.inputs else self.root.file

    @cached_property
    def manifest(self) -> Document:
        """Or the generator's entry, or else the kustomization."""
        built = self.output.document
        if self.output.is_generated:
            key = GENERATORS.get(built.data["kind"], "")
            entries = [entry for each in self.root.tree if each.file == self.file for entry in each.entries(key)]
            return max(entries, key=lambda entry: _likeness(entry.get(("name",)), built), default=self._whole_file)
        return max(
            (each for each in self.sources.documents(self.file) if each.get(("kind",)) == built.get(("kind",))),
            key=lambda each: (_likeness(each.get(_NAME), built), each.get(_NAMESPACE) == built.get(_NAMESPACE)),
            default=self._whole_file,
        )

    @cached_property
    def kustomizations(self) -> list[Kustomization]:
        """Those that may have changed it, the last first."""
        if self.output.origin not in self.root.all_resources:
            return [self.root]
        holders = [each for each in self.root.tree if self.output.origin in each.all_resources]
        components = {part for each in holders for part in each.includes if part.is_component}
        return [each for each in self.root.tree if each in holders or each in components]

    @cached_property
    def patches(self) -> list[Document]:
        patches = (patch for each in self.kustomizations for patch in reversed(each.patches))
        return [patch.document for patch in patches if self._is_target_of(patch)]

    @cached_property
    def layers(self) -> list[Layer]:
        """What may have written over the manifest, the last first."""
        setting = (each.document for each in self.kustomizations if each.document.get(("namespace",)))
        namespaces = [Layer(document.part(("namespace",)), _NAMESPACE) for document in setting]
        return namespaces + [layer for patch in self.patches for layer in _layers(patch)]

    @property
    def _whole_file(self) -> Document:
        return Document({}, self.file, (1, {}))

    def _is_target_of(self, patch: Patch) -> bool:
        """Labels are not compared: a patch is blamed only for a value that it holds."""
        built = self.output.document
        names = [str(document.get(_NAME)) for document in (built, self.manifest)]
        if isinstance(patch.target, dict):
            kind, name = patch.target.get("kind"), patch.target.get("name")
            return _matches(kind, built.data["kind"]) and any(_matches(name, each) for each in names)
        return patch.document.get(("kind",)) == built.data["kind"] and patch.document.get(_NAME) in names


@dataclass(frozen=True, eq=False, kw_only=True)
class BuiltDocument(Document):
    """`data` is what gets synced. `source` and `line_of` are the manifest's; `writer_of` knows the patches too."""

    origin: Origin = field(repr=False)
    # Where this is in the object, if it is a part of one.
    at: Path = ()

    def writer_of(self, path: Path) -> Document:
        """What was written for `path`: the part that holds its value, or else the nearest to it."""
        whole = (*self.at, *path)
        layers = [*self.origin.layers, Layer(self.origin.manifest)]
        parts = [part for layer in layers if (part := layer.part(whole)) is not None]
        if self.steps_written(path) < len(path) or not parts:
            return self.origin.manifest.part(whole)
        return next((part for part in parts if self._holds(part, path)), parts[-1])

    def line_of(self, path: Path = ()) -> int:
        return self.origin.manifest.line_of((*self.at, *path))

    def text_of(self, path: Path) -> str | None:
        """Kustomize prints 1.10 as 1.1, so the text is the writer's."""
        text, writer = super().text_of(path), self.writer_of(path)
        return writer.text_of(()) if text is not None and self._holds(writer, path) else text

    def part(self, path: Path) -> "BuiltDocument":
        part = super().part(path)
        return BuiltDocument(
            part.data, self.source, part.place, self.ambiguities, origin=self.origin, at=(*self.at, *path)
        )

    def _holds(self, part: Document, path: Path) -> bool:
        value = self.get(path)
        return bool(part.data == value or (isinstance(value, str) and part.text_of(()) == value))


def _layers(patch: Document) -> Iterator[Layer]:
    if not isinstance(patch.data, list):
        yield Layer(patch)
        return
    for index in reversed(range(len(patch.data))):
        if patch.steps_written((index, "value")) == 2:
            steps = str(patch.get((index, "path"))).split("/")[1:]
            yield Layer(patch.part((index, "value")), tuple(s.replace("~1", "/").replace("~0", "~") for s in steps))


def _likeness(name: Any, built: Document) -> int:
    """A build may put a prefix, a suffix and a hash around a name."""
    return len(name) if isinstance(name, str) and name in str(built.get(_NAME)) else 0


def _matches(pattern: Any, text: str) -> bool:
    try:
        return not pattern or re.fullmatch(str(pattern), text) is not None
    except re.error:  # Go's syntax is not quite Python's.
        return True
