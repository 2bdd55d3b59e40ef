"""Workloads that an earlier release made. Any change to their pod templates would restart them."""

from collections.abc import Mapping
from dataclasses import replace

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.spark.cluster import naming
from sparkwright_sidecar.spark.cluster.conf import METRICS_PREFIX
from sparkwright_sidecar.spark.longrunning.children import WORKLOADS, Child
from sparkwright_sidecar.spark.longrunning.launch import PROPERTIES_KEY, without_naming


def with_running_scripts(children: list[Child], live: Mapping[str, Json]) -> list[Child]:
    """A workload whose start script does not name its user keeps that script until an edit rolls it anyway."""
    children = _with_running_metrics(children, live)
    return [replace(child, obj=_with_running_script(child.obj, live.get(child.key))) for child in children]


def _with_running_metrics(children: list[Child], live: Mapping[str, Json]) -> list[Child]:
    """Likewise, a master that was started without metrics gets them with the next edit that restarts it."""
    master = next(child for child in children if child.obj["kind"] == "StatefulSet")
    running, metadata = live.get(master.key), master.obj["metadata"]
    if running is None or _made_from(running) != _made_from(master.obj) or "annotations" not in metadata:
        return children
    if naming.SERVES_METRICS in (running["metadata"].get("annotations") or ()):
        return children
    key = f"ConfigMap/{naming.config_map(metadata['labels'][labels.CLUSTER_NAME], naming.MASTER)}"
    lines = next(child for child in children if child.key == key).obj["data"][PROPERTIES_KEY].splitlines(keepends=True)
    changes: dict[str, Json] = {
        key: {"data": {PROPERTIES_KEY: "".join(line for line in lines if not line.startswith(METRICS_PREFIX))}},
        master.key: {"metadata": {field: value for field, value in metadata.items() if field != "annotations"}},
    }
    return [replace(child, obj=child.obj | changes.get(child.key, {})) for child in children]


def _with_running_script(declared: Json, live: Json | None) -> Json:
    if declared["kind"] not in WORKLOADS or live is None:
        return declared
    if _made_from(declared) != _made_from(live) or without_naming(_pod(live)) != _pod(live):
        return declared
    template = declared["spec"]["template"] | {"spec": without_naming(_pod(declared))}
    return declared | {"spec": declared["spec"] | {"template": template}}


def _pod(workload: Json) -> Json:
    pod: Json = workload["spec"]["template"]["spec"]
    return pod


def _made_from(workload: Json) -> str | None:
    return (workload["spec"]["template"]["metadata"].get("annotations") or {}).get(labels.SPEC_HASH)
