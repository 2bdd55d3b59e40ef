"""The Kustomize Component in the pod of Kubeflow's real controller, installed as docs/moving-in.md says."""

from tests.interop import kubeflow
from tests.interop.takeover import TIMEOUT, doctor
from tests.support.gitops import shell_blocks
from tests.support.long_running import is_in, pods_of, spark_cluster
from tests.support.moving_in import OPERATOR, PAGE, shell
from tests.support.objects import application
from tests.support.waiting import eventually


def test_a_cluster_runs_beside_kubeflows_applications(old, tmp_path):
    cluster, client, kubelet = old.cluster, old.cluster.client, old.cluster.kubelet
    (steps,) = shell_blocks(PAGE, "Keep Kubeflow's operator, and add SparkCluster")
    shell(cluster, tmp_path)(f"OLD_CHART='{kubeflow.chart()}' IMAGE=registry.example.com/sparkwright\n{steps}")
    old.wait_for_kubeflow("default")

    app, standalone = client.create(application("pi", "default")), client.create(spark_cluster("demo", "default"))
    with kubelet.automatic("default"):
        cluster.wait_for(standalone, is_in("Ready"))
        cluster.wait_for_state(app, "RUNNING")
        client.patch(standalone, {"spec": {"workerGroups": standalone["spec"]["workerGroups"][:1]}})
        eventually(lambda: pods_of(client, standalone, "b") == [], "a worker group to go", timeout=TIMEOUT)
    kubelet.succeed(cluster.wait_for_driver(app))

    def status_managers(obj):
        return {entry["manager"] for entry in obj["metadata"]["managedFields"] if entry.get("subresource") == "status"}

    assert status_managers(cluster.wait_for_state(app, "COMPLETED")) == {"spark-operator"}
    assert status_managers(cluster.wait_for(standalone, is_in("Ready"))) == {"sparkwright"}
    assert len(cluster.releases.of("default")) == 1
    (pod,) = client.list("Pod", OPERATOR, labels="app.kubernetes.io/component=controller")
    ports = [port for container in pod["spec"]["containers"] for port in container["ports"]]
    assert len({port["containerPort"] for port in ports}) == len({port["name"] for port in ports}) == 3
    assert "runs beside ours, on other objects" in doctor(cluster)
