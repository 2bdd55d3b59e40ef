"""The result of one check."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from sparkwright.text import GREEN, RED, YELLOW, Line, Styled, Table, counted


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    ERROR = "error"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Check:
    level: Level
    subject: str
    message: str
    advice: str = ""


def check_lines(checks: Sequence[Check]) -> list[Line]:
    rows: list[list[str]] = []
    for check in checks:
        style = {Level.OK: GREEN, Level.ERROR: RED}.get(check.level, YELLOW)
        rows.append([Styled(check.level, style), check.subject, check.message])
        rows += [["", "", f"What to do: {check.advice}"]] if check.advice else []
    return Table().lines(rows)


def tally(checks: Sequence[Check]) -> str:
    counts = Counter(check.level for check in checks)
    unknown = f", {counts[Level.UNKNOWN]} not checked" if counts[Level.UNKNOWN] else ""
    return f"{counted(counts[Level.ERROR], 'error')}, {counted(counts[Level.WARNING], 'warning')}{unknown}"
