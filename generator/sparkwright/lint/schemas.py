"""JSON Schemas for editors, derived from the models that give the CRDs and the chart's schema."""

import json

from sparkwright.lint.metadata import Metadata
from sparkwright.values.schema import values_schema
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.crd import INT_OR_STRING, PRESERVE_UNKNOWN, structural_schema
from sparkwright_sidecar.api.kinds import KINDS, Kind


def schema_files() -> dict[str, str]:
    """The text of each file of schemas/, by name. Manifests' names follow kubeconform's pattern."""
    schemas = {f"{kind.name.lower()}_{kind.version}.json": manifest_schema(kind) for kind in KINDS}
    schemas["values.json"] = values_schema()
    return {name: json.dumps(schema, indent=2) + "\n" for name, schema in schemas.items()}


def manifest_schema(kind: Kind) -> Json:
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": kind.name,
        "type": "object",
        "required": ["apiVersion", "kind", "metadata", "spec"],
        "additionalProperties": False,
        "properties": {
            "apiVersion": {"const": kind.api_version},
            "kind": {"const": kind.name},
            "metadata": _as_draft_7(structural_schema(Metadata)),
            "spec": _as_draft_7(structural_schema(kind.spec_model)),
            "status": {"description": "Written by the operator."},
        },
    }


def _as_draft_7(node: Json, *, optional: bool = False) -> Json:
    """A CRD's schema in standard terms: closed where the API server prunes, with null where it means absent."""
    result = {key: value for key, value in node.items() if key not in (INT_OR_STRING, PRESERVE_UNKNOWN, "nullable")}
    types = ["integer", "string"] if node.get(INT_OR_STRING) else [node["type"]] if "type" in node else []
    if types:
        types += ["null"] if optional else []
        result["type"] = types if len(types) > 1 else types[0]
    if optional and "enum" in node:
        result["enum"] = [*node["enum"], None]
    for bound, flag in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if node.get(flag):
            result[flag] = result.pop(bound)
    if "properties" in node:
        required = node.get("required", ())
        result["properties"] = {
            name: _as_draft_7(field, optional=name not in required) for name, field in node["properties"].items()
        }
        result["additionalProperties"] = bool(node.get(PRESERVE_UNKNOWN))
    elif "additionalProperties" in node:
        result["additionalProperties"] = _as_draft_7(node["additionalProperties"], optional=True)
    if "items" in node:
        result["items"] = _as_draft_7(node["items"])
    return result
