"""The history server's container, as a local process with real Spark."""

import json
import subprocess
import zipfile
from contextlib import contextmanager

import pytest

from sparkwright.sandbox.process import LOOPBACK, free_port
from sparkwright.sandbox.sidecar import read_local
from sparkwright_sidecar.api.history import PORT
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.history.objects import CACHE_DIR
from sparkwright_sidecar.spark.history.offline import preview
from sparkwright_sidecar.spark.longrunning import launch
from tests.support.history import history_server
from tests.support.long_running import as_run_in
from tests.support.spark import spark_environment
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

VERSION = "4.1.4"
# Hadoop's viewfs stands for a remote store: it has a scheme of its own, and works only if it gets its settings.
MOUNT = "fs.viewfs.mounttable.store.link./data"


@contextmanager
def container(directory, secret="", **spec):
    """Yields the process and its URL. `secret` is the value of the one property in a Secret."""
    manifest = history_server(logDirectory="viewfs:///data/new/events", **spec)
    config_map, _, deployment = preview(manifest, Settings())
    (declared,), port = deployment["spec"]["template"]["spec"]["containers"], free_port()
    for folder in ("conf", "cache", "store"):
        (directory / folder).mkdir()
    properties = config_map["data"][launch.PROPERTIES_KEY].replace(f"port={PORT}", f"port={port}")
    (directory / "conf" / launch.PROPERTIES_KEY).write_text(properties.replace(CACHE_DIR, str(directory / "cache")))
    env = spark_environment(VERSION) | {each["name"]: each.get("value", secret) for each in declared["env"]}
    env |= {"POD_IP": LOOPBACK, "SPARK_LOCAL_IP": LOOPBACK}
    process = subprocess.Popen([as_run_in(directory, word) for word in declared["args"]], env=env, cwd=directory)
    try:
        yield process, f"http://{LOOPBACK}:{port}"
    finally:
        process.kill()
        process.wait()


def local_package(directory):
    """Properties that fetch, from a repository on disk, a jar that tells Hadoop where the store is."""
    with zipfile.ZipFile(directory / "store-1.jar", "w") as jar:
        entry = f"<property><name>{MOUNT}</name><value>file://{directory}/store</value></property>"
        jar.writestr("core-site.xml", f"<configuration>{entry}</configuration>")
    resolver = f'<filesystem name="disk"><artifact pattern="{directory}/[artifact]-[revision].[ext]"/></filesystem>'
    settings = directory / "ivy.xml"
    settings.write_text(
        f'<ivysettings><settings defaultResolver="disk"/><resolvers>{resolver}</resolvers></ivysettings>'
    )
    return {"spark.jars.packages": "example:store:1", "spark.jars.ivySettings": str(settings)}


def test_it_fetches_packages_makes_its_directory_and_caches_on_disk(tmp_path):
    refs = {"spark.hadoop.fs.viewfs.mounttable.default.name.key": {"name": "store", "key": "table"}}
    spec = {"sparkConf": local_package(tmp_path), "sparkConfSecretRefs": refs, "retentionDays": 1}
    with container(tmp_path, "store", **spec) as (process, url):
        answer = eventually(lambda: process.poll() is not None or read_local(f"{url}/api/v1/version"), timeout=180)
        assert process.returncode is None
        assert json.loads(answer) == {"spark": VERSION}
        assert (tmp_path / "store/new/events").is_dir()
        assert {"ivy", "listing.rdb"} <= {each.name for each in (tmp_path / "cache").iterdir()}


def test_it_does_not_start_without_its_directory(tmp_path, capfd):
    with container(tmp_path) as (process, _):
        assert process.wait() != 0
    log = capfd.readouterr().err
    assert "Empty Mount table" in log
    assert "HistoryServer" not in log
