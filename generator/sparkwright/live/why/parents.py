"""The causes that only a cluster or a Connect server can have. No I/O."""

from collections.abc import Iterator

from sparkwright.live.objects import title
from sparkwright.live.why.cause import Cause
from sparkwright.live.why.facts import Facts
from sparkwright_sidecar.api.children import State
from sparkwright_sidecar.views.kinds import ClusterView


def parent_causes(facts: Facts) -> Iterator[Cause]:
    """One that has the reason of the Stalled or the Waiting condition stands for that condition."""
    if facts.obj.failed_request:
        return  # The rest of its status may be stale.
    cluster = facts.obj if isinstance(facts.obj, ClusterView) else facts.cluster
    if cluster and cluster.state == facts.obj.state == State.READY and not cluster.status.ready_workers:
        subject = "It" if cluster is facts.obj else f"Its cluster, {title(cluster)},"
        advice = "give a group in the cluster's spec.workerGroups some replicas."
        yield Cause("NoWorkers", f"{subject} has no workers, so no executor can start.", (), advice)
