"""Waiting for a run to end, with its progress and its driver's log on the way."""

import time
from collections.abc import Iterator
from itertools import chain

from sparkwright.errors import InputError
from sparkwright.live.client import Client
from sparkwright.live.driver_logs import DriverLogs
from sparkwright.live.feed import Change, Feed, Note, Tell, changes, changes_of
from sparkwright.live.logs import LogOptions
from sparkwright.live.objects import command_for, title
from sparkwright.live.runs import DELETED, Result, Verdict, latest_run, preflight_of
from sparkwright.text import some
from sparkwright_sidecar.api.application_status import State
from sparkwright_sidecar.api.backfill import BackfillStatus
from sparkwright_sidecar.api.kinds import APPLICATION
from sparkwright_sidecar.api.schedule import ONE_AT_A_TIME, Trigger
from sparkwright_sidecar.spark.schedule.runs import Occasion, run_name
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import ScheduleView

SILENCE_SECONDS = 15
"""An operator answers within a second, so after this long the user is told that none has."""


class Deadline:
    def __init__(self, seconds: float | None) -> None:
        self._at = None if seconds is None else time.monotonic() + seconds

    @property
    def has_passed(self) -> bool:
        return self._at is not None and time.monotonic() >= self._at


def follow_run(
    client: Client, app: ApplicationView, tell: Tell, deadline: Deadline, *, logs: LogOptions | None, since: str | None
) -> tuple[ApplicationView, Verdict]:
    """Follow the run that `app` asks for. From the version `since` on, a result is seen even if a TTL deletes it."""
    return _follow(client, _RunFollower(app, tell), tell, deadline, logs, since)


def follow_job(client: Client, app: ApplicationView, tell: Tell, logs: LogOptions) -> Verdict:
    """Print the log of each driver, of whatever run, until the job has finished or is deleted."""
    return _follow(client, _JobFollower(app, tell), tell, Deadline(None), logs, None)[1]


def _follow(
    client: Client, follower: "_RunFollower", tell: Tell, deadline: Deadline, logs: LogOptions | None, since: str | None
) -> tuple[ApplicationView, Verdict]:
    app, silence, told_of_silence = follower.app, Deadline(SILENCE_SECONDS), False
    with Feed(tell) as feed:
        drivers = DriverLogs(client, feed, logs or LogOptions())
        for change in chain([Change(app.obj)], feed):
            if change and follower.verdict is None:
                follower.see(change)
                drivers.see(follower.app, is_wanted=logs is not None and follower.is_shown)
                if change.obj is app.obj and follower.verdict is None:
                    feed.add(changes_of(client, app, since=since))
            is_printed = drivers.advance()
            if follower.verdict is not None:
                if not is_printed:
                    continue
                if drivers.error:
                    raise drivers.error
                return follower.app, follower.verdict
            is_late = deadline.has_passed
            if (is_late or silence.has_passed) and follower.is_unanswered and not told_of_silence:
                told_of_silence = True
                tell(_unanswered(app))
            if is_late:
                break
    return follower.app, Verdict(Result.UNKNOWN, "has not ended within the timeout, and is left as it is")


def await_extra_run(client: Client, schedule: ScheduleView, tell: Tell, deadline: Deadline) -> str | None:
    """The name of the run that the schedule's run-now annotation asks for, once it has started."""
    before = schedule.status.run_now.annotation
    silence, told = Deadline(SILENCE_SECONDS), ""
    for state in schedule_states(client, schedule, tell, deadline):
        # Another's token may have replaced ours unseen. The two then share a run.
        if (request := state.status.run_now).annotation != before:
            silence = Deadline(None)
            if request.request_time and not request.pending:
                return run_name(state.name, Occasion(request.request_time, Trigger.RUN_NOW))
            if obstacle(state) not in ("", told):
                tell(Note(f"{title(state)}: {(told := obstacle(state))}"))
        if silence.has_passed:
            silence = Deadline(None)
            tell(_unanswered(state))
    return None


def await_first_tick(
    client: Client, schedule: ScheduleView, name: str, tell: Tell, deadline: Deadline
) -> BackfillStatus | None:
    """A backfill of one tick, once that has started or been dropped."""
    told = ""
    for state in schedule_states(client, schedule, tell, deadline):
        entry = next((each for each in state.status.backfills if each.name == name), None)
        if entry and not entry.pending_ticks:
            return entry
        if (cause := backfill_obstacle(state)) not in ("", told):
            tell(Note(f"{title(state)}: {(told := cause)}"))
    return None


def schedule_states(
    client: Client, schedule: ScheduleView, tell: Tell, deadline: Deadline, *, may_go: bool = False
) -> Iterator[ScheduleView]:
    """The one given, then the latest at each change and each quiet moment. With `may_go`, a deletion just ends it."""
    yield schedule
    with Feed(tell, changes_of(client, schedule, since=schedule.metadata["resourceVersion"])) as feed:
        for change in feed:
            if change and change.deleted:
                if may_go:
                    return
                raise InputError(f"{title(schedule)} was deleted before it started the run")
            yield (schedule := ScheduleView(change.obj) if change else schedule)
            if deadline.has_passed:
                return


def obstacle(schedule: ScheduleView) -> str:
    """What keeps it from starting a run, if anything does."""
    condition = schedule.stalled or schedule.waiting
    return condition.message if condition else ""


def await_creation(client: Client, schedule: AnyView, name: str, since: str, tell: Tell) -> ApplicationView:
    """A run as it was created after the version `since`. It may have ended and been pruned already."""
    deadline = Deadline(SILENCE_SECONDS)
    of_the_name = changes(client, APPLICATION.name, schedule.namespace, [], since, fields=f"metadata.name={name}")
    with Feed(tell, of_the_name) as feed:
        for change in feed:
            if change:
                return ApplicationView(change.obj)
            if deadline.has_passed:
                break
    raise InputError(f"{title(schedule)} did not start the run {name}; see {command_for('status', schedule)}")


def backfill_obstacle(schedule: ScheduleView) -> str:
    """The status does not count it as trouble that a backfill waits its turn."""
    return obstacle(schedule) or wait_for_others(schedule)


def wait_for_others(schedule: ScheduleView, name: str = "") -> str:
    """What the concurrency policy asks of a backfill's run, or of a rerun of the run with that name."""
    policy = schedule.spec.get("concurrencyPolicy")
    others = [each for each in schedule.status.active_run_names if each != name]
    if others and policy in ONE_AT_A_TIME:
        return f"It waits for {some(others, 3)} to end (concurrencyPolicy: {policy})"
    return ""


def _unanswered(obj: AnyView) -> Note:
    return Note(f"no operator has answered yet; see {command_for('why', obj)}")


class _RunFollower:
    def __init__(self, app: ApplicationView, tell: Tell) -> None:
        self._run, self._tell, self._told = latest_run(app), tell, ("", "")
        self.app = app
        self.verdict: Verdict | None = None

    @property
    def is_shown(self) -> bool:
        """Until the run begins, the status is about the one before."""
        return self._run.is_shown_by(self.app)

    @property
    def is_unanswered(self) -> bool:
        app = self.app
        return app.status.run.number < self._run.number and not (app.failed_request or preflight_of(app))

    def see(self, change: Change) -> None:
        self.app = app = ApplicationView(change.obj)
        self.verdict = self._judge(deleted=change.deleted)
        state, wait = (app.state, app.waiting) if self.is_shown else ("", app.failed_request)
        wait = preflight_of(app) or wait
        progress = (state, wait.reason if wait else "")
        if progress != self._told and any(progress) and self.verdict is None:
            cause = f"waiting ({wait.reason}): {wait.message}" if wait else ""
            self._tell(Note(f"{title(app)}: {', '.join(filter(None, [state, cause]))}"))
        self._told = progress

    def _judge(self, *, deleted: bool) -> Verdict | None:
        return self._run.verdict(self.app, deleted=deleted)


class _JobFollower(_RunFollower):
    @property
    def is_shown(self) -> bool:
        # A driver runs on while an edit is tried, or is refused.
        return super().is_shown or (self.app.uid == self._run.uid and self.app.state == State.RUNNING)

    def _judge(self, *, deleted: bool) -> Verdict | None:
        if self.app.uid == self._run.uid:
            self._run = latest_run(self.app)
            if not self.app.has_finished:
                return DELETED if deleted else None
        return super()._judge(deleted=deleted)
