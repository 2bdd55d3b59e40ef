"""Preflight and rollback, in a simulated world."""

import random
from collections import deque
from datetime import timedelta

import pytest

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.conditions import Waiting
from sparkwright_sidecar.controllers.application.driver import Ending
from sparkwright_sidecar.controllers.application.holds import Hold, Size
from tests.sidecar.controllers.application.world import CRASH, SUCCESS, Reconcile, World

NO_IMAGE = Waiting("ErrImagePull", "no such image")
EVICTED = Ending("Evicted", "evicted", 143)
KILLED = Ending("OOMKilled", "driver container failed", 137)
GROWING = {"memoryGrowth": {"limit": "16g"}}
WINDOW = 300


def stream(**strategy):
    """One whose spec has proved itself."""
    strategy = strategy or {"rollbackWithinSeconds": WINDOW}
    world = World(image="v1", restartPolicy={"type": "Always"}, updateStrategy=strategy).run()
    world.settle(WINDOW)
    return world


def replace_driver(world, seconds=0):
    """Let the old driver go, and start the next."""
    world.settle(seconds)
    if world.pod.deleting:
        world.remove_pod()
    return world.run()


def upgraded(world, image="v2"):
    world.edit(image=image)
    return replace_driver(world)


def fail(world, ending=CRASH):
    world.end_driver(ending)
    world.settle()
    return replace_driver(world, 60) if not world.app.has_finished else world


def rolled_back():
    return fail(upgraded(stream()))


def image(world):
    assert world.pod.spec_hash == world.app.pod_hash
    return world.app.run_spec["image"]


def true_conditions(world):
    """But for the one that says this world has no executors."""
    held = (each for each in world.status.conditions if each.status == "True" and each.type != "ExecutorsWaiting")
    return {each.type: each.reason for each in held}


def held():
    world = stream(preflight=True)
    world.edit(image="v2")
    world.settle()
    return world


def test_a_failed_trial_is_removed_and_repeated_ever_less_often_until_it_passes():
    world, waits = held(), []
    assert true_conditions(world) == {"Reconciling": "PreflightRunning"}
    for _ in range(7):
        world.change_trial_pods(trouble=NO_IMAGE)
        waits.append((world.settle().until - world.now).total_seconds())
        assert (world.trial_pods, world.stopped) == ([], [])
        world.settle(waits[-1])
        assert true_conditions(world) == {"Stalled": "PreflightFailed"}
    assert waits == [30, 60, 120, 240, 480, 600, 600]

    world.change_trial_pods(has_passed=True)

    assert (image(replace_driver(world)), world.trial_pods, world.status.run.number) == ("v2", [], 2)


def test_a_trial_that_fits_no_node_waits_for_one_but_not_for_ever():
    world = held()
    world.change_trial_pods(trouble=Waiting("Unschedulable", "fits no node"))
    world.settle(599)
    assert world.status.true_condition("Reconciling").message.endswith("the driver: fits no node")
    world.settle(1)
    assert world.app.stalled.message.endswith("did not start in ten minutes; the driver: fits no node")


def test_a_trial_that_passed_says_nothing_of_a_later_edit():
    world = held()
    world.change_trial_pods(has_passed=True)
    world.edit(image="v3")
    world.settle()
    assert ([pod.has_passed for pod in world.trial_pods], world.stopped) == ([False, False], [])


def test_a_history_server_that_is_missing_fails_the_trial():
    world = stream(preflight=True)
    world.edit(image="v2", historyServer="absent")
    reconcile = Reconcile(world, *world.snapshot())
    reconcile.seen.event_log = Waiting("HistoryServerMissing", "absent does not exist")
    assert reconcile.step().status.preflight.message == "absent does not exist"


@pytest.mark.parametrize(
    "event",
    [
        lambda world: world.end_driver(EVICTED),
        lambda world: world.edit(suspend=True),
        lambda world: world.edit(updateStrategy=None),
        lambda world: world.edit(runningDeadlineSeconds=1),
    ],
)
def test_an_edit_is_held_only_while_there_is_a_driver_to_spare(event):
    world = held()
    event(world)
    world.settle()
    assert (world.status.run.number, world.trial_pods, world.status.preflight) == (2, [], None)


@pytest.mark.parametrize(("policy", "expected"), [("Always", "v1"), ("Never", "v2")])
def test_a_spared_driver_that_is_evicted_comes_back_without_the_edit_that_cannot_start(policy, expected):
    world = held()
    world.edit(restartPolicy={"type": policy})
    world.change_trial_pods(trouble=NO_IMAGE)
    world.settle()
    assert image(fail(world, EVICTED)) == expected
    assert ("PreflightFailed: the driver: no such image" in str(world.status.conditions)) == (expected == "v1")


def spared(**spec):
    """With both fields, and an edit whose trial has failed."""
    world = stream(preflight=True, rollbackWithinSeconds=WINDOW)
    world.edit(image="v2", **spec)
    world.settle()
    world.change_trial_pods(trouble=NO_IMAGE)
    world.settle()
    return world


@pytest.mark.parametrize(("policy", "ending"), [({"type": "Never"}, SUCCESS), ({"rules": [{"action": "Fail"}]}, CRASH)])
def test_a_spec_that_finishes_while_an_edit_waits_is_not_gone_back_to(policy, ending):
    world = fail(spared(restartPolicy=policy), ending)
    assert image(world) == "v2"
    assert (fail(world).status.state, len(world.released)) == ("FAILED", 2)


def test_a_deadline_and_a_suspension_do_not_let_in_an_edit_that_cannot_start():
    overdue = spared()
    overdue.edit(runningDeadlineSeconds=WINDOW)
    assert (image(replace_driver(overdue)), overdue.status.last_attempt.reason) == ("v1", "RunningDeadlineExceeded")

    paused = spared()
    paused.edit(suspend=True)
    paused.settle()
    paused.remove_pod()
    paused.edit(suspend=False)
    assert image(paused.run()) == "v1"


def test_a_change_of_configuration_is_said_to_wait_with_the_edit():
    world = spared()
    world.patch({"status": {"run": {"configHashes": {"ConfigMap/rules": "before"}}}})
    reconcile = Reconcile(world, *world.snapshot())
    reconcile.seen.config_hashes = {"ConfigMap/rules": "after"}
    stalled = reconcile.step().status.true_condition("Stalled")
    assert stalled.message.endswith("ConfigMap/rules changed, and that restart waits too")


def test_an_invalid_edit_and_then_an_eviction_do_not_take_a_stream_down():
    world = stream(preflight=True)
    world.edit(image="v2", driver={"memory": "1.5g"})
    assert (image(fail(world, EVICTED)), world.status.run.rollback.cause) == ("v1", "InvalidSpec")
    world.edit(driver={"memory": "1500m"})
    world.settle()
    world.change_trial_pods(has_passed=True)
    assert image(replace_driver(world)) == "v2"


def test_a_spared_driver_that_runs_out_of_memory_comes_back_larger():
    world = fail(spared(restartPolicy=GROWING, driver={"memory": "4g"}), KILLED)
    assert (image(world), world.status.raised_memory["driver"].spec_heap_mib) == ("v1", 1024)


def test_a_rollback_has_the_memory_that_the_spec_worked_with():
    world = stream()
    world.edit(restartPolicy=GROWING)
    raised = fail(world, KILLED).status.raised_memory
    world.edit(image="v2", driver={"memory": "4g"})
    assert not replace_driver(world).status.raised_memory
    assert fail(world).status.raised_memory == raised != {}


def test_a_spec_that_the_driver_was_not_made_from_is_not_kept():
    world = upgraded(stream())
    world.change_pod(spec_hash=world.status.working_spec.spec_hash)
    world.settle(WINDOW)
    assert world.status.working_spec.generation == 1


def test_a_rerun_and_a_driver_that_has_not_started_need_no_trial():
    world = stream(preflight=True)
    world.ask_for_a_rerun()
    world.settle()
    world.remove_pod()
    world.settle()
    world.edit(image="v2")
    world.settle()
    assert (world.status.run.number, world.trial_pods) == (3, [])


def test_a_spec_is_kept_once_its_driver_has_stayed_up():
    world = upgraded(stream())
    assert world.settle(WINDOW - 1).until == world.now + timedelta(seconds=1)
    world.settle(1)
    assert (image(fail(world)), world.status.run.rollback) == ("v2", None)
    assert image(fail(upgraded(world, "v3"))) == "v2"


def test_a_rollback_skips_a_version_that_never_proved_itself():
    assert image(fail(upgraded(upgraded(stream()), "v3"))) == "v1"


@pytest.mark.parametrize(("ran_for", "expected"), [(WINDOW - 1, "v1"), (WINDOW, "v2")])
def test_the_drivers_own_times_count_when_no_operator_was_watching(ran_for, expected):
    world = upgraded(stream())
    world.change_pod(hold=Hold(Size(0, 0, 0), 0, int(world.now.timestamp()) + ran_for))
    world.now += timedelta(hours=1)
    assert image(fail(world)) == expected


@pytest.mark.parametrize("has_failed", [False, True])
def test_a_first_spec_is_gone_back_to_unless_it_failed_too(has_failed):
    world = World(image="v1", restartPolicy={"type": "Always"}, updateStrategy={"rollbackWithinSeconds": WINDOW}).run()
    assert image(fail(upgraded(fail(world) if has_failed else world))) == ("v2" if has_failed else "v1")


def test_a_new_driver_that_cannot_start_is_rolled_back():
    world = stream()
    world.edit(image="v2")
    world.settle()
    world.remove_pod()
    world.settle()
    world.settle(2 * WINDOW)
    assert world.status.state == "SUBMITTED", "a slow pull is no failure"
    world.change_pod(trouble=NO_IMAGE)
    assert image(replace_driver(world)) == "v1"
    assert world.status.run.rollback.message.endswith("rollbackWithinSeconds: no such image")


@pytest.mark.parametrize("ending", [EVICTED, Ending("OutcomeUnknown", "")])
def test_a_failure_that_says_nothing_of_the_spec_is_not_rolled_back(ending):
    world = fail(upgraded(stream()), ending)
    assert image(world) == "v2"
    assert image(fail(world)) == "v1"


@pytest.mark.parametrize("ending", [SUCCESS, CRASH])
def test_a_job_that_has_finished_is_not_run_again_by_a_rollback(ending):
    world = World(image="v1", updateStrategy={"rollbackWithinSeconds": WINDOW}).run()
    world.settle(WINDOW)
    fail(upgraded(fail(world, ending)))
    assert (world.status.state, len(world.released)) == ("FAILED", 2)


def test_there_is_no_rollback_in_a_kueue_queue():
    world = stream()
    world.patch({"metadata": {"labels": {labels.KUEUE_QUEUE: "team"}}})
    world.settle()
    assert world.status.working_spec is None


def test_a_rolled_back_job_stays_degraded_through_retries_suspension_and_other_settings():
    world = fail(rolled_back())
    for edit in ({"suspend": True}, {"suspend": False}, {"priority": 1}, {"updateStrategy": None}):
        world.edit(**edit)
        world.settle()
        if world.pod and world.pod.deleting:
            world.remove_pod()
            world.settle()
        assert true_conditions(world) == {"Stalled": "RolledBack", "Degraded": "RolledBack"}, edit
    assert (image(world.run()), world.status.run.number) == ("v1", 3)


@pytest.mark.parametrize(("ask", "expected"), [(World.ask_for_a_rerun, "v2"), (lambda w: w.edit(image="v3"), "v3")])
def test_the_next_edit_or_a_rerun_tries_again(ask, expected):
    world = rolled_back()
    ask(world)
    assert (image(replace_driver(world)), true_conditions(world)) == (expected, {"Ready": "Running"})
    assert image(fail(world)) == "v1"


def test_an_invalid_edit_does_not_take_a_rolled_back_job_down():
    world = rolled_back()
    world.edit(driver={"memory": "lots"})
    assert (image(fail(world)), world.status.state) == ("v1", "RUNNING")


def test_the_earlier_specs_success_is_not_the_edits_and_a_revert_does_not_repeat_it():
    world = rolled_back()
    world.edit(restartPolicy=None)
    fail(world, SUCCESS)
    assert (world.status.state, set(true_conditions(world))) == ("COMPLETED", {"Stalled", "Degraded"})
    world.edit(image="v1")
    world.settle()
    assert (set(true_conditions(world)), len(world.released)) == ({"Ready", "Complete"}, 3)


@pytest.mark.parametrize("spec", ["", "[]", "{", '{"driver": 1}'])
def test_a_working_spec_that_was_edited_by_hand_fails_the_job_cleanly(spec):
    world = rolled_back()
    world.patch({"status": {"workingSpec": {"spec": spec}}})
    world.end_driver(CRASH)
    world.settle()
    world.settle(600)
    assert (world.status.state, world.status.last_attempt.reason) == ("FAILED", "InvalidSpec")


@pytest.mark.parametrize("seed", range(6))
def test_replicas_with_stale_caches_stop_a_driver_only_for_an_edit_that_passed(seed):
    rng = random.Random(seed)
    world = stream(preflight=True, rollbackWithinSeconds=60)
    caches, reconciles, passed = deque(maxlen=20), [None] * 3, set()
    for step in range(1200):
        caches.append(world.snapshot())
        index = rng.randrange(len(reconciles))
        if reconciles[index] is None or reconciles[index].is_over or rng.random() < 0.05:
            (app, _), (_, drivers) = (rng.choice([caches[-1], rng.choice(caches)]) for _ in range(2))
            reconciles[index] = Reconcile(world, app, drivers)
        before = world.app
        reconciles[index].step()
        if (
            before.state == "RUNNING"
            and world.status.last_attempt.reason == "SpecChanged"
            and world.status.state != "RUNNING"
        ):
            assert world.app.spec_hash in passed
        world.now += timedelta(seconds=1)

        pod, chance = world.pod, rng.random()
        if pod and not pod.gated and chance < 0.1:
            if pod.deleting:
                world.remove_pod()
            elif not pod.started:
                world.start_driver()
            elif not pod.ending and chance < 0.015:
                world.end_driver(CRASH)
        elif world.trial_pods and 0.1 < chance < 0.2:
            world.change_trial_pods(**({"has_passed": True} if chance < 0.17 else {"trouble": NO_IMAGE}))
            passed |= {each.spec_hash for each in world.trial_pods if each.has_passed}
        elif chance > 0.98:
            world.edit(image=f"image-{step}")

    ids = [pod.submission_id for pod in world.released]
    assert len(ids) == len(set(ids)) > 2
    assert passed
