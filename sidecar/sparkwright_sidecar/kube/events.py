"""Kubernetes Events, sent in the background: no job waits for one."""

import asyncio
import logging
import time
from collections import Counter, OrderedDict
from collections.abc import Sequence
from datetime import UTC, datetime

from sparkwright_sidecar.kube.client import FIELD_MANAGER, Api
from sparkwright_sidecar.kube.errors import AlreadyExists, ApiError, Unavailable
from sparkwright_sidecar.kube.pacing import back_off
from sparkwright_sidecar.kube.resources import Json
from sparkwright_sidecar.kube.turns import Turns, is_within_share

log = logging.getLogger(__name__)

_BACKLOG = 10_000
# Enough to keep up with the default workers when the server is slow.
_SENDERS = 8
_TRIES = 3
_MESSAGE_LIMIT = 1024
_MOST_WARNINGS = 20
_REMEMBERED = 4096
_REPEAT_AFTER_SECONDS = 600.0


class Recorder:
    """Each namespace has a share of the senders and of the backlog. Past that, its Events are only logged."""

    def __init__(self, api: Api, *, shared: bool) -> None:
        self._api, self._shared = api, shared
        self._next = asyncio.Queue[Json]()
        self._turns = Turns(_SENDERS, self._next.put_nowait, shared=shared)
        self._backlog = Counter[str]()
        self._said_at: OrderedDict[int, float] = OrderedDict()

    def normal(self, obj: Json, reason: str, message: str, *, every_time: bool = False) -> None:
        """Log it and record it on `obj`. The same words about it are said once in ten minutes, unless `every_time`."""
        self._record(obj, "Normal", reason, message, every_time=every_time)

    def warning(self, obj: Json, reason: str, message: str, *, every_time: bool = False) -> None:
        self._record(obj, "Warning", reason, message, every_time=every_time)

    def warnings(self, obj: Json, reason: str, findings: Sequence[object]) -> None:
        """About a spec, which can draw any number: one Event for each of the first few, and one for the rest."""
        for finding in findings[:_MOST_WARNINGS]:
            self.warning(obj, reason, str(finding))
        if (rest := len(findings) - _MOST_WARNINGS) > 0:
            self.warning(obj, reason, f"and {rest} more; `sparkwright lint` lists them")

    async def run(self) -> None:
        async with asyncio.TaskGroup() as senders:
            for _ in range(_SENDERS):
                senders.create_task(self._send_for_ever())

    async def flush(self) -> None:
        await self._next.join()

    def _record(self, obj: Json, type_: str, reason: str, message: str, *, every_time: bool) -> None:
        metadata = obj["metadata"]
        if not every_time and self._is_repeat(hash((metadata["uid"], reason, message))):
            return
        log.log(logging.INFO if type_ == "Normal" else logging.WARNING, "%s: %s", reason, message)
        namespace = metadata["namespace"]
        if not is_within_share(self._backlog[namespace], _BACKLOG - self._backlog.total(), shared=self._shared):
            return
        self._backlog[namespace] += 1
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        name = f"{metadata['name'][:200].rstrip('.-')}.{time.time_ns():x}"
        about = {field: metadata[field] for field in ("namespace", "name", "uid")}
        self._turns.add(
            namespace,
            {
                "apiVersion": "v1",
                "kind": "Event",
                "metadata": {"namespace": namespace, "name": name},
                "involvedObject": {"apiVersion": obj["apiVersion"], "kind": obj["kind"], **about},
                "type": type_,
                "reason": reason,
                "message": message[:_MESSAGE_LIMIT],
                "source": {"component": FIELD_MANAGER},
                "firstTimestamp": now,
                "lastTimestamp": now,
                "count": 1,
            },
        )

    def _done(self, namespace: str) -> None:
        self._backlog[namespace] -= 1
        if not self._backlog[namespace]:
            del self._backlog[namespace]
        self._turns.done(namespace)
        self._next.task_done()

    def _is_repeat(self, fingerprint: int) -> bool:
        now = time.monotonic()
        if now - self._said_at.get(fingerprint, float("-inf")) < _REPEAT_AFTER_SECONDS:
            return True
        self._said_at[fingerprint] = now
        if len(self._said_at) > _REMEMBERED:
            self._said_at.popitem(last=False)
        return False

    async def _send_for_ever(self) -> None:
        while True:
            event = await self._next.get()
            try:
                await self._send(event)
            except AlreadyExists:
                pass  # An earlier try took effect.
            except ApiError as error:
                log.warning("cannot record Event %s: %s", event["metadata"]["name"], error)
            finally:
                self._done(event["metadata"]["namespace"])

    async def _send(self, event: Json) -> None:
        for failures in range(1, _TRIES):
            try:
                await self._api.create(event)
                return
            except Unavailable:
                await asyncio.sleep(back_off(failures, 0.5, 5.0))
        await self._api.create(event)
