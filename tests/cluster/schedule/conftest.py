import pytest

from tests.cluster.schedule.schedules import Schedules


@pytest.fixture(scope="module")
def operator_options():
    return {"proxy": True, "lease": False, "values": {"controllers": ["application", "schedule"]}}


@pytest.fixture
def schedules(cluster, namespace, releases, operator):
    made = Schedules(cluster, namespace)
    yield made
    made.delete_all()


@pytest.fixture
def drivers_succeed(kubelet, namespace):
    with kubelet.automatic(namespace, kubelet.succeed):
        yield


@pytest.fixture(scope="class")
def rival(cluster, namespace):
    values = {
        "sparkJobNamespaces": [namespace],
        "controllers": ["schedule"],
        "spark": {"serviceAccount": {"create": False}, "rbac": {"create": False}},
    }
    with cluster.operator(values, lease=False, proxy=True) as running:
        yield running
