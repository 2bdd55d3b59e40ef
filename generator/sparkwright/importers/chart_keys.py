"""Tells an old operator's values among those of any other chart, where no chart's name does."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from sparkwright.documents import DocumentError, parse_documents

# Not `controller` or `prometheus` alone, which many charts have.
_TELLING_KEYS = (
    # Kubeflow's 2.x.
    "spark.jobNamespaces spark.jobNamespaceSelector controller.uiService controller.uiIngress "
    "controller.batchScheduler controller.driverPodCreationGracePeriod controller.maxTrackedExecutorPerApp "
    # Kubeflow's 1.x.
    "sparkJobNamespace serviceAccounts.spark serviceAccounts.sparkoperator ingressUrlFormat resourceQuotaEnforcement "
    # Apache's.
    "operatorDeployment.operatorPod operatorRbac workloadResources.namespaces workloadResources.serviceAccount"
)
# These tell once it is known that the values are about Spark. Our own chart has none of them.
_COMMON_KEYS = "controller operatorDeployment operatorConfiguration workloadResources webhook.enable batchScheduler"
# Not spark-ingress, whose chart has a `controller` too.
_ABOUT_SPARK = re.compile(r"spark(?:-chart|-values)?/?$|spark[-_](?:[^/]*-)?operator")


def keys_of(values: Any) -> Iterator[str]:
    """The dotted keys, two deep, of a mapping or of its YAML."""
    if isinstance(values, str):
        try:
            values = next((document.data for document in parse_documents(values, "", tolerant=True)), None)
        except DocumentError:
            return
    for key, inner in values.items() if isinstance(values, dict) else ():
        yield key
        yield from (f"{key}.{name}" for name in (inner if isinstance(inner, dict) else ()))


def are_an_old_charts(keys: Iterable[str], name: str = "") -> bool:
    """`keys` may be paths as for --set. `name` is that of the chart, or else of what holds the values."""
    found = {".".join(key.partition("[")[0].split(".")[:depth]) for key in keys for depth in (1, 2)}
    if found.intersection(_TELLING_KEYS.split()) or {"sparkJobNamespaces", "replicaCount"} <= found:
        return True
    is_about_spark = "sparkJobNamespaces" in found or bool(_ABOUT_SPARK.search(name))
    return is_about_spark and bool(found.intersection(_COMMON_KEYS.split()))
