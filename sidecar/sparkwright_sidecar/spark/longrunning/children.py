"""Keeping a child object as declared: whether it needs a write, and which.

The API server and its webhooks add defaults and respell values, so a child never equals its declaration. Instead the
parent's status records two hashes for each child: of what was sent, and of what the server stored. While both still
hold there is nothing to do. To lose them costs one write that changes nothing.
"""

import hashlib
import json
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json, without_managed_fields
from sparkwright_sidecar.api.children import ChildHashes
from sparkwright_sidecar.api.kinds import controller_of, owner_reference
from sparkwright_sidecar.api.problems import FieldPath
from sparkwright_sidecar.spark.longrunning.health import has_ended
from sparkwright_sidecar.spark.templates import merge

# Which labels and annotations are ours, so that one no longer declared is removed and those of others are not.
DECLARED_KEYS = {"labels": f"{labels.GROUP}/declared-labels", "annotations": f"{labels.GROUP}/declared-annotations"}
INHERITED_LABELS = f"{labels.GROUP}/inherited-labels"
RESTARTED_AT = "kubectl.kubernetes.io/restartedAt"

WORKLOADS = frozenset({"Deployment", "StatefulSet"})
_NOT_CONTENT = frozenset({"apiVersion", "kind", "metadata", "status"})
# Admission fills these in on creation only, so an update that leaves them out would clear them.
_SET_ON_CREATION = {"Service": "loadBalancerClass", "Ingress": "ingressClassName"}


@dataclass(frozen=True)
class Child:
    """An object to keep, and the part of the parent's spec that it comes from."""

    obj: Json
    source: FieldPath = ("spec",)

    @property
    def key(self) -> str:
        return kind_and_name(self.obj)


class Step(Enum):
    NOTHING = auto()
    CREATE = auto()
    UPDATE = auto()
    ADOPT = auto()
    REPLACE = auto()
    AWAIT_DELETION = auto()
    REPORT_NAME_TAKEN = auto()


def kind_and_name(obj: Json) -> str:
    return f"{obj['kind']}/{obj['metadata']['name']}"


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def child_metadata(parent: Json, name: str, own_labels: dict[str, str], annotations: Json | None = None) -> Json:
    return {
        "name": name,
        "namespace": parent["metadata"]["namespace"],
        "labels": own_labels,
        **({"annotations": annotations} if annotations else {}),
        "ownerReferences": [owner_reference(parent)],
    }


def next_step(declared: Json, live: Json | None, hashes: ChildHashes | None, parent_label: str) -> Step:
    """What brings `live` to its declaration. `parent_label` is the label that holds the parent's name."""
    if live is None:
        return Step.CREATE
    ours, theirs = declared["metadata"]["ownerReferences"][0], controller_of(live)
    if theirs is None:
        # Left by `kubectl delete --cascade=orphan`, or restored from a backup.
        if (live["metadata"].get("labels") or {}).get(parent_label) != ours["name"]:
            return Step.REPORT_NAME_TAKEN
    elif theirs["uid"] != ours["uid"]:
        predecessor = (theirs["kind"], theirs["name"]) == (ours["kind"], ours["name"])
        return Step.AWAIT_DELETION if predecessor else Step.REPORT_NAME_TAKEN
    if live["metadata"].get("deletionTimestamp"):
        return Step.AWAIT_DELETION
    if declared["kind"] == "Pod" and _is_outdated_pod(declared, live, hashes):
        return Step.REPLACE
    if declared["kind"] == "Service" and _is_headless(declared) != _is_headless(live):
        return Step.REPLACE
    if theirs is None:
        return Step.ADOPT
    settled = hashes == hashes_of(declared, live) and has_count(declared, live) and _has_labels(declared, live)
    return Step.NOTHING if settled else Step.UPDATE


def hashes_of(declared: Json, stored: Json) -> ChildHashes:
    return ChildHashes(declared=digest(_content(declared)), stored=digest(_content(stored)))


def has_count(declared: Json, live: Json) -> bool:
    return "replicas" not in declared.get("spec", ()) or declared["spec"]["replicas"] == live["spec"]["replicas"]


def is_unedited(declared: Json, hashes: ChildHashes | None) -> bool:
    """Whether this very declaration has been applied before, so that writing it only repairs the child."""
    return hashes is not None and hashes.declared == digest(_content(declared))


def for_creation(declared: Json) -> Json:
    return {**declared, "metadata": {**declared["metadata"], **_labels_and_annotations(declared, {})}}


def for_update(declared: Json, live: Json) -> Json:
    """The declaration, with what others may rightly have set. It carries `live`'s version, so a race is a conflict."""
    references = [each for each in live["metadata"].get("ownerReferences") or () if not each.get("controller")]
    metadata = {
        **without_managed_fields(live["metadata"]),
        **_labels_and_annotations(declared, live["metadata"]),
        "ownerReferences": [*declared["metadata"]["ownerReferences"], *references],
    }
    if "spec" not in declared:
        return {**declared, "metadata": metadata}
    return {
        **declared,
        "metadata": metadata,
        "spec": _spec_for_update(declared["kind"], declared["spec"], live["spec"]),
    }


def next_pod(declared: Json, live: Json) -> Json | None:
    """A pod like those that would replace a running workload's. None if the declaration rolls no pods."""
    if declared["kind"] not in WORKLOADS or not live or declared["spec"].get("replicas") == 0:
        return None
    template, live_metadata = declared["spec"]["template"], live["spec"]["template"]["metadata"]
    if template["metadata"]["annotations"][labels.SPEC_HASH] == live_metadata.get("annotations", {}).get(
        labels.SPEC_HASH
    ):
        return None
    metadata = {
        "name": f"{live['metadata']['name']}-0",
        "namespace": live["metadata"]["namespace"],
        # Some admission policies refuse a pod that has no owner.
        "ownerReferences": [owner_reference(live, controller=False) | {"controller": True}],
    }
    return {"apiVersion": "v1", "kind": "Pod", **merge(template, {"metadata": metadata})}


def _spec_for_update(kind: str, spec: Json, live: Json) -> Json:
    if kind == "Pod":
        return live
    if kind == "PersistentVolumeClaim":
        return {**live, **spec}
    if kind in WORKLOADS:
        template = _template_for_update(spec["template"], live["template"])
        return {"replicas": live["replicas"], **spec, "template": template}
    field = _SET_ON_CREATION.get(kind, "")
    still_applies = kind != "Service" or spec.get("type") == "LoadBalancer"
    return {field: live[field], **spec} if field in live and still_applies else spec


def _template_for_update(template: Json, live: Json) -> Json:
    """Spares the pods a restart that only `kubectl rollout restart`, or a label of the parent, would cause."""
    metadata, live_metadata = template["metadata"], live.get("metadata") or {}
    annotations, live_annotations = metadata["annotations"], live_metadata.get("annotations") or {}
    if RESTARTED_AT in live_annotations:
        template = merge(template, {"metadata": {"annotations": {RESTARTED_AT: live_annotations[RESTARTED_AT]}}})
    if annotations[labels.SPEC_HASH] != live_annotations.get(labels.SPEC_HASH):
        return template
    # A chart's version label changes with every release; it reaches the pods when they next roll anyway.
    now, before = _keys(annotations, INHERITED_LABELS), _keys(live_annotations, INHERITED_LABELS)
    pod_labels = {key: value for key, value in (live_metadata.get("labels") or {}).items() if key in before}
    pod_labels |= {key: value for key, value in metadata["labels"].items() if key not in now}
    kept = {**template["metadata"]["annotations"], INHERITED_LABELS: ",".join(before)}
    return {**template, "metadata": {**metadata, "labels": pod_labels, "annotations": kept}}


def _is_outdated_pod(declared: Json, live: Json, hashes: ChildHashes | None) -> bool:
    if has_ended(live):
        return True
    made_from = (live["metadata"].get("annotations") or {}).get(labels.SPEC_HASH)
    images = {each["name"]: each.get("image", "") for each in live["spec"]["containers"]}
    has_images = all(images.get(each["name"], "").endswith(each["image"]) for each in declared["spec"]["containers"])
    if made_from is None:
        # Kubeflow's operator made it, and ignored any edit since. Its sessions live on unless it is plainly stale.
        return not has_images
    # The hashes alone may have been edited by hand, and the images alone may be a webhook's.
    edited = is_unedited(declared, hashes) and hashes != hashes_of(declared, live) and not has_images
    return edited or made_from != declared["metadata"]["annotations"][labels.SPEC_HASH]


def _is_headless(service: Json) -> bool:
    return "None" in (service["spec"].get("clusterIP"), *service["spec"].get("clusterIPs", ()))


def _content(obj: Json) -> Any:
    """The part of an object that only we may set."""
    kind, spec = obj["kind"], obj.get("spec") or {}
    if kind == "Pod":
        made_from = (obj["metadata"].get("annotations") or {}).get(labels.SPEC_HASH)
        return [made_from, [each.get("image") for each in spec["containers"]]]
    if kind == "PersistentVolumeClaim":
        return [spec.get("resources"), spec.get("storageClassName")]
    if kind in WORKLOADS:
        unrestarted = merge(spec, {"template": {"metadata": {"annotations": {RESTARTED_AT: ""}}}})
        return {**unrestarted, "replicas": None}
    return {key: value for key, value in obj.items() if key not in _NOT_CONTENT}


def _keys(annotations: Json, name: str) -> list[str]:
    return [key for key in annotations.get(name, "").split(",") if key]


def _labels_and_annotations(declared: Json, live_metadata: Json) -> Json:
    """The declared ones, over those that others have added."""
    live_annotations = live_metadata.get("annotations") or {}
    merged, bookkeeping = {}, {}
    for field, listed_in in DECLARED_KEYS.items():
        ours, formerly = declared["metadata"].get(field) or {}, _keys(live_annotations, listed_in)
        merged[field] = {key: value for key, value in (live_metadata.get(field) or {}).items() if key not in formerly}
        merged[field] |= ours
        bookkeeping[listed_in] = ",".join(sorted(ours))
    merged["annotations"] |= bookkeeping
    return merged


def _has_labels(declared: Json, live: Json) -> bool:
    wanted = _labels_and_annotations(declared, live["metadata"])
    return all(live["metadata"].get(field) == values for field, values in wanted.items())
