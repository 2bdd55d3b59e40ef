"""Checks each `OutcomeUnknown` against the operator's API server, at once, before it can forget any more.

The operator has to search for a deletion. The witness saw it, and so can ask for that very version.
"""

import asyncio
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import urlencode

import aiohttp
import orjson

from bench.chaos.witness import Life, Witness
from bench.wire import Json, Refused, Wire, path

_POLL_SECONDS = 0.1
# The deletion comes by another watch than the status, which may be ahead.
_DELETION_POLLS = 100


class Auditor:
    def __init__(self, wire: Wire, namespace: str, witness: Witness, tasks: asyncio.TaskGroup) -> None:
        self._wire, self._pods, self._witness, self._tasks = wire, path("pods", namespace), witness, tasks
        self._audits: dict[str, asyncio.Task[None]] = {}

    @property
    def is_done(self) -> bool:
        return all(audit.done() for audit in self._audits.values())

    def see_application(self, event: str, app: Json) -> None:
        self._witness.see_application(event, app)
        life = self._witness.lives[uid := app["metadata"]["uid"]]
        if life.is_outcome_unknown and uid not in self._audits:
            self._audits[uid] = self._tasks.create_task(self._audit(life))

    def stop(self) -> None:
        for audit in self._audits.values():
            audit.cancel()

    async def _audit(self, life: Life) -> None:
        for _ in range(_DELETION_POLLS):
            if (driver := life.last_driver) and driver.deleted_at:
                driver.known_to = await self._who_knows(driver.name, driver.deleted_at - 1)
                return
            await asyncio.sleep(_POLL_SECONDS)

    async def _who_knows(self, name: str, last_version: int) -> list[str]:
        query = {"fieldSelector": f"metadata.name={name}", "resourceVersion": last_version}
        while True:
            # The server may be down.
            with suppress(aiohttp.ClientError):
                answers = {"etcd": await self._lists(query), "the watch cache": await self._replays(query)}
                if None not in answers.values():
                    return [memory for memory, knows in answers.items() if knows]
            await asyncio.sleep(_POLL_SECONDS)

    async def _lists(self, query: Json) -> bool | None:
        """Like the next, None if the answer says neither."""
        try:
            return bool(await self._wire.items(f"{self._pods}?{urlencode(query)}&resourceVersionMatch=Exact")) or None
        except Refused as refusal:
            return False if refusal.status == HTTPStatus.GONE else None

    async def _replays(self, query: Json) -> bool | None:
        with suppress(Refused):
            lines = await self._wire.send("GET", f"{self._pods}?{urlencode(query)}&watch=1&timeoutSeconds=1")
            for event in map(orjson.loads, lines.splitlines()):
                if event["type"] == "DELETED" or event["object"].get("code") == HTTPStatus.GONE:
                    return bool(event["type"] == "DELETED")
        return None
