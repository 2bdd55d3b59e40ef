"""The rendered objects under kubectl, and what the API server makes of them."""

import json

import pytest

from sparkwright.live.client import ApiError
from sparkwright.render.manifests import render_objects
from sparkwright.values.validation import validate_values
from sparkwright_sidecar.api.crd import build_crd
from sparkwright_sidecar.api.kinds import KINDS
from tests.support.objects import application
from tests.support.rendering import by_identity, pod_spec, render, run_tool
from tests.support.waiting import eventually


@pytest.mark.parametrize("mode", [[], ["--server-side"]], ids=["client-side", "server-side"])
def test_a_second_apply_changes_nothing(mode, bare, tmp_path):
    namespace = bare.new_namespace()
    values = f"sparkJobNamespaces={namespace},replicas=2,grafanaDashboard.enabled=true"
    values += ",console.enabled=true,console.ingress.enabled=true,console.ingress.host=console.example.com"
    render("--set", values, "--namespace", namespace, "-o", tmp_path)

    run_tool("kubectl", "apply", *mode, "-f", tmp_path, kubeconfig=bare.kubeconfig)

    assert run_tool("kubectl", "diff", *mode, "-f", tmp_path, kubeconfig=bare.kubeconfig).stdout == ""


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_a_crd_is_structural_small_and_stored_as_written(kind, client):
    crd = client.get("apiextensions.k8s.io/v1/CustomResourceDefinition", f"{kind.plural}.sparkoperator.k8s.io")

    assert "NonStructuralSchema" not in {condition["type"] for condition in crd["status"]["conditions"]}
    assert crd["spec"]["versions"] == build_crd(kind)["spec"]["versions"]
    assert len(json.dumps(build_crd(kind))) < 200_000


def test_the_server_adds_only_what_clients_need_to_a_job(cluster, client, name):
    written = application(name, cluster.new_namespace(), driver={"template": {"spec": {"newerField": 1}}})
    written["spec"].pop("mode", None)
    stored = cluster.refresh(client.create(written))

    assert stored["spec"] == written["spec"] | {"mode": "cluster"}
    assert stored["status"] == {"observedGeneration": -1, "applicationState": {}}


def test_the_operators_pod_is_admitted_where_security_is_restricted_and_limits_are_demanded(cluster, client):
    namespace = cluster.new_namespace(labels={"pod-security.kubernetes.io/enforce": "restricted"})
    hard = {"limits.cpu": "4", "limits.memory": "4Gi", "requests.cpu": "4", "requests.memory": "4Gi"}
    quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "all", "namespace": namespace}}
    cluster.wait_for(client.create({**quota, "spec": {"hard": hard}}), lambda live: live["status"].get("used"))

    def create_pod(values):
        objects = by_identity(render_objects(validate_values(values), "sparkwright", namespace))
        client.apply(objects["ServiceAccount", namespace, "sparkwright"])
        metadata = {"generateName": "operator-", "namespace": namespace}
        return client.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod_spec(objects)})

    assert eventually(lambda: create_pod({}))["metadata"]["uid"]
    with pytest.raises(ApiError, match="violates PodSecurity"):
        create_pod({"securityContext": None})
    with pytest.raises(ApiError, match="must specify limits"):
        create_pod({"resources": None})
