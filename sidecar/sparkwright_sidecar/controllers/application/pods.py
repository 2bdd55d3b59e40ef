"""The pods of each application, and what became of those that are gone."""

from collections import deque
from dataclasses import replace

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.controllers.application.driver import Driver, read_driver
from sparkwright_sidecar.controllers.application.executors import ENDED_KEPT, FAILED, Executor, read_executor
from sparkwright_sidecar.kube.cache import Change, Source
from sparkwright_sidecar.kube.index import OwnerIndex
from sparkwright_sidecar.kube.resources import PODS, Key

Pod = Driver | Executor

# The recorded driver's deletion may be followed by those of a stale replica's duplicates.
_DELETED_DRIVERS_KEPT = 4


def slim_pod(pod: Json) -> Pod:
    is_executor = pod["metadata"]["labels"][labels.SPARK_ROLE] == "executor"
    return read_executor(pod) if is_executor else read_driver(pod)


JOB_PODS = Source(
    PODS, slim_pod, f"{labels.LAUNCHED_BY}=true,{labels.APP_NAME},{labels.SPARK_ROLE} in (driver,executor)"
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
        self._failed_executors: dict[Key, deque[Executor]] = {}

    def drivers(self, app: Key) -> list[Driver]:
        present = [pod for pod in self._pods.of(app) if isinstance(pod, Driver)]
        return present + self._deleted_drivers.get(app, [])

    def executors(self, app: Key) -> list[Executor]:
        """The present ones, then those seen to fail, as they were then: Spark deletes them before we look again."""
        present = [pod for pod in self._pods.of(app) if isinstance(pod, Executor)]
        return [*present, *self._failed_executors.get(app, ())]

    def apply(self, change: Change[Pod], *, app_exists: bool) -> None:
        pod, previous = change.record, change.previous
        app = application_of(pod)
        self._pods.apply(change)
        if not change.deleted and app in self._deleted_drivers:
            # A restore of etcd brings deleted pods back.
            self._deleted_drivers[app] = [each for each in self._deleted_drivers[app] if each.uid != pod.uid]
        if not app_exists:
            return
        if isinstance(pod, Driver):
            # A pod that only lost its labels also leaves the watch, but without a deletion timestamp.
            if change.deleted and ((pod.deleting and not change.missed) or pod.ending):
                self.remember_deleted(app, pod)
        elif pod.state == FAILED and not (isinstance(previous, Executor) and previous.state == FAILED):
            self._failed_executors.setdefault(app, deque(maxlen=ENDED_KEPT)).append(replace(pod, deleting=True))

    def remember_deleted(self, app: Key, driver: Driver) -> None:
        earlier = [each for each in self._deleted_drivers.get(app, ()) if each.uid != driver.uid]
        # Ungated ones last, so that no number of duplicates pushes out a result.
        kept = sorted([*earlier, replace(driver, gone=True)], key=lambda each: not each.gated)
        self._deleted_drivers[app] = kept[-_DELETED_DRIVERS_KEPT:]

    def forget_history(self, app: Key) -> None:
        self._deleted_drivers.pop(app, None)
        self._failed_executors.pop(app, None)
