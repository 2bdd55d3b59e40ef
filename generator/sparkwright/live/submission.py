"""The file given to `submit`: one SparkApplication, and whatever it needs. All is checked before anything is sent."""

from dataclasses import dataclass

from sparkwright.documents import Document, read_documents, source_name
from sparkwright.errors import InputError
from sparkwright.lint.findings import Finding
from sparkwright.lint.manifest import is_complete
from sparkwright.lint.metadata import written_name
from sparkwright.lint.operator import Operator
from sparkwright.lint.output import describe
from sparkwright.lint.run import check_document
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import APPLICATION, Kind
from sparkwright_sidecar.api.problems import parse
from sparkwright_sidecar.api.settings import Settings


@dataclass(frozen=True)
class Submission:
    application: Json
    companions: list[Json]
    warnings: list[str]


def read_submission(file: str, chosen_namespace: str | None, default_namespace: str) -> Submission:
    """`chosen_namespace` is what -n said; a manifest that names another is refused, as kubectl refuses it."""
    applications, companions = [], []
    warnings: list[str] = []
    for document in read_documents(file):
        if not isinstance(document.data, dict):
            raise InputError(f"{document.where}: is not a Kubernetes object")
        kind, findings = _check(document, chosen_namespace or default_namespace)
        if errors := [describe(each) for each in findings if each.severity == "error"]:
            raise InputError("\n".join([f"{source_name(file)} was not submitted", *errors]))
        warnings += map(describe, findings)
        if kind is APPLICATION:
            applications.append(document)
        elif kind is not None:
            raise InputError(f"{document.where}: a {kind.name} is not submitted; use kubectl apply")
        elif is_complete(document.data, "name"):
            companions.append(document)
        else:
            raise InputError(f"{document.where}: an object needs apiVersion, kind and metadata.name")
    if len(applications) != 1:
        raise InputError(f"{source_name(file)}: holds {len(applications)} SparkApplications; submit takes exactly one")
    application = _placed(applications[0], chosen_namespace, default_namespace)
    namespace = application["metadata"]["namespace"]
    return Submission(application, [_placed(each, chosen_namespace, namespace) for each in companions], warnings)


def _check(document: Document, namespace: str) -> tuple[Kind | None, list[Finding]]:
    """The operator's values are unknown here, so a finding counts only if no value could cure it."""
    kind, findings = check_document(document, Operator(), namespace)
    _, lasting = check_document(document, Operator(_most_generous(document.data)), namespace)
    return kind, [finding for finding in findings if finding in lasting]


def _most_generous(obj: Json) -> Settings:
    scheduler = obj["spec"].get("batchScheduler") if isinstance(obj.get("spec"), dict) else None
    settings = {
        "jobDefaults": {"image": "spark"},
        "ui": {"ingress": {"urlFormat": "spark.example.com"}},
        "batchSchedulers": {"volcano": True, "yunikorn": True, "kubeSchedulerNames": [str(scheduler)]},
        "driverPodDisruptionBudget": {"enabled": True},
        "configChanges": {"configMaps": True, "secrets": True},
    }
    return parse(Settings, settings)


def _placed(document: Document, chosen: str | None, default: str) -> Json:
    obj = document.data
    written = written_name(obj, "namespace")
    if chosen and written and written != chosen:
        line = document.line_of(("metadata", "namespace"))
        raise InputError(f"{document.source}:{line}: metadata.namespace is {written}, but -n says {chosen}; drop one")
    # What `kubectl get -o yaml` adds belongs to the object that it was read from.
    of_the_server = ("uid", "resourceVersion", "generation", "creationTimestamp", "managedFields")
    metadata = {key: value for key, value in obj["metadata"].items() if key not in of_the_server}
    placed = {key: value for key, value in obj.items() if key != "status"}
    return placed | {"metadata": metadata | {"namespace": written or chosen or default}}
