"""The schedules, and one schedule's ticks."""

from contextlib import suppress
from datetime import UTC, date, datetime

from flask import Blueprint, render_template, request
from werkzeug.exceptions import BadRequest

from sparkwright.console.confirming import may_steer
from sparkwright.console.pages.advice import may_forward
from sparkwright.console.pages.backfill import typed_fields, why_no_backfill
from sparkwright.console.pages.paging import Page
from sparkwright.console.visit import current_visit
from sparkwright.live import backfill_report
from sparkwright.live.details import own_facts, upcoming_runs
from sparkwright.live.record import Record
from sparkwright.live.standing import main_cause
from sparkwright.live.tick_grid import Mark, mark_of, tick_grid
from sparkwright_sidecar.api.kinds import SCHEDULE
from sparkwright_sidecar.api.schedule import RecentRun, RunState
from sparkwright_sidecar.views.kinds import ScheduleView

pages = Blueprint("schedules", __name__)

_BARS = 60
_FILTERS = {"": "All", "trouble": "In trouble", "suspended": "Suspended"}


@pages.get("/schedules")
def index() -> str:
    search, only = (request.args.get(key, "").strip() for key in ("q", "only"))
    if only not in _FILTERS:
        raise BadRequest("`only` is either `trouble` or `suspended`.")
    history = current_visit().history()
    found = [obj for obj in history.objects if isinstance(obj, ScheduleView) and search.lower() in obj.name]
    found.sort(key=lambda each: (each.namespace, each.name))
    groups = {
        "": found,
        "trouble": list(filter(main_cause, found)),
        "suspended": [each for each in found if each.is_suspended],
    }
    return render_template(
        "schedules.html",
        page=Page(groups[only]),
        filters=[(key, label, len(groups[key])) for key, label in _FILTERS.items()],
        search=search,
        only=only,
        unread=history.unread,
        mark_of=mark_of,
    )


@pages.get("/schedules/<namespace>/<name>")
def show(namespace: str, name: str) -> str:
    visit, through, picked = current_visit(), _through(), _picked()
    schedule = ScheduleView(visit.get(SCHEDULE, namespace, name).obj)
    visit.update_on(schedule.metadata["resourceVersion"])
    causes, related = visit.examine(schedule)
    record = Record(schedule, related.runs or ())
    grid = tick_grid(record, visit.now, through)
    used = {cell.mark for row in grid.rows for cell in row.cells if cell}
    return render_template(
        "schedule.html",
        schedule=schedule,
        causes=causes,
        facts=own_facts(schedule, visit.now),
        record=record,
        grid=grid,
        legend=[mark for mark in Mark if mark in used],
        mark_of=mark_of,
        durations=_durations(record),
        upcoming=upcoming_runs(schedule),
        may_steer=may_steer(visit, schedule),
        may_forward=may_forward(visit, namespace),
        no_backfill=why_no_backfill(visit, schedule),
        typed=typed_fields(request.args),
        picked=picked,
        is_picking="pick" in request.args,
        report=backfill_report,
        events=related.events,
    )


def _durations(record: Record) -> list[tuple[RecentRun, float]]:
    """In seconds, oldest first. The record does not say when a rerun began."""
    ended = (each for each in record.entries.values() if each.state in (RunState.COMPLETED, RunState.FAILED))
    timed = [
        (each, max((each.end_time - each.start_time).total_seconds(), 0))
        for each in ended
        if each.start_time and each.end_time and not each.reruns
    ]
    return timed[:_BARS][::-1]


def _through() -> datetime | None:
    if not (text := request.args.get("through")):
        return None
    with suppress(ValueError, OverflowError):
        if (time := datetime.fromisoformat(text)).tzinfo and time.astimezone(UTC).year > 1971:
            return time.astimezone(UTC)
    raise BadRequest("`through` is a time such as 2026-06-01T07:00:00Z.")


def _picked() -> list[date]:
    """The dates that were picked on the grid."""
    try:
        return [date.fromisoformat(text) for key in ("from", "to") if (text := request.args.get(key))]
    except ValueError:
        raise BadRequest("`from` and `to` are dates such as 2026-06-01.") from None
