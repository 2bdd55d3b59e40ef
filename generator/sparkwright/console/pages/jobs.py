"""Every job, with search and filters."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from datetime import datetime, timedelta
from typing import Any

from flask import Blueprint, render_template, request
from werkzeug.exceptions import BadRequest

from sparkwright.console.pages.label_selector import parse_selector
from sparkwright.console.pages.paging import Page
from sparkwright.console.pages.runs import Run, runs_in
from sparkwright.console.visit import current_visit
from sparkwright.live.standing import STATES
from sparkwright.text import shorten
from sparkwright_sidecar.api.application_status import State
from sparkwright_sidecar.api.kinds import APPLICATION
from sparkwright_sidecar.api.schedule import RunState

pages = Blueprint("jobs", __name__)

_PERIODS = {
    "1h": timedelta(hours=1),
    "6h": timedelta(hours=6),
    "24h": timedelta(hours=24),
    "7d": timedelta(days=7),
    "30d": timedelta(days=30),
}
_ORDERS: dict[str, Callable[[Run, datetime], Any]] = {
    "newest": lambda run, now: now - run.start,
    "oldest": lambda run, _: run.start,
    "longest": lambda run, now: run.start - run.until(now),
    "name": lambda run, _: run.name,
}
_KNOWN_STATES = sorted({*STATES, *map(str.lower, RunState)})
_OFFERED_STATES = sorted({*map(str.lower, State), "new", "waiting", "late", "stuck", "deleted"})
_LONGEST_VALUE = 500


class Filter:
    """What the URL asks for. `state`, `since` and `labels` mean what they do to `sparkwright status`."""

    def __init__(self, now: datetime) -> None:
        self.text, self.cause, self.schedule, self.labels = map(_given, ("q", "cause", "schedule", "labels"))
        self.period, self.sort = _one_of("since", _PERIODS), _one_of("sort", _ORDERS)
        words = (word.strip().lower() for each in request.args.getlist("state") for word in each.split(","))
        self.states = sorted(set(filter(None, words)))
        if unknown := [each for each in self.states if each not in _KNOWN_STATES]:
            raise BadRequest(f"{shorten(unknown[0], 80)!r} is no state. The states are {', '.join(_OFFERED_STATES)}.")
        self._since = now - _PERIODS[self.period] if self.period else None
        self._words, self._selector = self.text.lower().split(), parse_selector(self.labels)

    @property
    def narrows(self) -> bool:
        return any((self.text, self.cause, self.schedule, self.labels, self.period, self.states))

    def admits_in_any_state(self, run: Run) -> bool:
        return (
            run.is_within(self._since)
            and self.cause in ("", run.cause)
            and self.schedule in ("", run.schedule)
            and (not self._words or self._finds(run))
            and (not self._selector or self._selects(run))
        )

    def _selects(self, run: Run) -> bool:
        return run.labels is not None and all(each.admits(run.labels) for each in self._selector)

    def _finds(self, run: Run) -> bool:
        text = f"{run.namespace}/{run.name} {run.schedule} {run.cause} {run.message} {run.spark_id}".lower()
        return all(word in text for word in self._words)


@pages.get("/jobs")
def show() -> str:
    visit = current_visit()
    wanted, history = Filter(visit.now), visit.history()
    runs = runs_in(history)
    in_any_state = list(filter(wanted.admits_in_any_state, runs))
    found = [run for run in in_any_state if not wanted.states or not run.states.isdisjoint(wanted.states)]
    order = _ORDERS[wanted.sort or "newest"]
    found.sort(key=lambda run: (order(run, visit.now), run.name, run.namespace))
    return render_template(
        "jobs.html",
        wanted=wanted,
        page=Page(found),
        jobs={(obj.namespace, obj.name): obj for obj in history.objects if obj.kind is APPLICATION},
        has_jobs=bool(runs),
        counts=Counter(state for run in in_any_state for state in run.states),
        total=len(in_any_state),
        states=_OFFERED_STATES,
        causes=sorted({run.cause for run in runs} - {""}),
        schedules=sorted({run.schedule for run in runs} - {""}),
        periods=list(_PERIODS),
        orders=list(_ORDERS),
        notes=[*history.unread, *_about_labels(wanted, runs)],
    )


def _given(key: str) -> str:
    value, *others = request.args.getlist(key) or [""]
    if others or len(value) > _LONGEST_VALUE:
        raise BadRequest(f"`{key}` takes one value, of at most {_LONGEST_VALUE} characters.")
    return value.strip()


def _one_of(key: str, choices: Collection[str]) -> str:
    if (value := _given(key)) and value not in choices:
        raise BadRequest(f"`{key}` is one of {', '.join(choices)}.")
    return value


def _about_labels(wanted: Filter, runs: Sequence[Run]) -> list[str]:
    is_partial = wanted.labels and any(run.is_pruned for run in runs)
    return ["Pruned runs are left out, since their labels are not known."] if is_partial else []
