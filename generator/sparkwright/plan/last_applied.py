"""The manifest that an object was last given client-side. What the next apply removes depends on it."""

import base64
import gzip
import json
from contextlib import suppress
from dataclasses import dataclass, field

from sparkwright.documents import parse_documents
from sparkwright.live.client import Client
from sparkwright.live.failures import if_possible
from sparkwright.plan.side import Key
from sparkwright.plan.syncing import HELM_NAMESPACE, HELM_RELEASE, LastApplied, applies_server_side
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json


@dataclass
class History:
    client: Client
    notes: list[str]
    _releases: dict[tuple[str, str], dict[Key, Json]] = field(default_factory=dict)

    def of(self, key: Key, live: Json) -> LastApplied | None:
        annotations = live["metadata"].get("annotations") or {}
        if applies_server_side(live):
            return None
        if HELM_RELEASE in annotations:
            release = annotations.get(HELM_NAMESPACE, key.namespace), annotations[HELM_RELEASE]
            if release not in self._releases:
                self._releases[release] = self._manifests(*release)
            manifest = self._releases[release].get(key)
            return LastApplied(manifest, undoes_drift=False) if manifest else None
        with suppress(KeyError, ValueError):
            return LastApplied(json.loads(annotations[labels.LAST_APPLIED]), undoes_drift=True)
        return None

    def _manifests(self, namespace: str, name: str) -> dict[Key, Json]:
        """Helm keeps them in a Secret: JSON, zipped, and encoded once by Helm and once by the API server."""
        selector = f"owner=helm,status=deployed,name={name}"
        records = if_possible(lambda: self.client.list("Secret", namespace, labels=selector))
        if not records:
            self.notes.append(
                f"Helm's record of release {name} could not be read; a field that was edited by hand may go another way"
            )
            return {}
        release = json.loads(gzip.decompress(base64.b64decode(base64.b64decode(records[-1]["data"]["release"]))))
        documents = parse_documents(release["manifest"], f"release {name}", tolerant=True)
        return {Key.of(each.data, namespace): each.data for each in documents if isinstance(each.data, dict)}
