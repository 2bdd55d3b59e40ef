"""One run of the linter, from paths to a report."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from sparkwright.documents import Document, source_name
from sparkwright.documents.templates import TAG
from sparkwright.lint import values_files
from sparkwright.lint.collecting import Collector
from sparkwright.lint.findings import Finding, Report, Rule
from sparkwright.lint.history_servers import Servers
from sparkwright.lint.identity import identify
from sparkwright.lint.kubeflow import kubeflow_notes
from sparkwright.lint.kustomize.built import BuiltDocument
from sparkwright.lint.kustomize.rewrites import Names, as_built, check_rewrites
from sparkwright.lint.manifest import check_manifest, display_name
from sparkwright.lint.metadata import written_name
from sparkwright.lint.neighbours import Neighbours
from sparkwright.lint.operator import Operator
from sparkwright.lint.templates import allow_for_templates
from sparkwright.lint.unquoted_scalars import as_written, find_respelt
from sparkwright.lint.versions import version_notes
from sparkwright.values.loading import read_values_files, values_from
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import CLUSTER, CONNECT, HISTORY, Kind
from sparkwright_sidecar.api.problems import Problem
from sparkwright_sidecar.spark.application.raw_spec import mapping


def lint(
    paths: Sequence[str | Path],
    *,
    values: Sequence[str | Path] = (),
    namespace: str | None = None,
    exclude: Sequence[str] = (),
    ignore: Sequence[str] = (),
    skip_unrelated: bool = False,
) -> Report:
    """Check files, folders or `-`. The options are those of `sparkwright lint`; bad `values` raise InputError."""
    report = Report()
    given = read_values_files(values)
    operator = Operator.of(values_from(given)) if values else Operator()
    collector = Collector(report, exclude, wants_other_kinds=False, wants_templates=True)
    collector.add(*dict.fromkeys(map(str, paths)), named=not skip_unrelated)
    report.values_files = len({document.source for document in collector.values})
    for document in collector.values:
        bases = [*given, *values_files.bases_of(document, collector.values)]
        report.findings += _locate(values_files.check_values_file(document, bases), document)
    if not values:
        operator = values_files.operator_of(collector.values, complete=collector.sees_all_values)

    check_objects(collector, operator, namespace, compare_with_kubeflow=Rule.KUBEFLOW not in ignore)
    if not (report.manifests or report.values_files or report.findings or skip_unrelated):
        message = (
            "holds no Spark manifest and no values, so nothing was checked; "
            "check the path, or pass --ignore nothing-checked if it may be empty"
        )
        report.findings += (
            Finding(source_name(str(path)), 1, "warning", Rule.NOTHING_CHECKED, message) for path in paths
        )

    report.settle(ignore)
    return report


def check_objects(
    collector: Collector, operator: Operator, namespace: str | None, *, compare_with_kubeflow: bool = False
) -> None:
    """Adds to the collector's report."""
    report = collector.report
    names = {root: Names(documents) for root, documents in collector.builds.items()}
    first_by_identity: dict[tuple[object, ...], Document] = {}
    builds_by_finding: dict[Finding, list[str]] = defaultdict(list)
    documents, servers, clusters = (*collector.objects, *collector.left_out), Servers(namespace), Neighbours(namespace)
    for document in documents:
        if document.data.get("kind") == HISTORY.name and identify(document.data)[0]:
            servers.add(document.data, collector.folder_of(document))
        elif document.data.get("kind") == CLUSTER.name and identify(document.data)[0]:
            clusters.add(document.data, collector.folder_of(document))
    for document in documents:
        kind, in_git = identify(document.data)[0], document.source in collector.versioned
        server = servers.find(document.data, kind, operator, collector.folder_of(document)) if kind else None
        runs_on = mapping(document.data.get("spec")).get("clusterName") if kind is CONNECT else None
        cluster = clusters.named_by(document.data, runs_on, collector.folder_of(document))
        _, findings = check_document(
            document, operator, namespace, in_git=in_git, history_server=server, its_cluster=cluster
        )
        misspelt = list(servers.check_name(document.data, kind)) if kind else []
        if isinstance(document, BuiltDocument):
            for problem in check_rewrites(document, kind, names[document.origin.root]) if kind else ():
                findings.append(_finding(problem, Rule.KUSTOMIZE, document, display_name(document.data)))
                misspelt = [each for each in misspelt if each.path != problem.path]
        findings += (_finding(each, Rule.UNWATCHED, document, display_name(document.data)) for each in misspelt)
        if isinstance(document, BuiltDocument):
            for finding in findings:
                builds_by_finding[finding].append(document.origin.root.folder)
        else:
            # Only here: nothing renders a template after Kustomize has built it.
            report.findings += allow_for_templates(document, findings)
        if kind is None:
            report.passed_over += not findings
            continue
        report.manifests += 1
        report.notes.update(version_notes(document.data, kind, operator.settings))
        report.notes.update(kubeflow_notes(document.data, kind) if compare_with_kubeflow else ())
        report.notes.update(operator.namespace_notes(written_name(document.data, "namespace") or namespace))
        report.findings += _check_duplicate(document, collector.folder_of(document), first_by_identity, namespace)
    report.findings += (_naming_builds(*pair) for pair in builds_by_finding.items())
    checked = set()
    for each in collector.unbuilt:
        kind, findings = check_document(each.document, operator, namespace, in_git=True)
        report.findings += filter(each.stands, findings)
        checked |= {each.document.where} if kind else set()
    report.manifests += len(checked)


def check_document(
    document: Document,
    operator: Operator,
    namespace: str | None,
    *,
    in_git: bool = False,
    history_server: Json | None = None,
    its_cluster: Json | None = None,
) -> tuple[Kind | None, list[Finding]]:
    """The findings of one Kubernetes object, and its kind if that is one of ours."""
    kind, misnamed = identify(document.data)
    name = display_name(document.data)
    findings = [_finding(problem, Rule.KIND, document, name) for problem in misnamed]
    if kind is not None:
        problems = check_manifest(
            document.data,
            kind,
            operator,
            namespace=namespace,
            in_git=in_git,
            history_server=history_server,
            its_cluster=its_cluster,
        )
        findings += _locate(problems, document, name)
    return kind, findings


def _locate(problems: Iterable[tuple[Rule, Problem]], document: Document, name: str = "") -> list[Finding]:
    found = [(rule, as_written(problem, document)) for rule, problem in problems]
    found += ((Rule.UNQUOTED, problem) for problem in find_respelt(document, {problem.path for _, problem in found}))
    return [
        *(Finding.of_ambiguity(error, in_manifest=bool(name)) for error in document.ambiguities),
        *(_finding(problem, rule, document, name) for rule, problem in found),
    ]


def _finding(problem: Problem, rule: Rule, document: Document, name: str) -> Finding:
    if not isinstance(document, BuiltDocument):
        return Finding.of_problem(problem, rule, document, name)
    writer = document.writer_of(problem.path)
    finding = Finding.of_problem(as_built(problem, document), rule, document, name)
    return replace(finding, file=writer.source, line=writer.line_of())


def _naming_builds(finding: Finding, folders: list[str]) -> Finding:
    """A base may be wrong in some overlays only. It is told once, with those."""
    if all(Path(finding.file).is_relative_to(folder) for folder in folders):
        return finding
    return replace(finding, message=f"{finding.message} (as built by {', '.join(dict.fromkeys(folders))})")


def _check_duplicate(
    document: Document, folder: str, first_by_identity: dict[tuple[object, ...], Document], namespace: str | None
) -> Iterator[Finding]:
    """Only within a folder: two folders are often two environments that hold the same job."""
    obj = document.data
    name = written_name(obj, "name")
    identity = (folder, obj["kind"], written_name(obj, "namespace") or namespace, name)
    first = first_by_identity.setdefault(identity, document)
    if name is not None and not TAG.search(f"{identity}") and first is not document:
        message = (
            f"is also defined at {first.source}:{first.line_of(('metadata', 'name'))}, "
            "and the one applied last replaces the other; rename or remove one"
        )
        problem = Problem(("metadata", "name"), message, "error" if first.source == document.source else "warning")
        yield _finding(problem, Rule.DUPLICATE, document, display_name(obj))
