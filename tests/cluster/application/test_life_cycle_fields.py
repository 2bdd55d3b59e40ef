"""Each field that builds nothing makes a job act otherwise than its twin, which lacks only that field."""

from datetime import timedelta

import pytest

from sparkwright_sidecar.api.base import parse_time
from sparkwright_sidecar.api.problems import format_path
from tests.sidecar.spark.application.test_every_field import FIELDS, LIFE_CYCLE
from tests.support.jobs import Jobs, last_attempt
from tests.support.objects import condition_of, merged, state_of
from tests.support.waiting import eventually

# Waits so long that no retry starts during a test.
RETRIES = {
    "type": "OnFailure",
    "onFailureRetries": 1,
    "onFailureRetryInterval": 1000,
    "onSubmissionFailureRetries": 1,
    "onSubmissionFailureRetryInterval": 1000,
}


@pytest.fixture(scope="module")
def operator_options():
    return {"values": {"controllers": ["application"], "configChanges": {"configMaps": True}}}


def submit(job, spec):
    job.create(**spec)
    job.observed()


def run_and_edit(job, spec):
    job.running()
    job.edit(**spec)


def fail(job, spec):
    job.kubelet.fail(job.running(**merged({"restartPolicy": RETRIES}, spec)))
    job.state("FAILING", "FAILED")


def be_refused(job, spec):
    job.create(**merged({"restartPolicy": RETRIES, "driver": {"serviceAccount": "missing"}}, spec))
    job.state("SUBMISSION_FAILED", "FAILED")


def complete_and_edit(job, spec):
    job.completed()
    job.edit(**spec)


def run_and_change_config(job, spec):
    metadata = {"name": job.name, "namespace": job.namespace}
    config = job.client.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"A": "1"}})
    job.running(driver={"envFrom": [{"configMapRef": {"name": job.name}}]}, **spec)
    job.client.patch(config, {"data": {"A": "2"}})


def has_failed(job):
    return state_of(job.get()) == "FAILED"


def waits_longer(job):
    app = job.get()
    wait = parse_time(app["status"]["run"]["retryTime"]) - parse_time(last_attempt(app)["endTime"])
    return wait > timedelta(seconds=1500)


def is_gone(job):
    return not job.client.find("SparkApplication", job.name, job.namespace)


def is_stopping(job):
    return "deletionTimestamp" in job.driver()["metadata"]


# The field's value, what both twins go through, and what then holds of the one that has it.
CASES = {
    "restartPolicy.type": ("Never", fail, has_failed),
    "restartPolicy.onFailureRetries": (0, fail, has_failed),
    "restartPolicy.onFailureRetryInterval": (2000, fail, waits_longer),
    "restartPolicy.onSubmissionFailureRetries": (0, be_refused, has_failed),
    "restartPolicy.onSubmissionFailureRetryInterval": (2000, be_refused, waits_longer),
    "suspend": (True, submit, lambda job: state_of(job.get()) == "SUSPENDED"),
    "timeToLiveSeconds": (0, complete_and_edit, is_gone),
    "rerunToken": ("again", complete_and_edit, lambda job: len(job.releases()) == 2),
    "pendingDeadlineSeconds": (1, submit, has_failed),
    "runningDeadlineSeconds": (1, run_and_edit, is_stopping),
    "expectedWithinSeconds": (1, submit, lambda job: condition_of(job.get(), "Late").get("status") == "True"),
    "restartOnConfigChange": (True, run_and_change_config, is_stopping),
}


# test_healing.py and test_update_strategy.py have these, here and in tests/sidecar.
WITH_THEIR_OWN_TESTS = ("restartPolicy.rules", "restartPolicy.memoryGrowth", "updateStrategy")


def test_every_such_field_has_a_case():
    fields = {format_path(path) for path in FIELDS if path[0] in LIFE_CYCLE}
    assert {field for field in fields if not field.startswith(WITH_THEIR_OWN_TESTS)} == {*CASES, "priority"}


@pytest.mark.parametrize("field", CASES)
def test_a_field_has_its_effect(jobs, field):
    spec, go_through, has_effect = CASES[field]
    for step in reversed(field.split(".")):
        spec = {step: spec}
    twin = jobs.named("twin")
    go_through(twin, {})
    go_through(jobs, spec)
    eventually(lambda: has_effect(jobs))
    assert not has_effect(twin)


def test_priority_passes_an_older_twin(cluster, start_operator):
    operator = start_operator({"controllers": ["application"], "maxRunningApplicationsPerNamespace": 1}, lease=False)
    first, twin, urgent = (Jobs(cluster, operator.job_namespaces[0], name) for name in ("first", "twin", "urgent"))
    driver = first.running()
    for job, spec in ((twin, {}), (urgent, {"priority": 1})):
        job.create(**spec)
        job.waiting("Queued")
    cluster.kubelet.succeed(driver)
    urgent.driver()
    assert twin.releases() == []
