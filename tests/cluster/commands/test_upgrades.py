"""`logs -f` and `--wait`, while one driver takes the place of another."""

import json
import signal

import pytest

from tests.support.jobs import ALWAYS, OTHER_IMAGE, RETRY_ONCE
from tests.support.objects import application

pytestmark = pytest.mark.slow

PREFLIGHT = {"updateStrategy": {"preflight": True}}
ROLLBACK = {"updateStrategy": {"rollbackWithinSeconds": 600}}


def stop(jobs, node, driver, *last_lines):
    jobs.terminating(driver)
    node.write(driver, *last_lines)
    node.exit(driver, 143)


def test_logs_follow_an_edit_and_a_retry_until_the_job_ends(cli, jobs, node, name):
    jobs.create(restartPolicy=RETRY_ONCE)
    first = node.run(jobs.driver())
    node.write(first, "long ago", "old")
    following = cli.start("logs", name, "-f", "--tail", "1")
    following.prints("old")

    jobs.edit(image=OTHER_IMAGE)
    stop(jobs, node, first, "old, last")
    jobs.kubelet.finish_deletion(first)
    second = node.run(jobs.driver(after=first))
    node.write(second, "new, first", "new")
    following.prints("new\n")
    node.exit(second, 1)
    third = node.run(jobs.driver(after=second))
    node.write(third, "retried")
    node.exit(third)

    assert following.exit_code() == 0
    assert following.stdout.splitlines() == ["old", "old, last", "new, first", "new", "retried"]
    notes = [line.partition("next driver ")[2] for line in following.stderr.splitlines() if "next driver" in line]
    assert notes == ["(run 2, attempt 1)", "(run 2, attempt 2)"]
    assert following.stderr.endswith(f"app/{name} completed\n")


def test_logs_outlast_a_refused_edit_and_end_with_the_job_s_deletion(cli, jobs, node, name):
    jobs.create(restartPolicy=ALWAYS)
    driver = node.run(jobs.driver())
    jobs.state("RUNNING")
    jobs.edit(rerunToken="again", driver={"memory": "1.5g"})
    jobs.observed()
    node.write(driver, "still here")
    following = cli.start("logs", name, "-f")
    following.prints("still here")
    jobs.client.delete(jobs.get())
    node.exit(driver, 143)
    assert (following.exit_code(), following.stdout) == (0, "still here\n")
    assert following.stderr.endswith("was deleted before it ended\n")


@pytest.fixture
def replace(cli, namespace, name):
    def start(*flags, **spec):
        manifest = json.dumps(application(name, namespace, image=OTHER_IMAGE, **spec))
        return cli.start("submit", "-", "--replace", *flags, stdin=manifest)

    return start


def test_a_wait_ends_at_a_failed_trial_and_logs_stay_with_the_driver(cli, jobs, node, replace, name):
    jobs.create(**PREFLIGHT)
    old = node.run(jobs.driver())
    jobs.state("RUNNING")
    command = replace("--logs", **PREFLIGHT)
    command.prints("PreflightRunning")
    for_driver, for_executor = jobs.trial()
    node.write(node.run(for_executor), "from a trial")
    node.write(old, "from the driver")
    following = cli.start("logs", name, "-f")
    following.prints("from the driver")
    assert "has no executor 1" in cli.error("logs", name, "--executor", "1")

    jobs.kubelet.wait(for_driver, "ErrImagePull", "manifest unknown")

    assert (command.exit_code(), command.stdout) == (1, "")
    assert "was not started, and its old driver runs on" in command.stderr
    assert "manifest unknown" in command.stderr
    following.prints("PreflightFailed")
    assert (following.process.poll(), following.stdout) == (None, "from the driver\n")


def test_a_wait_outlasts_a_trial_that_passes(jobs, replace):
    old = jobs.running(**PREFLIGHT)
    command = replace("--wait", **PREFLIGHT)
    command.prints("PreflightRunning")
    for pod in jobs.trial():
        jobs.kubelet.succeed(pod)
    jobs.let_go(old)
    jobs.kubelet.succeed(jobs.run_next(after=old))
    assert command.exit_code() == 0


def test_the_run_of_a_later_edit_is_not_taken_for_that_of_the_one_on_trial(jobs, replace):
    jobs.running(**PREFLIGHT)
    command = replace("--wait", **PREFLIGHT)
    command.prints("PreflightRunning")
    jobs.edit(arguments=["other"])
    assert command.exit_code() == 3
    assert "was edited again before this run began" in command.stdout


def test_a_rollback_fails_the_wait_and_logs_tell_of_a_driver_that_went_unread(cli, jobs, node, replace, name):
    jobs.create(**ROLLBACK)
    old = node.run(jobs.driver())
    node.write(old, "old")
    following = cli.start("logs", name, "-f")
    following.prints("old\n")
    command = replace("--wait", **ROLLBACK)
    stop(jobs, node, old)
    jobs.kubelet.finish_deletion(old)
    new = jobs.driver(after=old)
    following.prints("SUBMITTED")

    following.process.send_signal(signal.SIGSTOP)
    node.write(node.run(new), "cannot read the schema")
    node.exit(new, 1)
    again = node.run(jobs.driver(after=new))
    node.write(again, "old again")
    node.exit(again)
    following.process.send_signal(signal.SIGCONT)

    assert command.exit_code() == 1
    assert "failed, and was rolled back" in command.stdout
    assert following.exit_code() == 0
    assert following.stdout.splitlines() == ["old", "cannot read the schema", "old again"]
    assert "These lines of it were kept" in following.stderr
    assert "(run 3, attempt 1, a rollback)" in following.stderr
    assert "completed only with an earlier spec" in following.stderr
