"""The user's manifests: read and checked before anything starts, then applied."""

from collections.abc import Callable, Iterable
from pathlib import Path

from sparkwright.documents import Document, DocumentError, read_documents
from sparkwright.errors import InputError
from sparkwright.lint.collecting import Collector
from sparkwright.lint.findings import Report
from sparkwright.lint.identity import identify
from sparkwright.lint.manifest import is_complete
from sparkwright.lint.output import describe
from sparkwright.live.client import ApiError, Client
from sparkwright.live.requests import STRICT
from sparkwright.sandbox.install import create_if_absent, ensure_namespace, install_crds, is_crd
from sparkwright.text import escaped
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.labels import GROUP


def read_manifests(paths: Iterable[str], say: Callable[[str], None]) -> list[Document]:
    documents = []
    for path in paths:
        found = _read_folder(path, say) if Path(path).is_dir() else read_documents(path)
        if not found:
            raise InputError(f"{path}: holds no manifest")
        documents += found
    for document in documents:
        if not (isinstance(document.data, dict) and is_complete(document.data, "name", "generateName")):
            needs = "a manifest needs apiVersion, kind and metadata.name, each a string"
            raise InputError(f"{document.where}: {needs}; give a values file with -f")
    return documents


def is_spark_object(obj: Json) -> bool:
    return bool(obj["apiVersion"].startswith(f"{GROUP}/"))


def apply_manifests(client: Client, documents: Iterable[Document], namespace: str) -> tuple[list[Json], list[str]]:
    """The objects as stored, and a line for each that was refused. `namespace` is for those that name none."""
    stored, refusals = [], []
    for document in sorted(documents, key=lambda each: _order(each.data)):
        try:
            stored.append(_apply(client, document.data, namespace))
        except ApiError as error:
            kind = identify(document.data)[0] if error.reason == "UnknownKind" else None
            is_off = kind and not client.serves(kind.name)
            advice = f'; add "{kind.controller}" to controllers in the values' if kind and is_off else ""
            refusals.append(f"{document.where}: refused by the API server: {error}{advice}")
    return stored, refusals


def _read_folder(path: str, say: Callable[[str], None]) -> list[Document]:
    """The objects that `lint` finds there, which leaves out values, templates and patches."""
    report = Report()
    collector = Collector(report)
    collector.add(path, named=False)
    for finding in report.findings:
        if finding.severity == "error":
            raise DocumentError(finding.file, finding.line, finding.message)
        say(describe(finding))
    for document in collector.objects:
        if document.ambiguities:
            raise document.ambiguities[0]
    for file in report.skipped:
        say(escaped(f"Leaving out {file}: it is a template or a patch"))
    for file in dict.fromkeys(document.source for document in collector.values):
        say(escaped(f"Leaving out the values in {file}: give them with -f"))
    return collector.objects


def _order(obj: Json) -> tuple[bool, bool]:
    """Namespaces and CRDs first; Spark objects last, after whatever they may refer to."""
    return not (is_crd(obj) or obj["kind"] == "Namespace"), is_spark_object(obj)


def _apply(client: Client, obj: Json, namespace: str) -> Json:
    namespace = obj["metadata"].get("namespace") or namespace
    ensure_namespace(client, namespace)
    obj = obj | {"metadata": obj["metadata"] | {"namespace": namespace}}
    stored = create_if_absent(client, obj, STRICT) or client.apply(obj, query=STRICT)
    install_crds(client, [obj])
    return stored
