"""Joins the readings of each SparkCluster's master to the pure decisions about its autoscaled groups."""

import time
from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from functools import partial

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.cluster import ScalingReason
from sparkwright_sidecar.controllers.children.polls import Poll, Poller
from sparkwright_sidecar.kube.pod_pages import Endpoint, Get
from sparkwright_sidecar.kube.resources import Key, key_of
from sparkwright_sidecar.spark.cluster import naming
from sparkwright_sidecar.spark.cluster.autoscaling import pages
from sparkwright_sidecar.spark.cluster.autoscaling.decide import Memory, Scaling, decide, hold
from sparkwright_sidecar.spark.cluster.autoscaling.fleet import Fleet, fleets_of
from sparkwright_sidecar.spark.cluster.autoscaling.pages import MasterState
from sparkwright_sidecar.spark.cluster.conf import UI_PORT_KEYS, daemon_conf
from sparkwright_sidecar.spark.cluster.reading import Cluster
from sparkwright_sidecar.spark.longrunning.health import is_ready

_EVERY = timedelta(seconds=5)
_MOST_APPLICATIONS = 200
# An application's page begins with what it wants. The rest lists its executors, past ones included.
_SUMMARY_BYTES = 16 * 2**10
_PAGE_BYTES = 2**20
_ALL_PAGES_BYTES = 4 * 2**20
_HELD = "so the number of workers is held"
_NOT_READY = f"The master is not ready, {_HELD}"


async def read_master(default_cores: int | None, get: Get, seconds: float = 3) -> MasterState:
    """It asks for no further page after `seconds`, so that a slow master is read in part rather than not at all."""
    deadline = time.monotonic() + seconds
    overview = pages.read_overview(await get(pages.OVERVIEW))
    if overview.status != pages.ALIVE:
        return MasterState(overview.status, [], [])
    claims, budget = pages.waiting_drivers(overview)[:_MOST_APPLICATIONS], _ALL_PAGES_BYTES
    for number, (path, claim) in enumerate(pages.applications(overview)):
        if number == _MOST_APPLICATIONS or time.monotonic() > deadline:
            # It stands for all that are not read: they want nothing, and their shuffle files may be anywhere.
            claims.append(claim)
            break
        page = await get(path, head=max(min(budget, _PAGE_BYTES), _SUMMARY_BYTES))
        budget -= len(page)
        claims.append(pages.with_page(claim, page, default_cores))
    return MasterState(overview.status, overview.workers, claims)


class Autoscaler:
    def __init__(self, poller: Poller) -> None:
        self._poller = poller
        self._memories: dict[Key, tuple[Endpoint, Memory]] = {}

    def forget(self, key: Key) -> None:
        self._memories.pop(key, None)

    def scale(
        self, cluster: Cluster, live: Mapping[str, Json], pods: list[Json]
    ) -> tuple[list[Scaling], list[Poll[MasterState]]]:
        """No I/O."""
        key = key_of(cluster.obj)
        is_active = cluster.is_autoscaled and not cluster.spec.suspend
        poll = _poll(cluster, live, pods) if is_active else None
        reading = self._poller.latest(key, poll) if poll else None
        fleets = fleets_of(cluster, live, pods, reading.value if reading else None) if cluster.is_autoscaled else []
        if poll is None:
            self.forget(key)
            if is_active:
                return [hold(each, ScalingReason.MASTER_NOT_ALIVE, _NOT_READY) for each in fleets], []
            return [
                replace(hold(each, ScalingReason.SUSPENDED, "The cluster is suspended"), count=0) for each in fleets
            ], []
        if reading is None:
            scalings = [_until_read(each) for each in fleets]
        elif reading.value is None:
            message = f"The master cannot be read, {_HELD}: {reading.error}. The operator must reach its UI port"
            scalings = [hold(each, ScalingReason.MASTER_UNREADABLE, message) for each in fleets]
        else:
            endpoint, memory = self._memories.get(key, (None, Memory()))
            scalings, memory = decide(
                fleets, reading.value, reading.at, memory if endpoint == poll.endpoint else Memory()
            )
            self._memories[key] = poll.endpoint, memory
        return scalings, [poll]


def _until_read(fleet: Fleet) -> Scaling:
    """What an earlier reading showed stands, so that a restart of the operator writes nothing. Other news is stale."""
    reason, message = fleet.reported.reason, fleet.reported.message
    if reason in ("", ScalingReason.SUSPENDED, ScalingReason.EDIT_REFUSED) or message == _NOT_READY:
        reason, message = ScalingReason.STARTING, "The master is about to be read"
    return hold(fleet, reason, message, keeps_marks=True)


def _poll(cluster: Cluster, live: Mapping[str, Json], pods: list[Json]) -> Poll[MasterState] | None:
    name, conf = naming.master_workload(cluster.name), daemon_conf(cluster.spec, naming.MASTER)
    pod = next((pod for pod in pods if pod["metadata"]["name"] == f"{name}-0" and is_ready(pod)), None)
    workload = live.get(f"StatefulSet/{name}")
    endpoint = pod and workload and Endpoint.of(pod, conf.port(UI_PORT_KEYS[naming.MASTER]), workload, cluster.obj)
    return Poll("the master", endpoint, partial(read_master, conf.default_cores), _EVERY) if endpoint else None
