"""What is refused names its field and says what to write."""

import builtins
import copy
import os
import random

import pytest

from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.application import offline, raw_spec, run_hash
from tests.support.submissions import EVERYTHING_ON, JAR, K8S, Built, every_field, findings, job, template

SIDECAR = {"name": "side", "image": "example.com/side:1"}
PORT = {"servicePort": 80, "servicePortName": "web"}
VOLUMES = [{"name": "data", "emptyDir": {}}]

FIELDS = {
    "no image": ({"image": None}, "image", "jobDefaults.image"),
    "client mode": ({"mode": "client"}, "mode", "write cluster"),
    "Spark 2": ({"sparkVersion": "2.4.8"}, "sparkVersion", "3.0 or later"),
    "Python 2": ({"pythonVersion": "2"}, "pythonVersion", 'write "3"'),
    "bare path": ({"mainApplicationFile": "/opt/a.py"}, "mainApplicationFile", "write local:///opt/a.py"),
    "file URI": ({"deps": {"files": ["FILE:///etc/a.txt"]}}, "deps.files", "write local:///etc/a.txt"),
    "path behind a comma": ({"deps": {"jars": ["local:///a.jar,/b.jar"]}}, "deps.jars", "write local:///b.jar"),
    "space in a URI": ({"mainApplicationFile": "local:///a b.py"}, "mainApplicationFile", "%20"),
    "jar without a class": (JAR | {"mainClass": None}, "mainClass", "is required"),
    "short coordinate": ({"deps": {"packages": ["org:a"]}}, "deps.packages", "group:artifact:version"),
    "fraction of a size": ({"executor": {"memory": "1.5g"}}, "executor.memory", "write 1536m"),
    "quantity for a size": ({"driver": {"memoryOverhead": "1Gi"}}, "driver.memoryOverhead", "write 1g"),
    "bad factor": ({"memoryOverheadFactor": "nan"}, "memoryOverheadFactor", "share of the heap"),
    "bad CPU": ({"driver": {"coreRequest": "half"}}, "driver.coreRequest", "such as 500m"),
    "CPU limit too low": ({"executor": {"cores": 2, "coreLimit": "1"}}, "executor.coreLimit", "coreRequest"),
    "memory limit too low": ({"driver": {"memoryLimit": "1g"}}, "driver.memoryLimit", "request of 1433Mi"),
    "heap as an option": ({"driver": {"javaOptions": "-Xmx4g"}}, "driver.javaOptions", "spec.driver.memory"),
    "pull policy": ({"imagePullPolicy": "always"}, "imagePullPolicy", "Always, IfNotPresent, Never"),
    "GPU without vendor": ({"driver": {"gpu": {"name": "gpu", "quantity": 1}}}, "driver.gpu.name", "nvidia.com/gpu"),
    "label value": ({"executor": {"labels": {"a": "b c"}}}, "executor.labels.a", "at most 63"),
    "annotation key": ({"executor": {"annotations": {"a/b/c": ""}}}, 'executor.annotations["a/b/c"]', "valid key"),
    "undeclared volume": (
        {"volumes": VOLUMES, "executor": {"volumeMounts": [{"name": "dta", "mountPath": "/d"}]}},
        "executor.volumeMounts[0].name",
        'did you mean "data"',
    ),
    "undeclared volume of a sidecar": (
        {"driver": {"sidecars": [SIDECAR | {"volumeMounts": [{"name": "x", "mountPath": "/d"}]}]}},
        "driver.sidecars[0].volumeMounts[0].name",
        "add it to spec.volumes",
    ),
    "two volumes of a name": ({"volumes": VOLUMES * 2}, "volumes[1].name", "its own name"),
    "mount on Spark's conf": (
        {"executor": {"configMaps": [{"name": "c", "path": "/opt/spark/conf/"}]}},
        "executor.configMaps[0]",
        "spec.sparkConfigMap",
    ),
    "mount on the driver's conf": (
        {"volumes": VOLUMES, "driver": {"volumeMounts": [{"name": "data", "mountPath": "/opt/spark/conf"}]}},
        "driver.volumeMounts[0]",
        "spec.sparkConfigMap",
    ),
    "sidecar without image": ({"executor": {"sidecars": [{"name": "a"}]}}, "executor.sidecars[0].image", "required"),
    "two containers of a name": (
        {"driver": {"sidecars": [SIDECAR], "initContainers": [SIDECAR]}},
        "driver.initContainers[0].name",
        "choose another",
    ),
    "long port name": (
        {"executor": {"ports": [{"name": "a" * 16, "protocol": "TCP", "containerPort": 1}]}},
        "executor.ports[0]",
        "at most 15",
    ),
    "bounds crossed": (
        {"dynamicAllocation": {"enabled": True, "minExecutors": 3, "maxExecutors": 2}},
        "dynamicAllocation.minExecutors",
        "must not exceed",
    ),
    "port twice": ({"driverIngressOptions": [PORT, PORT]}, "driverIngressOptions[1].servicePort", "its own port"),
    "unknown placeholder": (
        {"driverIngressOptions": [PORT | {"ingressURLFormat": "{{$name}}.example.com"}]},
        "driverIngressOptions[0].ingressURLFormat",
        "{{$appName}}",
    ),
    "path for a pod name": ({"driver": {"podName": "../other/pods/a"}}, "driver.podName", "a pod's name"),
    "ConfigMap of another namespace": ({"sparkConfigMap": "other/files"}, "sparkConfigMap", "the job's namespace"),
    "too long a list in one string": ({"imagePullSecrets": ["a," * 10_000]}, "imagePullSecrets", "10,000 items"),
    "too much conf": ({"sparkConf": {"spark.a": "x" * 2**20}}, "sparkConf", "1 MiB"),
}
PROPERTIES = {
    "spark.master": ("k8s://https://example.com", "own cluster"),
    "spark.submit.deployMode": ("client", "own pod"),
    "spark.driver.bindAddress": ("0.0.0.0", "remove it"),
    "spark.ui.port": ("0", "from 1 to 65535"),
    "spark.jars": ("/opt/a.jar", "local:///opt/a.jar"),
    "spark.kerberos.keytab": ("/etc/a.keytab", "local:///"),
    "spark.driver.resource.gpu.amount": ("1", "vendor"),
    f"{K8S}namespace": ("other", "its own namespace"),
    f"{K8S}driver.master": ("https://example.com", "spec.driver.kubernetesMaster"),
    f"{K8S}driver.podTemplateFile": ("/a.yaml", "spec.driver.template"),
    f"{K8S}executor.podTemplateFile": ("/a.yaml", "spec.executor.template"),
    f"{K8S}kerberos.krb5.path": ("/etc/krb5.conf", "krb5.configMapName"),
    f"{K8S}kerberos.tokenSecret.name": ("tokens", "itemKey"),
    f"{K8S}driver.pod.featureSteps": ("org.example.Step", "spec.batchScheduler"),
    f"{K8S}authenticate.driver.oauthToken": ("hunter2", "spec.driver.serviceAccount"),
    f"{K8S}authenticate.submission.oauthTokenFile": ("/token", "spec.driver.serviceAccount"),
    f"{K8S}authenticate.driver.clientKeyFile": ("/key", "mounted.clientKeyFile"),
    f"{K8S}driver.limit.cores": ("${env:CORES}", "operator's process"),
    f"{K8S}driver.request.cores": ("${spark.kubernetes.driver.request.cores}" * 9, "in a circle"),
    f"{K8S}driver.secretKeyRef.A": ("no-key", "name:key"),
    f"{K8S}executor.volumes.csi.a.mount.path": ("/a", "spec.volumes"),
    f"{K8S}executor.volumes.hostPath.a.mount.path": ("/a", "options.path"),
}


@pytest.mark.parametrize(("spec", "field", "words"), FIELDS.values(), ids=FIELDS)
def test_a_field_is_refused(spec, field, words):
    errors = findings(job(**spec), severity="error")
    assert list(errors) == [f"spec.{field}"]
    assert words in errors[f"spec.{field}"]


@pytest.mark.parametrize("key", PROPERTIES)
def test_a_property_is_refused_wherever_it_is_written(key):
    value, words = PROPERTIES[key]
    errors = findings(job(sparkConf={key: value}), severity="error")
    assert list(errors) == [f'spec.sparkConf["{key}"]']
    assert words in errors[f'spec.sparkConf["{key}"]']
    assert "hunter2" not in str(errors)
    with pytest.raises(InvalidSpec, match=r'^spec\.sparkConfigMap\["spark-defaults\.conf"\]'):
        Built(job(sparkConfigMap="files"), files={"spark-defaults.conf": f"{key} {value}"})


def test_a_name_that_cannot_be_a_label_is_refused_with_the_rule():
    assert "at most 63" in findings(job("a" * 64))["metadata.name"]


def test_an_on_demand_claim_needs_a_class_and_a_size():
    volume = {"name": "spark-local-dir-1", "persistentVolumeClaim": {"claimName": "OnDemand"}}
    obj = job(volumes=[volume], executor={"volumeMounts": [{"name": volume["name"], "mountPath": "/s"}]})
    assert "options.storageClass and" in findings(obj)["spec.executor.volumeMounts[0]"]


def test_all_errors_are_reported_at_once():
    with pytest.raises(InvalidSpec) as invalid:
        Built(job(mode="client", driver={"memory": "x"}, executor={"coreLimit": "y"}))
    assert len(invalid.value.problems) == 3


def test_a_template_cannot_move_a_pod_or_give_it_an_owner():
    metadata = {
        "namespace": "other",
        "name": "x",
        "ownerReferences": [{"apiVersion": "v1", "kind": "A", "name": "a", "uid": "2"}],
    }
    built = Built(job(**{role: template(role, metadata=metadata) for role in ("driver", "executor")}), EVERYTHING_ON)
    assert {obj["metadata"]["namespace"] for obj in built.objects} == {"jobs"}
    assert [owner["uid"] for owner in built.pod["metadata"]["ownerReferences"]] == ["uid-1"]
    assert list(built.template["metadata"]) == ["labels"]
    assert len(built.warnings) == 6


def test_building_reads_no_file_and_no_variable(monkeypatch):
    obj = every_field()
    obj["spec"]["sparkConf"]["spark.note"] = "${env:MARKER}"
    expected = Built(obj, EVERYTHING_ON).objects
    with monkeypatch.context() as patch:
        for module, name in ((builtins, "open"), (os, "open"), (os, "environ"), (os, "getenv")):
            patch.setattr(module, name, None)
        built = Built(obj, EVERYTHING_ON)
    assert built.objects == expected
    assert built.conf["spark.note"] == "${env:MARKER}"


def places(data):
    steps = data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    return [place for step in steps for place in [(data, step), *places(data[step])]]


def test_no_mangled_job_raises_anything_but_invalid_spec():
    junk = [
        None,
        "",
        " ",
        "x",
        "-1",
        "${a}",
        "a/b",
        "é\n",
        "9" * 5000,
        0,
        -1,
        2**70,
        1.5,
        True,
        [],
        [None],
        {},
        {"a": {}},
    ]
    chance, full, built = random.Random(1), every_field(), 0
    for _ in range(400):
        obj = copy.deepcopy(full)
        holder, step = chance.choice(places(obj["spec"]))
        holder[step] = copy.deepcopy(chance.choice(junk))
        run_hash.run_hash(obj["spec"]), raw_spec.referenced_config(obj["spec"]), raw_spec.driver_pod_name(obj)
        if not findings(obj, EVERYTHING_ON, "error"):
            built += bool(Built(obj, EVERYTHING_ON).objects)
    assert built > 20


@pytest.mark.parametrize("spec", [None, [], "x", {}], ids=repr)
def test_a_spec_that_is_none_at_all(spec):
    assert {problem.path[0] for problem in offline.check(job() | {"spec": spec}, Settings())} == {"spec"}
