"""Values files and `--set` flags to `Values`, with each problem traced to where it was written."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from os import PathLike, fspath

from sparkwright.documents import Document, read_documents
from sparkwright.errors import InputError
from sparkwright.values.assignments import assign, parse_assignments
from sparkwright.values.model import Values
from sparkwright.values.shape import merge
from sparkwright.values.validation import validate_values
from sparkwright.values.warnings import warnings_of
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import QUOTE_IT, FieldPath, InvalidSpec, Problem

MOST_PROBLEMS_SHOWN = 20


def load_values(
    files: Iterable[str | PathLike[str]] = (), sets: Iterable[str] = (), string_sets: Iterable[str] = ()
) -> Values:
    """Merge the files in order, then the assignments, as Helm does. Raises InputError."""
    return values_from(read_values_files(files), sets, string_sets)


def check_values(*documents: Document) -> tuple[Values | None, list[Problem]]:
    """The values of these files over the defaults, or else every problem."""
    try:
        return validate_values(merged(documents)), []
    except InvalidSpec as invalid:
        return None, invalid.problems


def merged(documents: Iterable[Document]) -> Json:
    return reduce(merge, (document.data for document in documents if isinstance(document.data, dict)), {})


def read_values_files(files: Iterable[str | PathLike[str]]) -> list[Document]:
    documents = [document for file in files for document in read_documents(fspath(file))]
    for document in documents:
        if not isinstance(document.data, dict):
            raise InputError(f"{document.where}: values must be a mapping of keys, such as `replicas: 2`")
        if {"apiVersion", "kind"} <= document.data.keys():
            raise InputError(f"{document.where}: this is a {document.data['kind']} manifest, not a values file")
    return documents


def values_from(
    documents: Sequence[Document],
    sets: Iterable[str] = (),
    string_sets: Iterable[str] = (),
    *,
    warn: Callable[[str], object] | None = None,
) -> Values:
    written = merged(documents)
    assigned: list[FieldPath] = []
    for text, typed in [*((text, True) for text in sets), *((text, False) for text in string_sets)]:
        for path, value in parse_assignments(text, typed=typed):
            written = assign(written, path, value)
            assigned.append(path)
    try:
        values = validate_values(written)
    except InvalidSpec as invalid:
        lines = [_locate(problem, documents, assigned) for problem in invalid.problems[:MOST_PROBLEMS_SHOWN]]
        if len(invalid.problems) > len(lines):
            lines.append(f"and {len(invalid.problems) - len(lines)} more")
        raise InputError("\n".join(lines)) from None
    if warn and written:
        for problem in warnings_of(values):
            warn(_locate(problem, documents, assigned))
    return values


def _locate(problem: Problem, documents: Sequence[Document], assigned: list[FieldPath]) -> str:
    """The problem, headed by the last source that wrote its key, or else the most of its path."""
    if any(path[: len(problem.path)] == problem.path[: len(path)] for path in assigned):
        return f"--set {problem}".replace(QUOTE_IT, "use --set-string")
    writer = max(reversed(documents), key=lambda document: document.steps_written(problem.path), default=None)
    if writer is None or not writer.steps_written(problem.path):
        return str(problem)
    told = str(problem)
    if problem.wrong_quoting == "unquoted" and (written := writer.text_of(problem.path)):
        # The message has 1.1 or false where the file has 1.10 or no.
        told += f': "{written}"'
    return f"{writer.source}:{writer.line_of(problem.path)}: {told}"
