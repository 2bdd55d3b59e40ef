"""The order in which jobs that a ResourceQuota has refused are tried again.

Only a try tells whether there is room. So those of a namespace are tried in rounds: one at a time, by priority and then
age. A refusal says how much room is left, which spares the tries of all that are known to need more.
"""

import asyncio
import contextvars
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fractions import Fraction

from sparkwright_sidecar.api.application_status import FINAL_STATES, LIVE_STATES
from sparkwright_sidecar.api.conditions import WaitReason
from sparkwright_sidecar.controllers.application.admission import Rank, rank
from sparkwright_sidecar.controllers.application.record import ApplicationRecord
from sparkwright_sidecar.controllers.controller import Controller
from sparkwright_sidecar.controllers.setbacks import setback_wait
from sparkwright_sidecar.kube.resources import Key
from sparkwright_sidecar.spark.sizes import parse_quantity
from sparkwright_sidecar.views.application import ApplicationView

# The quota controller needs a moment to see that a pod has ended or an object is gone.
_QUOTA_LAG_SECONDS = 1.0
# A try whose request hangs ends its round after this long, so that newcomers are not kept waiting.
_LONGEST_TURN_SECONDS = 5.0
_EXCEEDED = re.compile(r"exceeded quota: (\S+), requested: (\S+), used: (\S+), limited: (\S+)")

Amounts = dict[tuple[str, str], Fraction]
"""By the names of the quota and of the resource."""


@dataclass(frozen=True)
class Shortage:
    """What a refused request wanted and what was left, for each limit that it would have passed."""

    wanted: Amounts
    left: Amounts

    def exceeds(self, room: Amounts) -> bool:
        return any(limit in room and amount > room[limit] for limit, amount in self.wanted.items())


def read_shortage(refusal: str) -> Shortage:
    if match := _EXCEEDED.search(refusal):
        with suppress(ValueError, KeyError):
            wanted, used, hard = (_read_amounts(match[1], each) for each in match.groups()[1:])
            return Shortage(wanted, {limit: hard[limit] - used[limit] for limit in wanted})
    # It gives no figures, as for a quota that is not yet counted. All who were told so are taken to be alike.
    return Shortage({("", ""): Fraction(1)}, {("", ""): Fraction(0)})


def exceeds_whole_quota(refusal: str) -> bool:
    """Whether the request would be refused even if nothing else used the quota."""
    if match := _EXCEEDED.search(refusal):
        with suppress(ValueError):
            return Shortage(_read_amounts(match[1], match[2]), {}).exceeds(_read_amounts(match[1], match[4]))
    return False


def _read_amounts(quota: str, text: str) -> Amounts:
    pairs = (each.split("=") for each in text.split(","))
    return {(quota, resource): parse_quantity(amount) for resource, amount in pairs}


@dataclass
class _Place:
    rank: Rank
    shortage: Shortage | None = None
    """None for a newcomer, which has not been refused. It only lets those ahead of it try first."""
    refused_at: float = 0.0
    gave_back: bool = False
    """Its last try made objects and deleted them again."""
    has_turn: bool = False
    has_tried: asyncio.Event = field(default_factory=asyncio.Event)


def _waits(record: ApplicationRecord) -> bool:
    is_idle = record.state not in (*LIVE_STATES, *FINAL_STATES) and not (record.deleting or record.held)
    return is_idle and record.observed and record.waiting == WaitReason.QUOTA


class QuotaLine:
    """Who waits, and for how much, is in each job's status, so a new leader keeps the order."""

    def __init__(self, controller: Controller[ApplicationRecord]) -> None:
        self._controller = controller
        self._places: dict[str, dict[str, _Place]] = defaultdict(dict)
        # By namespace, for as long as its rounds go on.
        self._rounds: dict[str, asyncio.Task[None]] = {}
        self._hurried: dict[str, asyncio.Event] = {}
        self._freed: set[str] = set()

    def update(self, record: ApplicationRecord, *, deleted: bool) -> None:
        if deleted or not _waits(record):
            self._leave(record.key)
        elif (place := self._place_for(record)).shortage is None:
            waiting = ApplicationView(record.load()).waiting
            place.shortage = read_shortage(waiting.message if waiting else "")

    def ask_to_try(self, record: ApplicationRecord) -> bool:
        """Whether the job may be submitted now. If not, it is woken when its turn has come."""
        namespace, place, own = record.key.namespace, self._find(record.key), rank(record)
        if place and place.has_turn:
            return True
        if not _waits(record):
            if not any(each.rank < own and each.shortage for each in self._places.get(namespace, {}).values()):
                return True
            # One that is only woken again must not bring a round: each try of a round may wake it.
            if place is None or place.shortage:
                self._place_for(record).shortage = None
                self._hurry(namespace)
        self._keep_rounds_going(namespace, at_once=True)
        return False

    def note_refusal(self, record: ApplicationRecord, refusal: str, *, gave_back: bool) -> None:
        place = self._place_for(record)
        place.shortage, place.gave_back, place.refused_at = read_shortage(refusal), gave_back, time.monotonic()
        self._keep_rounds_going(record.key.namespace, at_once=False)

    @contextmanager
    def reconciling(self, key: Key) -> Iterator[None]:
        """Ends the job's turn, if it has it. After a fault the next goes on, but the job may still try again."""
        place = self._find(key)
        if place is None or not place.has_turn:
            yield
            return
        try:
            yield
        finally:
            place.has_tried.set()
        place.has_turn = False
        if (record := self._controller.objects.get(key)) is None or not _waits(record):
            self._leave(key)

    def note_freed(self, namespace: str) -> None:
        """A pod has ended. Many that end together bring one round."""
        if namespace in self._rounds and namespace not in self._freed:
            self._freed.add(namespace)
            asyncio.get_running_loop().call_later(_QUOTA_LAG_SECONDS, self._hurry_for_freed, namespace)

    def _find(self, key: Key) -> _Place | None:
        return self._places.get(key.namespace, {}).get(key.name)

    def _place_for(self, record: ApplicationRecord) -> _Place:
        place = self._places[record.key.namespace].setdefault(record.key.name, _Place(rank(record)))
        place.rank = rank(record)
        return place

    def _leave(self, key: Key) -> None:
        if place := self._places.get(key.namespace, {}).pop(key.name, None):
            place.has_tried.set()
            if not self._places[key.namespace]:
                del self._places[key.namespace]

    def _hurry_for_freed(self, namespace: str) -> None:
        self._freed.discard(namespace)
        self._hurry(namespace)

    def _hurry(self, namespace: str) -> None:
        if namespace in self._hurried:
            self._hurried[namespace].set()

    def _keep_rounds_going(self, namespace: str, *, at_once: bool) -> None:
        if namespace not in self._rounds:
            self._hurried[namespace] = asyncio.Event()
            self._rounds[namespace] = asyncio.create_task(self._run_rounds(namespace), context=contextvars.Context())
            if at_once:
                self._hurry(namespace)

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
        # A job can come to need less without an edit, as by a LimitRange, and the room that another was told of lacks
        # what that one had taken already. So the job with the oldest refusal is tried whatever the figures say.
        doubted = (
            min((place for _, place in places), key=lambda place: place.refused_at) if recheck and places else None
        )
        room: Amounts = {}
        has_stalled = False
        for name, place in places:
            key, before = Key(namespace, name), place.shortage
            if self._controller.objects.get(key) is None:
                self._leave(key)  # It was deleted while its refusal was on the way.
            elif self._find(key) is not place:
                continue
            elif before is None:
                self._give_turn(key, place)
            elif not has_stalled and (place is doubted or not before.exceeds(room)):
                has_stalled = not await self._have_it_try(key, place)
                if place.shortage and place.shortage is not before:
                    room |= place.shortage.left
                    await asyncio.sleep(_QUOTA_LAG_SECONDS if place.gave_back else 0)

    def _give_turn(self, key: Key, place: _Place) -> None:
        place.has_turn = True
        place.has_tried.clear()
        self._controller.setbacks.forget(key)
        self._controller.wake(key, new_work=place.shortage is None)

    async def _have_it_try(self, key: Key, place: _Place) -> bool:
        """False if it has not finished in time."""
        self._give_turn(key, place)
        with suppress(TimeoutError):
            await asyncio.wait_for(place.has_tried.wait(), _LONGEST_TURN_SECONDS)
        return place.has_tried.is_set()
