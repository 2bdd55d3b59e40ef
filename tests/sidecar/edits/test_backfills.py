"""Which ticks a backfill means, and which backfills a schedule is asked for."""

import json
from datetime import timedelta

import pytest

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.backfill import MOST_DECLARED, MOST_TICKS, Backfill
from sparkwright_sidecar.api.schedule import RecentRun, ScheduleStatus
from sparkwright_sidecar.edits.backfills import (
    Refused,
    as_annotation,
    describe,
    name_of,
    requests_of,
    ticks_in,
    ticks_to_run,
)
from sparkwright_sidecar.spark.schedule.ticks import read_timetable
from sparkwright_sidecar.views.kinds import ScheduleView
from tests.support.schedules import scheduled, utc

SINCE, NOW = utc("2025-01-01T00:10"), utc("2025-06-10T12:00")


def timetable(expression="0 7 * * *", zone="UTC", since=SINCE):
    return read_timetable(expression, zone, since)


def dates(first, last=None, **more):
    return Backfill.model_validate({"from": first, "to": last or first, **more})


def refusal(function, *arguments):
    with pytest.raises(Refused) as caught:
        function(*arguments)
    return f"{caught.value.field}: {caught.value}"


DAYS = {
    "23 hours": ("Europe/Berlin", "2025-03-30", 23, "2025-03-29T23:00"),
    "25 hours": ("Europe/Berlin", "2025-10-26", 25, "2025-10-25T22:00"),
    "midnight is skipped": ("America/Santiago", "2025-09-07", 23, "2025-09-07T04:00"),
    "midnight comes twice": ("America/Havana", "2025-11-02", 25, "2025-11-02T04:00"),
    "the last hour comes twice": ("America/Santiago", "2025-04-05", 25, "2025-04-05T03:00"),
    "ahead of UTC": ("Pacific/Kiritimati", "2025-06-01", 24, "2025-05-31T10:00"),
}


@pytest.mark.parametrize(("zone", "day", "hours", "first"), DAYS.values(), ids=DAYS)
def test_a_date_is_all_of_that_day_in_the_zone(zone, day, hours, first):
    assert ticks_in(dates(day), timetable("@hourly", zone)) == [utc(first) + timedelta(hours=n) for n in range(hours)]


@pytest.mark.parametrize(("zone", "day"), [each[:2] for each in DAYS.values()], ids=DAYS)
@pytest.mark.parametrize("expression", ["@daily", "30 2 * * *", "30 23 * * *"])
def test_a_daily_schedule_has_one_tick_on_such_a_day(zone, day, expression):
    daily = timetable(expression, zone)
    (tick,) = ticks_in(dates(day), daily)
    assert tick.astimezone(daily.zone).date().isoformat() == day


def test_a_day_that_a_zone_left_out_has_no_tick():
    assert "no tick from 2011-12-30" in refusal(ticks_in, dates("2011-12-30"), timetable(zone="Pacific/Apia"))


def test_an_interval_keeps_its_grid_before_and_after_it_took_effect():
    ticks = ticks_in(dates("2024-12-31", "2025-01-01"), timetable("@every 18h"))
    assert ticks == [utc("2024-12-31T06:10"), SINCE, utc("2025-01-01T18:10")]
    assert ticks_in(Backfill(tick="2024-12-31T07:10:00+01:00"), timetable("@every 18h")) == ticks[:1]


def test_the_limit_is_exact_and_the_advice_keeps_to_it():
    assert len(ticks_in(dates("2020-01-01", "2022-09-26"), timetable())) == MOST_TICKS
    assert refusal(ticks_in, dates("2020-01-01", "2024-01-01"), timetable()).endswith("end it before 2022-09-27")
    assert refusal(ticks_in, dates("2020-01-01"), timetable("* * * * *")).endswith("ask for single ticks")


BAD = {
    "nothing": (Backfill(), "from: `from` is missing"),
    "swapped": (dates("2025-06-02", "2025-06-01"), "to: 2025-06-01 is before"),
    "no such day": (dates("2025-02-29", "2025-03-01"), "from: 2025-02-29 is no date"),
    "too early": (dates("0001-01-01", "2025-03-01"), "from: 0001-01-01 is out of range"),
    "too late": (dates("2025-01-01", "9999-12-31"), "to: 9999-12-31 is out of range"),
    "both forms": (dates("2025-06-01", tick="2025-06-01T07:00:00Z"), "tick: cannot stand beside"),
    "no offset": (Backfill(tick="2025-06-01T07:00:00"), "tick: '2025-06-01T07:00:00' is no time"),
    "part of a second": (Backfill(tick="2025-06-01T07:00:00.5Z"), "tick: the schedule has no tick"),
    "between": (Backfill(tick="2025-06-01T07:01:00Z"), "2025-06-02T07:00:00+00:00, and the one before 2025-06-01T07"),
    "to come": (dates("2025-06-11"), "from: 2025-06-11T07:00:00Z is still to come"),
}


@pytest.mark.parametrize(("backfill", "words"), BAD.values(), ids=BAD)
def test_a_refusal_names_the_field(backfill, words):
    assert words in refusal(ticks_to_run, backfill, timetable(), ScheduleStatus(), NOW)


def june(day):
    return utc(f"2025-06-{day:02}T07:00")


def record(*runs, **status):
    """Each run is a day, a state and perhaps a trigger. The newest comes first."""
    entries = [RecentRun(tick=june(day), state=state, trigger=(*by, "schedule")[0]) for day, state, *by in runs]
    return ScheduleStatus(recent_runs=entries, **status)


def chosen(only, status, first=1, since=SINCE):
    ticks = ticks_to_run(dates(f"2025-06-{first:02}", "2025-06-30", only=only), timetable(since=since), status, NOW)
    return [tick.day for tick in ticks]


def test_only_goes_by_the_latest_run_of_each_tick_that_has_passed():
    status = record(
        (9, "ACTIVE"),
        (8, "COMPLETED", "run-now"),
        (7, "DELETED"),
        (6, "COMPLETED", "backfill"),
        (6, "FAILED"),
        (5, "FAILED", "backfill"),
        (5, "COMPLETED"),
    )
    assert chosen(None, status, 5) == [5, 6, 7, 8, 9, 10]
    assert chosen("missing", status, 5) == [8, 10]
    assert chosen("failed", status, 5) == [5, 7]


@pytest.mark.parametrize("only", ["missing", "failed"])
@pytest.mark.parametrize(
    "status",
    [record((9, "FAILED"), recorded_after=june(4)), record(last_tick=june(4)), record(last_run=june(4))],
    ids=["cut", "an earlier release", "Kubeflow"],
)
def test_only_does_not_guess_where_the_record_does_not_reach(only, status):
    assert "only: the record of runs is whole only after 2025-06-04T07:00:00Z" in refusal(chosen, only, status, 4)
    assert set(chosen(only, status, 5)) <= set(range(5, 11))
    assert chosen(None, status, 4) == list(range(4, 11))


def test_only_does_not_guess_at_a_lost_result_or_across_an_edit():
    assert "the result for 2025-06-03T07:00:00Z is unknown" in refusal(chosen, "failed", record((3, "UNKNOWN")))
    edited, status = utc("2025-06-05T00:00"), record((2, "COMPLETED"))
    assert "the schedule was changed at" in refusal(chosen, "missing", status, 1, edited)
    assert chosen("missing", status, 5, edited) == list(range(5, 11))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (dates("2025-06-01"), dates("2025-06-01T00:00:00Z", parallel=3)),
        (Backfill(tick="2025-06-01T09:00:00+02:00"), Backfill(tick="2025-06-01t07:00:00.000z")),
    ],
)
def test_another_spelling_is_the_same_request(one, other):
    assert (name_of(one), describe(one)) == (name_of(other), describe(other))


def view(annotations, uid="uid"):
    metadata = {"uid": uid, "generation": 1, "annotations": annotations}
    return ScheduleView(scheduled("etl", "jobs", "@daily", metadata=metadata))


def test_an_annotation_is_read_back_but_not_from_a_copy():
    backfill = dates("2025-06-01", only="failed", parallel=2)
    annotations = as_annotation(view({}), backfill)
    (request,) = requests_of(view(annotations), []).values()
    assert request == ("2025-06-01-to-2025-06-01-failed", backfill, False, "")
    (request,) = requests_of(view(annotations, uid="other"), []).values()
    assert "a copy of" in request.fault


@pytest.mark.parametrize("text", ["", "[]", "{", '{"form": "2025-06-01"}', '{"parallel": 21}', "[" * 100_000])
def test_an_unusable_annotation_is_a_fault_of_its_own(text):
    requests = requests_of(view({labels.BACKFILL_REQUEST + "bad": text}), [dates("2025-06-01", name="good")])
    assert {name: bool(each.fault) for name, each in requests.items()} == {"good": False, "bad": True}


def test_an_annotation_can_only_cancel_a_declared_one():
    declared, key = dates("2025-06-01", name="a"), labels.BACKFILL_REQUEST + "a"
    assert requests_of(view({key: json.dumps({"parallel": 5})}), [declared])["a"].backfill == declared
    cancelled = requests_of(view({key: json.dumps({"cancel": True})}), [declared])["a"]
    assert (cancelled.backfill.cancel, cancelled.backfill.to, cancelled.declared) == (True, "2025-06-01", True)


def test_only_so_many_annotations_are_read():
    assert len(requests_of(view({f"{labels.BACKFILL_REQUEST}n{n}": "{}" for n in range(50)}), [])) == MOST_DECLARED
