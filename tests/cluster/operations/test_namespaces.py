"""An operator watches the namespaces that it is given: no fewer, and no more."""

import pytest

from tests.support.faults import After
from tests.support.jobs import Jobs
from tests.support.long_running import children_of, spark_cluster
from tests.support.objects import state_of, unique_name
from tests.support.waiting import consistently, eventually

APPLICATIONS = {"controllers": ["application"]}


def is_watched(operator, namespace):
    return operator.metric("sparkwright_namespace_watched", job_namespace=namespace) == 1


def is_untouched(job):
    return job.get()["status"]["observedGeneration"] == -1 and not job.children("Pod")


def test_two_releases_over_four_namespaces_run_only_their_own_jobs_on_roles_alone(cluster, start_operator):
    *namespaces, nobodys = (cluster.new_namespace() for _ in range(5))
    teams = [namespaces[:2], namespaces[2:]]
    operators = [start_operator({"sparkJobNamespaces": team}, proxy=True) for team in teams]
    outsider = Jobs(cluster, nobodys, "job")
    outsider.create()
    for namespace in namespaces:
        Jobs(cluster, namespace, "job").completed()
    for operator, team in zip(operators, teams, strict=True):
        assert not [obj for obj in operator.objects if obj["kind"].startswith("ClusterRole")]
        assert {request.namespace for request in operator.proxy.seen()} == {*team, operator.namespace}
        assert operator.proxy.seen(status=403) == []
        assert operator.metric("spark_application_submit_count") == 2
    assert is_untouched(outsider)


def test_releases_that_overlap_by_mistake_run_nothing_twice(cluster, start_operator):
    namespace = cluster.new_namespace()
    start_operator(APPLICATIONS | {"sparkJobNamespaces": [namespace]})
    start_operator(APPLICATIONS | {"sparkJobNamespaces": [namespace], "jobDefaults": {"sparkConf": {"spark.a": "b"}}})
    jobs = [Jobs(cluster, namespace, f"job-{number}") for number in range(10)]
    for job in jobs:
        job.create()
    for job in jobs:
        cluster.kubelet.succeed(job.driver())
    for job in jobs:
        assert job.state("COMPLETED")["status"]["submissionAttempts"] == 1
    assert len(cluster.releases.assert_at_most_once(namespace)) == len(jobs)


@pytest.mark.slow
def test_a_missing_forbidden_or_terminating_namespace_blocks_no_other_and_is_picked_up(cluster, start_operator, client):
    good, forbidden, doomed = (cluster.new_namespace() for _ in range(3))
    missing = unique_name("missing")
    operator = start_operator(
        APPLICATIONS | {"sparkJobNamespaces": [good, forbidden, doomed]},
        start=False,
        args=[f"--namespaces={good},{forbidden},{doomed},{missing}", "--watch-timeout=2"],
    )
    rights = [obj for obj in operator.objects if obj["metadata"].get("namespace") == forbidden]
    for binding in client.list("RoleBinding", forbidden):
        client.delete(binding)
    operator.start()
    client.delete(client.get("Namespace", doomed))
    Jobs(cluster, good, "job").running()
    for namespace in (forbidden, missing, doomed):
        eventually(
            lambda namespace=namespace: f"cannot watch sparkapplications in namespace {namespace}" in operator.logs()
        )
        eventually(lambda namespace=namespace: not is_watched(operator, namespace))
    assert operator.is_ready()
    assert operator.is_healthy()
    assert is_watched(operator, good)

    client.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": missing}})
    for namespace in (forbidden, missing):
        for obj in rights:
            client.apply(obj | {"metadata": {"name": obj["metadata"]["name"], "namespace": namespace}})
    for namespace in (forbidden, missing):
        Jobs(cluster, namespace, "job").running()
        assert is_watched(operator, namespace)


def test_a_selector_picks_namespaces_up_and_drops_them_live(cluster, start_operator, client, name):
    listed, later = cluster.new_namespace(), cluster.new_namespace()
    values = {"sparkJobNamespaces": [listed], "sparkJobNamespaceSelector": f"team={name}"}
    operator = start_operator(APPLICATIONS | values | {"spark": {"rbac": {"namespaces": [later]}}})

    def label(namespace, team):
        client.patch(client.get("Namespace", namespace), {"metadata": {"labels": {"team": team}}})

    job = Jobs(cluster, later, "job")
    job.create()
    Jobs(cluster, listed, "job").running()
    assert is_untouched(job)
    for namespace in (later, listed):
        label(namespace, name)
    driver = job.run_next()

    for namespace in (listed, later):
        label(namespace, None)
    eventually(lambda: not is_watched(operator, later))
    assert is_watched(operator, listed)
    cluster.kubelet.succeed(driver)
    consistently(lambda: state_of(job.get()) == "RUNNING", seconds=0.5)
    label(later, name)
    job.state("COMPLETED")
    assert len(job.releases()) == 1


def test_one_teams_flood_starves_neither_another_team_nor_a_running_job(cluster, start_operator):
    flooded, calm = cluster.new_namespace(), cluster.new_namespace()
    slow = {"workers": 2, "kubeApi": {"qps": 15, "burst": 5}}
    start_operator(APPLICATIONS | slow | {"sparkJobNamespaces": [flooded, calm]})
    running = Jobs(cluster, flooded, "running")
    driver = running.running()
    flood = 80
    for number in range(flood):
        Jobs(cluster, flooded, f"flood-{number}").create()
    first = Jobs(cluster, calm, "first")
    first.create()
    cluster.kubelet.succeed(driver)
    first.driver()
    running.state("COMPLETED")
    assert len(cluster.releases.of(flooded)) < flood * 3 / 4


def watches_of(operator):
    return {
        (each.resource, each.namespace, each.query.get("labelSelector")) for each in operator.proxy.seen(verb="watch")
    }


def test_a_selector_opens_no_watch_for_a_namespace_and_misses_nothing_of_a_new_one(
    cluster, start_operator, client, name
):
    chosen = {"team": name}
    first, late, outside = cluster.new_namespace(labels=chosen), cluster.new_namespace(), cluster.new_namespace()
    values = {"sparkJobNamespaceSelector": f"team={name}", "spark": {"rbac": {"namespaces": [first, late]}}}
    operator = start_operator(APPLICATIONS | values, proxy=True)
    Jobs(cluster, outside, "job").create()
    Jobs(cluster, first, "job").running()
    watches = watches_of(operator)
    assert not operator.proxy.seen(verb="list", namespace=first)

    # The watch is behind the new namespace's list, and then ahead of it.
    gone, during = Jobs(cluster, late, "gone"), Jobs(cluster, late, "during")
    with operator.proxy.hold_watches(resource="sparkapplications"):
        client.delete(gone.create())
        client.patch(client.get("Namespace", late), {"metadata": {"labels": chosen}})
        eventually(lambda: is_watched(operator, late))
    Jobs(cluster, late, "after").running()
    assert not operator.proxy.seen(about=gone.name)

    def create_and_have_it_delivered():
        during.create()
        Jobs(cluster, first, "witness").running()

    client.patch(client.get("Namespace", late), {"metadata": {"labels": {"team": None}}})
    eventually(lambda: not is_watched(operator, late))
    operator.proxy.inject(After(create_and_have_it_delivered), verb="list", resource="sparkapplications")
    client.patch(client.get("Namespace", late), {"metadata": {"labels": chosen}})
    during.state("SUBMITTED")

    many = [cluster.new_namespace(labels=chosen) for _ in range(15)]
    eventually(lambda: all(is_watched(operator, namespace) for namespace in many))
    assert watches_of(operator) == watches
    assert operator.metric("sparkwright_applications", job_namespace=outside) == 0
    assert is_untouched(Jobs(cluster, outside, "job"))


def test_a_selector_still_works_where_the_rights_are_bound_by_namespace(cluster, start_operator, client, name):
    namespace = cluster.new_namespace(labels={"team": name})
    values = {"sparkJobNamespaceSelector": f"team={name}", "spark": {"rbac": {"namespaces": [namespace]}}}
    operator = start_operator(APPLICATIONS | values, start=False)
    (wide,) = (obj for obj in operator.objects if obj["kind"] == "ClusterRoleBinding")
    client.delete(wide)
    client.create(wide | {"kind": "RoleBinding", "metadata": {"name": name, "namespace": namespace}})
    rule = {"apiGroups": [""], "resources": ["namespaces"], "verbs": ["list", "watch"]}
    client.create(
        {"apiVersion": wide["apiVersion"], "kind": "ClusterRole", "metadata": {"name": name}, "rules": [rule]}
    )
    client.create(wide | {"metadata": {"name": name}, "roleRef": wide["roleRef"] | {"name": name}})
    operator.start()
    Jobs(cluster, namespace, "job").completed()
    assert is_watched(operator, namespace)
    assert "each namespace gets a watch of its own" in operator.logs()


def test_rights_that_arrive_after_the_start_bring_a_selector_back_to_its_few_watches(
    cluster, start_operator, client, name
):
    listed, selected = cluster.new_namespace(), cluster.new_namespace(labels={"team": name})
    values = {"sparkJobNamespaces": [listed], "sparkJobNamespaceSelector": f"team={name}"}
    operator = start_operator(APPLICATIONS | values, proxy=True, start=False)
    (wide,) = (obj for obj in operator.objects if obj["kind"] == "ClusterRoleBinding")
    client.delete(wide)
    operator.start()
    client.create(wide | {"metadata": {"name": name}})
    eventually(lambda: is_watched(operator, selected))
    Jobs(cluster, listed, "job").running()
    eventually(lambda: operator.proxy.open_watches() == operator.proxy.open_watches(namespace="") == 4)


def test_a_listed_namespace_has_the_watches_for_a_cluster_only_while_it_holds_one(
    cluster, start_operator, client, name
):
    namespace = cluster.new_namespace()
    operator = start_operator(
        {"sparkJobNamespaces": [namespace], "configChanges": {"configMaps": True, "secrets": True}}, proxy=True
    )
    Jobs(cluster, namespace, "job").running()
    assert len(watches_of(operator)) == 8

    parent = client.create(spark_cluster(name, namespace))
    eventually(lambda: children_of(client, parent))
    eventually(lambda: operator.proxy.open_watches() == 16)
    client.delete(parent)
    eventually(lambda: operator.proxy.open_watches() == 8)
