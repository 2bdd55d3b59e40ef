import signal
import subprocess
import sys

import pytest

from sparkwright.sandbox.process import Process

# The command signals its parent as its first act, while the parent is still inside Popen, as on a busy machine.
SLOW_PARENT = """
import os, subprocess, sys, time
from sparkwright.sandbox.process import run_in_foreground

class SlowPopen(subprocess.Popen):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        time.sleep(0.3)

subprocess.Popen = SlowPopen
sys.exit(run_in_foreground(["sh", "-c", f"kill -s {sys.argv[1]} $PPID; exec sleep 60"], os.environ))
"""


@pytest.mark.parametrize(("name", "status"), [("TERM", 128 + signal.SIGTERM), ("KILL", -signal.SIGKILL)])
def test_a_signal_at_the_very_start_ends_the_command_too(name, status):
    # A command that survived would hold the pipe open.
    ended = subprocess.run([sys.executable, "-c", SLOW_PARENT, name], capture_output=True, timeout=30)
    assert ended.returncode == status, ended.stderr


def test_a_process_that_ends_right_after_a_look_may_still_have_done_what_was_awaited(tmp_path):
    process, saw_it_running = Process("sleep", ["sleep", "60"], tmp_path / "log"), []

    def has_ended():
        saw_it_running.append(process.running)
        process.stop()
        return not saw_it_running[-1]

    process.wait_until(has_ended)

    assert saw_it_running == [True, False]
