"""Statuses that the API server accepts. tests/sidecar/controllers tries hundreds more, without a server."""

from tests.support.jobs import Jobs, uid_of
from tests.support.long_running import is_in, spark_connect
from tests.support.objects import state_of
from tests.support.schedules import scheduled

EDITS = [
    *({"applicationState": {"state": state}} for state in ("FAILED", "FAILING", "INVALIDATING", "Running")),
    {"applicationState": None},
    {"driverInfo": None},
    {"run": None},
    {"applicationState": {"state": "COMPLETED"}, "terminationTime": "9999-12-31T23:59:59Z"},
    {"applicationState": {"state": "COMPLETED"}, "terminationTime": "2026-01-01t00:00:00z"},
]
SCHEDULE_STATUSES = [
    {"lastRun": "0001-01-01T00:00:00Z"},
    {"lastRun": "9999-12-31T23:59:59Z"},
    {"activeRunNames": ["../x", ""]},
]


def test_a_running_job_goes_on(cluster, client, operator, namespace, name):
    jobs = [Jobs(cluster, namespace, f"{name}-{number}") for number in range(len(EDITS))]
    for job in jobs:
        job.create(timeToLiveSeconds=1)
    drivers = [job.run_next() for job in jobs]
    for job, edit in zip(jobs, EDITS, strict=True):
        client.patch(job.get(), {"status": edit}, subresource="status")
    for job, driver in zip(jobs, drivers, strict=True):
        app = job.until(lambda app: state_of(app) == "RUNNING" and app["status"]["run"] and app["status"]["driverInfo"])
        assert app["status"]["driverInfo"]["podUID"] == uid_of(driver)
        assert "deletionTimestamp" not in cluster.refresh(driver)["metadata"]
        assert len(job.releases()) == 1
    assert "spec.suspend" in jobs[0].event("SparkApplicationStatusRepaired")["message"]
    assert "Traceback" not in operator.logs()


def test_a_schedule_settles(cluster, client, operator, namespace, name):
    for number, status in enumerate(SCHEDULE_STATUSES):
        obj = client.create(scheduled(f"{name}-{number}", namespace, "0 0 1 1 *", timeZone="America/New_York"))
        cluster.wait_for(obj, lambda live: live["status"]["nextRun"])
        client.patch(obj, {"status": status | {"timing": None, "nextRun": None}}, subresource="status")
        assert "activeRunNames" not in cluster.wait_for(obj, lambda live: live["status"]["nextRun"])["status"]
    assert "Traceback" not in operator.logs()


def test_a_connect_server_is_not_replaced_for_a_hash(cluster, client, kubelet, operator, namespace, name):
    obj, key = client.create(spark_connect(name, namespace)), f"Pod/{name}-server"
    hashes = cluster.wait_for(obj, lambda live: live["status"]["children"][key])["status"]["children"]
    server = kubelet.run(client.get("Pod", f"{name}-server", namespace))
    cluster.wait_for(obj, is_in("Ready"))
    client.patch(obj, {"status": {"children": {key: {"stored": "other"}}}}, subresource="status")
    cluster.wait_for(obj, lambda live: live["status"]["children"] == hashes)
    assert "deletionTimestamp" not in cluster.refresh(server)["metadata"]
    assert uid_of(cluster.refresh(server)) == uid_of(server)
