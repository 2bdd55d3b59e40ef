"""What a change of the operator's values does to the operator, and whom it stops serving."""

from collections.abc import Sequence
from typing import Any

from sparkwright.documents.comparing import differing_paths
from sparkwright.live.installs import CONTAINER
from sparkwright.plan.differences import difference
from sparkwright.plan.history_servers import waits_for_defaults
from sparkwright.plan.pairing import Pair
from sparkwright.plan.result import Change, OperatorChange
from sparkwright.plan.rights import changed_rights
from sparkwright.plan.schedule import DEFAULT_ZONE
from sparkwright.plan.side import Entry, Environment, Side
from sparkwright.render.manifests import is_console, operator_deployment
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.spark.longrunning.children import RESTARTED_AT
from sparkwright_sidecar.spark.respelling import respelt, without_empty_fields

# What the API server fills in where a pod's template is silent.
_SERVER_DEFAULTS: Json = {
    "defaultMode": 420,
    "dnsPolicy": "ClusterFirst",
    "failureThreshold": 3,
    "initialDelaySeconds": 0,
    "periodSeconds": 10,
    "protocol": "TCP",
    "restartPolicy": "Always",
    "schedulerName": "default-scheduler",
    "scheme": "HTTP",
    "successThreshold": 1,
    "terminationGracePeriodSeconds": 30,
    "terminationMessagePath": "/dev/termination-log",
    "terminationMessagePolicy": "File",
    "timeoutSeconds": 1,
}


def operator_changes(
    old: Side, new: Side, kept: Sequence[Pair], judged: Sequence[tuple[Entry, Change]]
) -> list[OperatorChange]:
    changes = []
    olds, news = ({each.source: each for each in side.environments} for side in (old, new))
    if len(olds) == 1 == len(news):
        olds = dict.fromkeys(news, old.environments[0])  # The same operator, whatever its files are called.
    for source in olds | news:
        before, after = olds.get(source), news.get(source)
        if before is None:
            changes.append(OperatorChange(source, notes=["This operator is new"]))
        elif after is None:
            note = "This operator is gone: if it is uninstalled, its jobs run on and nothing watches them"
            changes.append(OperatorChange(source, notes=[note]))
        elif change := _change(before, after):
            own = [(was, now) for was, now in kept if now.environment is after or was.environment is before]
            change.unwatched = [str(now.key) for was, now in own if was.is_served and not now.is_served]
            moved = (entry for entry, each in judged if entry.environment is after and DEFAULT_ZONE in each.fields)
            change.schedules_moved = [str(entry.key) for entry in moved]
            change.notes += waits_for_defaults(before, after, new)
            changes.append(change)
    return changes


def _change(before: Environment, after: Environment) -> OperatorChange | None:
    if (before.values, before.found, before.chart_version) == (after.values, after.found, after.chart_version):
        return None
    change = OperatorChange(after.source)
    old, new = _deployed(before), _deployed(after)
    change.restarts = old | {"replicas": 0} != new | {"replicas": 0} or before.chart_version != after.chart_version
    old["console"], new["console"] = _console(before), _console(after)
    change.notes += _console_notes(old["console"], new["console"], before.chart_version != after.chart_version)
    if old["console"]["enabled"] != new["console"]["enabled"]:
        old["console"], new["console"] = ({"enabled": each["console"]["enabled"]} for each in (old, new))
    if before.values and after.values:
        old = before.values.to_json() | {"chartVersion": before.chart_version}
        new = after.values.to_json() | {"chartVersion": after.chart_version}
    change.differences = [difference(old, new, path) for path in differing_paths(old, new)]
    change.rights_gained, change.rights_lost = changed_rights(before.objects, after.objects)
    watched, to_watch = before.operator.namespaces, after.operator.namespaces
    if watched is not None and to_watch is not None:
        change.namespaces_added, change.namespaces_dropped = sorted(to_watch - watched), sorted(watched - to_watch)
    elif to_watch is not None:
        change.notes.append("It stops watching every namespace that the new list leaves out")
    elif watched is not None:
        change.notes.append("It no longer keeps to a list of namespaces")
    if any(each.field.startswith("sparkJobNamespaceSelector") for each in change.differences):
        change.notes.append("Which namespaces a selector takes in, only --live can tell")
    if _default_rules(before) != _default_rules(after):
        change.notes.append(
            "The default retry rules apply from each job's next failure, to running jobs too, and restart none. "
            "A job's own rules come first, and one whose restartPolicy is Never gets none"
        )
    has_news = change.differences or change.rights_gained or change.rights_lost
    return change if has_news else None


def _default_rules(environment: Environment) -> list[Any]:
    settings = environment.operator.settings
    own = {name: each.job_defaults.restart_policy.rules for name, each in settings.namespace_settings.items()}
    return [settings.job_defaults.restart_policy.rules, {name: own[name] for name in own if own[name] is not None}]


def _deployed(environment: Environment) -> Json:
    """Its replicas, pod and settings, alike whether they were rendered or read from a cluster."""
    workload = _workload(operator_deployment(environment.objects))
    for container in workload["pod"]["spec"]["containers"]:
        if container["name"] == CONTAINER:
            flags = dict(argument.partition("=")[::2] for argument in container["args"])
            container["args"] = {flag: value for flag, value in flags.items() if not flag.endswith("settings")}
    return workload | environment.operator.settings.to_json()


def _console(environment: Environment) -> Json:
    found = [obj for obj in environment.objects if obj["kind"] == "Deployment" and is_console(obj)]
    return {"enabled": True, **_workload(found[0])} if found else {"enabled": False}


def _console_notes(old: Json, new: Json, is_new_version: bool) -> list[str]:
    if not new["enabled"]:
        return ["The console is removed"] if old["enabled"] else []
    if not old["enabled"]:
        return ["The console starts, in a Deployment of its own and with no rights"]
    return ["The console restarts"] if old["pod"] != new["pod"] or is_new_version else []


def _workload(deployment: Json) -> Json:
    spec = deployment["spec"]
    return {"replicas": spec.get("replicas"), "pod": without_empty_fields(_without_defaults(respelt(spec["template"])))}


def _without_defaults(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_defaults(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: _without_defaults(item)
        for key, item in value.items()
        if item != _SERVER_DEFAULTS.get(key) and key not in ("serviceAccount", RESTARTED_AT)
    }
