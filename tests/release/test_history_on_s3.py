"""`logDirectory: s3a://`, with a real S3 server and real Spark.

The node has no route to a Maven repository, so each container's command runs here as a process, with the files and
variables that its pod would have. The master is local, and every port is on loopback.
"""

import json
from contextlib import closing
from pathlib import Path

import pytest

from sparkwright.sandbox.cache import cache_root
from sparkwright.sandbox.process import LOOPBACK, Process, free_port
from sparkwright.sandbox.sidecar import read_local
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.connect import offline as connect
from sparkwright_sidecar.spark.history import offline as history
from sparkwright_sidecar.spark.longrunning import launch
from sparkwright_sidecar.spark.properties import dump_properties, parse_properties
from tests.support.history import history_server
from tests.support.long_running import as_run_in, spark_connect
from tests.support.s3 import BUCKET, KEYS, s3_server
from tests.support.spark import spark_environment
from tests.support.submissions import Built, job

VERSION, HADOOP = "4.1.4", "3.4.2"
S3A = "spark.hadoop.fs.s3a."
SYSTEM_TRUST = Path("/etc/ssl/certs/java/cacerts")
IVY_SETTINGS = Path(__file__).with_name("ivysettings.xml")
ON_LOOPBACK = {"spark.master": "local[2]", "spark.ui.enabled": "false", "spark.driver.bindAddress": LOOPBACK}
PROGRAM = """
import sys, time
from pyspark.sql import SparkSession
spark = SparkSession.builder.getOrCreate()
print("sum", spark.sparkContext.parallelize(range(100), 2).sum(), flush=True)
time.sleep(int(sys.argv[1]))
spark.stop()
"""


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as running:
        yield running


class Pods:
    def __init__(self, directory):
        self._directory, self._started = directory, []

    def close(self):
        for process in self._started:
            process.kill()

    def history_server(self, server):
        """Returns a function that reads its REST API."""
        objects, port = {each["kind"]: each for each in history.preview(server, Settings())}, free_port()
        home = self._home("history")
        here = {"spark.history.ui.port": str(port), "spark.history.store.path": str(home)}
        process = self._launch(home, objects["ConfigMap"], objects["Deployment"]["spec"]["template"], here)
        process.wait_until(lambda: read_local(f"http://{LOOPBACK}:{port}/api/v1/version"))

        def read(path, check=bool):
            url = f"http://{LOOPBACK}:{port}/api/v1/{path}"
            process.wait_until(lambda: check(json.loads(read_local(url) or "[]")))
            return json.loads(read_local(url))

        return read

    def connect_server(self, server):
        obj = spark_connect(sparkVersion=VERSION, historyServer="history")
        objects = {each["kind"]: each for each in connect.preview(obj, Settings(), server)}
        ports = ("spark.connect.grpc.binding.port", "spark.driver.port", "spark.driver.blockManager.port")
        here = ON_LOOPBACK | {"spark.connect.grpc.binding.address": LOOPBACK} | {key: str(free_port()) for key in ports}
        return self._launch(self._home("connect"), objects["ConfigMap"], objects["Pod"], here)

    def driver(self, name, server, *, lingers=0):
        # Its data is in another store, to which the event log must not go.
        own = {"fs.s3a.endpoint": f"http://{LOOPBACK}:{free_port()}", "fs.s3a.access.key": "other"}
        built = Built(job(name, sparkVersion=VERSION, historyServer="history", hadoopConf=own), history_server=server)
        home = self._home(name)
        here = ON_LOOPBACK | {"spark.driver.host": LOOPBACK, "spark.submit.deployMode": "client"}
        for file, text in built.conf_files.items():
            (home / "conf" / file).write_text(_here(text, here) if file == "spark.properties" else text)
        (home / "job.py").write_text(PROGRAM)
        command = ["spark-submit", "--properties-file", home / "conf/spark.properties", "job.py", str(lingers)]
        process = self._start(home, command, built.container(), SPARK_CONF_DIR=str(home / "conf"))
        process.wait_until(lambda: "sum 4950" in process.log.read_text())
        return process

    def _home(self, name):
        (self._directory / name / "conf").mkdir(parents=True)
        return self._directory / name

    def _launch(self, home, config_map, pod, here):
        (container,) = pod["spec"]["containers"]
        (home / "conf" / launch.PROPERTIES_KEY).write_text(_here(config_map["data"][launch.PROPERTIES_KEY], here))
        command = [as_run_in(home, word) for word in (*container.get("command", ()), *container["args"])]
        return self._start(home, command, container)

    def _start(self, home, command, container, **variables):
        env = {each["name"]: _value(each) for each in container["env"]} | spark_environment(VERSION) | variables
        # Spark's Ivy fetches hadoop-aws. The JDK that the tests bring does not know a company's own authorities.
        if SYSTEM_TRUST.exists():
            env["JAVA_TOOL_OPTIONS"] = f"-Djavax.net.ssl.trustStore={SYSTEM_TRUST}"
        env |= {"SPARK_LOCAL_IP": LOOPBACK, "SPARK_LOCAL_DIRS": str(home), "AWS_EC2_METADATA_DISABLED": "true"}
        self._started.append(Process(home.name, command, home / "log", env))
        return self._started[-1]


def _here(properties, changes):
    ivy = {"spark.jars.ivy": str(cache_root() / "ivy"), "spark.jars.ivySettings": str(IVY_SETTINGS)}
    return dump_properties(parse_properties(properties) | changes | ivy)


def _value(variable):
    if secret := variable.get("valueFrom", {}).get("secretKeyRef"):
        return KEYS[secret["key"]]
    return variable.get("value", LOOPBACK)


@pytest.fixture
def pods(tmp_path):
    with closing(Pods(tmp_path)) as running:
        yield running


def server_on(store, directory):
    return history_server(
        sparkVersion=VERSION,
        logDirectory=f"s3a://{BUCKET}/{directory}",
        sparkConf={
            "spark.jars.packages": f"org.apache.hadoop:hadoop-aws:{HADOOP}",
            "spark.history.fs.update.interval": "1s",
            f"{S3A}endpoint": store.endpoint,
            f"{S3A}endpoint.region": "us-east-1",
            f"{S3A}path.style.access": "true",
        },
        sparkConfSecretRefs={f"{S3A}{key}.key": {"name": "store", "key": key} for key in KEYS},
    )


def test_the_server_makes_its_directory_and_shows_what_a_job_logs_there(store, pods):
    server = server_on(store, "spark/events")
    assert not store.has("spark/events")
    read = pods.history_server(server)
    driver = pods.driver("first", server | {"status": {"logDirectory": server["spec"]["logDirectory"]}})

    (listed,) = read("applications?status=completed")
    assert [stage["status"] for stage in read(f"applications/{listed['id']}/stages")] == ["COMPLETE"]
    shown = dict(read(f"applications/{listed['id']}/environment")["sparkProperties"])
    assert shown[f"{S3A}bucket.{BUCKET}.endpoint"] == store.endpoint
    assert "redacted" in shown[f"{S3A}bucket.{BUCKET}.secret.key"]
    assert KEYS["secret"] not in driver.log.read_text()


def test_a_job_and_a_connect_server_start_though_no_server_has_ever_run(store, pods):
    driver = pods.driver("early", server_on(store, "early"))
    assert store.has("early")
    assert KEYS["secret"] not in driver.log.read_text()

    server = pods.connect_server(server_on(store, "sessions"))
    server.wait_until(lambda: "Spark Connect server started" in server.log.read_text())
    assert store.has("sessions")
