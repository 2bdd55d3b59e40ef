"""Whole lives of a job, in a simulated world. tests/cluster/application has them on a real API server."""

import random
from collections import Counter, deque
from datetime import timedelta

import pytest

from sparkwright_sidecar.api.application_status import State
from sparkwright_sidecar.api.settings import JobDefaults, Settings
from tests.sidecar.controllers.application.world import CRASH, SUCCESS, Reconcile, World

RETRY_TWICE = {"type": "OnFailure", "onFailureRetries": 2, "onFailureRetryInterval": 10}
LARGE_BY_DEFAULT = Settings(job_defaults=JobDefaults(spark_conf={"spark.driver.memory": "8g"}))


def ended(ending=SUCCESS, **options):
    world = World(**options).run()
    world.end_driver(ending)
    world.settle()
    return world


def reasons(world):
    return [attempt.reason for attempt in world.status.attempts]


def test_a_failure_is_retried_as_often_as_the_policy_says():
    world = ended(CRASH, restartPolicy=RETRY_TWICE)
    for wait in (11, 21):
        assert world.settle(wait - 1).situation == "AwaitingRetry"
        world.settle(1)
        world.end_driver(CRASH)
        world.settle()
    assert (world.settle(3600).situation, world.status.state, len(world.released)) == ("Finished", "FAILED", 3)


def test_a_suspension_stops_the_driver_and_uses_no_retry():
    world = World().run()
    world.edit(suspend=True)
    assert (world.settle().situation, world.status.state) == ("LastDriverStopping", "SUSPENDING")
    world.edit(suspend=False)
    assert (world.settle().situation, len(world.released)) == ("LastDriverStopping", 1)
    world.remove_pod()
    world.run()
    assert (world.status.state, reasons(world), world.status.run.failures) == ("RUNNING", ["Suspended"], 0)


EDITS = {
    "another image": ({"image": "other"}, Settings(), 2),
    "a TTL": ({"timeToLiveSeconds": 10**6}, Settings(), 1),
    "an invalid one": ({"driver": {"memory": "lots"}}, Settings(), 1),
    "Spark's default, spelt out": ({"driver": {"memory": "1g"}}, Settings(), 1),
    "the same over a job default": ({"driver": {"memory": "1g"}}, LARGE_BY_DEFAULT, 2),
    "a rerun token": ({"rerunToken": "again"}, Settings(), 2),
}


@pytest.mark.parametrize(("edit", "settings", "runs"), EDITS.values(), ids=EDITS)
def test_which_edits_run_a_finished_job_again(edit, settings, runs):
    world = ended(settings=settings)
    world.edit(**edit)
    world.settle()
    assert len(world.released) == world.status.run.number == runs


@pytest.mark.parametrize("deadline", ["pendingDeadlineSeconds", "runningDeadlineSeconds"])
def test_a_deadline_wakes_the_job_and_removes_its_driver(deadline):
    world = World(**{deadline: 60})
    decision = world.run().settle() if deadline.startswith("running") else world.settle()
    assert decision.until == world.now + timedelta(seconds=60)
    world.settle(60)
    assert (world.status.state, reasons(world)) == ("FAILED", [f"{deadline[:7].title()}DeadlineExceeded"])
    assert world.pod is None or world.pod.deleting


@pytest.mark.parametrize(("is_remembered", "reason"), [(True, "Completed"), (False, "OutcomeUnknown")])
def test_a_driver_that_ends_and_goes_unobserved(is_remembered, reason):
    world = World().run()
    world.end_driver()
    world.remove_pod()
    world.deleted = world.deleted if is_remembered else ()
    reconcile = Reconcile(world, world.app, [])
    while not reconcile.is_over:
        reconcile.step()
    assert (reasons(world), len(world.released)) == ([reason], 1)


@pytest.mark.parametrize("seed", range(8))
def test_replicas_with_stale_caches_that_crash_run_each_attempt_once(seed):
    rng = random.Random(seed)
    world = World(restartPolicy=RETRY_TWICE)
    caches, reconciles, situations = deque(maxlen=30), [None] * 3, Counter()
    requests = resumptions = 0
    for step in range(1500):
        caches.append(world.snapshot())
        index = rng.randrange(len(reconciles))
        if reconciles[index] is None or reconciles[index].is_over or rng.random() < 0.05:
            (app, _), (_, drivers) = (rng.choice([caches[-1], rng.choice(caches)]) for _ in range(2))
            reconciles[index] = Reconcile(world, app, drivers)
        situations[reconciles[index].step().situation] += 1
        world.now += timedelta(seconds=1)

        pod, chance = world.pod, rng.random()
        if pod and not pod.gated and chance < 0.1:
            if pod.deleting:
                world.remove_pod()
            elif not pod.started:
                world.start_driver()
            elif not pod.ending:
                world.end_driver(rng.choice([SUCCESS, CRASH]))
        elif chance > 0.99:
            requests += 1
            rng.choice([world.ask_for_a_rerun, lambda step=step: world.edit(image=f"image-{step}")])()
        elif chance > 0.98:
            resumptions += world.app.is_suspended
            world.edit(suspend=not world.app.is_suspended)

    assert situations["StrayDriver"] or situations["DriverMissing"], "the races that this test is about did not happen"
    ids = [pod.submission_id for pod in world.released]
    assert len(ids) == len(set(ids)) > 2
    assert world.status.run.number <= 1 + requests
    assert len(ids) <= 3 * world.status.run.number + resumptions

    world.edit(suspend=False, image="last")
    while world.settle(600).situation != "Finished":
        world.remove_pod() if world.pod.deleting else world.end_driver()
    assert (world.status.state, world.released[-1].spec_hash) == ("COMPLETED", world.app.spec_hash)


TIMES = [None, "0001-01-01T00:00:00Z", "1970-01-01T00:00:00Z", "2026-01-01t00:00:00z", "9999-12-31T23:59:59Z"]
COUNTS = [None, 0, -1, 7, 2**63 - 1]
HAND_EDITS = {
    "applicationState": [None, *({"state": state} for state in (*State, "Running", ""))],
    "driverInfo": [None, {"podName": None}, {"podName": "../x"}, {"podUID": None}, {"podUID": "other"}],
    "run": [
        None,
        {"specHash": None},
        {"specHash": "v2:" + "0" * 32, "generation": 9},
        *({field: time} for field in ("retryTime", "pendingSince", "runningSince") for time in TIMES),
        *({field: count} for field in ("number", "failures", "refusals", "backOffStep") for count in COUNTS),
    ],
    "attempts": [None, [{}], [{"reason": "PendingDeadlineExceeded"}]],
    "submissionID": [None, "other"],
    "terminationTime": TIMES,
    "executionAttempts": COUNTS,
    "submissionAttempts": COUNTS,
    "observedGeneration": COUNTS,
    "conditions": [None, [{"type": "Waiting", "status": "True"}]],
}


def hand_edits(rng):
    """Each alone, and then several at once."""
    yield from ({field: value} for field, values in HAND_EDITS.items() for value in values)
    for _ in range(300):
        yield {field: rng.choice(HAND_EDITS[field]) for field in rng.sample(list(HAND_EDITS), rng.randint(2, 5))}


@pytest.mark.slow
def test_no_status_edit_stops_or_repeats_a_live_driver():
    spec = {"timeToLiveSeconds": 5, "runningDeadlineSeconds": 3600, "restartPolicy": RETRY_TWICE}
    for edit in hand_edits(random.Random(0)):
        world = World(**spec).run()
        world.patch({"status": edit})
        world.settle()
        world.settle(60)
        assert (world.status.state, world.stopped, len(world.released)) == ("RUNNING", [], 1), edit
        world.end_driver()
        world.settle()
        assert world.status.state == "COMPLETED", edit


@pytest.mark.slow
def test_no_status_edit_of_a_finished_job_raises():
    for edit in hand_edits(random.Random(1)):
        world = ended(timeToLiveSeconds=10**9)
        world.patch({"status": edit})
        assert world.settle().situation in ("Finished", "Expired", "DriverLive", "AwaitingRetry"), edit


@pytest.mark.parametrize("state", [None, {"state": "Completed"}], ids=["removed", "misspelt"])
@pytest.mark.parametrize(("ending", "final"), [(SUCCESS, "COMPLETED"), (CRASH, "FAILED")])
def test_a_finished_job_that_loses_its_state_does_not_run_again(state, ending, final):
    world = ended(ending)
    world.patch({"status": {"applicationState": state}})
    world.settle(3600)
    assert (world.status.state, len(world.released)) == (final, 1)


def test_a_job_submitted_under_a_crd_that_dropped_the_record_starts_after_its_upgrade():
    world = World()
    reconcile = Reconcile(world, *world.snapshot())
    while not world.status.state:
        reconcile.step()
    world.patch({"status": {"run": None, "driverInfo": {"podUID": None}}})
    gated = world.pod
    world.settle()
    assert [pod.uid for pod in world.released] == [gated.uid]
