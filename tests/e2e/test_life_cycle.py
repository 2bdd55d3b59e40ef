"""An application's life with real pods."""

import pytest

from sparkwright_sidecar.api.base import parse_time
from tests.support.command_line import CommandLine
from tests.support.objects import merged
from tests.support.real_cluster import SPARK_IMAGE, real_application
from tests.support.waiting import eventually

SCRIPTS = {
    "inputs.py": """
import os
from pathlib import Path
from pyspark.sql import SparkSession

def inputs(_=None):
    files = ("/scripts/greeting", "/secret/word", "/prepared/note")
    return " ".join([*(Path(file).read_text().strip() for file in files), os.environ["WORD"]])

context = SparkSession.builder.getOrCreate().sparkContext
print("driver read:", inputs())
print("executor read:", context.parallelize([0], 1).map(inputs).collect()[0])
""",
    "fail.py": 'raise ValueError("the ledger does not balance")',
    # Uses its executor again once the test has touched the file, so the job cannot end before the test lets it.
    "wait.py": """
import time
from pathlib import Path
from pyspark.sql import SparkSession

session = SparkSession.builder.getOrCreate()
print("before:", session.sparkContext.range(5, numSlices=1).sum(), flush=True)
while not Path("/tmp/go").exists():
    time.sleep(0.2)
print("after:", session.sparkContext.range(6, numSlices=1).sum())
""",
    "greedy.py": """
from pyspark.sql import SparkSession

SparkSession.builder.getOrCreate().sparkContext.range(1, numSlices=1).map(lambda _: len(b"x" * 2**32)).collect()
""",
    "litter.py": """
import sys, time
from pathlib import Path
from pyspark.sql import SparkSession

def litter(_=None):
    Path("/small/file").write_bytes(b"x" * 2**22)
    time.sleep(900)

if sys.argv[1] == "driver":
    litter()
SparkSession.builder.getOrCreate().sparkContext.range(1, numSlices=1).foreach(litter)
""",
    "greeting": "hello",
}


@pytest.fixture(scope="module")
def script_job(client, namespace):
    scripts = {"metadata": {"name": "scripts", "namespace": namespace}, "data": SCRIPTS}
    client.apply({"apiVersion": "v1", "kind": "ConfigMap", **scripts})

    def create(name, script, *, volumes=(), mounts=(), both=None, **spec):
        pod = {"volumeMounts": [{"name": "scripts", "mountPath": "/scripts"}, *mounts], **(both or {})}
        app = real_application(
            name,
            namespace,
            mainApplicationFile=f"local:///scripts/{script}",
            volumes=[{"name": "scripts", "configMap": {"name": "scripts"}}, *volumes],
            driver=pod,
            executor=pod,
        )
        return client.create(merged(app, {"spec": spec}))

    return create


def let_finish(cluster, driver):
    metadata = driver["metadata"]
    cluster.kubectl("exec", "-n", metadata["namespace"], metadata["name"], "--", "touch", "/tmp/go")


def pods_of(client, app, role="driver,executor"):
    selector = f"sparkoperator.k8s.io/app-name={app['metadata']['name']},spark-role in ({role})"
    return client.list("Pod", app["metadata"]["namespace"], labels=selector)


def seconds_held(pod):
    end = pod["status"]["containerStatuses"][0]["state"]["terminated"]["finishedAt"]
    return (parse_time(end) - parse_time(pod["status"]["startTime"])).total_seconds()


def without_pods(cluster, app):
    """Its last attempt and the first answer of `why`, once it has failed and its pods are gone."""
    cluster.wait_for_end(app, "FAILED")
    cluster.client.delete(cluster.wait_for_driver(app))
    eventually(lambda: not pods_of(cluster.client, app), timeout=cluster.timeout)
    cli = CommandLine(cluster.kubeconfig, app["metadata"]["namespace"])
    return cluster.refresh(app)["status"]["attempts"][-1], cli.data("why", app["metadata"]["name"])["causes"][0]


def test_config_map_secret_init_container_and_dynamic_allocation(cluster, client, script_job, namespace, name):
    secret = {"metadata": {"name": name, "namespace": namespace}, "stringData": {"word": "swordfish"}}
    client.create({"apiVersion": "v1", "kind": "Secret", **secret})
    prepared = {"name": "prepared", "mountPath": "/prepared"}
    prepare = {"name": "prepare", "image": SPARK_IMAGE, "command": ["sh", "-c", "echo prepared >/prepared/note"]}
    app = script_job(
        name,
        "inputs.py",
        volumes=[{"name": "prepared", "emptyDir": {}}],
        mounts=[prepared],
        both={
            "secrets": [{"name": name, "path": "/secret", "secretType": "Generic"}],
            "env": [{"name": "WORD", "valueFrom": {"secretKeyRef": {"name": name, "key": "word"}}}],
            "initContainers": [prepare | {"volumeMounts": [prepared]}],
        },
        # With none to start with, only dynamic allocation can have asked for an executor.
        executor={"instances": None, "deleteOnTermination": False},
        dynamicAllocation={"enabled": True, "initialExecutors": 0, "minExecutors": 0, "maxExecutors": 1},
    )
    driver = cluster.wait_for_driver(app)
    cluster.wait_for_end(app)
    log = cluster.logs(driver)
    assert "driver read: hello swordfish prepared swordfish" in log
    assert "executor read: hello swordfish prepared swordfish" in log
    assert "Requesting 1 new executor because tasks are backlogged" in log

    def ended_pods():
        pods = pods_of(client, app)
        return pods if all(pod["status"]["phase"] in ("Succeeded", "Failed") for pod in pods) else None

    held = list(map(seconds_held, eventually(ended_pods, timeout=cluster.timeout)))
    (attempt,) = cluster.refresh(app)["status"]["attempts"]
    assert len(held) == 2
    assert attempt["sparkApplicationId"] == driver["metadata"]["labels"]["spark-app-selector"]
    # Each asks for 100m and 896Mi. The operator may hear of the driver's end before the executor's.
    assert attempt["usage"]["memoryGibSeconds"] == pytest.approx(sum(held) * 896 / 1024, abs=5)
    assert attempt["usage"]["coreSeconds"] == pytest.approx(sum(held) / 10, abs=2)
    assert not {"cause", "executorFailures"} & attempt.keys()


def test_a_failing_job_is_retried_and_keeps_its_cause(cluster, client, releases, script_job, namespace, name):
    policy = {"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 1}
    app = cluster.wait_for_end(script_job(name, "fail.py", restartPolicy=policy), "FAILED")
    assert len(releases.assert_at_most_once(namespace, name)) == 2

    last, why = without_pods(cluster, app)
    assert (last["cause"], last["exception"], why["reason"]) == ("PythonException", "ValueError", "PythonException")
    status = cluster.refresh(app)["status"]
    assert status["executionAttempts"] == 2
    assert [attempt["exitCode"] for attempt in status["attempts"]] == [1, 1]
    assert "ValueError: the ledger does not balance" in status["attempts"][-1]["logTail"]


def test_kills_and_evictions_leave_their_causes(cluster, client, script_job, namespace, name):
    no_retry = {"sparkConf": {"spark.task.maxFailures": "1"}}
    small = {
        "volumes": [{"name": "small", "emptyDir": {"sizeLimit": "1Mi"}}],
        "mounts": [{"name": "small", "mountPath": "/small"}],
    }
    evicted = {
        cause: script_job(f"{name}-{role}", "litter.py", arguments=[role], **small, **no_retry)
        for role, cause in (("driver", "Evicted"), ("executor", "ExecutorEvicted"))
    }
    stillborn = script_job(
        f"{name}-jvm",
        "greedy.py",
        sparkConf={"spark.executor.maxNumFailures": "1"},
        executor={"memory": "600m", "memoryOverhead": "16m", "javaOptions": "-XX:+AlwaysPreTouch"},
    )
    greedy = script_job(f"{name}-worker", "greedy.py", **no_retry)

    for app, limit in ((stillborn, "616Mi"), (greedy, "896Mi")):
        attempt, why = without_pods(cluster, app)
        assert (attempt["cause"], why["reason"]) == ("ExecutorOOMKilled",) * 2, attempt
        assert (attempt["executorFailures"][0]["reason"], attempt["executorFailures"][0]["limit"]) == (
            "OOMKilled",
            limit,
        )
        assert limit in why["summary"]
        assert "spec.executor.memoryOverhead" in why["advice"]
    for cause, app in evicted.items():
        attempt, why = without_pods(cluster, app)
        assert (attempt["cause"], why["reason"]) == (cause, cause), attempt


def test_suspend_stops_every_pod_and_resume_runs_the_job(cluster, client, releases, script_job, namespace, name):
    app = script_job(name, "wait.py")
    first = cluster.wait_for_driver(app)
    cluster.wait_for_log(first, "before: 10")
    pods = client.list("Pod", namespace, labels=f"sparkoperator.k8s.io/app-name={name}")
    assert sorted(pod["metadata"]["labels"]["spark-role"] for pod in pods) == ["driver", "executor"]

    client.patch(app, {"spec": {"suspend": True}})
    cluster.wait_for_state(app, "SUSPENDED")
    for pod in pods:
        cluster.wait_until_gone(pod)

    client.patch(app, {"spec": {"suspend": False}})
    second = cluster.wait_for_driver(app, after=first)
    cluster.wait_for_state(app, "RUNNING")
    let_finish(cluster, second)
    cluster.wait_for_end(app)
    assert "after: 15" in cluster.logs(second)
    assert len(releases.assert_at_most_once(namespace, name)) == 2


def test_a_job_runs_on_through_an_upgrade_of_the_operator(request, cluster, client, releases, script_job, name):
    app = script_job(name, "wait.py")
    driver = cluster.wait_for_driver(app)
    cluster.wait_for_log(driver, "before: 10")
    submission = cluster.wait_for_state(app, "RUNNING")["status"]["submissionID"]

    (old_operator,) = client.list("Pod", cluster.operator_namespace)
    request.addfinalizer(cluster.upgrade)
    # A new default changes what a driver would be built from, which must not count as an edit of the job.
    cluster.upgrade({"jobDefaults": {"sparkConf": {"spark.sql.shuffle.partitions": "7"}}})
    cluster.wait_until_gone(old_operator)

    let_finish(cluster, driver)
    assert cluster.wait_for_end(app)["status"]["submissionID"] == submission
    assert "after: 15" in cluster.logs(driver)
    (release,) = releases.of(app["metadata"]["namespace"], name)
    assert release.pod_uid == driver["metadata"]["uid"]
