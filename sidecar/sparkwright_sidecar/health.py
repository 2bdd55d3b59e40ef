"""Whether a restart would help. Read from the probe server's thread, so it works while the loop is stuck."""

import asyncio
import contextvars
import logging
import time
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any

from sparkwright_sidecar import logs

log = logging.getLogger(__name__)

LOOP_LIMIT_SECONDS = 30.0
# Counted from the end of a reconcile's last request. Each ends long before this, so a slow API server never reaches it.
RECONCILE_LIMIT_SECONDS = 900.0


class Health:
    def __init__(self) -> None:
        self._beat_at = time.monotonic()
        self._tasks: set[asyncio.Task[None]] = set()
        self._deaths: list[str] = []
        self._reconciles: dict[tuple[str, str, str], float] = {}

    def spawn(self, name: str, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run a task that must last until it is cancelled."""
        task = asyncio.create_task(work, name=name, context=contextvars.Context())
        self._tasks.add(task)
        task.add_done_callback(self._ended)
        return task

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def beat(self) -> None:
        while True:
            self._beat_at = time.monotonic()
            await asyncio.sleep(1)

    @contextmanager
    def timing(self, kind: str, key: tuple[str, str]) -> Iterator[None]:
        """Also names the object in the log."""
        logs.subject.set(subject := (kind, *key))
        self._reconciles[subject] = time.monotonic()
        try:
            yield
        finally:
            self._reconciles.pop(subject, None)

    def note_progress(self) -> None:
        """The calling reconcile, if any, is not stuck."""
        if (current := logs.subject.get()) in self._reconciles:
            self._reconciles[current] = time.monotonic()

    def faults(self) -> list[str]:
        now = time.monotonic()
        faults = list(self._deaths)
        if now - self._beat_at > LOOP_LIMIT_SECONDS:
            faults.append(f"the event loop has been stuck for {now - self._beat_at:.0f} s")
        faults += [
            f"the reconcile of {kind} {namespace}/{name} has been stuck for {now - moved_at:.0f} s"
            for (kind, namespace, name), moved_at in self._reconciles.copy().items()
            if now - moved_at > RECONCILE_LIMIT_SECONDS
        ]
        return faults

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if task.cancelled() and task.cancelling():
            return
        cause = asyncio.CancelledError() if task.cancelled() else task.exception()
        death = f"the task '{task.get_name()}' has died: {cause!r}"
        log.error(death, exc_info=cause)
        self._deaths.append(death)
