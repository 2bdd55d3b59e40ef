"""Child processes and scratch directories that never outlive this process, even if it is killed outright.

Each has a guard: a shell that reads from a pipe which only this process can write to. The kernel closes the pipe
however this process ends, and the guard then cleans up.
"""

import os
import random
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

LOOPBACK = "127.0.0.1"
STOP_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)
_STARTUP_SECONDS, _STOP_SECONDS = 180, 30


class StartupError(Exception):
    """A process ended, or never became ready. The message ends with its last log lines."""


def exit_on_stop_signals() -> None:
    """By an exception, so that what was started is stopped in order."""
    for number in STOP_SIGNALS:
        signal.signal(number, lambda received, _: sys.exit(128 + received))


@contextmanager
def repeating(step: Callable[[], None], pause: float) -> Iterator[None]:
    """Meanwhile a thread calls `step` after each `pause`. The last call has ended when this does."""
    done = threading.Event()

    def work() -> None:
        while not done.wait(pause):
            step()

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _guard(cleanup: str, *arguments: str) -> subprocess.Popen[bytes]:
    # In a process group of its own, so that Ctrl-C reaches only the parent, which then stops things in order.
    return subprocess.Popen(
        ["/bin/sh", "-c", f"trap '' HUP INT TERM; read line; {cleanup}", "guard", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        process_group=0,
    )


class Process:
    """A running program whose output is appended to `log`."""

    def __init__(self, name: str, command: Sequence[str | Path], log: Path, env: Mapping[str, str] | None = None):
        self.name = name
        self.log = log
        self._guard = _guard("kill -s KILL 0")
        with log.open("ab") as output:
            self._child = subprocess.Popen(
                command,
                cwd=log.parent,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                process_group=self._guard.pid,
            )

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def running(self) -> bool:
        return self._child.poll() is None

    def send(self, number: signal.Signals) -> None:
        self._child.send_signal(number)

    def stop(self) -> int:
        """SIGTERM, then SIGKILL if that is not enough. Returns the exit status."""
        self.send(signal.SIGTERM)
        self.send(signal.SIGCONT)
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(_STOP_SECONDS)
        self.kill()
        return self._child.returncode

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()
        if self._guard.stdin:
            self._guard.stdin.close()
        self._guard.wait()

    def wait_until(self, is_ready: Callable[[], object]) -> None:
        deadline = time.monotonic() + _STARTUP_SECONDS
        while True:
            # Read first: it may do what is awaited, and end, just after `is_ready` has looked.
            had_ended = not self.running
            if is_ready():
                return
            if had_ended:
                raise StartupError(f"{self.name} ended with status {self._child.returncode}:\n{self.last_lines()}")
            if time.monotonic() > deadline:
                raise StartupError(f"{self.name} was not ready after {_STARTUP_SECONDS} s:\n{self.last_lines()}")
            time.sleep(0.1)

    def last_lines(self, count: int = 20) -> str:
        return "\n".join(self.log.read_text(errors="replace").splitlines()[-count:])


def run_in_foreground(command: Sequence[str], env: Mapping[str, str]) -> int:
    """Run a user's command on our terminal, passing signals on to it. Returns its status as a shell would."""
    # The command may be at work, and we may be signalled or killed, before Popen has returned. So the handlers and the
    # guard come first, and the child itself tells the guard its ID.
    received: list[int] = []
    previous = {each: signal.signal(each, lambda number, _: received.append(number)) for each in STOP_SIGNALS}
    guard = _guard('read _; kill -s KILL "$line"')
    assert guard.stdin is not None
    pipe = guard.stdin.fileno()
    try:
        child = subprocess.Popen(command, env=env, preexec_fn=lambda: os.write(pipe, b"%d\n" % os.getpid()))
        while (status := child.poll()) is None:
            time.sleep(0.05)
            # A terminal has already sent its Ctrl-C to the child.
            if received and ((number := received.pop(0)) != signal.SIGINT or not sys.stdin.isatty()):
                child.send_signal(number)
    finally:
        guard.kill()
        guard.communicate()
        for number, handler in previous.items():
            signal.signal(number, handler)
    return status if status >= 0 else 128 - status


@contextmanager
def scratch_directory() -> Iterator[Path]:
    """A directory that only this user can read."""
    directory = tempfile.mkdtemp(prefix="sparkwright-")
    # The second try is for a killed parent, whose other children may still be writing here.
    guard = _guard('rm -rf "$1" || { sleep 1; rm -rf "$1"; }', directory)
    try:
        yield Path(directory)
    finally:
        guard.communicate()


def free_port() -> int:
    """A loopback port below the range that outgoing connections use, so it stays free while its server restarts."""
    while True:
        port = random.SystemRandom().randrange(10000, 32768)
        with socket.socket() as probe, suppress(OSError):
            probe.bind((LOOPBACK, port))
            return port
