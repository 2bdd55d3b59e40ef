"""A release for all namespaces, with nearly as many settings as it may have."""

from sparkwright.values.arguments import LARGEST_NAMESPACE_SETTINGS, size_of
from tests.support.cluster import local_cluster
from tests.support.jobs import Jobs


def test_a_thousand_namespaces_have_settings_of_their_own():
    conf = {f"spark.team.key{number}": "a" * 48 for number in range(6)}
    with local_cluster() as cluster:
        names = [*(f"absent-{number}" for number in range(999)), namespace := cluster.new_namespace()]
        own = {name: {"jobDefaults": {"image": f"example.com/{name}", "sparkConf": conf}} for name in names}
        assert size_of(own) > 0.9 * LARGEST_NAMESPACE_SETTINGS
        values = {"sparkJobNamespaces": [], "spark": {"rbac": {"namespaces": [namespace]}}, "namespaceSettings": own}

        with cluster.operator(values):
            driver = Jobs(cluster, namespace, "job").running(image=None)

    assert driver["spec"]["containers"][0]["image"] == f"example.com/{namespace}"
