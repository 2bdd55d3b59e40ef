"""What the last release made, met without its records, so that every child is written again."""

from sparkwright.sandbox.install import ensure_namespace
from tests.support.long_running import children_of, is_in, released, uids
from tests.support.waiting import eventually


def test_an_upgrade_restarts_no_master_worker_or_server(cluster, client, kubelet, start_operator):
    # The namespace is part of the stored hashes.
    ensure_namespace(client, "upgrade")
    operator = start_operator({"sparkJobNamespaces": ["upgrade"]}, lease=False, start=False)
    old = [released(kind) for kind in ("SparkCluster", "SparkConnect")]
    with kubelet.automatic("upgrade"):
        made = [client.create(obj) for each in old for obj in each["made"]]
        parents = [client.create(each["manifest"]) for each in old]
        before = eventually(lambda: len(pods := client.list("Pod", "upgrade")) == 3 and pods)
        operator.start()
        for parent in parents:
            cluster.wait_for(parent, is_in("Ready"))

        assert uids(client.list("Pod", "upgrade")) == uids(before)
        assert [cluster.refresh(obj)["metadata"]["generation"] for obj in made if obj["kind"] != "Pod"] == [1, 1]
        assert all(obj["metadata"]["ownerReferences"] for obj in children_of(client, parents[0]).values())
    client.delete(client.get("Namespace", "upgrade"))
