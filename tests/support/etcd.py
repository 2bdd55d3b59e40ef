"""What an administrator does to the etcd of a control plane that the test owns."""

import json
import shutil
import subprocess

from sparkwright.sandbox.control_plane import ETCD_SOCKET, etcd_gateway
from sparkwright.sandbox.toolchain import tool

_CLIENTS, _PEERS = ETCD_SOCKET, "etcd:2"
_SNAPSHOT = "snapshot.db"


class Etcd:
    def __init__(self, plane):
        self._plane = plane
        self._directory = plane.files.directory

    def revision(self):
        return json.loads(self._etcdctl("get", "nothing", "--write-out=json"))["header"]["revision"]

    def compact(self):
        """Forget every version but the current one. The API server does so every five minutes, less thoroughly."""
        self.advance(1)
        self._etcdctl("compact", str(self.revision()))

    def snapshot(self):
        """Returns the revision that it holds."""
        self._etcdctl("snapshot", "save", _SNAPSHOT)
        return json.loads(self._etcdctl("snapshot", "status", _SNAPSHOT, "--write-out=json"))["revision"]

    def restore(self, *, bump=True):
        """Stop the control plane, and start etcd alone from the snapshot.

        `bump` leaves what `etcdutl snapshot restore --bump-revision --mark-compacted` does. Our etcd is older than
        those flags, so the revision is raised by writes.
        """
        self._plane.stop_api_server()
        reached = self.revision()
        self._plane.stop()
        shutil.rmtree(self._directory / "etcd")
        for name in (_CLIENTS, _PEERS):
            (self._directory / name).unlink(missing_ok=True)
        member = f"--initial-cluster=default=unix://{_PEERS}", f"--initial-advertise-peer-urls=unix://{_PEERS}"
        self._etcdctl("snapshot", "restore", _SNAPSHOT, "--data-dir=etcd", *member)
        self._plane.start_etcd()
        if bump:
            self.advance(reached - self.revision() + 1)
            self.compact()

    def advance(self, revisions):
        """Write to a key of our own. Through etcd's JSON gateway, since a process for each would take minutes."""
        with etcd_gateway(self._directory) as connection:
            for _ in range(revisions):
                connection.request("POST", "/v3/kv/put", '{"key": "YnVtcA=="}')
                reply = connection.getresponse()
                body = reply.read()
                assert reply.status == 200, body

    def _etcdctl(self, *arguments):
        command = [tool("etcd").with_name("etcdctl"), f"--endpoints=unix://{_CLIENTS}", "--command-timeout=60s"]
        done = subprocess.run([*command, *arguments], cwd=self._directory, env={}, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout
