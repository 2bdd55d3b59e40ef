"""What `advise` says before it has reached a server. tests/e2e/test_advise.py goes on from there."""

import pytest

from tests.support.command_line import CommandLine
from tests.support.records import attempt, entry, job, schedule, store

LOGGED = {"sparkApplicationId": "spark-1", "historyServer": "history"}
RUN = entry(2, of="nightly", **LOGGED)


@pytest.fixture(scope="module")
def cli(cluster, client):
    namespace = cluster.new_namespace()
    store(
        client,
        namespace,
        job("new", "RUNNING"),
        job("unlogged", "COMPLETED", attempt(2, 1, sparkApplicationId="spark-1")),
        job("logged", "COMPLETED", attempt(2, 1, **LOGGED)),
        schedule(RUN, name="nightly"),
    )
    with CommandLine(cluster.kubeconfig, namespace) as command_line:
        yield command_line


REFUSALS = {
    "no such job": (["loged"], "logged"),
    "another kind": (["cluster/logged"], "this command takes app/NAME or schedule/NAME"),
    "no run yet": (["new"], "app/new has no run that has ended"),
    "no event log": (["unlogged"], "set historyServer in the spec"),
    "no server": (["logged"], "history/history is gone"),
    "a bad file, before any reading": (["logged", "--write", "absent.yaml"], "absent.yaml: cannot be read"),
}


@pytest.mark.parametrize(("arguments", "words"), REFUSALS.values(), ids=REFUSALS)
def test_refusals(cli, arguments, words):
    assert words in cli.error("advise", *arguments)


def test_a_pruned_run_stands_for_its_schedule(cli):
    assert cli.run("advise", RUN["name"]).stderr.startswith(f"{RUN['name']} is a run of schedule/nightly")
