"""An upgrade declares every child exactly as the last release did, so it writes nothing and restarts no pod."""

import pytest

from sparkwright_sidecar.api.children import ChildHashes
from sparkwright_sidecar.spark.cluster.objects import cluster_children
from sparkwright_sidecar.spark.cluster.reading import read_cluster
from sparkwright_sidecar.spark.cluster.upgrading import with_running_scripts
from sparkwright_sidecar.spark.connect.objects import connect_children
from sparkwright_sidecar.spark.connect.reading import read_connect
from sparkwright_sidecar.spark.longrunning.children import is_unedited, kind_and_name
from sparkwright_sidecar.spark.longrunning.launch import NAME_THE_USER
from tests.support.long_running import released
from tests.support.objects import merged

CLUSTER, CONNECT = released("SparkCluster"), released("SparkConnect")
RUNNING = {kind_and_name(obj): obj for obj in CLUSTER["made"]}


def declared(live, **spec):
    return with_running_scripts(cluster_children(read_cluster(merged(CLUSTER["manifest"], {"spec": spec}))), live)


def with_the_new_script(children):
    pods = {child.obj["kind"]: child.obj["spec"]["template"]["spec"] for child in children if child.key in RUNNING}
    return [kind for kind, pod in pods.items() if pod["containers"][0]["args"][2].startswith(NAME_THE_USER)]


@pytest.mark.parametrize(
    ("children", "stored"),
    [(declared(RUNNING), CLUSTER), (connect_children(read_connect(CONNECT["manifest"])), CONNECT)],
    ids=["cluster", "connect"],
)
def test_the_stored_hashes_still_hold(children, stored):
    holds = {
        child.key: is_unedited(child.obj, ChildHashes(declared=stored["declared"][child.key])) for child in children
    }
    assert holds == dict.fromkeys(stored["declared"], True)


def test_the_new_script_comes_with_an_edit_that_rolls_the_workload_anyway():
    assert with_the_new_script(declared(RUNNING, ingress={"host": "ui.example.com"}, suspend=True)) == []
    assert with_the_new_script(declared(RUNNING, sparkConf={"spark.worker.cleanup.interval": "90"})) == ["Deployment"]


def test_a_new_workload_gets_the_new_script_and_keeps_it():
    made = {child.key: child.obj for child in declared({})}
    assert with_the_new_script(declared({})) == with_the_new_script(declared(made)) == ["StatefulSet", "Deployment"]


def test_a_master_gets_its_metrics_when_it_restarts_anyway_and_keeps_them():
    def has_metrics(children):
        return any("prometheusServlet" in str(child.obj.get("data")) for child in children)

    assert not has_metrics(declared(RUNNING, sparkConf={"spark.worker.cleanup.interval": "90"}))
    assert has_metrics(declared(RUNNING, sparkConf={"spark.deploy.defaultCores": "4"}))
    assert has_metrics(declared({child.key: child.obj for child in declared({})}))
    assert not has_metrics(declared({}, sparkConf={"spark.metrics.conf": "/etc/own.properties"}))
