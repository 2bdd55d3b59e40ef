"""etcd is restored from a snapshot under an operator that keeps running, and so remembers a future that is undone."""

from contextlib import contextmanager

import pytest

from tests.support.cluster import local_cluster
from tests.support.etcd import Etcd
from tests.support.faults import Before, Reject
from tests.support.jobs import GROUP, RETRY_ONCE, Jobs, uid_of
from tests.support.objects import state_of
from tests.support.schedules import scheduled
from tests.support.waiting import consistently, eventually

# Whether the revision is bumped, how many writes of others come before the operator is back, and its selector.
FORMS = {
    "bumped": (True, 0, ""),
    "bumped, with one watch for all namespaces": (True, 0, "spark=yes"),
    "plain": (False, 0, ""),
    "plain, and soon past the operator's version": (False, 2000, ""),
}
YEARLY = "0 0 1 1 *"


@pytest.fixture
def cluster():
    with local_cluster() as own:
        yield own


@contextmanager
def restoring(cluster, operator, *, bump=True):
    """The body runs on the restored cluster, before the operator can reach it."""
    with operator.proxy.inject(
        Before(lambda: None, forward=False), times=None, verb=("get", "list", "watch", "update")
    ):
        Etcd(cluster.plane).restore(bump=bump)
        cluster.plane.start_api_server()
        cluster.plane.start_controllers()
        yield


def runs_of(cluster, schedule):
    metadata = schedule["metadata"]
    label = f"{GROUP}/scheduled-app-name={metadata['name']}"
    return cluster.client.list("SparkApplication", metadata["namespace"], labels=label)


def tick_of(run):
    return run["metadata"]["annotations"][f"{GROUP}/scheduled-time"]


@pytest.mark.parametrize(("bump", "writes", "selector"), FORMS.values(), ids=FORMS)
def test_jobs_and_schedules_go_on_from_the_restored_state(cluster, bump, writes, selector):
    client, kubelet = cluster.client, cluster.kubelet
    namespace = cluster.new_namespace(labels={"spark": "yes"})
    values = {"sparkJobNamespaceSelector": selector, "spark": {"rbac": {"namespaces": [namespace]}}}
    with cluster.operator(values if selector else {"sparkJobNamespaces": [namespace]}, proxy=True) as operator:
        process = operator.process
        done, born = Jobs(cluster, namespace, "done"), Jobs(cluster, namespace, "born")
        live = [Jobs(cluster, namespace, name) for name in ("finishes", "suspended", "deleted", "retried", "replaced")]
        finishes, suspended, deleted, retried, replaced = live
        kubelet.finish_deletion(done.completed(restartPolicy=RETRY_ONCE))
        drivers = {job: job.running(restartPolicy=RETRY_ONCE) for job in live}
        schedule = client.create(scheduled("often", namespace, "@every 2s", concurrencyPolicy="Allow", catchUpLimit=3))
        # A tick that has run, and of which only the schedule's status tells.
        cluster.wait_for_driver(first_run := eventually(lambda: runs_of(cluster, schedule))[0])
        client.delete(first_run)
        Etcd(cluster.plane).snapshot()

        kubelet.succeed(drivers[finishes])
        finishes.state("COMPLETED")
        suspended.edit(suspend=True)
        suspended.let_go(drivers[suspended])
        suspended.state("SUSPENDED")
        kubelet.finish_deletion(drivers[retried])
        retried.run_next(after=drivers[retried])
        for job in (deleted, replaced):
            client.delete(job.get())
            job.let_go(drivers[job])
        replaced.running()
        born.running()
        client.patch(schedule, {"spec": {"suspend": True}})
        cluster.wait_for(schedule, lambda live: live["status"]["observedGeneration"] == 2)

        with restoring(cluster, operator, bump=bump):
            Etcd(cluster.plane).advance(writes)
            restored_runs = set(map(uid_of, runs_of(cluster, schedule)))
            settled = cluster.refresh(schedule)["status"]["timing"]["settledThrough"]
            written = len(operator.proxy.writes())

        def new_runs():
            return [run for run in runs_of(cluster, schedule) if uid_of(run) not in restored_runs]

        cluster.wait_for_driver(eventually(new_runs)[0])
        assert min(map(tick_of, new_runs())) > settled >= tick_of(first_run)
        # A name that the operator remembers, and the server does not.
        born.completed()
        assert [state_of(job.get()) for job in live] == ["RUNNING"] * len(live)
        for job in live:
            kubelet.succeed(drivers[job])
        for job in (*live, done):
            assert job.state("COMPLETED")["status"]["executionAttempts"] == 1
        pod_writes = [write for write in operator.proxy.writes()[written:] if write.resource == "pods"]
        assert [write for write in pod_writes if any(write.is_about(job.name) for job in (*live, done))] == []
        assert operator.process is process
        assert operator.metric("sparkwright_leader") == 1


@pytest.mark.parametrize("late", ["pods", "sparkapplications"])
def test_a_restored_cache_is_never_read_beside_one_that_is_not(cluster, late):
    """The remembered job would have the restored driver deleted, and the remembered driver would end the job."""
    with cluster.operator({"controllers": ["application"]}, proxy=True, lease=False) as operator:
        (namespace,) = operator.job_namespaces
        suspended, fails = Jobs(cluster, namespace, "suspended"), Jobs(cluster, namespace, "fails")
        drivers = {job: job.running() for job in (suspended, fails)}
        Etcd(cluster.plane).snapshot()
        suspended.edit(suspend=True)
        suspended.terminating(drivers[suspended])
        cluster.kubelet.fail(drivers[fails])
        fails.state("FAILED")

        with restoring(cluster, operator):
            before = len(operator.proxy.requests)
            slow = operator.proxy.inject(Reject(503), times=None, verb="list", resource=late)
        with slow:
            for early in {"pods", "sparkapplications", "services"} - {late}:
                eventually(
                    lambda early=early: operator.proxy.open_watches(resource=early) and listed(operator, before, early)
                )
            consistently(lambda: not [r for r in operator.proxy.requests[before:] if r.is_write and r.status])

        Jobs(cluster, namespace, "new").running()
        for job, driver in drivers.items():
            assert state_of(job.get()) == "RUNNING"
            cluster.kubelet.succeed(driver)
            job.state("COMPLETED")


def listed(operator, since, resource):
    lists = (request for request in operator.proxy.requests[since:] if request.matches(verb="list", resource=resource))
    return any(request.status == 200 and request.query["limit"] != "1" for request in lists)


def test_edits_made_before_the_operator_is_back_hide_no_restore(cluster):
    """Every object is then newer than its record, and its generation is one that the operator has seen before."""
    client = cluster.client
    with cluster.operator(proxy=True, lease=False) as operator:
        (namespace,) = operator.job_namespaces
        job = Jobs(cluster, namespace, "job")
        driver = job.running()
        schedule = client.create(scheduled("edited", namespace, "@daily"))
        cluster.wait_for(schedule, lambda live: live["status"]["observedGeneration"] == 1)
        Etcd(cluster.plane).snapshot()
        client.patch(schedule, {"spec": {"schedule": YEARLY}})
        cluster.wait_for(schedule, lambda live: live["status"]["observedGeneration"] == 2)
        job.edit(suspend=True)
        job.let_go(driver)
        job.state("SUSPENDED")
        # A live job, whose history of deleted drivers is kept.
        job.edit(suspend=False)
        job.run_next(after=driver)

        with restoring(cluster, operator):
            client.patch(schedule, {"spec": {"schedule": "@every 2s"}})
            job.annotate(touched="yes")

        eventually(lambda: runs_of(cluster, schedule))
        cluster.kubelet.succeed(driver)
        assert job.state("COMPLETED", "FAILED")["status"]["attempts"][-1]["reason"] == "Completed"
