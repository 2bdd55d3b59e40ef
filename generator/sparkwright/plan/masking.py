"""Hides what looks secret. Wider than lint's rule: a false alarm costs little, and a plan has many readers."""

import re
from typing import Any

from sparkwright_sidecar.api.problems import FieldPath, Problem, format_path

HIDDEN = "(hidden)"
# A search holds the interpreter, and with it every page of a console.
_LONGEST_SEARCHED = 20_000

# In `apiKeyProd` a capital ends the word; in `keystore` and `passive` it goes on.
_WORD = (
    r"(?i:pass(?:word|wd|phrase)|pwd|secret|token|credential|authorization|webhook|user[._]?info"
    r"|(?<![a-z])(?:auth|sas|sig|dsn)(?![a-z]))|(?i:pass|keys?)(?![a-z])"
)
_SECRET_NAME = re.compile(_WORD)
_SECRET_TEXT = re.compile(
    rf"(?:{_WORD})[\w.-]{{0,80}}[\\\"' ]{{0,3}}[=:]|(?i:bearer|basic) "
    rf"|(?<![\w.-])--[\w.-]{{0,80}}?(?:{_WORD})[\w.-]{{0,80}} "
    # Before a host: user:password@, a key alone, or Oracle's user/password@.
    r"|://[^/\s:@]{0,200}:[^\s@]{0,200}@|://\w{20,200}@|:\w{1,200}/[^\s@/]{1,200}@|-----BEGIN|A[KS]IA[A-Z0-9]{16}"
)
_LONG_WORD = re.compile(r"[A-Za-z0-9+_]{20,}")
_YAML_TAG_OR_ALIAS = re.compile(r"(?<!\w)[*!&]\w")
_PLACE = re.compile(r"(?:.*?:\d+: )?")
# Fields that name a Secret, or only sound like one. In a map whose keys the user chooses, they are any other key.
_PLAIN_FIELDS = frozenset(
    {"configChanges", "image", "imagePullSecrets", "key", "mainClass", "rerunToken", "runNowToken", "secretName"}
    | {"secretType", "tlsSecretName", "topologyKey"}
)
_USERS_MAPS = frozenset({"annotations", "envVars", "hadoopConf", "labels", "sparkConf"})


def find(document: Any, path: FieldPath) -> tuple[Any, bool]:
    """The value, if there is one, and whether it is secret by its name."""
    value, is_secret = document, False
    for depth, step in enumerate(path):
        is_in_list = isinstance(value, list) and isinstance(step, int) and step < len(value)
        if not (is_in_list or (isinstance(value, dict) and step in value)):
            return None, False
        value, is_secret = value[step], _is_named_secret(value, path[: depth + 1], is_secret)
    return value, is_secret


def masked(value: Any, path: FieldPath, is_secret: bool) -> Any:
    if isinstance(value, dict | list):
        steps = list(value) if isinstance(value, dict) else range(len(value))
        items = [masked(value[at], (*path, at), _is_named_secret(value, (*path, at), is_secret)) for at in steps]
        return dict(zip(steps, items, strict=True)) if isinstance(value, dict) else items
    if value is None or isinstance(value, bool):
        return value
    return HIDDEN if is_secret or (not _is_plain(path) and _looks_secret(str(value))) else value


def told(problem: Problem, document: Any) -> str:
    """A message may quote the value that it is about."""
    value, is_secret = find(document, problem.path)
    if isinstance(value, dict | list) or masked(value, problem.path, is_secret) == value:
        return str(problem)
    return f"{format_path(problem.path)}: is refused, and its value is hidden; `sparkwright lint` says why"


def without_secrets(error: str) -> str:
    """Of an error in reading a file, whose reason may quote any part of it."""

    def line_of(text: str) -> str:
        reason = _PLACE.sub("", text, count=1)
        if not (_SECRET_NAME.search(reason) or _looks_secret(reason) or _YAML_TAG_OR_ALIAS.search(reason)):
            return text
        return f"{text.removesuffix(reason)}the reason may quote a secret; `sparkwright lint` gives it"

    return "\n".join(map(line_of, error.split("\n")))


def _is_plain(path: FieldPath) -> bool:
    return bool(path) and path[-1] in _PLAIN_FIELDS and _USERS_MAPS.isdisjoint(path)


def _is_named_secret(parent: Any, path: FieldPath, is_parent_secret: bool) -> bool:
    """By its key, its variable's name, or the flag before it."""
    step = path[-1]
    if isinstance(step, int):
        return is_parent_secret or (step > 0 and _is_secret_flag(str(parent[step - 1])))
    name = str(parent.get("name", "")) if step == "value" else step
    return not _is_plain(path) and _SECRET_NAME.search(name) is not None


def _is_secret_flag(word: str) -> bool:
    return word == "-p" or (word.startswith("-") and "=" not in word and _SECRET_NAME.search(word) is not None)


def _looks_secret(text: str) -> bool:
    if len(text) > _LONGEST_SEARCHED:
        return True
    words = _LONG_WORD.findall(text)
    is_random = any(all(re.search(sort, word) for sort in ("[a-z]", "[A-Z]", r"\d")) for word in words)
    return is_random or _SECRET_TEXT.search(text) is not None
