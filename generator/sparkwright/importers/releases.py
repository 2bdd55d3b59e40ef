"""Where a Flux HelmRelease or an Argo CD Application installs the old operator's chart, and with what."""

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from sparkwright.documents import Document
from sparkwright.importers.chart_keys import are_an_old_charts, keys_of
from sparkwright.importers.charts import APACHE_CHART, KUBEFLOW_CHART, OLD_CHARTS, Chart
from sparkwright.importers.source import children
from sparkwright.lint.layout import OUR_CHART
from sparkwright_sidecar import __version__
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import FieldPath

_HELM_RELEASE = ("helm.toolkit.fluxcd.io", "HelmRelease")
_ARGO_SPECS = {
    ("argoproj.io", "Application"): ("spec",),
    ("argoproj.io", "ApplicationSet"): ("spec", "template", "spec"),
}
_OLD_CHART = re.compile(rf"(?:^|(?<=/))({'|'.join(OLD_CHARTS)})(?:-chart|/(?:chart|helm))?/?$")
_LAST_NAME = re.compile(r"[^/]*/?$")
_PREFIXES = tuple(f"{name}." for name in OLD_CHARTS)
_MAJOR_VERSION = re.compile(r"[=^~v]*([12])(?:\.[^|]*)?")
_FLUX_VARIABLE, _GO_TEMPLATE = re.compile(r"\$\{\w.*\}"), re.compile(r"\{\{.*\}\}")
_LONGEST_NAME = 53
_CRDS_ARE_TEMPLATES = "does not hold back the new chart's CRDs; set the value crds.install to false for that"


@dataclass
class Release:
    """Paths are those of the object."""

    # Where it names the chart.
    at: FieldPath
    chart: Chart | None
    name: str
    # The mapping that holds the values, and the keys that may, of which the first that is set counts.
    holder: FieldPath
    keys: tuple[str, ...]
    templates: re.Pattern[str] | None
    # What makes it install our chart, and what is left for the user to do about that.
    edits: dict[FieldPath, str] = field(default_factory=dict)
    advice: str = ""
    parameters: FieldPath | None = None
    # Values that are kept in other files or objects.
    elsewhere: list[FieldPath] = field(default_factory=list)
    remarks: dict[FieldPath, str] = field(default_factory=dict)
    is_patch: bool = False
    # The chart's name, folder or address. For a patch, the object's name.
    chart_name: str = ""


def is_release(document: Document) -> bool:
    """Of any chart."""
    return _kind(document) in (_HELM_RELEASE, *_ARGO_SPECS)


def old_releases(document: Document, neighbours: Sequence[Document]) -> list[Release]:
    """Told by the chart's name, or else by the keys of the values."""
    return [
        release
        for release in _releases(document, neighbours)
        if _OLD_CHART.search(release.chart_name) or are_an_old_charts(_keys(document, release), release.chart_name)
    ]


def foreign_releases(document: Document, neighbours: Sequence[Document]) -> list[Release]:
    """Of any chart but ours, and so what --from may mean."""
    return [release for release in _releases(document, neighbours) if OUR_CHART not in release.chart_name]


def stored_values(obj: Json) -> Iterator[FieldPath]:
    """The entries of a ConfigMap or Secret that hold an old chart's values, as for Flux's valuesFrom."""
    name = str(dict(children(obj.get("metadata"))).get("name"))
    for part in ("data", "stringData") if obj.get("kind") in ("ConfigMap", "Secret") else ():
        for key, stored in children(obj.get(part)):
            text = str(stored)
            if (obj["kind"], part) == ("Secret", "data"):
                with suppress(ValueError):
                    text = base64.b64decode(text).decode()
            if _nests_an_old_chart(text) or are_an_old_charts(keys_of(text), name):
                yield part, key


def mentions_of_an_old_chart(value: Any, path: FieldPath = ()) -> Iterator[FieldPath]:
    """In an object that has no old release: a parent chart's values, a generator's element, another tool's release."""
    for step, child in children(value):
        names_it = step == "chart" or (step == "name" and path[-2:-1] in (("helmCharts",), ("dependencies",)))
        nests_it = step in ("values", "valuesObject") and _nests_an_old_chart(child)
        nests_it |= step in ("values", "valuesObject", "valuesInline") and are_an_old_charts(keys_of(child))
        nests_it |= step == "name" and "parameters" in path and str(child).startswith(_PREFIXES)
        if nests_it or (names_it and isinstance(child, str) and _OLD_CHART.search(child)):
            yield (*path, step)
        elif step != "status":
            yield from mentions_of_an_old_chart(child, (*path, step))


def _keys(document: Document, release: Release) -> Iterator[str]:
    for key in release.keys:
        yield from keys_of(document.get((*release.holder, key)))
    yield from (_text(document, (*each, "name")) for each in _items(document, release.parameters or ("",)))
    yield from (_text(document, (*each, "targetPath")) for each in release.elsewhere)


def _releases(document: Document, neighbours: Sequence[Document]) -> list[Release]:
    if _kind(document) == _HELM_RELEASE:
        found = [_of_flux(document, neighbours)]
    else:
        spec = _ARGO_SPECS.get(_kind(document))
        sources = [(*spec, "source"), *_items(document, (*spec, "sources"))] if spec else []
        found = [release for source in sources for release in _of_argo_cd(document, spec or (), source)]
    return [release for release in found if not _is_of_a_parent_chart(document, release)]


def _of_flux(document: Document, neighbours: Sequence[Document]) -> Release:
    template, reference = ("spec", "chart", "spec"), ("spec", "chartRef", "name")
    name = _text(document, ("spec", "releaseName")) or "-".join(
        filter(None, (_text(document, ("spec", "targetNamespace")), _text(document, ("metadata", "name"))))
    )
    if len(name) > _LONGEST_NAME and not _FLUX_VARIABLE.search(name):
        name = f"{name[:40]}-{hashlib.sha256(name.encode()).hexdigest()[:12]}"
    release = Release((*template, "chart"), None, name, ("spec",), ("values",), _FLUX_VARIABLE)
    if chart := _text(document, release.at):
        in_git = document.get((*template, "sourceRef", "kind")) in ("GitRepository", "Bucket")
        _repoint(document, release, (*template, "version"), "sourceRef", in_git=in_git)
    elif source := _text(document, reference):
        kind = document.get(("spec", "chartRef", "kind"))
        chart, version = _chart_in(neighbours, kind, source) or (source, "")
        release.at, release.chart, release.edits = reference, _chart(chart, version), {reference: OUR_CHART}
        release.advice = f"add the {kind} {OUR_CHART}, for your copy of that chart"
    else:
        chart, release.at, release.is_patch = _text(document, ("metadata", "name")), ("metadata", "name"), True
        release.chart = _chart(chart, _text(document, (*template, "version")))
        if _text(document, (*template, "version")):
            release.edits[*template, "version"] = __version__
    release.chart_name = chart
    release.elsewhere = [*_items(document, ("spec", "valuesFrom")), *_items(document, (*template, "valuesFiles"))]
    if document.get((*template, "valuesFile")):
        release.elsewhere.append((*template, "valuesFile"))
    if document.get(("spec", "postRenderers")):
        release.remarks["spec", "postRenderers"] = "was written for the old chart's objects, which had other names"
    if document.get(("spec", "install", "crds")) == "Skip":
        release.remarks["spec", "install", "crds"] = _CRDS_ARE_TEMPLATES
    return release


def _of_argo_cd(document: Document, spec: FieldPath, source: FieldPath) -> Iterator[Release]:
    helm = (*source, "helm")
    at = (*source, "chart" if document.get((*source, "chart")) else "path")
    # An OCI source names the chart in its address.
    if _text(document, at) == "." and _text(document, (*source, "repoURL")).startswith("oci://"):
        at = (*source, "repoURL")
    in_git = at[-1] == "path"
    # A folder of that name may as well hold plain manifests.
    is_chart = not in_git or document.get(helm) is not None or _text(document, at).rstrip("/").endswith("-chart")
    if not is_chart:
        return
    name = _text(document, (*helm, "releaseName")) or _text(document, (*spec[:-1], "metadata", "name"))
    is_set = len(spec) > 1
    release = Release(at, None, name, helm, ("valuesObject", "values"), _GO_TEMPLATE if is_set else None)
    if _text(document, at):
        _repoint(document, release, (*source, "targetRevision"), "repoURL", in_git=in_git)
    else:
        release.at, release.is_patch = ("metadata", "name"), True
    release.chart_name = _text(document, release.at)
    release.parameters = (*helm, "parameters")
    release.elsewhere = [*_items(document, (*helm, "valueFiles")), *_items(document, (*helm, "fileParameters"))]
    if is_set:
        release.elsewhere += _overrides(document)
    if document.get((*helm, "skipCrds")):
        release.remarks[*helm, "skipCrds"] = _CRDS_ARE_TEMPLATES
    yield release


def _repoint(document: Document, release: Release, version: FieldPath, source: str, *, in_git: bool) -> None:
    """Left as it was, the old chart would take the new values without a word, and fall back to its defaults."""
    old = _text(document, release.at)
    name = _OLD_CHART if _OLD_CHART.search(old) else _LAST_NAME
    new = release.edits[release.at] = name.sub(OUR_CHART, old, count=1)
    # A revision of Git is the repository's, and not the chart's.
    release.chart = _chart(old, "" if in_git else _text(document, version))
    if in_git:
        release.advice = f"commit `sparkwright render --format helm -o {new}` where {source} points"
        return
    release.advice = f"point {source} to where you publish that chart"
    if _text(document, version):
        release.edits[version] = __version__


def _chart(name: str, version: str) -> Chart | None:
    named, major = _OLD_CHART.search(name), _MAJOR_VERSION.fullmatch(version)
    if named and named[1] == APACHE_CHART:
        return "apache"
    if named and named[1] == KUBEFLOW_CHART and major:
        return "kubeflow-v1" if major[1] == "1" else "kubeflow-v2"
    return None


def _chart_in(neighbours: Sequence[Document], kind: Any, name: str) -> tuple[str, str] | None:
    """The chart and version of the OCIRepository or HelmChart that a chartRef names."""
    for each in neighbours:
        if (each.get(("kind",)), each.get(("metadata", "name"))) == (kind, name):
            versions = (_text(each, ("spec", *path)) for path in (("ref", "semver"), ("ref", "tag"), ("version",)))
            return _text(each, ("spec", "url")) or _text(each, ("spec", "chart")), next(filter(None, versions), "")
    return None


def _is_of_a_parent_chart(document: Document, release: Release) -> bool:
    names = [_text(document, (*each, "name")) for each in _items(document, release.parameters or ("",))]
    return any(name.startswith(_PREFIXES) for name in names) or any(
        _nests_an_old_chart(document.get((*release.holder, key))) for key in release.keys
    )


def _nests_an_old_chart(values: Any) -> bool:
    if isinstance(values, str):
        return any(line.startswith(tuple(f"{name}:" for name in OLD_CHARTS)) for line in values.split("\n"))
    return isinstance(values, dict) and any(isinstance(values.get(name), dict) for name in OLD_CHARTS)


def _overrides(document: Document) -> list[FieldPath]:
    """The parts of an ApplicationSet that change its template's Helm settings."""
    paths: list[FieldPath] = [("spec", "templatePatch")]
    for generator in _items(document, ("spec", "generators")):
        paths += [(*generator, kind, "template") for kind, _ in children(document.get(generator))]
    return [path for path in paths if "helm" in str(document.get(path))]


def _kind(document: Document) -> tuple[str, str]:
    return _text(document, ("apiVersion",)).partition("/")[0], _text(document, ("kind",))


def _text(document: Document, path: FieldPath) -> str:
    return "" if document.get(path) is None else document.text_of(path) or ""


def _items(document: Document, path: FieldPath) -> list[FieldPath]:
    items = document.get(path)
    return [(*path, index) for index in range(len(items) if isinstance(items, list) else 0)]
