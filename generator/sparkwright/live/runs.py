"""One run of an application, and its result. An application keeps its name from run to run, so only the UID and the
run's number tell a new result from an old one."""

from enum import IntEnum
from typing import NamedTuple

from sparkwright_sidecar.api.application_status import DEGRADED, PREFLIGHT_FAILED, PREFLIGHT_RUNNING, EndReason, State
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.conditions import RECONCILING
from sparkwright_sidecar.api.status import Condition
from sparkwright_sidecar.spark.application.run_hash import run_hash
from sparkwright_sidecar.views.application import ApplicationView, failure_of

_INTERRUPTIONS = (EndReason.SPEC_CHANGED, EndReason.RERUN, EndReason.CONFIG_CHANGED, EndReason.SUSPENDED)


class Result(IntEnum):
    """Also the exit status."""

    COMPLETED = 0
    FAILED = 1
    UNKNOWN = 3


class Verdict(NamedTuple):
    result: Result
    words: str


DELETED = Verdict(Result.UNKNOWN, "was deleted before it ended")


class Run(NamedTuple):
    uid: str
    number: int
    generation: int
    spec: Json
    failed_trials: int
    """Of this spec, before the run was asked for. What they lacked may be there by now."""

    def is_shown_by(self, app: ApplicationView) -> bool:
        return app.uid == self.uid and app.status.run.number == self.number

    def verdict(self, app: ApplicationView, *, deleted: bool = False) -> Verdict | None:
        """None while the run has yet to end."""
        if app.uid != self.uid:
            return Verdict(Result.UNKNOWN, "was deleted and created again before this run's result was seen")
        if app.status.run.number > self.number:
            return self._superseded(app)
        if self.is_shown_by(app) and app.has_finished:
            if app.state == State.COMPLETED and (degraded := app.status.true_condition(DEGRADED)):
                return Verdict(Result.FAILED, f"completed only with an earlier spec: {degraded.message}")
            if app.state == State.COMPLETED:
                return Verdict(Result.COMPLETED, "completed")
            return Verdict(Result.FAILED, f"failed: {failure_of(app.status).message}")
        verdict = None if self.is_shown_by(app) else self._not_begun(app)
        return verdict or (DELETED if deleted else None)

    def _not_begun(self, app: ApplicationView) -> Verdict | None:
        refusal = app.refused_edit
        if refusal and (refusal.observed_generation or 0) >= self.generation:
            return Verdict(Result.FAILED, f"was not started: {refusal.message}")
        # The run with this number would be of another spec. Kueue's writes are not edits.
        may_be_edited = app.state == State.RUNNING and app.generation > self.generation and not app.queue
        if may_be_edited and run_hash(app.spec) != run_hash(self.spec):
            return Verdict(Result.UNKNOWN, "was edited again before this run began")
        known = self.failed_trials if app.generation == self.generation else 0
        if app.status.preflight and _failed_trials(app) > known:
            return Verdict(
                Result.FAILED, f"was not started, and its old driver runs on: {app.status.preflight.message}"
            )
        return None

    def _superseded(self, app: ApplicationView) -> Verdict:
        if (rollback := app.status.run.rollback) and app.status.run.number == self.number + 1:
            return Verdict(Result.FAILED, f"failed, and was rolled back: {rollback.message}")
        last = next((each for each in reversed(app.status.attempts) if each.run == self.number), None)
        if last is None or last.reason in _INTERRUPTIONS:
            cause = last.message if last else "it was edited or rerun"
            return Verdict(Result.UNKNOWN, f"was replaced by a later run: {cause}")
        if last.reason == EndReason.COMPLETED:
            return Verdict(Result.COMPLETED, "completed, and a later run has begun")
        return Verdict(Result.FAILED, f"failed: {last.message}; a later run has begun")


def latest_run(app: ApplicationView) -> Run:
    """The run that the object asks for, though its status may still show the one before."""
    number = max(app.status.run.number, 1) + app.has_rerun_request
    return Run(app.uid, number, app.generation, app.spec, _failed_trials(app))


def preflight_of(app: ApplicationView) -> Condition | None:
    """The condition that says an edit is on trial, or has failed one."""
    conditions = (app.stalled, app.status.true_condition(RECONCILING))
    return next((each for each in conditions if each and each.reason in (PREFLIGHT_RUNNING, PREFLIGHT_FAILED)), None)


def _failed_trials(app: ApplicationView) -> int:
    preflight = app.status.preflight
    return preflight.failures if preflight and preflight.generation == app.generation else 0
