"""Why an edit of a job is not what runs: its preflight, or a rollback. No I/O."""

from collections.abc import Iterator
from dataclasses import replace

from sparkwright.live.objects import command_for
from sparkwright.live.why.cause import Cause
from sparkwright.live.why.endings import earlier_cause
from sparkwright.live.why.vocabulary import describe
from sparkwright_sidecar.api.application_status import (
    PREFLIGHT_FAILED,
    PREFLIGHT_RUNNING,
    ROLLED_BACK,
    EndReason,
    Rollback,
)
from sparkwright_sidecar.api.base import format_time
from sparkwright_sidecar.api.conditions import RECONCILING
from sparkwright_sidecar.views.application import ApplicationView

_NEVER_RAN = {PREFLIGHT_FAILED: "failed its preflight", EndReason.INVALID_SPEC: "is invalid"}


def update_causes(app: ApplicationView) -> Iterator[Cause]:
    status, reason = app.status, app.stalled.reason if app.stalled else ""
    if (trial := status.true_condition(RECONCILING)) and trial.reason == PREFLIGHT_RUNNING:
        earlier = [f"the trial before: {status.preflight.message}"] if status.preflight else []
        yield replace(describe(PREFLIGHT_RUNNING), evidence=[trial.message, *earlier])
    if app.stalled and reason == PREFLIGHT_FAILED:
        due = status.preflight and status.preflight.retry_time
        evidence = [app.stalled.message, *([f"the next trial is at {format_time(due)}"] if due else [])]
        yield replace(describe(PREFLIGHT_FAILED), evidence=evidence)
    if rollback := status.run.rollback:
        yield from _of_rollback(app, rollback)


def _of_rollback(app: ApplicationView, rollback: Rollback) -> Iterator[Cause]:
    cause, working = describe(ROLLED_BACK), app.status.working_spec
    cause = replace(cause, advice=f"{cause.advice} To try the edit again as it is, {command_for('rerun', app)}.")
    outcome = "it went back to the last spec that worked" + (
        f", that of generation {working.generation}" if working else ""
    )
    if fault := _NEVER_RAN.get(rollback.cause):
        summary = f"Generation {rollback.generation} {fault}, so when the driver ended {outcome}."
        yield replace(cause, summary=summary, evidence=[rollback.message])
        return
    yield replace(cause, summary=f"The run of generation {rollback.generation} failed, so {outcome}.")
    failure = _failure(app, rollback)
    yield replace(failure, summary=f"The run that failed: {failure.summary}")


def _failure(app: ApplicationView, rollback: Rollback) -> Cause:
    """Its attempt has more to say, while it is listed."""
    earlier = (each for each in reversed(app.status.attempts) if each.run < app.status.run.number)
    attempt = next((each for each in earlier if (each.cause, each.message) == (rollback.cause, rollback.message)), None)
    cause = earlier_cause(app, attempt) if attempt else replace(describe(rollback.cause), evidence=[rollback.message])
    # The time that was up may be that of rollbackWithinSeconds.
    return replace(cause, summary="It did not start in time.") if cause.reason == EndReason.PENDING_DEADLINE else cause
