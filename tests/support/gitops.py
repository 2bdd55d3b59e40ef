"""Argo CD's and Flux's verdicts on an object, from what `sparkwright gitops` prints."""

import os
import re
import sys
from functools import cache
from pathlib import Path

import celpy
import yaml
from click.testing import CliRunner

from sparkwright import api
from sparkwright.cli.main import main
from sparkwright_sidecar.api.kinds import KINDS
from sparkwright_sidecar.api.labels import RERUN
from tests.support.argocd_lua import run_lua
from tests.support.kueue import QUEUE_LABEL
from tests.support.objects import merged, state_of

HEALTH_OPTIONS = ["", "--wait-for completed", "--suspended-is-healthy", "--wait-for completed --suspended-is-healthy"]
# What the actions `rerun` and `run-now` put in their annotation.
CLICK = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/\d+"
QUEUED = {
    "observedGeneration": 1,
    "applicationState": {"state": "SUSPENDED"},
    "conditions": [
        {"type": kind, "status": holds, "reason": "Queued", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}
        for kind, holds in (("Ready", "False"), ("Reconciling", "True"), ("Waiting", "True"))
    ],
}


def sparkwright(*args, stdin=None, status=0):
    result = CliRunner().invoke(main, list(map(str, args)), input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def printed(*args):
    return list(yaml.safe_load_all(sparkwright(*args).stdout))


def shell_environment(*folders):
    """For a command of the docs: this checkout's `sparkwright`, and no cluster."""
    path = os.pathsep.join(map(str, [*folders, Path(sys.executable).parent, os.environ["PATH"]]))
    return {**os.environ, "PATH": path, "KUBECONFIG": os.devnull}


def set_resources(folder, *resources):
    file = folder / "kustomization.yaml"
    file.write_text(yaml.safe_dump(yaml.safe_load(file.read_text()) | {"resources": list(resources)}))


def shell_blocks(page, heading):
    """The shell examples in one section of a page."""
    section = re.split(r"^#+ [A-Z`].*\n\n", page.read_text().split(f"# {heading}\n")[1], flags=re.MULTILINE)[0]
    return re.findall(r"^```sh\n(.*?)^```", section, re.MULTILINE | re.DOTALL)


def summary_of(obj):
    """What its health and its actions rest on, without times, names and messages. `object_from` reverses it."""
    metadata, status = obj["metadata"], obj.get("status", {})
    facts = {
        "kind": obj["kind"],
        "generation": metadata["generation"],
        "observedGeneration": status.get("observedGeneration"),
        "queue": metadata.get("labels", {}).get(QUEUE_LABEL),
        "rerun": metadata.get("annotations", {}).get(RERUN),
        "suspend": obj["spec"].get("suspend"),
        "state": state_of(obj),
        "parentState": status.get("state") if obj["kind"] == "SparkConnect" else None,
        "holds": {each["type"]: each["reason"] for each in status.get("conditions", []) if each["status"] == "True"},
    }
    return {key: value for key, value in facts.items() if value is not None}


def object_from(summary):
    metadata = {
        "generation": summary["generation"],
        "labels": {QUEUE_LABEL: summary.get("queue")},
        "annotations": {RERUN: summary.get("rerun")},
    }
    status = {
        "observedGeneration": summary.get("observedGeneration"),
        "applicationState": {"state": summary.get("state")},
        "state": summary.get("parentState"),
        "conditions": [{"type": kind, "status": "True", "reason": why} for kind, why in summary["holds"].items()],
    }
    api_version = next(kind.api_version for kind in KINDS if kind.name == summary["kind"])
    fields = {"metadata": metadata, "spec": {"suspend": summary.get("suspend")}, "status": status}
    return merged({"apiVersion": api_version, "kind": summary["kind"]}, fields)


class Argo:
    def __init__(self, *options):
        (patch,) = printed("gitops", "argocd", "--only", "config", *options)
        self._data = patch["data"]

    def health(self, obj):
        return run_lua(self._customization("health", obj), obj)

    def offered(self, obj):
        """The actions that are not greyed out."""
        text = self._customization("actions", obj)
        if text is None:
            return set()
        actions = yaml.safe_load(text)
        found = run_lua(actions["discovery.lua"], obj)
        assert found.keys() == {definition["name"] for definition in actions["definitions"]}
        return {name for name, action in found.items() if not action["disabled"]}

    def act(self, name, obj):
        """The object as the action leaves it. Like Argo CD's server, this also runs one that is greyed out."""
        definitions = yaml.safe_load(self._customization("actions", obj))["definitions"]
        return run_lua(next(each["action.lua"] for each in definitions if each["name"] == name), obj)

    def _customization(self, sort, obj):
        return self._data.get(f"resource.customizations.{sort}.{obj['apiVersion'].split('/')[0]}_{obj['kind']}")


class Flux:
    def __init__(self, *options):
        self._checks = printed("gitops", "flux", *options)[-1]["spec"]["healthCheckExprs"]

    def health(self, obj):
        """InProgress, Failed or Current. An expression that reads a missing field raises."""
        (check,) = (c for c in self._checks if (c["apiVersion"], c["kind"]) == (obj["apiVersion"], obj["kind"]))
        if obj["status"].get("observedGeneration", obj["metadata"]["generation"]) != obj["metadata"]["generation"]:
            return "InProgress"
        # `has(status.x)` is laxer here than in Flux, where a missing `status` is an error.
        variables = {key: celpy.json_to_cel(obj[key]) for key in ("metadata", "status")}
        for field, verdict in (("inProgress", "InProgress"), ("failed", "Failed"), ("current", "Current")):
            if field in check:
                holds = _program(check[field]).evaluate(variables)
                assert isinstance(holds, bool | celpy.celtypes.BoolType), holds
                if holds:
                    return verdict
        return "InProgress"


@cache
def _program(expression):
    environment = celpy.Environment()
    return environment.program(environment.compile(expression))


def planned(cluster, folder, *values):
    """What `plan --live` says of each object, and then of the operator."""
    plan = api.plan_live(folder, values=values, namespace="spark-jobs", kubeconfig=cluster.kubeconfig)
    return [(change.name, change.effect) for change in plan.changes] + plan.operators
