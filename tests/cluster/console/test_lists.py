"""The filters of the list, and the overview's figures, on objects with a past."""

import html
import re

import pytest

from sparkwright.console.pages.label_selector import parse_selector
from tests.support.command_line import CommandLine
from tests.support.console import Reader, local_console
from tests.support.records import ago, attempt, condition, entry, job, run_of, schedule, store

OOM = "ExecutorOOMKilled"
KEPT, PRUNED = entry(4), entry(6, OOM, exception="SparkException")


def started(hours, name, state, *attempts, **more):
    labels = more.pop("labels", {})
    return job(name, state, *attempts, lastSubmissionAttemptTime=ago(hours), metadata={"labels": labels}, **more)


@pytest.fixture(scope="module")
def place(cluster):
    namespace = cluster.new_namespace()
    store(
        cluster.client,
        namespace,
        started(1, "pulling", "SUBMITTED", conditions=[condition("Waiting", "ImagePullBackOff", "no such tag")]),
        started(2, "slow", "RUNNING", conditions=[condition("Late", "NotEnded")], labels={"team": "ml"}),
        started(3, "broken", "FAILED", attempt(3, 2.5, "PythonException", exception="KeyError"), labels={"team": "bi"}),
        started(50, "ancient", "FAILED", attempt(50, 30, OOM), labels={"team": ""}),
        run_of(KEPT, attempt(4, 3), lastSubmissionAttemptTime=ago(4)),
        schedule(KEPT, PRUNED),
    )
    return namespace


@pytest.fixture(scope="module")
def reader(cluster, place):
    with local_console(cluster.kubeconfig, "-n", place) as running:
        yield Reader(running)


def names_on(page):
    names = re.findall(r'<a class="name" href="[^"]*">([^<]*)', page)
    return [{KEPT["name"]: "kept", PRUNED["name"]: "pruned"}.get(name, name) for name in names]


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("", "pulling slow broken kept pruned ancient"),
        ("q=&state=&since=&sort=&page=", "pulling slow broken kept pruned ancient"),
        ("state=FAILED&since=24h", "broken pruned"),
        ("state=late,stuck&state=completed", "pulling slow kept"),
        ("since=1h", "pulling slow"),
        (f"cause={OOM}", "pruned ancient"),
        ("schedule=etl&sort=oldest", "pruned kept"),
        ("q=keyerror+BROK", "broken"),
        ("q=such+tag", "pulling"),
        ("labels=team!=ml", "pulling broken kept ancient"),
        ("state=failed&sort=longest", "ancient pruned broken"),
        ("state=failed&sort=name&page=9", "ancient broken pruned"),
        ("q=nothing", ""),
    ],
)
def test_the_url_says_what_is_listed(reader, query, names):
    assert names_on(reader.text(f"/jobs?{query}")) == names.split()


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("/jobs?state=broken", "is no state"),
        ("/jobs?since=yesterday", "is one of 1h"),
        ("/jobs?sort=size", "is one of newest"),
        ("/jobs?page=0", "a number from 1"),
        ("/jobs?page=²", "a number from 1"),
        ("/jobs?labels=a+b", "is no label selector"),
        ("/jobs?cause=a&cause=b", "takes one value"),
        pytest.param(f"/jobs?q={'x' * 501}", "at most 500", id="long"),
        ("/causes", "such as OOMKilled"),
    ],
)
def test_a_bad_parameter_is_explained(reader, path, message):
    response = reader.get(path)

    assert response.status_code == 400
    assert message in response.text


def test_a_state_means_what_it_does_to_the_command(cluster, place, reader):
    with CommandLine(cluster.kubeconfig) as cli:
        printed = cli.run("status", "-n", place, "--state", "stuck,late,failed", "--since", "24h").stdout

    listed = names_on(reader.text("/jobs?state=stuck,late,failed&since=24h"))

    assert set(listed) == {*re.findall(r"^app/(\S+)", printed, re.MULTILINE), "pruned"}


@pytest.mark.parametrize(
    "text", ["team", "! team", "team=", "team == ml", "team!=ml", "team in (ml, bi),team notin(bi)", "team,team!=bi"]
)
def test_a_selector_picks_what_the_api_server_picks(client, place, text):
    jobs = client.list("SparkApplication", place)

    picked = [it for it in jobs if all(each.admits(it["metadata"].get("labels", {})) for each in parse_selector(text))]

    assert picked
    assert picked == client.list("SparkApplication", place, labels=text)


def test_each_tile_has_the_number_of_its_list(reader):
    tiles = re.findall(r'class="tile [^>]* href="[^"]*(/jobs[^"]*)">.*?<b>(\d+)</b>', reader.text("/"), re.DOTALL)

    assert [int(count) for _, count in tiles] == [2, 1, 1, 1, 1]
    for link, count in tiles:
        assert len(names_on(reader.text(html.unescape(link)))) == int(count)
