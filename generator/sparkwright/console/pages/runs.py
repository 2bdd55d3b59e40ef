"""The jobs that are there and the runs that only a schedule remembers, in one form and each once. No I/O."""

from collections.abc import Mapping, Set
from datetime import datetime
from typing import NamedTuple
from weakref import WeakKeyDictionary

from sparkwright.live.history import History, schedule_name_of
from sparkwright.live.record import Record, cause_of_entry, last_seen
from sparkwright.live.standing import ENDED_LATE, idle_since, main_cause, obstacle, state_word, states_of
from sparkwright.text import between
from sparkwright_sidecar.api.application_status import LIVE_STATES
from sparkwright_sidecar.api.schedule import RecentRun, RunState
from sparkwright_sidecar.views.application import ApplicationView


class Run(NamedTuple):
    namespace: str
    name: str
    schedule: str
    state: str
    states: Set[str]
    """As `status --state` names them."""
    cause: str
    message: str
    start: datetime
    """Of its last attempt."""
    end: datetime | None
    idle_since: datetime | None
    spark_id: str
    labels: Mapping[str, str] | None
    """None if it has been pruned."""

    @property
    def is_pruned(self) -> bool:
        return self.labels is None

    def is_within(self, since: datetime | None) -> bool:
        return not (since and self.idle_since and self.idle_since < since)

    def until(self, now: datetime) -> datetime:
        """Its start, unless it runs or has ended."""
        return self.end or (now if not self.is_pruned and self.state in LIVE_STATES else self.start)

    def duration(self, now: datetime) -> str:
        return between(self.start, self.until(now)) if self.end or self.until(now) > self.start else ""


# A mirror replaces a view or a record that changes, and shares none with another user's. No run may refer to its key.
_OF_JOBS: WeakKeyDictionary[ApplicationView, Run] = WeakKeyDictionary()
_OF_RECORDS: WeakKeyDictionary[Record, list[Run]] = WeakKeyDictionary()


def runs_in(history: History) -> list[Run]:
    jobs = (obj for obj in history.objects if isinstance(obj, ApplicationView))
    runs = [_OF_JOBS.get(job) or _OF_JOBS.setdefault(job, _of_job(job)) for job in jobs]
    for record in history.records.values():
        if record not in _OF_RECORDS:
            _OF_RECORDS[record] = [_of_entry(record, entry) for _, entry in record.pruned()]
        runs += _OF_RECORDS[record]
    return runs


def _of_job(job: ApplicationView) -> Run:
    status, stuck = job.status, obstacle(job)
    return Run(
        job.namespace,
        job.name,
        schedule_name_of(job),
        state_word(job),
        states_of(job),
        main_cause(job),
        f"{status.last_attempt.exception} {(stuck and stuck.message) or status.application_state.error_message}",
        status.last_submission_attempt_time or job.creation_time,
        (status.termination_time or job.creation_time) if job.has_finished else None,
        idle_since(job),
        status.spark_application_id,
        job.labels,
    )


def _of_entry(record: Record, entry: RecentRun) -> Run:
    late = record.lateness_of(entry)
    return Run(
        record.schedule.namespace,
        entry.name,
        record.schedule.name,
        entry.state,
        {entry.state.lower(), *(["late"] if late else [])},
        cause_of_entry(entry) or (ENDED_LATE if late else ""),
        ", ".join(filter(None, [late and f"{late} late", entry.exception])),
        entry.start_time or entry.tick,
        None if entry.state == RunState.ACTIVE else last_seen(entry),
        last_seen(entry),
        entry.spark_application_id,
        None,
    )
