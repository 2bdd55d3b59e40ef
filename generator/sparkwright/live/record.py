"""A schedule's record of its runs, which outlives those that it prunes. No I/O."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from sparkwright.live.objects import part, title
from sparkwright.text import between
from sparkwright_sidecar.api.backfill import FailedTick
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.schedule import RUN_DELETED, RUN_LOST, RecentRun, RunState, Trigger
from sparkwright_sidecar.edits.backfills import recorded_after
from sparkwright_sidecar.spark.schedule.runs import occasion_of
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.kinds import ScheduleView

_UNSUCCESSFUL: dict[str, str] = {RunState.FAILED: "Error", RunState.DELETED: RUN_DELETED, RunState.UNKNOWN: RUN_LOST}
"""Each with its cause, for an entry that names none."""


def cause_of_entry(entry: RecentRun) -> str:
    """Empty unless it has ended without success."""
    return (entry.cause or _UNSUCCESSFUL[entry.state]) if entry.state in _UNSUCCESSFUL else ""


def last_seen(entry: RecentRun) -> datetime:
    return entry.end_time or entry.start_time or entry.tick


def last_ended(schedule: ScheduleView) -> RecentRun | None:
    """The entry with the newest tick, of those that have ended."""
    return next((entry for entry in schedule.status.recent_runs if entry.state != RunState.ACTIVE), None)


def last_result(schedule: ScheduleView) -> str:
    """An operator that keeps no record lists only the runs that it has not pruned."""
    status = schedule.status
    kept = dict.fromkeys(status.past_successful_run_names, RunState.COMPLETED)
    kept |= dict.fromkeys(status.past_failed_run_names, RunState.FAILED)
    return status.last_result or kept.get(status.last_run_name, "")


class PrunedRun(NamedTuple):
    schedule: ScheduleView
    entry: RecentRun

    @property
    def title(self) -> str:
        return f"app/{self.entry.name}"

    @property
    def notice(self) -> str:
        return f"{self.title} is gone. This is from the record of {title(self.schedule)}."

    def to_json(self) -> Json:
        identity = {"namespace": self.schedule.namespace, "schedule": self.schedule.name, "pruned": True}
        return identity | self.entry.model_dump(by_alias=True, exclude_defaults=True)


class Record:
    """All that is known of a schedule's runs: from its status, and from those of them that are still there."""

    def __init__(self, schedule: ScheduleView, runs: Sequence[ApplicationView] = ()) -> None:
        self.schedule = schedule
        self.runs = {run.name: run for run in runs}

    @cached_property
    def entries(self) -> dict[str, RecentRun]:
        """One for each run, by name. The newest tick comes first."""
        status = self.schedule.status
        known = [
            *(_of_failure(failure) for backfill in status.backfills for failure in backfill.failures),
            *map(_of_run, self.runs.values()),
            *status.recent_runs,
        ]
        # Of those with one name the last wins, as it says the most.
        entries = {entry.name: entry for entry in known}.values()
        return {each.name: each for each in sorted(entries, key=lambda each: (each.tick, each.name), reverse=True)}

    def whole_after(self) -> datetime | None:
        """The tick after which it has every run. None if it has them all."""
        return recorded_after(self.schedule.status)

    def pruned(self) -> Iterator[PrunedRun]:
        return (PrunedRun(self.schedule, entry) for name, entry in self.entries.items() if name not in self.runs)

    def repair_of(self, name: str) -> str:
        """What has made good that run's failure, in words. Empty if nothing is known to have."""
        failed = self.entries[name]
        if failed.trigger == Trigger.RUN_NOW:
            return ""  # It stands for no tick.
        later = [each.name for each in self._successes.get(failed.tick, ()) if last_seen(each) >= last_seen(failed)]
        failures = (failure for backfill in self.schedule.status.backfills for failure in backfill.failures)
        repairs = [*later, *(each.repaired_by for each in failures if each.name == name and each.repaired_by)]
        if not repairs:
            return ""
        return "repaired by a rerun" if name in repairs else f"repaired by app/{repairs[0]}"

    def lateness_of(self, entry: RecentRun) -> str:
        """How long after it was expected a run ended, by today's spec; else empty. A rerun is expected at no time."""
        if entry.reruns or not entry.end_time or entry.state not in (RunState.COMPLETED, RunState.FAILED):
            return ""
        limits = [(entry.start_time, part(self.schedule.spec, "template").get("expectedWithinSeconds"))]
        if entry.trigger == Trigger.SCHEDULE:
            limits.append((entry.tick, self.schedule.spec.get("expectedWithinSeconds")))
        missed = [
            start + timedelta(seconds=limit)
            for start, limit in limits
            if start and isinstance(limit, int) and 0 < limit < (entry.end_time - start).total_seconds()
        ]
        return between(min(missed, default=None), entry.end_time)

    @cached_property
    def _successes(self) -> dict[datetime, list[RecentRun]]:
        by_tick: dict[datetime, list[RecentRun]] = {}
        for entry in self.entries.values():
            if entry.state == RunState.COMPLETED and entry.trigger != Trigger.RUN_NOW:
                by_tick.setdefault(entry.tick, []).append(entry)
        return by_tick


def _of_failure(failure: FailedTick) -> RecentRun:
    return RecentRun(
        tick=failure.tick,
        name=failure.name,
        trigger=Trigger.BACKFILL.value,
        state=(RunState.DELETED if failure.cause == RUN_DELETED else RunState.FAILED).value,
        cause=failure.cause,
        end_time=failure.end_time,
        log_url=failure.log_url,
    )


def _of_run(run: ApplicationView) -> RecentRun:
    occasion = occasion_of(run.obj)
    return RecentRun(
        tick=occasion.time,
        name=run.name,
        trigger=occasion.trigger.value,
        state=run.state if run.has_finished else RunState.ACTIVE.value,
        reruns=run.status.reruns,
        cause=run.status.last_attempt.cause,
        start_time=run.creation_time,
        end_time=run.status.termination_time if run.has_finished else None,
        usage=run.status.total_usage,
    )
