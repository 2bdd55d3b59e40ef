"""Fixtures that several files share. One that needs another `cluster` defines its own."""

import pytest

from tests.interop.audit import audited_cluster
from tests.interop.kueue import running_kueue
from tests.interop.takeover import takeover
from tests.support.jobs import Jobs


@pytest.fixture(scope="module")
def cluster():
    with audited_cluster() as started:
        yield started


@pytest.fixture(scope="module")
def kueue(cluster):
    with running_kueue(cluster) as started:
        yield started


@pytest.fixture(scope="module")
def kueue_operator(cluster):
    with cluster.operator({"kueue": {"enabled": True}}) as started:
        yield started


@pytest.fixture
def job(cluster, kueue, kueue_operator, name):
    """Not yet created. A Kueue queue of its name has room for one job."""
    (namespace,) = kueue_operator.job_namespaces
    kueue.add_queue(name, namespace)
    return Jobs(cluster, namespace, name)


@pytest.fixture
def old():
    """A control plane that is ready for Kubeflow's chart."""
    with takeover() as started:
        yield started
