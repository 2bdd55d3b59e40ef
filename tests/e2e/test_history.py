"""A real history server, and jobs that outlive their pods in it."""

import json

import pytest

from sparkwright.sandbox.sidecar import read_local
from tests.cluster.schedule.schedules import Schedules
from tests.support.command_line import CommandLine
from tests.support.history import read_api, real_history_server
from tests.support.long_running import children_of, is_in, template, uids
from tests.support.real_cluster import real_application
from tests.support.waiting import eventually

JOB = """
import sys, time
from pyspark.sql import SparkSession

context = SparkSession.builder.getOrCreate().sparkContext
print("sum:", context.range(5, numSlices=2).sum(), flush=True)
time.sleep(int(sys.argv[1]))
"""
# The JVM is the one child of the container's first process. The pause lets `kubectl exec` end first.
KILL_THE_JVM = '(sleep 1; kill -KILL "$(pgrep --parent 1 java)") &>/dev/null &'
# Neither is known to the image, and they share no user or group.
SERVER_USER, DRIVER_USER = ({"runAsUser": uid, "runAsGroup": uid} for uid in (4321, 1234))


@pytest.fixture
def server(cluster, namespace):
    pod = template("history-server", {"securityContext": SERVER_USER}, securityContext={"readOnlyRootFilesystem": True})
    with real_history_server(
        cluster, "history", namespace, takes_fs_group=True, template=pod, retentionDays=1
    ) as ready:
        yield ready


@pytest.fixture
def job(client, namespace, name):
    metadata = {"name": name, "namespace": namespace}
    client.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"job.py": JOB}})

    def make(job_name, *, lingers=0, **driver):
        return real_application(
            job_name,
            namespace,
            historyServer="history",
            mainApplicationFile="local:///opt/job/job.py",
            arguments=[str(lingers)],
            driver={"configMaps": [{"name": name, "path": "/opt/job"}], **driver},
        )

    return make


def stages_through_ui(cli, target):
    ui = cli.start("ui", target, "--port", "0")
    ui.prints("/history/")
    page = ui.stdout.strip()
    assert "Completed Stages" in eventually(lambda: read_local(f"{page}stages/"), timeout=120)
    stages = json.loads(eventually(lambda: read_local(f"{page.replace('/history/', '/api/v1/applications/')}stages")))
    return [(stage["status"], stage["numCompleteTasks"]) for stage in stages]


def test_jobs_are_read_after_their_pods_and_the_servers_are_gone(cluster, client, namespace, server, job):
    schedules = Schedules(cluster, namespace)
    finished = client.create(job("finished", podSecurityContext=DRIVER_USER))
    killed = client.create(job("killed", lingers=900))
    schedule = schedules.create("nightly", "@every 5s", template=job("nightly")["spec"])
    run = eventually(lambda: schedules.runs(schedule))[0]
    cluster.wait_for_driver(run)
    schedules.edit(schedule, suspend=True)

    driver = cluster.wait_for_driver(killed)
    cluster.wait_for_log(driver, "sum: 10")
    # SIGTERM would let Spark close its log.
    cluster.kubectl("exec", "-n", namespace, driver["metadata"]["name"], "--", "bash", "-c", KILL_THE_JVM)
    ended = [cluster.wait_for_end(killed, "FAILED"), cluster.wait_for_end(finished), cluster.wait_for_end(run)]
    completed = dict(zip((app["status"]["sparkApplicationId"] for app in ended), (False, True, True), strict=True))

    def is_listed():
        listed = read_api(cluster, server, "applications")
        assert {app["id"]: app["attempts"][0]["completed"] for app in listed} == completed
        return True

    eventually(is_listed)

    cluster.wait_for(schedule, lambda live: live["status"]["recentRuns"][0]["historyServer"] == "history")
    client.delete(run)
    first = uids(children_of(client, server, ["Pod"]).values())
    for pod in client.list("Pod", namespace):
        cluster.kubectl("delete", "pod", "-n", namespace, pod["metadata"]["name"], "--ignore-not-found")
    cluster.wait_until_gone(run)
    cluster.wait_for(server, is_in("Ready"))
    (only,) = client.list("Pod", namespace)
    assert only["metadata"]["uid"] not in first

    eventually(is_listed, timeout=cluster.timeout)
    with CommandLine(cluster.kubeconfig, namespace, cluster.timeout) as cli:
        for target in ("finished", run["metadata"]["name"], "killed"):
            assert stages_through_ui(cli, target) == [("COMPLETE", 2)]
