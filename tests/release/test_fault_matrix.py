"""The whole fault matrix of tests/cluster/application/test_faults.py."""

import pytest

from tests.cluster.application.fault_run import CIRCUMSTANCES, EVERY_WRITE, FAULTS, run_faults
from tests.support.cluster import local_cluster


@pytest.fixture(scope="module")
def plane():
    with local_cluster() as cluster:
        yield cluster


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("circumstance", CIRCUMSTANCES)
def test_each_fault_at_every_write(plane, circumstance, fault):
    run_faults(plane, circumstance, [(path, nth, fault) for path, nth in EVERY_WRITE])
