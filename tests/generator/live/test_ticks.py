"""What `run-now --for` takes, and what `backfill` refuses before it looks for a cluster."""

import pytest

from sparkwright.errors import InputError
from sparkwright.live.ticks import instant_meant, read_time
from sparkwright_sidecar.spark.schedule.ticks import read_timetable
from tests.support.command_line import CommandLine
from tests.support.schedules import utc


def meant(text, expression="30 2 * * *"):
    return instant_meant(read_time(text), read_timetable(expression, "Europe/Berlin", utc("2025-01-01T00:00")))


@pytest.mark.parametrize(
    ("text", "instant"),
    [
        ("2025-06-01", "2025-06-01T00:30"),
        ("2025-06-01T02:30", "2025-06-01T00:30"),
        ("2025-06-01 02:30:00", "2025-06-01T00:30"),
        ("2025-06-01t00:30z", "2025-06-01T00:30"),
        ("2025-05-31T20:30-04:00", "2025-06-01T00:30"),
        ("2025-03-30T02:30", "2025-03-30T01:00"),
        ("2025-10-26", "2025-10-26T00:30"),
    ],
)
def test_a_time_is_read_in_the_schedules_zone(text, instant):
    assert meant(text) == utc(instant)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2025-10-26T02:30", "twice; write 2025-10-26T02:30:00+02:00 or 2025-10-26T02:30:00+01:00"),
        ("2025-06-01", "has 24 ticks; name one, or use `backfill`: 2025-06-01T00:30:00+02:00"),
        *((text, "is no time; write") for text in ("", "yesterday", "01/06/2025", "2025-06-31", "0001-01-01T00:00")),
    ],
)
def test_a_time_that_is_not_one_instant_is_refused(text, words):
    with pytest.raises(InputError) as caught:
        meant(text, "30 * * * *")
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", "give both --from and --to"),
        ("--from 2025-06-01 --wait", "give both --from and --to"),
        ("--wait --only failed", "give both --from and --to"),
        ("--from 1.6.2025 --to 2025-06-02", "--from: '1.6.2025' is no date"),
        ("--from 2025-06-01 --to 2025-06-02 --dry-run --wait", "nothing to wait for"),
        ("--from 2025-06-01 --to 2025-06-02 --cancel --parallel 2", "no effect with --cancel"),
        ("--from 2025-06-01 --to 2025-06-02 --timeout 5m", "--timeout limits --wait"),
    ],
)
def test_flags_that_do_not_go_together(tmp_path, flags, words):
    assert words in CommandLine(tmp_path / "no-kubeconfig").error("backfill", "etl", *flags.split())
