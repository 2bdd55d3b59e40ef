"""What Apache's SparkApplication and SparkCluster share."""

from sparkwright.importers.manifests import Given, Properties, Setting, new_manifest
from sparkwright.importers.notes import Note, Verdict
from sparkwright.importers.source import Source
from sparkwright.importers.target import Target
from sparkwright_sidecar.api.kinds import Kind
from sparkwright_sidecar.api.labels import without_tracking

GROUP = "spark.apache.org"
REASONS = {
    "spec.runtimeVersions.scalaVersion spec.runtimeVersions.jdkVersion": "the image decides it",
    "metadata": "the API server or the old operator set it",
}

_VERSION_PLACEHOLDER = "{{SPARK_VERSION}}"


def start(source: Source, kind: Kind, given: Given) -> tuple[Target, Properties]:
    """Our object with its metadata and version, and the Spark properties that are yet to be placed."""
    target = new_manifest(kind, source.origin(), source.notes)
    source.take("apiVersion")
    source.take("kind")
    for key in ("metadata.name", "metadata.generateName", "metadata.namespace", "spec.suspend"):
        target.put(key, source.flag(key) if key == "spec.suspend" else source.text(key), source.origin(key))
    for key in ("labels", "annotations"):
        written = source.text_map(("metadata", key)) or {}
        kept = without_tracking(written) if source.peek("metadata.uid") else written
        target.put(("metadata", key), kept or None, source.origin(("metadata", key)))
        for name in written.keys() - kept.keys():
            source.skip(("metadata", key, name), "tracks the old object for a deployment tool")
    if source.take("status"):
        message = "the new object starts afresh: applying it runs it, whatever the old one has done"
        source.notes.append(Note(source.origin("status"), Verdict.NOT_CARRIED, message))

    key = "spec.runtimeVersions.sparkVersion"
    version = source.text(key) or given.spark_version
    target.put("spec.sparkVersion", version, source.origin(key))
    properties = {}
    for name, value in (source.text_map("spec.sparkConf") or {}).items():
        origin = source.origin(("spec", "sparkConf", name))
        if _VERSION_PLACEHOLDER in value and not version:
            source.notes.append(origin.error(f"{_VERSION_PLACEHOLDER} needs {key}; add it, or give --spark-version"))
        properties[name] = Setting(value.replace(_VERSION_PLACEHOLDER, version or ""), origin)
    return target, properties
