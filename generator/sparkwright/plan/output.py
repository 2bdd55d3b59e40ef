"""A plan as text, JSON or Markdown."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from fractions import Fraction
from typing import Any

from pydantic.alias_generators import to_camel

from sparkwright.plan.masking import HIDDEN
from sparkwright.plan.requests import NO_REQUESTS, Requests
from sparkwright.plan.result import Change, Difference, Effect, OperatorChange, Plan
from sparkwright.text import between, counted, cut, escaped, some
from sparkwright_sidecar.api.base import Json, format_time
from sparkwright_sidecar.api.kinds import SCHEDULE

# GitHub refuses a comment of more than 65,536 characters.
LONGEST_MARKDOWN = 60_000
_MOST_LINES = 30
_LONGEST_VALUE = 120
_LONGEST_LINE = 1000


def as_text(plan: Plan) -> str:
    blocks = [*map(_operator_lines, plan.operators), *(_change_lines(each, plan.now) for each in plan.changes)]
    return "\n".join(map(_block, [*blocks, _closing_lines(plan)]))


def as_json(plan: Plan) -> str:
    data = {
        "changes": [_change_data(change, plan.now) for change in plan.changes],
        "operators": [_operator_data(change) for change in plan.operators],
        "unchanged": plan.unchanged,
        "requestsChange": _requests_data(_total(plan)),
        "notes": plan.notes,
        "errors": plan.errors,
    }
    return json.dumps(data, indent=2).replace("\x7f", "\\u007f") + "\n"


def as_markdown(plan: Plan) -> str:
    """Whatever comes from a file or a cluster is in a code span or a code block, where Markdown does nothing."""
    head = f"### Spark plan: {_summary(plan)}\n\n" + (f"{total}\n\n" if (total := _total_line(plan)) else "")
    remarks = [*(f"error: {error}" for error in plan.errors), *(f"note: {note}" for note in plan.notes)]
    tail = "".join(_fenced(lines) for lines in [*map(_operator_lines, plan.operators), remarks] if lines)
    if len(tail) > LONGEST_MARKDOWN // 2:
        tail = "The operators' changes and the notes are too long to show here; use `-o text`.\n"
    if not plan.changes:
        return head + tail
    rows, details, room = [], [], LONGEST_MARKDOWN - len(tail)
    for change in plan.changes:
        row, detail = _row(change), _fenced(_change_lines(change, plan.now))
        if (room := room - len(row) - len(detail)) < 0:
            break
        rows.append(row)
        details.append(detail)
    rest = plan.changes[len(rows) :]
    more = f"Too many to show: {_counts(rest)} more. `-o text` has them all.\n\n" if rest else ""
    table = f"| Effect | Object | Because of |\n|---|---|---|\n{''.join(rows)}\n{more}"
    return f"{head}{table}<details><summary>Details</summary>\n\n{''.join(details)}</details>\n\n{tail}"


FORMATS: dict[str, Callable[[Plan], str]] = {"text": as_text, "json": as_json, "markdown": as_markdown}


def _row(change: Change) -> str:
    effects = ", ".join(effect if effect is Effect.IN_PLACE else f"**{effect}**" for effect in change.effects)
    rolls = f" ({some(map(_code, change.rolls))})" if change.rolls else ""
    return f"| {effects}{rolls} | {_code(_title(change))} | {some(map(_code, change.fields))} |\n"


def _code(text: str) -> str:
    """A backtick would end the span, and a bar the cell."""
    return "`" + (cut(escaped(text), 200).replace("`", r"\x60").replace("|", r"\x7c") or " ") + "`"


def _fenced(lines: list[str]) -> str:
    text = _block(lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}{fence}\n\n"


def _block(lines: list[str]) -> str:
    # GitHub's runner obeys `##[command]` anywhere in a line of a job's log.
    return "".join(cut(escaped(line), _LONGEST_LINE).replace("##[", r"##\x5b") + "\n" for line in lines)


def _title(change: Change) -> str:
    return f"{change.kind} {change.namespace}/{change.name}"


def _change_lines(change: Change, now: datetime) -> list[str]:
    heading = f"{', '.join(change.effects)}: {_title(change)}" + (f" ({change.source})" if change.source else "")
    return [heading, *(f"    {line}" for line in _about(change, now))]


def _about(change: Change, now: datetime) -> Iterator[str]:
    if change.renamed_to:
        yield f"It seems to become {change.renamed_to}. That is another object: this one is deleted, with what it runs"
    if change.renamed_from:
        yield f"It seems to be {change.renamed_from} under another name or namespace. It starts from the beginning"
    if change.rolls:
        yield f"Replaces the pods of: {', '.join(change.rolls)}"
    yield from _limited(change.notes)
    for each in change.running[:_MOST_LINES]:
        lasting = f" for {between(each.since, now)}" if each.since else ""
        yield f"now: {'' if each.name == change.name else each.name + ' is '}{each.state}{lasting}"
    if change.effect is not Effect.REFUSED:
        causes, shown = set(change.fields), {each.field for each in change.differences}
        yield from _limited([_difference(each) for each in change.differences if each.field in causes])
        yield from (f"because of {field}" for field in change.fields[:_MOST_LINES] if field not in shown)
        yield from _limited([f"also {_difference(each)}" for each in change.differences if each.field not in causes])
    if change.runs_before != change.runs_after:
        for label, runs in (("before:", change.runs_before), ("after: ", change.runs_after)):
            yield f"next runs {label} {', '.join(run.strftime('%a %Y-%m-%d %H:%M:%S %Z') for run in runs) or 'none'}"
    if changed := _requests_line(change.requests_before, change.requests_after):
        yield f"requests{' of each run' if change.kind == SCHEDULE.name else ''}: {changed}"


def _limited(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_LINES
    return [*lines[:_MOST_LINES], f"and {more} more; `-o json` has them all"] if more > 0 else lines


def _difference(each: Difference) -> str:
    return f"{each.field}: {_value(each.before)} -> {_value(each.after)}"


def _value(value: Any) -> str:
    if value is None or value == HIDDEN:
        return value or "(none)"
    return cut(json.dumps(value, ensure_ascii=False), _LONGEST_VALUE)


def _operator_lines(change: OperatorChange) -> list[str]:
    def labelled(label: str, items: list[str]) -> list[str]:
        return _limited([f"{label}: {item}" for item in items])

    restart = "It restarts, which stops no Spark pod" if change.restarts else "It does not restart"
    lines = [
        *([restart] if change.differences or not change.notes else []),
        *change.notes,
        *_limited([_difference(each) for each in change.differences]),
        *labelled("namespace added", change.namespaces_added),
        *labelled("namespace dropped", change.namespaces_dropped),
        *labelled("left unwatched", change.unwatched),
        *labelled("moved by the default zone", change.schedules_moved),
        *labelled("right gained", change.rights_gained),
        *labelled("right lost", change.rights_lost),
    ]
    return [f"operator: {change.source}", *(f"    {line}" for line in lines)]


def _closing_lines(plan: Plan) -> list[str]:
    return [*(f"note: {note}" for note in plan.notes), f"Plan: {_summary(plan)}. {_total_line(plan)}".rstrip()]


def _summary(plan: Plan) -> str:
    operators = counted(len(plan.operators), "operator change") if plan.operators else ""
    told = ", ".join(filter(None, [_counts(plan.changes), operators])) or "no changes"
    caveat = "; incomplete, since input could not be read" if plan.errors else ""
    return f"{told}; {plan.unchanged} unchanged{caveat}"


def _counts(changes: list[Change]) -> str:
    return ", ".join(f"{count} {effect}" for effect, count in Counter(each.effect for each in changes).items())


def _total(plan: Plan) -> Requests:
    total = NO_REQUESTS
    for change in plan.changes:
        if change.requests_after != change.requests_before:
            amounts = zip(total, change.requests_after, change.requests_before, strict=True)
            total = Requests(*(so_far + after - before for so_far, after, before in amounts))
    return total


def _total_line(plan: Plan) -> str:
    changes = [
        f"{name} {show(amount, '+')}" for (name, show), amount in zip(_UNITS, _total(plan), strict=True) if amount
    ]
    return f"Requests, if all ran at once: {', '.join(changes)}." if changes else ""


def _requests_line(before: Requests, after: Requests) -> str:
    return ", ".join(
        f"{name} {show(old, '')} -> {show(new, '')} ({show(new - old, '+')})"
        for (name, show), old, new in zip(_UNITS, before, after, strict=True)
        if old != new
    )


def _number(amount: Fraction, sign: str, digits: int = 3) -> str:
    return f"{float(amount):{sign}.{digits}f}".rstrip("0").rstrip(".")


def _size(amount: Fraction, sign: str) -> str:
    return f"{_number(amount / 2**30, sign, 2)}Gi" if abs(amount) >= 2**30 else f"{_number(amount / 2**20, sign, 2)}Mi"


_UNITS: list[tuple[str, Callable[[Fraction, str], str]]] = [("CPU", _number), ("memory", _size), ("GPUs", _number)]


def _change_data(change: Change, now: datetime) -> Json:
    running = [
        {
            "name": each.name,
            "state": each.state,
            "since": each.since and format_time(each.since),
            "seconds": each.since and max(int((now - each.since).total_seconds()), 0),
        }
        for each in change.running
    ]
    runs = {"before": change.runs_before, "after": change.runs_after}
    return {
        "kind": change.kind,
        "namespace": change.namespace,
        "name": change.name,
        "effect": change.effect,
        "fields": change.fields,
        "also": change.also,
        "source": change.source,
        "differences": [each._asdict() for each in change.differences],
        "notes": change.notes,
        "rolls": change.rolls,
        "nextRuns": {side: [run.isoformat() for run in times] for side, times in runs.items()},
        "requests": {"before": _requests_data(change.requests_before), "after": _requests_data(change.requests_after)},
        "renamedFrom": change.renamed_from or None,
        "renamedTo": change.renamed_to or None,
        "running": running,
    }


def _operator_data(change: OperatorChange) -> Json:
    data = {to_camel(name): value for name, value in vars(change).items()}
    return data | {"differences": [each._asdict() for each in change.differences]}


def _requests_data(requests: Requests) -> Json:
    return {"cpu": float(requests.cpu), "memoryBytes": int(requests.memory), "gpus": int(requests.gpus)}
