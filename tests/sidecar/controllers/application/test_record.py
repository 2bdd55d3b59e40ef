"""The cause that each ending leaves, lateness, and crash loops."""

from datetime import timedelta

import pytest

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import format_time
from sparkwright_sidecar.controllers.application import transitions
from sparkwright_sidecar.controllers.application.driver import Ending
from sparkwright_sidecar.controllers.application.observed import Observed
from tests.sidecar.controllers.application.world import CRASH, NOW, World

SECRETS = {"spark.pin": {"name": "db", "key": "pin"}}
FRAMES = 'Traceback (most recent call last):\n  File "/app/load.py", line 3, in <module>\n'
ALWAYS = {"type": "Always"}


def condition(world, type_):
    return next(((each.status, each.reason) for each in world.status.conditions if each.type == type_), None)


def new(age=0, metadata=None, **spec):
    world = World(**spec)
    world.patch({"metadata": {"creationTimestamp": format_time(NOW - timedelta(seconds=age)), **(metadata or {})}})
    return world


@pytest.mark.parametrize(
    ("end", "cause"),
    [
        (World.end_driver, ""),
        (lambda world: world.edit(suspend=True), ""),
        (lambda world: world.edit(image="other"), ""),
        (World.ask_for_a_rerun, ""),
        (lambda world: world.end_driver(CRASH), "Error"),
        (World.remove_pod, "DriverDeleted"),
        (lambda world: world.edit(runningDeadlineSeconds=1), "RunningDeadlineExceeded"),
    ],
)
def test_an_attempt_has_a_cause_only_if_it_failed(end, cause):
    world = World().run()
    world.change_pod(spark_application_id="spark-7")
    end(world)
    world.settle(2)
    (attempt,) = world.status.attempts
    assert (attempt.cause, attempt.spark_application_id) == (cause, "spark-7")


@pytest.mark.parametrize(
    ("message", "cause"), [("denied", "SubmissionRefused"), ('serviceaccount "etl" not found', "ServiceAccountMissing")]
)
def test_a_refusal_has_a_cause(message, cause):
    app = World().app
    transitions.refuse(Observed(app, NOW), status := app.status.draft(), Ending("SubmissionRefused", message))
    assert status.last_attempt.cause == cause


@pytest.mark.parametrize(
    ("log", "exception"),
    [
        (FRAMES + "KeyError: 'Tr0ub4dor'", "KeyError"),
        (FRAMES + "Exception: Tr0ub4dor", "Exception"),
        (FRAMES + "Tr0ub4dor", ""),
        (FRAMES + "Tr0ub4dor is no KeyError", ""),
        ('Exception in thread "main" java.sql.SQLException: Tr0ub4dor', "java.sql.SQLException"),
        ("Caused by: my.Tr0ub4dor: no", ""),
    ],
)
def test_a_job_with_secrets_keeps_a_cause_and_a_type_but_no_text(log, exception):
    world = World(sparkConfSecretRefs=SECRETS).run()
    world.end_driver(CRASH._replace(log=log))
    world.settle()
    attempt = world.status.last_attempt
    assert (attempt.cause.endswith("Exception"), attempt.exception) == (True, exception)
    assert "Tr0ub4dor" not in str(world.app.obj)


OVERDUE, ENDED_LATE = ("True", "Overdue"), ("False", "EndedLate")


def test_a_late_job_goes_on_and_ends_late():
    world = new(age=40, expectedWithinSeconds=100).run()
    assert (world.settle(59).until, condition(world, "Late")) == (NOW + timedelta(seconds=60), None)
    world.settle(1)
    assert (condition(world, "Late"), condition(world, "Ready")) == (OVERDUE, ("True", "Running"))
    world.end_driver()
    world.settle(5)
    assert (condition(world, "Late"), world.app.state, world.stopped) == (ENDED_LATE, "COMPLETED", [])


def test_a_job_that_ended_in_time_is_never_late():
    world = new(expectedWithinSeconds=100).run()
    world.end_driver()
    world.settle(50)
    assert (world.settle(5000).until, condition(world, "Late")) == (None, None)


def test_an_edit_of_the_expectation_applies_at_once_and_reruns_nothing():
    world = new().run()
    for seconds, late in ((10, OVERDUE), (9000, None), (10, OVERDUE), (None, None)):
        world.edit(expectedWithinSeconds=seconds)
        world.settle(20)
        assert (condition(world, "Late"), len(world.released)) == (late, 1)


def test_the_wait_for_a_retry_counts():
    world = new(expectedWithinSeconds=100, restartPolicy=ALWAYS | {"onFailureRetryInterval": 900}).run()
    world.end_driver(CRASH)
    assert world.settle().until == NOW + timedelta(seconds=100)
    world.settle(100)
    assert (world.app.state, condition(world, "Late")) == ("FAILING", OVERDUE)


def test_a_kueue_queue_counts():
    world = new(metadata={"labels": {labels.KUEUE_QUEUE: "batch"}}, expectedWithinSeconds=100, suspend=True)
    world.settle()
    world.settle(100)
    assert condition(world, "Late") == OVERDUE


def seconds_left(world):
    world.settle(0)
    return (world.settle().until - world.now).total_seconds()


def test_a_suspension_stops_the_count():
    world = new(expectedWithinSeconds=100).run()
    world.edit(suspend=True)
    world.settle(30)
    world.remove_pod()
    assert (world.settle(5000).until, condition(world, "Late")) == (None, None)
    world.edit(suspend=False)
    assert seconds_left(world) == 70


def test_the_count_starts_when_a_job_is_first_resumed_or_released_or_run_again():
    suspended = new(age=500, expectedWithinSeconds=100, suspend=True)
    suspended.settle()
    suspended.settle(500)
    suspended.edit(suspend=False)

    held = new(age=500, metadata={"labels": {labels.SCHEDULED_APP_NAME: "nightly"}}, expectedWithinSeconds=100)

    again = new(expectedWithinSeconds=100).run()
    again.end_driver()
    again.settle(500)
    again.ask_for_a_rerun()
    for world in (suspended, held, again):
        assert (seconds_left(world), condition(world, "Late")) == (100, None)


def crashed(times, policy=ALWAYS):
    """Running again after so many crashes."""
    world = World(restartPolicy=policy).run()
    for _ in range(times):
        world.end_driver(Ending("OOMKilled", "killed", 137))
        world.settle(5)
        world.settle(60)
        world.run()
    return world


def test_a_crash_loop_lasts_through_short_lives_and_goes_on_retrying():
    assert condition(crashed(2), "CrashLooping") is None
    assert condition(crashed(4, {"type": "OnFailure", "onFailureRetries": 9}), "CrashLooping") is None
    world = crashed(4)
    assert (world.app.state, len(world.released)) == ("RUNNING", 5)
    assert (condition(world, "CrashLooping"), condition(world, "Stalled")) == (("True", "OOMKilled"), None)


def test_a_crash_loop_clears_on_time_and_one_more_crash_does_not_bring_it_back():
    world = crashed(3)
    assert world.settle(599).until == world.now + timedelta(seconds=1)
    assert condition(world, "CrashLooping")
    world.settle(1)
    assert condition(world, "CrashLooping") is None
    world.end_driver(CRASH)
    world.settle()
    assert condition(world, "CrashLooping") is None


@pytest.mark.parametrize("end", [World.end_driver, World.ask_for_a_rerun, lambda world: world.edit(suspend=True)])
def test_a_success_a_new_run_or_a_suspension_ends_a_crash_loop(end):
    world = crashed(3)
    end(world)
    world.settle()
    assert condition(world, "CrashLooping") is None
