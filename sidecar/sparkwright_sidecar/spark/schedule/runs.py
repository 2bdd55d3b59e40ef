"""The SparkApplication that a tick becomes."""

from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json, format_time
from sparkwright_sidecar.api.kinds import APPLICATION, owner_reference
from sparkwright_sidecar.api.schedule import Trigger
from sparkwright_sidecar.spark.application.job import ROLES
from sparkwright_sidecar.spark.names import derived_name

TIME_VARIABLE = "SPARKWRIGHT_SCHEDULED_TIME"
DATE_VARIABLE = "SPARKWRIGHT_SCHEDULED_DATE"

# Argo CD 2 tracks by this label, so a run must not carry it; but a NetworkPolicy may select the pods by it.
_INSTANCE = "app.kubernetes.io/instance"
_OUR_ANNOTATIONS = (labels.RUN_NOW, labels.RERUN)


class Occasion(NamedTuple):
    """A tick, or a request for an extra run. Each gets one run at most."""

    time: datetime
    trigger: Trigger = Trigger.SCHEDULE


def run_name(schedule_name: str, occasion: Occasion) -> str:
    """Kubeflow's `<schedule>-<Unix nanoseconds>`. The last digit tells an extra run from a tick in the same second."""
    nanoseconds = int(occasion.time.timestamp()) * 10**9 + (occasion.trigger is Trigger.RUN_NOW)
    return derived_name(schedule_name, str(nanoseconds))


def build_run(schedule: Json, occasion: Occasion, zone: ZoneInfo) -> Json:
    metadata = schedule["metadata"]
    run_labels = labels.without_tracking(metadata.get("labels"))
    annotations = labels.without_tracking(metadata.get("annotations"))
    spec = dict(schedule["spec"]["template"])
    if instance := run_labels.pop(_INSTANCE, None):
        spec["labels"] = {_INSTANCE: instance, **(spec.get("labels") or {})}
    variables = {
        TIME_VARIABLE: format_time(occasion.time),
        DATE_VARIABLE: occasion.time.astimezone(zone).date().isoformat(),
    }
    return {
        "apiVersion": APPLICATION.api_version,
        "kind": APPLICATION.name,
        "metadata": {
            "name": run_name(metadata["name"], occasion),
            "namespace": metadata["namespace"],
            "labels": {**run_labels, labels.SCHEDULED_APP_NAME: metadata["name"]},
            "annotations": {
                **{key: value for key, value in annotations.items() if key not in (*_OUR_ANNOTATIONS, labels.HELD)},
                labels.SCHEDULED_TIME: format_time(occasion.time),
                labels.TRIGGER: occasion.trigger.value,
            },
            # Not marked as the controller, as under Kubeflow: Kueue would need permission to read the schedule.
            "ownerReferences": [owner_reference(schedule, controller=False)],
        },
        "spec": run_spec(spec, variables),
    }


def run_spec(template: Json, variables: dict[str, str]) -> Json:
    return template | {role: _with_variables(template.get(role) or {}, variables) for role in ROLES}


def _with_variables(role: Json, variables: dict[str, str]) -> Json:
    # Ours come first: a variable can refer only to those before it.
    ours = [{"name": name, "value": value} for name, value in variables.items()]
    return {**role, "env": [*ours, *(role.get("env") or ())]}
