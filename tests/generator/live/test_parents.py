"""What `why` and `status` say of servers that stop, and of workers that autoscale."""

import pytest

from sparkwright.live.details import details
from sparkwright.live.overview import summary
from sparkwright.live.related import Related
from sparkwright.live.why.explain import explain
from sparkwright.live.why.facts import Facts
from sparkwright.text import render
from sparkwright_sidecar.api.cluster import AutoscalingStatus, ScalingReason
from sparkwright_sidecar.api.kinds import CLUSTER, CONNECT
from tests.generator.live.test_explanations import NOW, view, waiting

READY = {"observedGeneration": 2, "state": "Ready"}


def cluster(desired=0, ready=0, reason=None):
    scaling = {"autoscaling": {"maxReplicas": 4, "reason": str(reason), "message": "its words"}} if reason else {}
    counts = {"desiredWorkers": desired, "readyWorkers": ready, "workerGroups": [{"name": "a", **scaling}]}
    return view(CLUSTER, READY | counts | {"conditions": [{"type": "MasterReady", "status": "True"}]})


def server(use=None, spec=None, **status):
    idle = {"idle": {"state": use, "since": "2027-02-28T23:55:00Z"}} if use else {}
    return view(CONNECT, READY | idle | status, {"clusterName": "pi", "idleTimeoutSeconds": 600, **(spec or {})})


def reasons(obj, **facts):
    return [cause.reason for cause in explain(Facts(obj, **facts))]


@pytest.mark.parametrize(
    ("standalone", "of_itself", "of_its_server"),
    [
        (cluster(2, 2), "Fine", "Fine"),
        (cluster(), "NoWorkers", "NoWorkers"),
        (cluster(reason="Steady"), "ScaledToZero", "ScaledToZero"),
        (cluster(1, 0, "Growing"), "Fine", "NoWorkers"),
        (cluster(1, 1, "Steady"), "Fine", "Fine"),
    ],
)
def test_a_lack_of_workers(standalone, of_itself, of_its_server):
    assert (reasons(standalone), reasons(server(), cluster=standalone)) == ([of_itself], [of_its_server])


@pytest.mark.parametrize("reason", [each for each in ScalingReason if AutoscalingStatus(reason=each.value).is_held_up])
def test_whatever_holds_autoscaling_up_is_told(reason):
    standalone = cluster(reason=reason)
    (cause,) = explain(Facts(standalone))
    assert (cause.reason, cause.evidence) == (reason, ["its words"])
    assert reasons(server(), cluster=standalone) == [reason]
    assert f"a: {reason}" in summary(standalone, NOW)
    last = render(details(standalone, Related([], [], []), NOW)[-1], colour=False)
    assert last.split() == ["a", "0-4", reason, "its", "words"]


@pytest.mark.parametrize(
    ("obj", "reason", "shown"),
    [
        (server("InUse", executors={"running": 2}), "Fine", "2 executors, in use"),
        (server("Unused", executors={"running": 0}), "Fine", "0 executors, unused for 5m"),
        (server("Unreadable"), "ServerUnreadable", "executors unknown, use unknown"),
        (server("Stopped", state="Idle"), "Idle", "0 executors, stopped 5m ago"),
    ],
)
def test_the_use_of_a_server(obj, reason, shown):
    assert (reasons(obj), summary(obj, NOW)) == ([reason], shown)


def test_an_idle_server_does_not_miss_workers():
    assert reasons(server("Stopped", state="Idle"), cluster=cluster()) == ["Idle"]


TWO = {"executor": {"instances": 2}}
DYNAMIC = {**TWO, "dynamicAllocation": {"enabled": True, "minExecutors": 0}}


@pytest.mark.parametrize(
    ("spec", "running", "reason", "told"),
    [
        (TWO, 2, "ExecutorDoesNotFit", "Fine"),
        (TWO, 2, "AtMaximum", "Fine"),
        (TWO, 1, "ExecutorDoesNotFit", "Fine"),
        (TWO, 1, "AtMaximum", "AtMaximum"),
        (TWO, 0, "ExecutorDoesNotFit", "ExecutorDoesNotFit"),
        (DYNAMIC, 1, "AtMaximum", "Fine"),
        (DYNAMIC, 0, "AtMaximum", "AtMaximum"),
    ],
)
def test_a_server_hears_of_its_cluster_only_while_it_lacks_executors(spec, running, reason, told):
    assert reasons(server(spec=spec, executors={"running": running}), cluster=cluster(2, 2, reason)) == [told]


@pytest.mark.parametrize(
    "obj", [server(executors={"running": 0}), server(state="NotReady", **waiting("ClusterNotReady"))]
)
class TestAServerThatGoesWithout:
    @pytest.mark.parametrize(("type_", "reason"), [("Stalled", "InvalidSpec"), ("Waiting", "NameTaken")])
    def test_is_told_what_holds_its_cluster_up(self, obj, type_, reason):
        condition = {"type": type_, "status": "True", "reason": reason, "message": "its words"}
        (cause,) = explain(Facts(obj, cluster=view(CLUSTER, READY | {"conditions": [condition]})))
        assert (cause.reason, cause.evidence) == ("ClusterNotReady", [f"{reason}: its words"])

    def test_is_told_to_resume_its_cluster(self, obj):
        (cause,) = explain(Facts(obj, cluster=view(CLUSTER, READY, {"suspend": True})))
        assert cause.summary == "Its cluster, cluster/pi, is suspended."
        assert "sparkwright resume cluster/pi" in cause.advice
