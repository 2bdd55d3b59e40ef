"""What empty namespaces cost, when a selector matches them and when they are listed."""

import asyncio
import time
from collections.abc import AsyncIterator
from pathlib import Path

from bench.figures import MIB, Figure
from bench.rig import Rig, cpu_seconds, memory_bytes, must_run
from bench.wire import Json, connect, for_each

_SELECTOR = {"sparkJobNamespaceSelector": "served=true"}


async def measure(rig: Rig) -> AsyncIterator[Figure]:
    names = [f"team-{number}" for number in range(rig.sizes.of(1000))]
    listed = names[: rig.sizes.of(100)]
    async with connect(rig.cluster.kubeconfig) as wire:

        async def create(name: str) -> None:
            await wire.send("POST", "/api/v1/namespaces", {"metadata": {"name": name, "labels": {"served": "true"}}})

        await for_each(names, create)
    for figure in await _cost(rig, _SELECTOR, len(names), "selected", most_mib=100, most_cpu=1):
        yield figure
    for figure in await _cost(rig, {"sparkJobNamespaces": listed}, len(listed), "listed", most_mib=120, most_cpu=None):
        yield figure


async def _cost(rig: Rig, values: Json, count: int, how: str, *, most_mib: int, most_cpu: int | None) -> list[Figure]:
    label = f"{count:,} {how} namespaces"
    # Long enough for every watch to be renewed twice.
    seconds = rig.sizes.of(120)
    with rig.cluster.operator(values, start=False) as operator:
        began = time.monotonic()
        operator.start()
        ready, pid = time.monotonic() - began, operator.process.pid
        async with must_run(operator.process):
            before = cpu_seconds(pid)
            await asyncio.sleep(seconds)
            cpu = (cpu_seconds(pid) - before) / seconds
            if (watched := operator.metric("sparkwright_namespace_watched")) < count:
                raise RuntimeError(f"only {watched:.0f} of {label} are watched")
            return [
                Figure(f"Peak memory, {label}", memory_bytes(pid, "VmHWM") / MIB, "MiB", at_most=most_mib),
                Figure(f"CPU at rest, {label}", cpu * 100, "% of a core", at_most=most_cpu),
                Figure(f"Sockets, {label}", _sockets(pid), ""),
                Figure(f"Start to ready, {label}", ready, "s"),
            ]


def _sockets(pid: int) -> int:
    return sum(file.is_socket() for file in Path(f"/proc/{pid}/fd").iterdir())
