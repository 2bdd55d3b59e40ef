"""Pages that real masters served, which tests/release/test_autoscaling_spark.py records."""

import asyncio
import json

import pytest

from sparkwright_sidecar.controllers.autoscaler import read_master
from sparkwright_sidecar.spark.cluster.autoscaling.pages import Claim, with_page
from tests.support.recordings import recorded

PAGES = recorded("master-pages-4.1.4")
CAPPED = next(page for page in PAGES.values() if "3 (2 granted" in page)


def read(pages, default_cores=None, seconds=600):
    asked = []

    async def get(path, head=None):
        asked.append(path)
        return pages.get(path, CAPPED).encode()[:head]

    return asyncio.run(read_master(default_cores, get, seconds)), asked


def with_overview(**fields):
    return PAGES | {"/json/": json.dumps(json.loads(PAGES["/json/"]) | fields)}


@pytest.mark.parametrize("version", ["3.5.10", "4.1.4"])
def test_what_each_application_and_driver_wants(version):
    state, _ = read(recorded(f"master-pages-{version}"))
    capped, uncapped, resting, working, driver = sorted(state.claims, key=lambda claim: claim.id)
    assert capped == Claim(capped.id, 500, 2, cores_left=1, executor_cores=2, hosts=frozenset({"127.0.0.1"}))
    assert uncapped == Claim(uncapped.id, 500, cores_left=None)
    assert (resting.is_short, working.is_short, working.executors_left) == (False, True, 2)
    assert driver == Claim(driver.id, 500, cores_left=4, least_cores=4)
    # The third core is a running driver's.
    assert [(each.state, each.cores, each.coresused) for each in state.workers] == [("ALIVE", 3, 3)]


def test_the_default_of_the_cluster_limits_those_with_no_maximum():
    assert sorted(claim.cores_left for claim in read(PAGES, 9)[0].claims) == [1, 4, 9, 9, 9]


def test_a_page_that_is_cut_short_may_hide_executors():
    claim = with_page(Claim("app", 1), CAPPED[: CAPPED.index("<table")].encode(), None)
    assert (claim.cores_left, claim.has_all_hosts) == (1, False)


def test_an_application_that_has_ended_since_the_overview_wants_nothing():
    assert not with_page(Claim("app", 1), CAPPED.replace("> RUNNING", "> FINISHED").encode(), None).is_short


def test_ids_are_escaped_and_the_pages_are_counted():
    apps = [{"id": f"../{n}?x=\x1b#", "state": "RUNNING", "memoryperexecutor": 1} for n in range(5000)]
    state, asked = read(with_overview(activeapps=apps, activedrivers=[]))
    assert (len(asked), asked[1]) == (201, "/app/?appId=..%2F0%3Fx%3D%1B%23")
    assert state.claims[0].id == "..?0?x???"


def test_a_master_that_has_used_up_its_time_is_read_in_part():
    state, asked = read(PAGES, seconds=-1)
    assert (asked, len(state.workers), state.claims[-1].has_all_hosts) == (["/json/"], 1, False)


BAD = {
    "not JSON": PAGES | {"/json/": "<html>"},
    "deep": PAGES | {"/json/": "[" * 50_000},
    "many values": with_overview(other=[[]] * 200_000),
    "a status that is no word": with_overview(status="\x1b[2J"),
    "a worker without cores": with_overview(workers=[{"host": "a", "state": "ALIVE"}]),
    "another application page": {path: page.replace("Cores:", "CPUs:") for path, page in PAGES.items()},
}


@pytest.mark.parametrize("pages", BAD.values(), ids=BAD)
def test_what_spark_does_not_serve_is_refused(pages):
    with pytest.raises(ValueError):  # noqa: PT011
        read(pages)
