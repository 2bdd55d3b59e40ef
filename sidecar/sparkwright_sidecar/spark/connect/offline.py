"""A SparkConnect without a server: what `lint` and `preview` show."""

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import InvalidSpec, Problem
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.connect.conf import fit_event_log, server_conf
from sparkwright_sidecar.spark.connect.objects import connect_children
from sparkwright_sidecar.spark.connect.reading import read_connect
from sparkwright_sidecar.spark.history.event_log import read_event_log


def check(obj: Json, settings: Settings, history_server: Json | None = None) -> list[Problem]:
    try:
        connect = read_connect(obj, settings)
    except InvalidSpec as error:
        return error.problems
    _, misfits = fit_event_log(connect, read_event_log(history_server) if history_server else None)
    return [*connect.warnings, *server_conf(connect).warnings, *misfits]


def preview(obj: Json, settings: Settings, history_server: Json | None = None) -> list[Json]:
    """Raises InvalidSpec."""
    event_log = read_event_log(history_server) if history_server else None
    return [child.obj for child in connect_children(read_connect(obj, settings), event_log=event_log)]
