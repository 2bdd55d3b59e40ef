"""Text for a terminal. What a file or a cluster says is shown, never obeyed: only `render` adds control codes."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Self

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
# C0 but the tab, DEL, C1, what breaks a line or reverses its direction, and the stray bytes of a file's name.
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_UNITS = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))
_GAP = "   "

BOLD, RED, GREEN, YELLOW = "1", "31", "32", "33"


class Styled(str):
    """Text with a colour, for where there is a terminal."""

    style: str

    def __new__(cls, text: str, style: str) -> Self:
        styled = super().__new__(cls, text)
        styled.style = style
        return styled


Line = str | Sequence[str]


def escaped(text: str) -> str:
    """One line, with control characters spelt out."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def harmless(text: str) -> str:
    """`escaped`, with colour codes dropped: logs are full of them."""
    return escaped(_COLOUR_CODE.sub("", text))


def render(line: Line, *, colour: bool) -> str:
    return "".join(
        f"\x1b[{part.style}m{harmless(part)}\x1b[0m"
        if colour and isinstance(part, Styled) and part.style
        else harmless(part)
        for part in ([line] if isinstance(line, str) else line)
    )


def cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 3]}..."


def shorten(text: str, limit: int) -> str:
    return cut(" ".join(text.split()), limit)


def some(names: Iterable[str], limit: int = 5) -> str:
    listed = list(names)
    return ", ".join(listed[:limit]) + (f" and {len(listed) - limit} more" if len(listed) > limit else "")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def between(start: datetime | None, end: datetime | None) -> str:
    """The two largest units of the time, as in 3h20m."""
    if not (start and end):
        return ""
    seconds = max(int((end - start).total_seconds()), 0)
    parts: list[str] = []
    for unit, size in _UNITS:
        count, seconds = divmod(seconds, size)
        if count or parts:
            parts.append(f"{count}{unit}" if count else "")
    return "".join(parts[:2]) or "0s"


class Table:
    """Columns that only ever widen, so that rows printed later line up with earlier ones."""

    def __init__(self, indent: str = "") -> None:
        self._indent = indent
        self._widths: dict[int, int] = {}

    def lines(self, rows: Sequence[Sequence[str]]) -> list[Line]:
        for row in rows:
            for column, cell in enumerate(row):
                self._widths[column] = max(self._widths.get(column, 0), len(harmless(cell)))
        return [self._line(row) for row in rows]

    def _line(self, row: Sequence[str]) -> Line:
        parts = [self._indent]
        for column, cell in enumerate(row):
            parts += [cell, " " * (self._widths[column] - len(harmless(cell))) + _GAP]
        while parts and not parts[-1].strip():
            parts.pop()
        return parts


def section(title: str, lines: Sequence[Line]) -> list[Line]:
    return ["", Styled(title, BOLD), *lines] if lines else []
