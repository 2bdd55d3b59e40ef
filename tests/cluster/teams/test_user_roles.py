"""The roles of `userRoles`, held to what the commands ask of the API server, as its audit log has it."""

import pytest

from sparkwright.documents.writing import dump_documents
from sparkwright.live.permissions import Permission, missing_permissions, permissions_of_rules
from sparkwright_sidecar.api.kinds import KINDS
from tests.support.audit import OF_SERVICE_ACCOUNTS
from tests.support.cluster import local_cluster
from tests.support.history import history_server
from tests.support.jobs import Jobs
from tests.support.kueue import WORKLOAD_API, add_workload, play, queued_job
from tests.support.log_node import log_node
from tests.support.long_running import spark_cluster, spark_connect
from tests.support.objects import application, open_crd
from tests.support.schedules import scheduled
from tests.support.users import User, user_role
from tests.support.waiting import eventually

# Kubernetes 1.35 asks for it beside `get`, and logs the request as a `get`.
UNLOGGED = {Permission("create", "pods/portforward")}


@pytest.fixture(scope="module")
def cluster():
    """Aggregation changes Kubernetes' own roles, and `doctor` looks at every operator."""
    with local_cluster(audit=OF_SERVICE_ACCOUNTS) as private:
        crd = private.client.apply(open_crd(WORKLOAD_API, "Workload"))
        private.wait_for(crd, lambda _: private.client.serves(f"{WORKLOAD_API}/Workload"))
        yield private


@pytest.fixture(scope="module")
def namespace(cluster):
    return cluster.new_namespace("team", {"spark": "yes"})


@pytest.fixture(scope="module")
def operator(cluster, namespace):
    values = {
        "sparkJobNamespaceSelector": "spark=yes",
        "spark": {"rbac": {"namespaces": [namespace]}},
        "namespaceSettings": {name: {"jobDefaults": {"image": "example.com/team"}} for name in (namespace, "default")},
        "kueue": {"enabled": True},
        "userRoles": {"create": True},
        "controllers": [kind.controller for kind in KINDS],
    }
    with cluster.operator(values) as running:
        yield running


@pytest.fixture(scope="module")
def node(cluster):
    with log_node(cluster) as serving:
        yield serving


@pytest.fixture(scope="module", autouse=True)
def others(cluster, operator, namespace):
    """One object of each kind but applications, under the kind's word."""
    made = (
        scheduled("schedule", namespace, "@yearly"),
        spark_cluster("cluster", namespace),
        spark_connect("connect", namespace),
        history_server("history", namespace),
    )
    for obj in map(cluster.client.create, made):
        cluster.wait_for(obj, lambda live: live["status"]["conditions"])


@pytest.fixture
def jobs(cluster, namespace, name):
    return Jobs(cluster, namespace, name)


def granted(role):
    return set(permissions_of_rules(role["rules"]))


def used(cluster, user):
    """What it asked for and was allowed."""
    permissions = set()
    for event in cluster.audit_events():
        target, code = event.get("objectRef"), event["responseStatus"]["code"]
        if event["user"]["username"] == user.name and target and code != 403:
            resource = "/".join(filter(None, [target["resource"], target.get("subresource")]))
            # An apply that creates needs both.
            verbs = [event["verb"], *(["create"] if code == 201 else [])]
            permissions |= {Permission(verb, resource, target.get("apiGroup", "")) for verb in verbs}
    return permissions


def refused(cluster, user):
    mine = (event for event in cluster.audit_events() if event["user"]["username"] == user.name)
    return {event["objectRef"]["resource"] for event in mine if event["responseStatus"]["code"] == 403}


def assert_uses(cluster, user, expected):
    def holds():
        assert expected - used(cluster, user) == set(), "granted, but not used"
        return True

    eventually(holds)


def test_a_viewer_can_look_at_everything_and_change_nothing(cluster, operator, namespace, jobs, node, name, tmp_path):
    role = user_role(operator, "viewer")
    viewer = User(cluster, tmp_path, role, namespace)
    (queued := jobs.named("queued")).client.create(queued_job(queued.name, namespace, "queue", suspend=True))
    queued.waiting("Queued")
    add_workload(queued, "pending")

    with viewer.cli as cli:
        watching = cli.start("status", "-w")
        jobs.create(image=None)
        driver = node.run(jobs.driver())
        node.write(driver, "a line")
        jobs.state("RUNNING")
        assert driver["spec"]["containers"][0]["image"] == "example.com/team"
        assert cli.out("logs", name) == "a line\n"
        assert "insufficient unused quota" in cli.out("why", queued.name)
        for target in (name, "schedule", "cluster", "connect", "history"):
            assert "Not shown" not in cli.out("status", target)
            assert cli.causes(target)
        watching.prints(name)
        assert_uses(cluster, viewer, granted(role))
        # What `why` can do without. The doctor role has them.
        assert refused(cluster, viewer) == {"nodes", "subjectaccessreviews"}

        assert {each.verb for each in granted(role)} == {"get", "list", "watch"}
        changes = [["submit", "-"], ["rerun", name], ["run-now", "schedule"], ["ui", name]]
        changes += [["suspend", target] for target in (name, queued.name, "schedule", "cluster", "connect")]
        for command in changes:
            assert "missing permission" in cli.error(*command, stdin=dump_documents([application("new", namespace)]))


def test_an_editor_can_use_every_command_but_doctor(cluster, operator, namespace, jobs, node, name, tmp_path):
    role, viewers = user_role(operator, "editor"), granted(user_role(operator, "viewer"))
    editor = User(cluster, tmp_path, role, namespace)
    cli, config_map = editor.cli, {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}}
    file = dump_documents([config_map, application(name, namespace)])

    cli.out("submit", "-", stdin=file)
    first = node.run(jobs.driver())
    jobs.state("RUNNING")
    # The API server lets it through, to a node that serves only logs.
    assert "permission" not in cli.error("ui", name)
    node.exit(first)
    jobs.state("COMPLETED")
    cli.out("submit", "-", stdin=file)
    cluster.kubelet.succeed(jobs.run_next(after=first))
    jobs.state("COMPLETED")
    assert cli.run("rerun", name, "--wait", "--timeout", "1s").exit_code == 3
    cli.out("run-now", "schedule")

    (queued := jobs.named("queued")).client.create(queued_job(queued.name, namespace, "queue", suspend=True))
    queued.waiting("Queued")
    workload = add_workload(queued, "pending")
    for target in (name, "schedule", "cluster", "connect", queued.name):
        assert "already" not in cli.out("suspend", target) + cli.out("resume", target)
    play(queued, "admit")
    cluster.kubelet.succeed(queued.run_next())
    queued.state("COMPLETED")
    cli.out("rerun", queued.name)
    cluster.wait_until_gone(workload)

    assert viewers < granted(role)
    assert_uses(cluster, editor, granted(role) - viewers - UNLOGGED)
    assert refused(cluster, editor) == set()


def test_the_doctor_role_makes_every_check(cluster, operator, namespace, jobs, tmp_path):
    role = user_role(operator, "doctor")
    doctor = User(cluster, tmp_path, role)
    hook = {
        "name": "webhook.sparkoperator.k8s.io",
        "clientConfig": {"service": {"name": "gone", "namespace": "default"}},
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "failurePolicy": "Ignore",
    }
    kind = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingWebhookConfiguration"}
    cluster.client.create(kind | {"metadata": {"name": "leftover"}, "webhooks": [hook]})
    listing = {"sparkJobNamespaces": [cluster.new_namespace()]}

    with cluster.operator(listing, start=False) as other:
        checks = doctor.cli.data("doctor", "-n", operator.namespace)["checks"]
        assert "unknown" not in doctor.cli.run("doctor", "-n", other.namespace).stdout

    assert "unknown" not in {check["level"] for check in checks}
    (unused,) = [check["message"] for check in checks if check["subject"] == "settings"]
    assert unused.endswith("has settings for default, where it runs nothing")
    # Only `why` reads nodes, and it is a viewer who asks.
    doctor.bind(user_role(operator, "viewer"), namespace)
    assert doctor.cli.data("why", "connect", "-n", namespace)["causes"]
    assert_uses(cluster, doctor, granted(role))
    assert refused(cluster, doctor) == set()


def test_kubernetes_own_roles_gain_the_viewers_and_the_editors(cluster, operator, namespace, tmp_path):
    client = cluster.client
    viewer, editor = (granted(user_role(operator, name)) for name in ("viewer", "editor"))
    asked = [*editor, Permission("create", "subjectaccessreviews", "authorization.k8s.io")]

    for name, expected in (("view", viewer), ("edit", editor), ("admin", editor)):
        user = User(cluster, tmp_path, client.get("ClusterRole", name), namespace)
        assert set(asked) - set(missing_permissions(client, user.account, namespace, asked)) == expected
        assert "schedule/schedule" in user.cli.out("status")
