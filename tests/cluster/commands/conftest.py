"""One operator serves all of these tests."""

import pytest

from sparkwright.sandbox.control_plane import write_kubeconfig
from tests.support.command_line import CommandLine
from tests.support.log_node import log_node
from tests.support.objects import unique_name


@pytest.fixture(scope="package")
def namespace(cluster):
    return cluster.new_namespace()


@pytest.fixture(scope="package")
def quota_namespace(cluster):
    return cluster.new_namespace("quota")


@pytest.fixture(scope="package")
def operator(cluster, namespace, quota_namespace):
    with cluster.operator(
        {"sparkJobNamespaces": [namespace, quota_namespace], "userRoles": {"create": True}}
    ) as running:
        yield running


@pytest.fixture(scope="package")
def node(cluster):
    with log_node(cluster) as serving:
        yield serving


@pytest.fixture
def cli(cluster, operator, namespace):
    with CommandLine(cluster.kubeconfig, namespace) as command_line:
        yield command_line


@pytest.fixture
def cli_with_permissions(cluster, client, namespace, tmp_path):
    """The command line of a user who has only these permissions, by resource, and only in the namespace."""

    def make(**verbs_by_resource):
        metadata = {"name": unique_name("user"), "namespace": namespace}
        rbac = {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": metadata}
        rules = [{"apiGroups": ["*"], "resources": [key], "verbs": verbs} for key, verbs in verbs_by_resource.items()]
        account = client.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})
        client.create(rbac | {"kind": "Role", "rules": rules})
        role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": metadata["name"]}
        client.create(
            rbac | {"kind": "RoleBinding", "roleRef": role, "subjects": [{"kind": "ServiceAccount", **metadata}]}
        )
        token = client.request("POST", client.path_of(account, "token"), {"spec": {}})["status"]["token"]
        file = tmp_path / metadata["name"]
        write_kubeconfig(
            file, server=client.server, authority=cluster.files.certificate, token=token, namespace=namespace
        )
        return CommandLine(file)

    return make
