"""Helm and many teams upgrade CRDs apart from the operator."""

import pytest

from tests.support.jobs import Jobs
from tests.support.kueue import sync
from tests.support.long_running import spark_cluster, spark_connect
from tests.support.objects import application, condition_of
from tests.support.schedules import scheduled
from tests.support.waiting import consistently, eventually

STATUS = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties"


def test_a_crd_that_drops_a_status_field_draws_no_stream_of_writes(private_cluster):
    cluster = private_cluster()
    crd = cluster.client.get("CustomResourceDefinition", "sparkapplications.sparkoperator.k8s.io")
    field = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/run/properties/fieldHashes"
    cluster.client.patch(crd, [{"op": "remove", "path": field}], patch_type="json")
    with cluster.operator(proxy=True) as operator:
        job = Jobs(cluster, *operator.job_namespaces, "pi")
        sync(job, suspend=True)
        assert "upgrade it" in job.event("SparkApplicationBlocked")["message"]
        consistently(lambda: len(operator.proxy.writes(subresource="status")) <= 3, seconds=0.5)


@pytest.mark.slow
def test_every_kind_rests_says_so_and_goes_on_after_the_upgrade(private_cluster):
    cluster = private_cluster()
    client, namespace = cluster.client, cluster.new_namespace()
    lacking = [
        (application("job", namespace), "run", {"number": 1}),
        (scheduled("schedule", namespace, "0 0 1 1 *"), "timing", {"schedule": ""}),
        (spark_cluster("cluster", namespace), "children", {"a": {}}),
        (spark_connect("connect", namespace), "children", {"a": {}}),
    ]
    objects, upgrades = [], []
    for manifest, field, value in lacking:
        # Before the edit: the server delays a create under a young CRD, and drops it if the CRD changes meanwhile.
        objects.append(obj := client.create(manifest))
        crd = client.get("CustomResourceDefinition", f"{manifest['kind'].lower()}s.sparkoperator.k8s.io")
        upgrades.append((crd, [{"op": "replace", "path": "/spec/versions", "value": crd["spec"]["versions"]}]))
        client.patch(crd, [{"op": "remove", "path": f"{STATUS}/{field}"}], patch_type="json")
        trial = {"status": {field: value}}
        eventually(lambda o=obj, t=trial, f=field: f not in client.patch(o, t, subresource="status")["status"])

    with cluster.operator({"sparkJobNamespaces": [namespace]}, proxy=True) as operator:
        for obj, (_, field, _) in zip(objects, lacking, strict=True):
            told = cluster.wait_for(obj, lambda live: condition_of(live, "Waiting")["reason"] == "CrdOutdated")
            assert f"status.{field}; upgrade it" in condition_of(told, "Waiting")["message"]
            client.patch(obj, {"metadata": {"annotations": {"wake": "up"}}})

        def stored():
            return operator.proxy.writes(subresource="status", status=200, where=lambda each: not each.query)

        consistently(lambda: len(stored()) == 2 * len(objects))
        job = Jobs(cluster, namespace, "job")
        assert job.releases() == []
        for crd, patch in upgrades:
            client.patch(crd, patch, patch_type="json")
        for obj in objects:
            cluster.wait_for(obj, lambda live: condition_of(live, "Waiting").get("reason") != "CrdOutdated")
        job.run_next()
        assert len(job.releases()) == 1
