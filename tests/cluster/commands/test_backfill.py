"""backfill, run-now --for, and the rerun of a schedule's run."""

import json
import os
import pty
import select
import signal
import subprocess
import sys

import pytest

from sparkwright.documents.writing import dump_yaml
from sparkwright.live import backfills
from sparkwright_sidecar.api.labels import BACKFILL_REQUEST, SCHEDULED_TIME
from tests.cluster.schedule.schedules import Schedules
from tests.support.command_line import CommandLine
from tests.support.objects import state_of
from tests.support.schedules import scheduled, utc
from tests.support.users import User, user_role
from tests.support.waiting import eventually

# Few ticks of its own, so that none comes while a test runs.
EARLY_MARCH = "0 7 1-5 3 *"


@pytest.fixture
def schedules(cluster, operator, releases, namespace):
    made = Schedules(cluster, namespace)
    yield made
    made.delete_all()


def seen(schedules, name, **spec):
    return schedules.seen(name, EARLY_MARCH, timeZone="Europe/Berlin", **spec)


def days(first, last):
    return "--from", f"2025-03-0{first}", "--to", f"2025-03-0{last}"


def tick(day):
    return utc(f"2025-03-0{day}T06:00")


def requests_on(cluster, schedule):
    return [key for key in cluster.refresh(schedule)["metadata"].get("annotations", ()) if BACKFILL_REQUEST in key]


def finish(schedules, schedule, day, *, succeed=True):
    schedules.finish(run := schedules.run_of(schedule, tick(day)), succeed=succeed)
    return run


def at_rest(cluster, schedule):
    return cluster.wait_for(schedule, lambda live: not live["status"].get("activeRunNames"))


def test_a_backfill_is_joined_waited_for_and_repaired(cluster, cli, schedules, namespace, name):
    schedule = seen(schedules, name, failedRunHistoryLimit=0)
    waiting = cli.start("backfill", name, *days(1, 3), "--wait")
    waiting.prints("0/3: 1 running, 2 to start")
    (first,) = requests_on(cluster, schedule)
    assert "is running: 1 running, 2 to start" in cli.out("backfill", name, *days(1, 3))
    assert "is now 3" in cli.run("backfill", name, *days(1, 3), "--parallel", "3").stderr
    assert requests_on(cluster, schedule) == [first]
    finish(schedules, schedule, 3)
    failed = finish(schedules, schedule, 2, succeed=False)
    finish(schedules, schedule, 1)

    assert waiting.exit_code() == 1
    assert waiting.stdout.endswith("failed: 2 succeeded, 1 failed\n")
    *_, failure, _, repair = waiting.stderr.splitlines()
    assert failure.split()[::2] == ["2025-03-02T07:00:00+01:00", f"app/{failed['metadata']['name']}"]
    assert repair.split() == ["sparkwright", "backfill", name, "-n", namespace, *days(1, 3), "--only", "failed"]
    cluster.wait_until_gone(failed)
    advice = f"`sparkwright run-now {name} -n {namespace} --for 2025-03-02T07:00:00+01:00`"
    assert cli.error("rerun", failed["metadata"]["name"]).endswith(advice)

    (entry,) = cli.data(*repair.split()[1:])["backfills"]
    assert requests_on(cluster, schedule) == [BACKFILL_REQUEST + entry["name"]]
    finish(schedules, schedule, 2)
    assert cli.out("backfill", name, "--wait").endswith("completed: 1 succeeded\n")
    assert "no tick of these dates is failed" in cli.out(*repair.split()[1:])
    assert len(schedules.started(schedule)) == 4


def test_a_dry_run_and_a_refusal_write_nothing(cluster, cli, schedules, name):
    schedule = seen(schedules, name)
    cli.out("run-now", name, "--for", "2025-03-01")
    finish(schedules, schedule, 1)
    cli.out("run-now", name, "--for", "2025-03-02T07:00")
    live = schedules.run_of(schedule, tick(2))["metadata"]["name"]
    schedules.edit(schedule, concurrencyPolicy="Forbid")
    cluster.wait_for(schedule, lambda each: each["status"]["activeRunNames"] == [live])
    before = cluster.refresh(schedule)["metadata"]["annotations"]

    result = cli.run("backfill", name, *days(1, 3), "--dry-run", "--parallel", "2")
    assert [line.split(None, 2) for line in result.stdout.replace("no run", "none").splitlines()[1:4]] == [
        ["2025-03-01T07:00:00+01:00", "COMPLETED", "run"],
        ["2025-03-02T07:00:00+01:00", "ACTIVE", f"skip: {live} is live"],
        ["2025-03-03T07:00:00+01:00", "none", "run"],
    ]
    assert "--parallel has no effect under concurrencyPolicy Forbid" in result.stderr
    far = cli.run("backfill", name, "--from", "2025-03-01", "--to", "2100-01-01", "--dry-run", "--only", "missing")
    assert "skip: not missing" in far.stdout
    assert "still to come" in far.stderr
    assert "--to: 2025-03-01 is before" in cli.error("backfill", name, *days(3, 1))
    assert "the one before 2025-03-02T07:00:00+01:00" in cli.error("run-now", name, "--for", "2025-03-02T07:05")
    assert "no tick from 2025-04-01" in cli.error("run-now", name, "--for", "2025-04-01")
    assert f"app/{live} is a live run of that tick" in cli.out("run-now", name, "--for", "2025-03-02T06:00Z")
    assert cluster.refresh(schedule)["metadata"]["annotations"] == before

    schedules.edit(schedule, schedule="61 * * * *")
    assert "is invalid, so it starts no run" in cli.error("backfill", name, *days(1, 3))
    schedules.edit(schedule, schedule="0 7 * * *", template={"restartPolicy": {"type": "Always"}})
    assert "error: a run with restartPolicy Always" in cli.error("backfill", name, *days(1, 3))


def test_an_editor_cancels_one_backfill_or_all(cluster, operator, schedules, namespace, name, tmp_path):
    cli = User(cluster, tmp_path, user_role(operator, "editor", namespace), namespace).cli
    schedule = seen(schedules, name, backfills=[{"from": "2025-03-04", "to": "2025-03-05"}])
    assert "started, with 3 ticks" in cli.out("backfill", name, *days(1, 3))
    runs = [schedules.run_of(schedule, tick(day)) for day in (1, 4)]
    assert cli.data("backfill", name, *days(1, 3), "--dry-run")["ticks"][0]["record"] == "ACTIVE"

    assert "there is 2025-03-04 to 2025-03-05" in cli.error("backfill", name, *days(1, 2), "--cancel")
    assert "would cancel" in cli.out("backfill", name, "--cancel", "--dry-run")
    assert cli.out("backfill", name, *days(1, 3), "--cancel").endswith("2 cancelled, 1 running; its live runs go on\n")
    assert [len(each.get("pendingTicks", ())) for each in cluster.refresh(schedule)["status"]["backfills"]] == [1, 0]
    assert "backfill 2025-03-04-to-2025-03-05 cancelled" in cli.out("backfill", name, "--cancel")
    assert cli.run("backfill", name, "--cancel", "--wait", "--timeout", "1s").exit_code == 3
    for run in runs:
        schedules.finish(run)
    at_rest(cluster, schedule)
    assert cli.run("backfill", name, "--wait").exit_code == 3
    assert "no backfill is running" in cli.out("backfill", name, "--cancel")
    assert len(schedules.started(schedule)) == 2


@pytest.mark.slow
def test_a_request_that_no_operator_takes_is_withdrawn(cluster, cli, start_operator, name, monkeypatch):
    operator = start_operator(lease=False)
    schedules = Schedules(cluster, *operator.job_namespaces)
    schedule, target = seen(schedules, name), (name, "-n", schedules.namespace)
    operator.kill()
    monkeypatch.setattr(backfills, "SILENCE_SECONDS", 0)
    assert "so it is withdrawn" in cli.error("backfill", *target, *days(1, 3))
    assert requests_on(cluster, schedule) == []
    cluster.client.patch(schedule, {"spec": {"timeZone": "UTC"}})
    assert "has acted on the current spec" in cli.error("run-now", *target, "--for", "2025-03-01")


@pytest.mark.slow
def test_on_a_terminal_there_is_a_bar_and_ctrl_c_leaves_the_backfill(cluster, cli, schedules, namespace, name):
    schedule, (terminal, its_end), drawn = seen(schedules, name), pty.openpty(), bytearray()

    def shows(text):
        drawn.extend(os.read(terminal, 4096) if select.select([terminal], [], [], 0)[0] else b"")
        return text in drawn.decode()

    command = [sys.executable, "-m", "sparkwright", "backfill", name, "-n", namespace, *days(1, 2), "--wait"]
    with subprocess.Popen(command, env=os.environ | cli.env | {"TERM": "xterm"}, stderr=its_end) as process:
        try:
            finish(schedules, schedule, 1)
            eventually(lambda: shows("[##########----------]  1/2  1 succeeded, 1 running"))
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    eventually(lambda: shows(f"The backfill of schedule/{name} goes on"))
    assert cluster.refresh(schedule)["status"]["backfills"][0]["state"] == "Running"
    os.close(terminal)
    os.close(its_end)


@pytest.mark.slow
def test_waiting_survives_a_lost_connection_and_an_expired_watch(cluster, schedules, namespace, name, tmp_path):
    schedule, kubeconfig = seen(schedules, name, backfills=[{"from": "2025-03-01", "to": "2025-03-02"}]), tmp_path / "k"
    with cluster.proxy() as proxy, CommandLine(kubeconfig, namespace) as cli:
        kubeconfig.write_text(cluster.kubeconfig.read_text().replace(cluster.client.server, proxy.url))
        command = cli.start("backfill", name, "--wait")
        command.prints("0/2")
        eventually(proxy.cut_watches)
        finish(schedules, schedule, 1)
        command.prints("1/2")
        with proxy.hold_watches():
            finish(schedules, schedule, 2)
            at_rest(cluster, schedule)
            eventually(proxy.expire_watches)
        assert command.exit_code() == 0


@pytest.mark.slow
def test_each_run_now_waits_for_its_own_run(cluster, cli, schedules, name):
    schedule = seen(schedules, name, concurrencyPolicy="Forbid", failedRunHistoryLimit=0)
    for_a_tick = cli.start("run-now", name, "--for", "2025-03-01", "--wait")
    run = schedules.run_of(schedule, tick(1))
    extra = cli.start("run-now", name, "--wait")
    extra.prints(f"waits for {run['metadata']['name']}")
    schedules.finish(run, succeed=False)
    assert for_a_tick.exit_code() == 1
    assert f"app/{run['metadata']['name']} failed" in for_a_tick.stdout
    extra.prints("started")
    schedules.finish(schedules.runs(schedule)[-1])
    assert extra.exit_code() == 0


def test_a_rerun_gets_the_current_template_and_waits_its_turn(cluster, client, cli, schedules, name):
    template = {"image": "example.com/old", "arguments": ["wrong"]}
    schedule = seen(schedules, name, concurrencyPolicy="Forbid", template=template)
    cli.out("backfill", name, *days(1, 2))
    run = finish(schedules, schedule, 1, succeed=False)
    other = schedules.run_of(schedule, tick(2))
    schedules.edit(schedule, template={"image": "example.com/new", "arguments": None})

    result = cli.run("rerun", run["metadata"]["name"])
    assert "which changes spec.arguments, spec.image." in result.stderr
    assert f"It waits for {other['metadata']['name']} to end" in result.stderr
    kept = {key: value for key, value in run["spec"].items() if key != "arguments"}
    assert cluster.refresh(run)["spec"] == kept | {"image": "example.com/new"}
    schedules.finish(other)
    again = cluster.wait_for(run, lambda live: state_of(live) == "SUBMITTED")
    assert again["status"]["run"]["number"] == 2
    assert cli.run("rerun", run["metadata"]["name"]).stderr == ""


@pytest.mark.slow
def test_a_live_run_of_the_tick_holds_up_a_rerun_and_a_backfill_skips_it(cluster, cli, schedules, name):
    schedule = seen(schedules, name)
    cli.out("run-now", name, "--for", "2025-03-01")
    first = finish(schedules, schedule, 1, succeed=False)
    at_rest(cluster, schedule)
    cli.out("run-now", name, "--for", "2025-03-01")
    cluster.wait_for(schedule, lambda live: live["status"]["activeRunNames"])
    assert "a live run of the same tick" in cli.run("rerun", first["metadata"]["name"]).stderr
    waiting = cli.start("backfill", name, *days(1, 2), "--wait")
    waiting.prints("It skips 1 tick with a live run")
    cluster.client.delete(schedule)
    assert waiting.exit_code() == 3
    assert "went with its schedule" in waiting.stdout


def test_a_rerun_says_when_it_keeps_the_spec(cluster, client, cli, schedules, name):
    schedule = seen(schedules, name)
    cli.out("run-now", name, "--for", "2025-03-01")
    run = schedules.run_of(schedule, tick(1))
    cluster.wait_for_driver(run)
    rerun = "rerun", run["metadata"]["name"], "-o", "json"

    def keeps_its_spec(*flags):
        result = cli.run(*rerun, *flags)
        assert (result.exit_code, cluster.refresh(run)["spec"]) == (0, run["spec"])
        return result.stderr

    schedules.edit(schedule, template={"image": "example.com/new"})
    assert "template" not in keeps_its_spec("--keep-spec")
    schedules.edit(schedule, schedule="61 * * * *")
    assert "is invalid, so it runs again with the spec that it has" in keeps_its_spec()

    schedules.edit(schedule, schedule=EARLY_MARCH)
    client.patch(run, {"metadata": {"annotations": {SCHEDULED_TIME: None}}})  # As Kubeflow's operator makes them.
    assert "get the time of its creation" in cli.run(*rerun).stderr
    run = cluster.refresh(run)
    assert run["spec"]["driver"]["env"][0]["value"] == run["metadata"]["creationTimestamp"]

    client.delete(schedule, propagation="Orphan")
    cluster.wait_until_gone(schedule)
    assert "is gone, so it runs again" in keeps_its_spec()
    client.delete(run)


def test_a_plan_against_the_cluster_knows_which_names_have_run(cluster, cli, schedules, namespace, name):
    first = {"name": "first", "from": "2025-03-01", "to": "2025-03-03"}
    schedule = seen(schedules, name, backfills=[first])
    schedules.run_of(schedule, tick(1))

    def plan(*entries):
        manifest = scheduled(name, namespace, EARLY_MARCH, timeZone="Europe/Berlin", backfills=list(entries))
        result = cli.run("plan", "--live", "-", "-o", "json", stdin=dump_yaml(manifest))
        (change,) = (each for each in json.loads(result.stdout)["changes"] if each["name"] == name)
        return change["effect"], *change["notes"]

    assert plan(first, first | {"name": "rest", "only": "missing"}) == (
        "rerun",
        "Backfill rest starts 2 runs, 1 at a time",
    )
    assert plan(first | {"cancel": True}) == (
        "in-place",
        "Backfill first is cancelled with 2 ticks yet to start; its live runs go on",
    )
    schedules.edit(schedule, backfills=[])
    assert "starts nothing new, since a name runs once" in plan(first)[1]
