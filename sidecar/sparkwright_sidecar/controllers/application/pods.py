"""The pods of each application, and what became of those that are gone."""

from collections import deque
from dataclasses import replace
from datetime import datetime

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import LIVE_STATES, ApplicationStatus
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.controllers.application.driver import Driver, read_driver
from sparkwright_sidecar.controllers.application.executors import COMPLETED, ENDED, FAILED, Executor, read_executor
from sparkwright_sidecar.controllers.application.tally import is_settled
from sparkwright_sidecar.controllers.application.trial_pod import TrialPod, read_trial_pod
from sparkwright_sidecar.kube.cache import Change, Source
from sparkwright_sidecar.kube.index import OwnerIndex
from sparkwright_sidecar.kube.resources import PODS, Key
from sparkwright_sidecar.spark.application.trial import TRIAL_ROLE

Pod = Driver | Executor | TrialPod

# The recorded driver's deletion may be followed by those of a stale replica's duplicates.
_DELETED_DRIVERS_KEPT = 4
# They wait for the next status write. This bounds them where none succeeds.
_DELETED_EXECUTORS_KEPT = 5000


def slim_pod(pod: Json) -> Pod:
    role = pod["metadata"]["labels"][labels.SPARK_ROLE]
    if role == TRIAL_ROLE:
        return read_trial_pod(pod)
    return read_executor(pod) if role == "executor" else read_driver(pod)


JOB_PODS = Source(
    PODS, slim_pod, f"{labels.LAUNCHED_BY}=true,{labels.APP_NAME},{labels.SPARK_ROLE} in (driver,executor,{TRIAL_ROLE})"
)


def is_watched_driver(pod: Json) -> bool:
    pod_labels = pod["metadata"].get("labels") or {}
    return (
        pod_labels.get(labels.SPARK_ROLE) == "driver"
        and pod_labels.get(labels.LAUNCHED_BY) == "true"
        and labels.APP_NAME in pod_labels
    )


def application_of(pod: Pod) -> Key:
    return Key(pod.key.namespace, pod.app)


class PodIndex:
    def __init__(self) -> None:
        self._pods = OwnerIndex[Pod](lambda pod: pod.app)
        self._deleted_drivers: dict[Key, list[Driver]] = {}
        self._deleted_executors: dict[Key, deque[Executor]] = {}

    def drivers(self, app: Key) -> list[Driver]:
        present = [pod for pod in self._pods.of(app) if isinstance(pod, Driver)]
        return present + self._deleted_drivers.get(app, [])

    def executors(self, app: Key) -> list[Executor]:
        """The present ones, then those that no status has counted: Spark deletes them before we look again."""
        present = [pod for pod in self._pods.of(app) if isinstance(pod, Executor)]
        return [*present, *self._deleted_executors.get(app, ())]

    def trial_pods(self, app: Key) -> list[TrialPod]:
        return [pod for pod in self._pods.of(app) if isinstance(pod, TrialPod)]

    def apply(self, change: Change[Pod], now: datetime, *, app_exists: bool, app_is_live: bool) -> None:
        pod, previous = change.record, change.previous
        app = application_of(pod)
        if isinstance(pod, Executor) and isinstance(previous, Executor) and previous.state in ENDED:
            # Its deletion would make a failure look like a dismissal, and a new version like a second end.
            pod.state, pod.hold, pod.ended_version = previous.state, previous.hold, previous.ended_version
            pod.loss = pod.loss or previous.loss
        self._pods.apply(change)
        if not change.deleted and app in self._deleted_drivers:
            # A restore of etcd brings deleted pods back.
            self._deleted_drivers[app] = [each for each in self._deleted_drivers[app] if each.uid != pod.uid]
        if not app_exists or isinstance(pod, TrialPod):
            return
        if isinstance(pod, Driver):
            # A pod that only lost its labels also leaves the watch, but without a deletion timestamp.
            if change.deleted and ((pod.deleting and not change.missed) or pod.ending):
                self.remember_deleted(app, pod)
        elif change.deleted and app_is_live and (pod.state in ENDED or not change.missed):
            self._deleted_executors.setdefault(app, deque(maxlen=_DELETED_EXECUTORS_KEPT)).append(_gone(pod, now))

    def has_deleted_executors(self, app: Key) -> bool:
        return app in self._deleted_executors

    def forget_settled(self, app: Key, status: ApplicationStatus) -> None:
        """The deleted executors that this stored status has counted, or never will."""
        current = (each for each in self._deleted_executors.pop(app) if each.submission_id == status.submission_id)
        if status.state in LIVE_STATES and (left := [each for each in current if not is_settled(each, status)]):
            self._deleted_executors[app] = deque(left, maxlen=_DELETED_EXECUTORS_KEPT)

    def remember_deleted(self, app: Key, driver: Driver) -> None:
        earlier = [each for each in self._deleted_drivers.get(app, ()) if each.uid != driver.uid]
        # Ungated ones last, so that no number of duplicates pushes out a result.
        kept = sorted([*earlier, replace(driver, gone=True)], key=lambda each: not each.gated)
        self._deleted_drivers[app] = kept[-_DELETED_DRIVERS_KEPT:]

    def forget_history(self, app: Key) -> None:
        self._deleted_drivers.pop(app, None)
        self._deleted_executors.pop(app, None)


def _gone(executor: Executor, now: datetime) -> Executor:
    gone = replace(executor, deleting=True, gone=True, trouble=None)
    if executor.state not in ENDED:
        gone.state, gone.ended_version = FAILED if executor.loss else COMPLETED, executor.version
        gone.hold = executor.hold and executor.hold._replace(until=int(now.timestamp()))
    return gone
