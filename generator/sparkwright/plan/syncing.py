"""What a sync makes of an object in a cluster. A dry run would tell, but needs the right to write."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sparkwright.lint.nulls import find_nulls
from sparkwright.plan.edit import MARKS, written_part
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import Kind
from sparkwright_sidecar.api.problems import Problem
from sparkwright_sidecar.spark.application.raw_spec import mapping

HELM_NAMESPACE, HELM_RELEASE = "meta.helm.sh/release-namespace", "meta.helm.sh/release-name"

_FLUX = "kustomize-controller"
# By these a tool knows its own objects: a label or an annotation each.
_TRACKING = (
    ("kustomize.toolkit.fluxcd.io/namespace", "kustomize.toolkit.fluxcd.io/name"),
    (HELM_NAMESPACE, HELM_RELEASE),
)
_ARGO_CD_ID, _ARGO_CD_LABEL = "argocd.argoproj.io/tracking-id", "app.kubernetes.io/instance"
_KEPT = {
    "argocd.argoproj.io/sync-options": "Prune=false",
    "kustomize.toolkit.fluxcd.io/prune": "disabled",
    "helm.sh/resource-policy": "keep",
}


class Sync(NamedTuple):
    """The Kustomization, Helm release or Argo CD Application that tracks an object; or else its field manager."""

    name: str
    scope: str = ""
    """The tool, and its namespace."""

    @property
    def is_tracked(self) -> bool:
        return bool(self.scope)


class LastApplied(NamedTuple):
    manifest: Json
    undoes_drift: bool
    """kubectl sets every field of the new manifest. For a custom resource, Helm 3 sets only those that changed."""


def sync_of(obj: Json) -> Sync:
    marks = (obj["metadata"].get("labels") or {}) | (obj["metadata"].get("annotations") or {})
    if _ARGO_CD_ID in marks:
        return Sync(marks[_ARGO_CD_ID].partition(":")[0], "argocd")
    for namespace, name in _TRACKING:
        if name in marks:
            return Sync(marks[name], f"{name} {marks.get(namespace)}")
    return Sync(marks[_ARGO_CD_LABEL], "argocd") if _is_tracked_by_label(obj) else Sync(author_of(obj))


def marks_to_keep(obj: Json) -> list[str]:
    """Those by which a tool leaves the object when it has gone from the files."""
    marks = written_part(obj)["metadata"]
    both = mapping(marks["labels"]) | mapping(marks["annotations"])
    return [f"{key}: {mark}" for key, mark in _KEPT.items() if mark in str(both.get(key))]


def is_applied(obj: Json) -> bool:
    """As from a file that someone keeps, and not merely created."""
    is_kubectls = labels.LAST_APPLIED in (obj["metadata"].get("annotations") or ())
    return is_kubectls or sync_of(obj).is_tracked or applies_server_side(obj)


def _is_tracked_by_label(obj: Json) -> bool:
    return author_of(obj) == "argocd-controller" and _ARGO_CD_LABEL in (obj["metadata"].get("labels") or ())


def author_of(obj: Json) -> str:
    """The field manager that owns most of the spec, which is taken to be the one that syncs it."""
    entries = obj["metadata"].get("managedFields") or [{}]
    return str(max(entries, key=lambda entry: len(str(entry.get("fieldsV1", {}).get("f:spec", "")))).get("manager", ""))


def applies_server_side(live: Json) -> bool:
    writers = ((entry.get("manager"), entry.get("operation")) for entry in live["metadata"].get("managedFields") or ())
    return (author_of(live), "Apply") in writers


def refused_server_side(before: Json, written: Json, kind: Kind) -> list[Problem]:
    """A key with no value; and a mapping that an edit leaves empty, of which the API server's merge makes a null."""
    message = "server-side apply, as by Argo CD, Flux or Helm 4, refuses it with no value or emptied; remove the key"
    merged = {"spec": _emptied_as_null(before.get("spec"), written.get("spec"))}
    return [Problem(problem.path, message) for problem in find_nulls(merged, kind)]


def _emptied_as_null(before: Any, after: Any) -> Any:
    if not (before and isinstance(before, dict) and isinstance(after, dict)):
        return after
    return {key: _emptied_as_null(before.get(key), item) for key, item in after.items()} or None


def applied(live: Json, manifest: Json, last: LastApplied | None) -> Json:
    """The manifest, with the fields that the sync leaves alone, and the marks that its tool adds."""
    author, was = author_of(live), live["metadata"]

    def is_anothers(entry: Json) -> bool:
        manager = entry.get("manager", "")
        # Flux takes over whatever kubectl wrote, and so removes it.
        return manager != author and not (author == _FLUX and manager.startswith("kubectl"))

    others = list(filter(is_anothers, was.get("managedFields") or ()))
    result = written_part(manifest)
    written = {"manager": author, "fieldsV1": _field_set(result)}
    if last:
        result = _patched(written_part(live), written_part(last.manifest), result, undoes_drift=last.undoes_drift)
    else:
        for entry in others:
            result = _with_owned(result, live, entry.get("fieldsV1") or {})
    for key in MARKS:
        result["metadata"][key] = dict(_tools_marks(live, key)) | result["metadata"].get(key, {})
    metadata = was | {key: result["metadata"][key] for key in MARKS} | {"managedFields": [*others, written]}
    return live | {"metadata": metadata, "spec": result.get("spec")}


def _tools_marks(live: Json, key: str) -> Iterator[tuple[str, str]]:
    marks = live["metadata"].get(key) or {}
    own = labels.without_tracking(marks)
    for name, value in marks.items():
        if name not in own or (name == _ARGO_CD_LABEL and _is_tracked_by_label(live)):
            yield name, value


def _patched(live: Any, last: Any, wanted: Any, *, undoes_drift: bool) -> Any:
    """A client-side apply removes what the last manifest had and this one lacks, whoever has written it since."""
    if not (isinstance(live, dict) and isinstance(wanted, dict)):
        return wanted if undoes_drift or wanted != last else live
    last = mapping(last)
    result = {key: item for key, item in live.items() if key not in last}
    result |= {
        key: _patched(live.get(key), last.get(key), item, undoes_drift=undoes_drift) for key, item in wanted.items()
    }
    return {key: item for key, item in result.items() if item is not None}


def _field_set(value: Any) -> Json:
    return {f"f:{key}": _field_set(item) for key, item in value.items()} if isinstance(value, dict) else {}


def _with_owned(wanted: Any, live: Any, owned: Json) -> Any:
    """`owned` is a set of fields, as in managedFields. A list is one field."""
    fields = {key.removeprefix("f:"): within for key, within in owned.items() if key.startswith("f:")}
    if not (fields and isinstance(live, dict) and isinstance(wanted, dict | None)):
        return live if wanted is None and not isinstance(live, dict) else wanted
    merged = {key: _with_owned((wanted or {}).get(key), live[key], fields[key]) for key in fields if key in live}
    return ((wanted or {}) | {key: value for key, value in merged.items() if value is not None}) or wanted
