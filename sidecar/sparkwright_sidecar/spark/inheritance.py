"""Which of a resource's labels its pods get."""

from collections.abc import Mapping

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json

KUEUE_PREFIX = "kueue.x-k8s.io/"

RESERVED_LABELS = frozenset(
    {
        labels.APP_NAME,
        labels.SUBMISSION_ID,
        labels.LAUNCHED_BY,
        labels.CREATED_BY,
        labels.CONNECT_NAME,
        labels.SPARK_ROLE,
        labels.SPARK_APP_SELECTOR,
        labels.SPARK_EXECUTOR_ID,
        "spark-app-name",
        "spark-version",
        "spark-exec-inactive",
        "spark-exec-resourceprofile-id",
    }
)
"""Labels by which the operator or Spark finds its pods."""


def inherited_labels(parent_labels: Mapping[str, str] | None) -> dict[str, str]:
    """All but the reserved labels, those a GitOps tool tracks by, and Kueue's, which would queue each pod again."""
    return {
        key: value
        for key, value in labels.without_tracking(parent_labels).items()
        if key not in RESERVED_LABELS and not key.startswith(KUEUE_PREFIX)
    }


def labels_of_no_cluster(parent: Json) -> dict[str, str]:
    """Its inherited labels, but for the one with which a child would look like a SparkCluster's own."""
    inherited = inherited_labels(parent["metadata"].get("labels"))
    return {key: value for key, value in inherited.items() if key != labels.CLUSTER_NAME}
