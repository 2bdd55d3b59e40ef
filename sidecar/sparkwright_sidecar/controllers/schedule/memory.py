"""The memory that a schedule's next run starts at: what `memoryGrowth` gave the runs that completed."""

from sparkwright_sidecar.api.application_status import RaisedMemory, State
from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.controllers.schedule.observed import Observed


def working_memory(seen: Observed) -> dict[str, RaisedMemory]:
    stored, schedule = seen.view.status, seen.schedule
    # A run counts only as it ends, and only for a raise of its own. Else one that is kept as history, or that merely
    # started with the raise, would bring back what an edit has dropped.
    news = [
        run.status.raised_memory
        for run in (*seen.departed, *seen.runs)
        if run.outcome is State.COMPLETED and run.has_grown and run.name in stored.active_run_names
    ]
    known = [stored.raised_memory, *news]
    if not isinstance(schedule, InvalidSpec):
        known = list(map(schedule.raises_in_force, known))
    # Where runs overlap, the one that needed less may be the last to end.
    raises = sorted((pair for each in known for pair in each.items()), key=lambda pair: _size(pair[1]))
    return dict(raises)


def _size(raised: RaisedMemory) -> int:
    return raised.heap_mib + raised.overhead_mib
