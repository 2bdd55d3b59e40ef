"""Names, ports and labels of a SparkCluster's objects. They follow from the cluster's name alone."""

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.spark.names import derived_name

MASTER = "master"
WORKER = "worker"

MASTER_PORT = 7077
WORKER_PORT = 7078
UI_PORT = 8080

AUTH_VARIABLE = "_SPARK_AUTH_SECRET"
RECOVERY_MODE = f"{labels.GROUP}/recovery-mode"
"""On the master's pod, if applications outlive its restart."""
DRAIN = f"{labels.GROUP}/drain"
"""On an autoscaled worker's pod: when it was asked to leave."""
SCALED_TO = f"{labels.GROUP}/scaled-to"
"""On an autoscaled group's Deployment: our count, by which another's is known."""
SCALED_AT = f"{labels.GROUP}/scaled-at"
SERVES_METRICS = f"{labels.GROUP}/serves-metrics"
"""On a master's StatefulSet, unless an earlier release made its pod template."""

# A StatefulSet's pods are labelled with its name and an 11-character tail, and a label ends at 63.
_STATEFUL_SET_LIMIT = 52


def master_workload(cluster: str) -> str:
    return derived_name(cluster, MASTER, _STATEFUL_SET_LIMIT)


def master_service(cluster: str) -> str:
    return derived_name(cluster, MASTER)


def ui(cluster: str) -> str:
    return derived_name(cluster, "ui")


def worker_workload(cluster: str, group: str) -> str:
    return derived_name(cluster, f"{WORKER}-{group}")


def config_map(cluster: str, role: str) -> str:
    return derived_name(cluster, f"{role}-properties")


def recovery_claim(cluster: str) -> str:
    return derived_name(cluster, "recovery")


def network_policy(cluster: str) -> str:
    return derived_name(cluster, "cluster")


def master_url(cluster: str, namespace: str) -> str:
    return f"spark://{master_service(cluster)}.{namespace}.svc:{MASTER_PORT}"


def master_selector(cluster: str) -> dict[str, str]:
    return {labels.CLUSTER_NAME: cluster, labels.SPARK_ROLE: MASTER}


def worker_selector(cluster: str, group: str) -> dict[str, str]:
    return {labels.CLUSTER_NAME: cluster, labels.SPARK_ROLE: WORKER, labels.WORKER_GROUP: group}
