"""Kustomize trees: a base, and overlays that hold only their differences from it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sparkwright.documents.writing import dump_yaml
from sparkwright.render.manifests import file_name, identity, manifest_files
from sparkwright_sidecar.api.base import Json

KUSTOMIZATION = "kustomization.yaml"
_HEADER = """\
# Written by `sparkwright render`. Do not set `namespace:` over this tree: it would move the job namespaces'
# Roles and ServiceAccounts too. Render with --namespace instead.
"""


def tree_files(base: Sequence[Json], overlays: Mapping[str, Sequence[Json]]) -> dict[str, str]:
    """The base alone, or base/ and overlays/NAME/. Either way the top folder builds the base."""
    manifests = manifest_files(base)
    base_files = {KUSTOMIZATION: _kustomization(resources=list(manifests)), **manifests}
    if not overlays:
        return base_files
    folders = {"base": base_files} | {f"overlays/{name}": _overlay(base, each) for name, each in overlays.items()}
    nested = {f"{folder}/{name}": text for folder, files in folders.items() for name, text in files.items()}
    return {KUSTOMIZATION: _kustomization(resources=["base"]), **nested}


def _overlay(base: Sequence[Json], wanted: Sequence[Json]) -> dict[str, str]:
    in_base = {identity(obj) for obj in base}
    by_identity = {identity(obj): obj for obj in wanted}
    files = manifest_files(obj for obj in wanted if identity(obj) not in in_base)
    resources = ["../../base", *files]
    patches: list[Json] = []
    for obj in base:
        path = f"patches/{file_name(obj)}"
        if identity(obj) not in by_identity:
            metadata = {key: obj["metadata"][key] for key in ("name", "namespace") if key in obj["metadata"]}
            deletion = {"$patch": "delete", "apiVersion": obj["apiVersion"], "kind": obj["kind"], "metadata": metadata}
            files[path] = dump_yaml(deletion)
            patches.append({"path": path})
        elif operations := list(_differences(obj, by_identity[identity(obj)], "")):
            files[path] = dump_yaml(operations)
            patches.append({"path": path, "target": patch_target(*identity(obj))})
    return {KUSTOMIZATION: _kustomization(resources=resources, **({"patches": patches} if patches else {})), **files}


def patch_target(kind: str, namespace: str, name: str) -> Json:
    # Kustomize reads the name as a regular expression.
    return {"kind": kind, "name": name.replace(".", "\\."), **({"namespace": namespace} if namespace else {})}


def _differences(old: Any, new: Any, pointer: str) -> Iterator[Json]:
    """JSON Patch operations. Unlike a strategic merge, they are exact for lists and for kinds Kustomize has not met."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            inner = f"{pointer}/{key.replace('~', '~0').replace('/', '~1')}"
            if key not in new:
                yield {"op": "remove", "path": inner}
            elif key not in old:
                yield {"op": "add", "path": inner, "value": new[key]}
            else:
                yield from _differences(old[key], new[key], inner)
    elif isinstance(old, list) and isinstance(new, list) and _line_up(old, new):
        for index, (old_item, new_item) in enumerate(zip(old, new, strict=False)):
            yield from _differences(old_item, new_item, f"{pointer}/{index}")
        for index in reversed(range(len(new), len(old))):
            yield {"op": "remove", "path": f"{pointer}/{index}"}
        for item in new[len(old) :]:
            yield {"op": "add", "path": f"{pointer}/-", "value": item}
    elif old != new or type(old) is not type(new):
        yield {"op": "replace", "path": pointer, "value": new}


def _line_up(old: list[Any], new: list[Any]) -> bool:
    """Whether the items are best compared place by place, as when a list only grew or shrank at its end."""
    return len(old) == len(new) or all(
        first == second or (isinstance(first, dict) and isinstance(second, dict) and _same_name(first, second))
        for first, second in zip(old, new, strict=False)
    )


def _same_name(first: Json, second: Json) -> bool:
    return "name" in first and first["name"] == second.get("name")


def _kustomization(**fields: Any) -> str:
    return _HEADER + dump_yaml({"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization", **fields})
