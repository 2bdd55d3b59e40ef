"""What needs someone now."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from flask import Blueprint, render_template, request
from werkzeug.exceptions import BadRequest

from sparkwright.console.pages.day_chart import DayChart
from sparkwright.console.pages.operator_health import health_of
from sparkwright.console.pages.paging import Page
from sparkwright.console.pages.runs import Run, runs_in
from sparkwright.console.visit import current_visit
from sparkwright.live.why.digest import Digest
from sparkwright.live.why.incidents import Incident
from sparkwright_sidecar.api.kinds import APPLICATION

pages = Blueprint("overview", __name__)

_PERIOD = timedelta(hours=24)
_TONES = {"failed": "bad", "stuck": "warn", "late": "warn", "running": "busy", "completed": "good"}


class Tile(NamedTuple):
    state: str
    tone: str
    jobs: int
    """As many as the list has, in that state and period."""
    made_good: int
    others: int
    """Schedules and servers with that problem, which the list does not have."""


@pages.get("/")
def show() -> str:
    visit = current_visit()
    history, since = visit.history(), visit.now - _PERIOD
    digest, runs = Digest.of(history, since, visit.now), runs_in(history)
    recent = [run for run in runs if run.is_within(since)]
    incidents = [each for group in digest.groups for each in group.incidents]
    return render_template(
        "overview.html",
        is_empty=not history.objects,
        digest=digest,
        open_groups=digest.only(made_good=False),
        made_good=digest.only(made_good=True),
        tiles=[_tile(state, recent, incidents) for state in _TONES],
        chart=DayChart(runs, since, visit.now),
        health=health_of(visit, history, digest),
        last_start=max((run.start for run in runs if run.spark_id), default=None),
    )


@pages.get("/causes")
def cause() -> str:
    """All of a group, of which the overview shows the first few."""
    if not (reason := request.args.get("reason")):
        raise BadRequest("Give a `reason`, such as OOMKilled.")
    visit = current_visit()
    digest = Digest.of(visit.history(), visit.now - _PERIOD, visit.now)
    group = next((each for each in digest.groups if each.cause.reason == reason), None)
    page = Page(group.incidents if group else [])
    return render_template("cause.html", reason=reason, group=group, page=page, notes=digest.unread)


def _tile(state: str, runs: Sequence[Run], incidents: Sequence[Incident]) -> Tile:
    jobs = {(run.namespace, run.name) for run in runs if state in run.states}
    alike = [each for each in incidents if each.problem == state]
    made_good = sum(bool(each.repair) and (each.namespace, each.name) in jobs for each in alike)
    others = sum(each.kind is not APPLICATION for each in alike)
    return Tile(state, _TONES[state] if len(jobs) > made_good else "", len(jobs), made_good, others)
