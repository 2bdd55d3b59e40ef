"""Digests of the ConfigMaps and Secrets that a job asks to be restarted for."""

import hashlib
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import orjson

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.controllers.application.tracked import TrackedApplication
from sparkwright_sidecar.controllers.controller import Controller
from sparkwright_sidecar.kube.cache import Cache, Change, ObjectRef, Source, object_ref
from sparkwright_sidecar.kube.resources import CONFIG_MAPS, SECRETS, Key
from sparkwright_sidecar.spark.application.raw_spec import referenced_config

Reference = tuple[str, Key]


class ConfigWatch:
    """Watches metadata only, and reads just the objects that a job names: memory must not follow others' data."""

    def __init__(self, controller: Controller[Any]) -> None:
        self._controller = controller
        allowed = controller.context.settings.config_changes
        self._caches: dict[str, Cache[ObjectRef]] = {
            resource.kind: controller.watch(
                Source(resource, object_ref, metadata_only=True), self._handler(resource.kind)
            )
            for resource, is_allowed in ((CONFIG_MAPS, allowed.config_maps), (SECRETS, allowed.secrets))
            if is_allowed
        }
        self._readers: dict[Reference, set[Key]] = defaultdict(set)
        self._references: dict[Key, list[Reference]] = {}
        self._digests: dict[Reference, str] = {}

    async def hashes(self, app: TrackedApplication) -> dict[str, str]:
        """By `Kind/name`. One that is missing is left out: its deletion restarts nothing."""
        started_on = app.run.config_hashes
        hashes = {}
        for reference in self._references.get(app.key, ()):
            kind, key = reference
            cache, name = self._caches[kind], f"{kind}/{key.name}"
            if cache.get(key) is None:
                continue
            digest = self._digests.get(reference)
            # A restart is only ever decided on a live read.
            if digest is None or digest != started_on.get(name):
                if (obj := await self._controller.context.api.get(cache.source.resource, key)) is None:
                    continue
                digest = _digest(obj)
                if (known := cache.get(key)) and known.version <= int(obj["metadata"]["resourceVersion"]):
                    self._digests[reference] = digest
            hashes[name] = digest
        return hashes

    def forget(self, app: Key) -> None:
        for reference in self._references.pop(app, ()):
            self._readers[reference].discard(app)
            if not self._readers[reference]:
                del self._readers[reference]
                self._digests.pop(reference, None)

    def follow(self, app: TrackedApplication) -> bool:
        """Have it woken by a change of what it names. Returns whether it now names other objects."""
        is_followed = app.spec.get("restartOnConfigChange") and not app.has_finished
        named = referenced_config(app.run_spec) if is_followed else []
        references = [(kind, Key(app.key.namespace, name)) for kind, name in named if kind in self._caches]
        if references == self._references.get(app.key, []):
            return False
        self.forget(app.key)
        if references:
            self._references[app.key] = references
        for reference in references:
            self._readers[reference].add(app.key)
        return True

    def _handler(self, kind: str) -> Callable[[Change[ObjectRef]], None]:
        def on_change(change: Change[ObjectRef]) -> None:
            self._digests.pop((kind, change.record.key), None)
            for app in self._readers.get((kind, change.record.key), ()):
                self._controller.wake(app)

        return on_change


def _digest(obj: Json) -> str:
    # Whoever can read the status but not the Secret does not know its UID, and so cannot test guesses.
    salt = obj["metadata"]["uid"] if obj["kind"] == SECRETS.kind else ""
    content = orjson.dumps([salt, obj.get("data") or {}, obj.get("binaryData") or {}], option=orjson.OPT_SORT_KEYS)
    return hashlib.sha256(content).hexdigest()[:16]
