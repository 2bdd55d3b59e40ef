"""Whether the syncs of a repository from `init` take in all that its `make check` has checked."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from sparkwright.documents import Document, DocumentError
from sparkwright.gitops.generated import GENERATED, JOBS, namespaces_file
from sparkwright.lint.collecting import Collector
from sparkwright.lint.findings import Finding, Report, Rule
from sparkwright.lint.identity import identify
from sparkwright.lint.kustomize.builds import failure_findings
from sparkwright.lint.kustomize.kustomization import Kustomization, Sources
from sparkwright.lint.kustomize.program import require_buildable
from sparkwright.lint.layout import KUSTOMIZATIONS, files_under, kustomization_in
from sparkwright.lint.manifest import display_name

# Where each tool's object names its folder, and the settings beside that which change what is built.
_SYNCS = {
    ("argoproj.io", "Application"): (("spec", "source"), ("directory", "kustomize", "plugin")),
    ("kustomize.toolkit.fluxcd.io", "Kustomization"): (
        ("spec",),
        ("components", "images", "namePrefix", "nameSuffix", "patches", "targetNamespace"),
    ),
}


def check_syncs(environments: Sequence[str]) -> list[Finding]:
    """For the repository in the working directory."""
    report, sources = Report(), Sources()
    synced: set[str] = set()
    for name in environments:
        clusters = Collector(report)
        clusters.add(f"clusters/{name}", named=False)
        roots = [root for each in clusters.objects for root in _built_by(each, sources, report)]
        inputs = {file for root in roots for file in root.inputs}
        synced |= inputs | {file for root in roots for each in root.tree for file in each.generator_files}
        if not any(os.path.realpath(root.folder) == os.path.realpath(f"{JOBS}/{name}") for root in roots):
            report.findings.append(_not_synced(f"{JOBS}/{name}", f"no sync in clusters/{name} builds this folder"))
        if os.path.realpath(file := f"{GENERATED}/{namespaces_file(name)}") not in inputs:
            fix = f"add its folder to `resources` in operator/{name}/kustomization.yaml"
            report.findings.append(_not_synced(file, f"no sync in clusters/{name} creates these namespaces; {fix}"))
    # What is wrong with a sync is the cause of the rest.
    return report.findings or list(_unsynced_jobs(synced))


def _built_by(sync: Document, sources: Sources, report: Report) -> Iterator[Kustomization]:
    """The kustomization that an Application or a Flux Kustomization builds, if that is in this repository."""
    group, kind = str(sync.get(("apiVersion",))).partition("/")[0], str(sync.get(("kind",)))
    source, settings = _SYNCS.get((group, kind), ((), ()))
    folder = sync.get((*source, "path"))
    if not source or not isinstance(folder, str):
        return
    folder = os.path.normpath(folder.lstrip("/"))
    if Path(folder).parts[:1] not in ((JOBS,), ("operator",)):
        return

    def refuse(key: str, message: str) -> None:
        line = sync.line_of((*source, key))
        report.findings.append(Finding(sync.source, line, "error", Rule.NOT_SYNCED, message, display_name(sync.data)))

    if (root := sources.kustomization(folder)) is None:
        refuse("path", f"{folder} has no kustomization.yaml; add one that lists what to sync")
        return
    for key in settings:
        if sync.get((*source, key)) is not None and (key == "directory" or Path(folder).parts[0] == JOBS):
            refuse(key, f"with `{key}`, what is synced is not what {root.file} builds; remove it, and edit that file")
    try:
        require_buildable(root, root_only=kind == "Application")
    except DocumentError as error:
        report.findings += failure_findings(root, sources, error)
    yield root


def _unsynced_jobs(synced: set[str]) -> Iterator[Finding]:
    report = Report()
    # Each file as it is written, whatever would build it.
    written = Collector(report, exclude=KUSTOMIZATIONS, wants_other_kinds=False)
    for file in files_under(JOBS, lambda error: report.findings.append(_not_synced(error.filename, str(error)))):
        if os.path.realpath(file) not in synced:
            written.add(file, named=False)
    yield from report.findings
    for document in written.objects:
        if identify(document.data)[0] is not None:
            message = f"no sync includes it; {_how_to_include(document.source, synced)}"
            yield Finding(
                document.source, document.line_of(), "error", Rule.NOT_SYNCED, message, display_name(document.data)
            )


def _how_to_include(file: str, synced: set[str]) -> str:
    entry = Path(file)
    for folder in Path(file).parents:
        if kustomization := kustomization_in(folder):
            if os.path.realpath(kustomization) in synced:
                return f"add {entry.relative_to(folder)} to `resources` in {kustomization}"
            entry = folder
    return f"move it into {JOBS}/ENVIRONMENT, and add it to `resources` in the kustomization there"


def _not_synced(file: str, message: str) -> Finding:
    return Finding(file, 1, "error", Rule.NOT_SYNCED, message)
