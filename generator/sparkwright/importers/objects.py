"""A file of Kubernetes objects. One that holds a Helm release is printed as it was written, but for what changes."""

import re
from collections.abc import Iterator, Sequence

from ruamel.yaml.error import YAMLError

from sparkwright.documents import Document, DocumentError, parse_documents
from sparkwright.documents.writing import dump_documents
from sparkwright.errors import InputError
from sparkwright.importers import apache_objects
from sparkwright.importers.apache_application import from_application
from sparkwright.importers.apache_cluster import from_cluster
from sparkwright.importers.charts import Chart
from sparkwright.importers.in_place import Conversion
from sparkwright.importers.manifests import Given
from sparkwright.importers.notes import Imported, Refused
from sparkwright.importers.releases import (
    Release,
    foreign_releases,
    is_release,
    mentions_of_an_old_chart,
    old_releases,
    stored_values,
)
from sparkwright.importers.source import Source
from sparkwright.importers.target import Target
from sparkwright.importers.yaml_text import NotWrittenOut, YamlText
from sparkwright.lint.identity import identify, is_object
from sparkwright.lint.objects import validate
from sparkwright_sidecar.api.base import Json

_APACHE_KINDS = {"SparkApplication": from_application, "SparkCluster": from_cluster}
# No scalar can hold such a line.
_DOCUMENT_START = re.compile(r"^(?=---(?:\s|$))", re.MULTILINE)
_HEADING = re.compile(r"(?:---(?:[ \t]+#.*)?\n)?(?:[ \t]*(?:#.*)?\n)*")
_WORKLOADS = ("Pod", "Job", "CronJob", "Deployment", "StatefulSet", "Workflow", "WorkflowTemplate", "CronWorkflow")
_UNUSED = "--namespace, --image and --spark-version do not change it"
_SHARED = "shares a part with another place, through an anchor or <<; write that part out"


def import_objects(
    text: str, documents: list[Document], given: Given, chart: Chart | None, release: str | None
) -> Imported:
    releases_of = old_releases
    if (chart or release) and not any(old_releases(document, documents) for document in documents):
        _require_one_release(documents, chart)
        releases_of = foreign_releases
    result = Imported()
    if not any(map(is_release, documents)):
        for document in documents:
            _import_object(document, given, result)
        return result
    parts: list[str] = []
    for part, own in document_texts(text, documents):
        for index, document in enumerate(own):
            if releases := releases_of(document, documents):
                part = _convert_releases(part, index, document, releases, given, chart, release, result)
            elif (objects := _import_object(document, given, result)) and objects != [document.data]:
                if len(own) > 1:
                    result.errors.append(f"{document.where}: is in one list with a Helm release; import it by itself")
                elif heading := _HEADING.match(part):
                    part = (heading[0] or "---\n" * bool(parts)) + dump_documents(objects)
        parts.append(part if part.endswith("\n") or not part else f"{part}\n")
    result.text = "".join(parts) if result.documents else ""
    return result


def _require_one_release(documents: list[Document], chart: Chart | None) -> None:
    """Where no name or key tells, --from does. It must not rewrite the other charts of a file."""
    file, count = documents[0].source, sum(len(foreign_releases(document, documents)) for document in documents)
    if not count:
        fix = "remove them, or import the values as a file of their own"
        raise InputError(f"{file} has no release of an old chart, which --from and --release are for; {fix}")
    if count > 1:
        fix = "import that one by itself, with --from"
        raise InputError(f"{file} has {count} releases, and no name or key tells which is the old operator's; {fix}")
    if not chart:
        raise InputError(f"{file}: no name or key tells whose chart it installs; add --from, or remove --release")


def document_texts(text: str, documents: Sequence[Document]) -> Iterator[tuple[str, list[Document]]]:
    """The text of each YAML document, and its objects: a List has several."""
    next_line, left = 1, list(reversed(documents))
    for part in _DOCUMENT_START.split(text):
        next_line += part.count("\n") + (bool(part) and not part.endswith("\n"))
        own = []
        while left and left[-1].line_of() < next_line:
            own.append(left.pop())
        yield part, own


def _convert_releases(
    part: str,
    index: int,
    document: Document,
    releases: list[Release],
    given: Given,
    chart: Chart | None,
    name: str | None,
    result: Imported,
) -> str:
    """The new text, or the old if the object is refused."""
    obj = Source(document)
    try:
        text = YamlText(part)
        conversion = Conversion(document, obj, text, ("items", index) if "items" in text.root.children else ())
        for release in releases:
            conversion.convert(release, chart, name)
        expected = [each.data for each in parse_documents(part, document.source, tolerant=True)]
        expected[index] = conversion.expected
        if [each.data for each in parse_documents(text.text, document.source, tolerant=True)] != expected:
            raise NotWrittenOut
    except NotWrittenOut:
        result.refuse(Refused([*obj.notes, obj.origin(releases[0].at).error(_SHARED)]))
    except YAMLError as error:
        problem = getattr(error, "problem", None) or "it is not YAML 1.2"
        reason = f"cannot be edited in place ({problem}); save it as plain YAML, or import its values as a file"
        result.refuse(DocumentError(document.source, document.line_of(), reason))
    except InputError as error:
        result.refuse(error)
    else:
        if given != Given():
            obj.remark("kind", _UNUSED)
        result.documents.append(conversion.expected)
        result.notes += obj.notes
        return text.text
    return part


def _import_object(document: Document, given: Given, result: Imported) -> list[Json]:
    source = Source(document)
    try:
        objects = _converted(document.data, source, given)
    except Refused as refused:
        result.refuse(refused)
        return []
    result.documents += objects
    result.notes += source.notes
    return objects


def _converted(obj: Json, source: Source, given: Given) -> list[Json]:
    if not is_object(obj):
        fix = "import values from a file of their own" if isinstance(obj, dict) else "remove it"
        raise Refused([source.origin().error(f"has no apiVersion and kind; {fix}")])
    if str(obj.get("apiVersion")).startswith(f"{apache_objects.GROUP}/"):
        if (convert := _APACHE_KINDS.get(str(obj.get("kind")))) is None:
            raise Refused([source.origin("kind").error(f"must be one of {', '.join(_APACHE_KINDS)}")])
        return convert(source, given)
    target = Target(source.origin(), source.notes, obj)
    kind, misnamed = identify(obj)
    if kind is None and not misnamed:
        _tell_of_another_kind(obj, source)
        return [target.settle(())]
    source.remark("kind", "needs no import, and is passed on as it is" + ("" if given == Given() else f"; {_UNUSED}"))
    problems = validate(obj)
    for problem in problems:
        target.trace(problem.path, source.origin(problem.path))
    return [target.settle(problems)]


def _tell_of_another_kind(obj: Json, source: Source) -> None:
    if mentions := list(mentions_of_an_old_chart(obj)):
        for path in mentions:
            source.lose(path, "is for the old chart, and is passed on as it is; import that chart's values as a file")
    elif entries := list(stored_values(obj)):
        for path in entries:
            source.lose(path, "holds the old chart's values, and is passed on as it is; import that text as a file")
    elif obj.get("kind") in _WORKLOADS and "spark-submit" in str(obj.get("spec")):
        source.lose("spec", "runs spark-submit, and is passed on as it is; import that command as a script")
    else:
        source.remark("kind", "is no Spark resource and no release of an old operator, and is passed on as it is")
