"""What `status NAME` shows of the past: a job's attempts, a schedule's runs and backfills, and a run that is gone."""

from collections.abc import Mapping
from datetime import datetime

from sparkwright.live.objects import title
from sparkwright.live.overview import coloured, row
from sparkwright.live.past_uis import past_uis
from sparkwright.live.pods import role_of
from sparkwright.live.record import PrunedRun, Record, cause_of_entry, last_seen
from sparkwright.live.sections import CELL_LIMIT, INDENT, fact_lines, table, when
from sparkwright.live.usage import Hours
from sparkwright.text import Line, between, counted, shorten
from sparkwright_sidecar.api.application_status import ApplicationStatus, Attempt, ExecutorFailure, RaisedMemory
from sparkwright_sidecar.api.backfill import BackfillStatus
from sparkwright_sidecar.api.base import Json, format_time
from sparkwright_sidecar.api.schedule import RECENT_RUNS, RecentRun
from sparkwright_sidecar.api.usage import Usage
from sparkwright_sidecar.views.causes import cause_of

_HOURS = ("CORE-HOURS", "GIB-HOURS", "GPU-HOURS")


def usage_in_words(usage: Usage) -> str:
    hours = Hours.of(usage)
    units = zip(hours, hours.cells(), ("core", "GiB", "GPU"), strict=True)
    return ", ".join(f"{cell} {unit}-hours" for amount, cell, unit in units if amount)


def attempt_sections(status: ApplicationStatus, pods: list[Json] | None) -> list[Line]:
    attempts = [
        [
            *_identity(attempt),
            between(attempt.start_time, attempt.end_time) or "-",
            coloured(attempt.reason),
            _exit_code(attempt.exit_code),
            shorten(attempt.message, CELL_LIMIT),
            ": ".join(filter(None, [cause_of(attempt), attempt.exception])),
            *_hours(attempt.usage),
        ]
        for attempt in status.attempts
    ]
    live = Attempt(run=status.run.number, submission_time=status.last_submission_attempt_time)
    live.executor_failures = status.tally.executor_failures
    failures = [_failure_row(each, failure) for each in (*status.attempts, live) for failure in each.executor_failures]
    decisions = [
        [*_identity(each), cause_of(each), each.rule or "-", each.action or "-", each.memory_growth]
        for each in status.attempts
        if each.rule or each.memory_growth
    ]
    # `pods` are those of the current submission.
    with_a_pod = status.submission_id if any(role_of(pod) == "driver" for pod in pods or ()) else None
    links = [[*_identity(each), each.log_url] for each in status.attempts if each.submission_id != with_a_pod]
    # By the numbers that `ui --attempt` takes.
    uis = [[str(number), *_identity(each), each.history_url] for number, each in enumerate(status.attempts, 1)]
    return [
        *table("Attempts", ["RUN", "SUBMITTED", "RAN", "RESULT", "EXIT", "MESSAGE", "CAUSE", *_HOURS], attempts),
        *table("Restart policy", ["RUN", "SUBMITTED", "CAUSE", "RULE", "ACTION", "MEMORY"], decisions),
        *_raised_memory(status.raised_memory),
        *table("Executor failures", ["RUN", "SUBMITTED", "REASON", "COUNT", "EXIT", "LIMIT"], failures),
        *table("Logs", ["RUN", "SUBMITTED", "URL"], [link for link in links if link[-1]]),
        *table("History", ["ATTEMPT", "RUN", "SUBMITTED", "URL"], [ui for ui in uis if ui[-1]]),
    ]


def record_sections(record: Record, now: datetime) -> list[Line]:
    columns = ["NAME", "STATE", "AGE", "SUMMARY", "CAUSE", "TICK", "TRIGGER", *_HOURS, "LOG"]
    runs = table("Recent runs", columns, [_run_row(record, each, now) for each in record.entries.values()], RECENT_RUNS)
    if runs and (start := record.whole_after()):
        runs.append(f"{INDENT}The record is whole only after the tick {format_time(start)}.")
    uis = [[each.title, each.url] for each in past_uis(record.schedule) if each.url]
    columns = ["NAME", "STATE", "AGE", "REQUEST", "TICKS", *_HOURS, "MESSAGE"]
    backfills = [_backfill_row(each, now) for each in reversed(record.schedule.status.backfills)]
    return [
        *runs,
        *_raised_memory(record.schedule.status.raised_memory),
        *table("History", ["NAME", "URL"], uis, RECENT_RUNS),
        *table("Backfills", columns, backfills),
    ]


def pruned_details(run: PrunedRun, now: datetime) -> list[Line]:
    return fact_lines(run.title, pruned_facts(run, now))


def pruned_facts(run: PrunedRun, now: datetime) -> dict[str, str]:
    entry = run.entry
    return {
        "Namespace": run.schedule.namespace,
        "State": coloured(entry.state),
        "Summary": _pruned_summary(Record(run.schedule), entry, now),
        "Cause": ": ".join(filter(None, [cause_of_entry(entry), entry.exception])),
        "Schedule": title(run.schedule),
        "Tick": format_time(entry.tick),
        "Trigger": entry.trigger,
        "Started": when(entry.start_time, now),
        "Ended": when(entry.end_time, now),
        "Spark ID": entry.spark_application_id,
        "Usage": usage_in_words(entry.usage),
        "Log": entry.log_url,
        "History": past_uis(run)[0].link,
    }


def _raised_memory(raised: Mapping[str, RaisedMemory]) -> list[Line]:
    rows = [
        [role, *(f"{size}m" for size in (each.heap_mib, each.overhead_mib, each.spec_heap_mib, each.spec_overhead_mib))]
        for role, each in raised.items()
    ]
    return table("Raised memory", ["ROLE", "HEAP", "OVERHEAD", "SPEC-HEAP", "SPEC-OVERHEAD"], rows)


def _identity(attempt: Attempt) -> list[str]:
    return [str(attempt.run or ""), format_time(attempt.submission_time) if attempt.submission_time else ""]


def _exit_code(code: int | None) -> str:
    return "-" if code is None else str(code)


def _hours(usage: Usage) -> list[str]:
    hours = Hours.of(usage)
    return hours.cells() if any(hours) else ["-"] * len(hours)


def _failure_row(attempt: Attempt, failure: ExecutorFailure) -> list[str]:
    ending = [coloured(failure.reason), str(failure.count), _exit_code(failure.exit_code), failure.limit]
    return [*_identity(attempt), *ending]


def _run_row(record: Record, entry: RecentRun, now: datetime) -> list[str]:
    origin = [format_time(entry.tick), entry.trigger]
    if run := record.runs.get(entry.name):
        *standing, _ = row(run, now, with_namespace=False)
        return [*standing, *origin, *_hours(run.status.total_usage)]
    age, summary = between(entry.start_time or last_seen(entry), now), _pruned_summary(record, entry, now)
    standing = [f"app/{entry.name}", coloured(entry.state), age, summary, cause_of_entry(entry)]
    return [*standing, *origin, *_hours(entry.usage), entry.log_url]


def _pruned_summary(record: Record, entry: RecentRun, now: datetime) -> str:
    took, late = between(entry.start_time, entry.end_time), record.lateness_of(entry)
    parts = (
        "pruned",
        took and f"took {took}",
        entry.end_time and f"ended {between(entry.end_time, now)} ago",
        late and f"{late} late",
        entry.reruns and counted(entry.reruns, "rerun"),
        cause_of_entry(entry) and record.repair_of(entry.name),
    )
    return ", ".join(str(each) for each in parts if each)


def _backfill_row(backfill: BackfillStatus, now: datetime) -> list[str]:
    counts = {
        "succeeded": backfill.succeeded,
        "failed": backfill.failed,
        "active": len(backfill.active_ticks),
        "pending": len(backfill.pending_ticks),
        "skipped": backfill.skipped,
        "cancelled": backfill.cancelled,
    }
    ticks = ", ".join(f"{count} {word}" for word, count in counts.items() if count) or "0"
    standing = [backfill.name, coloured(backfill.state), between(backfill.start_time, now), backfill.request, ticks]
    return [*standing, *_hours(backfill.usage), shorten(backfill.message, CELL_LIMIT)]
