"""`logs -f` and `--wait`, while one driver takes the place of another."""

import pytest

from tests.support.jobs import ALWAYS, OTHER_IMAGE, RETRY_ONCE

pytestmark = pytest.mark.slow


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
