"""A container's log, followed to its end across lost connections and log rotation."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from sparkwright.errors import InputError
from sparkwright.live.client import ApiError, Client, Query, Unreachable
from sparkwright.live.feed import LogLine, Note, Outage
from sparkwright.live.objects import name_of, namespace_of, part
from sparkwright.live.pods import container_state, spark_container
from sparkwright_sidecar.api.application_status import LIVE_STATES
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView

_POLL_SECONDS = 1


class LogOptions(NamedTuple):
    container: str | None = None
    tail: int | None = None
    # Where a job's result is what counts, a log that cannot be read is no reason to stop waiting.
    required: bool = True
    # Seconds that `read_log` waits for a node that says nothing.
    patience: float | None = None


class Position:
    """The server resumes at a whole second, so lines come again. Their time stamps tell which."""

    def __init__(self, stamp: str = "", with_stamp: int = 0) -> None:
        self._stamp = stamp
        self._with_stamp = with_stamp
        self._repeats = 0
        self._is_catching_up = False

    @property
    def mark(self) -> tuple[str, int]:
        """The arguments of one that goes on from here."""
        return self._stamp, self._with_stamp

    def resume(self) -> Query:
        """What to add to the next request."""
        self._repeats, self._is_catching_up = self._with_stamp, True
        return {"sinceTime": f"{self._stamp[:19]}Z", "tailLines": None} if self._stamp else {}

    def is_new(self, stamp: str) -> bool:
        # Only while catching up: stdout and stderr are stamped apart, so times may step back a little.
        if self._is_catching_up and (stamp < self._stamp or (stamp == self._stamp and self._repeats)):
            self._repeats -= stamp == self._stamp
            return False
        self._is_catching_up = False
        if stamp >= self._stamp:
            self._with_stamp = self._with_stamp + 1 if stamp == self._stamp else 1
            self._stamp = stamp
        return True


def log_link(obj: AnyView) -> str:
    """To the user's own log system, for a job's last attempt. Empty while a later one is live."""
    return obj.status.last_attempt.log_url if isinstance(obj, ApplicationView) and obj.state not in LIVE_STATES else ""


def read_log(client: Client, pod: Json, options: LogOptions) -> Iterator[LogLine]:
    query = {"container": _container(pod, options), "tailLines": options.tail}
    for line in client.logs(name_of(pod), namespace_of(pod), query=query, silence=options.patience):
        yield LogLine(line.rstrip("\r\n"))


def follow_log(client: Client, pod: Json, options: LogOptions) -> Iterator[LogLine | Note | None]:
    """Waits for the container to start, and ends when it has ended or its pod is gone."""
    container, position, outage = _container(pod, options), Position(), Outage()
    query = {"container": container, "tailLines": options.tail, "follow": "true", "timestamps": "true"}
    has_read = has_ended = has_just_raced = False
    while True:
        try:
            live = client.find("Pod", name_of(pod), namespace_of(pod))
            if not live or live["metadata"]["uid"] != pod["metadata"]["uid"]:
                yield None if has_read else deleted_unread(name_of(pod))
                return
            state = container_state(live, container)
            # Looked at before reading, so that the last read comes after the last line.
            has_ended = "terminated" in state or part(live, "status").get("phase") in ("Succeeded", "Failed")
            if "running" in state or "terminated" in state:
                for line in client.logs(name_of(pod), namespace_of(pod), query={**query, **position.resume()}):
                    outage.over()
                    stamp, _, text = line.rstrip("\r\n").partition(" ")
                    if not stamp[:4].isdecimal():
                        # The kubelet's own complaint, in place of a log that it no longer has.
                        yield None if has_read else Note(f"{stamp} {text}")
                    elif position.is_new(stamp):
                        yield LogLine(text)
                has_read, has_just_raced = True, False
            if has_ended:
                return
            yield None
            time.sleep(_POLL_SECONDS)
        except (ApiError, Unreachable) as error:
            # 400 and 404: the container or its pod went between the two requests. The next look tells.
            has_raced = isinstance(error, ApiError) and error.status in (400, 404)
            if has_raced and not has_just_raced:
                has_just_raced = True
                continue
            if isinstance(error, ApiError) and has_ended:
                if has_raced and has_read:
                    return  # The kubelet has removed the container of a pod that is being deleted.
                raise  # Its node may be gone for good, and nothing more will be written.
            yield from outage.bear(Unreachable(str(error)) if has_raced else error)


def deleted_unread(pod: str) -> Note:
    return Note(f"pod {pod} was deleted before its log could be read")


def _container(pod: Json, options: LogOptions) -> str:
    names = [each["name"] for each in (*pod["spec"].get("initContainers", ()), *pod["spec"]["containers"])]
    if options.container and options.container not in names:
        raise InputError(f"pod {name_of(pod)} has no container {options.container}; it has {', '.join(names)}")
    return options.container or spark_container(pod)["name"]
