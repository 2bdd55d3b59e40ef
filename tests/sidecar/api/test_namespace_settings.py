"""How a namespace's settings merge over the operator's."""

import pytest

from sparkwright_sidecar.api.problems import parse
from sparkwright_sidecar.api.settings import JobDefaults, NamespaceJobDefaults, Settings

IMAGE = "spark.kubernetes.container.image"
OPERATORS = {
    "image": "shared",
    "sparkConf": {"a": "1", "b": "1"},
    "tolerations": [{"key": "shared"}],
    "timeToLiveSeconds": 60,
}
MERGES = {
    "nothing given changes nothing": ({}, {}),
    "a scalar replaces": ({"image": "own"}, {"image": "own"}),
    "an empty scalar turns the default off": ({"timeToLiveSeconds": 0}, {"timeToLiveSeconds": 0}),
    "a mapping merges": ({"sparkConf": {"b": "2", "c": "2"}}, {"sparkConf": {"a": "1", "b": "2", "c": "2"}}),
    "a list replaces": ({"tolerations": []}, {"tolerations": []}),
    "its property beats the operator's field": (
        {"sparkConf": {IMAGE: "own"}},
        {"image": "", "sparkConf": {"a": "1", "b": "1", IMAGE: "own"}},
    ),
}


def test_a_namespaces_field_beats_the_operators_properties_for_the_same_thing():
    conf = {f"{IMAGE}.pullSecrets": "shared", "spark.kubernetes.driver.container.image": "shared", "a": "1"}
    merged = NamespaceJobDefaults(image="own", image_pull_secrets=[]).over(JobDefaults(spark_conf=conf))
    assert (merged.image, merged.spark_conf) == ("own", {"a": "1"})


def settings_with(own):
    document = {"jobDefaults": OPERATORS, "maxRunningApplicationsPerNamespace": 5, "namespaceSettings": {"ml": own}}
    return parse(Settings, document)


@pytest.mark.parametrize(("own", "changed"), MERGES.values(), ids=MERGES)
def test_job_defaults_merge(own, changed):
    settings = settings_with({"jobDefaults": own})

    assert settings.for_namespace("ml").job_defaults == parse(JobDefaults, OPERATORS | changed)
    assert settings.for_namespace("other").job_defaults == parse(JobDefaults, OPERATORS)


@pytest.mark.parametrize(("own", "limit"), [(None, 5), (0, 0), (20, 20)])
def test_a_limit_replaces_the_operators(own, limit):
    settings = settings_with({"maxRunningApplications": own})

    assert settings.for_namespace("ml").max_running_applications_per_namespace == limit
    assert settings.for_namespace("other").max_running_applications_per_namespace == 5


def test_the_merge_is_made_once():
    settings = settings_with({"maxRunningApplications": 1})

    assert settings.for_namespace("ml") is settings.for_namespace("ml").for_namespace("ml")


def test_a_namespace_can_set_every_default():
    assert list(NamespaceJobDefaults.model_fields) == list(JobDefaults.model_fields)
