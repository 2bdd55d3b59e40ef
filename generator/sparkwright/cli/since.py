"""--since, for the commands that look back."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import click

from sparkwright.cli.cluster_options import Command
from sparkwright.errors import InputError
from sparkwright_sidecar.api.base import format_time

_UNITS = ("weeks", "days", "hours", "minutes", "seconds")
_DURATION = re.compile("".join(rf"(?:(?P<{unit}>[0-9]{{1,9}}){unit[0]})?" for unit in _UNITS))
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def parse_since(text: str, now: datetime) -> datetime:
    """A date or a time with no offset is in UTC, as every time that the commands print."""
    start = None
    with suppress(ValueError, OverflowError):
        if text and (found := _DURATION.fullmatch(text)):
            start = now - timedelta(**{unit: int(count) for unit, count in found.groupdict("0").items()})
        else:
            start = datetime.fromisoformat(text)
            start = start if start.tzinfo else start.replace(tzinfo=UTC)
    if start is None or start < _EPOCH:
        forms = "90m, 12h, 7d, 2w, 2027-03-27 or 2027-03-27T06:00+01:00"
        raise InputError(f"--since: {text!r} is neither a duration nor a time after 1970; write it as {forms}")
    if start >= now:
        raise InputError(f"--since: {text!r} is not in the past; it is now {format_time(now)}")
    return start.replace(microsecond=0)


def since_option(meaning: str, default: str | None = None) -> Callable[[Command], Command]:
    def read(ctx: click.Context, param: click.Parameter, text: str | None) -> datetime | None:
        return None if text is None or ctx.resilient_parsing else parse_since(text, datetime.now(UTC))

    words = f"{meaning}: 90m, 12h, 7d, 2w, a date or a time.{f' Default: {default}.' if default else ''}"
    return click.option("--since", metavar="TIME", default=default, callback=read, help=words)
