"""Keeps the witness and the actors out of the stretch of history that a restore of etcd undoes."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from bench.wire import JSON, Json, Wire

_POLL_SECONDS = 0.05
_CATCH_UP_SECONDS = 120


def version_of(obj: Json) -> int:
    return int(obj["metadata"]["resourceVersion"])


class PausableWire(Wire):
    """For the actors, who would not notice that a write of theirs was undone."""

    def __init__(self, wire: Wire) -> None:
        super().__init__(wire._session, wire._server)
        self._is_open = asyncio.Event()
        self._is_open.set()
        self._in_flight = 0

    async def send(self, method: str, url: str, body: bytes | Json | None = None, form: str = JSON) -> bytes:
        while not self._is_open.is_set():
            await self._is_open.wait()
        self._in_flight += 1
        try:
            return await super().send(method, url, body, form)
        finally:
            self._in_flight -= 1

    @asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        self._is_open.clear()
        while self._in_flight:  # noqa: ASYNC110
            await asyncio.sleep(_POLL_SECONDS)
        yield
        self._is_open.set()


@dataclass
class Feed:
    """Passes on every change of a collection, in order."""

    wire: Wire
    collection: str
    on_event: Callable[[str, Json], None]
    _held: list[tuple[str, Json]] | None = None
    _task: asyncio.Task[None] | None = None

    async def start(self, tasks: asyncio.TaskGroup) -> None:
        """From now on. Nothing may have changed since it was cut."""
        is_following = asyncio.Event()

        async def follow() -> None:
            async with self.wire.following(self.collection, self._take):
                is_following.set()
                await asyncio.Future()

        self._held, self._task = None, tasks.create_task(follow())
        await is_following.wait()

    def hold(self) -> None:
        """Call it before a snapshot, whose revision is known only afterwards."""
        self._held = []

    async def cut_at(self, revision: int) -> None:
        """Pass on what the snapshot holds, and stop. It takes a later change to show that none is still on its way."""
        async with asyncio.timeout(_CATCH_UP_SECONDS):
            while not self._held or version_of(self._held[-1][1]) <= revision:  # noqa: ASYNC110
                await asyncio.sleep(_POLL_SECONDS)
        self.stop()
        for event, obj in self._held:
            if version_of(obj) <= revision:
                self.on_event(event, obj)

    def stop(self) -> None:
        if self._task:
            self._task.cancel()

    def _take(self, event: str, obj: Json) -> None:
        if self._held is None:
            self.on_event(event, obj)
        else:
            self._held.append((event, obj))
