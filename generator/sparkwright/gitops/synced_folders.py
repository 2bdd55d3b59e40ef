"""The folders that Argo CD Applications and Flux Kustomizations sync."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from sparkwright.documents import Document
from sparkwright.documents.document import Path
from sparkwright.lint.findings import Finding, Rule
from sparkwright.lint.kustomize.kustomization import items_of
from sparkwright.lint.manifest import display_name

_ARGO_CD, _FLUX = ("argoproj.io", "Application"), ("kustomize.toolkit.fluxcd.io", "Kustomization")
# The settings beside the path that change what is built.
_ARGO_CD_SETTINGS = ("directory", "kustomize", "plugin")
_FLUX_SETTINGS = ("components", "images", "namePrefix", "nameSuffix", "patches", "targetNamespace")


@dataclass(frozen=True)
class SyncedFolder:
    sync: Document
    # The mapping of `sync` that has the path.
    at: Path
    is_argo_cd: bool

    @property
    def folder(self) -> str:
        return os.path.normpath(str(self.sync.get((*self.at, "path"))).lstrip("/"))

    @property
    def repository(self) -> str:
        return str(self.sync.get((*self.at, "repoURL") if self.is_argo_cd else (*self.at, "sourceRef", "name")))

    @property
    def namespace(self) -> str | None:
        """For the objects that name none."""
        namespace = self.sync.get(
            ("spec", "destination", "namespace") if self.is_argo_cd else ("spec", "targetNamespace")
        )
        return str(namespace) if namespace else None

    @property
    def settings(self) -> list[str]:
        keys = _ARGO_CD_SETTINGS if self.is_argo_cd else _FLUX_SETTINGS
        return [key for key in keys if self.sync.get((*self.at, key)) is not None]

    def refusal(self, key: str, message: str) -> Finding:
        line = self.sync.line_of((*self.at, key))
        return Finding(self.sync.source, line, "error", Rule.NOT_SYNCED, message, display_name(self.sync.data))


def synced_folders(sync: Document) -> Iterator[SyncedFolder]:
    """None for an object of another kind."""
    kind = str(sync.get(("apiVersion",))).partition("/")[0], str(sync.get(("kind",)))
    places: list[Path] = [("spec",)] if kind == _FLUX else []
    if kind == _ARGO_CD:
        several: list[Path] = [
            ("spec", "sources", at) for at, _ in enumerate(items_of(sync.part(("spec",)), "sources"))
        ]
        places = several or [("spec", "source")]
    return (SyncedFolder(sync, at, kind == _ARGO_CD) for at in places if isinstance(sync.get((*at, "path")), str))
