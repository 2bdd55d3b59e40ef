"""On a control plane of its own, since the tests' other clients could not read it."""

import json

from sparkwright.live.client import _JSON
from tests.support.cluster import local_cluster
from tests.support.command_line import CommandLine
from tests.support.objects import application


def test_the_commands_list_a_namespace_with_a_job_that_is_nested_too_deep_to_parse():
    with local_cluster() as cluster:
        client, namespace = cluster.client, cluster.new_namespace()
        plain = client.create(application("plain", namespace))
        deep = application("deep", namespace, driver={"template": {"b": "NESTED"}})
        body = json.dumps(deep).replace('"NESTED"', "[" * 1100 + "]" * 1100).encode()
        client._send("POST", client.path_of(plain).removesuffix("/plain"), None, 60, _JSON, body=body)
        with CommandLine(cluster.kubeconfig, namespace) as cli:
            for listing in (cli.out("status"), cli.out("status", "-o", "json")):
                assert "plain" in listing
                assert "deep" in listing
            assert cli.causes("deep")
