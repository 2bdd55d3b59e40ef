"""The ticks of a schedule, as instants in UTC."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from croniter import croniter

from sparkwright_sidecar.spark.schedule.grammar import Cron, Every, parse_expression
from sparkwright_sidecar.spark.schedule.zones import end_of_gap, find_zone, instants_of, walls_of

SECOND = timedelta(seconds=1)
# Counting a year of missed minutes one by one would hold up every other schedule.
COUNT_LIMIT = 100

_MINUTE = timedelta(minutes=1)


@dataclass(frozen=True)
class Timetable:
    """`since` is where an interval counts from; a cron expression has no use for it."""

    rule: Cron | Every
    zone: ZoneInfo
    since: datetime

    def after(self, instant: datetime) -> datetime:
        if isinstance(self.rule, Every):
            return self._at_or_before(instant) + self.rule.period
        return _search(self.rule, self.zone, instant.replace(second=0, microsecond=0), forward=True)

    def upcoming(self, instant: datetime) -> Iterator[datetime]:
        while True:
            instant = self.after(instant)
            yield instant

    def latest(self, count: int, *, after: datetime, through: datetime) -> list[datetime]:
        """Up to `count` of the last ticks in that span, oldest first."""
        ticks: list[datetime] = []
        first = self.after(after)
        while len(ticks) < count and first <= through:
            ticks.append(self._at_or_before(through))
            through = ticks[-1] - SECOND
        return ticks[::-1]

    def count(self, *, after: datetime, through: datetime) -> int:
        """The ticks in that span, counted no further than COUNT_LIMIT."""
        return sum(1 for _ in takewhile(through.__ge__, islice(self.upcoming(after), COUNT_LIMIT)))

    def has_ticks_of(self, other: "Timetable") -> bool:
        return self.rule == other.rule and (isinstance(self.rule, Every) or self.zone.key == other.zone.key)

    def _at_or_before(self, instant: datetime) -> datetime:
        if isinstance(self.rule, Every):
            return instant - (instant - self.since) % self.rule.period
        return _search(self.rule, self.zone, instant.replace(second=0, microsecond=0), forward=False)


# Every reconcile of a schedule asks the same few questions, and schedules that are due together ask the same ones.
@functools.lru_cache(maxsize=16384)
def _search(cron: Cron, zone: ZoneInfo, minute: datetime, *, forward: bool) -> datetime:
    """The first tick after `minute`, or the last one at or before it."""
    found = []
    for pattern in cron.patterns:
        for wall in walls_of(minute, zone):
            # croniter gets naive times: its own handling of daylight saving fires twice in a fold.
            walk = croniter(pattern, wall if forward else wall + _MINUTE)
            ticks: list[datetime] = []
            while not ticks:
                match = walk.get_next(datetime) if forward else walk.get_prev(datetime)
                ticks = [tick for tick in _ticks_at(match, cron, zone) if (tick > minute) == forward]
            found += ticks
    return min(found) if forward else max(found)


def _ticks_at(wall: datetime, cron: Cron, zone: ZoneInfo) -> list[datetime]:
    """A schedule for every hour keeps its rhythm when the clocks change. Any other fires each of its times once."""
    instants = instants_of(wall, zone)
    return instants if cron.every_hour else instants[:1] or [end_of_gap(wall, zone)]


@functools.lru_cache(maxsize=4096)
def read_timetable(expression: str, zone_name: str, since: datetime) -> Timetable:
    """Raises InvalidSchedule. `expression` is a schedule without its zone prefix."""
    return Timetable(parse_expression(expression), find_zone(zone_name), since)
