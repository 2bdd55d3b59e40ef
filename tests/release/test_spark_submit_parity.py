"""The real spark-submit, run now, creates what we create."""

import json

import pytest

from tests.support.cluster import local_cluster
from tests.support.parity.cases import cases_for
from tests.support.parity.comparison import assert_same, our_objects, recording_path
from tests.support.parity.oracle import namespace_with_accounts, real_objects
from tests.support.spark import SPARK_VERSIONS


@pytest.fixture(scope="module")
def control_plane():
    with local_cluster(crds=False) as plane:
        yield plane


@pytest.mark.parametrize("version", SPARK_VERSIONS)
def test_objects_equal_those_of_spark_submit(control_plane, version, tmp_path):
    real = real_objects(control_plane, version, tmp_path)
    recorded = json.loads(recording_path(version).read_text())
    namespace = namespace_with_accounts(control_plane)

    assert len(real) >= 25
    for case in cases_for(version):
        print(case.name)
        assert_same(our_objects(control_plane.client, case, version, namespace), real[case.name])
        assert_same(our_objects(control_plane.client, case, version, namespace), recorded[case.name])
