"""How a command ends when it cannot go on."""

import os
import resource
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from sparkwright.cli.main import main

PROGRAM = [sys.executable, "-m", "sparkwright"]


@pytest.fixture(params=["", "1"], ids=["buffered", "unbuffered"])
def run(request):
    env = os.environ | {"PYTHONUNBUFFERED": request.param, "PYTHONDONTWRITEBYTECODE": "1"}
    return lambda command, **options: subprocess.run(
        [*PROGRAM, command], env=env, stderr=subprocess.PIPE, text=True, **options
    )


@pytest.mark.parametrize("command", ["render", "--version"])
def test_a_reader_that_went_away_gives_141_and_no_message(run, command):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        result = run(command, stdout=pipe)
    assert (result.returncode, result.stderr) == (141, "")


def test_output_that_is_cut_short_is_an_error(run, tmp_path):
    with (tmp_path / "out").open("w") as file:
        result = run("render", stdout=file, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10)))
    assert (result.returncode, result.stderr) == (2, "error: <stdout>: cannot be written: File too large\n")


def test_ctrl_c_gives_130_and_no_message():
    with subprocess.Popen([*PROGRAM, "lint", "-"], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        # More than a pipe holds, so the write returns only once the command is reading.
        process.stdin.write(b"\n" * (2 << 20))
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        _, stderr = process.communicate()
    assert (process.returncode, stderr) == (130, b"")


@pytest.mark.parametrize(("word", "ending"), [("stauts", '; did you mean "status"?'), ("zzzz", ".")])
def test_an_unknown_command_gets_the_nearest(word, ending):
    result = CliRunner().invoke(main, ["-n", "jobs", word])
    assert result.exit_code == 2
    assert result.stderr.endswith(f"No such command {word!r}{ending}\n")
