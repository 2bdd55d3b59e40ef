"""`sparkwright connect`, and what the other commands say of a Connect server."""

import socket
from urllib.parse import urlsplit

import pytest

from sparkwright.documents.writing import dump_documents
from sparkwright.sandbox.process import LOOPBACK
from sparkwright.sandbox.toolchain import tool
from sparkwright_sidecar.api.labels import WAKE
from tests.support.commands import CHECKOUT, run
from tests.support.gitops import shell_blocks, shell_environment
from tests.support.long_running import CLUSTER_LABEL, CONNECT_LABEL, is_in, spark_cluster, spark_connect
from tests.support.waiting import eventually


@pytest.fixture
def create(client, operator, namespace, name):
    yield lambda **spec: client.create(spark_connect(name, namespace, **spec))
    if obj := client.find("SparkConnect", name, namespace):
        client.delete(obj)


@pytest.fixture
def pod(client, namespace, name):
    return lambda: eventually(lambda: client.find("Pod", f"{name}-server", namespace))


@pytest.fixture
def idle(cluster, client, create, pod):
    """As if it had been unused for an hour."""
    obj, first = create(idleTimeoutSeconds=3600, sparkConf={"spark.ui.enabled": "false"}), pod()
    cluster.wait_for(obj, is_in("Provisioning", "ServerStarting"))
    client.patch(obj, {"status": {"idle": {"state": "Stopped", "since": "2026-01-01T00:00:00Z"}}}, subresource="status")
    cluster.wait_until_gone(first)
    return cluster.wait_for(obj, is_in("Idle"))


@pytest.mark.slow
def test_it_wakes_an_idle_server_and_forwards_its_port(cluster, cli, node, name, idle, pod):
    assert f"sparkwright connect connect/{name}" in cli.cause(name, "Idle")["advice"]
    assert f"connect/{name}" in cli.out("status", "--state", "idle")

    with socket.create_server((LOOPBACK, 0)) as grpc:
        node.ports[f"{name}-server", 15002] = grpc.getsockname()[1]
        connecting = cli.start("connect", name, "--port", "0")
        connecting.prints("does not accept connections yet")
        server = node.run(pod())
        connecting.prints("sc://127.0.0.1:")
        grpc.accept()[0].close()  # The command's own trial.
        url = urlsplit(connecting.stdout.strip())
        with socket.create_connection((url.hostname, url.port)) as near, grpc.accept()[0] as far:
            near.sendall(b"a query")
            assert far.recv(100) == b"a query"
    woken = cluster.refresh(idle)
    assert (woken["spec"], list(woken["metadata"]["annotations"])) == (idle["spec"], [WAKE])
    assert cli.out("connect", name, "--no-forward") == woken["status"]["server"]["url"] + "\n"

    assert cli.out("suspend", name) == f"connect/{name} suspended\n"
    cluster.kubelet.finish_deletion(server)
    assert connecting.exit_code() == 0
    assert "sparkwright resume" in cli.error("connect", name)


def test_it_says_what_is_missing(cli, cli_with_permissions, name, idle):
    assert 'no connect named "absent"' in cli.error("connect", "absent")
    viewer = cli_with_permissions(sparkconnects=["get", "list"], pods=["get", "list"])
    assert "missing permission" in (refusal := viewer.error("connect", name))
    assert "patch" in refusal
    result = cli.run("connect", name, "--timeout", "1s")
    assert (result.exit_code, result.stdout) == (3, "")
    assert "is not ready in time" in result.stderr


def test_a_failed_server_is_explained_and_not_waited_for(cluster, cli, kubelet, name, create, pod):
    obj = create(restartPolicy={"onFailureRetryInterval": 3600})
    kubelet.fail(pod(), 3)
    assert "exit code 3" in cli.cause(name, "RetryBackOff")["evidence"][0]
    assert "rerun" not in cli.out("why", name)

    cluster.client.patch(obj, {"spec": {"restartPolicy": {"type": "Never", "onFailureRetryInterval": None}}})
    assert "suspend and resume" in cli.cause(name, "ServerFailed")["advice"]
    assert "is Failed: Pod" in cli.error("connect", name)


def test_a_server_that_outlives_a_refused_edit_is_reached(cluster, cli, kubelet, name, create, pod):
    obj = create()
    kubelet.run(pod())
    cluster.wait_for(obj, is_in("Ready"))
    cluster.client.patch(obj, {"spec": {"server": {"memory": "lots"}}})
    cluster.wait_for(obj, is_in("Failed"))
    result = cli.run("connect", name, "--no-forward")
    assert (result.stdout[:5], "is refused" in result.stderr) == ("sc://", True)


def test_why_blames_a_cluster_without_workers(cluster, client, cli, kubelet, namespace, name, create):
    standalone = client.create(spark_cluster(name, namespace, workerGroups=[]))
    with kubelet.automatic(namespace, labels=f"{CLUSTER_LABEL}={name}"):
        cluster.wait_for(standalone, is_in("Ready"))
    with kubelet.automatic(namespace, labels=f"{CONNECT_LABEL}={name}"):
        cluster.wait_for(create(clusterName=name, sparkConf={"spark.ui.enabled": "false"}), is_in("Ready"))
    assert list(cli.causes(f"cluster/{name}")) == list(cli.causes(f"connect/{name}")) == ["NoWorkers"]
    assert "executors unknown" in cli.out("status", f"connect/{name}")
    client.delete(standalone)


def test_a_plan_knows_what_wakes_an_idle_server(cli, namespace, name, idle, tmp_path):
    def planned(**edit):
        (tmp_path / "server.yaml").write_text(dump_documents([spark_connect(name, namespace, **idle["spec"] | edit)]))
        (change,) = cli.data("plan", "--live", str(tmp_path / "server.yaml"))["changes"]
        return change["effect"], change["notes"][0]

    assert planned(image="a:2") == ("in-place", "It is idle and stays so; the edit applies when it is woken")
    assert planned(idleTimeoutSeconds=None) == ("resume", "It is idle, and starts again")


@pytest.mark.slow
def test_the_manuals_way_to_wake_one_with_kubectl(cluster, kubelet, namespace, name, idle):
    (block,) = shell_blocks(CHECKOUT / "docs/connect.md", "Waking")
    script = block.replace("sparkconnect/notebooks", f"-n {namespace} sparkconnect/{name}")
    environment = shell_environment(tool("kubectl").parent) | {"KUBECONFIG": str(cluster.kubeconfig)}
    with kubelet.automatic(namespace, labels=f"{CONNECT_LABEL}={name}"):
        run("bash", "-euc", script, env=environment)
    assert is_in("Ready")(cluster.refresh(idle))
