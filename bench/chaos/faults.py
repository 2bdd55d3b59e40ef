"""The faults, one after another. All of this blocks, so it runs in a thread."""

import asyncio
import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Coroutine

from bench.chaos.disasters import Disasters
from bench.chaos.stage import LEASE_SECONDS, Stage
from bench.progress import say
from tests.support.faults import After, Before, LoseReply, Request

LOST_REPLY_SHARE = 0.03
_AIM_SECONDS = 3


class Saboteur:
    def __init__(self, stage: Stage, disasters: Disasters, seed: int) -> None:
        self._stage = stage
        self._disasters, self._loop = disasters, asyncio.get_running_loop()
        self._seed = seed
        self._chance = random.Random(f"{seed}/faults")
        self.counts: Counter[str] = Counter()

    def run(self, stop: threading.Event) -> None:
        """Leaves everything running. It goes on past `stop` until every fault has struck, however slow the machine."""
        losses = random.Random(f"{self._seed}/replies")
        faults = {
            "sidecarKills": self._kill,
            "frozenLeaders": self._freeze,
            "apiServerRestarts": self._restart_api_server,
            "watchCuts": self._stage.proxy.cut_watches,
            "unobservedEnds": lambda: self._on_the_loop(self._disasters.end_old_drivers_unobserved()),
            "etcdRestores": lambda: self._on_the_loop(self._disasters.restore_etcd()),
        }
        # One of each comes first, which keeps a short run short.
        pending = self._chance.sample(list(faults), len(faults))
        lose = self._stage.proxy.inject(LoseReply(), times=None, where=lambda _: losses.random() < LOST_REPLY_SHARE)
        with lose:
            while not stop.wait(self._chance.uniform(0.5, 2.5)) or faults.keys() - self.counts.keys():
                if not pending:
                    pending = [*faults, "sidecarKills", "sidecarKills", "frozenLeaders"]
                    self._chance.shuffle(pending)
                name = pending.pop()
                self.counts[name] += 1
                say(f"{name}: {self.counts[name]}")
                faults[name]()
        self.counts["lostReplies"] = len(lose.hits)

    def _on_the_loop(self, work: Coroutine[None, None, None]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def _kill(self) -> None:
        """Between a write and its reply. A long pause lets the standby take over; a short one is a restart in place."""
        victim = self._stage.leader() or self._chance.choice(self._stage.replicas)
        self._at_a_write(After, victim.kill)
        time.sleep(self._chance.choice((0, LEASE_SECONDS)))
        victim.start()

    def _freeze(self) -> None:
        """Until the standby has led for a while. The leader's last write arrives only then, as it wakes."""
        victim = self._stage.leader() or self._chance.choice(self._stage.replicas)
        seconds = LEASE_SECONDS + self._chance.uniform(1, 5)

        def freeze() -> None:
            with victim.frozen():
                time.sleep(seconds)

        self._at_a_write(Before, freeze)

    def _restart_api_server(self) -> None:
        self._at_a_write(After, self._stage.shaky.stop_api_server)
        time.sleep(self._chance.uniform(0, 3))
        self._stage.shaky.start_api_server()

    def _at_a_write(self, moment: type[Before | After], action: Callable[[], None]) -> None:
        """Aim at one of the next writes, since a fault at an idle moment proves little. With none, act anyway."""
        first, done = threading.Lock(), threading.Event()

        def once() -> None:
            if first.acquire(blocking=False):
                try:
                    action()
                finally:
                    done.set()

        with self._stage.proxy.inject(moment(once), nth=self._chance.randint(1, 12), where=_is_not_an_event):
            if not done.wait(_AIM_SECONDS):
                once()
            done.wait()


def _is_not_an_event(request: Request) -> bool:
    return request.resource != "events"
