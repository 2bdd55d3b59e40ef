"""Finds a job's or a schedule's runs, and reads their event logs through the API server's port-forward."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache

from sparkwright.advise.measuring import Run, measure, unmeasured
from sparkwright.advise.rest import Unreadable, read_event_log
from sparkwright.advise.rules import Advice, advise
from sparkwright.errors import InputError
from sparkwright.live.client import Client
from sparkwright.live.failures import if_possible
from sparkwright.live.history import find_target_or_pruned
from sparkwright.live.history_server import find_server, ready_pod
from sparkwright.live.lookup import NotFound, find_target
from sparkwright.live.objects import title
from sparkwright.live.past_uis import PastUi, past_uis
from sparkwright.live.record import PrunedRun
from sparkwright.live.related import runs_of
from sparkwright.live.sizing import Subject
from sparkwright.live.ticks import is_run_of
from sparkwright.live.tunnel import forwarding
from sparkwright_sidecar.api.kinds import APPLICATION, HISTORY, SCHEDULE
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import ScheduleView

Say = Callable[[str], None]

USUAL_RUNS = 10


def find_subject(client: Client, name: str, namespace: str, say: Say) -> Subject:
    """A schedule's run stands for the schedule, whose template gives it its size."""
    try:
        found: AnyView | PrunedRun = find_target(client, name, namespace, (APPLICATION, SCHEDULE))
    except NotFound:
        if not isinstance(found := find_target_or_pruned(client, name, namespace), PrunedRun):
            raise
    schedule = found.schedule if isinstance(found, PrunedRun) else _owner(client, found)
    if schedule:
        say(f"{name} is a run of {title(schedule)}, so the advice is for that.")
        return Subject(schedule)
    assert not isinstance(found, PrunedRun)
    return Subject(found)


def _owner(client: Client, obj: AnyView) -> ScheduleView | None:
    for owner in obj.metadata.get("ownerReferences") or ():
        found = owner["kind"] == SCHEDULE.name and client.find(SCHEDULE.name, owner["name"], obj.namespace)
        if found and is_run_of(obj, schedule := ScheduleView(found)):
            return schedule
    return None


def read_advice(client: Client, subject: Subject, most: int, say: Say) -> Advice:
    obj = subject.obj
    pasts = _attempts(client, obj)[:most]
    # A raise is worth committing whether or not any run can be measured.
    if not (pasts or subject.raised):
        raise InputError(f"{title(obj)} has no run that has ended, so there is too little to advise on")
    servers = [past.server for past in pasts if past.server]
    if not (servers or subject.raised):
        raise InputError(
            f"no run of {title(obj)} on record logged to a SparkHistoryServer, so there is too little to advise on; "
            "set historyServer in the spec, and let it run"
        )
    runs: list[Run] = []
    last_properties: dict[str, str] = {}
    with ExitStack() as tunnels:

        @cache
        def url_of(server: str) -> str | None:
            """None for an earlier server that has gone."""
            if server != servers[0] and not client.find(HISTORY.name, server, obj.namespace):
                return None
            target = ready_pod(client, find_server(client, server, obj.namespace))
            return tunnels.enter_context(forwarding(client, target, 0, say))

        for past in pasts:
            try:
                if not past.server:
                    runs.append(unmeasured(past, "it logged to no SparkHistoryServer"))
                elif not (url := url_of(past.server)):
                    runs.append(unmeasured(past, f"history/{past.server} is gone"))
                elif not (log := read_event_log(url, past.app_id)):
                    runs.append(unmeasured(past, f"history/{past.server} lists no event log of it, or not yet"))
                else:
                    runs.append(measure(subject, past, log))
                    if runs[-1].figures and not last_properties:
                        last_properties = log.properties
            except Unreadable as error:
                runs.append(unmeasured(past, str(error), is_in_doubt=True))
    return advise(subject, subject.sizes(last_properties), runs)


def _attempts(client: Client, obj: AnyView) -> list[PastUi]:
    """Newest first. A schedule records a run's last attempt only, which hides one that ran out of memory before it."""
    pasts = past_uis(obj)
    if isinstance(obj, ScheduleView):
        kept = {title(run): past_uis(run) for run in if_possible(lambda: runs_of(client, obj)) or ()}
        pasts = [attempt for past in pasts for attempt in kept.get(past.title) or [past]]
    return [past for past in pasts if past.app_id]
