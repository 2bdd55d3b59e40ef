"""What wakes an application: a change of itself, of its pods or of its Services, and quota that has come free."""

import heapq
from datetime import datetime, timedelta

from sparkwright_sidecar.api.application_status import FINAL_STATES, LIVE_STATES
from sparkwright_sidecar.api.conditions import WaitReason
from sparkwright_sidecar.api.kinds import APPLICATION
from sparkwright_sidecar.controllers.application.admission import Admission, rank
from sparkwright_sidecar.controllers.application.config_changes import ConfigWatch
from sparkwright_sidecar.controllers.application.decide import decide
from sparkwright_sidecar.controllers.application.driver import Driver
from sparkwright_sidecar.controllers.application.events import announce, app_type
from sparkwright_sidecar.controllers.application.execute import execute
from sparkwright_sidecar.controllers.application.executors import ENDED, FAILED, Executor
from sparkwright_sidecar.controllers.application.gauges import ApplicationGauges
from sparkwright_sidecar.controllers.application.observer import Caches, Observer
from sparkwright_sidecar.controllers.application.pods import JOB_PODS, Pod, PodIndex, application_of
from sparkwright_sidecar.controllers.application.record import APPLICATIONS, ApplicationRecord
from sparkwright_sidecar.controllers.application.services import DRIVER_SERVICES, Service
from sparkwright_sidecar.controllers.controller import Context, Controller
from sparkwright_sidecar.controllers.loop import Reconcile, Steps
from sparkwright_sidecar.kube.cache import Change
from sparkwright_sidecar.kube.index import OwnerIndex
from sparkwright_sidecar.kube.resources import Key

_STEPS = Steps(Observer.observe, decide, execute, announce)

# Executors change in groups; this gathers a group into one reconcile.
_EXECUTOR_DELAY_SECONDS = 0.25
# The quota controller needs a moment to see that a pod has ended.
_QUOTA_LAG = timedelta(seconds=1)
_HURRIED = 3


class ApplicationController(Controller[ApplicationRecord]):
    kind = APPLICATION

    def __init__(self, context: Context) -> None:
        super().__init__(context, APPLICATIONS)
        self.objects.subscribe(self._on_application)
        self._caches = Caches(
            apps=self.objects,
            pods=self.watch(JOB_PODS, self._on_pod),
            services=self.watch(DRIVER_SERVICES, self._on_service),
            pods_by_app=PodIndex(),
            services_by_app=OwnerIndex(lambda service: service.app),
            admission=Admission(context.settings, self.wake),
            config=ConfigWatch(self),
        )
        context.metrics.registry.register(ApplicationGauges(self.objects, self._caches.pods, lambda: self.leading))

    async def reconcile(self, record: ApplicationRecord) -> datetime | None:
        observer = Observer(self.context, self._caches, record, self.author(record.key))
        with observer.exit_stack:
            until = await Reconcile(self, _STEPS, observer).run()
        if record.waiting == WaitReason.QUOTA and observer.view.state in LIVE_STATES:
            self._hurry(record.key.namespace)  # It has found room, so the next may too.
        return until

    def is_new_work(self, change: Change[ApplicationRecord]) -> bool:
        return not change.record.state

    def _on_application(self, change: Change[ApplicationRecord]) -> None:
        record, caches = change.record, self._caches
        if change.deleted or record.state not in LIVE_STATES:
            caches.written_at.pop(record.key, None)
        if change.deleted or record.state in FINAL_STATES:
            caches.pods_by_app.forget_history(record.key)
            caches.config.forget(record.key)
        if change.deleted:
            caches.unanswered.pop(record.key, None)
        caches.admission.update(record, deleted=change.deleted)

    def _on_pod(self, change: Change[Pod]) -> None:
        pod, previous = change.record, change.previous
        key = application_of(pod)
        app = self.objects.get(key)
        self._caches.pods_by_app.apply(change, app_exists=app is not None)
        if isinstance(pod, Driver):
            had_ended = isinstance(previous, Driver) and previous.ending is not None
            # A job that is held up, and deletes its own stray, would otherwise cut its own waits short for ever.
            is_stray = pod.gated and self.setbacks.get(key)
            if (change.deleted and not is_stray) or (pod.ending is not None and not had_ended):
                self._hurry(key.namespace)
            if change.author != self.author(key):
                self.wake(key)
            return
        before, trouble = (previous.state, previous.trouble) if isinstance(previous, Executor) else (None, None)
        if app is None or ((before, trouble) == (pod.state, pod.trouble) and not change.deleted):
            return
        self.wake(key, after=_EXECUTOR_DELAY_SECONDS)
        if self.leading and before not in (None, *ENDED) and (pod.state in ENDED or change.deleted):
            metrics = self.context.metrics
            counter = metrics.executor_failures if pod.state == FAILED else metrics.executor_successes
            counter.labels(app_type(app.app_type)).inc()

    def _on_service(self, change: Change[Service]) -> None:
        self._caches.services_by_app.apply(change)
        app = self.objects.get(Key(change.record.key.namespace, change.record.app))
        # A job that is starting or running has a reconcile to come, at its end.
        if app and app.state and app.state not in LIVE_STATES and not change.deleted:
            self.wake(app.key)

    def _hurry(self, namespace: str) -> None:
        """Quota may have come free: move the next try of the first few in line forward."""
        in_line = filter(None, map(self.objects.get, self.setbacks.short_of_quota(namespace)))
        for record in heapq.nsmallest(_HURRIED, in_line, key=rank):
            self.setbacks.hurry(record.key, self.context.clock() + _QUOTA_LAG)
            self.wake(record.key, after=_QUOTA_LAG.total_seconds())
