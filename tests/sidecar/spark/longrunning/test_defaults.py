"""What clusters and Connect servers take from `jobDefaults`."""

import json

import pytest

from sparkwright_sidecar.api.labels import SPEC_HASH
from sparkwright_sidecar.api.problems import parse
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.cluster import offline as cluster
from sparkwright_sidecar.spark.connect import offline as connect
from tests.support.long_running import group, spark_cluster, spark_connect, template

GPU, SPOT = {"key": "gpu", "operator": "Exists"}, {"key": "spot", "operator": "Exists"}
DEFAULTS = {
    "image": "ours:{{SPARK_VERSION}}",
    "imagePullPolicy": "Always",
    "imagePullSecrets": ["pull"],
    "nodeSelector": {"pool": "spark", "zone": "a"},
    "tolerations": [GPU],
}
BOTH = {"alsoFor": ["SparkCluster", "SparkConnect"]}
TAKEN = ("ours:4.0.4", "Always", [{"name": "pull"}], {"pool": "spark", "zone": "a"}, [GPU])
KINDS = {"SparkCluster": (cluster, spark_cluster()), "SparkConnect": (connect, spark_connect())}


def settings(**defaults):
    return parse(Settings, {"jobDefaults": defaults})


def shape(pod):
    container = pod["containers"][0]
    placement = (pod.get(field) for field in ("imagePullSecrets", "nodeSelector", "tolerations"))
    return (container.get("image"), container.get("imagePullPolicy"), *placement)


def daemons(obj, given):
    return [
        each["spec"]["template"]["spec"] for each in cluster.preview(obj, given) if "template" in each.get("spec", ())
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_changes_unless_the_kind_is_named(kind):
    offline, obj = KINDS[kind]
    others = [each for each in KINDS if each != kind]
    elsewhere = parse(Settings, {"jobDefaults": DEFAULTS, "namespaceSettings": {"other": {"jobDefaults": BOTH}}})

    for given in (settings(**DEFAULTS), settings(**DEFAULTS, alsoFor=others), settings(**BOTH), elsewhere):
        assert offline.preview(obj, given) == offline.preview(obj, Settings())


def test_every_daemon_takes_them_and_its_own_template_wins():
    own = {"nodeSelector": {"pool": "own"}, "tolerations": [SPOT], "imagePullSecrets": [{"name": "own"}]}
    particular = group("b", template=template("spark-worker", own, image="own", imagePullPolicy="Never"))
    particular |= {"cores": 1, "memory": "1g"}

    master, plain, other = daemons(spark_cluster(workerGroups=[group("a"), particular]), settings(**DEFAULTS, **BOTH))

    assert shape(master) == shape(plain) == TAKEN
    assert shape(other) == ("own", "Never", [{"name": "own"}], {"pool": "own", "zone": "a"}, [SPOT, GPU])


def test_the_image_may_come_from_the_defaults_property():
    given = settings(sparkConf={"spark.kubernetes.container.image": "ours"}, **BOTH)

    assert {shape(pod)[0] for pod in daemons(spark_cluster(), given)} == {"ours"}
    assert {shape(pod)[0] for pod in daemons(spark_cluster(image="own"), given)} == {"own"}


def test_a_connect_server_and_its_executors_take_them():
    config_map, _, server = connect.preview(spark_connect(), settings(**DEFAULTS, **BOTH))

    assert shape(server["spec"]) == TAKEN
    assert shape(json.loads(config_map["data"]["executor-pod-template.yaml"])["spec"])[1:] == TAKEN[1:]
    assert any("executor.container.image=ours" in text for text in config_map["data"].values())


def test_a_server_is_replaced_only_for_a_default_that_it_takes():
    def made_from(**defaults):
        server = connect.preview(spark_connect(image="own"), settings(**defaults, **BOTH))[-1]
        return server["metadata"]["annotations"][SPEC_HASH]

    assert made_from() == made_from(image="ours") == made_from(sparkConf={"a": "b"}, labels={"a": "b"})
    assert len({made_from(), made_from(nodeSelector={"pool": "a"}), made_from(nodeSelector={"pool": "b"})}) == 3


def test_a_template_file_that_keeps_them_from_executors_is_told():
    obj = spark_connect(sparkConf={"spark.kubernetes.executor.podTemplateFile": "/own.yaml"})

    assert connect.check(obj, settings(image="ours", **BOTH)) == []
    (warning,) = connect.check(obj, settings(**DEFAULTS, **BOTH))
    assert "put them in that file" in warning.message
