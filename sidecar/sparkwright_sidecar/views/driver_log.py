"""The exception that a driver ended with, read off the end of its log.

A log also tells of failures that the job survived, so only the last exception counts, and only its own text.
"""

import re
from typing import NamedTuple

# Spark logs a screenful of these while it shuts down, after the exception. The second form is its JSON log.
CHATTER = re.compile(r'^(\S+ ){1,2}(INFO|DEBUG|TRACE) |"level": ?"(INFO|DEBUG|TRACE)"')
_COMPLAINT = re.compile(r'(\S+ ){1,2}(WARN|ERROR) |\{.*"level": ?"(WARN|ERROR)"')
_LOSS = re.compile(r"\bLost (task|executor) \d")
_UNCAUGHT = ("Traceback (most recent call last)", "Exception in thread ")
_PYTHON_FRAME = re.compile(r'\s+File "([^"]+)", line (\d+)')
_PYTHON_CHAIN = ("The above exception was the direct cause", "During handling of the above exception")
_LIBRARY = re.compile(r"/(pyspark|py4j)[/.-]|/(site|dist)-packages/|/lib/python[\d.]+/|^<")
_JAVA_STARTS = ('Exception in thread "main" ', 'Exception in thread "', "Caused by: ")
_JAVA_EXCEPTION = re.compile(r'(?:Exception in thread "[^"]*" |Caused by: )(.+)')
_CLASS_NAME = re.compile(r"((?:(?:[a-z_][a-z0-9_]*|[A-Z][A-Za-z0-9]*|<locals>)\.)*[A-Za-z_][\w$]*)(?::|$)", re.ASCII)
_CLASS_NAME_LIMIT = 120
_LINE_LIMIT = 2000


class Thrown(NamedTuple):
    is_python: bool
    line: str
    """Its type and message."""
    text: str
    """All that it says, with the exceptions that led to it."""
    log: str
    """The log, up to and with `line`."""
    place: str = ""
    """The file and line of the job's own code, if a traceback has one."""

    @property
    def type(self) -> str:
        """Empty unless the line starts with what looks like the name of a class."""
        found = _CLASS_NAME.match(self.line.rstrip())
        is_class = found and len(found[1]) <= _CLASS_NAME_LIMIT and not found[1].rpartition(".")[2].islower()
        return found[1] if found and is_class else ""


def telling_part(log: str) -> str:
    """Without the chatter, and without the lost tasks and executors that Spark did not give up over."""
    lines = [line[:_LINE_LIMIT] for line in log.split("\n")]
    gave_up = max((number for number, line in enumerate(lines) if "; aborting job" in line), default=-1)
    kept, is_survived = [], False
    for number, line in enumerate(lines):
        is_chatter = CHATTER.search(line)
        if is_chatter or _COMPLAINT.match(line) or line.startswith(_UNCAUGHT):
            # The exception that ends a JVM quotes the loss that it ends over.
            is_survived = number > gave_up and bool(_LOSS.search(line)) and not line.startswith(_UNCAUGHT)
        if not (is_chatter or is_survived):
            kept.append(line)
    return "\n".join(kept)


def last_exception(log: str) -> Thrown | None:
    lines = telling_part(log).split("\n")
    # The launcher's own says only that Python has failed.
    ends = [
        n for n, line in enumerate(lines) if line.startswith(_JAVA_STARTS[0]) and "SparkUserAppException" not in line
    ]
    python = _python_exception(lines)
    is_last = python and not (ends and ends[-1] > python.log.count("\n"))
    return python if is_last else _java_exception(lines)


def _python_exception(lines: list[str]) -> Thrown | None:
    """PySpark prints a worker's traceback after the driver's, and the worker's is the cause."""
    frames: list[tuple[str, str]] = []
    first = last = None
    place, is_chained, is_ignored = "", False, False
    for number, line in enumerate(lines):
        if frame := _PYTHON_FRAME.match(line):
            frames.append((frame[1], frame[2]))
        elif line.startswith(_PYTHON_CHAIN):
            is_chained = True
        elif line.startswith("Exception ignored "):
            is_ignored = True  # Raised in a destructor, as Python exits.
        elif frames and is_ignored and line[:1].strip():
            frames, is_ignored = [], False
        elif frames and line[:1].strip() and not _COMPLAINT.match(line):
            own = [each for each in frames if not _LIBRARY.search(each[0])]
            place = "{}, line {}".format(*own[-1]) if own else place
            first, last = first if is_chained and first is not None else number, number
            frames, is_chained = [], False
    if first is None or last is None:
        return None
    # Py4J's own line says only that a call failed. The JVM's exception follows it.
    end = last + 1 if "".join(lines[last + 1 : last + 2]).startswith(": ") else last
    text = "\n".join([*lines[first:last], *_until_next_entry(lines[last:])])
    return Thrown(True, lines[end].removeprefix(": "), text, "\n".join(lines[: end + 1]), place)


def _java_exception(lines: list[str]) -> Thrown | None:
    """The innermost cause of what ended the main thread. A short tail may have only the causes."""
    for start in _JAVA_STARTS:
        if numbers := [number for number, line in enumerate(lines) if line.startswith(start)]:
            own = _until_next_entry(lines[numbers[-1] :])
            if found := [match[1] for line in own if (match := _JAVA_EXCEPTION.match(line))]:
                return Thrown(False, found[-1], "\n".join(own), "\n".join(lines))
    return None


def _until_next_entry(lines: list[str]) -> list[str]:
    starts = (number for number, line in enumerate(lines) if _COMPLAINT.match(line) or line.startswith(_UNCAUGHT))
    return lines[: next(filter(None, starts), None)]
