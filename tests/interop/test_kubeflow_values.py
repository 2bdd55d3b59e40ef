"""`sparkwright import`, on the values of Kubeflow's real chart."""

import json

import pytest
import yaml

from tests.interop import kubeflow
from tests.support.gitops import printed, sparkwright
from tests.support.rendering import helm_template, objects_in, render

NAMINGS = {
    "the defaults": ("spark-operator", {}),
    "another release": ("data", {}),
    "a long release": ("a" * 53, {}),
    "nameOverride": ("data", {"nameOverride": "batch"}),
    "fullnameOverride": ("data", {"fullnameOverride": "batch"}),
    "a named account": ("data", {"spark": {"serviceAccount": {"name": "jobs"}}}),
    "an account of the user's": ("data", {"spark": {"serviceAccount": {"create": False, "name": "jobs"}}}),
    "the default account": ("data", {"spark": {"serviceAccount": {"create": False}}}),
}


def test_every_key_of_the_chart_is_known():
    result = sparkwright("import", kubeflow.chart() / "values.yaml")
    assert "not carried" in result.stderr
    assert "is not a key" not in result.stderr
    assert objects_in(render("-f", "-", stdin=result.stdout).stdout)


@pytest.mark.parametrize(("release", "values"), NAMINGS.values(), ids=NAMINGS)
def test_the_job_account_and_its_rights_keep_their_names(release, values, tmp_path):
    file = tmp_path / "values.yaml"
    file.write_text(json.dumps({"controller": {"replicas": 1}, **values}))
    theirs = helm_template("helm4", kubeflow.chart(), "-f", file, name=release)
    (imported,) = printed("import", file, "--release", release)
    ours = objects_in(render("-f", "-", stdin=yaml.safe_dump(imported)).stdout)

    for_jobs = {key for key, obj in theirs.items() if "app.kubernetes.io/component" not in obj["metadata"]["labels"]}
    assert for_jobs
    assert {key: ours[key].get("roleRef") for key in for_jobs} == {key: theirs[key].get("roleRef") for key in for_jobs}
