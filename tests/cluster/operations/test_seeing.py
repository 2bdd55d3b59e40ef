"""Metrics and logs."""

import json

from tests.support.jobs import Jobs
from tests.support.waiting import eventually

KUBEFLOW_COUNTERS = (
    "spark_application_count",
    "spark_application_submit_count",
    "spark_application_failed_submission_count",
    "spark_application_success_count",
    "spark_application_failure_count",
    "spark_executor_success_count",
    "spark_executor_failure_count",
)


def test_counters_start_at_zero_gauges_survive_a_restart_and_only_a_job_in_trouble_is_named(
    cluster, start_operator, kubelet
):
    operator = start_operator()
    jobs = Jobs(cluster, operator.job_namespaces[0], "counted")
    at_start = {sample.name: sample.value for sample in operator.metrics()}
    assert [at_start[name] for name in KUBEFLOW_COUNTERS] == [0] * len(KUBEFLOW_COUNTERS)
    assert {"sparkwright_queue_depth", "sparkwright_watch_staleness_seconds"} <= at_start.keys()
    assert at_start["sparkwright_schedule_missed_ticks_total"] == at_start["spark_application_running_count"] == 0

    jobs.named("good").completed()
    jobs.named("refused").create(driver={"serviceAccount": "missing"})
    driver = jobs.running()
    _, dismissed, crashed = (kubelet.run(kubelet.add_executor(driver, number)) for number in (1, 2, 3))
    kubelet.finish_deletion(dismissed)
    kubelet.fail(crashed)
    eventually(
        lambda: [operator.metric(name, app_type="Python") for name in KUBEFLOW_COUNTERS] == [3, 2, 1, 1, 1, 1, 1]
    )
    for name in ("submit_latency_seconds", "submit_latency_seconds_histogram", "start_latency_seconds"):
        assert operator.metric(f"spark_application_{name}_count") == 2
    named = [(sample.name, sample.labels["job_name"]) for sample in operator.metrics() if "counted" in str(sample)]
    assert named == [("sparkwright_application_failed", "counted-refused")]

    operator.start()
    eventually(lambda: operator.metric("spark_application_running_count") == 1)
    assert operator.metric("spark_executor_running_count") == 1
    assert operator.metric("sparkwright_applications", state="COMPLETED") == 1
    assert operator.metric("spark_application_submit_count") == 0

    lines = [json.loads(line) for line in operator.logs().splitlines()]
    submitted = [line for line in lines if line["message"].startswith("SparkApplicationSubmitted")]
    assert [(line["kind"], line["namespace"], line["name"]) for line in submitted] == [
        ("SparkApplication", jobs.namespace, name) for name in ("counted-good", "counted")
    ]
