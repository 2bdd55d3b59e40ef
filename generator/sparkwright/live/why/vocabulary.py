"""What each cause of a failure means and what to change, where nothing is known but its word."""

from sparkwright.live.why.cause import Cause
from sparkwright_sidecar.api.application_status import (
    PREFLIGHT_FAILED,
    PREFLIGHT_RUNNING,
    ROLLED_BACK,
    EndReason,
    FailureCause,
)

_RETRY = "set spec.restartPolicy to have it run again by itself."


def memory_advice(role: str) -> str:
    return (
        f"raise spec.{role}.memoryOverhead, which covers Python and all else beside the JVM's heap. "
        f"spec.{role}.memory raises the heap, and the limit with it."
    )


def account_advice(account: str) -> str:
    return (
        "set spec.driver.serviceAccount to the account that the operator's chart creates (spark-operator-spark by "
        f"default), or bind {account} to the Role of that name."
    )


_WORDS: dict[str, tuple[str, str]] = {
    EndReason.ERROR: ("Its driver failed.", "read the driver's log."),
    EndReason.INVALID_SPEC: ("Its spec is invalid.", "correct the field; `sparkwright lint` finds these offline."),
    EndReason.REFUSED: (
        "The API server refused to create its driver.",
        "change what the message names: a quota, a LimitRange, Pod Security or another admission policy.",
    ),
    EndReason.DELETED: ("Its driver pod was deleted, by a person or by a node drain.", _RETRY),
    EndReason.LOST: (
        "Its driver pod vanished while the operator was not watching, so the job may or may not have done its work.",
        "check the job's output before you rerun it.",
    ),
    EndReason.PENDING_DEADLINE: (
        "It did not start within spec.pendingDeadlineSeconds.",
        "remove the obstacle that the message names, or allow more time.",
    ),
    EndReason.RUNNING_DEADLINE: (
        "It ran for longer than spec.runningDeadlineSeconds.",
        "allow more time, or add executors.",
    ),
    FailureCause.OOM_KILLED: ("The driver was killed for using more memory than its limit.", memory_advice("driver")),
    FailureCause.EVICTED: (
        "Its driver was evicted from its node.",
        "ask for as much memory and disk as it uses, or give it a higher priorityClassName.",
    ),
    FailureCause.ACCOUNT_MISSING: (
        "The driver's ServiceAccount does not exist.",
        "create it, or name one that exists in spec.driver.serviceAccount.",
    ),
    FailureCause.DRIVER_FORBIDDEN: (
        "The driver's ServiceAccount lacks permissions that Spark needs to start executors.",
        account_advice("its own"),
    ),
    FailureCause.QUOTA: (
        "The namespace's ResourceQuota has no room for its executors.",
        "raise the quota, or lower spec.executor.instances, .cores or .memory.",
    ),
    FailureCause.EXECUTOR_OOM_KILLED: (
        "Executors were killed for using more memory than their limit.",
        memory_advice("executor"),
    ),
    FailureCause.EXECUTOR_EVICTED: (
        "Executors were evicted from their nodes.",
        "ask for as much memory and disk as they use, or give spec.executor a higher priorityClassName or steadier "
        "nodes. With a higher spark.task.maxFailures the job bears more such losses.",
    ),
    FailureCause.EXECUTOR_FAILED: (
        "Executors kept ending, and the job could not go on without them.",
        "read an executor's log: with spec.executor.deleteOnTermination set to false, their pods stay.",
    ),
    FailureCause.WORKER_CRASHED: (
        "A Python worker on an executor died without an exception: it was killed, or native code crashed.",
        "raise spec.executor.memoryOverhead, since memory is the usual reason; to see a crash, set "
        "spark.python.worker.faulthandler.enabled.",
    ),
    FailureCause.OUT_OF_HEAP: (
        "A JVM ran out of heap.",
        "raise spec.driver.memory, or spec.executor.memory if the error names a task; or collect less data at once.",
    ),
    FailureCause.MAIN_FILE_MISSING: (
        "A file that the job starts from is not in the driver's container.",
        "check spec.mainApplicationFile and spec.deps: a local:// path must exist in the image or in a mounted volume.",
    ),
    FailureCause.CLASS_NOT_FOUND: (
        "A class is not on the class path.",
        "check spec.mainClass, and add the jar that has the class to the image or to spec.deps.",
    ),
    FailureCause.PYTHON_EXCEPTION: ("The job's Python code raised an exception.", "fix the code, or its input."),
    FailureCause.JAVA_EXCEPTION: ("The job threw an exception.", "fix the code, or its input."),
    "StartError": (
        "The driver's container could not be started.",
        "use an image that is built for Spark on Kubernetes, with Spark's entry point.",
    ),
    PREFLIGHT_RUNNING: (
        "Its last edit is on trial, and the driver of the spec before runs on meanwhile.",
        "wait; if the new pods can start, the edit is applied.",
    ),
    PREFLIGHT_FAILED: (
        "Its last edit failed its preflight, so the driver of the spec before runs on.",
        "correct what the message names, or undo the edit. The trial is repeated, so an image or a Secret that "
        "comes late lets the edit through.",
    ),
    ROLLED_BACK: (
        "The run of its last edit failed, so it went back to the last spec that worked.",
        "correct the edit, or revert it, which restarts nothing.",
    ),
    "RunDeleted": (
        "The run was deleted before it ended, by a person or by concurrencyPolicy Replace.",
        "check its output; `sparkwright backfill` runs its tick again.",
    ),
}


def describe(word: str) -> Cause:
    """Any other word is the kubelet's, or a later release's."""
    word = word or EndReason.ERROR
    unknown = f"It failed with the reason {word}.", "read the attempt's message in the status, and the driver's log."
    summary, advice = _WORDS.get(word, unknown)
    return Cause(str(word), summary, (), advice)
