"""What a pod of a preflight's trial says about the pod that it stands in for."""

from dataclasses import dataclass

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.conditions import Waiting
from sparkwright_sidecar.controllers.application.driver import start_trouble
from sparkwright_sidecar.kube.cache import ObjectRef, identity


@dataclass(slots=True)
class TrialPod(ObjectRef):
    app: str
    owner_uid: str
    role: str
    """The one that it stands in for."""
    spec_hash: str
    created: str
    deleting: bool
    is_placed: bool
    has_passed: bool
    trouble: Waiting | None


def read_trial_pod(pod: Json) -> TrialPod:
    metadata, status = pod["metadata"], pod.get("status") or {}
    annotations, containers = metadata.get("annotations") or {}, status.get("containerStatuses", ())
    trouble = start_trouble(status, "its trial pod")
    if status.get("phase") == "Failed":
        trouble = Waiting(status.get("reason", "Failed"), f"its trial pod was stopped: {status.get('message', '')}")
    return TrialPod(
        *identity(pod),
        app=metadata["labels"][labels.APP_NAME],
        owner_uid=next((owner["uid"] for owner in metadata.get("ownerReferences", ())), ""),
        role=annotations.get(labels.TRIAL_OF, ""),
        spec_hash=annotations.get(labels.SPEC_HASH, ""),
        created=metadata["creationTimestamp"],
        deleting="deletionTimestamp" in metadata,
        is_placed=bool(pod["spec"].get("nodeName")),
        has_passed=bool(containers) and all(_was_created(each["state"]) for each in containers),
        trouble=trouble,
    )


def _was_created(state: Json) -> bool:
    """The kubelet creates a container only once it has the image, the volumes and the environment."""
    if "terminated" in state:
        return bool(state["terminated"].get("reason") != "ContainerStatusUnknown")
    return "running" in state or state.get("waiting", {}).get("reason") == "RunContainerError"
