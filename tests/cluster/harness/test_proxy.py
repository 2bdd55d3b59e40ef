"""The fault tests prove something only if the faults really happen."""

import queue
import threading

import pytest
import yaml

from sparkwright.live.client import ApiError, Client, Unreachable
from tests.support.faults import After, Before, LoseReply, Reject
from tests.support.waiting import consistently, eventually


@pytest.fixture
def proxy(cluster):
    with cluster.proxy() as running:
        yield running


@pytest.fixture
def proxied(cluster, proxy, tmp_path):
    config = yaml.safe_load(cluster.kubeconfig.read_text())
    config["clusters"][0]["cluster"]["server"] = proxy.url
    (tmp_path / "config").write_text(yaml.safe_dump(config))
    return Client.connect(tmp_path / "config")


@pytest.fixture
def config_map(namespace, name):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": namespace}}


@pytest.fixture
def watched(proxy, proxied, namespace):
    """The names that a watch through the proxy reports, then the error that ends it."""
    seen = queue.Queue()
    _, version = proxied.snapshot("ConfigMap", namespace)

    def follow():
        try:
            for _, obj in proxied.watch("ConfigMap", namespace, since=version):
                seen.put(obj["metadata"].get("name"))
        except (ApiError, Unreachable) as error:
            seen.put(error)

    threading.Thread(target=follow, daemon=True).start()
    eventually(lambda: proxy.open_watches(resource="configmaps"))
    return seen


def test_only_the_nth_write_about_the_object_is_rejected(proxy, proxied, client, config_map, namespace, name):
    rule = proxy.inject(Reject(409), nth=2, about=name)
    proxied.create(config_map | {"metadata": {"name": f"other-{name}", "namespace": namespace}})
    proxied.create(config_map)
    proxied.get("ConfigMap", name, namespace)
    with pytest.raises(ApiError, match="injected fault"):
        proxied.patch(config_map, {"data": {"lost": "1"}})
    assert proxied.patch(config_map, {"data": {"kept": "1"}})["data"] == {"kept": "1"}
    assert rule.wait().verb == "patch"
    assert [(w.verb, w.status) for w in proxy.writes(about=name)] == [("create", 201), ("patch", 409), ("patch", 200)]


@pytest.mark.parametrize(("fault", "stored"), [(LoseReply(), True), (Before(lambda: None, forward=False), False)])
def test_a_dropped_connection(proxy, proxied, client, config_map, namespace, name, fault, stored):
    proxy.inject(fault)
    with pytest.raises(Unreachable):
        proxied.create(config_map)
    assert bool(client.find("ConfigMap", name, namespace)) == stored


@pytest.mark.parametrize(("fault", "stored"), [(Before, False), (After, True)])
def test_an_action_runs_on_its_side_of_the_write(proxy, proxied, client, config_map, namespace, name, fault, stored):
    found = []
    proxy.inject(fault(lambda: found.append(bool(client.find("ConfigMap", name, namespace)))))
    proxied.create(config_map)
    assert found == [stored]


def test_held_events_arrive_afterwards(proxy, watched, client, config_map, name):
    with proxy.hold_watches(resource="configmaps"):
        client.create(config_map)
        consistently(watched.empty, seconds=0.3)
    assert watched.get(timeout=60) == name


def test_a_stalled_watch_stays_open_and_silent_until_cut(proxy, watched, client, config_map):
    assert proxy.stall_watches() == 1
    client.create(config_map)
    consistently(watched.empty, seconds=0.3)
    assert proxy.cut_watches() == 1
    assert isinstance(watched.get(timeout=60), Unreachable)


def test_an_expired_watch_ends_with_410(proxy, watched):
    assert proxy.expire_watches() == 1
    assert watched.get(timeout=60).status == 410
