"""Memory, CPU, probes and status lag with 6,000 applications and 36,000 pods, and what they cost once finished."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from statistics import median

from bench.figures import BARE, BARE_LIST, MIB, Figure, percentile
from bench.fleet import Fleet
from bench.follower import bare_fleet
from bench.jobs import EXECUTORS
from bench.lister import list_bare
from bench.probes import Prober
from bench.progress import say
from bench.rig import Rig, Sizes, bare_cluster, cpu_seconds, memory_bytes, must_run, until_quiet
from bench.wire import Wire, connect
from tests.support.audit import OF_SERVICE_ACCOUNTS, audited_writes
from tests.support.cluster import LocalCluster

_BUSY_PROBE_SECONDS = 0.1
# More than it takes to answer those.
_PROBES_CORES = 0.04
# The chart's liveness and readiness probes, each every ten seconds.
_RESTING_PROBE_SECONDS = 10
# Longer than the time between two renewals of the Lease.
_LEAST_REST_SECONDS = 6
# Pod changes a second.
_CALM, _BUSY = 10, 50
# With a peer. The machine's speed drifts, and a collection of the API server's garbage takes seconds.
_TURNS = 3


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
        self.cluster, self.wire, self._prober = cluster, wire, prober
        self.namespace = cluster.new_namespace()
        self.fleet = Fleet(wire, self.namespace, count)

    @asynccontextmanager
    async def operator(self, probe_seconds: float = _BUSY_PROBE_SECONDS) -> AsyncIterator[_Running]:
        with (
            self.cluster.operator({"sparkJobNamespaces": [self.namespace]}, start=False) as operator,
            self._prober.probing(operator.health_url, probe_seconds),
        ):
            began = time.monotonic()
            operator.start()
            async with must_run(operator.process):
                yield _Running(operator.process.pid, time.monotonic() - began)

    async def fill(self, operator: _Running) -> _Filled:
        count, idle, before = len(self.fleet.names), operator.resident, cpu_seconds(operator.pid)
        lags = await self.fleet.fill()
        cpu = cpu_seconds(operator.pid) - before
        return _Filled(idle, operator.peak, cpu / count * 1000, (operator.peak - idle) / count * 1024, lags)


@dataclass(frozen=True)
class _Turn:
    """The API server's part tells a slow operator from a machine that is full."""

    lag: float
    pod_write: float
    operator_cores: float
    server_cores: float


async def _change_pods(scene: _Scene, fleet: Fleet, operator: _Running, count: int, rate: int) -> _Turn:
    pids, began = (operator.pid, scene.cluster.plane.api_server_pid), time.monotonic()
    before = [cpu_seconds(pid) for pid in pids]
    stored, shown = zip(*await fleet.change_pods(count, rate), strict=True)
    cores = [(cpu_seconds(pid) - then) / (time.monotonic() - began) for pid, then in zip(pids, before, strict=True)]
    await until_quiet(operator.pid, _PROBES_CORES)
    return _Turn(percentile(shown, 0.99), percentile(stored, 0.99), *cores)


def _lag(when: str, seconds: float) -> Figure:
    return Figure(f"Pod change to status, p99, {when}", seconds, "s", at_most=2)


async def measure(rig: Rig) -> AsyncIterator[Figure]:
    few, many, prober = rig.sizes.of(600), rig.sizes.of(6000, least=8), Prober()
    with bare_cluster(audit=OF_SERVICE_ACCOUNTS) as cluster:
        async with connect(cluster.kubeconfig) as wire:
            scene = _Scene(cluster, wire, few, prober)
            async with scene.fleet.watched(), scene.operator() as operator:
                small = await scene.fill(operator)
            yield Figure("Memory, idle and empty", small.idle_mib, "MiB", at_most=80)
            yield Figure(f"Peak memory, {few:,} applications", small.peak_mib, "MiB")
            scene = _Scene(cluster, wire, many, prober)
            async with scene.fleet.watched():
                async for figure in _under_load(scene, small, f"with {few:,}", rig.sizes):
                    yield figure
                for figure in await _at_rest(scene, rig.sizes.of(60, _LEAST_REST_SECONDS)):
                    yield figure
    yield Figure(f"Failed probes, of {len(prober.seconds) + prober.failures:,}", prober.failures, "", at_most=0)
    yield Figure("Slowest probe that passed", max(prober.seconds) * 1000, "ms")


async def _under_load(scene: _Scene, small: _Filled, peer: str, sizes: Sizes) -> AsyncIterator[Figure]:
    fleet, count = scene.fleet, len(scene.fleet.names)
    pods = count * (EXECUTORS + 1)

    async with scene.operator() as operator:
        large = await scene.fill(operator)
        yield Figure(f"Mean size of the {pods:,} pods", fleet.pod_bytes / pods / 1000, "kB")
        yield Figure(f"CPU per application, with {count:,}", large.cpu_ms_each, "ms", peer, small.cpu_ms_each, 1.2)
        yield Figure(f"Memory per application, with {count:,}", large.kib_each, "KiB", peer, small.kib_each, 1.2)
        yield _lag("while they start", percentile(large.lags, 0.99))
        calm = await _change_pods(scene, fleet, operator, _changes(sizes, 400), _CALM)
        yield _lag(f"{_CALM} changes a second", calm.lag)
        async for figure in _beside_a_bare_follower(scene, operator, sizes):
            yield figure
        yield Figure(f"Peak memory, {count:,} applications", operator.peak, "MiB", at_most=250)
    async for figure in _restarts(scene, sizes):
        yield figure


def _changes(sizes: Sizes, full: int) -> int:
    """As many drivers as executors."""
    return 2 * sizes.of(full // 2)


async def _beside_a_bare_follower(scene: _Scene, operator: _Running, sizes: Sizes) -> AsyncIterator[Figure]:
    count, turns, ours, bare = _changes(sizes, 1000), sizes.of(_TURNS), [], []
    say(f"making {count * turns:,} running applications for {BARE}")
    async with bare_fleet(scene.cluster, scene.wire, count * turns) as fleet:
        for _ in range(turns):
            bare.append(await _change_pods(scene, fleet, operator, count, _BUSY))
            ours.append(await _change_pods(scene, scene.fleet, operator, count, _BUSY))
            say(f"p99 of {ours[-1].lag:.2f} s, beside {bare[-1].lag:.2f} s")
    when = f"{len(scene.fleet.names):,} applications, {_BUSY} changes a second"
    lag, bare_lag = (median(turn.lag for turn in each) for each in (ours, bare))
    yield Figure(f"Pod change to status, p99, {when}", lag, "s", BARE, bare_lag, 1.5)
    yield Figure(f"The pod's own write, p99, {when}", median(turn.pod_write for turn in ours), "s")
    yield Figure(f"CPU of the operator, {when}", median(turn.operator_cores for turn in ours), "cores")
    yield Figure(f"CPU of the API server, {when}", median(turn.server_cores for turn in ours), "cores")


async def _restarts(scene: _Scene, sizes: Sizes) -> AsyncIterator[Figure]:
    ours, bare, cpu, peaks, turns = [], [], [], [], sizes.of(_TURNS)
    for turn in range(1, turns + 1):
        bare.append(await list_bare(scene.cluster.kubeconfig, scene.namespace))
        async with scene.operator() as operator:
            ours.append(operator.start_up_seconds)
            cpu.append(cpu_seconds(operator.pid))
            say(f"ready in {ours[-1]:.1f} s, beside {bare[-1]:.1f} s")
            if turn == turns:
                after = await _change_pods(scene, scene.fleet, operator, _changes(sizes, 1000), _BUSY)
            peaks.append(operator.peak)
    name = f"Restart to ready, {len(scene.fleet.names):,} applications"
    yield Figure(name, median(ours), "s", BARE_LIST, median(bare), 1.3)
    yield Figure(f"{name}, CPU", median(cpu), "s")
    yield _lag(f"{_BUSY} changes a second, just after a restart", after.lag)
    yield Figure("Peak memory, restart included", max(peaks), "MiB", at_most=250)


async def _at_rest(scene: _Scene, seconds: int) -> list[Figure]:
    say("finishing every application")
    async with scene.operator(_RESTING_PROBE_SECONDS) as operator:
        await scene.fleet.finish()
        await until_quiet(operator.pid)
        say(f"at rest for {seconds} s")
        with audited_writes(scene.cluster) as writes:
            before = cpu_seconds(operator.pid)
            await asyncio.sleep(seconds)
            cpu = cpu_seconds(operator.pid) - before
        written = [write["objectRef"]["resource"] for write in writes]
        if "leases" not in written:
            raise RuntimeError("the audit log shows no renewal of the Lease, so it could not show other writes either")
        return [
            Figure("CPU at rest", cpu / seconds * 100, "% of a core", at_most=1),
            Figure(f"Lease writes in {seconds} s at rest", written.count("leases"), ""),
            Figure("Other writes at rest", len(written) - written.count("leases"), "", at_most=0),
            Figure("Memory at rest", operator.resident, "MiB"),
        ]
