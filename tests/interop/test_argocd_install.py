"""A repository from `sparkwright init` under the real Argo CD, which installs the operator and then its jobs."""

from contextlib import ExitStack

import pytest
import yaml

from sparkwright.sandbox.install import ensure_namespace
from sparkwright.sandbox.toolchain import tool
from tests.interop.argocd import TIMEOUT, argo_cd
from tests.interop.git_remote import git_remote
from tests.interop.node import running_node
from tests.interop.programs import running
from tests.support.cluster import local_cluster
from tests.support.commands import run
from tests.support.gitops import planned, set_resources, shell_environment, sparkwright
from tests.support.objects import application
from tests.support.rendering import run_tool

OPERATOR, JOBS = "sparkwright", "sparkwright-jobs"
PI = application("pi", "spark-jobs")


class Site:
    """A cluster with Argo CD and nothing of ours, and a new repository."""

    def __init__(self, stack):
        self.cluster = stack.enter_context(local_cluster(crds=False))
        self.cluster.timeout = TIMEOUT
        self.releases = self.cluster.releases
        # Argo CD calls a PodDisruptionBudget Progressing until this controller has counted its pods.
        flags = [f"--kubeconfig={self.cluster.kubeconfig}", "--controllers=disruption-controller"]
        command = [tool("kube-controller-manager"), *flags, "--leader-elect=false", "--secure-port=0"]
        stack.enter_context(running("disruption-controller", command, self.cluster.files.directory))
        self.node = stack.enter_context(running_node(self.cluster))
        self.argo = stack.enter_context(argo_cd(self.cluster))
        self.repository = stack.enter_context(git_remote())
        self.root = self.repository.path
        sparkwright("init", self.root, "--repo", self.repository.url)

    def kubectl(self, *args, stdin=None):
        run_tool("kubectl", *args, stdin=stdin, kubeconfig=self.cluster.kubeconfig)

    def make(self, *targets):
        run("make", *targets, cwd=self.root, env=shell_environment())

    def settle(self, revision):
        for name in (OPERATOR, JOBS):
            self.argo.wait(name, revision)

    def start_example(self, revision):
        self.argo.wait(OPERATOR, revision)
        self.argo.wait(JOBS, revision, health="Progressing")
        driver = self.cluster.kubelet.run(self.cluster.wait_for_driver(PI))
        self.settle(revision)
        return driver

    def failure_sections(self, lines):
        return self.argo.failure_sections(lines) + self.node.failure_sections(lines)


@pytest.fixture
def site():
    with ExitStack() as stack:
        yield Site(stack)


def test_from_kustomize_through_new_jobs_and_namespaces_to_no_job_at_all(site):
    first = site.repository.commit()
    site.kubectl("apply", "-f", site.root / "clusters/dev")
    driver = site.start_example(first)

    nested = add_a_job_in_a_subfolder(site, "spark-jobs")
    assert (
        planned(site.cluster, site.root / "jobs/dev", site.root / "values.yaml", site.root / "environments/dev.yaml")
        == []
    )
    add_and_drop_a_namespace(site, "environments/dev.yaml", by_hand=False)
    assert site.cluster.refresh(driver)["status"]["phase"] == "Running"

    for job, file, left in ((nested, "jobs/dev/team/nested.yaml", ["pi.yaml"]), (PI, "jobs/dev/pi.yaml", [])):
        run("git", "rm", file, cwd=site.root)
        set_resources(site.root / "jobs/dev", *left)
        site.make("check")
        assert planned(site.cluster, site.root / "jobs/dev") == [(job["metadata"]["name"], "delete")]
        site.argo.wait(JOBS, site.repository.commit())
        site.cluster.wait_until_gone(job)
    site.cluster.wait_until_gone(driver)
    assert len(site.releases.of("spark-jobs")) == 2


def test_from_the_chart_with_two_replicas_and_then_with_client_side_apply(site):
    sparkwright("render", "--format", "helm", "-o", site.root / "chart")
    first = site.repository.commit()
    options = "--format helm --path chart -f values.yaml -f environments/prod.yaml --jobs-path jobs/prod"
    options += f" --job-namespace spark-jobs --only applications --repo {site.repository.url}"
    site.kubectl("apply", "-f", "-", stdin=sparkwright("gitops", "argocd", *options.split()).stdout)
    driver = site.start_example(first)
    add_and_drop_a_namespace(site, "environments/prod.yaml", by_hand=True)

    client = site.cluster.client
    before = client.get("Deployment", "sparkwright", "spark-operator")["spec"]
    assert before["replicas"] == 2
    for name in (OPERATOR, JOBS):
        client.patch(site.argo.application(name), {"spec": {"syncPolicy": {"syncOptions": None}}})
        site.argo.sync(name)
        site.argo.refresh(name, hard=True)
    site.settle(None)
    assert client.get("Deployment", "sparkwright", "spark-operator")["spec"] == before
    assert site.cluster.refresh(driver)["status"]["phase"] == "Running"
    assert len(site.releases.of("spark-jobs")) == 1


def add_a_job_in_a_subfolder(site, namespace):
    job = application("nested", namespace)
    (site.root / "jobs/dev/team").mkdir()
    (site.root / "jobs/dev/team/nested.yaml").write_text(yaml.safe_dump(job))
    set_resources(site.root / "jobs/dev", "pi.yaml", "team/nested.yaml")
    site.make("check")
    revision = site.repository.commit()
    site.argo.refresh(JOBS)
    site.cluster.kubelet.succeed(site.cluster.wait_for_driver(job))
    site.settle(revision)
    return job


def add_and_drop_a_namespace(site, values_file, *, by_hand):
    client, values = site.cluster.client, site.root / values_file
    before = values.read_text()

    values.write_text(before + "sparkJobNamespaces: [spark-jobs, etl]\n")
    site.make("render")
    revision = site.repository.commit()
    site.argo.refresh(OPERATOR)
    if by_hand:
        # In the wrong order: the sync fails for want of the namespace, and tries again.
        site.argo.wait_for(OPERATOR, lambda live: '"etl" not found' in live["status"]["operationState"]["message"])
        ensure_namespace(client, "etl")
    site.settle(revision)
    site.cluster.kubelet.succeed(site.cluster.wait_for_driver(client.create(application("new", "etl"))))

    values.write_text(before)
    site.make("render")
    site.settle(site.repository.commit())
    assert [role["metadata"]["name"] for role in client.list("Role", "etl")] == ["spark-operator-spark"]
