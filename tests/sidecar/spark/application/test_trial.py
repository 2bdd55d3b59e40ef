import json

import pytest

from sparkwright_sidecar.spark.application.trial import build_trial
from tests.support.objects import merged
from tests.support.submissions import EVERYTHING_ON, EXAMPLES, K8S, Built, every_field, job, load

JOBS = {path.name: load(path) for path in EXAMPLES} | {"every field": every_field()}


def trial_of(obj):
    built = Built(merged(obj, {"metadata": {"uid": "uid-1"}}), EVERYTHING_ON, files={"log4j2.properties": ""})
    return built, build_trial(built.plan, built.submission)


@pytest.mark.parametrize("obj", JOBS.values(), ids=JOBS)
def test_a_stand_in_has_every_image_runs_none_of_the_job_and_needs_nothing_that_a_submission_makes(obj):
    built, trial = trial_of(obj)
    made = [each["metadata"]["name"] for each in (*built.submission.pod_objects, *built.submission.app_objects)]
    for role, pod in trial.stand_ins.items():
        real, containers = trial.real_pods[role]["spec"], pod["spec"]["containers"]
        images = [each["image"] for each in (*real["containers"], *real.get("initContainers", ()))]
        assert [each["image"] for each in containers] == images
        assert all(each["command"] == ["true"] and not {"args", "lifecycle"} & each.keys() for each in containers)
        assert not [name for name in made if f'"{name}"' in json.dumps(pod["spec"])]
        assert not [volume for volume in pod["spec"]["volumes"] if "persistentVolumeClaim" in volume]


def test_what_the_driver_would_add_to_an_executor_is_tried_too():
    conf = {
        f"{K8S}container.image": "registry.example.com/both:2",
        f"{K8S}executor.container.image": "registry.example.com/executor:2",
        f"{K8S}executor.secrets.files": "/files",
        f"{K8S}executor.secretKeyRef.TOKEN": "tokens:api",
        f"{K8S}executor.node.selector.pool": "spot",
        f"{K8S}authenticate.executor.serviceAccountName": "worker",
        f"{K8S}container.image.pullSecrets": "registry",
    }
    spec = trial_of(job(image=None, sparkConf=conf))[1].stand_ins["executor"]["spec"]
    (container,) = spec["containers"]
    assert container["image"] == "registry.example.com/executor:2"
    assert [each["valueFrom"] for each in container["env"]] == [{"secretKeyRef": {"name": "tokens", "key": "api"}}]
    assert [volume["secret"]["secretName"] for volume in spec["volumes"]] == ["files"]
    assert (spec["nodeSelector"], spec["serviceAccountName"]) == ({"pool": "spot"}, "worker")
    assert spec["imagePullSecrets"] == [{"name": "registry"}]
