"""A cluster that has workers only while a client's job needs them."""

from tests.support.long_running import children_of, is_in, pods_of, spark_cluster, template
from tests.support.real_cluster import SPARK_IMAGE, SPARK_VERSION
from tests.support.waiting import eventually

# It goes on only once it has both cores, which takes two workers.
SUBMIT = (
    "/opt/spark/bin/spark-submit --master {} --class Pi --conf spark.driver.host=$POD_IP --conf spark.ui.enabled=false "
    "--conf spark.cores.max=2 --conf spark.executor.memory=500m --conf spark.scheduler.minRegisteredResourcesRatio=1 "
    "--conf spark.scheduler.maxRegisteredResourcesWaitingTime=600s /opt/spark/examples/jars/pi.jar 2"
)
METRICS = "import urllib.request as r; print(r.urlopen('http://127.0.0.1:8080/metrics/master/prometheus/').read())"


def test_from_no_workers_to_enough_for_a_job_and_back_to_none(cluster, client, namespace, name):
    resources = {"requests": {"cpu": "50m", "memory": "256Mi"}, "limits": {"memory": "1536Mi"}}
    group = {
        "name": "main",
        "autoscaling": {"maxReplicas": 3, "idleSeconds": 10},
        "template": template("spark-worker", resources=resources),
    }
    spec = {"sparkVersion": SPARK_VERSION, "image": SPARK_IMAGE, "networkPolicy": {"enabled": True}}
    obj = client.create(spark_cluster(name, namespace, workerGroups=[group], **spec))
    container = {
        "name": "client",
        "image": SPARK_IMAGE,
        "args": ["bash", "-c", SUBMIT.format(cluster.wait_for(obj, is_in("Ready"))["status"]["masterURL"])],
        "env": [{"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}],
    }
    assert pods_of(client, obj, "main") == []

    metadata = {"name": name, "namespace": namespace, "labels": {"sparkoperator.k8s.io/cluster-client": name}}
    pod = {"restartPolicy": "Never", "enableServiceLinks": False, "containers": [container]}
    job = client.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod})
    cluster.wait_for(job, lambda live: live["status"]["phase"] in ("Succeeded", "Failed"))
    assert "Pi is roughly 3." in cluster.logs(job)

    eventually(lambda: len(children_of(client, obj, ["Pod"])) == 1, timeout=cluster.timeout)
    [master] = pods_of(client, obj, "master")
    log = cluster.logs(master)
    assert (log.count("Registering worker"), log.count("Decommissioning worker")) == (2, 2)
    settled = cluster.wait_for(obj, lambda live: live["status"]["workerGroups"][0]["autoscaling"]["reason"] == "Steady")
    assert (settled["status"]["desiredWorkers"], settled["metadata"]["generation"]) == (0, 1)
    assert [event["reason"] for event in cluster.events(obj)].count("ClusterReady") == 1
    metrics = cluster.kubectl("-n", namespace, "exec", master["metadata"]["name"], "--", "python3", "-c", METRICS)
    assert 'metrics_master_apps_Value{type="gauges"} 0' in metrics
