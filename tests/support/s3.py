"""A real S3 server on loopback: SeaweedFS, with one bucket and one pair of keys."""

import json
import subprocess
from contextlib import contextmanager
from typing import NamedTuple

from sparkwright.sandbox.process import LOOPBACK, Process, free_port
from sparkwright.sandbox.sidecar import read_local
from sparkwright.sandbox.toolchain import tool

BUCKET = "logs"
KEYS = {"access": "spark", "secret": "s3cr/et+ke$y'1"}


class Store(NamedTuple):
    endpoint: str
    files: str
    """The bucket's URL in SeaweedFS's own API, which asks for no keys."""

    def has(self, path):
        return read_local(f"{self.files}/{path}") is not None


@contextmanager
def s3_server(directory):
    credentials = [{"accessKey": KEYS["access"], "secretKey": KEYS["secret"]}]
    identity = {"name": "spark", "credentials": credentials, "actions": ["Read", "Write", "List"]}
    (directory / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = {
        f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
    }
    options = ports | {
        "ip": LOOPBACK,
        "dir": directory,
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 64,
        "volume.max": 20,
        "s3": "true",
        "s3.config": directory / "s3.json",
        "s3.port.iceberg": 0,
    }
    command = [tool("seaweedfs"), "server", *(f"-{name}={value}" for name, value in options.items())]
    server = Process("seaweedfs", command, directory / "seaweedfs.log")
    try:
        store = Store(
            f"http://{LOOPBACK}:{ports['s3.port']}", f"http://{LOOPBACK}:{ports['filer.port']}/buckets/{BUCKET}"
        )
        server.wait_until(lambda: read_local(f"{store.endpoint}/status") is not None)
        master = f"-master={LOOPBACK}:{ports['master.port']}.{ports['master.port.grpc']}"
        create = f"s3.bucket.create -name {BUCKET}\n"
        subprocess.run([tool("seaweedfs"), "shell", master], input=create, text=True, check=True, timeout=60)
        yield store
    finally:
        server.kill()
