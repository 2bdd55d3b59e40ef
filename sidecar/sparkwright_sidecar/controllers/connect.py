"""Keeps each SparkConnect's server alive while it is wanted, and replaces it when the spec changes."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import partial

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json, parse_time
from sparkwright_sidecar.api.conditions import Waiting, WaitReason
from sparkwright_sidecar.api.connect import ConnectStatus
from sparkwright_sidecar.api.kinds import CONNECT, is_owned
from sparkwright_sidecar.api.labels import is_restored
from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.controllers.children.controller import ParentController
from sparkwright_sidecar.controllers.children.observed import Declaration
from sparkwright_sidecar.controllers.children.polls import Poll
from sparkwright_sidecar.controllers.children.watch import ChildWatch, pod_outline
from sparkwright_sidecar.controllers.controller import Context
from sparkwright_sidecar.controllers.history_servers import HistoryServers
from sparkwright_sidecar.kube.pod_pages import Endpoint, Get
from sparkwright_sidecar.kube.resources import CONFIG_MAPS, PODS, SERVICES, Key, key_of
from sparkwright_sidecar.kube.stored import Stored
from sparkwright_sidecar.spark.cluster.naming import MASTER
from sparkwright_sidecar.spark.connect import pages
from sparkwright_sidecar.spark.connect.conf import fit_event_log, server_conf, server_pod_name
from sparkwright_sidecar.spark.connect.course import Course, set_course, wake_token
from sparkwright_sidecar.spark.connect.idle import Sighting, reading_interval
from sparkwright_sidecar.spark.connect.master import attached_master
from sparkwright_sidecar.spark.connect.objects import connect_children, is_outdated, needs_pod, pod_ports
from sparkwright_sidecar.spark.connect.reading import Connect, has_ui, own_properties, read_connect
from sparkwright_sidecar.spark.connect.status import by_phase, connect_status
from sparkwright_sidecar.spark.history.event_log import EventLog, needs_server, server_name
from sparkwright_sidecar.spark.longrunning.health import Obstacle, has_ended, is_ready
from sparkwright_sidecar.views.kinds import ConnectView

# A pod that the kubelet rejects ends at once, and so would each successor.
_SHORTEST_LIFE = timedelta(seconds=10)
_EXECUTOR_DEBOUNCE_SECONDS = 1.0
_COUNT_INTERVAL = timedelta(seconds=15)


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

    async def reconcile(self, record: Stored) -> datetime | None:
        until = await super().reconcile(record)
        # A request that arrives during a write of the status passes for that write's echo, and wakes nobody.
        latest = self.objects.get(record.key)
        is_asked = latest and latest is not record and wake_token(latest.load()) != wake_token(record.load())
        return self.context.clock() if is_asked else until

    def declare(self, obj: Json, labelled: Mapping[str, Json], now: datetime) -> Declaration:
        executors, stored = self._executors.of(key_of(obj)), ConnectStatus.read(obj.get("status"))
        litter = [pod for pod in executors if _is_restored_orphan(pod)]
        try:
            connect = read_connect(obj, self.context.settings)
        except InvalidSpec as error:
            status = partial(connect_status, None, Course(stored), by_phase(executors))
            return Declaration(status, obstacle=Obstacle.of_invalid(error), litter=litter)
        key = f"Pod/{server_pod_name(connect.name)}"
        server = labelled[key] if key in labelled and is_owned(labelled[key], obj) else None
        master, obstacle = None, None if connect.spec.restart_policy else _back_off(server, now)
        if cluster := connect.spec.cluster_name:
            master = attached_master(cluster, self._masters.of(Key(connect.namespace, cluster)))
            if master is None:
                message = f"SparkCluster {cluster} does not exist, is suspended or has no ready master"
                obstacle = Obstacle(WaitReason.CLUSTER_NOT_READY, message)
        found = self._event_log(connect)
        event_log = found if isinstance(found, EventLog) else None
        children = connect_children(connect, master, server, event_log)
        if isinstance(found, Waiting) and needs_pod(children, server):
            obstacle = obstacle or Obstacle(found.reason, found.message)

        sessions, on_cluster = _polls(connect, server)
        reading = self.poller.latest(key_of(obj), sessions) if sessions else None
        course = set_course(
            connect,
            server,
            Sighting(reading.at, reading.value, reading.error) if reading else None,
            now,
            is_outdated=server is not None and is_outdated(children, server),
            pods=sum(not has_ended(pod) for pod in [*executors, *filter(None, [server])]),
        )
        counts = self._count(key_of(obj), on_cluster, stored) if on_cluster else by_phase(executors)
        if course.removes_pod:
            children = [child for child in children if child.key != key]
            # As litter it goes even while an edit of another child is refused. Its executors go with it.
            litter += filter(None, [server])
        # What would keep a server from starting is no matter while none is to start.
        obstacle = None if course.verdict else obstacle
        return Declaration(
            partial(connect_status, connect, course, counts),
            children,
            spared=[key] if obstacle or course.spares_pod else [],
            obstacle=obstacle,
            litter=litter,
            warnings=[*connect.warnings, *server_conf(connect).warnings, *fit_event_log(connect, event_log)[1]],
            polls=[] if course.removes_pod else [poll for poll in (sessions, on_cluster) if poll],
            until=course.until,
        )

    def _count(self, key: Key, poll: Poll[int], stored: ConnectStatus) -> dict[str, int]:
        """Executors on a cluster have no pods, so only their driver can count them."""
        if (reading := self.poller.latest(key, poll)) is None:
            return stored.executors
        return {} if reading.value is None else {"running": reading.value}

    def _event_log(self, connect: Connect) -> EventLog | Waiting | None:
        named = connect.spec.history_server
        name = server_name(named, self.context.settings.for_namespace(connect.namespace))
        found = self._history_servers.find(Key(connect.namespace, name)) if name else None
        is_needed = needs_server(own_properties(connect.spec), is_named=bool(named))
        return None if isinstance(found, Waiting) and not is_needed else found


def _polls(connect: Connect, server: Json | None) -> tuple[Poll[pages.Activity] | None, Poll[int] | None]:
    """Of its sessions, if it may stop when idle, and of its executors, if they are on a cluster."""
    endpoint = Endpoint.of(server, pod_ports(connect)["web-ui"], connect.obj) if server and is_ready(server) else None
    if endpoint is None:
        return None, None
    timeout = connect.spec.idle_timeout_seconds
    counts = connect.spec.cluster_name and has_ui(connect.spec)
    return (
        Poll("its sessions", endpoint, _read_sessions, reading_interval(timeout)) if timeout else None,
        Poll("its executors", endpoint, _read_executors, _COUNT_INTERVAL) if counts else None,
    )


async def _read_sessions(get: Get) -> pages.Activity:
    activity = pages.read_activity(await get(pages.SESSIONS, head=pages.SESSIONS_HEAD))
    if activity.sessions:
        return activity
    # A query ends with its session. But the page misses a session whose event Spark has dropped under load.
    jobs = await get(await _application(get) + pages.RUNNING_JOBS, head=pages.JOBS_HEAD)
    return activity._replace(runs_jobs=pages.lists_jobs(jobs))


async def _read_executors(get: Get) -> int:
    return pages.count_executors(await get(await _application(get) + pages.EXECUTORS))


async def _application(get: Get) -> str:
    return pages.application_path(await get(pages.APPLICATIONS))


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
