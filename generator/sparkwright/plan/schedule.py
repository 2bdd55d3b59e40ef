"""What an edit does to a ScheduledSparkApplication."""

from datetime import datetime
from itertools import islice

from sparkwright.plan import backfills
from sparkwright.plan.edit import Edit
from sparkwright.plan.raises import raise_notes
from sparkwright.plan.requests import Requests, job_requests
from sparkwright.plan.result import Change, Effect
from sparkwright.plan.side import Entry
from sparkwright.text import counted
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.schedule import ScheduleStatus
from sparkwright_sidecar.edits.run_now import current_run_now
from sparkwright_sidecar.spark.application.memory_growth import with_raises
from sparkwright_sidecar.spark.application.submission import JobPlan, read_application
from sparkwright_sidecar.spark.schedule.grammar import Every
from sparkwright_sidecar.spark.schedule.ticks import Timetable
from sparkwright_sidecar.spark.schedule.validation import Schedule, read_schedule
from sparkwright_sidecar.views.kinds import ScheduleView

RUNS_SHOWN = 3
DEFAULT_ZONE = "values.defaultTimeZone"

_TIMING = (("spec", "schedule"), ("spec", "timeZone"), ("spec", "jitterSeconds"))
_TOKENS = (("spec", "runNowToken"), ("metadata", "annotations", labels.RUN_NOW))
_HARMLESS = {
    "expectedWithinSeconds": "expectedWithinSeconds only decides when it is Late; no run starts or stops",
    "recentRunsLimit": "recentRunsLimit only decides how far its record reaches back; no run starts or is deleted",
}


def read(entry: Entry) -> Schedule:
    return read_schedule(entry.obj, entry.settings)


def requests(entry: Entry, schedule: Schedule) -> Requests:
    """Of one run."""
    return job_requests(with_raises(_run_of(entry), _status_of(entry).raised_memory))


def _run_of(entry: Entry) -> JobPlan:
    return read_application(entry.obj | {"spec": entry.obj["spec"]["template"]}, entry.settings)


def _status_of(entry: Entry) -> ScheduleStatus:
    return ScheduleStatus.read(entry.obj.get("status"))


def next_runs(schedule: Schedule | None, now: datetime, since: datetime | None = None) -> list[datetime]:
    """`since` is when it took effect, if that was before now."""
    if schedule is None or schedule.spec.suspend:
        return []
    ticks = Timetable(schedule.rule, schedule.zone, since or now).upcoming(now - schedule.delay if since else now)
    return [(tick + schedule.delay).astimezone(schedule.zone) for tick in islice(ticks, RUNS_SHOWN)]


def in_effect_since(entry: Entry, now: datetime) -> datetime:
    """Files do not say."""
    timing = _status_of(entry).timing
    return (timing and timing.since) or now


def judge(edit: Edit, change: Change, old: Schedule | None, new: Schedule) -> None:
    now, since = edit.now, in_effect_since(edit.before, edit.now)
    timetable = Timetable(new.rule, new.zone, now)
    keeps_ticks = old is not None and timetable.has_ticks_of(Timetable(old.rule, old.zone, now))
    change.runs_before = next_runs(old, now, since)
    change.runs_after = next_runs(new, now, since if keeps_ticks else None)
    if _asks_for_a_run(edit, is_valid=old is not None):
        change.cause(Effect.RERUN, edit.fields(*_TOKENS), "One extra run starts now, under the concurrency policy")
    _judge_backfills(edit, change, old, new, since if keeps_ticks else now)
    if new.spec.suspend and not edit.before.is_suspended:
        change.cause(Effect.SUSPEND, edit.fields(("spec", "suspend")), "No tick starts a run; live runs go on")
    elif edit.before.is_suspended and not new.spec.suspend:
        missed = f"Ticks that it has missed start up to {counted(new.catch_up_limit, 'run')} at once"
        change.cause(Effect.RESUME, edit.fields(("spec", "suspend")), missed if keeps_ticks else "")
    if old is None:
        change.cause(
            Effect.RESCHEDULE, edit.fields(("spec",)), "It was refused before. A missed tick may start at once"
        )
    elif not keeps_ticks or old.delay != new.delay:
        change.cause(Effect.RESCHEDULE, edit.fields(*_TIMING) + _moved_by_default_zone(edit, old, new))
    if edit.fields(("spec", "template")):
        change.notes.append("The new template applies from the next run; live runs go on as they are")
    if old and old.growing:
        recorded = _status_of(edit.before).raised_memory if edit.old.is_live else None
        change.notes += raise_notes(old.growing, _run_of(edit.after), recorded)
    change.notes += (note for field, note in _HARMLESS.items() if edit.fields(("spec", field)))
    if not edit.old.is_live and old and isinstance(old.rule, Every) and change.effect is not Effect.IN_PLACE:
        change.notes.append("`@every` counts from when it was applied, here taken to be now; --live knows")


def judge_creation(entry: Entry, change: Change, schedule: Schedule, now: datetime) -> None:
    change.runs_after = next_runs(schedule, now)
    backfills.judge(change, backfills.Past({}, ScheduleStatus()), backfills.asked_of(entry, schedule), schedule, now)


def _judge_backfills(edit: Edit, change: Change, old: Schedule | None, new: Schedule, since: datetime) -> None:
    was = ScheduleView(edit.stored_before())
    before = backfills.asked_of(edit.before, old, was.uid)
    past = backfills.Past(before, was.status, since) if edit.old.is_live else backfills.Past(before, None)
    backfills.judge(change, past, backfills.asked_of(edit.after, new, was.uid), new, edit.now)


def _asks_for_a_run(edit: Edit, *, is_valid: bool) -> bool:
    if not (is_valid or edit.old.is_live):
        return False
    was = ScheduleView(edit.stored_before())
    status = was.status.draft()
    status.run_now = current_run_now(was, edit.now)
    # An earlier request is not this edit's doing.
    status.run_now.pending = False
    return bool(current_run_now(ScheduleView(edit.stored_after(status.to_json())), edit.now).pending)


def _moved_by_default_zone(edit: Edit, old: Schedule, new: Schedule) -> list[str]:
    follows_it = old.zone.key != new.zone.key == edit.after.settings.default_time_zone
    return [DEFAULT_ZONE] if follows_it and DEFAULT_ZONE in edit.changed_settings else []
