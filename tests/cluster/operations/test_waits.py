"""A job that waits holds nothing that others need, blocks no one behind it, and keeps its place in the order."""

import pytest

from tests.support.faults import After, Before
from tests.support.jobs import Jobs
from tests.support.objects import is_released, state_of
from tests.support.waiting import consistently, eventually
from tests.support.webhooks import ALLOW, DENY, webhook


@pytest.fixture(scope="module")
def namespaces(cluster):
    return {name: cluster.new_namespace(name) for name in ("objects", "services", "order", "both", "head", "ended")}


@pytest.fixture(scope="module")
def operator_options(namespaces):
    limits = {"both": 2, "head": 1, "ended": 1}
    limited = {namespaces[name]: {"maxRunningApplications": limit} for name, limit in limits.items()}
    values = {"controllers": ["application"], "sparkJobNamespaces": [*namespaces.values()]}
    return {"proxy": True, "lease": False, "values": values | {"namespaceSettings": limited}}


def set_quota(cluster, namespace, hard):
    metadata = {"name": "quota", "namespace": namespace}
    quota = cluster.client.apply(
        {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": {"hard": hard}}
    )
    return cluster.wait_for(quota, lambda live: live["status"]["hard"] == hard and live["status"]["used"])


def test_a_job_that_gets_only_some_of_its_objects_gives_them_back(cluster, client, operator, namespaces):
    namespace = namespaces["objects"]
    others = len(client.list("ConfigMap", namespace))
    quota = set_quota(cluster, namespace, {"configmaps": str(others + 1), "pods": "9"})
    older, newer = Jobs(cluster, namespace, "a"), Jobs(cluster, namespace, "b")
    older.create()
    older.waiting("QuotaExceeded")
    cluster.wait_for(quota, lambda live: live["status"]["used"] == {"configmaps": str(others), "pods": "0"})

    set_quota(cluster, namespace, {"configmaps": str(others + 2), "pods": "9"})
    newer.create()
    assert older.state("SUBMITTED")["status"]["submissionAttempts"] == 1
    newer.waiting("QuotaExceeded")
    eventually(lambda: not newer.children("Pod"))
    assert len(older.releases()) == 1


def test_the_last_service_goes_to_the_driver_and_not_to_its_ui(cluster, operator, namespaces):
    set_quota(cluster, namespaces["services"], {"services": "1"})
    job = Jobs(cluster, namespaces["services"], "job")
    ui_is_first = Before(lambda: eventually(lambda: job.find("Service", "ui-svc")))
    operator.proxy.inject(ui_is_first, namespace=job.namespace, where=lambda each: each.name.endswith("driver-svc"))
    job.running()
    assert [service["spec"]["clusterIP"] for service in cluster.client.list("Service", job.namespace)] == ["None"]


def test_freed_quota_goes_by_priority_then_age_for_few_refusals(cluster, operator, namespaces):
    namespace = namespaces["order"]
    set_quota(cluster, namespace, {"requests.cpu": "2"})
    driver = Jobs(cluster, namespace, "holder").running(driver={"cores": 2})
    wanted = {"huge": (9, 3), **{f"job-{number:02}": (0, 2) for number in range(20)}, "urgent": (5, 2)}
    jobs = {name: Jobs(cluster, namespace, name) for name in wanted}
    for name, (priority, cores) in wanted.items():
        jobs[name].create(priority=priority, driver={"cores": cores})
    for job in jobs.values():
        job.waiting("QuotaExceeded")
    before = len(operator.proxy.writes(namespace=namespace, status=403))

    order = ["urgent", "job-00", "job-01"]
    for name in order:
        cluster.kubelet.succeed(driver)
        driver = jobs[name].run_next()
    assert [release.app for release in cluster.releases.of(namespace)] == ["holder", *order]
    # Each round is refused once or twice. To try them all, just once, would be more than this.
    assert len(operator.proxy.writes(namespace=namespace, status=403)) - before < len(jobs) - len(order)

    operator.kill()
    cluster.kubelet.succeed(driver)
    cluster.wait_for(set_quota(cluster, namespace, {"requests.cpu": "2"}), is_unused)
    Jobs(cluster, namespace, "newcomer").create(driver={"cores": 2})
    before = len(operator.proxy.writes(namespace=namespace, status=403))
    operator.start()
    Jobs(cluster, namespace, "newcomer").waiting("QuotaExceeded")
    jobs["job-02"].driver()
    assert len(operator.proxy.writes(namespace=namespace, status=403)) - before < 10


def test_a_small_job_takes_the_last_place_past_one_that_waits_and_one_that_is_gone(cluster, operator, namespaces):
    namespace = namespaces["both"]
    set_quota(cluster, namespace, {"requests.cpu": "3"})
    running, gone, large, small = (Jobs(cluster, namespace, name) for name in "abcd")
    running.running()

    def delete_and_have_it_seen():
        cluster.client.delete(gone.get())
        eventually(lambda: operator.metric("sparkwright_applications", job_namespace=namespace) == 1)

    deletion = operator.proxy.inject(After(delete_and_have_it_seen), namespace=namespace, name="b-driver")
    gone.create(driver={"cores": 3})
    deletion.wait()
    large.create(driver={"cores": 3})
    large.waiting("QuotaExceeded")
    before = len(operator.proxy.writes(namespace=namespace, status=403))
    small.running()
    # A place that the deleted job had kept would stall every round, and the large job would never be tried.
    assert 1 <= len(operator.proxy.writes(namespace=namespace, status=403)) - before <= 5


def is_unused(quota):
    return quota["status"]["used"]["requests.cpu"] == "0"


def refusing_the_status_of(cluster, namespace, names):
    return webhook(
        cluster, namespace, ["sparkapplications/status"], lambda request: DENY if request["name"] in names else ALLOW
    )


def test_a_job_whose_status_is_refused_steps_out_of_the_queue_and_back_in(cluster, client, operator, namespaces):
    namespace, refused = namespaces["head"], set()
    first, head, behind = (Jobs(cluster, namespace, name) for name in ("a", "b", "c"))
    with refusing_the_status_of(cluster, namespace, refused):
        driver = first.running()
        for job in (head, behind):
            job.create()
            job.waiting("Queued")
        refused.add(head.name)
        cluster.kubelet.succeed(driver)
        driver = behind.run_next()
        assert "policy says no" in head.event("SparkApplicationBlocked")["message"]
        assert all(map(is_released, client.list("Pod", namespace)))

        cluster.kubelet.succeed(driver)
        behind.state("COMPLETED")
        made = {"verb": "create", "namespace": namespace, "name": "b-driver"}
        consistently(lambda: len(operator.proxy.writes(**made)) == 1, seconds=1)
        refused.clear()
        head.annotate(wake="now")
        head.driver()
    assert len(head.releases()) == 1


def test_a_job_whose_end_cannot_be_recorded_frees_its_place(cluster, operator, namespaces):
    namespace, refused = namespaces["ended"], set()
    first, second = Jobs(cluster, namespace, "a"), Jobs(cluster, namespace, "b")
    with refusing_the_status_of(cluster, namespace, refused):
        driver = first.running()
        second.create()
        second.waiting("Queued")
        refused.add(first.name)
        cluster.kubelet.succeed(driver)
        second.driver()
        assert state_of(first.get()) == "RUNNING"
    first.state("COMPLETED")
