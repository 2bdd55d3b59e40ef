"""`doctor` and `why` look at every operator in the cluster, so these tests have a cluster to themselves."""

import json
from contextlib import contextmanager

import pytest

from sparkwright.live.doctor.platforms import check_openshift, check_yunikorn
from sparkwright.live.installs import find_installs
from sparkwright.render.manifests import render_objects
from sparkwright.sandbox.install import install
from sparkwright.values.validation import validate_values
from sparkwright_sidecar.views.kinds import view_of
from tests.support.cluster import local_cluster
from tests.support.command_line import CommandLine
from tests.support.history import history_server
from tests.support.kubeflow_differences import SAMPLES
from tests.support.long_running import spark_cluster
from tests.support.objects import application, merged
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def cluster():
    with local_cluster() as private:
        yield private


@pytest.fixture(scope="module")
def operator(cluster):
    namespaces = [cluster.new_namespace("first"), cluster.new_namespace("second")]
    with cluster.operator({"sparkJobNamespaces": namespaces, "configChanges": {"secrets": True}}) as running:
        eventually(lambda: cluster.client.list("Lease", running.namespace))
        yield running


@pytest.fixture
def cli(cluster, operator):
    return CommandLine(cluster.kubeconfig)


def findings(cli, level, *flags):
    """Subject and message of each check of that level."""
    result = cli.run("doctor", "-o", "json", *flags)
    checks = json.loads(result.stdout)["checks"]
    assert result.exit_code == any(check["level"] == "error" for check in checks)
    return [f"{check['subject']}: {check['message']}" for check in checks if check["level"] == level]


@contextmanager
def present(client, *objects):
    stored = [client.create(obj) for obj in objects]
    try:
        yield
    finally:
        for obj in stored:
            client.delete(obj)


@contextmanager
def edited(client, obj, patch):
    """With a JSON patch applied."""
    client.patch(obj, patch, patch_type="json")
    try:
        yield
    finally:
        client.replace(obj | {"metadata": client.request("GET", client.path_of(obj))["metadata"]})


def kubeflow_controller(namespace, watched):
    pod_labels = {"app.kubernetes.io/name": "spark-operator"}
    arguments = ["controller", "start", f"--namespaces={watched}", "--controller-threads=10"]
    container = {"name": "spark-operator-controller", "image": "example.com/controller:2", "args": arguments}
    template = {"metadata": {"labels": pod_labels}, "spec": {"containers": [container]}}
    metadata = {"name": "spark-operator-controller", "namespace": namespace}
    spec = {"selector": {"matchLabels": pod_labels}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec}


def test_a_sound_install_passes(cli, operator):
    assert findings(cli, "error") == findings(cli, "unknown") == []
    # Nothing runs the Deployment's pods here.
    (warning,) = findings(cli, "warning")
    assert f"is led by {operator.replicas[0].name}; 0 of 1 replica ready" in warning
    result = cli.run("doctor", "-n", operator.namespace)
    subjects = {line.split()[1] for line in result.stdout.splitlines() if line.startswith("ok")}
    assert subjects == {
        "cluster",
        "crds",
        "namespaces",
        "rights",
        "accounts",
        "overlap",
        "kubeflow",
        "webhooks",
        "unwatched",
    }
    assert result.stderr == "0 errors, 1 warning\n"
    assert findings(cli, "error", "-n", "default") == ["release: sparkwright is not installed in namespace default"]


def test_missing_permissions_are_named_with_their_namespace(cluster, cli, operator):
    client, (first, second) = cluster.client, operator.job_namespaces
    role = next(
        obj
        for obj in operator.objects
        if obj["kind"] == "Role" and obj["metadata"]["namespace"] == second and "." in obj["metadata"]["name"]
    )
    of_secrets = next(index for index, rule in enumerate(role["rules"]) if rule["resources"] == ["secrets"])
    binding = client.get("RoleBinding", "spark-operator-spark", first)
    with (
        edited(client, role, [{"op": "remove", "path": f"/rules/{of_secrets}"}]),
        edited(client, binding, [{"op": "remove", "path": "/subjects"}]),
    ):
        permissions, accounts = eventually(lambda: len(found := findings(cli, "error")) == 2 and found)
    assert permissions.endswith(f"may not get/list/watch secrets in {second}")
    assert f"spark-operator-spark in {first} may not get/list/watch/create/delete pods" in accounts
    eventually(lambda: not findings(cli, "error"))


def test_foreign_and_stale_crds(cluster, cli):
    client, root = cluster.client, "/spec/versions/0/schema/openAPIV3Schema/properties"
    connects = client.get("CustomResourceDefinition", "sparkconnects.sparkoperator.k8s.io")
    clusters = client.get("CustomResourceDefinition", "sparkclusters.sparkoperator.k8s.io")
    with (
        edited(client, connects, [{"op": "remove", "path": f"{root}/status/default"}]),
        edited(client, clusters, [{"op": "remove", "path": f"{root}/spec/properties/suspend"}]),
    ):
        (foreign,) = findings(cli, "error")
        assert "the CRD of SparkConnect is another operator's" in foreign
        assert "crds: the CRD of SparkCluster is older than this command, and lacks spec.suspend" in findings(
            cli, "warning"
        )


def test_a_release_that_overlaps_by_its_selector_and_has_no_leader(cluster, cli, operator, name):
    client, shared = cluster.client, operator.job_namespaces[1]
    client.patch(client.get("Namespace", shared), {"metadata": {"labels": {"team": name}}})
    alone = cluster.new_namespace("alone", {"team": name})
    values = validate_values(
        {"sparkJobNamespaces": [], "sparkJobNamespaceSelector": f"team={name}", "controllers": ["application"]}
    )
    objects = install(client, render_objects(values, "other", "other"), "other")
    try:
        leader, overlap = eventually(lambda: len(found := findings(cli, "error")) == 2 and found)
        assert leader.startswith("leader: other/other-sparkwright has no leader")
        assert overlap.endswith(f"both run sparkapplications in {shared}")
        assert f"accounts: {alone} has no ServiceAccount for drivers" in findings(cli, "warning")
        with present(client, application(name, alone)):
            assert list(CommandLine(cluster.kubeconfig, alone).causes(name)) == ["OperatorDown"]
    finally:
        for obj in objects:
            client.delete(obj)


def test_kubeflows_controller_counts_only_where_it_meets_ours(cluster, cli, operator):
    with present(cluster.client, kubeflow_controller("default", "elsewhere")):
        assert findings(cli, "error") == []
    with present(cluster.client, kubeflow_controller("default", '""')):
        (clash,) = findings(cli, "error")
        assert "default/spark-operator-controller also runs sparkapplications" in clash
        assert operator.job_namespaces[0] in clash


def test_a_leftover_webhook(cluster, cli):
    hook = {
        "name": "webhook.sparkoperator.k8s.io",
        "clientConfig": {"service": {"name": "spark-operator-webhook-svc", "namespace": "default"}},
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
    }
    configuration = {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "MutatingWebhookConfiguration",
        "metadata": {"name": "spark-operator-webhook"},
        "webhooks": [hook],
    }
    with present(cluster.client, configuration):
        (error,) = findings(cli, "error")
        assert "spark-operator-webhook has lost its Service, so it refuses" in error
    with present(cluster.client, merged(configuration, {"webhooks": [hook | {"name": "policy.example.com"}]})):
        assert findings(cli, "error") == []


def test_a_namespace_that_no_operator_watches(cluster, cli, operator, name):
    with present(cluster.client, application(name, "default")):
        cause = cli.causes(name)["NamespaceNotWatched"]
        assert cause["evidence"][0].endswith(f"watches {', '.join(operator.job_namespaces)}")
        assert cause["advice"].startswith("add default to the operator's sparkJobNamespaces")
        assert "unwatched: some Spark objects are run by no operator: 1 in default" in findings(cli, "warning")


def yunikorn(image, container="scheduler"):
    pod = {"spec": {"containers": [{"name": container, "image": image}]}}
    return merged(kubeflow_controller("default", ""), {"metadata": {"name": "yunikorn"}, "spec": {"template": pod}})


def levels(checks):
    return [check.level for check in checks]


def test_yunikorn_before_1_7(cluster, cli):
    client, pinned = cluster.client, f"example.com/scheduler@sha256:{'0' * 64}"
    for deployment, expected in (
        (yunikorn("apache/yunikorn:scheduler-1.6.3"), ["warning"]),
        (yunikorn("example.com:5000/yunikorn:scheduler-plugin-amd64-1.10.0-rc1"), ["ok"]),
        (yunikorn("apache/yunikorn:scheduler-amd64-latest"), ["unknown"]),
        (yunikorn(pinned, "yunikorn-scheduler-k8s"), ["unknown"]),
        (yunikorn("apache/yunikorn:admission-1.6.3"), []),
    ):
        with present(client, deployment):
            assert levels(check_yunikorn(client, [])) == expected

    rendered = render_objects(validate_values({"batchSchedulers": {"yunikorn": True}}), "gang", "default")
    with present(client, next(obj for obj in rendered if obj["kind"] == "Deployment")):
        assert levels(check_yunikorn(client, find_installs(client))) == ["unknown"]
        with present(client, yunikorn("apache/yunikorn:scheduler-1.6.3")):
            assert any("is YuniKorn 1.6, which ignores scheduling gates" in each for each in findings(cli, "error"))


def test_a_recovery_volume_on_openshift(cluster, cli, name):
    client, namespace = cluster.client, cluster.new_namespace()
    manifest = spark_cluster(name, namespace, master={"recovery": {}})
    with present(client, manifest):
        assert levels(check_openshift(client, [view_of(cluster.refresh(manifest))])) == []
        metadata = {"annotations": {"openshift.io/sa.scc.uid-range": "1000120000/10000"}}
        client.patch(client.get("Namespace", namespace), {"metadata": metadata})
        assert any(each.endswith(f"the master of {namespace}/{name}") for each in findings(cli, "warning"))
        client.patch(manifest, {"spec": {"master": {"recovery": {"setFsGroup": False}}}})
        assert levels(check_openshift(client, [view_of(cluster.refresh(manifest))])) == []


def test_a_history_server_on_openshift(cluster, name):
    client, namespace = cluster.client, cluster.new_namespace()
    metadata = {"annotations": {"openshift.io/sa.scc.uid-range": "1000120000/10000"}}
    client.patch(client.get("Namespace", namespace), {"metadata": metadata})
    any_user = {"template": {"spec": {"securityContext": {"runAsNonRoot": True}}}}

    def is_reported(**spec):
        stored = client.create(history_server(name, namespace, **spec), query={"dryRun": "All"})
        return any(check_openshift(client, [view_of(stored)]))

    assert is_reported(setFsGroup=False)
    assert is_reported(**any_user)
    assert not is_reported(setFsGroup=False, **any_user)


def test_what_would_change_for_kubeflows_objects_is_found(cluster, cli):
    client = cluster.client
    theirs, other = cluster.new_namespace("theirs"), cluster.new_namespace("other")
    # Kubeflow's CRD drops the new fields, and an object past the limits is another test's.
    samples = {name: obj for name, obj in SAMPLES.items() if name not in ("new-fields", "size")}
    objects = [merged(obj, {"metadata": {"name": name, "namespace": theirs}}) for name, obj in samples.items()]
    elsewhere = merged(SAMPLES["spark-2"], {"metadata": {"namespace": other}})
    with present(client, kubeflow_controller(theirs, theirs), elsewhere, application("plain", theirs)):
        assert "moving-in: no difference applies to Kubeflow's 1 object" in findings(cli, "ok")
        with present(client, *objects):
            found = [line.split(" would ")[0] for line in findings(cli, "warning") if line.startswith("moving-in")]
    assert sorted(found) == sorted(f"moving-in: {name}: {theirs}/{name}" for name in samples)
