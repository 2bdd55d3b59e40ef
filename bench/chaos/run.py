"""One chaos run: faults and load for a set time, then calm until all is in order or the time for that is up."""

import asyncio
import random
import shutil
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import asdict, dataclass
from pathlib import Path

from bench.chaos.actors import Node, Users, churn
from bench.chaos.auditor import Auditor
from bench.chaos.disasters import Disasters
from bench.chaos.faults import Saboteur
from bench.chaos.stage import NAMESPACE, Stage, set_stage
from bench.chaos.timeline import Feed, PausableWire
from bench.chaos.witness import Witness
from bench.machine import describe_machine
from bench.progress import say
from bench.wire import APPLICATIONS, Json, Wire, connect, path

_KINDS = {"Pod": "pods", "Service": "services", "ConfigMap": "configmaps"}
_CHECK_SECONDS = 2
# A clean verdict must hold this long, or a run that is about to start twice would pass.
_CLEAN_CHECKS = 3


@dataclass(frozen=True)
class Plan:
    seed: int = 1
    applications: int = 1000
    schedules: int = 100
    seconds: int = 180
    settle_seconds: int = 480


def run_chaos(plan: Plan, logs: Path | None = None) -> Json:
    machine = describe_machine()
    say("starting etcd, two API servers and two replicas")
    with set_stage() as stage:
        try:
            return {"plan": asdict(plan), "machine": machine, **asyncio.run(_play(stage, plan))}
        finally:
            if logs:
                for replica in stage.replicas:
                    shutil.copy(replica.log, logs)


async def _play(stage: Stage, plan: Plan) -> Json:
    witness, calm = Witness(), threading.Event()
    async with AsyncExitStack() as stack:
        wire = await stack.enter_async_context(connect(stage.steady.kubeconfig))
        shaky = await stack.enter_async_context(connect(stage.shaky.files.kubeconfig))
        tasks = await stack.enter_async_context(asyncio.TaskGroup())
        actors, auditor = PausableWire(wire), Auditor(shaky, NAMESPACE, witness, tasks)
        node, users = Node(actors, NAMESPACE, witness, plan.seed, tasks), Users(actors, NAMESPACE, witness, plan.seed)
        feeds = [
            Feed(wire, path(APPLICATIONS, NAMESPACE), auditor.see_application),
            Feed(wire, path("pods", NAMESPACE), node.see_pod),
        ]
        for feed in feeds:
            await feed.start(tasks)
            stack.callback(feed.stop)
        for stop in (node.stop, auditor.stop, tasks.create_task(churn(actors)).cancel, calm.set):
            stack.callback(stop)

        chance = random.Random(f"{plan.seed}/disasters")
        disasters = Disasters(stage, wire, actors, feeds, node, witness, auditor, tasks, chance)
        saboteur = Saboteur(stage, disasters, plan.seed)
        faults = tasks.create_task(asyncio.to_thread(saboteur.run, calm))
        stories = [
            *(tasks.create_task(users.run_application(f"job-{n}", plan.seconds)) for n in range(plan.applications)),
            *(tasks.create_task(users.run_schedule(f"cron-{n}", plan.seconds)) for n in range(plan.schedules)),
        ]
        await asyncio.sleep(plan.seconds)
        calm.set()
        await faults

        say("no more faults; waiting for everything to finish")
        calm_since, owed = time.monotonic(), users.owed_ticks(time.time())
        deadline = calm_since + plan.settle_seconds

        async def ticks_have_run() -> bool:
            return owed <= witness.ticks_run().keys()

        async def is_in_order() -> bool:
            await node.end_old_drivers(len(node.old_drivers))
            cases = witness.verdict(owed, await _remaining(wire))
            say(", ".join(f"{name} {len(found)}" for name, found in cases.items()))
            # The other counters can only grow.
            has_settled = not (cases["lostJobs"] or cases["orphans"])
            return has_settled and auditor.is_done and not node.running and all(story.done() for story in stories)

        await _hold(ticks_have_run, 1, deadline)
        await users.suspend_schedules()
        await _hold(is_in_order, _CLEAN_CHECKS, deadline)
        cases = witness.verdict(owed, await _remaining(wire))
        for story in stories:
            story.cancel()

    lives = list(witness.lives.values())
    return {
        "faults": dict(saboteur.counts),
        "edits": dict(users.edits),
        "seen": {
            "applications": sum(not life.tick for life in lives),
            "ticksOwed": len(owed),
            "driversReleased": sum(len(life.drivers) for life in lives),
            "driversNeverReleased": len(witness.gated_drivers),
            "runsNeverReleased": sum(bool(life.tick) and not life.drivers for life in lives),
            "oldDriversEndedUnobserved": len(disasters.ended_unobserved),
            "ofThoseRecovered": sum(life.state == "COMPLETED" for life in disasters.ended_unobserved),
            "outcomesUnknown": sum(life.is_outcome_unknown for life in lives),
            "deletionsCutShort": node.deletions_finished,
            "secondsToSettle": round(time.monotonic() - calm_since),
        },
        "counters": {name: len(found) for name, found in cases.items()},
        "cases": {name: found for name, found in cases.items() if found},
    }


async def _hold(check: Callable[[], Awaitable[bool]], times: int, deadline: float) -> None:
    """Wait until `check` has held that many times in a row, or the deadline."""
    in_a_row = 0
    while (in_a_row := in_a_row + 1 if await check() else 0) < times and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(_CHECK_SECONDS)


async def _remaining(wire: Wire) -> list[Json]:
    return [
        obj | {"kind": kind} for kind, resource in _KINDS.items() for obj in await wire.items(path(resource, NAMESPACE))
    ]
