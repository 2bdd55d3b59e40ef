"""What `lint` and `preview` can tell about a schedule without a cluster."""

from datetime import UTC, datetime
from itertools import islice

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import InvalidSpec, Problem
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.application import offline as application
from sparkwright_sidecar.spark.schedule.runs import Occasion, build_run
from sparkwright_sidecar.spark.schedule.ticks import Timetable
from sparkwright_sidecar.spark.schedule.validation import Schedule, read_schedule


def check(obj: Json, settings: Settings, history_server: Json | None = None) -> list[Problem]:
    try:
        return list(read_schedule(obj, settings, history_server).warnings)
    except InvalidSpec as invalid:
        return invalid.problems


def next_runs(obj: Json, settings: Settings, now: datetime, count: int = 5) -> list[datetime]:
    """When runs would start, in the schedule's zone and with its jitter, were it created at `now` and not suspended."""
    schedule = read_schedule(obj, settings)
    return [(tick + schedule.delay).astimezone(schedule.zone) for tick in _ticks(schedule, now, count)]


def preview(
    obj: Json, settings: Settings, now: datetime | None = None, history_server: Json | None = None
) -> list[Json]:
    """The next run, and the objects that it becomes."""
    schedule = read_schedule(obj, settings)
    (tick,) = _ticks(schedule, now or datetime.now(UTC), 1)
    run = build_run(obj, Occasion(tick), schedule.zone)
    return [run, *application.preview(run, settings, history_server)]


def _ticks(schedule: Schedule, now: datetime, count: int) -> list[datetime]:
    since = now.astimezone(UTC).replace(microsecond=0)
    return list(islice(Timetable(schedule.rule, schedule.zone, since).upcoming(since), count))
