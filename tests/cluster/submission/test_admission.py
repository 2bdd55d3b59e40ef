"""The API server admits what we build, and Spark's own code makes of our template the executors that were asked for."""

import pytest

from sparkwright.live.client import ApiError
from sparkwright_sidecar.api.labels import SUBMISSION_GATE
from tests.support.objects import JOB_ACCOUNT, merged
from tests.support.parity.oracle import namespace_with_accounts, run_oracle
from tests.support.spark import SPARK_VERSIONS
from tests.support.submissions import (
    EVERYTHING_ON,
    EXAMPLES,
    JAR,
    K8S,
    Built,
    by_name,
    every_field,
    job,
    load,
    template,
)

STRICT_TRIAL = {"dryRun": "All", "fieldValidation": "Strict"}
TEXT = {"spark.text": "a\nb\\c é😀 #=:!", "spark.key with=marks": "", "spark.large": "x" * 150_000}
RESTRICTED = next(path for path in EXAMPLES if path.stem == "restricted")


def example(path):
    return merged(load(path), {"metadata": {"uid": "uid-1"}, "spec": {"driver": {"serviceAccount": "runner"}}})


def renamed(name):
    spec = {"batchScheduler": "coscheduler", "driver": {"podName": None}, "monitoring": {"metricsPropertiesFile": None}}
    return merged(every_field(), {"metadata": {"name": name}, "spec": spec})


JOBS = {
    "every field": every_field(),
    "longest name": renamed("a" * 63),
    "name with a digit and a dot": renamed("1st.job"),
    "pinned to a node": job(driver=template("driver", nodeName="node-1") | {"serviceAccount": None}),
    "large conf": job(sparkConf=TEXT, driver=None),
} | {path.name: example(path) for path in EXAMPLES}
FOR_EXECUTORS = {
    "every field": every_field(),
    "text": job(sparkConf=TEXT),
    "restricted": example(RESTRICTED),
    "account in the template": job(executor=template("executor", serviceAccountName="own")),
    "jar": job(**JAR, executor={"memory": "512m"}, sparkConf={"spark.executor.minMemoryOverhead": "500m"}),
    "off-heap": job(
        executor={"memory": "4g"},
        sparkConf={
            "spark.executor.pyspark.memory": "100m",
            "spark.memory.offHeap.enabled": "true",
            "spark.memory.offHeap.size": "1g",
        },
    ),
    "own user": job(executor={"env": [{"name": "SPARK_USER", "value": "etl"}]}),
    "two sources": job(
        volumes=[{"name": "work", "emptyDir": {}}],
        sparkConf={f"{K8S}executor.secrets.keys": "/data", "spark.executorEnv.A": "old"},
        executor={"volumeMounts": [{"name": "work", "mountPath": "/data"}], "env": [{"name": "A", "value": "new"}]},
    ),
}


@pytest.fixture(scope="module")
def namespace(cluster, client):
    for name in ("driver-runtime", "executor-runtime"):
        client.apply(
            {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": name}, "handler": name}
        )
    return namespace_with_accounts(cluster)


@pytest.fixture(scope="module", params=[SPARK_VERSIONS[0], SPARK_VERSIONS[-1]])
def by_spark(request, tmp_path_factory):
    """For each job, its `built` objects, and the `properties` and executor `pod` that its driver would have."""
    directory, files, built = tmp_path_factory.mktemp("executors"), {}, {}
    for number, (name, obj) in enumerate(FOR_EXECUTORS.items()):
        built[name] = Built(merged(obj, {"spec": {"sparkVersion": request.param}}), EVERYTHING_ON)
        properties, pod_template = directory / f"{number}.properties", directory / f"{number}.yml"
        properties.write_text(built[name].conf_files["spark.properties"], encoding="utf-8")
        pod_template.write_text(built[name].template_text, encoding="utf-8")
        files[name] = [str(properties), str(pod_template)]
    results = run_oracle(request.param, "executors", files, directory)
    return {name: result | {"built": built[name]} for name, result in results.items()}


def admit(client, obj, namespace):
    return client.create(merged(obj, {"metadata": {"namespace": namespace}}), query=STRICT_TRIAL)


def spark_container(pod):
    return by_name(pod["spec"]["containers"])["spark-kubernetes-executor"]


@pytest.mark.parametrize("obj", JOBS.values(), ids=JOBS)
def test_the_server_admits_every_object_and_the_pod_with_its_gate(client, namespace, obj):
    built = Built(obj, EVERYTHING_ON)
    admit(client, merged(built.pod, {"spec": {"schedulingGates": [{"name": SUBMISSION_GATE}]}}), namespace)
    for each in built.objects[1:]:
        if each["kind"] != "PodGroup":
            assert admit(client, each, namespace)["metadata"]["name"] == each["metadata"]["name"]


def test_every_field_is_on_its_own_pod(client, namespace, by_spark):
    result = by_spark["every field"]
    for role, pod, memory in (("driver", result["built"].pod, "4Gi"), ("executor", result["pod"], "5Gi")):
        fields, stored = every_field()["spec"][role], admit(client, pod, namespace)
        spec, containers = stored["spec"], by_name(stored["spec"]["containers"])
        main = containers[f"spark-kubernetes-{role}"]
        env, mounts = by_name(main["env"]), {mount["mountPath"]: mount["name"] for mount in main["volumeMounts"]}
        for field in ("affinity", "dnsConfig", "hostAliases", "hostNetwork", "priorityClassName", "runtimeClassName"):
            assert spec[field] == fields[field]
        for field in ("envFrom", "image", "lifecycle", "securityContext"):
            assert main[field] == fields[field]
        assert spec["terminationGracePeriodSeconds"] == fields["terminationGracePeriodSeconds"]
        assert (spec["securityContext"], spec["serviceAccountName"]) == (
            fields["podSecurityContext"],
            fields["serviceAccount"],
        )
        assert (spec["shareProcessNamespace"], spec["enableServiceLinks"]) == (True, False)
        assert (spec["schedulerName"], spec["subdomain"]) == ("volcano", f"{role}s")
        assert (spec["dnsPolicy"], spec["imagePullSecrets"]) == ("ClusterFirstWithHostNet", [{"name": "pull"}])
        assert spec["nodeSelector"] == {"pool": "batch", "for": role}
        assert fields["tolerations"][0] in spec["tolerations"]
        assert (f"{role}-proxy" in containers, spec["initContainers"][0]["name"]) == (True, f"{role}-init")
        assert {f"{role}-debug", "metrics"} < by_name(main["ports"]).keys()
        gpus = str(fields["gpu"]["quantity"])
        assert main["resources"]["limits"] == {"cpu": fields["coreLimit"], "memory": memory, "example.com/gpu": gpus}
        assert main["resources"]["requests"]["cpu"] == fields["coreRequest"]
        assert (env["ROLE"]["value"], env["PLAIN"]["value"]) == (role, role)
        assert env["TOKEN"]["valueFrom"]["secretKeyRef"] == fields["envSecretKeyRefs"]["TOKEN"]
        assert env["GOOGLE_APPLICATION_CREDENTIALS"]["value"] == "/mnt/cloud/key.json"
        assert mounts[env["HADOOP_CONF_DIR"]["value"]] == "hadoop-configmap-volume"
        assert [mounts[path] for path in ("/work", "/mnt/settings", "/mnt/cloud")] == [
            f"{role}-{volume}" for volume in ("work", "settings-vol", "cloud-volume")
        ]
        labels = stored["metadata"]["labels"]
        assert [labels[key] for key in ("tier", "from", "sparkoperator.k8s.io/submission-id")] == [
            role,
            "airflow",
            "id-1",
        ]
        assert stored["metadata"]["annotations"]["example.com/role"] == role
    assert by_name(spark_container(result["pod"])["env"])["SPARK_LOCAL_DIRS"]["value"] == "/spill"


def test_the_driver_reads_the_text_that_was_written(by_spark):
    assert TEXT.items() < by_spark["text"]["properties"].items()


def test_our_sum_for_an_executor_is_what_spark_asks_for(by_spark):
    for result in by_spark.values():
        ours = spark_container({"spec": result["built"].plan.executors.pod_spec})
        assert spark_container(result["pod"])["resources"] == ours["resources"]


def test_the_winner_of_two_sources_is_the_same_on_an_executor(by_spark):
    main = spark_container(by_spark["two sources"]["pod"])
    assert [each["value"] for each in main["env"] if each["name"] == "A"] == ["new"]
    assert [each["name"] for each in main["volumeMounts"] if each["mountPath"] == "/data"] == ["work"]


def test_an_executors_variable_replaces_one_of_sparks(by_spark):
    assert by_name(spark_container(by_spark["own user"]["pod"])["env"])["SPARK_USER"]["value"] == "etl"


def test_executors_use_the_drivers_account_unless_their_template_names_one(by_spark):
    assert by_spark["jar"]["pod"]["spec"]["serviceAccountName"] == JOB_ACCOUNT
    assert by_spark["account in the template"]["pod"]["spec"]["serviceAccountName"] == "own"


def test_a_restricted_namespace_admits_both_pods_of_the_example(cluster, client, by_spark):
    namespace = cluster.new_namespace("restricted", {"pod-security.kubernetes.io/enforce": "restricted"})
    client.apply({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "runner", "namespace": namespace}})
    for pod in (by_spark["restricted"]["built"].pod, by_spark["restricted"]["pod"]):
        assert admit(client, pod, namespace)["spec"]["containers"][0]["resources"]["limits"].keys() == {"cpu", "memory"}
    with pytest.raises(ApiError, match="PodSecurity"):
        admit(client, Built(job(driver={"serviceAccount": "runner"})).pod, namespace)
