"""Readings of a parent's pods. They are taken beside the reconciles, so a slow pod holds up none of them.

`declare` lists a `Poll` for as long as it wants readings, and finds the last one with `Poller.latest`. Each new one
wakes the parent. They are kept in memory only: after a restart there is none at first.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

from sparkwright_sidecar.kube.pod_pages import Endpoint, Get, Unreadable, visit
from sparkwright_sidecar.kube.resources import Key
from sparkwright_sidecar.kube.turns import Turns

log = logging.getLogger(__name__)

T = TypeVar("T")

# Each may hold a page in memory.
_AT_ONCE = 32
# A reading that is this much overdue, as after a time as standby, says nothing of the present.
_STALE = timedelta(seconds=30)


@dataclass(frozen=True)
class Poll(Generic[T]):
    name: str
    """What is read, such as "the master". Unique within the parent."""
    endpoint: Endpoint
    read: Callable[[Get], Awaitable[T]]
    """Gets pages and parses them, in linear time. A ValueError means that a page is not what Spark serves."""
    every: timedelta


@dataclass(frozen=True)
class Reading(Generic[T]):
    at: datetime
    """When it began: what it shows is no older."""
    value: T | None
    error: str = ""
    """Why there is no value, such as "it answers with HTTP 401"."""


@dataclass
class _Slot:
    poll: Poll[Any]
    reading: Reading[Any] | None = None
    due: datetime | None = None
    is_running: bool = False


class Poller:
    def __init__(self, wake: Callable[[Key], None], clock: Callable[[], datetime], *, shared: bool) -> None:
        self._wake, self._clock = wake, clock
        self._slots: dict[Key, dict[str, _Slot]] = {}
        self._turns = Turns[tuple[Key, _Slot]](_AT_ONCE, self._spawn, shared=shared)
        self._tasks: set[asyncio.Task[None]] = set()

    def latest(self, parent: Key, poll: Poll[T]) -> Reading[T] | None:
        """None until that very pod has been read."""
        slot = self._slot(parent, poll)
        return slot.reading if slot and slot.due and self._clock() < slot.due + _STALE else None

    def keep(self, parent: Key, polls: Sequence[Poll[Any]]) -> None:
        """Forget the parent's other polls."""
        slots = {poll.name: self._slot(parent, poll) or _Slot(poll) for poll in polls}
        self._slots.pop(parent, None)
        if slots:
            self._slots[parent] = slots
        for poll in polls:
            slots[poll.name].poll = poll

    def due(self, parent: Key, now: datetime) -> list[Poll[Any]]:
        return [slot.poll for slot in self._resting(parent) if slot.due is None or slot.due <= now]

    def next_due(self, parent: Key) -> datetime | None:
        return min((slot.due for slot in self._resting(parent) if slot.due), default=None)

    def start(self, parent: Key, poll: Poll[Any]) -> None:
        if slot := self._slot(parent, poll):
            slot.is_running = True
            self._turns.add(parent.namespace, (parent, slot))

    def _slot(self, parent: Key, poll: Poll[Any]) -> _Slot | None:
        slot = self._slots.get(parent, {}).get(poll.name)
        return slot if slot and slot.poll.endpoint == poll.endpoint else None

    def _resting(self, parent: Key) -> list[_Slot]:
        return [slot for slot in self._slots.get(parent, {}).values() if not slot.is_running]

    def _spawn(self, item: tuple[Key, _Slot]) -> None:
        task = asyncio.create_task(self._take(*item))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _take(self, parent: Key, slot: _Slot) -> None:
        try:
            # The pod may have gone while this waited for its turn, and its address be another's.
            if self._slot(parent, slot.poll) is slot:
                slot.reading = await _read(slot.poll, self._clock())
                slot.due, slot.is_running = self._clock() + slot.poll.every, False
                self._wake(parent)
        finally:
            self._turns.done(parent.namespace)


async def _read(poll: Poll[T], now: datetime) -> Reading[T]:
    try:
        async with visit(poll.endpoint) as get:
            return Reading(now, await poll.read(get))
    except Unreadable as error:
        return Reading(now, None, str(error))
    except Exception as error:
        log.log(logging.DEBUG if isinstance(error, ValueError) else logging.ERROR, "bad page", exc_info=True)
        return Reading(now, None, "its page is not what Spark serves")
