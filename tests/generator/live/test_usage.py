import csv
import io

import pytest

from sparkwright.live.usage import Hours, usage_by
from sparkwright.live.usage_report import UsageReport
from sparkwright.text import render
from tests.support.records import NOW, ago, attempt, before, entry, history, job, run_of, schedule, used

KEPT, LISTED, ALSO_KEPT = entry(3), entry(50, backfill=1, start=8), entry(51, backfill=1, start=7)
BACKFILL = {"number": 1, "startTime": ago(9), "endTime": ago(5), "usage": used(5)}
TALLY = {"time": ago(12), "usage": used(100), "requests": {"millicores": 2000}}
# Each with its core-hours in the last 10 hours.
CASES = {
    "every attempt counts": ([job("a", "COMPLETED", attempt(9, 7, "Error"), attempt(5, 4))], 3),
    "what ended before does not": ([job("a", "COMPLETED", attempt(13, 11))], 0),
    "an attempt across the start is shared": ([job("a", "COMPLETED", attempt(13, 9, usage=used(8)))], 2),
    "an attempt of no length": ([job("a", "COMPLETED", attempt(10, 10, usage=used(1)))], 1),
    "unlisted attempts are spread from the job's creation": (
        [job("a", "COMPLETED", attempt(5, 4), earlierUsage=used(95))],
        6,
    ),
    "a live attempt counts what its pods have held since": ([job("a", "RUNNING", tally=TALLY)], 20),
    "a pruned run counts, and one that is kept counts once": (
        [schedule(KEPT, entry(6, took=2), entry(11, took=2)), run_of(KEPT, attempt(3, 2))],
        4,
    ),
    "a run that is run again is read from the job": (
        [schedule(KEPT), run_of(KEPT, attempt(3, 2, "Error"), attempt(2, 0, run=2))],
        3,
    ),
    "a backfill's runs count once, whether listed, kept or only summed": (
        [schedule(LISTED, backfills=[BACKFILL]), run_of(ALSO_KEPT, attempt(7, 6), backfill=1)],
        5,
    ),
    "the rerun of a backfill's run is not in its sum": (
        [schedule(backfills=[BACKFILL]), run_of(ALSO_KEPT, attempt(7, 6, "Error"), attempt(3, 1, run=2), backfill=1)],
        7,
    ),
    "nor is a run that it has yet to count": (
        [schedule(backfills=[BACKFILL | {"activeTicks": [ago(51)]}]), run_of(ALSO_KEPT, attempt(7, 6), backfill=1)],
        6,
    ),
    "nor a run of another backfill": ([schedule(entry(50, backfill=2, start=3), backfills=[BACKFILL])], 6),
}


def report(*objects, by="namespace", prices=None):
    return UsageReport(usage_by(history(*objects), by, before(10), NOW), by, before(10), NOW, prices)


def core_hours(*objects, by):
    return [(*key, group.hours.cores) for key, group in report(*objects, by=by).groups.items()]


def text(of_report):
    return "\n".join(render(line, colour=False) for line in of_report.lines())


@pytest.mark.parametrize(("objects", "expected"), CASES.values(), ids=CASES)
def test_core_hours(objects, expected):
    assert report(*objects).total.hours.cores == pytest.approx(expected)


def test_schedules_of_one_name_stay_apart_and_the_largest_comes_first():
    objects = schedule(entry(5)), schedule(entry(5, took=3), namespace="ads"), job("a", "COMPLETED", attempt(4, 2))
    assert core_hours(*objects, by="schedule") == [("ads", "etl", 3), ("jobs", "", 2), ("jobs", "etl", 1)]


def test_a_label_is_the_jobs_own_or_else_its_pods_and_a_pruned_run_has_its_schedules():
    ran, of_pods = attempt(2, 1), {"labels": {"team": "ml"}}
    objects = [
        job("both", "COMPLETED", ran, metadata={"labels": {"team": "ads"}}, spec=of_pods),
        job("pods", "COMPLETED", ran, spec=of_pods),
        job("neither", "COMPLETED", ran),
        schedule(entry(5, took=4), labels={"team": "ads"}),
        schedule(entry(5, took=2), name="other", spec={"template": of_pods}),
    ]
    assert core_hours(*objects, by="team") == [("ads", 5), ("ml", 3), ("", 1)]


def test_prices_add_a_cost():
    priced = report(job("a", "COMPLETED", attempt(3, 1, usage=used(2) | {"gpuSeconds": 1800})), prices=Hours(1, 0.5, 8))
    assert priced.to_json()["rows"] == [
        {"namespace": "jobs", "coreHours": 2, "gibHours": 8, "gpuHours": 0.5, "cost": 10}
    ]
    assert text(priced).splitlines()[2].split() == ["TOTAL", "2.00", "8.00", "0.50", "10.00"]
    assert "COST" in text(report(prices=Hours()))
    assert "COST" not in text(report())


def test_every_format_says_what_the_records_cover():
    forgetful = schedule(name="redo", backfills=[BACKFILL | {"number": 12}])
    whole = schedule(entry(2), name="whole", recordedAfter=ago(30))
    covered = report(schedule(entry(2), recordedAfter=ago(4)), forgetful, whole, by="schedule")
    data, rows = covered.to_json(), list(csv.DictReader(io.StringIO(covered.to_csv())))
    assert (data["since"], data["until"], data["completeSince"]) == (ago(10), ago(0), ago(4))
    assert [each["schedule"] for each in data["incompleteSchedules"]] == ["redo", "etl"]
    assert {row["schedule"]: row["completeSince"] for row in rows} == {"redo": ago(9), "etl": ago(4), "whole": ago(10)}
    for said in (text(covered), " ".join(data["notes"]), rows[1]["notes"]):
        assert f"schedule/etl in jobs is whole only after {ago(4)}" in said
        assert "Not counted: standalone jobs" in said
        assert "schedule/whole" not in said


def test_jobs_of_an_operator_that_recorded_no_usage_are_said():
    ours = job("ours", "COMPLETED", attempt(3, 2, usage={}))
    brief = job("brief", "COMPLETED", attempt(2 + 1 / 3600, 2, usage={}))
    kubeflows = job("theirs", "COMPLETED", executionAttempts=1, terminationTime=ago(1))
    assert "2 jobs ran under an operator that recorded no usage." in text(report(ours, kubeflows, brief))


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        *((start + "1+1", f"'{start}1+1") for start in ("=", "+", "-", "@", "\t", " =", "\uff1d")),
        ("\r=1", "\\r=1"),
        ('a,"b"\n', 'a,"b"\\n'),
        ("007", "007"),
    ],
)
def test_text_in_csv_stays_text(value, cell):
    table = report(job("a", "COMPLETED", attempt(2, 1), spec={"labels": {"cost": value}}), by="cost").to_csv()
    heading, row = csv.reader(io.StringIO(table), quoting=csv.QUOTE_NONNUMERIC)
    assert (heading[:2], row[:2], len(row)) == (["label", "coreHours"], [cell, 1], len(heading))
