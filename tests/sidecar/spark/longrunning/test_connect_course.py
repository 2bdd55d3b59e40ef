"""Whether a Connect server should run: its pages, the idle stop, suspension and restartPolicy."""

from datetime import UTC, datetime, timedelta

import pytest

from sparkwright_sidecar.api.labels import SPEC_HASH, WAKE
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.connect import offline, pages
from sparkwright_sidecar.spark.connect.course import set_course
from sparkwright_sidecar.spark.connect.idle import Sighting
from sparkwright_sidecar.spark.connect.reading import read_connect
from tests.support.connect_ui import page
from tests.support.kubelet import running, terminated
from tests.support.long_running import spark_connect
from tests.support.objects import merged

START = datetime(2027, 1, 1, tzinfo=UTC)
STORED = {"uid": "u", "generation": 1}


def pod(uid="p1", phase="Running", state=None, restarts=0, **status):
    container = {"name": "spark-kubernetes-driver", "state": state or running(), "restartCount": restarts}
    ready = [{"type": "Ready", "status": str(state is None)}]
    return {
        "metadata": {"name": "demo-server", "uid": uid},
        "spec": {"restartPolicy": "Never"},
        "status": {"phase": phase, "conditions": ready, "containerStatuses": [container], **status},
    }


def failed(uid="p1"):
    return pod(uid, "Failed", terminated(1))


class Server:
    """Each step knows only the status that the one before has stored, as after a restart of the operator."""

    def __init__(self, **spec):
        self.obj, self.pod = spark_connect(metadata=STORED, **spec), pod()

    def edit(self, **spec):
        self.obj = merged(self.obj, {"spec": spec, "metadata": {"generation": self.obj["metadata"]["generation"] + 1}})

    def annotate(self, token):
        self.obj = merged(self.obj, {"metadata": {"annotations": {WAKE: token}}})

    def at(self, seconds, shows=None, *, age=0, is_outdated=False):
        """Returns the state that it is given, if any."""
        now = START + timedelta(seconds=seconds)
        activity = pages.read_activity(page(shows)) if shows not in (None, "unreadable") else None
        seen = shows and Sighting(now - timedelta(seconds=age), activity, "" if activity else "it refuses")
        connect = read_connect(self.obj)
        self.course = set_course(connect, self.pod, seen, now, is_outdated=is_outdated, pods=int(bool(self.pod)))
        self.status = self.course.record.to_json() | {"observedGeneration": self.obj["metadata"]["generation"]}
        self.obj["status"] = self.status
        return self.course.verdict and self.course.verdict[0]

    @property
    def reason(self):
        return self.course.verdict[1][0].reason


@pytest.fixture
def idle():
    server = Server(idleTimeoutSeconds=60)
    server.at(0, "closed")
    assert server.at(61, "closed") == "Idle"
    server.pod = None
    return server


@pytest.mark.parametrize(
    ("name", "sessions"), [("fresh", 0), ("held", 1), ("running", 2), ("closed", 0), ("expired", 0), ("abandoned", 0)]
)
def test_the_page_of_sessions(name, sessions):
    activity = pages.read_activity(page(name))
    assert (activity.sessions, activity.is_in_use) == (sessions, sessions > 0)


@pytest.mark.parametrize(("name", "runs"), [("jobs", True), ("no jobs", False)])
def test_the_start_of_a_list_tells_whether_a_job_runs(name, runs):
    assert pages.lists_jobs(page(name)[: pages.JOBS_HEAD]) == runs
    with pytest.raises(ValueError, match="no list"):
        pages.lists_jobs(page("held"))


def test_a_session_is_noticed_even_once_spark_lists_no_more_of_them():
    as_many = page("expired").replace(b"Statistics (3)", b"Statistics (1)")
    assert pages.read_activity(as_many).history != pages.read_activity(page("closed")).history


def test_an_applications_name_does_not_pass_for_the_counts():
    named = page("held").replace(b"SparkConnectServer", b"0 session(s) are online, running 0 Request(s)")
    assert pages.read_activity(named).is_in_use


def test_executors_are_counted_without_the_driver():
    assert pages.application_path(page("applications")) == "/api/v1/applications/app-20261231034439-0000"
    assert pages.count_executors(page("executors")) == 2


@pytest.mark.parametrize("read", [pages.read_activity, pages.application_path, pages.count_executors])
@pytest.mark.parametrize("text", [b"", b"<h4>Sign in</h4>", b"\xff\xfe", b"{}", b"[1]", b"[" * 100_000], ids=range(6))
def test_another_page_is_refused(read, text):
    with pytest.raises(ValueError, match=r"."):
        read(text)


@pytest.mark.parametrize("text", [b"[]", b'[{"id": 1}]', b'[{"id": ".."}]', b'[{"id": "a/b?c"}]'])
def test_only_a_plain_id_becomes_part_of_a_path(text):
    with pytest.raises(ValueError, match="no application"):
        pages.application_path(text)


STOPS = {
    "never used": ([(0, "fresh"), (61, "fresh")], True),
    "not yet": ([(0, "closed"), (59, "closed")], False),
    "a session is held": ([(0, "held"), (9999, "held")], False),
    "a long query": ([(0, "running"), (9999, "running")], False),
    "the time counts from the end of use": ([(0, "held"), (100, "closed"), (159, "closed")], False),
    "and then runs out": ([(0, "held"), (100, "closed"), (161, "closed")], True),
    "a session came and went between readings": ([(0, "closed"), (61, "expired")], False),
    "unreadable": ([(0, "unreadable"), (9999, "unreadable")], False),
    "unreadable at the end": ([(0, "closed"), (61, "unreadable")], False),
    "unreadable in between": ([(0, "closed"), (30, "unreadable"), (61, "closed")], False),
    "no reading after a restart": ([(0, "closed"), (9999, None)], False),
    "the time survives a restart": ([(0, "closed"), (30, None), (61, "closed")], True),
}


@pytest.mark.parametrize(("readings", "stops"), STOPS.values(), ids=STOPS)
def test_when_a_server_stops(readings, stops):
    server = Server(idleTimeoutSeconds=60)
    assert [server.at(*each) for each in readings] == [None] * (len(readings) - 1) + ["Idle" if stops else None]


def test_an_old_reading_stops_nothing():
    server = Server(idleTimeoutSeconds=60)
    server.at(0, "closed")
    assert server.at(100, "closed", age=30) is None


@pytest.mark.parametrize("successor", [pod("p2"), pod(restarts=1)])
def test_a_new_process_gets_its_whole_time(successor):
    server = Server(idleTimeoutSeconds=60)
    server.at(0, "fresh")
    server.pod = successor
    assert server.at(61, "fresh") is None


@pytest.mark.parametrize("shows", ["closed", "held", "unreadable"])
def test_readings_that_agree_change_no_status(shows):
    server = Server(idleTimeoutSeconds=60)
    server.at(0, shows)
    before = server.status
    server.at(30, shows)
    assert server.status == before


def test_the_stop_is_stored_before_the_pod_goes():
    server = Server(idleTimeoutSeconds=60)
    server.at(0, "fresh")
    server.at(61, "fresh")
    assert (server.course.removes_pod, server.course.until) == (False, START + timedelta(seconds=61))
    server.at(61)
    assert (server.course.removes_pod, server.course.until) == (True, None)


@pytest.mark.parametrize(
    ("edit", "state"),
    [({"image": "a:2"}, "Idle"), ({"idleTimeoutSeconds": 9999}, "Idle"), ({"idleTimeoutSeconds": None}, None)],
)
def test_only_an_edit_that_removes_the_timeout_wakes_it(idle, edit, state):
    idle.edit(**edit)
    assert idle.at(70) == state


def test_resuming_wakes_it(idle):
    idle.edit(suspend=True)
    idle.annotate("a")
    assert (idle.at(70), idle.course.removes_pod) == ("Suspended", True)
    idle.edit(suspend=None)
    assert idle.at(80) is None


def test_a_new_token_wakes_it_once_and_its_removal_does_not(idle):
    idle.annotate("a")
    assert idle.at(70) is None
    idle.pod = pod("p2")
    idle.at(80, "fresh")
    assert idle.at(141, "fresh") == "Idle"
    for token in (None, "", "a"):
        idle.annotate(token)
        assert idle.at(150) == "Idle"


def test_a_token_starts_the_time_of_a_running_server_anew():
    server = Server(idleTimeoutSeconds=60)
    server.at(0, "fresh")
    server.annotate("a")
    assert [server.at(seconds, "fresh") for seconds in (61, 120, 122)] == [None, None, "Idle"]


COMPLETED = pod(phase="Succeeded", state=terminated(0))
ENDINGS = {
    "never": ({"restartPolicyType": "Never"}, failed(), "ServerFailed"),
    "never, spelt as for a job": ({"type": "Never"}, failed(), "ServerFailed"),
    "on failure by default": ({}, failed(), "RetryBackOff"),
    "no retries": ({"onFailureRetries": 0}, failed(), "RestartLimitExceeded"),
    "completed": ({}, COMPLETED, "Completed"),
    "always": ({"restartPolicyType": "Always"}, COMPLETED, "RetryBackOff"),
    "a sidecar keeps the pod running": ({}, pod(state=terminated(1)), "RetryBackOff"),
    "evicted, with a clean exit": ({}, pod(phase="Failed", state=terminated(0), reason="Evicted"), "RetryBackOff"),
    "an init container has failed": ({}, pod(phase="Failed", state={"waiting": {}}), "RetryBackOff"),
}


@pytest.mark.parametrize(("policy", "ended", "reason"), ENDINGS.values(), ids=ENDINGS)
def test_what_follows_an_ending(policy, ended, reason):
    server = Server()
    server.obj["spec"]["restartPolicy"], server.pod = policy, ended
    server.at(0)
    assert (server.reason, server.course.spares_pod) == (reason, True)


def test_the_policy_has_no_say_on_a_pod_that_is_deleted_or_outdated():
    server = Server(restartPolicy={"type": "Never"})
    server.pod = failed()
    assert server.at(0, is_outdated=True) is None
    server.pod["metadata"]["deletionTimestamp"] = "2027-01-01T00:00:00Z"
    assert server.at(0) is None


def test_each_restart_is_counted_once_and_an_edit_gives_the_retries_back():
    server = Server(restartPolicy={"onFailureRetries": 2, "onFailureRetryInterval": 10})
    for number in (1, 2):
        server.pod = failed(f"p{number}")
        for seconds, removes in ((0, False), (9, False), (10, True), (11, True)):
            server.at(number * 100 + seconds)
            assert (server.status["restartAttempts"], server.course.removes_pod) == (number, removes)
    server.pod = failed("p3")
    assert (server.at(300), server.reason, server.at(9999)) == ("Failed", "RestartLimitExceeded", "Failed")
    server.edit(idleTimeoutSeconds=60)
    server.at(10_000)
    assert (server.reason, server.status["restartAttempts"]) == ("RetryBackOff", 1)


def made(**spec):
    return offline.preview(spark_connect(metadata=STORED, **spec), Settings())[-1]


def test_only_having_a_restart_policy_makes_another_pod():
    assert made(suspend=False, idleTimeoutSeconds=60) == made()
    never, limited = made(restartPolicy={"type": "Never"}), made(restartPolicy={"onFailureRetries": 9})
    assert never == limited
    assert (never["spec"]["restartPolicy"], made()["spec"].get("restartPolicy")) == ("Never", None)
    assert never["metadata"]["annotations"][SPEC_HASH] != made()["metadata"]["annotations"][SPEC_HASH]


@pytest.mark.parametrize(
    ("spec", "field", "severity"),
    [
        ({"idleTimeoutSeconds": 0}, "idleTimeoutSeconds", "error"),
        ({"idleTimeoutSeconds": 60, "sparkConf": {"spark.ui.enabled": "False"}}, "idleTimeoutSeconds", "warning"),
        ({"idleTimeoutSeconds": 60, "sparkConf": {"spark.ssl.enabled": "true"}}, "idleTimeoutSeconds", "warning"),
        ({"idleTimeoutSeconds": 60, "sparkConf": {"spark.ui.filters": "a.B"}}, "idleTimeoutSeconds", "warning"),
        ({"restartPolicy": {"type": "Never", "restartPolicyType": "Always"}}, "type", "error"),
        ({"restartPolicy": {"type": "Always", "onFailureRetries": 1}}, "onFailureRetries", "warning"),
        ({"restartPolicy": {"type": "Never", "onFailureRetryInterval": 1}}, "onFailureRetryInterval", "warning"),
        (
            {"restartPolicy": {"type": "Never"}, "server": {"template": {"spec": {"restartPolicy": "Always"}}}},
            "restartPolicy",
            "warning",
        ),
    ],
)
def test_a_field_that_cannot_work_is_named(spec, field, severity):
    (problem,) = offline.check(spark_connect(metadata=STORED, **spec), Settings())
    assert (problem.path[-1], problem.severity) == (field, severity)
