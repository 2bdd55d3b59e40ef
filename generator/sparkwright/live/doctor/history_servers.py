"""Whether an install's history servers are ready, and whether those that its defaults name exist."""

from collections.abc import Iterator

from sparkwright.live.client import Client
from sparkwright.live.doctor.access import values_of
from sparkwright.live.doctor.check import Check, Level
from sparkwright.live.installs import Install, reach_of
from sparkwright.live.objects import command_for, title
from sparkwright.live.standing import obstacle, state_word
from sparkwright.text import some
from sparkwright_sidecar.api.kinds import HISTORY
from sparkwright_sidecar.views.kinds import HistoryView


def check_history_servers(client: Client, install: Install) -> Iterator[Check]:
    watched, settings = reach_of(client, install).namespaces, values_of(install).settings()
    places = [None] if watched is None else sorted(watched)
    servers = [HistoryView(each) for place in places for each in client.list(HISTORY.name, place)]
    for server in (each for each in servers if not each.is_ready):
        trouble = f" ({stuck.reason})" if (stuck := obstacle(server)) else ""
        message = f"{title(server)} in {server.namespace} is {state_word(server)}{trouble}, so it shows no job"
        yield Check(Level.WARNING, "history", message, f"ask {command_for('why', server)}.")
    if ready := [f"{each.namespace}/{each.name}" for each in servers if each.is_ready]:
        yield Check(Level.OK, "history", f"ready: {some(ready)}")

    # Of all namespaces, only those with settings of their own are known to be meant for jobs.
    namespaces = settings.namespace_settings if watched is None else watched
    defaults = {(each, settings.for_namespace(each).job_defaults.history_server) for each in namespaces}
    absent = defaults - {(each.namespace, each.name) for each in servers}
    if missing := [f"{namespace}/{name}" for namespace, name in sorted(absent) if name]:
        message = f"jobs wait for a default history server that does not exist: {some(missing)}"
        advice = 'create each, or set jobDefaults.historyServer to "" in that namespace\'s namespaceSettings.'
        yield Check(Level.ERROR, "history", message, advice)
    elif not servers:
        yield Check(Level.OK, "history", f"{install.title} has no history server to run")
