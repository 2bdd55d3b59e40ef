"""What `advise` says before it has reached a server. tests/e2e/test_advise.py goes on from there."""

import pytest

from sparkwright_sidecar.api.kinds import SCHEDULE
from tests.support.command_line import CommandLine
from tests.support.objects import application
from tests.support.records import attempt, entry, job, schedule, store

LOGGED = {"sparkApplicationId": "spark-1", "historyServer": "history"}
RUN = entry(2, of="nightly", **LOGGED)
GONE = {"apiVersion": SCHEDULE.api_version, "kind": SCHEDULE.name, "name": "nightly", "uid": "of-an-earlier-one"}


@pytest.fixture(scope="module")
def namespace(cluster):
    return cluster.new_namespace()


@pytest.fixture(scope="module")
def cli(cluster, client, namespace):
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


def test_a_job_is_no_run_of_a_later_schedule_with_its_owners_name(cli, client, namespace):
    # The finalizer keeps it from the garbage collector.
    client.create(application("orphan", namespace, metadata={"ownerReferences": [GONE], "finalizers": ["a.test/b"]}))
    assert "app/orphan has no run that has ended" in cli.error("advise", "orphan")


def test_a_pruned_run_stands_for_its_schedule(cli):
    assert cli.run("advise", RUN["name"]).stderr.startswith(f"{RUN['name']} is a run of schedule/nightly")
