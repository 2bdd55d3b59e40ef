"""Where the Spark UI of an attempt is once the attempt has ended. No I/O."""

from datetime import datetime
from typing import NamedTuple

from sparkwright.errors import InputError
from sparkwright.live.objects import is_public, title
from sparkwright.live.record import PrunedRun, Record
from sparkwright.text import counted
from sparkwright_sidecar.api.application_status import LIVE_STATES, Attempt
from sparkwright_sidecar.api.schedule import RecentRun, RunState
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import ScheduleView


class PastUi(NamedTuple):
    title: str
    namespace: str
    record: Attempt | RecentRun

    @property
    def app_id(self) -> str:
        """Empty if it had no driver."""
        return self.record.spark_application_id

    @property
    def server(self) -> str:
        """The SparkHistoryServer that reads its event log. Empty if none does, or one that the user runs."""
        return self.record.history_server

    @property
    def url(self) -> str:
        return self.record.history_url

    @property
    def end_time(self) -> datetime | None:
        return self.record.end_time

    @property
    def link(self) -> str:
        """For people: its URL, and the command where that URL is the Service's or was not kept."""
        if not (self.server and self.app_id) or is_public(self.url):
            return self.url
        command = f"`sparkwright ui {self.title} -n {self.namespace}`"
        return f"{self.url}, or {command}" if self.url else command


def past_uis(target: AnyView | PrunedRun) -> list[PastUi]:
    """A job's attempts or a schedule's runs that have ended, newest first, whether or not they logged anywhere."""
    match target:
        case PrunedRun():
            return [PastUi(target.title, target.schedule.namespace, target.entry)]
        case ScheduleView():
            ended = (entry for entry in Record(target).entries.values() if entry.state != RunState.ACTIVE)
            return [PastUi(f"app/{entry.name}", target.namespace, entry) for entry in ended]
        case ApplicationView():
            return [PastUi(title(target), target.namespace, each) for each in reversed(target.status.attempts)]
    return []


def latest_ui(target: AnyView | PrunedRun) -> PastUi | None:
    """None while a later attempt is live."""
    if isinstance(target, ApplicationView) and target.state in LIVE_STATES:
        return None
    return next(iter(past_uis(target)), None)


def chosen_ui(target: AnyView | PrunedRun, number: int) -> PastUi:
    """Attempts count from 1 in the order that `status` lists them, and from -1 backwards."""
    uis = past_uis(target)[::-1]
    if isinstance(target, PrunedRun):
        if number != -1:
            raise InputError(f"{target.title} is gone, and only its last attempt is on record; leave out --attempt")
    elif not isinstance(target, ApplicationView):
        raise InputError(f"{title(target)} has no attempts; leave out --attempt")
    elif not 0 < abs(number) <= len(uis):
        raise InputError(f"--attempt {number}: {title(target)} lists {counted(len(uis), 'ended attempt')}")
    return uis[number - 1 if number > 0 else number]
