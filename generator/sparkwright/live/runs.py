"""One run of an application, and its result. An application keeps its name from run to run, so only the UID and the
run's number tell a new result from an old one."""

from enum import IntEnum
from typing import NamedTuple

from sparkwright_sidecar.api.application_status import EndReason, State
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


class Run(NamedTuple):
    uid: str
    number: int
    generation: int

    def is_shown_by(self, app: ApplicationView) -> bool:
        return app.uid == self.uid and app.status.run.number == self.number

    def verdict(self, app: ApplicationView, *, deleted: bool = False) -> Verdict | None:
        """None while the run has yet to end."""
        if app.uid != self.uid:
            return Verdict(Result.UNKNOWN, "was deleted and created again before this run's result was seen")
        if app.status.run.number > self.number:
            return self._superseded(app)
        if self.is_shown_by(app) and app.has_finished:
            if app.state == State.COMPLETED:
                return Verdict(Result.COMPLETED, "completed")
            return Verdict(Result.FAILED, f"failed: {failure_of(app.status).message}")
        refusal = app.refused_edit
        if refusal and not self.is_shown_by(app) and (refusal.observed_generation or 0) >= self.generation:
            return Verdict(Result.FAILED, f"was not started: {refusal.message}")
        return Verdict(Result.UNKNOWN, "was deleted before it ended") if deleted else None

    def _superseded(self, app: ApplicationView) -> Verdict:
        last = next((each for each in reversed(app.status.attempts) if each.run == self.number), None)
        if last is None or last.reason in _INTERRUPTIONS:
            cause = last.message if last else "it was edited or rerun"
            return Verdict(Result.UNKNOWN, f"was replaced by a later run: {cause}")
        if last.reason == EndReason.COMPLETED:
            return Verdict(Result.COMPLETED, "completed, and a later run has begun")
        return Verdict(Result.FAILED, f"failed: {last.message}; a later run has begun")


def latest_run(app: ApplicationView) -> Run:
    """The run that the object asks for, though its status may still show the one before."""
    return Run(app.uid, max(app.status.run.number, 1) + app.has_rerun_request, app.generation)
