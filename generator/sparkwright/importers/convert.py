"""Tells what an input is, and hands it to the importer for that."""

import re
from collections.abc import Iterable, Sequence

from sparkwright.documents import Document, DocumentError, parse_documents
from sparkwright.errors import InputError
from sparkwright.importers import shell, spark_submit
from sparkwright.importers.charts import Chart, import_values
from sparkwright.importers.manifests import Given
from sparkwright.importers.notes import Imported, Note, Origin, Refused, Verdict
from sparkwright.importers.objects import import_objects
from sparkwright.importers.windows import suspicions
from sparkwright.lint.identity import is_object

_RUNS_SPARK_SUBMIT = re.compile(
    r"""^(?:[^#\n]*[\s/\\("'`=%])?spark[23]?-submit(?:2?\.cmd)?["']?(?:[ \t\xa0\\]|$)""", re.MULTILINE
)
_FENCE = re.compile(r"^```", re.MULTILINE)
# A Makefile's rule is followed by a tab.
_STARTS_AS_YAML = re.compile(r"(?:[ \t]*(?:#.*|---)?\n)*+(?:[a-z][\w./-]*:(?!\n\t)\s|\{\{|\{\s*\")")
_UNKNOWN_INPUT = "is not a chart's values, a manifest or a spark-submit command; remove it, or import another file"
_YAML_KEY = re.compile(r"[\w./-]+|[A-Z -]+ VALUES")


def import_text(
    text: str, file: str, given: Given, *, chart: Chart | None = None, release: str | None = None
) -> Imported:
    """Raises InputError if nothing can be read. `chart` and `release` are for values, and `given` for the rest."""
    if not text.strip():
        # Helm prints `null` for a release with no values, and nothing when it fails.
        raise DocumentError(file, None, "is empty; check the command that wrote it")
    documents = _documents(text, file)
    if documents is not None and not any(is_object(document.data) for document in documents):
        if given != Given():
            raise InputError(f"{file} holds values; --namespace, --image and --spark-version are for jobs and clusters")
        try:
            return import_values(documents, file, chart, release)
        except Refused as refused:
            return Imported(errors=refused.errors)
    if documents is not None:
        return import_objects(text, documents, given, chart, release)
    if chart or release:
        raise InputError(f"{file} is a script; --from and --release are for a chart's values")
    return _import_script(text, file, given)


def import_commands(commands: Iterable[Sequence[shell.Word]], file: str, given: Given) -> Imported:
    result = Imported()
    names: set[str] = set()
    try:
        for words in commands:
            _import_command(words, file, given, names, result)
    except DocumentError as unreadable:
        result.refuse(unreadable)
    if not (result.documents or result.errors):
        raise InputError(f"{file}: no command in it runs spark-submit; if a variable names that program, write it out")
    return result


def _import_command(words: Sequence[shell.Word], file: str, given: Given, names: set[str], result: Imported) -> None:
    if spark_submit.program_index(words) is not None:
        notes: list[Note] = []
        try:
            result.documents.append(spark_submit.from_command(words, file, given, notes, names))
            result.notes += notes
        except Refused as error:
            result.refuse(error)
    elif quoted := spark_submit.quoted_command(words):
        reason = "runs spark-submit within quotes or $(...); write that command on a line of its own"
        result.errors.append(f"{file}:{quoted.line}: {reason}")


def _import_script(text: str, file: str, given: Given) -> Imported:
    commands = shell.commands(text, file)
    if fence := _FENCE.search(text):
        line = text.count("\n", 0, fence.start()) + 1
        raise DocumentError(file, line, "is a Markdown code fence; keep only the commands")
    suspected = list(suspicions(text, file))
    if certain := next((each for each in suspected if each.is_certain), None):
        raise certain.error(file)
    # A guess may say why a script cannot be read, but refuses none that can.
    try:
        result = import_commands(commands, file, given)
    except InputError:
        if not suspected:
            raise
        raise suspected[0].error(file) from None
    for each in suspected:
        if not result.documents:
            result.errors.insert(0, str(each.error(file)))
            break
        message = f"looks like a {each.shell} command, but is read as POSIX shell; compare the result with it"
        result.notes.append(Note(Origin(file, each.line, "spark-submit"), Verdict.CHECK, message))
    return result


def _documents(text: str, file: str) -> list[Document] | None:
    """None for a shell script."""
    may_be_script = text.startswith("#!") or ("-submit" in text and _RUNS_SPARK_SUBMIT.search(text))
    try:
        documents = parse_documents(text, file, tolerant=True)
    except DocumentError:
        if may_be_script and not _STARTS_AS_YAML.match(text):
            return None
        raise
    if any(is_object(document.data) for document in documents):
        return documents
    for document in documents:
        is_mapping = isinstance(document.data, dict)
        if may_be_script and not (is_mapping and all(map(_YAML_KEY.fullmatch, document.data))):
            return None
        if not is_mapping:
            raise DocumentError(file, document.line_of(), _UNKNOWN_INPUT)
    return documents
