"""One run of the linter, from paths to a report."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from sparkwright.documents import Document
from sparkwright.documents.templates import TAG
from sparkwright.lint import values_files
from sparkwright.lint.collecting import Collector
from sparkwright.lint.findings import Finding, Report, Rule
from sparkwright.lint.identity import identify
from sparkwright.lint.kubeflow import kubeflow_notes
from sparkwright.lint.manifest import check_manifest, display_name
from sparkwright.lint.metadata import written_name
from sparkwright.lint.operator import Operator
from sparkwright.lint.templates import allow_for_templates
from sparkwright.lint.unquoted_scalars import as_written, find_respelt
from sparkwright.lint.versions import version_notes
from sparkwright.values.loading import read_values_files, values_from
from sparkwright_sidecar.api.kinds import Kind
from sparkwright_sidecar.api.problems import Problem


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
    for path in dict.fromkeys(map(str, paths)):
        collector.add(path, named=not skip_unrelated)
    report.values_files = len({document.source for document in collector.values})
    for document in collector.values:
        bases = [*given, *values_files.bases_of(document, collector.values)]
        report.findings += _locate(values_files.check_values_file(document, bases), document)
    if not values:
        operator = values_files.operator_of(collector.values, complete=collector.sees_all_values)

    first_by_identity: dict[tuple[object, ...], Document] = {}
    for document in (*collector.objects, *collector.left_out):
        kind, findings = check_document(document, operator, namespace, in_git=document.source in collector.versioned)
        report.findings += allow_for_templates(document, findings)
        if kind is None:
            report.passed_over += not findings
            continue
        report.manifests += 1
        report.notes.update(version_notes(document.data, kind, operator.settings), kubeflow_notes(document.data, kind))
        report.notes.update(operator.namespace_notes(written_name(document.data, "namespace") or namespace))
        report.findings += _check_duplicate(document, collector.folder_of(document), first_by_identity, namespace)

    kept = (finding for finding in report.findings if not (finding.rule in ignore and finding.can_be_ignored))
    report.findings = sorted(dict.fromkeys(kept), key=lambda finding: (finding.file, finding.line))
    return report


def check_document(
    document: Document, operator: Operator, namespace: str | None, *, in_git: bool = False
) -> tuple[Kind | None, list[Finding]]:
    """The findings of one Kubernetes object, and its kind if that is one of ours."""
    kind, misnamed = identify(document.data)
    name = display_name(document.data)
    findings = [Finding.of_problem(problem, Rule.KIND, document, name) for problem in misnamed]
    if kind is not None:
        problems = check_manifest(document.data, kind, operator, namespace=namespace, in_git=in_git)
        findings += _locate(problems, document, name)
    return kind, findings


def _locate(problems: Iterable[tuple[Rule, Problem]], document: Document, name: str = "") -> list[Finding]:
    found = [(rule, as_written(problem, document)) for rule, problem in problems]
    found += ((Rule.UNQUOTED, problem) for problem in find_respelt(document, {problem.path for _, problem in found}))
    return [
        *(Finding.of_ambiguity(error, in_manifest=bool(name)) for error in document.ambiguities),
        *(Finding.of_problem(problem, rule, document, name) for rule, problem in found),
    ]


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
        yield Finding.of_problem(problem, Rule.DUPLICATE, document, display_name(obj))
