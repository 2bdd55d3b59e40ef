"""Closed standard streams, for the commands that need a cluster."""

import pytest

from tests.support.command_line import redirected


@pytest.fixture
def run(cli, namespace):
    return lambda redirection, *arguments: redirected(redirection, "-n", namespace, *arguments, env=cli.env)


@pytest.mark.slow
def test_output_to_a_closed_stdout_is_an_error(run, jobs, node, name):
    jobs.create()
    node.write(node.run(jobs.driver()), "a line of the log")
    jobs.state("RUNNING")
    for arguments in (
        ["status"],
        ["status", "--watch"],
        ["why", name],
        ["logs", name],
        ["logs", "--follow", name],
        ["doctor"],
    ):
        result = run(">&-", *arguments)
        assert result.returncode == 2, arguments
        assert result.stderr.endswith("error: <stdout>: cannot be written: it is closed\n"), arguments


def test_nothing_is_submitted_from_a_closed_stdin(run):
    result = run("<&-", "submit", "-")
    assert result.returncode == 2
    assert "cannot be read: it is closed" in result.stderr
