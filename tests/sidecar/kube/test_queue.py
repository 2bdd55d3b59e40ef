import asyncio
import time

from sparkwright_sidecar.kube.queue import WorkQueue
from sparkwright_sidecar.kube.resources import Key

A, B = Key("ns", "a"), Key("ns", "b")


def test_a_key_is_held_once_and_never_in_two_hands():
    async def scenario():
        queue = WorkQueue(8, shared=False)
        queue.add(A)
        queue.add(A)
        assert (await queue.take(), len(queue)) == (A, 0)
        queue.add(A)
        assert len(queue) == 0
        queue.done(A)
        assert await queue.take() == A

    asyncio.run(scenario())


def test_namespaces_and_running_jobs_take_turns_with_a_flood():
    async def scenario():
        queue = WorkQueue(1, shared=True)
        for number in range(100):
            queue.add(Key("ns", f"flood-{number}"), new_work=True)
        queue.add(A)
        queue.add(Key("other", "first"), new_work=True)
        taken = []
        for _ in range(5):
            queue.done(key := await queue.take())
            taken.append(key.name)
        return taken

    assert asyncio.run(scenario()) == ["flood-0", "flood-1", "a", "first", "flood-2"]


def test_timers_fire_in_order_and_the_earliest_of_a_key_wins():
    async def scenario():
        queue, now = WorkQueue(8, shared=False), time.time()
        queue.add_at(A, now + 3600)
        queue.add_at(B, now + 0.02)
        queue.add_at(A, now + 0.01)
        queue.add_at(A, now + 7200)
        async with asyncio.timeout(30):
            return [await queue.take(), await queue.take()]

    assert asyncio.run(scenario()) == [A, B]


def test_the_timer_of_a_deleted_object_is_dropped():
    async def scenario():
        queue, now = WorkQueue(8, shared=False), time.time()
        queue.add_at(A, now)
        queue.add_at(B, now + 0.01)
        queue.forget(A)
        return await queue.take()

    assert asyncio.run(scenario()) == B
