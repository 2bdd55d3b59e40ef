"""Everyone but the operator: users who create and edit, a node that runs whatever is released, and neighbours."""

import asyncio
import itertools
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager

from bench.chaos.stories import EDITED_ARGUMENT, STORIES, application_with, schedule_every, story_of
from bench.chaos.witness import FINAL, Life, Witness, owner_uid
from bench.jobs import unix_time
from bench.pods import DRIVER, executor_of, pod_status
from bench.wire import APPLICATIONS, MERGE_PATCH, SCHEDULES, Json, Refused, Wire, path
from tests.support.objects import is_released

_INTERVALS = (20, 30, 45, 60)
_POLL_SECONDS = 0.2
_DELETION_SECONDS = 3
_CHURN_SECONDS = 0.1


@contextmanager
def unless_gone() -> Iterator[None]:
    """The object may be deleted, or replaced by another of its name, at any moment."""
    try:
        yield
    except Refused as refusal:
        is_another = refusal.status == 422 and "metadata.uid" in str(refusal)
        if refusal.status not in (404, 409) and not is_another:
            raise


class Node:
    def __init__(self, wire: Wire, namespace: str, witness: Witness, seed: int, tasks: asyncio.TaskGroup) -> None:
        self._wire, self._namespace, self._witness, self._seed, self._tasks = wire, namespace, witness, seed, tasks
        self._started: set[str] = set()
        self.running: set[asyncio.Task[None]] = set()
        self.deletions_finished = 0
        # For each driver that is growing old, its application and what ends it.
        self.old_drivers: list[tuple[Life, Callable[[], Awaitable[None]]]] = []

    def see_pod(self, event: str, pod: Json) -> None:
        if pod["metadata"]["labels"]["spark-role"] == "driver":
            self._see_driver(event, pod)
        if event != "DELETED" and "deletionTimestamp" in pod["metadata"]:
            self._start(self._finish_deletion(pod["metadata"]))

    def _see_driver(self, event: str, pod: Json) -> None:
        self._witness.see_driver(event, pod)
        if event != "DELETED" and is_released(pod) and pod["metadata"]["uid"] not in self._started:
            self._started.add(pod["metadata"]["uid"])
            life = self._witness.lives[owner_uid(pod)]
            self._start(self._run(pod, life, len(life.drivers)))

    async def end_old_drivers(self, count: int) -> list[Life]:
        ending, self.old_drivers = self.old_drivers[:count], self.old_drivers[count:]
        for _, end in ending:
            with unless_gone():
                await end()
        return [life for life, _ in ending]

    def stop(self) -> None:
        for task in self.running:
            task.cancel()

    def _start(self, work: Coroutine[None, None, None]) -> None:
        task = self._tasks.create_task(work)
        self.running.add(task)
        task.add_done_callback(self.running.discard)

    async def _finish_deletion(self, metadata: Json) -> None:
        """The server marks a pod and then removes it. If a fault comes between, a kubelet does the rest."""
        await asyncio.sleep(_DELETION_SECONDS)
        with unless_gone():
            url = path("pods", self._namespace, metadata["name"])
            await self._wire.send("DELETE", url, {"preconditions": {"uid": metadata["uid"]}})
            self.deletions_finished += 1

    async def _run(self, pod: Json, life: Life, number: int) -> None:
        name, uid = pod["metadata"]["name"], pod["metadata"]["uid"]
        chance = random.Random(f"{self._seed}/{name}/{number}")
        url = path("pods", self._namespace, name)

        async def report(exit_code: int | None) -> None:
            patch = {"metadata": {"uid": uid}, "status": pod_status(DRIVER, exit_code)}
            await self._wire.send("PATCH", f"{url}/status", patch, MERGE_PATCH)

        async def end() -> None:
            story = story_of(life.obj)
            await report(int(number <= STORIES[story].failures))
            # With the finished driver gone, only the protocol keeps a stale replica from running the job again.
            if STORIES[story].vanishes or (story == "succeeds" and chance.random() < 0.7):
                if story == "succeeds":
                    await _until_final(life)
                await self._wire.send("DELETE", url, {"preconditions": {"uid": uid}})

        with unless_gone():
            await asyncio.sleep(chance.uniform(0, 0.3))
            await report(None)
            if chance.random() < 0.3:
                await self._wire.send("POST", path("pods", self._namespace), executor_of(pod, 1))
            await asyncio.sleep(chance.uniform(0.1, 2))
            while not life.obj:  # noqa: ASYNC110
                await asyncio.sleep(_POLL_SECONDS)
            if story_of(life.obj) == "grows-old":
                self.old_drivers.append((life, end))
            else:
                await end()


class Users:
    def __init__(self, wire: Wire, namespace: str, witness: Witness, seed: int) -> None:
        self._wire, self._namespace, self._witness, self._seed = wire, namespace, witness, seed
        # For each schedule: its creation in Unix time, and its interval.
        self._schedules: dict[str, tuple[int, int]] = {}
        self.edits: Counter[str] = Counter()

    async def run_application(self, name: str, seconds: float) -> None:
        """Create it at some time within `seconds`, and play its story."""
        chance = random.Random(f"{self._seed}/{name}")
        (story,) = chance.choices(list(STORIES), [each.weight for each in STORIES.values()])
        await asyncio.sleep(0 if story == "grows-old" else chance.uniform(0, seconds))
        created = await self._wire.ask(
            "POST", path(APPLICATIONS, self._namespace), application_with(story, name, self._namespace)
        )
        url = path(APPLICATIONS, self._namespace, name)
        for _ in range(chance.choice((0, 0, 1, 3))):
            await asyncio.sleep(chance.uniform(0, 0.03))
            await self._edit_harmlessly(url, chance, "timeToLiveSeconds")
        # Half of the edits race the submission, and the others the run.
        await asyncio.sleep(chance.uniform(0, chance.choice((0.1, 3))))
        match story:
            case "edited":
                await self._edit(url, "spec", {"spec": {"arguments": [EDITED_ARGUMENT]}})
            case "suspended":
                await self._edit(url, "suspend", {"spec": {"suspend": True}})
                await asyncio.sleep(chance.uniform(0, 2))
                await self._edit(url, "resume", {"spec": {"suspend": False}})
            case "rerun":
                await _until_final(self._witness.lives[created["metadata"]["uid"]])
                await self._edit(url, "rerun", {"spec": {"rerunToken": "again"}})
            case "deleted":
                self.edits["delete"] += 1
                await self._wire.send("DELETE", url)

    async def run_schedule(self, name: str, seconds: float) -> None:
        chance = random.Random(f"{self._seed}/{name}")
        ends = time.monotonic() + seconds
        interval = chance.choice(_INTERVALS)
        await asyncio.sleep(chance.uniform(0, seconds / 10))
        # The editor has another name, or its edits would move the time from which a schedule counts.
        url = f"{path(SCHEDULES, self._namespace)}?fieldManager=author"
        created = await self._wire.ask("POST", url, schedule_every(interval, name, self._namespace))
        self._schedules[name] = unix_time(created["metadata"]["creationTimestamp"]), interval
        # Each edit falls on a tick, so that it races the record of that tick.
        for tick in self._ticks(name, time.time() + ends - time.monotonic()):
            await asyncio.sleep(tick + chance.uniform(0, 0.05) - time.time())
            if chance.random() < 0.5:
                await self._edit_harmlessly(path(SCHEDULES, self._namespace, name), chance, "failedRunHistoryLimit")

    def owed_ticks(self, until: float) -> set[tuple[str, int]]:
        return {(name, tick) for name in self._schedules for tick in self._ticks(name, until)}

    async def suspend_schedules(self) -> None:
        for name in self._schedules:
            url = path(SCHEDULES, self._namespace, name)
            await self._wire.send("PATCH", url, {"spec": {"suspend": True}}, MERGE_PATCH)

    def _ticks(self, name: str, until: float) -> range:
        created, interval = self._schedules[name]
        first = created - created % 60 + 60 if interval == 60 else created + interval
        return range(first, int(until) + 1, interval)

    async def _edit_harmlessly(self, url: str, chance: random.Random, field: str) -> None:
        number = chance.randrange(100_000, 200_000)
        patches = (
            {"metadata": {"annotations": {"example.com/touched": str(number)}}},
            {"metadata": {"labels": {"example.com/touched": str(number)}}},
            {"spec": {field: number}},
        )
        await self._edit(url, "harmless", chance.choice(patches))

    async def _edit(self, url: str, kind: str, patch: Json) -> None:
        self.edits[kind] += 1
        await self._wire.send("PATCH", url, patch, MERGE_PATCH)


async def churn(wire: Wire) -> None:
    """Keep changing a pod in another namespace. One watch cache serves them all, and old events make way."""
    spec = {"containers": [{"name": "main", "image": "registry.example.com/neighbour"}]}
    await wire.send("POST", path("pods", "default"), {"metadata": {"name": "neighbour"}, "spec": spec})
    for number in itertools.count():
        patch = {"metadata": {"annotations": {"example.com/touched": str(number)}}}
        await wire.send("PATCH", path("pods", "default", "neighbour"), patch, MERGE_PATCH)
        await asyncio.sleep(_CHURN_SECONDS)


async def _until_final(life: Life) -> None:
    while life.state not in FINAL and not life.gone:  # noqa: ASYNC110
        await asyncio.sleep(_POLL_SECONDS)
