"""Removing workers, but never a busy one.

The master may give an idle worker an executor at any instant, so no reading makes it safe to remove. Hence:

1. An idle worker's pod is marked.
2. The pod sees the mark, and decommissions its worker only if that is still idle (`workloads.py`).
3. A later reading shows the worker decommissioned and empty. It can get no more work, so that stays true.
4. The count is lowered, and the marks' deletion cost makes the ReplicaSet take those very pods.

A worker that has got work meanwhile loses its mark. If it is decommissioned already, it restarts once that work ends.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from sparkwright_sidecar.spark.cluster.autoscaling.fleet import Fleet, Member

_AT_ONCE = 50
_MARK_PRECISION = timedelta(seconds=1)
# A marked pod starts no worker. One that was starting as it was marked has registered by then.
_START_UP = timedelta(seconds=30)
_GIVE_UP = timedelta(minutes=5)


@dataclass(frozen=True)
class Drain:
    count: int
    leaving: list[Member]
    """Those that should have the mark."""


def drain(fleet: Fleet, used_at: Mapping[str, datetime], at: datetime, *, is_wanted: bool, is_quiet: bool) -> Drain:
    """`is_wanted`: applications lack this group's cores now. `is_quiet`: they have not for `idleSeconds`."""
    bounds, members = fleet.bounds, fleet.members
    marked = [member for member in members if member.marked_at]
    spare = max(len(members) - (bounds.max_replicas if is_wanted else bounds.min_replicas), 0)
    leaving = [member for member in marked if not member.is_busy and not is_overdue(member, at)][:spare]
    if not fleet.is_settled or len(leaving) < len(marked):
        return Drain(fleet.count, leaving)

    # One batch at a time: the ReplicaSet could not tell a pod that has drained from one that is only marked.
    if marked:
        is_done = all(_has_drained(member, at) for member in marked) and _would_take(marked, members)
        return Drain(len(members) - len(marked) if is_done else fleet.count, leaving)

    floor = bounds.min_replicas if is_quiet else bounds.max_replicas
    if fleet.count > max(len(members), floor) and _would_take([], members):
        return Drain(max(len(members), floor), [])  # Pods that a quota never let in.
    free = sorted((each for each in members if not each.is_busy), key=lambda each: (each.is_ready, used_at[each.uid]))
    idle_since = at - timedelta(seconds=bounds.idle_seconds)
    idle = [member for member in free if is_quiet and used_at[member.uid] <= idle_since]
    above_maximum = free[: max(len(members) - bounds.max_replicas, 0)]
    chosen = max(idle[:spare], above_maximum, key=len)[:_AT_ONCE]
    return Drain(fleet.count, chosen if _would_take(chosen, members) else [])


def is_overdue(member: Member, at: datetime) -> bool:
    return member.marked_at is not None and abs(at - member.marked_at) > _GIVE_UP


def _has_drained(member: Member, at: datetime) -> bool:
    # Only the mark keeps a decommissioned worker from restarting, so the reading must be the later of the two.
    if member.marked_at is None or at <= member.marked_at + _MARK_PRECISION:
        return False
    if member.worker:
        return not member.is_alive
    # A pod that is ready has a worker, which may be on its way back to a restarted master.
    return not member.is_ready and at >= member.marked_at + _START_UP


def _would_take(chosen: list[Member], members: list[Member]) -> bool:
    """A ReplicaSet removes the pods that are not ready first, whatever they cost."""
    uids = {member.uid for member in chosen}
    ahead = [member for member in members if member.uid not in uids and not member.is_ready]
    return not any(member.is_busy for member in ahead) and not (ahead and any(each.is_ready for each in chosen))
