"""A job's log, asked for as the script does."""

import html
import re
import socket
from datetime import UTC, datetime

import pytest

from tests.support.console import Reader
from tests.support.jobs import RETRY_ONCE
from tests.support.objects import unique_name


class Follower:
    def __init__(self, console, jobs, query=""):
        self._reader = Reader(console)
        self._next = f"{self._reader.root}/jobs/{jobs.namespace}/{jobs.name}/log{query}"
        self._origin = console.origin

    def read(self):
        """The new lines. `state` is then what stands below them."""
        page = self._reader.text(self._next.removeprefix(self._reader.root))
        self._next = self._origin + html.unescape(re.search('data-next="(.*?)"', page)[1])
        self.state = page.partition('id="log-state"')[2]
        return [html.unescape(line) for line in re.findall(r'<span(?: class="note")?>(.*)\n</span>', page)]


@pytest.fixture
def driver(jobs, node):
    jobs.create(restartPolicy=RETRY_ONCE)
    running = node.run(jobs.driver())
    jobs.state("RUNNING")
    return running


def test_no_line_is_lost_or_doubled_within_one_time_stamp(console, jobs, node, driver):
    log, moment = Follower(console, jobs), datetime.now(UTC)
    assert log.read() == []
    node.write(driver, "same", "same", at=moment)
    assert log.read() == ["same", "same"]
    assert log.read() == []
    node.write(driver, "same", at=moment)
    node.write(driver, "", "later")
    assert log.read() == ["same", "", "later"]
    assert log.read() == []


def test_a_flood_and_a_huge_line_are_cut_and_that_is_said(console, jobs, node, driver):
    log = Follower(console, jobs)
    node.write(driver, *map(str, range(2500)))
    assert log.read() == ["Earlier lines are left out here.", *map(str, range(500, 2500))]
    node.write(driver, *["y" * 3000] * 400, "x" * 1_004_000, "after")
    gap, *lines, huge, last = log.read()
    assert (gap, last) == ("Earlier lines are left out here.", "after")
    assert huge == "x" * 4000 + " [and 1,000,000 more characters]"
    assert 400_000 < len("".join(lines)) < 500_000
    plain = Reader(console).get(f"/jobs/{jobs.namespace}/{jobs.name}/log.txt")
    assert plain.headers["Content-Type"] == "text/plain; charset=utf-8"
    assert plain.text.startswith("0\n1\n")


def test_a_rotation_is_said(console, jobs, node, driver):
    log = Follower(console, jobs)
    node.write(driver, "old")
    assert log.read() == ["old"]
    node.open(driver)
    node.write(driver, "new")
    assert log.read() == ["Lines may be missing here.", "new"]
    assert log.read() == []


def test_a_driver_that_went_between_two_reads_leaves_its_kept_lines(console, jobs, node, driver):
    log = Follower(console, jobs)
    node.write(driver, "first")
    assert log.read() == ["first"]
    node.write(driver, "ValueError: unread")
    node.exit(driver, 1)
    node.write(node.run(jobs.driver(after=driver)), "second")
    jobs.state("RUNNING")
    assert log.read() == [
        "ValueError: unread",
        "Following the next driver (run 1, attempt 2).",
        "second",
    ]
    assert log.read() == []


@pytest.mark.slow
def test_a_node_that_is_silent_does_not_hold_up_the_page(console, jobs, client, kubelet):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        status = {
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": silent.getsockname()[1]}},
        }
        node = client.create(
            {"apiVersion": "v1", "kind": "Node", "metadata": {"name": unique_name("silent")}, "status": status}
        )
        jobs.create()
        pod = jobs.driver()
        binding = {"metadata": {"name": pod["metadata"]["name"]}, "target": {"name": node["metadata"]["name"]}}
        client.request("POST", client.path_of(pod, "binding"), binding)
        kubelet.run(pod)
        jobs.state("RUNNING")
        page = Reader(console).text(f"/jobs/{jobs.namespace}/{jobs.name}")
        client.delete(node)
    assert "node does not answer" in page
    # The API server's own words, had the page waited for it to give up.
    assert "timeout" not in page


@pytest.mark.parametrize("query", ["?executor=-1", "?executor=%D9%A3", "/log?after=x", "/log?after=_-1_0_0_a"])
def test_a_bad_parameter_is_refused(console, jobs, query):
    jobs.create()
    assert Reader(console).get(f"/jobs/{jobs.namespace}/{jobs.name}{query}").status_code == 400
