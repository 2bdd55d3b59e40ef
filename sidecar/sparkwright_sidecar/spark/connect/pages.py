"""What a Connect server's UI says of its clients and executors. Each function raises ValueError for another page."""

import json
import re
from typing import NamedTuple

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.spark.longrunning.children import digest

# Spark's REST API knows nothing of Connect's sessions. One row of each table: the session that ended last.
SESSIONS = "/connect/?sessionstat.sort=Finish+Time&sessionstat.desc=true&sessionstat.pageSize=1&sqlstat.pageSize=1"
SESSIONS_HEAD = 64 * 2**10
"""The table of requests comes last, and quotes whole queries."""
APPLICATIONS = "/api/v1/applications"
# These follow `application_path`.
EXECUTORS = "/executors"
RUNNING_JOBS = "/jobs?status=running"
JOBS_HEAD = 64

# With the tag, which Spark escapes in an application's name or a query.
# The count of requests that follows is of no use: some that have ended stay in it for ever.
_ONLINE = re.compile(rb"<h4>\s*(\d{1,9})\s+session\(s\) are online")
_LISTED = re.compile(rb"<a>Session Statistics \((\d{1,9})\)")
_LIST = re.compile(rb"\s*\[\s*([{\]])")
_APPLICATION_ID = re.compile(r"\w[\w.-]{0,200}", re.ASCII)


class Activity(NamedTuple):
    sessions: int
    history: str
    """Changes when a session has come and gone."""
    runs_jobs: bool = False

    @property
    def is_in_use(self) -> bool:
        return bool(self.sessions or self.runs_jobs)


def read_activity(page: bytes) -> Activity:
    online, listed = _ONLINE.search(page), _LISTED.search(page)
    if not (online and listed):
        raise ValueError("no count of sessions")
    # Spark lists only the last 200 sessions, so their number alone stops changing.
    last_session = page.partition(b"<tbody>")[2].partition(b"</tr>")[0]
    return Activity(int(online[1]), digest([int(listed[1]), last_session.hex()]))


def application_path(applications: bytes) -> str:
    listed = _objects(applications)
    app_id = listed[0].get("id") if listed else None
    if not (isinstance(app_id, str) and _APPLICATION_ID.fullmatch(app_id)):
        raise ValueError("no application")
    return f"{APPLICATIONS}/{app_id}"


def lists_jobs(head: bytes) -> bool:
    if not (start := _LIST.match(head)):
        raise ValueError("no list")
    return start[1] == b"{"


def count_executors(page: bytes) -> int:
    return sum(each.get("id") != "driver" and each.get("isActive") is True for each in _objects(page))


def _objects(page: bytes) -> list[Json]:
    try:
        listed = json.loads(page)
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if not (isinstance(listed, list) and all(isinstance(each, dict) for each in listed)):
        raise ValueError("no list of objects")
    return listed
