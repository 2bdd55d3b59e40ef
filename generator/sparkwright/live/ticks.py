"""A stored schedule's ticks, as its operator counts them, and the runs that they have."""

from collections.abc import Iterable
from datetime import date, datetime

from sparkwright.errors import InputError
from sparkwright.live.client import Client
from sparkwright.live.objects import command_for, title
from sparkwright.text import counted, some
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.backfill import Backfill
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import APPLICATION
from sparkwright_sidecar.api.schedule import Trigger
from sparkwright_sidecar.edits.backfills import ticks_in
from sparkwright_sidecar.spark.schedule.grammar import InvalidSchedule, split_zone
from sparkwright_sidecar.spark.schedule.runs import occasion_of
from sparkwright_sidecar.spark.schedule.ticks import Timetable, read_timetable
from sparkwright_sidecar.spark.schedule.zones import end_of_gap, instants_of
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import ScheduleView

_YEARS = range(1971, 8998)


def stored_timetable(schedule: ScheduleView) -> Timetable | None:
    """Only the status has the operator's default zone, and the time from which `@every` counts."""
    timing = schedule.status.timing
    if not (timing and timing.schedule and timing.time_zone and timing.since):
        return None
    try:
        return read_timetable(split_zone(timing.schedule)[1], timing.time_zone, timing.since)
    except InvalidSchedule:
        return None


def timetable_of(schedule: ScheduleView) -> Timetable:
    if not (schedule.is_observed and (timetable := stored_timetable(schedule))):
        raise InputError(
            f"no operator of ours has acted on the current spec of {title(schedule)}, so its ticks are not known; "
            f"see {command_for('why', schedule)}"
        )
    return timetable


def local(tick: datetime, schedule: ScheduleView) -> str:
    """In the schedule's zone, and in a form that `run-now --for` takes."""
    timetable = stored_timetable(schedule)
    return (tick.astimezone(timetable.zone) if timetable else tick).isoformat()


def read_time(text: str) -> date | datetime:
    for form in (date, datetime):
        try:
            if (time := form.fromisoformat(text.strip().upper())).year in _YEARS:
                return time
        except ValueError:
            continue
    raise InputError(f"--for: {text!r} is no time; write 2026-06-01, 2026-06-01T07:00 or 2026-06-01T07:00+02:00")


def instant_meant(time: date | datetime, timetable: Timetable) -> datetime:
    """A date stands for its one tick, and a time without an offset is on the schedule's clock. Raises Refused."""
    zone = timetable.zone
    if not isinstance(time, datetime):
        ticks = ticks_in(Backfill.model_validate({"from": str(time), "to": str(time)}), timetable)
        if len(ticks) > 1:
            times = some((tick.astimezone(zone).isoformat() for tick in ticks), 3)
            raise InputError(f"--for: {time} has {counted(len(ticks), 'tick')}; name one, or use `backfill`: {times}")
        return ticks[0]
    if time.tzinfo:
        return time
    # A tick whose time the clocks skip is due when they have jumped.
    first, *others = instants_of(time, zone) or [end_of_gap(time, zone)]
    if others:
        both = " or ".join(each.astimezone(zone).isoformat() for each in (first, *others))
        raise InputError(f"--for: the clocks of {zone.key} show {time.isoformat()} twice; write {both}")
    return first


def is_run_of(app: AnyView, schedule: AnyView) -> bool:
    return any(owner["uid"] == schedule.uid for owner in app.metadata.get("ownerReferences") or ())


def live_runs(objects: Iterable[Json], schedule: AnyView) -> list[ApplicationView]:
    return [app for app in map(ApplicationView, objects) if is_run_of(app, schedule) and not app.is_over]


def by_tick(runs: Iterable[ApplicationView]) -> dict[datetime, ApplicationView]:
    """An extra run is for no tick."""
    occasions = ((occasion_of(run.obj), run) for run in runs)
    return {occasion.time: run for occasion, run in occasions if occasion.trigger is not Trigger.RUN_NOW}


def runs_of(client: Client, schedule: AnyView) -> tuple[list[Json], str]:
    """And the version from which to watch for later ones."""
    return client.snapshot(APPLICATION.name, schedule.namespace, labels=f"{labels.SCHEDULED_APP_NAME}={schedule.name}")


def live_ticks(client: Client, schedule: AnyView) -> dict[datetime, ApplicationView]:
    return by_tick(live_runs(runs_of(client, schedule)[0], schedule))
