"""What a SparkConnect becomes, and what is said about one that is wrong."""

import json

import pytest

from sparkwright_sidecar.api.problems import format_path
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.cluster import offline as cluster
from sparkwright_sidecar.spark.connect.master import attached_master
from sparkwright_sidecar.spark.connect.offline import check, preview
from sparkwright_sidecar.spark.properties import parse_properties
from tests.support.history import history_server
from tests.support.long_running import CONNECT_LABEL, spark_cluster, spark_connect, template
from tests.support.objects import merged


def built(**fields):
    return {each["kind"]: each for each in preview(spark_connect(**fields), Settings())}


def conf(**fields):
    return parse_properties(built(**fields)["ConfigMap"]["data"]["spark.properties"])


def test_names_labels_and_ports_are_kubeflows():
    objects = built()
    assert [each["metadata"]["name"] for each in objects.values()] == ["demo-conf", "demo-server", "demo-server"]
    selector = {
        "sparkoperator.k8s.io/launched-by-spark-operator": "true",
        CONNECT_LABEL: "demo",
        "spark-role": "connect-server",
        "spark-version": "4.0.4",
    }
    assert objects["Pod"]["metadata"]["labels"] == objects["Service"]["spec"]["selector"] == selector
    assert objects["Pod"]["spec"]["containers"][0]["name"] == "spark-kubernetes-driver"
    assert [(each["name"], each["port"], each["appProtocol"]) for each in objects["Service"]["spec"]["ports"]] == [
        ("driver-rpc", 7078, "tcp"),
        ("blockmanager", 7079, "tcp"),
        ("web-ui", 4040, "http"),
        ("spark-connect-server", 15002, "grpc"),
    ]


PROPERTIES = {
    "sizes": (
        {"server": {"cores": 2, "memory": "2g"}, "executor": {"instances": 0, "cores": 3, "memory": "4g"}},
        {
            "driver.cores": "2",
            "driver.memory": "2g",
            "executor.instances": "0",
            "executor.cores": "3",
            "executor.memory": "4g",
        },
    ),
    "Hadoop's prefix is not doubled": (
        {"hadoopConf": {"a": "1", "spark.hadoop.b": "2"}},
        {"hadoop.a": "1", "hadoop.b": "2"},
    ),
    "dynamic allocation": (
        {"dynamicAllocation": {"enabled": True, "minExecutors": 0, "maxExecutors": 4, "shuffleTrackingTimeout": 9}},
        {
            "dynamicAllocation.enabled": "true",
            "dynamicAllocation.minExecutors": "0",
            "dynamicAllocation.maxExecutors": "4",
            "dynamicAllocation.shuffleTracking.enabled": "true",
            "dynamicAllocation.shuffleTracking.timeout": "9",
        },
    ),
    "the executor's own image": (
        {"image": "both", "executor": {"template": template("own", image="mine", imagePullPolicy="Always")}},
        {
            "kubernetes.executor.container.image": "mine",
            "kubernetes.container.image.pullPolicy": "Always",
            "kubernetes.executor.podTemplateContainerName": "own",
        },
    ),
    "on a cluster, executors are counted in cores": (
        {"clusterName": "big", "executor": {"instances": 3, "cores": 2}},
        {"master": "spark://big-master.jobs.svc:7077", "cores.max": "6", "executor.cores": "2"},
    ),
}


@pytest.mark.parametrize(("fields", "expected"), PROPERTIES.values(), ids=PROPERTIES)
def test_fields_become_properties(fields, expected):
    properties = conf(**fields)
    assert {key: properties.get(f"spark.{key}") for key in expected} == expected


def test_executors_get_ordinary_labels_but_no_tracking_or_queue_label_and_cannot_lose_ours():
    marks = {"team": "x", "argocd.argoproj.io/instance": "a", "kueue.x-k8s.io/queue-name": "q", CONNECT_LABEL: "other"}
    prefix = "spark.kubernetes.executor.label."
    properties = conf(metadata={"labels": marks}, sparkConf={prefix + CONNECT_LABEL: "other"})
    assert {key.removeprefix(prefix): value for key, value in properties.items() if key.startswith(prefix)} == {
        "team": "x",
        CONNECT_LABEL: "demo",
        "sparkoperator.k8s.io/launched-by-spark-operator": "true",
    }


def test_a_given_service_keeps_its_node_port_and_follows_a_moved_port():
    service = {"spec": {"type": "NodePort", "ports": [{"port": 15002, "nodePort": 30002}], "selector": {"a": "b"}}}
    spec = built(server={"service": service}, sparkConf={"spark.connect.grpc.binding.port": "9"})["Service"]["spec"]
    assert (spec["ports"][3]["nodePort"], spec["ports"][3]["targetPort"], spec["selector"]["a"]) == (30002, 9, "b")


def test_a_containers_settings_on_the_pod_are_dropped_as_kubeflows_crd_drops_them():
    context = {"runAsUser": 185, "capabilities": {"drop": ["ALL"]}}
    pod = {"template": {"spec": {"serviceAccount": "spark", "securityContext": context}}}
    objects = built(server=pod, executor=pod)
    executor = json.loads(objects["ConfigMap"]["data"]["executor-pod-template.yaml"])
    assert objects["Pod"]["spec"]["securityContext"] == executor["spec"]["securityContext"] == {"runAsUser": 185}
    assert [each.severity for each in check(spark_connect(server=pod, executor=pod), Settings())] == ["warning"] * 2


def test_a_recovering_master_keeps_its_server_through_a_restart_but_not_through_a_new_cluster():
    objects = cluster.preview(spark_cluster(master={"recovery": {}}), Settings())
    [pod] = [each["spec"]["template"] for each in objects if each["kind"] == "StatefulSet"]

    def master(uid, owner_uid):
        metadata = {"uid": uid, "ownerReferences": [{"uid": owner_uid, "controller": True}]}
        status = {"conditions": [{"type": "Ready", "status": "True"}]}
        return attached_master("demo", [merged(pod, {"metadata": metadata, "status": status})])

    assert master("1", "first") == master("2", "first") != master("3", "second")


FINDINGS = {
    "another master": ({"sparkConf": {"spark.master": "local"}}, 'sparkConf["spark.master"]', "error"),
    "another namespace": (
        {"sparkConf": {"spark.kubernetes.namespace": "x"}},
        'sparkConf["spark.kubernetes.namespace"]',
        "error",
    ),
    "a fraction of memory": ({"executor": {"memory": "1.5g"}}, "executor.memory", "error"),
    "bounds out of order": (
        {"dynamicAllocation": {"enabled": True, "minExecutors": 3, "maxExecutors": 2}},
        "dynamicAllocation.minExecutors",
        "error",
    ),
    "a bad Service name": (
        {"server": {"service": {"metadata": {"name": "a/b"}}}},
        "server.service.metadata.name",
        "error",
    ),
    "no executors on a cluster": ({"clusterName": "c", "executor": {"instances": 0}}, "executor.instances", "error"),
    "every core of a cluster": ({"clusterName": "c", "executor": None}, "clusterName", "warning"),
    "a property of executor pods on a cluster": (
        {"clusterName": "c", "sparkConf": {"spark.kubernetes.executor.limit.cores": "2"}},
        'sparkConf["spark.kubernetes.executor.limit.cores"]',
        "warning",
    ),
    "no account": ({"server": None}, "server.template.spec.serviceAccountName", "warning"),
    "an overruled property": (
        {"sparkConf": {"spark.executor.instances": "9"}},
        'sparkConf["spark.executor.instances"]',
        "warning",
    ),
    "a secret that Spark would show": (
        {"sparkConfSecretRefs": {"spark.executorEnv.KEY": {"name": "s", "key": "k"}}},
        'sparkConfSecretRefs["spark.executorEnv.KEY"]',
        "warning",
    ),
    "Spark 3": ({"sparkVersion": "3.5.6"}, "sparkVersion", "warning"),
}


@pytest.mark.parametrize(("fields", "path", "severity"), FINDINGS.values(), ids=FINDINGS)
def test_findings_name_their_field(fields, path, severity):
    found = [(format_path(each.path), each.severity) for each in check(spark_connect(**fields), Settings())]
    assert found == [(f"spec.{path}", severity)]


def test_a_history_server_changes_the_pod_but_not_its_hash():
    conf = {"spark.hadoop.fs.s3a.endpoint": "http://$(HOST)"}
    secret = {"spark.hadoop.fs.s3a.secret.key": {"name": "store", "key": "secret"}}
    server = history_server(logDirectory="s3a://logs/events", sparkConf=conf, sparkConfSecretRefs=secret)
    obj = spark_connect(sparkConf={"spark.executor.metrics.pollingInterval": "5s"})
    (*others, plain), (*same, pod) = preview(obj, Settings()), preview(obj, Settings(), server)
    assert (same, pod["metadata"]) == (others, plain["metadata"])

    (container,) = pod["spec"]["containers"]
    script, _, *options = container["args"]
    assert {"spark.eventLog.dir=s3a://logs/events", "spark.hadoop.fs.s3a.bucket.logs.endpoint=http://$$(HOST)"} < {
        *options
    }
    assert not any("pollingInterval" in option for option in options)
    assert 'put spark.hadoop.fs.s3a.bucket.logs.secret.key= "$SPARKWRIGHT_SECRET_0"' in script
    assert {"secretKeyRef": {"name": "store", "key": "secret"}} in [each.get("valueFrom") for each in container["env"]]


def test_a_history_server_leaves_the_servers_own_log_directory_to_be_expanded():
    obj = spark_connect(historyServer="history", sparkConf={"spark.eventLog.dir": "s3a://$(BUCKET)/events"})
    (container,) = preview(obj, Settings(), history_server())[-1]["spec"]["containers"]
    options = [word for word in container["args"][1:] if word.startswith(("spark.eventLog.dir", "spark.eventLog.en"))]
    assert options == ["spark.eventLog.enabled=true"]
