"""One application and its driver as plain data, with the effect that each action of `decide` has on them."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import DriverInfo
from sparkwright_sidecar.api.base import format_time
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.controllers.application import actions
from sparkwright_sidecar.controllers.application.decide import decide
from sparkwright_sidecar.controllers.application.driver import Driver, Ending
from sparkwright_sidecar.controllers.application.observed import Equipped, Observed
from sparkwright_sidecar.controllers.application.record import slim_application
from sparkwright_sidecar.controllers.application.tracked import TrackedApplication
from sparkwright_sidecar.controllers.application.trial_pod import TrialPod
from sparkwright_sidecar.kube.resources import Key
from sparkwright_sidecar.spark.application.job import ROLES
from tests.support.objects import application, merged

NOW = datetime(2026, 3, 1, tzinfo=UTC)
POD = "pi-driver"
SUCCESS, CRASH = Ending("Completed", "", 0), Ending("Error", "exit 1", 1)
NO_SETTINGS = Settings()


def tracked(obj, settings=NO_SETTINGS):
    return TrackedApplication(slim_application(obj), settings)


def manifest(**spec):
    metadata = {"uid": "app-1", "resourceVersion": "1", "generation": 1, "creationTimestamp": "2026-01-01T00:00:00Z"}
    return application("pi", "ns", metadata=metadata, **spec)


def pod_for(app, **fields):
    made = Driver(Key("ns", POD), "pod-1", 1, "pi", app.uid, submission_id=app.next_submission_id)
    return replace(made, **{"spec_hash": app.pod_hash} | fields)


class World:
    """`app` and `pod` are replaced, never changed, so an old `snapshot()` is a faithful stale cache."""

    def __init__(self, settings=NO_SETTINGS, **spec):
        self.now, self.settings = NOW, settings
        self.app = tracked(manifest(**spec), settings)
        self.pod, self.deleted, self.released, self.stopped = None, (), [], []
        self.trial_pods, self.log = [], ""
        self._numbers = count(1)

    @property
    def status(self):
        return self.app.status

    def snapshot(self):
        return self.app, [*filter(None, [self.pod]), *self.deleted[-4:]]

    # The user.

    def patch(self, change):
        self._store(merged(self.app.obj, change))

    def edit(self, **spec):
        self.patch({"metadata": {"generation": self.app.generation + 1}, "spec": spec})

    def ask_for_a_rerun(self):
        self.patch({"metadata": {"annotations": {labels.RERUN: str(next(self._numbers))}}})

    def write_status(self, status):
        self._store(self.app.obj | {"status": status})

    # The kubelet.

    def start_driver(self):
        self.change_pod(started=True, started_at=format_time(self.now))

    def end_driver(self, ending=SUCCESS):
        self.change_pod(started=True, ending=ending)

    def change_trial_pods(self, **changes):
        self.trial_pods = [replace(pod, **changes) for pod in self.trial_pods]

    def remove_pod(self):
        self.deleted, self.pod = (*self.deleted, replace(self.pod, deleting=True, gone=True)), None

    # The operator.

    def settle(self, seconds=0):
        """Reconcile with fresh caches until it rests. Returns the last decision."""
        self.now += timedelta(seconds=seconds)
        reconcile = Reconcile(self, *self.snapshot())
        for _ in range(100):
            decision = reconcile.step()
            if reconcile.is_over:
                return decision
        raise AssertionError(f"never comes to rest: {decision}")

    def run(self):
        """From a job that is due to a driver that runs."""
        self.settle()
        self.start_driver()
        self.settle()
        return self

    def create_pod(self, app):
        self.pod = pod_for(app, uid=f"pod-{next(self._numbers)}", gated=True)

    def create_trial_pods(self, app):
        fixed = {"app": "pi", "owner_uid": app.uid, "spec_hash": app.spec_hash, "created": format_time(self.now)}
        state = {"deleting": False, "is_placed": False, "has_passed": False, "trouble": None}
        self.trial_pods = [TrialPod(Key("ns", role), role, 1, role=role, **fixed, **state) for role in ROLES]
        return self.trial_pods

    def change_pod(self, **changes):
        self.pod = replace(self.pod, version=self.pod.version + 1, **changes)

    def _store(self, obj):
        self.app = tracked(obj, self.settings)


class Reconcile:
    """With the guards that the controller puts on each request. It may be dropped after any step, as by a crash."""

    def __init__(self, world, app, drivers):
        self.world, self.is_over = world, False
        self.seen = Observed(
            app, world.now, list(drivers), trial_pods=world.trial_pods, log=world.log, trial_warnings={}
        )

    def step(self):
        world, seen = self.world, self.seen
        seen.now = world.now
        decision = decide(seen)
        if decision.action:
            self._execute(decision.action)
        elif decision.status is None or decision.status.to_json() == seen.app.status.to_json():
            self.is_over = True
        elif seen.app is world.app:
            world.write_status(decision.status.to_json())
            self._read_application()
        else:
            self.is_over = True  # A conflict.
        return decision

    def _execute(self, action):
        world, seen, pod = self.world, self.seen, self.world.pod
        is_that_pod = pod is not None and isinstance(action, actions.OnDriver) and pod.uid == action.driver.uid
        match action:
            case actions.ReadApplication():
                self._read_application()
                seen.older_pods = {driver.uid for driver in seen.drivers}
            case actions.ReadPod(name):
                return self._read_pod(name)
            case actions.ReplayDeletion():
                seen.drivers, seen.replayed = [*seen.drivers, *filter(seen.app.has_recorded, world.deleted)], True
            case actions.Submit(driver) if driver or pod is None:
                if driver is None:
                    world.create_pod(seen.app)
                    self._read_pod()
                seen.submitted = Equipped(driver or world.pod, DriverInfo(attached_generation=seen.app.generation))
            case actions.Submit():
                self._read_pod()
            case actions.StartTrial():
                seen.trial_pods = world.create_trial_pods(seen.app)
            case actions.EndTrial(pods):
                seen.trial_pods = world.trial_pods = [each for each in world.trial_pods if each not in pods]
            case actions.Attach():
                seen.attached = seen.app.driver_info.model_copy(update={"attached_generation": seen.app.generation})
            case actions.Detach(attachments):
                seen.detached = {(each.kind, each.name) for each in attachments}
            case actions.DeleteApplication():
                world.stopped += [pod] if pod and not pod.ending and seen.app is world.app else []
                self.is_over = True
            case actions.Release():
                if is_that_pod and pod.gated:
                    world.change_pod(gated=False)
                    world.released.append(world.pod)
                self._read_pod()
            case actions.DeleteDriver(driver) | actions.DeleteStray(driver):
                if pod and (not is_that_pod or (isinstance(action, actions.DeleteStray) and pod != driver)):
                    self.is_over = True  # A conflict.
                elif pod and pod.started and not pod.ending:
                    world.stopped.append(pod)
                    world.change_pod(deleting=True)
                elif pod:
                    world.remove_pod()
                self._read_pod()
            case _:
                raise AssertionError(f"not simulated: {action}")
        return None

    def _read_application(self):
        self.seen.app, self.seen.submitted, self.seen.attached = self.world.app, None, None

    def _read_pod(self, name=POD):
        seen, pod = self.seen, self.world.pod if name == POD else None
        seen.pods_read = {**seen.pods_read, name: pod and pod.uid}
        if pod:
            seen.drivers = [*(each for each in seen.drivers if each.uid != pod.uid), pod]
