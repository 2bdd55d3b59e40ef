"""Rerun, run now, suspend and resume. Each asks on a page of its own, and then writes as its command does."""

from contextlib import suppress

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest, NotFound

from sparkwright.console import questions
from sparkwright.console.confirming import Outdated, may_steer, require_as_seen, require_right
from sparkwright.console.outcome import Outcome, back_to, shown_outcome
from sparkwright.console.visit import Visit, current_visit
from sparkwright.errors import InputError
from sparkwright.live import requests
from sparkwright.live.client import ApiError
from sparkwright.live.kueue import workload_to_steer
from sparkwright.live.objects import WORDS, title
from sparkwright.live.runs import latest_run
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import APPLICATION, CLUSTER, CONNECT, SCHEDULE
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import ScheduleView

pages = Blueprint("actions", __name__)
pages.add_app_template_global(shown_outcome)

_LABELS = {"rerun": "Rerun", "run-now": "Run now", "suspend": "Suspend", "resume": "Resume"}
_SUSPENSION = ("suspend", "resume")
_VERBS = {
    APPLICATION: ("rerun", *_SUSPENSION),
    SCHEDULE: ("run-now", *_SUSPENSION),
    CLUSTER: _SUSPENSION,
    CONNECT: _SUSPENSION,
}
_KINDS = {WORDS[kind]: kind for kind in _VERBS}
_ROUTE = "/actions/<word>/<namespace>/<name>/<verb>"


@pages.app_template_global()
def offered_actions(obj: AnyView) -> dict[str, str]:
    """The URL of each question, by its label: those that make sense now, and that this user may confirm."""
    visit, offered = current_visit(), {}
    for verb in _VERBS.get(obj.kind, ()):
        with suppress(InputError, ApiError):
            workload = _workload(visit, obj, verb)
            questions.require_sense(verb, obj, workload)
            if may_steer(visit, obj, workload):
                place = {"word": WORDS[obj.kind], "namespace": obj.namespace, "name": obj.name}
                offered[_LABELS[verb]] = url_for("actions.ask", verb=verb, **place)  # type: ignore[arg-type]
    return offered


@pages.get(_ROUTE)
def ask(word: str, namespace: str, name: str, verb: str) -> str:
    """Never live: the form must stay that of the words which the user has read."""
    visit = current_visit()
    obj, workload = _read(visit, word, namespace, name, verb)
    questions.require_sense(verb, obj, workload)
    question, command = _question(visit, obj, verb, workload), f"sparkwright {verb} {title(obj)} -n {namespace}"
    return render_template("action.html", obj=obj, word=word, label=_LABELS[verb], question=question, command=command)


@pages.post(_ROUTE)
def confirm(word: str, namespace: str, name: str, verb: str) -> ResponseReturnValue:
    visit = current_visit()

    def attempt() -> ResponseReturnValue:
        obj, workload = _read(visit, word, namespace, name, verb)
        return back_to(obj, _carry_out(visit, obj, verb, workload))

    return requests.despite_conflicts(attempt)


@pages.app_errorhandler(Outdated)
def outdated(error: Outdated) -> ResponseReturnValue:
    summary = f"This request did nothing, since {title(error.obj)} has changed since you were asked."
    note = "An earlier click of yours, or someone else, may have done it already. Look before you ask again."
    return back_to(error.obj, Outcome(summary, [note], "warn"))


def _read(visit: Visit, word: str, namespace: str, name: str, verb: str) -> tuple[AnyView, Json | None]:
    if word not in _KINDS or verb not in _VERBS[_KINDS[word]]:
        raise NotFound("There is no such action.")
    obj = visit.get(_KINDS[word], namespace, name)
    workload = _workload(visit, obj, verb)
    require_right(visit, obj, workload)
    return obj, workload


def _workload(visit: Visit, obj: AnyView, verb: str) -> Json | None:
    return workload_to_steer(visit.client, obj) if verb in _SUSPENSION else None


def _question(visit: Visit, obj: AnyView, verb: str, workload: Json | None) -> questions.Question:
    if verb in _SUSPENSION:
        return questions.of_suspension(obj, verb == "suspend", workload)
    if isinstance(obj, ScheduleView):
        return questions.of_run_now(obj)
    return questions.of_rerun(visit.client, ApplicationView(obj.obj))


def _carry_out(visit: Visit, obj: AnyView, verb: str, workload: Json | None) -> Outcome:
    """Each write is conditional on the version that was checked, so of two confirmations at once one finds a change."""

    def check(live: AnyView) -> None:
        require_as_seen(live, _question(visit, live, verb, workload).seen)
        questions.require_sense(verb, live, workload)

    if verb == "rerun":
        if (spec := request.form.get("spec", "template")) not in ("template", "keep"):
            raise BadRequest("The field `spec` is either `template` or `keep`.")
        app, notes = requests.rerun(visit.client, obj, keep_spec=spec == "keep", check=check)
        return Outcome(f"{title(app)}: run {latest_run(app).number} requested", notes)
    check(obj)
    if verb == "run-now":
        requests.run_now(visit.client, obj, if_unchanged=True)
        return Outcome(f"{title(obj)}: extra run requested")
    suspended = verb == "suspend"
    requests.set_suspended(visit.client, obj, suspended, workload, if_unchanged=True)
    summary = f"{title(obj)} {requests.suspension_in_words(obj, suspended, workload)}"
    undone = _question(visit, obj, verb, workload).undone
    return Outcome(summary, [undone], "warn") if undone else Outcome(summary)
