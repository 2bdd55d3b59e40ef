"""A job that cannot be submitted says why, and disturbs no other."""

import pytest

from tests.support.faults import Reject
from tests.support.jobs import OTHER_IMAGE, Jobs, last_attempt, uid_of
from tests.support.objects import condition_of, state_of
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def quota_namespace(cluster):
    return cluster.new_namespace("quota")


@pytest.fixture(scope="module")
def operator_options(namespace, quota_namespace):
    return {"proxy": True, "values": {"sparkJobNamespaces": [namespace, quota_namespace]}}


def core(kind, name, namespace, **fields):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": namespace}, **fields}


def error_of(app):
    return app["status"]["applicationState"]["errorMessage"]


INVALID = {
    "spec.driver.memory": {"driver": {"memory": "1.5g"}},
    "spec.image": {"image": None},
    "spec.driver.template.spec.containers": {"driver": {"template": {"spec": {"containers": "spark"}}}},
    "spec.mainApplicationFile": {"mainApplicationFile": "/var/run/secrets/kubernetes.io/serviceaccount/token"},
    "spark.kubernetes.namespace": {"sparkConf": {"spark.kubernetes.namespace": "kube-system"}},
    "spark.kubernetes.kerberos.krb5.path": {"sparkConf": {"spark.kubernetes.kerberos.krb5.path": "/etc/passwd"}},
    "spec.sparkConfigMap": {"sparkConfigMap": "../../other/configmaps/theirs"},
    "spec.driver.podName": {"driver": {"podName": "../../other/pods/theirs"}},
}


def test_invalid_jobs_name_their_field_and_the_others_proceed(jobs, operator, namespace):
    bad = {field: jobs.named(number) for number, field in enumerate(INVALID)}
    for field, job in bad.items():
        job.create(**INVALID[field], restartPolicy={"type": "Always"})
    jobs.running()
    for field, job in bad.items():
        app = job.state("FAILED")
        assert field in error_of(app)
        assert condition_of(app, "Stalled")["reason"] == "InvalidSpec"
        assert job.children("Pod") == []
    assert {request.namespace for request in operator.proxy.writes(about=jobs.name)} == {namespace}
    assert not operator.proxy.seen(where=lambda request: "theirs" in request.path)


def test_a_template_cannot_move_the_driver_to_another_namespace(jobs, operator, quota_namespace, namespace):
    jobs.create(driver={"template": {"metadata": {"namespace": quota_namespace}}})
    jobs.state("SUBMITTED", "FAILED")
    assert {request.namespace for request in operator.proxy.writes(about=jobs.name)} == {namespace}


def test_correcting_an_invalid_job_runs_it(jobs):
    jobs.create(driver={"memory": "lots"})
    jobs.state("FAILED")
    jobs.edit(driver={"memory": "2g"})
    jobs.run_next()
    assert len(jobs.releases()) == 1


def test_a_refusal_shows_the_servers_reason_and_a_new_image_runs_a_failed_job(jobs, client, namespace):
    jobs.create(driver={"serviceAccount": jobs.name})
    assert f'serviceaccount "{jobs.name}" not found' in error_of(jobs.state("FAILED"))
    assert "not found" in jobs.event("SparkApplicationSubmissionFailed")["message"]
    client.create(core("ServiceAccount", jobs.name, namespace))
    jobs.edit(image=OTHER_IMAGE)
    jobs.run_next()


def test_refused_submissions_are_retried_as_the_policy_says(jobs):
    policy = {"type": "OnFailure", "onSubmissionFailureRetries": 1, "onSubmissionFailureRetryInterval": 1}
    jobs.create(driver={"serviceAccount": "missing"}, restartPolicy=policy)
    status = jobs.state("FAILED")["status"]
    assert (status["submissionAttempts"], status.get("executionAttempts")) == (2, None)


def test_a_pod_that_the_server_finds_invalid_fails(jobs):
    jobs.create(driver={"dnsConfig": {"nameservers": ["not-an-address"]}})
    assert "dnsConfig" in error_of(jobs.state("FAILED"))


def test_a_refused_config_map_leaves_no_gated_pod(jobs, operator):
    operator.proxy.inject(Reject(403, message="denied by policy"), resource="configmaps", about=jobs.name)
    jobs.create()
    assert "denied by policy" in error_of(jobs.state("FAILED"))
    eventually(lambda: jobs.children("Pod") == jobs.children("Service") == [])
    assert jobs.releases() == []


@pytest.mark.parametrize("fault", [Reject(500), Reject(429, retry_after=1)], ids=["500", "429"])
def test_a_passing_fault_uses_no_attempt(jobs, operator, fault):
    rule = operator.proxy.inject(fault, resource="pods", about=jobs.name)
    jobs.create()
    rule.wait()
    assert jobs.state("SUBMITTED")["status"]["submissionAttempts"] == 1


def test_a_lasting_fault_shows_in_a_condition(jobs, operator):
    with operator.proxy.inject(
        Reject(500, message="failed calling webhook"), times=None, resource="pods", about=jobs.name
    ):
        jobs.create()
        app = jobs.waiting("ApiServerFault")
    assert "failed calling webhook" in condition_of(app, "Waiting")["message"]
    assert state_of(app) is None
    assert jobs.state("SUBMITTED")["status"]["submissionAttempts"] == 1


def test_a_full_quota_waits_without_a_state_and_does_not_block_a_smaller_job(cluster, operator, quota_namespace, name):
    quota = cluster.client.create(core("ResourceQuota", "cpu", quota_namespace, spec={"hard": {"requests.cpu": "4"}}))
    cluster.wait_for(quota, lambda live: live["status"]["used"])
    first, large, small, hasty = (Jobs(cluster, quota_namespace, f"{name}-{number}") for number in range(4))
    driver = first.running(driver={"cores": 3})
    large.create(driver={"cores": 3})
    assert state_of(large.waiting("QuotaExceeded")) is None
    small.running()
    hasty.create(pendingDeadlineSeconds=1)
    assert last_attempt(hasty.state("FAILED"))["reason"] == "PendingDeadlineExceeded"
    cluster.kubelet.succeed(driver)
    assert large.state("SUBMITTED")["status"]["submissionAttempts"] == 1


def test_a_missing_spark_config_map_is_waited_for_and_then_read(jobs, client, namespace):
    jobs.create(sparkConfigMap=jobs.name)
    jobs.waiting("ConfigMapMissing")
    client.create(core("ConfigMap", jobs.name, namespace, data={"spark-defaults.conf": "spark.from.defaults yes"}))
    volumes = {volume["name"]: volume for volume in jobs.driver()["spec"]["volumes"]}
    conf = client.get("ConfigMap", volumes["spark-conf-volume-driver"]["configMap"]["name"], namespace)
    assert "spark.from.defaults=yes" in conf["data"]["spark.properties"]


def test_a_ui_service_that_cannot_be_made_blocks_nothing_and_takes_nothing_over(jobs, client, namespace, kubelet):
    theirs = client.create(core("Service", f"{jobs.name}-ui-svc", namespace, spec={"ports": [{"port": 1}]}))
    driver = jobs.running()
    assert "is not this driver's" in jobs.event("SparkApplicationExposureFailed")["message"]
    assert jobs.find("Service", "ui-svc") == theirs
    client.delete(theirs)
    jobs.until(lambda app: app["status"]["driverInfo"]["webUIAddress"])
    assert jobs.find("Service", "ui-svc")["metadata"]["ownerReferences"][0]["uid"] == uid_of(driver)


PASSING = {
    "new CRDs": (
        Reject(403, message="cannot set blockOwnerDeletion in this case because cannot find RESTMapping for Kind X"),
        "ApiServerFault",
    ),
    "a restarted server": (Reject(403, message="pods is forbidden: not yet ready to handle request"), "ApiServerFault"),
    "a PodGroup to come": (
        Reject(400, message="denied the request: failed to get PodGroup for pod"),
        "PodGroupMissing",
    ),
}


def test_a_refusal_that_passes_by_itself_is_a_wait(jobs, operator):
    waiting = {}
    for number, (refusal, reason) in enumerate(PASSING.values()):
        job = jobs.named(number)
        waiting[job] = operator.proxy.inject(refusal, times=None, verb="create", resource="pods", about=job.name)
        job.create()
        job.waiting(reason)
    for rule in waiting.values():
        rule.remove()
    for job in waiting:
        job.driver()
        assert job.get()["status"]["submissionAttempts"] == 1
