"""The sizes that `restartPolicy.memoryGrowth` gives a role after it has run out of memory. All are in MiB."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from sparkwright_sidecar.api.application import MemoryGrowth
from sparkwright_sidecar.api.application_status import RaisedMemory
from sparkwright_sidecar.api.retries import RETRYING_TYPES
from sparkwright_sidecar.spark.application.job import ROLES, Role
from sparkwright_sidecar.spark.application.resources import Memory, memory_of, overhead_of
from sparkwright_sidecar.spark.application.submission import JobPlan, plan_again
from sparkwright_sidecar.spark.sizes import spark_mebibytes

_FACTOR = 1.5


class Growth(NamedTuple):
    raised: dict[str, RaisedMemory]
    """By role, for the next attempt."""
    message: str


def in_force(plan: JobPlan, recorded: Mapping[str, RaisedMemory]) -> dict[str, RaisedMemory]:
    """Those of the recorded raises that the spec still allows, and that began at the sizes which it still gives."""
    growth = _growth_of(plan)
    if not recorded or growth is None or plan.job.is_in_kueue:
        return {}
    kept: dict[str, RaisedMemory] = {}
    for role in ROLES:
        own, raised = memory_of(plan.job, plan.conf, role), recorded.get(role)
        is_from_own = raised and (raised.spec_heap_mib, raised.spec_overhead_mib) == (own.heap, own.overhead)
        if raised and is_from_own and own.total < _memory_with(own, raised).total <= _limit_of(growth):
            kept[role] = raised
    return kept


def with_raises(plan: JobPlan, recorded: Mapping[str, RaisedMemory]) -> JobPlan:
    """The plan that pods, gangs and quotas go by."""
    raised = in_force(plan, recorded)
    return plan_again(replace(plan.job, raised_memory=raised)) if raised else plan


def grow(plan: JobPlan, recorded: Mapping[str, RaisedMemory], role: Role, *, of_heap: bool) -> Growth | None:
    """`plan` is the spec's own. None if it asks for no growth."""
    growth, raised = _growth_of(plan), in_force(plan, recorded)
    if growth is None:
        return None
    field = f"spec.{role}.{'memory' if of_heap else 'memoryOverhead'}"
    if plan.job.is_in_kueue:
        return Growth(raised, f"{field} is not raised: Kueue admits a job by the sizes in its spec")
    own, factor = memory_of(plan.job, plan.conf, role), growth.factor or _FACTOR
    had = _memory_with(own, raised[role]) if role in raised else own
    room = _limit_of(growth) - had.total
    if room <= 0:
        return Growth(raised, f"{field} is not raised: the pod has {had.total}m, and the limit is {growth.limit}")
    before = had.heap if of_heap else had.overhead
    after = min(math.ceil(max(before, 1) * factor), before + room)
    heap, overhead = had.heap, after
    if of_heap:
        # An overhead that is a share of the heap follows it, as far as there is room.
        share = overhead_of(plan.job, plan.conf, role, after)
        heap, overhead = after, max(had.overhead, min(share, had.overhead + room - (after - before)))
    raised[role] = RaisedMemory(
        heap_mib=heap, overhead_mib=overhead, spec_heap_mib=own.heap, spec_overhead_mib=own.overhead
    )
    return Growth(raised, f"{field} is raised from {before}m to {after}m")


def _growth_of(plan: JobPlan) -> MemoryGrowth | None:
    policy = plan.spec.restart_policy
    return policy.memory_growth if policy and policy.type in RETRYING_TYPES else None


def _limit_of(growth: MemoryGrowth) -> int:
    return spark_mebibytes(growth.limit, binary_units=True)


def _memory_with(own: Memory, raised: RaisedMemory) -> Memory:
    return Memory(max(own.heap, raised.heap_mib), max(own.overhead, raised.overhead_mib), own.beside)
