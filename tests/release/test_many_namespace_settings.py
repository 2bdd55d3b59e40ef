"""A release for all namespaces, with nearly as many settings as it may have."""

import json

from sparkwright.values.arguments import LARGEST_NAMESPACE_SETTINGS, size_of
from sparkwright.values.validation import validate_values
from sparkwright_sidecar.options import read_options
from tests.support.cluster import local_cluster
from tests.support.commands import CHECKOUT
from tests.support.jobs import Jobs
from tests.support.rendering import helm_template, objects_in, reconciler, render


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


def test_a_thousand_namespaces_fit_in_the_arguments(tmp_path):
    own = {"jobDefaults": {"sparkConf": {f"spark.team.key{number}": "a" * 40 for number in range(6)}}}
    values = {"sparkJobNamespaces": [], "namespaceSettings": {f"team-{number}": own for number in range(1000)}}
    (file := tmp_path / "values.json").write_text(json.dumps(values | {"crds": {"install": False}}))

    result = render("-f", file)

    objects = objects_in(result.stdout)
    arguments = reconciler(objects)["args"]
    assert max(map(len, arguments)) < 128 * 1024 < sum(map(len, arguments))
    assert read_options(arguments).settings.to_json() == validate_values(values).settings().to_json()
    assert "apply with --server-side" in result.stderr
    assert helm_template("helm4", CHECKOUT / "charts/sparkwright", "-f", file) == objects
