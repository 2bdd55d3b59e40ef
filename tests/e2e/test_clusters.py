"""One standalone cluster and two Connect servers, really running. The tests go in order and share them."""

import json

import pytest

from tests.support.long_running import (
    CHILD_KINDS,
    children_of,
    is_in,
    pods_of,
    spark_cluster,
    spark_connect,
    template,
    uids,
)
from tests.support.objects import JOB_ACCOUNT, unique_name
from tests.support.real_cluster import SPARK_IMAGE, SPARK_VERSION
from tests.support.waiting import eventually

SHARED_SECRET = "shared-0f3a"
PASSWORD = "p\\ss $(HOME) 'é=\"\nsecond line"
# As OpenShift picks one: the image has no name for it, and it may not write to the working directory.
ANY_USER = {"runAsUser": 1000123}
LOCKED_DOWN = ANY_USER | {
    "readOnlyRootFilesystem": True,
    "allowPrivilegeEscalation": False,
    "capabilities": {"drop": ["ALL"]},
}
QUERIES = """
import os, sys
from pyspark.sql import SparkSession
for url in sys.argv[1:]:
    spark = SparkSession.builder.remote(url).create()
    total = spark.range(1000).repartition(2).selectExpr("sum(id)").first()[0]
    # The server hides a redacted property from spark.conf, so ask its JVM.
    read = "SELECT java_method('java.lang.System', 'getProperty', 'spark.test.from.secret') FROM VALUES (1)"
    same = spark.sql(read).collect()[0][0] == os.environ["PASSWORD"]
    print("result", url, total, same, spark.conf.get("spark.test.expanded"), flush=True)
"""


def worker_group(name, cores, memory, replicas=1):
    resources = {"requests": {"cpu": "50m", "memory": "256Mi"}, "limits": {"cpu": cores, "memory": memory}}
    sized = template("spark-worker", resources=resources, securityContext=LOCKED_DOWN)
    return {"name": name, "replicas": replicas, "template": sized}


def groups(small=1):
    return [worker_group("small", 1, "1536Mi", small), worker_group("large", 2, "2Gi")]


def from_secret(variable, key):
    return {"name": variable, "valueFrom": {"secretKeyRef": {"name": "spark-secrets", "key": key}}}


@pytest.fixture(scope="module")
def volume_class(client):
    """The node has no provisioner, so the recovery claim binds to a volume made here."""
    name = unique_name("recovery")
    spec = {
        "storageClassName": name,
        "capacity": {"storage": "1Gi"},
        "accessModes": ["ReadWriteOnce"],
        "hostPath": {"path": f"/var/lib/kubelet/{name}", "type": "DirectoryOrCreate"},
    }
    volume = client.create({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": spec})
    yield name
    client.delete(volume)


@pytest.fixture(scope="module")
def standalone(cluster, client, namespace, volume_class):
    data = {"shared": SHARED_SECRET, "password": PASSWORD}
    metadata = {"name": "spark-secrets", "namespace": namespace}
    secret = client.create({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data})
    # fsGroup does not apply to a hostPath.
    open_volume = {
        "name": "open-volume",
        "image": SPARK_IMAGE,
        "command": ["chmod", "777", "/volume"],
        "securityContext": {"runAsUser": 0},
        "volumeMounts": [{"name": "spark-recovery", "mountPath": "/volume"}],
    }
    master = {
        "recovery": {"storageClassName": volume_class},
        "template": template("spark-master", {"initContainers": [open_volume]}, securityContext=LOCKED_DOWN),
    }
    # Named so, its Service is spark-master, whose link variables would stop a careless daemon from starting.
    manifest = spark_cluster(
        "spark",
        namespace,
        sparkVersion=SPARK_VERSION,
        image=SPARK_IMAGE,
        master=master,
        workerGroups=groups(),
        authentication={"secretKeyRef": {"name": "spark-secrets", "key": "shared"}},
        networkPolicy={"enabled": True},
    )
    yield cluster.wait_for(client.create(manifest), is_in("Ready"))
    client.delete(secret)


def master_json(cluster, standalone):
    read = "import urllib.request as r; print(r.urlopen('http://127.0.0.1:8080/json/').read().decode())"
    namespace = standalone["metadata"]["namespace"]
    return json.loads(
        cluster.kubectl("-n", namespace, "exec", "spark-master-0", "-c", "spark-master", "--", "python3", "-c", read)
    )


def live_workers(cluster, standalone):
    workers = master_json(cluster, standalone)["workers"]
    return sorted((each["cores"], each["memory"]) for each in workers if each["state"] == "ALIVE")


def run_client(cluster, namespace, name, command, env):
    container = {"name": "client", "image": SPARK_IMAGE, "args": command, "env": env}
    metadata = {"name": name, "namespace": namespace, "labels": {"sparkoperator.k8s.io/cluster-client": "spark"}}
    spec = {"restartPolicy": "Never", "enableServiceLinks": False, "containers": [container]}
    pod = cluster.client.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
    ended = cluster.wait_for(pod, lambda live: live["status"]["phase"] in ("Succeeded", "Failed"))
    assert ended["status"]["phase"] == "Succeeded", cluster.logs(pod)[-3000:]
    return cluster.logs(pod)


def test_the_master_lists_each_worker_with_its_declared_size(cluster, standalone):
    assert live_workers(cluster, standalone) == [(1, 1163), (2, 1629)]
    reported = [(each["cores"], each["memory"], each["ready"]) for each in standalone["status"]["workerGroups"]]
    assert reported == [(1, "1163Mi", 1), (2, "1629Mi", 1)]


def test_the_rest_port_is_closed(cluster, client, standalone):
    [master] = pods_of(client, standalone, "master")
    log = cluster.logs(master)
    assert "Successfully started service 'MasterUI'" in log
    assert "REST server" not in log
    assert SHARED_SECRET not in log


def test_pi_completes_through_the_url_in_status(cluster, namespace, standalone):
    submit = (
        f"/opt/spark/bin/spark-submit --master {standalone['status']['masterURL']} --class Pi "
        '--conf spark.driver.host="$POD_IP" --conf spark.cores.max=1 --conf spark.ui.enabled=false '
        '--conf spark.authenticate=true --conf spark.authenticate.secret="$SHARED" /opt/spark/examples/jars/pi.jar 2'
    )
    env = [
        {"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}},
        from_secret("SHARED", "shared"),
    ]
    assert "Pi is roughly 3." in run_client(cluster, namespace, "pi-client", ["bash", "-c", submit], env)
    assert len(master_json(cluster, standalone)["completedapps"]) == 1


def test_pyspark_queries_a_connect_server_with_its_own_executors_and_one_on_the_cluster(
    cluster, client, namespace, standalone
):
    common = {
        "sparkVersion": SPARK_VERSION,
        "image": SPARK_IMAGE,
        "sparkConfSecretRefs": {"spark.test.from.secret": {"name": "spark-secrets", "key": "password"}},
        "executor": {"instances": 1, "cores": 1, "memory": "512m"},
    }
    conf = {"spark.test.expanded": "in-$(REGION)", "spark.sql.shuffle.partitions": "2"}
    env = [{"name": "REGION", "value": "north"}]
    pod = {"serviceAccountName": JOB_ACCOUNT, "securityContext": ANY_USER}
    server = {"memory": "768m", "template": template("server", pod, env=env)}
    small = conf | {"spark.kubernetes.executor.request.cores": "50m"}
    own = client.create(spark_connect("own", namespace, server=server, sparkConf=small, **common))
    attached = client.create(
        spark_connect("attached", namespace, server=server, sparkConf=conf, clusterName="spark", **common)
    )
    urls = [cluster.wait_for(each, is_in("Ready"))["status"]["server"]["url"] for each in (own, attached)]

    command = ["python3", "-c", QUERIES, *urls]
    log = run_client(cluster, namespace, "connect-client", command, [from_secret("PASSWORD", "password")])
    assert [line for line in log.splitlines() if line.startswith("result")] == [
        f"result {url} 499500 True in-north" for url in urls
    ]
    cluster.wait_for(own, lambda live: live["status"]["executors"] == {"running": 1})
    assert [app["cores"] for app in master_json(cluster, standalone)["activeapps"]] == [1]
    for name in ("own", "attached"):
        server_log = cluster.logs(client.get("Pod", f"{name}-server", namespace))
        assert "second line" not in server_log
        assert SHARED_SECRET not in server_log

    client.delete(own)
    eventually(lambda: not children_of(client, own, ["Pod", "Service", "ConfigMap"]), timeout=cluster.timeout)


def test_it_converges_after_scaling_and_after_losing_its_master_and_a_service(cluster, client, namespace, standalone):
    large, master = pods_of(client, standalone, "large"), pods_of(client, standalone, "master")
    applications = [app["id"] for app in master_json(cluster, standalone)["activeapps"]]
    three_workers = [(1, 1163), (1, 1163), (2, 1629)]

    client.patch(standalone, {"spec": {"workerGroups": groups(small=2)}})
    cluster.wait_for(standalone, is_in("Ready"))
    assert live_workers(cluster, standalone) == three_workers
    assert uids(pods_of(client, standalone, "master")) == uids(master)

    client.delete(master[0])
    cluster.wait_until_gone(master[0])
    cluster.wait_for(master[0], lambda pod: pod["status"]["containerStatuses"][0]["ready"])
    cluster.wait_for(standalone, is_in("Ready"))
    eventually(lambda: master_json(cluster, standalone)["status"] == "ALIVE", timeout=cluster.timeout)
    eventually(lambda: live_workers(cluster, standalone) == three_workers, timeout=cluster.timeout)
    recovered = [(app["id"], app["state"]) for app in master_json(cluster, standalone)["activeapps"]]
    assert recovered == [(each, "RUNNING") for each in applications]

    service = client.get("Service", "spark-master", namespace)
    client.delete(service)
    cluster.wait_for(service, lambda live: live["metadata"]["uid"] != service["metadata"]["uid"])
    cluster.wait_for(standalone, is_in("Ready"))
    assert live_workers(cluster, standalone) == three_workers
    [same] = pods_of(client, standalone, "large")
    assert (uids([same]), same["status"]["containerStatuses"][0]["restartCount"]) == (uids(large), 0)


def test_a_master_without_recovery_gets_its_workers_back_and_its_connect_server_restarted(cluster, client, standalone):
    workers = uids(pods_of(client, standalone, "small") + pods_of(client, standalone, "large"))
    [forgotten] = master_json(cluster, standalone)["activeapps"]
    client.patch(standalone, {"spec": {"master": {"recovery": None, "template": {"spec": {"initContainers": None}}}}})
    cluster.wait_for(standalone, is_in("Ready"))

    eventually(lambda: len(live_workers(cluster, standalone)) == 3, timeout=cluster.timeout)
    assert uids(pods_of(client, standalone, "small") + pods_of(client, standalone, "large")) == workers
    [application] = eventually(lambda: master_json(cluster, standalone)["activeapps"], timeout=cluster.timeout)
    assert application["id"] != forgotten["id"]


def test_a_suspended_cluster_decommissions_its_workers_before_the_master_goes(cluster, client, standalone):
    [master] = pods_of(client, standalone, "master")
    log = client.logs("spark-master-0", master["metadata"]["namespace"], query={"follow": "true"})
    seen = [next(log)]
    client.patch(standalone, {"spec": {"suspend": True}})
    seen += log
    assert sum("Decommissioning worker" in line for line in seen) == 3, "".join(seen[-40:])
    cluster.wait_for(standalone, is_in("Suspended"))


def test_deleting_the_cluster_leaves_nothing(cluster, client, standalone):
    assert len(children_of(client, standalone)) == 8
    client.delete(standalone)
    eventually(lambda: not children_of(client, standalone, [*CHILD_KINDS, "Pod"]), timeout=cluster.timeout)
