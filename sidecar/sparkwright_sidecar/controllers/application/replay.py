"""The end of a driver that was deleted while no replica was watching.

The server has two memories, and either may reach further back. Its watch cache holds the latest events, and starts
empty. etcd holds every version since the last compaction, which lists can read but watches cannot.
"""

import logging
import re
from contextlib import aclosing
from enum import Enum, auto

from sparkwright_sidecar.api.application_status import EndReason
from sparkwright_sidecar.controllers.application.driver import Driver, read_driver
from sparkwright_sidecar.controllers.application.tracked import TrackedApplication
from sparkwright_sidecar.kube.client import Api
from sparkwright_sidecar.kube.errors import Expired, Invalid
from sparkwright_sidecar.kube.resources import PODS

log = logging.getLogger(__name__)

_WATCH_SECONDS = 2
_OLDEST_CACHED = re.compile(r"too old resource version: \d+ \((\d+)\)")
# A full cache drops an event for each new one, so its oldest version may be gone by our next request. The last tries
# start ahead of it, by these multiples of its latest move. A cache that moves so fast is shorter than etcd's history.
_LEADS = (0, 0, 2, 8)
# What etcd can have given out. A person may have written anything in the status.
_VERSION = re.compile(r"[1-9][0-9]{0,17}")


class _NoPod(Enum):
    DELETED = auto()
    COMPACTED = auto()


class _PastPod:
    """Requests about one recorded driver. They select it by name, so that the server reads a single key."""

    def __init__(self, api: Api, app: TrackedApplication) -> None:
        self._api, self._app = api, app
        self._selector = {"fieldSelector": f"metadata.name={app.driver_info.pod_name}"}
        # The last version that was found to lack it.
        self.deleted_by: int | None = None

    async def current_version(self) -> int:
        return await self._api.version(PODS, self._app.namespace)

    async def watch(self, after: int) -> Driver | None:
        events = self._api.watch(PODS, self._app.namespace, self._selector, after=str(after), seconds=_WATCH_SECONDS)
        async with aclosing(events):
            async for event in events:
                if event["type"] == "BOOKMARK" or not self._app.has_recorded(driver := read_driver(event["object"])):
                    continue
                if driver.ending or event["type"] == "DELETED":
                    return driver
        return None

    async def at(self, version: int) -> Driver | _NoPod:
        query = {**self._selector, "resourceVersion": str(version), "resourceVersionMatch": "Exact"}
        try:
            pods = [pod async for page in self._api.pages(PODS, self._app.namespace, query) for pod in page["items"]]
        except Expired:
            return _NoPod.COMPACTED
        if driver := next(filter(self._app.has_recorded, map(read_driver, pods)), None):
            return driver
        self.deleted_by = version
        return _NoPod.DELETED


class Replay:
    """One search costs at most five watches, and one read of the pod for each halving of the versions it lived in."""

    def __init__(self) -> None:
        # Where the last search found etcd's history to begin. Only ever a guess: compactions and restores move it.
        self._history_begins = 0

    async def find_deleted_driver(self, api: Api, app: TrackedApplication) -> Driver | None:
        """The recorded driver as it ended or, if it never did, as it last was. None if the server has forgotten."""
        if not _VERSION.fullmatch(app.driver_info.pod_resource_version):
            return None
        pod, seen_at = _PastPod(api, app), int(app.driver_info.pod_resource_version)
        try:
            return await _search_watch_cache(pod, seen_at) or await self._search_etcd(pod, seen_at)
        except Invalid as error:
            log.debug("the status names no pod that can have existed: %s", error)
            return None

    async def _search_etcd(self, pod: _PastPod, seen_at: int) -> Driver | None:
        """Bisect for its end. Some versions are compacted; in later ones it runs, then has ended, then is gone."""
        low, high = seen_at - 1, pod.deleted_by or await pod.current_version()
        # If the guess holds, these two settle the matter for a pod that is forgotten.
        guesses = [self._history_begins - 1, self._history_begins]
        at_low: Driver | _NoPod | None = None
        ended = None
        while high - low > 1:
            version = next((guess for guess in guesses if low < guess < high), (low + high) // 2)
            found = await pod.at(version)
            if isinstance(found, Driver) and found.ending:
                if found.ending.reason != EndReason.DELETED:
                    return found
                # It may have failed by itself before anyone deleted it.
                high, ended = version, found
            elif found is _NoPod.DELETED:
                high = version
            else:
                low, at_low = version, found
        if at_low is _NoPod.COMPACTED:
            self._history_begins = high
        # Only the very last state will do: a pod that was running at any earlier one may have succeeded since.
        return ended or (at_low if isinstance(at_low, Driver) else None)


async def _search_watch_cache(pod: _PastPod, seen_at: int) -> Driver | None:
    """None proves nothing, since a watch may also be closed early."""
    try:
        return await pod.watch(seen_at)
    except Expired as refusal:
        oldest = _oldest_cached(refusal)
    # To spare the wait for an event that cannot come.
    if oldest is None or await pod.at(oldest) is _NoPod.DELETED:
        return None
    move = 0
    for lead in _LEADS:
        try:
            return await pod.watch(oldest + lead * move)
        except Expired as refusal:
            if (newer := _oldest_cached(refusal)) is None:
                return None
            oldest, move = newer, newer - oldest
    return None


def _oldest_cached(refusal: Expired) -> int | None:
    """Only the message tells it. A server without a watch cache words it otherwise."""
    named = _OLDEST_CACHED.search(str(refusal))
    return int(named[1]) if named else None
