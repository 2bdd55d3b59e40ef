"""A SparkCluster without a server: what `lint` and `preview` show."""

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import InvalidSpec, Problem
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.cluster.objects import cluster_children
from sparkwright_sidecar.spark.cluster.reading import read_cluster


def check(obj: Json, settings: Settings) -> list[Problem]:
    try:
        return read_cluster(obj, settings).warnings
    except InvalidSpec as error:
        return error.problems


def preview(obj: Json, settings: Settings) -> list[Json]:
    """Raises InvalidSpec."""
    return [child.obj for child in cluster_children(read_cluster(obj, settings))]
