"""Jobs in a Kueue queue, with the real Kueue's recorded writes played back."""

import time

import pytest

from tests.cluster.gitops.test_restore import restore, restore_status
from tests.support.command_line import CommandLine
from tests.support.jobs import OTHER_IMAGE, RETRY_ONCE, Jobs, last_attempt
from tests.support.kueue import (
    FLAVOR_LABELS,
    FLAVOR_TOLERATION,
    OWN_TOLERATION,
    WORKLOAD_API,
    add_workload,
    play,
    queued_job,
    recorded_webhook,
    sync,
)
from tests.support.objects import condition_of, open_crd, state_of
from tests.support.recordings import replay


@pytest.fixture(scope="module")
def operator_options(cluster, namespace):
    crd = cluster.client.apply(open_crd(WORKLOAD_API, "Workload"))
    cluster.wait_for(crd, lambda _: cluster.client.serves(f"{WORKLOAD_API}/Workload"))
    with recorded_webhook(cluster, namespace):
        yield {"values": {"kueue": {"enabled": True}, "ignoreEditsBy": ["tuner"]}}


@pytest.fixture
def cli(cluster, namespace):
    return CommandLine(cluster.kubeconfig, namespace)


def admitted(job, **spec):
    sync(job, **spec)
    job.waiting("Queued")
    play(job, "admit")
    return job.run_next()


def requeue(job):
    """Kueue's writes are told apart by their time, which is in whole seconds."""
    time.sleep(1)
    play(job, "evict")
    job.waiting("Queued")


def finish_and_restore(job):
    """Velero writes the object, then its status, and only then its managedFields."""
    cluster, client = job.cluster, job.client
    driver = job.kubelet.succeed(admitted(job))
    backup = job.state("COMPLETED")
    owners = backup["metadata"].pop("managedFields")
    client.delete(backup)
    cluster.wait_until_gone(driver)
    restore_status(client, restore(client, backup), backup["status"])
    client.patch(job.observed(), {"metadata": {"managedFields": owners}})


def test_a_sync_that_undoes_an_admission_starts_no_run_and_an_edit_starts_one(jobs, operator, client, kubelet):
    """Side by side, since each sync waits for Kueue's answer."""
    done, live, retried, edited, moved = (jobs.named(each) for each in ("done", "live", "retry", "edit", "move"))
    unseen, late, replaced, restored = (jobs.named(each) for each in ("unseen", "late", "replace", "restore"))
    finish_and_restore(restored)
    sync(late, nodeSelector={"zone": "first"})
    late.waiting("Queued")
    with operator.frozen():
        for job in (unseen, late):
            sync(job)
            play(job, "admit")
    for job in (unseen, late):
        job.run_next()
    kubelet.succeed(admitted(done))
    done.state("COMPLETED")
    admitted(live)
    first = admitted(retried, restartPolicy=RETRY_ONCE)
    to_stop = {edited: admitted(edited), moved: admitted(moved), replaced: admitted(replaced)}

    assert sync(done)["spec"]["driver"]["tolerations"] == [OWN_TOLERATION]
    for job in (live, unseen, late, restored):
        sync(job)
    client.replace(replaced.get() | {"spec": queued_job("", "", "", image=OTHER_IMAGE)["spec"]})
    sync(retried, restartPolicy=RETRY_ONCE)
    sync(edited, image=OTHER_IMAGE)
    sync(moved, driver={"tolerations": [{"key": "gpu", "operator": "Exists"}]})
    kubelet.fail(first, message="Exception: no such table")

    assert [state_of(job.observed()) for job in (done, restored)] == ["COMPLETED"] * 2
    assert [state_of(job.observed()) for job in (live, unseen, late)] == ["RUNNING"] * 3
    assert retried.run_next(after=first)["spec"]["tolerations"][:2] == [OWN_TOLERATION, FLAVOR_TOLERATION]
    assert "no such table" in last_attempt(retried.get())["logTail"]
    for job, driver in to_stop.items():
        job.let_go(driver)
        pod = job.run_next(after=driver)["spec"]
        assert (FLAVOR_TOLERATION in pod["tolerations"], OWN_TOLERATION in pod["tolerations"]) == (
            True,
            job is not moved,
        )
        assert pod["nodeSelector"].items() >= FLAVOR_LABELS.items()
    runs = [(job.get()["status"]["run"]["number"], len(job.releases())) for job in (done, live, retried, edited, moved)]
    assert runs == [(1, 1), (1, 1), (1, 2), (2, 2), (2, 2)]


def test_a_job_without_type_and_instances_is_queued_preempted_and_resumed_in_one_run(jobs, client, cli):
    manifest = queued_job(jobs.name, jobs.namespace, "batch")
    del manifest["spec"]["type"], manifest["spec"]["executor"]["instances"]
    assert client.apply(manifest, manager="sync")["spec"]["type"] == ""
    queued = jobs.waiting("Queued")
    assert [condition_of(queued, each)["status"] for each in ("Ready", "Reconciling")] == ["False", "True"]
    assert "no Workload" in cli.cause(jobs.name, "Queued")["evidence"][0]
    play(jobs, "admit")
    first = jobs.run_next()

    assert play(jobs, "evict")["spec"]["executor"]["instances"] == 0
    add_workload(jobs, "pending")
    jobs.let_go(first)
    jobs.waiting("Queued")
    (cause,) = cli.causes(jobs.name).values()
    evicted, pending = cause["evidence"]
    assert ("Preempted to accommodate" in evicted, "insufficient unused quota" in pending) == (True, True)
    assert "resume" not in cause["advice"]
    play(jobs, "readmit")
    jobs.run_next(after=first)
    assert (jobs.get()["status"]["run"]["number"], len(jobs.releases())) == (1, 2)


def test_a_rerun_and_the_retry_of_a_refusal_go_back_to_the_queue(jobs, cluster, client, kubelet):
    refused = jobs.named("refused")
    policy = {"type": "OnFailure", "onSubmissionFailureRetries": 1, "onSubmissionFailureRetryInterval": 1}
    sync(refused, restartPolicy=policy, driver={"serviceAccount": refused.name})
    spent = {refused: add_workload(refused, "finished")}
    play(refused, "admit")
    refused.until(lambda app: app["status"]["submissionAttempts"])
    account = {"name": refused.name, "namespace": jobs.namespace}
    client.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": account})
    first = kubelet.succeed(admitted(jobs))
    jobs.state("COMPLETED")
    spent[jobs] = add_workload(jobs, "finished")
    jobs.annotate(rerun="again")

    for job, releases in ((refused, 0), (jobs, 1)):
        cluster.wait_until_gone(spent[job])
        assert state_of(job.waiting("AwaitingReadmission")) == "PENDING_RERUN"
        requeue(job)
        assert len(job.releases()) == releases
        play(job, "readmit")
        job.run_next(after=first)


def test_by_default_a_rerun_says_what_it_waits_for_and_the_command_needs_no_help(
    cluster, operator, start_operator, name, kubelet
):
    plain = start_operator()
    job, cli = Jobs(cluster, *plain.job_namespaces, name), CommandLine(cluster.kubeconfig, *plain.job_namespaces)
    with recorded_webhook(cluster, job.namespace):
        kubelet.succeed(admitted(job))
    job.state("COMPLETED")
    spent = add_workload(job, "finished")
    cli.out("rerun", name)
    cluster.wait_until_gone(spent)
    (message,) = cli.cause(name, "AwaitingReadmission")["evidence"]
    assert ("kubectl delete workload" in message, "kueue.enabled" in message) == (True, True)
    assert len(job.releases()) == 1
    assert "set the value kueue.enabled" in CommandLine(cluster.kubeconfig, plain.namespace).run("doctor").stdout


def test_suspend_and_resume_steer_the_workload_and_leave_the_spec_to_kueue(jobs, cluster, cli):
    admitted(jobs)
    assert "yet to queue" in cli.error("suspend", jobs.name)
    workload, generation = add_workload(jobs, "pending"), jobs.get()["metadata"]["generation"]
    assert "out of the queue" in cli.out("suspend", jobs.name)
    assert cluster.refresh(workload)["spec"]["active"] is False
    assert jobs.get()["metadata"]["generation"] == generation
    play(jobs, "evict")
    assert "resume" in cli.cause(jobs.name, "Suspended")["advice"]
    assert "sparkwright resume" not in cli.run("rerun", jobs.name).output
    assert "queued again" in cli.out("resume", jobs.name)
    assert (cluster.refresh(workload)["spec"]["active"], jobs.get()["spec"]["suspend"]) == (True, True)
    jobs.client.delete(workload)
    add_workload(jobs, "finished")
    assert "kubectl delete workload" in cli.cause(jobs.name, "WorkloadFinished")["advice"]


def test_another_listed_controllers_write_and_its_undoing_start_no_run(jobs, client, kubelet):
    manifest = queued_job(jobs.name, jobs.namespace, "none", sparkConf={"spark.a": "1"})
    del manifest["metadata"]["labels"]
    client.apply(manifest, manager="sync")
    first = kubelet.succeed(jobs.run_next())
    tuned = {"spec": {"sparkConf": {"spark.a": "2", "spark.a.b": "3"}, "executor": {"memory": "2g"}}}
    replay(client, manifest, {"manager": "tuner", "verb": "patch", "body": tuned})
    jobs.state("COMPLETED")
    client.apply(manifest, manager="sync")
    assert jobs.state("COMPLETED")["status"]["run"]["number"] == 1

    replay(client, manifest, {"manager": "kubectl-patch", "verb": "patch", "body": tuned})
    jobs.run_next(after=first)
    assert len(jobs.releases()) == 2
