"""Keeps each SparkCluster's workloads, Services and configuration as declared."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from functools import partial

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import CLUSTER
from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.controllers.autoscaler import Autoscaler
from sparkwright_sidecar.controllers.children.controller import ParentController
from sparkwright_sidecar.controllers.children.observed import Declaration
from sparkwright_sidecar.controllers.children.watch import ChildWatch, pod_outline
from sparkwright_sidecar.controllers.controller import Context
from sparkwright_sidecar.kube.resources import CLAIMS, CONFIG_MAPS, INGRESSES, PODS, SERVICES, Key, Resource, key_of
from sparkwright_sidecar.spark.cluster import naming
from sparkwright_sidecar.spark.cluster.autoscaling import writes
from sparkwright_sidecar.spark.cluster.autoscaling.fleet import noted
from sparkwright_sidecar.spark.cluster.objects import cluster_children
from sparkwright_sidecar.spark.cluster.reading import read_cluster
from sparkwright_sidecar.spark.cluster.scaling import overruled_counts, with_live_counts
from sparkwright_sidecar.spark.cluster.status import cluster_status
from sparkwright_sidecar.spark.cluster.upgrading import with_running_scripts
from sparkwright_sidecar.spark.longrunning.health import Obstacle
from sparkwright_sidecar.spark.templates import merge
from sparkwright_sidecar.views.kinds import ClusterView


class ClusterController(ParentController):
    kind = CLUSTER
    view = ClusterView
    label = labels.CLUSTER_NAME
    child_resources = (
        CONFIG_MAPS,
        SERVICES,
        INGRESSES,
        CLAIMS,
        Resource("apps/v1", "Deployment"),
        Resource("apps/v1", "StatefulSet"),
        Resource("networking.k8s.io/v1", "NetworkPolicy"),
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        daemons = f"{labels.SPARK_ROLE} in ({naming.MASTER},{naming.WORKER})"
        self._pods = self.annotated["Pod"] = ChildWatch(self, PODS, self.label, selector=daemons, trim=_outline)
        self._autoscaler = Autoscaler(self.poller)

    def forget(self, key: Key) -> None:
        super().forget(key)
        self._autoscaler.forget(key)

    def declare(self, obj: Json, labelled: Mapping[str, Json], now: datetime) -> Declaration:
        pods = self._pods.of(key_of(obj))
        unmarking = list(writes.unmarking(labelled, pods))
        try:
            cluster = read_cluster(obj, self.context.settings)
        except InvalidSpec as error:
            status = partial(cluster_status, None, pods)
            return Declaration(status, obstacle=Obstacle.of_invalid(error), annotations_if_held=unmarking)
        # An orphan that is about to be adopted keeps its autoscaler's count too.
        declared = with_live_counts(cluster, cluster_children(cluster, self.context.namespace), labelled, pods)
        scalings, polls = self._autoscaler.scale(cluster, labelled, pods)
        counts = {each.fleet.key: writes.deployment_change(each, now) for each in scalings}
        declared = [replace(child, obj=merge(child.obj, counts.get(child.key, {}))) for child in declared]
        autoscaling = {each.fleet.name: writes.status_of(each, now) for each in scalings}
        foreign = {each.fleet.key: notice for each in scalings if (notice := writes.foreign_scaling(each))}
        # The user's own claim may be the very one that was once made here.
        claim = cluster.recovery and cluster.recovery.claim_name
        return Declaration(
            partial(cluster_status, cluster, pods, autoscaling=autoscaling),
            with_running_scripts(declared, labelled),
            spared=[f"PersistentVolumeClaim/{claim}"] if claim else [],
            warnings=cluster.warnings,
            notices=overruled_counts(cluster, labelled) | foreign,
            annotations=[change for each in scalings for change in writes.pod_annotations(each, now)],
            annotations_if_held=unmarking,
            polls=polls,
        )


def _outline(pod: Json) -> Json:
    outline = pod_outline(pod)
    if mark := noted(pod, naming.DRAIN):
        outline["metadata"]["annotations"] = {naming.DRAIN: mark}
    return outline
