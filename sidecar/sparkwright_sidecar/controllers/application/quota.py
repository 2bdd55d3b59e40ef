"""The order in which jobs that a ResourceQuota has refused are tried again.

Only a try tells whether there is room. So those of a namespace are tried in rounds: one at a time, by priority and then
age. A refusal says how much room is left, which spares the tries of all that are known to need more.
"""

import asyncio
import contextvars
import re
import time
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from sparkwright_sidecar.api.application_status import FINAL_STATES, LIVE_STATES
from sparkwright_sidecar.api.conditions import WaitReason
from sparkwright_sidecar.controllers.application.admission import Rank, rank
from sparkwright_sidecar.controllers.application.record import ApplicationRecord
from sparkwright_sidecar.controllers.controller import Controller
from sparkwright_sidecar.controllers.setbacks import setback_wait
from sparkwright_sidecar.kube.resources import Key
from sparkwright_sidecar.spark.sizes import parse_quantity

# The quota controller needs a moment to see that a pod has ended or an object is gone.
_QUOTA_LAG_SECONDS = 1.0
# A try whose request hangs keeps the rest waiting no longer than this.
_LONGEST_TURN_SECONDS = 5.0
_EXCEEDED = re.compile(r"exceeded quota: (\S+), requested: (\S+), used: (\S+), limited: (\S+)")

Amounts = dict[Hashable, Fraction]


@dataclass(frozen=True)
class Shortage:
    """What a refused request wanted and what was left, for each limit that it would have passed."""

    wanted: Amounts
    left: Amounts

    def exceeds(self, room: Amounts) -> bool:
        return any(limit in room and amount > room[limit] for limit, amount in self.wanted.items())


def read_shortage(refusal: str, made_with: Hashable = None) -> Shortage:
    """`made_with` names what the job may have taken already. The room that is left compares only among such jobs."""
    if match := _EXCEEDED.search(refusal):
        with suppress(ValueError, KeyError):
            wanted, used, hard = (_read_amounts(each, (match[1], made_with)) for each in match.groups()[1:])
            return Shortage(wanted, {limit: hard[limit] - used[limit] for limit in wanted})
    # It gives no figures, as for a quota that is not yet counted. All who were told so are taken to be alike.
    return Shortage({None: Fraction(1)}, {None: Fraction(0)})


def _read_amounts(text: str, quota: Hashable) -> Amounts:
    pairs = (each.split("=") for each in text.split(","))
    return {(quota, resource): parse_quantity(amount) for resource, amount in pairs}


@dataclass
class _Place:
    rank: Rank
    is_newcomer: bool = False
    """It has not been refused. It only lets those ahead of it try first."""
    shortage: Shortage | None = None
    refused_at: float = 0.0
    has_turn: bool = False
    has_tried: asyncio.Event = field(default_factory=asyncio.Event)
    gave_back: bool = False
    """Its last try made objects and deleted them again."""


def _waits(record: ApplicationRecord) -> bool:
    is_idle = record.state not in (*LIVE_STATES, *FINAL_STATES) and not (record.deleting or record.held)
    return is_idle and record.observed and record.waiting == WaitReason.QUOTA


class QuotaLine:
    """Who waits is read from the cache, so a new leader keeps the order. It learns what each needs by one try."""

    def __init__(self, controller: Controller[Any]) -> None:
        self._controller = controller
        self._places: dict[str, dict[str, _Place]] = defaultdict(dict)
        # By namespace, for as long as its rounds go on.
        self._rounds: dict[str, asyncio.Task[None]] = {}
        self._hurried: dict[str, asyncio.Event] = {}
        self._freed: set[str] = set()

    def update(self, record: ApplicationRecord, *, deleted: bool) -> None:
        namespace, name = record.key
        if _waits(record) and not deleted:
            self._places[namespace].setdefault(name, _Place(rank(record))).is_newcomer = False
        else:
            self._leave(record.key)

    def ask_to_try(self, record: ApplicationRecord) -> bool:
        """Whether the job may be submitted now. If not, it is woken when its turn has come."""
        namespace, name = record.key
        places, own = self._places.get(namespace, {}), rank(record)
        if name in places and places[name].has_turn:
            return True
        if not _waits(record):
            if not any(each.rank < own and not each.is_newcomer for each in places.values()):
                return True
            places[name] = _Place(own, is_newcomer=True)
        place = self._places[namespace].setdefault(name, _Place(own))
        self._keep_rounds_going(namespace)
        if place.shortage is None:
            self._hurry(namespace)
        return False

    def note_refusal(self, record: ApplicationRecord, shortage: Shortage, *, gave_back: bool) -> None:
        namespace, name = record.key
        place = self._places[namespace].setdefault(name, _Place(rank(record)))
        place.is_newcomer, place.shortage, place.gave_back = False, shortage, gave_back
        place.refused_at = time.monotonic()
        self._keep_rounds_going(namespace)

    @contextmanager
    def reconciling(self, key: Key) -> Iterator[None]:
        """Ends the job's turn, if it has it. After a fault the next goes on, but the job may still try again."""
        place = self._places.get(key.namespace, {}).get(key.name)
        if place is None or not place.has_turn:
            yield
            return
        try:
            yield
        finally:
            place.has_tried.set()
        place.has_turn = False
        if place.is_newcomer:
            self._leave(key)

    def note_freed(self, namespace: str) -> None:
        """A pod has ended. Many that end together bring one round."""
        if namespace in self._rounds and namespace not in self._freed:
            self._freed.add(namespace)
            asyncio.get_running_loop().call_later(_QUOTA_LAG_SECONDS, self._hurry, namespace)

    def _leave(self, key: Key) -> None:
        if place := self._places.get(key.namespace, {}).pop(key.name, None):
            place.has_tried.set()
            if not self._places[key.namespace]:
                del self._places[key.namespace]

    def _hurry(self, namespace: str) -> None:
        self._freed.discard(namespace)
        if namespace in self._hurried:
            self._hurried[namespace].set()

    def _keep_rounds_going(self, namespace: str) -> None:
        if namespace not in self._rounds:
            self._hurried[namespace] = asyncio.Event()
            self._rounds[namespace] = asyncio.create_task(self._run_rounds(namespace), context=contextvars.Context())

    async def _run_rounds(self, namespace: str) -> None:
        """No event tells of a quota that was raised, or of others' pods, so rounds also come on a timer."""
        hurried, quiet_rounds = self._hurried[namespace], 0
        try:
            while namespace in self._places and self._controller.leading:
                with suppress(TimeoutError):
                    await asyncio.wait_for(hurried.wait(), setback_wait(quiet_rounds + 1))
                quiet_rounds = 0 if hurried.is_set() else quiet_rounds + 1
                hurried.clear()
                await self._round(namespace, recheck=quiet_rounds > 0)
        finally:
            del self._rounds[namespace], self._hurried[namespace]

    async def _round(self, namespace: str, *, recheck: bool) -> None:
        places = sorted(self._places.get(namespace, {}).items(), key=lambda each: each[1].rank)
        # What a job needs can change without an edit, as by a LimitRange. So the oldest refusal is not believed.
        doubted = min((place for _, place in places), key=lambda place: place.refused_at, default=None)
        room: Amounts = {}
        for name, place in places:
            if self._places.get(namespace, {}).get(name) is not place:
                continue
            before = place.shortage
            if before and before.exceeds(room) and not (recheck and place is doubted):
                continue
            await self._give_turn(Key(namespace, name), place)
            if place.shortage and place.shortage is not before:
                room |= place.shortage.left
                if place.gave_back:
                    await asyncio.sleep(_QUOTA_LAG_SECONDS)

    async def _give_turn(self, key: Key, place: _Place) -> None:
        place.has_turn = True
        place.has_tried.clear()
        self._controller.setbacks.forget(key)
        self._controller.wake(key, new_work=place.is_newcomer)
        if not place.is_newcomer:
            with suppress(TimeoutError):
                await asyncio.wait_for(place.has_tried.wait(), _LONGEST_TURN_SECONDS)
