"""The command line's Kubernetes client."""

import pytest

from sparkwright.errors import InputError
from sparkwright.live.client import ApiError, Client, Unreachable
from tests.support.cluster import local_cluster


def config_map(name, namespace):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": namespace}}


def test_a_stale_object_does_not_delete_its_successor(client, namespace, name):
    first = client.create(config_map(name, namespace))
    client.delete(first)
    second = client.create(config_map(name, namespace))
    with pytest.raises(ApiError) as refusal:
        client.delete(first)
    assert refusal.value.status == 409
    assert client.list("ConfigMap", namespace, fields=f"metadata.name={name}") == [second]


def test_a_missing_kind_is_not_taken_for_a_missing_object(client, namespace):
    assert client.find("batch/v1/Job", "absent", namespace) is None
    with pytest.raises(ApiError, match=r"does not serve Widget in example\.com/v1"):
        client.find("example.com/v1/Widget", "absent", namespace)


@pytest.mark.parametrize("text", [None, "", "just text", "{", "current-context: absent"])
def test_an_unusable_kubeconfig_is_named_in_one_line(tmp_path, text):
    if text is not None:
        (tmp_path / "config").write_text(text)
    with pytest.raises(InputError, match=r"^cannot use the kubeconfig .*config: .+$"):
        Client.connect(tmp_path / "config")


@pytest.mark.slow
def test_it_reports_an_outage_and_carries_on_after_it():
    with local_cluster(crds=False) as own:
        stored = own.client.create(config_map("kept", "default"))
        own.plane.stop_api_server()
        with pytest.raises(Unreachable, match="cannot reach the cluster at"):
            own.refresh(stored)
        own.plane.start_api_server()
        assert own.refresh(stored) == stored
