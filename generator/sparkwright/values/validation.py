"""What the user wrote to `Values`, or the problems with it by key."""

import math
import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from sparkwright.values.model import NamespaceValues, Values
from sparkwright.values.shape import after_null, entry_model, fields_of, merge, resolve_nulls, with_defaults
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import QUOTE_IT, FieldPath, InvalidSpec, Problem, format_path, parse, suggest

# Helm writes these into its output unescaped, where YAML cannot hold them or reads them as something else.
UNSAFE_CHARACTERS = "\x7f-\x9f\ufeff\ufffe\uffff"
# Helm reads every number as a float.
LARGEST_NUMBER = 2**53

_UNSAFE = re.compile(f"[{UNSAFE_CHARACTERS}\ud800-\udfff]")
_KUBEFLOW_KEYS = {"controller", "webhook", "certManager", "prometheus", "hook", "serviceAccounts", "controllerThreads"}
_OTHER_NAMES = {"jobNamespaces": "sparkJobNamespaces", "sidecars": "extraContainers", "extraEnv": "env"}


def validate_values(written: Json) -> Values:
    """The values that `written` gives over the defaults. Raises InvalidSpec."""
    problems = list(_unknown_keys(Values, written, ()))
    data = _portable(resolve_nulls(merge(with_defaults(Values, {}), written), after_null(Values)), (), problems)
    try:
        values = parse(Values, data)
    except InvalidSpec as invalid:
        told = {problem.path for problem in problems}
        problems += [problem for problem in invalid.problems if problem.path not in told]
    if problems or (problems := list(values.conflicts())):
        raise InvalidSpec(problems)
    return values


def _unknown_keys(model: type[BaseModel], data: Json, path: FieldPath) -> Iterator[Problem]:
    known = {key: (section, entry_model(field)) for key, field, section in fields_of(model)}
    for key, value in data.items():
        if key not in known:
            yield Problem((*path, key), f"unknown key{_hint(str(key), path, list(known))}")
        elif isinstance(value, dict):
            section, entry = known[key]
            if section:
                yield from _unknown_keys(section, value, (*path, key))
            for name, each in value.items():
                if entry and isinstance(each, dict):
                    yield from _unknown_keys(entry, each, (*path, key, name))


def _hint(key: str, path: FieldPath, siblings: list[str]) -> str:
    if not path and key in _KUBEFLOW_KEYS:
        near = ' Or did you mean "controllers"?' if key == "controller" else ""
        return f"; if these are Kubeflow's values, `sparkwright import FILE` converts them.{near}".removesuffix(".")
    if not path and key == "sparkwright":
        return "; give the keys beneath it at the top level, as only a parent chart nests them"
    if not path and key.endswith(" VALUES"):
        return "; remove this heading, or use `helm get values -o yaml`"
    if key in _OTHER_NAMES:
        return f'; did you mean "{_OTHER_NAMES[key]}", at the top level?'
    is_namespaces = path[:1] == ("namespaceSettings",)
    paths = _all_paths(NamespaceValues, path[:2]) if is_namespaces else _all_paths(Values, ())
    elsewhere = [format_path(each) for each in paths if each[-1] == key]
    if len(elsewhere) == 1:
        return f'; did you mean "{elsewhere[0]}"? Check its indentation'
    return suggest(key, siblings) or f"; the keys here are {', '.join(siblings)}"


def _all_paths(model: type[BaseModel], path: FieldPath) -> Iterator[FieldPath]:
    for key, _, section in fields_of(model):
        yield (*path, key)
        if section:
            yield from _all_paths(section, (*path, key))


def _portable(value: Any, path: FieldPath, problems: list[Problem]) -> Any:
    """The value as Helm would hold it. What Helm would change or choke on is added to the problems."""
    if path == ("global",):
        return value
    if isinstance(value, dict):
        for key in value:
            _portable(key, (*path, key), problems)
        return {key: _portable(item, (*path, key), problems) for key, item in value.items()}
    if isinstance(value, list):
        return [_portable(item, (*path, index), problems) for index, item in enumerate(value)]
    if isinstance(value, str) and (unsafe := _UNSAFE.search(value)):
        problems.append(Problem(path, f"holds U+{ord(unsafe[0]):04X}, which Helm cannot pass on; remove it"))
    elif isinstance(value, int | float) and (abs(value) > LARGEST_NUMBER or math.isnan(value)):
        problems.append(Problem(path, f"Helm cannot hold this number exactly; {QUOTE_IT}", wrong_quoting="unquoted"))
    return value
