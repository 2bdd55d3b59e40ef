"""`sparkwright sandbox`, run as a user runs it."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest
import yaml

from tests.support.commands import CHECKOUT, run
from tests.support.objects import application
from tests.support.waiting import eventually

SANDBOX = [sys.executable, "-m", "sparkwright", "sandbox"]


@pytest.fixture
def scratch():
    """The sandbox's TMPDIR. Each process that it starts names this in its environment, or works under it."""
    with TemporaryDirectory() as directory:
        yield Path(directory).resolve()


@pytest.fixture
def sandbox(scratch, tmp_path):
    def start(*arguments, **env):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        env = os.environ | {"TMPDIR": str(scratch)} | env
        return subprocess.Popen([*SANDBOX, *arguments], cwd=tmp_path, env=env, **pipes)

    return start


def finish(process):
    stdout, stderr = process.communicate()
    assert "Traceback" not in stderr
    return process.returncode, stdout, stderr


def traces(scratch):
    found = list(scratch.iterdir())
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.cwd().startswith(str(scratch)) or process.environ().get("TMPDIR") == str(scratch):
                found.append(process.name())
    return found


def test_make_demo(tmp_path):
    installed = [f"VENV={sys.prefix}", f"--assume-old={sys.prefix}/.installed"]
    output = run("make", "demo", *installed, f"DEMO_CHART={tmp_path}", cwd=CHECKOUT)
    assert (tmp_path / "Chart.yaml").exists()
    assert "SparkApplication default/pi-python: SUBMITTED" in output
    assert "ScheduledSparkApplication default/scheduled-pi: Scheduled\n  Next run: " in output
    assert "  StatefulSet analytics-master\n" in output


@pytest.mark.slow
def test_a_history_server_runs_where_the_values_list_its_controller(sandbox, tmp_path):
    (tmp_path / "values.yaml").write_text("controllers: [application, history]")
    status, stdout, _ = finish(sandbox("-f", "values.yaml", CHECKOUT / "examples/history/claim.yaml"))
    assert status == 0
    assert "SparkHistoryServer default/history: Provisioning" in stdout
    assert "SparkApplication default/pi-logged: SUBMITTED" in stdout


@pytest.mark.slow
def test_without_the_crd_of_history_servers_only_what_asks_for_one_hears_of_it(sandbox):
    script = 'for each in status why "why -A" doctor "ui history/x"; do "$0" -m sparkwright $each 2>&1; done'
    _, stdout, stderr = finish(
        sandbox(CHECKOUT / "examples/history/claim.yaml", "--", "sh", "-c", script, sys.executable)
    )
    assert 'add "history" to controllers in the values' in stderr
    assert "HistoryServerMissing (1): It has no SparkHistoryServer" in stdout
    *lines, last = stdout.splitlines()
    assert last.startswith("error: the cluster does not serve SparkHistoryServer")
    assert [line for line in lines if "sparkhistoryservers" in line or "does not serve" in line] == []
    assert "SparkConnect is current" in stdout


@pytest.mark.slow
def test_it_shows_what_became_of_each_manifest(sandbox, scratch, tmp_path):
    (tmp_path / "values.yaml").write_text("sparkJobNamespaces: [team-a]")
    manifests = [
        application("pi", None),
        application("bad", "team-a", driver={"memory": "lots"}),
        application("stray", "elsewhere"),
        application("typo", "team-a", mainAplicationFile="x"),
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}},
    ]
    (tmp_path / "jobs.yaml").write_text(yaml.safe_dump_all(manifests))
    status, stdout, stderr = finish(sandbox("-f", "values.yaml", "jobs.yaml"))

    assert "SparkApplication team-a/pi: SUBMITTED\n" in stdout
    assert "\n  Pod pi-driver\n    ConfigMap " in stdout
    assert "SparkApplication team-a/bad: FAILED\n  Stalled (InvalidSpec): spec.driver.memory" in stdout
    assert "SparkApplication elsewhere/stray: left alone" in stdout
    assert "ConfigMap team-a/settings: applied" in stdout
    assert "refused by the API server" in stdout
    assert 'unknown field "spec.mainAplicationFile"' in stdout
    assert "no nodes" in stderr
    assert status == 1
    assert traces(scratch) == []


@pytest.mark.slow
def test_a_command_gets_the_cluster_and_decides_the_status(sandbox, scratch, tmp_path):
    (tmp_path / "job.json").write_text(json.dumps(application("pi", "default")))
    script = "kubectl get pods -o name; exit 7"
    status, stdout, stderr = finish(sandbox("--set", "podMonitor.enabled=true", "job.json", "--", "sh", "-c", script))
    assert (status, stdout) == (7, "pod/pi-driver\n"), stderr
    assert "Leaving out the PodMonitor" in stderr
    assert traces(scratch) == []


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)], ids=["TERM", "KILL"])
@pytest.mark.slow
def test_nothing_outlives_it(sandbox, scratch, number, status):
    process = sandbox("--", "sh", "-c", "echo ready; exec sleep 600")
    assert process.stdout.readline() == "ready\n", finish(process)
    eventually(lambda: {"etcd", "kube-apiserver", "sleep"} <= set(traces(scratch)))
    process.send_signal(number)
    assert finish(process)[0] == status
    eventually(lambda: traces(scratch) == [])


BAD_INPUT = {
    "missing manifest": (["absent.yaml"], "absent.yaml"),
    "values given as a manifest": (["values.yaml"], "values.yaml:1: a manifest needs apiVersion"),
    "unknown value": (["--set", "replica=2"], "replicas"),
    "unknown command": (["--", "no-such-program"], "no-such-program: no such command"),
    "no command": (["--"], "no command follows"),
}


@pytest.mark.parametrize(("arguments", "message"), BAD_INPUT.values(), ids=BAD_INPUT)
def test_bad_input_is_refused_before_anything_starts(sandbox, tmp_path, arguments, message):
    (tmp_path / "values.yaml").write_text("replicas: 2")
    status, stdout, stderr = finish(sandbox(*arguments))
    assert (status, stdout) == (2, "")
    assert message in stderr
    assert "Starting" not in stderr


def test_a_failed_download_says_what_to_do(sandbox, scratch, tmp_path):
    empty_channel = (tmp_path / "channel").as_uri()
    status, _, stderr = finish(
        sandbox(SPARKWRIGHT_CACHE=str(tmp_path / "cache"), SPARKWRIGHT_CONDA_CHANNEL=empty_channel)
    )
    assert status == 2
    assert "cannot fetch etcd" in stderr
    assert "set SPARKWRIGHT_CONDA_CHANNEL" in stderr
    assert traces(scratch) == []
