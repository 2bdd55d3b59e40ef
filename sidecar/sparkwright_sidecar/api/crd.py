"""The CustomResourceDefinitions, derived from the typed models."""

from pydantic import BaseModel

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import APPLICATION, CLUSTER, CONNECT, HISTORY, SCHEDULE, Kind
from sparkwright_sidecar.api.labels import GROUP

# The API server demands this annotation of every group under k8s.io.
APPROVAL = {"api-approved.kubernetes.io": "unapproved, compatible with Kubeflow's Spark operator"}
PRESERVE_UNKNOWN = "x-kubernetes-preserve-unknown-fields"
INT_OR_STRING = "x-kubernetes-int-or-string"

_KEPT_KEYWORDS = ("type", "format", "enum", "pattern", "minimum", "maximum", "minLength", "maxLength", "maxItems")


def _column(name: str, path: str, type_: str = "string", *, wide: bool = False) -> Json:
    return {"name": name, "jsonPath": path, "type": type_, **({"priority": 1} if wide else {})}


_AGE = _column("Age", ".metadata.creationTimestamp", "date")
_REASON = _column("Reason", '.status.conditions[?(@.type=="Ready")].reason', wide=True)
_COLUMNS = {
    APPLICATION: [
        _column("Suspend", ".spec.suspend", "boolean"),
        _column("Status", ".status.applicationState.state"),
        _column("Attempts", ".status.executionAttempts"),
        _column("Start", ".status.lastSubmissionAttemptTime"),
        _column("Finish", ".status.terminationTime"),
        _AGE,
    ],
    SCHEDULE: [
        _column("Schedule", ".spec.schedule"),
        _column("TimeZone", ".spec.timeZone"),
        _column("Suspend", ".spec.suspend"),
        _column("Last Run", ".status.lastRun", "date"),
        _column("Last Run Name", ".status.lastRunName"),
        _AGE,
        _column("Last Result", ".status.lastResult"),
        _column("Last Success", ".status.lastSuccessfulTime", "date", wide=True),
    ],
    CLUSTER: [
        _column("State", ".status.state"),
        _column("Ready", ".status.readyWorkers", "integer"),
        _column("Desired", ".status.desiredWorkers", "integer"),
        _column("Master", ".status.masterURL"),
        _AGE,
        _column("Version", ".spec.sparkVersion", wide=True),
        _column("UI", ".status.uiAddress", wide=True),
    ],
    CONNECT: [
        _AGE,
        _column("Status", ".status.state"),
        _column("PodName", ".status.server.podName"),
        _column("URL", ".status.server.url", wide=True),
    ],
    HISTORY: [
        _column("State", ".status.state"),
        _column("URL", ".status.url"),
        _AGE,
        _column("Version", ".spec.sparkVersion", wide=True),
    ],
}


def build_crd(kind: Kind) -> Json:
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.plural}.{GROUP}", "annotations": dict(APPROVAL)},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": {
                "kind": kind.name,
                "listKind": f"{kind.name}List",
                "plural": kind.plural,
                "singular": kind.name.lower(),
                "shortNames": [kind.short_name],
            },
            "versions": [
                {
                    "name": kind.version,
                    "served": True,
                    "storage": True,
                    "subresources": {"status": {}},
                    "additionalPrinterColumns": [dict(column) for column in (*_COLUMNS[kind], _REASON)],
                    "schema": {"openAPIV3Schema": _object_schema(kind)},
                }
            ],
        },
    }


def _object_schema(kind: Kind) -> Json:
    spec: Json = structural_schema(kind.spec_model) | {"description": "What should run."}
    status: Json = structural_schema(kind.status_model) | {"description": "What the operator last saw."}
    # Flux and Helm take an object with no status for ready.
    status["default"] = {"observedGeneration": -1}
    if kind is APPLICATION:
        # Argo CD's bundled check fails on a status without the first; Kueue refuses a spec without the second.
        status["default"]["applicationState"] = {}
        spec["properties"]["mode"]["default"] = "cluster"
    return {
        "type": "object",
        "description": f"A {kind.name}, run by sparkwright.",
        "required": ["spec"],
        "properties": {
            "apiVersion": {"type": "string"},
            "kind": {"type": "string"},
            "metadata": {"type": "object"},
            "spec": spec,
            "status": status,
        },
    }


def structural_schema(model: type[BaseModel]) -> Json:
    """The model's schema as the API server wants it: no references, no unions, no defaults."""
    schema = model.model_json_schema(by_alias=True)
    return _structural(schema, schema.get("$defs", {}))


def _structural(node: Json, definitions: Json) -> Json:
    if "$ref" in node:
        result = _structural(definitions[node["$ref"].rpartition("/")[2]], definitions)
    elif choices := node.get("anyOf") or node.get("oneOf"):
        result = _union([_structural(each, definitions) for each in choices if each.get("type") != "null"])
    elif node.get("type") == "object":
        result = _object(node, definitions)
    elif "type" in node:
        result = _plain(node, definitions)
    else:
        result = {INT_OR_STRING if node.get(INT_OR_STRING) else PRESERVE_UNKNOWN: True}
    result.pop("description", None)
    return {"description": node["description"], **result} if "description" in node else result


def _plain(node: Json, definitions: Json) -> Json:
    result = {keyword: node[keyword] for keyword in _KEPT_KEYWORDS if keyword in node}
    if "const" in node:
        result["enum"] = [node["const"]]
    for bound, flag in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if flag in node:
            result |= {bound: node[flag], flag: True}
    if node.get("format") == "date-time":
        # Go clients write an unset time as null.
        result["nullable"] = True
    if node["type"] == "array":
        result["items"] = _structural(node.get("items", {}), definitions)
    return result


def _union(choices: list[Json]) -> Json:
    types = {choice.get("type") for choice in choices}
    if len(choices) == 1:
        return choices[0]
    if types == {"integer", "string"}:
        return {INT_OR_STRING: True}
    if types == {"integer", "number"}:
        return {"type": "number"}
    if types == {"string"}:
        return {"type": "string"}
    return {PRESERVE_UNKNOWN: True}


def _object(node: Json, definitions: Json) -> Json:
    result: Json = {"type": "object"}
    properties, others = node.get("properties"), node.get("additionalProperties")
    if properties:
        if node.get("required"):
            result["required"] = list(node["required"])
        result["properties"] = {name: _structural(field, definitions) for name, field in properties.items()}
    if isinstance(others, dict) and others and not properties:
        result["additionalProperties"] = _structural(others, definitions)
    elif others or not properties:
        result[PRESERVE_UNKNOWN] = True
    return result
