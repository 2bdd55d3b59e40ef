"""What a Connect server needs to know of the SparkCluster that it runs on.

All of it is read from the master's pod: that is what really runs, and it needs no permission on SparkClusters.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.core import SecretKeyRef
from sparkwright_sidecar.api.kinds import controller_of
from sparkwright_sidecar.spark.cluster import naming
from sparkwright_sidecar.spark.longrunning.health import is_ready
from sparkwright_sidecar.spark.longrunning.launch import RUN_DIR


@dataclass(frozen=True)
class AttachedMaster:
    secret: SecretKeyRef | None = None
    life: str = ""
    """Changes when the master has forgotten its applications. A driver does not notice, and would hang."""


def attached_master(cluster: str, pods: Iterable[Json]) -> AttachedMaster | None:
    """None while that cluster has no ready master."""
    for pod in pods:
        own = pod["metadata"].get("labels") or {}
        if (own.get(labels.CLUSTER_NAME), own.get(labels.SPARK_ROLE)) == (cluster, naming.MASTER) and is_ready(pod):
            for container in pod["spec"]["containers"]:
                if any(mount["mountPath"] == RUN_DIR for mount in container.get("volumeMounts", ())):
                    return AttachedMaster(_secret(container), _life(pod, container["name"]))
    return None


def _secret(container: Json) -> SecretKeyRef | None:
    for variable in container.get("env", ()):
        if variable["name"] == naming.AUTH_VARIABLE and (ref := variable.get("valueFrom", {}).get("secretKeyRef")):
            return SecretKeyRef(name=ref["name"], key=ref["key"])
    return None


def _life(pod: Json, container: str) -> str:
    if naming.RECOVERY_MODE in (pod["metadata"].get("annotations") or {}):
        # The volume outlives the pod, but not the cluster, whose successor has another StatefulSet.
        return str((controller_of(pod) or pod["metadata"])["uid"])
    restarts = {each["name"]: each.get("restartCount", 0) for each in pod["status"].get("containerStatuses", ())}
    return f"{pod['metadata']['uid']}/{restarts.get(container, 0)}"
