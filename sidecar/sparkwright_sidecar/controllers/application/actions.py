"""What `decide` can ask for."""

from collections.abc import Sequence
from dataclasses import dataclass

from sparkwright_sidecar.api.application_status import Attachment
from sparkwright_sidecar.controllers import decision
from sparkwright_sidecar.controllers.application.driver import Driver
from sparkwright_sidecar.controllers.application.executors import Executor
from sparkwright_sidecar.controllers.application.trial_pod import TrialPod
from sparkwright_sidecar.spark.history.event_log import EventLog


@dataclass(frozen=True)
class Submit(decision.Action):
    """Create the gated driver, unless there is one that fits, and then what it needs."""

    purpose = "submit the application"
    driver: Driver | None = None
    event_log: EventLog | None = None


@dataclass(frozen=True)
class StartTrial(decision.Action):
    purpose = "try whether the edited spec's pods can start"
    event_log: EventLog | None = None


@dataclass(frozen=True)
class EndTrial(decision.Action):
    purpose = "delete the trial pod {pods[0].key.name}"
    pods: Sequence[TrialPod]


class Requeue(decision.Action):
    """Delete the Workload that Kueue has done with."""

    purpose = "send the application back to Kueue's queue"


@dataclass(frozen=True)
class OnDriver(decision.Action):
    driver: Driver


class Release(OnDriver):
    purpose = "lift the scheduling gate of pod {driver.key.name}"


class Attach(OnDriver):
    purpose = "bring the Services, Ingresses and disruption budget of pod {driver.key.name} in line with the spec"


class Own(OnDriver):
    purpose = "make the application the owner of pod {driver.key.name}"


class DeleteDriver(OnDriver):
    purpose = "delete pod {driver.key.name}"


class DeleteStray(OnDriver):
    """Only if the pod is unchanged: another replica may have released it."""

    purpose = "delete the unreleased pod {driver.key.name}"


class StopSidecars(OnDriver):
    purpose = "stop the containers that outlast Spark in pod {driver.key.name}"


@dataclass(frozen=True)
class DeleteExecutors(decision.Action):
    purpose = "delete pod {executors[0].key.name}, an executor of an attempt that has ended"
    executors: Sequence[Executor]


@dataclass(frozen=True)
class Detach(decision.Action):
    purpose = "delete {attachments[0].kind} {attachments[0].name}, which is no longer needed"
    attachments: Sequence[Attachment]


class DeleteApplication(decision.Action):
    purpose = "delete the application, whose TTL has passed"


class ReadApplication(decision.Action):
    purpose = "read the application"


class ReadConfig(decision.Action):
    purpose = "read the ConfigMaps and Secrets that restartOnConfigChange follows"


@dataclass(frozen=True)
class ReadPod(decision.Action):
    purpose = "read pod {name}"
    name: str


class ReplayDeletion(decision.Action):
    purpose = "look for the driver's deletion in the API server's history"


class ReadLog(OnDriver):
    purpose = "read the log of pod {driver.key.name}"


class ReadPodWarning(OnDriver):
    purpose = "read the Events of pod {driver.key.name}"


@dataclass(frozen=True)
class ReadTrialWarnings(decision.Action):
    purpose = "read the Events of pod {pods[0].key.name}"
    pods: Sequence[TrialPod]


Read = ReadApplication | ReadConfig | ReadPod | ReplayDeletion | ReadLog | ReadPodWarning | ReadTrialWarnings
Removal = DeleteDriver | DeleteStray | StopSidecars | DeleteExecutors | EndTrial | Detach | DeleteApplication
Action = Submit | StartTrial | Requeue | Release | Attach | Own | Removal | Read
Decision = decision.Decision[Action]
