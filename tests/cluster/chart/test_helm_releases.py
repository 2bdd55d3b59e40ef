"""A release's life under Helm 3 and Helm 4, on a real API server."""

import shutil

import pytest

from sparkwright.documents.writing import dump_yaml
from sparkwright.live.client import ApiError
from sparkwright_sidecar.api.crd import build_crd
from sparkwright_sidecar.api.kinds import APPLICATION, DEFAULT_KINDS
from tests.cluster.chart.release import Release
from tests.support.objects import application
from tests.support.rendering import HELMS, pod_spec, reconciler
from tests.support.waiting import eventually

CRD = "apiextensions.k8s.io/v1/CustomResourceDefinition"
APPLICATIONS = "sparkapplications.sparkoperator.k8s.io"


def declared_state(objects):
    """Without what controllers write, which moves the resourceVersion too."""
    return {
        key: (obj["metadata"]["uid"], obj["metadata"].get("generation") or obj["metadata"]["resourceVersion"])
        for key, obj in objects.items()
    }


def create_job(cluster, name, namespace, **spec):
    def create():
        try:
            return cluster.client.create(application(name, namespace, **spec))
        except ApiError as error:
            # Discovery lists a new kind a moment after its CRD says Established.
            if error.status != 404:
                raise
            return None

    return eventually(create, "the server to serve SparkApplication")


@pytest.mark.parametrize("helm", HELMS)
@pytest.mark.slow
def test_install_upgrade_rollback_and_uninstall(helm, bare, chart):
    release = Release(helm, bare, chart)
    first, second, third = (bare.new_namespace() for _ in range(3))
    values = {"sparkJobNamespaces": [first, second], "replicas": 2}

    assert f"namespace {second}" in release.upgrade(values).stdout
    job = create_job(bare, "job", second)
    installed = release.live()
    account = installed["ServiceAccount", second, "spark-operator-spark"]

    def the_job_and_its_drivers_rights_are_intact():
        assert bare.refresh(job)["metadata"] == job["metadata"]
        assert bare.refresh(account)["metadata"]["uid"] == account["metadata"]["uid"]
        assert release.may("create", "pods", second, account=f"{second}:spark-operator-spark")

    release.upgrade(values)
    assert declared_state(release.live()) == declared_state(installed)

    release.upgrade(
        {
            "sparkJobNamespaces": [first, third],
            # As the manual advises for Helm 3. test_rolling_back.py does without.
            "spark": {"rbac": {"namespaces": [second] if helm == "helm3" else []}},
            "probes": {"liveness": {"initialDelaySeconds": 0, "failureThreshold": 7}},
        }
    )
    container = reconciler(release.live())
    assert f"--namespaces={first},{third}" in container["args"]
    assert (
        container["livenessProbe"].get("initialDelaySeconds", 0),
        container["livenessProbe"]["failureThreshold"],
    ) == (0, 7)
    eventually(lambda: release.may("create", "pods", third) and not release.may("create", "pods", second))
    the_job_and_its_drivers_rights_are_intact()

    release.run("rollback", release.name, "1")
    assert pod_spec(release.live()) == pod_spec(installed)
    eventually(lambda: release.may("create", "pods", second) and not release.may("create", "pods", third))
    the_job_and_its_drivers_rights_are_intact()

    release.run("uninstall", release.name)
    assert bare.client.list("Deployment", release.namespace) == []
    assert len(bare.client.list(CRD)) == len(DEFAULT_KINDS)
    the_job_and_its_drivers_rights_are_intact()

    release.upgrade(values)
    the_job_and_its_drivers_rights_are_intact()


@pytest.mark.parametrize("helm", HELMS)
def test_an_upgrade_updates_the_crds_and_a_rollback_hides_the_newer_fields(helm, bare, chart, tmp_path):
    older = shutil.copytree(chart, tmp_path / "older")
    spec = build_crd(APPLICATION)["spec"]
    del spec["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["rerunToken"]
    (older / "files/crds/sparkapplications.yaml").write_text(dump_yaml({"spec": spec}))
    release, namespace = Release(helm, bare, chart), bare.new_namespace()
    values = {"sparkJobNamespaces": [namespace], "controllers": ["application"]}

    release.upgrade(values, chart=older)
    job = create_job(bare, "job", namespace, rerunToken="1")
    assert "rerunToken" not in job["spec"]

    release.upgrade(values)
    eventually(lambda: bare.client.patch(job, {"spec": {"rerunToken": "1"}})["spec"].get("rerunToken") == "1")

    release.run("rollback", release.name, "1")
    eventually(lambda: bare.refresh(job)["spec"] == job["spec"])

    release.upgrade(values | {"crds": {"install": False}})
    assert bare.refresh(job)["metadata"]["uid"] == job["metadata"]["uid"]


@pytest.mark.parametrize("helm", HELMS)
def test_releases_stand_side_by_side_and_only_one_may_own_the_crds(helm, bare, chart):
    first = Release(helm, bare, chart, "one")
    releases = [first, Release(helm, bare, chart, "two", first.namespace), Release(helm, bare, chart, "one")]
    namespaces = [bare.new_namespace() for _ in releases]

    first.upgrade({"sparkJobNamespaces": [namespaces[0]], "controllers": ["application"]})
    assert "ownership" in releases[1].upgrade({"sparkJobNamespaces": [namespaces[1]]}, check=False).stderr
    for release, namespace in zip(releases[1:], namespaces[1:], strict=True):
        values = {"sparkJobNamespaces": [namespace], "crds": {"install": False}}
        assert "WARNING" not in release.upgrade(values).stdout
    schedules_alone = releases[-1].upgrade(values | {"controllers": ["schedule", "connect"]})
    assert 'WARNING: controllers has "schedule" without "application"' in schedules_alone.stdout

    for release, own in zip(releases, namespaces, strict=True):
        eventually(lambda release=release, own=own: release.may("create", "pods", own))
        assert [each for each in namespaces if release.may("create", "pods", each)] == [own]


@pytest.mark.parametrize("helm", HELMS)
def test_a_release_takes_over_crds_that_helm_did_not_make(helm, bare, chart):
    namespace = bare.new_namespace()
    foreign = build_crd(APPLICATION)
    foreign["metadata"]["annotations"]["api-approved.kubernetes.io"] = "https://example.com/approval"
    foreign["spec"]["versions"][0]["schema"]["openAPIV3Schema"] = {
        "type": "object",
        "x-kubernetes-preserve-unknown-fields": True,
    }
    bare.client.apply(foreign, manager="kubectl")
    job = create_job(bare, "job", namespace, mode="cluster")

    flags = ["--take-ownership", *(["--force-conflicts"] if helm == "helm4" else [])]
    Release(helm, bare, chart).upgrade({"sparkJobNamespaces": [namespace], "controllers": ["application"]}, *flags)

    assert bare.client.get(CRD, APPLICATIONS)["spec"]["versions"] == build_crd(APPLICATION)["spec"]["versions"]
    assert (bare.refresh(job)["metadata"]["uid"], bare.refresh(job)["spec"]) == (job["metadata"]["uid"], job["spec"])
