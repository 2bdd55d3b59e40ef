"""SparkCluster against a real API server and the real workload controllers."""

import pytest
import yaml

from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.cluster.offline import preview
from tests.support.commands import CHECKOUT
from tests.support.faults import Reject
from tests.support.long_running import (
    CHILD_KINDS,
    CLUSTER_LABEL,
    children_of,
    group,
    is_in,
    pods_of,
    spark_cluster,
    template,
    uids,
)
from tests.support.objects import condition_of, merged, unique_name
from tests.support.waiting import consistently, eventually

EVERY_OPTION = {
    "master": {"recovery": {}},
    "authentication": {"secretKeyRef": {"name": "auth", "key": "secret"}},
    "networkPolicy": {"enabled": True},
    "ingress": {"host": "spark.example.com", "tlsSecretName": "tls"},
    "sparkConfSecretRefs": {"spark.ssl.keyPassword": {"name": "auth", "key": "ssl"}},
}


@pytest.fixture
def ready(cluster, create, namespace, name):
    return lambda **spec: cluster.wait_for(create(spark_cluster(name, namespace, **spec)), is_in("Ready"))


@pytest.fixture
def edit(cluster, client):
    def edit_and_wait(obj, state="Ready", **spec):
        client.patch(obj, {"spec": spec})
        return cluster.wait_for(obj, is_in(state))

    return edit_and_wait


def generations(client, obj):
    workloads = children_of(client, obj, ["StatefulSet", "Deployment"]).values()
    prefix = f"{obj['metadata']['name']}-"
    return {each["metadata"]["name"].removeprefix(prefix): each["metadata"]["generation"] for each in workloads}


def scale(client, deployment, replicas):
    client.patch(deployment, {"spec": {"replicas": replicas}}, subresource="scale")


def warnings(cluster, obj):
    return [event["message"] for event in cluster.events(obj) if event["type"] == "Warning"]


def test_a_cluster_reports_itself_settles_and_leaves_nothing(
    client, namespace, name, ready, assert_silent_after_restart
):
    obj = ready(**EVERY_OPTION, workerGroups=[group("a", cpu=0.5, memory="2048Mi"), group("b", 2, cpu=4)])
    status = obj["status"]
    assert status["masterURL"] == f"spark://{name}-master.{namespace}.svc:7077"
    assert status["uiAddress"] == "https://spark.example.com"
    assert (status["readyWorkers"], status["desiredWorkers"]) == (3, 3)
    assert [(each["name"], each["ready"], each["cores"]) for each in status["workerGroups"]] == [
        ("a", 1, 1),
        ("b", 2, 4),
    ]
    assert {key.partition("/")[0] for key in children_of(client, obj)} == set(CHILD_KINDS)

    assert_silent_after_restart(obj)

    client.delete(obj)
    eventually(lambda: not children_of(client, obj, [*CHILD_KINDS, "Pod"]))


def test_an_edit_touches_only_what_it_concerns(client, ready, edit):
    obj = ready()
    untouched = uids(pods_of(client, obj, "master") + pods_of(client, obj, "b"))

    edit(obj, workerGroups=[group("a", 2), group("b", 2), group("c")])
    assert generations(client, obj) == {"master": 1, "worker-a": 2, "worker-b": 1, "worker-c": 1}
    edit(obj, workerGroups=[group("b", 2), group("a", 2, memory="4Gi")], ingress={"host": "ui.example.com"})
    assert generations(client, obj) == {"master": 1, "worker-a": 3, "worker-b": 1}

    client.patch(obj, {"metadata": {"labels": {"helm.sh/chart": "jobs-2"}}})
    eventually(lambda: all("helm.sh/chart" in each["metadata"]["labels"] for each in children_of(client, obj).values()))
    edit(obj, ingress=None)
    assert not children_of(client, obj, ["Ingress"])
    assert uids(pods_of(client, obj, "master") + pods_of(client, obj, "b")) == untouched


def test_a_conf_change_rolls_what_reads_it(client, ready, edit):
    obj = ready(workerGroups=[group("a")])

    def rolled_by(key):
        before = {role: uids(pods_of(client, obj, role)) for role in ("master", "a")}
        edit(obj, sparkConf={key: "90"})
        return [role for role in before if uids(pods_of(client, obj, role)) != before[role]]

    assert rolled_by("spark.worker.cleanup.interval") == ["a"]
    assert rolled_by("spark.deploy.defaultCores") == ["master"]
    assert rolled_by("spark.network.timeout") == ["master", "a"]


def test_deleted_children_come_back(cluster, client, ready):
    obj = ready(**EVERY_OPTION)
    before = children_of(client, obj)
    for child in before.values():
        client.delete(child)

    def all_new():
        after = children_of(client, obj)
        return after.keys() == before.keys() and not uids(after.values()) & uids(before.values())

    eventually(all_new)
    cluster.wait_for(obj, is_in("Ready"))


def test_edited_children_are_restored_and_what_others_add_stands(cluster, client, name, ready):
    obj = ready(**EVERY_OPTION)
    before = children_of(client, obj)
    extra = {"spec": {"template": {"spec": {"nodeSelector": {"pool": "other"}}}}}
    edits = {
        f"Deployment/{name}-worker-a": extra,
        f"Deployment/{name}-worker-b": {"spec": {"replicas": 5}},
        f"StatefulSet/{name}-master": {"metadata": {"ownerReferences": None}},
        f"Service/{name}-master": {"spec": {"selector": {"extra": "key"}}},
        f"Service/{name}-ui": {"spec": {"type": "NodePort"}, "metadata": {"annotations": {"theirs": "stays"}}},
        f"ConfigMap/{name}-master-properties": {"data": {"spark.properties": ""}, "immutable": True},
        f"ConfigMap/{name}-worker-properties": {"metadata": {"labels": {CLUSTER_LABEL: None}}, "data": {"x": "y"}},
        f"NetworkPolicy/{name}-cluster": {"spec": {"ingress": [{}]}},
        f"Ingress/{name}-ui": {"spec": {"tls": None}},
    }
    for key, patch in edits.items():
        client.patch(before[key], patch)

    def content(children):
        return {k: (v.get("spec"), v.get("data"), v["metadata"]["ownerReferences"]) for k, v in children.items()}

    eventually(lambda: content(children_of(client, obj)) == content(before))
    assert cluster.refresh(before[f"Service/{name}-ui"])["metadata"]["annotations"]["theirs"] == "stays"
    eventually(lambda: any("was scaled to 5" in message for message in warnings(cluster, obj)))


def test_a_rollout_restart_stands(cluster, client, name, ready, edit):
    obj = ready(workerGroups=[group("a")])
    restart = {"annotations": {"kubectl.kubernetes.io/restartedAt": "2030-01-01T00:00:00Z"}}
    deployment = client.patch(
        children_of(client, obj)[f"Deployment/{name}-worker-a"], {"spec": {"template": {"metadata": restart}}}
    )
    edit(obj, workerGroups=[group("a", 2)])
    assert cluster.refresh(deployment)["spec"]["template"] == deployment["spec"]["template"]


def test_an_autoscalers_count_stands_through_edits_suspension_and_deletion(
    cluster, client, operator, name, ready, edit
):
    obj = ready(workerGroups=[group("a", None)])
    deployment = children_of(client, obj)[f"Deployment/{name}-worker-a"]
    writes = len(operator.proxy.writes(about=name, resource="deployments"))
    scale(client, deployment, 3)
    cluster.wait_for(obj, lambda live: live["status"]["readyWorkers"] == live["status"]["desiredWorkers"] == 3)
    assert len(operator.proxy.writes(about=name, resource="deployments")) == writes

    assert edit(obj, workerGroups=[group("a", None, cpu=2)])["status"]["readyWorkers"] == 3
    suspended = edit(obj, "Suspended", suspend=True)
    assert (condition_of(suspended, "Ready")["status"], suspended["status"]["desiredWorkers"]) == ("True", 0)
    assert not children_of(client, obj, ["Pod"])
    assert edit(obj, suspend=False)["status"]["readyWorkers"] == 3

    client.delete(deployment)
    successor = cluster.wait_for(deployment, lambda live: live["metadata"]["uid"] != deployment["metadata"]["uid"])
    assert successor["spec"]["replicas"] == 3

    scale(client, deployment, 2)
    client.delete(obj, propagation="Orphan")
    cluster.wait_until_gone(obj)
    assert ready(workerGroups=[group("a", None, cpu=2)])["status"]["desiredWorkers"] == 2


def test_the_master_outlasts_its_workers_on_suspension(cluster, client, kubelet, create, namespace, name):
    slow = merged(group("a"), {"template": {"metadata": {"labels": {"manual": "true"}}}})
    obj = create(spark_cluster(name, namespace, workerGroups=[slow]))
    [worker] = eventually(lambda: pods_of(client, obj, "a"))
    kubelet.run(worker)
    cluster.wait_for(obj, is_in("Ready"))

    client.patch(obj, {"spec": {"suspend": True}})
    cluster.wait_for(worker, lambda pod: pod["metadata"]["deletionTimestamp"])
    cluster.wait_for(obj, lambda live: is_in("Suspending")(live) and live["status"]["readyWorkers"] == 0)
    assert len(pods_of(client, obj, "master")) == 1
    kubelet.finish_deletion(worker)
    cluster.wait_for(obj, is_in("Suspended"))


def test_a_master_that_cannot_start_says_why_and_is_replaced_once_corrected(
    cluster, client, kubelet, create, namespace, name, edit
):
    broken = template("spark-master", image="example.com/no-such:1") | {"metadata": {"labels": {"manual": "true"}}}
    obj = create(spark_cluster(name, namespace, master={"template": broken}, workerGroups=[]))
    [master] = eventually(lambda: pods_of(client, obj, "master"))
    kubelet.wait(master, "ImagePullBackOff", "no such image")
    waiting = condition_of(cluster.wait_for(obj, is_in("Provisioning", "ImagePullBackOff")), "Waiting")
    assert waiting["message"] == f"pod {name}-master-0: no such image"

    client.patch(obj, {"spec": {"master": None}})
    cluster.wait_for(master, lambda pod: pod["metadata"]["deletionTimestamp"])
    kubelet.finish_deletion(master)
    cluster.wait_for(obj, is_in("Ready"))


def test_the_three_slips_give_a_working_cluster_and_a_warning_each(cluster, client, ready):
    container = {"name": "spark-master", "securityContext": {"fsGroup": 185}, "resources": {"limits": {"cpu": 2}}}
    obj = ready(workerGroups=[{"name": "a", "replicas": 1, "template": {"metadata": {"containers": [container]}}}])
    [pod] = pods_of(client, obj, "a")
    assert pod["spec"]["securityContext"] == {"fsGroup": 185}
    assert [(each["name"], each["resources"]["limits"]) for each in pod["spec"]["containers"]] == [
        ("spark-worker", {"cpu": "2"})
    ]
    for form in ("{spec: {containers: ...}}", "{securityContext: {fsGroup: 185}}", "name: spark-worker"):
        eventually(lambda form=form: any(form in message for message in warnings(cluster, obj)))


REFUSED = {
    "by us": (
        [group("a"), group("a")],
        "spec.workerGroups[1].name: 'a' is already used by spec.workerGroups[0]",
    ),
    "by the API server": (
        [group("a", template={"spec": {"dnsPolicy": "Sometimes"}}), group("b", 5)],
        "spec.workerGroups[0].template: Deployment/",
    ),
}


@pytest.mark.parametrize(("groups", "message"), REFUSED.values(), ids=REFUSED)
def test_a_refused_edit_leaves_the_running_cluster_as_it_is(cluster, client, ready, edit, groups, message):
    obj = ready()
    before = children_of(client, obj)
    failed = edit(obj, "Failed", workerGroups=groups, sparkConf={"spark.deploy.defaultCores": "2"})
    assert message in condition_of(failed, "Stalled")["message"]
    assert (failed["status"]["readyWorkers"], failed["status"]["masterURL"]) == (3, obj["status"]["masterURL"])
    eventually(lambda: any(message in text for text in warnings(cluster, obj)))

    edit(obj, workerGroups=obj["spec"]["workerGroups"], sparkConf=None)
    assert children_of(client, obj) == before


def test_a_count_is_not_applied_ahead_of_the_one_part_that_is_refused(client, ready, edit):
    obj = ready()
    before = children_of(client, obj)
    edit(obj, "Failed", workerGroups=[group("a", 0), group("b", 2, template={"spec": {"dnsPolicy": "Sometimes"}})])
    assert children_of(client, obj) == before


def test_no_pod_is_stopped_for_one_that_would_be_refused(client, ready, edit):
    obj = ready(workerGroups=[group("a")])
    before = children_of(client, obj)
    no_account = {"template": {"spec": {"serviceAccountName": "absent"}}}
    for path, spec in {
        "spec.master.template": {"master": no_account},
        "spec.workerGroups[0].template": {"master": None, "workerGroups": [group("a", cpu=2, **no_account)]},
    }.items():
        refused = edit(obj, "NotReady", **spec)
        message = condition_of(refused, "Waiting")["message"]
        assert (message.partition(":")[0], "absent" in message) == (path, True)
        assert (children_of(client, obj), refused["status"]["workerGroups"]) == (before, obj["status"]["workerGroups"])


class RejectInNewWords(Reject):
    def as_status(self):
        return super().as_status() | {"message": unique_name("denied-request")}


def test_a_refusal_that_is_worded_anew_each_time_does_not_spin(cluster, client, operator, name, ready):
    obj = ready(workerGroups=[])
    with operator.proxy.inject(RejectInNewWords(400), times=None, about=name, resource="ingresses", verb="create"):
        client.patch(obj, {"spec": {"ingress": {"host": "ui.example.com"}}})
        cluster.wait_for(obj, is_in("Failed"))
        consistently(lambda: len(operator.proxy.writes(about=name, resource="ingresses")) < 5, seconds=1)


def test_a_bad_cluster_does_not_stop_a_good_one(cluster, create, namespace, name, ready):
    wrong_type = group("a", template={"spec": {"containers": "spark"}})
    bad = create(spark_cluster(f"{name}-bad", namespace, workerGroups=[wrong_type]))
    ready()
    message = condition_of(cluster.wait_for(bad, is_in("Failed")), "Stalled")["message"]
    assert message.startswith("spec.workerGroups[0].template.spec.containers: must be a list")


def test_a_strangers_object_of_the_same_name_is_reported_and_never_written(cluster, client, create, namespace, name):
    metadata = {"name": f"{name}-ui", "namespace": namespace}
    theirs = client.create(
        {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": {"ports": [{"port": 1}]}}
    )
    obj = cluster.wait_for(create(spark_cluster(name, namespace)), is_in("Provisioning", "NameTaken"))
    assert f"Service/{name}-ui" in condition_of(obj, "Waiting")["message"]
    assert (cluster.refresh(theirs), children_of(client, obj)) == (theirs, {})

    client.delete(theirs)
    client.patch(obj, {"metadata": {"annotations": {"look": "again"}}})
    cluster.wait_for(obj, is_in("Ready"))


def test_orphans_are_adopted_without_a_restart(cluster, client, ready):
    first = ready()
    pods = uids(children_of(client, first, ["Pod"]).values())
    client.delete(first, propagation="Orphan")
    cluster.wait_until_gone(first)
    second = ready()
    owners = {child["metadata"]["ownerReferences"][0]["uid"] for child in children_of(client, second).values()}
    assert (owners, uids(children_of(client, second, ["Pod"]).values())) == (uids([second]), pods)


def test_the_longest_names_work(cluster, create, namespace):
    groups = [group("g" * 62 + end) for end in "ab"]
    objects = [create(spark_cluster("c" * 62 + end, namespace, workerGroups=groups, **EVERY_OPTION)) for end in "ab"]
    assert [cluster.wait_for(obj, is_in("Ready"))["status"]["readyWorkers"] for obj in objects] == [2, 2]


def test_every_example_becomes_ready(cluster, create, namespace):
    # test_autoscaling.py runs that one, with a master to read.
    paths = [path for path in (CHECKOUT / "examples/clusters").iterdir() if path.name != "autoscaled.yaml"]
    documents = [each for path in paths for each in yaml.safe_load_all(path.read_text())]
    objects = [create(merged(document, {"metadata": {"namespace": namespace}})) for document in documents]
    for obj in objects:
        if target := obj["spec"].get("scaleTargetRef"):
            cluster.wait_for({**target, "metadata": {"name": target["name"], "namespace": namespace}}, bool)
        else:
            cluster.wait_for(obj, is_in("Ready"))
            assert "SpecWarning" not in [event["reason"] for event in cluster.events(obj)]


def test_the_production_example_meets_pod_security_restricted(cluster, client):
    strict = cluster.new_namespace("strict", {"pod-security.kubernetes.io/enforce": "restricted"})
    objects = preview(yaml.safe_load((CHECKOUT / "examples/clusters/production.yaml").read_text()), Settings())
    templates = [obj["spec"]["template"] for obj in objects if "template" in obj.get("spec", ())]
    assert len(templates) == 2
    for each in templates:
        pod = merged(each, {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "daemon", "namespace": strict}})
        client.create(pod, query={"dryRun": "All", "fieldValidation": "Strict"})
