"""Backfill: the dry run as a question, its confirmation, and cancelling. One tick by itself is `run-now --for`."""

import shlex
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from sparkwright.console.confirming import fingerprint, may_steer, require_as_seen, require_right
from sparkwright.console.outcome import Outcome, back_to
from sparkwright.console.questions import Question
from sparkwright.console.visit import Visit, current_visit
from sparkwright.errors import InputError
from sparkwright.live import backfill_report as report
from sparkwright.live import backfills
from sparkwright.live.following import wait_for_others
from sparkwright.live.objects import title
from sparkwright.live.requests import require_valid
from sparkwright.live.ticks import live_ticks, timetable_of
from sparkwright.text import counted, shorten
from sparkwright_sidecar.api.backfill import MOST_PARALLEL, Backfill
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import SCHEDULE
from sparkwright_sidecar.api.labels import BACKFILL_REQUEST
from sparkwright_sidecar.api.schedule import ONE_AT_A_TIME
from sparkwright_sidecar.edits.backfills import Refused, require_finite_runs
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import ScheduleView

pages = Blueprint("backfill", __name__, url_prefix="/schedules/<namespace>/<name>")
pages.add_app_template_global(MOST_PARALLEL, "MOST_PARALLEL")  # type: ignore[arg-type]

_FIELDS = ("from", "to", "only", "parallel", "tick")
_LONGEST_TICK = 40


class Rehearsal(NamedTuple):
    ticks: list[Json]
    runs: int
    question: Question


def why_no_backfill(visit: Visit, schedule: ScheduleView) -> str:
    """Empty if this user can ask for one now."""
    if not may_steer(visit, schedule):
        return "You may not start a backfill of this schedule."
    try:
        require_valid(schedule)
        require_finite_runs(schedule.spec)
        timetable_of(schedule)
    except (InputError, Refused) as refusal:
        return f"No backfill can start: {refusal}"
    return ""


def typed_fields(source: Mapping[str, str]) -> dict[str, str]:
    return {field: source.get(field, "").strip() for field in _FIELDS}


@pages.get("/backfill")
def ask(namespace: str, name: str) -> ResponseReturnValue:
    visit, typed = current_visit(), typed_fields(request.args)
    schedule = _read(visit, namespace, name)
    if not any(typed.values()):
        return _page(schedule, typed)
    try:
        backfill = _backfill_of(typed)
        rehearsal = _rehearse(visit, schedule, backfill)
    except (Refused, InputError) as refusal:
        return _page(schedule, typed, refusal=refusal), 400
    return _page(schedule, typed, rehearsal=rehearsal, command=_command(schedule, backfill))


@pages.post("/backfill")
def confirm(namespace: str, name: str) -> ResponseReturnValue:
    visit, typed = current_visit(), typed_fields(request.form)
    schedule = _read(visit, namespace, name)

    def check(live: AnyView) -> None:
        rehearsal = _rehearse(visit, ScheduleView(live.obj), backfill)
        require_as_seen(live, rehearsal.question.seen)
        if not rehearsal.runs:
            raise InputError("No tick of these would get a run, so nothing was started.")

    try:
        backfill = _backfill_of(typed)
        schedule, started, _ = backfills.ask(visit.client, schedule, backfill, _ignore, check)
    except (Refused, InputError) as refusal:
        return _page(schedule, typed, refusal=refusal), 400
    (entry,) = (each for each in schedule.status.backfills if each.name == started)
    notes = report.caveats(schedule, backfill)
    if entry.skipped:
        notes.append(f"It skips {counted(entry.skipped, 'tick')} with a live run.")
    summary = f"{title(schedule)}: backfill {started} started, with {counted(entry.total, 'tick')}"
    return back_to(schedule, Outcome(summary, notes))


@pages.route("/backfills/<backfill>/cancel", methods=["GET", "POST"])
def cancel(namespace: str, name: str, backfill: str) -> ResponseReturnValue:
    visit = current_visit()
    schedule = _read(visit, namespace, name)
    entry = backfills.entry_of(schedule, backfill)
    # To cancel stops no driver and starts none, so progress since the question does not outdate it.
    seen = fingerprint(schedule, "cancel", entry and [entry.number, bool(entry.pending_ticks)])
    if request.method == "POST":
        require_as_seen(schedule, seen)
    if not (entry and entry.pending_ticks):
        raise InputError(f"{title(schedule)} has no backfill of that name with ticks still to start.")
    if request.method != "POST":
        effects = [
            f"The backfill of {entry.request} starts no more runs. It has {report.counts([entry])}.",
            "Its live runs go on.",
        ]
        return render_template(
            "action.html",
            obj=schedule,
            word="schedule",
            label="Cancel the backfill",
            heading=f"Cancel a backfill of {name}?",
            question=Question(seen, effects),
            command=report.command_to_cancel(schedule, entry),
        )
    schedule = backfills.cancel(visit.client, schedule, [backfill], _ignore)
    if backfills.still_starting(schedule, [backfill]):
        why = "The schedule is invalid" if schedule.stalled else "No operator has answered yet"
        return back_to(schedule, Outcome(f"{why}; the request to cancel stands.", tone="warn"))
    counts = report.counts([backfills.entry_of(schedule, backfill) or entry])
    return back_to(schedule, Outcome(f"{title(schedule)}: backfill {backfill} cancelled: {counts}"))


def _read(visit: Visit, namespace: str, name: str) -> ScheduleView:
    schedule = ScheduleView(visit.get(SCHEDULE, namespace, name).obj)
    require_right(visit, schedule)
    return schedule


def _ignore(note: object) -> None:
    """A command tells of a lost connection while it waits. A page has only its result."""


def _page(schedule: ScheduleView, typed: dict[str, str], **more: object) -> str:
    shown = {"refusal": None, "rehearsal": None} | more
    return render_template("backfill.html", schedule=schedule, typed=typed, **shown)


def _backfill_of(typed: dict[str, str]) -> Backfill:
    """Raises Refused."""
    if tick := typed["tick"]:
        if len(tick) > _LONGEST_TICK or any(typed[field] for field in _FIELDS if field != "tick"):
            raise Refused("tick", "ask either for one tick, such as 2026-06-01T07:00:00+02:00, or for dates")
        return Backfill(tick=tick)
    dates = {field: _date(field, typed[field]) for field in ("from", "to")}
    if typed["only"] not in ("", "missing", "failed"):
        raise Refused("only", "choose every tick, the missing ones or the failed ones")
    if (parallel := typed["parallel"] or "1") not in map(str, range(1, MOST_PARALLEL + 1)):
        raise Refused("parallel", f"give a whole number from 1 to {MOST_PARALLEL}")
    return Backfill.model_validate(dates | {"only": typed["only"] or None, "parallel": int(parallel)})


def _date(field: str, text: str) -> str:
    with suppress(ValueError):
        return date.fromisoformat(text).isoformat()
    fault = f"{shorten(text, 20)!r} is no date" if text else "give both dates, which may be the same"
    raise Refused(field, f"{fault}; write one as 2026-06-01")


def _rehearse(visit: Visit, schedule: ScheduleView, backfill: Backfill) -> Rehearsal:
    chosen = backfills.ticks_to_run(schedule, backfill)
    ticks = report.rehearsal(schedule, backfill, chosen, live_ticks(visit.client, schedule))
    runs = [each for each in ticks if each["action"] == "run"]
    if same := backfills.same_as(schedule, backfill):
        runs, effects = [], [f"Backfill {same} is running for these ticks already."]
    else:
        effects = [*(_effects(schedule, backfill, len(runs)) if runs else ()), *report.caveats(schedule, backfill)]
    again = sum(each["record"] == "COMPLETED" for each in runs)
    stops = [f"It runs {counted(again, 'tick')} again that had completed."] if again else []
    # Each request leaves an annotation, and then a higher number. So a form is spent even once its backfill has ended.
    asked = sorted(key for key in schedule.annotations if key.startswith(BACKFILL_REQUEST))
    number = max((each.number for each in schedule.status.backfills), default=0)
    seen = fingerprint(schedule, backfill.model_dump(), runs, asked, number)
    return Rehearsal(ticks, len(runs), Question(seen, effects, stops))


def _effects(schedule: ScheduleView, backfill: Backfill, runs: int) -> list[str]:
    policy = schedule.spec.get("concurrencyPolicy") or "Allow"
    pace = "one at a time" if policy in ONE_AT_A_TIME or backfill.parallel == 1 else f"{backfill.parallel} at a time"
    order = f", oldest first and {pace}" if runs > 1 else ""
    return [
        f"It starts {counted(runs, 'run')} from the current template{order} (concurrencyPolicy: {policy}).",
        *([f"{wait}."] if (wait := wait_for_others(schedule)) else []),
    ]


def _command(schedule: ScheduleView, backfill: Backfill) -> str:
    target = f"{schedule.name} -n {schedule.namespace}"
    if backfill.tick:
        return f"sparkwright run-now {target} --for {shlex.quote(backfill.tick)}"
    only = f" --only {backfill.only}" if backfill.only else ""
    pace = f" --parallel {backfill.parallel}" if backfill.parallel > 1 else ""
    return f"sparkwright backfill {target} --from {backfill.from_} --to {backfill.to}{only}{pace}"
