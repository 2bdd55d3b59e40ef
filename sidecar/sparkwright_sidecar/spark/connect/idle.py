"""Whether a server is in use, and when it stops for want of use. Only a reading stops one, never the clock."""

from datetime import datetime, timedelta
from typing import NamedTuple

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.conditions import container_statuses
from sparkwright_sidecar.api.connect import IdleStatus, Use
from sparkwright_sidecar.spark.connect.pages import Activity
from sparkwright_sidecar.spark.longrunning.children import digest
from sparkwright_sidecar.spark.longrunning.health import is_ready

_LONGEST_INTERVAL_SECONDS = 15
# A client may have come since an older reading.
_FRESH = timedelta(seconds=10)


class Sighting(NamedTuple):
    """A reading of the server's page."""

    at: datetime
    activity: Activity | None
    error: str = ""


def reading_interval(timeout: int) -> timedelta:
    return timedelta(seconds=min(timeout / 5, _LONGEST_INTERVAL_SECONDS))


def next_idle(
    stored: IdleStatus | None, timeout: int, server: Json | None, seen: Sighting | None, now: datetime
) -> IdleStatus | None:
    """`stored` is None after a request to wake. `seen` is None until this process has read that pod."""
    if stored and stored.state == Use.STOPPED:
        return stored
    if server is None or not is_ready(server):
        return None
    if seen is None:
        return stored
    if seen.activity is None:
        found = IdleStatus(state=Use.UNREADABLE.value, message=seen.error)
    elif seen.activity.is_in_use:
        found = IdleStatus(state=Use.IN_USE.value)
    else:
        restarts = [each.get("restartCount", 0) for each in container_statuses(server["status"])]
        fingerprint = digest([server["metadata"]["uid"], restarts, seen.activity.history])
        found = IdleStatus(state=Use.UNUSED.value, fingerprint=fingerprint)
    if not (stored and stored.since and (stored.state, stored.fingerprint) == (found.state, found.fingerprint)):
        found.since = now
        return found
    # A status keeps whole seconds, so `since` may be up to one early.
    is_over = seen.at >= stored.since + timedelta(seconds=timeout + 1)
    if found.state == Use.UNUSED and is_over and now - seen.at <= _FRESH:
        return IdleStatus(state=Use.STOPPED.value, since=now)
    found.since = stored.since
    return found
