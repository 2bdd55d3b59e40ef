"""The repair that is offered must be one that the operator would take."""

import pytest

from sparkwright.live.backfill_report import failure_lines
from sparkwright_sidecar.views.kinds import ScheduleView
from tests.support.schedules import scheduled

TICK, DATES = "2025-06-02T05:00:00Z", "2025-06-01 to 2025-06-20"
TIMING = {"schedule": "0 7 * * *", "timeZone": "Europe/Berlin", "since": "2025-01-01T00:00:00Z"}
RECORDED = {"recentRuns": [{"tick": TICK, "state": "FAILED", "trigger": "backfill"}]}
CUT = {"recordedAfter": "2025-12-01T06:00:00Z"}
ONE_TICK = "run-now etl -n jobs --for 2025-06-02T07:00:00+02:00"


@pytest.mark.parametrize(
    ("record", "asked", "failed", "command"),
    [
        (RECORDED, f"{DATES}, only missing", 1, "backfill etl -n jobs --from 2025-06-01 --to 2025-06-20 --only failed"),
        (RECORDED, TICK, 1, ONE_TICK),
        (CUT, DATES, 1, ONE_TICK),
        (CUT, DATES, 12, "backfill etl -n jobs --from 2025-06-01 --to 2025-06-20"),
    ],
    ids=["on record", "one tick", "before the record", "more than are listed"],
)
def test_the_repair_fits_what_is_known(record, asked, failed, command):
    entry = {"request": asked, "failed": failed, "failures": [{"tick": TICK, "name": "etl-1", "cause": "OOMKilled"}]}
    obj = scheduled("etl", "jobs", "0 7 * * *", metadata={"uid": "uid", "generation": 1})
    schedule = ScheduleView(obj | {"status": {"timing": TIMING, "backfills": [entry], **record}})
    assert failure_lines(schedule, *schedule.status.backfills)[-1] == f"  sparkwright {command}"
