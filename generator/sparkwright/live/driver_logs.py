"""The logs of a job's drivers, one after the other."""

import threading
from collections import deque
from collections.abc import Iterator

from sparkwright.live.client import ApiError, Client, Unreachable
from sparkwright.live.failures import describe_failure
from sparkwright.live.feed import Feed, LogLine, Note
from sparkwright.live.logs import LogOptions, deleted_unread, follow_log
from sparkwright.live.objects import title
from sparkwright.live.pods import main_pod
from sparkwright_sidecar.api.application_status import State
from sparkwright_sidecar.views.application import ApplicationView

_HAS_LOG = (State.RUNNING, State.COMPLETED, State.FAILED, State.FAILING, State.SUCCEEDING)


class DriverLogs:
    """Drivers share a name, so they are told apart by the UID on record. No other pod of the job is ever read."""

    def __init__(self, client: Client, feed: Feed, options: LogOptions) -> None:
        self._client, self._feed, self._options = client, feed, options
        self._known: set[str] = set()
        self._starting: ApplicationView | None = None
        self._next: deque[ApplicationView] = deque()
        self._current: list[threading.Event] = []
        self.error: ApiError | None = None
        """Why a required log could not be read, unless a later driver has followed."""

    def see(self, app: ApplicationView, *, is_wanted: bool) -> None:
        uid = app.status.driver_info.pod_uid
        # One that crashes at once may never be shown as running.
        if self._starting and (app.state != State.SUBMITTED or uid != self._starting.status.driver_info.pod_uid):
            self._next.append(self._starting)
            self._starting = None
        if is_wanted and uid and uid not in self._known and app.state in (State.SUBMITTED, *_HAS_LOG):
            self._known.add(uid)
            if app.state == State.SUBMITTED:
                self._starting = app
            else:
                self._next.append(app)

    def advance(self) -> bool:
        """Begins the next log once the one before is printed. Returns whether all are."""
        if self._current and not self._feed.is_drained(self._current):
            return False
        if self._next:
            self._current = [self._feed.add(self._follow(self._next.popleft(), is_first=not self._current))]
            return False
        return True

    def _follow(self, app: ApplicationView, *, is_first: bool) -> Iterator[LogLine | Note | None]:
        status, self.error = app.status, None
        # --tail is for a log that has a past. A later driver's is shown whole.
        options = self._options if is_first else self._options._replace(tail=None)
        if not is_first:
            which = f"run {status.run.number}, attempt {status.submission_attempts}"
            yield Note(f"{title(app)}: following the next driver ({which}{', a rollback' * bool(status.run.rollback)})")
        try:
            gone, pod = deleted_unread(status.driver_info.pod_name), main_pod(self._client, app)
            has_lines = False
            for item in follow_log(self._client, pod, options) if pod else [gone]:
                has_lines = has_lines or isinstance(item, LogLine)
                yield item
                if item == gone and not (has_lines or options.container):
                    yield from self._kept_lines(app)
        except (ApiError, Unreachable) as error:
            if options.required:
                if isinstance(error, Unreachable) or error.status in (401, 403):
                    raise
                self.error = error  # A lost node takes its logs with it, and the job may go on elsewhere.
            yield Note(f"cannot read the driver's log: {describe_failure(error, self._client)}")

    def _kept_lines(self, app: ApplicationView) -> Iterator[LogLine | Note]:
        live = self._client.find(app.kind.name, app.name, app.namespace)
        for attempt in ApplicationView(live).status.attempts if live else ():
            if attempt.submission_id == app.status.submission_id and attempt.log_tail:
                yield Note("These lines of it were kept:")
                yield from map(LogLine, attempt.log_tail.split("\n"))
