"""A side that is read from files, as `lint` reads them."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sparkwright.documents import Document
from sparkwright.errors import InputError
from sparkwright.lint.collecting import Collector
from sparkwright.lint.findings import Finding, Report, Rule
from sparkwright.lint.identity import identify
from sparkwright.lint.metadata import as_stored
from sparkwright.lint.operator import DEFAULT_NAMESPACE, Operator
from sparkwright.lint.values_files import bases_of
from sparkwright.live.installs import Install, installs_in
from sparkwright.plan.state import UNKNOWN_OPERATOR, Entry, Environment, Key, State
from sparkwright.text import some
from sparkwright.values.loading import read_values_files, values_from
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import APPLICATION, Kind

RBAC_KINDS = ("Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding")
CONFIG_KINDS = ("ConfigMap", "Secret")


def read_files(
    path: str | None, values: Sequence[str], namespace: str | None, *, otherwise: list[Environment] | None = None
) -> State:
    """`path` is None for a side with no files. Unusable values raise InputError, unless `otherwise` stands in."""
    report, namespace = Report(), namespace or DEFAULT_NAMESPACE
    collector = Collector(report)
    if path is not None:
        collector.add(path, named=True)
    state = State()
    top = Path(path or ".")

    def folder_of(document: Document) -> tuple[str, ...]:
        return Path(os.path.relpath(collector.folder_of(document) or ".", top)).parts if top.is_dir() else ()

    try:
        state.environments = _of_values(state, collector, values, top) or _of_rendered_trees(collector, top)
    except InputError as error:
        if otherwise is None:
            raise
        state.environments = otherwise
        state.errors.append(str(error))
    config: dict[Key, dict[tuple[str, ...], Json]] = defaultdict(dict)
    for document in collector.objects:
        kind, misnamed = identify(document.data)
        key = Key.of(document.data, namespace)
        if kind is not None:
            report.findings += (Finding.of_ambiguity(error, in_manifest=True) for error in document.ambiguities)
            folder = folder_of(document)
            environment = _environment_of(state, kind, key, folder)
            state.entries.append(
                Entry(kind, key, _stored(document.data, kind, namespace), environment, document, folder)
            )
        elif key.kind in CONFIG_KINDS:
            config[key][folder_of(document)] = document.data
        else:
            report.findings += (Finding.of_problem(problem, Rule.KIND, document) for problem in misnamed)
    for document in collector.values:
        report.findings += (Finding.of_ambiguity(error, in_manifest=False) for error in document.ambiguities)
    state.config, state.entries = config, _without_duplicates(state.entries, state.errors)
    for finding in report.findings:
        told = state.errors if finding.severity == "error" else state.notes
        told.append(f"{finding.file}:{finding.line}: {finding.text}")
    for reason in dict.fromkeys(report.skipped.values()):
        files = some(file for file, why in report.skipped.items() if why == reason)
        state.notes.append(f"Not planned: {files}: {reason}")
    return state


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


def _of_values(state: State, collector: Collector, files: Sequence[str], top: Path) -> list[Environment]:
    """With `-f` there is one environment. Without it, each values file is one, unless it is only others' base."""
    found = collector.values
    if files or not top.is_dir():
        given = read_values_files(files)
        if top.is_dir() and (unused := [each.source for each in found if not _is_among(each.source, files)]):
            state.notes.append(f"Not planned, since -f gives the values: {some(dict.fromkeys(unused))}")
        documents = given if top.is_dir() else [*given, *found]
        return [_environment(documents, Path(documents[-1].source).name)] if documents else []
    stacks = [[*bases_of(document, found), document] for document in found]
    bases = {id(base) for stack in stacks for base in stack[:-1]}
    if not collector.sees_all_values:
        state.notes.append(
            "A release takes more values from elsewhere, which this plan does not see; give them with -f"
        )
    return _named(
        [_environment(stack, os.path.relpath(stack[-1].source, top)) for stack in stacks if id(stack[-1]) not in bases]
    )


def _is_among(file: str, others: Sequence[str]) -> bool:
    return os.path.realpath(file) in map(os.path.realpath, others)


def _environment(documents: Sequence[Document], source: str) -> Environment:
    values = values_from(documents)
    return Environment(source, Operator.of(values), values)


def _of_rendered_trees(collector: Collector, top: Path) -> list[Environment]:
    by_folder: dict[str, list[Json]] = defaultdict(list)
    for document in collector.objects:
        if document.data.get("kind") in ("Deployment", *RBAC_KINDS):
            by_folder[collector.folder_of(document)].append(document.data)
    return _named(
        [
            environment_of(install, objects, os.path.relpath(folder or ".", top) if top.is_dir() else top.name)
            for folder, objects in by_folder.items()
            for obj in objects
            if obj["kind"] == "Deployment" and _is_ours(obj)
            for install in installs_in(obj)
            if install.is_ours
        ]
    )


def _is_ours(deployment: Json) -> bool:
    """Any other may be malformed, which is not ours to tell."""
    return "--settings=" in str(deployment.get("spec"))


def environment_of(install: Install, objects: Sequence[Json], source: str) -> Environment:
    """`objects` hold its RBAC."""
    assert install.options is not None
    namespaces = frozenset(install.listed) if install.listed and not install.selector else None
    operator = Operator(install.options.settings, namespaces, frozenset(kind.controller for kind in install.kinds))
    return Environment(
        source, operator, found=[install.deployment, *(obj for obj in objects if obj["kind"] in RBAC_KINDS)]
    )


def _named(environments: list[Environment]) -> list[Environment]:
    """Each by the last part of its path that no other has: `prod`, of values-prod.yaml or of prod/release.yaml."""
    if len(environments) < 2:
        return environments
    parts = [[Path(part).stem.removeprefix("values-") for part in Path(each.source).parts] for each in environments]
    counts = Counter(part for own in parts for part in set(own))
    return [
        replace(environment, name=next((part for part in reversed(own) if counts[part] == 1), ""))
        for environment, own in zip(environments, parts, strict=True)
    ]


def _environment_of(state: State, kind: Kind, key: Key, folder: tuple[str, ...]) -> Environment:
    if named := [each for each in state.environments if each.name in folder]:
        return named[0]
    serving = [each for each in state.environments if each.serves(kind, key.namespace)]
    if len(serving) > 1:
        note = f"Jobs in a folder that is named for no environment are planned with {serving[0].source}; choose with -f"
        state.notes.append(note)
    return next(iter(serving or state.environments), UNKNOWN_OPERATOR)
