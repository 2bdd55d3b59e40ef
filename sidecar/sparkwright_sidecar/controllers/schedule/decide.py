"""The next step for one schedule. No I/O, and no state but what the API server holds."""

from dataclasses import replace

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import format_time
from sparkwright_sidecar.api.conditions import Waiting, WaitReason
from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.api.schedule import SkipReason, Trigger
from sparkwright_sidecar.controllers.restore import grace_ends
from sparkwright_sidecar.controllers.schedule import actions
from sparkwright_sidecar.controllers.schedule.actions import Action, Decision, Skip
from sparkwright_sidecar.controllers.schedule.observed import Observed, Restored, Run, active_runs, surplus_runs
from sparkwright_sidecar.controllers.schedule.status import Progress, cause_of_delay, report
from sparkwright_sidecar.controllers.schedule.timing import (
    current_timing,
    due_ticks,
    expiry,
    stored_timing,
)
from sparkwright_sidecar.edits.run_now import current_run_now, pending_request
from sparkwright_sidecar.spark.schedule.runs import Occasion, build_run, run_name
from sparkwright_sidecar.spark.schedule.ticks import Timetable
from sparkwright_sidecar.spark.schedule.validation import Schedule


def decide(seen: Observed) -> Decision:
    view, now = seen.view, seen.now
    if view.is_deleting:
        return Decision("Deleting")
    if seen.unconfirmed:
        return Decision("RunMissing", actions.ReadRun(seen.unconfirmed[0]))
    if (until := grace_ends(view.obj, now)) and _lacks_an_active_run(seen):
        return Decision("AwaitingRestoredRuns", until=until)
    for run in seen.runs:
        if run.held_for is None or run.deleting:
            continue
        # Before anything else: the next record overwrites this UID.
        if run.uid == view.status.last_run_uid:
            return Decision("RunRecorded", actions.Release(run))
        if _can_never_be_recorded(run, seen):
            return Decision("StrayRun", actions.Remove(run))

    timing, skips = current_timing(view, seen.zone_name, seen.runs, now)
    progress = Progress(timing, current_run_now(view, now), skips)
    schedule = seen.schedule
    if isinstance(schedule, InvalidSpec):
        return _settle(seen, "Invalid", progress)

    timetable = Timetable(schedule.rule, schedule.zone, timing.since)
    # Only a request that is already stored: its time names the run, and must be the same after a crash.
    occasions = [request] if (request := pending_request(view.status)) else []
    if not schedule.spec.suspend:
        due = due_ticks(schedule, timetable, timing.settled_through, now, cause_of_delay(view.status))
        progress = replace(
            progress.settled(due.settled_through, due.skips),
            next_run=timetable.after(max(now - schedule.delay, timing.settled_through)) + schedule.delay,
            expiry=expiry(schedule, due.ticks[0]) if due.ticks else None,
        )
        occasions += map(Occasion, due.ticks[:1])
    if stored_timing(view.status) is None:
        # Before any run is made, so that a CRD which drops the record is found out while no tick can be lost.
        return report(seen, "FirstSeen", progress)
    return _start(seen, schedule, min(occasions), progress) if occasions else _settle(seen, "NothingDue", progress)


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
    stored = stored_timing(status)
    return stored is not None and run.occasion.time <= stored.settled_through


def _start(seen: Observed, schedule: Schedule, occasion: Occasion, progress: Progress) -> Decision:
    view, name = seen.view, run_name(seen.view.name, occasion)
    title = "The extra run" if occasion.trigger is Trigger.RUN_NOW else f"The run for {format_time(occasion.time)}"
    if name in seen.taken_names:
        message = f"{title} was skipped: SparkApplication {name} exists and does not belong to this schedule"
        return report(seen, "NameTaken", progress.without(occasion, Skip(SkipReason.NAME_TAKEN, 1, message)))

    run = next((run for run in seen.runs if run.name == name), None)
    if run and run.held_for is not None and (run.deleting or run.held_for != view.generation):
        # On its way out, or made from an edit that the cache has yet to show. Either way an event will follow.
        return _settle(seen, "NameNotFreeYet", progress)
    policy = schedule.spec.concurrency_policy
    # If the run is there and released, the status was lost or is stale, and recording it is all there is to do.
    if policy in ("Forbid", "Replace") and (run is None or run.held_for is not None):
        blockers = active_runs(seen)
        if policy == "Replace" and (running := [each for each in blockers if not each.deleting]):
            return report(seen, "RunActive", progress, actions.Replace(running[0]))
        if blockers:
            return _settle(seen, "RunActive", replace(progress, waiting=_wait_for(blockers[0], title, policy)))
    if run is not None:
        return report(seen, "RunCreated", replace(progress.without(occasion), started=run))
    held = build_run(view.obj, occasion, schedule.zone)
    held["metadata"]["annotations"][labels.HELD] = str(view.generation)
    surplus = surplus_runs(seen) if _may_prune(seen, progress) else ()
    return report(seen, "RunDue", progress, actions.Create(held, title, surplus))


def _wait_for(blocker: Run, title: str, policy: str) -> Waiting:
    reason, end = (WaitReason.RUN_STOPPING, "stop") if blocker.deleting else (WaitReason.RUN_ACTIVE, "finish")
    return Waiting(reason, f"{title} waits for {blocker.name} to {end} (concurrencyPolicy: {policy})")


def _settle(seen: Observed, situation: str, progress: Progress) -> Decision:
    """Nothing can start."""
    return report(seen, situation, progress, _chore(seen) if _may_prune(seen, progress) else None)


def _may_prune(seen: Observed, progress: Progress) -> bool:
    """Only once the timing is stored: a run may be the only trace of its tick."""
    return progress.timing == stored_timing(seen.view.status)


def _chore(seen: Observed) -> Action | None:
    if surplus := surplus_runs(seen):
        return actions.Remove(surplus[0])
    # Any write to a run that awaits its status would make Velero's fail.
    orphans = (run for run in seen.runs if run.orphan_of and run.restored is not Restored.AWAITING_STATUS)
    return next((actions.Adopt(run) for run in orphans if not run.deleting), None)
