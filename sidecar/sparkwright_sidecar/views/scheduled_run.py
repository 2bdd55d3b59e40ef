"""A SparkApplication as a run of a schedule, which lets each rerun of it start under its concurrency policy."""

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.kinds import SCHEDULE
from sparkwright_sidecar.views.application import ApplicationView


def schedule_of(app: ApplicationView) -> str:
    """The name of the schedule that owns it, or empty."""
    name = app.labels.get(labels.SCHEDULED_APP_NAME, "")
    owners = app.metadata.get("ownerReferences") or ()
    return name if any((owner["kind"], owner["name"]) == (SCHEDULE.name, name) for owner in owners) else ""


def is_unreleased_rerun(app: ApplicationView) -> bool:
    """A later run of it has begun, has had no driver, and has not been let start."""
    number = app.status.run.number
    if number <= 1 or app.has_finished or app.status.execution_attempts:
        return False
    return app.annotations.get(labels.RELEASED_RUN) != str(number)
