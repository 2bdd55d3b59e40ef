"""Watches and log streams, merged into one sequence for the main thread, which alone prints."""

import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple

from sparkwright.live.client import ApiError, Client, Unreachable
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.views.base import AnyView

OUTAGE_SECONDS = 300
"""How long a command that is already waiting bears with an API server that does not answer."""

_TICK_SECONDS = 0.5
_LAST_LINES_SECONDS = 30
_BACKLOG = 1000


class Change(NamedTuple):
    obj: Json
    deleted: bool = False


class Note(NamedTuple):
    text: str


class LogLine(NamedTuple):
    text: str


Item = Change | Note | LogLine
Tell = Callable[[Note | LogLine], None]


class Outage:
    """Paces the retries of one stream, and ends them when the server stays away."""

    def __init__(self) -> None:
        self._since: float | None = None

    def over(self) -> None:
        self._since = None

    def bear(self, error: ApiError | Unreachable) -> Iterator[Note]:
        if isinstance(error, ApiError) and error.status != 429 and error.status < 500:
            raise error  # The same request would be refused again.
        if self._since is None:
            self._since = time.monotonic()
            yield Note(f"{error}; trying again")
        lasted = time.monotonic() - self._since
        if lasted > OUTAGE_SECONDS:
            raise error
        time.sleep(min(0.5 + lasted / 4, 5))


def changes(
    client: Client, kind: str, namespace: str | None, known: Iterable[Json], since: str | None, **selectors: str
) -> Iterator[Item | None]:
    """Every change after the version `since`, across lost connections. Without one, it starts from a fresh list."""
    last_seen = {obj["metadata"]["uid"]: obj for obj in known}
    outage = Outage()
    while True:
        try:
            if since is None:
                objects, since = client.snapshot(kind, namespace, **selectors)
                before, last_seen = last_seen, {obj["metadata"]["uid"]: obj for obj in objects}
                yield from (Change(obj, deleted=True) for uid, obj in before.items() if uid not in last_seen)
                yield from (Change(obj) for uid, obj in last_seen.items() if obj != before.get(uid))
            for event, obj in client.watch(kind, namespace, since=since, **selectors):
                outage.over()
                since = obj["metadata"]["resourceVersion"]
                if event == "DELETED":
                    last_seen.pop(obj["metadata"]["uid"], None)
                    yield Change(obj, deleted=True)
                elif event != "BOOKMARK":
                    last_seen[obj["metadata"]["uid"]] = obj
                    yield Change(obj)
            outage.over()
            yield None
            time.sleep(_TICK_SECONDS)
        except (ApiError, Unreachable) as error:
            if isinstance(error, ApiError) and error.status == 410:
                since = None
            else:
                yield from outage.bear(error)


def changes_of(client: Client, view: AnyView, *, since: str | None = None) -> Iterator[Item | None]:
    """The changes of whatever has that object's name."""
    return changes(client, view.kind.name, view.namespace, [view.obj], since, fields=f"metadata.name={view.name}")


class Feed(AbstractContextManager["Feed"]):
    """Iterating yields the changes, and hands text to `tell`.

    It yields None after each text and at every quiet half second, so that the reader can look at the clock.
    """

    def __init__(self, tell: Tell, *sources: Iterable[Item | None]) -> None:
        self._tell, self._last_item_at = tell, time.monotonic()
        self._items: queue.Queue[Item | Exception | None] = queue.Queue(_BACKLOG)
        self._closed = threading.Event()
        for source in sources:
            self.add(source)

    def __exit__(self, *_: object) -> None:
        self._closed.set()

    def add(self, source: Iterable[Item | None]) -> threading.Event:
        """Returns what is set once the source has ended. An error of the source is raised to the reader."""
        ended, self._last_item_at = threading.Event(), time.monotonic()
        threading.Thread(target=self._pump, args=(source, ended), daemon=True).start()
        return ended

    def is_drained(self, sources: Iterable[threading.Event]) -> bool:
        """Also once they have fallen silent: the log of a pod on a dead node never ends."""
        is_silent = time.monotonic() - self._last_item_at >= _LAST_LINES_SECONDS
        return is_silent or (all(ended.is_set() for ended in sources) and self._items.empty())

    def __iter__(self) -> Iterator[Change | None]:
        while True:
            try:
                item = self._items.get(timeout=_TICK_SECONDS)
            except queue.Empty:
                item = None
            if isinstance(item, Exception):
                raise item
            if isinstance(item, Note | LogLine):
                self._tell(item)
            if item:
                self._last_item_at = time.monotonic()
            yield item if isinstance(item, Change) else None

    def _pump(self, source: Iterable[Item | None], ended: threading.Event) -> None:
        try:
            for item in source:
                if not self._put(item):
                    return
        except Exception as error:
            self._put(error)
        ended.set()
        self._put(None)

    def _put(self, item: Item | Exception | None) -> bool:
        while not self._closed.is_set():
            with suppress(queue.Full):
                self._items.put(item, timeout=_TICK_SECONDS)
                return True
        return False
