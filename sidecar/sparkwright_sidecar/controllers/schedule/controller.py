"""What wakes a schedule: a change of itself, the start or the end of one of its runs, and a tick."""

from dataclasses import replace
from datetime import datetime

import orjson

from sparkwright_sidecar.api.application_status import LIVE_STATES
from sparkwright_sidecar.api.kinds import SCHEDULE
from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.controllers.application.record import APPLICATIONS, ApplicationRecord
from sparkwright_sidecar.controllers.controller import Context, Controller
from sparkwright_sidecar.controllers.loop import Reconcile, Steps
from sparkwright_sidecar.controllers.schedule.decide import decide
from sparkwright_sidecar.controllers.schedule.events import announce
from sparkwright_sidecar.controllers.schedule.execute import execute
from sparkwright_sidecar.controllers.schedule.gauges import ScheduleGauges
from sparkwright_sidecar.controllers.schedule.observed import Observed, Run, newest_first, read_run
from sparkwright_sidecar.controllers.schedule.observer import Observer
from sparkwright_sidecar.controllers.schedule.record import SCHEDULES, ScheduleRecord
from sparkwright_sidecar.kube.cache import Change
from sparkwright_sidecar.kube.index import OwnerIndex
from sparkwright_sidecar.kube.resources import Key
from sparkwright_sidecar.spark.schedule.validation import Schedule, read_schedule
from sparkwright_sidecar.spark.schedule.zones import zone_name_of
from sparkwright_sidecar.views.kinds import ScheduleView

_STEPS = Steps(Observer.observe, decide, execute, announce)

# A parsed template is several times its JSON, and each problem holds a message. Past these it is parsed anew each time.
_KEPT_BYTES = 32 * 1024
_KEPT_PROBLEMS = 50


class ScheduleController(Controller[ScheduleRecord]):
    kind = SCHEDULE

    def __init__(self, context: Context) -> None:
        super().__init__(context, SCHEDULES)
        gauges = ScheduleGauges(context.metrics, lambda: self.leading)
        context.metrics.registry.register(gauges)
        self.objects.subscribe(gauges.apply)
        self.objects.subscribe(self._on_schedule)
        self._applications = self.watch(APPLICATIONS, self._on_application)
        self._runs = OwnerIndex[ApplicationRecord](lambda app: app.schedule)
        # By schedule: its deleted runs whose end may not be on record yet.
        self._departed: dict[Key, list[Run]] = {}
        # Validating the template costs more than the rest of a reconcile, so it is done once for each spec.
        self._validated: dict[Key, tuple[tuple[int, int], Schedule | InvalidSpec]] = {}

    async def reconcile(self, record: ScheduleRecord) -> datetime | None:
        context, view = self.context, ScheduleView(record.load())
        labelled = (read_run(app.load()) for app in self._runs.of(record.key))
        seen = Observed(
            view,
            # Read once: with a clock that moves on, a short interval could supersede each run before it is recorded.
            context.clock().replace(microsecond=0),
            self._validate(record, view),
            zone_name_of(view.spec, context.settings.default_time_zone),
            newest_first([run for run in labelled if run.belongs_to(view)]),
            tuple(run for run in self._departed.get(record.key, ()) if run.belongs_to(view)),
            context.settings.for_namespace(view.namespace).log_url_format,
        )
        observer = Observer(context, self.objects, self._applications, seen, self.author(record.key))
        try:
            return await Reconcile(self, _STEPS, observer).run()
        finally:
            active = observer.view.status.active_run_names
            if unrecorded := [run for run in self._departed.pop(record.key, ()) if run.name in active]:
                self._departed[record.key] = unrecorded

    def _validate(self, record: ScheduleRecord, view: ScheduleView) -> Schedule | InvalidSpec:
        if view.excess:
            return InvalidSpec([view.excess])
        # After a restore of etcd, a generation may come round again with another spec.
        edition = view.generation, hash(orjson.dumps(view.spec))
        if (known := self._validated.get(record.key)) and known[0] == edition:
            return known[1]
        try:
            checked: Schedule | InvalidSpec = read_schedule(view.obj | {"spec": view.spec}, self.context.settings)
        except InvalidSpec as invalid:
            checked = InvalidSpec(invalid.problems)  # Without the frames that raised it.
        problems = checked.problems if isinstance(checked, InvalidSpec) else checked.warnings
        if len(record.packed) <= _KEPT_BYTES and len(problems) <= _KEPT_PROBLEMS:
            self._validated[record.key] = edition, checked
        return checked

    def _on_schedule(self, change: Change[ScheduleRecord]) -> None:
        if change.deleted:
            self._validated.pop(change.record.key, None)
            self._departed.pop(change.record.key, None)

    def _on_application(self, change: Change[ApplicationRecord]) -> None:
        for key in self._runs.apply(change):
            if change.deleted and self.leading and self.objects.get(key):
                run = read_run(change.record.load())
                # If the deletion was missed, a run that was live may have ended since.
                if run.outcome or not change.missed:
                    self._departed.setdefault(key, []).append(replace(run, deleting=True))
            if not _is_progress(change) and change.author != self.author(key):
                self.wake(key)


def _is_progress(change: Change[ApplicationRecord]) -> bool:
    """Most changes are those of a run that was live and still is, which are nothing to its schedule."""
    app, before = change.record, change.previous
    if change.deleted or app.deleting or before is None or before.schedule != app.schedule:
        return False
    return before.state in LIVE_STATES and app.state in LIVE_STATES
