"""Keys with no value. Client-side apply drops them, and server-side apply refuses the whole object."""

from collections.abc import Iterator
from functools import cache

from sparkwright.documents.document import non_text_scalars
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.crd import structural_schema
from sparkwright_sidecar.api.kinds import Kind
from sparkwright_sidecar.api.problems import FieldPath, Problem

_MESSAGE = "has no value, which the server-side apply of Argo CD, Flux or Helm refuses; remove the key, or give it one"
_schema = cache(structural_schema)


def find_nulls(obj: Json, kind: Kind) -> Iterator[Problem]:
    for path, value in non_text_scalars(obj.get("spec") or {}):
        if value is None and _is_typed(path, _schema(kind.spec_model)):
            yield Problem(("spec", *path), _MESSAGE, "warning")


def _is_typed(path: FieldPath, node: Json) -> bool:
    """Where the CRD takes anything, as in a pod template, it takes a null too."""
    for step in path:
        node = node.get("properties", {}).get(step) or node.get("additionalProperties") or node.get("items") or {}
    return bool(node) and not node.get("nullable")
