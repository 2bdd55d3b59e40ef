"""Edits of a real stream, with the update strategy and the stop hook of the example."""

import re

import pytest

from tests.support.command_line import CommandLine
from tests.support.jobs import ALWAYS, Jobs, uid_of
from tests.support.objects import condition_of, state_of
from tests.support.real_cluster import SPARK_IMAGE, real_application
from tests.support.submissions import EXAMPLES, load
from tests.support.waiting import eventually

STREAM = """
import fcntl, os, sys, time
from pyspark.sql import SparkSession

def say(text):
    os.write(1, f"> {sys.argv[1]} {text}\\n".encode())

lock = open("/checkpoints/lock", "w")
try:
    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    say("starts")
except BlockingIOError:
    say("is not alone")
if sys.argv[1] == "broken":
    raise ValueError("this version cannot read the schema")

def write(rows, batch):
    if os.path.exists("/tmp/hold"):
        say(f"holds {batch}")
        while os.path.exists("/tmp/hold"):
            time.sleep(0.1)
        time.sleep(2)
    rows.count()
    say(f"wrote {batch}")

rows = SparkSession.builder.getOrCreate().readStream.format("rate").load()
stream = rows.writeStream.foreachBatch(write).trigger(processingTime="2 seconds")
stream.start(checkpointLocation="/checkpoints/clicks").awaitTermination()
"""


@pytest.fixture
def stream(cluster, client, namespace, name):
    example = load(next(path for path in EXAMPLES if path.stem == "streaming"))["spec"]
    script = {"metadata": {"name": name, "namespace": namespace}, "data": {"stream.py": STREAM}}
    client.create({"apiVersion": "v1", "kind": "ConfigMap", **script})
    mounts = [{"name": "checkpoints", "mountPath": "/checkpoints"}, {"name": "script", "mountPath": "/script"}]
    # fsGroup does not apply to a hostPath.
    open_volume = {"name": "open-volume", "image": SPARK_IMAGE, "command": ["chmod", "777", "/checkpoints"]}
    app = real_application(
        name,
        namespace,
        mainApplicationFile="local:///script/stream.py",
        arguments=["v1"],
        restartPolicy=ALWAYS,
        updateStrategy=example["updateStrategy"] | {"rollbackWithinSeconds": 20},
        volumes=[
            {"name": "checkpoints", "hostPath": {"path": f"/var/lib/kubelet/{name}", "type": "DirectoryOrCreate"}},
            {"name": "script", "configMap": {"name": name}},
        ],
        driver={
            "volumeMounts": mounts,
            "initContainers": [open_volume | {"securityContext": {"runAsUser": 0}, "volumeMounts": mounts}],
            "lifecycle": example["driver"]["lifecycle"],
            "terminationGracePeriodSeconds": example["driver"]["terminationGracePeriodSeconds"],
        },
    )
    client.create(app)
    return Jobs(cluster, namespace, name)


def test_a_stream_outlives_a_wrong_image_and_a_version_that_crashes(cluster, stream, namespace, name):
    with CommandLine(cluster.kubeconfig, namespace, cluster.timeout) as cli:
        following = cli.start("logs", name, "-f")
        following.prints("> v1 wrote 1")
        first = stream.driver()

        stream.edit(image=f"{SPARK_IMAGE}-typo", arguments=["v2"])
        app = stream.until(lambda app: condition_of(app, "Stalled").get("reason") == "PreflightFailed")
        assert f"{SPARK_IMAGE}-typo" in condition_of(app, "Stalled")["message"]
        eventually(lambda: not stream.trial_pods(), "the trial's pods to go", timeout=cluster.timeout)
        driver = cluster.refresh(first)
        assert (state_of(app), uid_of(driver), driver["status"]["phase"]) == ("RUNNING", uid_of(first), "Running")
        assert "deletionTimestamp" not in driver["metadata"]

        in_driver = ["exec", "-n", namespace, first["metadata"]["name"], "--"]
        cluster.kubectl(*in_driver, "touch", "/tmp/hold")
        following.prints("> v1 holds")
        stream.edit(image=SPARK_IMAGE)
        stream.terminating(first)
        cluster.kubectl(*in_driver, "rm", "/tmp/hold")
        following.prints("> v2 wrote")
        stream.until(lambda app: app["status"]["workingSpec"]["run"] == 2)

        stream.edit(arguments=["broken"])
        stream.until(lambda app: condition_of(app, "Degraded").get("reason") == "RolledBack")
        resumed = re.compile(r"> broken starts\n.*> v2 wrote", re.DOTALL)
        eventually(lambda: resumed.search(following.stdout), "v2 to write again", timeout=cluster.timeout)
        app = stream.get()
        assert (state_of(app), app["spec"]["arguments"]) == ("RUNNING", ["broken"])
        assert (len(stream.releases()), stream.trial_pods()) == (4, [])

        cluster.client.delete(app)
        assert following.exit_code() == 0
        log, notes = following.stdout, following.stderr

    # Each driver had the lock to itself, and its log came whole, once, and in its turn.
    assert re.findall(r"> (\w+ (?:starts|is not alone))", log) == [f"{v} starts" for v in ("v1", "v2", "broken", "v2")]
    assert log.count("ValueError: this version cannot read the schema") == 1
    assert re.findall(r"next driver \((.*)\)", notes)[-1] == "run 4, attempt 1, a rollback"
    # The hook let the held batch finish on its executor, and commit.
    (held,) = re.findall(r"> v1 holds (\d+)", log)
    assert re.findall(rf"> (\w+) wrote {held}\n", log) == ["v1"]
    batches = {int(batch) for batch in re.findall(r"> \w+ wrote (\d+)", log)}
    assert batches == set(range(len(batches)))
