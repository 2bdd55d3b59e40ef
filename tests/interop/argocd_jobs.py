"""Folders of Spark manifests that the real Argo CD syncs, beside an operator that is already installed."""

from contextlib import contextmanager

import yaml

from tests.interop.argocd import TIMEOUT, argo_cd
from tests.interop.audit import audited_cluster, writes_to
from tests.interop.git_remote import git_remote
from tests.interop.programs import version
from tests.support.recordings import record

NAMESPACE = "jobs"


class Jobs:
    """Each Application syncs the folder of its own name."""

    def __init__(self, cluster, operator, argo, repository):
        self.cluster, self.operator, self.argo, self.repository = cluster, operator, argo, repository
        self.releases = cluster.releases

    def commit(self, name, *objects):
        (self.repository.path / name).mkdir(exist_ok=True)
        (self.repository.path / name / "all.yaml").write_text(yaml.safe_dump_all(objects))
        return self.repository.commit()

    def add(self, name, *objects, **options):
        revision = self.commit(name, *objects)
        self.argo.add(name, self.repository, name, NAMESPACE, **options)
        self.argo.wait(name, revision, health=None)

    def runs_of(self, job):
        return len(self.releases.assert_at_most_once(NAMESPACE, job["metadata"]["name"]))

    def writes_to(self, obj):
        """Argo CD's."""
        return [write for write in writes_to(self.cluster, obj) if write["manager"] in ("argocd", "argocd-controller")]

    def failure_sections(self, lines):
        return self.argo.failure_sections(lines) + self.cluster.failure_sections(lines)


@contextmanager
def synced_jobs():
    with (
        audited_cluster() as cluster,
        cluster.operator({"sparkJobNamespaces": [NAMESPACE]}, lease=False) as operator,
        argo_cd(cluster) as argo,
        git_remote() as repository,
    ):
        cluster.timeout = TIMEOUT
        yield Jobs(cluster, operator, argo, repository)


def record_argo_cd(name, **observed):
    record(f"argocd-{name}", {"argo-cd": version("argo-cd")}, **observed)
