"""A job's log, read in short requests, each from where the one before ended and from one driver to the next."""

import re
import time
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import NamedTuple

from sparkwright.errors import InputError
from sparkwright.live.client import ApiError, Client, Unreachable
from sparkwright.live.failures import describe_refusal
from sparkwright.live.feed import LogLine, Note
from sparkwright.live.logs import Position
from sparkwright.live.objects import name_of, namespace_of, part
from sparkwright.live.pods import container_state, find_executor, main_pod, pod_state, spark_container
from sparkwright_sidecar.api.application_status import Attempt, State
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.views.application import ApplicationView

# The runtime splits a line into entries of 16 KiB, and `tailLines` counts those, so a poll stays below this.
_MOST_READ_BYTES = 64 * 2**20
# A node that trickles is given this many times the patience with one that is silent.
_TRICKLE = 3
_STAMP = re.compile(r"[0-9]{4}-[0-9T:.Z+-]{15,35}")


class Limits(NamedTuple):
    lines: int
    characters: int
    width: int
    """Of one line."""
    patience: float
    """Seconds."""
    hide: Callable[[str], str] = str
    """Takes out of a line what may not be shown. It comes before the cut, which could halve a secret."""


class Cursor(NamedTuple):
    """How far a reader has come. Drivers share a name, and executors a number, so the submission tells which."""

    submission: str | None = None
    stamp: str = ""
    with_stamp: int = 0
    last_line: int = 0
    """Its checksum, by which it is found among the lines that a status keeps, which have no time stamps."""
    is_done: bool = False


class LogState(StrEnum):
    NOT_STARTED = "not-started"
    FOLLOWING = "following"
    ENDED = "ended"
    GONE = "gone"
    FORBIDDEN = "forbidden"
    UNREACHABLE = "unreachable"


class Excerpt(NamedTuple):
    state: LogState
    cursor: Cursor
    items: tuple[LogLine | Note, ...] = ()
    detail: str = ""


class _Dropped(Exception):
    """The pod is there, but its node no longer has the log."""


def read_on(client: Client, app: ApplicationView, executor: str, cursor: Cursor, limits: Limits) -> Excerpt:
    """What follows `cursor` in the log of that executor, or else of the driver."""
    try:
        pod = _find_pod(client, app, executor)
        if pod and _has_log(pod):
            return _of_pod(client, app, executor, pod, cursor, limits)
    except _Dropped:
        pod = None
    except ApiError as error:
        if error.status == 401:
            raise
        state = LogState.FORBIDDEN if error.status == 403 else LogState.UNREACHABLE
        return Excerpt(state, cursor, detail=describe_refusal(error))
    except Unreachable:
        return Excerpt(LogState.UNREACHABLE, cursor)
    items: tuple[LogLine | Note, ...] = ()
    missed = app.status.attempts[-1:] if cursor.submission is None else _missed(app, cursor)
    if missed and not executor:
        items, cursor = tuple(_kept(missed, cursor)), Cursor(missed[-1].submission_id, is_done=True)
    has_run = executor or app.status.spark_application_id or app.status.last_attempt.start_time
    if pod or app.state == State.SUBMITTED or not has_run:
        return Excerpt(LogState.NOT_STARTED, cursor, items, pod_state(pod) if pod else "")
    return Excerpt(LogState.GONE, cursor, items)


def _find_pod(client: Client, app: ApplicationView, executor: str) -> Json | None:
    try:
        return find_executor(client, app, executor) if executor else main_pod(client, app)
    except InputError:
        return None


def _state_of(pod: Json) -> Json:
    return container_state(pod, spark_container(pod)["name"])


def _has_log(pod: Json) -> bool:
    return not _state_of(pod).keys().isdisjoint(("running", "terminated"))


def _of_pod(client: Client, app: ApplicationView, executor: str, pod: Json, cursor: Cursor, limits: Limits) -> Excerpt:
    status = app.status
    before: list[LogLine | Note] = []
    if cursor.submission not in (None, status.submission_id):
        missed = [each for each in _missed(app, cursor) if each.submission_id != status.submission_id]
        who = f"executor {executor} of the next driver" if executor else "the next driver"
        which = f"run {status.run.number}, " * app.has_run_record + f"attempt {status.submission_attempts}"
        before = [*_kept([] if executor else missed, cursor), Note(f"Following {who} ({which}).")]
        cursor = Cursor()
    if cursor.is_done:
        return Excerpt(LogState.ENDED, cursor)
    # Looked at before reading, so that the last read comes after the last line.
    has_ended = "terminated" in _state_of(pod) or part(pod, "status").get("phase") in ("Succeeded", "Failed")
    position = Position(cursor.stamp, cursor.with_stamp)
    try:
        items = _new_lines(client, pod, position, limits, has_ended=has_ended)
    except ApiError as error:
        if has_ended and error.status in (400, 404):
            raise _Dropped from error
        raise
    state = LogState.ENDED if has_ended else LogState.FOLLOWING
    last_line = _checksum(items[-1].text) if items else cursor.last_line
    return Excerpt(state, Cursor(status.submission_id, *position.mark, last_line, has_ended), (*before, *items))


def _new_lines(
    client: Client, pod: Json, position: Position, limits: Limits, *, has_ended: bool
) -> list[LogLine | Note]:
    # With `tailLines` the kubelet does not read its whole file to find `sinceTime`.
    query = {"container": spark_container(pod)["name"], "timestamps": "true", **position.resume()}
    query |= {"tailLines": limits.lines + 1, "limitBytes": _MOST_READ_BYTES}
    path = client.path("Pod", name_of(pod), namespace_of(pod), "log")
    deadline = time.monotonic() + _TRICKLE * limits.patience
    kept: deque[LogLine] = deque()
    size, is_cut = 0, False
    # The last line that was read comes again, unless the file was rotated or the tail does not reach back to it.
    is_joined = not position.mark[0]
    for raw in client.lines(path, query, silence=limits.patience):
        if time.monotonic() > deadline:
            raise Unreachable("the node sends its log too slowly")
        stamp, _, text = raw.decode(errors="replace").partition(" ")
        is_whole = raw.endswith(b"\n")
        if not _STAMP.fullmatch(stamp):
            if is_whole:
                continue  # The rest of a long line that began before `sinceTime`.
            # The kubelet's own complaint, in place of a log that it no longer has.
            raise _Dropped if has_ended else Unreachable(stamp)
        if not (is_whole or has_ended):
            break  # It is still being written.
        if not position.is_new(stamp):
            is_joined = True
            continue
        kept.append(LogLine(_shown(text.rstrip("\r\n"), limits)))
        size += len(kept[-1].text)
        while len(kept) > limits.lines or size > limits.characters:
            size, is_cut = size - len(kept.popleft().text), True
    if is_cut:
        return [Note("Earlier lines are left out here."), *kept]
    return [*([Note("Lines may be missing here.")] if kept and not is_joined else []), *kept]


def _shown(text: str, limits: Limits) -> str:
    shown, more = limits.hide(text[: 2 * limits.width]), len(text) - limits.width
    return f"{shown[: limits.width]} [and {more:,} more characters]" if more > 0 else shown


def _missed(app: ApplicationView, cursor: Cursor) -> list[Attempt]:
    """The ended attempts whose last lines the reader has not had."""
    for index, attempt in enumerate(app.status.attempts):
        if attempt.submission_id == cursor.submission:
            return app.status.attempts[index + cursor.is_done :]
    return []


def _kept(attempts: list[Attempt], cursor: Cursor) -> Iterator[LogLine | Note]:
    for attempt in attempts:
        was_followed = attempt.submission_id == cursor.submission
        lines = attempt.log_tail.split("\n") if attempt.log_tail else []
        if was_followed and not lines:
            yield Note("This driver is gone, and its last lines may be missing.")
        elif was_followed and cursor.last_line and cursor.last_line in (sums := list(map(_checksum, lines))):
            yield from map(LogLine, lines[sums.index(cursor.last_line) + 1 :])
        elif lines:
            yield Note("The driver that failed is gone. These last lines of its log were kept:")
            yield from map(LogLine, lines)


def _checksum(line: str) -> int:
    return zlib.crc32(line.encode())
