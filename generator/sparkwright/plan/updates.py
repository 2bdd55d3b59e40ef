"""What `updateStrategy` makes of an edit of a job."""

from collections.abc import Iterator

from sparkwright.plan.edit import Edit
from sparkwright_sidecar.api.application_status import EndReason
from sparkwright_sidecar.edits.application import EditedApplication
from sparkwright_sidecar.spark.application.submission import JobPlan


def is_on_trial_already(was: EditedApplication, app: EditedApplication) -> bool:
    """The run that is due is an earlier edit's, and this one neither changes it nor lets it through."""
    return was.needs_preflight and app.needs_preflight and app.has_spec(was.spec_hash)


def update_notes(edit: Edit, was: EditedApplication, app: EditedApplication, new: JobPlan) -> Iterator[str]:
    """`was` and `app` are the job just before and just after the edit."""
    if app.is_suspended:
        return
    if was.needs_preflight and not app.wanted_run:
        yield "This undoes the edit that is held for its preflight; the driver runs on"
    elif was.needs_preflight and app.has_spec(was.spec_hash):
        outcome = "stays so" if app.needs_preflight else "is now applied without one"
        yield f"An earlier edit is held for its preflight, and {outcome}"
    elif app.needs_preflight:
        yield "Preflight: a running driver is stopped only if a trial shows that the new pods can start"
    if app.run.rollback and not app.wanted_run:
        if app.is_rolled_back:
            yield "It is rolled back, and stays so until an edit of its pods or a rerun"
        else:
            yield "It is rolled back to this very spec, so nothing restarts, and it is no longer Degraded"
    seconds = new.spec.update_strategy and new.spec.update_strategy.rollback_within_seconds
    is_new_spec = app.wanted_run is EndReason.SPEC_CHANGED or (app.wanted_run and app.is_rolled_back)
    if seconds and is_new_spec and not is_on_trial_already(was, app):
        yield _rollback_note(edit, was, app, seconds)


def _rollback_note(edit: Edit, was: EditedApplication, app: EditedApplication, seconds: int) -> str:
    working, goes_back = app.status.working_spec, f"If the new run fails within {seconds} s, it goes back to"
    if app.queue:
        return "No rollback: Kueue admits the new spec alone"
    if app.has_finished:
        return "No rollback: the spec before has finished, and would run twice"
    if not (working or was.wants_preflight or was.rollback_seconds):
        return (
            "No rollback: rollbackWithinSeconds comes with this edit, so no earlier spec is kept. "
            "Apply that field alone first, which restarts nothing"
        )
    if not edit.old.is_live:
        return f"{goes_back} the last spec that worked. If it is rolled back to this spec already, nothing restarts"
    if not (working and working.spec):
        return "No rollback: no earlier spec is on record as having worked"
    if app.has_working_spec:
        return "No rollback: this is the last spec that worked"
    return f"{goes_back} the spec of generation {working.generation}"
