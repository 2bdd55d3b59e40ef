"""One user's copy of the Spark objects, kept current by watches that run with that user's credentials."""

import math
import secrets
import threading
import time

from sparkwright.console.outlines import outline_of
from sparkwright.console.reach import Reach, Source
from sparkwright.live.client import ApiError, Unreachable
from sparkwright.live.failures import describe_refusal
from sparkwright.live.history import History
from sparkwright.live.record import Record
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.views.base import AnyView

# Until a watch that has failed lists again.
_REFUSED_SECONDS, _LOST_SECONDS = 10, 2
# A proxy may end each watch at once.
_BETWEEN_WATCHES_SECONDS = 0.2


class Mirror:
    """Its watches end once `last_used` is more than `idle_seconds` ago."""

    def __init__(self, reach: Reach, idle_seconds: float = math.inf) -> None:
        self.reach = reach
        self.last_used = time.monotonic()
        self._idle_seconds = idle_seconds
        self._watches: dict[Source, _Watch] = {}
        self._records: dict[tuple[str, str], Record] = {}
        self._lock = threading.Lock()

    @property
    def unused_seconds(self) -> float:
        return time.monotonic() - self.last_used

    @property
    def is_idle(self) -> bool:
        return self.unused_seconds > self._idle_seconds

    @property
    def watches(self) -> int:
        return len(self._watches)

    @property
    def version(self) -> list[str]:
        """Differs after any change."""
        return [watch.version for watch in self._watches.values()]

    @property
    def troubles(self) -> list[str]:
        """Why parts of it may be out of date."""
        return list(dict.fromkeys(watch.trouble for watch in self._watches.values() if watch.trouble))

    @property
    def namespaces(self) -> list[str]:
        """Those that the user is known to have a part in."""
        named = {source.namespace for source in self._watches if source.namespace}
        return sorted(named.union(*(watch.namespaces for watch in self._watches.values())))

    def refresh(self, patience: float | None) -> bool:
        """Watches what the user may list now, and no more. Returns whether all of it was read in time."""
        with self._lock:
            before = self._watches
            self._watches = {each: before.get(each) or _Watch(self, each) for each in self.reach.survey().sources}
            for source in before.keys() - self._watches.keys():
                before[source].stop()
            for watch in self._watches.values():
                watch.keep_up()
        return all(watch.is_read.wait(patience) for watch in self._watches.values())

    def history(self, namespace: str | None) -> History:
        """Its views are shared between requests, so nothing may change them. A job's spec is only an outline."""
        watches = [
            each for source, each in self._watches.items() if not namespace or source.namespace in (None, namespace)
        ]
        # `copy` is one step for the interpreter, so a watch cannot change the dict in the middle of it.
        views = [view for watch in watches for view in watch.views.copy().values()]
        unread = [*self.reach.survey().unread, *self.troubles]
        history = History([view for view in views if namespace in (None, view.namespace)], unread)
        self._reuse(history.records, namespace)
        return history

    def _reuse(self, records: dict[tuple[str, str], Record], namespace: str | None) -> None:
        """A record is costly to work out, and holds until its schedule or one of its runs changes."""
        for key, record in records.items():
            if (known := self._records.get(key)) and (known.schedule, known.runs) == (record.schedule, record.runs):
                records[key] = known
        self._records = {key: each for key, each in self._records.items() if namespace not in (None, key[0])} | records

    def close(self) -> None:
        for watch in self._watches.values():
            watch.stop()


class _Watch:
    """Not on `feed.changes`, which keeps each whole object, and so would undo the sharing of outlines."""

    def __init__(self, mirror: Mirror, source: Source) -> None:
        self.views: dict[str, AnyView] = {}
        self.namespaces: frozenset[str] = frozenset()
        self.version = self.trouble = ""
        self.is_read = threading.Event()
        self._mirror, self._client, self._source = mirror, mirror.reach.client, source
        self._is_stopped = False
        self._next_start = -math.inf

    def keep_up(self) -> None:
        """Starts it, or starts it again a while after it has failed. That also serves who may list but not watch."""
        if time.monotonic() >= self._next_start:
            self._next_start = math.inf
            threading.Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        """Its thread ends with the watch that is open, within a minute."""
        self._is_stopped, self.views = True, {}

    def _run(self) -> None:
        try:
            while self._is_wanted():
                self._follow(self._list())
        except (ApiError, Unreachable) as error:
            reason = describe_refusal(error) if isinstance(error, ApiError) else "the connection was lost"
            self._changed(f"The {self._source.kind.plural} may be out of date: {reason}.")
            self._next_start = time.monotonic() + (_REFUSED_SECONDS if isinstance(error, ApiError) else _LOST_SECONDS)
        else:
            # Whoever comes back waits for a new list.
            self.is_read.clear()
            self.views, self._next_start = {}, -math.inf

    def _is_wanted(self) -> bool:
        return not (self._is_stopped or self._mirror.is_idle)

    def _list(self) -> str:
        """A page at a time, since whole objects take several times the memory. Returns where to watch from."""
        views: dict[str, AnyView] = {}
        since = ""
        for objects, version in self._client.pages(self._source.kind.name, self._source.namespace):
            views |= {view.uid: view for view in map(outline_of, objects)}
            since = version
        self.views, self.namespaces = views, frozenset(view.namespace for view in views.values())
        self._changed()
        return since

    def _follow(self, since: str) -> None:
        """Returns also when the server no longer knows `since`."""
        try:
            while self._is_wanted():
                for event, obj in self._client.watch(self._source.kind.name, self._source.namespace, since=since):
                    since = obj["metadata"]["resourceVersion"]
                    self._apply(event, obj)
                time.sleep(_BETWEEN_WATCHES_SECONDS)
        except ApiError as error:
            if error.status != 410:
                raise

    def _apply(self, event: str, obj: Json) -> None:
        if event == "BOOKMARK":
            return
        if event == "DELETED":
            self.views.pop(obj["metadata"]["uid"], None)
        else:
            view = outline_of(obj)
            self.views[view.uid] = view
            self.namespaces |= {view.namespace}
        self._changed()

    def _changed(self, trouble: str = "") -> None:
        self.trouble, self.version = trouble, secrets.token_hex(8)
        self.is_read.set()
