"""The stand-in for a kubelet, and the record of releases."""

import pytest

from sparkwright.live.client import ApiError
from tests.support.objects import IMAGE, condition_of

UNGATE = {"spec": {"schedulingGates": None}}


@pytest.fixture
def create_driver(client, namespace, name):
    labels = {"spark-role": "driver", "sparkoperator.k8s.io/app-name": name, "sparkoperator.k8s.io/submission-id": "s1"}
    pod = {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": f"{name}-driver", "namespace": namespace, "labels": labels},
        "spec": {
            "restartPolicy": "Never",
            "schedulingGates": [{"name": "sparkoperator.k8s.io/submission"}],
            "initContainers": [{"name": "setup", "image": IMAGE}],
            "containers": [{"name": "mesh", "image": IMAGE}, {"name": "spark-kubernetes-driver", "image": IMAGE}],
        },
    }
    return lambda: client.create(pod)


def test_a_second_release_is_caught_after_both_pods_are_gone(client, releases, create_driver, namespace, name):
    client.delete(create_driver())
    assert releases.of(namespace, name) == []
    for _ in range(2):
        client.delete(client.patch(create_driver(), UNGATE))
    with pytest.raises(AssertionError, match="released twice"):
        releases.assert_at_most_once(namespace, name)


def test_a_gated_pod_cannot_run(kubelet, create_driver):
    with pytest.raises(ApiError, match="schedulingGates"):
        kubelet.run(create_driver())


@pytest.mark.parametrize(
    ("report", "phase", "reason"),
    [
        ("succeed", "Succeeded", "Completed"),
        ("fail", "Failed", "Error"),
        ("oom_kill", "Failed", "OOMKilled"),
        ("evict", "Failed", "ContainerStatusUnknown"),
        ("finish_main_container", "Running", "Completed"),
        ("wait", "Pending", "ImagePullBackOff"),
        ("crash_loop", "Running", "CrashLoopBackOff"),
        ("fail_init", "Failed", "PodInitializing"),
    ],
)
def test_the_server_accepts_each_status(client, kubelet, create_driver, report, phase, reason):
    pod = getattr(kubelet, report)(client.patch(create_driver(), UNGATE))
    (state,) = pod["status"]["containerStatuses"][1]["state"].values()
    assert (pod["status"]["phase"], state["reason"], condition_of(pod, "Ready")["status"]) == (phase, reason, "False")


def test_a_running_driver_goes_when_its_kubelet_says_and_takes_its_executors(cluster, client, kubelet, create_driver):
    driver = kubelet.run(client.patch(create_driver(), UNGATE))
    executor = kubelet.unschedulable(kubelet.add_executor(driver))
    client.delete(driver)
    assert cluster.refresh(driver)["metadata"]["deletionTimestamp"]
    with kubelet.automatic(driver["metadata"]["namespace"], start=lambda _: None):
        cluster.wait_until_gone(driver)
    cluster.wait_until_gone(executor)
