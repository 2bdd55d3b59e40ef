"""What `usage` prints: a table, data or CSV. Each says what its figures cover."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from sparkwright.live.usage import BY_NAMESPACE, BY_SCHEDULE, Gap, Group, Hours, Key
from sparkwright.text import BOLD, Line, Styled, Table, counted, escaped
from sparkwright_sidecar.api.base import Json, format_time

_NOT_COUNTED = "Not counted: standalone jobs and schedules that have been deleted; any cluster or Connect server."
_KEYS = {BY_NAMESPACE: ("namespace",), BY_SCHEDULE: ("namespace", "schedule")}
_FIGURES = ("coreHours", "gibHours", "gpuHours")
_DIGITS = 6
_GAPS_SHOWN = 20
# The last four are the full-width forms, which some spreadsheets take for the same.
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


@dataclass(frozen=True)
class UsageReport:
    groups: dict[Key, Group]
    by: str
    since: datetime
    until: datetime
    prices: Hours | None
    remarks: Sequence[str] = ()
    """What holds for every group."""

    @property
    def total(self) -> Group:
        total = Group()
        for group in self.groups.values():
            total.hours = total.hours.plus(group.hours)
            total.gaps += group.gaps
            total.unrecorded += group.unrecorded
        return total

    def lines(self) -> list[Line]:
        keys = [key.upper() for key in _KEYS.get(self.by, (self.by,))]
        rows = [[*keys, "CORE-HOURS", "GIB-HOURS", "GPU-HOURS", *(["COST"] if self.prices else [])]]
        rows += [[*(each or "<none>" for each in key), *self._cells(group)] for key, group in self.groups.items()]
        rows.append([Styled("TOTAL", BOLD), *[""] * (len(keys) - 1), *self._cells(self.total)])
        return [*Table().lines(rows), "", *self.coverage()]

    def coverage(self) -> list[str]:
        period = f"Requested from {format_time(self.since)} to {format_time(self.until)}."
        return [period, *self._notes(self.total, _GAPS_SHOWN)]

    def to_json(self) -> Json:
        total = self.total
        gaps = [
            {"namespace": schedule.namespace, "schedule": schedule.name, "completeSince": format_time(until)}
            for schedule, until in total.gaps
        ]
        return {
            "by": self.by,
            **self._period(total),
            "rows": [self._row(key, group) for key, group in self.groups.items()],
            "total": self._figures(total),
            "incompleteSchedules": gaps,
            "notes": list(self._notes(total)),
        }

    def to_csv(self) -> str:
        """One plain table: the period and the notes are columns, and there is no row of totals to sum twice."""
        columns = [*self._keys, *self._figures(Group()), *self._period(Group()), "notes"]
        text = io.StringIO()
        writer = csv.DictWriter(text, columns, quoting=csv.QUOTE_NONNUMERIC)
        writer.writeheader()
        for key, group in self.groups.items():
            row = self._row(key, group) | self._period(group) | {"notes": " ".join(self._notes(group))}
            writer.writerow({name: _as_text(cell) if isinstance(cell, str) else cell for name, cell in row.items()})
        return text.getvalue()

    @property
    def _keys(self) -> Sequence[str]:
        # Not the label's own key, which may be `cost` or `notes`.
        return _KEYS.get(self.by, ("label",))

    def _row(self, key: Key, group: Group) -> Json:
        return dict(zip(self._keys, key, strict=True)) | self._figures(group)

    def _figures(self, group: Group) -> dict[str, float]:
        figures = dict(zip(_FIGURES, group.hours, strict=True)) | ({"cost": self._cost(group)} if self.prices else {})
        return {name: round(float(figure), _DIGITS) for name, figure in figures.items()}

    def _cells(self, group: Group) -> list[str]:
        return [*group.hours.cells(), *([f"{self._cost(group):.2f}"] if self.prices else [])]

    def _cost(self, group: Group) -> float:
        return sum(hours * price for hours, price in zip(group.hours, self.prices or Hours(), strict=True))

    def _period(self, group: Group) -> dict[str, str]:
        complete = max((gap.until for gap in group.gaps), default=self.since)
        times = {"since": self.since, "until": self.until, "completeSince": complete}
        return {name: format_time(time) for name, time in times.items()}

    def _notes(self, group: Group, most_gaps: int | None = None) -> Iterator[str]:
        yield from map(_gap_note, group.gaps[:most_gaps])
        if most_gaps and len(group.gaps) > most_gaps:
            yield f"The same holds for {counted(len(group.gaps) - most_gaps, 'more schedule')}; -o json names all."
        if group.unrecorded:
            yield f"{counted(group.unrecorded, 'job')} ran under an operator that recorded no usage."
        yield from self.remarks
        yield _NOT_COUNTED


def _gap_note(gap: Gap) -> str:
    schedule = f"schedule/{gap.schedule.name} in {gap.schedule.namespace}"
    return f"The record of {schedule} is whole only after {format_time(gap.until)}."


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from taking the cell for a formula."""
    cell = escaped(cell)
    return f"'{cell}" if cell.startswith("\t") or cell.lstrip().startswith(_FORMULA_STARTS) else cell
