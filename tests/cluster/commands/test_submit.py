import json
import signal

import pytest

from sparkwright.documents.writing import dump_documents, dump_yaml
from tests.support.command_line import CommandLine
from tests.support.jobs import OTHER_IMAGE, RETRY_ONCE
from tests.support.objects import application, state_of
from tests.support.schedules import scheduled
from tests.support.waiting import consistently


@pytest.fixture
def manifest(namespace, name):
    return lambda **spec: dump_yaml(application(name, namespace, **spec))


def config_map(name):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"job.py": "pass"}}


def test_logs_of_every_attempt_arrive_once_and_the_status_is_the_jobs(cli, jobs, node, manifest, name):
    command = cli.start("submit", "-", "--logs", stdin=manifest(restartPolicy=RETRY_ONCE))
    first = node.run(jobs.driver())
    node.write(first, "same", "same", "\x1b[31mred\x1b[0m \x1b[2J")
    command.prints("red")
    node.cut()
    node.write(first, "after the cut")
    command.prints("after the cut")
    node.exit(first, 1)
    second = node.run(jobs.driver(after=first))
    node.write(second, "second attempt")
    node.exit(second)
    assert command.exit_code() == 0
    assert command.stdout.splitlines() == ["same", "same", r"red \x1b[2J", "after the cut", "second attempt"]
    assert command.stderr.endswith(f"app/{name} completed\n")


def test_an_earlier_result_is_never_taken_for_the_new_run(cli, jobs, operator, manifest, name):
    first = jobs.completed()
    with operator.frozen():
        command = cli.start("submit", "-", "--wait", stdin=manifest())
        command.prints(f"app/{name} submitted as run 2")
        assert state_of(jobs.get()) == "COMPLETED"
        consistently(lambda: command.process.poll() is None, seconds=1)
    jobs.kubelet.oom_kill(jobs.run_next(after=first))
    assert command.exit_code() == 1
    assert "killed for using more memory" in command.stderr
    assert len(jobs.releases()) == 2


def test_the_result_is_seen_though_the_ttl_deletes_it_at_once(cli, jobs, manifest):
    command = cli.start("submit", "-", "--wait", "-o", "json", stdin=manifest(timeToLiveSeconds=0))
    driver = jobs.driver()
    command.prints("SUBMITTED")
    command.process.send_signal(signal.SIGSTOP)
    app = jobs.get()
    jobs.kubelet.succeed(driver)
    jobs.cluster.wait_until_gone(app)
    command.process.send_signal(signal.SIGCONT)
    assert command.exit_code() == 0
    assert state_of(json.loads(command.stdout)) == "COMPLETED"


def test_a_running_job_is_stopped_only_on_request_and_its_waiter_is_told(cli, jobs, manifest):
    waiter = cli.start("submit", "-", "--wait", stdin=manifest())
    first = jobs.run_next()
    assert "add --replace" in cli.error("submit", "-", stdin=manifest(image=OTHER_IMAGE))
    cli.out("submit", "-", "--replace", stdin=manifest(image=OTHER_IMAGE))
    assert waiter.exit_code() == 3
    assert "was replaced by a later run" in waiter.stdout
    jobs.let_go(first)
    assert jobs.driver(after=first)["spec"]["containers"][0]["image"] == OTHER_IMAGE
    assert jobs.get()["status"]["run"]["number"] == 2


def test_a_spec_that_the_operator_refuses_does_not_inherit_the_old_success(cli, jobs, manifest):
    jobs.completed()
    result = cli.run("submit", "-", "--wait", "--timeout", "60s", stdin=manifest(image=None))
    assert result.exit_code == 1
    assert "was not started: spec.image" in result.stdout


def test_waiting_survives_a_lost_connection_and_an_expired_watch(cluster, jobs, manifest, tmp_path):
    with cluster.proxy() as proxy:
        kubeconfig = tmp_path / "kubeconfig"
        kubeconfig.write_text(cluster.kubeconfig.read_text().replace(cluster.client.server, proxy.url))
        with CommandLine(kubeconfig) as cli:
            command = cli.start("submit", "-", "--wait", stdin=manifest())
            command.prints("SUBMITTED")
            assert proxy.cut_watches() == 1
            driver = jobs.run_next()
            command.prints("RUNNING")
            with proxy.hold_watches():
                jobs.kubelet.succeed(driver)
                jobs.state("COMPLETED")
                assert proxy.expire_watches() == 1
            assert command.exit_code() == 0


def test_a_timeout_leaves_the_job_running(cli, jobs, manifest):
    result = cli.run("submit", "-", "--wait", "--timeout", "1s", stdin=manifest())
    assert result.exit_code == 3
    assert "has not ended within the timeout" in result.stdout
    jobs.run_next()


def test_a_timeout_says_when_no_operator_has_answered(cluster, name):
    unwatched = cluster.new_namespace()
    job = dump_yaml(application(name, unwatched))
    with CommandLine(cluster.kubeconfig, unwatched) as elsewhere:
        result = elsewhere.run("submit", "-", "--wait", "--timeout", "1s", stdin=job)
    assert result.exit_code == 3
    assert result.stderr.count("no operator has answered yet; see `sparkwright why") == 1


def test_a_run_that_cannot_be_watched_has_an_unknown_result(cli_with_permissions, jobs, manifest):
    result = cli_with_permissions(sparkapplications=["get", "create"]).run("submit", "-", "--wait", stdin=manifest())
    assert result.exit_code == 3
    assert "goes on, but cannot be waited for: missing permission" in result.stderr
    jobs.run_next()


def test_companions_come_first_and_a_generated_name_is_reported(cli, client, namespace, name):
    app = application(None, None, metadata={"name": None, "namespace": None, "generateName": f"{name}-"})
    stored = cli.data("submit", "-", stdin=dump_documents([app, config_map(name)]))
    assert stored["metadata"]["name"].startswith(f"{name}-")
    applied = client.get("ConfigMap", name, namespace)
    assert int(applied["metadata"]["resourceVersion"]) < int(stored["metadata"]["resourceVersion"])


def test_bad_input_writes_nothing(cli, client, manifest, namespace, name):
    good, companion = application(name, namespace), config_map(name)
    typo = cli.run("submit", "-", stdin=dump_documents([companion, application(name, namespace, imagee="x")]))
    assert typo.exit_code == 2
    assert 'spec.imagee: unknown field; did you mean "image"?' in typo.stderr
    refusals = {
        "holds 2 SparkApplications": [good, good],
        "holds 0 SparkApplications": [companion],
        "use kubectl apply": [scheduled(name, namespace, "@daily")],
        "is not a Kubernetes object": [["a list"]],
        "metadata.namespace is elsewhere": [application(name, "elsewhere")],
        "dataa": [good, companion, config_map(f"{name}-b") | {"dataa": {}}],
    }
    for words, documents in refusals.items():
        assert words in cli.error("submit", "-", stdin=dump_documents(documents))
    assert "never ends" in cli.error("submit", "-", "--wait", stdin=manifest(restartPolicy={"type": "Always"}))
    assert "not a duration" in cli.error("submit", "-", "--wait", "--timeout", "soon", stdin=manifest())
    assert "absent.yaml" in cli.error("submit", "absent.yaml")
    assert client.find("SparkApplication", name, namespace) is None
    assert client.find("ConfigMap", name, namespace) is None


def test_a_job_that_git_manages_is_not_overwritten(cli, jobs, manifest):
    jobs.completed(metadata={"labels": {"kustomize.toolkit.fluxcd.io/name": "jobs"}})
    assert "sparkwright rerun" in cli.error("submit", "-", stdin=manifest(image=OTHER_IMAGE))


def test_another_operators_result_is_not_waited_on(cluster, client, name):
    namespace = cluster.new_namespace("unwatched")
    app = client.create(application(name, namespace))
    client.replace(app | {"status": {"applicationState": {"state": "COMPLETED"}}}, subresource="status")
    cli = CommandLine(cluster.kubeconfig, namespace)
    assert "has not been taken over" in cli.error(
        "submit", "-", "--wait", stdin=dump_yaml(application(name, namespace))
    )
    assert "has not been taken over" in cli.error("rerun", name, "--wait")
