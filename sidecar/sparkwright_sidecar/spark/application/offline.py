"""Lint and preview of a SparkApplication, by the code that the controller runs."""

from datetime import UTC, datetime

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import Problem
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.application.exposure import build_exposure
from sparkwright_sidecar.spark.application.job import SAMPLE_SUBMISSION_ID
from sparkwright_sidecar.spark.application.submission import build_submission, inspect_application, read_application
from sparkwright_sidecar.spark.history.event_log import read_event_log

# Fixed, so that two previews differ only where their manifests do.
PREVIEW_MASTER_URL = "https://kubernetes.default.svc:443"
PREVIEW_TIME = datetime.fromtimestamp(0, UTC)


def check(obj: Json, settings: Settings, history_server: Json | None = None) -> list[Problem]:
    """Errors, then warnings."""
    plan, problems = inspect_application(obj, settings)
    # Only of a manifest: a stored job has the field from Kueue.
    if plan and plan.spec.suspend is not None and plan.job.is_in_kueue:
        message = "is Kueue's to set in a job with a queue, and every sync would fight it; remove it"
        problems.append(Problem(("spec", "suspend"), message, "warning"))
    if plan and history_server:
        problems += plan.fit(read_event_log(history_server))[1]
    return problems


def preview(obj: Json, settings: Settings, history_server: Json | None = None) -> list[Json]:
    """The driver pod, then the other objects of a submission. Raises InvalidSpec.

    `history_server` is the manifest of the SparkHistoryServer that the job names, or gets by default.
    """
    plan = read_application(obj, settings)
    submission = build_submission(
        plan,
        submission_id=SAMPLE_SUBMISSION_ID,
        master_url=PREVIEW_MASTER_URL,
        now=PREVIEW_TIME,
        event_log=read_event_log(history_server) if history_server else None,
    )
    exposure = build_exposure(
        plan, submission_id=SAMPLE_SUBMISSION_ID, spark_application_id=submission.spark_application_id
    )
    if not obj["metadata"].get("uid"):
        # A reference without a UID is invalid, and only the API server can supply one.
        del submission.pod["metadata"]["ownerReferences"]
    return [submission.pod, *submission.pod_objects, *submission.app_objects, *exposure.objects]
