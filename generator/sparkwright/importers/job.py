"""A job as Spark sees it, a main file and properties, to the fields of a SparkApplication."""

import posixpath
import re
from dataclasses import replace
from pathlib import PureWindowsPath

from sparkwright.importers import manifests
from sparkwright.importers.manifests import IMAGE, Given, Properties, Setting
from sparkwright.importers.notes import Note, Verdict
from sparkwright.importers.spark_version import version_shown
from sparkwright.importers.target import Target
from sparkwright.values.model import JobServiceAccount
from sparkwright_sidecar.api.application import ApplicationSpec
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.spark.application.conf_rules import NO_MAIN_FILE
from sparkwright_sidecar.spark.application.job import K8S, ROLES

SPARK_VERSION = "4.0.4"
"""What is written where the user has named none."""

_WORK_DIRECTORY = "/opt/spark/work-dir"
_SCHEME = re.compile(r"[A-Za-z][-+.A-Za-z0-9]*:")
_ON_WINDOWS = re.compile(r"(?:file:/*)?[A-Za-z]:[/\\]|[^:]*\\")
_TEXT_FIELDS = {
    IMAGE: "image",
    f"{IMAGE}.pullPolicy": "imagePullPolicy",
    **{
        key: f"{role}.{field}"
        for role in ROLES
        for key, field in {
            f"spark.{role}.memory": "memory",
            f"spark.{role}.memoryOverhead": "memoryOverhead",
            f"spark.{role}.extraJavaOptions": "javaOptions",
            f"{K8S}{role}.request.cores": "coreRequest",
            f"{K8S}{role}.limit.cores": "coreLimit",
            f"{K8S}{role}.container.image": "image",
            f"{K8S}authenticate.{role}.serviceAccountName": "serviceAccount",
        }.items()
    },
}
_COUNT_FIELDS = {
    "spark.driver.cores": "driver.cores",
    "spark.executor.cores": "executor.cores",
    "spark.executor.instances": "executor.instances",
}
_FILE_FIELDS = {
    "spark.jars": "deps.jars",
    "spark.files": "deps.files",
    "spark.submit.pyFiles": "deps.pyFiles",
    "spark.archives": "deps.archives",
}
_LIST_FIELDS = {
    f"{IMAGE}.pullSecrets": "imagePullSecrets",
    "spark.jars.packages": "deps.packages",
    "spark.jars.excludes": "deps.excludePackages",
    "spark.jars.repositories": "deps.repositories",
    **_FILE_FIELDS,
}
_NOT_CARRIED = {
    "spark.yarn.": "configures YARN",
    "spark.mesos.": "configures Mesos",
    f"{K8S}submission.waitAppCompletion": "nothing waits on the submitting side; use `kubectl wait`",
}
_FIELD_ORDER = [field.alias or name for name, field in ApplicationSpec.model_fields.items()]


def split_list(text: str) -> list[str]:
    return [item for part in text.split(",") if (item := part.strip())]


def finish_job(target: Target, main: Setting | None, properties: Properties, given: Given, program: str = "") -> Json:
    """`target` has its metadata, and any of the spec that is no property. `program` is spark-submit's path."""
    file = _reachable(main.value, main, target) if main else NO_MAIN_FILE
    target.put("spec.mainApplicationFile", file, main.origin if main else None)
    extension = posixpath.splitext(file.partition("#")[0])[1].lower()
    target.put("spec.type", {".py": "Python", ".r": "R"}.get(extension, "Scala"))
    if namespace := properties.pop(f"{K8S}namespace", None):
        if target.get("metadata.namespace") in (None, namespace.value):
            target.put("metadata.namespace", namespace.value, namespace.origin)
        else:
            properties[f"{K8S}namespace"] = namespace
    for key, setting in list(properties.items()):
        if _lift(key, setting, target):
            del properties[key]
    _fill_gaps(target, properties, given, program)
    obj = manifests.finish(target, properties)
    return obj | {"spec": {key: obj["spec"][key] for key in _FIELD_ORDER if key in obj["spec"]}}


def _lift(key: str, setting: Setting, target: Target) -> bool:
    """Move a property to its own field, if it has one."""
    value, origin = setting
    if key in _TEXT_FIELDS:
        target.put(f"spec.{_TEXT_FIELDS[key]}", value or None, origin)
    elif key in _COUNT_FIELDS:
        if not re.fullmatch(r"[0-9]{1,9}", value.strip()):
            if not any(note.origin == origin and note.verdict is Verdict.ERROR for note in target.notes):
                target.notes.append(origin.error(f"must be a whole number, not {value[:40]!r}"))
            return True
        # Only a property can ask for no executors.
        if int(value) == 0 and key == "spark.executor.instances":
            return False
        target.put(f"spec.{_COUNT_FIELDS[key]}", int(value), origin)
    elif key in _LIST_FIELDS:
        items = [_reachable(item, setting, target) if key in _FILE_FIELDS else item for item in split_list(value)]
        target.put(f"spec.{_LIST_FIELDS[key]}", items or None, origin)
    elif reason := next((reason for prefix, reason in _NOT_CARRIED.items() if key.startswith(prefix)), None):
        target.notes.append(Note(origin, Verdict.NOT_CARRIED, reason))
    else:
        return False
    return True


def _reachable(uri: str, setting: Setting, target: Target) -> str:
    """spark-submit uploads a file from its own disk. The operator has no such disk."""
    if _ON_WINDOWS.match(uri):
        path = PureWindowsPath(uri).name
    elif _SCHEME.match(uri) and not uri.lower().startswith("file:"):
        return uri
    else:
        path = re.sub(r"^file:/*", "/", uri, flags=re.IGNORECASE)
    path = posixpath.normpath(posixpath.join(_WORK_DIRECTORY, path))
    in_image = f"local://{path}".replace(" ", "%20")
    message = f"{uri} was on the submitter's disk and is now {in_image}; put it in the image, or write a remote URI"
    target.notes.append(Note(setting.origin, Verdict.CHECK, message))
    return in_image


def _fill_gaps(target: Target, properties: Properties, given: Given, program: str) -> None:
    def assume(field: str, value: str, what: str, fix: str) -> None:
        target.put(f"spec.{field}", value)
        target.note((), Verdict.CHECK, f"no {what} is named, so spec.{field} is {value}; {fix}")

    if not target.get("metadata.namespace"):
        target.put("metadata.namespace", given.namespace)
    images = [target.get(f"spec.{field}") for field in ("image", "driver.image", "executor.image")]
    # Spark overwrites a template's image, so that one does not count.
    lacks_image = not images[0] and not all(images[1:])
    if not target.get("spec.sparkVersion") and given.spark_version:
        target.put("spec.sparkVersion", given.spark_version, replace(target.origin(()), key="--spark-version"))
    shown = version_shown(target, given.image if lacks_image else None, program)
    if not target.get("spec.sparkVersion"):
        if shown:
            target.put("spec.sparkVersion", shown)
        else:
            assume("sparkVersion", SPARK_VERSION, "Spark version", "give yours with --spark-version")
    if lacks_image:
        if given.image:
            target.put("spec.image", given.image)
        else:
            assume("image", f"apache/spark:{target.get('spec.sparkVersion')}", "image", "give yours with --image")
    pod = target.get("spec.driver.template.spec")
    if not (target.get("spec.driver.serviceAccount") or (isinstance(pod, dict) and pod.get("serviceAccountName"))):
        fix = "change it if your job account has another name"
        assume("driver.serviceAccount", JobServiceAccount().name, "ServiceAccount", fix)
    dynamic = properties.get("spark.dynamicAllocation.enabled")
    is_dynamic = dynamic is not None and dynamic.value.strip().lower() == "true"
    if not (is_dynamic or target.get("spec.executor.instances") or "spark.executor.instances" in properties):
        # Spark's own default. A SparkApplication's is 1.
        target.put("spec.executor.instances", 2)
