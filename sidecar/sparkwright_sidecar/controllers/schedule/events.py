"""Events, logs and metrics. They follow a write that succeeded, so a replica that loses a race says nothing."""

import logging

from sparkwright_sidecar.api.conditions import WaitReason
from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.api.schedule import ScheduleState, SkipReason, Trigger
from sparkwright_sidecar.controllers.schedule.actions import Decision
from sparkwright_sidecar.controllers.schedule.observed import Observed, Run
from sparkwright_sidecar.controllers.schedule.observer import Observer

log = logging.getLogger(__name__)

_ROUTINE_WAITS = (WaitReason.RUN_ACTIVE, WaitReason.RUN_STOPPING)


def announce(observer: Observer, seen: Observed, decision: Decision) -> None:
    events, obj, old, new = observer.context.events, seen.view.obj, seen.view.status, observer.view.status
    for skip in decision.skips:
        # The ticks of a schedule that someone replaced are no fault.
        say = events.normal if skip.reason is SkipReason.SCHEDULE_CHANGED else events.warning
        say(obj, "TickSkipped", skip.message)
        observer.context.metrics.missed_ticks.inc(skip.count)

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


def announce_release(observer: Observer, run: Run) -> None:
    context, seen = observer.context, observer.observe()
    if any(each.uid == run.uid and each.held_for is not None for each in seen.runs):
        return  # A webhook has put the annotation back.
    if run.occasion.trigger is Trigger.RUN_NOW:
        context.events.normal(seen.view.obj, "ExtraRunStarted", f"Started {run.name} on request")
        return
    # No Event: it would add a third to the writes of a tick, and the run has its own.
    log.info("started %s", run.name)
    if not isinstance(seen.schedule, InvalidSpec):
        lateness = context.clock() - run.occasion.time - seen.schedule.delay
        context.metrics.schedule_lateness.observe(max(lateness.total_seconds(), 0.0))
