import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from datetime import datetime, timedelta

import pytest
import yaml

from tests.support.command_line import CommandLine
from tests.support.jobs import RETRY_ONCE
from tests.support.objects import application
from tests.support.schedules import scheduled
from tests.support.waiting import eventually

HOSTILE = "\x1b]0;title\x07\x1b[2J[bold red]markup[/]\rover\x9b"


def spark_object(kind, name, namespace, **spec):
    metadata = {"name": name, "namespace": namespace}
    spec = {"sparkVersion": "4.0.4", **spec}
    return {"apiVersion": "sparkoperator.k8s.io/v1alpha1", "kind": kind, "metadata": metadata, "spec": spec}


def test_every_kind_at_a_glance_and_one_by_one(cluster, client, cli, jobs, namespace, name):
    jobs.kubelet.add_executor(jobs.running())
    jobs.until(lambda app: app["status"]["liveExecutors"] == 1)
    others = [
        scheduled(name, namespace, "0 3 1 1 *"),
        spark_object("SparkCluster", name, namespace, workerGroups=[{"name": "general", "replicas": 2}]),
        spark_object("SparkConnect", name, namespace),
    ]
    for obj in others:
        cluster.wait_for(client.create(obj), lambda live: live["status"]["observedGeneration"] == 1)

    table = cli.out("status")
    assert re.match(r"NAME +STATE +AGE +SUMMARY +CAUSE +LAST-RESULT\n", table)
    assert re.search(rf"app/{name} +RUNNING +\w+ +for \w+, 1 executor\n", table)
    assert re.search(rf'schedule/{name} +Scheduled +\w+ +"0 3 1 1 \*", next in \w+', table)
    assert re.search(rf"cluster/{name} +Provisioning +\w+ +0/2 workers", table)
    assert re.search(rf"connect/{name} +Provisioning", table)
    assert re.search(rf"\n{namespace} +app/{name} ", cli.out("status", "-A"))
    assert re.search(r"general +0/2", cli.out("status", f"cluster/{name}"))
    assert f"{name}-server" in cli.out("status", f"connect/{name}")
    assert f"say which: app/{name}, schedule/{name}, cluster/{name}, connect/{name}" in cli.error("status", name)

    listed = [obj for obj in cli.data("status")["items"] if obj["metadata"]["name"] == name]
    assert [obj["kind"] for obj in listed] == ["SparkApplication", *(obj["kind"] for obj in others)]
    as_kubectl_names_it = f"sparkapplication.sparkoperator.k8s.io/{name}"
    assert yaml.safe_load(cli.out("status", as_kubectl_names_it, "-A", "-o", "yaml"))["spec"] == listed[0]["spec"]
    assert cli.data("status", "-l", f"nobody={name}")["items"] == []


def test_an_application_has_a_timeline_attempts_and_executors(cli, jobs, name):
    first = jobs.kubelet.fail(jobs.running(restartPolicy=RETRY_ONCE), 7)
    executor = jobs.kubelet.run(jobs.kubelet.add_executor(jobs.run_next(after=first)))
    jobs.event("SparkDriverFailed")
    view = cli.out("status", name)
    assert re.search(r"Run: +1, attempt 2\n", view)
    assert re.search(r"Created\n.*SparkApplicationSubmitted.*SparkDriverFailed", view, re.DOTALL)
    assert re.search(r"Error +7 +driver container failed", view)
    assert re.search(rf"Executors \(1 Running\)\n.*\n +{executor['metadata']['name']} +Running +\w+ +test-node", view)


def test_a_schedule_shows_recent_runs_and_next_ones_with_their_jitter(cluster, client, cli, namespace, name):
    schedule = client.create(scheduled(name, namespace, "0 3 * * *", timeZone="Asia/Tokyo", jitterSeconds=3000))
    next_run = cluster.wait_for(schedule, lambda live: live["status"]["nextRun"])["status"]["nextRun"]
    cli.out("run-now", name)
    run = cluster.wait_for(schedule, lambda live: live["status"]["lastRunName"])["status"]["lastRunName"]
    recent, upcoming = cli.out("status", name).split("Recent runs")[1].split("Next runs")
    assert f"app/{run}" in recent
    times = [datetime.fromisoformat(each) for each in re.findall(r"\S+\+09:00", upcoming)]
    assert times == [datetime.fromisoformat(next_run) + timedelta(days=days) for days in range(5)]


def test_watch_prints_each_change(cli, client, jobs, name):
    app = jobs.create(metadata={"labels": {"case": name}})
    table, one = cli.start("status", "-w", "-l", f"case={name}"), cli.start("status", name, "-w", "-o", "yaml")
    table.prints("SUBMITTED")
    one.prints("SUBMITTED")
    jobs.kubelet.succeed(jobs.run_next())
    table.prints("COMPLETED")
    client.delete(app)
    table.prints("Deleted")
    states = [line.split()[1] for line in table.stdout.splitlines()]
    assert states[-3:] == ["RUNNING", "COMPLETED", "Deleted"]
    assert one.exit_code() == 0
    assert list(yaml.safe_load_all(one.stdout))[-1]["status"]["applicationState"]["state"] == "COMPLETED"


@pytest.fixture
def hostile_job(jobs):
    jobs.create()
    jobs.kubelet.wait(jobs.driver(), "ErrImagePull", HOSTILE)
    return jobs.waiting("ErrImagePull")


@pytest.mark.usefixtures("hostile_job")
def test_text_from_the_cluster_is_shown_and_never_obeyed(cli, name):
    for command in (["status", name], ["why", name]):
        assert "[bold red]markup[/]" in cli.out(*command)
    for command in (["status"], ["status", name], ["why", name]):
        for output in ([], ["-o", "json"], ["-o", "yaml"]):
            assert cli.out(*command, *output).replace("\n", "").isprintable()
    assert HOSTILE in json.loads(cli.out("why", name, "-o", "json"))["causes"][0]["evidence"][0]


@pytest.mark.usefixtures("hostile_job")
def test_a_terminal_gets_our_colours_and_no_other_control_code(cli, namespace, name):
    def on_a_terminal(**env):
        ours, theirs = pty.openpty()
        command = [sys.executable, "-m", "sparkwright", "status", name, "-n", namespace]
        with subprocess.Popen(command, stdout=theirs, env=os.environ | cli.env | {"TERM": "xterm"} | env):
            os.close(theirs)
            text = b""
            with suppress(OSError):
                while chunk := os.read(ours, 65536):
                    text += chunk
        os.close(ours)
        return text.decode().replace("\r\n", "")

    coloured = on_a_terminal(NO_COLOR="")
    assert "\x1b[33mSUBMITTED\x1b[0m" in coloured
    assert re.sub(r"\x1b\[\d+m", "", coloured).isprintable()
    assert on_a_terminal(NO_COLOR="1").isprintable()


def test_a_user_with_few_permissions_sees_what_they_may(cli_with_permissions, jobs, name):
    jobs.running()
    user = cli_with_permissions(sparkapplications=["get", "list"])
    result = eventually(lambda: (done := user.run("status")).exit_code == 0 and done)
    assert f"app/{name}" in result.stdout
    assert "scheduledsparkapplications, sparkclusters, sparkconnects" in result.stderr
    assert "Not shown, as you may not list them: events, pods." in user.out("status", name)
    assert list(user.causes(name)) == ["Fine"]


@pytest.mark.parametrize("odd", [".", "..", "a/b", "Not A Name"])
def test_names_in_a_hand_edited_status_give_no_traceback(cluster, client, name, odd):
    namespace = cluster.new_namespace()
    status = {"applicationState": {"state": "RUNNING"}, "submissionID": odd, "driverInfo": {"podName": odd}}
    client.patch(client.create(application(name, namespace)), {"status": status}, subresource="status")
    schedule = client.create(scheduled(name, namespace, "@yearly"))
    client.patch(schedule, {"status": {"lastRunName": odd}}, subresource="status")
    for command in ("status", "why", "logs", "ui"):
        for target in (f"app/{name}", f"schedule/{name}"):
            assert CommandLine(cluster.kubeconfig, namespace).run(command, target).exit_code in (0, 2)
