"""SparkConnect against a real API server."""

import json

import pytest

from sparkwright_sidecar.api.kinds import owner_reference
from tests.support.connect_ui import connect_ui
from tests.support.long_running import children_of, is_in, pods_of, spark_cluster, spark_connect, uids
from tests.support.objects import condition_of, merged
from tests.support.recordings import recorded
from tests.support.waiting import consistently, eventually

KINDS = ("ConfigMap", "Service", "Pod")


@pytest.fixture
def ready(cluster, create, namespace, name):
    return lambda **spec: cluster.wait_for(create(spark_connect(name, namespace, **spec)), is_in("Ready"))


@pytest.fixture
def server(client, namespace, name):
    return lambda: client.get("Pod", f"{name}-server", namespace)


@pytest.fixture
def ui():
    with connect_ui() as serving:
        yield serving


@pytest.fixture
def successor(cluster):
    def wait(pod):
        return cluster.wait_for(pod, lambda live: uids([live]) != uids([pod]) and live["status"]["phase"] == "Running")

    return wait


def test_a_server_reports_itself_settles_and_leaves_nothing(
    cluster, client, kubelet, namespace, name, ready, server, assert_silent_after_restart
):
    obj = ready()
    assert obj["status"]["server"] == {
        "podName": f"{name}-server",
        "podIp": server()["status"]["podIP"],
        "serviceName": f"{name}-server",
        "url": f"sc://{name}-server.{namespace}.svc:15002",
    }
    assert condition_of(obj, "ServerPodReady")["status"] == "True"
    kubelet.add_executor(server())
    cluster.wait_for(obj, lambda live: live["status"]["executors"] == {"running": 1})

    assert_silent_after_restart(obj)

    client.delete(obj)
    eventually(lambda: not children_of(client, obj, KINDS))


def test_a_spec_change_rolls_the_server_and_a_service_or_label_change_does_not(cluster, client, name, ready, server):
    obj, first = ready(), server()
    service = {"metadata": {"name": f"{name}-grpc", "annotations": {"a": "b"}}, "spec": {"type": "NodePort"}}
    client.patch(obj, {"metadata": {"labels": {"team": "x"}}, "spec": {"server": {"service": service}}})
    assert cluster.wait_for(obj, is_in("Ready"))["status"]["server"]["serviceName"] == f"{name}-grpc"
    assert list(children_of(client, obj, ["Service"])) == [f"Service/{name}-grpc"]

    headless = {"metadata": {"annotations": None}, "spec": {"type": None, "clusterIP": "None"}}
    client.patch(obj, {"spec": {"server": {"service": headless}}})
    cluster.wait_for(obj, is_in("Ready"))
    assert children_of(client, obj)[f"Service/{name}-grpc"]["spec"]["clusterIP"] == "None"
    assert (uids([server()]), server()["metadata"]["labels"]["team"]) == (uids([first]), "x")

    client.patch(obj, {"spec": {"image": "example.com/spark:2"}})
    cluster.wait_for(obj, is_in("Ready"))
    assert server()["spec"]["containers"][0]["image"] == "example.com/spark:2"


def test_a_server_is_replaced_when_deleted_or_edited_and_when_evicted_during_a_refused_edit(
    cluster, client, kubelet, ready, server, successor
):
    obj, pod = ready(), server()
    client.delete(pod)
    pod = successor(pod)
    cluster.wait_for(obj, is_in("Ready"))

    client.patch(pod, [{"op": "replace", "path": "/spec/containers/0/image", "value": "other"}], patch_type="json")
    pod = successor(pod)
    assert pod["spec"]["containers"][0]["image"] == "apache/spark:4.0.4"

    client.patch(obj, {"spec": {"server": {"service": {"spec": {"type": "Sometimes"}}}}})
    cluster.wait_for(obj, is_in("Failed"))
    kubelet.evict(pod)
    successor(pod)


@pytest.mark.parametrize(
    ("pod_spec", "state", "message"),
    [({"dnsPolicy": "Sometimes"}, "Failed", "dnsPolicy"), ({"serviceAccountName": "absent"}, "NotReady", "absent")],
)
def test_a_server_is_not_stopped_for_a_pod_that_would_be_refused(
    cluster, client, ready, server, pod_spec, state, message
):
    obj = ready()
    before = children_of(client, obj, KINDS)
    client.patch(obj, {"spec": {"server": {"memory": "2g", "template": {"spec": pod_spec}}}})
    refusal = condition_of(cluster.wait_for(obj, is_in(state)), "Ready")["message"]
    assert refusal.startswith("spec.server.template: Pod/")
    assert message in refusal
    assert children_of(client, obj, KINDS) == before


def test_a_server_that_kubeflow_started_is_taken_over_as_it_runs(
    cluster, client, operator, create, namespace, name, server, successor
):
    operator.kill()
    text = json.dumps(recorded("kubeflow")["objects"]).replace("notebooks", name).replace('"etl"', f'"{namespace}"')
    written, *children = (obj for obj in json.loads(text) if obj["metadata"]["name"].startswith(name))
    status = written.pop("status")
    obj = create(merged(written, {"spec": {"executor": None}, "statusManagers": None}))
    owned = {"metadata": {"ownerReferences": [owner_reference(obj)]}, "phase": None}
    pod, service, config_map = (client.create(merged(child, owned)) for child in children)
    client.patch(obj, {"status": status}, subresource="status")
    operator.start()

    assert cluster.wait_for(obj, is_in("Ready"))["status"]["startTime"] == status["startTime"]
    ours = children_of(client, obj, KINDS)
    assert uids(ours.values()) == uids([pod, service, config_map])
    for field in ("selector", "clusterIP"):
        assert ours[f"Service/{name}-server"]["spec"][field] == service["spec"][field]

    # For a job this is the default. A server's is Spark's, which is 2.
    client.patch(obj, {"spec": {"executor": {"instances": 1}}})
    successor(pod)


def test_an_attached_server_waits_for_its_cluster_and_follows_a_master_that_forgot_it(
    cluster, client, create, namespace, name, server, successor
):
    obj = create(spark_connect(name, namespace, clusterName=name))
    cluster.wait_for(obj, is_in("Provisioning", "ClusterNotReady"))
    assert not children_of(client, obj, ["Pod"])

    secret = {"name": "auth", "key": "secret"}
    standalone = create(spark_cluster(name, namespace, workerGroups=[], authentication={"secretKeyRef": secret}))
    cluster.wait_for(obj, is_in("Ready"))
    pod = server()
    assert pod["metadata"]["labels"]["sparkoperator.k8s.io/cluster-client"] == name
    assert {"secretKeyRef": secret} in [each.get("valueFrom") for each in pod["spec"]["containers"][0]["env"]]

    client.delete(pods_of(client, standalone, "master")[0])
    successor(pod)


@pytest.mark.slow
def test_a_suspended_server_keeps_its_service_and_loses_its_pods(cluster, client, kubelet, name, ready, server):
    obj = ready()
    kubelet.add_executor(server())
    cluster.wait_for(obj, lambda live: live["status"]["executors"] == {"running": 1})
    client.patch(obj, {"spec": {"suspend": True}})
    assert condition_of(cluster.wait_for(obj, is_in("Suspended")), "Ready")["status"] == "True"
    assert set(children_of(client, obj, KINDS)) == {f"ConfigMap/{name}-conf", f"Service/{name}-server"}
    client.patch(obj, {"spec": {"suspend": None}})
    cluster.wait_for(obj, is_in("Ready"))


@pytest.mark.slow
def test_a_server_is_restarted_as_often_as_its_policy_allows(
    cluster, client, kubelet, ready, server, successor, assert_silent_after_restart
):
    obj = ready(restartPolicy={"onFailureRetries": 1, "onFailureRetryInterval": 1})
    client.delete(pod := server())
    pod = kubelet.oom_kill(successor(kubelet.fail(successor(pod))))
    status = cluster.wait_for(obj, is_in("Failed", "RestartLimitExceeded"))["status"]
    assert (status["restartAttempts"], "pendingRestart" in status) == (1, False)
    assert "OOMKilled, exit code 137" in status["conditions"][0]["message"]
    assert_silent_after_restart(obj)
    assert uids([server()]) == uids([pod])

    client.patch(obj, {"spec": {"image": "example.com/spark:2"}})
    assert "restartAttempts" not in cluster.wait_for(obj, is_in("Ready"))["status"]


@pytest.mark.slow
def test_an_idle_server_stops_and_only_a_request_wakes_it(
    cluster, client, kubelet, operator, create, namespace, name, server, ui, assert_silent_after_restart
):
    def wait_until(use):
        return cluster.wait_for(obj, lambda live: live["status"]["idle"]["state"] == use)

    ui.shows, manifest = None, spark_connect(name, namespace, idleTimeoutSeconds=10, sparkConf=ui.conf)
    obj = create(manifest)
    assert wait_until("Unreadable")["status"]["idle"]["message"] == "it answers with HTTP 401"
    kubelet.add_executor(server())
    ui.jobs, ui.shows = "jobs", "abandoned"
    wait_until("InUse")
    ui.jobs = "no jobs"
    since = wait_until("Unused")["status"]["idle"]["since"]
    operator.kill()
    readings = ui.readings
    operator.start()
    eventually(lambda: ui.readings > readings + 1)
    idle = cluster.refresh(obj)["status"]["idle"]
    assert idle["state"] == "Stopped" or idle["since"] == since

    cluster.wait_for(obj, lambda live: is_in("Idle")(live) and not live["status"]["executors"])
    eventually(lambda: not children_of(client, obj, ["Pod"]))
    assert "podName" not in cluster.refresh(obj)["status"]["server"]
    assert_silent_after_restart(obj)
    client.apply(merged(manifest, {"spec": {"image": "example.com/spark:2"}}), manager="kustomize-controller")
    cluster.wait_for(obj, is_in("Idle"))
    consistently(lambda: not children_of(client, obj, ["Pod"]), seconds=0.5)

    client.patch(obj, {"metadata": {"annotations": {"sparkoperator.k8s.io/wake": "1"}}})
    assert cluster.wait_for(obj, is_in("Ready"))["status"]["wakeToken"] == "1"
    assert server()["spec"]["containers"][0]["image"] == "example.com/spark:2"


@pytest.mark.slow
def test_a_server_on_a_cluster_counts_its_executors(
    cluster, create, namespace, name, ready, ui, assert_silent_after_restart
):
    cluster.wait_for(create(spark_cluster(name, namespace, workerGroups=[])), is_in("Ready"))
    obj = ready(clusterName=name, sparkConf=ui.conf)
    cluster.wait_for(obj, lambda live: live["status"]["executors"] == {"running": 2})
    assert_silent_after_restart(obj)
