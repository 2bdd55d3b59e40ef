"""A job's log: the part of its page that the script asks for again and again, and the plain text."""

import re
from typing import NamedTuple

from flask import Blueprint, Response, render_template, request, url_for
from werkzeug.exceptions import BadRequest

from sparkwright.console.visit import NODE_SECONDS, current_visit
from sparkwright.live.feed import LogLine
from sparkwright.live.log_polling import Cursor, Excerpt, Limits, LogState, read_on
from sparkwright.text import harmless
from sparkwright_sidecar.api.kinds import APPLICATION
from sparkwright_sidecar.views.application import ApplicationView

pages = Blueprint("log", __name__)

_POLLED = Limits(lines=2000, characters=500_000, width=4000, patience=5)
_PLAIN = Limits(lines=20_000, characters=8_000_000, width=64_000, patience=15)
_EXECUTOR = re.compile(r"[0-9]{0,10}")
_CURSOR = re.compile(r"([0-9T:.Z+-]{0,40})_([0-9]{1,9})_([0-9]{1,10})_([01])_(.{0,200})")
_PROBLEMS = {
    LogState.NOT_STARTED: (200, "There is no log yet."),
    LogState.GONE: (200, "The pod is gone, and its log with it."),
    LogState.FORBIDDEN: (403, "You may not read this log."),
    LogState.UNREACHABLE: (502, "The pod's node does not answer."),
}


class Log(NamedTuple):
    """What job_log.html shows."""

    state: LogState | None
    """None if it was not read."""
    detail: str
    lines: list[tuple[str, bool]]
    """Each with whether it is a note of ours."""
    executor: str
    next_url: str
    limits: Limits = _POLLED


def chosen_executor() -> str:
    """Empty for the driver."""
    if not _EXECUTOR.fullmatch(number := request.args.get("executor", "")):
        raise BadRequest("`executor` is an executor's number, such as 1.")
    return number


def log_of_page(app: ApplicationView | None, namespace: str, name: str) -> Log:
    if request.if_none_match:
        # A live update, which leaves the log alone. Should it be new to the page, the script fills it.
        executor = chosen_executor()
        return Log(None, "", [], executor, url_for("log.poll", namespace=namespace, name=name, executor=executor))
    return _read(app, namespace, name, Cursor(), _POLLED._replace(patience=NODE_SECONDS))


@pages.get("/jobs/<namespace>/<name>/log")
def poll(namespace: str, name: str) -> str:
    cursor = _parse(request.args.get("after", ""))
    app = current_visit().find(APPLICATION, namespace, name)
    assert app is None or isinstance(app, ApplicationView)
    return render_template("job_log.html", log=_read(app, namespace, name, cursor, _POLLED))


@pages.get("/jobs/<namespace>/<name>/log.txt")
def text(namespace: str, name: str) -> Response:
    app = current_visit().get(APPLICATION, namespace, name)
    assert isinstance(app, ApplicationView)
    log = _read(app, namespace, name, Cursor(), _PLAIN)
    assert log.state
    status, problem = _PROBLEMS.get(log.state, (200, ""))
    lines = [*log.lines, *((each, True) for each in (problem, log.detail) if each)]
    body = "".join(f"[{harmless(line)}]\n" if is_note else f"{harmless(line)}\n" for line, is_note in lines)
    return Response(body, status, mimetype="text/plain")


def _read(app: ApplicationView | None, namespace: str, name: str, cursor: Cursor, limits: Limits) -> Log:
    visit, executor, excerpt = current_visit(), chosen_executor(), Excerpt(LogState.GONE, cursor)
    if app:
        excerpt = read_on(visit.client, app, executor, cursor, limits._replace(hide=visit.redactor_of(app).text))
    lines = [(item.text, not isinstance(item, LogLine)) for item in excerpt.items]
    url = url_for("log.poll", namespace=namespace, name=name, executor=executor, after=_spell(excerpt.cursor))
    return Log(excerpt.state, excerpt.detail, lines, executor, url)


def _spell(cursor: Cursor) -> str:
    if cursor.submission is None:
        return ""
    return f"{cursor.stamp}_{cursor.with_stamp}_{cursor.last_line}_{cursor.is_done:d}_{cursor.submission}"


def _parse(spelt: str) -> Cursor:
    if not spelt:
        return Cursor()
    if not (found := _CURSOR.fullmatch(spelt)):
        raise BadRequest("`after` is no place in a log. Open the job's page again.")
    return Cursor(found[5], found[1], int(found[2]), int(found[3]), found[4] == "1")
