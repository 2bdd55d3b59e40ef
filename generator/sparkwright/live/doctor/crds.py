"""Whether the cluster's CRDs are ours. The API server drops every field that a CRD does not name."""

from collections.abc import Iterator

from sparkwright.live.doctor.check import Check, Level
from sparkwright.live.objects import part
from sparkwright.text import some
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.crd import build_crd
from sparkwright_sidecar.api.kinds import Kind

_APPLY = "apply this release's CRDs: upgrade it with crds.install=true"


def check_crd(kind: Kind, crd: Json | None) -> Check:
    if crd is None:
        return Check(Level.ERROR, "crds", f"there is no CRD for {kind.name}", f"{_APPLY}.")
    schema = _schema(crd, kind)
    status = part(schema, "properties", "status")
    if "observedGeneration" not in part(status, "default"):
        message = f"the CRD of {kind.name} is another operator's, so the API server drops part of our status"
        return Check(Level.ERROR, "crds", message, f"{_APPLY}; Helm needs --take-ownership.")
    if missing := list(_missing(_schema(build_crd(kind), kind), schema, "")):
        message = f"the CRD of {kind.name} is older than this command, and lacks {some(missing, 3)}"
        return Check(Level.WARNING, "crds", message, f"if the operator is as new as this command, {_APPLY}.")
    return Check(Level.OK, "crds", f"{kind.name} is current")


def _schema(crd: Json, kind: Kind) -> Json:
    served = (each for each in crd["spec"]["versions"] if each["name"] == kind.version and each["served"])
    return part(next(served, None), "schema", "openAPIV3Schema")


def _missing(wanted: Json, found: Json, path: str) -> Iterator[str]:
    for name, schema in part(wanted, "properties").items():
        if name in part(found, "properties"):
            yield from _missing(schema, found["properties"][name], f"{path}{name}.")
        elif not found.get("x-kubernetes-preserve-unknown-fields"):
            yield path + name
    if "items" in wanted:
        yield from _missing(wanted["items"], part(found, "items"), path)
