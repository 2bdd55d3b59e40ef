from datetime import timedelta

import pytest

from sparkwright.live.record import Record
from sparkwright.live.tick_grid import Mark, tick_grid
from sparkwright_sidecar.api.base import format_time
from tests.support.records import NOW, ago, before, entry, schedule, view
from tests.support.schedules import utc

LONG_AGO = before(100)


def record(*entries, cron="@every 1h", zone="UTC", since=LONG_AGO, settled=NOW, **status):
    timing = {"schedule": cron, "timeZone": zone, "since": format_time(since), "settledThrough": format_time(settled)}
    return Record(view(schedule(*entries, timing=timing, **status)))


def cells(grid):
    return {cell.tick: cell for row in grid.rows for cell in row.cells if cell}


def test_each_fate_of_a_tick_has_its_mark():
    repair = entry(5, backfill=1, start=2)
    runs = [entry(2), entry(3, "Error"), entry(4, reruns=1), repair, entry(5, "Error"), entry(7, "Error", reruns=2)]
    extra = entry(6, trigger="run-now")

    found = cells(tick_grid(record(*runs, extra, settled=before(1), recordedAfter=ago(8)), NOW))

    assert [found[before(hours)].mark for hours in range(8)] == [
        Mark.WAITING,
        Mark.MISSED,
        Mark.COMPLETED,
        Mark.FAILED,
        Mark.RERUN,
        Mark.REPAIRED,
        Mark.MISSED,
        Mark.FAILED_AGAIN,
    ]
    assert found[before(8)].mark == Mark.FORGOTTEN
    assert found[before(5)].run == repair["name"]


LAYOUTS = {
    "@every 1s": ("minute", 8, 60),
    "* * * * *": ("hour", 12, 60),
    "@every 7m": ("hour", 12, 60),
    "*/5 7 1 3 *": ("hour", 6, 12),
    "@hourly": ("day", 14, 24),
    "0 7 * * *": ("month", 6, 31),
    "@monthly": ("year", 4, 12),
}


@pytest.mark.parametrize(("cron", "expected"), LAYOUTS.items(), ids=LAYOUTS)
def test_the_rows_suit_the_pace_and_are_bounded(cron, expected):
    grid = tick_grid(record(cron=cron, since=utc("2021-03-02T00:00")), utc("2026-06-10T12:00:30"))

    assert (grid.unit, len(grid.rows), len(grid.columns)) == expected


def test_pages_join_without_a_gap_and_a_repeated_hour_has_two_cells():
    hourly, now = record(cron="@hourly", zone="Europe/Berlin", since=utc("2025-10-10T00:00")), utc("2025-10-30T12:00")

    first = tick_grid(hourly, now)
    second = tick_grid(hourly, now, first.earlier)

    assert [sum(map(bool, row.cells)) for row in first.rows[3:6]] == [24, 25, 24]
    assert min(cells(first)) - max(cells(second)) == timedelta(hours=1)
    assert second.earlier is None
    assert {cells(second)[min(cells(second))].mark, cells(first)[max(cells(first))].mark} == {Mark.BEFORE, Mark.FUTURE}


def test_runs_of_an_earlier_timetable_or_of_none_are_kept():
    runs = entry(1.5), entry(2.25)

    for each in (record(*runs, since=before(1)), Record(view(schedule(*runs)))):
        assert {cell.run for cell in cells(tick_grid(each, NOW)).values()} >= {run["name"] for run in runs}
