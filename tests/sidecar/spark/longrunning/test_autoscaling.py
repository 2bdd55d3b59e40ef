"""The decisions, in a simulated cluster whose master, ReplicaSets and pods each act at their own pace."""

import itertools
import random
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import pytest

from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.cluster import naming
from sparkwright_sidecar.spark.cluster.autoscaling import writes
from sparkwright_sidecar.spark.cluster.autoscaling.decide import LEAST_STEP, Memory, decide
from sparkwright_sidecar.spark.cluster.autoscaling.fleet import fleets_of
from sparkwright_sidecar.spark.cluster.autoscaling.pages import Claim, MasterState, Worker
from sparkwright_sidecar.spark.cluster.offline import check
from sparkwright_sidecar.spark.cluster.reading import read_cluster
from tests.support.long_running import GROUP_LABEL, group, spark_cluster

IDLE = 60
COST = "controller.kubernetes.io/pod-deletion-cost"
SHUFFLE = {"spark.shuffle.service.enabled": "true"}


def scaled(name="a", most=10, least=0, cpu=2, memory="4Gi"):
    bounds = {"minReplicas": least, "maxReplicas": most, "idleSeconds": IDLE}
    return group(name, None, cpu=cpu, memory=memory, autoscaling=bounds)


@dataclass(eq=False)
class Pod:
    group: str
    host: str
    state: str = "Pending"
    """Pending, Stopped, or the master's word for its worker."""
    is_ready: bool = False
    annotations: dict = field(default_factory=dict)
    seen_mark: bool = False


@dataclass(eq=False)
class App:
    id: str
    most: int | None = None
    cores: int = 1
    memory: int = 512
    limit: int | None = None
    executors: list = field(default_factory=list)
    past: list = field(default_factory=list)

    def claim(self):
        granted, hosts = self.cores * len(self.executors), frozenset(pod.host for pod in self.past)
        return Claim(
            self.id,
            self.memory,
            granted,
            cores_left=None if self.most is None else self.most - granted,
            executors_left=None if self.limit is None else max(self.limit - len(self.executors), 0),
            executor_cores=self.cores if hosts else None,
            hosts=hosts,
        )


class World:
    """`pace` is the chance that a pod takes its next step in a tick of 5 s."""

    def __init__(self, *groups, seed=0, pace=1.0, **spec):
        self.random, self.pace, self.now = random.Random(seed), pace, datetime(2026, 1, 1, tzinfo=UTC)
        self.edit(*groups, **spec)
        self.counts = {each.name: 0 for each in self.cluster.groups}
        self.pods, self.apps, self.history, self.memory, self.said = [], [], [], Memory(), {}
        self.status, self.no_nodes, self.no_quota, self.numbers = "ALIVE", set(), set(), itertools.count()

    def edit(self, *groups, **spec):
        metadata = {"uid": "uid", "generation": 1}
        self.cluster = read_cluster(spark_cluster(workerGroups=list(groups), metadata=metadata, **spec))
        self.sizes = {each.name: each.size for each in self.cluster.groups}

    def submit(self, **fields):
        self.apps.append(App(f"app-{next(self.numbers)}", **fields))
        return self.apps[-1]

    def run(self, seconds, between=lambda: None):
        """`between` happens after each reading, and before what is decided from it takes effect."""
        for _ in range(seconds // 5):
            self.now += timedelta(seconds=5)
            self._step_pods()
            self.schedule()
            scalings = self._decide()
            between()
            self.schedule()
            self._apply(scalings)
        return self

    def on(self, pod):
        return [app for app in self.apps for each in app.executors if each is pod]

    def schedule(self):
        for app, pod in itertools.product(self.apps, self.pods):
            while pod.state == "ALIVE" and app.claim().is_short and self._fits(app, pod):
                app.executors.append(pod)
                app.past.append(pod)

    def _fits(self, app, pod):
        size, there = self.sizes[pod.group], [*self.on(pod), app]
        is_allowed = app.most is None or app.claim().cores_left >= app.cores
        has_room = sum(a.cores for a in there) <= size.cores and sum(a.memory for a in there) <= size.memory_mib
        return is_allowed and has_room

    def _step_pods(self):
        for pod in self.pods:
            if self.random.random() >= self.pace or (pod.state == "Pending" and pod.group in self.no_nodes):
                continue
            is_marked = naming.DRAIN in pod.annotations
            if pod.state in ("Pending", "Stopped") and not is_marked:
                pod.state, pod.is_ready = "ALIVE", True
            elif pod.state == "ALIVE" and pod.seen_mark and not self.on(pod):
                pod.state = "DECOMMISSIONED"
            elif pod.state == "DECOMMISSIONED" and self.random.random() < 0.25:
                pod.state, pod.is_ready = "Stopped", False
            pod.seen_mark = is_marked

    def _decide(self):
        workers = [
            Worker(
                host=pod.host,
                state=pod.state,
                cores=self.sizes[pod.group].cores,
                memory=self.sizes[pod.group].memory_mib,
                coresused=sum(app.cores for app in self.on(pod)),
            )
            for pod in self.pods
            if pod.state.isupper()
        ]
        master = MasterState(self.status, workers, [app.claim() for app in self.apps])
        live = {f"Deployment/demo-worker-{name}": self._deployment(name) for name in self.counts}
        fleets = fleets_of(self.cluster, live, list(map(self._pod, self.pods)), master)
        scalings, self.memory = decide(fleets, master, self.now, self.memory)
        assert decide(fleets, master, self.now, self.memory)[0] == scalings
        return scalings

    def _deployment(self, name):
        pods = sum(pod.group == name for pod in self.pods)
        status = {"observedGeneration": 1, "replicas": pods, "updatedReplicas": pods}
        return {"metadata": {"generation": 1}, "spec": {"replicas": self.counts[name]}, "status": status}

    def _pod(self, pod):
        metadata = {
            "name": pod.host,
            "uid": pod.host,
            "annotations": dict(pod.annotations),
            "labels": {GROUP_LABEL: pod.group, "pod-template-hash": "h"},
            "ownerReferences": [{"controller": True, "name": f"demo-worker-{pod.group}-h"}],
        }
        conditions = [{"type": "Ready", "status": str(pod.is_ready)}]
        return {"metadata": metadata, "status": {"podIP": pod.host, "conditions": conditions}}

    def _apply(self, scalings):
        self.said = {each.fleet.name: writes.status_of(each, self.now) for each in scalings}
        groups = [{"name": name, "autoscaling": each.model_dump(by_alias=True)} for name, each in self.said.items()]
        self.cluster.obj["status"] = {"observedGeneration": 1, "workerGroups": groups}
        for scaling in scalings:
            name = scaling.fleet.name
            for obj, change in writes.pod_annotations(scaling, self.now):
                pod = next(pod for pod in self.pods if pod.host == obj["metadata"]["uid"])
                pod.annotations = {key: value for key, value in (pod.annotations | change).items() if value}
            if scaling.count != self.counts[name]:
                self.history.append((self.now, name, self.counts[name], scaling.count))
                self.counts[name] = scaling.count
            self._replicate(name)

    def _replicate(self, name):
        pods = [pod for pod in self.pods if pod.group == name]
        self.random.shuffle(pods)
        pods.sort(key=lambda pod: (pod.state != "Pending", pod.is_ready, int(pod.annotations.get(COST, 0))))
        for pod in pods[: max(len(pods) - self.counts[name], 0)]:
            assert not self.on(pod), "a busy worker is removed"
            self.pods.remove(pod)
        for _ in range(0 if name in self.no_quota else self.counts[name] - len(pods)):
            self.pods.append(Pod(name, f"host-{next(self.numbers)}"))

    def steps(self, name="a"):
        return [count for _, each, _, count in self.history if each == name]

    def reason(self, name="a"):
        return self.said[name].reason


GROWTH = {
    "to what spark.cores.max asks, after one worker has shown that it fits": ({"most": 7}, [1, 4], "Steady"),
    "in bounded steps to the maximum without spark.cores.max": ({}, [1, 5, 10, 20, 30], "AtMaximum"),
    "to the executors that dynamic allocation asks for": ({"limit": 3, "cores": 2}, [1, 3], "Steady"),
    "not for a dynamic application that asks for none": ({"limit": 0}, [], "Steady"),
    "further where memory runs out before cores": ({"most": 4, "memory": 3000}, [1, 3, 4], "Steady"),
    "not for an executor with too much memory": ({"memory": 9000}, [], "ExecutorDoesNotFit"),
    "once for an executor with too many cores": ({"cores": 4}, [1, 0], "ExecutorDoesNotFit"),
    "once for cores that make no whole executor": ({"most": 3, "cores": 2}, [1, 2, 1], "Steady"),
}


@pytest.mark.parametrize(("app", "steps", "reason"), GROWTH.values(), ids=GROWTH)
def test_it_grows(app, steps, reason):
    world = World(scaled(most=30))
    world.submit(**app)
    world.run(300)
    world.memory = Memory()  # A restart.
    world.run(300)
    assert (world.steps(), world.reason()) == (steps, reason)


def test_an_executor_that_does_not_fit_is_told_of_while_its_worker_drains():
    world = World(scaled(most=1, cpu=1))
    world.submit(cores=2, most=2)
    reasons = [world.run(5).reason() for _ in range(60)]
    assert world.steps() == [1, 0]
    assert [reason for reason, _ in itertools.groupby(reasons)] == ["Growing", "Steady", "ExecutorDoesNotFit"]


def test_a_worker_that_loses_its_mark_begins_its_idle_time_again():
    world = World(scaled())
    world.submit(most=1)
    [pod] = world.run(30).pods
    world.apps.clear()
    world.pace = 0
    world.run(IDLE + 10)
    assert pod.annotations.pop(naming.DRAIN)
    world.run(IDLE)
    assert naming.DRAIN not in pod.annotations
    world.run(5)
    assert naming.DRAIN in pod.annotations


@pytest.mark.parametrize(("count", "changes"), [(2, [{naming.DRAIN: None, COST: "7"}]), (1, [])])
def test_a_held_spec_takes_marks_back_unless_the_count_is_lowered_already(count, changes):
    own = {GROUP_LABEL: "a", "sparkoperator.k8s.io/cluster-name": "demo"}
    pods = [{"metadata": {"labels": own, "annotations": each}} for each in ({naming.DRAIN: "2026-01-01T00:00:00Z"}, {})]
    spec = {"replicas": count, "template": {"metadata": {"annotations": {COST: "7"}}}}
    live = {"Deployment/demo-worker-a": {"spec": spec, "status": {"updatedReplicas": 2}}}
    assert list(writes.unmarking(live, pods)) == [(pods[0], change) for change in changes]


def test_it_shrinks_to_the_minimum_after_the_idle_time_and_keeps_the_busy():
    world = World(scaled(least=1))
    small, large = world.submit(most=1), world.submit(most=7)
    world.run(60).apps.remove(large)
    assert world.run(IDLE - 5).counts == {"a": 4}
    assert world.run(30).pods == small.executors
    world.apps.clear()
    assert world.run(600).counts == {"a": 1}


def test_a_worker_that_gets_an_executor_as_it_is_marked_stays():
    world = World(scaled())
    world.submit(most=1)
    [pod] = world.run(30).pods
    world.apps.clear()
    world.run(IDLE - 5).run(5, between=lambda: world.submit(most=1))
    assert naming.DRAIN in pod.annotations
    assert (world.run(600).pods, pod.state, pod.annotations) == ([pod], "ALIVE", {})


def test_a_marked_worker_is_not_removed_until_it_has_stopped_taking_work():
    world = World(scaled())
    world.submit(most=1)
    [pod] = world.run(30).pods
    world.apps.clear()
    world.pace = 0
    world.run(IDLE + 60)
    assert naming.DRAIN in pod.annotations
    assert world.run(5, between=lambda: world.submit(most=1)).pods == [pod]


def test_a_busy_worker_that_is_not_ready_holds_up_the_removal_of_others():
    world = World(scaled())
    stays, goes = world.submit(most=2), world.submit(most=2)
    world.run(30).apps.remove(goes)
    stays.executors[0].is_ready = False
    assert world.run(600).counts == {"a": 2}
    stays.executors[0].is_ready = True
    assert world.run(30).counts == {"a": 1}


@pytest.mark.parametrize(("conf", "kept"), [({}, 0), (SHUFFLE, 2)])
def test_shuffle_files_keep_a_worker_until_their_application_ends(conf, kept):
    world = World(scaled(), sparkConf=conf)
    app = world.submit(limit=2, cores=2)
    world.run(30)
    app.limit, app.executors = 0, []
    assert world.run(600).counts == {"a": kept}
    world.apps.clear()
    assert world.run(600).counts == {"a": 0}


def test_it_holds_still_while_the_master_recovers():
    world = World(scaled())
    world.submit(most=2)
    world.run(30).apps.clear()
    world.status = "RECOVERING"
    assert (world.run(600).steps(), world.reason()) == ([1], "MasterNotAlive")


def test_groups_are_used_in_order_by_what_fits():
    world = World(scaled("a", most=2), scaled("b", cpu=4, memory="16Gi"), scaled("c"))
    world.submit(most=8)
    assert world.run(120).counts == {"a": 2, "b": 1, "c": 0}
    world.submit(most=1, memory=9000)
    assert world.run(120).counts == {"a": 2, "b": 2, "c": 0}
    assert {world.reason(name) for name in "abc"} == {"Steady"}


@pytest.mark.parametrize("lack", ["no_nodes", "no_quota"])
def test_workers_that_never_come_bring_no_more_and_the_next_group_is_asked(lack):
    world = World(scaled("a"), scaled("b"))
    getattr(world, lack).add("a")
    world.submit(most=2)
    assert world.run(170).counts == {"a": 1, "b": 0}
    assert (world.run(30).counts, world.reason()) == ({"a": 1, "b": 1}, "WorkersPending")
    assert (world.run(600).steps("a"), world.steps("b")) == ([1, 0], [1])


def test_a_lower_maximum_takes_workers_only_as_they_fall_idle():
    world = World(scaled())
    world.submit(most=6)
    world.run(60).edit(scaled(most=1))
    assert (world.run(600).counts, world.reason()) == ({"a": 3}, "Draining")
    world.apps.clear()
    assert world.run(30).counts == {"a": 1}


@pytest.mark.parametrize("seed", range(10))
def test_no_busy_worker_is_removed_and_nothing_flaps(seed):
    pick = random.Random(seed)
    groups = [scaled(name, pick.randint(2, 9), pick.randint(0, 2), pick.choice([1, 2, 4])) for name in "ab"]
    world = World(*groups, seed=seed, pace=pick.uniform(0.4, 1), sparkConf=pick.choice([{}, SHUFFLE]))

    def anything():
        roll, app = pick.random(), pick.choice(world.apps or [None])
        if roll < 0.04:
            cores, memory = pick.choice([1, 1, 2, 8]), pick.choice([512, 512, 2000, 9000])
            most, limit = pick.choice([None, cores, cores + 3]), pick.choice([None, 0, 3])
            world.submit(most=most, cores=cores, memory=memory, limit=limit)
        elif roll < 0.09 and app:
            world.apps.remove(app)
        elif roll < 0.14 and app and app.limit is not None:
            app.limit = pick.randint(0, 5)
            del app.executors[app.limit :]
        elif roll > 0.99:
            world.memory = Memory()
        elif roll > 0.98:
            world.no_nodes ^= {"a"}

    world.run(1500, anything).no_nodes.clear()
    settled = len(world.run(900).history)
    assert len(world.run(400).history) == settled, "it changes while nothing else does"
    world.apps.clear()
    assert world.run(500).counts == {each["name"]: each["autoscaling"]["minReplicas"] for each in groups}

    for each in groups:
        grown_at, bounds = None, each["autoscaling"]
        for at, _, before, after in (change for change in world.history if change[1] == each["name"]):
            assert bounds["minReplicas"] <= after <= min(bounds["maxReplicas"], before + max(before, LEAST_STEP))
            assert after > before or at >= grown_at + timedelta(seconds=IDLE)
            grown_at = at if after > before else grown_at


REFUSED = {
    "replicas": ({"replicas": 2}, {}, "cannot be set beside autoscaling"),
    "crossed bounds": ({"autoscaling": {"minReplicas": 3, "maxReplicas": 2}}, {}, "is above maxReplicas"),
    "no maximum": ({"autoscaling": {}}, {}, "required"),
    "no decommissioning": ({}, {"spark.decommission.enabled": "false"}, "remove spark.decommission.enabled"),
    "a login": ({}, {"spark.ui.filters": "a.Filter"}, "plain HTTP"),
    "TLS": ({}, {"spark.ssl.enabled": "true"}, "plain HTTP"),
}


@pytest.mark.parametrize(("fields", "conf", "message"), REFUSED.values(), ids=REFUSED)
def test_refused(fields, conf, message):
    [problem] = check(spark_cluster(workerGroups=[scaled() | fields], sparkConf=conf), Settings())
    assert problem.severity == "error"
    assert message in problem.message
