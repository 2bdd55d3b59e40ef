"""Our health checks and actions in the real Argo CD."""

import re

import pytest

from tests.interop.argocd import ActionFailed
from tests.interop.argocd_jobs import NAMESPACE, record_argo_cd, synced_jobs
from tests.support.argocd_lua import INVENTORY
from tests.support.gitops import CLICK, HEALTH_OPTIONS, QUEUED, summary_of
from tests.support.jobs import ALWAYS, OTHER_IMAGE, Jobs, is_observed
from tests.support.kueue import QUEUE_LABEL
from tests.support.long_running import CLUSTER_LABEL, CONNECT_LABEL, group, is_in, spark_cluster, spark_connect
from tests.support.objects import application, condition_of
from tests.support.schedules import scheduled
from tests.support.waiting import eventually

UNWATCHED = "default"
NEVER_SOON = "@every 1000h"
RERUN = "sparkoperator.k8s.io/rerun"

# A verdict for each of HEALTH_OPTIONS: none, --wait-for completed, --suspended-is-healthy, both.
PROGRESSING, HEALTHY, DEGRADED = ["Progressing"] * 4, ["Healthy"] * 4, ["Degraded"] * 4
RUNNING = ["Healthy", "Progressing", "Healthy", "Progressing"]
SUSPENDED = ["Suspended", "Suspended", "Healthy", "Healthy"]
SUSPENDED_JOB = ["Suspended", "Suspended", "Healthy", "Suspended"]
BETWEEN_RETRIES = {"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 3600}
PREFLIGHT, ROLLBACK = {"preflight": True}, {"rollbackWithinSeconds": 3600}
TABLE = [
    (application("new", UNWATCHED), PROGRESSING),
    (application("edited", NAMESPACE), PROGRESSING),
    (application("asked-to-rerun", NAMESPACE), PROGRESSING),
    (application("queued-by-kueue", UNWATCHED, metadata={"labels": {QUEUE_LABEL: "q"}}, suspend=True), PROGRESSING),
    (application("unschedulable", NAMESPACE), PROGRESSING),
    (application("starting", NAMESPACE), PROGRESSING),
    (application("between-retries", NAMESPACE, restartPolicy=BETWEEN_RETRIES), PROGRESSING),
    (application("on-trial", NAMESPACE, updateStrategy=PREFLIGHT), PROGRESSING),
    (spark_cluster("cluster-not-ready", NAMESPACE, workerGroups=[group("a")]), PROGRESSING),
    (spark_connect("server-not-ready", NAMESPACE), PROGRESSING),
    (application("running", NAMESPACE, executor={"instances": None}, dynamicAllocation={"enabled": True}), RUNNING),
    (application("late", NAMESPACE, expectedWithinSeconds=1), RUNNING),
    (application("completed", NAMESPACE), HEALTHY),
    (scheduled("schedule", NAMESPACE, NEVER_SOON), HEALTHY),
    (spark_cluster("cluster", NAMESPACE, workerGroups=[group("a")]), HEALTHY),
    (spark_connect("server", NAMESPACE), HEALTHY),
    (spark_connect("idle-server", NAMESPACE, idleTimeoutSeconds=60), HEALTHY),
    (spark_connect("suspended-server", NAMESPACE, suspend=True), HEALTHY),
    (application("suspended", NAMESPACE, suspend=True), SUSPENDED_JOB),
    (scheduled("suspended-schedule", NAMESPACE, NEVER_SOON, suspend=True), SUSPENDED),
    (spark_cluster("suspended-cluster", NAMESPACE, workerGroups=[group("a")], suspend=True), SUSPENDED),
    (application("restored", NAMESPACE, metadata={"labels": {"velero.io/restore-name": "r"}}), SUSPENDED_JOB),
    (application("failed", NAMESPACE), DEGRADED),
    (application("crash-looping", NAMESPACE, restartPolicy=ALWAYS), DEGRADED),
    (application("trial-failed", NAMESPACE, updateStrategy=PREFLIGHT), DEGRADED),
    (application("rolled-back", NAMESPACE, updateStrategy=ROLLBACK), DEGRADED),
    (application("invalid", NAMESPACE, driver={"memory": "lots"}), DEGRADED),
    (scheduled("invalid-schedule", NAMESPACE, "now and then"), DEGRADED),
    (spark_cluster("invalid-cluster", NAMESPACE, workerGroups=[group("a"), group("a")]), DEGRADED),
    (spark_connect("invalid-server", NAMESPACE, server={"memory": "lots"}), DEGRADED),
]
OBJECTS = {obj["metadata"]["name"]: obj for obj, _ in TABLE}


@pytest.fixture(scope="module")
def jobs():
    with synced_jobs() as running:
        yield running


def test_what_a_script_can_use(jobs):
    config_map = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "lua", "namespace": NAMESPACE}}
    jobs.argo.patch_config({"data": {"resource.customizations.health.ConfigMap": INVENTORY}})
    jobs.add("lua", config_map)
    message = eventually(lambda: jobs.argo.refresh("lua")["status"]["resources"][0]["health"]["message"])
    jobs.argo.patch_config({"data": {"resource.customizations.health.ConfigMap": None}})
    record_argo_cd("lua", inventory=message.split())


def test_every_action(jobs):
    cluster, argo, kubelet = jobs.cluster, jobs.argo, jobs.cluster.kubelet
    # What a trip through Lua might change: empty mappings and lists, and a large number.
    volumes = [{"name": "scratch", "emptyDir": {}}]
    job = application("job", NAMESPACE, volumes=volumes, arguments=[], sparkConf={}, timeToLiveSeconds=2**31 - 1)
    schedule = scheduled("nightly", NAMESPACE, NEVER_SOON)
    standalone = spark_cluster("shared", NAMESPACE, workerGroups=[group("a")])
    kueues = application("kueues", NAMESPACE, metadata={"labels": {QUEUE_LABEL: "q"}}, suspend=True)
    server = spark_connect("notebooks", NAMESPACE, idleTimeoutSeconds=60)
    jobs.add("actions", job, schedule, standalone, kueues, server)
    patches = {}

    def press(action, obj):
        cluster.wait_for(obj, is_observed)
        assert action in argo.offered("actions", obj)
        before = len(jobs.writes_to(obj))
        argo.run_action("actions", obj, action)
        # Neither self-heal nor a sync may undo it.
        argo.wait("actions", health=None)
        (write,) = jobs.writes_to(obj)[before:]
        argo.sync("actions")
        if notes := write["body"].get("metadata", {}).get("annotations"):
            notes |= {key: re.sub(CLICK, "CLICK", value) for key, value in notes.items()}
        patches[f"{obj['kind']} {action}"] = write

    driver = kubelet.succeed(cluster.wait_for_driver(job))
    cluster.wait_for_state(job, "COMPLETED")
    press("rerun", job)
    driver = cluster.wait_for_driver(job, after=driver)
    press("suspend", job)
    cluster.wait_for_state(job, "SUSPENDED")
    press("resume", job)
    kubelet.succeed(cluster.wait_for_driver(job, after=driver))
    cluster.wait_for_state(job, "COMPLETED")

    press("run-now", schedule)
    run = cluster.wait_for(schedule, lambda live: live["status"]["lastRunName"])["status"]["lastRunName"]
    stop_as_idle(cluster, server)
    press("wake", server)
    cluster.wait_for(server, is_in("Provisioning"))
    for obj in (schedule, standalone, server):
        press("suspend", obj)
        cluster.wait_for(obj, lambda live: condition_of(live, "Ready")["reason"] == "Suspended")
        press("resume", obj)
        cluster.wait_for(obj, lambda live: condition_of(live, "Ready")["reason"] != "Suspended")
    assert (jobs.runs_of(job), cluster.refresh(schedule)["status"]["lastRunName"]) == (3, run)

    # The server runs an action that is greyed out, if its command line asks.
    for action in ("suspend", "resume"):
        with pytest.raises(ActionFailed, match="Kueue"):
            argo.run_action("actions", kueues, action)
    assert jobs.runs_of(kueues) == 0
    record_argo_cd("actions", patches=patches)


def test_a_later_wave_waits_for_a_jobs_result(jobs):
    cluster, argo = jobs.cluster, jobs.argo
    first = application("first", NAMESPACE)
    second = application("second", NAMESPACE, metadata={"annotations": {"argocd.argoproj.io/sync-wave": "1"}})
    jobs.add("waves", first)
    driver = cluster.kubelet.run(cluster.wait_for_driver(first))
    argo.wait("waves")
    argo.configure("--wait-for", "completed")
    argo.wait("waves", health="Progressing")

    jobs.commit("waves", first, second)
    argo.refresh("waves")
    waiting = "waiting for healthy state of sparkoperator.k8s.io/SparkApplication/first"
    argo.wait_for("waves", lambda live: waiting in live["status"]["operationState"]["message"])
    assert not cluster.client.find("SparkApplication", "second", NAMESPACE)
    cluster.kubelet.succeed(driver)
    cluster.kubelet.succeed(cluster.wait_for_driver(second))
    argo.wait("waves")
    argo.configure()


def test_every_row_of_the_health_table(jobs):
    cluster, argo = jobs.cluster, jobs.argo
    jobs.add("table", *OBJECTS.values())
    bring_about_the_states(cluster)

    def verdicts():
        argo.refresh("table")
        return {name: argo.resource("table", obj)["health"]["status"] for name, obj in OBJECTS.items()}

    def are_as_in(column):
        found = verdicts()
        assert found == {obj["metadata"]["name"]: expected[column] for obj, expected in TABLE}
        return found

    with jobs.operator.frozen():
        cluster.client.patch(OBJECTS["edited"], {"spec": {"arguments": ["2"]}})
        cluster.client.patch(OBJECTS["asked-to-rerun"], {"metadata": {"annotations": {RERUN: "1"}}})
        columns = []
        for column, options in enumerate(HEALTH_OPTIONS):
            argo.configure(*options.split())
            columns.append(eventually(lambda column=column: are_as_in(column), timeout=cluster.timeout))
        argo.configure()
        for name, words in {"failed": "OOMKilled", "invalid": "spec.driver.memory", "new": "watches"}.items():
            assert words in argo.resource("table", OBJECTS[name])["health"]["message"]
        rows = {
            name: summary_of(cluster.refresh(obj))
            | {
                "verdicts": " ".join(column[name] for column in columns),
                "offered": " ".join(sorted(argo.offered("table", obj))),
            }
            for name, obj in OBJECTS.items()
        }
    record_argo_cd("health", options=HEALTH_OPTIONS, rows=rows)


def stop_as_idle(cluster, server):
    cluster.wait_for(server, is_observed)
    cluster.client.patch(server, {"status": {"idle": {"state": "Stopped"}}}, subresource="status")
    cluster.wait_for(server, is_in("Idle"))


def bring_about_the_updates(cluster):
    """Git has no such fields, so Argo CD does not undo these edits."""
    on_trial, failed, rolled_back = (
        Jobs(cluster, NAMESPACE, name) for name in ("on-trial", "trial-failed", "rolled-back")
    )
    _, _, old = (job.run_next() for job in (on_trial, failed, rolled_back))
    failed.edit(sparkConfigMap="absent")
    for job in (on_trial, rolled_back):
        job.edit(executor={"image": OTHER_IMAGE})
    rolled_back.let_go(old)
    rolled_back.run_next(after=cluster.kubelet.fail(rolled_back.run_next(after=old)))


def bring_about_the_states(cluster):
    kubelet = cluster.kubelet
    cluster.client.patch(OBJECTS["queued-by-kueue"], {"status": QUEUED}, subresource="status")
    plays = {
        "edited": (kubelet.succeed, "COMPLETED"),
        "asked-to-rerun": (kubelet.succeed, "COMPLETED"),
        "unschedulable": (kubelet.unschedulable, "SUBMITTED"),
        "starting": (kubelet.bind, "SUBMITTED"),
        "between-retries": (kubelet.fail, "FAILING"),
        "running": (kubelet.run, "RUNNING"),
        "late": (kubelet.run, "RUNNING"),
        "completed": (kubelet.succeed, "COMPLETED"),
        "failed": (kubelet.oom_kill, "FAILED"),
    }
    for name, (play, state) in plays.items():
        play(cluster.wait_for_driver(OBJECTS[name]))
        cluster.wait_for_state(OBJECTS[name], state)
    Jobs(cluster, NAMESPACE, "crash-looping").crash_looping()
    bring_about_the_updates(cluster)
    stop_as_idle(cluster, OBJECTS["idle-server"])
    cluster.wait_for(OBJECTS["late"], lambda live: condition_of(live, "Late")["status"] == "True")
    cluster.wait_for(OBJECTS["unschedulable"], lambda live: condition_of(live, "Waiting")["status"] == "True")
    for name, label in (("cluster", CLUSTER_LABEL), ("server", CONNECT_LABEL)):
        with kubelet.automatic(NAMESPACE, labels=f"{label}={name}"):
            cluster.wait_for(OBJECTS[name], is_in("Ready"))
    cluster.wait_for(OBJECTS["suspended-cluster"], is_in("Suspended"))
    for obj in OBJECTS.values():
        if obj["metadata"]["namespace"] == NAMESPACE:
            cluster.wait_for(obj, is_observed)
