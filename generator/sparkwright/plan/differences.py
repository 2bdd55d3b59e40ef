"""The fields in which two documents differ, with values that are fit to print."""

import re
from collections.abc import Iterator
from typing import Any

from sparkwright.plan.result import Difference
from sparkwright_sidecar.api.problems import FieldPath, Problem, format_path

HIDDEN = "(hidden)"

# Wider than lint's rule: a false alarm costs nothing here, and a plan is posted where more people read than the file.
_WORD = (
    r"pass(?:word|wd|phrase)?(?![a-z])|pwd|secret|token|credential|authorization|key(?![a-z])|\bsas\b|\bsig\b|webhook"
)
_SECRET_NAME = re.compile(_WORD, re.I)
_SECRET_TEXT = re.compile(
    rf"(?i:(?:{_WORD})[\w.-]{{0,80}}[\\\"' ]{{0,3}}[=:]|(?:--[\w.-]{{0,80}}?(?:{_WORD})|bearer|basic) )"
    r"|://[^/\s:@]*:[^\s@]*@|-----BEGIN|A[KS]IA[A-Z0-9]{16}"
)
_LONG_WORD = re.compile(r"[A-Za-z0-9+_]{20,}")
# These name a Secret, or only sound like one.
_PLAIN_FIELDS = frozenset(
    {"image", "imagePullSecrets", "key", "mainClass", "rerunToken", "runNowToken", "secretName", "secretType"}
    | {"tlsSecretName", "topologyKey"}
)


def differing_paths(before: Any, after: Any, path: FieldPath = ()) -> Iterator[FieldPath]:
    """A list whose length has changed is one field."""
    if before == after:
        return
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for index, pair in enumerate(zip(before, after, strict=True)):
            yield from differing_paths(*pair, (*path, index))
    elif (before or after) and all(side is None or isinstance(side, dict) for side in (before, after)):
        before, after = before or {}, after or {}
        for key in before | after:
            yield from differing_paths(before.get(key), after.get(key), (*path, key))
    else:
        yield path


def difference(before: Any, after: Any, path: FieldPath) -> Difference:
    (old, is_old_secret), (new, is_new_secret) = _find(before, path), _find(after, path)
    # A variable that is renamed in the same edit may have a telling name on one side only.
    shown = [_masked(value, path[-1], is_old_secret or is_new_secret) for value in (old, new)]
    if isinstance(old, list) and isinstance(new, list):
        shown = [
            [mask for item, mask in zip(own, masks, strict=True) if item not in other] if len(own) > 3 else masks
            for own, other, masks in zip((old, new), (new, old), shown, strict=True)
        ]
    return Difference(format_path(path), *shown)


def told(problem: Problem, document: Any) -> str:
    """A message may quote the value that it is about."""
    value, is_secret = _find(document, problem.path)
    if not problem.path or isinstance(value, dict | list) or _masked(value, problem.path[-1], is_secret) == value:
        return str(problem)
    return f"{format_path(problem.path)}: is refused, and its value is hidden; `sparkwright lint` says why"


def _find(value: Any, path: FieldPath) -> tuple[Any, bool]:
    is_secret = False
    for step in path:
        is_in_list = isinstance(value, list) and isinstance(step, int) and step < len(value)
        if not (is_in_list or (isinstance(value, dict) and step in value)):
            return None, False
        value, is_secret = value[step], _holds_a_secret(value, step, is_secret)
    return value, is_secret


def _holds_a_secret(parent: Any, step: str | int, is_parent_secret: bool) -> bool:
    """Going by its name: its key, its variable's name, or the flag before it."""
    if isinstance(step, int):
        flag = parent[step - 1] if step else ""
        return is_parent_secret or (isinstance(flag, str) and "=" not in flag and _is_secret_flag(flag))
    name = str(parent.get("name")) if step == "value" else step
    return name not in _PLAIN_FIELDS and _SECRET_NAME.search(name) is not None


def _is_secret_flag(word: str) -> bool:
    return word == "-p" or (word.startswith("-") and _SECRET_NAME.search(word) is not None)


def _masked(value: Any, step: str | int, is_secret: bool) -> Any:
    if isinstance(value, dict):
        return {key: _masked(item, key, _holds_a_secret(value, key, is_secret)) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked(item, at, _holds_a_secret(value, at, is_secret)) for at, item in enumerate(value)]
    if value is None or isinstance(value, bool):
        return value
    return HIDDEN if is_secret or (step not in ("image", "mainClass") and _looks_secret(str(value))) else value


def _looks_secret(text: str) -> bool:
    is_random = any(
        all(re.search(sort, word) for sort in ("[a-z]", "[A-Z]", r"\d")) for word in _LONG_WORD.findall(text)
    )
    return is_random or _SECRET_TEXT.search(text) is not None
