"""Preflight and rollback against the API server's own admission. tests/e2e has them with a kubelet."""

import pytest

from tests.support.jobs import ALWAYS, OTHER_IMAGE, Jobs, uid_of
from tests.support.objects import condition_of, state_of
from tests.support.waiting import eventually

PREFLIGHT = {"updateStrategy": {"preflight": True}}
SECRET_VOLUME = {"secrets": [{"name": "token", "path": "/token", "secretType": "Generic"}]}


def stalled(jobs, reason):
    return condition_of(jobs.until(lambda app: condition_of(app, "Stalled").get("reason") == reason), "Stalled")


def requests_of_trial(jobs):
    return [pod["spec"]["containers"][0]["resources"]["requests"] for pod in jobs.trial()]


def assert_spared(jobs, driver):
    eventually(lambda: not jobs.trial_pods())
    assert "deletionTimestamp" not in jobs.cluster.refresh(driver)["metadata"]
    assert state_of(jobs.get()) == "RUNNING"
    assert len(jobs.releases()) == 1


def test_a_wrong_image_spares_the_driver_and_the_corrected_one_replaces_it(jobs, kubelet):
    old = jobs.running(**PREFLIGHT)
    jobs.edit(image="registry.example.com/spark:tpyo")
    kubelet.wait(jobs.trial()[0], "ErrImagePull", "manifest unknown")

    assert stalled(jobs, "PreflightFailed")["message"].endswith("cannot start: manifest unknown")
    assert "manifest unknown" in jobs.event("SparkApplicationPreflightFailed")["message"]
    assert_spared(jobs, old)

    marks = {"annotations": {"example.com/owner": "data", "scheduling.k8s.io/group-name": "gang"}}
    jobs.edit(image=OTHER_IMAGE, driver=marks, executor=marks)
    for pod in jobs.trial():
        assert marks["annotations"].keys() & pod["metadata"]["annotations"].keys() == {"example.com/owner"}
        assert [each["command"] for each in pod["spec"]["containers"]] == [["true"]]
        kubelet.succeed(pod)
    jobs.let_go(old)

    assert jobs.run_next(after=old)["spec"]["containers"][0]["image"] == OTHER_IMAGE
    assert not jobs.trial_pods()
    assert "preflight" not in jobs.get()["status"]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({"sparkConfigMap": "absent"}, "ConfigMap absent does not exist"),
        ({"executor": {"configMaps": [{"name": "absent", "path": "/c"}]}}, "ConfigMap absent does not exist"),
        ({"driver": {"serviceAccount": "absent"}}, 'refuse the driver: pods "'),
        ({"executor": {"priorityClassName": "absent"}}, "refuse the executor"),
        (
            {
                "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "absent"}}],
                "executor": {"volumeMounts": [{"name": "data", "mountPath": "/data"}]},
            },
            "PersistentVolumeClaim absent does not exist",
        ),
    ],
)
def test_what_the_api_server_can_tell_needs_no_trial_pod(jobs, edit, words):
    old = jobs.running(**PREFLIGHT)
    jobs.edit(**edit)

    assert words in stalled(jobs, "PreflightFailed")["message"]
    assert_spared(jobs, old)


def test_claims_that_a_submission_makes_need_not_exist_and_undoing_the_edit_ends_the_trial(jobs):
    old = jobs.running(**PREFLIGHT)
    options = {"options.claimName": "OnDemand", "options.storageClass": "fast", "options.sizeLimit": "1Gi"}
    conf = {
        f"spark.kubernetes.{role}.volumes.persistentVolumeClaim.data.{key}": value
        for role in ("driver", "executor")
        for key, value in (options | {"mount.path": "/data"}).items()
    }
    jobs.edit(sparkConf=conf)
    jobs.trial()
    assert condition_of(jobs.observed(), "Reconciling")["reason"] == "PreflightRunning"

    jobs.edit(sparkConf=dict.fromkeys(conf))

    assert condition_of(jobs.observed(), "Ready")["status"] == "True"
    assert_spared(jobs, old)


@pytest.mark.slow
def test_the_kubelets_event_tells_of_a_missing_secret(jobs, kubelet):
    old = jobs.running(**PREFLIGHT)
    jobs.edit(driver=SECRET_VOLUME)
    pod = kubelet.wait(jobs.trial()[0], "ContainerCreating")
    assert [volume["secret"]["secretName"] for volume in pod["spec"]["volumes"] if "secret" in volume] == ["token"]
    about = {"kind": "Pod", "namespace": jobs.namespace, "name": pod["metadata"]["name"], "uid": uid_of(pod)}
    jobs.client.create(
        {
            "apiVersion": "v1",
            "kind": "Event",
            "metadata": {"name": jobs.name, "namespace": jobs.namespace},
            "involvedObject": about,
            "type": "Warning",
            "reason": "FailedMount",
            "message": 'MountVolume.SetUp failed for volume "token-volume" : secret "token" not found',
        }
    )

    assert 'secret "token" not found' in stalled(jobs, "PreflightFailed")["message"]
    assert_spared(jobs, old)


def test_a_quota_that_the_old_driver_fills_binds_only_as_a_whole(cluster, start_operator, name):
    (namespace,) = start_operator().job_namespaces
    jobs = Jobs(cluster, namespace, name)
    metadata = {"name": "team", "namespace": namespace}
    hard = {"hard": {"requests.memory": "2Gi", "limits.memory": "2Gi", "requests.cpu": "1"}}
    quota = cluster.client.create({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": hard})
    cluster.wait_for(quota, lambda live: live["status"].get("used"))
    old = jobs.running(driver={"memory": "1g", "memoryOverhead": "1g"}, **PREFLIGHT)

    jobs.edit(driver={"memory": "4g"})
    assert "exceeded quota" in stalled(jobs, "PreflightFailed")["message"]
    assert_spared(jobs, old)

    jobs.edit(driver={"memory": "900m"})
    assert requests_of_trial(jobs) == [{"cpu": "0", "memory": "0"}] * 2


def test_a_trial_takes_the_defaults_of_a_limit_range_that_has_a_minimum(cluster, start_operator, name):
    (namespace,) = start_operator().job_namespaces
    jobs = Jobs(cluster, namespace, name)
    spec = {"limits": [{"type": "Container", "min": {"memory": "64Mi"}, "default": {"memory": "64Mi"}}]}
    metadata = {"name": "team", "namespace": namespace}
    cluster.client.create({"apiVersion": "v1", "kind": "LimitRange", "metadata": metadata, "spec": spec})
    jobs.running(**PREFLIGHT)

    jobs.edit(image=OTHER_IMAGE)

    assert requests_of_trial(jobs) == [{"memory": "64Mi"}] * 2


def test_a_new_version_that_crashes_is_rolled_back_until_the_edit_is_undone(jobs, kubelet):
    old = jobs.running(restartPolicy=ALWAYS, updateStrategy={"rollbackWithinSeconds": 600})
    image = old["spec"]["containers"][0]["image"]
    jobs.edit(image=OTHER_IMAGE)
    jobs.let_go(old)

    back = jobs.run_next(after=kubelet.fail(jobs.run_next(after=old)))

    assert back["spec"]["containers"][0]["image"] == image
    assert jobs.get()["spec"]["image"] == OTHER_IMAGE
    assert "since generation 2 failed with Error" in stalled(jobs, "RolledBack")["message"]
    assert condition_of(jobs.get(), "Degraded")["status"] == "True"
    assert jobs.event("SparkApplicationRolledBack")

    jobs.edit(image=image)

    app = jobs.observed()
    assert [each["type"] for each in app["status"]["conditions"]] == ["Ready"]
    assert app["status"]["driverInfo"]["podUID"] == uid_of(back)
    assert len(jobs.releases()) == 3
