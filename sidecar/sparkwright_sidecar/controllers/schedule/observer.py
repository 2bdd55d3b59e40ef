"""Keeps what is known of one schedule: the caches, corrected by what the reconcile has read and written."""

from dataclasses import replace

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.controllers.application.record import ApplicationRecord
from sparkwright_sidecar.controllers.controller import Context
from sparkwright_sidecar.controllers.schedule.observed import Observed, newest_first, read_run
from sparkwright_sidecar.controllers.schedule.record import ScheduleRecord
from sparkwright_sidecar.kube.cache import Cache
from sparkwright_sidecar.views.kinds import ScheduleView


class Observer:
    def __init__(
        self,
        context: Context,
        schedules: Cache[ScheduleRecord],
        applications: Cache[ApplicationRecord],
        seen: Observed,
        author: object,
    ) -> None:
        self.context, self.schedules, self._applications, self._author = context, schedules, applications, author
        self._seen = replace(seen, unconfirmed=_missing_runs(seen))

    @property
    def view(self) -> ScheduleView:
        return self._seen.view

    def observe(self) -> Observed:
        return self._seen

    def take(self, record: ScheduleRecord) -> None:
        self._seen = replace(self._seen, view=ScheduleView(record.load()))

    def take_run(self, name: str, app: Json | None) -> None:
        """Note what the server has under that name."""
        seen = self._seen
        runs, taken_names = [run for run in seen.runs if run.name != name], seen.taken_names
        if app is not None and (found := read_run(app)).belongs_to(seen.view):
            self._applications.remember(app, self._author)
            runs.append(found)
        elif app is not None:
            taken_names |= {name}
        unconfirmed = tuple(each for each in seen.unconfirmed if each != name)
        self._seen = replace(seen, runs=newest_first(runs), taken_names=taken_names, unconfirmed=unconfirmed)


def _missing_runs(seen: Observed) -> tuple[str, ...]:
    """Our cache may have another replica's record of a run, but not yet the run. Forbid would start a second."""
    status, uids = seen.view.status, {run.name: run.uid for run in seen.runs}
    if status.last_run_uid and uids.get(status.last_run_name) != status.last_run_uid:
        uids.pop(status.last_run_name, None)  # An earlier one of that name.
    reruns = {entry.name: entry.reruns for entry in status.recent_runs}
    for run in seen.runs:
        if run.reruns < reruns.get(run.name, 0):
            uids.pop(run.name, None)  # As it was before a rerun.
    return tuple(name for name in status.active_run_names if name not in uids)
