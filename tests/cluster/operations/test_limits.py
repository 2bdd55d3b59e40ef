"""Objects past the limits of size and nesting. The largest that the server takes are in tests/release/test_sizes.py."""

import pytest

from bench.rig import memory_bytes
from sparkwright.api import validate
from sparkwright_sidecar.api.labels import SPEC_HASH
from sparkwright_sidecar.api.limits import READ, WRITTEN
from tests.support.command_line import CommandLine
from tests.support.jobs import GROUP, OTHER_IMAGE, RETRY_ONCE, last_attempt, uid_of
from tests.support.long_running import children_of, group, spark_cluster, spark_connect
from tests.support.objects import application, condition_of, state_of
from tests.support.schedules import scheduled
from tests.support.sizes import cap_memory, holding, job_holding, nested

TOO_MANY = [100] * (WRITTEN.values + 1)
TOO_MANY_LABELS = {f"l{number}": "" for number in range(WRITTEN.values + 1)}
NO_TEMPLATE = {"template": None}


@pytest.fixture(scope="module")
def operator_options():
    return {"lease": False, "values": {"controllers": ["application", "schedule", "cluster", "connect"]}}


def refusal_of(obj):
    stalled = condition_of(obj, "Stalled")
    return stalled["message"] if (stalled.get("status"), stalled.get("reason")) == ("True", "InvalidSpec") else ""


PAST_THE_LIMITS = {
    "values": (TOO_MANY, "spec.executor.template.spec.bulk: holds more than the limit of 10,000 values; move"),
    "text": ("x" * 500_001, "spec.executor.template.spec.bulk: holds more than the limit of 500,000 characters,"),
    "depth": (nested(37), "spec.executor.template.spec.bulk[0][0][0]: is nested deeper than the limit of 40 levels"),
    "keys": ({"k" * 1000: [0] * 500}, "spec.executor.template.spec.bulk: holds more than the limit of 500,000 char"),
}


@pytest.mark.parametrize(("bulk", "message"), PAST_THE_LIMITS.values(), ids=PAST_THE_LIMITS)
def test_a_job_is_refused_in_the_words_of_lint_and_runs_once_it_is_fixed(jobs, bulk, message):
    jobs.create(executor=holding(bulk))
    refusal = refusal_of(jobs.state("FAILED"))
    assert refusal.startswith(message)
    assert [refusal] == list(map(str, validate(job_holding(jobs.name, jobs.namespace, bulk))))

    jobs.edit(executor=NO_TEMPLATE)
    jobs.driver()


def test_a_job_just_within_the_limits_runs(jobs):
    jobs.create(executor=holding(nested(35, [0] * (WRITTEN.values - 100))), arguments=["x" * 200_000])
    jobs.driver()


def test_a_job_with_too_many_labels_runs_once_they_are_removed(jobs, client):
    app = jobs.create(metadata={"labels": TOO_MANY_LABELS})
    assert refusal_of(jobs.state("FAILED")).startswith("metadata.labels: holds more than")
    client.patch(app, {"metadata": {"labels": None}})
    jobs.driver()


def test_a_refused_job_is_deleted_by_its_ttl(jobs, cluster):
    cluster.wait_until_gone(jobs.create(executor=holding(TOO_MANY), timeToLiveSeconds=1))


def test_a_suspended_job_is_told_at_once(jobs):
    jobs.create(executor=holding(TOO_MANY), suspend=True)
    assert "10,000 values" in refusal_of(jobs.state("SUSPENDED"))


def test_an_edit_past_the_limits_and_back_leaves_the_driver_alone(jobs, kubelet):
    driver = jobs.running()
    jobs.edit(executor=holding(TOO_MANY))
    assert refusal_of(jobs.state("RUNNING")).endswith("unless it is the one that this run began with)")
    jobs.edit(executor=NO_TEMPLATE)
    assert not refusal_of(jobs.state("RUNNING"))

    jobs.edit(executor=holding(TOO_MANY))
    kubelet.succeed(driver)
    assert last_attempt(jobs.state("COMPLETED"))["reason"] == "Completed"
    assert len(jobs.releases()) == 1


@pytest.mark.parametrize("earlier", ["our release", "Kubeflow's operator"])
def test_a_job_that_was_started_before_the_limits_runs_to_its_end(jobs, cluster, client, kubelet, operator, earlier):
    driver = jobs.running()
    with operator.frozen():
        app = jobs.edit(executor=holding(TOO_MANY))
        status = app["status"]
        status["run"]["generation"] = app["metadata"]["generation"]
        if earlier == "Kubeflow's operator":
            del status["run"]
            client.patch(driver, {"metadata": {"annotations": {SPEC_HASH: None}}})
        jobs.write_status(**status)

    app = jobs.until(refusal_of)
    assert (state_of(app), app["status"]["driverInfo"]["podUID"]) == ("RUNNING", uid_of(driver))
    with CommandLine(cluster.kubeconfig, jobs.namespace) as cli:
        assert "past the limits" in cli.cause(jobs.name, "InvalidSpec")["summary"]
        assert "too large to run" in cli.error("rerun", jobs.name)
    jobs.edit(timeToLiveSeconds=3600)
    kubelet.succeed(driver)
    assert condition_of(jobs.state("COMPLETED"), "Complete")["status"] == "True"
    assert len(jobs.releases()) == 1

    jobs.edit(executor=NO_TEMPLATE, image=OTHER_IMAGE)
    assert jobs.driver(after=driver)["spec"]["containers"][0]["image"] == OTHER_IMAGE


def test_a_retry_that_is_refused_for_its_labels_starts_once_they_are_removed(jobs, client, kubelet):
    driver = jobs.running(restartPolicy=RETRY_ONCE)
    client.patch(jobs.get(), {"metadata": {"labels": TOO_MANY_LABELS}})
    kubelet.fail(driver)
    client.patch(jobs.state("FAILED"), {"metadata": {"labels": None}})
    jobs.driver(after=driver)


def test_a_bulky_status_does_not_cost_a_job_its_record(jobs, kubelet):
    driver = jobs.running()
    tolerations = {"driver": [{"bulk": [100] * (READ.values + 1)}]}
    jobs.write_status(**jobs.get()["status"] | {"kueue": {"tolerations": tolerations}})
    kubelet.succeed(driver)
    assert "kueue" not in jobs.state("COMPLETED")["status"]
    assert len(jobs.releases()) == 1


def test_a_schedule_is_refused_and_starts_a_run_once_it_is_fixed(cluster, client, operator, namespace, name):
    schedule = client.create(scheduled(name, namespace, "@yearly", template={"executor": holding(TOO_MANY)}))
    refusal = refusal_of(cluster.wait_for(schedule, refusal_of))
    assert refusal.startswith("spec.template.executor.template.spec.bulk: holds more than")

    run_now = {"annotations": {f"{GROUP}/run-now": "1"}}
    client.patch(schedule, {"metadata": run_now, "spec": {"template": {"executor": NO_TEMPLATE}}})
    assert not refusal_of(cluster.wait_for(schedule, lambda live: live["status"].get("lastRunName")))


def test_a_schedule_is_refused_if_only_its_runs_would_pass_a_limit():
    def errors(count):
        schedule = scheduled("edge", "default", "@daily", template={"arguments": ["a"] * count})
        return [problem.message for problem in validate(schedule) if problem.severity == "error"]

    first_refused = next(count for count in range(WRITTEN.values - 30, WRITTEN.values) if errors(count))
    assert errors(first_refused)[0].startswith("with the variables that each run gets, it holds more than")


@pytest.mark.parametrize(("build", "role"), [(spark_cluster, "master"), (spark_connect, "executor")])
def test_the_pods_of_a_cluster_or_a_server_outlast_a_refusal(
    cluster, client, kubelet, operator, namespace, name, build, role
):
    def pods_and_workloads():
        found = children_of(client, parent, ("Pod", "StatefulSet", "Deployment")).values()
        return {
            (uid_of(obj), obj["metadata"].get("generation"), obj["metadata"].get("deletionTimestamp")) for obj in found
        }

    parent = client.create(build(name, namespace))
    label = f"{GROUP}/{parent['kind'].removeprefix('Spark').lower()}-name={name}"
    with kubelet.automatic(namespace, labels=label):
        cluster.wait_for(parent, lambda live: condition_of(live, "Ready").get("status") == "True")
        before = pods_and_workloads()
        client.patch(parent, {"spec": {role: holding(TOO_MANY)}})
        assert refusal_of(cluster.wait_for(parent, refusal_of)).startswith(f"spec.{role}.template.spec.bulk: holds")
        client.patch(parent, {"spec": {role: NO_TEMPLATE}})
        cluster.wait_for(parent, lambda live: condition_of(live, "Ready").get("status") == "True")
        assert pods_and_workloads() == before


def test_what_worker_groups_share_counts_once_for_each(cluster, client, operator, namespace, name):
    conf = {f"spark.setting{number}": "" for number in range(400)}
    groups = [group(f"g{number}") for number in range(100)]
    assert not validate(spark_cluster(name, namespace, sparkConf=conf, workerGroups=groups[:50]))
    parent = client.create(spark_cluster(name, namespace, sparkConf=conf, workerGroups=groups))
    assert refusal_of(cluster.wait_for(parent, refusal_of)).startswith("spec.workerGroups: each gets")
    assert not children_of(client, parent)


def test_a_wide_and_deep_job_is_refused_under_a_memory_cap(cluster, client, operator, namespace, name):
    cap_memory(operator.process.pid, 256)
    app = client.create(job_holding(name, namespace, nested(200, [0] * 300_000)))
    try:
        assert refusal_of(cluster.wait_for_state(app, "FAILED"))
        cluster.wait_for_driver(client.create(application(f"{name}-next", namespace)))
        assert memory_bytes(operator.process.pid, "VmHWM") < 200 * 2**20
    finally:
        client.delete(app)
