"""The steps of docs/moving-in.md for a release that Argo CD or Flux syncs, as it does the jobs."""

import shlex
import shutil

import pytest
import yaml

from sparkwright.sandbox.toolchain import tool
from tests.interop import argocd, flux, kubeflow
from tests.interop.git_remote import git_remote
from tests.support.commands import run
from tests.support.moving_in import JOBS, OLD_VALUES, OPERATOR, RELEASE, Steps, manifests

pytestmark = pytest.mark.parametrize("tree", ["kustomize", "helm"])

CLUSTER_FOLDER = "clusters/prod"
VALUES = "spark-operator/values.yaml"
CHART = "spark-operator/chart"


@pytest.fixture
def repository():
    """It has the old chart and its values."""
    with git_remote() as remote:
        shutil.copytree(kubeflow.chart(), remote.path / CHART)
        write(remote, VALUES, OLD_VALUES)
        run("git", "config", "receive.denyCurrentBranch", "updateInstead", cwd=remote.path)
        yield remote


@pytest.fixture
def argo(old):
    with argocd.argo_cd(old.cluster) as running:
        yield running


@pytest.fixture
def controllers(old):
    with flux.running_flux(old.cluster) as running:
        yield running


def write(repository, path, *objects):
    (repository.path / path).parent.mkdir(parents=True, exist_ok=True)
    (repository.path / path).write_text(yaml.safe_dump_all(objects))


def on_push(old, repository, arguments):
    """Annotate an object after each push, as a Git host's webhook has it done. A poll would take minutes."""
    command = shlex.join(map(str, [tool("kubectl"), "--kubeconfig", old.cluster.kubeconfig, "annotate", "--overwrite"]))
    hook = repository.path / ".git/hooks/post-receive"
    hook.write_text(f"#!/bin/sh\n{command} {arguments}\n")
    hook.chmod(0o755)


def steps_in_a_checkout(old, repository, checkout, syncer, **settings):
    run("git", "clone", "--quiet", "-c", "user.name=tests", "-c", "user.email=t@example.com", repository.path, checkout)
    return Steps("Replace a synced release", old.cluster, checkout, syncer=syncer, REPO=repository.url, **settings)


def test_under_argo_cd(old, argo, repository, tmp_path, tree):
    def sync(objects):
        write(repository, "jobs/all.yaml", *objects.values())
        revision = repository.commit()
        argo.wait("jobs", revision, health=None)

    application = {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        # The worst case: its deletion cascades.
        "metadata": {"name": RELEASE, "namespace": "argocd", "finalizers": ["resources-finalizer.argocd.argoproj.io"]},
        "spec": {
            "project": "default",
            "source": {"repoURL": repository.url, "path": CHART, "helm": {"valueFiles": [f"/{VALUES}"]}},
            "destination": {"server": "https://kubernetes.default.svc", "namespace": OPERATOR},
            "syncPolicy": {"automated": {"prune": True, "selfHeal": True}, "syncOptions": ["ServerSideApply=true"]},
        },
    }
    write(repository, f"{CLUSTER_FOLDER}/spark-operator.yaml", application)
    # Argo CD prunes nothing from a folder that has become empty.
    write(repository, f"{CLUSTER_FOLDER}/other.yaml", {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}})
    write(repository, "jobs/all.yaml", *manifests().values())
    repository.commit()
    argo.add("cluster", repository, CLUSTER_FOLDER, argocd.NAMESPACE)
    on_push(old, repository, "-n argocd application/cluster argocd.argoproj.io/refresh=normal")
    old.wait_for_kubeflow()
    argo.add("jobs", repository, "jobs", JOBS)
    old.bring_jobs_to_their_states()

    old.follow(steps_in_a_checkout(old, repository, tmp_path / "checkout", "Argo CD", FORMAT=tree), sync)

    argo.wait("sparkwright")


def test_under_flux(old, controllers, repository, tmp_path, tree):
    def sync(objects):
        write(repository, "jobs/all.yaml", *objects.values())
        controllers.wait_until_ready(jobs, controllers.push(repository))

    source = {"kind": "GitRepository", "name": flux.NAMESPACE}
    release = {
        "apiVersion": "helm.toolkit.fluxcd.io/v2",
        "kind": "HelmRelease",
        "metadata": {"name": RELEASE, "namespace": flux.NAMESPACE},
        "spec": {
            "interval": "10m",
            "releaseName": RELEASE,
            "targetNamespace": OPERATOR,
            "chart": {"spec": {"chart": CHART, "sourceRef": source, "valuesFiles": [f"{CHART}/values.yaml", VALUES]}},
            "driftDetection": {"mode": "enabled"},
        },
    }
    write(repository, f"{CLUSTER_FOLDER}/spark-operator.yaml", release)
    # Declared a second time, it would fail the whole folder.
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": OPERATOR}}
    write(repository, f"{CLUSTER_FOLDER}/namespace.yaml", namespace)
    write(repository, "jobs/all.yaml", *manifests().values())
    repository.commit()
    controllers.add_repository(repository)
    on_push(old, repository, "-n flux-system gitrepository/flux-system reconcile.fluxcd.io/requestedAt=$$")
    controllers.add_kustomization("cluster", CLUSTER_FOLDER)
    old.wait_for_kubeflow()
    jobs = controllers.add_kustomization("jobs", "jobs")
    old.bring_jobs_to_their_states()

    old.follow(steps_in_a_checkout(old, repository, tmp_path / "checkout", "Flux", FORMAT=tree), sync)

    kind = flux.HELM_RELEASE if tree == "helm" else flux.KUSTOMIZATION
    controllers.wait_until_ready(old.cluster.client.get(kind, "sparkwright", flux.NAMESPACE))
