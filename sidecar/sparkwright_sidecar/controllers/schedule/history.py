"""The record of a schedule's runs, which outlives them: `status.recentRuns`, and the last result."""

from datetime import datetime

from sparkwright_sidecar.api.application_status import LIVE_STATES, Attempt, State
from sparkwright_sidecar.api.labels import is_restored
from sparkwright_sidecar.api.log_url import log_url
from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.api.schedule import (
    RECENT_RUNS,
    RUN_DELETED,
    RUN_LOST,
    RecentRun,
    RunState,
    ScheduleStatus,
    Trigger,
)
from sparkwright_sidecar.api.status import LAST_TIME
from sparkwright_sidecar.api.usage import Usage
from sparkwright_sidecar.controllers.schedule.observed import Observed, Restored, Run, is_active
from sparkwright_sidecar.edits.backfills import recorded_after
from sparkwright_sidecar.views.application import failure_of
from sparkwright_sidecar.views.causes import cause_of
from sparkwright_sidecar.views.usage import running_usage


def known_runs(seen: Observed, started: Run | None = None) -> list[RecentRun]:
    """The stored entries, brought up to date, and one for each run that has none. Newest first, and not yet cut."""
    status, present = seen.view.status, {run.name for run in seen.runs}
    stored = {entry.name: entry for entry in status.recent_runs}
    entries = dict(stored)
    for entry in status.recent_runs:
        if entry.state == RunState.ACTIVE and entry.name not in present:
            entries[entry.name] = lost(entry, seen.now)
    departed = [run for run in seen.departed if run.name in status.active_run_names and run.name not in present]
    for run in (*departed, *seen.runs):
        # The last result of a finished run stands until it may start again.
        is_news = run.outcome is not None or run.restored is Restored.WITHOUT_STATUS or is_active(seen, run)
        if (is_news or run == started) and (fresh := _entry(seen, run, stored.get(run.name))):
            entries[run.name] = fresh
    return sorted(entries.values(), key=_order, reverse=True)


def _order(entry: RecentRun) -> tuple[datetime, datetime, int, datetime, str]:
    """Of one tick's runs, the live one or the last to end has the last word."""
    return entry.tick, entry.end_time or LAST_TIME, entry.reruns, entry.start_time or entry.tick, entry.name


def lost(entry: RecentRun, now: datetime) -> RecentRun:
    return entry.model_copy(update={"state": RunState.UNKNOWN.value, "cause": RUN_LOST, "end_time": now})


def _entry(seen: Observed, run: Run, stored: RecentRun | None) -> RecentRun | None:
    """None if the run has nothing to add to what is stored."""
    entry = RecentRun(
        tick=run.occasion.time,
        name=run.name,
        trigger=run.occasion.trigger.value,
        state=RunState.ACTIVE.value,
        reruns=run.reruns,
        start_time=stored.start_time if stored else run.created,
        usage=stored.usage if stored else Usage(),
    )
    if run.restored is Restored.WITHOUT_STATUS:
        return None if stored and stored.state != RunState.ACTIVE else lost(entry, seen.now)
    if run.outcome is None and not run.deleting:
        # Nothing of a live run's progress is noted, since each step would cost a write.
        return entry
    if run.outcome is None and stored and stored.state == RunState.DELETED:
        return None

    status, attempt = run.status, run.status.last_attempt
    entry.usage = Usage.total([status.total_usage, running_usage(status, seen.now)])
    entry.spark_application_id, entry.history_server = status.spark_application_id, status.history_server
    if run.outcome is None:
        entry.state, entry.cause, entry.end_time = RunState.DELETED.value, RUN_DELETED, seen.now
        if status.state in LIVE_STATES:
            entry.log_url = _link_until_now(seen, run)
        return entry
    entry.state, entry.log_url, entry.history_url = run.outcome.value, attempt.log_url, attempt.history_url
    entry.end_time = status.termination_time or (stored and stored.end_time) or seen.now
    if run.outcome is State.FAILED:
        entry.cause, entry.exception = cause_of(attempt) or str(failure_of(status).reason), attempt.exception
    return entry


def _link_until_now(seen: Observed, run: Run) -> str:
    status = run.status
    cut_short = Attempt(
        submission_id=status.submission_id, submission_time=status.last_submission_attempt_time, end_time=seen.now
    )
    ended = status.model_copy(update={"attempts": [cut_short]})
    return log_url(seen.log_url_format, seen.view.namespace, run.name, ended)


def note_runs(seen: Observed, entries: list[RecentRun], status: ScheduleStatus) -> None:
    """Edits the draft. Entries go by their ticks, so that a backfill of last year does not push out last night."""
    stored = seen.view.status
    if isinstance(seen.schedule, InvalidSpec):
        limit = max(len(stored.recent_runs), RECENT_RUNS)
    else:
        limit = seen.schedule.spec.recent_runs_limit
    # A link can be longer than all the rest of its entry.
    older = [entry.model_copy(update={"log_url": "", "history_url": ""}) for entry in entries[RECENT_RUNS:limit]]
    status.recent_runs = entries[: min(limit, RECENT_RUNS)] + older

    reaches = [recorded_after(stored), *(entry.tick for entry in entries[limit : limit + 1])]
    if stored.timing is None and is_restored(seen.view.obj):
        reaches.append(seen.view.creation_time)
    status.recorded_after = max(filter(None, reaches), default=None)

    # A run that is kept as history may be older than one of which nothing is left.
    recent = [entry for entry in entries if not stored.recorded_after or entry.tick >= stored.recorded_after]
    # While the last run is run again, its result stands.
    last = next(
        (entry for entry in recent if entry.state != RunState.ACTIVE or entry.name in status.active_repairs), None
    )
    # A run with no result of its own does not make a failure good.
    results = (RunState.COMPLETED,) if stored.last_result == RunState.FAILED else set(RunState) - {RunState.ACTIVE}
    if last and last.state in results:
        status.last_result = last.state
    # The repair of an old tick says nothing of how fresh the schedule's output is.
    telling = (entry for entry in entries if entry is last or not (entry.reruns or entry.trigger == Trigger.BACKFILL))
    successes = [entry.end_time for entry in telling if entry.state == RunState.COMPLETED]
    status.last_successful_time = max(filter(None, [stored.last_successful_time, *successes]), default=None)


def is_on_record(status: ScheduleStatus, run: Run) -> bool:
    """Whether the stored status has all that it will keep of this run, so that the run may go."""
    if run.name in status.active_run_names:
        return False
    if entry := next((each for each in status.recent_runs if each.name == run.name), None):
        return entry.state != RunState.ACTIVE and entry.reruns >= run.reruns
    return status.recorded_after is not None and run.occasion.time <= status.recorded_after
