"""No namespace takes all of anything, and none waits behind another."""

import asyncio
import random
from collections import Counter

import pytest

from sparkwright_sidecar.kube import pacing
from sparkwright_sidecar.kube.pacing import RateLimiter
from sparkwright_sidecar.kube.turns import Turns


def flooded(places, namespaces, shared=True):
    started = []
    turns = Turns(places, started.append, shared=shared)
    for namespace in namespaces:
        for _ in range(10_000):
            turns.add(namespace, namespace)
    return turns, started


@pytest.mark.parametrize(("places", "shared", "expected"), [(32, True, 16), (32, False, 32), (1, True, 1)])
def test_one_namespace_takes_half_unless_there_can_be_no_other(places, shared, expected):
    assert len(flooded(places, "a", shared)[1]) == expected


@pytest.mark.parametrize("busy", ["ab", "abc", "abcdefg"])
def test_busy_namespaces_even_out_and_leave_room_for_a_quiet_one(busy):
    turns, started = flooded(32, busy)
    choose = random.Random(1).choice
    for _ in range(500):
        turns.done(choose(list(turns.held.elements())))
    assert set(turns.held) == set(busy)
    assert max(turns.held.values()) - min(turns.held.values()) <= 1
    turns.add("quiet", "quiet")
    assert started[-1] == "quiet"


class Clock:
    now = 0.0

    def monotonic(self):
        return self.now


def granted_by(seconds, demand, monkeypatch):
    """The tokens that each namespace has got by then, of 100 a second and a burst of 40."""
    monkeypatch.setattr(pacing, "time", clock := Clock())
    granted = Counter()

    async def scenario():
        limiter = RateLimiter(100, 40, shared=True)

        async def take(namespace):
            await limiter.take(namespace)
            granted[namespace] += 1

        tasks = [asyncio.create_task(take(name)) for name, count in demand.items() for _ in range(count)]
        await asyncio.sleep(0)
        for step in range(1, seconds * 8 + 1):
            clock.now = step / 8
            # Timers fire in order, so the refill, which is due within 10 ms, comes first.
            await asyncio.sleep(0.011)
        await asyncio.sleep(0.011)
        for task in tasks:
            task.cancel()

    asyncio.run(scenario())
    return granted


def test_a_quiet_namespace_finds_tokens_while_a_busy_one_waits(monkeypatch):
    assert granted_by(0, {"busy": 1000, "quiet": 10}, monkeypatch) == {"busy": 20, "quiet": 10}


def test_a_busy_namespace_gets_the_whole_rate_and_two_get_half_each(monkeypatch):
    assert granted_by(2, {"a": 1000}, monkeypatch)["a"] == pytest.approx(20 + 200, abs=1)
    two = granted_by(2, {"a": 1000, "b": 1000}, monkeypatch)
    assert 220 <= two.total() <= 240
    assert min(two.values()) >= 105
