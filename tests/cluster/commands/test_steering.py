"""rerun, run-now, suspend, resume, logs and ui."""

import signal

from tests.support.jobs import Jobs
from tests.support.objects import state_of
from tests.support.schedules import scheduled
from tests.support.waiting import eventually


def seen_schedule(cluster, name, namespace, **spec):
    schedule = cluster.client.create(scheduled(name, namespace, "@yearly", **spec))
    return cluster.wait_for(schedule, lambda live: live["status"]["nextRun"])


def test_rerun_leaves_the_spec_alone_and_logs_follow_the_new_run(cli, jobs, node, name):
    jobs.create()
    first = node.run(jobs.driver())
    node.write(first, "old", "run")
    node.exit(first)
    before = jobs.state("COMPLETED")
    assert cli.out("logs", name) == cli.out("logs", name, "-f") == "old\nrun\n"
    assert cli.out("logs", name, "--tail", "1") == "run\n"

    assert cli.out("rerun", name) == f"app/{name}: run 2 requested\n"
    following = cli.start("logs", name, "-f")
    second = node.run(jobs.driver(after=first))
    node.write(second, "new run")
    following.prints("new run")
    node.exit(second)
    assert (following.exit_code(), following.stdout) == (0, "new run\n")
    assert jobs.get()["metadata"]["generation"] == before["metadata"]["generation"]
    assert len(jobs.releases()) == 2


def test_an_interrupted_wait_leaves_the_job_alone(cli, jobs, name):
    first = jobs.completed()
    command = cli.start("rerun", name, "--wait")
    jobs.run_next(after=first)
    command.prints("RUNNING")
    command.process.send_signal(signal.SIGINT)
    assert command.exit_code() == 130
    assert state_of(jobs.get()) == "RUNNING"


def test_logs_of_an_executor_and_of_what_has_none(cli, jobs, node, name):
    jobs.named("idle").create(suspend=True)
    jobs.named("idle").state("SUSPENDED")
    assert "has no driver pod: it is SUSPENDED" in cli.error("logs", f"{name}-idle")
    node.write(node.run(jobs.kubelet.add_executor(jobs.running(), 4)), "from the executor")
    assert cli.out("logs", name, "--executor", "4") == "from the executor\n"
    assert cli.error("logs", name, "--executor", "5").endswith("has no executor 5; it has 4")
    assert cli.error("logs", name, "-c", "proxy").endswith("has no container proxy; it has spark-kubernetes-driver")


def test_run_now_waits_its_turn_and_then_for_its_own_run(cluster, client, kubelet, cli, namespace, name):
    schedule = seen_schedule(cluster, name, namespace, concurrencyPolicy="Forbid", failedRunHistoryLimit=0)

    def next_driver(after=None):
        live = cluster.wait_for(schedule, lambda each: each["status"]["lastRunName"] != after)
        run = live["status"]["lastRunName"]
        return run, Jobs(cluster, namespace, run).driver()

    assert "has not started a run yet" in cli.error("logs", name)
    assert cli.out("run-now", name) == f"schedule/{name}: extra run requested\n"
    first_run, first = next_driver()
    command = cli.start("run-now", name, "--wait")
    command.prints(first_run)
    kubelet.succeed(first)
    second_run, second = next_driver(after=first_run)
    kubelet.fail(second)
    assert command.exit_code() == 1
    assert f"app/{second_run} failed" in command.stdout


def test_run_now_refuses_an_invalid_schedule(cluster, client, cli, namespace, name):
    cluster.wait_for(client.create(scheduled(name, namespace, "61 * * * *")), lambda live: live["status"]["reason"])
    assert "is invalid, so it starts no run: spec.schedule" in cli.error("run-now", name)


def test_suspend_and_resume_an_application(cli, jobs, name):
    first = jobs.running()
    spec = jobs.get()["spec"]
    assert cli.out("suspend", name) == f"app/{name} suspended\n"
    jobs.let_go(first)
    jobs.state("SUSPENDED")
    assert cli.out("suspend", name) == f"app/{name} is already suspended\n"
    assert list(cli.causes(name)) == ["Suspended"]
    assert cli.data("resume", name)["spec"] == spec
    jobs.kubelet.succeed(jobs.run_next(after=first))
    jobs.state("COMPLETED")
    assert "nothing to suspend" in cli.error("suspend", name)
    assert "takes app/NAME or schedule/NAME or cluster/NAME or connect/NAME" in cli.error("suspend", f"history/{name}")


def test_suspend_and_resume_a_schedule_that_git_manages(cluster, cli, namespace, name):
    schedule = seen_schedule(cluster, name, namespace, metadata={"labels": {"app.kubernetes.io/managed-by": "Helm"}})
    assert "a sync may undo this" in cli.run("suspend", name).stderr
    cluster.wait_for(schedule, lambda live: "nextRun" not in live["status"])
    assert "Suspended" in cli.out("status", name)
    cli.out("resume", name)
    cluster.wait_for(schedule, lambda live: live["status"]["nextRun"])


def test_ui_gives_the_ingress_or_says_why_there_is_no_way_in(
    cluster, start_operator, cli, cli_with_permissions, jobs, name
):
    jobs.create()
    jobs.state("SUBMITTED")
    assert cli.error("ui", name).endswith(f"has a UI only while it runs, and pod {name}-driver is Pending")
    jobs.run_next()
    user = cli_with_permissions(sparkapplications=["get"], pods=["get"])
    eventually(lambda: 'resource "pods/portforward"' in user.error("ui", name))
    assert user.error("ui", name).startswith("error: missing permission: ")

    operator = start_operator({"ui": {"ingress": {"urlFormat": "https://{{$appName}}.example.com"}}})
    exposed = Jobs(cluster, operator.job_namespaces[0], name)
    exposed.running()
    exposed.until(lambda app: app["status"]["driverInfo"]["webUIIngressAddress"])
    assert cli.out("ui", name, "-n", exposed.namespace) == f"https://{name}.example.com\n"
