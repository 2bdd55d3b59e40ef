"""One team's trouble takes only its share of the workers and Events, at the default limits."""

import re
import threading

import pytest

from tests.support.faults import Before
from tests.support.jobs import Jobs
from tests.support.waiting import TIMEOUT, eventually
from tests.support.webhooks import ALLOW, webhook


@pytest.fixture(scope="module")
def troubled(cluster):
    return cluster.new_namespace("troubled")


@pytest.fixture(scope="module")
def operator_options(namespace, troubled):
    return {"proxy": True, "values": {"controllers": ["application"], "sparkJobNamespaces": [namespace, troubled]}}


def test_a_hanging_webhook_holds_half_of_the_workers(cluster, jobs, troubled):
    hanging, answer_now = set(), threading.Event()

    def hang(request):
        hanging.add(request["name"])
        answer_now.wait(TIMEOUT)
        return ALLOW

    stuck = [Jobs(cluster, troubled, f"stuck-{number}") for number in range(34)]
    with webhook(cluster, troubled, ["pods"], hang, timeout_seconds=30):
        try:
            for job in stuck:
                job.create()
            eventually(lambda: len(hanging) >= 16)
            jobs.completed()
            assert len(hanging) == 16
        finally:
            answer_now.set()
    for job in stuck:
        job.state("SUBMITTED")


def test_a_job_tells_of_a_hanging_webhook_after_its_first_try(cluster, operator, troubled):
    job, answer_now = Jobs(cluster, troubled, "told"), threading.Event()
    with webhook(cluster, troubled, ["pods"], lambda _: answer_now.wait(TIMEOUT) and ALLOW, timeout_seconds=1):
        try:
            job.create()
            job.waiting("ApiServerFault")
            tries = operator.proxy.writes(about=job.name, resource=("pods", "sparkapplications"))
            assert [each.resource for each in tries[:2]] == ["pods", "sparkapplications"]
        finally:
            answer_now.set()
    job.state("SUBMITTED")


def test_a_flood_of_warnings_is_cut_short_and_holds_up_no_other_teams_events(cluster, jobs, operator, troubled):
    noisy, answer_now = Jobs(cluster, troubled, "noisy"), threading.Event()
    unknown = {f"setting{number}": 1 for number in range(2000)}
    with operator.proxy.inject(
        Before(lambda: answer_now.wait(TIMEOUT)), times=None, resource="events", namespace=troubled
    ):
        try:
            app = noisy.create(driver={"template": {"spec": {"containers": [{"name": "spark"}], **unknown}}})
            noisy.driver()
            jobs.create()
            jobs.event("SparkApplicationSubmitted")
            assert not cluster.events(app)
        finally:
            answer_now.set()

    def warnings():
        return [each["message"] for each in cluster.events(app) if each["reason"] == "SparkApplicationSpecWarning"]

    eventually(lambda: len(warnings()) == 21)
    assert any(re.fullmatch(r"and 198\d more; `sparkwright lint` lists them", each) for each in warnings())
