"""Reading what an explanation needs. Whatever the user may not read is left out, and the answer makes do."""

import re
from dataclasses import dataclass, field

from sparkwright.live.client import Client, Unreachable
from sparkwright.live.failures import if_possible
from sparkwright.live.installs import Install, find_installs, is_working, reach_of
from sparkwright.live.kueue import find_workload
from sparkwright.live.logs import LogOptions, read_log
from sparkwright.live.permissions import DRIVER_PERMISSIONS, Account, Permission, missing_permissions
from sparkwright.live.pods import EXECUTOR, main_pod, role_of
from sparkwright.live.related import Related, read_related
from sparkwright.live.why.retries import lacks_default_rule
from sparkwright_sidecar.api.application_status import State
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.conditions import WaitReason
from sparkwright_sidecar.api.kinds import APPLICATION, CLUSTER
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import ClusterView, ConnectView, ScheduleView

_LOG_LINES = 300
_CHATTER = re.compile(r"^(\S+ ){1,2}(INFO|DEBUG|TRACE) |^\s+at ")


@dataclass(frozen=True)
class Coverage:
    """The operators that run the object's kind, those that also watch its namespace, and those of them that work."""

    installs: list[Install]
    watching: list[Install]
    working: list[Install]


@dataclass
class Facts:
    obj: AnyView
    pods: list[Json] = field(default_factory=list)
    main_pod: Json | None = None
    log: str = ""
    quotas: list[Json] = field(default_factory=list)
    nodes: list[Json] = field(default_factory=list)
    driver_lacks: list[Permission] = field(default_factory=list)
    workload: Json | None = None
    coverage: Coverage | None = None
    # The operator's. Read only for the limit of a default retry rule.
    settings: Settings | None = None
    # The operator's last word on a status that it could not write.
    blocked: str = ""
    last_run: "Facts | None" = None
    runs: list[ApplicationView] = field(default_factory=list)
    # The one that a Connect server runs on.
    cluster: ClusterView | None = None


def is_ignored(obj: AnyView) -> bool:
    """Not if the operator says that it has tried, and which request failed."""
    if obj.failed_request and obj.failed_request.observed_generation in (None, obj.generation):
        return False
    return not obj.is_answered or (isinstance(obj, ApplicationView) and obj.has_rerun_request)


def gather(client: Client, obj: AnyView, log_patience: float | None = None, related: Related | None = None) -> Facts:
    """With `log_patience`, it does without the log of a node that is silent for so many seconds.

    `related` is for who has read that already.
    """
    related = related or read_related(client, obj)
    facts = Facts(obj, pods=related.pods or [], runs=related.runs or [])
    if is_ignored(obj):
        facts.coverage = if_possible(lambda: _coverage(client, obj))
    if not (obj.waiting and obj.waiting.reason == WaitReason.CRD_OUTDATED):
        events = reversed(related.events or [])
        facts.blocked = next((each.get("message", "") for each in events if _still_blocks(each, obj)), "")
    if obj.waiting and obj.waiting.reason == WaitReason.QUOTA:
        facts.quotas = _quotas(client, obj)
    if isinstance(obj, ScheduleView):
        run = if_possible(lambda: client.find(APPLICATION.name, obj.status.last_run_name, obj.namespace))
        facts.last_run = gather(client, ApplicationView(run), log_patience) if run else None
        return facts
    facts.main_pod = if_possible(lambda: main_pod(client, obj))
    if any(not pod["spec"].get("nodeName") for pod in facts.pods):
        facts.nodes = if_possible(lambda: client.list("Node")) or []
    if isinstance(obj, ApplicationView):
        _gather_of_application(client, obj, facts, log_patience)
    elif isinstance(obj, ConnectView) and (name := obj.spec.get("clusterName")):
        cluster = if_possible(lambda: client.find(CLUSTER.name, name, obj.namespace))
        facts.cluster = ClusterView(cluster) if cluster else None
    return facts


def _still_blocks(event: Json, obj: AnyView) -> bool:
    """An Event outlives its cause, so it counts only until the operator has stored a whole status again."""
    entries = obj.metadata.get("managedFields", ())
    written = max((each.get("time", "") for each in entries if each.get("subresource") == "status"), default="")
    # Both times are the API server's, in whole seconds. Within one, the versions tell which came first.
    told = event["metadata"]["creationTimestamp"], int(event["metadata"]["resourceVersion"])
    is_later = told > (written, int(obj.metadata["resourceVersion"]))
    return event.get("reason") == f"{obj.kind.name}Blocked" and (is_later or not obj.status.conditions)


def _quotas(client: Client, obj: AnyView) -> list[Json]:
    return if_possible(lambda: client.list("ResourceQuota", obj.namespace)) or []


def _gather_of_application(client: Client, app: ApplicationView, facts: Facts, log_patience: float | None) -> None:
    driver, namespace = facts.main_pod, app.namespace
    # The pods of executors that failed may still be there.
    has_executors = app.status.live_executors and any(role_of(pod) == EXECUTOR for pod in facts.pods)
    is_starved = app.state == State.RUNNING and not has_executors
    has_failed = app.state in (State.FAILED, State.FAILING)
    if is_starved:
        facts.quotas = _quotas(client, app)
    if app.is_queued:
        facts.workload = if_possible(lambda: find_workload(client, app))
    if lacks_default_rule(app) and (coverage := if_possible(lambda: _coverage(client, app))):
        facts.settings = next((each.options.settings for each in coverage.watching if each.options), None)
    facts.log = app.last_failure.log_tail if has_failed else ""
    if driver is None or not (is_starved or has_failed):
        return
    # The answer may be pasted anywhere, and the stored cause will do.
    is_secret = has_failed and app.spec.get("sparkConfSecretRefs") and app.last_failure.cause
    if not (facts.log or is_secret):
        facts.log = if_possible(lambda: _telling_lines(client, driver, log_patience)) or ""
    account = Account(namespace, driver["spec"].get("serviceAccountName", "default"))
    facts.driver_lacks = if_possible(lambda: missing_permissions(client, account, namespace, DRIVER_PERMISSIONS)) or []


def _telling_lines(client: Client, driver: Json, patience: float | None) -> str:
    lines = read_log(client, driver, LogOptions(tail=_LOG_LINES, patience=patience))
    try:
        return "\n".join(line.text for line in lines if not _CHATTER.search(line.text))
    except Unreachable:
        if patience is None:
            raise
        return ""


def _coverage(client: Client, obj: AnyView) -> Coverage:
    installs = [install for install in find_installs(client) if install.is_ours and obj.kind in install.kinds]
    watching = [install for install in installs if reach_of(client, install).covers(obj.namespace)]
    return Coverage(installs, watching, [install for install in watching if is_working(client, install)])
