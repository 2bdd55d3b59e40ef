"""One team's submissions while another team is in trouble, beside the same when all is quiet."""

import asyncio
import socket
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass

from bench.figures import Figure, percentile
from bench.load import open_lane
from bench.progress import say
from bench.rig import Arrivals, Rig, must_run, until_quiet
from bench.wire import APPLICATIONS, Json, Wire, connect, for_each, path
from sparkwright.sandbox.process import LOOPBACK
from tests.support.objects import application, unique_name
from tests.support.operator import Operator

# Well within a quiet team's share of the default limits, for requests and for Events.
_PAUSE_SECONDS = 0.1
_TURNS = 3
_WEBHOOKS = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
# Until the API server calls a new webhook, or the jobs of a full quota have reached their longest wait.
_WEBHOOK_SECONDS, _QUOTA_SECONDS = 2, 60


@dataclass
class _Team:
    rig: Rig
    wire: Wire
    namespace: str

    async def create(self, count: int, **spec: Json) -> None:
        async def create(_: int) -> None:
            job = application(unique_name("job"), self.namespace, **spec)
            await self.wire.send("POST", path(APPLICATIONS, self.namespace), job)

        await for_each(range(count), create)

    async def give_up(self) -> None:
        await self.wire.send("DELETE", path(APPLICATIONS, self.namespace))


@asynccontextmanager
async def _hanging_webhook(team: _Team) -> AsyncIterator[None]:
    with socket.create_server((LOOPBACK, 0), backlog=1024) as never_answers:
        hook = {
            "name": "hangs.example.com",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "clientConfig": {"url": f"https://{LOOPBACK}:{never_answers.getsockname()[1]}"},
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": team.namespace}},
            "rules": [{"operations": ["CREATE"], "apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"]}],
        }
        await team.wire.send("POST", _WEBHOOKS, {"metadata": {"name": team.namespace}, "webhooks": [hook]})
        await asyncio.sleep(_WEBHOOK_SECONDS)
        await team.create(100)
        yield
        if await team.wire.items(path("pods", team.namespace)):
            raise RuntimeError("a pod got past the webhook, so it did not hang")
        await team.give_up()
        await team.wire.send("DELETE", f"{_WEBHOOKS}/{team.namespace}")


@asynccontextmanager
async def _warnings(team: _Team) -> AsyncIterator[None]:
    unknown = {f"setting{number}": 1 for number in range(2000)}
    await team.create(1, driver={"template": {"spec": unknown}})
    yield


@asynccontextmanager
async def _burst(team: _Team) -> AsyncIterator[None]:
    await team.create(team.rig.sizes.of(1000))
    yield
    await team.give_up()


_TROUBLES: dict[str, tuple[Callable[[_Team], AbstractAsyncContextManager[None]], float | None]] = {
    "100 jobs behind a hanging webhook": (_hanging_webhook, 1.5),
    "a job with 2,000 warnings": (_warnings, 1.5),
    # No target: it fills the machine, API server included.
    "a burst": (_burst, None),
}


async def measure(rig: Rig) -> AsyncIterator[Figure]:
    for trouble, (cause, target) in _TROUBLES.items():
        say(trouble)
        with rig.another() as own:
            samples = await _beside(own, cause)
        for until in ("driver released", "first Event"):
            ours, quiet = (percentile(samples[until, is_troubled], 0.99) * 1000 for is_troubled in (True, False))
            yield Figure(f"Create to {until}, p99, beside {trouble}", ours, "ms", "quiet", quiet, target)
    with rig.cluster.operator() as operator:
        async with must_run(operator.process), connect(rig.cluster.kubeconfig) as wire:
            yield await _refusals(_Team(rig, wire, operator.job_namespaces[0]), operator)


async def _beside(
    rig: Rig, cause: Callable[[_Team], AbstractAsyncContextManager[None]]
) -> dict[tuple[str, bool], list[float]]:
    """Seconds, by what was waited for and whether the other team was in trouble. In turns, since the machine drifts."""
    ours, theirs = rig.cluster.new_namespace(), rig.cluster.new_namespace()
    samples: dict[tuple[str, bool], list[float]] = defaultdict(list)
    events = Arrivals()
    with rig.cluster.operator({"sparkJobNamespaces": [ours, theirs]}) as operator:
        async with (
            must_run(operator.process),
            connect(rig.cluster.kubeconfig) as wire,
            open_lane(rig, wire, ours) as lane,
            wire.following(path("events", ours), lambda _, event: events.note(event["involvedObject"]["name"])),
        ):

            async def sample(*, is_troubled: bool) -> None:
                for _ in range(rig.sizes.of(100)):
                    await asyncio.sleep(_PAUSE_SECONDS)
                    name, began = lane.next_name, time.time()
                    samples["driver released", is_troubled].append(await lane.burst(1))
                    samples["first Event", is_troubled].append(await events.of(name) - began)

            for _ in range(_TURNS):
                await until_quiet(operator.process.pid)
                await sample(is_troubled=False)
                async with cause(_Team(rig, wire, theirs)):
                    await sample(is_troubled=True)
    return samples


async def _refusals(team: _Team, operator: Operator) -> Figure:
    """No controller manager runs, so the quota's status is written here."""
    count, seconds = team.rig.sizes.of(300), team.rig.sizes.of(_QUOTA_SECONDS)
    full = {"hard": {"requests.cpu": "10"}}
    quota = await team.wire.ask(
        "POST", path("resourcequotas", team.namespace), {"metadata": {"name": "q"}, "spec": full}
    )
    status = full | {"used": full["hard"]}
    await team.wire.send("PUT", path("resourcequotas", team.namespace, "q", "status"), quota | {"status": status})
    await team.create(count)
    await asyncio.sleep(seconds)
    before = operator.metric("sparkwright_api_requests_total", code="403")
    if before < count:
        raise RuntimeError(f"only {before:.0f} of the {count} jobs were refused")
    await asyncio.sleep(seconds)
    refused = operator.metric("sparkwright_api_requests_total", code="403") - before
    return Figure(f"Refused requests while {count} jobs wait for quota", refused / seconds, "a second", at_most=1)
