"""What to sync from where, in terms that Argo CD and Flux share."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from sparkwright_sidecar.api.base import Json

Format = Literal["kustomize", "manifests", "helm"]
WaitFor = Literal["running", "completed"]

# Deleting a namespace deletes every job in it.
_KEPT = {
    "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
    # Or Argo CD is out of sync for as long as the namespace outlives its manifest.
    "argocd.argoproj.io/compare-options": "IgnoreExtraneous",
    "kustomize.toolkit.fluxcd.io/prune": "disabled",
}


@dataclass(frozen=True)
class Sync:
    """Paths count from the repository's root."""

    name: str
    namespace: str
    path: str
    repo: str | None = None
    revision: str = "main"
    format: Format = "kustomize"
    values_files: tuple[str, ...] = ()
    jobs_path: str | None = None
    job_namespaces: tuple[str, ...] = ()
    wait_for: WaitFor = "running"
    with_namespaces: bool = True

    @property
    def jobs_name(self) -> str:
        return f"{self.name}-jobs"

    def namespace_objects(self) -> list[Json]:
        """The operator's and the jobs'. A rendered install holds none, since it does not own them."""
        return namespace_objects((self.namespace, *self.job_namespaces)) if self.with_namespaces else []


def namespace_objects(names: Iterable[str]) -> list[Json]:
    return [
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "annotations": dict(_KEPT)}}
        for name in dict.fromkeys(names)
        if name != "default"
    ]
