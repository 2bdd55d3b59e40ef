"""Which SparkHistoryServer a manifest logs to."""

from collections.abc import Iterator

from sparkwright.lint.operator import Operator
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import APPLICATION, CONNECT, HISTORY, SCHEDULE, Kind
from sparkwright_sidecar.api.problems import FieldPath, Problem
from sparkwright_sidecar.spark.application.raw_spec import mapping
from sparkwright_sidecar.spark.history.event_log import server_name

_FIELDS: dict[Kind, FieldPath] = {
    APPLICATION: ("spec", "historyServer"),
    SCHEDULE: ("spec", "template", "historyServer"),
    CONNECT: ("spec", "historyServer"),
}


def server_of(obj: Json, kind: Kind, operator: Operator, namespace: str) -> str:
    """The name, from its spec or from the operator's defaults; else empty."""
    return server_name(_written(obj, kind), operator.settings.for_namespace(namespace)) if kind in _FIELDS else ""


def check_controller(obj: Json, kind: Kind, operator: Operator) -> Iterator[Problem]:
    is_off = operator.controllers is not None and HISTORY.controller not in operator.controllers
    if is_off and kind in _FIELDS and _written(obj, kind):
        fix = f'add "{HISTORY.controller}" to controllers'
        yield Problem(_FIELDS[kind], f"the values run no history server, so this would wait; {fix}", "warning")


def _written(obj: Json, kind: Kind) -> object:
    value: object = obj
    for step in _FIELDS[kind]:
        value = mapping(value).get(str(step))
    return value
