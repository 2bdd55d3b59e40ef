"""Reading what is known of the past: the objects that are there, and the runs that their schedules remember."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sparkwright.errors import InputError
from sparkwright.live.client import ApiError, Client
from sparkwright.live.failures import if_possible
from sparkwright.live.lookup import NotFound, find_target, last_run_of, list_kinds, split_target, views_in
from sparkwright.live.objects import name_of
from sparkwright.live.record import PrunedRun, Record
from sparkwright.text import some
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.kinds import APPLICATION, DEFAULT_KINDS, KINDS, SCHEDULE, Kind
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import ScheduleView


def schedule_name_of(obj: AnyView) -> str:
    """Of a run; else empty."""
    return obj.labels.get(labels.SCHEDULED_APP_NAME, "") if obj.kind is APPLICATION else ""


@dataclass
class History:
    objects: list[AnyView]
    unread: list[str] = field(default_factory=list)
    """What the user may not list, in sentences."""

    @cached_property
    def records(self) -> dict[tuple[str, str], Record]:
        """By the schedule's namespace and name."""
        runs = defaultdict(list)
        for obj in self.objects:
            if isinstance(obj, ApplicationView):
                runs[obj.namespace, schedule_name_of(obj)].append(obj)
        schedules = {(obj.namespace, obj.name): obj for obj in self.objects if isinstance(obj, ScheduleView)}
        return {key: Record(schedule, runs[key]) for key, schedule in schedules.items()}

    def record_of(self, run: AnyView) -> Record | None:
        return self.records.get((run.namespace, schedule_name_of(run)))


def read_history(client: Client, kinds: Sequence[Kind], namespace: str | None, home: str) -> History:
    """One list of each kind. A user who may not list it in all namespaces at once is served one by one.

    `home` is the namespace to try if they may not list namespaces either. Raises if nothing can be listed.
    """
    objects, forbidden, refusal = _list(client, kinds, namespace)
    if namespace or not forbidden:
        if refusal:
            raise refusal
        return History(objects, [f"You may not list {_plurals(forbidden)} in {namespace}."] if forbidden else [])
    names = if_possible(lambda: [name_of(each) for each in client.list("Namespace")])
    closed = defaultdict(list)
    # `forbidden` never names these.
    optional = [kind for kind in kinds if kind not in DEFAULT_KINDS and all(obj.kind is not kind for obj in objects)]
    for name in names or [home]:
        more, hidden, error = _list(client, [*forbidden, *optional], name)
        objects, refusal = objects + more, error and refusal
        closed[_plurals(hidden)].append(name)
    if refusal:
        raise refusal
    unread = [f"You may not list {what} in {some(where, 10)}." for what, where in closed.items() if what]
    if not names:
        unread.append(f"You may not list {_plurals(forbidden)} in all namespaces, so only {home} was tried.")
    return History(objects, unread)


def _list(
    client: Client, kinds: Sequence[Kind], namespace: str | None
) -> tuple[list[AnyView], Sequence[Kind], ApiError | None]:
    """The objects, the kinds that are forbidden, and the refusal if all are."""
    try:
        listings, forbidden = list_kinds(client, kinds, namespace)
    except ApiError as error:
        if error.status != 403:
            raise
        return [], [kind for kind in kinds if kind in DEFAULT_KINDS], error
    return views_in(listings), forbidden, None


def _plurals(kinds: Sequence[Kind]) -> str:
    return ", ".join(kind.plural for kind in kinds)


def find_target_or_pruned(client: Client, target: str, namespace: str | None) -> AnyView | PrunedRun:
    """As `find_target`, but a run that is gone is looked for in the schedules' records."""
    kinds, name = split_target(target, KINDS)
    try:
        return find_target(client, target, namespace)
    except NotFound:
        found = find_pruned(client, name, namespace) if APPLICATION in kinds else []
        if not (name and found):
            raise
    if len(found) > 1:
        choices = some(f"{run.title} -n {run.schedule.namespace}" for run in found)
        raise InputError(f"{name} is ambiguous; say which: {choices}")
    return found[0]


def find_pruned(client: Client, name: str, namespace: str | None) -> list[PrunedRun]:
    """The runs of that name in the records of the schedules that the user may list."""
    schedules = if_possible(lambda: client.list(SCHEDULE.name, namespace)) or []
    return [run for each in schedules for run in Record(ScheduleView(each)).pruned() if run.entry.name == name]


def last_run_or_pruned(client: Client, target: AnyView | PrunedRun) -> AnyView | PrunedRun:
    """As `last_run_of`, but a run that is gone is taken from the schedule's record."""
    if not isinstance(target, ScheduleView):
        return target
    try:
        return last_run_of(client, target)
    except NotFound:
        if entry := Record(target).entries.get(target.status.last_run_name):
            return PrunedRun(target, entry)
        raise
