"""What made an attempt fail, as one word. The controller stores it, and `why` puts it into sentences."""

import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Literal, NamedTuple

from sparkwright_sidecar.api.application_status import Attempt, EndReason, ExecutorFailure, FailureCause
from sparkwright_sidecar.views.driver_log import Thrown, last_exception, telling_part

# Spark's own: an executor's OutOfMemoryError, and a driver's spark.executor.maxNumFailures.
HEAP_EXIT_CODE = 52
_TOO_MANY_FAILURES_EXIT_CODE = 11

NO_ACCOUNT = re.compile(r'serviceaccount "([^"]+)" not found')
# The first that matches counts, so the specific come before the general.
SIGNS: dict[str, re.Pattern[str]] = {
    FailureCause.DRIVER_FORBIDDEN: re.compile(
        r'User "system:serviceaccount:[^:"]+:([^"]+)" cannot (\w+) resource "([\w/]+)"'
    ),
    FailureCause.QUOTA: re.compile(r"is forbidden: exceeded quota: "),
    FailureCause.EXECUTOR_OOM_KILLED: re.compile(r"reason: OOMKilled"),
    FailureCause.EXECUTOR_EVICTED: re.compile(r"brief reason: Evicted"),
    FailureCause.OUT_OF_HEAP: re.compile(rf"java\.lang\.OutOfMemoryError|exited with exit code {HEAP_EXIT_CODE}\b"),
    FailureCause.MAIN_FILE_MISSING: re.compile(
        r"python[\d.]*: can't open file |Local jar .{1,500} does not exist|Cannot load main class from JAR"
    ),
    FailureCause.CLASS_NOT_FOUND: re.compile(
        r"ClassNotFoundException|NoClassDefFoundError|Failed to load (main )?class"
    ),
}

_NOT_FAILURES = (
    EndReason.COMPLETED,
    EndReason.SUSPENDED,
    EndReason.SPEC_CHANGED,
    EndReason.RERUN,
    EndReason.CONFIG_CHANGED,
    EndReason.NEVER_STARTED,
)
# The kubelet's words for a pod that lost its node, as to a spot reclaim, or its place on it.
_EVICTIONS = (FailureCause.EVICTED, "Terminated", "NodeShutdown", "Shutdown", "NodeLost", "Preempting")
_BY_EXECUTORS: dict[str, str] = {
    **dict.fromkeys(_EVICTIONS, FailureCause.EXECUTOR_EVICTED),
    FailureCause.OOM_KILLED: FailureCause.EXECUTOR_OOM_KILLED,
    FailureCause.OUT_OF_HEAP: FailureCause.OUT_OF_HEAP,
}
_TOO_MANY_FAILURES = re.compile(r"Max number of executor failures \(\d+\) reached")
_EXECUTOR_LOST = re.compile(r"ExecutorLostFailure|FetchFailedException")
# With a local master, Spark names the executor "driver".
_IN_AN_EXECUTOR = re.compile(rf"Lost task .{{0,200}}executor \d+\)|exited with exit code {HEAP_EXIT_CODE}\b")
# Spark has quoted the pod, and the kubelet named no reason.
_PLAIN_EXIT = "termination reason: Error"
_WORKER_CRASHED = "Python worker exited unexpectedly"
# What the job's code meets once something else has stopped Spark.
_CONTEXT_STOPPED = re.compile(r"Spark ?[Cc]ontext (stopped|was shut down|has been shutdown)|stopped SparkContext")
# A job that went on for this long after an executor's failure has survived it.
_SURVIVED = timedelta(minutes=5)
_USUAL_TYPE = re.compile(
    r"(.*\.)?([A-Z][A-Za-z0-9$]*)?(Error|Exception|Exit|Interrupt|Throwable)"
    r"|(__main__\.|([a-z_][a-z0-9_]*\.){2,})([A-Z][a-z]+)+"
)


class Diagnosis(NamedTuple):
    cause: str = ""
    exception: str = ""

    def without_secrets(self) -> "Diagnosis":
        """A password that was printed just after a traceback's frames could pass for the name of a class."""
        return self if _USUAL_TYPE.fullmatch(self.exception) else Diagnosis(self.cause)


def cause_of(attempt: Attempt) -> str:
    """Also of an attempt that was stored without one. Empty unless it failed."""
    return attempt.cause or diagnose(attempt, attempt.log_tail).cause


def diagnose(attempt: Attempt, log: str, other_executors: int = 0) -> Diagnosis:
    """`log` is the end of the driver's. `other_executors` counts those that did not fail."""
    if not attempt.reason or attempt.reason in _NOT_FAILURES:
        return Diagnosis()
    if NO_ACCOUNT.search(attempt.message):
        return Diagnosis(str(FailureCause.ACCOUNT_MISSING))
    if attempt.reason != EndReason.ERROR:
        return Diagnosis(str(FailureCause.EVICTED) if attempt.reason in _EVICTIONS else attempt.reason)
    thrown = last_exception(log)
    return Diagnosis(str(_cause_of_exit(attempt, log, thrown, other_executors)), thrown.type if thrown else "")


def role_out_of_memory(attempt: Attempt, log: str) -> Literal["driver", "executor"] | None:
    """The role whose want of memory made the attempt fail, if that is what did."""
    if attempt.cause == FailureCause.OOM_KILLED:
        return None if attempt.message.startswith("init container") else "driver"
    if attempt.cause != FailureCause.OUT_OF_HEAP:
        return "executor" if attempt.cause == FailureCause.EXECUTOR_OOM_KILLED else None
    thrown = last_exception(log)
    if thrown and SIGNS[attempt.cause].search(thrown.text):
        return "executor" if _IN_AN_EXECUTOR.search(thrown.text) else "driver"
    has_lost_one = any(each.reason == attempt.cause for each in attempt.executor_failures)
    return "executor" if has_lost_one or _IN_AN_EXECUTOR.search(log) else "driver"


def sign_in(text: str) -> str:
    """A cause that lies in how the job is set up. Spark's exception for it would hide that."""
    return next((cause for cause, sign in SIGNS.items() if sign.search(text)), "")


def _cause_of_exit(attempt: Attempt, log: str, thrown: Thrown | None, other_executors: int) -> str:
    """An executor's failure is blamed only if the driver's own end points to its executors."""
    failures, recent = attempt.executor_failures, _recent_failures(attempt)
    if _TOO_MANY_FAILURES.search(log) or (failures and attempt.exit_code == _TOO_MANY_FAILURES_EXIT_CODE):
        return _blame(max(failures, key=lambda each: each.count)) if failures else sign_in(log) or _blame(None)
    if thrown and not _CONTEXT_STOPPED.search(thrown.text):
        return sign_in(thrown.text) or _cause_in_executors(thrown.text, recent) or _own(thrown)
    # Nothing says why the driver gave up, so what came before may.
    is_worn_down = sum(each.count for each in failures) > other_executors
    if recent and is_worn_down and recent[-1].reason in _BY_EXECUTORS:
        return _blame(recent[-1])
    return sign_in(telling_part(log)) or (_own(thrown) if thrown else EndReason.ERROR)


def _cause_in_executors(text: str, recent: Sequence[ExecutorFailure]) -> str:
    if _WORKER_CRASHED in text:
        # Under cgroup v1 the kernel kills the worker alone, and the kubelet tells of it once the executor has ended.
        was_killed = any(each.reason == FailureCause.OOM_KILLED for each in recent)
        return FailureCause.EXECUTOR_OOM_KILLED if was_killed else FailureCause.WORKER_CRASHED
    if _EXECUTOR_LOST.search(text):
        return _blame(recent[-1] if recent and _PLAIN_EXIT not in text else None)
    return ""


def _recent_failures(attempt: Attempt) -> list[ExecutorFailure]:
    """The latest last."""
    end = attempt.end_time
    ages = [(end - each.last_time, each) for each in attempt.executor_failures if end and each.last_time]
    return [each for age, each in sorted(ages, key=lambda pair: -pair[0]) if age <= _SURVIVED]


def _blame(failure: ExecutorFailure | None) -> str:
    return _BY_EXECUTORS.get(failure.reason if failure else "", FailureCause.EXECUTOR_FAILED)


def _own(thrown: Thrown) -> str:
    return FailureCause.PYTHON_EXCEPTION if thrown.is_python else FailureCause.JAVA_EXCEPTION
