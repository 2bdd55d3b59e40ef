"""The keys that need a look, now or later."""

import asyncio
import heapq
import time

from sparkwright_sidecar.kube.pacing import back_off
from sparkwright_sidecar.kube.resources import Key
from sparkwright_sidecar.kube.turns import Turns

_FIRST_RETRY = 0.05
_LONGEST_RETRY = 30.0
# Due times follow the wall clock, which can step. This bounds how late a step makes them.
_CLOCK_CHECK_SECONDS = 5.0


class WorkQueue:
    """Holds a key once, and gives it to one worker at a time.

    Each namespace has a lane for new work and one for the rest, so a flood delays neither another namespace nor the
    status of what already runs. It has only a share of the workers, so neither do its requests if they hang.
    """

    def __init__(self, workers: int, *, shared: bool) -> None:
        self._next = asyncio.Queue[Key]()
        self._turns = Turns(workers, self._next.put_nowait, shared=shared)
        self._queued: set[Key] = set()
        # For each key in a worker's hands: whether it was added again meanwhile.
        self._active: dict[Key, bool] = {}
        self._failures: dict[Key, int] = {}
        self._due: dict[Key, float] = {}
        self._timeline: list[tuple[float, Key]] = []
        self._timer: asyncio.TimerHandle | None = None

    def __len__(self) -> int:
        return len(self._queued)

    def add(self, key: Key, *, new_work: bool = False) -> None:
        if key in self._active:
            self._active[key] = True
        elif key not in self._queued:
            self._queued.add(key)
            self._turns.add(key.namespace, key, lane=new_work)

    def add_at(self, key: Key, due: float) -> None:
        """Add it at that Unix time. A key has one timer, the earliest, and each reconcile clears it."""
        if due >= self._due.get(key, float("inf")):
            return
        self._due[key] = due
        heapq.heappush(self._timeline, (due, key))
        if len(self._timeline) > 2 * len(self._due) + 100:
            self._timeline = sorted((at, each) for each, at in self._due.items())
        if self._timeline[0][0] == due:
            self._arm()

    def retry(self, key: Key) -> int:
        """Add it after a wait that grows with each failure in a row, and return their count."""
        failures = self._failures[key] = self._failures.get(key, 0) + 1
        self.add_at(key, time.time() + back_off(failures, _FIRST_RETRY, _LONGEST_RETRY))
        return failures

    def failures(self, key: Key) -> int:
        return self._failures.get(key, 0)

    def succeeded(self, key: Key) -> None:
        self._failures.pop(key, None)

    def forget(self, key: Key) -> None:
        """The object is gone. Its timer, perhaps a TTL of months, would otherwise hold memory until it fired."""
        self._due.pop(key, None)
        self._failures.pop(key, None)

    async def take(self) -> Key:
        """The next key. Hand it back with `done`."""
        key = await self._next.get()
        self._queued.remove(key)
        self._due.pop(key, None)
        self._active[key] = False
        return key

    def done(self, key: Key) -> None:
        if self._active.pop(key):
            self.add(key)
        self._turns.done(key.namespace)

    def _arm(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        if self._timeline:
            wait = min(self._timeline[0][0] - time.time(), _CLOCK_CHECK_SECONDS)
            self._timer = asyncio.get_running_loop().call_later(wait, self._release_due)

    def _release_due(self) -> None:
        now = time.time()
        while self._timeline and self._timeline[0][0] <= now:
            due, key = heapq.heappop(self._timeline)
            if self._due.get(key) == due:
                del self._due[key]
                self.add(key)
        self._arm()
