import contextlib
import functools

import pytest

from sparkwright_sidecar.api.application import ApplicationSpec
from sparkwright_sidecar.api.core import core_types
from sparkwright_sidecar.api.problems import InvalidSpec, parse
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.application.job import ROLES
from sparkwright_sidecar.spark.application.raw_spec import driver_pod_name, referenced_config
from sparkwright_sidecar.spark.application.run_hash import NOT_SHAPING, has_other_overrides, has_same_fields, run_hash
from sparkwright_sidecar.spark.respelling import without_empty_fields
from tests.support.objects import merged
from tests.support.recordings import recorded
from tests.support.submissions import EVERYTHING_ON, K8S, Built, every_field, job, template

STORED_DEFAULTS = {"cores": 1, "memory": "1g"}
SAME_RUN = {
    "Kubeflow's stored defaults": (
        {"mode": None, "executor": None},
        {"driver": STORED_DEFAULTS, "executor": STORED_DEFAULTS, "restartPolicy": {"type": "Never"}},
    ),
    "a Go client's empty fields": ({}, {"deps": {}, "arguments": [], "driver": {"template": {"metadata": {}}}}),
    "allocation that is off": ({}, {"dynamicAllocation": {"enabled": False, "maxExecutors": 3}}),
    "a respelt quantity": tuple(
        {"driver": template("driver", {"resources": {"limits": {"cpu": cpu}}})} for cpu in (1.5, "1500m")
    ),
    "a port's stored protocol": tuple(
        {"driver": template("driver", {"ports": [{"containerPort": 1} | more]})} for more in ({}, {"protocol": "TCP"})
    ),
}
OTHER_RUN = {
    "an empty argument": ({"arguments": ["a"]}, {"arguments": ["a", ""]}),
    "an empty property": ({}, {"sparkConf": {"spark.a": ""}}),
    "a variable named like a default": ({}, {"driver": {"envVars": {"mode": "cluster"}}}),
    "a default that overrides a property": (
        {"sparkConf": {"spark.driver.cores": "4"}},
        {"sparkConf": {"spark.driver.cores": "4"}, "driver": {"cores": 1}},
    ),
    "false in a security context": ({}, {"driver": {"securityContext": {"allowPrivilegeEscalation": False}}}),
    "user zero": ({}, {"driver": {"securityContext": {"runAsUser": 0}}}),
}
WRITTEN, STORED = (recorded("kubeflow-webhook")[key] for key in ("written", "stored"))
PINNED = {
    "image": "a",
    "arguments": ["é", ""],
    "sparkConf": {"spark.b": "", "spark.a": "1"},
    "driver": {"cores": 2, "sidecars": [{"name": "s", "resources": {"limits": {"cpu": "500m"}}}]},
}
PINNED_DIGEST = "b328e1509e8ab708ddf644b94f108206"


def is_edit(before, after, settings=None):
    stored = run_hash(before)
    return not has_same_fields(stored, after) or has_other_overrides(stored, after, parse(Settings, settings or {}))


def both_ways(one, other, settings=None):
    return {is_edit(one, other, settings), is_edit(other, one, settings)}


@pytest.mark.parametrize(("one", "other"), SAME_RUN.values(), ids=SAME_RUN)
def test_it_is_no_edit(one, other):
    assert both_ways(job(**one)["spec"], job(**other)["spec"]) == {False}


@pytest.mark.parametrize(("one", "other"), OTHER_RUN.values(), ids=OTHER_RUN)
def test_it_is_an_edit(one, other):
    assert both_ways(job(**one)["spec"], job(**other)["spec"]) == {True}


def test_what_kubeflows_webhook_does_is_no_edit():
    assert both_ways(WRITTEN, STORED) == {False}


def test_version_1_of_the_hash_never_changes():
    """If it did, the next harmless edit after an upgrade would rerun a job."""
    assert has_same_fields(f"v1:{PINNED_DIGEST}", PINNED)
    assert not has_same_fields(f"v1:{PINNED_DIGEST}", PINNED | {"image": "b"})


def test_version_2_of_the_hash_never_changes():
    assert run_hash(PINNED) == f"v2:{PINNED_DIGEST}"
    executor = {"instances": 1, "affinity": {"podAffinity": {"labelSelector": {}}}}
    noted = merged(PINNED, {"imagePullPolicy": "IfNotPresent", "executor": executor})
    assert run_hash(noted) == f"v2:{PINNED_DIGEST}+executor/instances+imagePullPolicy+empty=d473865b3ba4"


@pytest.mark.parametrize(
    "digest", ["0e54d67acabc9cdb14ffcbad634b807e", "fdb8e0498b6002db2049f2ed0fce8a26"], ids=["as spelt", "respelt"]
)
def test_version_1_matches_either_spelling(digest):
    assert has_same_fields(f"v1:{digest}", {"volumes": [{"emptyDir": {"sizeLimit": "1024Mi"}}]})


@pytest.mark.parametrize("stored", ["", "v1:a", "v2:", "+empty=1", f"v3:{'0' * 32}+empty=1", f"v1:{PINNED_DIGEST}"])
def test_an_older_or_unknown_hash_reruns_nothing(stored):
    spec = merged(PINNED, {"driver": {"memory": "1g"}})
    assert has_same_fields(stored, spec)
    assert not has_other_overrides(stored, spec, parse(Settings, SURROUNDINGS["job defaults"][1]))


@pytest.mark.parametrize("junk", [None, 3, "a", [], [[1]], {}, {"imagePullPolicy": "IfNotPresent", "image": 3}])
def test_nothing_raises(junk):
    role = {"affinity": junk, "options": junk, "template": {"spec": {"containers": junk, "affinity": junk}}}
    for spec in (junk, {"driver": role, "executor": junk, "sparkConf": junk, "dynamicAllocation": junk}):
        assert not is_edit(spec, spec)
        assert is_edit(job()["spec"], spec)
        has_other_overrides(run_hash(job()["spec"]), spec, Settings())


OTHERWISE = {
    **{f"spark.{role}.{name}": text for role in ROLES for name, text in (("cores", "4"), ("memory", "8g"))},
    **{f"{K8S}authenticate.{role}.serviceAccountName": "other" for role in ROLES},
    **{f"{K8S}{role}.scheduler.name": "other" for role in ROLES},
    "spark.executor.instances": "5",
    "spark.dynamicAllocation.shuffleTracking.enabled": "false",
    f"{K8S}executor.deleteOnTermination": "false",
    f"{K8S}container.image.pullPolicy": "Always",
    f"{K8S}container.image.pullSecrets": "pull",
}
DYNAMIC = {"spark.dynamicAllocation.enabled": "true"}
ALLOCATION = {"dynamicAllocation": {"enabled": True}}
FULL_ROLE = every_field()["spec"]["driver"]
FULL_TEMPLATES = {
    role: template(
        role,
        {field: FULL_ROLE[field] for field in ("securityContext", "lifecycle", "env", "envFrom")},
        securityContext=FULL_ROLE["podSecurityContext"],
        **{
            field: item
            for field, item in FULL_ROLE.items()
            if field in core_types()["PodSpec"]["fields"].keys() - {"securityContext", "serviceAccount"}
        },
    )
    for role in ROLES
}
DEFAULT_FIELDS = {
    "imagePullPolicy": "Never",
    "imagePullSecrets": ["a"],
    "serviceAccount": "a",
    "nodeSelector": {"a": "b"},
}
# What may say otherwise than a default: more of the spec, the operator's settings, and a spark-defaults.conf.
SURROUNDINGS = {
    "nothing": ({}, {}, {}),
    "job defaults": ({}, {"jobDefaults": {"sparkConf": OTHERWISE}}, {}),
    "fields of the job defaults": ({}, {"jobDefaults": DEFAULT_FIELDS}, {}),
    "a scheduler for both roles": ({}, {"jobDefaults": {"sparkConf": {f"{K8S}scheduler.name": "other"}}}, {}),
    "allocation by default": ({}, {"jobDefaults": {"sparkConf": DYNAMIC}}, {}),
    "allocation by property": ({"sparkConf": DYNAMIC}, {}, {}),
    "allocation": (ALLOCATION, {}, {}),
    "allocation and job defaults": (ALLOCATION, {"jobDefaults": {"sparkConf": OTHERWISE}}, {}),
    "allocation and properties": (ALLOCATION | {"sparkConf": OTHERWISE}, {}, {}),
    "properties": ({"sparkConf": OTHERWISE}, {}, {}),
    "templates": (FULL_TEMPLATES, {}, {}),
    "a ConfigMap": ({"sparkConfigMap": "files"}, {}, OTHERWISE | DYNAMIC),
}
SPARKS_DEFAULTS = {
    "spark.dynamicAllocation.enabled": "false",
    f"{K8S}executor.deleteOnTermination": "true",
    f"{K8S}container.image.pullPolicy": "IfNotPresent",
}
DROPPED = ("", [], {}, False, True, 1, "1g", "cluster", "IfNotPresent", 8090, "jmx-exporter")


def paths_of_fields():
    schema = ApplicationSpec.model_json_schema()
    for field, about in schema["properties"].items():
        yield (field,)
        for option in about.get("anyOf", [about]):
            if model := schema["$defs"].get(option.get("$ref", "").rpartition("/")[2]):
                yield from ((field, inner) for inner in model["properties"])
    for role in ROLES:
        yield from ((role, "template", "spec", field) for field in core_types()["PodSpec"]["fields"])


def effect(spec, settings, file):
    """The pods and the properties. None for a spec that is refused."""
    files = {"spark-defaults.conf": "".join(f"{key}={text}\n" for key, text in file.items())} if file else None
    with contextlib.suppress(InvalidSpec):
        built = Built(job() | {"spec": spec}, EVERYTHING_ON | settings, files=files)
        pods = without_empty_fields([built.pod, built.template])
        for pod in pods:
            pod["spec"] = {"hostNetwork": False, "shareProcessNamespace": False} | pod["spec"]
        return pods, SPARKS_DEFAULTS | built.conf
    return None


@pytest.mark.parametrize(("more", "settings", "file"), SURROUNDINGS.values(), ids=SURROUNDINGS)
def test_a_value_that_the_digest_drops_is_an_edit_just_if_it_changes_the_pods(more, settings, file):
    before = merged(job(driver=None, executor=None)["spec"], more)
    old, stored, wrong, tried = effect(before, settings, file), run_hash(before), [], 0
    assert old
    for path in (path for path in paths_of_fields() if path[0] not in NOT_SHAPING):
        for value in DROPPED:
            after = merged(before, functools.reduce(lambda inner, field: {field: inner}, reversed(path), value))
            if has_same_fields(stored, after) and (new := effect(after, settings, file)):
                tried += 1
                # What a ConfigMap holds is not known, so there an edit may be harmless.
                if both_ways(before, after, settings) != {old != new} and not (file and old == new):
                    wrong.append((path, value, "missed" if old != new else "needless"))
    assert tried > 100
    assert wrong == []


@pytest.mark.parametrize("settings", [each[1] for each in SURROUNDINGS.values() if each[1]])
def test_other_settings_are_no_edit(settings):
    spec = job(driver=STORED_DEFAULTS, imagePullPolicy="IfNotPresent", dynamicAllocation={"enabled": False})["spec"]
    assert not is_edit(spec, spec | {"timeToLiveSeconds": 5, "deps": {}}, settings)


def term(**fields):
    terms = {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "zone", **fields}]}
    return {"executor": {"affinity": {"podAntiAffinity": terms}}}


def sidecar(image="a:1", **fields):
    return {"driver": {"sidecars": [{"name": "s", "image": image, **fields}]}}


def volume(**source):
    return {"volumes": [{"name": "v", **source}]}


def claim(**fields):
    return volume(ephemeral={"volumeClaimTemplate": {"spec": {"accessModes": ["ReadWriteOnce"], **fields}}})


def pulled(image):
    return sidecar(image), sidecar(image, imagePullPolicy="IfNotPresent")


# These pass into the pod as they are, so only Kubernetes' rules say whether they matter.
READ_BY_KUBERNETES = {
    "every namespace": (term(), term(namespaceSelector={}), True),
    "every pod": (term(), term(labelSelector={"matchLabels": {}}), True),
    "another selector": (term(labelSelector={}), term(namespaceSelector={}), True),
    "a respelt selector": (term(labelSelector={}), term(labelSelector={"matchExpressions": []}), False),
    "a null selector": (term(), term(labelSelector=None), False),
    "no storage class": (claim(), claim(storageClassName=""), True),
    "a claim's selector": (claim(), claim(selector={}), True),
    "an attribute": (volume(csi={"driver": "d"}), volume(csi={"driver": "d", "volumeAttributes": {"a": ""}}), True),
    "a volume's kind": (volume(emptyDir={}), volume(projected={}), True),
    "the default kind": (volume(), volume(emptyDir={}), False),
    "a probe of 8090": (sidecar(), sidecar(livenessProbe={"tcpSocket": {"port": 8090}}), True),
    "another probe": (*(sidecar(livenessProbe={kind: {"port": 8090}}) for kind in ("grpc", "httpGet")), True),
    "no SELinux options": (sidecar(), sidecar(securityContext={"seLinuxOptions": {}}), True),
    **{image: (*pulled(image), True) for image in ("a", "a:latest", "example.com:5000/a")},
    **{image: (*pulled(image), False) for image in ("a:1", "example.com:5000/a:1", "a@sha256:00")},
}


@pytest.mark.parametrize(("one", "other", "matters"), READ_BY_KUBERNETES.values(), ids=READ_BY_KUBERNETES)
def test_an_empty_value_is_an_edit_if_kubernetes_reads_it(one, other, matters):
    one, other = job(**one)["spec"], job(**other)["spec"]
    assert has_same_fields(run_hash(one), other)
    assert both_ways(one, other) == {matters}


def test_every_kind_of_reference_is_found():
    spec = every_field()["spec"]
    spec["executor"] = {"env": [{"name": "A", "valueFrom": {"configMapKeyRef": {"name": "by-key", "key": "a"}}}]}
    spec["volumes"] = [
        {"name": "a", "secret": {"secretName": "volume"}},
        {"name": "b", "projected": {"sources": [{"secret": {"name": "projected"}}]}},
        {"name": "c", "configMap": {"name": "../not-a-name"}},
    ]
    spec["sparkConf"] = {
        f"{K8S}executor.secrets.mounted": "/a",
        f"{K8S}executor.secretKeyRef.A": "variable:key",
        f"{K8S}kerberos.krb5.configMapName": "krb5",
    }
    config_maps = ["by-key", "driver-env", "driver-settings", "hadoop-files", "krb5", "spark-files"]
    secrets = ["db", "driver-cloud", "driver-token", "mounted", "projected", "variable", "volume"]
    assert referenced_config(spec) == [("ConfigMap", name) for name in config_maps] + [
        ("Secret", name) for name in secrets
    ]


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ({}, "job-driver"),
        ({"sparkConf": {f"{K8S}driver.pod.name": "conf"}}, "conf"),
        ({"sparkConf": {f"{K8S}driver.pod.name": "conf"}, "driver": {"podName": "field"}}, "field"),
        ({"driver": {"podName": "../../other/pods/a"}}, "job-driver"),
        ({"driver": 3}, "job-driver"),
    ],
)
def test_the_drivers_name(spec, name):
    assert driver_pod_name(job(**spec)) == name
