"""A side that is read from files, as `lint` reads them."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sparkwright.documents import Document
from sparkwright.errors import InputError
from sparkwright.lint.collecting import Collector
from sparkwright.lint.findings import Finding, Report, Rule
from sparkwright.lint.identity import identify
from sparkwright.lint.metadata import as_stored
from sparkwright.lint.operator import DEFAULT_NAMESPACE
from sparkwright.plan.environments import environments_in
from sparkwright.plan.masking import without_secrets
from sparkwright.plan.side import Entry, Environment, Key, Side
from sparkwright.text import some
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import APPLICATION, Kind

_CONFIG_KINDS = ("ConfigMap", "Secret")


def read_files(
    path: str | None, values: Sequence[str], namespace: str | None, *, otherwise: list[Environment] | None = None
) -> Side:
    """`path` is None for a side with no files. Unusable values raise InputError, unless `otherwise` stands in."""
    report, namespace = Report(), namespace or DEFAULT_NAMESPACE
    collector = Collector(report)
    if path is not None:
        collector.add(path, named=True)
    side = Side()
    top = Path(path or ".")

    def folder_of(document: Document) -> tuple[str, ...]:
        return Path(os.path.relpath(collector.folder_of(document) or ".", top)).parts if top.is_dir() else ()

    try:
        side.environments = environments_in(collector, values, top, side.notes)
    except InputError as error:
        if otherwise is None:
            raise
        side.environments = otherwise
        side.errors.append(str(error))
    config: dict[Key, dict[tuple[str, ...], Json]] = defaultdict(dict)
    for document in collector.objects:
        kind, misnamed = identify(document.data)
        key = Key.of(document.data, namespace)
        if kind is not None:
            report.findings += (Finding.of_ambiguity(error, in_manifest=True) for error in document.ambiguities)
            folder = folder_of(document)
            environment = _environment_of(side, kind, key, folder)
            side.entries.append(
                Entry(kind, key, _stored(document.data, kind, namespace), environment, document, folder)
            )
        elif key.kind == "Namespace":
            side.namespaces[key.name] = document.data
        elif key.kind in _CONFIG_KINDS:
            config[key][folder_of(document)] = document.data
        else:
            report.findings += (Finding.of_problem(problem, Rule.KIND, document) for problem in misnamed)
    for document in collector.values:
        report.findings += (Finding.of_ambiguity(error, in_manifest=False) for error in document.ambiguities)
    side.config, side.entries = config, _without_duplicates(side.entries, side.errors)
    _tell(report, side)
    return side


def _tell(report: Report, side: Side) -> None:
    for finding in report.findings:
        text = f"{finding.file}:{finding.line}: {finding.text}"
        if finding.severity == "error":
            side.errors.append(without_secrets(text))
        else:
            side.notes.append(text)
    for reason in dict.fromkeys(report.skipped.values()):
        files = some(file for file, why in report.skipped.items() if why == reason)
        side.notes.append(f"Not planned: {files}: {reason}")


def _without_duplicates(entries: Sequence[Entry], errors: list[str]) -> list[Entry]:
    """Kustomize and Flux refuse a folder that holds an object twice. Elsewhere the last wins."""
    last: dict[object, Entry] = {}
    for entry in entries:
        identity = id(entry) if entry.has_generated_name else (entry.key, entry.folder)
        if identity in last:
            errors.append(f"{entry.source}: {entry.key} is also defined at {last[identity].source}; remove one")
        last[identity] = entry
    return list(last.values())


def _stored(obj: Json, kind: Kind, namespace: str) -> Json:
    stored = {**as_stored(obj, namespace), "apiVersion": kind.api_version, "spec": _without_nulls(obj.get("spec"))}
    if kind is APPLICATION and isinstance(stored["spec"], dict):
        stored["spec"].setdefault("mode", "cluster")  # The only default in our CRDs' specs.
    return stored


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value


def _environment_of(side: Side, kind: Kind, key: Key, folder: tuple[str, ...]) -> Environment:
    if named := [each for each in side.environments if each.name in folder]:
        return named[0]
    chosen = side.environment_for(kind, key.namespace)
    if any(each is not chosen and each.serves(kind, key.namespace) for each in side.environments):
        note = f"Jobs in a folder that is named for no environment are planned with {chosen.source}; choose with -f"
        side.notes.append(note)
    return chosen
