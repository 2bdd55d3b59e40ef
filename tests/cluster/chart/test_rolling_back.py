"""The manual's way back to a revision that had a namespace which has since been dropped."""

import shutil
import subprocess

import pytest

from sparkwright.sandbox.install import ensure_namespace
from sparkwright.sandbox.toolchain import tool
from tests.cluster.chart.release import Release
from tests.support.cluster import local_cluster
from tests.support.gitops import shell_blocks, shell_environment
from tests.support.rendering import CHECKOUT, pod_spec
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

CHART = CHECKOUT / "charts/sparkwright"
DROPPED, ADDED = "default", "added"
OWN_VALUES = {"sparkJobNamespaces": [DROPPED], "podAnnotations": {"note": "a\\nb $HOME %s"}}


@pytest.fixture
def own_cluster():
    """The recipe names its release and namespace, and what a release keeps would be in the next test's way."""
    with local_cluster(crds=False) as cluster:
        for namespace in ("spark-operator", ADDED):
            ensure_namespace(cluster.client, namespace)
        yield cluster


@pytest.fixture
def older_chart(tmp_path):
    older = shutil.copytree(CHART, tmp_path / "older")
    retired = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: retired, namespace: spark-operator}\n"
    (older / "templates/retired.yaml").write_text(retired)
    return older


def follow_the_manual(release):
    (recipe,) = shell_blocks(CHECKOUT / "docs/install.md", "After a namespace was dropped")
    # With so short a history, an upgrade would prune the revision that is wanted.
    variables = {"KUBECONFIG": str(release.cluster.kubeconfig), "HELM_MAX_HISTORY": "2"}
    env = shell_environment(tool(release.helm).parent) | variables
    return subprocess.run(["sh", "-c", recipe], cwd=CHECKOUT, env=env, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("helm", "values", "has_failed"),
    [
        pytest.param("helm3", {}, False, id="helm3, no values"),
        pytest.param("helm3", {}, True, id="helm3, no values, after a failed rollback"),
        pytest.param("helm3", OWN_VALUES, True, id="helm3, values, after a failed rollback"),
        pytest.param("helm4", {}, False, id="helm4, no values"),
    ],
)
def test_the_recipe_restores_the_revision_and_keeps_the_drivers_account(
    helm, values, has_failed, own_cluster, older_chart
):
    release = Release(helm, own_cluster, CHART, "sparkwright", "spark-operator")
    release.upgrade(values, chart=older_chart)
    first = release.live()
    release.upgrade({"sparkJobNamespaces": [ADDED], "nodeSelector": {"pool": "new"}})
    if has_failed:
        assert "no ServiceAccount" in release.run("rollback", release.name, "1", check=False).stderr

    result = follow_the_manual(release)

    assert result.returncode == 0, result.stderr
    now, account = release.live(), ("ServiceAccount", DROPPED, "spark-operator-spark")
    assert (now.keys(), pod_spec(now)) == (first.keys(), pod_spec(first))
    assert now[account]["metadata"]["uid"] == first[account]["metadata"]["uid"]
    assert release.values() == values
    operator = "spark-operator:sparkwright"
    eventually(
        lambda: [each for each in (DROPPED, ADDED) if release.may("create", "pods", each, operator)] == [DROPPED]
    )
    for namespace in (DROPPED, ADDED):
        assert release.may("create", "pods", namespace, f"{namespace}:spark-operator-spark")


def test_the_recipe_does_not_take_a_missing_revision_for_one_with_no_values(own_cluster):
    release = Release("helm3", own_cluster, CHART, "sparkwright", "spark-operator")
    release.upgrade({"sparkJobNamespaces": [ADDED]})

    assert follow_the_manual(release).returncode != 0
    assert release.values() == {"sparkJobNamespaces": [ADDED]}
