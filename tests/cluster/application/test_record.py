"""What a job leaves in its status, and what `why` makes of that once the pods are gone."""

from datetime import UTC, datetime

import pytest

from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.usage import running_usage
from tests.support.command_line import CommandLine
from tests.support.gitops import Argo, Flux
from tests.support.jobs import ALWAYS, Jobs, last_attempt
from tests.support.objects import condition_of
from tests.support.waiting import eventually

TOO_MANY = "27/01/05 00:00:00 ERROR ExecutorPodsLifecycleManager: Max number of executor failures (2) reached"


def test_killed_executors_are_counted_once_across_a_restart(cluster, client, start_operator, name):
    operator, kubelet = start_operator(lease=False), cluster.kubelet
    jobs = Jobs(cluster, *operator.job_namespaces, name)
    driver = jobs.running()
    first, second = (kubelet.run(kubelet.add_executor(driver, number)) for number in (1, 2))
    kubelet.finish_deletion(kubelet.oom_kill(first))
    kubelet.oom_kill(second)
    jobs.until(lambda app: app["status"]["tally"]["executorFailures"][0]["count"] == 2)
    operator.kill()
    client.patch(second, {"metadata": {"labels": {"spark-exec-inactive": "true"}}})
    kubelet.fail(driver, 1, message=TOO_MANY)
    operator.start()

    attempt = last_attempt(jobs.state("FAILED"))
    assert attempt["cause"] == "ExecutorOOMKilled"
    assert attempt["sparkApplicationId"] == driver["metadata"]["labels"]["spark-app-selector"]
    for pod in (second, driver):
        kubelet.finish_deletion(pod)
    cause = CommandLine(cluster.kubeconfig, jobs.namespace).cause(name, "ExecutorOOMKilled")
    assert cause["evidence"][-1] == "executors that failed with OOMKilled: 2, exit code 137"
    assert "spec.executor.memoryOverhead" in cause["advice"]


def test_a_job_that_is_deleted_as_it_runs_is_counted_in_the_usage_metrics(cluster, client, start_operator, name):
    operator = start_operator(lease=False)
    jobs = Jobs(cluster, *operator.job_namespaces, name)
    jobs.running()
    jobs.until(lambda app: running_usage(ApplicationView(app).status, datetime.now(UTC)).core_seconds)

    def is_counted():
        return any(sample.name == "sparkwright_usage_core_seconds_total" for sample in operator.metrics())

    assert not is_counted()
    client.delete(jobs.get())
    eventually(is_counted, "its usage")


def test_a_job_turns_late_unprompted_and_stays_healthy(cluster, jobs):
    driver = jobs.running(expectedWithinSeconds=2)
    late = jobs.until(lambda app: condition_of(app, "Late").get("status") == "True")
    assert Argo().health(late) == {"status": "Healthy", "message": "the driver is running"}
    assert list(CommandLine(cluster.kubeconfig, jobs.namespace).causes(jobs.name)) == ["Late"]
    assert "expectedWithinSeconds: 2" in jobs.event("SparkApplicationLate")["message"]
    jobs.edit(expectedWithinSeconds=1)
    jobs.kubelet.succeed(driver)
    assert condition_of(jobs.state("COMPLETED"), "Late")["reason"] == "EndedLate"
    assert len(jobs.releases()) == 1


@pytest.mark.slow
def test_a_crash_loop_is_degraded_even_while_the_driver_runs(cluster, jobs):
    jobs.create(restartPolicy=ALWAYS)
    jobs.crash_looping()
    jobs.event("SparkApplicationCrashLooping")
    app = jobs.get()
    assert (Argo().health(app)["status"], Flux().health(app)) == ("Degraded", "Failed")
    assert "OOMKilled" in Argo().health(app)["message"]
    assert list(CommandLine(cluster.kubeconfig, jobs.namespace).causes(jobs.name)) == ["OOMKilled", "CrashLooping"]
