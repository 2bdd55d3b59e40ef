"""What the commands do with history servers, and with the attempts that logged to one."""

import json
import signal
from contextlib import suppress
from types import SimpleNamespace

import pytest
import urllib3

from sparkwright.live.client import ApiError
from sparkwright.live.doctor.history_servers import check_history_servers
from sparkwright.sandbox.process import LOOPBACK, Process, free_port
from sparkwright_sidecar.api.history import PORT
from sparkwright_sidecar.api.kinds import DEFAULT_KINDS, KINDS
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.views.kinds import view_of
from tests.support.command_line import CommandLine
from tests.support.history import history_server
from tests.support.jobs import Jobs, is_observed, last_attempt
from tests.support.long_running import children_of, is_in, spark_connect
from tests.support.objects import application
from tests.support.schedules import scheduled
from tests.support.spark import spark_environment
from tests.support.waiting import eventually

OWN_SERVER = "https://own.example.com/history/{{$appId}}/"
INGRESS = {"host": "history.example.com"}


@pytest.fixture(scope="module")
def home(cluster):
    return cluster.new_namespace()


@pytest.fixture(scope="module")
def with_history(cluster, home):
    controllers = [kind.controller for kind in KINDS]
    with cluster.operator({"sparkJobNamespaces": [home], "controllers": controllers}) as running:
        yield running


@pytest.fixture
def there(cluster, with_history, home):
    with CommandLine(cluster.kubeconfig, home) as command_line:
        yield command_line


@pytest.fixture
def job(cluster, with_history, home, name):
    return Jobs(cluster, home, name)


@pytest.fixture
def make_server(cluster, client, with_history, home, name):
    """Returns the server and its pod, which has yet to start."""
    made = []

    def make(**spec):
        made.append(client.create(history_server(f"h-{name}", home, **spec)))
        (pod,) = eventually(lambda: list(children_of(client, made[-1], ["Pod"]).values()))
        return cluster.wait_for(made[-1], lambda live: live["status"]["url"]), pod

    yield make
    for server in made:
        with suppress(ApiError):  # The test may have deleted it.
            client.delete(server)


@pytest.fixture
def spark_server(tmp_path):
    """Spark's own history server on loopback, which reads `tmp_path/events`. Gives its port."""
    (tmp_path / "events").mkdir()
    port, env = free_port(), spark_environment("4.0.4")
    options = {"fs.logDirectory": f"file://{tmp_path}/events", "ui.port": port, "fs.update.interval": "1s"}
    env["SPARK_HISTORY_OPTS"] = " ".join(f"-Dspark.history.{key}={value}" for key, value in options.items())
    command = [f"{env['SPARK_HOME']}/bin/spark-class", "org.apache.spark.deploy.history.HistoryServer"]
    process = Process("history server", command, tmp_path / "server.log", env | {"SPARK_LOCAL_IP": LOOPBACK})
    try:
        process.wait_until(lambda: "Bound HistoryServer" in process.log.read_text())
        yield port
    finally:
        process.kill()


def app_id(job):
    return last_attempt(job.get())["sparkApplicationId"]


def write_event_log(folder, identity):
    tables = ("JVM Information", "Spark Properties", "Hadoop Properties", "System Properties", "Classpath Entries")
    moment = {"Timestamp": 1_700_000_000_000}
    events = [
        {"Event": "SparkListenerLogStart", "Spark Version": "4.0.4"},
        {"Event": "SparkListenerEnvironmentUpdate", **{name: {} for name in tables}},
        {"Event": "SparkListenerApplicationStart", "App Name": "etl", "App ID": identity, "User": "me", **moment},
        {"Event": "SparkListenerApplicationEnd", **moment},
    ]
    # Spark finds these events by their exact first bytes.
    (folder / identity).write_text("".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events))


@pytest.mark.slow
def test_ui_forwards_to_the_server_once_it_lists_the_job(client, there, job, make_server, node, spark_server, tmp_path):
    server, pod = make_server()
    node.run(pod)
    node.ports[pod["metadata"]["name"], PORT] = spark_server
    job.completed(historyServer=server["metadata"]["name"])

    ui = there.start("ui", job.name, "--port", "0")
    ui.prints("has only just ended. Waiting for")
    assert ui.stdout == ""
    write_event_log(tmp_path / "events", app_id(job))
    ui.prints(f"/history/{app_id(job)}/\n")
    assert ui.stdout.startswith("http://127.0.0.1:")
    assert "Spark Jobs" in urllib3.request("GET", ui.stdout.strip(), timeout=60).data.decode()
    ui.process.send_signal(signal.SIGINT)
    assert ui.exit_code() == 130

    status = job.get()["status"]
    status["attempts"][-1] |= {"sparkApplicationId": "spark-cleaned", "endTime": "2020-01-01T00:00:00Z"}
    job.write_status(**status)
    result = there.run("ui", job.name, "--port", "0")
    assert (result.exit_code, result.stdout) == (2, "")
    assert f"lists no event log of app/{job.name} (spark-cleaned)" in result.stderr

    itself = there.start("ui", f"history/{server['metadata']['name']}", "--port", "0")
    itself.prints("http://127.0.0.1:")
    listed = urllib3.request("GET", f"{itself.stdout.strip()}/api/v1/applications", timeout=60).json()
    assert [each["name"] for each in listed] == ["etl"]
    node.exit(pod)
    assert itself.exit_code() == 0


def test_each_attempt_has_its_link(cluster, there, job, make_server, kubelet):
    server, pod = make_server(ingress=INGRESS)
    kubelet.run(pod)
    name = cluster.wait_for(server, is_in("Ready"))["metadata"]["name"]
    first = job.completed(historyServer=name)
    earlier = f"http://history.example.com/history/{app_id(job)}/"
    assert there.out("ui", job.name) == f"{earlier}\n"
    assert there.data("why", job.name)["historyUrl"] == earlier
    assert there.out("why", job.name).endswith(f"\nHistory: {earlier}\n")

    job.annotate(rerun="again")
    second = job.run_next(after=first)
    assert f"logs to history/{name}" in there.out("status", job.name)
    assert "historyUrl" not in there.data("why", job.name)
    assert there.out("ui", job.name, "--attempt", "-1") == f"{earlier}\n"
    kubelet.succeed(second)
    job.state("COMPLETED")
    later = f"http://history.example.com/history/{app_id(job)}/"
    assert [there.out("ui", job.name, *flags).strip() for flags in ([], ["--attempt", "1"])] == [later, earlier]
    assert later != earlier
    assert [there.out("status", job.name).count(url) for url in (earlier, later)] == [1, 2]
    for number in ("0", "3", "-3"):
        assert there.error("ui", job.name, "--attempt", number).endswith("lists 2 ended attempts")
    assert there.out("ui", f"history/{name}") == "http://history.example.com\n"
    assert "has no attempts" in there.error("ui", name, "--attempt", "1")


def test_a_pruned_run_is_opened_from_its_schedules_record(cluster, client, there, make_server, home, name):
    server, _ = make_server(ingress=INGRESS)
    template = {"historyServer": server["metadata"]["name"]}
    schedule = client.create(scheduled(name, home, "@yearly", template=template))
    cluster.wait_for(schedule, lambda live: live["status"]["nextRun"])
    there.out("run-now", name)
    run = Jobs(
        cluster, home, cluster.wait_for(schedule, lambda live: live["status"]["lastRunName"])["status"]["lastRunName"]
    )
    cluster.kubelet.succeed(run.run_next())
    cluster.wait_for(schedule, lambda live: live["status"]["recentRuns"][0]["historyUrl"])
    url = f"http://moved.example.com/history/{app_id(run)}/"
    client.delete(run.get())
    cluster.wait_for(client.patch(server, {"spec": {"ingress": {"host": "moved.example.com"}}}), is_observed)
    for target in (name, run.name):
        result = there.run("ui", target)
        assert (result.stdout, "is not ready" in result.stderr) == (f"{url}\n", True)
        assert url in there.out("status", target)
        assert url in there.out("why", target)
    assert "only its last attempt is on record" in there.error("ui", run.name, "--attempt", "1")


def test_a_server_that_is_missing_down_or_gone_is_named(cluster, client, there, job, make_server, kubelet):
    name = f"h-{job.name}"
    job.create(historyServer=name)
    assert name in there.cause(job.name, "HistoryServerMissing")["evidence"][0]

    server, pod = make_server(retentionDays=14)
    kubelet.succeed(job.run_next())
    job.state("COMPLETED")
    assert f"or `sparkwright ui app/{job.name} -n {job.namespace}`" in there.out("why", job.name)
    kubelet.unschedulable(pod, "0/3 nodes are available: 3 Insufficient memory.")
    assert "less memory in spec.template" in there.cause(name, "Unschedulable")["advice"]
    assert f"history/{name} is down: pod {pod['metadata']['name']} is Pending" in there.error("ui", job.name)
    shown = there.out("status", name)
    assert all(word in shown for word in ("spark-events", "14 days", pod["metadata"]["name"], server["status"]["url"]))
    assert f"history/{name}" in there.out("status")

    assert "is gone" not in there.out("status", job.name) + there.out("why", job.name)
    cluster.wait_for(client.patch(server, {"spec": {"ingress": INGRESS}}), is_observed)
    link = f"http://history.example.com/history/{app_id(job)}/"
    assert there.data("why", job.name)["historyUrl"] == link
    assert there.out("status", job.name).count(link) == 2

    client.delete(server)
    gone = f"history/{name} is gone from namespace"
    assert gone in there.error("ui", job.name)
    assert all(gone in there.out(command, job.name) for command in ("status", "why"))


def test_status_shows_the_store_in_use_after_a_refused_edit(cluster, client, there, make_server):
    server, _ = make_server()
    edit = {"claimName": "other-claim", "logDirectory": "s3a://b/e", "retentionDays": 3}
    cluster.wait_for(client.patch(server, {"spec": edit}), is_in("Failed"))
    shown = there.out("status", f"history/{server['metadata']['name']}")
    assert "spark-events" in shown
    assert not any(word in shown for word in ("other-claim", "s3a://b/e", "3 days"))


def test_a_connect_servers_status_names_its_history_server(client, there, home, name):
    connect = client.create(spark_connect(name, home, historyServer="logs"))
    assert "history/logs" in there.out("status", f"connect/{name}")
    client.delete(connect)


def test_a_job_with_no_server_says_so_or_gets_the_users_own_link(cluster, there, job, start_operator, name):
    job.completed()
    assert "logged to no history server; set historyServer" in there.error("ui", name)
    assert "History" not in there.out("status", name) + there.out("why", name)

    own = Jobs(cluster, start_operator({"historyUrlFormat": OWN_SERVER}).job_namespaces[0], name)
    own.completed()
    assert there.out("ui", name, "-n", own.namespace) == f"https://own.example.com/history/{app_id(own)}/\n"


@pytest.mark.slow
def test_doctor_tells_of_a_server_that_is_down_and_of_a_default_that_is_missing(
    cluster, client, kubelet, cli, start_operator
):
    operator = start_operator({"controllers": ["application", "history"], "jobDefaults": {"historyServer": "logs"}})

    def checks(subject):
        found = json.loads(cli.run("doctor", "-n", operator.namespace, "-o", "json").stdout)["checks"]
        return [(each["level"], each["message"]) for each in found if each["subject"] == subject]

    (namespace,) = operator.job_namespaces
    assert checks("history") == [
        ("error", f"jobs wait for a default history server that does not exist: {namespace}/logs")
    ]
    server = cluster.wait_for(client.create(history_server("logs", namespace)), is_in("Provisioning"))
    assert checks("history") == [("warning", f"history/logs in {namespace} is Provisioning, so it shows no job")]
    kubelet.run(eventually(lambda: list(children_of(client, server, ["Pod"]).values()))[0])
    cluster.wait_for(server, is_in("Ready"))
    assert checks("history") == [("ok", f"ready: {namespace}/logs")]
    assert checks("crds") == [("ok", "SparkApplication is current"), ("ok", "SparkHistoryServer is current")]
    cluster.wait_for(client.patch(server, {"spec": {"logDirectory": "s3a://b/e"}}), is_in("Failed"))
    assert checks("history")[0][1].endswith(", so it keeps its earlier spec")
    client.delete(server)


def test_doctor_finds_the_jobs_that_wait_where_all_namespaces_are_watched(client, job):
    def checks(jobs, default=""):
        settings = Settings.model_validate({"jobDefaults": {"historyServer": default}})
        install = SimpleNamespace(title="it", kinds=KINDS, selector="", options=SimpleNamespace(settings=settings))
        found = check_history_servers(client, install, None, list(map(view_of, jobs)))
        return [(each.level, each.message.rpartition(": ")[2]) for each in found if " wait " in each.message]

    def stored(**spec):
        return client.create(application("etl", job.namespace, **spec), query={"dryRun": "All"})

    assert checks([stored()], "logs") == [("error", f"{job.namespace}/logs")]
    assert checks([stored(historyServer="")], "logs") == checks([stored()]) == []
    job.create(historyServer="misspelt")
    eventually(lambda: view_of(job.get()).waiting)
    assert checks([job.get()], "logs") == [("warning", f"{job.namespace}/{job.name}")]


def test_plan_foresees_whether_an_edit_replaces_the_servers_pod(cluster, client, there, make_server, home, tmp_path):
    server, _ = make_server()

    def template_of_pods():
        return client.get("Deployment", server["metadata"]["name"], home)["spec"]["template"]

    edited = {}
    for spec, effects in [({}, []), ({"ingress": INGRESS}, ["in-place"]), ({"retentionDays": 3}, ["roll"])]:
        edited |= spec
        (tmp_path / "server.yaml").write_text(json.dumps(history_server(server["metadata"]["name"], home, **edited)))
        changes = there.data("plan", "--live", str(tmp_path / "server.yaml"))["changes"]
        assert [change["effect"] for change in changes] == effects
        before = template_of_pods()
        cluster.wait_for(client.patch(server, {"spec": spec}), is_observed)
        assert (template_of_pods() != before) == (effects == ["roll"])


def test_a_user_who_may_not_read_history_servers_hears_of_them_only_by_asking(
    cli_with_permissions, jobs, name, tmp_path
):
    jobs.completed()
    user = cli_with_permissions(**{kind.plural: ["get", "list"] for kind in DEFAULT_KINDS})
    eventually(lambda: user.run("status", name).exit_code == 0)
    for command in (["status"], ["why"], ["why", "-A"], ["why", name], ["why", "no-such-thing"]):
        assert "sparkhistoryservers" not in user.run(*command).output
    assert user.run("status").stderr == ""
    assert 'cannot get resource "sparkhistoryservers"' in user.error("status", "history/logs")
    (tmp_path / "server.yaml").write_text(json.dumps(history_server("logs", jobs.namespace)))
    assert "You may not list sparkhistoryservers" in user.out("plan", "--live", str(tmp_path / "server.yaml"))
