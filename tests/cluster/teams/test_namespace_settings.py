"""Two teams under one release that lists their namespaces. `ml` has settings of its own."""

import json
from typing import NamedTuple

import pytest

from sparkwright.documents.writing import dump_yaml
from tests.support.jobs import Jobs, uid_of
from tests.support.long_running import children_of, spark_cluster, spark_connect
from tests.support.objects import application, merged
from tests.support.schedules import scheduled
from tests.support.users import User, user_role
from tests.support.waiting import eventually

ROLE = "example.com/role"
GPU = {"key": "gpu", "operator": "Exists"}
SHARED = {"image": "example.com/shared", "nodeSelector": {"pool": "spark", "zone": "a"}}
OWN = {
    "image": "example.com/ml",
    "nodeSelector": {"pool": "gpu"},
    "tolerations": [GPU],
    "alsoFor": ["SparkCluster", "SparkConnect"],
}
OF_ETL = ("example.com/shared", {"pool": "spark", "zone": "a"}, False)
OF_ML = ("example.com/ml", {"pool": "gpu", "zone": "a"}, True)
UNTOUCHED = ("apache/spark:4.0.4", None, False)


class Teams(NamedTuple):
    etl: str
    ml: str


@pytest.fixture(scope="module")
def teams(cluster):
    return Teams(cluster.new_namespace("etl"), cluster.new_namespace("ml"))


@pytest.fixture(scope="module")
def operator(cluster, teams):
    own = {"maxRunningApplications": 1, "jobDefaults": OWN, "serviceAccountAnnotations": {ROLE: "ml"}}
    values = {
        "sparkJobNamespaces": list(teams),
        "jobDefaults": SHARED,
        "namespaceSettings": {teams.ml: own},
        "spark": {"serviceAccount": {"annotations": {ROLE: "shared"}}},
        "userRoles": {"create": True},
    }
    with cluster.operator(values) as running:
        yield running


def shape(pod):
    spec = pod["spec"]
    return spec["containers"][0]["image"], spec.get("nodeSelector"), GPU in spec.get("tolerations", ())


def long_running_pods(client, namespace, name):
    """The templates of a cluster's master and its two groups, then a Connect server's pod."""

    def find():
        workloads = children_of(client, spark_cluster(name, namespace), ("StatefulSet", "Deployment")).values()
        server = client.find("Pod", f"{name}-connect-server", namespace)
        return server and len(workloads) == 3 and [*(each["spec"]["template"] for each in workloads), server]

    return eventually(find)


def test_each_namespace_has_its_limit_its_defaults_and_its_cloud_role(cluster, client, operator, teams, name):
    etl, ml = (Jobs(cluster, namespace, name) for namespace in teams)
    assert shape(etl.running(image=None)) == shape(etl.named("second").running(image=None)) == OF_ETL
    first = ml.running(image=None)
    assert shape(first) == OF_ML

    (second := ml.named("second")).create(image=None)
    second.waiting("Queued")
    cluster.kubelet.succeed(first)
    cluster.kubelet.succeed(second.run_next())

    accounts = [client.get("ServiceAccount", "spark-operator-spark", namespace) for namespace in teams]
    assert [account["metadata"]["annotations"][ROLE] for account in accounts] == ["shared", "ml"]


def test_people_work_with_the_roles_of_their_namespace_alone(cluster, client, operator, teams, name, tmp_path):
    editor = User(cluster, tmp_path, user_role(operator, "editor", teams.ml), teams.ml).cli
    doctor = User(cluster, tmp_path, user_role(operator, "doctor", operator.namespace), operator.namespace).cli
    manifest = merged(scheduled(name, teams.ml, "@yearly", jitterSeconds=60), {"spec": {"template": {"image": None}}})
    schedule = cluster.wait_for(client.create(manifest), lambda live: live["status"]["nextRun"])

    editor.out("run-now", name)

    run = cluster.wait_for(schedule, lambda live: live["status"]["lastRunName"])["status"]["lastRunName"]
    assert shape(cluster.kubelet.succeed(Jobs(cluster, teams.ml, run).run_next())) == OF_ML
    recent, upcoming = editor.out("status", name).split("Next runs")
    assert (run in recent, upcoming.count("-01-01T")) == (True, 5)
    assert "missing permission" in editor.error("submit", "-", stdin=dump_yaml(application(name, teams.etl)))
    levels = {check["subject"]: check["level"] for check in doctor.data("doctor", "-n", operator.namespace)["checks"]}
    assert (levels["settings"], levels["rights"], "error" in levels.values()) == ("ok", "unknown", False)
    assert not [obj for obj in operator.objects if obj["kind"].startswith("Cluster")]


def test_a_change_reruns_no_job_and_restarts_only_what_asked_for_it(cluster, client, operator, teams, name):
    for namespace in teams:
        client.create(spark_cluster(name, namespace))
        client.create(spark_connect(f"{name}-connect", namespace))
    unasked, asked = (long_running_pods(client, namespace, name) for namespace in teams)
    assert (list(map(shape, unasked)), list(map(shape, asked))) == ([UNTOUCHED] * 4, [OF_ML] * 4)
    running = Jobs(cluster, teams.ml, name)
    (finished := running.named("finished")).completed(image=None)
    driver = running.running(image=None)

    changed = {"maxRunningApplications": 2, "jobDefaults": OWN | {"image": "example.com/next"}}
    both = {teams.ml: changed, teams.etl: {"jobDefaults": {"image": "example.com/next"}}}
    operator.stop()
    operator.args.append(f"--namespace-settings={json.dumps(both)}")
    operator.start()

    renewed = ("example.com/next", *OF_ML[1:])
    assert shape(running.named("later").running(image=None)) == renewed
    eventually(lambda: list(map(shape, long_running_pods(client, teams.ml, name))) == [renewed] * 4)
    # An edit makes the operator compare the spec with the run's, under the new settings.
    for job, state in ((running, "RUNNING"), (finished, "COMPLETED")):
        job.edit(priority=1)
        assert (job.state(state)["status"]["run"]["number"], len(job.releases())) == (1, 1)
    assert uid_of(running.driver()) == uid_of(driver)
    assert long_running_pods(client, teams.etl, name) == unasked
