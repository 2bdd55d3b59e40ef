"""Spark resources that the real Flux syncs, as a Kustomization and as a HelmRelease."""

from datetime import datetime, timedelta

import pytest

from sparkwright.sandbox.install import ensure_namespace
from tests.interop.audit import audited_cluster, writes_to
from tests.interop.flux import is_ready, running_flux, versions
from tests.interop.flux_folder import KINDS, synced_folder
from tests.support.gitops import sparkwright
from tests.support.jobs import Jobs
from tests.support.manifests import example_manifests
from tests.support.objects import application, condition_of, merged, state_of
from tests.support.recordings import record
from tests.support.rendering import run_tool
from tests.support.schedules import scheduled
from tests.support.waiting import consistently, eventually

pytestmark = [pytest.mark.usefixtures("operator"), pytest.mark.parametrize("kind", KINDS)]

NAMESPACE = "spark-jobs"
RERUN, RUN_NOW = "sparkoperator.k8s.io/rerun", "sparkoperator.k8s.io/run-now"
# Flux looks at health every five seconds.
TWO_POLLS = 11


@pytest.fixture(scope="module")
def cluster():
    with audited_cluster() as started:
        started.timeout = 180
        started.releases.of(NAMESPACE)
        yield started


@pytest.fixture(scope="module")
def operator(cluster):
    ensure_namespace(cluster.client, NAMESPACE)
    with cluster.operator({"sparkJobNamespaces": [NAMESPACE]}, lease=False) as running:
        yield running


@pytest.fixture(scope="module")
def flux(cluster):
    with running_flux(cluster) as started:
        yield started


@pytest.fixture
def folder(flux, kind, name):
    with synced_folder(flux, kind, name, NAMESPACE) as synced:
        yield synced


def flux_writes(cluster, obj):
    return [write for write in writes_to(cluster, obj) if write["manager"].endswith("-controller")]


def runs(cluster, job):
    return len(cluster.releases.assert_at_most_once(NAMESPACE, job["metadata"]["name"]))


def kubectl(cluster, verb, obj, *arguments):
    target = f"{obj['kind']}/{obj['metadata']['name']}"
    run_tool("kubectl", verb, "-n", NAMESPACE, target, *arguments, kubeconfig=cluster.kubeconfig)


def test_it_stays_in_sync_through_a_jobs_whole_life(cluster, flux, folder, name):
    job = application(name, NAMESPACE, mode=None, timeToLiveSeconds=0)

    def assert_in_sync():
        before = flux_writes(cluster, job)
        assert is_ready(flux.reconcile(folder.sync), revision)
        assert flux_writes(cluster, job) == before
        assert is_ready(flux.reconcile(folder.sync, force=True), revision)
        assert (cluster.refresh(job)["metadata"]["generation"], runs(cluster, job)) == (1, 1)

    revision = folder.push(job)
    driver = cluster.wait_for_driver(job)
    assert not is_ready(cluster.refresh(folder.sync))
    cluster.kubelet.run(cluster.kubelet.add_executor(cluster.kubelet.run(driver)))
    flux.wait_until_ready(folder.sync, revision)
    assert_in_sync()
    cluster.wait_until_gone(cluster.kubelet.succeed(driver))
    assert_in_sync()
    assert state_of(cluster.refresh(job)) == "COMPLETED"


def test_no_example_drifts(cluster, flux, kind, name):
    examples = [
        merged(obj, {"metadata": {"name": f"{kind[0].lower()}{number}", "namespace": NAMESPACE}})
        for number, obj in enumerate(example_manifests())
    ]
    no_wait = {"wait": False} if kind == "Kustomization" else {"install": {"disableWait": True}}
    with synced_folder(flux, kind, name, NAMESPACE, spec=no_wait) as folder:
        flux.wait_until_ready(folder.sync, folder.push(*examples))
        for obj in examples:
            cluster.wait_for(obj, lambda live: live["status"]["observedGeneration"] == 1)
        assert is_ready(flux.reconcile(folder.sync))
    assert [len(flux_writes(cluster, obj)) for obj in examples] == [1] * len(examples)
    for obj in examples:
        cluster.client.delete(obj)


def test_each_request_reruns_once_and_what_flux_then_writes_reruns_nothing(cluster, flux, kind):
    """tests/cluster/gitops/test_flux_writes.py tells the same story with the recording."""
    name, kubelet, steps = f"in-{kind.lower()}", cluster.kubelet, {}
    job = application(name, NAMESPACE, rerunToken="1", timeToLiveSeconds=86400)

    def note(step, expected_runs):
        steps[step] = [stable(write) for write in flux_writes(cluster, job)[sum(map(len, steps.values())) :]]
        assert runs(cluster, job) == expected_runs

    with synced_folder(flux, kind, name, NAMESPACE) as folder:
        revision = folder.push(job)
        driver = kubelet.run(cluster.wait_for_driver(job))
        flux.wait_until_ready(folder.sync, revision)
        note("first sync", 1)

        # A Kustomization removes what kubectl added: here, before the old driver has stopped.
        kubectl(cluster, "annotate", job, f"{RERUN}=by-kubectl")
        cluster.wait_for_state(job, "INVALIDATING")
        flux.reconcile(folder.sync, wait=False)
        if kind == "Kustomization":
            cluster.wait_for(job, lambda live: RERUN not in live["metadata"].get("annotations", {}))
        kubelet.finish_deletion(driver)
        driver = kubelet.succeed(cluster.wait_for_driver(job, after=driver))
        assert is_ready(flux.reconcile(folder.sync))
        note("after kubectl annotate", 2)

        run_command(cluster, "rerun", name)
        driver = kubelet.succeed(cluster.wait_for_driver(job, after=driver))
        assert is_ready(flux.reconcile(folder.sync))
        assert RERUN in cluster.refresh(job)["metadata"]["annotations"]
        note("after sparkwright rerun", 3)

        assert is_ready(flux.reconcile(folder.sync, force=True))
        note("forced", 3)

        kubectl(cluster, "patch", job, "--type=merge", "--patch", '{"spec": {"timeToLiveSeconds": 99999}}')
        assert is_ready(flux.reconcile(folder.sync))
        assert cluster.refresh(job)["spec"]["timeToLiveSeconds"] == 86400
        note("after kubectl patch", 3)

        revision = folder.push(merged(job, {"spec": {"rerunToken": "2"}}))
        driver = cluster.wait_for_driver(job, after=driver)
        assert not is_ready(cluster.refresh(folder.sync), revision)
        kubelet.succeed(driver)
        flux.wait_until_ready(folder.sync, revision)
        note("new token in Git", 4)
    record(f"flux-writes-{kind.lower()}", versions(), steps=steps)


def stable(write):
    """Flux's clean-up sends all of managedFields back. Their times, and the operator's own entry, are left out."""
    for operation in write["body"] if isinstance(write["body"], list) else ():
        if operation["path"] == "/metadata/managedFields":
            entries = [entry for entry in operation["value"] if "subresource" not in entry]
            operation["value"] = [merged(entry, {"time": None}) for entry in entries]
    return write


def run_command(cluster, verb, name):
    sparkwright(verb, name, "-n", NAMESPACE, "--kubeconfig", cluster.kubeconfig)


def test_a_failed_job_is_not_run_again_until_a_commit_mends_it(cluster, flux, folder, name):
    job = application(name, NAMESPACE)
    folder.push(job)
    driver = cluster.kubelet.fail(cluster.wait_for_driver(job))
    flux.wait_for(folder.sync, lambda live: "status: 'Failed'" in condition_of(live, "Ready")["message"])
    assert not is_ready(flux.reconcile(folder.sync))
    assert runs(cluster, job) == 1

    revision = folder.push(merged(job, {"spec": {"arguments": ["mended"]}}))
    cluster.kubelet.succeed(cluster.wait_for_driver(job, after=driver))
    flux.wait_until_ready(folder.sync, revision)
    assert runs(cluster, job) == 2


def test_a_schedule_runs_once_for_each_request_and_then_at_the_time_of_a_commit(cluster, flux, folder, name):
    def started():
        return cluster.client.list(
            "SparkApplication", NAMESPACE, labels=f"sparkoperator.k8s.io/scheduled-app-name={name}"
        )

    def assert_started(count):
        eventually(lambda: len(started()) >= count)
        assert is_ready(flux.reconcile(folder.sync, force=True))
        assert len(started()) == count

    flux.wait_until_ready(folder.sync, folder.push(scheduled(name, NAMESPACE, "@every 1000h", runNowToken="1")))
    assert_started(0)
    schedule = scheduled(name, NAMESPACE, "@every 1000h", runNowToken="2")
    flux.wait_until_ready(folder.sync, folder.push(schedule))
    assert_started(1)
    kubectl(cluster, "annotate", schedule, f"{RUN_NOW}=by-kubectl")
    assert_started(2)
    run_command(cluster, "run-now", name)
    assert_started(3)

    by_request = {run["metadata"]["name"] for run in started()}
    flux.wait_until_ready(folder.sync, folder.push(merged(schedule, {"spec": {"schedule": "@every 15s"}})))
    owners = cluster.refresh(schedule)["metadata"]["managedFields"]
    (applied,) = (datetime.fromisoformat(entry["time"]) for entry in owners if entry["operation"] == "Apply")
    ticks = eventually(lambda: [run for run in started() if run["metadata"]["name"] not in by_request])
    first = min(run["metadata"]["annotations"]["sparkoperator.k8s.io/scheduled-time"] for run in ticks)
    assert datetime.fromisoformat(first) == applied + timedelta(seconds=15)

    flux.wait_until_ready(folder.sync, folder.push())
    eventually(lambda: not started(), "the schedule's runs to go with it")


def test_a_deleted_job_comes_back_and_a_removed_one_goes(cluster, flux, folder, name):
    jobs = [application(f"{name}-{letter}", NAMESPACE) for letter in "ab"]
    with cluster.kubelet.automatic(NAMESPACE, labels=f"sparkoperator.k8s.io/app-name in ({name}-a, {name}-b)"):
        flux.wait_until_ready(folder.sync, folder.push(*jobs))
        deleted = cluster.wait_for_driver(jobs[0])
        cluster.client.delete(jobs[0])
        assert is_ready(flux.reconcile(folder.sync))
        drivers = [cluster.wait_for_driver(jobs[0], after=deleted), cluster.wait_for_driver(jobs[1])]

        flux.wait_until_ready(folder.sync, folder.push(jobs[1]))
        cluster.wait_until_gone(drivers[0])
        assert [runs(cluster, job) for job in jobs] == [2, 1]
        flux.wait_until_ready(folder.sync, folder.push())
        for obj in (*jobs, drivers[1]):
            cluster.wait_until_gone(obj)


def test_a_dependent_waits_for_the_result(cluster, flux, kind, name):
    job, next_job = application(name, NAMESPACE), application(f"{name}-next", NAMESPACE)

    def is_held_back():
        return not cluster.client.find("SparkApplication", f"{name}-next", NAMESPACE)

    with (
        synced_folder(flux, kind, name, NAMESPACE, "--wait-for", "completed") as first,
        synced_folder(flux, kind, f"{name}-next", NAMESPACE, spec={"dependsOn": [{"name": name}]}) as second,
    ):
        first.push(job)
        revision = second.push(next_job)
        driver = cluster.kubelet.run(cluster.wait_for_driver(job))
        flux.wait_for(second.sync, lambda live: condition_of(live, "Ready")["reason"] == "DependencyNotReady")
        consistently(is_held_back, seconds=TWO_POLLS)

        run_command(cluster, "suspend", name)
        Jobs(cluster, NAMESPACE, name).let_go(driver)
        cluster.wait_for_state(job, "SUSPENDED")
        consistently(is_held_back, seconds=TWO_POLLS)

        run_command(cluster, "resume", name)
        cluster.kubelet.succeed(cluster.wait_for_driver(job, after=driver))
        cluster.kubelet.run(cluster.wait_for_driver(next_job))
        flux.wait_until_ready(second.sync, revision)
