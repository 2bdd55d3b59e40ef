"""How fast to ask, and how long to wait before asking again."""

import asyncio
import random
import time
from collections import deque

from sparkwright_sidecar.kube.turns import Turns

_SHORTEST_REFILL = 0.005


class RateLimiter:
    """A token bucket that namespaces share. A rate of 0 sets no limit.

    A namespace holds the tokens that it has spent until the refill returns them. So a busy one may use the whole rate,
    but never the whole burst, and a quiet one finds tokens waiting.
    """

    def __init__(self, per_second: float, burst: int, *, shared: bool = False) -> None:
        self._rate = per_second
        self._tokens = Turns[asyncio.Future[None]](max(burst, 1), self._grant, shared=shared)
        self._is_refilling = False
        self._to_refill: deque[str] = deque()

    async def take(self, namespace: str) -> None:
        if self._rate:
            granted = asyncio.get_running_loop().create_future()
            self._tokens.add(namespace, granted)
            await granted

    def _grant(self, granted: asyncio.Future[None]) -> None:
        if not granted.cancelled():
            granted.set_result(None)
        if not self._is_refilling:
            self._is_refilling = True
            self._refill_later(time.monotonic())

    def _refill_later(self, since: float) -> None:
        wait = since + 1 / self._rate - time.monotonic()
        asyncio.get_running_loop().call_later(max(wait, _SHORTEST_REFILL), self._refill, since)

    def _refill(self, since: float) -> None:
        """Returns a token to each namespace in turn."""
        due = int((time.monotonic() - since) * self._rate)
        for _ in range(due):
            if not self._tokens.held:
                break
            self._to_refill = self._to_refill or deque(self._tokens.held)
            self._tokens.done(self._to_refill.popleft())
        if self._tokens.held:
            self._refill_later(since + due / self._rate)
        else:
            self._is_refilling = False


def back_off(failures: int, first: float, longest: float) -> float:
    """Seconds to wait after that many failures in a row. The jitter keeps clients from returning together."""
    return min(first * 2.0 ** min(failures - 1, 20), longest) * random.uniform(0.5, 1.0)
