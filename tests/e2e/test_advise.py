"""`advise` on real runs, through a real history server and the API server's port-forward."""

import pytest

from sparkwright.documents.writing import dump_yaml
from tests.support.command_line import CommandLine
from tests.support.console import Reader, local_console
from tests.support.history import real_history_server
from tests.support.real_cluster import real_application
from tests.support.schedules import scheduled
from tests.support.waiting import eventually

# It completes with 512m, the least that Spark takes. It makes garbage for long enough to be sampled on any machine.
JOB = """
import sys, time
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
rows = spark.range(0, 400_000, 1, 2).selectExpr("concat(hash(id), repeat('x', 200)) AS text")
result = rows.sortWithinPartitions("text") if sys.argv[1:] == ["sort"] else rows.selectExpr("sum(crc32(text))")
work = result.write.format("noop").mode("overwrite")
work.save()
until = time.monotonic() + 8
while time.monotonic() < until:
    work.save()
"""
SPILLS = {
    "arguments": ["sort"],
    "sparkConf": {
        "spark.shuffle.spill.numElementsForceSpillThreshold": "20000",
        "spark.shuffle.spill.compress": "false",
    },
}


@pytest.fixture(scope="module")
def cli(cluster, namespace):
    with CommandLine(cluster.kubeconfig, namespace, cluster.timeout) as command_line:
        yield command_line


@pytest.fixture(scope="module")
def roomy(cluster, client, cli, namespace):
    """A job with four times the heap that it needs, and a schedule of that size that spills. Each has run thrice."""
    script = {"metadata": {"name": "sized", "namespace": namespace}, "data": {"job.py": JOB}}
    client.create({"apiVersion": "v1", "kind": "ConfigMap", **script})
    job = real_application(
        "roomy",
        namespace,
        mainApplicationFile="local:///opt/job/job.py",
        historyServer="sizes",
        driver={"configMaps": [{"name": "sized", "path": "/opt/job"}]},
        executor={"memory": "2g"},
    )
    with real_history_server(cluster, "sizes", namespace):
        client.create(scheduled("spills", namespace, "@yearly", template=job["spec"] | SPILLS))
        for number in (1, 2, 3):
            spilling = cli.start("run-now", "spills", "--wait")
            if number == 1:
                cli.out("submit", "-", "--wait", stdin=dump_yaml(job))
            else:
                cli.out("rerun", "roomy", "--wait")
            assert spilling.exit_code() == 0, spilling.stderr
        yield job


def advice_on(cli, name, runs):
    """Once the server has read that many runs to their end."""

    def read():
        advice = cli.data("advise", name)
        assert [run["missing"] for run in advice["runs"]] == [None] * runs
        return advice

    return eventually(read, f"advice on {name}", timeout=60)


def test_a_job_that_spills_is_not_given_less(cli, roomy):
    advice = advice_on(cli, "spills", 3)
    print(cli.out("advise", "spills"))
    assert all(run["metrics"]["spilledMib"] > 100 for run in advice["runs"])
    assert (advice["goodRuns"], advice["changes"]) == (3, [])
    assert advice["holds"][0].startswith("3 of 3 runs spilled")
    assert cli.data("advise", advice["runs"][-1]["name"]) == advice, "a pruned run stands for its schedule"


def test_the_console_gives_the_same_advice(cluster, cli, namespace, roomy):
    changes = advice_on(cli, "roomy", 3)["changes"]

    with local_console(cluster.kubeconfig, "-n", namespace) as console:
        page = Reader(console).text(f"/jobs/{namespace}/roomy/advice")

    assert changes
    assert all(f"<b>{change['recommended']}</b>" in page for change in changes)


def test_a_job_with_four_times_its_memory_is_given_less_and_completes(cli, roomy, tmp_path):
    advice = advice_on(cli, "roomy", 3)
    old, new = (advice[which]["executor"] for which in ("current", "recommended"))
    manifest = tmp_path / "roomy.yaml"
    manifest.write_text(f"# Mine.\n{dump_yaml(roomy)}")
    text = cli.out("advise", "roomy", "--write", str(manifest))
    print(text)
    assert new["heapMib"] < old["heapMib"] == 2048
    assert new["podMib"] < old["podMib"]
    assert advice["savedPerRun"]["gibHours"] > 0
    assert "runs the job again" in text
    assert manifest.read_text().startswith("# Mine.\n")

    cli.out("submit", str(manifest), "--wait")

    after = advice_on(cli, "roomy", 4)
    print(cli.out("advise", "roomy"))
    latest = after["runs"][0]
    assert (latest["result"], latest["outOfMemory"], latest["metrics"]["spilledMib"]) == ("Completed", [], 0)
    assert latest["metrics"]["asked"]["executor"] == new
    assert after["changes"] == []
