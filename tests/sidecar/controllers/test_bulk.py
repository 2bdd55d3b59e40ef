import asyncio

from sparkwright_sidecar.controllers.bulk import LARGE_AT_ONCE, LARGE_BYTES, BulkGate
from sparkwright_sidecar.kube.resources import Key
from sparkwright_sidecar.kube.stored import Stored


async def admitted(gate, *groups):
    """How many of each (namespace, bytes, count) get in while none leaves. All are then cancelled."""
    inside = []

    async def hang(record):
        async with gate.room_for(record):
            inside.append((record.key.namespace, len(record.packed)))
            await asyncio.Event().wait()

    records = [Stored(Key(namespace, "a"), "", 1, bytes(size)) for namespace, size, n in groups for _ in range(n)]
    tasks = [asyncio.create_task(hang(record)) for record in records]
    for _ in range(100):
        await asyncio.sleep(0)
    counts = [inside.count(group[:2]) for group in groups]
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
    return counts


def test_large_objects_that_hang_hold_up_neither_small_ones_nor_another_namespace():
    groups = ("a", LARGE_BYTES + 1, 30), ("a", LARGE_BYTES, 30), ("b", LARGE_BYTES + 1, 1)
    assert asyncio.run(admitted(BulkGate(shared=True), *groups)) == [LARGE_AT_ONCE // 2, 30, 1]


def test_no_place_is_lost_when_the_workers_are_cancelled():
    async def lead_twice():
        gate = BulkGate(shared=False)
        return [await admitted(gate, ("a", LARGE_BYTES + 1, 30)) for _ in range(2)]

    assert asyncio.run(lead_twice()) == [[LARGE_AT_ONCE]] * 2
