"""SparkHistoryServer against a real API server and the real workload controllers."""

import pytest

from tests.support.history import history_server
from tests.support.long_running import children_of, is_in, uids
from tests.support.objects import condition_of
from tests.support.waiting import eventually

EVERY_OPTION = {
    "retentionDays": 14,
    "ingress": {"host": "history.example.com", "tlsSecretName": "tls"},
    "sparkConfSecretRefs": {"spark.hadoop.fs.s3a.secret.key": {"name": "s3", "key": "secret"}},
}
MANUAL = {"metadata": {"labels": {"manual": "true"}}}


def pods(client, server):
    return list(children_of(client, server, ["Pod"]).values())


@pytest.mark.slow
def test_a_server_reports_itself_settles_and_leaves_nothing(
    cluster, client, create, namespace, name, assert_silent_after_restart
):
    manifest = history_server(name, namespace, logDirectory="s3a://bucket/events", **EVERY_OPTION)
    server = cluster.wait_for(create(manifest), is_in("Ready", "ServerReady"))
    assert server["status"]["url"] == "https://history.example.com"
    assert server["status"]["logDirectory"] == "s3a://bucket/events"
    expected = {f"ConfigMap/{name}-history-properties", f"Service/{name}", f"Deployment/{name}", f"Ingress/{name}"}
    assert children_of(client, server).keys() == expected
    assert_silent_after_restart(server)

    before = uids(pods(client, server))
    client.patch(server, {"spec": {"ingress": None}})
    assert cluster.wait_for(server, is_in("Ready"))["status"]["url"] == f"http://{name}.{namespace}.svc:18080"
    assert children_of(client, server).keys() == expected - {f"Ingress/{name}"}
    assert uids(pods(client, server)) == before

    client.delete(server)
    eventually(lambda: not children_of(client, server))


def test_a_directory_is_reported_once_a_pod_is_ready_on_it(cluster, client, kubelet, create, namespace, name):
    server = create(history_server(name, namespace, logDirectory="s3a://bucket/old", template=MANUAL))
    (first,) = eventually(lambda: pods(client, server))
    assert "logDirectory" not in cluster.wait_for(server, is_in("Provisioning", "ServerStarting"))["status"]
    kubelet.run(first)
    assert cluster.wait_for(server, is_in("Ready"))["status"]["logDirectory"] == "s3a://bucket/old"

    client.patch(server, {"spec": {"logDirectory": "s3a://bucket/new"}})
    assert cluster.wait_for(server, is_in("NotReady", "ServerStarting"))["status"]["logDirectory"] == "s3a://bucket/old"
    kubelet.finish_deletion(cluster.wait_for(first, lambda pod: pod["metadata"]["deletionTimestamp"]))
    (second,) = eventually(lambda: uids([first]).isdisjoint(uids(now := pods(client, server))) and now)
    kubelet.run(second)
    assert cluster.wait_for(server, is_in("Ready"))["status"]["logDirectory"] == "s3a://bucket/new"


def test_an_invalid_edit_leaves_the_server_running(cluster, client, create, namespace, name):
    manifest = history_server(name, namespace, logDirectory="s3a://bucket/events")
    server = cluster.wait_for(create(manifest), is_in("Ready"))
    before = children_of(client, server)

    client.patch(server, {"spec": {"logDirectory": "/tmp/events"}})
    failed = cluster.wait_for(server, is_in("Failed", "InvalidSpec"))
    assert "spec.logDirectory: must be in a remote store" in condition_of(failed, "Stalled")["message"]
    assert failed["status"]["logDirectory"] == "s3a://bucket/events"
    assert children_of(client, server) == before


@pytest.mark.parametrize(
    "security", [{}, {"runAsUser": 1000680000}, {"runAsNonRoot": True}], ids=["stock", "any UID", "the platform's UID"]
)
def test_its_pod_passes_the_restricted_level(cluster, client, create, namespace, name, security):
    server = create(history_server(name, namespace, template={"spec": {"securityContext": security}}))
    (pod,) = eventually(lambda: pods(client, server))
    restricted = cluster.new_namespace("restricted", {"pod-security.kubernetes.io/enforce": "restricted"})
    metadata = {"name": name, "namespace": restricted}
    assert client.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod["spec"]})
