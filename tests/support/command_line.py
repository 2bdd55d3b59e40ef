"""The command line, pointed at a cluster."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from tempfile import TemporaryFile

from click.testing import CliRunner

from sparkwright.cli.main import main
from tests.support.waiting import TIMEOUT, eventually


def redirected(redirections, *arguments, env=None):
    """Runs the command with a shell's redirections, such as `>&-`."""
    command = ["sh", "-c", f'exec "$@" {redirections}', "sh", sys.executable, "-m", "sparkwright", *arguments]
    return subprocess.run(command, env=os.environ | (env or {}), capture_output=True, text=True, timeout=TIMEOUT)


class Started:
    """A command that goes on while the test acts."""

    def __init__(self, command, env, stdin, timeout):
        self._out, self._err = TemporaryFile(), TemporaryFile()  # noqa: SIM115
        self._timeout = timeout
        self.process = subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=self._out, stderr=self._err)
        self.process.stdin.write(stdin.encode())
        self.process.stdin.close()

    @property
    def stdout(self):
        return _read(self._out)

    @property
    def stderr(self):
        return _read(self._err)

    def prints(self, text):
        def has_printed():
            assert text in self.stdout + self.stderr, f"so far:\n{self.stdout[-3000:]}\n{self.stderr[-3000:]}"
            return True

        eventually(has_printed, repr(text), timeout=self._timeout)

    def exit_code(self):
        return self.process.wait(self._timeout)

    def close(self):
        self.process.kill()
        self.process.wait()
        self._out.close()
        self._err.close()


def _read(file):
    # Not `seek` and `read`: the command writes through the same offset.
    return os.pread(file.fileno(), 1 << 26, 0).decode(errors="replace")


class CommandLine(ExitStack):
    def __init__(self, kubeconfig, namespace=None, timeout=TIMEOUT):
        super().__init__()
        self.env = {"KUBECONFIG": str(kubeconfig)}
        self._flags = ["-n", namespace] if namespace else []
        self._timeout = timeout

    def run(self, *arguments, stdin=None):
        return CliRunner().invoke(main, [*self._flags, *arguments], input=stdin, env=self.env, catch_exceptions=False)

    def out(self, *arguments, stdin=None):
        result = self.run(*arguments, stdin=stdin)
        assert result.exit_code == 0, result.output
        return result.stdout

    def data(self, *arguments, stdin=None):
        return json.loads(self.out(*arguments, "-o", "json", stdin=stdin))

    def error(self, *arguments, stdin=None):
        """The one line of a command that must be refused."""
        result = self.run(*arguments, stdin=stdin)
        assert (result.exit_code, result.stdout) == (2, ""), result.output
        (line,) = result.stderr.splitlines()
        return line

    def causes(self, name):
        return {cause["reason"]: cause for cause in self.data("why", name)["causes"]}

    def cause(self, name, reason):
        """Ask `why` until it gives that reason."""

        def find():
            causes = self.causes(name)
            assert reason in causes, causes
            return causes[reason]

        return eventually(find, f"why {name}", timeout=self._timeout)

    def start(self, *arguments, stdin=""):
        command = [sys.executable, "-m", "sparkwright", *self._flags, *arguments]
        started = Started(command, os.environ | self.env, stdin, self._timeout)
        self.callback(started.close)
        return started
