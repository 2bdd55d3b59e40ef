"""Standard streams that are closed or unusable. tests/cluster/commands has the commands that need a cluster."""

import os
import resource
import subprocess
import sys

import pytest

from sparkwright.documents.writing import dump_yaml
from tests.support.command_line import redirected
from tests.support.objects import application

PRINTING = {
    "--help": ["--help"],
    "render": ["render"],
    "render --check": ["render", "--check", "-o", "absent"],
    "lint": ["lint", "-o", "json", "job.yaml"],
    "plan": ["plan", "-o", "json", "job.yaml", "job.yaml"],
    "preview": ["preview", "job.yaml"],
    "import": ["import", "job.yaml"],
    "gitops": ["gitops", "argocd", "--only", "config"],
    "completion": ["completion", "bash"],
}
READING = [["render", "-f", "-"], ["lint", "-"], ["preview", "-"], ["import", "-"], ["sandbox", "-"]]


@pytest.fixture(autouse=True)
def beside_a_job(tmp_path, monkeypatch):
    (tmp_path / "job.yaml").write_text(dump_yaml(application("nightly", "etl")))
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("arguments", PRINTING.values(), ids=PRINTING)
def test_output_to_a_closed_stdout_is_an_error(arguments):
    result = redirected(">&-", *arguments)
    assert result.returncode == 2
    assert result.stderr.endswith("error: <stdout>: cannot be written: it is closed\n")


def test_a_stdout_that_is_open_only_for_reading_is_an_error():
    result = redirected("1<job.yaml", "--version")
    assert (result.returncode, result.stderr) == (2, "error: <stdout>: cannot be written: Bad file descriptor\n")


@pytest.mark.parametrize("arguments", READING, ids=" ".join)
def test_input_from_a_closed_stdin_is_an_error(arguments):
    result = redirected("<&-", *arguments)
    assert result.returncode == 2
    assert "cannot be read: it is closed" in result.stdout + result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("arguments", [["render", "-o", "out"], ["init", "out"]], ids=" ".join)
def test_a_command_that_only_writes_files_needs_no_stream(arguments, tmp_path):
    assert redirected("<&- >&- 2>&-", *arguments).returncode == 0
    assert list((tmp_path / "out").rglob("deployment_*.yaml"))


@pytest.mark.parametrize(
    ("arguments", "status"),
    [(["render", "-o", "out"], 0), (["render", "--check", "-o", "out"], 1), (["render", "--check"], 2), (["zzz"], 2)],
)
def test_messages_that_cannot_be_written_do_not_change_the_exit_status(arguments, status):
    assert redirected("2<job.yaml", *arguments).returncode == status


def test_text_that_is_cut_short_is_an_error_without_buffering_too(tmp_path):
    with (tmp_path / "out").open("w") as file:
        result = subprocess.run(
            [sys.executable, "-uBm", "sparkwright", "--version"],
            stdout=file,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5, 5)),
        )
    assert result.returncode == 2


def test_a_usage_error_whose_reader_went_away_gives_141():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        assert subprocess.run([sys.executable, "-m", "sparkwright", "zzz"], stderr=pipe).returncode == 141
