"""Reads the paths given, and sorts their documents into manifests, values and the rest."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sparkwright.documents import Document, DocumentError, parse_documents, read_text, source_name
from sparkwright.documents.syntax import TemplateError
from sparkwright.lint.findings import Finding, Report, Rule
from sparkwright.lint.identity import is_object
from sparkwright.lint.layout import TOOL_FILES, Folder, files_under, folder_at, is_excluded
from sparkwright.lint.releases import embedded_values
from sparkwright.lint.values_files import looks_like_values

_HELM_TEMPLATES = "Helm templates; check them with `helm template CHART | sparkwright lint -`"
_KUSTOMIZE_PATCHES = "Kustomize patches; check them with `kustomize build DIR | sparkwright lint -`"
_OUR_WORDS = ("sparkoperator", "SparkApplication", "SparkCluster", "SparkConnect", "sparkJobNamespace")


@dataclass
class Collector:
    report: Report
    exclude: Sequence[str] = ()
    objects: list[Document] = field(default_factory=list)
    values: list[Document] = field(default_factory=list)
    # The sources that sit in a Git work tree or a kustomization.
    versioned: set[str] = field(default_factory=set)
    sees_all_values: bool = True
    _folders: dict[Path, Folder] = field(default_factory=dict)
    _seen: set[str] = field(default_factory=set)

    def add(self, path: str, *, named: bool) -> None:
        """A file that is `named` is meant for us, so whatever is no Kubernetes object in it must be values."""
        if path == "-":
            self._add_text(path, None, named=named)
        elif os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises without permission.
            for file in files_under(path, self._unreadable_folder):
                self._add_file(file, named=False)
        else:
            self._add_file(path, named=named)

    def _add_file(self, path: str, *, named: bool) -> None:
        absolute = os.path.abspath(path)  # noqa: PTH100 - Path.resolve would follow links out of the folder.
        if absolute in self._seen or is_excluded(path, self.exclude):
            return
        self._seen.add(absolute)
        if Path(absolute).name in TOOL_FILES and os.path.lexists(absolute):
            self.report.passed_over += 1
            return
        folder = folder_at(Path(absolute).parent, self._folders)
        if absolute in folder.patches:
            self.report.skipped[path] = _KUSTOMIZE_PATCHES
            return
        if folder.is_versioned:
            self.versioned.add(path)
        self._add_text(path, folder, named=named)

    def _add_text(self, path: str, folder: Folder | None, *, named: bool) -> None:
        text = None
        try:
            text = read_text(path)
            if folder is not None and folder.holds_templates and "{{" in text:
                self.report.skipped[path] = _HELM_TEMPLATES
                return
            documents = parse_documents(text, source_name(path), tolerant=True)
        except DocumentError as error:
            self._unreadable(error, text, named=named)
            return
        if path == "-" and not documents:
            message = "is empty; check the command that writes to it"
            self.report.findings.append(Finding(source_name(path), 1, "warning", Rule.NOT_CHECKED, message))
        for document in documents:
            if is_object(document.data):
                self.objects.append(document)
                for values, complete in embedded_values(document):
                    self.values.append(values)
                    self.sees_all_values &= complete
            elif named or (not (folder and folder.is_another_chart) and looks_like_values(document)):
                self.values.append(document)
            else:
                self.report.passed_over += 1

    def _unreadable(self, error: DocumentError, text: str | None, *, named: bool) -> None:
        is_named_as_values = "values" in Path(error.source).name.lower()
        could_be_ours = text is None or any(word in text for word in _OUR_WORDS) or is_named_as_values
        if not (named or could_be_ours):
            self.report.passed_over += 1
        elif not named and isinstance(error, TemplateError):
            self.report.findings.append(Finding.of_error(error, Rule.NOT_CHECKED, "warning"))
        else:
            self.report.findings.append(Finding.of_error(error, Rule.UNREADABLE))

    def _unreadable_folder(self, error: OSError) -> None:
        self._unreadable(DocumentError(error.filename, None, f"cannot be read: {error.strerror}"), None, named=True)
