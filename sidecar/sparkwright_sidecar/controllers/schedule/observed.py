"""What a decision about a schedule is made from: its runs, sorted into live ones, history and surplus."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import ApplicationStatus, State
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.labels import is_restored
from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.controllers.restore import came_from_a_backup, has_status, may_have_run
from sparkwright_sidecar.spark.names import derived_name
from sparkwright_sidecar.spark.schedule.runs import Occasion, memory_annotation, occasion_of
from sparkwright_sidecar.spark.schedule.validation import Schedule
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.kinds import ScheduleView
from sparkwright_sidecar.views.scheduled_run import is_unreleased_rerun


class Restored(Enum):
    """How a run came back from a backup."""

    AWAITING_STATUS = auto()
    WITHOUT_STATUS = auto()
    """The application controller holds it until a person decides."""
    WITH_STATUS = auto()
    """Or without, and released since."""


@dataclass(frozen=True, slots=True)
class Run:
    """A SparkApplication. A held one carries the generation of the schedule that it was made from."""

    name: str
    uid: str
    resource_version: str = field(compare=False)
    occasion: Occasion
    created: datetime
    status: ApplicationStatus = field(compare=False)
    held_for: int | None = None
    outcome: State | None = None
    # It has finished, and an edit or a token that has yet to be acted on may run it again.
    may_return: bool = False
    # It is to run again, once the schedule lets it.
    awaits_release: bool = False
    deleting: bool = False
    owners: tuple[str, ...] = ()
    restored: Restored | None = None
    # The name of the schedule that it belonged to before a restore stripped its owner.
    orphan_of: str = ""
    # `memoryGrowth` has given it more than it started with.
    has_grown: bool = False

    @property
    def reruns(self) -> int:
        return self.status.reruns

    def belongs_to(self, schedule: ScheduleView) -> bool:
        return schedule.uid in self.owners or schedule.name == self.orphan_of


@dataclass(frozen=True)
class Observed:
    view: ScheduleView
    now: datetime
    schedule: Schedule | InvalidSpec
    zone_name: str
    runs: tuple[Run, ...] = ()
    """The schedule's own, newest first."""
    departed: tuple[Run, ...] = ()
    """Those that were seen to be deleted, as they were then. A TTL can take a run before its end is on record."""
    log_url_format: str = ""
    unconfirmed: tuple[str, ...] = ()
    """Named as active, not in the cache or outdated there, and not yet read live."""
    taken_names: frozenset[str] = frozenset()
    """Where this reconcile has found an application that is not the schedule's."""


def read_run(obj: Json) -> Run:
    app = ApplicationView(obj)
    held, status = app.annotations.get(labels.HELD, ""), app.status
    # An edit that the application controller has yet to see may run it again. Deletion raises the generation too.
    # A restored status may be ahead, since generations start again.
    is_asked_again = 0 <= status.observed_generation < app.generation or app.has_rerun_request
    may_return = app.has_finished and is_asked_again and not (app.is_deleting or app.refused_edit)
    return Run(
        name=app.name,
        uid=app.uid,
        resource_version=app.metadata["resourceVersion"],
        occasion=occasion_of(obj),
        created=app.creation_time,
        status=status,
        # A run that a person holds, with any other value or after it started, is an ordinary live one.
        held_for=int(held) if held.isdecimal() and status.observed_generation <= 0 else None,
        outcome=State(status.state) if app.has_finished and not may_return else None,
        may_return=may_return,
        awaits_release=is_unreleased_rerun(app),
        deleting=app.is_deleting,
        owners=tuple(reference["uid"] for reference in app.metadata.get("ownerReferences") or ()),
        restored=_restored(obj, status),
        orphan_of=_orphan_of(obj),
        has_grown=not memory_annotation(status.raised_memory).items() <= app.annotations.items(),
    )


def newest_first(runs: list[Run]) -> tuple[Run, ...]:
    return tuple(sorted(runs, key=lambda run: (run.occasion.time, run.name), reverse=True))


def _restored(app: Json, status: ApplicationStatus) -> Restored | None:
    if not is_restored(app):
        return None
    if not has_status(app):
        return Restored.AWAITING_STATUS
    # A status with no `run` at all is Kubeflow's, and is about to be taken over.
    return Restored.WITHOUT_STATUS if status.run.number and may_have_run(app, status.run) else Restored.WITH_STATUS


def _orphan_of(app: Json) -> str:
    """The label is not enough: a person's copy of a run has it too, and must not be pruned."""
    metadata = app["metadata"]
    if not came_from_a_backup(app) or metadata.get("ownerReferences"):
        return ""
    schedule: str = metadata["labels"].get(labels.SCHEDULED_APP_NAME, "")
    time = metadata["name"].rpartition("-")[2]
    return schedule if time.isdecimal() and metadata["name"] == derived_name(schedule, time) else ""


def is_active(seen: Observed, run: Run) -> bool:
    """Not a held run until it is recorded, a finished one until it is readmitted, or one that a restore holds."""
    stored = seen.view.status
    if run.outcome is not None or run.restored not in (None, Restored.WITH_STATUS):
        return False
    if run.may_return or run.awaits_release:
        return run.name in stored.active_run_names
    return run.held_for is None or run.uid == stored.last_run_uid


def active_runs(seen: Observed) -> list[Run]:
    return [run for run in seen.runs if is_active(seen, run)]


def kept_runs(seen: Observed, outcome: State) -> list[Run]:
    runs = [run for run in seen.runs if run.outcome is outcome and not run.deleting]
    if isinstance(seen.schedule, InvalidSpec):
        return runs  # The limits may be what is wrong.
    spec = seen.schedule.spec
    limit = spec.successful_run_history_limit if outcome is State.COMPLETED else spec.failed_run_history_limit
    return list(newest_first(sorted(runs, key=_recency, reverse=True)[:limit]))


def _recency(run: Run) -> tuple[datetime, int, datetime]:
    """By its tick, the repair of an old one would be pruned the moment it ended. The rest is for ends in one second."""
    return run.status.termination_time or run.occasion.time, run.reruns, run.created


def surplus_runs(seen: Observed) -> list[Run]:
    kept = {run.uid for outcome in (State.COMPLETED, State.FAILED) for run in kept_runs(seen, outcome)}
    past_the_limits = [run for run in seen.runs if run.outcome is not None and run.uid not in kept]
    # In this order: with a limit of 0, the run that outdates the others goes too.
    return [run for run in (*_outdated(seen), *past_the_limits) if not run.deleting]


def _outdated(seen: Observed) -> list[Run]:
    """Runs that were restored without their result, once later runs have filled the history of successes."""
    if isinstance(seen.schedule, InvalidSpec):
        return []
    places = max(seen.schedule.spec.successful_run_history_limit, 1)
    successes = [index for index, run in enumerate(seen.runs) if run.outcome is State.COMPLETED]
    older = seen.runs[successes[places - 1] :] if len(successes) >= places else ()
    return [run for run in older if run.restored is Restored.WITHOUT_STATUS]
