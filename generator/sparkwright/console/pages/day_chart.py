"""The runs that ended in a period, by hour and result."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from sparkwright.console.pages.runs import Run
from sparkwright_sidecar.api.schedule import RunState

_HOUR = timedelta(hours=1)
_RESULTS: dict[str, str] = {RunState.FAILED: "failed", RunState.COMPLETED: "completed"}
_OTHER = "deleted or lost"


class DayChart:
    tones = (("failed", "bad"), (_OTHER, "quiet"), ("completed", "good"))
    """From the axis up, so that failures are the easiest to compare."""

    def __init__(self, runs: Iterable[Run], since: datetime, now: datetime) -> None:
        first = since.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
        counts: list[Counter[str]] = [Counter() for _ in range((now - first) // _HOUR + 1)]
        for run in runs:
            if run.end and run.end >= since:
                # The cluster's clock may be ahead of ours.
                counts[(min(run.end, now) - first) // _HOUR][_RESULTS.get(run.state, _OTHER)] += 1
        self.hours = {first + _HOUR * index: each for index, each in enumerate(counts)}
        self.totals: Counter[str] = sum(counts, Counter())
        self.top = _round_up(max(each.total() for each in counts))


def _round_up(count: int) -> int:
    """To a round number whose half is whole."""
    unit = int(10 ** max(len(str(count)) - 2, 0))
    return next(step * unit for step in (2, 4, 6, 8, 10, 12, 16, 20, 30, 40, 50, 60, 80, 100) if step * unit >= count)
