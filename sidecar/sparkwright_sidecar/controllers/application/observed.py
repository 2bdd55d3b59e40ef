"""What a decision about an application is made from."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from sparkwright_sidecar.api.application_status import DriverInfo
from sparkwright_sidecar.api.conditions import Waiting
from sparkwright_sidecar.controllers.application.driver import Driver, Ending
from sparkwright_sidecar.controllers.application.executors import Executor
from sparkwright_sidecar.controllers.application.services import Service
from sparkwright_sidecar.controllers.application.tracked import TrackedApplication
from sparkwright_sidecar.controllers.application.trial_pod import TrialPod
from sparkwright_sidecar.spark.history.event_log import EventLog


class Equipped(NamedTuple):
    """A driver, and what has been made for it."""

    driver: Driver
    info: DriverInfo


@dataclass(slots=True)
class Observed:
    app: TrackedApplication
    now: datetime
    drivers: Sequence[Driver] = ()
    executors: Sequence[Executor] = ()
    trial_pods: Sequence[TrialPod] = ()
    services: Sequence[Service] = ()
    admitted: bool = True
    """Whether the namespace's limit lets it start."""
    runs_schedules: bool = False
    """Whether this operator has the controller that releases the rerun of a schedule's run."""
    executors_due: datetime | None = None
    """Until then, a change of executors alone is not written."""
    kueues_answer_due: datetime | None = None
    """Until then, Kueue may overrule the last write to the spec."""
    event_log: EventLog | Waiting | None = None
    """Where a submission would log now, or what is wrong with the server that it names."""
    history_url: str = ""
    """Of the server that the recorded driver logs for."""

    # What this reconcile's actions have brought. None stands for one that has not been executed.
    submitted: Equipped | Ending | None = None
    """A gated driver that is ready to be recorded, or why none can be made."""
    awaits_turn: bool = False
    """It was not submitted, since jobs that wait for quota go first."""
    attached: DriverInfo | None = None
    detached: set[tuple[str, str]] = field(default_factory=set)
    """By kind and name."""
    older_pods: Container[str] = ()
    """The UIDs of those that existed before the application was read live."""
    pods_read: Mapping[str, str | None] = field(default_factory=dict)
    """By name: the UID of the pod found, or None."""
    config_hashes: Mapping[str, str] | None = None
    replayed: bool = False
    log: str | None = None
    pod_warning: str | None = None
    trial_fault: str | None = None
    """Why the edit cannot start, as the API server has told."""
    trial_warnings: Mapping[str, str] | None = None
    """By the pod's UID."""

    @property
    def recorded_driver(self) -> Driver | None:
        return next((driver for driver in self.drivers if self.app.has_recorded(driver)), None)

    @property
    def usable_event_log(self) -> EventLog | None:
        return self.event_log if isinstance(self.event_log, EventLog) else None

    @property
    def executor_trouble(self) -> Waiting | None:
        """The same one for as long as it lasts, whatever the order of the pods."""
        current = self.app.status.submission_id
        troubles = (each.trouble for each in self.executors if each.trouble and each.submission_id == current)
        return min(troubles, default=None)

    @property
    def present_drivers(self) -> list[Driver]:
        return [driver for driver in self.drivers if self.is_present(driver)]

    def is_present(self, driver: Driver) -> bool:
        return not driver.gone and self.pods_read.get(driver.key.name, driver.uid) == driver.uid
