"""2,000 running applications beside Kubeflow's operator: a restart, changes to their pods, and memory."""

import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass

from bench.contender import Contender, installed_sparkwright
from bench.figures import KUBEFLOW, Figure, percentile
from bench.fleet import Fleet
from bench.jobs import EXECUTORS, realistic_application
from bench.kubeflow import installed_kubeflow
from bench.kubeflow_seed import standing_in_for, take_pattern
from bench.pods import APP_NAME
from bench.progress import say
from bench.rig import Releases, Rig
from bench.usage import Usage
from bench.wire import APPLICATIONS, Json, Wire, connect, path
from tests.support.audit import OF_SERVICE_ACCOUNTS, audited_writes

_CHANGES_A_SECOND = 50


@dataclass(frozen=True)
class _Turn:
    pod_kb: float
    restart_seconds: float
    restart_writes: int
    lags: list[float]
    writes: Counter[str]
    cpu_ms_each: float
    server_cpu_ms_each: float
    memory_mib: float


async def measure(rig: Rig) -> AsyncIterator[Figure]:
    count, changes = rig.sizes.of(2000, least=2), rig.sizes.of(1000, least=2)
    say(f"{KUBEFLOW}: seeding {count:,} applications")
    with installed_kubeflow(audit=OF_SERVICE_ACCOUNTS) as kubeflow:
        async with connect(kubeflow.cluster.kubeconfig) as wire:
            seeder = standing_in_for(kubeflow, await take_pattern(kubeflow, wire), wire)
            theirs = await _turn(kubeflow, wire, seeder, count, changes)
    say(f"sparkwright: submitting {count:,} applications")
    with installed_sparkwright(audit=OF_SERVICE_ACCOUNTS) as sparkwright:
        async with connect(sparkwright.cluster.kubeconfig) as wire:
            ours = await _turn(sparkwright, wire, sparkwright.running(), count, changes)

    running = f"{count:,} applications"
    for label, share, target in (("median", 0.5, None), ("p99", 0.99, 1)):
        name = f"Pod change to status, {label}, {running}, {_CHANGES_A_SECOND} changes a second"
        yield Figure(name, percentile(ours.lags, share), "s", KUBEFLOW, percentile(theirs.lags, share), target)
    # A tie is not fewer.
    fewer = 1 - 0.5 / theirs.writes.total()
    yield Figure(f"Writes for {changes:,} pod changes", ours.writes.total(), "", KUBEFLOW, theirs.writes.total(), fewer)
    for who, turn in (("sparkwright", ours), (KUBEFLOW, theirs)):
        for kind, writes in turn.writes.most_common():
            yield Figure(f"Of those by {who}, {kind}", writes, "")
    yield Figure("CPU per pod change", ours.cpu_ms_each, "ms", KUBEFLOW, theirs.cpu_ms_each)
    yield Figure("The API server's CPU per change", ours.server_cpu_ms_each, "ms", KUBEFLOW, theirs.server_cpu_ms_each)
    yield Figure(f"Memory with {running} and their pods", ours.memory_mib, "MiB", KUBEFLOW, theirs.memory_mib, 1 / 2)
    yield Figure("Mean size of those pods", ours.pod_kb, "kB", KUBEFLOW, theirs.pod_kb)
    name = f"Restart to first submission, {running}"
    yield Figure(name, ours.restart_seconds, "s", KUBEFLOW, theirs.restart_seconds, 1)
    yield Figure("Writes for that restart and submission", ours.restart_writes, "", KUBEFLOW, theirs.restart_writes)


async def _turn(
    contender: Contender, wire: Wire, submitter: AbstractAsyncContextManager[Usage | None], count: int, changes: int
) -> _Turn:
    """Both are measured in a new process, which finds the applications there. Kubeflow's webhook runs on."""
    namespace, releases = contender.job_namespace, Releases()
    fleet, server = Fleet(wire, namespace, count), Usage(contender.cluster.plane.api_server_pid)
    async with fleet.watched(), AsyncExitStack() as stack:
        async with submitter as usage:
            await fleet.fill()
            if usage:
                await usage.until_quiet()

        say("restarting")
        # By its name it is listed amid the others.
        waiting = f"{sorted(fleet.names)[count // 2]}-waiting"
        await wire.send("POST", path(APPLICATIONS, namespace), realistic_application(waiting, namespace))
        await stack.enter_async_context(wire.following(path("pods", namespace), releases.see, f"{APP_NAME}={waiting}"))
        with audited_writes(contender.cluster) as restart_writes:
            began = time.time()
            usage = await stack.enter_async_context(contender.running())
            restart_seconds = await releases.of(waiting) - began
            await usage.until_quiet()

        say("changing pods")
        rested_mib, cpu, server_cpu = usage.memory_mib(), usage.cpu_seconds(), server.cpu_seconds()
        with audited_writes(contender.cluster) as writes:
            lags = await fleet.change_pods(changes, _CHANGES_A_SECOND)
            await usage.until_quiet()
        return _Turn(
            pod_kb=fleet.pod_bytes / (count * (EXECUTORS + 1)) / 1000,
            restart_seconds=restart_seconds,
            restart_writes=_by_kind(restart_writes).total(),
            lags=[lag.until_in_status for lag in lags],
            writes=_by_kind(writes),
            cpu_ms_each=(usage.cpu_seconds() - cpu) / changes * 1000,
            server_cpu_ms_each=(server.cpu_seconds() - server_cpu) / changes * 1000,
            # The lower, since a reading may find garbage that Go has yet to give back.
            memory_mib=min(rested_mib, usage.memory_mib()),
        )


def _by_kind(writes: list[Json]) -> Counter[str]:
    """Those that the server refuses or finds empty count; a Lease's do not."""
    kinds: Counter[str] = Counter()
    for write in writes:
        if (about := write["objectRef"])["resource"] != "leases":
            what = "/".join(about[key] for key in ("resource", "subresource") if key in about)
            refused = "" if (code := write["responseStatus"]["code"]) < 300 else f", refused with {code}"
            kinds[f"{write['verb']} {what}{refused}"] += 1
    return kinds
