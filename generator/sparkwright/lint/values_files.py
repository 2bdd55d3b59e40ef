"""Tells the operator's values from other YAML, and checks them."""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from sparkwright.documents import Document
from sparkwright.lint.findings import Rule
from sparkwright.lint.operator import Operator
from sparkwright.lint.passwords import find_passwords
from sparkwright.values.loading import check_values, merged
from sparkwright.values.model import Values
from sparkwright.values.validation import validate_values
from sparkwright.values.warnings import warnings_of
from sparkwright_sidecar.api.problems import InvalidSpec, Problem
from sparkwright_sidecar.api.settings import Settings

_KEYS = [field.alias or name for name, field in Values.model_fields.items()]
_BASE_NAMES = ("values", "base", "common")
OURS_ALONE = ["sparkJobNamespaces", "sparkJobNamespaceSelector", "jobDefaults", "namespaceSettings", "batchSchedulers"]


def looks_like_values(document: Document, *, is_data: bool = False) -> bool:
    """For a file met in a folder, where other charts' values and other tools' settings lie too."""
    if not isinstance(document.data, dict) or not document.data:
        return False
    if any(_resembles(key, OURS_ALONE, 0.85) for key in document.data):
        return True
    known = sum(key in _KEYS or _resembles(key, _KEYS, 0.8) for key in document.data)
    says_values = "values" in "/".join(Path(document.source).parts[-2:]).lower()
    if is_data and "values" not in Path(document.source).name.lower():
        return False  # A generator's file is a job's own settings, unless it is for a HelmRelease's `valuesFrom`.
    return known == len(document.data) or (says_values and known >= 0.75 * len(document.data))


def check_values_file(document: Document, others: Sequence[Document]) -> Iterator[tuple[Rule, Problem]]:
    """A rule that spans keys may be met by one of the `others`, which this file is merged over."""
    if not isinstance(document.data, dict):
        found = "a list" if isinstance(document.data, list) else "a single value"
        yield Rule.VALUES, Problem((), f"is {found}; a values file or a manifest is a mapping of `key: value` lines")
        return
    problems = _problems([document])
    if problems and others:
        remaining = {problem.path for problem in _problems([*others, document])}
        problems = [problem for problem in problems if problem.path in remaining]
    yield from ((Rule.VALUES, problem) for problem in problems)
    yield from ((Rule.PLAINTEXT_SECRET, problem) for problem in find_passwords(document.data))


def operator_of(documents: Sequence[Document], *, complete: bool) -> Operator:
    """The operator that values files describe, each taken as one environment. Invalid ones have no say."""
    environments = [check_values(*bases_of(document, documents), document)[0] for document in documents]
    valid = [values for values in environments if values is not None]
    if not valid:
        return Operator()
    operator = replace(Operator.of(valid[0], valid), settings=_joint_settings(documents) or valid[0].settings())
    # A broken or unseen file may be the one that names a namespace.
    return operator if complete and len(valid) == len(environments) else Operator(operator.settings)


def _joint_settings(documents: Sequence[Document]) -> Settings | None:
    """Of all the files, merged. Each environment's namespaces keep their settings, whichever list comes last."""
    written = merged(documents)
    named = written.get("namespaceSettings")
    try:
        return validate_values(
            written | ({"sparkJobNamespaces": list(named)} if isinstance(named, dict) else {})
        ).settings()
    except InvalidSpec:
        return None


def bases_of(document: Document, documents: Sequence[Document]) -> list[Document]:
    """The shared files that an environment's file adds to: those with a usual name, beside or above it."""
    folders = Path(document.source).absolute().parents
    return [
        other
        for other in documents
        if other is not document
        and Path(other.source).stem in _BASE_NAMES
        and Path(other.source).absolute().parent in folders
    ]


def _problems(documents: Sequence[Document]) -> list[Problem]:
    values, errors = check_values(*documents)
    return errors if values is None else list(warnings_of(values))


def _resembles(key: str, known: list[str], cutoff: float) -> bool:
    return bool(difflib.get_close_matches(key, known, cutoff=cutoff))
