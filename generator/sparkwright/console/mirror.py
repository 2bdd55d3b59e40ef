"""One user's copy of the Spark objects, kept current by watches that run with that user's credentials."""

import math
import secrets
import threading
import time

from sparkwright.console.reach import RECALL_SECONDS, Reach, Source
from sparkwright.console.redaction import redacted
from sparkwright.live.client import ApiError, Unreachable
from sparkwright.live.failures import describe_failure
from sparkwright.live.feed import Change, changes
from sparkwright.live.history import History
from sparkwright.live.record import Record
from sparkwright.live.standing import main_cause
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import APPLICATION
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.causes import cause_of
from sparkwright_sidecar.views.kinds import view_of

_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
# Of a job's spec, lists read only these and the plain values.
_KEPT_OF_A_SPEC = ("labels", "restartPolicy", "updateStrategy")


class Mirror:
    """Its watches end once no page has been read for `idle_seconds`."""

    def __init__(self, reach: Reach, idle_seconds: float = math.inf) -> None:
        self.reach = reach
        self.last_used = time.monotonic()
        self._idle_seconds = idle_seconds
        self._watches: dict[Source, _Watch] = {}
        self._records: dict[tuple[str, str], Record] = {}
        self._lock = threading.Lock()

    @property
    def is_idle(self) -> bool:
        return time.monotonic() - self.last_used > self._idle_seconds

    @property
    def size(self) -> int:
        return sum(len(watch.views) for watch in self._watches.values())

    @property
    def version(self) -> list[str]:
        """Differs after any change."""
        return [watch.version for watch in self._watches.values()]

    @property
    def namespaces(self) -> list[str]:
        """Those that the user is known to have a part in."""
        named = {source.namespace for source in self._watches if source.namespace}
        return sorted(named.union(*(watch.namespaces for watch in self._watches.values())))

    def refresh(self, patience: float | None) -> bool:
        """Watches what the user may list now, and no more. Returns whether all of it was read in time."""
        with self._lock:
            self.last_used = time.monotonic()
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
        unread = [*self.reach.survey().unread, *(watch.trouble for watch in watches if watch.trouble)]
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
    def __init__(self, mirror: Mirror, source: Source) -> None:
        self.views: dict[str, AnyView] = {}
        self.namespaces: frozenset[str] = frozenset()
        self.version = self.trouble = ""
        self.is_read = threading.Event()
        self._mirror, self._source = mirror, source
        self._is_stopped = False
        self._next_start = -math.inf

    def keep_up(self) -> None:
        """Starts it, or starts it again a while after it has ended. That also serves who may list but not watch."""
        if time.monotonic() >= self._next_start:
            self._next_start = math.inf
            self.is_read.clear()
            threading.Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        self._is_stopped = True

    def _run(self) -> None:
        pause = 0
        try:
            self._follow()
        except (ApiError, Unreachable) as error:
            reason = describe_failure(error, self._mirror.reach.client)
            self.trouble, pause = f"The {self._source.kind.plural} may be out of date: {reason}", RECALL_SECONDS
        finally:
            self._next_start = time.monotonic() + pause
            self._changed()
            self.is_read.set()

    def _follow(self) -> None:
        client, (kind, namespace) = self._mirror.reach.client, self._source
        since = self._read()
        self.namespaces, self.trouble = frozenset(view.namespace for view in self.views.values()), ""
        self._changed()
        self.is_read.set()
        # An item comes at least once a minute. It is given no list, which would keep what has since been replaced.
        for item in changes(client, kind.name, namespace, (view.obj for view in self.views.values()), since):
            if self._is_stopped or self._mirror.is_idle:
                return
            if isinstance(item, Change):
                self._apply(item)

    def _read(self) -> str:
        """A page at a time, since whole objects take several times the memory. Returns where to watch from."""
        views: dict[str, AnyView] = {}
        since = ""
        for objects, version in self._mirror.reach.client.pages(self._source.kind.name, self._source.namespace):
            views |= {view.uid: view for view in map(_slim_view, objects)}
            since = version
        self.views = views
        return since

    def _apply(self, change: Change) -> None:
        view = _slim_view(change.obj)
        if change.deleted:
            self.views.pop(view.uid, None)
        else:
            self.views[view.uid] = view
            self.namespaces |= {view.namespace}
        self._changed()

    def _changed(self) -> None:
        self.version = secrets.token_hex(8)


def _slim_view(obj: Json) -> AnyView:
    """Takes out of `obj` what no list shows, which is most of a job."""
    obj["metadata"].pop("managedFields", None)
    obj["metadata"].get("annotations", {}).pop(_LAST_APPLIED, None)
    if obj["kind"] != APPLICATION.name:
        return view_of(redacted(obj))
    view = ApplicationView(obj)
    # To work out what a spec hides is costly, and a list shows no message of a job that has met no trouble.
    if main_cause(view) or view.status.application_state.error_message or cause_of(view.last_failure):
        view = ApplicationView(redacted(obj))
    status = view.status
    fields = (obj.get("spec") or {}).items()
    obj["spec"] = {key: value for key, value in fields if key in _KEPT_OF_A_SPEC or not isinstance(value, dict | list)}
    obj.pop("status", None)
    slim = ApplicationView(obj)
    slim.status = status
    return slim
