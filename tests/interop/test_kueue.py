"""Jobs in the real Kueue's queues. Each test has a queue with room for one job."""

import json

import pytest

from sparkwright_sidecar.spark.application.run_hash import field_hashes
from tests.interop.audit import writes_to
from tests.interop.kueue import finish, rival_of
from tests.interop.programs import version
from tests.support.command_line import CommandLine
from tests.support.jobs import OTHER_IMAGE, RETRY_ONCE, Jobs
from tests.support.kueue import FLAVOR_LABELS, FLAVOR_TOLERATION, OWN_TOLERATION, QUEUE_LABEL, queued_job, sync
from tests.support.objects import condition_of, state_of
from tests.support.recordings import record
from tests.support.schedules import scheduled
from tests.support.submissions import every_field
from tests.support.waiting import consistently, eventually


@pytest.fixture
def cli(cluster, job):
    with CommandLine(cluster.kubeconfig, job.namespace) as commands:
        yield commands


def assert_queued(kueue, job, *, releases):
    workload = kueue.workload(job, "QuotaReserved", "False")
    job.state("SUSPENDED")
    assert len(job.releases()) == releases
    return workload


def test_what_kueue_writes(cluster, kueue, job):
    """Without `type` and `instances`, for which Kueue writes Go's zero values."""
    manifest = queued_job(job.name, job.namespace, job.name, priority="low")
    del manifest["spec"]["type"], manifest["spec"]["executor"]["instances"]
    app = job.client.apply(manifest, manager="sync")
    first = job.run_next()
    rival = rival_of(job, priority="high")
    job.let_go(first)
    preempted = assert_queued(kueue, job, releases=1)
    eventually(lambda: "insufficient unused quota" in json.dumps(kueue.workload(job, "Evicted")["status"]))
    pending = kueue.workload(job, "Evicted")
    finish(rival, rival.run_next())
    finish(job, job.run_next(after=first))
    finished = kueue.workload(job, "Finished")

    created, *writes = [write for write in writes_to(cluster, app) if "subresource" not in write]
    for write in writes:
        del write["body"]["metadata"]

    def conditions(workload, *types):
        fields = ("type", "status", "reason", "message")
        return [{field: condition_of(workload, each)[field] for field in fields} for each in types]

    admit, evict, readmit = writes
    observed = {
        "webhook": sorted(created["webhooks"][0], key=lambda step: step["path"]),
        "admit": admit,
        "evict": evict,
        "readmit": readmit,
        "pending": conditions(pending, "Evicted", "QuotaReserved", "Admitted"),
        "finished": conditions(finished, "Finished", "QuotaReserved", "Admitted"),
    }
    text = json.dumps(observed)
    varying = {
        preempted["metadata"]["name"]: "workload",
        kueue.workload(rival, "Finished")["metadata"]["uid"]: "UID",
        rival.get()["metadata"]["uid"]: "UID",
        job.name: "job",
    }
    for value, constant in varying.items():
        text = text.replace(value, constant)
    record("kueue", {"kueue": version("kueue")}, **json.loads(text))
    assert len(job.releases()) == 2


def test_a_second_job_waits_for_the_first_and_why_gives_kueues_reason(kueue, job, cli):
    sync(job)
    first = job.run_next()
    assert first["spec"]["nodeSelector"].items() >= FLAVOR_LABELS.items()
    assert FLAVOR_TOLERATION in first["spec"]["tolerations"]
    rival = rival_of(job)
    assert_queued(kueue, rival, releases=0)
    assert condition_of(rival.get(), "Ready")["status"] == "False"
    assert "insufficient unused quota for cpu in flavor batch" in cli.cause(rival.name, "Queued")["evidence"][0]

    finish(job, first)
    finish(rival, rival.run_next())
    assert (len(job.releases()), len(rival.releases())) == (1, 1)


def test_a_sync_starts_no_run_and_an_edit_starts_one(job):
    sync(job)
    first = job.run_next()
    assert sync(job)["spec"]["driver"]["tolerations"] == [OWN_TOLERATION]
    assert state_of(job.observed()) == "RUNNING"
    finish(job, first)

    sync(job, image=OTHER_IMAGE)
    finish(job, job.run_next(after=first))
    sync(job, image=OTHER_IMAGE)
    assert job.state("COMPLETED")["status"]["run"]["number"] == 2
    assert len(job.releases()) == 2


def test_a_retry_keeps_its_quota_and_the_flavors_tolerations(kueue, job):
    sync(job, restartPolicy=RETRY_ONCE)
    first = job.run_next()
    rival = rival_of(job)
    sync(job, restartPolicy=RETRY_ONCE)
    job.kubelet.fail(first)
    second = job.run_next(after=first)
    assert FLAVOR_TOLERATION in second["spec"]["tolerations"]
    assert_queued(kueue, rival, releases=0)
    finish(job, second)
    rival.run_next()
    assert len(job.releases()) == 2


def test_a_rerun_waits_for_quota(kueue, job):
    sync(job)
    first = job.run_next()
    finish(job, first)
    rival = rival_of(job)
    holder = rival.run_next()

    job.annotate(rerun="again")
    assert_queued(kueue, job, releases=1)
    finish(rival, holder)
    assert finish(job, job.run_next(after=first))["status"]["run"]["number"] == 2
    assert len(job.releases()) == 2


def test_the_retry_of_a_refused_submission_waits_for_quota(kueue, job):
    policy = {"type": "OnFailure", "onSubmissionFailureRetries": 1, "onSubmissionFailureRetryInterval": 10}
    sync(job, restartPolicy=policy, driver={"serviceAccount": job.name})
    kueue.workload(job, "Finished")
    rival = rival_of(job)
    holder = rival.run_next()
    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": job.name, "namespace": job.namespace}}
    job.client.create(account)

    assert_queued(kueue, job, releases=0)
    finish(rival, holder)
    assert finish(job, job.run_next())["status"]["submissionAttempts"] == 2


def test_without_the_value_a_rerun_waits_and_the_command_queues_it(cluster, kueue, name):
    with cluster.operator() as operator, CommandLine(cluster.kubeconfig, *operator.job_namespaces) as cli:
        job = Jobs(cluster, *operator.job_namespaces, name)
        kueue.add_queue(name, job.namespace)
        sync(job)
        first = job.run_next()
        finish(job, first)
        cli.out("rerun", name)
        second = job.run_next(after=first)
        finish(job, second)
        spent = kueue.workload(job, "Finished")

        job.annotate(rerun="from Git")
        assert "kueue.enabled" in cli.cause(name, "AwaitingReadmission")["evidence"][0]
        assert len(job.releases()) == 2
        job.client.delete(spent)
        job.run_next(after=second)


def test_suspend_frees_the_quota_until_resume(kueue, job, cli):
    sync(job)
    first = job.run_next()
    assert "out of the queue" in cli.out("suspend", job.name)
    job.let_go(first)
    assert "deactivated" in cli.cause(job.name, "Suspended")["summary"]
    rival = rival_of(job)
    finish(rival, rival.run_next())
    consistently(lambda: len(job.releases()) == 1)

    cli.out("resume", job.name)
    finish(job, job.run_next(after=first))
    assert len(job.releases()) == 2


@pytest.mark.parametrize("suspend", [True, False])
def test_a_manifest_that_sets_suspend_neither_restarts_a_job_nor_lets_one_past_the_queue(kueue, job, suspend):
    sync(job, suspend=suspend)
    first = job.run_next()
    rival = rival_of(job, suspend=suspend)
    for _ in range(3):
        sync(job, suspend=suspend)
        sync(rival, job.name, suspend=suspend)
        assert_queued(kueue, rival, releases=0)
        job.state("RUNNING")
    assert "deletionTimestamp" not in job.cluster.refresh(first)["metadata"]
    assert len(job.releases()) == 1


def test_a_running_job_that_is_made_larger_never_runs_past_its_quota(kueue, job):
    sync(job)
    first = job.run_next()
    sync(job, driver={"coreRequest": "8"})
    job.let_go(first)
    assert "maximum capacity" in json.dumps(assert_queued(kueue, job, releases=1)["status"])


def test_a_running_job_gets_more_executors_only_while_it_is_suspended(job, cli):
    small = {"coreRequest": "500m"}
    sync(job, executor=small)
    restarted = job.run_next()
    sync(job, executor=small | {"instances": 2})
    job.let_go(restarted)
    first = job.run_next(after=restarted)
    assert "put executor/instances back" in job.event("SparkApplicationSpecUpdateFailed")["message"]

    cli.out("suspend", job.name)
    job.let_go(first)
    sync(job, executor=small | {"instances": 2})
    job.state("SUSPENDED")
    cli.out("resume", job.name)
    job.run_next(after=first)
    assert (job.get()["spec"]["executor"]["instances"], len(job.releases())) == (2, 3)


def test_a_rerun_of_a_schedules_run_is_queued_with_the_new_template(cluster, kueue, job, cli):
    template, metadata = queued_job("", "", "")["spec"], {"labels": {QUEUE_LABEL: job.name}}
    schedule = job.client.create(scheduled(job.name, job.namespace, "@yearly", metadata=metadata, template=template))
    cli.out("run-now", job.name, "--for", "2025-01-01")
    name = cluster.wait_for(schedule, lambda live: live["status"]["lastRunName"])["status"]["lastRunName"]
    run = Jobs(cluster, job.namespace, name)
    first = run.run_next()
    finish(run, first)
    assert "current template" not in cli.run("rerun", name).stderr
    second = run.run_next(after=first)
    finish(run, second)
    rival = rival_of(job)
    holder = rival.run_next()

    job.client.patch(schedule, {"spec": {"template": {"image": OTHER_IMAGE, "nodeSelector": {"zone": "b"}}}})
    assert "which changes spec.image." in cli.run("rerun", name).stderr
    assert_queued(kueue, run, releases=2)
    finish(rival, holder)
    third = run.run_next(after=second)
    assert third["spec"]["containers"][0]["image"] == OTHER_IMAGE
    assert FLAVOR_TOLERATION in third["spec"]["tolerations"]
    assert (FLAVOR_LABELS | {"zone": "b"}).items() <= third["spec"]["nodeSelector"].items()

    # While it runs, so under the admission that it has.
    job.client.patch(schedule, {"spec": {"template": {"arguments": ["7"]}}})
    assert "spec.arguments" in cli.run("rerun", name).stderr
    run.let_go(third)
    fourth = run.run_next(after=third)
    assert fourth["spec"]["nodeSelector"].items() >= third["spec"]["nodeSelector"].items()
    assert finish(run, fourth)["status"]["run"]["number"] == 4
    assert len(run.releases()) == 4


def test_a_schedules_runs_take_turns(cluster, kueue, job):
    spec = {"concurrencyPolicy": "Allow", "template": queued_job(job.name, job.namespace, job.name)["spec"]}
    schedule = scheduled(job.name, job.namespace, "@every 5s", metadata={"labels": {QUEUE_LABEL: job.name}}, **spec)
    job.client.create(schedule)

    def runs():
        found = job.client.list("SparkApplication", job.namespace, labels=f"{QUEUE_LABEL}={job.name}")
        return [Jobs(cluster, job.namespace, name) for name in sorted(run["metadata"]["name"] for run in found)]

    eventually(lambda: runs()[1])
    job.client.patch(schedule, {"spec": {"suspend": True}})
    first, second, *_ = runs()
    driver = first.run_next()
    assert_queued(kueue, second, releases=0)
    first.kubelet.succeed(driver)
    second.run_next()
    assert len(second.releases()) == 1


def test_every_field_passes_kueues_webhook_and_keeps_its_meaning(job):
    manifest = every_field()
    manifest["metadata"] = {"name": job.name, "namespace": job.namespace, "labels": {QUEUE_LABEL: job.name}}
    manifest["spec"].pop("dynamicAllocation", None)  # Kueue refuses it.
    stored = job.client.create(manifest, query={"dryRun": "All"})
    assert stored["spec"]["suspend"]
    assert field_hashes(stored["spec"]) == field_hashes(manifest["spec"])
