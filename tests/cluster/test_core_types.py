"""Kubernetes' own types inside a spec, beside the real API server."""

import os

import pytest

from sparkwright.generate import CORE_TYPES
from sparkwright.openapi import NEWER_FIELDS, core_types_file, served_types
from tests.support.long_running import is_in, spark_cluster, spark_connect
from tests.support.objects import application
from tests.support.schedules import scheduled
from tests.support.waiting import eventually

# No Kubernetes has it. It stands for a later one's field that resembles hostUsers.
ROLE = {"template": {"spec": {"hostUser": True}}}


@pytest.fixture(scope="module")
def operator_options():
    return {"proxy": True, "lease": False}


@pytest.mark.skipif(bool(os.environ.get("SPARKWRIGHT_KUBERNETES_VERSION")), reason="the table is the pinned release's")
def test_the_table_is_the_api_servers(client):
    assert CORE_TYPES.read_text() == core_types_file(client), "run `make generate`"
    served = served_types(client)
    caught_up = [name for name, new in NEWER_FIELDS.items() if new.keys() & served.get(name, {}).get("fields", ())]
    assert caught_up == [], "the API server has these now; take them out of NEWER_FIELDS"


def assert_warned_and_passed_on(cluster, operator, obj, resource):
    def warnings():
        return [each["message"] for each in cluster.events(obj) if each["type"] == "Warning"]

    def pod_specs():
        requests = operator.proxy.writes(verb="create", resource=resource)
        specs = [each.body["spec"] for each in requests if each.status == 201 and obj["metadata"]["name"] in each.name]
        return [spec.get("template", {"spec": spec})["spec"] for spec in specs]

    eventually(lambda: any('did you mean "hostUsers"? It is passed on' in message for message in warnings()))
    assert eventually(pod_specs)[0]["hostUser"] is True


def test_a_job_with_a_field_that_resembles_a_known_one_runs(cluster, client, kubelet, operator, namespace, name):
    app = client.create(application(name, namespace, driver=ROLE))
    kubelet.succeed(kubelet.run(cluster.wait_for_driver(app)))
    cluster.wait_for_state(app, "COMPLETED")
    assert_warned_and_passed_on(cluster, operator, app, "pods")


def test_so_do_a_schedules_runs(cluster, client, operator, namespace, name):
    schedule = scheduled(name, namespace, "@every 2s", concurrencyPolicy="Forbid", template={"driver": ROLE})
    assert_warned_and_passed_on(cluster, operator, client.create(schedule), "pods")


@pytest.mark.parametrize(
    ("build", "role", "resource"),
    [(spark_cluster, "master", "statefulsets"), (spark_connect, "server", "pods")],
    ids=["cluster", "connect"],
)
def test_so_does_a_server(cluster, client, kubelet, operator, namespace, name, build, role, resource):
    obj = client.create(build(name, namespace, **{role: ROLE}))
    with kubelet.automatic(namespace):
        cluster.wait_for(obj, is_in("Ready"))
    assert_warned_and_passed_on(cluster, operator, obj, resource)
