"""Which documents are ours, and whether they say so correctly."""

import difflib
import json
from functools import cache
from typing import Any

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import HISTORY, KINDS, Kind
from sparkwright_sidecar.api.labels import GROUP
from sparkwright_sidecar.api.problems import Problem, suggest

_BY_NAME = {kind.name: kind for kind in KINDS}
_APACHE_GROUP = "spark.apache.org"


def is_object(data: Any) -> bool:
    """Whether this is meant as a Kubernetes object, of any kind."""
    return isinstance(data, dict) and ("apiVersion" in data or "kind" in data or {"metadata", "spec"} <= data.keys())


def identify(obj: Json) -> tuple[Kind | None, list[Problem]]:
    """The kind to check `obj` as, if any. An object that is plainly someone else's has no kind and no problem."""
    name, api_version = obj.get("kind"), obj.get("apiVersion")
    kind = _BY_NAME.get(name) if isinstance(name, str) else None
    if kind is not None and api_version == kind.api_version:
        return kind, []
    group = api_version.rpartition("/")[0] if isinstance(api_version, str) else ""
    if kind is None:
        return None, _unknown_kind(name, api_version, group)
    if group and not _resembles_our_group(group):
        if kind is HISTORY:
            return None, []  # Another operator's server can read our jobs' logs, so it is no mistake.
        fix = "convert it with `sparkwright import`" if group == _APACHE_GROUP else f"ours is {kind.api_version}"
        message = f"{group} is another operator's group, so this object is not checked or run; {fix}"
        return None, [Problem(("apiVersion",), message, "warning")]
    found = "is missing" if api_version is None else f"{json.dumps(api_version)[:80]} is not served"
    return kind, [Problem(("apiVersion",), f"{found}; write {kind.api_version}")]


def _unknown_kind(name: Any, api_version: Any, group: str) -> list[Problem]:
    choices = ", ".join(_BY_NAME)
    if name is None and (api_version is None or _resembles_our_group(group)):
        return [Problem(("kind",), f"is missing; a Spark manifest is one of {choices}")]
    if not _resembles_our_group(group):
        return []
    hint = suggest(str(name), _BY_NAME) or f"; write one of {choices}"
    return [Problem(("kind",), f"{GROUP} has no kind {json.dumps(name)[:80]}{hint}")]


@cache
def _resembles_our_group(group: str) -> bool:
    return "sparkoperator" in group or bool(difflib.get_close_matches(group.lower(), [GROUP], cutoff=0.85))
