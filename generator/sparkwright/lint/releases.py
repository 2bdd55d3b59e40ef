"""Values that are written inside a Flux HelmRelease or an Argo CD Application of our chart."""

from collections.abc import Iterator
from typing import Any

from sparkwright.documents import Document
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
        several = document.get(("spec", "sources"))
        paths: list[FieldPath] = [("spec", "sources", i) for i in range(len(several) if type(several) is list else 0)]
        for path in [("spec", "source"), *paths]:
            chart = document.get((*path, "chart")) or document.get((*path, "path"))
            more = any(document.get((*path, "helm", key)) for key in ("valueFiles", "parameters"))
            yield from _block(document, chart, (*path, "helm", "valuesObject"), complete=not more)


def _block(document: Document, chart: Any, path: FieldPath, *, complete: bool) -> Iterator[tuple[Document, bool]]:
    if str(chart).rstrip("/").rpartition("/")[2] == OUR_CHART and document.get(path) is not None:
        yield document.part(path), complete
