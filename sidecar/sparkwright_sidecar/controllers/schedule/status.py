"""The status of a schedule, worked out anew each time, so that a settled one compares equal and needs no write."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from sparkwright_sidecar.api import conditions
from sparkwright_sidecar.api.application_status import State
from sparkwright_sidecar.api.conditions import Waiting, WaitReason
from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.api.schedule import RunNow, ScheduleState, ScheduleStatus, Trigger
from sparkwright_sidecar.api.status import LAST_TIME
from sparkwright_sidecar.controllers.decision import earliest
from sparkwright_sidecar.controllers.schedule.actions import Action, Decision, Skip
from sparkwright_sidecar.controllers.schedule.observed import Observed, Run, active_runs, kept_runs
from sparkwright_sidecar.controllers.schedule.timing import Timing
from sparkwright_sidecar.spark.schedule.runs import Occasion

SUSPENDED = "Suspended"


@dataclass(frozen=True)
class Progress:
    """What `decide` has worked out so far."""

    timing: Timing
    run_now: RunNow
    skips: tuple[Skip, ...]
    next_run: datetime | None = None
    expiry: datetime | None = None
    waiting: Waiting | None = None
    started: Run | None = None

    def settled(self, through: datetime, skips: tuple[Skip, ...]) -> Self:
        return replace(self, timing=replace(self.timing, settled_through=through), skips=self.skips + skips)

    def without(self, occasion: Occasion, *skips: Skip) -> Self:
        """With that tick or request dealt with."""
        if occasion.trigger is Trigger.SCHEDULE:
            return self.settled(occasion.time, skips)
        run_now = self.run_now.model_copy()
        run_now.pending = False
        return replace(self, run_now=run_now, skips=self.skips + skips)


def report(seen: Observed, situation: str, progress: Progress, action: Action | None = None) -> Decision:
    view, status = seen.view, seen.view.status.draft()
    if isinstance(seen.schedule, InvalidSpec):
        status.schedule_state = ScheduleState.FAILED_VALIDATION.value
        reports = conditions.stalled(conditions.INVALID_SPEC, seen.schedule.errors)
    else:
        status.schedule_state = ScheduleState.SCHEDULED.value
        # Ready even when suspended or waiting: anything else would time out a sync that has done its part.
        reports = conditions.ready(SUSPENDED if seen.schedule.spec.suspend else status.schedule_state)
    if progress.waiting:
        reports.append(conditions.Report(conditions.WAITING, True, *progress.waiting))
    status.set_conditions(conditions.stamp(reports, view.status, view.generation, seen.now))
    status.observed_generation = view.generation
    status.timing, status.run_now = progress.timing.to_status(), progress.run_now
    status.next_run = progress.next_run and min(progress.next_run, LAST_TIME)

    active = {run.uid for run in (*active_runs(seen), progress.started) if run and run.outcome is None}
    status.active_run_names = [run.name for run in seen.runs if run.uid in active]
    status.past_successful_run_names = [run.name for run in kept_runs(seen, State.COMPLETED)]
    status.past_failed_run_names = [run.name for run in kept_runs(seen, State.FAILED)]
    if run := progress.started:
        status.last_run, status.last_run_name, status.last_run_uid = seen.now, run.name, run.uid
        if run.occasion.trigger is Trigger.SCHEDULE:
            status.last_tick = run.occasion.time
    return Decision(situation, action, status, earliest(progress.next_run, progress.expiry), progress.skips)


def cause_of_delay(status: ScheduleStatus) -> str:
    """Why ticks that have passed did not start, as far as the last status tells."""
    if status.waiting:
        if status.active_run_names and status.waiting.reason in (WaitReason.RUN_ACTIVE, WaitReason.RUN_STOPPING):
            return f"{status.active_run_names[0]} had not finished"
        return "the API server refused the run"
    if status.schedule_state == ScheduleState.FAILED_VALIDATION:
        return "the spec was invalid"
    if (ready := status.true_condition(conditions.READY)) and ready.reason == SUSPENDED:
        return "the schedule was suspended"
    return "the operator was down or behind"
