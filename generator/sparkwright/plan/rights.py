"""What an install's RBAC objects allow, and to whom."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from sparkwright.render.manifests import operator_deployment
from sparkwright.text import some
from sparkwright_sidecar.api.base import Json

RBAC_KINDS = ("Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding")


class Right(NamedTuple):
    holder: str
    namespace: str
    """Empty for all."""
    resource: str
    verb: str


def changed_rights(before: Sequence[Json], after: Sequence[Json]) -> tuple[list[str], list[str]]:
    """Those gained and those lost, in words."""
    # Helm, Argo CD and Flux all leave these behind, so that running drivers keep their rights.
    kept = [obj for obj in before if "helm.sh/resource-policy" in (obj["metadata"].get("annotations") or ())]
    old, new = rights_of(before), rights_of([*kept, *after])
    return _in_words(_beyond(new, old)), _in_words(_beyond(old, new))


def _beyond(rights: set[Right], others: set[Right]) -> set[Right]:
    return {right for right in rights - others if right._replace(namespace="") not in others}


def rights_of(objects: Sequence[Json]) -> set[Right]:
    return set(_rights(objects))


def _rights(objects: Sequence[Json]) -> Iterator[Right]:
    by_identity = {(obj["kind"], _namespace(obj), obj["metadata"]["name"]): obj for obj in objects}
    deployment = operator_deployment(objects)
    operator = _namespace(deployment), deployment["spec"]["template"]["spec"].get("serviceAccountName")
    unbound = {key: obj for key, obj in by_identity.items() if key[0] in ("Role", "ClusterRole")}
    for binding in (obj for obj in by_identity.values() if obj["kind"].endswith("Binding")):
        kind, namespace = binding["roleRef"]["kind"], _namespace(binding)
        key = kind, namespace if kind == "Role" else "", binding["roleRef"]["name"]
        unbound.pop(key, None)
        for subject in binding.get("subjects") or ():
            is_operator = (subject.get("namespace"), subject["name"]) == operator
            holder = "the operator" if is_operator else f"{subject['kind']} {subject['name']}"
            yield from _granted(holder, namespace, by_identity.get(key, {}))
    for (kind, namespace, name), role in unbound.items():
        yield from _granted(f"whoever has {kind} {name}", namespace, role)


def _granted(holder: str, namespace: str, role: Json) -> Iterator[Right]:
    for rule in role.get("rules") or ():
        parts = (rule.get(key) or [""] for key in ("apiGroups", "resources", "resourceNames", "verbs"))
        for group, resource, name, verb in product(*parts):
            yield Right(holder, namespace, f"{resource}.{group}".rstrip(".") + (f" named {name}" if name else ""), verb)


def _namespace(obj: Json) -> str:
    return obj["metadata"].get("namespace") or ""


def _in_words(rights: Iterable[Right]) -> list[str]:
    """One line for the resources that a holder has the same verbs on, in the same namespaces."""
    verbs, namespaces, resources = defaultdict(list), defaultdict(list), defaultdict(list)
    for holder, namespace, resource, verb in sorted(rights):
        verbs[holder, resource, namespace].append(verb)
    for (holder, resource, namespace), own in verbs.items():
        namespaces[holder, ", ".join(own), resource].append(namespace or "all namespaces")
    for (holder, allowed, resource), own in namespaces.items():
        resources[holder, some(own, 10), allowed].append(resource)
    return [
        f"{holder}, in {where}: {allowed} on {', '.join(own)}" for (holder, where, allowed), own in resources.items()
    ]
