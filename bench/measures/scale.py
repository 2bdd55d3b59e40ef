"""Memory, CPU, probes and status lag with 6,000 applications and 36,000 pods, and what they cost once finished."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.figures import MIB, Figure, percentile
from bench.fleet import Fleet
from bench.jobs import EXECUTORS
from bench.probes import Prober
from bench.progress import say
from bench.rig import (
    DEFAULT,
    LIFTED,
    LIMITS,
    Rig,
    Sizes,
    bare_cluster,
    cpu_seconds,
    memory_bytes,
    must_run,
    until_quiet,
)
from bench.wire import Wire, connect
from tests.support.audit import AUDIT_LOG, OF_SERVICE_ACCOUNTS
from tests.support.cluster import LocalCluster

_BUSY_PROBE_SECONDS = 0.1
# The chart's liveness and readiness probes, each every ten seconds.
_RESTING_PROBE_SECONDS = 10
# Longer than the time between two renewals of the Lease.
_LEAST_REST_SECONDS = 6
# Pod changes a second, and how many at that rate.
_CHANGES_AT_RATE = {10: 400, 50: 1000}
_READS = ("get", "list", "watch")


@dataclass
class _Running:
    pid: int
    start_up_seconds: float

    @property
    def peak(self) -> float:
        return memory_bytes(self.pid, "VmHWM") / MIB

    @property
    def resident(self) -> float:
        return memory_bytes(self.pid, "VmRSS") / MIB


@dataclass(frozen=True)
class _Filled:
    idle_mib: float
    peak_mib: float
    cpu_ms_each: float
    kib_each: float
    lags: list[float]


class _Scene:
    def __init__(self, cluster: LocalCluster, wire: Wire, count: int, prober: Prober) -> None:
        self._cluster, self._prober = cluster, prober
        self._namespace = cluster.new_namespace()
        self.fleet = Fleet(wire, self._namespace, count)

    @asynccontextmanager
    async def sidecar(self, limits: str, probe_seconds: float = _BUSY_PROBE_SECONDS) -> AsyncIterator[_Running]:
        values = LIMITS[limits] | {"sparkJobNamespaces": [self._namespace]}
        with (
            self._cluster.operator(values, start=False) as operator,
            self._prober.probing(operator.health_url, probe_seconds),
        ):
            began = time.monotonic()
            operator.start()
            async with must_run(operator.process):
                yield _Running(operator.process.pid, time.monotonic() - began)

    async def fill(self, sidecar: _Running) -> _Filled:
        count, idle, before = len(self.fleet.names), sidecar.resident, cpu_seconds(sidecar.pid)
        lags = await self.fleet.fill()
        cpu = cpu_seconds(sidecar.pid) - before
        return _Filled(idle, sidecar.peak, cpu / count * 1000, (sidecar.peak - idle) / count * 1024, lags)

    async def change_pods(self, sidecar: _Running, when: str, sizes: Sizes) -> AsyncIterator[Figure]:
        """With the API server's part, which tells a slow sidecar from a machine that is full."""
        users = {"the sidecar": sidecar.pid, "the API server": self._cluster.plane.api_server_pid}
        for rate, count in _CHANGES_AT_RATE.items():
            label, began = f"{rate} changes a second, {when}", time.monotonic()
            before = {user: cpu_seconds(pid) for user, pid in users.items()}
            stored, shown = zip(*await self.fleet.change_pods(sizes.of(count, least=2), rate), strict=True)
            seconds = time.monotonic() - began
            yield _lag(label, shown)
            yield Figure(f"The pod's own write, p99, {label}", percentile(stored, 0.99), "s")
            for user, pid in users.items():
                yield Figure(f"CPU of {user}, {label}", (cpu_seconds(pid) - before[user]) / seconds, "cores")


def _lag(when: str, seconds: Sequence[float]) -> Figure:
    return Figure(f"Pod change to status, p99, {when}", percentile(seconds, 0.99), "s", at_most=2)


async def measure(rig: Rig) -> AsyncIterator[Figure]:
    few, many, prober = rig.sizes.of(600), rig.sizes.of(6000, least=8), Prober()
    with bare_cluster(audit=OF_SERVICE_ACCOUNTS) as cluster:
        async with connect(cluster.kubeconfig) as wire:
            scene = _Scene(cluster, wire, few, prober)
            async with scene.fleet.watched(), scene.sidecar(LIFTED) as sidecar:
                small = await scene.fill(sidecar)
            yield Figure("Memory, idle and empty", small.idle_mib, "MiB", at_most=80)
            yield Figure(f"Peak memory, {few:,} applications", small.peak_mib, "MiB")
            scene = _Scene(cluster, wire, many, prober)
            async with scene.fleet.watched():
                async for figure in _under_load(scene, small, f"with {few:,}", rig.sizes):
                    yield figure
                audit_log = cluster.files.directory / AUDIT_LOG
                for figure in await _at_rest(scene, audit_log, rig.sizes.of(60, _LEAST_REST_SECONDS)):
                    yield figure
    yield Figure(f"Failed probes, of {len(prober.seconds) + prober.failures:,}", prober.failures, "", at_most=0)
    yield Figure("Slowest probe that passed", max(prober.seconds) * 1000, "ms")


async def _under_load(scene: _Scene, small: _Filled, peer: str, sizes: Sizes) -> AsyncIterator[Figure]:
    fleet, count = scene.fleet, len(scene.fleet.names)
    pods = count * (EXECUTORS + 1)

    async with scene.sidecar(LIFTED) as sidecar:
        large = await scene.fill(sidecar)
        yield Figure(f"Mean size of the {pods:,} pods", fleet.pod_bytes / pods / 1000, "kB")
        yield Figure(f"CPU per application, with {count:,}", large.cpu_ms_each, "ms", peer, small.cpu_ms_each, 1.2)
        yield Figure(f"Memory per application, with {count:,}", large.kib_each, "KiB", peer, small.kib_each, 1.2)
        yield _lag("while they start", large.lags)
        async for figure in scene.change_pods(sidecar, LIFTED, sizes):
            yield figure
        yield Figure(f"Peak memory, {count:,} applications", sidecar.peak, "MiB", at_most=250)
    say("starting a sidecar on the full cluster")
    async with scene.sidecar(DEFAULT) as sidecar:
        yield Figure("Restart to ready", sidecar.start_up_seconds, "s")
        yield Figure("Restart to ready, CPU", cpu_seconds(sidecar.pid), "s")
        async for figure in scene.change_pods(sidecar, f"{DEFAULT}, after the restart", sizes):
            yield figure
        yield Figure("Peak memory, restart included", sidecar.peak, "MiB", at_most=250)


async def _at_rest(scene: _Scene, audit_log: Path, seconds: int) -> list[Figure]:
    say("finishing every application")
    async with scene.sidecar(LIFTED, _RESTING_PROBE_SECONDS) as sidecar:
        await scene.fleet.finish()
        await until_quiet(sidecar.pid)
        say(f"at rest for {seconds} s")
        with audit_log.open() as log:
            log.seek(0, 2)
            before = cpu_seconds(sidecar.pid)
            await asyncio.sleep(seconds)
            cpu = cpu_seconds(sidecar.pid) - before
            requests = [json.loads(line) for line in log if line.endswith("\n")]
        written = [request["objectRef"]["resource"] for request in requests if request["verb"] not in _READS]
        if "leases" not in written:
            raise RuntimeError("the audit log shows no renewal of the Lease, so it could not show other writes either")
        return [
            Figure("CPU at rest", cpu / seconds * 100, "% of a core", at_most=1),
            Figure(f"Lease writes in {seconds} s at rest", written.count("leases"), ""),
            Figure("Other writes at rest", len(written) - written.count("leases"), "", at_most=0),
            Figure("Memory at rest", sidecar.resident, "MiB"),
        ]
