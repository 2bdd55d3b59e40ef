"""The cause of a failure. The logs follow those of Spark 4.1 on a real node."""

from datetime import UTC, datetime, timedelta

import pytest

from sparkwright_sidecar.api.application_status import Attempt, ExecutorFailure
from sparkwright_sidecar.views.causes import diagnose

END = datetime(2027, 1, 5, tzinfo=UTC)
FRAMES = 'Traceback (most recent call last):\n  File "/app/report.py", line 7, in <module>\n    rows.count()\n'
OWN = FRAMES + "KeyError: 'region'\n"
PY4J = FRAMES + "py4j.protocol.Py4JJavaError: An error occurred while calling o3.count.\n: "
ABORTED = PY4J + "org.apache.spark.SparkException: Job aborted due to stage failure: most recent failure: "
LOST = "ExecutorLostFailure (executor 2 exited caused by one of the running tasks) Reason: \n"
KILLED = LOST + "The executor with id 2 exited with exit code 137(SIGKILL, possible container OOM).\n"
OOM = KILLED + "\t termination reason: OOMKilled\n"
STOPPED = PY4J + "java.lang.IllegalStateException: Spark context stopped while waiting for backend\n"
TASK = "27/01/05 00:00:00 WARN TaskSetManager: Lost task 0.0 in stage 0.0 (TID 0): "
GAVE_UP = "27/01/05 00:00:00 ERROR TaskSetManager: Task 0 in stage 0.0 failed 4 times; aborting job\n"
TOO_MANY = "27/01/05 00:00:00 ERROR ExecutorPodsLifecycleManager: Max number of executor failures (3) reached\n"
QUOTA = '27/01/05 00:00:00 WARN ExecutorPodsAllocator: refused\npods "a-1" is forbidden: exceeded quota: cpu\n'
MAIN = 'Exception in thread "main" '
JVM_ABORTED = MAIN + "org.apache.spark.SparkException: Job aborted: most recent failure: Lost task 0.3 in stage 0.0: "
WORKER = "org.apache.spark.api.python.PythonException: " + FRAMES + "ZeroDivisionError: division by zero\n"
CHAIN = "\nThe above exception was the direct cause of the following exception:\n\n"


def failed(reason, count=1, ago=3):
    return ExecutorFailure(reason=reason, count=count, last_time=END - timedelta(seconds=ago))


# The log, the executors' failures, and the cause. Two other executors did not fail.
CASES = {
    "too many executors were killed": (
        TOO_MANY + STOPPED,
        [failed("OOMKilled", 3), failed("Error")],
        "ExecutorOOMKilled",
    ),
    "too many ended otherwise": (TOO_MANY + STOPPED, [failed("Error", 3)], "ExecutorFailed"),
    "Spark stopped after kills": (STOPPED, [failed("OOMKilled", 3)], "ExecutorOOMKilled"),
    "kills, and no log": ("", [failed("OOMKilled", 3)], "ExecutorOOMKilled"),
    "kills long ago, and no log": ("", [failed("OOMKilled", 3, ago=3600)], "Error"),
    "one kill among many, and no log": ("", [failed("OOMKilled")], "Error"),
    "a task died with its executor": (ABORTED + LOST, [failed("OOMKilled")], "ExecutorOOMKilled"),
    "only Spark saw the kill": (ABORTED + OOM, [], "ExecutorOOMKilled"),
    "the job wrapped that exception": (ABORTED + OOM + CHAIN + OWN, [], "ExecutorOOMKilled"),
    "the job caught it and exited": (TASK + OOM + GAVE_UP, [], "ExecutorOOMKilled"),
    "a kill was survived": (TASK + OOM + OWN, [failed("OOMKilled", 5)], "PythonException"),
    "a kill was survived before a plain exit": (TASK + OOM, [failed("OOMKilled")], "Error"),
    "an old kill is not this loss": (ABORTED + LOST, [failed("OOMKilled", ago=3600)], "ExecutorFailed"),
    "137 alone proves nothing": (ABORTED + KILLED, [failed("Error")], "ExecutorFailed"),
    "Spark quotes a plain exit": (
        ABORTED + KILLED + "termination reason: Error",
        [failed("OOMKilled")],
        "ExecutorFailed",
    ),
    "52 is the heap": (ABORTED + LOST + "The executor with id 2 exited with exit code 52(JVM OOM).", [], "OutOfHeap"),
    "a full heap was survived": (TASK + "java.lang.OutOfMemoryError\n" + OWN, [failed("OutOfHeap")], "PythonException"),
    "the latest loss counts": (ABORTED + LOST, [failed("Evicted"), failed("OOMKilled", ago=99)], "ExecutorEvicted"),
    "shuffle files were lost": (ABORTED + "MetadataFetchFailedException", [failed("Evicted")], "ExecutorEvicted"),
    "a task raised": (ABORTED + WORKER, [failed("OOMKilled", 3)], "PythonException"),
    "a task raised, and passed when retried": (TASK + WORKER, [], "Error"),
    "a quota was survived": (QUOTA + OWN + QUOTA, [], "PythonException"),
    "a quota was not": (QUOTA + STOPPED, [], "QuotaExceeded"),
    "a class is missing": (MAIN + "java.lang.NoClassDefFoundError: a/B", [], "ClassNotFound"),
    "the main thread threw": (TASK + OOM + MAIN + "java.io.IOException: no", [failed("OOMKilled")], "JavaException"),
    "a JVM's task threw": (GAVE_UP + JVM_ABORTED + "a.Odd: x\nCaused by: a.Odd: x", [], "JavaException"),
    "a JVM's task died with its executor": (GAVE_UP + JVM_ABORTED + OOM, [], "ExecutorOOMKilled"),
    "another service's quota": (FRAMES + "Forbidden: 403 Your table exceeded quota: imports", [], "PythonException"),
    "another file is missing": (FRAMES + "OSError: can't open file '/data/x.h5'", [], "PythonException"),
    "the heap filled after an exception was survived": (OWN + MAIN + "java.lang.OutOfMemoryError", [], "OutOfHeap"),
    "the main file is missing": ("python3: can't open file '/app/x.py'", [], "MainFileMissing"),
}


def exited(failures=()):
    return Attempt(reason="Error", exit_code=1, end_time=END, executor_failures=list(failures))


@pytest.mark.parametrize(("log", "failures", "cause"), CASES.values(), ids=CASES)
def test_the_cause(log, failures, cause):
    assert diagnose(exited(failures), log, other_executors=2).cause == cause


@pytest.mark.parametrize(
    ("log", "exception"),
    [
        (OWN, "KeyError"),
        (FRAMES + "__main__.Rejected", "__main__.Rejected"),
        (FRAMES + "no class at all", ""),
        (ABORTED + WORKER, "ZeroDivisionError"),
        (GAVE_UP + JVM_ABORTED + "a.Odd: x\n\nDriver stacktrace:\nCaused by: a.Odd: x", "a.Odd"),
        (OWN + "Exception ignored in: <function Wrapper.__del__>\n" + FRAMES + "AttributeError: gone", "KeyError"),
        (OWN + MAIN + "org.apache.spark.SparkUserAppException: User application exited with 1", "KeyError"),
        (STOPPED, "java.lang.IllegalStateException"),
        (MAIN + "a.Outer: x\n\tat a.B.c\nCaused by: a.B$Inner: y", "a.B$Inner"),
        (MAIN + 'a.Fatal: x\nException in thread "pool-1" a.Later: y', "a.Fatal"),
    ],
)
def test_the_exceptions_type(log, exception):
    assert diagnose(exited(), log).exception == exception


@pytest.mark.parametrize(
    ("name", "is_kept"),
    [("KeyError", True), ("botocore.errorfactory.NoSuchKey", True), ("Hunter", False), ("correct.Horse", False)],
)
def test_a_job_with_secrets_keeps_only_what_must_be_a_class(name, is_kept):
    assert diagnose(exited(), f"{FRAMES}{name}: x").without_secrets().exception == (name if is_kept else "")
