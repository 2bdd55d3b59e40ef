"""Races and long spans of time, as plain cases."""

from dataclasses import replace
from datetime import timedelta

import pytest

from sparkwright_sidecar.api.application_status import ApplicationStatus, Attachment, DriverInfo
from sparkwright_sidecar.api.base import format_time
from sparkwright_sidecar.api.conditions import Waiting
from sparkwright_sidecar.api.status import LAST_TIME
from sparkwright_sidecar.controllers.application import actions
from sparkwright_sidecar.controllers.application.decide import decide
from sparkwright_sidecar.controllers.application.driver import Ending
from sparkwright_sidecar.controllers.application.executors import Executor
from sparkwright_sidecar.controllers.application.observed import Equipped, Observed
from sparkwright_sidecar.kube.resources import Key
from tests.sidecar.controllers.application.world import CRASH, NOW, POD, SUCCESS, manifest, pod_for, tracked
from tests.support.objects import merged


def new_job(**spec):
    return tracked(manifest(**spec))


def edited(job, generations=1, **spec):
    return tracked(merged(job.obj, {"metadata": {"generation": job.generation + generations}, "spec": spec}))


def with_status(job, status):
    return tracked(job.obj | {"status": status})


def writes(decision, job):
    return decision.status is not None and decision.status.to_json() != job.status.to_json()


def settled(job, now=NOW, **seen):
    """Apply the status writes that `decide` asks for. Returns the job, and the first other decision."""
    while not (decision := decide(Observed(job, now, **seen))).action and writes(decision, job):
        job = with_status(job, decision.status.to_json())
    return job, decision


def started(job, now=NOW, **info):
    pod = pod_for(job, started=True)
    equipped = Equipped(pod, DriverInfo(attached_generation=job.generation, **info))
    recorded = with_status(job, decide(Observed(job, now, submitted=equipped)).status.to_json())
    return settled(recorded, now, drivers=[pod])[0], pod


NEW = new_job()
GATED = pod_for(NEW, gated=True)
QUEUED = settled(NEW, admitted=False)[0]
RUNNING, DRIVER = started(NEW)
DUPLICATE = replace(GATED, uid="pod-2")
ENDED = replace(DRIVER, ending=SUCCESS)
DONE = settled(RUNNING, drivers=[ENDED])[0]
UI, FORGED = Attachment(kind="Service", name="ui"), Attachment(kind="Pod", name="other-driver")
EXPOSED = started(NEW, attachments=[UI, FORGED])[0]

# The application, what else is observed, the situation and the action.
CASES = {
    "a new application is submitted": (NEW, {}, "ReadyToSubmit", actions.Submit()),
    "an unrecorded pod that fits is used": (NEW, {"drivers": [GATED]}, "ReadyToSubmit", actions.Submit(GATED)),
    "a pod that fits still waits its turn": (QUEUED, {"drivers": [GATED], "admitted": False}, "NamespaceFull", None),
    "a duplicate waits for a live read": (DONE, {"drivers": [DUPLICATE]}, "StrayDriver", actions.ReadApplication()),
    "a duplicate is then deleted": (
        DONE,
        {"drivers": [DUPLICATE], "older_pods": {"pod-2"}},
        "StrayDriver",
        actions.DeleteStray(DUPLICATE),
    ),
    "a recorded pod is released": (RUNNING, {"drivers": [GATED]}, "DriverGated", actions.Release(GATED)),
    "a pod missing from the cache is read": (RUNNING, {}, "DriverMissing", actions.ReadPod(POD)),
    "its deletion is then looked for": (RUNNING, {"pods_read": {POD: None}}, "DriverMissing", actions.ReplayDeletion()),
    "a deletion event is awaited": (
        RUNNING,
        {"drivers": [DRIVER], "pods_read": {POD: None}},
        "AwaitingDeletionEvent",
        None,
    ),
    "a suspension first checks the pod": (
        edited(RUNNING, suspend=True),
        {"drivers": [DRIVER]},
        "AboutToStop",
        actions.ReadPod(POD),
    ),
    "a harmless edit reaches the Services": (
        edited(RUNNING, priority=1),
        {"drivers": [DRIVER]},
        "DriverLive",
        actions.Attach(DRIVER),
    ),
    "only an attempt's own kinds go with it": (EXPOSED, {"drivers": [ENDED]}, "DriverEnded", actions.Detach([UI])),
    "a new state does not wait for a chore": (
        edited(
            with_status(RUNNING, merged(RUNNING.obj["status"], {"applicationState": {"state": "SUBMITTED"}})),
            priority=1,
        ),
        {"drivers": [DRIVER]},
        "DriverLive",
        None,
    ),
    "a finished job whose pod is gone rests": (DONE, {}, "Finished", None),
    "a TTL deletes it": (edited(DONE, timeToLiveSeconds=0), {}, "Expired", actions.DeleteApplication()),
}


@pytest.mark.parametrize(("job", "seen", "situation", "action"), CASES.values(), ids=CASES)
def test_decide(job, seen, situation, action):
    decision = decide(Observed(job, NOW, **seen))
    assert (decision.situation, decision.action) == (situation, action)


def test_an_attachment_stays_listed_until_it_is_deleted():
    held_up = with_status(EXPOSED, decide(Observed(EXPOSED, NOW, [ENDED])).status.to_json())
    assert (held_up.state, decide(Observed(held_up, NOW, [ENDED])).action) == ("COMPLETED", actions.Detach([UI]))
    assert settled(held_up, drivers=[ENDED], detached={("Service", "ui")})[0].driver_info.attachments == []


@pytest.mark.parametrize("driver", [GATED, DRIVER])
def test_an_edit_counts_though_an_old_crd_has_dropped_the_record(driver):
    pruned = with_status(RUNNING, {field: value for field, value in RUNNING.obj["status"].items() if field != "run"})
    seen = {"drivers": [driver], "pods_read": {POD: driver.uid}}
    assert settled(pruned, **seen)[0].run.number == 1
    assert settled(edited(pruned, arguments=["new"]), **seen)[1].action == actions.DeleteDriver(driver)


def test_a_retry_time_is_one_that_a_status_can_hold():
    job, pod = started(new_job(restartPolicy={"type": "Always"}))
    job, _ = settled(job, drivers=[replace(pod, ending=CRASH)], log="")
    job = with_status(job, job.obj["status"] | {"terminationTime": format_time(LAST_TIME)})
    assert with_status(job, decide(Observed(job, NOW)).status.to_json()).run.retry_time == LAST_TIME


def test_the_submission_id_never_changes_between_releases():
    assert NEW.next_submission_id == "4baeaf66-4df8-5031-a72d-a49022d2127c"


def test_a_default_that_an_upgrade_adds_reruns_nothing_even_after_a_later_edit():
    job, _ = settled(edited(DONE, generations=0, proxyUser="filled-in-by-the-crd"))
    job, decision = settled(edited(job, timeToLiveSeconds=None))
    assert (job.state, job.run.number, decision.action) == ("COMPLETED", 1, None)


def test_a_hash_of_another_version_reruns_nothing():
    job = with_status(DONE, merged(DONE.obj["status"], {"run": {"specHash": "v0:other"}}))
    job, _ = settled(edited(job, priority=1))
    assert (job.state, job.run.spec_hash) == ("COMPLETED", DONE.spec_hash)


def test_an_old_success_is_never_reported_for_a_new_spec():
    status = decide(Observed(edited(RUNNING, image="other"), NOW, [ENDED])).status
    assert status.state == "INVALIDATING"
    assert "Complete" not in [condition.type for condition in status.conditions]


def test_a_job_that_finished_before_its_suspension_was_seen_stays_finished():
    assert settled(edited(RUNNING, suspend=True), drivers=[ENDED])[0].state == "COMPLETED"


def test_waits_grow_to_a_cap_and_start_small_after_a_healthy_run():
    job, now, waits = new_job(restartPolicy={"type": "Always", "onFailureRetryInterval": 100}), NOW, []
    for minutes_run in (0, 0, 0, 0, 60, 0):
        job, pod = started(job, now)
        now += timedelta(minutes=minutes_run)
        job, rest = settled(job, now, drivers=[replace(pod, ending=CRASH)], log="")
        assert rest.until == job.run.retry_time
        waits.append((rest.until - now).total_seconds())
        now = rest.until
        job, decision = settled(job, now, pods_read={POD: None})
        assert decision.action == actions.Submit()
    assert waits == [101, 201, 301, 301, 101, 201]
    assert len(job.status.attempts) == 5


def test_a_huge_ttl_does_not_overflow():
    assert settled(edited(DONE, timeToLiveSeconds=2**62))[1].until > NOW


def executors(numbers, state):
    own = ("pi", DRIVER.submission_id, state, False)
    return [Executor(Key("ns", f"pi-exec-{n}"), f"e{n}", 1, *own, ended_version=n + 1) for n in numbers]


def test_status_stays_bounded_with_5000_executors():
    live = executors(range(3000), "PENDING") + executors(range(3000, 5000), "RUNNING")
    job, _ = settled(RUNNING, drivers=[DRIVER], executors=live)
    assert list(job.status.executor_state.values()) == ["RUNNING"] * 1000
    assert job.status.live_executors == 5000
    assert len(job.record.packed) < 40_000


def test_churn_of_20000_executors_keeps_the_live_ones_and_the_failures():
    job, _ = settled(RUNNING, drivers=[DRIVER], executors=executors([0], "FAILED"))
    for first in range(1, 20_000, 200):
        live = executors(range(first, first + 200), "RUNNING")
        job, _ = settled(job, drivers=[DRIVER], executors=live)
    states = job.status.executor_state
    assert all(states[executor.key.name] == "RUNNING" for executor in live)
    assert (len(states), states["pi-exec-0"]) == (300, "FAILED")


def test_a_change_of_executors_alone_waits_for_its_turn_and_any_other_does_not():
    due = NOW + timedelta(seconds=1)
    seen = Observed(RUNNING, NOW, [DRIVER], executors([1], "RUNNING"), executors_due=due)
    assert (writes(decide(seen), RUNNING), decide(seen).until) == (False, due)
    assert writes(decide(replace(seen, now=due)), RUNNING)
    assert writes(decide(replace(seen, drivers=[replace(DRIVER, deleting=True)])), RUNNING)


def test_the_trouble_of_executors_is_written_in_their_turn():
    due, (pending,) = NOW + timedelta(seconds=1), executors([1], "PENDING")
    seen = Observed(
        RUNNING, NOW, [DRIVER], [replace(pending, trouble=Waiting("ErrImagePull", "no"))], executors_due=due
    )
    assert (writes(decide(seen), RUNNING), decide(seen).until) == (False, due)
    assert decide(replace(seen, now=due)).status.conditions[-1].reason == "ErrImagePull"


LATER = NOW + timedelta(minutes=2)
LOST = executors([1, 2], "FAILED")


def dynamic(**counts):
    return {"executor": {"instances": None}, "dynamicAllocation": {"enabled": True, **counts}}


# The spec, its executors, and how many it is said to lack.
STARVATION = {
    "none was ever made": ({"executor": {"instances": 4}}, [], 4),
    "all were lost": ({"executor": {"instances": 2}}, LOST, 2),
    "one is on its way": ({}, LOST + executors([3], "PENDING"), None),
    "the session was stopped": ({}, LOST + executors([3], "COMPLETED"), None),
    "failures crowd out those that completed": (
        {},
        executors(range(100), "FAILED") + executors([100], "COMPLETED"),
        None,
    ),
    "dynamic allocation starts at zero": (dynamic(), [], None),
    "dynamic allocation never got its first": (dynamic(initialExecutors=3), [], 3),
    "dynamic allocation may have gone to zero": (dynamic(initialExecutors=3), LOST, None),
    "dynamic allocation is below its minimum": (dynamic(initialExecutors=3, minExecutors=2), LOST, 2),
    "it scaled down, then lost the rest": (
        dynamic(initialExecutors=3, minExecutors=2),
        executors([0], "COMPLETED") + LOST,
        2,
    ),
    "it lost more than the map holds": ({"executor": {"instances": 2}}, executors(range(150), "FAILED"), 2),
    "the driver does the work itself": ({"driver": {"kubernetesMaster": "local[2]"}}, [], None),
}


@pytest.mark.parametrize(("spec", "pods", "lacks"), STARVATION.values(), ids=STARVATION)
def test_only_a_starved_job_is_written_once_more(spec, pods, lacks):
    job, driver = started(new_job(**spec))
    job, _ = settled(job, drivers=[driver], executors=pods)
    assert not job.invalid
    assert not job.status.true_condition("ExecutorsWaiting")
    later, rest = settled(job, LATER, drivers=[driver], executors=pods)
    assert rest.until is None
    if lacks:
        assert f"asks for {lacks};" in later.status.true_condition("ExecutorsWaiting").message
        assert later.status.true_condition("Ready") == job.status.true_condition("Ready")
    else:
        assert later.status == job.status


def test_starvation_is_looked_for_in_time_and_ends_with_an_executor_or_the_driver():
    assert settled(RUNNING, drivers=[DRIVER])[1].until == LATER
    starved, _ = settled(RUNNING, LATER, drivers=[DRIVER])
    assert starved.status.true_condition("ExecutorsWaiting").reason == "NoExecutors"
    for seen in (
        {"drivers": [DRIVER], "executors": executors([1], "PENDING")},
        {"drivers": [replace(DRIVER, deleting=True)]},
        {"drivers": [ENDED]},
    ):
        assert not settled(starved, LATER, **seen)[0].status.true_condition("ExecutorsWaiting")


def test_a_job_with_a_refused_edit_is_not_judged_by_that_spec():
    job, _ = settled(edited(RUNNING, executor={"memory": "lots"}), LATER, drivers=[DRIVER])
    assert job.refused_edit
    assert not job.status.true_condition("ExecutorsWaiting")


def test_a_crashed_drivers_pending_executors_are_deleted_and_the_others_keep_their_logs():
    pending, ran = executors([1], "PENDING"), executors([2], "FAILED")
    _, decision = settled(RUNNING, drivers=[replace(DRIVER, ending=CRASH)], executors=pending + ran, log="")
    assert decision.action == actions.DeleteExecutors(pending)


def test_removing_the_secret_references_does_not_expose_the_log_of_the_driver_that_had_them():
    job, driver = started(new_job(sparkConfSecretRefs={"spark.pin": {"name": "db", "key": "pin"}}))
    crashed = replace(driver, ending=CRASH._replace(log="hunter2"))
    job, _ = settled(edited(job, sparkConfSecretRefs=None), drivers=[crashed], log="hunter2")
    assert job.status.last_attempt.exit_code == 1
    assert "hunter2" not in str(job.obj["status"])


def test_a_driver_that_kubeflow_lost_track_of_is_not_the_result_of_a_later_edit():
    orphan = replace(DRIVER, spec_hash="", submission_id="first", ending=Ending("Completed", "", 0))
    theirs = with_status(NEW, {"applicationState": {"state": "FAILED"}, "submissionID": "second"})
    job, _ = settled(theirs, drivers=[orphan])
    assert job.state == "FAILED"
    _, decision = settled(edited(job, image="other"), drivers=[orphan], pods_read={POD: orphan.uid})
    assert decision.action == actions.DeleteDriver(orphan)


def test_fields_of_a_later_release_survive():
    job = with_status(RUNNING, merged(RUNNING.obj["status"], {"usage": {"cores": 1}, "run": {"cause": "x"}}))
    status = settled(job, drivers=[ENDED])[0].obj["status"]
    assert (status["applicationState"]["state"], status["usage"], status["run"]["cause"]) == (
        "COMPLETED",
        {"cores": 1},
        "x",
    )
    assert ApplicationStatus.read(status).to_json() == status
