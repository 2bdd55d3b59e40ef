"""What a pod holds on its node, and from when to when."""

import math
from functools import lru_cache
from typing import NamedTuple

from sparkwright_sidecar.api.base import Json, parse_time
from sparkwright_sidecar.api.conditions import container_statuses
from sparkwright_sidecar.spark.application.resources import pod_requests
from sparkwright_sidecar.spark.sizes import MIB


class Size(NamedTuple):
    millicores: int
    memory_mib: int
    gpus: int


class Hold(NamedTuple):
    """Its times are seconds since 1970, which take less memory than dates."""

    size: Size
    since: int
    until: int | None = None


def read_hold(pod: Json, *, has_ended: bool) -> Hold | None:
    """None until a node has taken the pod. It holds its requests from then on, also while its image is pulled."""
    status = pod.get("status") or {}
    states = [state for container in container_statuses(status) for state in container["state"].values()]
    start = status.get("startTime") or min(filter(None, (state.get("startedAt") for state in states)), default=None)
    if start is None:
        return None
    until = None
    if has_ended:
        # A container that the kubelet lost track of has no times.
        exits = [each["state"].get("terminated", {}).get("finishedAt") for each in status.get("containerStatuses", ())]
        changes = [condition.get("lastTransitionTime") for condition in status.get("conditions", ())]
        until = _seconds(max(filter(None, [start, *(exits if any(exits) else changes)])))
    return Hold(_size(pod["spec"]), _seconds(start), until)


def _size(spec: Json) -> Size:
    requests = pod_requests(spec)
    gpus = sum(amount for name, amount in requests.items() if name.endswith("/gpu"))
    return _shared(math.ceil(requests.get("cpu", 0) * 1000), math.ceil(requests.get("memory", 0) / MIB), int(gpus))


# Thousands of pods have the same few sizes.
_shared = lru_cache(maxsize=256)(Size)


def _seconds(time: str) -> int:
    return int(parse_time(time).timestamp())
