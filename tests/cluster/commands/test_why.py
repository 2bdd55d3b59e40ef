import pytest

from tests.support.command_line import CommandLine
from tests.support.faults import Reject
from tests.support.gitops import Argo
from tests.support.jobs import Jobs, last_attempt
from tests.support.long_running import spark_cluster, spark_connect
from tests.support.objects import IMAGE, application
from tests.support.schedules import scheduled
from tests.support.waiting import eventually

TRACEBACK = """Traceback (most recent call last):
  File "/app/etl.py", line 12, in <module>
    check(total)
ValueError: the ledger does not balance"""


def test_a_full_quota(cluster, client, operator, quota_namespace, name):
    metadata = {"name": "compute", "namespace": quota_namespace}
    quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": {"hard": {"pods": "0"}}}
    cluster.wait_for(client.create(quota), lambda live: live["status"]["used"])
    Jobs(cluster, quota_namespace, name).create()
    cause = CommandLine(cluster.kubeconfig, quota_namespace).cause(name, "QuotaExceeded")
    assert cause["evidence"][-1] == "quota compute now: pods 0 of 0"


def test_a_driver_that_fits_nowhere(cli, jobs, node, name):
    jobs.create(driver={"cores": 64})
    jobs.kubelet.unschedulable(jobs.driver())
    cause = cli.cause(name, "Unschedulable")
    assert cause["summary"] == "The driver fits on no node. It asks for 64 cpu, and the largest node has only 4."
    assert cause["advice"] == "ask for less CPU in spec.driver (cores, or coreRequest), or add nodes."


def test_an_image_that_cannot_be_pulled(cli, jobs, name):
    jobs.create()
    jobs.kubelet.wait(jobs.driver())
    jobs.waiting("ImagePullBackOff")
    assert cli.out("why", name).splitlines() == [
        f"app/{name}: SUBMITTED",
        "",
        f"The driver's image, {IMAGE}, cannot be pulled.",
        "  | Back-off pulling image",
        "What to do: check the image's name and tag; for a private registry, give the pod imagePullSecrets.",
    ]


def test_an_oom_kill(cli, jobs, name):
    jobs.kubelet.oom_kill(jobs.running(driver={"memory": "1g", "memoryOverhead": "512m"}))
    jobs.state("FAILED")
    cause = cli.causes(name)["OOMKilled"]
    assert "limit of 1536Mi" in cause["summary"]
    assert "spec.driver.memoryOverhead" in cause["advice"]


def test_an_exception_is_known_after_the_pod_is_gone_and_while_a_retry_waits(cli, client, jobs, name):
    policy = {"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 3600}
    driver = jobs.kubelet.fail(jobs.running(restartPolicy=policy), message=TRACEBACK)
    jobs.waiting("RetryBackOff")
    client.delete(driver)
    causes = cli.causes(name)
    assert list(causes) == ["PythonException", "RetryBackOff"]
    assert causes["PythonException"]["summary"].endswith(
        "/app/etl.py, line 12: ValueError: the ledger does not balance"
    )
    assert cli.out("logs", name, "--tail", "1") == "ValueError: the ledger does not balance\n"


def test_a_missing_service_account(cli, jobs, namespace, name):
    jobs.create(driver={"serviceAccount": "nobody"})
    cause = cli.cause(name, "ServiceAccountMissing")
    assert cause["summary"] == f"The ServiceAccount nobody does not exist in namespace {namespace}."


def test_a_driver_without_permissions(cli, jobs, name):
    jobs.running(driver={"serviceAccount": "default"})
    cause = cli.causes(name)["DriverForbidden"]
    assert cause["evidence"] == ["it may not get/list/watch/create/delete pods", "it may not create configmaps"]


def test_executors_that_do_not_start_are_one_cause(cli, jobs, name):
    driver = jobs.running()
    assert list(cli.causes(name)) == ["Fine"]
    for number in (1, 2):
        jobs.kubelet.unschedulable(jobs.kubelet.add_executor(driver, number), "1 node(s) had untolerated taint")
    (cause,) = cli.data("why", name)["causes"]
    assert cause["summary"] == "The executor fits on no node."
    assert "toleration to spec.executor" in cause["advice"]


def test_executors_that_the_quota_refuses_show_only_in_the_log(cli, jobs, node, name):
    jobs.create()
    node.write(node.run(jobs.driver()), 'pods "x-exec-1" is forbidden: exceeded quota: compute')
    assert "executors" in cli.cause(name, "QuotaExceeded")["summary"]


def test_a_job_that_has_long_had_no_executor_says_so_and_stays_healthy(cli, jobs, name):
    jobs.create(executor={"instances": 5})
    driver = jobs.driver()
    long_ago = {"running": {"startedAt": "2020-01-01T00:00:00Z"}}
    jobs.kubelet.report(driver, "Running", long_ago, others=long_ago)
    assert "asks for 5" in cli.cause(name, "NoExecutors")["evidence"][0]
    health = Argo().health(jobs.get())
    assert health["status"] == "Healthy"
    assert health["message"].startswith("the driver is running, but it has no executor")

    jobs.kubelet.run(jobs.kubelet.add_executor(driver))
    app = jobs.until(lambda app: app["status"]["liveExecutors"])
    assert Argo().health(app)["message"] == "the driver is running"
    assert list(cli.causes(name)) == ["Fine"]


def test_an_invalid_spec_and_an_invalid_edit(cli, jobs, name):
    jobs.named("new").create(driver={"memory": "lots"})
    assert "spec.driver.memory" in cli.cause(f"{name}-new", "InvalidSpec")["evidence"][0]
    jobs.completed()
    jobs.edit(driver={"memory": "lots"})
    assert "last edit" in cli.cause(name, "InvalidSpec")["summary"]


def test_a_schedule_answers_for_its_last_run(cluster, client, cli, namespace, name):
    schedule = client.create(scheduled(name, namespace, "@yearly", template={"driver": {"serviceAccount": "nobody"}}))
    cluster.wait_for(schedule, lambda live: live["status"]["nextRun"])
    assert "Its next run is at" in cli.causes(name)["Fine"]["summary"]
    cli.out("run-now", name)
    assert cli.cause(name, "ServiceAccountMissing")["summary"].startswith(f"Its last run, {name}-")


def test_a_status_that_cannot_be_written_is_known_from_its_event(cluster, client, name):
    namespace = cluster.new_namespace()
    metadata = client.create(application(name, namespace))["metadata"]
    event = {"apiVersion": "v1", "kind": "Event", "metadata": {"name": name, "namespace": namespace}}
    about = {"kind": "SparkApplication", "namespace": namespace, "name": name, "uid": metadata["uid"]}
    client.create(event | {"involvedObject": about, "reason": "SparkApplicationBlocked", "message": "drops status.run"})
    assert CommandLine(cluster.kubeconfig, namespace).causes(name)["Blocked"]["evidence"] == ["drops status.run"]


def test_a_running_job_whose_status_is_refused_is_blocked_until_it_is_stored(cluster, name):
    with cluster.operator(proxy=True, lease=False) as operator:
        jobs = Jobs(cluster, *operator.job_namespaces, name)
        cli, driver = CommandLine(cluster.kubeconfig, *operator.job_namespaces), jobs.running()
        with operator.proxy.inject(Reject(403), times=None, subresource="status", about=name):
            jobs.kubelet.succeed(driver)
            assert "cannot write the status" in cli.cause(name, "Blocked")["evidence"][0]
        jobs.state("COMPLETED")
        assert list(cli.causes(name)) == ["Fine"]


@pytest.mark.slow
def test_a_crd_that_drops_the_conditions_is_known_from_the_event(private_cluster):
    cluster = private_cluster()
    client, namespace = cluster.client, cluster.new_namespace()
    field = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/conditions"
    trial = {"status": {"conditions": [{"type": "Trial", "status": "True"}]}}
    manifests = [application("a", namespace), scheduled("b", namespace, "@yearly")]
    objects = list(map(client.create, [*manifests, spark_cluster("c", namespace), spark_connect("d", namespace)]))
    for obj in objects:
        crd = client.get("CustomResourceDefinition", f"{obj['kind'].lower()}s.sparkoperator.k8s.io")
        client.patch(crd, [{"op": "remove", "path": field}], patch_type="json")
        eventually(lambda obj=obj: "conditions" not in client.patch(obj, trial, subresource="status")["status"])
    with cluster.operator({"sparkJobNamespaces": [namespace]}):
        for obj in objects:
            cause = CommandLine(cluster.kubeconfig, namespace).cause(obj["metadata"]["name"], "Blocked")
            assert f"the {obj['kind']} CRD drops status.conditions" in cause["evidence"][0]
            assert "upgrade" in cause["advice"]


def test_the_log_of_a_job_with_secrets_gives_a_cause_and_is_quoted_nowhere(cli, cluster, client, jobs, node, name):
    secret = {"metadata": {"name": name, "namespace": jobs.namespace}, "stringData": {"pin": "Tr0ub4dor"}}
    client.create({"apiVersion": "v1", "kind": "Secret", **secret})
    jobs.create(sparkConfSecretRefs={"spark.pin": {"name": name, "key": "pin"}})
    driver = node.run(jobs.driver())
    for line in ('  File "/app/login.py", line 4, in <module>', "PermissionError: Tr0ub4dor"):
        node.write(driver, line)
    jobs.kubelet.fail(driver)
    app = jobs.state("FAILED")
    assert (last_attempt(app)["cause"], last_attempt(app)["exception"]) == ("PythonException", "PermissionError")
    answer = cli.out("why", name)
    assert "PermissionError" in answer
    assert "Tr0ub4dor" not in str([app, answer, cluster.events(app)])
