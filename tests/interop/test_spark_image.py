"""Real Spark behind the official image's entry point, as a UID that has no name.

Each container is a process in a user namespace. They share a network that has only loopback.
"""

import os
import signal
from contextlib import ExitStack

import pytest

from sparkwright.sandbox.toolchain import tool
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.cluster import offline as cluster
from sparkwright_sidecar.spark.connect import offline as connect
from sparkwright_sidecar.spark.longrunning.launch import NAME_THE_USER, PROPERTIES_KEY
from tests.interop.programs import running, source
from tests.support.long_running import as_run_in, group, spark_cluster, spark_connect
from tests.support.spark import SPARK_VERSIONS, spark_environment

AS_A_STRANGER = ("unshare", "--user", "--map-user=1000123", "--map-group=0")
NETWORK = "ip link set lo up && hostname localhost && echo ready && exec sleep infinity"
MASTER_HOST = "demo-master.jobs.svc"


def pods_of(version):
    """By role: the Spark container, and the properties that its ConfigMap holds."""
    small = {"instances": 1, "memory": "512m"}
    objects = [
        *cluster.preview(spark_cluster(sparkVersion=version, workerGroups=[group("a")]), Settings()),
        *connect.preview(spark_connect(clusterName="demo", server={"template": None}, executor=small), Settings()),
    ]
    properties = {obj["metadata"]["name"]: obj["data"][PROPERTIES_KEY] for obj in objects if "data" in obj}
    found = {}
    for obj in objects:
        if obj["kind"] in ("StatefulSet", "Deployment", "Pod"):
            pod = obj["spec"].get("template", obj)
            [name] = [each["configMap"]["name"] for each in pod["spec"]["volumes"] if "configMap" in each]
            found[pod["metadata"]["labels"]["spark-role"]] = pod["spec"]["containers"][0], properties[name]
    return found


@pytest.fixture
def start(tmp_path):
    entry_point = ["bash", source("spark-docker") / "entrypoint.sh.template"]
    with ExitStack() as stack:
        command = ["unshare", "--user", "--map-root-user", "--net", "--uts", "sh", "-c", NETWORK]
        node = stack.enter_context(running("node", command, tmp_path, {"PATH": f"{os.environ['PATH']}:/usr/sbin"}))
        node.wait_until(lambda: "ready" in node.log.read_text())
        on_the_node = ("nsenter", f"--target={node.pid}", "--user", "--net", "--uts", "--preserve-credentials")

        def start_container(version, role, *, without=""):
            container, properties = pods_of(version)[role]
            directory = tmp_path / role
            (directory / "conf").mkdir(parents=True)
            (directory / "conf" / PROPERTIES_KEY).write_text(properties.replace(MASTER_HOST, "localhost"))
            arguments = [
                as_run_in(directory, word.removeprefix(without)).replace(MASTER_HOST, "localhost")
                for word in container["args"]
            ]
            image = {key: spark_environment(version)[key] for key in ("PATH", "JAVA_HOME", "SPARK_HOME")}
            image["LD_LIBRARY_PATH"] = str(tool("nss_wrapper").parent)
            image["JAVA_TOOL_OPTIONS"] = f"-XX:TieredStopAtLevel=1 -Djava.io.tmpdir={directory}"
            own = {each["name"]: each.get("value", "127.0.0.1") for each in container["env"]}
            env = image | {key: value.replace("/var/lib/spark", str(directory)) for key, value in own.items()}
            command = [*on_the_node, *AS_A_STRANGER, *container.get("command", entry_point), *arguments]
            return stack.enter_context(running(role, command, directory, env))

        yield start_container


def wait_for(process, words):
    process.wait_until(lambda: words in process.log.read_text())


@pytest.mark.parametrize("version", SPARK_VERSIONS)
def test_a_master_a_worker_a_server_and_its_executor_start(start, version):
    wait_for(start(version, "master"), "I have been elected leader")
    worker = start(version, "worker")
    wait_for(worker, "Successfully registered with master")
    if not version.startswith("3."):  # Spark 3 comes without the server's jar.
        server = start(version, "connect-server")
        wait_for(server, "Spark Connect server started")
        wait_for(server, "Registered executor")
        # As the worker's preStop does.
        worker.send(signal.SIGPWR)
        wait_for(worker, "finished with state")


def test_the_entry_point_alone_does_not_name_the_user(start):
    master = start(SPARK_VERSIONS[-1], "master", without=NAME_THE_USER)
    master.wait_until(lambda: not master.running)
    assert "Invalid UID" in master.log.read_text()
