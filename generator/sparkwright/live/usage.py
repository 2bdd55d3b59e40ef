"""Resource-hours over a period, with each run counted once. No I/O."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple, Self

from sparkwright.live.history import History, schedule_name_of
from sparkwright.live.objects import part
from sparkwright.live.record import Record, last_seen
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import ApplicationStatus
from sparkwright_sidecar.api.backfill import BackfillStatus
from sparkwright_sidecar.api.problems import suggest
from sparkwright_sidecar.api.schedule import Trigger
from sparkwright_sidecar.api.usage import Usage
from sparkwright_sidecar.spark.schedule.runs import Occasion, run_name
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import ScheduleView
from sparkwright_sidecar.views.usage import running_usage

BY_NAMESPACE, BY_SCHEDULE = "namespace", "schedule"
_HOUR = 3600
# Times and usage are rounded, so an attempt as short as this may truly have none.
_TOO_SHORT_TO_COUNT = timedelta(seconds=5)

Key = tuple[str, ...]


class Hours(NamedTuple):
    cores: float = 0
    gib: float = 0
    gpus: float = 0

    @classmethod
    def of(cls, usage: Usage) -> Self:
        seconds = usage.core_seconds, usage.memory_gib_seconds, usage.gpu_seconds
        return cls(*(max(each, 0) / _HOUR for each in seconds))

    def plus(self, other: "Hours", share: float = 1) -> "Hours":
        """Never below zero, where `share` is negative."""
        return Hours(*(max(ours + theirs * share, 0) for ours, theirs in zip(self, other, strict=True)))

    def cells(self) -> list[str]:
        return [f"{each:.2f}" if each >= 0.005 else "<0.01" if each else "0" for each in self]


class Span(NamedTuple):
    """Usage that is known only as a sum, and so counts as spread evenly."""

    start: datetime
    end: datetime
    hours: Hours

    def share_after(self, since: datetime) -> float:
        if self.end < since:
            return 0
        return 1 if self.start >= since else (self.end - since) / (self.end - self.start)


class Gap(NamedTuple):
    """A schedule whose record lacks runs of the period, up to that time."""

    schedule: ScheduleView
    until: datetime


@dataclass
class Group:
    hours: Hours = field(default_factory=Hours)
    gaps: list[Gap] = field(default_factory=list)
    unrecorded: int = 0
    """Jobs that ran in the period under an operator that noted no usage."""


def usage_by(history: History, by: str, since: datetime, now: datetime) -> dict[Key, Group]:
    """`by` is BY_NAMESPACE, BY_SCHEDULE or a label's key. The group with the most core-hours comes first."""
    groups: dict[Key, Group] = {}
    for obj in history.objects:
        gaps, is_unrecorded = [], False
        if isinstance(obj, ApplicationView):
            spans, is_unrecorded = _of_job(obj, now), _is_unrecorded(obj.status, since)
        elif isinstance(obj, ScheduleView):
            record = history.records[obj.namespace, obj.name]
            spans = _of_pruned_runs(record, now)
            starts = (record.whole_after(), _backfills_forgotten_before(obj))
            gaps = [Gap(obj, max(late))] if (late := [each for each in starts if each and each >= since]) else []
        else:
            continue
        hours = Hours()
        for span in spans:
            hours = hours.plus(span.hours, span.share_after(since))
        if any(hours) or gaps or is_unrecorded:
            group = groups.setdefault(_key(obj, by), Group())
            group.hours = group.hours.plus(hours)
            group.gaps += gaps
            group.unrecorded += is_unrecorded
    return dict(sorted(groups.items(), key=lambda item: (-item[1].hours.cores, item[0])))


def labels_of(obj: AnyView) -> Mapping[str, str]:
    """A job's own, and else those for its pods, where Airflow puts its own. Of a schedule, what its runs get."""
    if isinstance(obj, ScheduleView):
        own = labels.without_tracking(obj.labels) | {labels.SCHEDULED_APP_NAME: obj.name}
        return part(obj.spec, "template", "labels") | own
    return part(obj.spec, "labels") | obj.labels


def unknown_label(history: History, by: str) -> Iterator[str]:
    known = {BY_NAMESPACE, BY_SCHEDULE}.union(*map(labels_of, history.objects))
    if by not in known:
        yield f"No job or schedule has the label {by}{suggest(by, known) or '.'}"


def _key(obj: AnyView, by: str) -> Key:
    if by == BY_NAMESPACE:
        return (obj.namespace,)
    if by == BY_SCHEDULE:
        return obj.namespace, obj.name if isinstance(obj, ScheduleView) else schedule_name_of(obj)
    return (str(labels_of(obj).get(by, "")),)


def _of_job(app: ApplicationView, now: datetime) -> Iterator[Span]:
    status, created = app.status, app.creation_time
    for attempt in status.attempts:
        start = attempt.start_time or attempt.submission_time or attempt.end_time or created
        yield Span(start, attempt.end_time or start, Hours.of(attempt.usage))
    submissions = (*(attempt.submission_time for attempt in status.attempts), status.last_submission_attempt_time)
    yield Span(created, next(filter(None, submissions), now), Hours.of(status.earlier_usage))
    if tallied := status.tally.time:
        # Its pods have not changed since the tally, so that part is exact.
        before, in_all = Hours.of(running_usage(status, tallied)), Hours.of(running_usage(status, now))
        yield Span(status.run.running_since or status.last_submission_attempt_time or created, tallied, before)
        yield Span(tallied, now, in_all.plus(before, -1))


def _is_unrecorded(status: ApplicationStatus, since: datetime) -> bool:
    if not status.attempts:
        # Kubeflow's operator lists none.
        ended = status.termination_time
        return bool(status.execution_attempts and ended and ended >= since)
    times = ((each.start_time, each.end_time) for each in status.attempts if each.usage == Usage())
    return any(start and end and end >= since and end - start > _TOO_SHORT_TO_COUNT for start, end in times)


def _of_pruned_runs(record: Record, now: datetime) -> Iterator[Span]:
    """A run that is still there speaks for itself."""
    for _, entry in record.pruned():
        yield Span(entry.start_time or last_seen(entry), last_seen(entry), Hours.of(entry.usage))
    for backfill in record.schedule.status.backfills:
        yield Span(backfill.start_time or now, backfill.end_time or now, _unlisted_part(record, backfill))


def _unlisted_part(record: Record, backfill: BackfillStatus) -> Hours:
    """A backfill's sum, less those of its runs that are counted by themselves. Reruns are not in that sum."""
    rest = Hours.of(backfill.usage)
    for name, entry in record.entries.items():
        is_ended = entry.trigger == Trigger.BACKFILL and entry.tick not in backfill.active_ticks
        if is_ended and name == run_name(record.schedule.name, Occasion(entry.tick, Trigger.BACKFILL, backfill.number)):
            usage = entry.usage
            if run := record.runs.get(name):
                first = (attempt.usage for attempt in run.status.attempts if attempt.run <= 1)
                usage = Usage.total([run.status.earlier_usage, *first])
            rest = rest.plus(Hours.of(usage), -1)
    return rest


def _backfills_forgotten_before(schedule: ScheduleView) -> datetime | None:
    """They are numbered from 1, so a number that is missing is a sum that the status has dropped."""
    taken = sorted((each for each in schedule.status.backfills if each.number), key=lambda each: each.number)
    before = [0, *(each.number for each in taken)]
    starts = (each.start_time for each, number in zip(taken, before, strict=False) if each.number > number + 1)
    return max(filter(None, starts), default=None)
