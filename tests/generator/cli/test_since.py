import pytest

from sparkwright.cli.since import parse_since
from sparkwright.errors import InputError
from tests.support.schedules import utc

NOW = utc("2027-03-15T12:00")
GOOD = {
    "90m": "2027-03-15T10:30",
    "12h": "2027-03-15T00:00",
    "7d": "2027-03-08T12:00",
    "2w": "2027-03-01T12:00",
    "1d12h30s": "2027-03-13T23:59:30",
    "2027-03-01": "2027-03-01T00:00",
    "2027-03-01 06:30": "2027-03-01T06:30",
    "2027-03-01T06:30:00+02:00": "2027-03-01T04:30",
}


@pytest.mark.parametrize(("text", "start"), GOOD.items())
def test_a_duration_a_date_or_a_time(text, start):
    assert parse_since(text, NOW) == utc(start)


@pytest.mark.parametrize("text", ["", "7", "-1h", "1.5h", "1M", "h", "1h2d", "999999999w", "2027-02-30", "0001-01-01"])
def test_anything_else_is_refused_with_examples(text):
    with pytest.raises(InputError, match=r"--since: .* write it as 90m, 12h"):
        parse_since(text, NOW)


@pytest.mark.parametrize("text", ["0h", "2027-03-16", "9999-12-31T23:59-12:00"])
def test_a_period_must_have_begun(text):
    with pytest.raises(InputError, match="is not in the past"):
        parse_since(text, NOW)
