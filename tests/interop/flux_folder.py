"""A repository of Spark manifests, and what `sparkwright gitops flux` prints to sync it."""

from contextlib import contextmanager

import yaml

from tests.interop.git_remote import git_remote
from tests.support.gitops import printed
from tests.support.objects import merged

KINDS = ("Kustomization", "HelmRelease")


class Folder:
    """A chart of plain manifests, so that a Kustomization can read its templates as they are."""

    def __init__(self, flux, repository, source, sync):
        self.sync = sync
        self._flux = flux
        self._repository = repository
        self._unapplied = [source, sync]
        self._templates = repository.path / "jobs/templates"
        self._templates.mkdir(parents=True)
        (self._templates / ".gitkeep").touch()
        (repository.path / "jobs/Chart.yaml").write_text("apiVersion: v2\nname: jobs\nversion: 1.0.0\n")

    def push(self, *objects):
        """Commit exactly these objects, and return the hash. The first push also starts the sync."""
        for file in self._templates.glob("*.yaml"):
            file.unlink()
        for obj in objects:
            # Helm would take the braces of a Spark placeholder for its own.
            text = yaml.safe_dump(obj)
            text = text.replace("{{", '{{ "{{" }}') if self.sync["kind"] == "HelmRelease" else text
            (self._templates / f"{obj['kind']}-{obj['metadata']['name']}.yaml").write_text(text)
        revision = self._flux.push(self._repository)
        self._flux.apply(self._unapplied)
        self._unapplied = []
        return revision


@contextmanager
def synced_folder(flux, kind, name, namespace, *options, spec=None):
    """`options` go to the command, and `spec` is merged into what it prints. At the end the sync is suspended."""
    layout = {"Kustomization": ("--path", "jobs/templates"), "HelmRelease": ("--path", "jobs", "--format", "helm")}
    with git_remote() as repository:
        arguments = ("--repo", repository.url, "--name", name, "-n", namespace, *layout[kind], *options)
        *_, source, sync = printed("gitops", "flux", *arguments)
        sync = merged(sync, {"spec": spec or {}})
        try:
            yield Folder(flux, repository, source, sync)
        finally:
            flux.apply(merged(obj, {"spec": {"suspend": True}}) for obj in (source, sync))
