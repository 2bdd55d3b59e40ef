"""A schedule's ticks in rows of a day, an hour or a month, each with what became of it. No I/O."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum
from itertools import groupby, islice, pairwise, takewhile
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sparkwright.live.record import Record, cause_of_entry, last_seen
from sparkwright.live.ticks import stored_timetable
from sparkwright_sidecar.api.schedule import RecentRun, RunState, Trigger
from sparkwright_sidecar.edits.backfills import backfilled_states
from sparkwright_sidecar.spark.schedule.ticks import SECOND, Timetable

_MOST_COLUMNS = 62
_SAMPLE = 24


class Mark(StrEnum):
    COMPLETED = "Completed"
    RERUN = "Completed on a rerun"
    REPAIRED = "Failed, then repaired"
    FAILED = "Failed"
    FAILED_AGAIN = "Failed on a rerun"
    DELETED = "Deleted before its end"
    UNKNOWN = "Result unknown"
    ACTIVE = "Live"
    WAITING = "Yet to start"
    MISSED = "No run"
    FORGOTTEN = "Older than the record"
    BEFORE = "Before this timetable"
    FUTURE = "To come"


class Cell(NamedTuple):
    tick: datetime
    """On the schedule's clock."""
    mark: Mark
    run: str = ""
    """The latest that the record has."""
    cause: str = ""


class Row(NamedTuple):
    label: str
    first: date
    last: date
    cells: list[Cell | None]


class Grid(NamedTuple):
    zone: str
    unit: str
    columns: list[str]
    """Empty ones where the rows' ticks do not line up."""
    rows: list[Row]
    """Newest first."""
    earlier: datetime | None
    """Where the next page ends, if anything is known before this one."""


class _Layout(NamedTuple):
    unit: str
    least_gap: timedelta
    rows: int
    row: str
    column: str


# The first whose gap the ticks keep. So no row has more than about 60.
_LAYOUTS = (
    _Layout("year", timedelta(days=27), 4, "%Y", "%m"),
    _Layout("month", timedelta(hours=23), 6, "%b %Y", "%d"),
    _Layout("day", timedelta(minutes=30), 14, "%a, %b %d", "%H:%M"),
    _Layout("hour", timedelta(minutes=1), 12, "%b %d, %H:00 %Z", ":%M"),
    _Layout("minute", timedelta(), 8, "%b %d, %H:%M %Z", ":%S"),
)


def mark_of(entry: RecentRun) -> Mark:
    if entry.reruns and entry.state in (RunState.COMPLETED, RunState.FAILED):
        return Mark.RERUN if entry.state == RunState.COMPLETED else Mark.FAILED_AGAIN
    return Mark.__members__.get(entry.state, Mark.UNKNOWN)


def tick_grid(record: Record, now: datetime, through: datetime | None = None) -> Grid:
    """The rows up to that of `through`, or else of `now`. They reach back no further than anything is known."""
    status, timetable = record.schedule.status, stored_timetable(record.schedule)
    zone, end = timetable.zone if timetable else ZoneInfo("UTC"), min(through or now, now)
    runs = defaultdict(list)
    for entry in record.entries.values():
        if entry.trigger != Trigger.RUN_NOW:
            runs[entry.tick].append(entry)
    layout = _layout_for([*islice(timetable.upcoming(now), _SAMPLE)] if timetable else sorted(runs))
    backfilled = [each.accounts_from for each in status.backfills]
    start = max(timetable.since, record.whole_after() or timetable.since) if timetable else None
    oldest = min(filter(None, [*runs, *backfilled, start]), default=now)

    def row_of(tick: datetime) -> str:
        return f"{tick.astimezone(zone):%Y {layout.row}}"

    groups: list[list[datetime]] = []
    for _, group in groupby(_backwards(timetable, sorted(runs), end, row_of), row_of):
        groups.append([*group][::-1])
        if len(groups) == layout.rows or groups[-1][0] <= oldest:
            break
    cell_of = _judge(record, timetable, runs, [tick for group in groups for tick in group], now)
    cells = [[cell_of(tick)._replace(tick=tick.astimezone(zone)) for tick in group] for group in groups]
    columns, placed = _line_up(cells, layout)
    rows = [
        Row(f"{each[0].tick:{layout.row}}", each[0].tick.date(), each[-1].tick.date(), places)
        for each, places in zip(cells, placed, strict=True)
    ]
    earlier = groups[-1][0] - SECOND if groups and groups[-1][0] > oldest else None
    return Grid(zone.key, layout.unit, columns, rows, earlier)


def _layout_for(ticks: list[datetime]) -> _Layout:
    gap = min((later - earlier for earlier, later in pairwise(ticks)), default=timedelta(days=1))
    return next(layout for layout in _LAYOUTS if gap >= layout.least_gap)


def _backwards(
    timetable: Timetable | None, recorded: list[datetime], end: datetime, row_of: Callable[[datetime], str]
) -> Iterator[datetime]:
    """From the end of the row of `end`. The record may have ticks of an earlier timetable."""
    if timetable:
        end = max(takewhile(lambda tick: row_of(tick) == row_of(end), timetable.upcoming(end)), default=end)
    recorded, beginning = [tick for tick in recorded if tick <= end], datetime(1971, 1, 1, tzinfo=UTC)
    while candidates := [*recorded[-1:], *(timetable.latest(1, after=beginning, through=end) if timetable else ())]:
        yield (tick := max(candidates))
        if recorded and recorded[-1] == tick:
            recorded.pop()
        end = tick - SECOND


def _judge(
    record: Record,
    timetable: Timetable | None,
    runs: dict[datetime, list[RecentRun]],
    ticks: list[datetime],
    now: datetime,
) -> Callable[[datetime], Cell]:
    status, reach = record.schedule.status, record.whole_after()
    since = timetable.since if timetable else now
    settled = (status.timing and status.timing.settled_through) or since
    backfilled = backfilled_states(ticks, since, status)
    pending = {tick for backfill in status.backfills for tick in backfill.pending_ticks}

    def without_run(tick: datetime) -> Mark:
        cases = (
            (Mark.WAITING, tick in pending),
            (Mark.FUTURE, tick > now),
            (Mark.BEFORE, tick <= since),
            (Mark.FORGOTTEN, reach and tick <= reach),
            (Mark.WAITING, tick > settled and not (record.schedule.is_suspended or record.schedule.stalled)),
        )
        return next((mark for mark, holds in cases if holds), Mark.MISSED)

    def cell_of(tick: datetime) -> Cell:
        if tick not in runs:
            return Cell(tick, Mark[backfilled[tick]] if tick in backfilled else without_run(tick))
        latest = max(runs[tick], key=lambda entry: (entry.state == RunState.ACTIVE, last_seen(entry), entry.name))
        failures = [entry for entry in runs[tick] if cause_of_entry(entry)]
        is_repaired = record.repair_of(latest.name) if latest in failures else latest.state == RunState.COMPLETED
        if failures and is_repaired:
            return Cell(tick, Mark.REPAIRED, latest.name, cause_of_entry(failures[0]))
        return Cell(tick, mark_of(latest), latest.name, cause_of_entry(latest))

    return cell_of


def _line_up(rows: list[list[Cell]], layout: _Layout) -> tuple[list[str], list[list[Cell | None]]]:
    """Ticks of the same time of day, say, share a column. An hour that the clocks repeat gets its own."""

    def column_of(cell: Cell) -> tuple[str, int]:
        return f"{cell.tick:{layout.column}}", cell.tick.fold if layout.unit == "day" else 0

    by_column = [{column_of(cell): cell for cell in row} for row in rows]
    columns = sorted({column for row in by_column for column in row})
    if len(columns) <= _MOST_COLUMNS and list(map(len, by_column)) == list(map(len, rows)):
        return [label for label, _ in columns], [[row.get(column) for column in columns] for row in by_column]
    width = max(map(len, rows))
    return [""] * width, [[*row, *[None] * (width - len(row))] for row in rows]
