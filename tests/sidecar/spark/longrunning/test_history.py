"""From a SparkHistoryServer to its objects, and what is refused."""

import pytest
import yaml

from sparkwright_sidecar.api.labels import SPEC_HASH
from sparkwright_sidecar.api.problems import format_path, parse
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.history.claim import with_claim
from sparkwright_sidecar.spark.history.offline import check, preview
from sparkwright_sidecar.spark.properties import parse_properties
from tests.support.commands import CHECKOUT
from tests.support.history import history_server
from tests.support.long_running import CLUSTER_LABEL, template

S3 = {"logDirectory": "s3a://bucket/events", "image": "example.com/spark:s3"}
REF = {"name": "s3", "key": "secret"}


def objects(settings=None, **spec):
    return {obj["kind"]: obj for obj in preview(history_server(**spec), settings or Settings())}


def pod(**spec):
    return objects(**spec)["Deployment"]["spec"]["template"]


def properties(**spec):
    return parse_properties(objects(**spec)["ConfigMap"]["data"]["spark.properties"])


def container(**fields):
    return {"template": template("history-server", **fields)}


def test_one_pod_at_a_time_reads_the_claim_and_keeps_its_cache_on_disk():
    deployment = objects()["Deployment"]["spec"]
    assert (deployment["replicas"], deployment["strategy"]) == (1, {"type": "Recreate"})
    spec, conf = deployment["template"]["spec"], properties()
    volumes = {volume.pop("name"): volume for volume in spec["volumes"]}
    at = {mount["mountPath"]: volumes[mount["name"]] for mount in spec["containers"][0]["volumeMounts"]}
    claim = at[conf["spark.history.fs.logDirectory"].removeprefix("file://")]
    assert claim == {"persistentVolumeClaim": {"claimName": "spark-events"}}
    assert at[conf["spark.history.store.path"]] == {"emptyDir": {}}
    assert spec["automountServiceAccountToken"] is False


def test_only_retention_turns_the_cleaner_on():
    added = properties(retentionDays=14).items() - properties().items()
    assert dict(added) == {"spark.history.fs.cleaner.enabled": "true", "spark.history.fs.cleaner.maxAge": "14d"}


@pytest.mark.parametrize(
    ("fields", "heap"),
    [
        ({}, "1024m"),
        ({"resources": {"limits": {"memory": "10Gi"}}}, "6144m"),
        ({"resources": {"limits": {"memory": "10Gi"}}, "env": [{"name": "SPARK_DAEMON_MEMORY", "value": "9g"}]}, "9g"),
    ],
)
def test_the_heap_follows_the_limit(fields, heap):
    assert {"name": "SPARK_DAEMON_MEMORY", "value": heap} in pod(**container(**fields))["spec"]["containers"][0]["env"]


def own(**context):
    return {"template": {"spec": {"securityContext": context}}}


GROUPS = {"supplementalGroups": [0, 185]}
STOCK = {"runAsNonRoot": True, "runAsUser": 185}
FS_GROUP = {"fsGroup": 185, "fsGroupChangePolicy": "OnRootMismatch"}
IDENTITIES = {
    "on a claim": ({}, STOCK | GROUPS | FS_GROUP),
    "in a store": (S3, STOCK),
    "another UID": (S3 | own(runAsUser=7), STOCK | {"runAsUser": 7}),
    "root": (S3 | container(securityContext={"runAsUser": 0}), {}),
    "OpenShift": ({"setFsGroup": False} | own(runAsNonRoot=True), {"runAsNonRoot": True} | GROUPS),
    "another group": (own(fsGroup=7), STOCK | GROUPS | FS_GROUP | {"fsGroup": 7}),
}


@pytest.mark.parametrize(("spec", "expected"), IDENTITIES.values(), ids=IDENTITIES)
def test_who_it_runs_as(spec, expected):
    assert pod(**spec)["spec"]["securityContext"] == expected | {"seccompProfile": {"type": "RuntimeDefault"}}


@pytest.mark.parametrize(("written", "groups"), [([], [185]), ([7], [7, 185]), ([185, 7], [185, 7])])
def test_a_driver_joins_the_claims_group_and_keeps_its_own(written, groups):
    driver = {"containers": [{"name": "a"}], "securityContext": {"runAsUser": 7, "supplementalGroups": written}}
    assert with_claim(driver, "a", "events")["securityContext"] == {"runAsUser": 7, "supplementalGroups": groups}


def test_a_login_is_not_in_the_way_of_the_probe():
    assert "httpGet" in pod()["spec"]["containers"][0]["readinessProbe"]
    assert "tcpSocket" in pod(sparkConf={"spark.ui.filters": "Login"})["spec"]["containers"][0]["readinessProbe"]


def test_a_property_restarts_the_server_and_a_label_or_an_ingress_does_not():
    def made_from(**spec):
        return pod(**spec)["metadata"]["annotations"][SPEC_HASH]

    assert made_from(retentionDays=1) != made_from()
    assert made_from(metadata={"labels": {"team": "a"}}, ingress={"host": "a.example.com"}) == made_from()


def test_its_labels_are_inherited_but_for_a_clusters():
    inherited = pod(metadata={"labels": {"team": "a", CLUSTER_LABEL: "b"}})["metadata"]["labels"]
    assert inherited.keys() & {"team", CLUSTER_LABEL} == {"team"}


@pytest.mark.parametrize(("kinds", "image"), [([], "apache/spark:4.0.4"), (["SparkHistoryServer"], "ours:4.0.4")])
def test_it_takes_job_defaults_only_if_its_kind_is_named(kinds, image):
    defaults = {"image": "ours:{{SPARK_VERSION}}", "nodeSelector": {"pool": "a"}, "alsoFor": kinds}
    spec = pod(settings=parse(Settings, {"jobDefaults": defaults}))["spec"]
    assert (spec["containers"][0]["image"], "nodeSelector" in spec) == (image, bool(kinds))


def findings(**spec):
    found = check(history_server(**spec), Settings())
    return [(each.severity, f"{format_path(each.path)}: {each.message}") for each in found]


@pytest.mark.parametrize(
    ("directory", "message"),
    [
        ("/var/events", "must be in a remote store"),
        ("bucket/events", "must be in a remote store"),
        ("FILE:///var/events", "must be in a remote store"),
        ("file://host/events", "must be in a remote store"),
        ("s3a://hunter2@bucket/events", "must hold no credentials"),
        ("s3a://key:hunter2@bucket/events", "must hold no credentials"),
        ("s3a://key:hunter2/more@bucket/events", "must hold no credentials"),
        ("abfss://logs@account.example.com/events?sig=hunter2", "must hold no credentials"),
        ("s3a://bucket/$(POD_IP)", "may not contain '$'"),
        ("s3a://bucket/a,s3a://bucket/b", "may not contain ','"),
        ("s3a://bucket/events\n", "may not contain '\\n'"),
        ("s3a://bucket/", "must name a directory below"),
    ],
)
def test_a_directory_is_refused_without_being_quoted(directory, message):
    ((severity, text),) = findings(**S3 | {"logDirectory": directory})
    assert severity == "error"
    assert text.startswith(f"spec.logDirectory: {message}")
    assert "hunter2" not in text


@pytest.mark.parametrize(
    "directory", ["hdfs://name-node:8020/events", "abfss://logs@account.example.com/events", "gs://bucket/a@b/é/"]
)
def test_other_stores_pass(directory):
    assert findings(logDirectory=directory) == []


def conf(key, value="1"):
    return {"sparkConf": {key: value}}


ERRORS = {
    "has no place for the event logs": {"claimName": ""},
    "is set beside spec.claimName": S3 | {"claimName": "a"},
    "spec.claimName: must be lower-case": {"claimName": "A"},
    "use spec.claimName or spec.logDirectory": conf("spark.history.fs.logDirectory"),
    "the server listens on 18080": {"sparkConfSecretRefs": {"spark.history.ui.port": REF}},
    "the heap follows": conf("spark.driver.memory"),
    "spec.retentionDays sets it": {"retentionDays": 1} | conf("spark.history.fs.cleaner.maxAge"),
    "is not a Spark size; write 2g": container(env=[{"name": "SPARK_DAEMON_MEMORY", "value": "2Gi"}]),
    "spec.ingress.host: must be a host name": {"ingress": {"host": "example.com/history"}},
    "no image": {"sparkVersion": None},
}
WARNINGS = {
    "needs hadoop-aws": {"logDirectory": "s3a://bucket/events"},
    "while the cleaner is off": conf("spark.history.fs.cleaner.maxNum"),
    "set it in the job": conf("spark.eventLog.dir"),
    'start with "spark."': conf("fs.s3a.endpoint"),
    "is not expanded": conf("spark.a", "$(A)"),
    "which wins": conf("spark.a") | {"sparkConfSecretRefs": {"spark.a": REF}},
    "end TLS at spec.ingress": conf("spark.ssl.enabled", "true"),
    "SPARK_HISTORY_OPTS has no effect": container(env=[{"name": "SPARK_HISTORY_OPTS", "value": "-Da=b"}]),
    "has no effect without spec.claimName": S3 | {"setFsGroup": False},
}


@pytest.mark.parametrize("message", ERRORS | WARNINGS)
def test_each_mistake_gets_one_finding(message):
    ((severity, text),) = findings(**(ERRORS | WARNINGS)[message])
    assert message in text
    assert severity == ("error" if message in ERRORS else "warning")


@pytest.mark.parametrize("file", ["claim.yaml", "s3.yaml"])
def test_the_examples_are_clean(file):
    documents = yaml.safe_load_all((CHECKOUT / "examples/history" / file).read_text())
    (server,) = [obj for obj in documents if obj["kind"] == "SparkHistoryServer"]
    assert check(server, Settings()) == []
