"""What each reason of the Waiting condition means, and what to change."""

from collections.abc import Iterator, Sequence

from sparkwright.live.objects import name_of, part
from sparkwright.live.pods import IMAGE_REASONS
from sparkwright.live.why.cause import Cause
from sparkwright.live.why.pod_causes import cannot_start, unschedulable
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import NO_EXECUTORS
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.conditions import WaitReason
from sparkwright_sidecar.api.status import Condition

WAITS: dict[str, tuple[str, str]] = {
    WaitReason.QUEUED: (
        "It is queued behind other applications of its namespace.",
        "wait, raise its spec.priority, or raise the limit: its namespace's maxRunningApplications in the operator's "
        "namespaceSettings, or else maxRunningApplicationsPerNamespace.",
    ),
    WaitReason.READMISSION: (
        "It has ended once, so Kueue must queue and admit it anew.",
        "if this lasts, do what the message says. Without Kueue, remove the job's queue label.",
    ),
    WaitReason.QUOTA: (
        "The namespace's ResourceQuota has no room for what it needs.",
        "it goes on by itself once there is room. Otherwise raise the quota, or ask for fewer cores or less memory.",
    ),
    WaitReason.PREVIOUS_DRIVER: (
        "The previous driver is still there, and two never run at once.",
        "wait out its grace period. If its node is gone for good, delete that pod with --force.",
    ),
    WaitReason.NAME_TAKEN: ("Another object has a name that it needs.", "delete that object, or rename this one."),
    WaitReason.RETRY: ("It is waiting to try again, as its restartPolicy says.", "wait, or `sparkwright rerun` it."),
    WaitReason.RESTORED: (
        "It came from a backup without its status, so it may have run already.",
        f"to run it, use `sparkwright rerun`, or remove the label {labels.RESTORED_BY_VELERO}.",
    ),
    WaitReason.CONFIG_MAP: ("A ConfigMap that it names does not exist.", "create it; the job then starts by itself."),
    WaitReason.POD_GROUP: (
        "Volcano refuses its driver, since the PodGroup that it names does not exist.",
        "create it; the job then starts by itself.",
    ),
    WaitReason.FORBIDDEN: (
        "The operator lacks an RBAC permission for a request that it must make.",
        "run `sparkwright doctor`, which lists what is missing, and upgrade the release to restore it.",
    ),
    WaitReason.SERVER_FAULT: (
        "The API server fails the operator's requests, which it keeps repeating.",
        "look at the admission webhook or the server that the message names.",
    ),
    WaitReason.REQUEST_REFUSED: (
        "An admission policy or webhook denies a request of the operator's, which it keeps repeating.",
        "change the object so that the rule in the message allows it, or exempt the operator's ServiceAccount.",
    ),
    WaitReason.NO_EFFECT: (
        "The API server accepts a request of the operator's, but something undoes it.",
        "find the mutating webhook, policy or controller that changes what the message names, and exempt that.",
    ),
    WaitReason.CRD_OUTDATED: (
        "The CRD of its kind is an older one, or another operator's, and drops status fields that the operator needs.",
        "upgrade the CRD: upgrade the release with crds.install=true. `sparkwright doctor` shows what it lacks.",
    ),
    WaitReason.DRIVER_DELETED: ("Its driver pod is being deleted.", "wait; restartPolicy decides what follows."),
    WaitReason.GATED: (
        "A scheduling gate of another controller, such as Kueue, holds its driver.",
        "look at the queue of the controller that the gate names.",
    ),
    WaitReason.RUN_ACTIVE: (
        "A run is due, but another has not ended, and concurrencyPolicy allows only one.",
        "wait, delete the other run, or change spec.concurrencyPolicy.",
    ),
    WaitReason.RUN_STOPPING: (
        "A run is due, and the one that it replaces is still stopping.",
        "wait for its driver to go.",
    ),
    WaitReason.RUN_REFUSED: (
        "A run is due, but the API server refuses to create it.",
        "correct what the message names.",
    ),
    WaitReason.CHILD_FORBIDDEN: (
        "The API server refuses one of its objects.",
        "change the quota, policy or account that the message names; for an RBAC permission, run `sparkwright doctor`.",
    ),
    WaitReason.PODS_REFUSED: (
        "The API server refuses its pods.",
        "change the quota, policy or account that the message names.",
    ),
    WaitReason.AWAITING_DELETION: (
        "An object that it replaces is still there.",
        "if this lasts, look at its finalizers.",
    ),
    WaitReason.CLUSTER_NOT_READY: (
        "The SparkCluster that it runs on is not ready.",
        "create or resume that, or ask `why` about it.",
    ),
    WaitReason.HISTORY_SERVER: (
        "It has no SparkHistoryServer to write its event log for.",
        "mend what the message names; it then starts by itself. Or set historyServer to another server of this "
        'namespace, or to "" for none. If the spec names none, the name comes from the operator\'s jobDefaults.',
    ),
    WaitReason.BACK_OFF: ("Its pod keeps ending as soon as it starts.", "read its log: `sparkwright logs`."),
}


def wait_cause(wait: Condition, quotas: Sequence[Json] = (), noun: str = "pod") -> Cause:
    """`noun` names the pod, for a reason that is the scheduler's or the kubelet's."""
    if wait.reason == WaitReason.UNSCHEDULABLE:
        return unschedulable(noun, wait.message)
    if wait.reason in IMAGE_REASONS or (noun == "driver" and wait.reason not in WAITS):
        return cannot_start(noun, wait.reason, wait.message)
    summary, advice = WAITS.get(wait.reason, ("It is held up.", "correct what the message names."))
    use = quota_use(quotas) if wait.reason == WaitReason.QUOTA else ()
    return Cause(wait.reason, summary, [wait.message, *use], advice)


def executors_cause(wait: Condition, quotas: Sequence[Json]) -> Cause:
    """For the ExecutorsWaiting condition."""
    if wait.reason == WaitReason.UNSCHEDULABLE:
        return unschedulable("executor", wait.message)
    if wait.reason != NO_EXECUTORS:
        return cannot_start("executor", wait.reason, wait.message)
    advice = (
        "read the driver's log with `sparkwright logs`. A quota or an admission policy may refuse the executors' pods, "
        "or the job may not have started its Spark session."
    )
    return Cause(NO_EXECUTORS, "Its driver is running without executors.", [wait.message, *quota_use(quotas)], advice)


def quota_use(quotas: Sequence[Json]) -> Iterator[str]:
    """As it is now. The condition quotes the use at the first refusal."""
    for quota in quotas:
        used, hard = part(quota, "status", "used"), part(quota, "status", "hard")
        if hard:
            uses = ", ".join(f"{name} {used.get(name, 0)} of {limit}" for name, limit in hard.items())
            yield f"quota {name_of(quota)} now: {uses}"
