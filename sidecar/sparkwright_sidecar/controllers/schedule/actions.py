"""What `decide` can ask for."""

from collections.abc import Sequence
from dataclasses import dataclass

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.schedule import SkipReason
from sparkwright_sidecar.controllers import decision
from sparkwright_sidecar.controllers.schedule.observed import Run


@dataclass(frozen=True)
class ReadRun(decision.Action):
    purpose = "read the run {name}"
    name: str


@dataclass(frozen=True)
class Create(decision.Action):
    """Create a run, held. `title` names it for the user. If it is refused, `surplus` goes: a quota may count those."""

    purpose = "create the run {app[metadata][name]}"
    app: Json
    title: str
    surplus: Sequence[Run] = ()


@dataclass(frozen=True)
class OnRun(decision.Action):
    run: Run


class Release(OnRun):
    purpose = "release the run {run.name}"


class ReleaseRerun(OnRun):
    purpose = "let the run {run.name} start again"


class Adopt(OnRun):
    """So that a restored run goes when the schedule does."""

    purpose = "become the owner of the restored run {run.name}"


class Remove(OnRun):
    """Delete a past run or a held one that can never be recorded, unless it has changed since it was seen."""

    purpose = "delete the run {run.name}"


class Replace(OnRun):
    """Delete a live run so that it stays visible until its driver is gone."""

    purpose = "stop the run {run.name} for the next one"


Action = ReadRun | Create | Release | ReleaseRerun | Adopt | Remove | Replace


@dataclass(frozen=True)
class Skip:
    """Ticks that will get no run. `count` stops at the timetable's limit."""

    reason: SkipReason
    count: int
    message: str


@dataclass(frozen=True)
class Decision(decision.Decision[Action]):
    skips: tuple[Skip, ...] = ()
    """What the status settles without a run."""
