"""What a decision about a schedule is made from: its runs, sorted into live ones, history and surplus."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import FINAL_STATES, ApplicationStatus, State
from sparkwright_sidecar.api.base import Json, parse_time
from sparkwright_sidecar.api.labels import is_restored
from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.api.schedule import Trigger
from sparkwright_sidecar.controllers.restore import came_from_a_backup, has_status, may_have_run
from sparkwright_sidecar.spark.names import derived_name
from sparkwright_sidecar.spark.schedule.runs import Occasion
from sparkwright_sidecar.spark.schedule.validation import Schedule
from sparkwright_sidecar.views.kinds import ScheduleView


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
    held_for: int | None = None
    outcome: State | None = None
    deleting: bool = False
    owners: tuple[str, ...] = ()
    restored: Restored | None = None
    # The name of the schedule that it belonged to before a restore stripped its owner.
    orphan_of: str = ""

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
    unconfirmed: tuple[str, ...] = ()
    """Named as active, not in the cache, and not yet read live."""
    taken_names: frozenset[str] = frozenset()
    """Where this reconcile has found an application that is not the schedule's."""


def read_run(app: Json) -> Run:
    metadata, status = app["metadata"], ApplicationStatus.read(app.get("status"))
    annotations = metadata.get("annotations") or {}
    held = annotations.get(labels.HELD, "")
    return Run(
        name=metadata["name"],
        uid=metadata["uid"],
        resource_version=metadata["resourceVersion"],
        occasion=Occasion(
            # Kubeflow's runs do not say which tick they are for.
            _time_or_none(annotations.get(labels.SCHEDULED_TIME, "")) or parse_time(metadata["creationTimestamp"]),
            Trigger.RUN_NOW if annotations.get(labels.TRIGGER) == Trigger.RUN_NOW else Trigger.SCHEDULE,
        ),
        # A run that a person holds, with any other value or after it started, is an ordinary live one.
        held_for=int(held) if held.isdecimal() and status.observed_generation <= 0 else None,
        outcome=_outcome(metadata, status),
        deleting="deletionTimestamp" in metadata,
        owners=tuple(reference["uid"] for reference in metadata.get("ownerReferences") or ()),
        restored=_restored(app, status),
        orphan_of=_orphan_of(app),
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


def _outcome(metadata: Json, status: ApplicationStatus) -> State | None:
    # An edit that the application controller has yet to see may run it again. Deletion raises the generation too.
    # A restored status may be ahead, since generations start again.
    edited = 0 <= status.observed_generation < metadata["generation"] and "deletionTimestamp" not in metadata
    return State(status.state) if status.state in FINAL_STATES and not edited else None


def _time_or_none(text: str) -> datetime | None:
    try:
        time = parse_time(text)
    except ValueError:
        return None
    return time if time.tzinfo else None


def active_runs(seen: Observed) -> list[Run]:
    """A held run is not one until it is recorded, nor a restored one that nothing will start."""
    recorded = seen.view.status.last_run_uid
    unfinished = (run for run in seen.runs if run.outcome is None and run.restored in (None, Restored.WITH_STATUS))
    return [run for run in unfinished if run.held_for is None or run.uid == recorded]


def kept_runs(seen: Observed, outcome: State) -> list[Run]:
    runs = [run for run in seen.runs if run.outcome is outcome and not run.deleting]
    if isinstance(seen.schedule, InvalidSpec):
        return runs  # The limits may be what is wrong.
    spec = seen.schedule.spec
    return runs[: spec.successful_run_history_limit if outcome is State.COMPLETED else spec.failed_run_history_limit]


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
