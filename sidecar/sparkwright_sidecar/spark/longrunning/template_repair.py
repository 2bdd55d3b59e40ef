"""Common mistakes in a pod template, repaired. Each repair comes with a warning that shows the right form.

These functions see a template before it is validated, so they leave alone whatever has another shape than expected.
"""

import json
from dataclasses import replace
from typing import Any

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.core import core_types
from sparkwright_sidecar.api.differences import Difference
from sparkwright_sidecar.api.problems import FieldPath, Problem, without_nulls

_MOVED = Difference.MISPLACED_FIELD


def with_repaired_template(holder: Any, path: FieldPath, problems: list[Problem]) -> Any:
    """A copy of the role or group at `path`. The findings are added to `problems`."""
    if not isinstance(holder, dict) or holder.get("template") is None:
        return holder
    return {**holder, "template": _repaired(holder["template"], (*path, "template"), problems)}


def _repaired(template: Any, path: FieldPath, problems: list[Problem]) -> Any:
    template = without_nulls(template)
    if not isinstance(template, dict) or not isinstance(template.setdefault("spec", {}), dict):
        return template
    metadata = template.get("metadata")
    if isinstance(metadata, dict):
        if isinstance(metadata.get("spec"), dict):
            _lift(metadata["spec"], template["spec"], (*path, "metadata", "spec"), problems)
            if not metadata["spec"]:
                del metadata["spec"]
        _lift(metadata, template["spec"], (*path, "metadata"), problems)
    _lift(template, template["spec"], path, problems)
    _sort_security_contexts(template["spec"], (*path, "spec"), problems)
    return template


def rename_only_container(group: Any, wrong: str, right: str, path: FieldPath, problems: list[Problem]) -> None:
    """Changes `group`, which `with_repaired_template` has copied."""
    template = group.get("template") if isinstance(group, dict) else None
    containers = _containers(template["spec"]) if isinstance(template, dict) else []
    if len(containers) == 1 and containers[0][1].get("name") == wrong:
        containers[0][1]["name"] = right
        message = f'a worker\'s container is named "{wrong}"; it is run as the worker. Write `name: {right}`'
        problems.append(Problem.superfluous((*path, "template", "spec", "containers", 0, "name"), message))


def _fields(type_name: str) -> set[str]:
    return set(core_types()[type_name]["fields"])


def _lift(holder: Json, pod_spec: Json, path: FieldPath, problems: list[Problem]) -> None:
    for field in sorted(holder.keys() & _fields("PodSpec")):
        value = holder.pop(field)
        if field in pod_spec:
            problems.append(
                Problem((*path, field), f"is misplaced, and template.spec.{field} is set too; keep that one")
            )
        else:
            pod_spec[field] = value
            message = (
                f"belongs at template.spec.{field} and is read there. Write `template: {{spec: {{{field}: ...}}}}`"
            )
            problems.append(Problem((*path, field), message, "warning", harmless=True, difference=_MOVED))


def _containers(pod_spec: Any, field: str = "containers") -> list[tuple[int, Json]]:
    entries = pod_spec.get(field) if isinstance(pod_spec, dict) else None
    return [(i, each) for i, each in enumerate(entries) if isinstance(each, dict)] if isinstance(entries, list) else []


def _sort_security_contexts(pod_spec: Json, path: FieldPath, problems: list[Problem]) -> None:
    """Moves the settings that exist only for a pod, such as fsGroup, up; and those only for a container down."""
    of_pod = pod_spec.get("securityContext", {})
    if not isinstance(of_pod, dict):
        return
    pod_fields, container_fields = _fields("PodSecurityContext"), _fields("SecurityContext")
    everyone = [(field, *entry) for field in ("containers", "initContainers") for entry in _containers(pod_spec, field)]
    everyone = [entry for entry in everyone if isinstance(entry[2].get("securityContext", {}), dict)]
    for field, index, container in everyone:
        context = container.get("securityContext", {})
        for key in sorted(context.keys() & (pod_fields - container_fields)):
            value = context.pop(key)
            kept = pod_spec.setdefault("securityContext", of_pod).setdefault(key, value)
            outcome = "is read there" if kept == value else "the value there wins"
            message = (
                f"is a setting of the pod: it belongs at template.spec.securityContext.{key}, and {outcome}. "
                f"Write `template: {{spec: {{securityContext: {{{key}: {_short(kept)}}}}}}}`"
            )
            at = (*path, field, index, "securityContext", key)
            problems.append(Problem(at, message, "warning", harmless=kept == value, difference=_MOVED))
    for key in sorted(of_pod.keys() & (container_fields - pod_fields)):
        # Not moved: Kubeflow's CRD prunes these, so a server that ran there has never been subject to them.
        message = (
            "is a setting of a container and has no effect on a pod. "
            f"Write `containers: [{{securityContext: {{{key}: {_short(of_pod.pop(key))}}}}}]`"
        )
        problems.append(Problem((*path, "securityContext", key), message, "warning"))


def _short(value: Any) -> str:
    text = json.dumps(value, default=str)
    return text if len(text) <= 40 else "..."


def as_written(problems: list[Problem], obj: Json) -> list[Problem]:
    """The problems, once each, with paths into the manifest as it was written rather than as it was repaired."""
    return list(dict.fromkeys(replace(problem, path=_written_path(problem.path, obj)) for problem in problems))


def _written_path(path: FieldPath, obj: Json) -> FieldPath:
    for index in range(len(path) - 2):
        if path[index : index + 2] == ("template", "spec"):
            template, (field, *rest) = path[: index + 1], path[index + 2 :]
            for holder in (("spec",), ("metadata",), ("metadata", "spec"), ()):
                if _exists(obj, (*template, *holder, field)):
                    return (*template, *holder, field, *rest)
    return path


def _exists(data: Any, path: FieldPath) -> bool:
    try:
        for step in path:
            data = data[step]
    except (KeyError, IndexError, TypeError):
        return False
    return data is not None
