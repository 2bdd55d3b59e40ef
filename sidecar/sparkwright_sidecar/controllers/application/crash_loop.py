"""Whether a job under `restartPolicy: Always` keeps failing. It never gives up, so no state would say so."""

from datetime import datetime

from sparkwright_sidecar.api.application_status import CRASH_LOOPING, FINAL_STATES, ApplicationStatus
from sparkwright_sidecar.api.conditions import Report
from sparkwright_sidecar.controllers.application import policy
from sparkwright_sidecar.controllers.application.tracked import TrackedApplication
from sparkwright_sidecar.views.causes import cause_of

_FAILURES_IN_A_ROW = 3


def crash_loop(
    app: TrackedApplication, status: ApplicationStatus, now: datetime
) -> tuple[list[Report], datetime | None]:
    """The condition, if there is one, and when it would clear."""
    run = status.run
    count = max(run.back_off_step, run.refusals)
    if count < _FAILURES_IN_A_ROW or policy.after_failure(app.spec).type != "Always" or status.state in FINAL_STATES:
        return [], None
    healthy_at = run.running_since + policy.HEALTHY_RUN if run.running_since else None
    if (healthy_at and now >= healthy_at) or (app.is_suspended and not app.queue):
        return [], None
    for attempt in reversed(status.attempts):
        if cause := cause_of(attempt):
            message = f"{count} attempts in a row have failed, the last with {cause}: {attempt.message}"
            return [Report(CRASH_LOOPING, True, cause, message)], healthy_at
    return [], None
