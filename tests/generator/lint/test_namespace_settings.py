"""`lint` and `preview` judge a manifest by its namespace's settings."""

import pytest

from tests.support.long_running import spark_cluster, spark_connect
from tests.support.objects import application, merged
from tests.support.schedules import scheduled

NOTE = "name its namespace with -n"
OWN = {"jobDefaults": {"image": "for-ml", "alsoFor": ["SparkCluster", "SparkConnect"]}}
VALUES = {"sparkJobNamespaces": ["etl", "ml"], "namespaceSettings": {"ml": OWN}}
WITHOUT_IMAGE = {
    "application": application("a", "ml", image=None),
    "schedule": merged(scheduled("a", "ml", "@daily"), {"spec": {"template": {"image": None}}}),
    "cluster": spark_cluster("a", "ml"),
    "connect": spark_connect("a", "ml"),
}


def placed(obj, namespace):
    return merged(obj, {"metadata": {"namespace": namespace}})


@pytest.mark.parametrize("obj", WITHOUT_IMAGE.values(), ids=WITHOUT_IMAGE)
def test_preview_shows_the_namespaces_image(here, obj):
    here.write("values.yaml", VALUES)

    def preview(namespace, *flags):
        here.write("a.yaml", placed(obj, namespace))
        return here.run("preview", "a.yaml", "-f", "values.yaml", *flags)

    assert "image: for-ml" in preview("ml").stdout
    assert "image: for-ml" in preview(None, "-n", "ml").stdout
    assert "for-ml" not in preview("etl", "-n", "ml").stdout
    assert NOTE in preview(None).stderr


def test_lint_asks_for_an_image_only_where_there_is_no_default(here):
    here.write("values.yaml", VALUES)
    for namespace in ("etl", "ml", None):
        here.write(f"{namespace}/a.yaml", placed(WITHOUT_IMAGE["application"], namespace))

    assert here.found(".") == [("None/a.yaml", "error", "spec"), ("etl/a.yaml", "error", "spec")]
    assert NOTE in here.report(".")["notes"][0]
    assert here.found(".", "-n", "ml") == [("etl/a.yaml", "error", "spec")]
    assert here.report(".", "-n", "ml")["notes"] == []


def test_each_environments_namespaces_keep_their_settings(here):
    for name in ("dev", "prod"):
        here.write(f"values/{name}.yaml", {"sparkJobNamespaces": [name], "namespaceSettings": {name: OWN}})
        here.write(f"{name}/a.yaml", placed(WITHOUT_IMAGE["application"], name))

    assert here.found(".") == []
