"""Keeps each SparkConnect's server alive, and replaces it when the spec changes."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import partial

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json, parse_time
from sparkwright_sidecar.api.conditions import Waiting, WaitReason
from sparkwright_sidecar.api.kinds import CONNECT
from sparkwright_sidecar.api.labels import is_restored
from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.controllers.children.controller import ParentController
from sparkwright_sidecar.controllers.children.observed import Declaration
from sparkwright_sidecar.controllers.children.watch import ChildWatch, pod_outline
from sparkwright_sidecar.controllers.controller import Context
from sparkwright_sidecar.controllers.history_servers import HistoryServers
from sparkwright_sidecar.kube.resources import CONFIG_MAPS, PODS, SERVICES, Key, key_of
from sparkwright_sidecar.spark.cluster.naming import MASTER
from sparkwright_sidecar.spark.connect.conf import fit_event_log, server_conf, server_pod_name
from sparkwright_sidecar.spark.connect.master import attached_master
from sparkwright_sidecar.spark.connect.objects import connect_children, needs_pod
from sparkwright_sidecar.spark.connect.reading import Connect, own_properties, read_connect
from sparkwright_sidecar.spark.connect.status import connect_status
from sparkwright_sidecar.spark.history.event_log import EventLog, needs_server, server_name
from sparkwright_sidecar.spark.longrunning.children import is_owned
from sparkwright_sidecar.spark.longrunning.health import Obstacle, has_ended
from sparkwright_sidecar.views.kinds import ConnectView

# A pod that the kubelet rejects ends at once, and so would each successor.
_SHORTEST_LIFE = timedelta(seconds=10)
_EXECUTOR_DEBOUNCE_SECONDS = 1.0


class ConnectController(ParentController):
    kind = CONNECT
    view = ConnectView
    label = labels.CONNECT_NAME
    child_resources = (CONFIG_MAPS, SERVICES)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        role = labels.SPARK_ROLE
        self.children["Pod"] = ChildWatch(self, PODS, self.label, selector=f"{role}!=executor")
        self._executors = ChildWatch(
            self,
            PODS,
            self.label,
            selector=f"{role}=executor",
            trim=lambda pod: pod_outline(pod, ("phase",)),
            on_change=lambda key: self.wake(key, after=_EXECUTOR_DEBOUNCE_SECONDS),
        )
        self._masters = ChildWatch(
            self, PODS, labels.CLUSTER_NAME, selector=f"{role}={MASTER}", on_change=self._on_master
        )
        self._history_servers = HistoryServers(context, self._wake_all)

    def _on_master(self, cluster: Key) -> None:
        for record in self.objects.records(cluster.namespace):
            if (record.load().get("spec") or {}).get("clusterName") == cluster.name:
                self.wake(record.key)

    def declare(self, obj: Json, labelled: Mapping[str, Json], now: datetime) -> Declaration:
        executors = self._executors.of(key_of(obj))
        litter = [pod for pod in executors if _is_restored_orphan(pod)]
        try:
            connect = read_connect(obj, self.context.settings)
        except InvalidSpec as error:
            status = partial(connect_status, None, executors)
            return Declaration(status, obstacle=Obstacle.of_invalid(error), litter=litter)
        key = f"Pod/{server_pod_name(connect.name)}"
        server = labelled[key] if key in labelled and is_owned(labelled[key], obj) else None
        master, obstacle = None, _back_off(server, now)
        if cluster := connect.spec.cluster_name:
            master = attached_master(cluster, self._masters.of(Key(connect.namespace, cluster)))
            if master is None:
                message = f"SparkCluster {cluster} does not exist or has no ready master"
                obstacle = Obstacle(WaitReason.CLUSTER_NOT_READY, message)
        found = self._event_log(connect)
        event_log = found if isinstance(found, EventLog) else None
        children = connect_children(connect, master, server, event_log)
        if isinstance(found, Waiting) and needs_pod(children, server):
            obstacle = obstacle or Obstacle(found.reason, found.message)
        return Declaration(
            partial(connect_status, connect, executors),
            children,
            spared=[key] if obstacle else [],
            obstacle=obstacle,
            litter=litter,
            warnings=[*connect.warnings, *server_conf(connect).warnings, *fit_event_log(connect, event_log)[1]],
        )

    def _event_log(self, connect: Connect) -> EventLog | Waiting | None:
        named = connect.spec.history_server
        name = server_name(named, self.context.settings.for_namespace(connect.namespace))
        found = self._history_servers.find(Key(connect.namespace, name)) if name else None
        is_needed = needs_server(own_properties(connect.spec), is_named=bool(named))
        return None if isinstance(found, Waiting) and not is_needed else found


def _is_restored_orphan(executor: Json) -> bool:
    """Its server is gone, and without an owner nothing would collect it."""
    return is_restored(executor) and "ownerReferences" not in executor["metadata"]


def _back_off(pod: Json | None, now: datetime) -> Obstacle | None:
    if pod and has_ended(pod) and now < parse_time(pod["metadata"]["creationTimestamp"]) + _SHORTEST_LIFE:
        cause = pod["status"].get("message") or pod["status"]["phase"]
        return Obstacle(
            WaitReason.BACK_OFF, f"The server's pod ended as soon as it began, and will be replaced: {cause}"
        )
    return None
