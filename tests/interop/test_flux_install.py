"""A repository from `sparkwright init` under the real Flux, with the operator from Kustomize and from the chart."""

from contextlib import contextmanager

import pytest
import yaml

from sparkwright.sandbox.install import ensure_namespace
from tests.interop.flux import SHORT_TIMEOUT, is_ready, running_flux
from tests.interop.git_remote import git_remote
from tests.interop.node import running_node
from tests.support.cluster import local_cluster
from tests.support.commands import run
from tests.support.gitops import planned, printed, set_resources, shell_environment, sparkwright
from tests.support.objects import application, condition_of, merged, state_of
from tests.support.rendering import run_tool
from tests.support.waiting import eventually

OPERATOR, JOBS = "spark-operator", "spark-jobs"
PI = application("pi", JOBS)
FROM_THE_CHART = "--format helm --path chart -f values.yaml -f environments/dev.yaml --jobs-path jobs/dev"


class Site:
    """One cluster that syncs one repository. Every test leaves it Ready, with the example job running."""

    def __init__(self, cluster, node, flux, repository, tree):
        self.cluster, self.client, self.flux, self.repository = cluster, cluster.client, flux, repository
        self._node = node
        image = "registry.example.com/sparkwright:0.1.0"
        sparkwright("init", repository.path, "--tool", "flux", "--repo", repository.url, "--image", image)
        cluster_file = repository.path / "clusters/dev/spark.yaml"
        if tree == "chart":
            sparkwright("render", "--format", "helm", "-o", repository.path / "chart")
            options = ("--repo", repository.url, "--job-namespace", JOBS, *FROM_THE_CHART.split())
            cluster_file.write_text(yaml.safe_dump_all(printed("gitops", "flux", *options)))
        *_, self.install, self.jobs = yaml.safe_load_all(cluster_file.read_text())
        self.first_revision = repository.commit()
        run_tool("kubectl", "apply", "-f", cluster_file.parent, kubeconfig=cluster.kubeconfig)

    def push_values(self, **changes):
        """Edit values.yaml as the repository's README says to."""
        file = self.repository.path / "values.yaml"
        file.write_text(yaml.safe_dump(merged(yaml.safe_load(file.read_text()), changes)))
        run("make", "render", cwd=self.repository.path, env=shell_environment())
        return self.flux.push(self.repository)

    def wait_until_ready(self, revision):
        for sync in (self.install, self.jobs):
            self.flux.wait_until_ready(sync, revision)

    @contextmanager
    def install_with(self, **spec):
        """Meanwhile, the operator's Kustomization or HelmRelease has these fields."""
        before = self.cluster.refresh(self.install)["spec"]
        self.flux.wait_until_ready(self.client.patch(self.install, {"spec": spec}))
        yield
        self.client.patch(self.install, [{"op": "replace", "path": "/spec", "value": before}], patch_type="json")
        self.flux.wait_until_ready(self.install)

    def operator_pods(self):
        return {pod["metadata"]["uid"] for pod in self.client.list("Pod", OPERATOR)}

    def assert_pi_is_undisturbed(self):
        assert state_of(self.cluster.refresh(PI)) == "RUNNING"
        assert len(self.cluster.releases.of(JOBS, "pi")) == 1

    def failure_sections(self, lines):
        return [*self.flux.failure_sections(lines), *self._node.failure_sections(lines)]


@pytest.fixture(scope="module", params=["kustomize", "chart"])
def site(request):
    with (
        local_cluster(crds=False) as cluster,
        running_node(cluster) as node,
        running_flux(cluster) as flux,
        git_remote() as repository,
    ):
        cluster.timeout = 300
        cluster.releases.of(JOBS)
        site = Site(cluster, node, flux, repository, request.param)
        flux.wait_until_ready(site.install, site.first_revision)
        cluster.kubelet.run(cluster.wait_for_driver(PI))
        yield site


def test_the_repository_becomes_ready_untouched(site):
    site.wait_until_ready(site.first_revision)
    site.assert_pi_is_undisturbed()
    root = site.repository.path
    assert planned(site.cluster, root / "jobs/dev", root / "values.yaml", root / "environments/dev.yaml") == []


def test_reconciles_and_other_commits_change_nothing(site):
    def versions():
        kinds = ("CustomResourceDefinition", "Deployment", "Role", "RoleBinding", "ServiceAccount", "SparkApplication")
        objects = [obj for kind in kinds for obj in site.client.list(kind)]
        return {site.client.path_of(obj): obj["metadata"]["resourceVersion"] for obj in objects}

    site.flux.wait_until_ready(site.jobs)
    before = versions(), site.operator_pods()
    for sync in (site.install, site.jobs):
        assert is_ready(site.flux.reconcile(sync))
        assert is_ready(site.flux.reconcile(sync, force=True))
    site.wait_until_ready(site.flux.push(site.repository))
    assert (versions(), site.operator_pods()) == before
    assert "DriftDetected" not in {event["reason"] for event in site.cluster.events(site.install)}
    site.assert_pi_is_undisturbed()


def test_drift_is_corrected(site):
    role = site.client.get("Role", f"sparkwright.{OPERATOR}", JOBS)
    site.client.delete(role)
    run_tool(
        "kubectl", "scale", "deployment/sparkwright", "--replicas=0", "-n", OPERATOR, kubeconfig=site.cluster.kubeconfig
    )

    assert is_ready(site.flux.reconcile(site.install))
    assert site.cluster.refresh(role)["rules"] == role["rules"]
    deployment = site.client.get("Deployment", "sparkwright", OPERATOR)
    assert deployment["spec"]["replicas"] == 1
    site.cluster.wait_for(
        deployment,
        lambda live: (
            live["status"]["observedGeneration"] == live["metadata"]["generation"]
            and live["status"]["readyReplicas"] == 1
        ),
    )
    eventually(lambda: len(site.operator_pods()) == 1)
    site.assert_pi_is_undisturbed()


def test_a_namespace_is_added_and_dropped(site):
    site.push_values(sparkJobNamespaces=[JOBS, "team-b"])
    if site.install["kind"] == "HelmRelease":
        site.flux.wait_for(site.install, lambda live: '"team-b" not found' in condition_of(live, "Ready")["message"])
        ensure_namespace(site.client, "team-b")
    assert is_ready(site.flux.reconcile(site.install))

    manifest, job = site.repository.path / "jobs/dev/team-b/b.yaml", application("b", "team-b")
    manifest.parent.mkdir()
    manifest.write_text(yaml.safe_dump(job))
    set_resources(site.repository.path / "jobs/dev", "pi.yaml", "team-b/b.yaml")
    revision = site.flux.push(site.repository)
    site.cluster.kubelet.succeed(site.cluster.wait_for_driver(job))
    site.wait_until_ready(revision)

    manifest.unlink()
    set_resources(site.repository.path / "jobs/dev", "pi.yaml")
    site.wait_until_ready(site.push_values(sparkJobNamespaces=[JOBS]))
    site.cluster.wait_until_gone(job)
    assert [role["metadata"]["name"] for role in site.client.list("Role", "team-b")] == ["spark-operator-spark"]
    site.assert_pi_is_undisturbed()


def test_a_failed_upgrade_is_rolled_back(site):
    """A Kustomization goes back with Git. So does the HelmRelease as printed; told to remediate, it goes by itself."""

    def image():
        (container,) = site.client.get("Deployment", "sparkwright", OPERATOR)["spec"]["template"]["spec"]["containers"]
        return container["image"]

    pods, good = site.operator_pods(), image()
    with site.install_with(timeout=SHORT_TIMEOUT):
        site.push_values(image={"tag": "broken"})
        site.flux.wait_for(site.install, lambda live: "timeout waiting for" in condition_of(live, "Ready")["message"])
        assert image().endswith(":broken")
        assert pods < site.operator_pods()
        site.wait_until_ready(site.push_values(image={"tag": "0.1.0"}))

        if site.install["kind"] == "HelmRelease":
            with site.install_with(upgrade={"strategy": None, "remediation": {"remediateLastFailure": True}}):
                site.push_values(image={"tag": "broken"})
                site.flux.wait_for(site.install, lambda live: condition_of(live, "Remediated")["status"] == "True")
                assert image() == good
                site.wait_until_ready(site.push_values(image={"tag": "0.1.0"}))
    eventually(lambda: site.operator_pods() == pods)
    site.assert_pi_is_undisturbed()


def test_the_last_job_goes_with_its_file_and_no_job_goes_with_its_sync(site):
    """The last test of a site, which it takes apart."""
    driver, manifest = site.cluster.wait_for_driver(PI), site.repository.path / "jobs/dev/pi.yaml"
    text = manifest.read_text()
    manifest.unlink()
    set_resources(manifest.parent)
    assert planned(site.cluster, manifest.parent) == [("pi", "delete")]
    site.wait_until_ready(site.flux.push(site.repository))
    for obj in (PI, driver):
        site.cluster.wait_until_gone(obj)

    manifest.write_text(text)
    set_resources(manifest.parent, "pi.yaml")
    revision = site.flux.push(site.repository)
    driver = site.cluster.kubelet.run(site.cluster.wait_for_driver(PI))
    site.wait_until_ready(revision)
    for sync in (site.jobs, site.install):
        site.client.delete(sync)
        site.cluster.wait_until_gone(sync)
    eventually(lambda: not site.operator_pods())
    for obj in (PI, driver, site.client.get("ServiceAccount", "spark-operator-spark", JOBS)):
        assert "deletionTimestamp" not in site.cluster.refresh(obj)["metadata"]
