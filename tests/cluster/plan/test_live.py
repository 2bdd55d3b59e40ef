"""`plan --live`: what only a cluster can tell."""

import pytest

from sparkwright import api
from sparkwright.sandbox.control_plane import write_kubeconfig
from sparkwright.sandbox.toolchain import tool
from tests.cluster.plan.edits import YEARLY
from tests.support.command_line import CommandLine
from tests.support.commands import run
from tests.support.jobs import Jobs
from tests.support.objects import application, merged
from tests.support.schedules import scheduled
from tests.support.users import User, user_role

VALUES = {"configChanges": {"configMaps": True}, "userRoles": {"create": True}, "console": {"enabled": True}}
TRACKING = {
    "argocd-controller": lambda sync: {"annotations": {"argocd.argoproj.io/tracking-id": f"{sync}:group/Kind:ns/name"}},
    "kustomize-controller": lambda sync: {"labels": {"kustomize.toolkit.fluxcd.io/name": sync}},
    "helm": lambda sync: {"annotations": {"meta.helm.sh/release-name": sync}},
}


@pytest.fixture(scope="module")
def other_namespace(cluster):
    return cluster.new_namespace("other")


@pytest.fixture(scope="module")
def values(namespace, other_namespace):
    return VALUES | {"sparkJobNamespaces": [namespace, other_namespace]}


@pytest.fixture(scope="module")
def operator(cluster, values):
    with cluster.operator(values, lease=False) as running:
        yield running


@pytest.fixture
def plan(cluster, operator, tmp_path):
    def of(*objects, values=None, cli=None, path="", flags=()):
        (tmp_path / "jobs").mkdir(exist_ok=True)
        (tmp_path / "jobs/all.yaml").write_text(api.dump_documents(objects))
        (tmp_path / "values.yaml").write_text(api.dump_yaml(values or {}))
        flags = [*flags, "-f", str(tmp_path / "values.yaml")] if values else flags
        return (cli or CommandLine(cluster.kubeconfig)).data("plan", "--live", str(tmp_path / "jobs" / path), *flags)

    return of


@pytest.fixture
def sync(client, name):
    """Applies as a tool would, under a sync of this test's own."""

    def apply(obj, manager="argocd-controller", of=name):
        return client.apply(merged(obj, {"metadata": TRACKING[manager](of)}), manager=manager)

    return apply


def effects(plan):
    return [(change["name"], change["effect"]) for change in plan["changes"]]


def test_it_says_what_runs_and_for_how_long_and_only_reads(cluster, plan, sync, jobs, namespace, name, tmp_path):
    sync(application(name, namespace))
    jobs.run_next()
    edited = application(name, namespace, arguments=["1"])
    with cluster.proxy() as proxy:
        token = cluster.client._credentials()["authorization"].removeprefix("Bearer ")
        file = write_kubeconfig(tmp_path / "config", server=proxy.url, authority=cluster.files.certificate, token=token)
        (change,) = plan(edited, cli=CommandLine(file))["changes"]
        assert (bool(proxy.seen()), proxy.writes()) == (True, [])
    (running,) = change["running"]
    assert (change["effect"], change["fields"]) == ("rerun", ["spec.arguments"])
    assert (running["state"], running["since"]) == ("RUNNING", jobs.get()["status"]["run"]["runningSince"])
    assert "now: RUNNING for " in CommandLine(cluster.kubeconfig).out("plan", "--live", str(tmp_path / "jobs"))


@pytest.mark.parametrize("syncer", TRACKING)
def test_only_its_own_syncs_objects_are_deleted(client, plan, sync, namespace, other_namespace, name, syncer):
    kept = application(f"{name}-kept", namespace, suspend=True)
    sync(kept, syncer)
    sync(application(f"{name}-gone", other_namespace, suspend=True), syncer)
    sync(application(f"{name}-theirs", namespace, suspend=True), syncer, of=f"{name}-theirs")
    client.create(application(f"{name}-airflow", namespace, suspend=True))
    result = plan(kept)
    assert effects(result) == [(f"{name}-gone", "delete")]
    assert "taken to stay, as of another sync" in result["notes"][0]
    assert effects(plan(kept, path="all.yaml")) == []


def test_the_only_job_of_a_sync_is_renamed(plan, sync, namespace, name):
    sync(application(name, namespace, arguments=[name]))
    result = plan(application(f"{name}-2", namespace, arguments=[name]))
    assert effects(result) == [(name, "delete"), (f"{name}-2", "create")]


def test_a_sync_that_keeps_none_of_its_objects(cluster, plan, sync, name):
    namespace = cluster.new_namespace()
    sync(application("old", namespace))
    assert ("old", "delete") in effects(plan(application("new", namespace, arguments=["1"])))
    assert effects(plan(flags=["-n", namespace])) == [("old", "delete")]
    assert effects(plan(flags=["-n", namespace, "--sync", "another"])) == []

    sync(application("theirs", namespace), of="theirs")
    unsure = plan(flags=["-n", namespace])
    assert (effects(unsure), "name yours with --sync" in unsure["notes"][0]) == ([], True)
    assert effects(plan(flags=["--sync", name])) == [("old", "delete")]


@pytest.fixture(params=["kubectl", "helm3"])
def apply_client_side(request, cluster, namespace, name, tmp_path):
    chart = tmp_path / "chart"
    (chart / "templates").mkdir(parents=True)
    (chart / "Chart.yaml").write_text("apiVersion: v2\nname: jobs\nversion: 1.0.0\n")
    command = (
        ["apply", "-f", chart / "templates"] if request.param == "kubectl" else ["upgrade", "--install", name, chart]
    )

    def apply(job):
        (chart / "templates/job.yaml").write_text(api.dump_yaml(job))
        run(tool(request.param), *command, "-n", namespace, "--kubeconfig", cluster.kubeconfig)

    return apply


def test_an_edit_by_hand_goes_as_the_real_tool_takes_it(plan, apply_client_side, jobs, namespace, name):
    conf = {"spark.kept": "1", "spark.dropped": "1"}
    apply_client_side(application(name, namespace, suspend=True, sparkConf=conf))
    before = jobs.edit(sparkConf={"spark.kept": "2", "spark.dropped": "2", "spark.added": "2"})["spec"]["sparkConf"]
    edited = application(name, namespace, suspend=True, sparkConf={"spark.kept": "1"})
    (change,) = (each for each in plan(edited)["changes"] if each["name"] == name)
    apply_client_side(edited)
    after = jobs.get()["spec"]["sparkConf"]
    assert "spark.dropped" not in after
    assert {each["field"]: each["after"] for each in change["differences"]} == {
        f'spec.sparkConf["{key}"]': after.get(key) for key in before if before[key] != after.get(key)
    }


def test_a_deadline_or_a_ttl_that_has_passed(cluster, client, kubelet, plan, jobs, namespace, name):
    def planned(**spec):
        (change,) = plan(application(name, namespace, **spec), path="all.yaml", flags=["--now", "2999-01-01"])[
            "changes"
        ]
        return change

    client.apply(application(name, namespace))
    driver = jobs.run_next()
    assert "so it is stopped at once" in planned(runningDeadlineSeconds=1)["notes"][0]
    kubelet.succeed(driver)
    jobs.state("COMPLETED")
    assert planned(timeToLiveSeconds=1)["effect"] == "delete"
    cluster.wait_until_gone(client.apply(application(name, namespace, timeToLiveSeconds=1)))


def test_a_schedule_has_its_runs_at_work_and_keeps_them(cluster, client, plan, sync, namespace, name):
    schedule = scheduled(name, namespace, "@every 1000h")
    cluster.wait_for(sync(schedule), lambda live: live["status"]["timing"])
    CommandLine(cluster.kubeconfig, namespace).out("run-now", name)
    status = cluster.wait_for(schedule, lambda live: live["status"]["lastRunName"])["status"]
    Jobs(cluster, namespace, status["lastRunName"]).run_next()
    (change,) = plan(scheduled(name, namespace, YEARLY))["changes"]
    assert (change["effect"], [each["name"] for each in change["running"]]) == ("reschedule", [status["lastRunName"]])
    assert change["nextRuns"]["before"][0] == status["nextRun"].replace("Z", "+00:00")


@pytest.mark.parametrize(
    ("syncer", "writer", "expected"),
    [
        ("argocd-controller", "kubectl-patch", []),
        ("kustomize-controller", "sparkwright", []),
        ("kustomize-controller", "kubectl-patch", ["resume"]),
    ],
)
def test_what_another_wrote_stays_unless_the_tool_removes_it(
    client, plan, sync, jobs, namespace, name, syncer, writer, expected
):
    job = application(name, namespace)
    sync(job, syncer)
    jobs.run_next()
    merge = "application/merge-patch+json"
    client.request(
        "PATCH", client.path_of(job), {"spec": {"suspend": True}}, query={"fieldManager": writer}, content_type=merge
    )
    jobs.state("SUSPENDING", "SUSPENDED")
    assert [effect for _, effect in effects(plan(job))] == expected


def test_a_changed_config_map_restarts_its_job(cluster, client, plan, sync, jobs, namespace, name):
    job = application(name, namespace, sparkConfigMap=name, restartOnConfigChange=True)
    config = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": job["metadata"], "data": {"a": "1"}}
    sync(config)
    sync(job)
    driver = jobs.run_next()
    assert effects(plan(job, config)) == []
    edited = config | {"data": {"a": "2"}}
    assert effects(plan(job, edited)) == [(name, "rerun")]
    sync(edited)
    assert jobs.terminating(driver)


def test_the_installed_values_are_no_change_and_others_are(
    cluster, plan, sync, values, namespace, other_namespace, name
):
    assert plan(values=values)["operators"] == []
    assert "replicas" in [
        each["field"] for each in plan(values=values | {"replicas": 3})["operators"][0]["differences"]
    ]
    sync(application(name, other_namespace, suspend=True))
    cluster.wait_for(sync(scheduled(name, namespace, YEARLY)), lambda live: live["status"]["timing"])
    result = plan(values=values | {"sparkJobNamespaces": [namespace], "defaultTimeZone": "Asia/Tokyo"})
    (operator,) = result["operators"]
    assert (operator["restarts"], operator["namespacesDropped"]) == (True, [other_namespace])
    assert f"SparkApplication {other_namespace}/{name}" in operator["unwatched"]
    assert any(line.startswith(f"the operator, in {other_namespace}:") for line in operator["rightsLost"])
    assert operator["rightsGained"] == []
    assert (name, "reschedule") in effects(result)


def test_the_console_goes_without_a_restart_of_the_operator(plan, values):
    (operator,) = plan(values=values | {"console": {}})["operators"]
    assert (operator["restarts"], operator["notes"]) == (False, ["The console is removed"])
    assert operator["differences"] == [{"field": "console.enabled", "before": True, "after": False}]


def test_a_viewer_of_one_namespace_gets_a_plan_and_is_told_its_limits(
    cluster, operator, plan, sync, jobs, namespace, name, tmp_path
):
    sync(application(name, namespace))
    jobs.run_next()
    viewer = User(cluster, tmp_path, user_role(operator, "viewer", namespace), namespace)
    result = plan(application(name, namespace, arguments=["1"]), cli=viewer.cli)
    assert effects(result) == [(name, "rerun")]
    assert "you may not list Deployments" in result["notes"][0]
