"""One schedule and its runs as plain data, with the effect that each action of `decide` has on them."""

from collections import deque
from dataclasses import replace
from itertools import count

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import Attempt, State
from sparkwright_sidecar.api.application_status import Run as RunRecord
from sparkwright_sidecar.api.base import format_time
from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.api.schedule import Trigger
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.api.usage import Usage
from sparkwright_sidecar.controllers.schedule.actions import Create, Release, ReleaseRerun, Remove, Replace
from sparkwright_sidecar.controllers.schedule.decide import decide
from sparkwright_sidecar.controllers.schedule.observed import Observed, Restored, newest_first, read_run
from sparkwright_sidecar.spark.schedule.validation import read_schedule
from sparkwright_sidecar.spark.schedule.zones import zone_name_of
from sparkwright_sidecar.views.kinds import ScheduleView
from tests.support.schedules import scheduled


def is_rest(decision, seen):
    return decision.action is None and (decision.status or seen.view.status).to_json() == seen.view.status.to_json()


class World:
    """`obj` and the runs are replaced, never changed, so an old `observe()` is a faithful stale view."""

    def __init__(self, now, schedule, *, status=None, metadata=None, **spec):
        self.now, self.runs, self.started, self.skips = now, {}, [], []
        self.created = {}
        self.departed = deque(maxlen=20)
        self._numbers = count(1)
        metadata = {"uid": "parent", "generation": 0, "creationTimestamp": format_time(now), **(metadata or {})}
        self.obj = scheduled("etl", "jobs", schedule, metadata=metadata, **spec)
        self.obj["status"] = status or {"observedGeneration": -1}
        self.edit()

    @property
    def status(self):
        return self.obj["status"]

    def edit(self, **changes):
        """One manager owns the schedule and the zone, and another the rest."""
        metadata = self.obj["metadata"] | {"generation": self.obj["metadata"]["generation"] + 1}
        if not changes or {"schedule", "timeZone"} & changes.keys():
            fields = {"f:spec": {"f:schedule": {}, "f:timeZone": {}}}
            metadata["managedFields"] = [{"manager": "helm", "time": format_time(self.now), "fieldsV1": fields}]
        self.obj = self.obj | {"metadata": metadata, "spec": self.obj["spec"] | changes}
        try:
            self.schedule = read_schedule(self.obj, Settings())
        except InvalidSpec as invalid:
            self.schedule = invalid

    def annotate(self, token, key=labels.RUN_NOW):
        self.obj = self.obj | {"metadata": self.obj["metadata"] | {"annotations": {key: token}}}

    def observe(self, now=None):
        zone_name = zone_name_of(self.obj["spec"], "UTC")
        return Observed(
            ScheduleView(self.obj),
            (now or self.now).replace(microsecond=0),
            self.schedule,
            zone_name,
            newest_first(list(self.runs.values())),
            tuple(self.departed),
        )

    def live_runs(self):
        released = (run for run in self.runs.values() if run.restored is not Restored.WITHOUT_STATUS)
        return [
            run
            for run in released
            if run.held_for is None and run.outcome is None and not (run.awaits_release or run.may_return)
        ]

    def finish(self, run, outcome=State.COMPLETED, cause=""):
        """Each attempt uses one core-second."""
        if run.deleting:
            self.delete(run)
            return
        attempt = Attempt(cause=cause, usage=Usage(core_seconds=1), log_url=f"https://logs.example.com/{run.name}")
        ended = {"termination_time": self.now.replace(microsecond=0), "attempts": [*run.status.attempts, attempt]}
        self._change(run, outcome=outcome, status=run.status.model_copy(update=ended))

    def delete(self, run):
        """In sight of the operator."""
        del self.runs[run.name]
        self.departed.append(replace(run, deleting=True))

    def rerun(self, run):
        """As the application controller leaves it, once it has acted on a new token."""
        status = run.status.model_copy(update={"run": RunRecord(number=run.reruns + 2), "termination_time": None})
        self._change(run, outcome=None, awaits_release=True, status=status)

    def settle(self, now=None):
        """Decide and act until there is nothing to do. Returns when to look again."""
        self.now = now or self.now
        for _ in range(1000):
            seen = self.observe()
            decision = decide(seen)
            if is_rest(decision, seen):
                return decision.until
            self.apply(decision, seen)
        raise AssertionError(f"never comes to rest: {decision}")

    def apply(self, decision, seen):
        """With the guards that the controller puts on each write."""
        match decision.action:
            case Create(app):
                made = {"uid": f"uid-{next(self._numbers)}", "resourceVersion": "0", "generation": 1}
                made["creationTimestamp"] = format_time(self.now)
                self.created[app["metadata"]["name"]] = app | {"metadata": app["metadata"] | made}
                self.runs.setdefault(app["metadata"]["name"], read_run(app | {"metadata": app["metadata"] | made}))
            case None if seen.view.obj is self.obj and not is_rest(decision, seen):
                self.obj = self.obj | {"status": decision.status.to_json()}
                self.skips += decision.skips
            case Release(run) if (current := self._current(run)) and current.held_for is not None:
                self._require_no_overlap(seen, run)
                self._change(current, held_for=None)
                self.started.append(run.occasion)
            case ReleaseRerun(run) if seen.view.obj is self.obj and (current := self._current(run)):
                if current.awaits_release and current.reruns == run.reruns:
                    self._require_no_overlap(seen, run)
                    self._change(current, awaits_release=False)
            case Remove(run) if self._current(run) == run:
                assert run not in self.live_runs(), "a live run was pruned"
                del self.runs[run.name]
            case Replace(run) if seen.view.obj is self.obj and (current := self._current(run)):
                assert run.occasion.trigger is not Trigger.BACKFILL, "a backfill's run was replaced"
                self._change(current, deleting=True)

    def _require_no_overlap(self, seen, run):
        if seen.view.obj["spec"].get("concurrencyPolicy") in ("Forbid", "Replace"):
            assert self.live_runs() == [], "runs overlap"
        ticks = [
            each.occasion.time for each in (*self.live_runs(), run) if each.occasion.trigger is not Trigger.RUN_NOW
        ]
        assert len(ticks) == len(set(ticks)), "a tick has two live runs"

    def _current(self, run):
        current = self.runs.get(run.name)
        return current if current and current.uid == run.uid else None

    def _change(self, run, **changes):
        self.runs[run.name] = replace(run, resource_version=str(next(self._numbers)), **changes)
