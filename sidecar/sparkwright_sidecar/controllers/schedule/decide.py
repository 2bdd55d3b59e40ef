"""The next step for one schedule. No I/O, and no state but what the API server holds."""

from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import takewhile

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import format_time
from sparkwright_sidecar.api.conditions import Waiting, WaitReason
from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.api.schedule import ONE_AT_A_TIME, ScheduleStatus, SkipReason, Trigger
from sparkwright_sidecar.controllers.restore import grace_ends
from sparkwright_sidecar.controllers.schedule import actions, backfills
from sparkwright_sidecar.controllers.schedule.actions import Action, Decision, Skip
from sparkwright_sidecar.controllers.schedule.history import is_on_record
from sparkwright_sidecar.controllers.schedule.memory import working_memory
from sparkwright_sidecar.controllers.schedule.observed import (
    Observed,
    Restored,
    Run,
    active_runs,
    is_active,
    surplus_runs,
)
from sparkwright_sidecar.controllers.schedule.status import Progress, cause_of_delay, report
from sparkwright_sidecar.controllers.schedule.timing import (
    current_timing,
    due_ticks,
    expiry,
    stored_timing,
    with_excuses,
)
from sparkwright_sidecar.edits.backfills import backfilled_states
from sparkwright_sidecar.edits.run_now import current_run_now, pending_request
from sparkwright_sidecar.spark.schedule.runs import Occasion, build_run, memory_annotation, run_name
from sparkwright_sidecar.spark.schedule.ticks import Timetable
from sparkwright_sidecar.spark.schedule.validation import Schedule

_TITLES = {Trigger.SCHEDULE: "The run for {}", Trigger.RUN_NOW: "The extra run", Trigger.BACKFILL: "The backfill of {}"}


def decide(seen: Observed) -> Decision:
    view, now = seen.view, seen.now
    if view.is_deleting:
        return Decision("Deleting")
    if seen.unconfirmed:
        return Decision("RunMissing", actions.ReadRun(seen.unconfirmed[0]))
    if (until := grace_ends(view.obj, now)) and _lacks_an_active_run(seen):
        return Decision("AwaitingRestoredRuns", until=until)
    if decision := _finish_started_steps(seen):
        return decision

    timing, skips = current_timing(view, seen.zone_name, seen.runs, now)
    progress = Progress(timing, current_run_now(view, now), skips)
    schedule = seen.schedule
    if isinstance(schedule, InvalidSpec):
        return _readmit(seen, progress) or _settle(seen, "Invalid", progress)

    # Only a request that is already stored: its time names the run, and must be the same after a crash.
    occasions = [request] if (request := pending_request(view.status)) else []
    if not schedule.spec.suspend:
        progress, due = _with_due_ticks(seen, schedule, progress)
        occasions += map(Occasion, due[:1])
    if stored_timing(view.status) is None:
        # Before any run is made, so that a CRD which drops the record is found out while no tick can be lost.
        return report(seen, "FirstSeen", progress)
    # Under Allow, a tick that cannot be created must not hold up a rerun for ever. Otherwise the tick goes first.
    if not (occasions and schedule.is_exclusive) and (decision := _readmit(seen, progress)):
        return decision
    if occasions:
        return _start(seen, schedule, min(occasions), progress)
    # A backfill comes last, so it never holds up a tick that is due.
    idle = _settle(seen, "NothingDue", progress)
    assert isinstance(idle.status, ScheduleStatus)
    occasion = backfills.next_occasion(view.status, idle.status)
    return idle if occasion is None or schedule.never_ends else _start(seen, schedule, occasion, progress)


def _finish_started_steps(seen: Observed) -> Decision | None:
    """Release what the stored status has recorded, and remove what it never will."""
    for run in seen.runs:
        if run.deleting:
            continue
        if run.awaits_release and is_active(seen, run):
            return Decision("RerunRecorded", actions.ReleaseRerun(run))
        if run.held_for is None:
            continue
        # Before anything else: the next record overwrites this UID.
        if run.uid == seen.view.status.last_run_uid:
            return Decision("RunRecorded", actions.Release(run))
        if _can_never_be_recorded(run, seen):
            return Decision("StrayRun", actions.Remove(run))
    return None


def _with_due_ticks(seen: Observed, schedule: Schedule, progress: Progress) -> tuple[Progress, list[datetime]]:
    timetable = Timetable(schedule.rule, schedule.zone, progress.timing.since)
    timing = with_excuses(seen, schedule, timetable, progress.timing)
    due = due_ticks(schedule, timetable, timing, seen.now, cause_of_delay(seen.view.status))
    progress = replace(
        progress,
        timing=timing,
        next_run=timetable.after(max(seen.now - schedule.delay, timing.settled_through)) + schedule.delay,
        expiry=expiry(schedule, timing, due.ticks[0]) if due.ticks else None,
    )
    return progress.settled(due.settled_through, due.skips), due.ticks


def _readmit(seen: Observed, progress: Progress) -> Decision | None:
    """A finished run that is to run again takes its place as a new one does: it is recorded, and then released."""
    active = active_runs(seen)
    # From the raw spec, since a run may be repaired while the template is invalid.
    is_exclusive = seen.view.spec.get("concurrencyPolicy") in ONE_AT_A_TIME
    for run in reversed(seen.runs):
        is_blocked = any(is_exclusive or each.occasion.time == run.occasion.time for each in active)
        if run.awaits_release and not (run.deleting or is_blocked):
            return report(seen, "RerunDue", replace(progress, readmitted=run))
    return None


def _lacks_an_active_run(seen: Observed) -> bool:
    """Velero restores a schedule before its runs. A tick in between would start beside one that is about to retry."""
    present = {run.name for run in seen.runs if run.restored is not Restored.AWAITING_STATUS}
    return not present.issuperset(seen.view.status.active_run_names)


def _can_never_be_recorded(run: Run, seen: Observed) -> bool:
    """Judged by the stored status alone, which only moves forward: another replica may be about to record the run."""
    status = seen.view.status
    if run.restored:
        return True  # Its generation and its UID were another schedule's.
    if run.held_for != seen.view.generation:
        return run.held_for is not None and run.held_for < seen.view.generation
    if run.occasion.trigger is Trigger.RUN_NOW:
        requested = status.run_now.request_time
        return requested is not None and requested >= run.occasion.time and run.occasion != pending_request(status)
    if run.occasion.trigger is Trigger.BACKFILL:
        return backfills.is_settled(status, run.occasion)
    stored = stored_timing(status)
    return stored is not None and run.occasion.time <= stored.settled_through


def _start(seen: Observed, schedule: Schedule, occasion: Occasion, progress: Progress) -> Decision:
    view, name = seen.view, run_name(seen.view.name, occasion)
    title = _TITLES[occasion.trigger].format(format_time(occasion.time))
    if name in seen.taken_names:
        message = f"{title} was skipped: SparkApplication {name} exists and does not belong to this schedule"
        return report(seen, "NameTaken", progress.without(occasion, Skip(SkipReason.NAME_TAKEN, 1, message)))
    if occasion.trigger is Trigger.SCHEDULE and _is_backfilled(seen, occasion.time, progress):
        message = f"{title} was skipped: a backfill has run that tick"
        return report(seen, "Backfilled", progress.without(occasion, Skip(SkipReason.BACKFILLED, 1, message)))

    run = next((run for run in seen.runs if run.name == name), None)
    if run and run.held_for is not None and (run.deleting or run.held_for != view.generation):
        # On its way out, or made from an edit that the cache has yet to show. Either way an event will follow.
        return _settle(seen, "NameNotFreeYet", progress)
    # If the run is there and released, the status was lost or is stale, and recording it is all there is to do.
    if schedule.is_exclusive and (run is None or run.held_for is not None) and (blockers := active_runs(seen)):
        return _make_room(seen, schedule, occasion, blockers, progress)
    if run is not None:
        return report(seen, "RunCreated", replace(progress.without(occasion), started=run))
    held = build_run(view.obj, occasion, schedule.zone)
    held["metadata"]["annotations"] |= {labels.HELD: str(view.generation), **memory_annotation(working_memory(seen))}
    surplus = _prunable(seen) if _may_prune(seen, progress) else ()
    return report(seen, "RunDue", progress, actions.Create(held, title, surplus))


def _is_backfilled(seen: Observed, tick: datetime, progress: Progress) -> bool:
    """A tick that passed while the schedule was suspended may have been backfilled before it is caught up."""
    stored = seen.view.status
    has_entry = any((entry.tick, entry.trigger) == (tick, Trigger.BACKFILL) for entry in stored.recent_runs)
    return has_entry or tick in backfilled_states([tick], progress.timing.since, stored)


def _make_room(
    seen: Observed, schedule: Schedule, occasion: Occasion, blockers: list[Run], progress: Progress
) -> Decision:
    """A backfill replaces no run. Its runs and repairs are not replaced either: their ticks would be lost."""
    if occasion.trigger is Trigger.BACKFILL:
        return _settle(seen, "RunActive", progress)  # To wait its turn is no trouble to report.
    policy = schedule.spec.concurrency_policy
    first_runs = (run for run in blockers if run.name not in seen.view.status.active_repairs)
    replaceable = [run for run in first_runs if not run.deleting and run.occasion.trigger is not Trigger.BACKFILL]
    if policy == "Replace" and replaceable:
        return report(seen, "RunActive", progress, actions.Replace(replaceable[0]))
    title, blocker = _TITLES[occasion.trigger].format(format_time(occasion.time)), blockers[0]
    reason, end = (WaitReason.RUN_STOPPING, "stop") if blocker.deleting else (WaitReason.RUN_ACTIVE, "finish")
    waiting = Waiting(reason, f"{title} waits for {blocker.name} to {end} (concurrencyPolicy: {policy})")
    return _settle(seen, "RunActive", replace(progress, waiting=waiting))


def _settle(seen: Observed, situation: str, progress: Progress) -> Decision:
    """Nothing can start."""
    return report(seen, situation, progress, _chore(seen) if _may_prune(seen, progress) else None)


def _may_prune(seen: Observed, progress: Progress) -> bool:
    """Only once the timing is stored: a run may be the only trace of its tick."""
    return progress.timing == stored_timing(seen.view.status)


def _prunable(seen: Observed) -> list[Run]:
    """In order, and only as far as their results are stored."""
    return list(takewhile(partial(is_on_record, seen.view.status), surplus_runs(seen)))


def _chore(seen: Observed) -> Action | None:
    if surplus := _prunable(seen):
        return actions.Remove(surplus[0])
    # Any write to a run that awaits its status would make Velero's fail.
    orphans = (run for run in seen.runs if run.orphan_of and run.restored is not Restored.AWAITING_STATUS)
    return next((actions.Adopt(run) for run in orphans if not run.deleting), None)
