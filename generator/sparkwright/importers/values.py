"""What the importers of other charts' values share."""

from collections.abc import Callable, Mapping
from typing import Any

from sparkwright.importers.environment import drop_what_jobs_inherited
from sparkwright.importers.notes import Verdict
from sparkwright.importers.source import Source
from sparkwright.importers.target import Target
from sparkwright.lint.passwords import find_passwords
from sparkwright.values.model import Health, Values
from sparkwright.values.types import SELECTOR_LABELS
from sparkwright.values.validation import validate_values
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import InvalidSpec, Problem

Reader = Callable[[Source, str], Any]
Renames = Mapping[str, tuple[str, Reader]]
"""For each of their keys, ours and how to read the value."""

OWN_IMAGE = "names the old operator's image; set image to your copy of sparkwright's"
OWN_NAMES = "names the old release's objects; the new release takes names of its own"

_FILLED_IN = "is filled in later, so it is carried unchecked"
_KEY_ORDER = [field.alias or name for name, field in Values.model_fields.items()]


def under(prefix: str, renames: Renames) -> Renames:
    return {f"{prefix}.{key}": rename for key, rename in renames.items()}


def same_name(reader: Reader, keys: str) -> Renames:
    return {key: (key, reader) for key in keys.split()}


def carry(source: Source, target: Target, renames: Renames) -> None:
    for theirs, (ours, read) in renames.items():
        target.put(ours, read(source, theirs), source.origin(theirs))


def own_labels(source: Source, key: str) -> dict[str, str] | None:
    for label in SELECTOR_LABELS:
        source.skip((*key.split("."), label), "is part of the Deployment's selector, and cannot be set")
    return {name: text for name, text in (source.text_map(key) or {}).items() if name not in SELECTOR_LABELS} or None


def pull_secrets(source: Source, key: str) -> list[Any] | None:
    return [{"name": item} if isinstance(item, str) else item for item in source.items(key) or ()] or None


def resources(source: Source, key: str) -> Json | None:
    """Values merge, so a request of theirs could exceed a default limit of ours. A null removes that default."""
    written = source.mapping(key)
    if written is None:
        return None
    sides = {side: source.mapping(f"{key}.{side}") or {} for side in ("requests", "limits")}
    named = [name for name in ("cpu", "memory") if any(name in amounts for amounts in sides.values())]
    source.remark(
        key,
        "was sized for a JVM; this operator starts none, and its defaults suit most clusters; a null drops one of them",
    )
    return written | {side: dict.fromkeys(named) | amounts for side, amounts in sides.items() if named or amounts}


def watch(target: Target, namespaces: list[str], source: Source, key: str, *, everywhere: bool = False) -> None:
    """With `everywhere`, the named namespaces only get the job account."""
    names = list(dict.fromkeys(filter(None, namespaces)))
    target.put("sparkJobNamespaces", [] if everywhere else names, source.origin(key))
    if everywhere and names:
        target.put("spark.rbac.namespaces", names, source.origin(key))


def finish(source: Source, target: Target) -> Target:
    """Settle the rules that span keys, which the other charts leave unchecked, and validate."""
    if target.get("metrics.port") == Health().port and target.get("health.port") is None:
        target.put("health.port", Health().port + 1)
    for key, needed in (("podMonitor.enabled", "metrics.enabled"), ("ui.ingress.urlFormat", "ui.service.enabled")):
        if target.get(key) and target.get(needed) is False:
            target.note(key, Verdict.NOT_CARRIED, f"cannot work while {needed} is false")
            target.remove(key)
    if target.get("rbac.create") is False:
        target.note(
            "rbac.create", Verdict.CHECK, "this operator needs other permissions; `sparkwright render` shows them"
        )
    drop_what_jobs_inherited(source, target)
    has_pod_terms = any(target.get(("affinity", key)) for key in ("podAffinity", "podAntiAffinity"))
    constraints = target.get("topologySpreadConstraints") or ()
    has_selector = any(isinstance(each, dict) and "labelSelector" in each for each in constraints)
    for key, selects in (("affinity", has_pod_terms), ("topologySpreadConstraints", has_selector)):
        if selects:
            message = "to select the operator's pods, a labelSelector must match app.kubernetes.io/name: sparkwright"
            target.note(key, Verdict.CHECK, message)
    target.data = {key: target.data[key] for key in _KEY_ORDER if key in target.data}
    problems = list(find_passwords(target.data))
    try:
        validate_values(target.data)
    except InvalidSpec as invalid:
        for problem in invalid.problems:
            is_template = source.is_template(target.get(problem.path))
            problems.append(Problem(problem.path, _FILLED_IN, "warning") if is_template else problem)
    target.settle(problems)
    return target
