import copy

import pytest

from sparkwright_sidecar.api.problems import parse
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.application import offline
from sparkwright_sidecar.spark.application.raw_spec import driver_container_name
from tests.support.submissions import EVERYTHING_ON, EXAMPLES, JAR, K8S, Built, every_field, job, load, template

both_roles = pytest.mark.parametrize("role", ["driver", "executor"])


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_an_example_has_no_findings_and_previews(path):
    settings = parse(Settings, EVERYTHING_ON)
    assert offline.check(load(path), settings) == []
    pod, *_ = offline.preview(load(path), settings)
    assert pod["metadata"]["name"] == f"{path.stem}-driver"
    assert "ownerReferences" not in pod["metadata"]


def test_a_submission_follows_from_its_id_and_changes_nothing_that_it_read():
    obj = every_field()
    before = copy.deepcopy(obj)
    first, again, other = (Built(obj, EVERYTHING_ON, submission_id=each) for each in "aab")
    assert obj == before
    assert first.objects == again.objects
    assert first.submission.spark_application_id != other.submission.spark_application_id
    names = [{each["metadata"]["name"] for each in built.submission.pod_objects} for built in (first, other)]
    assert names[0].isdisjoint(names[1])


def test_long_names_that_differ_only_at_the_end_share_no_object():
    spec = every_field()["spec"] | {"driver": {}, "volumes": None, "executor": {}, "batchScheduler": "coscheduler"}
    built = [Built(job("a" * 62 + end, **spec), EVERYTHING_ON, submission_id=end) for end in "12"]
    names = [{(obj["kind"], obj["metadata"]["name"]) for obj in each.objects} for each in built]
    assert names[0].isdisjoint(names[1])
    assert built[0].pod["metadata"]["name"] == "a" * 62 + "1-driver"


def test_packages_are_left_to_the_driver_which_gets_a_writable_cache():
    built = Built(job(mainApplicationFile="s3a://bucket/job.py", deps={"packages": ["org.example:a:1"]}))
    assert built.conf["spark.jars.packages"] == "org.example:a:1"
    assert "emptyDir" in built.mounted()[built.conf["spark.jars.ivy"]]
    assert built.container()["args"][-1] == "s3a://bucket/job.py"


@pytest.mark.parametrize(
    "own", [{"sparkConf": {"spark.jars.ivy": "/ivy"}}, {"driver": {"javaOptions": "-Divy.home=/ivy"}}]
)
def test_a_jobs_own_ivy_cache_stays(own):
    assert "/var/cache/spark-ivy" not in str(Built(job(deps={"packages": ["org.example:a:1"]}, **own)).objects)


def test_a_remote_jar_may_name_its_own_class():
    built = Built(job(**JAR | {"mainClass": None, "mainApplicationFile": "https://example.com/job.jar"}))
    assert "--class" not in built.container()["args"]


OFF_HEAP = {"spark.memory.offHeap.size": "1g", "spark.executor.pyspark.memory": "100m"}
SUMS = {
    "small JVM heap": (JAR, "512m", 896, 896),
    "Python": ({}, "4g", 5734, 5734),
    "off-heap that is off": ({"sparkConf": OFF_HEAP}, "4g", 5734, 5834),
    "off-heap": ({"sparkConf": OFF_HEAP | {"spark.memory.offHeap.enabled": "true"}}, "4g", 5734, 6858),
    "PySpark memory of a jar": (JAR | {"sparkConf": OFF_HEAP}, "4g", 4505, 4505),
    "binary units of Spark 4.2": ({"sparkVersion": "4.2.0"}, "4Gi", 5734, 5734),
}


@pytest.mark.parametrize(("spec", "heap", "driver", "executor"), SUMS.values(), ids=SUMS)
def test_pods_and_gangs_share_one_sum(spec, heap, driver, executor):
    roles = {"driver": {"memory": heap, "coreRequest": "500m"}, "executor": {"memory": heap, "instances": 2}}
    built = Built(job(batchScheduler="volcano", **spec, **roles), EVERYTHING_ON)
    total = driver + 2 * executor
    assert built.container()["resources"]["requests"]["memory"] == f"{driver}Mi"
    assert built.of_kind("PodGroup")[0]["spec"]["minResources"] == {"cpu": "2500m", "memory": f"{total}Mi"}


def test_the_sum_counts_other_containers_as_the_scheduler_does():
    def container(name, cpu, **fields):
        return {"name": name, "image": "a", "resources": {"limits": {"cpu": cpu}}, **fields}

    driver = {"sidecars": [container("a", 2)], "initContainers": [container("b", 4, restartPolicy="Always")]}
    executor = {"initContainers": [container("c", 10)], "gpu": {"name": "example.com/gpu", "quantity": 1}}
    (group,) = Built(job(driver=driver, executor=executor, batchScheduler="volcano"), EVERYTHING_ON).of_kind("PodGroup")
    requests = group["spec"]["minResources"]
    assert (requests["cpu"], requests["example.com/gpu"]) == (str(1 + 2 + 4 + 10), "1")


def test_a_memory_limit_leaves_the_drivers_request_and_raises_an_executors():
    built = Built(job(**JAR, driver={"memoryLimit": "2G"}, executor={"memoryLimit": "3Gi"}))
    assert built.container()["resources"] == {
        "requests": {"cpu": "1", "memory": "1408Mi"},
        "limits": {"memory": "2048Mi"},
    }
    assert built.conf["spark.executor.memoryOverhead"] == "2048m"
    assert list(built.warnings) == ["spec.executor.memoryLimit"]


@both_roles
def test_pods_inherit_ordinary_labels_only(role):
    labels = {
        "team": "data",
        "app.kubernetes.io/instance": "release",
        "app.kubernetes.io/managed-by": "Helm",
        "kustomize.toolkit.fluxcd.io/name": "apps",
        "argocd.argoproj.io/instance": "apps",
        "kueue.x-k8s.io/queue-name": "batch",
        "sparkoperator.k8s.io/app-name": "other",
        "sparkoperator.k8s.io/submission-id": "other",
    }
    metadata = {"labels": labels, "annotations": {"argocd.argoproj.io/tracking-id": "apps"}}
    own = {"labels": {"sparkoperator.k8s.io/launched-by-spark-operator": "false"}}
    built = Built(job(metadata=metadata, labels={"dag": "daily"}, **{role: own}))
    expected = {
        "team": "data",
        "dag": "daily",
        "app.kubernetes.io/instance": "release",
        "sparkoperator.k8s.io/app-name": "job",
        "sparkoperator.k8s.io/launched-by-spark-operator": "true",
        "sparkoperator.k8s.io/submission-id": "id-1",
    }
    on_the_pod = built.pod_of(role)["metadata"]
    prefix = f"{K8S}{role}.label."
    assert {key: value for key, value in on_the_pod["labels"].items() if not key.startswith("spark-")} == expected
    assert {key.removeprefix(prefix): value for key, value in built.conf.items() if key.startswith(prefix)} == expected
    assert "annotations" not in on_the_pod


@both_roles
def test_service_links_are_off_unless_the_template_wants_them(role):
    assert Built(job()).pod_of(role)["spec"]["enableServiceLinks"] is False
    assert Built(job(**{role: template(role, enableServiceLinks=True)})).pod_of(role)["spec"]["enableServiceLinks"]


@both_roles
def test_a_volume_goes_to_the_pod_whose_init_container_mounts_it(role):
    init = {"name": "fetch", "image": "a", "volumeMounts": [{"name": "work", "mountPath": "/work"}]}
    built = Built(job(volumes=[{"name": "work", "emptyDir": {}}], **{role: {"initContainers": [init]}}))
    having = [
        each
        for each in ("driver", "executor")
        if {"name": "work", "emptyDir": {}} in built.pod_of(each)["spec"].get("volumes", ())
    ]
    assert having == [role]


@both_roles
def test_scratch_space_can_be_of_a_type_that_spark_has_no_property_for(role):
    volume = {"name": "spark-local-dir-1", "csi": {"driver": "example.com"}}
    built = Built(job(volumes=[volume], **{role: {"volumeMounts": [{"name": volume["name"], "mountPath": "/s"}]}}))
    assert built.mounted(role)["/s"] == volume
    assert built.env(role).get("SPARK_LOCAL_DIRS") == ("/s" if role == "driver" else None)


def test_an_on_demand_claim_may_spell_out_that_it_is_writable():
    name, prefix = "spark-local-dir-1", f"{K8S}executor.volumes.persistentVolumeClaim.spark-local-dir-1.options."
    obj = job(
        volumes=[{"name": name, "persistentVolumeClaim": {"claimName": "OnDemand", "readOnly": False}}],
        executor={"volumeMounts": [{"name": name, "mountPath": "/s"}]},
        sparkConf={f"{prefix}storageClass": "fast", f"{prefix}sizeLimit": "1Gi"},
    )
    assert Built(obj).conf[f"{prefix}claimName"] == "OnDemand"


@both_roles
def test_names_with_dots_can_be_mounted(role):
    fields = {
        "secrets": [{"name": "a.b", "path": "/s", "secretType": "Generic"}],
        "configMaps": [{"name": "a.b", "path": "/c"}],
    }
    mounted = Built(job(**{role: fields})).mounted(role)
    assert (mounted["/s"]["secret"], mounted["/c"]["configMap"]) == ({"secretName": "a.b"}, {"name": "a.b"})
    assert "." not in mounted["/s"]["name"] + mounted["/c"]["name"]


def test_kueues_admission_keeps_its_gates_and_is_not_reported():
    gates = [{"name": "kueue.x-k8s.io/topology"}]
    built = Built(
        job(**{role: template(role, {"resources": {}}, {}, schedulingGates=gates) for role in ("driver", "executor")})
    )
    assert built.pod["spec"]["schedulingGates"] == built.template["spec"]["schedulingGates"] == gates
    assert not built.warnings


def test_the_spark_container_is_found_whatever_its_name_and_place():
    containers = [{"name": "main"}, {"name": "proxy", "image": "a"}]
    built = Built(
        job(driver={"template": {"spec": {"containers": containers}}, "sidecars": [{"name": "z", "image": "a"}]})
    )
    assert [each["name"] for each in built.pod["spec"]["containers"]] == ["proxy", "main", "z"]
    assert driver_container_name(built.pod) == "main"


def test_a_volume_of_the_driver_does_not_displace_the_executors_claim_of_the_same_name():
    prefix = f"{K8S}executor.volumes.persistentVolumeClaim.data."
    options = {"claimName": "OnDemand", "storageClass": "fast", "sizeLimit": "1Gi"}
    conf = {f"{prefix}mount.path": "/data"} | {f"{prefix}options.{name}": value for name, value in options.items()}
    driver = {"volumeMounts": [{"name": "data", "mountPath": "/data"}]}
    built = Built(job(sparkConf=conf, volumes=[{"name": "data", "emptyDir": {}}], driver=driver))
    assert conf.items() < built.conf.items()
    assert (built.mounted("executor"), built.warnings) == ({}, {})
