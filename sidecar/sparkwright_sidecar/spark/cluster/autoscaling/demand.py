"""Shares what the applications lack among the groups, in the order of the spec."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from sparkwright_sidecar.spark.cluster.autoscaling.fleet import Fleet
from sparkwright_sidecar.spark.cluster.autoscaling.pages import Claim

UNLIMITED = 2**31 - 1
"""Cores, as Spark counts those of an application without a maximum."""

Unfit = Mapping[str, int]
"""By application: it left a whole worker unused when it was short of that many cores."""


@dataclass
class Demand:
    """On one group."""

    cores: int = 0
    is_cut: bool = False
    """Some of it is above this group's maximum, and no other group has room."""
    homeless: list[Claim] = field(default_factory=list)
    """Those that have nothing, and fit no autoscaled group."""

    def workers(self, fleet: Fleet) -> int:
        return math.ceil(self.cores / fleet.group.size.cores)


def cores_left(claim: Claim) -> int:
    return UNLIMITED if claim.cores_left is None else claim.cores_left


def runs_on(claim: Claim, fleet: Fleet) -> bool:
    """It has had an executor there, and may have another such."""
    return cores_left(claim) >= (claim.executor_cores or 1) and not claim.hosts.isdisjoint(fleet.hosts)


def may_fit(claim: Claim, fleet: Fleet, unfit: Unfit) -> bool:
    size = fleet.group.size
    is_unfit = cores_left(claim) <= unfit.get(claim.id, -1)
    return claim.memory_mib <= size.memory_mib and claim.least_cores <= size.cores and not is_unfit


def share(
    claims: list[Claim], fleets: list[Fleet], unfit: Mapping[str, Unfit], stuck: Collection[str]
) -> dict[str, Demand]:
    """By group. One that is `stuck` keeps its share, but the next group gets that too."""
    demands = {fleet.name: Demand() for fleet in fleets}
    room = {each.name: max(each.bounds.max_replicas - each.alive, 0) * each.group.size.cores for each in fleets}
    for claim in (claim for claim in claims if claim.is_short):
        fitting = [fleet for fleet in fleets if may_fit(claim, fleet, unfit[fleet.name])]
        if not fitting and not claim.granted:
            for demand in demands.values():
                demand.homeless.append(claim)
        served = 0
        for fleet in fitting:
            wanted = max(_cores_wanted(claim, fleet) - served, 0)
            taken = min(wanted, room[fleet.name])
            room[fleet.name] -= taken
            demands[fleet.name].cores += taken
            if fleet.name not in stuck:
                served += taken
                if taken == wanted:
                    break
        else:
            for fleet in fitting:
                demands[fleet.name].is_cut |= not room[fleet.name]
    return demands


def _cores_wanted(claim: Claim, fleet: Fleet) -> int:
    """Too few rather than too many: the next reading asks for the rest."""
    wanted, one_worker = cores_left(claim), fleet.group.size.cores
    if claim.executors_left is not None:
        wanted = min(wanted, claim.executors_left * (claim.executor_cores or 1))
    # Only a worker can show whether the executors have too many cores for it, so one is tried first.
    is_proven = claim.executor_cores is not None and claim.executor_cores <= one_worker
    return wanted if is_proven else min(wanted, one_worker)
