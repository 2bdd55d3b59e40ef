"""Label and annotation keys, and those that other tools leave on an object."""

from collections.abc import Mapping

from sparkwright_sidecar.api.base import Json

GROUP = "sparkoperator.k8s.io"

# Labels, as Kubeflow's operator names them.
APP_NAME = f"{GROUP}/app-name"
SUBMISSION_ID = f"{GROUP}/submission-id"
LAUNCHED_BY = f"{GROUP}/launched-by-spark-operator"
CREATED_BY = f"{GROUP}/created-by-spark-operator"
SCHEDULED_APP_NAME = f"{GROUP}/scheduled-app-name"
CONNECT_NAME = f"{GROUP}/connect-name"

# Labels of a SparkCluster's objects, and of the pods that its NetworkPolicy admits.
CLUSTER_NAME = f"{GROUP}/cluster-name"
WORKER_GROUP = f"{GROUP}/worker-group"
CLUSTER_CLIENT = f"{GROUP}/cluster-client"

# A label of a SparkHistoryServer's objects.
HISTORY_NAME = f"{GROUP}/history-name"

# Labels that Spark sets.
SPARK_ROLE = "spark-role"
SPARK_APP_SELECTOR = "spark-app-selector"
SPARK_EXECUTOR_ID = "spark-exec-id"

# Kueue's labels: of a job in a queue, and of that job's Workload.
KUEUE_QUEUE = "kueue.x-k8s.io/queue-name"
KUEUE_JOB_UID = "kueue.x-k8s.io/job-uid"

# Annotations.
RERUN = f"{GROUP}/rerun"
RUN_NOW = f"{GROUP}/run-now"
# On a Connect server: each new value wakes it, or starts its idle time anew.
WAKE = f"{GROUP}/wake"
HELD = f"{GROUP}/held"
SPEC_HASH = f"{GROUP}/spec-hash"
SCHEDULED_TIME = f"{GROUP}/scheduled-time"
TRIGGER = f"{GROUP}/trigger"
# On a driver: the SparkHistoryServer that reads its event log.
HISTORY_SERVER = f"{GROUP}/history-server"
# On a driver: a digest of what it took from that server.
EVENT_LOG_HASH = f"{GROUP}/event-log-hash"
# On a trial pod: the role that it stands in for.
TRIAL_OF = f"{GROUP}/trial-of"
# On a schedule, followed by a backfill's name: a request for it, as JSON.
BACKFILL_REQUEST = f"backfill.{GROUP}/"
# On a run: the number of the backfill that made it.
BACKFILL = f"{GROUP}/backfill"
# On a run: the memory that its schedule's last run completed with, as the JSON of `status.raisedMemory`.
RAISED_MEMORY = f"{GROUP}/raised-memory"
# On a run: the `status.run.number` that its schedule has let start.
RELEASED_RUN = f"{GROUP}/released-run"

SUBMISSION_GATE = f"{GROUP}/submission"
RESTORED_BY_VELERO = "velero.io/restore-name"

_GIT_PREFIXES = (
    "argocd.argoproj.io/",
    "kustomize.toolkit.fluxcd.io/",
    "helm.toolkit.fluxcd.io/",
    "meta.helm.sh/",
)
_TRACKING_PREFIXES = (*_GIT_PREFIXES, "helm.sh/hook", "helm.sh/resource-policy", "velero.io/")
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_MANAGED_BY = "app.kubernetes.io/managed-by"
_ARGO_CD_MANAGER = "argocd-controller"


def without_tracking(entries: Mapping[str, str] | None) -> dict[str, str]:
    """Labels or annotations that a child may inherit: none by which a tool tracks the parent."""
    return {
        key: value
        for key, value in (entries or {}).items()
        if not (key.startswith(_TRACKING_PREFIXES) or key == LAST_APPLIED or (key, value) == (_MANAGED_BY, "Helm"))
    }


def is_git_managed(metadata: Json) -> bool:
    """Whether Argo CD, Flux or Helm would create the object again if it were deleted."""
    labels, annotations = metadata.get("labels") or {}, metadata.get("annotations") or {}
    return (
        labels.get(_MANAGED_BY) == "Helm"
        or any(key.startswith(_GIT_PREFIXES) for key in (*labels, *annotations))
        or any(entry.get("manager") == _ARGO_CD_MANAGER for entry in metadata.get("managedFields") or ())
    )


def is_restored(obj: Json) -> bool:
    return RESTORED_BY_VELERO in (obj["metadata"].get("labels") or ())
