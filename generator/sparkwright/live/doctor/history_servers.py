"""Whether an install's history servers are ready, and whether those that its defaults name exist."""

from collections.abc import Iterator

from sparkwright.lint.history_servers import awaited_server
from sparkwright.lint.operator import Operator
from sparkwright.live.client import Client
from sparkwright.live.doctor.access import values_of
from sparkwright.live.doctor.check import Check, Level
from sparkwright.live.installs import Install
from sparkwright.live.objects import command_for, title
from sparkwright.live.standing import obstacle, state_word
from sparkwright.text import some
from sparkwright_sidecar.api.conditions import INVALID_SPEC, WaitReason
from sparkwright_sidecar.api.kinds import HISTORY
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import HistoryView


def check_history_servers(
    client: Client, install: Install, watched: frozenset[str] | None, jobs: list[AnyView]
) -> Iterator[Check]:
    settings = values_of(install).settings()
    places = [None] if watched is None else sorted(watched)
    servers = [HistoryView(each) for place in places for each in client.list(HISTORY.name, place)]
    for server in (each for each in servers if not each.is_ready):
        trouble = f" ({stuck.reason})" if (stuck := obstacle(server)) else ""
        message = f"{title(server)} in {server.namespace} is {state_word(server)}{trouble}{_consequence(server)}"
        yield Check(Level.WARNING, "history", message, f"ask {command_for('why', server)}.")
    if ready := [f"{each.namespace}/{each.name}" for each in servers if each.is_ready]:
        yield Check(Level.OK, "history", f"ready: {some(ready)}")

    def default_of(namespace: str) -> str:
        return settings.for_namespace(namespace).job_defaults.history_server

    # Of all namespaces, those are meant for jobs that have settings of their own, or a job that needs the default.
    needs = {job: (job.namespace, awaited_server(job.obj, job.kind, Operator(settings), job.namespace)) for job in jobs}
    namespaces = settings.namespace_settings if watched is None else watched
    defaults = {(each, default_of(each)) for each in namespaces}
    defaults |= {(namespace, name) for namespace, name in needs.values() if name == default_of(namespace)}
    absent = defaults - {(each.namespace, each.name) for each in servers}
    if missing := [f"{namespace}/{name}" for namespace, name in sorted(absent) if name]:
        message = f"jobs wait for a default history server that does not exist: {some(missing)}"
        advice = 'create each, or set jobDefaults.historyServer to "" in that namespace\'s namespaceSettings.'
        yield Check(Level.ERROR, "history", message, advice)
    waiting = (job for job in jobs if job.waiting and job.waiting.reason == WaitReason.HISTORY_SERVER)
    if others := [job for job in waiting if needs[job] not in absent]:
        message = f"jobs wait for their history server: {some(f'{job.namespace}/{job.name}' for job in others)}"
        yield Check(Level.WARNING, "history", message, f"ask {command_for('why', others[0])}.")
    if not (servers or missing or others):
        yield Check(Level.OK, "history", f"{install.title} has no history server to run")


def _consequence(server: HistoryView) -> str:
    is_refused_edit = server.stalled and server.stalled.reason == INVALID_SPEC and server.status.store
    return ", so it keeps its earlier spec" if is_refused_edit else ", so it shows no job"
