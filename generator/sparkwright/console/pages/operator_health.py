"""How the operator is: by its Deployment and Lease where the user may read them, and by what the objects show."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from typing import NamedTuple

from sparkwright.console.reach import Reach
from sparkwright.console.visit import Visit
from sparkwright.live.client import ApiError, Client, Unreachable
from sparkwright.live.failures import if_possible
from sparkwright.live.history import History
from sparkwright.live.installs import Install, find_installs, leader_of, reach_of
from sparkwright.live.standing import obstacle
from sparkwright.live.why.digest import Digest
from sparkwright.live.why.incidents import TIME_TO_ANSWER, UNANSWERED
from sparkwright.text import counted
from sparkwright_sidecar.views.kinds import ScheduleView

_SEARCH_SECONDS = 120
_FRESH_SECONDS, _VALID_SECONDS = 4, 25
_PATIENCE_SECONDS = 0.5


class Operator(NamedTuple):
    install: Install
    namespaces: frozenset[str] | None
    """Those that it watches. None is all, or not known."""
    word: str
    tone: str
    leader: str = ""


class Sighting(NamedTuple):
    operators: list[Operator]
    excuse: str = ""
    """Why none can be seen."""


class Health(NamedTuple):
    operators: list[Operator]
    excuse: str
    signs: list[str]
    """What the objects show of an operator that is not at work."""
    is_unwatched: bool

    @property
    def is_down(self) -> bool:
        return any(each.tone == "bad" for each in self.operators)


_CHECKING = Sighting([], "Its Deployment and Lease are being read. A Lease that looks stale takes up to ten seconds.")


class _Lookout:
    """Looks in a thread, since `leader_of` waits to see whether a Lease that looks stale is renewed."""

    def __init__(self, look: Callable[[], Sighting]) -> None:
        self._look, self._is_looking = look, threading.Lock()
        self._seen = -math.inf, _CHECKING

    def latest(self) -> Sighting:
        if self._age > _FRESH_SECONDS and self._is_looking.acquire(blocking=False):
            thread = threading.Thread(target=self._renew, daemon=True)
            thread.start()
            thread.join(_PATIENCE_SECONDS if self._age > _VALID_SECONDS else 0)
        return _CHECKING if self._age > _VALID_SECONDS else self._seen[1]

    @property
    def _age(self) -> float:
        return time.monotonic() - self._seen[0]

    def _renew(self) -> None:
        try:
            sighting = self._look()
            self._seen = time.monotonic(), sighting
        finally:
            self._is_looking.release()


def health_of(visit: Visit, history: History, digest: Digest) -> Health:
    look = partial(_look, visit.reach, visit.site.operator_namespace)
    found, excuse = visit.reach.recall("operator", lambda: _Lookout(look), math.inf).latest()
    namespace = visit.namespace or visit.reach.only
    operators = [each for each in found if not namespace or each.namespaces is None or namespace in each.namespaces]
    if is_unwatched := bool(found and not operators):
        excuse = f"No operator that was found watches namespace {namespace}."
    return Health(operators, excuse, list(_signs(history, digest, visit.now)), is_unwatched)


def _look(reach: Reach, namespace: str) -> Sighting:
    client, where = reach.client, f"namespace {namespace}" if namespace else "all namespaces"

    def search() -> list[str]:
        return sorted({install.namespace for install in find_installs(client)})

    try:
        places = [namespace] if namespace else reach.recall("operators' namespaces", search, _SEARCH_SECONDS)
        installs = [install for place in places for install in find_installs(client, place)]
        # After a move from Kubeflow's, its Deployment may be left with no replica.
        operators = [_examine(client, each) for each in installs if each.is_ours or each.replicas[1]]
    except (ApiError, Unreachable) as error:
        if isinstance(error, ApiError) and error.status == 403:
            return Sighting([], f"You may not list Deployments in {where}, so its health cannot be seen.")
        return Sighting([], "The API server did not answer for its Deployment and Lease.")
    return Sighting(operators, "" if operators else f"No Deployment of an operator was found in {where}.")


def _examine(client: Client, install: Install) -> Operator:
    reach, (ready, wanted) = if_possible(lambda: reach_of(client, install)), install.replicas
    found = partial(Operator, install, reach.namespaces if reach else None)
    if not install.lease:
        return found("Running", "good" if ready >= wanted else "warn") if ready else found("Not running", "bad")
    try:
        leader = leader_of(client, *install.lease)
    except ApiError as error:
        if error.status != 403:
            raise
        return found("Lease hidden", "quiet") if ready else found("Not ready", "bad")
    return found("Leading", "good" if ready >= wanted else "warn", leader) if leader else found("No leader", "bad")


def _signs(history: History, digest: Digest, now: datetime) -> Iterator[str]:
    if count := sum(len(incidents) for cause, incidents in digest.groups if cause.reason == UNANSWERED.reason):
        yield f"No operator has acted on {counted(count, 'object')}."
    if count := sum(_has_missed_a_tick(record.schedule, now) for record in history.records.values()):
        yield f"No operator has started the run that is due of {counted(count, 'schedule')}."


def _has_missed_a_tick(obj: ScheduleView, now: datetime) -> bool:
    """An operator that holds up a run says why."""
    if obj.is_suspended or obj.status.reason or obstacle(obj):
        return False
    return obj.status.next_run is not None and now - obj.status.next_run > TIME_TO_ANSWER
