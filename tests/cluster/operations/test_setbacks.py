"""For every kind: a request that is refused, fails or has no effect shows as Waiting, backs off, and then recovers."""

import pytest

from sparkwright_sidecar.api.labels import SPEC_HASH
from tests.support.command_line import CommandLine
from tests.support.faults import Reject
from tests.support.jobs import GROUP, Jobs
from tests.support.long_running import group, is_in, spark_cluster, spark_connect
from tests.support.objects import condition_of
from tests.support.schedules import scheduled
from tests.support.waiting import consistently, eventually
from tests.support.webhooks import ALLOW, DENY, DOWN, patching, webhook

GATE = {"op": "add", "path": "/spec/schedulingGates", "value": [{"name": f"{GROUP}/submission"}]}


@pytest.fixture(scope="module")
def operator_options():
    return {"proxy": True, "lease": False}


@pytest.fixture(scope="module")
def policies(cluster, namespace):
    """By the name that objects begin with: the operation, the resource, and the answer to the operator."""
    by_name = {}

    def answer(request):
        is_operators = request["userInfo"]["username"].startswith("system:serviceaccount:")
        asked = request["operation"], request["resource"]["resource"]
        rules = [rule for name, rule in by_name.copy().items() if request.get("name", "").startswith(name)]
        matching = (rule[2] for rule in rules if rule[:2] == asked)
        return next(matching, ALLOW) if is_operators else ALLOW

    with webhook(cluster, namespace, ["pods", "configmaps", "services", "sparkapplications"], answer):
        yield by_name


@pytest.fixture
def waiting(cluster, operator, namespace):
    """Waits for that reason, and checks that `why` gives it too."""

    def wait(obj, reason):
        held = cluster.wait_for(obj, lambda live: condition_of(live, "Waiting")["reason"] == reason)
        message = condition_of(held, "Waiting")["message"]
        with CommandLine(cluster.kubeconfig, namespace) as cli:
            cli.cause(f"{obj['kind'].lower()}/{obj['metadata']['name']}", reason)
        return message

    return wait


def test_a_denied_release(jobs, policies, waiting):
    policies[jobs.name] = "UPDATE", "pods", DENY
    message = waiting(jobs.create(), "RequestRefused")
    assert "scheduling gate" in message
    assert "policy says no" in message
    assert condition_of(jobs.get(), "Ready")["reason"] == "RequestRefused"
    del policies[jobs.name]
    jobs.run_next()
    assert (condition_of(jobs.get(), "Waiting"), len(jobs.releases())) == ({}, 1)


def test_a_denied_deletion(jobs, policies, waiting):
    driver = jobs.running()
    policies[jobs.name] = "DELETE", "pods", DENY
    assert "delete pod" in waiting(jobs.edit(suspend=True), "RequestRefused")
    del policies[jobs.name]
    jobs.let_go(driver)
    jobs.state("SUSPENDED")


def test_a_gate_that_is_put_back_backs_off(jobs, operator, policies, waiting):
    policies[jobs.name] = "UPDATE", "pods", patching(GATE)
    waiting(jobs.create(), "RequestHadNoEffect")
    for number in range(20):
        jobs.annotate(wake=str(number))
    # Two patches a try, and the waits double: a seventh try is half a minute away.
    consistently(lambda: len(operator.proxy.writes(verb="patch", about=jobs.name)) <= 12)
    del policies[jobs.name]
    jobs.run_next()


def test_a_job_that_deletes_its_own_stray_backs_off(jobs, operator, policies):
    hashed = f"/metadata/annotations/{SPEC_HASH.replace('/', '~1')}"
    policies[jobs.name] = "CREATE", "pods", patching({"op": "remove", "path": hashed})
    with operator.proxy.inject(Reject(403, message="exceeded quota"), times=None, verb="create", resource="configmaps"):
        jobs.create()
        jobs.waiting("QuotaExceeded")
        # The waits are at least 1, 2 and 4 s. A wait that is cut short is 1 s.
        consistently(
            lambda: len(operator.proxy.writes(verb="create", resource="pods", about=jobs.name)) <= 3, seconds=5
        )
        del policies[jobs.name]
    jobs.run_next()


@pytest.mark.parametrize("manifest", [spark_cluster, spark_connect])
def test_a_webhook_that_is_down(cluster, client, policies, waiting, namespace, name, manifest):
    policies[name] = "CREATE", "configmaps", DOWN
    obj = client.create(manifest(name, namespace))
    assert "failed calling webhook" in waiting(obj, "ApiServerFault")
    assert is_in("Provisioning", "ApiServerFault")(cluster.refresh(obj))
    del policies[name]
    cluster.wait_for(obj, lambda live: condition_of(live, "Waiting").get("reason") != "ApiServerFault")
    client.delete(obj)


def test_a_label_that_is_taken_off_is_told_and_holds_up_no_other_child(client, policies, waiting, namespace, name):
    obj = client.create(spark_cluster(name, namespace, workerGroups=[group("a", 0)]))
    eventually(lambda: client.find("Deployment", f"{name}-worker-a", namespace))
    policies[name] = "UPDATE", "services", patching({"op": "add", "path": "/metadata/labels/team", "value": "other"})
    client.patch(obj, {"metadata": {"labels": {"team": "ours"}}})
    assert "write Service/" in waiting(obj, "RequestHadNoEffect")
    assert client.get("Deployment", f"{name}-worker-a", namespace)["metadata"]["labels"]["team"] == "ours"
    client.delete(obj)


@pytest.mark.parametrize(
    ("operation", "answer", "reason"), [("CREATE", DOWN, "ApiServerFault"), ("UPDATE", DENY, "RequestRefused")]
)
def test_a_schedule_whose_run_cannot_start(
    cluster, client, policies, waiting, namespace, name, operation, answer, reason
):
    policies[name] = operation, "sparkapplications", answer
    obj = client.create(scheduled(name, namespace, "0 0 1 1 *"))
    client.patch(obj, {"spec": {"runNowToken": "now"}})
    assert waiting(obj, reason) == cluster.refresh(obj)["status"]["reason"]
    del policies[name]
    status = cluster.wait_for(obj, lambda live: live["status"]["lastRunName"] and "reason" not in live["status"])[
        "status"
    ]
    Jobs(cluster, namespace, status["lastRunName"]).driver()


def test_no_event_announces_a_status_that_was_not_stored(cluster, client, operator, namespace, name):
    with operator.proxy.inject(Reject(422), times=None, subresource="status", about=name):
        obj = client.create(spark_cluster(name, namespace, workerGroups=[group("a", memory="lots")]))
        eventually(lambda: cluster.events(obj))
        consistently(lambda: {event["reason"] for event in cluster.events(obj)} == {"SparkClusterBlocked"}, seconds=0.5)
    eventually(lambda: "InvalidSpec" in [event["reason"] for event in cluster.events(obj)])
