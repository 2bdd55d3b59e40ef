"""What a plan from files says of backfills. tests/cluster/commands/test_backfill.py has one with a status."""

import pytest

from tests.support.objects import application
from tests.support.schedules import scheduled

WEEK = {"name": "week", "from": "2027-03-01", "to": "2027-03-07"}


def nightly(*backfills, schedule="30 2 * * *", **spec):
    return scheduled("nightly", "jobs", schedule, **({"backfills": list(backfills)} if backfills else {}), **spec)


EDITS = {
    "added": (nightly(), nightly(WEEK | {"parallel": 3}), ["rerun"], "week starts 7 runs, 3 at a time, unless"),
    "under Forbid": (nightly(), nightly(WEEK | {"parallel": 3}, concurrencyPolicy="Forbid"), ["rerun"], "1 at a time"),
    "only": (nightly(), nightly(WEEK | {"only": "failed"}), ["rerun"], "starts up to 7 runs"),
    "interval": (nightly(schedule="@every 12h"), nightly(WEEK, schedule="@every 12h"), ["rerun"], "about 14 runs"),
    "to come": (nightly(), nightly(WEEK | {"to": "2027-03-28"}), ["rerun"], "leaves out 2 ticks still to come"),
    "suspended": (nightly(suspend=True), nightly(WEEK, suspend=True), ["rerun"], "although the schedule is suspended"),
    "renamed": (nightly(WEEK), nightly(WEEK | {"name": "again"}), ["rerun"], "week is cancelled if"),
    "other dates": (nightly(WEEK), nightly(WEEK | {"to": "2027-03-09"}), ["in-place"], "a name runs once"),
    "corrected": (nightly(WEEK | {"to": "2027-02-07"}), nightly(WEEK), ["rerun"], "week starts 7 runs"),
    "other pace": (nightly(WEEK), nightly(WEEK | {"parallel": 2}), ["in-place"], "keeps its ticks"),
    "cancelled": (nightly(WEEK), nightly(WEEK | {"cancel": True}), ["in-place"], "week is cancelled if"),
    "cancelled at once": (nightly(), nightly(WEEK | {"cancel": True}), ["in-place"], "starts nothing"),
    "removed": (nightly(WEEK), nightly(), ["in-place"], "week is cancelled if"),
    "bad": (nightly(), nightly(WEEK | {"to": "2027-02-01"}), ["in-place", "refused"], "swap the dates"),
    "lateness": (nightly(), nightly(expectedWithinSeconds=60), ["in-place"], "no run starts or stops"),
    "record": (nightly(), nightly(recentRunsLimit=5), ["in-place"], "no run starts or is deleted"),
    "a job's lateness": (
        application("etl", "jobs"),
        application("etl", "jobs", expectedWithinSeconds=60),
        ["in-place"],
        "starts and stops nothing",
    ),
    "created": ([], nightly(WEEK), ["create", "rerun"], "week starts 7 runs"),
    "created, with no failure yet": ([], nightly(WEEK | {"only": "failed"}), ["create"], "no tick is failed"),
}


@pytest.mark.parametrize(("before", "after", "effects", "words"), EDITS.values(), ids=EDITS)
def test_an_edit(here, before, after, effects, words):
    change = here.change(before, after)
    assert [change["effect"], *change["also"]] == effects
    assert words in "\n".join(change["notes"])
    assert here.run("plan", "old", "new", "--now", "2027-03-26", "--fail-on", "rerun").exit_code == ("rerun" in effects)


def test_an_entry_that_stays_is_not_mentioned(here):
    change = here.change(nightly(WEEK), nightly(WEEK, catchUpLimit=2))
    assert (change["effect"], change["notes"]) == ("in-place", [])
