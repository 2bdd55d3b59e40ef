"""Values to Kubernetes objects."""

from collections.abc import Iterable
from copy import deepcopy
from functools import cache

import yaml

from sparkwright.documents.writing import dump_yaml
from sparkwright.errors import InputError
from sparkwright.render.templates import read_template, run_templates
from sparkwright.values.model import Values
from sparkwright.values.types import NAMESPACE_RULE
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.crd import build_crd
from sparkwright_sidecar.api.kinds import KINDS
from sparkwright_sidecar.spark.names import is_dns_label, is_dns_subdomain

DEFAULT_NAME = "sparkwright"
DEFAULT_NAMESPACE = "spark-operator"
# Helm's limit for a release's name.
LONGEST_NAME = 53
CRD = "CustomResourceDefinition"
# What an object needs comes before it.
_FIRST_KINDS = (CRD, "ServiceAccount", "ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "Deployment")


def render_objects(values: Values, name: str = DEFAULT_NAME, namespace: str = DEFAULT_NAMESPACE) -> list[Json]:
    """Every object of an install, in an order in which they can be applied. CRDs come straight from the models."""
    return [
        {**obj, "spec": deepcopy(_crd_spec(_plural(obj)))} if obj["kind"] == CRD else obj
        for obj in render_outlines(values, name, namespace)
    ]


def render_outlines(values: Values, name: str, namespace: str) -> list[Json]:
    """The objects, with each CRD still lacking its spec. `object_text` adds it."""
    if len(name) > LONGEST_NAME or not is_dns_subdomain(name):
        raise InputError(f"--name: {name!r} must be at most {LONGEST_NAME} lower-case letters, digits, '-' and '.'")
    if not is_dns_label(namespace):
        raise InputError(f"--namespace: {namespace!r} must be {NAMESPACE_RULE}")
    objects = filter(None, yaml.load_all(run_templates(values.to_json(), name, namespace), yaml.CSafeLoader))
    return sorted(objects, key=_order)


def object_text(obj: Json) -> str:
    # Building the CRDs takes longer than all the rest, so `make generate` stores their specs.
    lacks_spec = obj["kind"] == CRD and "spec" not in obj
    return dump_yaml(obj) + (read_template(f"files/crds/{_plural(obj)}.yaml") if lacks_spec else "")


def manifest_stream(objects: Iterable[Json]) -> str:
    return "".join(f"---\n{object_text(obj)}" for obj in objects)


def manifest_files(objects: Iterable[Json]) -> dict[str, str]:
    return {file_name(obj): object_text(obj) for obj in objects}


def identity(obj: Json) -> tuple[str, str, str]:
    return obj["kind"], obj["metadata"].get("namespace", ""), obj["metadata"]["name"]


def is_console(obj: Json) -> bool:
    return (obj["metadata"].get("labels") or {}).get("app.kubernetes.io/component") == "console"


def operator_deployment(objects: Iterable[Json]) -> Json:
    """Among the objects of one install."""
    return next(obj for obj in objects if obj["kind"] == "Deployment" and not is_console(obj))


def file_name(obj: Json) -> str:
    # No name holds an underscore, so no two objects share a file.
    return "_".join(filter(None, identity(obj))).lower() + ".yaml"


def _order(obj: Json) -> tuple[int, tuple[str, str, str]]:
    return _FIRST_KINDS.index(obj["kind"]) if obj["kind"] in _FIRST_KINDS else len(_FIRST_KINDS), identity(obj)


def _plural(crd: Json) -> str:
    return str(crd["metadata"]["name"]).partition(".")[0]


@cache
def _crd_spec(plural: str) -> Json:
    spec: Json = build_crd(next(kind for kind in KINDS if kind.plural == plural))["spec"]
    return spec
