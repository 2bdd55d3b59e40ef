"""A history server's claim, in a driver's pod."""

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.spark.history import store
from sparkwright_sidecar.spark.longrunning.daemon import STOCK_IMAGE_ID

PATH_TAKEN = f"gets no event log, since the driver mounts something else at {store.MOUNT_PATH}; choose another path"


def is_path_taken(pod_spec: Json, container: Json, claim: str) -> bool:
    mount, volume = _mount_at_our_path(container), _volume_of(claim, pod_spec)
    if mount is None:
        return False
    is_root = not (mount.get("subPath") or mount.get("subPathExpr"))
    return not (volume and mount["name"] == volume["name"] and is_root) or _is_read_only(volume, mount)


def with_claim(pod_spec: Json, container: str, claim: str) -> Json:
    """The pod, with the claim mounted in that container. The kubelet hangs on a pod that lists one claim twice."""
    own = _volume_of(claim, pod_spec)
    volume = store.claim_volume(claim) | ({"name": own["name"]} if own else {})

    def mounted(each: Json) -> Json:
        # The volume has to be writable now, so each of its other mounts says for itself that it is not.
        mounts = [
            mount | {"readOnly": True} if own and mount["name"] == own["name"] and _is_read_only(own, mount) else mount
            for mount in each.get("volumeMounts", ())
        ]
        if each["name"] == container and not _mount_at_our_path(each):
            mounts.append({"name": volume["name"], "mountPath": store.MOUNT_PATH})
        return each | {"volumeMounts": mounts} if mounts else each

    # The server's fsGroup opens the claim to that group. An fsGroup here would also change the job's other volumes.
    security = pod_spec.get("securityContext", {})
    groups = list(dict.fromkeys([*security.get("supplementalGroups", ()), STOCK_IMAGE_ID]))
    return {
        **pod_spec,
        **{key: list(map(mounted, pod_spec[key])) for key in ("initContainers", "containers") if key in pod_spec},
        "volumes": [*(each for each in pod_spec.get("volumes", ()) if each is not own), volume],
        "securityContext": security | {"supplementalGroups": groups},
    }


def _volume_of(claim: str, pod_spec: Json) -> Json | None:
    volumes = pod_spec.get("volumes", ())
    return next((each for each in volumes if each.get("persistentVolumeClaim", {}).get("claimName") == claim), None)


def _mount_at_our_path(container: Json) -> Json | None:
    mounts = container.get("volumeMounts", ())
    return next((each for each in mounts if each["mountPath"].rstrip("/") == store.MOUNT_PATH), None)


def _is_read_only(volume: Json, mount: Json) -> bool:
    return bool(volume["persistentVolumeClaim"].get("readOnly") or mount.get("readOnly"))
