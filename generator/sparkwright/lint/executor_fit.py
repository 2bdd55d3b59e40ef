"""Whether a Connect server's executors fit the workers of its SparkCluster."""

from collections.abc import Iterator

from sparkwright.text import counted
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import InvalidSpec, Problem
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.cluster.reading import read_cluster
from sparkwright_sidecar.spark.connect.conf import server_conf
from sparkwright_sidecar.spark.connect.reading import read_connect
from sparkwright_sidecar.spark.sizes import spark_mebibytes


def check_fit(server: Json, cluster: Json, settings: Settings) -> Iterator[Problem]:
    try:
        groups, conf = read_cluster(cluster, settings).groups, server_conf(read_connect(server, settings))
        properties = conf.properties | conf.expanded
        cores = int(properties.get("spark.executor.cores", "1"))
        memory = spark_mebibytes(properties.get("spark.executor.memory", "1g"))
    except (InvalidSpec, ValueError):
        return  # Each has its own findings, and a size from the environment is not known here.
    if groups and not any(cores <= each.size.cores and memory <= each.size.memory_mib for each in groups):
        offers = "; ".join(f"{each.name} offers {_size(each.size.cores, each.size.memory_mib)}" for each in groups)
        message = (
            f"an executor needs {_size(cores, memory)}, and fits no worker of this cluster ({offers}); "
            "lower spec.executor's cores or memory, or make the workers larger"
        )
        yield Problem(("spec", "clusterName"), message, "warning")


def _size(cores: int, memory_mib: int) -> str:
    return f"{counted(cores, 'core')} and {memory_mib}m"
