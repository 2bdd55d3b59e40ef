"""Resource-hours by team and by schedule."""

from datetime import timedelta

from flask import Blueprint, render_template, request
from werkzeug.exceptions import BadRequest

from sparkwright.console.visit import current_visit
from sparkwright.live.usage import BY_NAMESPACE, BY_SCHEDULE, unknown_label, usage_by
from sparkwright.live.usage_report import UsageReport
from sparkwright_sidecar.spark.names import is_label_key

pages = Blueprint("usage", __name__)

_PERIODS = {"24h": timedelta(hours=24), "7d": timedelta(days=7), "30d": timedelta(days=30)}


@pages.get("/usage")
def show() -> str:
    period, by = request.args.get("since", "7d"), request.args.get("by", "").strip() or BY_NAMESPACE
    if period not in _PERIODS:
        raise BadRequest(f"`since` is one of {', '.join(_PERIODS)}. For other periods there is `sparkwright usage`.")
    if not is_label_key(by):
        raise BadRequest("That is no label's key. Write namespace, or a key such as team.")
    visit = current_visit()
    history, since = visit.history(), visit.now - _PERIODS[period]
    remarks = [*history.unread, *unknown_label(history, by)]
    teams, schedules = (
        UsageReport(usage_by(history, each, since, visit.now), each, since, visit.now, None, remarks)
        for each in (by, BY_SCHEDULE)
    )
    return render_template("usage.html", teams=teams, schedules=schedules, period=period, periods=_PERIODS)
