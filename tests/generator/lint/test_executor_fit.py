"""A Connect server and its cluster, linted together."""

import pytest

from tests.support.long_running import group, spark_cluster, spark_connect

WARNING = [("server.yaml", "warning", "spec")]
CASES = {
    "it fits the second group": ({"executor": {"cores": 2, "memory": "1g"}}, []),
    "too many cores": ({"executor": {"cores": 4}}, WARNING),
    "too much memory": ({"executor": {"memory": "20g"}}, WARNING),
    "its cores fit one group, its memory the other": ({"executor": {"cores": 2, "memory": "4g"}}, WARNING),
    "a size in sparkConf": ({"sparkConf": {"spark.executor.memory": "20g"}}, WARNING),
    "another cluster": ({"executor": {"cores": 4}, "clusterName": "other"}, []),
    "another namespace": ({"executor": {"cores": 4}, "namespace": "other"}, []),
}


@pytest.mark.parametrize(("spec", "found"), CASES.values(), ids=CASES)
def test_an_executor_must_fit_a_worker(here, spec, found):
    here.write("cluster.yaml", spark_cluster(workerGroups=[group("a", memory="8Gi"), group("b", cpu=2)]))
    here.write("server.yaml", spark_connect(**{"clusterName": "demo", **spec}))
    assert here.found("server.yaml", "cluster.yaml") == found


def test_the_warning_gives_both_sizes(here):
    here.write("cluster.yaml", spark_cluster(workerGroups=[group("a", memory="8Gi") | {"memory": "1536m"}]))
    here.write("server.yaml", spark_connect(clusterName="demo", executor={"cores": 2, "memory": "20g"}))
    output = " ".join(here.run("lint", "server.yaml", "cluster.yaml").output.split())
    assert "needs 2 cores and 20480m, and fits no worker of this cluster (a offers 1 core and 1536m)" in output


def test_an_invalid_cluster_has_only_its_own_finding(here):
    here.write("cluster.yaml", spark_cluster(workerGroups=[group("Bad_Name")]))
    here.write("server.yaml", spark_connect(clusterName="demo", executor={"cores": 4}))
    assert here.found("server.yaml", "cluster.yaml") == [("cluster.yaml", "error", "spec")]
