"""Values that are written inside a Flux HelmRelease or an Argo CD Application of our chart."""

from collections.abc import Iterator
from typing import Any

from sparkwright.documents import Document, DocumentError, parse_documents
from sparkwright.lint.layout import OUR_CHART
from sparkwright_sidecar.api.problems import FieldPath


def embedded_values(document: Document) -> Iterator[tuple[Document, bool]]:
    """Each block of values, and whether it is complete: a release may take more from elsewhere."""
    obj = document.data
    group = str(obj.get("apiVersion")).partition("/")[0]
    if (group, obj.get("kind")) == ("helm.toolkit.fluxcd.io", "HelmRelease"):
        chart = document.get(("spec", "chart", "spec", "chart")) or document.get(("spec", "chartRef", "name"))
        more = document.get(("spec", "valuesFrom")) or document.get(("spec", "chart", "spec", "valuesFiles"))
        yield from _block(document, chart, ("spec", "values"), complete=not more)
    elif (group, obj.get("kind")) == ("argoproj.io", "Application"):
        yield from _of_application(document, ("spec",))
    elif (group, obj.get("kind")) == ("argoproj.io", "ApplicationSet"):
        # What its generators fill in cannot be checked.
        blocks = _of_application(document, ("spec", "template", "spec"))
        yield from (block for block in blocks if not (block[0].ambiguities or "{{" in str(block[0].data)))


def _of_application(document: Document, spec: FieldPath) -> Iterator[tuple[Document, bool]]:
    several = document.get((*spec, "sources"))
    paths: list[FieldPath] = [(*spec, "sources", i) for i in range(len(several) if type(several) is list else 0)]
    for path in [(*spec, "source"), *paths]:
        chart = document.get((*path, "chart")) or document.get((*path, "path"))
        more = any(document.get((*path, "helm", key)) for key in ("valueFiles", "parameters"))
        key = "values" if document.get((*path, "helm", "valuesObject")) is None else "valuesObject"
        yield from _block(document, chart, (*path, "helm", key), complete=not more)


def _block(document: Document, chart: Any, path: FieldPath, *, complete: bool) -> Iterator[tuple[Document, bool]]:
    if str(chart).rstrip("/").rpartition("/")[2] == OUR_CHART and document.get(path) is not None:
        block = document.part(path)
        is_text = isinstance(block.data, str) and "helm" in path
        yield from ((each, complete) for each in (_parsed(block) if is_text else [block]))


def _parsed(block: Document) -> list[Document]:
    """Argo CD's `values` is YAML in a string, which as a rule starts on the line below its key."""
    try:
        return parse_documents("\n" * block.line_of() + block.data, block.source, tolerant=True)
    except DocumentError as error:
        return [Document({}, block.source, block.place, [error])]
