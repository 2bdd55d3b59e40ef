"""The next count of each group, from one reading of the master. The same reading gives the same answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sparkwright_sidecar.api.cluster import ScalingReason
from sparkwright_sidecar.spark.cluster.autoscaling.demand import Demand, Unfit, cores_left, may_fit, runs_on, share
from sparkwright_sidecar.spark.cluster.autoscaling.drain import drain, is_overdue
from sparkwright_sidecar.spark.cluster.autoscaling.fleet import Fleet, Member
from sparkwright_sidecar.spark.cluster.autoscaling.pages import ALIVE, DECOMMISSIONED, Claim, MasterState

LEAST_STEP = 4
"""A group grows by this many workers at a time, or by as many as it has."""
PATIENCE = timedelta(minutes=3)
"""For new workers, which may need new nodes. Then the next group is asked too."""
_LONGEST_GAP = timedelta(minutes=1)
_MOST_UNFIT = 200


@dataclass(frozen=True)
class Memory:
    """Of earlier readings. To lose it, as a restart does, only makes the waits begin again."""

    at: datetime | None = None
    used_at: dict[str, datetime] = field(default_factory=dict)
    """By pod UID: when it was last seen busy, or else first seen."""
    marked: set[str] = field(default_factory=set)
    """By pod UID. One that loses its mark begins its idle time again, or a refused count would be tried at once."""
    wanted_at: dict[str, datetime] = field(default_factory=dict)
    """By group: when applications last lacked its cores."""
    incomplete_since: dict[str, datetime] = field(default_factory=dict)
    """By group: since when it has lacked workers that were asked for, with none arriving."""
    alive: dict[str, int] = field(default_factory=dict)
    declined_since: dict[tuple[str, str, int], datetime] = field(default_factory=dict)
    """By group, application and its cores: since when it has left a whole worker unused."""


@dataclass(frozen=True)
class Scaling:
    fleet: Fleet
    count: int
    leaving: Sequence[Member]
    reason: str
    message: str
    unfit: Unfit


def hold(fleet: Fleet, reason: str, message: str, *, keeps_marks: bool = False) -> Scaling:
    leaving = [member for member in fleet.members if keeps_marks and member.marked_at]
    count = max(fleet.count, fleet.bounds.min_replicas)
    return Scaling(fleet, count, leaving, reason, message, fleet.reported.unfit_applications)


def decide(fleets: list[Fleet], master: MasterState, at: datetime, before: Memory) -> tuple[list[Scaling], Memory]:
    if master.status != ALIVE:
        message = f"The master is {master.status}, so the number of workers is held until it is ALIVE"
        return [hold(fleet, ScalingReason.MASTER_NOT_ALIVE, message) for fleet in fleets], Memory()
    if before.at is None or not timedelta() <= at - before.at <= _LONGEST_GAP:
        before = Memory()
    memory = Memory(at)
    for fleet in fleets:
        _remember(fleet, master, at, before, memory)
    unfit = {fleet.name: _unfit(fleet, master.claims, at, memory) for fleet in fleets}
    stuck = [name for name, since in memory.incomplete_since.items() if at >= since + PATIENCE]
    demands = share(master.claims, fleets, unfit, stuck)
    scalings = []
    for fleet in fleets:
        demand = demands[fleet.name]
        is_wanted = bool(demand.cores or demand.is_cut)
        memory.wanted_at[fleet.name] = wanted_at = at if is_wanted else before.wanted_at.get(fleet.name, at)
        is_quiet = at >= wanted_at + timedelta(seconds=fleet.bounds.idle_seconds)
        draining = drain(fleet, memory.used_at, at, is_wanted=is_wanted, is_quiet=is_quiet)
        count = max(draining.count, _needed(fleet, demand), fleet.bounds.min_replicas)
        reason, message = _explain(fleet, demand, count, len(draining.leaving), is_stuck=fleet.name in stuck)
        scalings.append(Scaling(fleet, count, draining.leaving, reason, message, unfit[fleet.name]))
    return scalings, memory


def _remember(fleet: Fleet, master: MasterState, at: datetime, before: Memory, memory: Memory) -> None:
    for member in fleet.members:
        is_reprieved = member.uid in before.marked and not member.marked_at
        is_used = member.is_busy or is_overdue(member, at) or is_reprieved
        memory.used_at[member.uid] = at if is_used else before.used_at.get(member.uid, at)
    memory.marked.update(member.uid for member in fleet.members if member.marked_at)
    memory.alive[fleet.name] = fleet.alive
    if fleet.alive + sum(bool(each.marked_at and not each.is_alive) for each in fleet.members) < fleet.count:
        has_gained = fleet.alive > before.alive.get(fleet.name, 0)
        memory.incomplete_since[fleet.name] = at if has_gained else before.incomplete_since.get(fleet.name, at)
    # The master does not at once replace the executors of a worker that it decommissions.
    if fleet.has_unused_worker and not any(w.state == DECOMMISSIONED and w.coresused for w in master.workers):
        for claim in master.claims:
            if claim.is_short and may_fit(claim, fleet, {}):
                key = (fleet.name, claim.id, claim.granted)
                memory.declined_since[key] = before.declined_since.get(key, at)


def _unfit(fleet: Fleet, claims: list[Claim], at: datetime, memory: Memory) -> Unfit:
    """It takes two readings, since the pages of one are not of the same instant."""
    unfit = {}
    for claim in (claim for claim in claims if not runs_on(claim, fleet)):
        known = fleet.reported.unfit_applications.get(claim.id)
        if memory.declined_since.get((fleet.name, claim.id, claim.granted), at) < at:
            unfit[claim.id] = max(cores_left(claim), known or 0)
        elif known is not None:
            unfit[claim.id] = known
    return dict(sorted(unfit.items())[:_MOST_UNFIT])


def _needed(fleet: Fleet, demand: Demand) -> int:
    """Counted from the workers that have registered, so pods that stay pending bring no more after them."""
    if not demand.cores or fleet.has_unused_worker:
        return 0
    return fleet.alive + min(demand.workers(fleet), max(fleet.alive, LEAST_STEP))


def _explain(fleet: Fleet, demand: Demand, count: int, leaving: int, *, is_stuck: bool) -> tuple[str, str]:
    """With no figure that changes while nothing is done, or the status would be written at every reading."""
    bounds, size, missing = fleet.bounds, fleet.group.size, count - fleet.alive
    if missing > 0 and not leaving and (is_stuck or fleet.trouble):
        cause = fleet.trouble or "see the logs of the pods that are not ready"
        return ScalingReason.WORKERS_PENDING, f"Waiting for {_workers(missing)} to start: {cause}"
    if demand.homeless:
        claim = min(demand.homeless, key=lambda each: each.id)
        offer = f"a worker offers {size.cores} core{'s' * (size.cores != 1)} and {size.memory_mib}m"
        what = "driver" if claim.id.startswith("driver-") else "executor"
        if claim.memory_mib > size.memory_mib:
            need, remedy = f"{claim.memory_mib}m", f"spark.{what}.memory"
        else:
            need, remedy = "more cores or other resources", f"spark.{what}.cores"
        message = f"No worker is added for {claim.id}: its {what} needs {need}, and {offer}"
        return ScalingReason.EXECUTOR_DOES_NOT_FIT, f"{message}; lower {remedy}, or make the workers larger"
    if leaving:
        return ScalingReason.DRAINING, f"Removing {_workers(leaving)} with no work"
    if missing > 0:
        return ScalingReason.GROWING, f"Growing to {_workers(count)}"
    # An application that leaves a whole worker unused would not use another.
    if demand.is_cut and count >= bounds.max_replicas and not fleet.has_unused_worker:
        message = f"Applications want more cores than {_workers(count)} can give"
        return ScalingReason.AT_MAXIMUM, f"{message}; raise maxReplicas, or limit them with spark.cores.max"
    if count > bounds.max_replicas:
        return ScalingReason.DRAINING, "It has more workers than maxReplicas; each goes once it has no work"
    return ScalingReason.STEADY, "No application is waiting for more of these workers"


def _workers(count: int) -> str:
    return f"{count} worker{'s' * (count != 1)}"
