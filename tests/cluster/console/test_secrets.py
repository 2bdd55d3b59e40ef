"""A message may quote the value that it refuses."""

from tests.support.console import Reader, form_of
from tests.support.jobs import Jobs
from tests.support.long_running import spark_cluster
from tests.support.objects import application
from tests.support.schedules import scheduled

CONF = {"sparkConf": {"spark.driver.memory": "token=hunter3hunter3"}}


def test_no_page_quotes_what_a_spec_hides(cluster, client, console, namespace, name):
    for obj in (
        application(name, namespace, **CONF),
        scheduled(name, namespace, "@daily", template=CONF),
        spark_cluster(name, namespace, sparkVersion="token=hunter3hunter3"),
    ):
        cluster.wait_for(client.create(obj), lambda live: "hunter3" in str(live["status"]))
    reader = Reader(console)
    of_one = (f"/{section}/{namespace}/{name}" for section in ("jobs", "schedules", "servers/cluster"))

    for path in (*of_one, "/", "/causes?reason=InvalidSpec", f"/jobs?q={name}", "/schedules", "/servers"):
        assert "hunter3" not in reader.text(path), path
    assert "(hidden)" in reader.text("/causes?reason=InvalidSpec")
    assert name not in reader.text("/jobs?q=hunter3")
    assert "hunter3" not in reader.get(f"/schedules/{namespace}/{name}/backfill?from=2026-01-01&to=2026-01-01").text


def test_a_secret_across_the_cut_of_a_long_line_is_hidden_whole(console, jobs, node):
    jobs.create(arguments=["--password", "hunter2hunter2"])
    node.write(node.run(jobs.driver()), "x" * 3990 + "hunter2hunter2")
    jobs.state("RUNNING")

    page = Reader(console).text(f"/jobs/{jobs.namespace}/{jobs.name}")

    assert "xxx(hidden)" in page
    assert "hunter" not in page


def test_a_rerun_quotes_no_secret_of_an_invalid_schedule(cluster, client, console, namespace, name):
    schedule = client.create(scheduled(name, namespace, "@yearly", runNowToken="0"))
    cluster.wait_for(schedule, lambda live: live["status"]["observedGeneration"])
    client.patch(schedule, {"spec": {"runNowToken": "1"}})
    started = cluster.wait_for(schedule, lambda live: live["status"]["lastRunName"])
    run = Jobs(cluster, namespace, started["status"]["lastRunName"])
    cluster.kubelet.succeed(run.run_next())
    run.state("COMPLETED")
    client.patch(schedule, {"spec": {"template": CONF}})
    cluster.wait_for(schedule, lambda live: "hunter3" in str(live["status"]))
    reader, path = Reader(console), f"/actions/app/{namespace}/{run.name}/rerun"

    pages = reader.text(path), reader.post(path, form_of(reader, path)).text

    assert all("(hidden)" in page and "hunter3" not in page for page in pages)
