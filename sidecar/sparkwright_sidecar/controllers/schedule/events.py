"""Events, logs and metrics. They follow a write that succeeded, so a replica that loses a race says nothing."""

import logging

from sparkwright_sidecar.api.backfill import BackfillState, BackfillStatus
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.conditions import LATE, WaitReason
from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.api.schedule import ScheduleState, SkipReason, Trigger
from sparkwright_sidecar.controllers.schedule.actions import Decision
from sparkwright_sidecar.controllers.schedule.observed import Observed, Run
from sparkwright_sidecar.controllers.schedule.observer import Observer
from sparkwright_sidecar.kube.events import Recorder
from sparkwright_sidecar.spark.application.run_hash import has_same_fields
from sparkwright_sidecar.spark.schedule.runs import build_run

log = logging.getLogger(__name__)

_ROUTINE_WAITS = (WaitReason.RUN_ACTIVE, WaitReason.RUN_STOPPING)
_ROUTINE_SKIPS = (SkipReason.SCHEDULE_CHANGED, SkipReason.BACKFILLED)


def announce(observer: Observer, seen: Observed, decision: Decision) -> None:
    events, obj, old, new = observer.context.events, seen.view.obj, seen.view.status, observer.view.status
    for skip in decision.skips:
        say = events.normal if skip.reason in _ROUTINE_SKIPS else events.warning
        say(obj, "TickSkipped", skip.message)
        if skip.reason is not SkipReason.BACKFILLED:
            observer.context.metrics.missed_ticks.inc(skip.count)

    before = {backfill.name: backfill for backfill in old.backfills}
    for backfill in new.backfills:
        _announce_backfill(events, obj, before.get(backfill.name, BackfillStatus()), backfill)

    if (late := new.true_condition(LATE)) and not old.true_condition(LATE):
        events.warning(obj, LATE, late.message)

    is_news = new.reason != old.reason
    if isinstance(seen.schedule, InvalidSpec):
        if is_news:
            events.warning(obj, ScheduleState.FAILED_VALIDATION.value, new.reason)
        return
    if new.observed_generation != old.observed_generation:
        events.warnings(obj, "SpecWarning", seen.schedule.warnings)
    if is_news and (waiting := new.waiting):
        say = events.normal if waiting.reason in _ROUTINE_WAITS else events.warning
        say(obj, waiting.reason, waiting.message)


def _announce_backfill(events: Recorder, obj: Json, old: BackfillStatus, new: BackfillStatus) -> None:
    title = f"Backfill {new.name}"
    if new.message not in ("", old.message):
        reason = "BackfillRefused" if new.state == BackfillState.REFUSED else "BackfillWarning"
        events.warning(obj, reason, f"{title}: {new.message}")
    if new.state in (old.state, BackfillState.REFUSED):
        return
    if new.is_running:
        events.normal(obj, "BackfillStarted", f"{title} ({new.request}) has started; ticks to run: {new.total}")
        return
    counts = f"{new.succeeded} succeeded, {new.failed} failed, {new.skipped} skipped, {new.cancelled} cancelled"
    (events.warning if new.failed else events.normal)(obj, f"Backfill{new.state}", f"{title} has ended: {counts}")


def announce_rerun(observer: Observer, run: Run, app: Json) -> None:
    seen = observer.observe()
    if isinstance(seen.schedule, InvalidSpec):
        return
    current = build_run(seen.view.obj, run.occasion, seen.schedule.zone)
    if not has_same_fields(run.status.run.spec_hash, current["spec"]):
        message = (
            f"It runs again with its own spec, which differs from the template that {seen.view.name} has now; "
            "`sparkwright rerun` takes the current one"
        )
        observer.context.events.warning(app, "OldTemplate", message)


def announce_release(observer: Observer, run: Run) -> None:
    context, seen = observer.context, observer.observe()
    if any(each.uid == run.uid and each.held_for is not None for each in seen.runs):
        return  # A webhook has put the annotation back.
    if run.occasion.trigger is Trigger.RUN_NOW:
        context.events.normal(seen.view.obj, "ExtraRunStarted", f"Started {run.name} on request")
        return
    # No Event: it would add a third to the writes of a tick, and the run has its own.
    log.info("started %s", run.name)
    if run.occasion.trigger is Trigger.SCHEDULE and not isinstance(seen.schedule, InvalidSpec):
        lateness = context.clock() - run.occasion.time - seen.schedule.delay
        context.metrics.schedule_lateness.observe(max(lateness.total_seconds(), 0.0))
