import re

import pytest

from sparkwright.documents.writing import dump_yaml
from sparkwright_sidecar.kube.kubeconfig import CredentialsError, load_configuration

KUBECONFIG = {
    "current-context": "dev",
    "clusters": [{"name": "dev", "cluster": {"server": "https://cluster.example.com"}}],
    "contexts": [{"name": "dev", "context": {"cluster": "dev", "user": "ann", "namespace": "jobs"}}],
    "users": [{"name": "ann", "user": {"token": "t"}}],
}


def user(fields):
    return {"users": [{"name": "ann", "user": fields}]}


def plugin(command, *args):
    return user({"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": command, "args": list(args)}})


@pytest.fixture
def load(tmp_path):
    def write_and_load(changes, context=None):
        (tmp_path / "config").write_text(dump_yaml(KUBECONFIG | changes))
        return load_configuration(tmp_path / "config", context)

    return write_and_load


def test_a_plugin_gives_the_token(load):
    reply = '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "new"}}'
    configuration, namespace = load(plugin("echo", reply))
    assert (list(configuration.api_key.values()), namespace) == (["Bearer new"], "jobs")


def test_a_chosen_context_needs_no_current_one(load):
    assert load({"current-context": ""}, "dev")[1] == "jobs"


REFUSED = {
    "unknown context": ({}, "prod", 'it has no context "prod", only dev'),
    "no context": ({"contexts": None}, "prod", "it has no context"),
    "no current context": ({"current-context": ""}, None, "it has no current context; choose one with --context: dev"),
    "impersonation": (user({"token": "t", "as": "bob"}), None, "is not supported; choose another --context"),
    "failing plug-in": (plugin("sh", "-c", "echo sign in >&2; exit 1"), None, "process returned 1. sign in"),
    "missing plug-in": (plugin("no-such-plugin"), None, "No such file or directory: 'no-such-plugin'"),
}


@pytest.mark.parametrize(("changes", "context", "ending"), REFUSED.values(), ids=REFUSED)
def test_a_kubeconfig_that_cannot_be_used_gets_one_line(load, changes, context, ending):
    with pytest.raises(CredentialsError, match=f"^cannot use the kubeconfig .*{re.escape(ending)}$"):
        load(changes, context)
