"""The console's overview and list with 6,000 applications, beside kubectl, and how soon they show a change."""

import asyncio
import time
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from statistics import median

import aiohttp

from bench.archive import Models, copy_of, fill, store, write_status
from bench.commands import run_timed
from bench.figures import MIB, Figure
from bench.progress import say
from bench.rig import PATIENCE_SECONDS, Rig, memory_bytes
from bench.wire import Json, Wire, connect
from sparkwright.sandbox.toolchain import tool
from sparkwright_sidecar.api.labels import GROUP
from tests.support.console import Console, shared_console
from tests.support.users import RBAC, User

_PAGES = {"The overview": "", "A page of the list": "jobs"}
_PEER = "kubectl get -A"
# As in console.js.
_POLL_SECONDS = 0.7
_VIEWER = {
    "apiVersion": f"{RBAC}/v1",
    "kind": "ClusterRole",
    "metadata": {"name": "console-viewer"},
    "rules": [{"apiGroups": [GROUP], "resources": ["*"], "verbs": ["get", "list", "watch"]}],
}


class _Tab:
    """Asks as the browser's script does."""

    def __init__(self, session: aiohttp.ClientSession, url: str, token: str) -> None:
        self._session, self._url, self._headers = session, url, {"Authorization": f"Bearer {token}"}

    async def load(self) -> float:
        """Seconds until the whole page is there, past any that says it is loading."""
        began = time.perf_counter()
        async with asyncio.timeout(PATIENCE_SECONDS):
            while True:
                status, _ = await self._ask("")
                if status == 200:
                    return time.perf_counter() - began
                await asyncio.sleep(_POLL_SECONDS)

    async def poll_until(self, text: str, has_answer: asyncio.Event) -> float:
        version = ""
        while True:
            status, page = await self._ask(version)
            if text in page:
                return time.perf_counter()
            if status == 200:
                version = page.partition('data-version="')[2].partition('"')[0]
            has_answer.set()
            await asyncio.sleep(_POLL_SECONDS)

    async def _ask(self, version: str) -> tuple[int, str]:
        async with self._session.get(self._url, headers=self._headers | {"If-None-Match": f'"{version}"'}) as reply:
            reply.raise_for_status()
            return reply.status, await reply.text()


async def measure(rig: Rig) -> AsyncIterator[Figure]:
    count, cluster = rig.sizes.of(6000, least=60), rig.cluster
    models = await fill(rig, count)
    say(f"{count:,} applications are stored")
    role = cluster.client.create(_VIEWER)
    first, *others = (User(cluster, cluster.files.directory, role).token for _ in range(1 + rig.sizes.of(3)))
    with shared_console(cluster) as console:
        async with aiohttp.ClientSession() as session, connect(cluster.kubeconfig) as wire:
            scene, pid = _Scene(rig, console, session, wire, models), console.started.process.pid
            yield Figure("The console's memory, with no user", memory_bytes(pid, "VmRSS") / MIB, "MiB")
            # The server's first list after it was filled takes seconds longer, whoever asks. So kubectl's is left out.
            _, coldest = await scene.in_turns_with_kubectl([[scene.tab("", first)]], count)

            turn = [scene.tab(page, first) for page in _PAGES.values()]
            peer, *pages = await scene.in_turns_with_kubectl([turn] * rig.sizes.of(9), count)
            yield Figure("The first user's first page", coldest, "s", _PEER, peer)
            for label, seconds in zip(_PAGES, pages, strict=True):
                yield Figure(f"{label}, {count:,} applications", seconds * 1000, "ms", _PEER, peer * 1000, 1)
            for label, page in zip(_PAGES, ("", "jobs?state=failed"), strict=True):
                lags = await scene.lags(scene.tab(page, first))
                yield Figure(f"{label} shows a change, the slowest of {len(lags)}", max(lags), "s", at_most=2)

            with_one = memory_bytes(pid, "VmRSS")
            yield Figure("The console's memory, with one user", with_one / MIB, "MiB")
            peer, cold = await scene.in_turns_with_kubectl([[scene.tab("", token)] for token in others], count)
            yield Figure("A further user's first page", cold, "s", _PEER, peer)
            each = (memory_bytes(pid, "VmRSS") - with_one) / len(others) / count
            yield Figure("Memory per application, for each further user", each / 1024, "KiB")


class _Scene:
    def __init__(self, rig: Rig, console: Console, session: aiohttp.ClientSession, wire: Wire, models: Models) -> None:
        self._rig, self._console, self._session, self._wire, self._models = rig, console, session, wire, models
        self._namespace, self._started = rig.cluster.new_namespace(), 0

    def tab(self, page: str, token: str) -> _Tab:
        return _Tab(self._session, self._console.url + page, token)

    async def in_turns_with_kubectl(self, turns: list[list[_Tab]], count: int) -> list[float]:
        """The median seconds of kubectl, and then of each tab of a turn. Each page follows a change."""
        cluster, rows = self._rig.cluster, []
        command = [str(tool("kubectl")), f"--kubeconfig={cluster.kubeconfig}", "get", "sparkapplications", "-A"]
        for tabs in turns:
            timed = await asyncio.to_thread(run_timed, command, cluster.files.directory)
            if timed.output.count("\n") <= count:
                raise RuntimeError("kubectl did not list every application")
            rows.append([timed.wall])
            for tab in tabs:
                await self._start_job()
                rows[-1].append(await tab.load())
        return [median(column) for column in zip(*rows, strict=True)]

    async def lags(self, tab: _Tab) -> list[float]:
        """From sending a job's failure to a page that has it. The failures are spread over the pause between polls."""
        count, lags = self._rig.sizes.of(20), []
        for number in range(count):
            name, has_answer = (await self._start_job())["metadata"]["name"], asyncio.Event()
            async with asyncio.timeout(PATIENCE_SECONDS), asyncio.TaskGroup() as tasks:
                seen = tasks.create_task(tab.poll_until(f">{name}<", has_answer))
                await has_answer.wait()
                await asyncio.sleep(_POLL_SECONDS * (number + 1) / count)
                began = time.perf_counter()
                await write_status(self._wire, copy_of(self._models.raised, name, self._namespace, datetime.now(UTC)))
            lags.append(seen.result() - began)
        return lags

    async def _start_job(self) -> Json:
        self._started += 1
        job = copy_of(self._models.running, f"new-{self._started}", self._namespace, datetime.now(UTC))
        await store(self._wire, job)
        return job
