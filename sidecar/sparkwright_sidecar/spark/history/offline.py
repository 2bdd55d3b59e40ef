"""A SparkHistoryServer without a cluster: what `lint` and `preview` show."""

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import InvalidSpec, Problem
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.history.objects import history_children
from sparkwright_sidecar.spark.history.reading import read_history


def check(obj: Json, settings: Settings) -> list[Problem]:
    try:
        return read_history(obj, settings).warnings
    except InvalidSpec as error:
        return error.problems


def preview(obj: Json, settings: Settings) -> list[Json]:
    """Raises InvalidSpec."""
    return [child.obj for child in history_children(read_history(obj, settings))]
