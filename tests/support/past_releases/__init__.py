"""The releases that an upgrade may start from, and what was recorded of each."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

from tests.support.commands import CHECKOUT, run
from tests.support.kubelet import POD_IP


@dataclass(frozen=True)
class PastRelease:
    version: str
    commit: str

    def recording(self, name):
        return Path(__file__).parent / "recorded" / self.version / f"{name}.json"

    def recorded(self, name):
        # The operator reads pages from some pods, so their address must be on this machine.
        return json.loads(self.recording(name).read_text().replace("192.0.2.10", POD_IP))

    def is_in_history(self):
        command = ["git", "cat-file", "-e", f"{self.commit}^{{commit}}"]
        return bool(shutil.which("git")) and not subprocess.run(command, cwd=CHECKOUT, capture_output=True).returncode

    def unpack(self, directory):
        archive = subprocess.run(["git", "archive", self.commit], cwd=CHECKOUT, stdout=subprocess.PIPE, check=True)
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
            tar.extractall(directory, **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
        return Source(directory)


class Source:
    """A source tree, run with the libraries of the checkout's environment."""

    def __init__(self, root):
        self.root = root
        self.env = {"PYTHONPATH": os.pathsep.join(str(root / part) for part in ("generator", "sidecar"))}
        # Were the installed checkout to win, the tests would compare it with itself.
        found = self.python("-c", "import sparkwright as a, sparkwright_sidecar as b; print(a.__file__, b.__file__)")
        assert found.count(str(root)) == 2, found

    def python(self, *arguments):
        return run(sys.executable, "-P", *arguments, env=os.environ | self.env)

    def interface(self):
        return json.loads(self.python(Path(__file__).with_name("interface.py"), self.root))


RELEASES = [PastRelease("0.1.0", "b2b9a0b8eda26e0df5599817340cc954d9ff3cbc")]
