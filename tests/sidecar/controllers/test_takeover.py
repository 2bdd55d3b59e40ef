"""Kubeflow's operator may be stopped at any point of its work."""

from datetime import timedelta

import pytest

from sparkwright_sidecar.api.application_status import ApplicationStatus
from sparkwright_sidecar.api.base import format_time
from sparkwright_sidecar.controllers.application import actions
from sparkwright_sidecar.controllers.schedule.observed import Run
from sparkwright_sidecar.spark.schedule.runs import Occasion
from tests.sidecar.controllers.application.test_decide import new_job, settled, with_status
from tests.sidecar.controllers.application.world import NOW, POD
from tests.sidecar.controllers.schedule.test_decide import at, started
from tests.sidecar.controllers.schedule.world import World

HOURLY_RETRY = {
    "type": "OnFailure",
    "onFailureRetries": 1,
    "onFailureRetryInterval": 3600,
    "onSubmissionFailureRetries": 1,
    "onSubmissionFailureRetryInterval": 3600,
}


def left_by_kubeflow(state, **status):
    status = {"applicationState": {"state": state}, "submissionID": "theirs", "submissionAttempts": 1, **status}
    return with_status(new_job(restartPolicy=HOURLY_RETRY), status)


@pytest.mark.parametrize(
    ("state", "field", "executions"),
    [("FAILING", "terminationTime", 1), ("SUBMISSION_FAILED", "lastSubmissionAttemptTime", 0)],
)
def test_the_wait_for_a_retry_does_not_start_again(state, field, executions):
    failure = {field: format_time(NOW - timedelta(minutes=50))}
    _, decision = settled(left_by_kubeflow(state, executionAttempts=executions, **failure))
    assert (decision.action, decision.until) == (None, NOW + timedelta(minutes=10, seconds=1))


def test_the_run_for_an_edit_that_it_had_seen_gets_all_its_retries():
    job = left_by_kubeflow("INVALIDATING", executionAttempts=1, driverInfo={"podName": POD})
    job, decision = settled(job, pods_read={POD: None})
    assert decision.action == actions.Submit()
    assert (job.run.failures, job.status.execution_attempts) == (0, 0)


@pytest.mark.parametrize("status", [{"lastRun": "2026-06-01T04:00:00Z"}, {}], ids=["a later run", "the first run"])
def test_a_tick_whose_run_it_had_yet_to_record_does_not_run_again(status):
    world = World(at("03:30"), "0 * * * *", status={"scheduleState": "Scheduled", **status})
    name = "etl-1780290000004210337"
    world.runs[name] = Run(name, "theirs", "1", Occasion(at("05:00")), at("05:00"), ApplicationStatus())
    world.settle(at("05:01"))
    world.settle(at("06:00"))
    assert (started(world), world.skips) == (["06:00"], [])
