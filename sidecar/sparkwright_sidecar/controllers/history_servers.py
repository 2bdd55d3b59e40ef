"""The SparkHistoryServers, as the controllers of jobs and Connect servers look them up."""

from collections.abc import Callable

from sparkwright_sidecar.api.conditions import Waiting, WaitReason
from sparkwright_sidecar.api.kinds import HISTORY
from sparkwright_sidecar.controllers.controller import Context, resource_for
from sparkwright_sidecar.kube.cache import Cache, Change, Source
from sparkwright_sidecar.kube.resources import Key
from sparkwright_sidecar.kube.stored import Stored, store
from sparkwright_sidecar.spark.history.event_log import EventLog, read_event_log


class HistoryServers:
    def __init__(self, context: Context, on_usable: Callable[[str], None]) -> None:
        """`on_usable` is called with the namespace of a server for which something may have waited."""
        self._on_usable = on_usable
        self._logs: dict[Key, EventLog | None] = {}
        self._cache: Cache[Stored] | None = None
        if HISTORY in context.kinds:
            # Not `Controller.watch`: while this CRD is missing, that would hold up the jobs that name no server.
            self._cache = context.watches.cache(Source(resource_for(HISTORY), store))
            self._cache.subscribe(self._on_change)

    def find(self, key: Key) -> EventLog | Waiting:
        """Whether the server runs makes no difference."""
        if log := self._logs.get(key):
            return log
        if self._cache is None:
            trouble = "cannot be used until the operator's value `controllers` lists history"
        elif key in self._logs:
            trouble = "names no usable claim or directory; its status says why"
        elif self._cache.is_synced(key.namespace):
            trouble = 'does not exist in this namespace; create it, or set historyServer to ""'
        else:
            trouble = "has not been read yet; if this lasts, run `sparkwright doctor`"
        return Waiting(WaitReason.HISTORY_SERVER, f"SparkHistoryServer {key.name} {trouble}")

    def url_of(self, key: Key) -> str:
        log = self._logs.get(key)
        return log.url if log else ""

    def _on_change(self, change: Change[Stored]) -> None:
        key = change.record.key
        was_usable = self._logs.pop(key, None) is not None
        if not change.deleted:
            self._logs[key] = read_event_log(change.record.load())
            if not was_usable:
                self._on_usable(key.namespace)
