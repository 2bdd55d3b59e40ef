"""What is said of a backfill: its ticks beforehand, its progress, and how it ended."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from sparkwright.live.runs import Result
from sparkwright.live.ticks import local, stored_timetable, timetable_of
from sparkwright.text import Line, Table, counted
from sparkwright_sidecar.api.backfill import Backfill, BackfillState, BackfillStatus
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.schedule import ONE_AT_A_TIME, Trigger
from sparkwright_sidecar.edits.backfills import Refused, known_states, recorded_after, ticks_in, ticks_to_run
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.kinds import ScheduleView

_DATES = re.compile(r"(\d{4}-\d\d-\d\d) to (\d{4}-\d\d-\d\d)")


def rehearsal(
    schedule: ScheduleView, backfill: Backfill, chosen: list[datetime], live: dict[datetime, ApplicationView]
) -> list[Json]:
    """Each tick of the span, what the record says of it, and what the backfill would do."""
    status, now, wanted = schedule.status, datetime.now(UTC), set(chosen)
    # Reversed, so that the latest run of a tick wins.
    causes = {run.tick: run.cause for run in reversed(status.recent_runs) if run.trigger != Trigger.RUN_NOW}
    ticks = ticks_in(backfill, timetable := timetable_of(schedule))
    states, reach = known_states(ticks, timetable, status), recorded_after(status)

    def action(tick: datetime) -> str:
        if tick > now:
            return "skip: still to come"
        if tick not in wanted:
            return f"skip: not {backfill.only}"
        return f"skip: {live[tick].name} is live" if tick in live else "run"

    def record(tick: datetime) -> Json:
        if tick in states:
            return {"record": str(states[tick]), "cause": causes.get(tick, "")}
        return {"record": "before the record" if reach and tick <= reach else "no run", "cause": ""}

    return [{"tick": local(tick, schedule), **record(tick), "action": action(tick)} for tick in ticks]


def rehearsal_lines(ticks: list[Json]) -> list[Line]:
    rows = [[each["tick"], f"{each['record']} {each['cause']}".strip(), each["action"]] for each in ticks]
    runs = counted(sum(each["action"] == "run" for each in ticks), "run")
    return [*Table().lines([["TICK", "RECORD", "ACTION"], *rows]), f"It would start {runs}. Nothing was written."]


def caveats(schedule: ScheduleView, backfill: Backfill) -> list[str]:
    """What of a request has no effect, or one that may surprise."""
    notes, policy, now = [], schedule.spec.get("concurrencyPolicy"), datetime.now(UTC)
    if to_come := [tick for tick in ticks_in(backfill, timetable_of(schedule)) if tick > now]:
        notes.append(
            f"It leaves out {counted(len(to_come), 'tick')} still to come, from {local(to_come[0], schedule)}."
        )
    if backfill.parallel > 1 and policy in ONE_AT_A_TIME:
        notes.append(f"--parallel has no effect under concurrencyPolicy {policy}: the runs start one at a time.")
    if schedule.is_suspended:
        notes.append("The schedule is suspended, which does not hold back a backfill.")
    return notes


def settled(entry: BackfillStatus) -> int:
    return entry.succeeded + entry.failed + entry.skipped + entry.cancelled


def counts(entries: list[BackfillStatus]) -> str:
    numbers = {
        "succeeded": sum(each.succeeded for each in entries),
        "failed": sum(each.failed for each in entries),
        "skipped as live": sum(each.skipped for each in entries),
        "cancelled": sum(each.cancelled for each in entries),
        "running": sum(len(each.active_ticks) for each in entries),
        "to start": sum(len(each.pending_ticks) for each in entries),
    }
    return ", ".join(f"{number} {word}" for word, number in numbers.items() if number) or "no ticks"


def result_of(entries: list[BackfillStatus]) -> Result:
    if any(each.failed or each.state == BackfillState.REFUSED for each in entries):
        return Result.FAILED
    return Result.COMPLETED if all(each.state == BackfillState.COMPLETED for each in entries) else Result.UNKNOWN


def failure_lines(schedule: ScheduleView, entry: BackfillStatus) -> list[Line]:
    if not entry.failed:
        return []
    failures = sorted(entry.failures, key=lambda each: each.tick)
    rows = Table("  ").lines([[local(each.tick, schedule), each.cause, f"app/{each.name}"] for each in failures])
    more = [f"  and {entry.failed - len(failures)} before those"] if entry.failed > len(failures) else []
    return ["Failed:", *rows, *more, *_repair(schedule, entry)]


def command_to_cancel(schedule: ScheduleView, entry: BackfillStatus) -> str:
    """Empty for one tick, which `--cancel` cannot name."""
    if not (dates := _DATES.match(entry.request)):
        return ""
    only = entry.request.partition(", only ")[2]
    span = f"--from {dates[1]} --to {dates[2]}" + (f" --only {only}" if only in ("missing", "failed") else "")
    return f"sparkwright backfill {schedule.name} -n {schedule.namespace} {span} --cancel"


def _repair(schedule: ScheduleView, entry: BackfillStatus) -> list[str]:
    """`--only failed` is offered only if the record reaches back that far."""
    target, dates = f"{schedule.name} -n {schedule.namespace}", _DATES.match(entry.request)
    if dates and (timetable := stored_timetable(schedule)):
        span = f"  sparkwright backfill {target} --from {dates[1]} --to {dates[2]}"
        again = Backfill.model_validate({"from": dates[1], "to": dates[2], "only": "failed"})
        with suppress(Refused):
            if len(ticks_to_run(again, timetable, schedule.status, datetime.now(UTC))) >= entry.failed:
                return ["To repair:", f"{span} --only failed"]
        if entry.failed > max(len(entry.failures), len(entry.failed_ticks)):
            return ["The record does not have all that failed. To run every tick again:", span]
    ticks = sorted({*entry.failed_ticks, *(each.tick for each in entry.failures)})
    return ["To repair:", *(f"  sparkwright run-now {target} --for {local(tick, schedule)}" for tick in ticks)]
