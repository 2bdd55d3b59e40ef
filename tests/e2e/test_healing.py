"""Jobs that heal with no one touching them: real kills, real heap errors and the real eviction API."""

import json

import pytest

from tests.support.command_line import CommandLine
from tests.support.objects import merged
from tests.support.real_cluster import real_application

SCRIPTS = {
    "greedy.py": """
from pyspark.sql import SparkSession

print(SparkSession.builder.getOrCreate().sparkContext.range(1, numSlices=1).map(lambda _: len(b"x" * 2**30)).collect())
""",
    # First the driver needs more than 512m of heap, and then a task.
    "heaps.py": """
from pyspark.sql import SparkSession

session = SparkSession.builder.getOrCreate()
session._jvm.java.nio.ByteBuffer.allocate(520 * 2**20)
session.range(1, numPartitions=1).selectExpr("octet_length(repeat('x', int(id) + 520 * 1024 * 1024))").collect()
""",
    "wait.py": "import time; time.sleep(900)",
}
RETRIES = {"type": "OnFailure", "onFailureRetryInterval": 1}


@pytest.fixture(scope="module")
def cli(cluster, namespace):
    return CommandLine(cluster.kubeconfig, namespace)


@pytest.fixture(scope="module")
def script_job(client, namespace):
    scripts = {"metadata": {"name": "healing", "namespace": namespace}, "data": SCRIPTS}
    client.apply({"apiVersion": "v1", "kind": "ConfigMap", **scripts})

    def create(name, script, **policy):
        pod = {"volumeMounts": [{"name": "scripts", "mountPath": "/scripts"}]}
        app = real_application(
            name,
            namespace,
            mainApplicationFile=f"local:///scripts/{script}",
            volumes=[{"name": "scripts", "configMap": {"name": "healing"}}],
            driver=pod,
            executor=pod,
        )
        spec = {"restartPolicy": RETRIES | policy, "sparkConf": {"spark.task.maxFailures": "1"}}
        return client.create(merged(app, {"spec": spec}))

    return create


def growth_of(app):
    return [(each.get("cause"), each.get("memoryGrowth")) for each in app["status"]["attempts"]]


def test_jobs_that_run_out_of_memory_complete_with_more(cluster, cli, script_job, name):
    asked = {"onFailureRetries": 2, "memoryGrowth": {"factor": 4, "limit": "3g"}}
    killed, short = script_job(name, "greedy.py", **asked), script_job(f"{name}-heaps", "heaps.py", **asked)

    healed = cluster.wait_for_end(killed)
    assert (healed["metadata"]["generation"], healed["spec"]) == (1, killed["spec"])
    assert growth_of(healed) == [
        ("ExecutorOOMKilled", "spec.executor.memoryOverhead is raised from 384m to 1536m"),
        (None, None),
    ]
    fine, raised = cli.data("why", name)["causes"]
    assert (fine["reason"], raised["reason"]) == ("Fine", "MemoryRaised")
    assert "commit spec.executor.memoryOverhead: 1536m." in raised["advice"]
    (change,) = cli.data("advise", name)["changes"]
    assert (change["field"], change["recommended"]) == ("spec.executor.memoryOverhead", "1536m")

    assert growth_of(cluster.wait_for_end(short)) == [
        ("OutOfHeap", "spec.driver.memory is raised from 512m to 2048m"),
        ("OutOfHeap", "spec.executor.memory is raised from 512m to 2048m"),
        (None, None),
    ]


def test_an_evicted_driver_comes_back_without_using_a_retry(cluster, cli, releases, script_job, namespace, name):
    rules = [{"causes": ["Evicted"], "action": "RetryFree"}]
    app = script_job(name, "wait.py", onFailureRetries=0, rules=rules)
    pod = cluster.wait_for_driver(app)["metadata"]
    cluster.wait_for_state(app, "RUNNING")

    eviction = json.dumps({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod["name"]}})
    url = f"/api/v1/namespaces/{namespace}/pods/{pod['name']}/eviction"
    cluster.kubectl("create", "--raw", url, "-f", "-", input=eviction)

    cluster.wait_for(app, lambda live: live["status"].get("attempts"))
    status = cluster.wait_for_state(app, "RUNNING", "FAILED")["status"]
    (attempt,) = status["attempts"]
    assert (attempt["cause"], attempt["action"]) == ("Evicted", "RetryFree")
    assert (status["run"].get("failures", 0), status["run"]["freeRetries"]) == (0, {"Evicted": 1})
    assert len(releases.assert_at_most_once(namespace, name)) == 2
    assert "4 of 5 left" in cli.out("why", name)
