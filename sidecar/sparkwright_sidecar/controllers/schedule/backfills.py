"""`status.backfills`: which requests have been taken, and what has become of each of their ticks.

A tick leaves `pendingTicks` in the write that records its run, which is why none runs twice and none is lost.
"""

from datetime import datetime
from itertools import pairwise, product

from sparkwright_sidecar.api.backfill import MOST_UNFINISHED, BackfillState, BackfillStatus, FailedTick
from sparkwright_sidecar.api.labels import is_restored
from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.api.schedule import RecentRun, RunState, ScheduleStatus, Trigger
from sparkwright_sidecar.api.usage import Usage
from sparkwright_sidecar.controllers.schedule.history import lost
from sparkwright_sidecar.controllers.schedule.observed import Observed, active_runs
from sparkwright_sidecar.controllers.schedule.timing import Timing
from sparkwright_sidecar.edits.backfills import (
    Refused,
    Request,
    describe,
    requests_of,
    require_finite_runs,
    ticks_to_run,
)
from sparkwright_sidecar.spark.schedule.runs import Occasion, run_name
from sparkwright_sidecar.spark.schedule.ticks import SECOND, Timetable
from sparkwright_sidecar.spark.schedule.validation import Schedule

_FAILURES_KEPT = 10
_FAILED_TICKS_KEPT = 200
_UNREQUESTED_KEPT = 10
_NAMES_KEPT = 100
_MESSAGE_LIMIT = 500
_AGAIN = "give it another name to run it"
_RESTORED = f"it came back from a backup, so its ticks may have run already; check them, and {_AGAIN}"


def note_backfills(seen: Observed, timing: Timing, entries: list[RecentRun], status: ScheduleStatus) -> None:
    """Edits the draft, whose record of runs is up to date."""
    running = [backfill for backfill in status.backfills if backfill.is_running]
    live_ticks = {run.occasion.time for run in active_runs(seen) if run.occasion.trigger is not Trigger.RUN_NOW}
    for backfill in running:
        _count_ended(seen, backfill, entries)
    _note_later_results(seen, entries, status)
    if not isinstance(seen.schedule, InvalidSpec):
        requests = requests_of(seen.view, seen.schedule.spec.backfills)
        _take_one(seen, seen.schedule, timing, requests, status)
        for backfill in status.backfills:
            _follow(seen, seen.schedule, backfill, requests.get(backfill.name))
        _forget_old(requests, status)
    for backfill in status.backfills:
        if backfill.is_running:
            _skip(backfill, live_ticks)
            _finish_if_done(backfill, seen.now)


def note_start(status: ScheduleStatus, occasion: Occasion) -> None:
    """Edits the draft. That run serves every other backfill that wants its tick."""
    for backfill in status.backfills:
        if backfill.number == occasion.backfill and occasion.time in backfill.pending_ticks:
            backfill.pending_ticks.remove(occasion.time)
            backfill.active_ticks.append(occasion.time)
        elif occasion.trigger is not Trigger.RUN_NOW:
            _skip(backfill, {occasion.time})


def note_no_run(status: ScheduleStatus, occasion: Occasion) -> None:
    for backfill in status.backfills:
        if backfill.number == occasion.backfill:
            _skip(backfill, {occasion.time})


def next_occasion(stored: ScheduleStatus, current: ScheduleStatus) -> Occasion | None:
    """Only of a backfill that is stored, since its number names its runs. A short one does not wait for a long one."""
    numbers = {backfill.number for backfill in stored.backfills if backfill.is_running}
    ready = [
        backfill
        for backfill in current.backfills
        if backfill.number in numbers and backfill.pending_ticks and len(backfill.active_ticks) < backfill.parallel
    ]
    first = min(ready, key=lambda backfill: len(backfill.pending_ticks), default=None)
    return Occasion(first.pending_ticks[0], Trigger.BACKFILL, first.number) if first else None


def is_settled(stored: ScheduleStatus, occasion: Occasion) -> bool:
    """Whether this tick of a backfill can get no run any more."""
    pending = (occasion.time in each.pending_ticks for each in stored.backfills if each.number == occasion.backfill)
    return occasion.backfill <= _last_number(stored) and not any(pending)


def _last_number(status: ScheduleStatus) -> int:
    return max((backfill.number for backfill in status.backfills), default=0)


def _count_ended(seen: Observed, backfill: BackfillStatus, entries: list[RecentRun]) -> None:
    by_name = {entry.name: entry for entry in entries}
    for tick in list(backfill.active_ticks):
        name = run_name(seen.view.name, Occasion(tick, Trigger.BACKFILL, backfill.number))
        entry = by_name.get(name) or lost(RecentRun(tick=tick, name=name), seen.now)
        if entry.state == RunState.ACTIVE:
            continue
        backfill.active_ticks.remove(tick)
        backfill.usage = Usage.total([backfill.usage, entry.usage])
        if entry.state == RunState.COMPLETED:
            backfill.succeeded += 1
        else:
            backfill.failed += 1
            failure = FailedTick(
                tick=tick, name=name, cause=entry.cause, end_time=entry.end_time, log_url=entry.log_url
            )
            backfill.failures = [*backfill.failures, failure][-_FAILURES_KEPT:]
            _note_failure(backfill, entry)


def _note_later_results(seen: Observed, entries: list[RecentRun], status: ScheduleStatus) -> None:
    """A later run of an old tick gets no place in `recentRuns`, so nothing else would tell how it went."""
    was_active = (entry for entry in reversed(entries) if entry.name in seen.view.status.active_run_names)
    for entry, backfill in product([each for each in was_active if each.trigger != Trigger.RUN_NOW], status.backfills):
        first, last = backfill.accounts_from, backfill.accounts_through
        if entry.state == RunState.COMPLETED:
            backfill.failed_ticks = [tick for tick in backfill.failed_ticks if tick != entry.tick]
            for failure in backfill.failures:
                failure.repaired_by = entry.name if failure.tick == entry.tick else failure.repaired_by
        elif entry.state != RunState.ACTIVE and first and last and first <= entry.tick <= last:
            _note_failure(backfill, entry)


def _note_failure(backfill: BackfillStatus, entry: RecentRun) -> None:
    if entry.state == RunState.UNKNOWN or len(backfill.failed_ticks) >= _FAILED_TICKS_KEPT:
        _lose_track(backfill, [entry.tick])
    elif entry.tick not in backfill.failed_ticks:
        backfill.failed_ticks.append(entry.tick)


def _take_one(
    seen: Observed, schedule: Schedule, timing: Timing, requests: dict[str, Request], status: ScheduleStatus
) -> None:
    """One for each write of the status: to work out the ticks of many at once would hold up other schedules."""
    known = {backfill.name: backfill for backfill in status.backfills}
    has_room = sum(each.is_running for each in status.backfills) < MOST_UNFINISHED
    new = (each for each in requests.values() if _is_new(each, known.get(each.name)))
    if (request := next((each for each in new if has_room or each.backfill.cancel), None)) is None:
        return
    backfill = BackfillStatus(
        name=request.name, request=describe(request.backfill), declared=request.declared, start_time=seen.now
    )
    timetable = Timetable(schedule.rule, schedule.zone, timing.since)
    try:
        _require_usable(seen, request, status)
        backfill.pending_ticks = ticks_to_run(request.backfill, timetable, status, seen.now)
    except Refused as refusal:
        backfill.state, backfill.end_time = BackfillState.REFUSED.value, seen.now
        backfill.message = str(refusal)[:_MESSAGE_LIMIT]
    else:
        backfill.state, backfill.number = BackfillState.RUNNING.value, _last_number(status) + 1
        backfill.total = len(backfill.pending_ticks)
        if ticks := backfill.pending_ticks:
            # `only` may have left some out.
            before_gaps = (tick for tick, following in pairwise(ticks) if timetable.after(tick) != following)
            backfill.accounts_from, backfill.accounts_through = ticks[0], next(before_gaps, ticks[-1])
    status.backfills = [*(each for each in status.backfills if each.name != request.name), backfill]


def _is_new(request: Request, known: BackfillStatus | None) -> bool:
    """A refused one has started nothing, so it may be corrected under its name."""
    return known is None or (known.state == BackfillState.REFUSED and known.request != describe(request.backfill))


def _require_usable(seen: Observed, request: Request, status: ScheduleStatus) -> None:
    """Raises Refused for whatever stands against the request, other than its ticks."""
    if request.fault:
        raise Refused("", request.fault)
    if request.name in status.finished_backfills:
        raise Refused("name", f"a backfill of this name has run before; {_AGAIN}")
    if request.declared and is_restored(seen.view.obj) and seen.view.generation == 1:
        raise Refused("name", _RESTORED)
    require_finite_runs(seen.view.spec)


def _follow(seen: Observed, schedule: Schedule, backfill: BackfillStatus, request: Request | None) -> None:
    """What may still change of a request that has been taken."""
    if backfill.state == BackfillState.REFUSED or backfill.message == _RESTORED:
        return
    is_from_a_backup = is_restored(seen.view.obj) and (backfill.start_time or seen.now) < seen.view.creation_time
    if is_from_a_backup and backfill.pending_ticks:
        _cancel(backfill)
        backfill.message = _RESTORED
    elif request is None:
        if backfill.declared:
            _cancel(backfill)
    else:
        if request.backfill.cancel:
            _cancel(backfill)
        if backfill.is_running and not request.fault:
            backfill.parallel = request.backfill.parallel
        backfill.message = _without_effect(schedule, backfill, request)


def _without_effect(schedule: Schedule, backfill: BackfillStatus, request: Request) -> str:
    asked = request.backfill
    if asked.cancel or request.fault:
        return ""
    if describe(asked) != backfill.request:
        return f"it was taken as {backfill.request}, and a name runs once, so the edit does nothing; {_AGAIN}"
    if backfill.cancelled:
        return f"it was cancelled, and a name runs once; {_AGAIN}"
    if backfill.pending_ticks and schedule.never_ends:
        return "it waits while the template has restartPolicy Always, since such a run never ends"
    if asked.parallel > 1 and schedule.is_exclusive:
        return f"its runs start one at a time, since concurrencyPolicy is {schedule.spec.concurrency_policy}"
    return ""


def _cancel(backfill: BackfillStatus) -> None:
    _lose_track(backfill, backfill.pending_ticks)
    backfill.cancelled += len(backfill.pending_ticks)
    backfill.pending_ticks = []


def _skip(backfill: BackfillStatus, ticks: set[datetime]) -> None:
    skipped = [tick for tick in backfill.pending_ticks if tick in ticks]
    _lose_track(backfill, skipped)
    backfill.skipped += len(skipped)
    backfill.pending_ticks = [tick for tick in backfill.pending_ticks if tick not in ticks]


def _lose_track(backfill: BackfillStatus, ticks: list[datetime]) -> None:
    """It will not know how these went, so it accounts only for those before them."""
    if ticks and backfill.accounts_through:
        backfill.accounts_through = min(backfill.accounts_through, min(ticks) - SECOND)


def _finish_if_done(backfill: BackfillStatus, now: datetime) -> None:
    if not (backfill.pending_ticks or backfill.active_ticks):
        ended = BackfillState.FAILED if backfill.failed else BackfillState.COMPLETED
        backfill.state, backfill.end_time = (BackfillState.CANCELLED if backfill.cancelled else ended).value, now


def _forget_old(requests: dict[str, Request], status: ScheduleStatus) -> None:
    """Never one that is still asked for, which would pass for new, nor the last number, which would be used again."""
    past = [each for each in status.backfills if each.name not in requests and not each.is_running]
    refused = [each for each in past if each.state == BackfillState.REFUSED]
    old = [each for each in past if each.state != BackfillState.REFUSED][:-_UNREQUESTED_KEPT]
    forgotten = {each.name for each in (*refused, *old)}
    status.backfills = [each for each in status.backfills if each.name not in forgotten]
    declared = (each.name for each in old if each.declared)
    status.finished_backfills = [*status.finished_backfills, *declared][-_NAMES_KEPT:]
