"""Walks the CRD's schema: no field may be accepted and then change nothing, in silence."""

import copy
import functools
import re

import pytest

from sparkwright_sidecar.api.crd import build_crd
from sparkwright_sidecar.api.kinds import APPLICATION
from sparkwright_sidecar.api.problems import format_path
from sparkwright_sidecar.spark.application.run_hash import NOT_SHAPING, run_hash
from tests.support.history import history_server
from tests.support.submissions import EVERYTHING_ON, K8S, Built, every_field, findings

LIFE_CYCLE = {
    "restartPolicy",
    "updateStrategy",
    "suspend",
    "timeToLiveSeconds",
    "rerunToken",
    "pendingDeadlineSeconds",
    "runningDeadlineSeconds",
    "expectedWithinSeconds",
    "priority",
    "restartOnConfigChange",
}
# Fields whose other value is reported rather than built.
REPORTED = {("mode",): "client", ("pythonVersion",): "2", ("type",): "R"}
# Where a value with a letter appended would not be valid.
OTHER_VALUES = {
    "imagePullPolicy": "Never",
    "memoryOverheadFactor": "0.5",
    "coreRequest": "1",
    "coreLimit": "8",
    "memory": "600m",
    "memoryOverhead": "700m",
    "memoryLimit": "9g",
    "protocol": "TCP",
    "serviceType": "ClusterIP",
    "secretType": "Generic",
    "type": "Always",
    "action": "Fail",
    "volumes": [
        {"name": name, "emptyDir": {"medium": "Memory"}}
        for name in ("driver-work", "executor-work", "spark-local-dir-spill")
    ],
}
# A field that loses to another is tried without it.
RIVALS = {
    "schedulerName": ("batchScheduler",),
    "metricsProperties": ("monitoring", "metricsPropertiesFile"),
    "configuration": ("monitoring", "prometheus", "configFile"),
    "memoryOverhead": ("executor", "memoryLimit"),
}


def leaves(schema, path=()):
    if "properties" in schema:
        return [leaf for field, inner in schema["properties"].items() for leaf in leaves(inner, (*path, field))]
    if "properties" in schema.get("items", ()):
        return leaves(schema["items"], (*path, 0))
    if isinstance(values := schema.get("additionalProperties"), dict) and "properties" in values:
        return leaves(values, (*path, next(iter(dig(FULL["spec"], path)))))
    return [path]


def dig(data, path):
    return functools.reduce(lambda inner, step: inner[step], path, data)


def before_and_after(path):
    before = copy.deepcopy(FULL)
    if rival := RIVALS.get(path[-1]):
        del dig(before["spec"], rival[:-1])[rival[-1]]
    after = copy.deepcopy(before)
    parent, field = dig(after["spec"], path[:-1]), path[-1]
    value = parent[field]
    if path[-2:] == ("memoryGrowth", "limit"):
        parent[field] = "32g"
    elif path in REPORTED or field in OTHER_VALUES:
        parent[field] = REPORTED.get(path) or OTHER_VALUES[field]
    elif isinstance(value, bool):
        parent[field] = not value
    elif isinstance(value, int | str):
        parent[field] = value + (1 if isinstance(value, int) else "x")
    else:
        del parent[field]
    return before, after


def conf_of(built, role):
    return {
        key: value for key, value in built.conf.items() if re.match(rf"({K8S}|spark\.)(authenticate\.)?{role}", key)
    }


FULL = every_field()
SCHEMA = build_crd(APPLICATION)["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
FIELDS = leaves(SCHEMA)


def test_the_walk_reaches_into_every_kind_of_field():
    assert {("driver", "gpu", "name"), ("executor", "secrets", 0, "path"), ("driver", "template")} < set(FIELDS)


@pytest.mark.parametrize("path", [path for path in FIELDS if path[0] not in LIFE_CYCLE], ids=format_path)
def test_a_field_changes_the_objects_or_is_reported(path):
    before, after = before_and_after(path)
    if path in REPORTED or path[0] in ("failureRetries", "retryInterval"):
        assert format_path(("spec", *path)) in findings(after, EVERYTHING_ON)
        return
    old, new = (
        Built(each, EVERYTHING_ON, history_server=history_server(each["spec"]["historyServer"]))
        for each in (before, after)
    )
    assert old.objects != new.objects
    if path[0] == "driver":
        assert (old.template, conf_of(old, "executor")) == (new.template, conf_of(new, "executor"))
    if path[0] == "executor":
        assert old.pod == new.pod


@pytest.mark.parametrize("path", [path for path in FIELDS if path[0] in LIFE_CYCLE], ids=format_path)
def test_a_life_cycle_field_is_left_to_the_controller(path):
    """tests/cluster/application/test_life_cycle_fields.py shows the effect of each."""
    before, after = before_and_after(path)
    assert Built(before, EVERYTHING_ON).objects == Built(after, EVERYTHING_ON).objects


@pytest.mark.parametrize("path", FIELDS, ids=format_path)
def test_the_hash_follows_just_the_fields_that_shape_a_run(path):
    before, after = before_and_after(path)
    spared = path[0] in NOT_SHAPING or path[1:] == ("labels",)
    assert (run_hash(before["spec"]) == run_hash(after["spec"])) == spared
    if spared and path[-1] != "labels":
        old, new = Built(before, EVERYTHING_ON), Built(after, EVERYTHING_ON)
        assert (old.pod, old.submission.pod_objects) == (new.pod, new.submission.pod_objects)
