"""Whether the syncs of a repository from `init` take in all that it holds, and whether what they build is sound."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sparkwright.documents import Document, DocumentError
from sparkwright.gitops.generated import GENERATED, JOBS, OPERATOR, RENDERED, namespaces_file, values_of
from sparkwright.gitops.synced_folders import SyncedFolder, synced_folders
from sparkwright.lint.collecting import Collector
from sparkwright.lint.findings import Finding, Report, Rule
from sparkwright.lint.identity import identify
from sparkwright.lint.kustomize.builds import failure_findings, how_to_include
from sparkwright.lint.kustomize.kustomization import Kustomization, Sources
from sparkwright.lint.kustomize.program import require_buildable
from sparkwright.lint.layout import KUSTOMIZATIONS, files_under, kustomization_in
from sparkwright.lint.manifest import display_name
from sparkwright.lint.metadata import written_name
from sparkwright.lint.operator import Operator
from sparkwright.lint.run import check_objects

_OVERLAYS = f"{RENDERED}/overlays"
# Only a cluster knows the scope of every kind. These are what a job usually comes with.
_NAMESPACED = ("ConfigMap", "Secret", "ServiceAccount", "PersistentVolumeClaim", "Role", "RoleBinding", "Service")
# Kustomize's own settings, which look like objects.
_NEVER_SYNCED = ("builtin", "kustomize.config.k8s.io")


@dataclass(frozen=True)
class _Build:
    environment: str
    synced: SyncedFolder
    root: Kustomization
    collector: Collector


@dataclass
class Syncs:
    """Of the repository in the working directory."""

    environments: Sequence[str]
    _report: Report = field(default_factory=Report)
    _sources: Sources = field(default_factory=Sources)
    _builds: list[_Build] = field(default_factory=list)

    def check(self) -> list[Finding]:
        """What does not build, or is not synced."""
        for name in self.environments:
            self._follow(name)
            self._report.findings += _missing_parts(name, [b.root for b in self._builds if b.environment == name])
        # What is wrong with a sync is the cause of the rest.
        return list(dict.fromkeys(self._report.findings or self._unsynced_objects()))

    def lint(self, ignore: Sequence[str]) -> list[Finding]:
        """What `lint --strict` fails on, in the builds that `check` found, each with its environment's values."""
        operators = {name: Operator.of(values) for name, values in values_of(self.environments).items()}
        report = Report()
        for build in self._builds:
            check_objects(build.collector, operators[build.environment], build.synced.namespace)
            report.findings += (each for each in build.collector.report.findings if not each.harmless)
            if build.synced.namespace is None:
                report.findings += _without_namespace(build)
        report.settle(ignore)
        return report.findings

    def _follow(self, environment: str) -> None:
        """The syncs in clusters/, and those that they sync in turn."""
        clusters = Collector(self._report)
        clusters.add(f"clusters/{environment}", named=False)
        waiting = [each for document in clusters.objects for each in synced_folders(document)]
        own = {
            each.repository for each in waiting if each.folder in (f"{JOBS}/{environment}", f"{OPERATOR}/{environment}")
        }
        seen = set()
        while waiting:
            each = waiting.pop(0)
            key = display_name(each.sync.data), written_name(each.sync.data, "namespace"), each.folder
            # One repository has many addresses, so a folder that exists here is taken for ours.
            is_here = each.repository in own or not own or (each.folder != "." and os.path.isdir(each.folder))  # noqa: PTH112
            if is_here and key not in seen and not each.folder.startswith(".."):
                seen.add(key)
                waiting += (more for document in self._read(environment, each) for more in synced_folders(document))

    def _read(self, environment: str, synced: SyncedFolder) -> list[Document]:
        """Its objects. Outside our own folders, a sync with no Spark manifest is someone else's, and has no rules."""
        top = synced.folder.partition("/")[0]
        root, collector = self._sources.kustomization(synced.folder), Collector(Report())
        if root is None and os.path.isdir(synced.folder):  # noqa: PTH112
            collector.add(synced.folder, named=False)
        elif root is not None and not (top == OPERATOR and _is_only_rendered(root)):
            collector.add(root.file, named=top in (JOBS, OPERATOR))
        has_jobs = top == JOBS or any(identify(each.data) != (None, []) for each in collector.objects)
        findings = self._report.findings
        if collector.report.unreadable:
            findings += collector.report.findings
        if not (has_jobs or top in (OPERATOR, RENDERED, GENERATED)):
            return collector.objects
        if root is None:
            message = f"{synced.folder} has no kustomization.yaml; add one that lists what to sync"
            findings.append(synced.refusal("path", message))
            return collector.objects
        for key in synced.settings:
            if key == "directory" or has_jobs:
                message = f"with `{key}`, what is synced is not what {root.file} builds; remove it, and edit that file"
                findings.append(synced.refusal(key, message))
        try:
            # The collector has built it by Flux's rules, if at all.
            if not collector.report.unreadable and (synced.is_argo_cd or not collector.builds):
                require_buildable(root, root_only=synced.is_argo_cd)
        except DocumentError as error:
            findings += failure_findings(root, self._sources, error)
        self._builds.append(_Build(environment, synced, root, collector))
        return collector.objects

    def _unsynced_objects(self) -> Iterator[Finding]:
        parts = {each for build in self._builds for each in build.root.tree}
        synced = {file for each in parts for file in each.inputs | each.generator_files}
        folders = dict.fromkeys([JOBS, OPERATOR, *(b.synced.folder for b in self._builds if b.collector.objects)])
        errors: list[OSError] = []
        files = [
            file
            for folder in folders
            if folder != "." and Path(folder).exists()
            for file in files_under(folder, errors.append)
        ]
        # Each file as it is written, whatever would build it.
        written = Collector(Report(), exclude=KUSTOMIZATIONS)
        written.add(*(file for file in files if os.path.realpath(file) not in synced), named=False)
        yield from (_not_synced(error.filename, str(error)) for error in errors)
        yield from (each for each in written.report.findings if each.rule is Rule.UNREADABLE)
        for document in filter(_is_for_a_cluster, written.objects):
            message = f"no sync includes it; {self._how_to_include(document, parts)}"
            where = document.source, document.line_of()
            yield Finding(*where, "error", Rule.NOT_SYNCED, message, display_name(document.data))

    def _how_to_include(self, document: Document, parts: set[Kustomization]) -> str:
        unlisted = None
        for folder in Path(document.source).parents:
            if kustomization := self._sources.kustomization(str(folder)):
                if kustomization not in parts:
                    unlisted = folder
                elif unlisted:
                    return f"add {unlisted.relative_to(folder)} to `resources` in {kustomization.file}"
                else:
                    return how_to_include(document, kustomization, self._sources)
        return f"move it into {JOBS}/ENVIRONMENT, and add it to `resources` in the kustomization there"


def _missing_parts(name: str, roots: Sequence[Kustomization]) -> Iterator[Finding]:
    inputs = {file for root in roots for file in root.inputs}
    operator, overlay = f"{OPERATOR}/{name}/kustomization.yaml", f"{_OVERLAYS}/{name}"
    if not any(os.path.realpath(root.folder) == os.path.realpath(f"{JOBS}/{name}") for root in roots):
        yield _not_synced(f"{JOBS}/{name}", f"no sync in clusters/{name} builds this folder")
    if os.path.realpath(file := f"{GENERATED}/{namespaces_file(name)}") not in inputs:
        fix = f"add its folder to `resources` in {operator}"
        yield _not_synced(file, f"no sync in clusters/{name} creates these namespaces; {fix}")
    files = (kustomization_in(folder) for folder in sorted(Path(_OVERLAYS).glob("*")))
    overlays = [str(Path(file).parent) for file in files if file and os.path.realpath(file) in inputs]
    if overlays != [overlay]:
        found = f"install the operator from {' and '.join(overlays)}" if overlays else f"do not install {overlay}"
        fix = f"list ../../{overlay}, and no other overlay, under `resources`"
        yield _not_synced(operator, f"the syncs in clusters/{name} {found}; {fix}")


def _is_only_rendered(root: Kustomization) -> bool:
    """Then it holds no job, and its CRDs need not be parsed."""
    trees = tuple(f"{os.path.realpath(top)}/" for top in (RENDERED, GENERATED))
    return all(file.startswith(trees) for file in root.all_resources) and not any(k.reaches_out for k in root.tree)


def _is_for_a_cluster(document: Document) -> bool:
    api_version, kind = document.get(("apiVersion",)), document.get(("kind",))
    is_foreign_object = bool(api_version and kind) and str(api_version).partition("/")[0] not in _NEVER_SYNCED
    return is_foreign_object or identify(document.data)[0] is not None


def _without_namespace(build: _Build) -> Iterator[Finding]:
    message = (
        f"is missing, and the sync at {build.synced.sync.where} gives it none; "
        "set it here, or set `namespace` in the kustomization"
    )
    for document in build.collector.objects:
        is_namespaced = identify(document.data)[0] is not None or document.data.get("kind") in _NAMESPACED
        if is_namespaced and not written_name(document.data, "namespace"):
            where = document.source, document.line_of(("metadata",))
            yield Finding(*where, "error", Rule.METADATA, message, display_name(document.data), "metadata.namespace")


def _not_synced(file: str, message: str) -> Finding:
    return Finding(file, 1, "error", Rule.NOT_SYNCED, message)
