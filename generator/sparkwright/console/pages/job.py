"""One job, or what its schedule remembers of it."""

from flask import Blueprint, render_template
from werkzeug.exceptions import NotFound

from sparkwright.console import timeline
from sparkwright.console.pages.advice import may_forward
from sparkwright.console.pages.log import log_of_page
from sparkwright.console.visit import Visit, current_visit
from sparkwright.live.details import own_facts
from sparkwright.live.history import find_pruned, schedule_name_of
from sparkwright.live.history_server import refresh_links
from sparkwright.live.logs import log_link
from sparkwright.live.past import pruned_facts, usage_in_words
from sparkwright.live.past_uis import latest_ui, past_uis
from sparkwright.live.record import PrunedRun
from sparkwright.live.standing import FAILED_STATES
from sparkwright.live.tunnel import public_address
from sparkwright.live.usage import Hours
from sparkwright.live.why.schedules import explain_pruned
from sparkwright_sidecar.api.application_status import State
from sparkwright_sidecar.api.kinds import APPLICATION
from sparkwright_sidecar.api.usage import Usage
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.usage import running_usage

pages = Blueprint("job", __name__)

_RECORD_SECONDS = 3


@pages.get("/jobs/<namespace>/<name>")
def show(namespace: str, name: str) -> str:
    visit = current_visit()
    if not (stored := visit.find(APPLICATION, namespace, name)):
        return _show_pruned(visit, namespace, name)
    visit.update_on(stored.metadata["resourceVersion"])
    app = ApplicationView(stored.obj)
    notices = refresh_links(visit.client, past_uis(app))
    causes, related = visit.examine(app)
    attempts, executors = timeline.attempts_of(app), timeline.executors_of(app, related.pods or [])
    return render_template(
        "job.html",
        app=app,
        has_failed=app.state in FAILED_STATES,
        causes=causes,
        facts=own_facts(app, visit.now),
        schedule=schedule_name_of(app),
        is_running=app.state == State.RUNNING,
        live_ui=public_address(app),
        past_ui=latest_ui(app),
        log_url=log_link(app),
        notices=notices,
        attempts=attempts,
        attempt_names=timeline.names_of(app, attempts),
        executors=executors,
        may_list_pods=related.pods is not None,
        chart=timeline.chart_of(app, attempts, executors, visit.now),
        log=log_of_page(app, namespace, name),
        hours=Hours.of(Usage.total([app.status.total_usage, running_usage(app.status, visit.now)])),
        may_forward=may_forward(visit, namespace),
        events=related.events,
        usage_in_words=usage_in_words,
    )


def _show_pruned(visit: Visit, namespace: str, name: str) -> str:
    def find() -> PrunedRun | None:
        return next(iter(find_pruned(visit.client, name, namespace)), None)

    if not (run := visit.reach.recall(("pruned", namespace, name), find, _RECORD_SECONDS)):
        raise NotFound(f"There is no app/{name} in namespace {namespace}. It may have been deleted.")
    visit.update_on(run.schedule.metadata["resourceVersion"])
    past_ui = past_uis(run)[0]
    return render_template(
        "job_pruned.html",
        run=run,
        notices=refresh_links(visit.client, [past_ui]),
        causes=explain_pruned(run),
        facts=pruned_facts(run, visit.now),
        past_ui=past_ui,
        log=log_of_page(None, namespace, name),
    )
