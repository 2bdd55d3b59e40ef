"""What docs/install.md promises of a restore, with the writes that Velero makes."""

from datetime import UTC, datetime, timedelta

import pytest

from sparkwright_sidecar.api.base import format_time
from tests.support.long_running import CONNECT_LABEL, children_of, group, spark_cluster, spark_connect
from tests.support.objects import application, condition_of, merged, state_of
from tests.support.schedules import scheduled
from tests.support.waiting import consistently, eventually

pytestmark = pytest.mark.usefixtures("operator")

LABEL = "velero.io/restore-name"
RESTORED = {"labels": {LABEL: "after-the-fire"}}
BY_VELERO = {"labels": RESTORED["labels"] | {"velero.io/backup-name": "nightly"}}
SCHEDULE_LABEL = "sparkoperator.k8s.io/scheduled-app-name"
RELEASES = {
    "the label is removed": {"metadata": {"labels": {LABEL: None}}},
    "the token changes": {"spec": {"rerunToken": "2"}},
    "the annotation changes": {"metadata": {"annotations": {"sparkoperator.k8s.io/rerun": "2"}}},
}


def restore(client, backup):
    """The first of Velero's writes. It drops the same fields."""
    dropped = dict.fromkeys(("uid", "resourceVersion", "generation", "creationTimestamp", "ownerReferences"))
    return client.create(merged(backup, {"metadata": dropped | BY_VELERO, "status": None}))


def restore_status(client, created, status):
    """The second. Up to 1.15 it is tried once, with the version that the first returned."""
    return client.replace(created | {"status": status}, subresource="status")


def finished(state="COMPLETED"):
    # From an object that had been edited twice.
    run = {"number": 1, "generation": 3, "specHash": "v0:any"}
    ended = {"applicationState": {"state": state}, "terminationTime": "2026-01-01T00:00:00Z"}
    return {"observedGeneration": 3, "run": run, **ended}


def is_held(app):
    is_current = app["status"]["observedGeneration"] == app["metadata"]["generation"]
    return is_current and condition_of(app, "Waiting").get("reason") == "RestoredFromBackup"


@pytest.mark.parametrize("release", RELEASES.values(), ids=RELEASES)
def test_a_job_without_its_status_is_held_until(cluster, client, releases, verdicts, namespace, name, release):
    metadata = RESTORED | {"annotations": {"sparkoperator.k8s.io/rerun": "1"}}
    app = cluster.wait_for(client.create(application(name, namespace, metadata=metadata, rerunToken="1")), is_held)
    assert (state_of(app), verdicts(app)) == (None, ("Suspended", "InProgress"))
    # The first sync after a restore may well bring a newer spec.
    cluster.wait_for(client.patch(app, {"spec": {"arguments": ["2"]}}), is_held)
    assert releases.of(namespace, name) == []
    cluster.wait_for_driver(client.patch(app, release))
    assert len(releases.of(namespace, name)) == 1


@pytest.mark.parametrize(("backed_up", "then"), [("COMPLETED", "Completed"), ("RUNNING", "OutcomeUnknown")])
def test_a_job_with_its_status_does_not_run_again(cluster, client, kubelet, releases, namespace, name, backed_up, then):
    app = client.create(application(name, namespace))
    driver = kubelet.run(cluster.wait_for_driver(app))
    client.patch(app, {"spec": {"timeToLiveSeconds": 86400}})
    if backed_up == "COMPLETED":
        kubelet.succeed(driver)
    backup = cluster.wait_for(
        app, lambda live: (state_of(live), live["status"]["observedGeneration"]) == (backed_up, 2)
    )
    client.delete(app)
    kubelet.finish_deletion(driver)
    cluster.wait_until_gone(driver)

    held = cluster.wait_for(client.create(application(name, namespace, metadata=RESTORED, **backup["spec"])), is_held)
    # A new cluster has no memory of the driver, and has not reached the old one's resource versions.
    backup["status"]["driverInfo"] |= {"podUID": "of-the-old-cluster", "podResourceVersion": "987654321"}
    client.replace(held | {"status": backup["status"]}, subresource="status")
    cluster.wait_for(
        held, lambda live: (live["status"]["observedGeneration"], condition_of(live, "Ready")["reason"]) == (1, then)
    )
    consistently(lambda: len(releases.of(namespace, name)) == 1, seconds=0.5)


def test_a_schedule_starts_nothing_for_the_past_and_its_restored_runs_block_nothing(cluster, client, namespace, name):
    of_the_schedule = {"labels": RESTORED["labels"] | {SCHEDULE_LABEL: name}}
    cluster.wait_for(client.create(application(f"{name}-1", namespace, metadata=of_the_schedule)), is_held)
    spec = {"runNowToken": "1", "concurrencyPolicy": "Forbid"}
    schedule = client.create(scheduled(name, namespace, "@every 1000h", metadata=RESTORED, **spec))
    assert "lastRunName" not in cluster.wait_for(schedule, lambda live: live["status"]["nextRun"])["status"]
    client.patch(schedule, {"spec": {"runNowToken": "2"}})
    run_name = cluster.wait_for(schedule, lambda live: live["status"]["lastRunName"])["status"]["lastRunName"]
    cluster.wait_for_driver(application(run_name, namespace))


def test_no_write_of_ours_comes_between_an_object_and_its_status(cluster, client, namespace, name):
    last_tick = format_time(datetime.now(UTC) - timedelta(hours=1))
    backups = [
        (application(name, namespace), finished()),
        (application(f"{name}-paused", namespace, suspend=True), finished()),
        (scheduled(name, namespace, "@every 1000h"), {"lastRun": last_tick}),
        (
            spark_cluster(name, namespace, workerGroups=[group("a", None)]),
            {"workerGroups": [{"name": "a", "desired": 3}]},
        ),
        (spark_connect(name, namespace), {"startTime": last_tick}),
    ]
    created = [restore(client, obj) for obj, _ in backups]
    for obj in created:
        eventually(lambda obj=obj: "AwaitingRestoredStatus" in [event["reason"] for event in cluster.events(obj)])

    for obj, (_, status) in zip(created, backups, strict=True):
        restore_status(client, obj, status)

    job, paused, schedule, standalone, connect = (
        cluster.wait_for(obj, lambda live: live["status"]["conditions"]) for obj in created
    )
    assert (state_of(job), state_of(paused)) == ("COMPLETED", "COMPLETED")
    assert schedule["status"]["timing"]["since"] == connect["status"]["startTime"] == last_tick
    assert standalone["status"]["desiredWorkers"] == 3
    for obj in created:
        client.delete(obj)


def test_a_schedule_counts_prunes_and_owns_its_restored_runs(cluster, client, namespace, name):
    def restored_run(suffix, status=None, **spec):
        run = restore(
            client, application(f"{name}-{suffix}", namespace, metadata={"labels": {SCHEDULE_LABEL: name}}, **spec)
        )
        return restore_status(client, run, status) if status else run

    def runs():
        found = client.list("SparkApplication", namespace, labels=f"{SCHEDULE_LABEL}={name}")
        return {run["metadata"]["name"].removeprefix(f"{name}-"): "ownerReferences" in run["metadata"] for run in found}

    # Past its first 30 seconds, in which it would wait for the run that Replace deletes.
    schedule = client.create(scheduled(name, namespace, "@every 1000h", metadata=RESTORED, concurrencyPolicy="Forbid"))
    for suffix, state in enumerate(("COMPLETED", "FAILED", "COMPLETED")):
        restored_run(suffix, finished(state))
    restored_run("copy", finished())
    live = restored_run(3, finished("SUSPENDED"), suspend=True)
    slow = restored_run(4)
    eventually(lambda: runs() == {"1": True, "2": True, "3": True, "4": False, "copy": False})

    client.patch(schedule, {"spec": {"runNowToken": "1"}})
    status = cluster.wait_for(schedule, lambda now: condition_of(now, "Waiting"))["status"]
    lists = [status[key] for key in ("activeRunNames", "pastSuccessfulRunNames", "pastFailedRunNames")]
    assert lists == [[f"{name}-3"], [f"{name}-2"], [f"{name}-1"]]
    restore_status(client, slow, finished("FAILED"))
    eventually(lambda: runs() == {"2": True, "3": True, "4": True, "copy": False})

    client.patch(schedule, {"spec": {"concurrencyPolicy": "Replace"}})
    cluster.wait_until_gone(live)
    cluster.wait_for(schedule, lambda now: now["status"]["lastRunName"])
    client.delete(schedule)
    eventually(lambda: runs() == {"copy": False})


def test_restored_children_are_adopted_or_else_removed(cluster, client, namespace, name):
    kinds = ("ConfigMap", "Service", "PersistentVolumeClaim", "StatefulSet", "Deployment")
    old = [
        client.create(spark_cluster(name, namespace, master={"recovery": {}})),
        client.create(spark_connect(name, namespace, server={"service": {"metadata": {"name": f"{name}-old"}}})),
    ]
    for parent in old:
        cluster.wait_for(parent, lambda live: live["status"]["children"])
    backup = children_of(client, old[0], kinds) | children_of(client, old[1], (*kinds, "Pod"))
    for parent in old:
        client.delete(parent)
    for child in backup.values():
        cluster.wait_until_gone(child)

    for child in backup.values():
        restore(client, child)
    executor = merged(backup[f"Pod/{name}-server"], {"metadata": {"name": f"{name}-exec-1", "labels": None}})
    restore(client, merged(executor, {"metadata": {"labels": {CONNECT_LABEL: name, "spark-role": "executor"}}}))
    # Git has moved on since the backup.
    standalone = client.create(spark_cluster(name, namespace, workerGroups=[group("a")]))
    connect = client.create(spark_connect(name, namespace))

    def standing():
        found = children_of(client, standalone, kinds) | children_of(client, connect, (*kinds, "Pod"))
        return {
            key.replace(f"{name}-", ""): (LABEL in obj["metadata"]["labels"], "ownerReferences" in obj["metadata"])
            for key, obj in found.items()
        }

    adopted = ["ConfigMap/master-properties", "ConfigMap/worker-properties", "Service/master", "Service/ui"]
    adopted += ["StatefulSet/master", "Deployment/worker-a", "ConfigMap/conf", "Pod/server"]
    others = {"Service/server": (False, True), "PersistentVolumeClaim/recovery": (True, False)}
    eventually(lambda: standing() == dict.fromkeys(adopted, (True, True)) | others)
    for parent in (standalone, connect):
        client.delete(parent)
