"""Usage and executor failures, from pod events to the stored attempt, through restarts of the operator."""

from datetime import timedelta
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import format_time
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.api.usage import Usage
from sparkwright_sidecar.controllers.application.decide import decide
from sparkwright_sidecar.controllers.application.executors import read_executor
from sparkwright_sidecar.controllers.application.holds import Hold, Size, read_hold
from sparkwright_sidecar.controllers.application.observed import Observed
from sparkwright_sidecar.controllers.application.pods import JOB_PODS, PodIndex
from sparkwright_sidecar.kube.cache import Cache
from sparkwright_sidecar.views.usage import running_usage
from tests.sidecar.controllers.application.world import CRASH, NOW, SUCCESS, World

CONTAINER = "spark-kubernetes-executor"
RESOURCES = {"requests": {"cpu": "2"}, "limits": {"memory": "4Gi", "nvidia.com/gpu": "1"}}
DRIVER_SIZE = Size(1000, 1024, 0)
EVICTION = {"type": "DisruptionTarget", "status": "True"}
WORKER_CRASH = """Traceback (most recent call last):
  File "/app/score.py", line 9, in <module>
py4j.protocol.Py4JJavaError: An error occurred while calling o1.count.
: org.apache.spark.SparkException: Python worker exited unexpectedly (crashed)"""


def usage(driver_seconds, executor_seconds):
    return Usage(
        core_seconds=driver_seconds + 2 * executor_seconds,
        memory_gib_seconds=driver_seconds + 4 * executor_seconds,
        gpu_seconds=executor_seconds,
    )


class Job(World):
    """A running job whose executors reach `decide` through the real cache and index."""

    def __init__(self, listed=1000, **spec):
        super().__init__(Settings(maxTrackedExecutors=listed), **spec)
        self.pods, self.writes, self._versions, self._cache = {}, 0, count(1), None
        self.begin()
        self.restart()

    def begin(self, after=0):
        self.settle(after)
        self.change_pod(hold=Hold(DRIVER_SIZE, int(self.now.timestamp())))
        self.run()

    def stop(self):
        self._cache = None

    def restart(self):
        self.index, self._cache = PodIndex(), Cache(JOB_PODS)
        self._cache.subscribe(lambda change: self.index.apply(change, self.now, app_exists=True, app_is_live=True))
        for pod in self.pods.values():
            self._cache.observe(pod)

    def wait(self, seconds):
        self.now += timedelta(seconds=seconds)

    def add(self, number):
        own = {labels.APP_NAME: "pi", labels.SPARK_ROLE: "executor", labels.SUBMISSION_ID: self.status.submission_id}
        self.pods[number] = {
            "metadata": {"name": f"pi-exec-{number}", "namespace": "ns", "uid": f"e{number}", "labels": own},
            "spec": {"containers": [{"name": CONTAINER, "resources": RESOURCES}]},
            "status": {"phase": "Running", "startTime": format_time(self.now)},
        }
        self.touch(number)

    def exit(self, number, code=0, reason="Error", **status):
        state = {"terminated": {"exitCode": code, "reason": reason, "finishedAt": format_time(self.now)}}
        self.pods[number]["status"] |= {"containerStatuses": [{"name": CONTAINER, "state": state}], **status}
        self.touch(number)

    def mark(self, number):
        self.pods[number]["metadata"]["deletionTimestamp"] = format_time(self.now)
        self.touch(number)

    def remove(self, number):
        self.mark(number)
        self.touch(number, deleted=True)
        del self.pods[number]

    def touch(self, number, *, deleted=False):
        self.pods[number]["metadata"]["resourceVersion"] = str(next(self._versions))
        if self._cache:
            self._cache.observe(self.pods[number], deleted=deleted)

    def reconcile(self):
        while True:
            decision = decide(Observed(self.app, self.now, [self.pod], self.index.executors(self.app.key), log=""))
            if decision.status is None or decision.status.to_json() == self.status.to_json():
                return decision
            self.write_status(decision.status.to_json())
            self.writes += 1
            if self.index.has_deleted_executors(self.app.key):
                self.index.forget_settled(self.app.key, self.status)

    def exit_driver(self, ending=SUCCESS):
        self.change_pod(ending=ending, hold=self.pod.hold._replace(until=int(self.now.timestamp())))

    def finish(self, ending=SUCCESS):
        self.exit_driver(ending)
        self.reconcile()
        return self.status.last_attempt


def failures(attempt):
    return {each.reason: (each.count, each.exit_code, each.limit) for each in attempt.executor_failures}


STEPS = st.tuples(
    st.sampled_from(["add", "add", "oom", "exit", "touch", "remove", "look", "restart"]), st.integers(0, 9)
)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(STEPS, max_size=30), st.sampled_from([0, 2, 1000]))
def test_every_second_and_every_failure_counts_once(steps, listed):
    job, numbers, live, held, killed = Job(listed), count(), set(), 0, 0
    for step, pick in steps:
        job.wait(pick + 1)
        held += (pick + 1) * len(live)
        among = sorted(live if step in ("oom", "exit") else job.pods)
        number = among[pick % len(among)] if among else None
        if step == "add":
            job.add(number := next(numbers))
            live.add(number)
        elif step in ("look", "restart"):
            job.reconcile()
            if step == "restart":
                job.restart()
        elif number is None:
            continue
        elif step == "touch":
            # Of an ended pod that the map has no room for, a new operator would know only the new version.
            if number in live or listed == 1000:
                job.touch(number)
        else:
            job.remove(number) if step == "remove" else job.exit(number, *((137, "OOMKilled") if step == "oom" else ()))
            killed += step == "oom"
            live.discard(number)
    attempt = job.finish()
    assert attempt.usage == usage(int((job.now - NOW).total_seconds()), held)
    assert sum(each.count for each in attempt.executor_failures) == killed


@pytest.mark.parametrize("listed", [0, 1000])
def test_executors_that_went_unseen_count_until_their_driver_ended(listed):
    job = Job(listed)
    job.add(1)
    job.add(2)
    job.wait(100)
    job.reconcile()
    job.stop()
    job.wait(20)
    job.exit(1)
    job.add(3)
    job.wait(30)
    job.remove(2)
    job.remove(3)
    job.exit_driver()
    job.wait(3600)
    job.restart()
    job.reconcile()
    # Nothing tells of the third.
    assert job.status.last_attempt.usage == usage(150, 120 + 150)


def test_a_failure_that_was_stored_survives_its_pod_and_the_operator():
    job = Job()
    job.add(1)
    job.exit(1, 137, "OOMKilled")
    job.reconcile()
    job.stop()
    job.mark(1)
    job.restart()
    job.reconcile()
    job.stop()
    job.remove(1)
    job.restart()
    assert failures(job.finish()) == {"OOMKilled": (1, 137, "4Gi")}


def test_a_stream_shows_its_usage_and_time_alone_writes_nothing():
    job = Job()
    job.add(1)
    job.reconcile()
    before, month = job.writes, 30 * 86400
    job.wait(month)
    job.restart()
    job.reconcile()
    assert (job.writes, running_usage(job.status, job.now)) == (before, usage(month, month))
    assert (job.finish().usage, running_usage(job.status, job.now)) == (usage(month, month), Usage())


def test_a_job_that_succeeds_is_written_only_when_a_state_changes():
    job = Job()
    job.add(1)
    job.reconcile()
    for change in (job.mark, job.touch):
        job.wait(60)
        change(1)
        job.reconcile()
    job.add(2)
    job.wait(1)
    job.remove(2)
    job.reconcile()
    assert job.writes == 1
    assert (job.finish().usage, job.writes) == (usage(121, 122), 2)


def test_a_job_that_an_earlier_release_started_gets_its_tally():
    job = Job()
    job.add(1)
    job.reconcile()
    job.write_status({key: value for key, value in job.app.obj["status"].items() if key != "tally"})
    job.wait(500)
    job.reconcile()
    assert running_usage(job.status, job.now) == usage(500, 500)


def test_counted_executors_are_forgotten():
    job = Job()
    job.add(1)
    job.reconcile()
    job.remove(1)
    job.reconcile()
    assert job.index.executors(job.app.key) == []


def test_attempts_that_drop_off_the_list_keep_their_usage():
    job = Job(restartPolicy={"type": "OnFailure", "onFailureRetries": 9})
    for _ in range(8):
        job.wait(10)
        job.finish(CRASH)
        job.begin(after=301)
    assert (job.status.earlier_usage, job.status.total_usage) == (usage(30, 0), usage(80, 0))


# How it exits, whether its pod was being deleted, and the failure that is recorded.
EXITS = {
    "an OOM kill": ({"code": 137, "reason": "OOMKilled"}, False, "OOMKilled"),
    "an OOM kill of its Python worker": ({"code": 0, "reason": "OOMKilled"}, True, "OOMKilled"),
    "another kill": ({"code": 137}, False, "Error"),
    "a full heap": ({"code": 52}, True, "OutOfHeap"),
    "a drain": ({"code": 143, "conditions": [EVICTION]}, True, "Evicted"),
    "a scale-down": ({"code": 143}, True, None),
    "its work done": ({"code": 0, "reason": "Completed"}, False, None),
}


@pytest.mark.parametrize(("exit_", "deleting", "reason"), EXITS.values(), ids=EXITS)
def test_how_an_executor_ended_outlasts_its_quick_deletion(exit_, deleting, reason):
    job = Job()
    job.add(1)
    if deleting:
        job.mark(1)
    job.exit(1, **exit_)
    job.remove(1)
    assert failures(job.finish()) == ({reason: (1, exit_["code"], "4Gi")} if reason else {})


def test_an_evicted_executor_that_goes_without_an_exit_has_failed():
    job = Job()
    job.add(1)
    job.pods[1]["status"]["conditions"] = [EVICTION]
    job.remove(1)
    assert failures(job.finish()) == {"Evicted": (1, None, "4Gi")}


@pytest.mark.parametrize(("was_killed", "cause"), [(True, "ExecutorOOMKilled"), (False, "PythonWorkerCrashed")])
def test_a_crashed_worker_waits_briefly_for_the_kubelets_word(was_killed, cause):
    job = Job()
    job.add(1)
    job.exit_driver(CRASH._replace(log=WORKER_CRASH))
    due = job.reconcile().until
    assert (job.app.state, due) == ("RUNNING", job.now + timedelta(seconds=5))
    job.exit(1, 0, "OOMKilled") if was_killed else job.wait(5)
    job.reconcile()
    assert job.status.last_attempt.cause == cause


def test_a_pod_holds_its_sidecars_too_and_nothing_before_it_has_a_node():
    job = Job()
    job.add(1)
    pod = job.pods[1]
    pod["spec"]["containers"].append({"name": "proxy", "resources": {"requests": {"cpu": "50m", "memory": "64Mi"}}})
    assert read_executor(pod).hold == Hold(Size(2050, 4160, 1), int(NOW.timestamp()))
    assert read_hold(pod | {"status": {"phase": "Pending"}}, has_ended=False) is None
