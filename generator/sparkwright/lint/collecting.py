"""Reads the paths given, and sorts their documents into manifests, values and the rest."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sparkwright.documents import Document, DocumentError, parse_documents, read_text, source_name
from sparkwright.documents.syntax import TemplateError
from sparkwright.lint.findings import Finding, Report, Rule
from sparkwright.lint.identity import identify, is_object
from sparkwright.lint.kustomize.builds import built_documents, failure_findings, how_to_include, namesake_of, outermost
from sparkwright.lint.kustomize.built import BuiltDocument
from sparkwright.lint.kustomize.kustomization import Kustomization, Sources
from sparkwright.lint.kustomize.unbuilt import Unbuilt, unbuilt_objects
from sparkwright.lint.layout import KUSTOMIZATIONS, TOOL_FILES, Folder, files_under, folder_at, is_excluded
from sparkwright.lint.manifest import display_name
from sparkwright.lint.releases import embedded_values
from sparkwright.lint.sifting import OUR_WORDS, is_large_and_unrelated, mentions_us
from sparkwright.lint.templates import spark_templates
from sparkwright.lint.values_files import looks_like_values

_HELM_TEMPLATES = "Helm templates; check them with `helm template CHART | sparkwright lint -`"
_KUSTOMIZE_PARTS = "Kustomize patches or components; name the folder of a kustomization that uses them"
_UNRELATED = "kustomizations that need a remote base, Helm or a plugin and name nothing of Spark; name one to build it"


@dataclass
class Collector:
    report: Report
    exclude: Sequence[str] = ()
    # Without it, a large file with only objects of other kinds is not read.
    wants_other_kinds: bool = True
    # With it, `objects` also has the manifests that are YAML only once they are rendered.
    wants_templates: bool = False
    # What gets synced: the objects of each build, and those of the files outside any kustomization.
    objects: list[Document] = field(default_factory=list)
    # Objects that lie in a kustomization's folder, and that no build includes.
    left_out: list[Document] = field(default_factory=list)
    # The manifests of the builds that failed.
    unbuilt: list[Unbuilt] = field(default_factory=list)
    values: list[Document] = field(default_factory=list)
    # The sources that sit in a Git work tree or a kustomization.
    versioned: set[str] = field(default_factory=set)
    sees_all_values: bool = True
    builds: dict[Kustomization, list[BuiltDocument]] = field(default_factory=dict)
    _failed: set[Kustomization] = field(default_factory=set)
    _sources: Sources = field(default_factory=Sources)
    _folders: dict[Path, Folder] = field(default_factory=dict)
    _seen: set[str] = field(default_factory=set)

    def add(self, *paths: str, named: bool) -> None:
        """Give all paths in one call: a file that any of their builds includes is seen only as it is built.

        A file that is `named` is meant for us, so whatever is no Kubernetes object in it must be values.
        """
        folders = list(filter(os.path.isdir, (path for path in paths if path != "-")))
        given = {path for path in paths if path == "-" or not (path in folders or is_excluded(path, self.exclude))}
        files = [file for path in paths for file in self._files_of(path, is_folder=path in folders)]
        # A kustomization or a patch that is given means nothing by itself, so it stands for its build.
        meant = {file: each for file in files if file in given and (each := self._stood_for(file))}
        found = list(dict.fromkeys(filter(None, (meant.get(file) or self._kustomization_of(file) for file in files))))
        tops = set(map(os.path.realpath, folders))
        asked_for = {*meant.values(), *(each for each in found if os.path.realpath(each.folder) in tops)}
        roots = outermost(found)
        for root in roots:
            self._build(root, named=named and not asked_for.isdisjoint(root.tree))
        self._add_unbuilt(roots)

        built = {file for root in roots for file in root.inputs}
        parts = {file for each in found for file in each.inputs}
        as_data = {file for each in found for part in each.tree for file in part.generator_files}
        by_folder = {_absolute(each.folder): each for each in found}
        spelt = {_absolute(path) for path in given}
        for file in files:
            real, is_given = os.path.realpath(file), _absolute(file) in spelt
            if file == "-":
                self.objects += self._read(file, None, named=named)
            elif real in built:
                continue
            elif real in parts or self._patched_by(file):
                self.report.skipped[file] = _KUSTOMIZE_PARTS
            else:
                is_named = named and is_given and real not in as_data
                is_data = real in as_data or any(real in each.generator_files for each in self._enclosing(file))
                documents = self._read_file(file, named=is_named, is_data=is_data)
                # A nearer kustomization that is not in this run may well include a file that is given.
                above = self._folder(file).kustomized[: 1 if is_given else None]
                if holder := next(filter(None, map(by_folder.get, above)), None):
                    self._leave_out(documents, holder, is_excused=is_data or holder in self._failed)
                else:
                    self.objects += documents

    def folder_of(self, document: Document) -> str:
        """The folder that is synced for an object: the kustomization that built it, or else its file's."""
        if isinstance(document, BuiltDocument):
            return document.origin.root.folder
        return str(Path(document.source).parent)

    def _files_of(self, path: str, *, is_folder: bool) -> list[str]:
        files = files_under(path, self._unreadable_folder) if is_folder else [path]
        return [file for file in files if file == "-" or not is_excluded(file, self.exclude)]

    def _stood_for(self, file: str) -> Kustomization | None:
        kustomization = self._kustomization_of(file) or self._patched_by(file)
        return None if kustomization is None or is_excluded(kustomization.file, self.exclude) else kustomization

    def _folder(self, file: str) -> Folder:
        return folder_at(_absolute(file).parent, self._folders)

    def _kustomization_of(self, file: str) -> Kustomization | None:
        if Path(file).name not in KUSTOMIZATIONS or self._folder(file).holds_templates:
            return None
        return self._sources.kustomization(str(Path(file).parent))

    def _enclosing(self, file: str) -> Iterator[Kustomization]:
        for folder in self._folder(file).kustomized:
            if found := self._sources.kustomization(str(folder) if os.path.isabs(file) else os.path.relpath(folder)):  # noqa: PTH117
                yield found

    def _patched_by(self, file: str) -> Kustomization | None:
        return next((each for each in self._enclosing(file) if os.path.realpath(file) in each.patch_files), None)

    def _build(self, root: Kustomization, *, named: bool) -> None:
        """Other people's kustomizations, met in a folder, neither fail the run nor make it fetch anything."""
        if root in self.builds:
            return
        is_ours = named or any(each.is_unclear for each in root.tree) or any(map(mentions_us, root.inputs))
        if not is_ours and any(each.reaches_out for each in root.tree):
            self.report.skipped[root.file] = _UNRELATED
            return
        self.builds[root] = []
        try:
            self.builds[root] = built_documents(root, self._sources)
        except DocumentError as error:
            self.report.findings += failure_findings(root, self._sources, error) if is_ours else ()
            self.report.passed_over += not is_ours
            self._failed.update(root.tree if is_ours else ())
        for document in self.builds[root]:
            if not is_excluded(document.source, self.exclude):
                self.versioned.add(document.source)
                self.objects.append(document)
                self._add_embedded_values(document)

    def _add_unbuilt(self, roots: Sequence[Kustomization]) -> None:
        built = {file for root in roots if self.builds.get(root) for file in root.all_resources}
        for root in roots:
            if root in self._failed:
                found = unbuilt_objects(root, self._sources, built)
                self.unbuilt += (each for each in found if not is_excluded(each.document.source, self.exclude))

    def _leave_out(self, documents: list[Document], holder: Kustomization, *, is_excused: bool) -> None:
        for document in documents:
            is_ours = identify(document.data)[0] is not None
            # A patch is incomplete, and would draw false errors.
            if not (is_ours and namesake_of(document, holder, self._sources)):
                self.left_out.append(document)
            if is_ours and not is_excused:
                fix = how_to_include(document, holder, self._sources)
                message, where = (
                    f"no build includes it, so it is never synced; {fix}",
                    (document.source, document.line_of()),
                )
                self.report.findings.append(
                    Finding(*where, "warning", Rule.NOT_SYNCED, message, display_name(document.data))
                )

    def _read_file(self, path: str, *, named: bool, is_data: bool) -> list[Document]:
        absolute = str(_absolute(path))
        if absolute in self._seen:
            return []
        self._seen.add(absolute)
        is_a_tools = Path(absolute).name in TOOL_FILES and os.path.lexists(absolute)
        if is_a_tools or (not named and is_large_and_unrelated(path, any_object=self.wants_other_kinds)):
            self.report.passed_over += 1
            return []
        folder = self._folder(path)
        if folder.is_versioned:
            self.versioned.add(path)
        return self._read(path, folder, named=named, is_data=is_data)

    def _read(self, path: str, folder: Folder | None, *, named: bool, is_data: bool = False) -> list[Document]:
        """Returns the objects, and keeps the values. A file that `is_data` is read by a generator."""
        text = None
        try:
            text = read_text(path)
            if folder is not None and folder.holds_templates and "{{" in text:
                self.report.skipped[path] = _HELM_TEMPLATES
                return []
            documents = parse_documents(text, source_name(path), tolerant=True)
        except DocumentError as error:
            if text and self.wants_templates and (templates := spark_templates(text, source_name(path))):
                return templates
            self._unreadable(error, text, named=named)
            return []
        if path == "-" and not documents:
            message = "is empty; check the command that writes to it"
            self.report.findings.append(Finding(source_name(path), 1, "warning", Rule.NOT_CHECKED, message))
        for document in documents:
            if is_object(document.data):
                self._add_embedded_values(document)
            elif named or (not (folder and folder.is_another_chart) and looks_like_values(document, is_data=is_data)):
                self.values.append(document)
            else:
                self.report.passed_over += 1
        return [document for document in documents if is_object(document.data)]

    def _add_embedded_values(self, document: Document) -> None:
        for values, complete in embedded_values(document):
            self.values.append(values)
            self.sees_all_values &= complete

    def _unreadable(self, error: DocumentError, text: str | None, *, named: bool) -> None:
        is_named_as_values = "values" in Path(error.source).name.lower()
        could_be_ours = text is None or any(word in text for word in OUR_WORDS) or is_named_as_values
        if not (named or could_be_ours):
            self.report.passed_over += 1
        elif not named and isinstance(error, TemplateError):
            self.report.findings.append(Finding.of_error(error, Rule.NOT_CHECKED, "warning"))
        else:
            self.report.findings.append(Finding.of_error(error, Rule.UNREADABLE))

    def _unreadable_folder(self, error: OSError) -> None:
        self._unreadable(DocumentError(error.filename, None, f"cannot be read: {error.strerror}"), None, named=True)


def _absolute(path: str) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - Path.resolve would follow links out of the folder.
