"""Connect servers that really run: they stop when idle, and `sparkwright connect` brings one back."""

import subprocess

import pytest

from tests.support.command_line import CommandLine
from tests.support.long_running import children_of, group, is_in, spark_cluster, spark_connect, uids
from tests.support.real_cluster import SPARK_IMAGE, SPARK_VERSION
from tests.support.spark import connect_python
from tests.support.waiting import consistently, eventually

CLIENT_VERSION = "4.1.3"
IDLE_SECONDS = 15
# It holds its session, with no request, until a line arrives.
CLIENT = """
from pyspark.sql import SparkSession
spark = SparkSession.builder.remote(input()).create()
spark.range(1000).createTempView("kept")
print("connected", flush=True)
input()
print(spark.sql("SELECT sum(id) FROM kept").first()[0])
spark.stop()
"""
SMALL = {
    "sparkVersion": SPARK_VERSION,
    "image": SPARK_IMAGE,
    "server": {"memory": "768m"},
    "executor": {"instances": 1, "cores": 1, "memory": "512m"},
}


@pytest.fixture
def pyspark():
    command = [connect_python(CLIENT_VERSION), "-c", CLIENT]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as process:
        yield process
        process.kill()


def test_servers_stop_when_idle_and_one_answers_a_query_after_connect(cluster, client, namespace, pyspark):
    workers = [group("a", memory="1536Mi")]
    workers[0]["template"]["spec"]["containers"][0]["resources"]["requests"] = {"cpu": "50m"}
    client.create(spark_cluster("pool", namespace, sparkVersion=SPARK_VERSION, image=SPARK_IMAGE, workerGroups=workers))
    attached = client.create(spark_connect("attached", namespace, clusterName="pool", **SMALL))
    conf = {"spark.kubernetes.executor.request.cores": "50m"}
    own = client.create(spark_connect("own", namespace, sparkConf=conf, **SMALL))
    for server in (own, attached):
        cluster.wait_for(server, lambda live: is_in("Ready")(live) and live["status"]["executors"] == {"running": 1})
        pods = uids(children_of(client, server, ["Pod"]).values())
        client.patch(server, {"spec": {"idleTimeoutSeconds": IDLE_SECONDS}})
        cluster.wait_for(server, lambda live: live["status"]["idle"]["state"] == "Unused")
        assert uids(children_of(client, server, ["Pod"]).values()) == pods
    for server in (own, attached):
        cluster.wait_for(server, lambda live: is_in("Idle")(live) and live["status"]["executors"] == {})
        eventually(lambda server=server: not children_of(client, server, ["Pod"]), timeout=cluster.timeout)

    with CommandLine(cluster.kubeconfig, namespace, cluster.timeout) as cli:
        connecting = cli.start("connect", "attached", "--port", "0")
        connecting.prints("sc://127.0.0.1:")
        pyspark.stdin.write(connecting.stdout)
        assert pyspark.stdout.readline() == "connected\n"
        cluster.wait_for(attached, lambda live: live["status"]["idle"]["state"] == "InUse")
        consistently(lambda: is_in("Ready")(cluster.refresh(attached)), seconds=IDLE_SECONDS + 5)
        # The cluster's one core was free again, or this would wait for ever.
        assert pyspark.communicate("\n")[0] == "499500\n"
        assert connecting.exit_code() == 0
        assert "has stopped for want of use" in connecting.stderr
