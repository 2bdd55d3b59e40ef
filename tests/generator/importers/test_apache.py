import pytest
import yaml

from tests.generator.importers.importing import imported, nested, refused
from tests.support.gitops import sparkwright
from tests.support.objects import application, merged

IMAGE = "spark.kubernetes.container.image"
TOLERATIONS = "applicationTolerations"
RUNNER = "org.apache.spark.deploy.PythonRunner"


def apache(kind, spec):
    base = {"runtimeVersions": {"sparkVersion": "4.0.4"}, "sparkConf": {IMAGE: "example.com/spark:{{SPARK_VERSION}}"}}
    return {"apiVersion": "spark.apache.org/v1", "kind": kind, "metadata": {"name": "a"}, "spec": merged(base, spec)}


def job(**spec):
    return apache("SparkApplication", {"mainClass": "a.B", "jars": "local:///a.jar", **spec})


def cluster(least, most, initial, **spec):
    counts = {"minWorkers": least, "maxWorkers": most, "initWorkers": initial}
    return apache("SparkCluster", {"clusterTolerations": {"instanceConfig": counts}, **spec})


def test_the_old_operators_defaults_are_written_out():
    spec = imported(job(sparkConf={"spark.authenticate": False})).spec
    assert spec["image"] == "example.com/spark:4.0.4"
    assert spec["sparkConf"] == {"spark.authenticate": "false", "spark.io.encryption.enabled": "true"}
    assert spec["executor"] == {"instances": 2}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"jars": "s3a://b/a.jar, s3a://b/c.jar"}, ("Scala", "s3a://b/a.jar", "a.B", {"jars": ["s3a://b/c.jar"]})),
        ({"jars": None}, ("Scala", "spark-internal", "a.B", None)),
        ({"jars": None, "mainClass": None, "pyFiles": "local:///a.py"}, ("Python", "local:///a.py", None, None)),
        ({"jars": None, "mainClass": None, "sparkRFiles": "local:///a.R"}, ("R", "local:///a.R", None, None)),
        (
            {"mainClass": RUNNER, "pyFiles": "local:///a.py,local:///b.zip"},
            ("Python", "local:///a.py", None, {"jars": ["local:///a.jar"], "pyFiles": ["local:///b.zip"]}),
        ),
    ],
)
def test_the_main_file(fields, expected):
    spec = imported(job(**fields)).spec
    assert tuple(map(spec.get, ("type", "mainApplicationFile", "mainClass", "deps"))) == expected


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"restartPolicy": "Never"}, {}),
        ({"restartPolicy": "OnFailure"}, {"type": "OnFailure", "onFailureRetries": 3, "onFailureRetryInterval": 30}),
        (
            {"restartPolicy": "OnFailure", "maxRestartOnFailure": 1, "restartBackoffMillisForFailure": 1500},
            {"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 2},
        ),
        ({"restartPolicy": "Always", "restartBackoffMillis": 0}, {"type": "Always", "onFailureRetryInterval": 1}),
        ({"restartPolicy": "OnInfrastructureFailure"}, {"type": "OnFailure"}),
    ],
)
def test_restarts(config, expected):
    policy = imported(job(**{TOLERATIONS: {"restartConfig": config}})).spec.get("restartPolicy", {})
    assert {key: value for key, value in policy.items() if "Submission" not in key} == expected


def test_a_chosen_container_keeps_being_sparks():
    template = {"spec": {"containers": [{"name": "proxy", "image": "example.com/p"}, {"name": "main"}]}}
    conf = {"spark.kubernetes.driver.podTemplateContainerName": "main"}
    driver = imported(job(driverSpec={"podTemplateSpec": template}, sparkConf=conf)).spec["driver"]
    assert [each["name"] for each in driver["template"]["spec"]["containers"]] == ["proxy", "spark-kubernetes-driver"]


def test_what_has_no_counterpart_is_listed():
    fields = {
        "files": "a.txt",
        "driverHttpRouteList": [{"a": 1}],
        f"{TOLERATIONS}.instanceConfig.minExecutors": 2,
        f"{TOLERATIONS}.applicationTimeoutConfig.driverReadyTimeoutMillis": 1,
        "mainclass": "x",
    }
    result = imported(job(**nested(fields), sparkConf={"spark.kubernetes.driver.pod.featureSteps": "a.Step"}))
    conf_key = 'spec.sparkConf["spark.kubernetes.driver.pod.featureSteps"]'
    assert result.not_carried.keys() == {conf_key, *(f"spec.{key}" for key in fields)}
    assert 'did you mean "mainClass"' in result.not_carried["spec.mainclass"]


def test_config_maps_become_objects_of_their_own():
    maps = [{"name": "logging", "data": {"level": 1}}]
    config_map, _ = imported(job(configMapSpecs=maps), "-n", "etl").documents
    assert (config_map["metadata"], config_map["data"]) == ({"name": "logging", "namespace": "etl"}, {"level": "1"})


def test_a_live_object_loses_what_the_server_and_its_tools_added():
    metadata = {"uid": "1", "labels": {"team": "a", "kustomize.toolkit.fluxcd.io/name": "jobs"}}
    result = imported(merged(job(), {"metadata": metadata, "status": {"currentState": {"a": 1}}}))
    assert result.data["metadata"] == {"name": "a", "labels": {"team": "a"}}
    assert "applying it runs it" in result.not_carried["status"]


def test_a_fixed_cluster_gets_one_group():
    spec = imported(cluster(3, 3, 3)).spec
    assert spec["workerGroups"] == [{"name": "main", "replicas": 3}]
    assert spec["sparkConf"] == {"spark.shuffle.service.enabled": "true"}


def test_an_autoscaler_owns_the_count_of_the_deployment_that_the_cluster_makes():
    behavior = {"scaleUp": {"policies": [{"type": "Pods", "value": 1, "periodSeconds": 10}]}}
    result = imported(cluster(0, 5, 2, workerSpec={"horizontalPodAutoscalerSpec": {"behavior": behavior}}))
    ours, autoscaler = result.documents
    assert "replicas" not in ours["spec"]["workerGroups"][0]
    assert [autoscaler["spec"][key] for key in ("minReplicas", "maxReplicas", "behavior")] == [1, 5, behavior]
    assert list(result.not_carried) == ["spec.clusterTolerations.instanceConfig.initWorkers"]
    made = yaml.safe_load_all(sparkwright("preview", "-", stdin=yaml.safe_dump(ours)).stdout)
    deployments = [obj["metadata"]["name"] for obj in made if obj["kind"] == "Deployment"]
    assert deployments == [autoscaler["spec"]["scaleTargetRef"]["name"]]


def test_a_lone_sidecar_does_not_become_the_master():
    template = {"spec": {"containers": [{"name": "proxy", "image": "example.com/p"}]}}
    master = imported(cluster(1, 1, 1, masterSpec={"masterStatefulSetSpec": {"template": template}})).spec["master"]
    assert [each["name"] for each in master["template"]["spec"]["containers"]] == ["proxy", "master"]


def test_kubeflows_manifests_and_other_kinds_pass_unchanged():
    objects = [application("a", "etl"), {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]
    assert imported(yaml.safe_dump_all(objects)).documents == objects


def test_one_bad_object_does_not_stop_the_others():
    text = yaml.safe_dump_all([job(driverArgs="a"), job()])
    result = sparkwright("import", "-", stdin=text, status=2)
    assert len(list(yaml.safe_load_all(result.stdout))) == 1
    assert "error: <stdin>:6: spec.driverArgs: must be a list" in result.stderr


@pytest.mark.parametrize(
    ("obj", "words"),
    [
        (job(runtimeVersions=None), "needs spec.runtimeVersions.sparkVersion"),
        (job(sparkConf={"spark.executor.memory": "1.5g"}), '["spark.executor.memory"]: as spec.executor.memory'),
        (job(**{TOLERATIONS: {"restartConfig": {"restartPolicy": "Often"}}}), "must be Never, Always"),
        (job(configMapSpecs=[{"data": {}}]), "needs a name"),
        (apache("SparkJob", {}), "must be one of SparkApplication, SparkCluster"),
    ],
)
def test_a_bad_manifest_is_refused_by_its_own_field(obj, words):
    assert words in refused(obj)
