"""What the end of a driver's log says went wrong."""

import re

from sparkwright.live.why.cause import Cause
from sparkwright.text import shorten

_LINES_QUOTED = 12
_LINE_LIMIT = 300
_PYTHON_FRAME = re.compile(r'\s+File "([^"]+)", line (\d+)')
_LIBRARY = re.compile(r"/(pyspark|py4j)[/.-]|/(site|dist)-packages/|/lib/python[\d.]+/|^<")
_JAVA_EXCEPTION = re.compile(r'^(?:Exception in thread "[^"]*" |Caused by: )(.+)', re.MULTILINE)
_FORBIDDEN = re.compile(r'User "system:serviceaccount:[^:"]+:([^"]+)" cannot (\w+) resource "([\w/]+)"')

# The first that matches counts, so the specific come before the general.
_KNOWN = (
    (
        r"exceeded quota",
        "QuotaExceeded",
        "The namespace's ResourceQuota has no room for its executors.",
        "raise the quota, or lower spec.executor.instances, .cores or .memory.",
    ),
    (
        r"exit code 137|OOMKilled",
        "ExecutorOOMKilled",
        "Executors were killed, most likely for using more memory than their limit.",
        "raise spec.executor.memoryOverhead, which covers Python and other memory beside the heap, or .memory.",
    ),
    (
        r"java\.lang\.OutOfMemoryError",
        "OutOfHeap",
        "A JVM ran out of heap.",
        "raise spec.driver.memory, or spec.executor.memory if the error names a task; or collect less data at once.",
    ),
    (
        r"can't open file|Local jar .* does not exist|Cannot load main class from JAR",
        "MainFileMissing",
        "A file that the job starts from is not in the driver's container.",
        "check spec.mainApplicationFile and spec.deps: a local:// path must exist in the image or in a mounted volume.",
    ),
    (
        r"ClassNotFoundException|NoClassDefFoundError|Failed to load (main )?class",
        "ClassNotFound",
        "A class is not on the class path.",
        "check spec.mainClass, and add the jar that has the class to the image or to spec.deps.",
    ),
)


def quote_end(log: str) -> list[str]:
    return [line[:_LINE_LIMIT] for line in log.split("\n") if line.strip()][-_LINES_QUOTED:]


def known_cause(log: str) -> Cause | None:
    """A cause that lies in how the job is set up. Spark's exception for it would hide that."""
    if found := _FORBIDDEN.search(log):
        account, verb, resource = found.groups()
        summary = f"The driver's ServiceAccount, {account}, may not {verb} {resource}."
        return Cause("DriverForbidden", summary, [_line_of(found)], account_advice(account))
    for pattern, reason, summary, advice in _KNOWN:
        if found := re.search(pattern, log):
            return Cause(reason, summary, [_line_of(found)], advice)
    return None


def account_advice(account: str) -> str:
    return (
        "set spec.driver.serviceAccount to the account that the operator's chart creates (spark-operator-spark by "
        f"default), or bind {account} to the Role of that name."
    )


def exception_cause(log: str) -> Cause | None:
    return _python_exception(log) or _java_exception(log)


def _python_exception(log: str) -> Cause | None:
    """The last one: PySpark prints a worker's traceback after the driver's, and the worker's is the cause."""
    exception = place = ""
    frames: list[tuple[str, str]] = []
    lines, end = log.split("\n"), 0
    for number, line in enumerate(lines):
        if frame := _PYTHON_FRAME.match(line):
            frames.append((frame[1], frame[2]))
        elif frames and line[:1].strip():
            own = [each for each in frames if not _LIBRARY.search(each[0])]
            place = " at {}, line {}".format(*own[-1]) if own else place
            # Py4J's own line says only that a call failed. The JVM's exception follows it.
            following = next((each for each in lines[number + 1 : number + 2] if each.startswith(": ")), "")
            exception, frames, end = following.removeprefix(": ") or line, [], number + 1 + bool(following)
    if not exception:
        return None
    advice = f"fix the code{place}, or its input."
    if exception.startswith(("ModuleNotFoundError", "ImportError")):
        advice = "install the module in the image, or add it to spec.deps.pyFiles."
    summary = f"The job's Python code raised an exception{place}: {shorten(exception, _LINE_LIMIT)}"
    return Cause("PythonException", summary, quote_end("\n".join(lines[:end])), advice)


def _java_exception(log: str) -> Cause | None:
    if not (exceptions := _JAVA_EXCEPTION.findall(log)):
        return None
    summary = f"The job threw an exception: {shorten(exceptions[-1], _LINE_LIMIT)}"
    return Cause("JavaException", summary, quote_end(log), "fix the code, or its input.")


def _line_of(found: re.Match[str]) -> str:
    """What surrounds the match on its line, which may be very long."""
    before = found.string[: found.start()].rpartition("\n")[2]
    return before[-_LINE_LIMIT // 2 :] + found.string[found.start() :].partition("\n")[0][:_LINE_LIMIT]
