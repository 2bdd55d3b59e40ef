"""A fault at each write, in turn, of a creation and an edit. Every object ends where a faultless one does."""

import json
from collections import Counter

import pytest

from tests.support.faults import LoseReply, Reject
from tests.support.long_running import children_of, group, is_in, spark_cluster, spark_connect, uids
from tests.support.objects import unique_name

CASES = {
    "cluster": (
        lambda name, namespace: spark_cluster(name, namespace, workerGroups=[group("a", 0), group("b", 0)]),
        {"workerGroups": [group("b", 1)], "sparkConf": {"spark.worker.cleanup.interval": "60"}},
    ),
    "connect": (spark_connect, {"image": "example.com/spark:2"}),
}
FAULTS = {"refused": Reject(500), "reply lost": LoseReply()}


def takes_effect(request):
    return request.resource != "events" and "dryRun" not in request.query


def end_state(client, obj):
    children = children_of(client, obj, ["ConfigMap", "Service", "StatefulSet", "Deployment", "Pod"])
    shape = {}
    for key, child in children.items():
        if child["metadata"]["ownerReferences"][0]["uid"] in uids([obj]):
            spec = child.get("spec", {})
            containers = spec.get("template", child).get("spec", {}).get("containers", ())
            shape[key] = [
                child.get("data"),
                spec.get("replicas"),
                [(each["image"], each["args"]) for each in containers],
            ]
    return json.dumps(shape, sort_keys=True).replace(obj["metadata"]["name"], "NAME")


@pytest.mark.parametrize(("manifest", "edit"), CASES.values(), ids=CASES)
@pytest.mark.slow
def test_a_fault_at_any_write_converges(cluster, client, operator, create, namespace, manifest, edit):
    def live_through(names):
        objects = [create(manifest(name, namespace)) for name in names]
        for obj in objects:
            cluster.wait_for(obj, is_in("Ready"))
            client.patch(obj, {"spec": edit})
        return [end_state(client, cluster.wait_for(obj, is_in("Ready"))) for obj in objects]

    faultless = unique_name("plain")
    [expected] = live_through([faultless])
    writes = operator.proxy.writes(about=faultless, where=takes_effect)
    # How many status writes there are depends on timing, so each kind of write is counted on its own.
    counts = Counter((each.verb, each.resource) for each in writes)
    rules = {}
    for (verb, resource), count in counts.items():
        for nth in range(1, (2 if resource.startswith("spark") else count) + 1):
            for fault in FAULTS.values():
                name = unique_name("fault")
                match = {"about": name, "verb": verb, "resource": resource, "where": takes_effect}
                rules[name] = operator.proxy.inject(fault, nth=nth, **match)

    assert live_through(rules) == [expected] * len(rules)
    assert [rule for rule in rules.values() if not rule.hits] == []
