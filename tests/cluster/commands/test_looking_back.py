"""`status`, `why`, `usage` and `logs` on what has happened."""

import csv
import io
import re
from datetime import UTC, datetime, timedelta

import pytest

from sparkwright.live.client import Client
from sparkwright_sidecar.api.base import format_time
from tests.cluster.schedule.schedules import Schedules
from tests.support.command_line import CommandLine
from tests.support.records import ago, attempt, condition, entry, job, run_of, schedule, store
from tests.support.users import RBAC, User
from tests.support.waiting import eventually

LINK = "https://logs.example.com/?q=1"
PRUNED = entry(3, "ExecutorOOMKilled", logUrl=f"{LINK}\x1b]8;;\x07\n", exception="Py4JJavaError")
KEPT, UNLINKED = entry(5), entry(7, "Evicted")


@pytest.fixture(scope="module")
def past(cluster):
    """A namespace with a past and no operator."""
    namespace = cluster.new_namespace("past")
    store(
        cluster.client,
        namespace,
        job("broken", "FAILED", attempt(3, 2, "OOMKilled", logUrl=LINK, logTail="the end")),
        job("ancient", "FAILED", attempt(50, 49, "OOMKilled")),
        job("done", "COMPLETED", attempt(2, 1, logUrl=LINK), metadata={"labels": {"team": "ads"}}),
        job("slow", "RUNNING", conditions=[condition("Late", "Overdue")]),
        schedule(PRUNED, KEPT, UNLINKED, labels={"team": "ml"}),
        run_of(KEPT, attempt(5, 4)),
    )
    return namespace


@pytest.fixture
def cli(cluster, past):
    with CommandLine(cluster.kubeconfig, past) as command_line:
        yield command_line


def names(digest):
    return {group["reason"]: [item["name"] for item in group["items"]] for group in digest["causes"]}


def test_status_selects_by_state_and_time(cli):
    def listed(*flags):
        return {obj["metadata"]["name"] for obj in cli.data("status", *flags)["items"]}

    assert listed("--state", "Failed") == {"broken", "ancient", "etl"}
    assert listed("--state", "FAILED, late", "--since", "12h") == {"broken", "slow", "etl"}
    assert listed("--state", "running", "--state", "completed") == {"slow", "done", KEPT["name"]}
    assert listed("--since", ago(1.5)) == {"slow", "done"}
    failed = cli.run("status", "--state", "failed", "--since", "4h")
    assert re.search(r"app/broken +FAILED .* OOMKilled\nschedule/etl .* ExecutorOOMKilled +FAILED\n", failed.stdout)
    assert "1 pruned run that failed" in failed.stderr
    assert "none matches" in cli.run("status", "--state", "ready").stderr


def test_a_watch_prints_what_comes_to_match_and_what_ceases_to(cluster, client):
    namespace = cluster.new_namespace()
    store(client, namespace, job("first", "RUNNING"))
    with CommandLine(cluster.kubeconfig, namespace) as cli:
        table = cli.start("status", "-w", "--state", "running")
        table.prints("app/first")
        done = {"status": {"applicationState": {"state": "COMPLETED"}}}
        client.patch(job("first", "", namespace=namespace), done, subresource="status")
        store(client, namespace, job("never", "FAILED"), job("second", "RUNNING"))
        table.prints("app/second")
        rows = [line.split()[:2] for line in table.stdout.splitlines()[1:]]
    assert rows == [["app/first", "RUNNING"], ["app/first", "COMPLETED"], ["app/second", "RUNNING"]]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("status --state failed,faild", 'did you mean "failed"? The states are completed, failed,'),
        ("status --state=", "'' is no state"),
        ("status done --state failed", "give a NAME or --state, not both"),
        ("status done --since 1h", "give a NAME or --since, not both"),
        ("why done --since 1h", "give a NAME or --since, not both"),
        ("why --since yesterday", "write it as 90m"),
        ("usage --by team=ads", "is no label's key"),
        *((f"usage --gib-price={price}", "--gib-price: ") for price in ("-1", "nan", "inf", "1e400", "0,05", "")),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, words):
    assert words in cli.error(*arguments.split())


def test_why_with_no_name_makes_one_list_of_each_kind(cli, monkeypatch):
    paths, request = [], Client.request

    def noted(self, method, path, *arguments, **options):
        paths.append(path)
        return request(self, method, path, *arguments, **options)

    monkeypatch.setattr(Client, "request", noted)
    assert names(cli.data("why")) == {
        "Evicted": [UNLINKED["name"]],
        "ExecutorOOMKilled": [PRUNED["name"]],
        "OOMKilled": ["broken"],
        "Late": ["slow"],
    }
    assert len([path for path in paths if "/namespaces/" in path]) == 5
    assert names(cli.data("why", "--since", "3d"))["OOMKilled"] == ["broken", "ancient"]


def test_a_pruned_run_answers_from_the_record(cli, past):
    name = PRUNED["name"]
    assert list(cli.causes(name)) == list(cli.causes("etl")) == ["ExecutorOOMKilled"]
    assert cli.data("why", f"app/{name}")["logUrl"] == PRUNED["logUrl"]
    assert cli.data("status", name) == PRUNED | {"namespace": past, "schedule": "etl", "pruned": True}
    assert re.search(r"Cause: +ExecutorOOMKilled: Py4JJavaError", cli.out("status", name))
    assert "has been deleted, and its log with it" in cli.error("logs", UNLINKED["name"])
    assert "no schedule named" in cli.error("why", f"schedule/{name}")


@pytest.mark.parametrize("command", ["status", "why", "logs"])
@pytest.mark.parametrize(
    "name", ["broken", "done", "etl", PRUNED["name"]], ids=["failed", "done", "schedule", "pruned"]
)
def test_the_link_is_printed_as_text_once_the_pod_is_gone(cli, command, name):
    result = cli.run(command, name)
    assert (result.exit_code, result.output.count(LINK) > 0) == (0, True)
    assert result.output.replace("\n", "").isprintable()


def test_logs_prints_the_kept_lines_or_else_the_link(cli):
    assert cli.out("logs", "broken") == "the end\n"
    assert cli.out("logs", "done") == cli.out("logs", "done", "-e", "1") == f"{LINK}\n"


def test_usage_in_every_format(cli):
    flags = "usage", "--since", "12h", "--by", "team", "--core-price", "0.5"
    expected = [("", 2, 1), ("ml", 2, 1), ("ads", 1, 0.5)]
    assert [(row["label"], row["coreHours"], row["cost"]) for row in cli.data(*flags)["rows"]] == expected
    rows = csv.DictReader(io.StringIO(cli.out(*flags, "-o", "csv")), quoting=csv.QUOTE_NONNUMERIC)
    assert [(row["label"], row["coreHours"], row["cost"]) for row in rows] == expected
    assert re.match(r"TEAM +CORE-HOURS +GIB-HOURS +GPU-HOURS +COST\n<none> +2.00 +8.00 +0 +1.00\n", cli.out(*flags))
    assert 'has the label teams; did you mean "team"?' in cli.out("usage", "--by", "teams")


def test_what_a_user_may_not_list_is_said_and_does_not_stop_the_rest(cluster, client, past, name, tmp_path):
    def role(suffix, resource):
        rules = [{"apiGroups": ["", "sparkoperator.k8s.io"], "resources": [resource], "verbs": ["list"]}]
        metadata = {"name": f"{name}-{suffix}"}
        return client.create({"apiVersion": f"{RBAC}/v1", "kind": "ClusterRole", "metadata": metadata, "rules": rules})

    user = User(cluster, tmp_path, role("schedules", "scheduledsparkapplications"), past)
    for flags in ([], ["-A"]):
        digest = user.cli.data("why", *flags)
        assert set(names(digest)) == {"Evicted", "ExecutorOOMKilled"}
        assert digest["notes"][0] == f"You may not list sparkapplications, sparkclusters, sparkconnects in {past}."
    assert f"so only {past} was tried" in user.cli.out("usage", "-A")
    assert "missing permission" in user.cli.error("why", "-A", "-n", "default")

    user.bind(role("namespaces", "namespaces"), None)
    report = user.cli.data("usage", "-A", "-n", "default")
    assert [(row["namespace"], row["coreHours"]) for row in report["rows"]] == [(past, 3)]
    assert report["notes"][0].startswith("You may not list sparkapplications, scheduledsparkapplications in ")


def test_runs_that_the_operator_has_pruned(cluster, start_operator, name):
    operator = start_operator({"logUrlFormat": "https://logs.example.com/{{$appName}}"}, lease=False)
    (namespace,) = operator.job_namespaces
    schedules, cli = Schedules(cluster, namespace), CommandLine(cluster.kubeconfig, namespace)
    limits = {"successfulRunHistoryLimit": 0, "failedRunHistoryLimit": 0, "catchUpLimit": 2}
    etl = schedules.seen(name, template={"driver": {"cores": 2, "serviceAccount": "spark-operator-spark"}}, **limits)
    ticks = schedules.miss(etl, 2)
    good, bad = (schedules.run_of(etl, tick) for tick in ticks)

    def end(run, how):
        """After its driver has held two cores for an hour."""
        start = {"status": {"startTime": format_time(datetime.now(UTC) - timedelta(hours=1))}}
        how(cluster.client.patch(cluster.wait_for_driver(run), start, subresource="status"))
        cluster.wait_until_gone(run)

    end(good, cluster.kubelet.succeed)
    end(bad, cluster.kubelet.oom_kill)
    failed = bad["metadata"]["name"]
    assert names(cli.data("why", "--since", "12h")) == {"OOMKilled": [failed]}
    assert list(cli.causes(name)) == list(cli.causes(failed)) == ["OOMKilled"]
    assert re.search(rf"schedule/{name} .* OOMKilled +FAILED\n", cli.out("status", "--state", "failed"))
    assert cli.out("logs", name) == f"https://logs.example.com/{failed}\n"

    cli.out("run-now", name, "--for", format_time(ticks[1]))
    end(schedules.run_of(etl, ticks[1]), cluster.kubelet.succeed)
    eventually(lambda: cli.data("why")["causes"][0]["items"][0]["repair"].startswith("repaired by app/"))
    assert list(cli.causes(name)) == ["Fine"]
    (row,) = cli.data("usage", "--by", "schedule")["rows"]
    assert (row["schedule"], row["coreHours"]) == (name, pytest.approx(3 * 2, abs=0.2))
