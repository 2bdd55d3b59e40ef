"""Tells what an input is, and hands it to the importer for that."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from sparkwright.documents import Document, DocumentError, parse_documents
from sparkwright.errors import InputError
from sparkwright.importers import apache_objects, apache_values, kubeflow_values, shell, spark_submit
from sparkwright.importers.apache_application import from_application
from sparkwright.importers.apache_cluster import from_cluster
from sparkwright.importers.manifests import Given
from sparkwright.importers.notes import Imported, Note, Refused
from sparkwright.importers.source import Source
from sparkwright.importers.target import Target
from sparkwright.importers.windows import refuse_windows_script
from sparkwright.lint.identity import identify, is_object
from sparkwright.lint.objects import validate
from sparkwright.values.loading import check_values
from sparkwright_sidecar.api.base import Json

Chart = Literal["kubeflow-v1", "kubeflow-v2", "apache"]

_RUNS_SPARK_SUBMIT = re.compile(
    r"""^(?:[^#\n]*[\s/\\("'`=%])?spark[23]?-submit(?:2?\.cmd)?["']?(?:[ \t\xa0\\]|$)""", re.MULTILINE
)
_FENCE = re.compile(r"^```", re.MULTILINE)
_STARTS_AS_YAML = re.compile(r"(?:[ \t]*(?:#.*|---)?\n)*+(?:[\w./-]+:\s|\{\{|\{\s*\")")
_UNKNOWN_INPUT = "is not a chart's values, a manifest or a spark-submit command; remove it, or import another file"
_YAML_KEY = re.compile(r"[\w./-]+|[A-Z -]+ VALUES")
_SUBCHARTS = ("spark-operator", "spark-kubernetes-operator")
_APACHE_KINDS = {"SparkApplication": from_application, "SparkCluster": from_cluster}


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
            return _import_values(documents, file, chart, release)
        except Refused as refused:
            return Imported(errors=refused.errors)
    if chart or release:
        raise InputError(f"{file} holds no values; --from and --release are for a chart's values")
    if documents is None:
        return _import_script(text, file, given)
    result = Imported()
    for document in documents:
        source = Source(document)
        try:
            result.documents += _import_object(document, source, given)
            result.notes += source.notes
        except InputError as error:
            result.refuse(error)
    return result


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
    refuse_windows_script(text, file)
    return import_commands(commands, file, given)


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


def _import_object(document: Document, source: Source, given: Given) -> list[Json]:
    obj = document.data
    if not is_object(obj):
        reason = "has no apiVersion and kind; import values from a file of their own"
        raise Refused([source.origin().error(reason if isinstance(obj, dict) else _UNKNOWN_INPUT)])
    if str(obj.get("apiVersion")).startswith(f"{apache_objects.GROUP}/"):
        if (convert := _APACHE_KINDS.get(str(obj.get("kind")))) is None:
            raise Refused([source.origin("kind").error(f"must be one of {', '.join(_APACHE_KINDS)}")])
        return convert(source, given)
    kind, misnamed = identify(obj)
    if kind is None and not misnamed:
        source.remark("kind", "is no Spark resource, and is passed on as it is")
        return [Target(source.origin(), source.notes, obj).settle(())]
    unused = "" if given == Given() else "; --namespace, --image and --spark-version do not change it"
    source.remark("kind", f"needs no import, and is passed on as it is{unused}")
    target = Target(source.origin(), source.notes, obj)
    problems = validate(obj)
    for problem in problems:
        target.trace(problem.path, source.origin(problem.path))
    return [target.settle(problems)]


def _import_values(documents: list[Document], file: str, chart: Chart | None, release: str | None) -> Imported:
    if len(documents) > 1:
        raise DocumentError(file, documents[1].line_of(), "a second document of values starts here; merge the two")
    if not documents and chart is None:
        raise DocumentError(file, None, "sets no value; add --from kubeflow-v1, kubeflow-v2 or apache")
    document = documents[0] if documents else Document({}, file, (1, {}))
    root = next(((name,) for name in _SUBCHARTS if isinstance(document.data.get(name), dict)), ())
    source = Source(document, root)
    if root:
        parent = Source(document)
        parent.take(root)
        parent.skip_rest({}, "belongs to the parent chart")
        source.notes += parent.notes
    if chart is None and not root and _is_ours(document):
        source.remark((), "these are sparkwright's values already, and are passed on as they are")
        return Imported([Target(source.origin(), source.notes, document.data).settle(())], source.notes)

    chart = chart or _chart_of(source)
    if chart == "apache":
        if release:
            raise InputError("--release is for Kubeflow's values, where it names the job account")
        converted = apache_values.from_apache(source)
    else:
        convert = kubeflow_values.from_v1 if chart == "kubeflow-v1" else kubeflow_values.from_v2
        converted = convert(source, release)
    return Imported([converted], source.notes)


def _is_ours(document: Document) -> bool:
    """Valid as ours, and with a key that no other chart has."""
    theirs = kubeflow_values.V1_KEYS | kubeflow_values.V2_KEYS
    has_both_charts_keys = {"sparkJobNamespaces", "spark"} <= document.data.keys()
    return bool(document.data.keys() - theirs or has_both_charts_keys) and check_values(document)[0] is not None


def _chart_of(source: Source) -> Chart:
    keys = {key for key in source.peek(()) or () if not key.endswith(" VALUES")}
    if keys & apache_values.KEYS:
        return "apache"
    if keys & kubeflow_values.V2_KEYS:
        return "kubeflow-v2"
    if keys & (kubeflow_values.V1_KEYS - kubeflow_values.SHARED_KEYS - {"imagePullSecrets"}):
        return "kubeflow-v1"
    # They differ even with no value set: 1.x watches all namespaces, and 2.x one.
    reason = "no key tells whose values these are; add --from kubeflow-v1, kubeflow-v2 or apache"
    raise Refused([*source.notes, source.origin().error(reason)])
