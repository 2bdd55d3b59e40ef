"""What is wrong with a schedule's runs. No I/O."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from sparkwright.live.why.cause import FINE, Cause
from sparkwright.live.why.facts import Facts


def schedule_causes(facts: Facts, explain: Callable[[Facts], list[Cause]]) -> Iterator[Cause]:
    if run := facts.last_run:
        faults = (cause for cause in explain(run) if cause.reason != FINE)
        yield from (replace(cause, summary=f"Its last run, {run.obj.name}: {cause.summary}") for cause in faults)
