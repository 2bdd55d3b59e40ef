"""Building, checking and previewing one manifest from code."""

from collections.abc import Mapping
from datetime import datetime

from sparkwright.lint.identity import identify
from sparkwright.lint.manifest import check_manifest, preview_manifest
from sparkwright.lint.operator import Operator
from sparkwright.values.model import Values
from sparkwright_sidecar.api.application import ApplicationSpec
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.cluster import ClusterSpec
from sparkwright_sidecar.api.connect import ConnectSpec
from sparkwright_sidecar.api.history import HistorySpec
from sparkwright_sidecar.api.kinds import KINDS
from sparkwright_sidecar.api.problems import InvalidSpec, Problem
from sparkwright_sidecar.api.schedule import ScheduleSpec


def manifest(
    name: str,
    spec: ApplicationSpec | ScheduleSpec | ClusterSpec | ConnectSpec | HistorySpec,
    *,
    namespace: str | None = None,
    labels: Mapping[str, str] | None = None,
    annotations: Mapping[str, str] | None = None,
) -> Json:
    """The object for `spec`, whose type gives the kind. It holds only the fields that were set."""
    kind = next((kind for kind in KINDS if isinstance(spec, kind.spec_model)), None)
    if kind is None:
        choices = ", ".join(kind.spec_model.__name__ for kind in KINDS)
        raise TypeError(f"spec must be one of {choices}, not {type(spec).__name__}")
    metadata = {"namespace": namespace, "labels": dict(labels or {}), "annotations": dict(annotations or {})}
    return {
        "apiVersion": kind.api_version,
        "kind": kind.name,
        "metadata": {"name": name, **{key: value for key, value in metadata.items() if value}},
        "spec": spec.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude_none=True),
    }


def validate(obj: Json, values: Values | None = None) -> list[Problem]:
    """The errors and warnings that `sparkwright lint` gives for this object."""
    kind, problems = identify(obj)
    if kind is None:
        return problems or [Problem(("kind",), f"must be one of {', '.join(kind.name for kind in KINDS)}")]
    operator = Operator() if values is None else Operator.of(values)
    return problems + [problem for _, problem in check_manifest(obj, kind, operator)]


def preview(
    obj: Json, values: Values | None = None, *, now: datetime | None = None, history_server: Json | None = None
) -> list[Json]:
    """The objects that `obj` becomes; for a schedule, those of its first run after `now`. Raises InvalidSpec.

    `history_server` is the manifest of the SparkHistoryServer that it logs to.
    """
    operator = Operator() if values is None else Operator(values.settings())
    kind, problems = identify(obj)
    if kind is None:
        raise InvalidSpec(validate(obj))
    problems += (problem for _, problem in check_manifest(obj, kind, operator))
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise InvalidSpec(errors)
    return preview_manifest(obj, kind, operator, now=now, history_server=history_server)
