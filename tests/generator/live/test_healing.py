"""What `why` and `status` say of retry rules, memory growth, a preflight and a rollback."""

import pytest

from sparkwright.live.details import details
from sparkwright.live.related import Related
from sparkwright.live.why.cause import paragraphs
from sparkwright.live.why.digest import Digest
from sparkwright.live.why.explain import explain
from sparkwright.live.why.facts import Facts
from sparkwright_sidecar.api.settings import Settings
from tests.generator.live.test_explanations import text
from tests.support.objects import merged
from tests.support.records import (
    NOW,
    ago,
    attempt,
    before,
    condition,
    entry,
    history,
    job,
    run_of,
    schedule,
    view,
)

FREE = {"causes": ["Evicted"], "action": "RetryFree", "limit": 3}
POLICY = {"type": "OnFailure", "onFailureRetries": 2}
GROWING = {"restartPolicy": POLICY | {"memoryGrowth": {"limit": "8g"}}}
RAISED = {"executor": {"heapMib": 1024, "overheadMib": 614, "specHeapMib": 1024, "specOverheadMib": 409}}
GREW = attempt(3, 2, "ExecutorOOMKilled", memoryGrowth="spec.executor.memoryOverhead is raised from 409m to 614m")


def why(obj, **facts):
    causes = explain(Facts(view(obj), **facts))
    return [cause.reason for cause in causes], text(paragraphs(causes))


def ruled(state, action, used, rules=(FREE,)):
    evicted = attempt(2, 1, "Evicted", rule="Evicted", action=action)
    obj = job("etl", state, evicted, spec={"restartPolicy": POLICY | {"rules": list(rules)}})
    return merged(obj, {"status": {"run": {"freeRetries": {"Evicted": used}}}})


RULES = {
    "free": (
        ruled("RUNNING", "RetryFree", 1),
        "Fine",
        "rule for Evicted gave it a free retry, and has 2 of 3 left",
    ),
    "used up": (ruled("FAILED", "Retry", 3), "Evicted", "has given all its free retries (3)"),
    "ordinary": (ruled("FAILING", "Retry", 0), "Evicted", "counts this failure against its retries"),
    "fail": (ruled("FAILED", "Fail", 0), "Evicted", "ended the run, with no retry"),
    "a default that cannot be read": (ruled("RUNNING", "RetryFree", 2, ()), "Fine", "has given 2 in this run"),
}


@pytest.mark.parametrize(("obj", "first", "words"), RULES.values(), ids=RULES)
def test_the_rule_that_decided(obj, first, words):
    reasons, answer = why(obj)
    assert reasons == [first, "RetryRule"]
    assert words in answer


def test_a_default_rules_limit_comes_from_the_operator():
    settings = Settings.model_validate({"jobDefaults": {"restartPolicy": {"rules": [FREE]}}})
    _, answer = why(ruled("RUNNING", "RetryFree", 2, ()), settings=settings)
    assert "1 of 3 left" in answer
    assert "jobDefaults" in answer


def test_a_rule_of_an_earlier_run_is_no_news():
    assert why(merged(ruled("RUNNING", "RetryFree", 1), {"status": {"run": {"number": 2}}}))[0] == ["Fine"]


@pytest.mark.parametrize(("cause", "hint"), [("OOMKilled", "memoryGrowth"), ("Evicted", "RetryFree")])
def test_a_job_that_asks_for_no_healing_is_told_of_it(cause, hint):
    reasons, answer = why(job("etl", "FAILED", attempt(2, 1, cause)))
    assert (reasons, hint in answer) == ([cause], True)


def test_a_job_that_completed_after_a_raise():
    obj = job("etl", "COMPLETED", GREW, attempt(2, 1), spec=GROWING, raisedMemory=RAISED)
    reasons, answer = why(obj)
    assert reasons == ["Fine", "MemoryRaised"]
    assert GREW["memoryGrowth"] in answer
    assert "commit spec.executor.memoryOverhead: 614m. Applying this runs the job again" in answer
    status = " ".join(text(details(view(obj), Related([], [], []), NOW)).split())
    assert f"ExecutorOOMKilled - - {GREW['memoryGrowth']}" in status
    assert "executor 1024m 614m 1024m 409m" in status


NOT_RAISED = {
    "limit": ({}, "is not raised: the pod has 1638m, and the limit is 1638m", "memoryGrowth.limit"),
    "no retry": ({}, "", "allow more retries"),
    "Kueue": ({"labels": {"kueue.x-k8s.io/queue-name": "batch"}}, "is not raised: Kueue", "raise the size in the spec"),
}


@pytest.mark.parametrize(("metadata", "growth", "advice"), NOT_RAISED.values(), ids=NOT_RAISED)
def test_why_nothing_was_raised(metadata, growth, advice):
    last = attempt(2, 1, "ExecutorOOMKilled", memoryGrowth=growth)
    reasons, answer = why(job("etl", "FAILED", GREW, last, spec=GROWING, metadata=metadata, raisedMemory=RAISED))
    assert reasons == ["ExecutorOOMKilled", "MemoryNotRaised"]
    assert advice in answer


def test_a_schedule_and_its_run_name_the_template():
    last = entry(3)
    run = run_of(last, GREW, attempt(2, 1), spec=GROWING, raisedMemory=RAISED)
    run["metadata"]["ownerReferences"] = [{"kind": "ScheduledSparkApplication", "name": "etl"}]
    assert "commit spec.template.executor.memoryOverhead: 614m, in the schedule etl." in why(run)[1]

    reasons, answer = why(schedule(last, spec={"template": GROWING}, raisedMemory=RAISED), last_run=Facts(view(run)))
    assert reasons == ["Fine", "MemoryRaised"]
    assert "commit spec.template.executor.memoryOverhead: 614m. Once applied" in answer
    assert why(schedule(last), last_run=Facts(view(run)))[0] == ["Fine"]


def test_a_preflight():
    assert why(job("etl", "RUNNING", conditions=[condition("Reconciling", "PreflightRunning")]))[0] == [
        "PreflightRunning"
    ]
    stalled = condition("Stalled", "PreflightFailed", "image spark:typo cannot be pulled")
    obj = job("etl", "RUNNING", conditions=[stalled], preflight={"retryTime": ago(-1)})
    reasons, answer = why(obj)
    assert reasons == ["PreflightFailed"]
    assert stalled["message"] in answer
    assert f"the next trial is at {ago(-1)}" in answer
    assert "failed its preflight" in text(Digest.of(history(obj), before(24), NOW).lines(with_namespace=False))


@pytest.mark.parametrize("is_listed", [True, False])
def test_a_rollback_comes_with_the_cause_of_the_run_that_failed(is_listed):
    failed = attempt(2, 1, "PythonException", run=2, exception="KeyError")
    obj = job("etl", "RUNNING", *[failed][:is_listed], conditions=[condition("Stalled", "RolledBack")])
    rollback = {"generation": 4, "cause": "PythonException", "message": "exit code 1"}
    status = {"run": {"number": 3, "rollback": rollback}, "workingSpec": {"generation": 2}}
    reasons, answer = why(merged(obj, {"status": status}))
    assert reasons == ["RolledBack", "PythonException"]
    assert "generation 4 failed" in answer
    assert "that of generation 2" in answer
    assert ("KeyError" if is_listed else "exit code 1") in answer


def test_a_driver_that_came_back_without_an_edit_is_no_failed_run_of_that_edit():
    obj = job("etl", "RUNNING", conditions=[condition("Stalled", "RolledBack")])
    rollback = {"generation": 4, "cause": "PreflightFailed", "message": "no such image"}
    reasons, answer = why(merged(obj, {"status": {"run": {"number": 3, "rollback": rollback}}}))
    assert reasons == ["RolledBack"]
    assert "Generation 4 failed its preflight" in answer
    assert "no such image" in answer
