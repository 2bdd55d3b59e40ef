"""The autoscaler's reading and a worker's drain, against each real Spark, started by our scripts on loopback.

With RECORD=1 it writes the pages that tests/sidecar/spark/longrunning/test_master_pages.py reads.
"""

import asyncio
import json
import os
import signal
import subprocess
from contextlib import suppress

import pytest

from sparkwright.sandbox.process import free_port
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.controllers.autoscaler import read_master
from sparkwright_sidecar.kube.pod_pages import Endpoint, Unreadable, visit
from sparkwright_sidecar.spark.cluster.offline import preview
from sparkwright_sidecar.spark.cluster.workloads import DRAIN_DIR
from sparkwright_sidecar.spark.longrunning.launch import PROPERTIES_KEY
from tests.support.long_running import as_run_in, group, spark_cluster
from tests.support.recordings import FOLDER
from tests.support.spark import SPARK_VERSIONS, spark_environment, spark_home
from tests.support.waiting import consistently, eventually

pytestmark = pytest.mark.timeout(600)

HOLD = "import pyspark, time; context = pyspark.SparkContext(); time.sleep(600)"
BUSY = "import pyspark, time; pyspark.SparkContext().range(2, numSlices=2).foreach(lambda _: time.sleep(600))"
DYNAMIC = ("spark.dynamicAllocation.enabled=true", "spark.dynamicAllocation.shuffleTracking.enabled=true")


class Standalone:
    def __init__(self, version, directory):
        self.version, self.directory, self.processes, self.pages = version, directory, [], {}
        self.port, self.ui = free_port(), free_port()
        self.url, self.mark = f"spark://127.0.0.1:{self.port}", directory / "mark"
        self.env = spark_environment(version) | {"SPARK_LOCAL_IP": "127.0.0.1", "POD_IP": "127.0.0.1"}
        self.env |= {"SPARK_DAEMON_MEMORY": "200m", "SPARK_WORKER_DIR": str(directory / "work")}
        conf = {"spark.master.ui.port": str(self.ui), "spark.worker.ui.port": str(free_port())}
        groups = [group("a", None, cpu=3, memory="3Gi", autoscaling={"maxReplicas": 1})]
        manifest = spark_cluster(workerGroups=groups, sparkConf=conf | {"spark.deploy.defaultCores": "9"})
        self.objects = {(obj["kind"], obj["metadata"]["name"]): obj for obj in preview(manifest, Settings())}

    def run(self, name, *command):
        with (self.directory / f"{name}.log").open("a") as log:
            options = {"cwd": self.directory, "env": self.env, "stdout": log, "stderr": log, "start_new_session": True}
            self.processes.append(subprocess.Popen(command, **options))
        return self.processes[-1]

    def daemon(self, role, workload, *overrides):
        (self.directory / role / "conf").mkdir(parents=True, exist_ok=True)
        properties = self.objects["ConfigMap", f"demo-{role}-properties"]["data"][PROPERTIES_KEY]
        (self.directory / role / "conf" / PROPERTIES_KEY).write_text(properties)
        _, _, script, *words = self.objects[workload]["spec"]["template"]["spec"]["containers"][0]["args"]
        script = as_run_in(self.directory / role, script.replace(DRAIN_DIR, str(self.directory)))
        return self.run(role, "bash", "-c", script, *(w for w in words if not w.startswith("spark://")), *overrides)

    def master(self):
        return self.daemon("master", ("StatefulSet", "demo-master"), "--host", "127.0.0.1", "--port", str(self.port))

    def worker(self):
        return self.daemon("worker", ("Deployment", "demo-worker-a"), "--port", "0", self.url)

    def submit(self, name, code, *conf):
        (self.directory / f"{name}.py").write_text(code)
        conf = ("spark.ui.enabled=false", "spark.executor.memory=500m", "spark.driver.host=127.0.0.1", *conf)
        options = [word for each in conf for word in ("--conf", each)]
        return self.run(name, "spark-submit", "--master", self.url, *options, f"{name}.py")

    def submit_driver(self, cores):
        """Its main class only waits."""
        jar = next((spark_home(self.version) / "jars").glob("py4j*"))
        options = ["--deploy-mode", "cluster", "--driver-cores", str(cores), "--driver-memory", "500m"]
        self.run("driver", "spark-submit", "--master", self.url, *options, "--class", "py4j.GatewayServer", jar, "0")

    def read(self, reader=lambda get: read_master(9, get, 30)):
        async def run():
            async with visit(Endpoint("", "127.0.0.1", self.ui), 30) as get:

                async def get_and_keep(path, **options):
                    self.pages[path] = (page := await get(path, **options)).decode()
                    return page

                return await reader(get_and_keep)

        self.pages = {}
        with suppress(Unreadable):
            return asyncio.run(run())

    def until(self, check):
        return eventually(lambda: (state := self.read()) and check(state) and state, timeout=120)

    def workers(self):
        return [(worker.state, worker.coresused) for worker in self.read().workers if worker.state != "DEAD"]


def stop(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@pytest.fixture(params=SPARK_VERSIONS)
def spark(request, tmp_path):
    standalone = Standalone(request.param, tmp_path)
    standalone.master()
    yield standalone
    for process in standalone.processes:
        stop(process)


def test_what_applications_and_drivers_want(spark):
    spark.until(lambda state: state.status == "ALIVE")
    metrics = spark.read(lambda get: get("/metrics/master/prometheus/")).decode()
    assert 'metrics_master_waitingApps_Value{type="gauges"} 0' in metrics
    spark.worker()
    steps = [
        (lambda: spark.submit("capped", HOLD, "spark.cores.max=3", "spark.executor.cores=2"), 2),
        (lambda: spark.submit_driver(1), 3),
        (lambda: spark.submit_driver(4), 3),
        (lambda: spark.submit("uncapped", HOLD), 3),
        (lambda: spark.submit("resting", HOLD, *DYNAMIC), 3),
        (lambda: spark.submit("working", BUSY, *DYNAMIC, "spark.executor.cores=1"), 3),
    ]
    for (start, used), count in zip(steps, (1, 1, 2, 3, 4, 5), strict=True):
        start()
        spark.until(lambda state, n=count, u=used: len(state.claims) == n and spark.workers() == [("ALIVE", u)])
    state = spark.until(lambda state: any(claim.executors_left == 2 for claim in state.claims))
    if os.environ.get("RECORD"):
        (FOLDER / f"master-pages-{spark.version}.json").write_text(json.dumps(spark.pages, indent=1) + "\n")
    assert [
        (claim.granted, claim.cores_left, claim.executors_left, claim.executor_cores)
        for claim in sorted(state.claims, key=lambda claim: claim.id)
    ] == [(2, 1, None, 2), (0, 9, None, None), (0, 9, 0, None), (0, 9, 2, None), (0, 4, None, None)]


def test_a_marked_worker_drains_only_when_idle_and_returns_only_when_unmarked(spark):
    worker = spark.worker()
    application = spark.submit("job", HOLD, "spark.cores.max=1")
    spark.until(lambda state: [each.coresused for each in state.workers] == [1])
    spark.mark.write_text("now")
    consistently(lambda: spark.workers() == [("ALIVE", 1)], seconds=6)

    stop(application)
    spark.until(lambda _: spark.workers() == [("DECOMMISSIONED", 0)])
    spark.submit("late", HOLD, "spark.cores.max=1")
    spark.until(lambda state: state.claims)
    worker.wait(timeout=120)
    spark.worker()
    spark.until(lambda _: spark.workers() == [])
    consistently(lambda: spark.workers() == [] and spark.read().claims[0].executor_cores is None, seconds=8)

    spark.mark.write_text("")
    spark.until(lambda _: spark.workers() == [("ALIVE", 1)])
