"""The SparkApplication that a tick becomes."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

import orjson

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import RaisedMemory
from sparkwright_sidecar.api.base import Json, format_time, parse_time
from sparkwright_sidecar.api.kinds import APPLICATION, owner_reference
from sparkwright_sidecar.api.schedule import Trigger
from sparkwright_sidecar.api.status import usable_time
from sparkwright_sidecar.spark.application.job import ROLES
from sparkwright_sidecar.spark.names import derived_name

TIME_VARIABLE = "SPARKWRIGHT_SCHEDULED_TIME"
DATE_VARIABLE = "SPARKWRIGHT_SCHEDULED_DATE"

# Argo CD 2 tracks by this label, so a run must not carry it; but a NetworkPolicy may select the pods by it.
_INSTANCE = "app.kubernetes.io/instance"
_OUR_ANNOTATIONS = (
    labels.RUN_NOW,
    labels.RERUN,
    labels.HELD,
    labels.BACKFILL,
    labels.RELEASED_RUN,
    labels.RAISED_MEMORY,
)


class Occasion(NamedTuple):
    """A tick, a request for an extra run, or a tick of one backfill. Each gets one run at most."""

    time: datetime
    trigger: Trigger = Trigger.SCHEDULE
    backfill: int = 0
    """Its number, from 1."""


def run_name(schedule_name: str, occasion: Occasion) -> str:
    """Kubeflow's `<schedule>-<Unix nanoseconds>`. The last digits tell the occasions of one second apart."""
    nanoseconds = (
        int(occasion.time.timestamp()) * 10**9 + (occasion.trigger is not Trigger.SCHEDULE) + occasion.backfill
    )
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
                **{key: value for key, value in annotations.items() if not _is_ours(key)},
                **({labels.BACKFILL: str(occasion.backfill)} if occasion.backfill else {}),
                labels.SCHEDULED_TIME: format_time(occasion.time),
                labels.TRIGGER: occasion.trigger.value,
            },
            # Not marked as the controller, as under Kubeflow: Kueue would need permission to read the schedule.
            "ownerReferences": [owner_reference(schedule, controller=False)],
        },
        "spec": run_spec(spec, variables),
    }


def memory_annotation(raised: Mapping[str, RaisedMemory]) -> dict[str, str]:
    """What makes a run start at those sizes."""
    sizes = {role: raised[role].model_dump(by_alias=True) for role in ROLES if role in raised}
    return {labels.RAISED_MEMORY: orjson.dumps(sizes).decode()} if sizes else {}


def occasion_of(run: Json) -> Occasion:
    """Kubeflow's runs do not say which tick they are for, so theirs is the time of their creation."""
    annotations = run["metadata"].get("annotations") or {}
    time = _time_or_none(annotations.get(labels.SCHEDULED_TIME, "")) or parse_time(run["metadata"]["creationTimestamp"])
    trigger, backfill = annotations.get(labels.TRIGGER), annotations.get(labels.BACKFILL, "")
    if trigger == Trigger.BACKFILL and backfill.isdecimal() and len(backfill) < 9:
        return Occasion(time, Trigger.BACKFILL, int(backfill))
    return Occasion(time, Trigger.RUN_NOW if trigger == Trigger.RUN_NOW else Trigger.SCHEDULE)


def _time_or_none(text: str) -> datetime | None:
    try:
        return usable_time(text)
    except ValueError:
        return None


def _is_ours(annotation: str) -> bool:
    return annotation in _OUR_ANNOTATIONS or annotation.startswith(labels.BACKFILL_REQUEST)


def run_spec(template: Json, variables: dict[str, str]) -> Json:
    return template | {role: _with_variables(template.get(role) or {}, variables) for role in ROLES}


def _with_variables(role: Json, variables: dict[str, str]) -> Json:
    # Ours come first: a variable can refer only to those before it.
    ours = [{"name": name, "value": value} for name, value in variables.items()]
    return {**role, "env": [*ours, *(role.get("env") or ())]}
