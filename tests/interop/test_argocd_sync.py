"""What the real Argo CD's syncs do to jobs and schedules."""

from datetime import UTC, datetime, timedelta

import pytest

from sparkwright.live.requests import set_suspended
from sparkwright.live.syncs import tool_that_sets_suspend
from sparkwright_sidecar.views.kinds import view_of
from tests.interop.argocd_jobs import NAMESPACE, record_argo_cd, synced_jobs
from tests.support.long_running import children_of, group, is_in, spark_cluster, spark_connect
from tests.support.manifests import example_manifests
from tests.support.objects import application, merged, state_of
from tests.support.schedules import scheduled


@pytest.fixture(scope="module")
def jobs():
    with synced_jobs() as running:
        yield running


@pytest.mark.parametrize("name", ["client-side", "server-side"])
def test_a_job_stays_synced_all_its_life_and_only_a_commit_runs_it_again(jobs, name):
    cluster, argo, kubelet = jobs.cluster, jobs.argo, jobs.cluster.kubelet
    policy = {"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 1}
    # If the operator did not know the job for Argo CD's, the TTL would delete it, and Argo CD would run it again.
    spec = {"mode": None, "restartPolicy": policy, "timeToLiveSeconds": 0}
    job = application(name, NAMESPACE, metadata={"labels": {"team": "data"}}, **spec)
    jobs.add(name, job, server_side=name == "server-side")
    # Argo CD syncs once more if it compares before its cache has the new object.
    first_sync, *repeats = jobs.writes_to(job)

    def is_synced_as(state, health):
        cluster.wait_for_state(job, state)
        argo.refresh(name, hard=True)
        live = argo.wait(name, health=health)
        # Self-heal would hide a moment out of sync, but not its own write.
        return live["status"]["sync"]["status"] == "Synced" and jobs.writes_to(job) == [first_sync, *repeats]

    driver = cluster.wait_for_driver(job)
    assert is_synced_as("SUBMITTED", "Progressing")
    executor = kubelet.run(kubelet.add_executor(kubelet.run(driver)))
    assert is_synced_as("RUNNING", "Healthy")
    kubelet.succeed(executor)
    driver = kubelet.run(cluster.wait_for_driver(job, after=kubelet.fail(driver)))
    assert is_synced_as("RUNNING", "Healthy")
    cluster.wait_until_gone(kubelet.succeed(driver))
    assert is_synced_as("COMPLETED", "Healthy")
    finished = cluster.refresh(job)

    argo.sync(name)
    drift = {"metadata": {"labels": {"team": "other"}}, "spec": {"restartPolicy": {"onFailureRetries": 5}}}
    cluster.client.patch(job, drift)
    healed = cluster.wait_for(job, lambda live: live["status"]["observedGeneration"] == 3)
    argo.wait(name)
    assert (healed["metadata"]["labels"], healed["spec"]) == (finished["metadata"]["labels"], finished["spec"])
    assert (healed["metadata"]["uid"], state_of(healed)) == (finished["metadata"]["uid"], "COMPLETED")
    assert jobs.runs_of(job) == 2
    self_heal = jobs.writes_to(job)[-1]

    argo.wait(name, jobs.commit(name, merged(job, {"spec": {"rerunToken": "2"}})), health="Progressing")
    edit = jobs.writes_to(job)[-1]
    driver = kubelet.run(cluster.wait_for_driver(job, after=driver))
    argo.wait(name)
    assert jobs.runs_of(job) == 3

    jobs.commit(name)
    argo.refresh(name)
    # Argo CD deletes in the foreground: the job stays until its driver has gone.
    kubelet.finish_deletion(cluster.wait_for(driver, lambda live: live["metadata"]["deletionTimestamp"]))
    cluster.wait_until_gone(job)
    assert jobs.runs_of(job) == 3
    argo.wait(name)
    record_argo_cd(name, first_sync=first_sync, drift=drift, self_heal=self_heal, edit=edit)


def test_a_label_that_leaves_git_goes_and_an_edit_by_hand_is_run_and_undone(jobs):
    cluster, argo = jobs.cluster, jobs.argo
    job = application("by-hand", NAMESPACE)
    jobs.add("by-hand", merged(job, {"metadata": {"labels": {"team": "data"}}}))
    driver = cluster.kubelet.succeed(cluster.wait_for_driver(job))
    cluster.wait_for_state(job, "COMPLETED")
    argo.wait("by-hand", jobs.commit("by-hand", job))
    assert "labels" not in cluster.refresh(job)["metadata"]
    assert jobs.runs_of(job) == 1

    def set_self_heal(on):
        cluster.client.patch(argo.application("by-hand"), {"spec": {"syncPolicy": {"automated": {"selfHeal": on}}}})
        argo.refresh("by-hand")

    # Off at first, or it might undo the edit before the operator has seen it.
    set_self_heal(False)
    cluster.client.patch(job, {"spec": {"executor": {"instances": 2}}})
    driver = cluster.wait_for_driver(job, after=driver)
    set_self_heal(True)
    cluster.wait_for_driver(job, after=driver)
    assert (cluster.refresh(job)["spec"]["executor"], jobs.runs_of(job)) == ({"instances": 1}, 3)


def test_a_commit_that_changes_a_schedule_fires_at_the_new_time(jobs):
    cluster, argo = jobs.cluster, jobs.argo
    schedule = scheduled("report", NAMESPACE, "@every 1000h")
    jobs.add("schedule", schedule)
    assert "lastRunName" not in cluster.wait_for(schedule, lambda live: live["status"]["nextRun"])["status"]

    # The first whole minute that leaves the sync time to get there.
    due = (datetime.now(UTC) + timedelta(seconds=90)).replace(second=0, microsecond=0)
    revision = jobs.commit("schedule", merged(schedule, {"spec": {"schedule": f"{due.minute} {due.hour} * * *"}}))
    argo.wait("schedule", revision)
    name = cluster.wait_for(schedule, lambda live: live["status"]["lastRunName"])["status"]["lastRunName"]
    run = cluster.refresh(application(name, NAMESPACE))["metadata"]
    assert datetime.fromisoformat(run["annotations"]["sparkoperator.k8s.io/scheduled-time"]) == due
    assert datetime.fromisoformat(run["creationTimestamp"]) >= due

    # Argo CD must not take the run for its own, or it would prune it.
    driver = cluster.wait_for_driver(application(name, NAMESPACE))
    argo.sync("schedule")
    assert [entry["name"] for entry in argo.wait("schedule", revision)["status"]["resources"]] == ["report"]
    assert "deletionTimestamp" not in cluster.refresh(driver)["metadata"]
    runs = cluster.client.list("SparkApplication", NAMESPACE, labels="sparkoperator.k8s.io/scheduled-app-name=report")
    assert [each["metadata"]["uid"] for each in runs] == [run["uid"]]


def test_the_other_kinds_are_left_alone_by_a_sync_and_go_with_all_their_pods(jobs):
    cluster, argo, client = jobs.cluster, jobs.argo, jobs.cluster.client
    servers = [spark_cluster("shared", NAMESPACE, workerGroups=[group("a")]), spark_connect("notebooks", NAMESPACE)]
    schedule = scheduled("hourly", NAMESPACE, "@every 1000h", runNowToken="1")

    def pods():
        return {pod["metadata"]["uid"] for obj in servers for pod in children_of(client, obj, ["Pod"]).values()}

    with cluster.kubelet.automatic(NAMESPACE):
        jobs.add("others", *servers, schedule)
        argo.wait("others", jobs.commit("others", *servers, merged(schedule, {"spec": {"runNowToken": "2"}})))
        name = cluster.wait_for(schedule, lambda live: live["status"]["lastRunName"])["status"]["lastRunName"]
        driver = cluster.wait_for_driver(application(name, NAMESPACE))
        before = pods()
        argo.sync("others")
        argo.refresh("others", hard=True)
        assert [cluster.wait_for(obj, is_in("Ready"))["metadata"]["generation"] for obj in servers] == [1, 1]
        assert (pods(), len(before)) == (before, 3)

        argo.wait("others", jobs.commit("others"))
        for obj in (*servers, schedule, driver):
            cluster.wait_until_gone(obj)
        assert [children_of(client, obj) for obj in servers] == [{}, {}]


@pytest.mark.parametrize("server_side", [False, True], ids=["client-side", "server-side"])
def test_every_example_is_synced_as_it_is_written(jobs, server_side):
    # Where no operator looks, so that nothing runs.
    elsewhere = {"metadata": {"namespace": jobs.cluster.new_namespace()}}
    examples = {(obj["kind"], obj["metadata"]["name"]): merged(obj, elsewhere) for obj in example_manifests()}
    name = elsewhere["metadata"]["namespace"]
    jobs.add(name, *examples.values(), server_side=server_side)
    jobs.argo.refresh(name, hard=True)
    resources = jobs.argo.wait(name, health=None)["status"]["resources"]
    assert [entry["status"] for entry in resources] == ["Synced"] * len(examples)
    jobs.argo.remove(name)


@pytest.mark.parametrize("refresh", [False, True])
def test_a_refused_commit_holds_up_its_fix_unless_retries_refresh(jobs, refresh):
    argo, name = jobs.argo, f"refresh-{refresh}".lower()
    job = application(name, "default")
    refused = jobs.commit(name, merged(job, {"spec": {"type": "Cobol"}}))
    retry = {"refresh": refresh or None, "backoff": {"duration": "2s", "factor": 1}, "limit": 1000}
    argo.add(name, jobs.repository, name, "default", syncPolicy={"retry": retry})
    argo.wait_for(name, lambda live: "Cobol" in live["status"]["operationState"]["message"])
    fixed = jobs.commit(name, job)
    if refresh:
        argo.wait(name, fixed, health=None)
    else:
        tries = argo.refresh(name)["status"]["operationState"]["retryCount"]
        live = argo.wait_for(name, lambda live: live["status"]["operationState"]["retryCount"] > tries + 1)
        assert (live["status"]["sync"]["revision"], live["operation"]["sync"]["revision"]) == (fixed, refused)
    argo.remove(name)


@pytest.mark.parametrize("side", ["client", "server"])
@pytest.mark.parametrize("in_git", [{"suspend": False}, {}], ids=["set", "unset"])
def test_the_console_warns_of_just_the_suspensions_that_a_sync_undoes(jobs, side, in_git):
    cluster, name = jobs.cluster, f"suspend-{side}-{len(in_git)}"
    schedule = scheduled(name, NAMESPACE, "@yearly", **in_git)
    jobs.add(name, schedule, server_side=side == "server")
    before = view_of(cluster.refresh(schedule))

    set_suspended(cluster.client, before, True, None)
    jobs.argo.sync(name)

    is_undone = not view_of(cluster.refresh(schedule)).is_suspended
    assert (tool_that_sets_suspend(before), is_undone) == (("Argo CD", True) if in_git else ("", False))
