"""Retry rules and memory growth, in a simulated world."""

import random
from typing import get_args

import pytest

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import Attempt, ExecutorFailure, FailureCause
from sparkwright_sidecar.api.problems import parse
from sparkwright_sidecar.api.retries import Cause
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.controllers.application.driver import Ending
from sparkwright_sidecar.spark.application.memory_growth import grow, with_raises
from sparkwright_sidecar.spark.application.resources import memory_of
from sparkwright_sidecar.spark.application.submission import build_submission
from sparkwright_sidecar.views.causes import role_out_of_memory
from tests.sidecar.controllers.application.world import CRASH, NOW, SUCCESS, World, manifest, tracked
from tests.support.submissions import EVERYTHING_ON, findings

EVICTED, KILLED = Ending("Evicted", "evicted", 143), Ending("OOMKilled", "driver container failed", 137)
FREE = {"causes": ["Evicted"], "action": "RetryFree"}
SIZES = {"driver": {"memory": "1g", "memoryOverhead": "400m"}, "executor": {"memory": "2g", "memoryOverhead": "400m"}}
HEAP = 'Exception in thread "main" java.lang.OutOfMemoryError: Java heap space\n\tat Job.main(Job.java:1)\n'
TASK = (
    'Exception in thread "main" org.apache.spark.SparkException: Job aborted due to stage failure: Task 0 in stage 0.0 '
    "failed 4 times, most recent failure: Lost task 0.3 in stage 0.0 (TID 3) (10.0.0.7 executor {}): "
    "java.lang.OutOfMemoryError: Java heap space\n\tat Job.main(Job.java:1)\n"
)


def policy(retries=0, **more):
    return {"type": "OnFailure", "onFailureRetries": retries, **more}


def growing(limit="4g", **spec):
    return SIZES | {"restartPolicy": policy(9, rules=[FREE], memoryGrowth={"limit": limit})} | spec


def go_through(world, *endings):
    """Each ends one driver. Returns the state after each."""
    states = []
    for ending in endings:
        world.settle(600)
        world.run().end_driver(ending)
        world.settle()
        states.append(world.status.state)
    return states


def sizes(world, role="driver"):
    plan = with_raises(world.app.run_plan, world.app.raised_memory)
    return memory_of(plan.job, plan.conf, role)[:2]


def test_every_cause_that_the_operator_names_can_be_in_a_rule():
    assert set(FailureCause) <= set(get_args(Cause))


@pytest.mark.parametrize(("rule", "free"), [(FREE, 5), (FREE | {"limit": 2}, 2)])
def test_free_retries_are_bounded_and_then_the_ordinary_ones_are_used(rule, free):
    world = World(restartPolicy=policy(1, rules=[rule]))
    assert go_through(world, *[EVICTED] * (free + 2)) == [*["FAILING"] * (free + 1), "FAILED"]
    assert (world.status.run.failures, world.status.run.free_retries) == (2, {"Evicted": free})
    assert [each.action for each in world.status.attempts[-3:]] == ["RetryFree", "Retry", "Retry"]


def test_a_free_retry_is_left_after_the_last_ordinary_one_is_used():
    world = World(restartPolicy=policy(1, rules=[FREE]))
    assert go_through(world, CRASH, EVICTED, SUCCESS) == ["FAILING", "FAILING", "COMPLETED"]


@pytest.mark.parametrize("reason", ["Terminated", "NodeShutdown", "Preempting"])
def test_a_lost_node_is_an_eviction(reason):
    world = World(restartPolicy=policy(rules=[FREE]))
    assert go_through(world, Ending(reason, "", 143)) == ["FAILING"]
    assert (world.status.last_attempt.reason, world.status.last_attempt.cause) == (reason, "Evicted")


@pytest.mark.parametrize(
    ("rules", "state"),
    [
        ([{"exitCodes": [1], "action": "Fail"}], "FAILED"),
        ([{"exitCodes": [2], "action": "Fail"}], "FAILING"),
        ([{"causes": ["Error"], "exitCodes": [2], "action": "Fail"}], "FAILING"),
        ([{"causes": ["Error"]}, {"action": "Fail"}], "FAILING"),
        ([FREE, {"action": "Fail"}], "FAILED"),
    ],
)
@pytest.mark.parametrize("type_", ["OnFailure", "Always"])
def test_the_first_rule_that_matches_decides(type_, rules, state):
    assert go_through(World(restartPolicy=policy(3, type=type_, rules=rules)), CRASH) == [state]


def test_a_jobs_rules_come_before_the_defaults_and_a_namespace_replaces_those():
    defaults = {"jobDefaults": {"restartPolicy": {"rules": [FREE]}}}
    settings = parse(Settings, defaults)
    none_here = parse(
        Settings, defaults | {"namespaceSettings": {"ns": {"jobDefaults": {"restartPolicy": {"rules": []}}}}}
    )
    other_here = parse(Settings, defaults | {"namespaceSettings": {"ns": {"jobDefaults": {"image": "spark"}}}})
    worlds = [
        World(settings, restartPolicy=policy(rules=[{"exitCodes": [42], "action": "Fail"}])),
        World(other_here.for_namespace("ns"), restartPolicy=policy()),
        World(settings, restartPolicy=policy(rules=[{"causes": ["Evicted"]}])),
        World(none_here.for_namespace("ns"), restartPolicy=policy()),
    ]
    assert [go_through(world, EVICTED)[0] for world in worlds] == ["FAILING", "FAILING", "FAILED", "FAILED"]


@pytest.mark.parametrize("edit", [{"type": "Never"}, {"rules": [{"action": "Fail"}]}])
def test_an_edit_of_the_policy_ends_the_wait_for_a_free_retry(edit):
    world = World(restartPolicy=policy(rules=[FREE]))
    go_through(world, EVICTED)
    world.edit(restartPolicy=edit)
    world.settle(600)
    assert (world.status.state, len(world.released)) == ("FAILED", 1)


def test_an_eviction_neither_raises_memory_nor_resets_it():
    world, seen = World(**growing()), []
    for ending in (EVICTED, KILLED, EVICTED, CRASH, KILLED):
        go_through(world, ending)
        seen.append(sizes(world))
    assert seen == [(1024, 400), (1024, 600), (1024, 600), (1024, 600), (1024, 900)]
    assert sizes(world, "executor") == (2048, 400)


@pytest.mark.parametrize(
    ("log", "driver", "executor"),
    [(HEAP, 1536, 2048), (TASK.format(2), 1024, 3072), (TASK.format("driver"), 1536, 2048)],
)
def test_a_heap_error_raises_the_heap_of_the_role_that_had_it(log, driver, executor):
    world = World(**growing())
    world.log = log
    go_through(world, CRASH)
    assert (sizes(world), sizes(world, "executor")) == ((driver, 400), (executor, 400))


def test_an_executors_earlier_heap_error_is_not_blamed_for_the_drivers():
    attempt = Attempt(cause="OutOfHeap", executor_failures=[ExecutorFailure(reason="OutOfHeap", count=1)])
    assert (role_out_of_memory(attempt, HEAP), role_out_of_memory(attempt, "")) == ("driver", "executor")


def test_an_init_container_that_is_killed_raises_nothing():
    world = World(**growing())
    go_through(world, Ending("OOMKilled", "init container fetch failed", 137))
    assert not world.status.raised_memory


def test_growth_stops_at_the_limit_and_says_so():
    world = World(**growing("1500m"))
    go_through(world, KILLED, KILLED)
    assert [each.memory_growth for each in world.status.attempts] == [
        "spec.driver.memoryOverhead is raised from 400m to 476m",
        "spec.driver.memoryOverhead is not raised: the pod has 1500m, and the limit is 1500m",
    ]


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"rerunToken": "again"}, (1024, 600)),
        ({"image": "other"}, (1024, 600)),
        ({"executor": {"memory": "3g"}}, (1024, 600)),
        ({"driver": {"memory": "900m"}}, (900, 400)),
        ({"rerunToken": "again", "restartPolicy": {"memoryGrowth": None}}, (1024, 400)),
        ({"rerunToken": "again", "restartPolicy": {"memoryGrowth": {"limit": "1500m"}}}, (1024, 400)),
    ],
)
def test_a_later_run_keeps_a_raise_until_that_roles_memory_is_edited(edit, expected):
    world = World(**growing())
    go_through(world, KILLED, SUCCESS)
    world.edit(**edit)
    world.run()
    assert (sizes(world), bool(world.status.raised_memory)) == (expected, expected == (1024, 600))


def test_under_kueue_nothing_is_raised_and_the_user_is_told():
    obj = manifest(**growing())
    obj["metadata"]["labels"] = {labels.KUEUE_QUEUE: "team"}
    growth = grow(tracked(obj).plan, {}, "executor", of_heap=False)
    assert (growth.raised, "Kueue" in growth.message) == ({}, True)
    assert "spec.restartPolicy.memoryGrowth" in findings(obj, EVERYTHING_ON)


@pytest.mark.parametrize(
    "text", ["", "[1]", "{", '{"driver": 1}', '{"driver": {"heapMib": 99999, "specHeapMib": 1024}}']
)
def test_an_annotation_that_is_no_record_of_a_raise_changes_nothing(text):
    world = World(**growing())
    world.patch({"metadata": {"annotations": {labels.RAISED_MEMORY: text}}})
    assert sizes(world.run()) == (1024, 400)


def test_a_gang_counts_the_raised_size():
    plan = tracked(manifest(**growing(batchScheduler="volcano")), parse(Settings, EVERYTHING_ON)).plan
    raised = with_raises(plan, grow(plan, {}, "executor", of_heap=True).raised)
    assert [gang_memory(each) for each in (plan, raised)] == ["3872Mi", "4896Mi"]


def gang_memory(plan):
    made = build_submission(plan, submission_id="id", master_url="https://api", now=NOW)
    return next(each for each in made.app_objects if each["kind"] == "PodGroup")["spec"]["minResources"]["memory"]


@pytest.mark.parametrize("seed", range(20))
def test_a_pod_only_grows_and_never_past_the_limit(seed):
    rng = random.Random(seed)
    role, limit = rng.choice(["driver", "executor"]), rng.randrange(4000, 20000)
    fields = {"memory": f"{rng.randrange(500, 2000)}m"} | rng.choice(
        [{}, {"memoryLimit": "3Gi"}, {"memoryOverhead": "0"}]
    )
    growth = {"factor": rng.choice([1.01, 1.5, 2, 10]), "limit": f"{limit}m"}
    plan = tracked(manifest(restartPolicy=policy(1, memoryGrowth=growth), **{role: fields})).plan
    raised, before = {}, limit_of(plan, role)
    for _ in range(8):
        raised = grow(plan, raised, role, of_heap=rng.random() < 0.5).raised
        after = limit_of(with_raises(plan, raised), role)
        assert before < after <= limit or before == after == limit
        before = after


def limit_of(plan, role):
    spec = plan.sample_driver.finish()[1] if role == "driver" else plan.executors.pod_spec
    return int(spec["containers"][0]["resources"]["limits"]["memory"].removesuffix("Mi"))


@pytest.mark.parametrize(
    ("restart_policy", "field"),
    [
        ({"type": "Never", "rules": [FREE]}, "rules"),
        ({"memoryGrowth": {"limit": "8g"}}, "memoryGrowth"),
        (policy(1, rules=[{}, FREE]), "rules[1]"),
        (policy(1, rules=[{"action": "Fail", "limit": 1}]), "rules[0].limit"),
        (policy(1, rules=[{"causes": ["SubmissionRefused"], "exitCodes": [1]}]), "rules[0].exitCodes"),
        (policy(0, rules=[FREE], memoryGrowth={"limit": "8g"}), "memoryGrowth"),
        (policy(1, rules=[{"action": "Fail"}], memoryGrowth={"limit": "8g"}), "memoryGrowth"),
        (policy(1, memoryGrowth={"limit": "1g"}), "memoryGrowth.limit"),
        (policy(1, memoryGrowth={"limit": "lots"}), "memoryGrowth.limit"),
    ],
)
def test_what_can_have_no_effect_is_reported(restart_policy, field):
    assert f"spec.restartPolicy.{field}" in findings(manifest(restartPolicy=restart_policy), EVERYTHING_ON)
