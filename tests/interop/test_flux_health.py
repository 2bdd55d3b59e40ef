"""The real Flux's verdict on each row of the health table in docs/gitops.md."""

import re
from contextlib import ExitStack

import pytest

from tests.interop.flux import CANCEL_HEALTH_CHECKS, SHORT_TIMEOUT, is_ready, running_flux, versions
from tests.interop.flux_folder import KINDS, synced_folder
from tests.support.cluster import local_cluster
from tests.support.gitops import printed
from tests.support.jobs import ALWAYS, Jobs
from tests.support.long_running import CLUSTER_LABEL, CONNECT_LABEL, group, spark_cluster, spark_connect
from tests.support.objects import application, condition_of, merged, state_of, unique_name
from tests.support.recordings import record
from tests.support.schedules import scheduled

WAIT_FOR = ("running", "completed")
IN_PROGRESS, CURRENT, FAILED = ("InProgress",) * 2, ("Current",) * 2, ("Failed",) * 2
UNTIL_COMPLETED = ("Current", "InProgress")
# Each object's name, and its verdict under each value of --wait-for.
EXPECTED = {
    "new": IN_PROGRESS,
    "edited": IN_PROGRESS,
    "asked-to-rerun": IN_PROGRESS,
    "failed-and-asked-to-rerun": IN_PROGRESS,
    "being-deleted": IN_PROGRESS,
    "queued": IN_PROGRESS,
    "queued-by-kueue": IN_PROGRESS,
    "starting": IN_PROGRESS,
    "between-retries": IN_PROGRESS,
    "cluster-starting": IN_PROGRESS,
    "server-starting": IN_PROGRESS,
    "running": UNTIL_COMPLETED,
    "completed": CURRENT,
    "completed-rerun": CURRENT,
    "schedule": CURRENT,
    "cluster": CURRENT,
    "server": CURRENT,
    "suspended": UNTIL_COMPLETED,
    "schedule-suspended": CURRENT,
    "cluster-suspended": CURRENT,
    "restored": IN_PROGRESS,
    "failed": FAILED,
    "crash-looping": FAILED,
    "invalid": FAILED,
    "invalid-and-asked-to-rerun": FAILED,
    "schedule-invalid": FAILED,
    "cluster-invalid": FAILED,
    "server-invalid": FAILED,
    "kubeflow-submitted": IN_PROGRESS,
    "kubeflow-running": UNTIL_COMPLETED,
    "kubeflow-completed": CURRENT,
    "kubeflow-failed": FAILED,
    "kubeflow-schedule": CURRENT,
    "kubeflow-server": CURRENT,
}
RERUN = {"annotations": {"sparkoperator.k8s.io/rerun": "1"}}
NEVER_SOON = "@every 1000h"


@pytest.fixture(scope="module")
def cluster():
    with local_cluster() as started:
        started.timeout = 180
        yield started


@pytest.fixture(scope="module")
def flux(cluster):
    with running_flux(cluster, feature_gates=[CANCEL_HEALTH_CHECKS]) as started:
        yield started


@pytest.fixture(scope="module")
def objects(cluster):
    """By name. The operator has brought them to their states and is gone, so that even a passing state lasts."""
    client, namespace = cluster.client, cluster.new_namespace()
    with cluster.operator({"sparkJobNamespaces": [namespace]}, lease=False):
        made = [*jobs(cluster, namespace), *other_kinds(cluster, namespace)]
    limited = cluster.new_namespace()
    with cluster.operator({"sparkJobNamespaces": [limited], "maxRunningApplicationsPerNamespace": 1}, lease=False):
        cluster.wait_for_driver(client.create(application("ahead", limited)))
        made.append(cluster.wait_for(client.create(application("queued", limited)), has_reason("Queued")))
    made += [client.create(application("new", namespace)), *kubeflows(client, namespace)]

    named = {obj["metadata"]["name"]: obj for obj in made}
    client.patch(named["edited"], {"spec": {"arguments": ["2"]}})
    for name in ("asked-to-rerun", "failed-and-asked-to-rerun"):
        client.patch(named[name], {"metadata": RERUN})
    client.delete(client.patch(named["being-deleted"], {"metadata": {"finalizers": ["example.com/kept"]}}))
    assert named.keys() == EXPECTED.keys()
    return {name: cluster.refresh(named[name]) for name in EXPECTED}


def has_reason(reason):
    return lambda live: condition_of(live, "Ready")["reason"] == reason


def jobs(cluster, namespace):
    kubelet = cluster.kubelet

    def job(name, state, play=None, **spec):
        created = cluster.client.create(application(name, namespace, **spec))
        if play:
            play(cluster.wait_for_driver(created))
        return cluster.wait_for(created, lambda live: live["status"]["conditions"] and state_of(live) == state)

    for name in ("completed", "edited", "asked-to-rerun", "being-deleted"):
        yield job(name, "COMPLETED", kubelet.succeed)
    yield job("completed-rerun", "COMPLETED", kubelet.succeed, metadata=RERUN)
    for name in ("failed", "failed-and-asked-to-rerun"):
        yield job(name, "FAILED", kubelet.fail)
    yield job("starting", "SUBMITTED")
    yield job("running", "RUNNING", kubelet.run)
    retry = {"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 3600}
    yield job("between-retries", "FAILING", kubelet.fail, restartPolicy=retry)
    looping = Jobs(cluster, namespace, "crash-looping")
    looping.create(restartPolicy=ALWAYS)
    looping.crash_looping()
    yield looping.get()
    yield job("suspended", "SUSPENDED", suspend=True)
    yield job("queued-by-kueue", "SUSPENDED", suspend=True, metadata={"labels": {"kueue.x-k8s.io/queue-name": "a"}})
    yield job("restored", None, metadata={"labels": {"velero.io/restore-name": "a"}})
    yield job("invalid", "FAILED", driver={"memory": "lots"})
    invalid = job("invalid-and-asked-to-rerun", "FAILED", driver={"memory": "lots"})
    yield cluster.client.patch(invalid, {"metadata": RERUN})


def other_kinds(cluster, namespace):
    def settled(obj):
        return cluster.wait_for(cluster.client.create(obj), lambda live: live["status"]["observedGeneration"] == 1)

    yield settled(scheduled("schedule", namespace, NEVER_SOON))
    yield settled(scheduled("schedule-invalid", namespace, "now and then"))
    yield settled(scheduled("schedule-suspended", namespace, NEVER_SOON, suspend=True))
    yield settled(spark_cluster("cluster-starting", namespace, workerGroups=[group("a")]))
    yield settled(spark_cluster("cluster-invalid", namespace, workerGroups=[group("a"), group("a")]))
    suspended = settled(spark_cluster("cluster-suspended", namespace, workerGroups=[group("a")], suspend=True))
    yield cluster.wait_for(suspended, has_reason("Suspended"))
    yield settled(spark_connect("server-starting", namespace))
    yield settled(spark_connect("server-invalid", namespace, server={"memory": "lots"}))
    for label, obj in (
        (CLUSTER_LABEL, spark_cluster("cluster", namespace, workerGroups=[group("a")])),
        (CONNECT_LABEL, spark_connect("server", namespace)),
    ):
        with cluster.kubelet.automatic(namespace, labels=f"{label}={obj['metadata']['name']}"):
            yield cluster.wait_for(settled(obj), lambda live: live["status"]["state"] == "Ready")


def kubeflows(client, namespace):
    """Kubeflow's operator writes a state, and neither a generation nor our conditions."""
    pairs = [
        (application(f"kubeflow-{state.lower()}", namespace), {"applicationState": {"state": state}})
        for state in ("SUBMITTED", "RUNNING", "COMPLETED", "FAILED")
    ]
    pairs.append((scheduled("kubeflow-schedule", namespace, NEVER_SOON), {"scheduleState": "Scheduled"}))
    pairs.append((spark_connect("kubeflow-server", namespace), {"state": "Ready"}))
    return [client.replace(client.create(obj) | {"status": status}, subresource="status") for obj, status in pairs]


def is_checked(sync):
    # Flux may already have retried a failed install, which it does as an upgrade.
    failures = ("HealthCheckFailed", "InstallFailed", "UpgradeFailed")
    return is_ready(sync) or condition_of(sync, "Ready")["reason"] in failures


def verdicts_of(sync, names):
    """A failed health check names each object that is not Current. An expression's error follows the verdict."""
    found = re.findall(r"/([\w-]+) status: '(\w+)'([^,\]]*)", condition_of(sync, "Ready")["message"])
    assert found or is_ready(sync), sync["status"]["conditions"]
    return dict.fromkeys(names, "Current") | {name: verdict + error for name, verdict, error in found}


def manifest(obj):
    metadata = {key: obj["metadata"][key] for key in ("name", "namespace")}
    return {key: obj[key] for key in ("apiVersion", "kind", "spec")} | {"metadata": metadata}


def essence(obj):
    """The parts of an object that a verdict may rest on, without times and random names."""
    metadata, status = obj["metadata"], obj["status"]
    kept = {key: status[key] for key in ("observedGeneration", "scheduleState", "state") if key in status}
    for key, inner in (("applicationState", "state"), ("run", "rerunAnnotation")):
        if key in status:
            kept[key] = {inner: status[key][inner]} if inner in status[key] else {}
    if "conditions" in status:
        kept["conditions"] = [{key: each[key] for key in ("type", "status", "reason")} for each in status["conditions"]]
    marks = {key: metadata[key] for key in ("generation", "annotations") if key in metadata}
    if "deletionTimestamp" in metadata:
        marks["deletionTimestamp"] = "2026-01-01T00:00:00Z"
    return {"apiVersion": obj["apiVersion"], "kind": obj["kind"], "metadata": marks, "status": kept}


@pytest.mark.parametrize("kind", KINDS)
def test_every_row_of_the_health_table(flux, objects, kind):
    # A sync gives up at its first failed object, so each of those has a sync of its own.
    failed = [name for name in objects if EXPECTED[name] == FAILED]
    batches = [[name for name in objects if name not in failed], *([name] for name in failed)]
    namespace, verdicts = objects["new"]["metadata"]["namespace"], {name: {} for name in objects}
    for wait_for in WAIT_FOR:
        with ExitStack() as stack:
            options = ("--wait-for", wait_for, "--timeout", SHORT_TIMEOUT)
            folders = [
                stack.enter_context(synced_folder(flux, kind, unique_name(), namespace, *options)) for _ in batches
            ]
            for folder, names in zip(folders, batches, strict=True):
                folder.push(*(manifest(objects[name]) for name in names))
            for folder, names in zip(folders, batches, strict=True):
                for name, verdict in verdicts_of(flux.wait_for(folder.sync, is_checked), names).items():
                    verdicts[name][wait_for] = verdict

    assert {name: tuple(found.values()) for name, found in verdicts.items()} == EXPECTED
    checks = {each: printed("gitops", "flux", "--wait-for", each)[-1]["spec"]["healthCheckExprs"] for each in WAIT_FOR}
    # The table has no history server, so Flux has not run its expressions.
    expressions = {each: [one for one in checks[each] if one["kind"] != "SparkHistoryServer"] for each in WAIT_FOR}
    rows = {name: {"verdicts": verdicts[name], "object": essence(obj)} for name, obj in objects.items()}
    record("flux-health", versions(), expressions=expressions, rows=rows)


@pytest.mark.parametrize("kind", KINDS)
def test_with_the_feature_gate_a_commit_does_not_wait_for_a_job(cluster, flux, kind, name):
    """No operator watches this job, so the health check would last for its whole hour."""
    namespace = cluster.new_namespace()
    job = application(name, namespace)
    with synced_folder(flux, kind, name, namespace, "--wait-for", "completed") as folder:
        folder.push(job)
        cluster.wait_for(job, bool)
        folder.push(merged(job, {"spec": {"arguments": ["2"]}}))
        cluster.wait_for(job, lambda live: live["spec"]["arguments"] == ["2"])
        flux.wait_until_ready(folder.sync, folder.push())
        cluster.wait_until_gone(job)
