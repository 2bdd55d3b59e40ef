"""The console as the chart installs it, asked through its Service from another pod."""

import json
from typing import NamedTuple

import pytest

from sparkwright.live.client import ApiError
from tests.support.commands import CHECKOUT
from tests.support.real_cluster import real_application
from tests.support.waiting import eventually

CONSOLE = "sparkwright-console"
HOST = "spark-console.example.com"
VALUES = {"userRoles": {"create": True}, "console": {"enabled": True, "ingress": {"enabled": True, "host": HOST}}}
FETCH = """
import http.client, json, sys
address, path, headers = json.load(sys.stdin)
connection = http.client.HTTPConnection(address, timeout=30)
connection.request("GET", path, headers=headers)
response = connection.getresponse()
json.dump([response.status, response.read().decode()], sys.stdout)
"""


class Page(NamedTuple):
    status: int
    text: str


def pods(cluster, component):
    return cluster.client.list("Pod", cluster.operator_namespace, labels=f"app.kubernetes.io/component={component}")


def in_pod(cluster, pod, program, **options):
    inside = ["exec", "-i", "-n", cluster.operator_namespace, pod["metadata"]["name"], "--", "/opt/venv/bin/python"]
    return cluster.kubectl(*inside, "-c", program, **options)


@pytest.fixture(scope="module")
def job(client, namespace):
    """Spark's own example needs executors, and a driver alone is quicker."""
    script = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "greeting", "namespace": namespace}}
    client.apply(script | {"data": {"job.py": "print('hello from', 'the driver')"}})
    spec = {"mainApplicationFile": "local:///mnt/job/job.py"}
    spec["driver"] = {"configMaps": [{"name": "greeting", "path": "/mnt/job"}]}
    return client.create(real_application("our-greeting", namespace, **spec))


@pytest.fixture(scope="module")
def operator_pod(cluster, job):
    """As it was before the console came. The job runs meanwhile."""
    (pod,) = eventually(lambda: len(found := pods(cluster, "reconciler")) == 1 and found)
    cluster.upgrade(VALUES)
    yield pod
    cluster.upgrade()
    eventually(lambda: not pods(cluster, "console"), "the console to go")


@pytest.fixture(scope="module")
def get(cluster, operator_pod):
    def page(path, token="", **headers):
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        request = json.dumps([f"{CONSOLE}.{cluster.operator_namespace}.svc", path, headers])
        return Page(*json.loads(in_pod(cluster, operator_pod, FETCH, input=request)))

    eventually(lambda: page("/healthz").status == 200, "the Service to lead to the console")
    return page


@pytest.fixture(scope="module")
def viewer(cluster, get, namespace):
    """The token of one who has the viewer role in `namespace`, and no other."""
    role = f"--role=sparkwright.{cluster.operator_namespace}.viewer"
    cluster.kubectl("-n", namespace, "create", "serviceaccount", "viewer")
    cluster.kubectl("-n", namespace, "create", "rolebinding", "viewer", role, f"--serviceaccount={namespace}:viewer")
    return cluster.kubectl("-n", namespace, "create", "token", "viewer").strip()


def test_it_runs_beside_an_operator_that_did_not_restart(cluster, operator_pod):
    (operator,), (console,) = pods(cluster, "reconciler"), pods(cluster, "console")
    assert operator["metadata"]["uid"] == operator_pod["metadata"]["uid"]
    assert [(each["ready"], each["restartCount"]) for each in console["status"]["containerStatuses"]] == [(True, 0)]


def test_it_has_no_token_and_its_account_no_rights(cluster, operator_pod, namespace):
    (console,) = pods(cluster, "console")
    assert in_pod(cluster, console, "import os; print(os.path.exists('/var/run/secrets'))").strip() == "False"

    def rights(account, where):
        user = f"--as=system:serviceaccount:{cluster.operator_namespace}:{account}"
        return sorted(cluster.kubectl("auth", "can-i", "--list", "-n", where, user).splitlines())

    for where in (cluster.operator_namespace, namespace):
        assert rights(CONSOLE, where) == rights("nobody", where) != rights("sparkwright", where)


@pytest.mark.parametrize("token", ["", "made-up"])
def test_no_identity_gets_nothing(cluster, get, job, namespace, token):
    for path in ("/", "/jobs"):
        page = get(path, token)
        assert page.status == 401
        assert [word for word in ("our-greeting", namespace, cluster.operator_namespace) if word in page.text] == []


def test_a_viewer_of_one_namespace_sees_its_job_and_no_other(cluster, get, viewer, job, namespace, other_namespace):
    cluster.client.create(real_application("their-secret", other_namespace, suspend=True))
    cluster.wait_for_end(job)

    listed = get("/jobs", viewer)
    assert (listed.status, "our-greeting" in listed.text, "their-secret" in listed.text) == (200, True, False)
    assert "hello from the driver" in get(f"/jobs/{namespace}/our-greeting", viewer).text
    assert get(f"/jobs/{other_namespace}/their-secret", viewer).status == 403
    for path in ("/", "/schedules", "/servers", "/usage", "/static/console.css"):
        assert get(path, viewer).status == 200, path


def test_it_answers_to_its_own_hosts_alone(get, viewer):
    assert get("/jobs", viewer, Host=HOST).status == 200
    refused = get("/jobs", viewer, Host="other.example.com")
    assert (refused.status, "our-greeting" in refused.text) == (421, False)


def test_the_example_policy_keeps_its_host_from_other_ingresses(cluster, client, operator_pod, namespace):
    policy = (CHECKOUT / "examples/console/reserve-host.yaml").read_text()
    policy = policy.replace('"spark-operator"', f'"{cluster.operator_namespace}"')
    own = client.get("Ingress", CONSOLE, cluster.operator_namespace)

    def refusal(host):
        spec = {"rules": [own["spec"]["rules"][0] | {"host": host}]}
        copy = own | {"metadata": {"name": CONSOLE, "namespace": namespace}, "spec": spec}
        try:
            client.create(copy, query={"dryRun": "All"})
        except ApiError as error:
            return str(error)
        return ""

    cluster.kubectl("apply", "-f", "-", input=policy)
    try:
        eventually(lambda: "that host is the console's" in refusal(HOST))
        assert refusal("spark.example.com") == ""
        cluster.kubectl("-n", cluster.operator_namespace, "annotate", "ingress", CONSOLE, "edited=yes")
    finally:
        cluster.kubectl("delete", "-f", "-", input=policy)
