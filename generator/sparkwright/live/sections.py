"""The parts that `status NAME` is laid out in."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from sparkwright.text import BOLD, Line, Styled, Table, between, section
from sparkwright_sidecar.api.base import format_time

ROWS = 20
CELL_LIMIT = 160
INDENT = "  "


def fact_lines(heading: str, facts: Mapping[str, str | None]) -> list[Line]:
    return [Styled(heading, BOLD), *Table(INDENT).lines([[f"{key}:", fact] for key, fact in facts.items() if fact])]


def table(name: str, columns: Sequence[str], rows: Sequence[Sequence[str]], limit: int = ROWS) -> list[Line]:
    more = [f"{INDENT}and {len(rows) - limit} more"] if len(rows) > limit else []
    return section(name, [*Table(INDENT).lines([columns, *rows[:limit]]), *more] if rows else [])


def when(time: datetime | None, now: datetime) -> str:
    return f"{format_time(time)}, {between(time, now)} ago" if time else ""
