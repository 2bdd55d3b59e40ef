"""Jobs, schedules and Connect servers that log for a SparkHistoryServer. None of its pods ever runs here."""

import pytest

from sparkwright_sidecar.api import labels
from tests.cluster.schedule.schedules import Schedules
from tests.support.faults import After
from tests.support.history import history_server
from tests.support.jobs import Jobs
from tests.support.long_running import is_in, spark_connect
from tests.support.objects import condition_of
from tests.support.waiting import consistently, eventually

CONTROLLERS = {"controllers": ["application", "schedule", "connect", "history"]}
BY_DEFAULT = CONTROLLERS | {"jobDefaults": {"historyServer": "history"}}
OWN_SERVER = "https://own.example.com/history/{{$appId}}/"


@pytest.fixture(scope="module")
def operator_options(namespace):
    values = CONTROLLERS | {"sparkJobNamespaces": [namespace], "historyUrlFormat": OWN_SERVER}
    return {"values": values, "lease": False, "proxy": True}


@pytest.fixture
def serve(cluster, namespace, name):
    def create(namespace=namespace, name=name, **spec):
        server = cluster.client.create(history_server(name, namespace, **spec))
        return cluster.wait_for(server, lambda live: live["status"]["url"])

    return create


def claims(pod):
    volumes = pod["spec"]["volumes"]
    return [each["persistentVolumeClaim"]["claimName"] for each in volumes if "persistentVolumeClaim" in each]


def link(server, attempt):
    return f"{server['status']['url']}/history/{attempt['sparkApplicationId']}/"


def test_a_job_waits_for_its_server_to_exist_but_not_to_run(jobs, serve, name):
    jobs.create(historyServer=name)
    message = condition_of(jobs.waiting("HistoryServerMissing"), "Waiting")["message"]
    assert message.startswith(f"SparkHistoryServer {name} does not exist")

    server, driver = serve(), jobs.run_next()
    assert (claims(driver), jobs.get()["status"]["historyServer"]) == (["spark-events"], name)
    jobs.edit(historyServer="")
    jobs.observed()
    jobs.kubelet.succeed(driver)
    (attempt,) = jobs.state("COMPLETED")["status"]["attempts"]
    assert (attempt["historyServer"], attempt["historyUrl"]) == (name, link(server, attempt))
    assert len(jobs.releases()) == 1


@pytest.mark.parametrize(
    "edit", [{"logDirectory": "s3a://logs/events"}, {"claimName": "new", "sparkConf": {"spark.driver.memory": "1g"}}]
)
def test_a_refused_edit_of_the_server_moves_no_job(cluster, client, jobs, serve, name, edit):
    cluster.wait_for(client.patch(serve(), {"spec": edit}), is_in("Failed"))
    assert claims(jobs.running(historyServer=name)) == ["spark-events"]


def test_a_job_that_cannot_log_there_is_told(jobs, serve, name):
    serve()
    driver = {"volumeMounts": [{"name": "own", "mountPath": "/var/spark-event-logs"}]}
    assert claims(jobs.running(historyServer=name, volumes=[{"name": "own", "emptyDir": {}}], driver=driver)) == []
    assert "gets no event log" in jobs.event("SparkApplicationSpecWarning")["message"]


def test_a_job_with_no_server_has_the_link_of_the_users_own(jobs):
    jobs.completed()
    (attempt,) = jobs.get()["status"]["attempts"]
    assert attempt["historyUrl"] == f"https://own.example.com/history/{attempt['sparkApplicationId']}/"
    assert "historyServer" not in attempt


def test_no_line_of_a_log_is_kept_that_may_hold_the_stores_secret(jobs, serve, name):
    secret = {"spark.hadoop.fs.s3a.secret.key": {"name": "store", "key": "secret"}}
    serve(logDirectory="s3a://logs/events", sparkConfSecretRefs=secret)
    jobs.kubelet.fail(jobs.running(historyServer=name), message="ValueError: hunter2")
    assert "hunter2" not in str(jobs.state("FAILED")["status"])


def test_a_pruned_run_keeps_its_link(cluster, operator, serve, namespace, name):
    server, schedules = serve(), Schedules(cluster, namespace)
    schedule = schedules.seen(name, template={"historyServer": name}, successfulRunHistoryLimit=0)
    run = schedules.run_of(schedule, *schedules.miss(schedule, 1))
    cluster.kubelet.succeed(cluster.wait_for_driver(run))
    cluster.wait_until_gone(run)
    (entry,) = cluster.refresh(schedule)["status"]["recentRuns"]
    assert (entry["historyServer"], entry["historyUrl"]) == (name, link(server, entry))


def test_a_connect_server_waits_only_to_start(cluster, client, operator, serve, namespace, name):
    connect = client.create(spark_connect(f"{name}-c", namespace, historyServer=name))
    cluster.wait_for(connect, lambda live: condition_of(live, "Waiting").get("reason") == "HistoryServerMissing")
    assert client.find("Pod", f"{name}-c-server", namespace) is None

    server = serve()
    pod = eventually(lambda: client.find("Pod", f"{name}-c-server", namespace))
    assert claims(pod) == ["spark-events"]
    client.delete(server)
    cluster.kubelet.run(pod)
    cluster.wait_for(connect, lambda live: live["status"]["state"] == "Ready")


@pytest.mark.slow
def test_a_gated_driver_that_was_made_for_another_store_never_runs(client, operator, jobs, serve, name):
    server = serve()
    crash = operator.proxy.inject(After(operator.kill), verb="create", resource="pods")
    jobs.create(historyServer=name)
    crash.wait()
    client.delete(server)
    client.create(history_server(name, jobs.namespace, claimName="moved"))
    operator.start()
    assert claims(jobs.driver()) == ["moved"]
    assert len(jobs.releases()) == 1


@pytest.mark.slow
def test_a_new_default_restarts_nothing_and_serves_what_starts_next(cluster, client, serve, name):
    namespace = cluster.new_namespace()
    values = {"sparkJobNamespaces": [namespace]}
    done, live, named, new, opted_out = (Jobs(cluster, namespace, f"{name}-{number}") for number in range(5))
    with cluster.operator(values, lease=False):
        done.completed()
        live.running()
        client.create(spark_connect(name, namespace))
        connect_pod = eventually(lambda: client.find("Pod", f"{name}-server", namespace))
        named.create(historyServer="history")
        assert "`controllers` lists history" in str(named.waiting("HistoryServerMissing")["status"])

    with cluster.operator(values | BY_DEFAULT, lease=False):
        new.create()
        new.waiting("HistoryServerMissing")
        assert claims(opted_out.running(historyServer="")) == []
        serve(namespace, "history")
        assert claims(new.driver()) == claims(named.driver()) == ["spark-events"]
        consistently(lambda: client.get("Pod", f"{name}-server", namespace) == connect_pod)
        assert (len(done.releases()), len(live.releases())) == (1, 1)
        assert labels.HISTORY_SERVER not in live.driver()["metadata"]["annotations"]

        client.delete(connect_pod)
        cluster.wait_for(connect_pod, lambda live: claims(live) == ["spark-events"])
