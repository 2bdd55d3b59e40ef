"""Our pod, Service, ConfigMaps and claims equal the recorded ones of spark-submit. tests/release runs it live."""

import functools
import json

import pytest

from tests.support.parity.cases import cases_for
from tests.support.parity.comparison import assert_same, our_objects, recording_path
from tests.support.parity.oracle import namespace_with_accounts
from tests.support.spark import SPARK_VERSIONS

PAIRS = {f"{version}-{case.name}": (version, case) for version in SPARK_VERSIONS for case in cases_for(version)}


@functools.cache
def recorded(version):
    return json.loads(recording_path(version).read_text())


@pytest.fixture(scope="module")
def namespace(cluster):
    return namespace_with_accounts(cluster)


@pytest.mark.parametrize(("version", "case"), PAIRS.values(), ids=PAIRS)
def test_objects_equal_those_of_spark_submit(client, namespace, version, case):
    assert_same(our_objects(client, case, version, namespace), recorded(version)[case.name])


def test_the_comparison_notices_another_job(client, namespace):
    version = SPARK_VERSIONS[0]
    case = next(case for case in cases_for(version) if case.name == "small-heap")
    with pytest.raises(AssertionError):
        assert_same(our_objects(client, case, version, namespace), recorded(version)["minimal-jar"])
