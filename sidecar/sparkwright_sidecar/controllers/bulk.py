"""Large objects take turns. Each is several megabytes while it is reconciled, too much for every worker at once."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sparkwright_sidecar.kube.stored import Stored
from sparkwright_sidecar.kube.turns import Turns

LARGE_BYTES = 64 * 1024
LARGE_AT_ONCE = 12


class BulkGate:
    def __init__(self, *, shared: bool) -> None:
        self._turns = Turns[asyncio.Future[None]](LARGE_AT_ONCE, lambda turn: turn.set_result(None), shared=shared)

    @asynccontextmanager
    async def room_for(self, record: Stored | None) -> AsyncIterator[None]:
        if record is None or len(record.packed) <= LARGE_BYTES:
            yield
            return
        namespace, turn = record.key.namespace, asyncio.get_running_loop().create_future()
        self._turns.add(namespace, turn)
        try:
            await asyncio.shield(turn)
            yield
        finally:
            # A worker that is cancelled while it waits still gets its turn, and must hand it back.
            turn.add_done_callback(lambda _: self._turns.done(namespace))
