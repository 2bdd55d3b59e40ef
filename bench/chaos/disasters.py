"""The faults in which the server loses history. They need the actors' help, and so run on their loop."""

import asyncio
import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from bench.chaos.actors import Node, unless_gone
from bench.chaos.auditor import Auditor
from bench.chaos.stage import NAMESPACE, Stage
from bench.chaos.stories import application_with, story_of
from bench.chaos.timeline import Feed, PausableWire
from bench.chaos.witness import FINAL, Life, Witness
from bench.wire import APPLICATIONS, MERGE_PATCH, SCHEDULES, Wire, path

_BATCHES = 3
_PATIENCE_SECONDS = 120
_DOOMED_EDITS = 8
_SUSPEND = {"spec": {"suspend": True}}


@dataclass
class Disasters:
    stage: Stage
    wire: Wire
    actors: PausableWire
    feeds: list[Feed]
    node: Node
    witness: Witness
    auditor: Auditor
    tasks: asyncio.TaskGroup
    chance: random.Random
    ended_unobserved: list[Life] = field(default_factory=list)

    async def end_old_drivers_unobserved(self) -> None:
        """With no replica running, in three batches. Their own versions are all older than the new watch cache."""
        stage, node = self.stage, self.node
        lives = [life for life in self.witness.lives.values() if life.obj and life.state not in FINAL]
        left = sum(story_of(life.obj) == "grows-old" for life in lives)
        await _wait_until(lambda: len(node.old_drivers) >= min(left, _BATCHES))
        batch = max(len(node.old_drivers) // (2 * _BATCHES), 1)
        for replica in stage.replicas:
            await asyncio.to_thread(replica.kill)
        forgotten = await node.end_old_drivers(batch)
        await asyncio.to_thread(stage.etcd.compact)
        only_in_etcd = await node.end_old_drivers(batch)
        await asyncio.to_thread(stage.shaky.stop_api_server)
        await asyncio.to_thread(stage.shaky.start_api_server)
        cached = await node.end_old_drivers(batch)
        await asyncio.gather(*(asyncio.to_thread(replica.start) for replica in stage.replicas))
        self.ended_unobserved += [*forgotten, *only_in_etcd, *cached]
        # The next fault may make the server forget them all, and so excuse any answer.
        await _wait_until(lambda: all(life.state in FINAL for life in self.ended_unobserved))
        await _wait_until(lambda: self.auditor.is_done)

    async def restore_etcd(self) -> None:
        """With a bumped revision, under replicas that keep running and have acted on changes that it undoes."""
        stage, plane = self.stage, self.stage.steady.plane
        async with self.actors.paused():
            for feed in self.feeds:
                feed.hold()
            revision = await asyncio.to_thread(stage.etcd.snapshot)
            await self._make_doomed_changes()
            for feed in self.feeds:
                await feed.cut_at(revision)
            for step in (stage.shaky.stop_api_server, stage.etcd.restore, plane.start_api_server):
                await asyncio.to_thread(step)
            # Before anyone else can write.
            for feed in self.feeds:
                await feed.start(self.tasks)
            await asyncio.gather(*map(asyncio.to_thread, (plane.start_controllers, stage.shaky.start_api_server)))

    async def _make_doomed_changes(self) -> None:
        """Each would fail the verdict if the operator held on to it."""
        running = [life.name for life in self.witness.lives.values() if life.state == "RUNNING" and not life.gone]
        schedules = [each["metadata"]["name"] for each in await self.wire.items(path(SCHEDULES, NAMESPACE))]
        for resource, names in ((APPLICATIONS, running), (SCHEDULES, schedules)):
            for name in self.chance.sample(names, min(len(names), _DOOMED_EDITS)):
                with unless_gone():
                    if self.chance.random() < 0.3:
                        await self.wire.send("DELETE", path(resource, NAMESPACE, name))
                    else:
                        await self.wire.send("PATCH", path(resource, NAMESPACE, name), _SUSPEND, MERGE_PATCH)
        # It gives every feed a change after the snapshot.
        await self.wire.send("POST", path(APPLICATIONS, NAMESPACE), application_with("succeeds", "doomed", NAMESPACE))
        await asyncio.sleep(self.chance.uniform(0.5, 2))


async def _wait_until(holds: Callable[[], bool]) -> None:
    """Or give up, and leave it to the verdict."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_PATIENCE_SECONDS):
            while not holds():  # noqa: ASYNC110
                await asyncio.sleep(0.2)
