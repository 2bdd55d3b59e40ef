"""The operators that files describe: by their values, or else by a rendered tree."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sparkwright.documents import Document
from sparkwright.errors import InputError
from sparkwright.lint.collecting import Collector
from sparkwright.lint.operator import Operator
from sparkwright.lint.releases import embedded_values
from sparkwright.lint.values_files import bases_of
from sparkwright.live.installs import Install, installs_in
from sparkwright.live.objects import part
from sparkwright.plan.masking import without_secrets
from sparkwright.plan.rights import RBAC_KINDS, rights_of
from sparkwright.plan.side import Environment
from sparkwright.render.manifests import is_console
from sparkwright.text import some
from sparkwright.values.loading import read_values_files, values_from
from sparkwright_sidecar.api.base import Json

RELEASE_LABEL = "app.kubernetes.io/instance"

_CHART_VERSIONS = (("spec", "chart", "spec", "version"), ("spec", "source", "targetRevision"))


def environments_in(collector: Collector, files: Sequence[str], top: Path, notes: list[str]) -> list[Environment]:
    """`files` are those of `-f`. Raises InputError."""
    try:
        return _named(_of_values(collector, files, top, notes) or _of_rendered_trees(collector, top))
    except InputError as error:
        raise InputError(without_secrets(str(error))) from None


def environment_of(install: Install, others: Sequence[Json], source: str) -> Environment:
    assert install.options is not None
    namespaces = frozenset(install.listed) if install.listed and not install.selector else None
    operator = Operator(install.options.settings, namespaces, frozenset(kind.controller for kind in install.kinds))
    return Environment(source, operator, found=[install.deployment, *others])


def consoles_beside(operator: Json, of_release: Sequence[Json]) -> list[Json]:
    """Releases of one name may lie in several namespaces."""
    return [
        obj
        for obj in of_release
        if obj["kind"] == "Deployment"
        and is_console(obj)
        and obj["metadata"].get("namespace") == operator["metadata"].get("namespace")
        and part(obj, "spec", "template")
    ]


def _of_values(collector: Collector, files: Sequence[str], top: Path, notes: list[str]) -> list[Environment]:
    """With `-f` there is one environment. Without it, each values file is one, unless it is only others' base."""
    found, given = collector.values, read_values_files(files)
    if not collector.sees_all_values and not files:
        notes.append("A release takes more values from elsewhere, which this plan does not see; give them with -f")
    if not top.is_dir():
        stacks = [[*given, *found]] if given or found else []
    elif files:
        stacks, real = [given] if given else [], set(map(os.path.realpath, files))
        if unused := [each.source for each in found if os.path.realpath(each.source) not in real]:
            notes.append(f"Not planned, since -f gives the values: {some(dict.fromkeys(unused))}")
    else:
        stacks = [[*bases_of(document, found), document] for document in found]
        bases = {id(base) for stack in stacks for base in stack[:-1]}
        stacks = [stack for stack in stacks if id(stack[-1]) not in bases]
    versions = {each.source: _chart_version(each) for each in collector.objects if any(embedded_values(each))}
    environments = []
    for stack in stacks:
        values, file = values_from(stack), stack[-1].source
        source = os.path.relpath(file, top) if top.is_dir() and not files else Path(file).name
        environments.append(Environment(source, Operator.of(values), values, chart_version=versions.get(file, "")))
    return environments


def _chart_version(release: Document) -> str:
    return next(filter(None, map(release.text_of, _CHART_VERSIONS)), "")


def _of_rendered_trees(collector: Collector, top: Path) -> list[Environment]:
    by_release: dict[tuple[str, str], list[Document]] = defaultdict(list)
    for document in collector.objects:
        if document.data.get("kind") in ("Deployment", *RBAC_KINDS):
            release = str(document.get(("metadata", "labels", RELEASE_LABEL)))
            by_release[collector.folder_of(document), release].append(document)
    return [
        environment
        for (folder, _), documents in by_release.items()
        for document in documents
        if document.data["kind"] == "Deployment" and "--settings=" in str(document.data)
        for environment in _of_deployment(document, documents, os.path.relpath(folder, top) if top.is_dir() else ".")
    ]


def _of_deployment(deployment: Document, beside: Sequence[Document], folder: str) -> list[Environment]:
    rbac = [each.data for each in beside if each.data["kind"] in RBAC_KINDS]
    try:
        rights_of([deployment.data, *rbac])
        installs = [install for install in installs_in(deployment.data) if install.is_ours]
        others = [*rbac, *consoles_beside(deployment.data, [each.data for each in beside])]
        return [environment_of(install, others, install.title if folder == "." else folder) for install in installs]
    except (AttributeError, KeyError, TypeError):
        raise InputError(
            f"{deployment.where}: this operator or one of its roles lacks a field; render it again"
        ) from None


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
