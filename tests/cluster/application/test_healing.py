"""Retry rules and memory growth, with the pods that the API server gets."""

import json

import pytest

from tests.support.jobs import GROUP, last_attempt, uid_of

POLICY = {"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 1}
GROWING = POLICY | {"onFailureRetries": 3, "memoryGrowth": {"factor": 2, "limit": "4g"}}


@pytest.fixture(scope="module")
def operator_options():
    rules = [{"causes": ["Evicted"], "action": "RetryFree"}]
    return {"values": {"jobDefaults": {"restartPolicy": {"rules": rules}}}}


def memory_of(pod):
    return pod["spec"]["containers"][0]["resources"]["requests"]["memory"]


def properties_of(jobs, driver):
    volume = next(each for each in driver["spec"]["volumes"] if each["name"] == "spark-conf-volume-driver")
    return jobs.client.get("ConfigMap", volume["configMap"]["name"], jobs.namespace)["data"]["spark.properties"]


def test_a_default_rule_retries_an_eviction_for_free_and_the_jobs_own_rule_ends_the_run(jobs, kubelet):
    first = jobs.running(restartPolicy=POLICY | {"rules": [{"exitCodes": [42], "action": "Fail"}]})
    second = jobs.run_next(after=kubelet.evict(first))
    run = jobs.get()["status"]["run"]
    assert (run.get("failures", 0), run["freeRetries"]) == (0, {"Evicted": 1})

    kubelet.fail(second, 42)

    attempt = last_attempt(jobs.state("FAILED"))
    assert (attempt["rule"], attempt["action"]) == ("any cause, exit code 42", "Fail")


def test_a_default_rule_does_not_run_a_job_twice_that_never_restarts(jobs, kubelet):
    kubelet.evict(jobs.running())
    assert "rule" not in last_attempt(jobs.state("FAILED"))


def test_a_driver_that_the_eviction_api_removes_before_it_starts_was_evicted(jobs):
    jobs.create(restartPolicy=POLICY)
    driver = jobs.driver()
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": driver["metadata"]["name"]}}
    jobs.client.request("POST", jobs.client.path_of(driver, "eviction"), eviction)

    assert uid_of(jobs.driver(after=driver)) != uid_of(driver)
    assert (last_attempt(jobs.get())["cause"], last_attempt(jobs.get())["action"]) == ("Evicted", "RetryFree")


def test_a_killed_driver_gets_more_overhead_and_the_spec_stays(jobs, kubelet):
    first = jobs.running(restartPolicy=GROWING, driver={"memory": "1g", "memoryOverhead": "512m"})
    second = jobs.run_next(after=kubelet.oom_kill(first))

    assert (memory_of(first), memory_of(second)) == ("1536Mi", "2Gi")
    assert "spark.driver.memoryOverhead=1024m" in properties_of(jobs, second)
    assert jobs.get()["metadata"]["generation"] == 1
    assert jobs.event("SparkApplicationOutOfMemory")["message"].endswith("is raised from 512m to 1024m")


def test_a_job_starts_at_the_memory_that_its_annotation_hands_down(jobs):
    raised = {"executor": {"heapMib": 2048, "overheadMib": 600, "specHeapMib": 1024, "specOverheadMib": 512}}
    jobs.create(
        metadata={"annotations": {f"{GROUP}/raised-memory": json.dumps(raised)}},
        restartPolicy=GROWING,
        executor={"memory": "1g", "memoryOverhead": "512m"},
    )
    properties = properties_of(jobs, jobs.driver())

    assert "spark.executor.memory=2048m" in properties
    assert "spark.executor.memoryOverhead=600m" in properties
    assert jobs.state("SUBMITTED")["status"]["raisedMemory"] == raised
