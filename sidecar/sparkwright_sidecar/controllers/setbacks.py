"""Actions that failed: what the user is told, and when they are tried again.

No event says that a policy was relaxed or a webhook is back, so a failed action is retried on a timer. Setbacks are
kept in memory: a new leader simply tries at once.
"""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from sparkwright_sidecar.api.conditions import Waiting, WaitReason
from sparkwright_sidecar.kube.errors import ApiError, Forbidden, Invalid, NotFound
from sparkwright_sidecar.kube.pacing import back_off
from sparkwright_sidecar.kube.resources import Key

_FIRST_WAIT = 2.0
_LONGEST_WAIT = 30.0

_REFUSALS = {
    WaitReason.QUOTA: re.compile("exceeded quota|status unknown for quota"),
    WaitReason.FORBIDDEN: re.compile(r"cannot \w+ resource|because it is being terminated"),
    # These pass by themselves: the API server has yet to learn of our CRDs, or to fill its caches.
    WaitReason.SERVER_FAULT: re.compile("cannot find RESTMapping|not yet ready to handle request"),
}


class HeldUp(Exception):
    """Raised by an action that knows better than `wait_reason` why it cannot finish, or when to try again."""

    def __init__(self, reason: WaitReason, message: str, retry_after: timedelta | None = None) -> None:
        super().__init__(message)
        self.waiting, self.retry_after = Waiting(reason, message), retry_after


def wait_reason(error: ApiError) -> WaitReason:
    if not isinstance(error, Forbidden | Invalid | NotFound):
        return WaitReason.SERVER_FAULT
    known = (reason for reason, words in _REFUSALS.items() if words.search(str(error)))
    return next(known, WaitReason.REQUEST_REFUSED)


def setback_wait(tries: int) -> float:
    """Seconds until the next try."""
    return back_off(tries, _FIRST_WAIT, _LONGEST_WAIT)


class Setback(NamedTuple):
    action: str
    generation: int
    waiting: Waiting
    tries: int
    until: datetime


class Setbacks:
    """At most one for each object."""

    def __init__(self) -> None:
        self._by_key: dict[Key, Setback] = {}

    def get(self, key: Key) -> Setback | None:
        return self._by_key.get(key)

    def of(self, key: Key, generation: int, action: str) -> Setback | None:
        """None after an edit, which may have removed the cause."""
        setback = self.get(key)
        return setback if setback and (setback.generation, setback.action) == (generation, action) else None

    def add(self, key: Key, generation: int, action: str, held_up: HeldUp, now: datetime) -> None:
        before = self.of(key, generation, action)
        tries = before.tries + 1 if before else 1
        wait = held_up.retry_after or timedelta(seconds=setback_wait(tries))
        self._by_key[key] = Setback(action, generation, held_up.waiting, tries, now + wait)

    def forget(self, key: Key) -> None:
        self._by_key.pop(key, None)
