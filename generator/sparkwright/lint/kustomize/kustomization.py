"""What a kustomization names. This only finds files and lines; what they amount to is for Kustomize to say."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from sparkwright.documents import Document, DocumentError, parse_documents, read_documents
from sparkwright.lint.layout import kustomization_in

GENERATORS = {"ConfigMap": "configMapGenerator", "Secret": "secretGenerator"}
# In the order in which Kustomize applies them.
_PATCH_KEYS = ("patchesStrategicMerge", "patches", "patchesJson6902")
_PLUGIN_KEYS = ("helmCharts", "helmChartInflationGenerator", "generators")
_RESOURCE_KEYS = ("resources", "bases", "components")
_REMOTE = re.compile(r".*://|[\w-]+@|github\.com[/:]")


@dataclass(frozen=True)
class Patch:
    """A strategic merge patch, which is a mapping, or a JSON patch, which is a list."""

    document: Document
    target: Any


@dataclass(eq=False)
class Kustomization:
    """The sets hold real paths."""

    document: Document
    includes: list["Kustomization"] = field(default_factory=list)
    resources: set[str] = field(default_factory=set)
    patch_files: set[str] = field(default_factory=set)
    generator_files: set[str] = field(default_factory=set)
    patches: list[Patch] = field(default_factory=list)
    # It names a remote base, a chart or a plugin.
    reaches_out: bool = False
    # It names nothing that can be found, or a resource that is missing, so there is no telling whose it is.
    is_unclear: bool = False
    # It names a patch or a Component that is missing, remote or unreadable.
    has_unread_changes: bool = False

    @property
    def file(self) -> str:
        return self.document.source

    @property
    def folder(self) -> str:
        return str(Path(self.file).parent)

    @property
    def is_component(self) -> bool:
        return bool(self.document.get(("kind",)) == "Component")

    def entries(self, key: str) -> Iterator[Document]:
        return items_of(self.document, key)

    @cached_property
    def tree(self) -> list["Kustomization"]:
        """Itself and all that it includes, the last to be applied first."""
        found: dict[Kustomization, None] = {}
        waiting = [self]
        while waiting:
            if (each := waiting.pop()) not in found:
                found[each] = None
                waiting += each.includes
        return list(found)

    @cached_property
    def all_resources(self) -> set[str]:
        return {file for each in self.tree for file in each.resources}

    @cached_property
    def inputs(self) -> set[str]:
        """The files that its build turns into objects."""
        own = (os.path.realpath(each.file) for each in self.tree)
        return self.all_resources.union(own, *(each.patch_files for each in self.tree))

    def path_to(self, file: str) -> str:
        """A real path, spelt from this folder as the user spelt that."""
        path = os.path.normpath(Path(self.folder, os.path.relpath(file, os.path.realpath(self.folder))))
        return path if os.path.realpath(path) == file else file


class Sources:
    """Reads each kustomization, and each file that one names, once."""

    def __init__(self) -> None:
        self.errors: dict[str, DocumentError] = {}
        self._documents: dict[str, list[Document]] = {}
        self._kustomizations: dict[str, Kustomization] = {}

    def documents(self, path: str) -> list[Document]:
        """None of a file that cannot be read; `errors` then has the reason, by real path."""
        real = os.path.realpath(path)
        if real not in self._documents:
            try:
                self._documents[real] = read_documents(path, tolerant=True) if os.path.isfile(real) else []  # noqa: PTH113
            except DocumentError as error:
                self._documents[real], self.errors[real] = [], error
        return self._documents[real]

    def kustomization(self, folder: str) -> Kustomization | None:
        real = os.path.realpath(folder)
        if real not in self._kustomizations:
            if (file := kustomization_in(folder)) is None:
                return None
            document = next(iter(self.documents(file)), Document({}, file, (1, {})))
            # Known before it is followed, since it may include itself.
            self._kustomizations[real] = Kustomization(document)
            self._follow(self._kustomizations[real])
        return self._kustomizations[real]

    def _follow(self, kustomization: Kustomization) -> None:
        for entry in _entries(kustomization, *_RESOURCE_KEYS):
            path = _located(kustomization, entry.data)
            if path is None and _REMOTE.match(str(entry.data)):
                kustomization.reaches_out = True
            elif path is None:
                kustomization.is_unclear = True
            elif included := self.kustomization(path):
                kustomization.includes.append(included)
            else:
                kustomization.resources.add(os.path.realpath(path))
        components = (_located(kustomization, entry.data) for entry in kustomization.entries("components"))
        kustomization.has_unread_changes = not all(path and self.kustomization(path) for path in components)
        kustomization.reaches_out |= any(_entries(kustomization, *_PLUGIN_KEYS))
        keys = (*_RESOURCE_KEYS, *_PLUGIN_KEYS, *GENERATORS.values())
        kustomization.is_unclear |= not (kustomization.is_component or any(_entries(kustomization, *keys)))
        for entry in _entries(kustomization, *_PATCH_KEYS):
            self._add_patch(kustomization, entry)
        for entry in kustomization.entries("transformers"):
            for transformer in self._file_or_text(kustomization, entry):
                for patch in (transformer, *items_of(transformer, "paths")):
                    self._add_patch(kustomization, patch)
        for generator in _entries(kustomization, *GENERATORS.values()):
            paths = (_located(kustomization, str(file.data).split("=")[-1]) for file in items_of(generator, "files"))
            kustomization.generator_files.update(map(os.path.realpath, filter(None, paths)))

    def _add_patch(self, kustomization: Kustomization, entry: Document) -> None:
        key = next((key for key in ("path", "patch") if entry.get((key,))), None)
        documents = self._file_or_text(kustomization, entry.part((key,)) if key else entry)
        kustomization.has_unread_changes |= not any(isinstance(each.data, dict | list) for each in documents)
        kustomization.patches += (Patch(document, entry.get(("target",))) for document in documents)

    def _file_or_text(self, kustomization: Kustomization, entry: Document) -> list[Document]:
        if path := _located(kustomization, entry.data):
            kustomization.patch_files.add(os.path.realpath(path))
            return self.documents(path)
        if not isinstance(entry.data, str):
            return []
        # A block of text starts on the line after its key.
        above = "\n" * (entry.line_of() - ("\n" not in entry.data))
        try:
            return parse_documents(above + entry.data, entry.source, tolerant=True)
        except DocumentError:
            return []  # The build fails on it, and says why.


def items_of(document: Document, key: str) -> Iterator[Document]:
    items = document.get((key,))
    return (document.part((key, index)) for index in range(len(items) if isinstance(items, list) else 0))


def _entries(kustomization: Kustomization, *keys: str) -> Iterator[Document]:
    return (entry for key in keys for entry in kustomization.entries(key))


def _located(kustomization: Kustomization, name: Any) -> str | None:
    if not isinstance(name, str) or not os.path.exists(path := Path(kustomization.folder, name)):  # noqa: PTH110
        return None
    return kustomization.path_to(os.path.realpath(path))
