"""A job's attempts and executors, as rows and as bars over time. No I/O."""

from datetime import datetime
from typing import NamedTuple

from sparkwright.live.objects import name_of, part
from sparkwright.live.pods import EXECUTOR, container_state, gone_executors, pod_state, role_of, spark_container
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import LIVE_STATES, Attempt, State
from sparkwright_sidecar.api.base import Json, parse_time
from sparkwright_sidecar.views.application import ApplicationView

_CHARTED_EXECUTORS = 12


class Executor(NamedTuple):
    """One whose pod is gone has only a name and a state."""

    name: str
    state: str
    number: str = ""
    node: str = ""
    created: datetime | None = None
    started: datetime | None = None
    ended: datetime | None = None


class Bar(NamedTuple):
    """It waits from `created` until `started`, or to its end if it never did."""

    label: str
    state: str
    created: datetime
    started: datetime | None
    ended: datetime


class Chart(NamedTuple):
    bars: list[Bar]
    start: datetime
    end: datetime
    left_out: int
    """Executors."""

    def share(self, start: datetime, end: datetime) -> float:
        """Of the width, in percent. Clocks of different machines may put an end before its start."""
        seconds = max((self.end - self.start).total_seconds(), 1)
        return round(100 * max((end - start).total_seconds(), 0) / seconds, 2)


def attempts_of(app: ApplicationView) -> list[Attempt]:
    """Oldest first. The last may be live, or be all that another operator's status tells; its reason is the state."""
    status = app.status
    is_live = app.state in LIVE_STATES
    is_unlisted = not app.has_ended(status.submission_id) if is_live else not status.attempts
    if not (is_unlisted and status.last_submission_attempt_time):
        return status.attempts
    started = status.run.running_since if app.has_run_record else status.last_submission_attempt_time
    current = Attempt(
        run=status.run.number,
        submission_id=status.submission_id,
        submission_time=status.last_submission_attempt_time,
        start_time=None if app.state == State.SUBMITTED else started,
        end_time=None if is_live else status.termination_time,
        reason=app.state,
        message=status.application_state.error_message,
        executor_failures=status.tally.executor_failures,
    )
    return [*status.attempts, current]


def names_of(app: ApplicationView, attempts: list[Attempt]) -> list[str]:
    """Only the last few are listed, and only the present run's are counted, so earlier runs' have no number."""
    status = app.status
    earlier = [f"Run {each.run}" for each in attempts if each.run != status.run.number]
    listed = len(attempts) - len(earlier)
    last = max(status.submission_attempts, listed)
    return [*earlier, *(f"Attempt {number + 1}" for number in range(last - listed, last))]


def executors_of(app: ApplicationView, pods: list[Json]) -> list[Executor]:
    """Those with a pod, then those that failed, then the rest."""
    present = {name_of(pod): _executor(pod) for pod in pods if role_of(pod) == EXECUTOR}
    return [*present.values(), *(Executor(name, state) for name, state in gone_executors(app.status, present))]


def _executor(pod: Json) -> Executor:
    state = container_state(pod, spark_container(pod)["name"])
    times = part(state, "running") or part(state, "terminated")
    stamps = pod["metadata"]["creationTimestamp"], times.get("startedAt"), times.get("finishedAt")
    created, started, ended = (parse_time(each) if each else None for each in stamps)
    number = pod["metadata"]["labels"].get(labels.SPARK_EXECUTOR_ID, "")
    return Executor(name_of(pod), pod_state(pod), number, pod["spec"].get("nodeName", ""), created, started, ended)


def chart_of(app: ApplicationView, attempts: list[Attempt], executors: list[Executor], now: datetime) -> Chart | None:
    """Of the last run, since days may lie between two. What is over and has no time for its end gets no bar."""
    bars = [
        _bar(name, each.reason, created, each.start_time, ended)
        for name, each in zip(names_of(app, attempts), attempts, strict=True)
        if each.run == attempts[-1].run
        and (created := each.submission_time or each.start_time)
        and (ended := each.end_time or (now if each.reason in LIVE_STATES else None))
    ]
    timed = [
        _bar(f"Executor {each.number}", each.state, each.created, each.started, ended)
        for each in executors
        if each.created and (ended := each.ended or (now if app.state in LIVE_STATES else None))
    ]
    if not (bars := [*bars, *timed[:_CHARTED_EXECUTORS]]):
        return None
    start, end = min(each.created for each in bars), max(each.ended for each in bars)
    return Chart(bars, start, end, len(timed[_CHARTED_EXECUTORS:]))


def _bar(label: str, state: str, created: datetime, started: datetime | None, ended: datetime) -> Bar:
    return Bar(label, state, min(created, started or ended, ended), started, ended)
