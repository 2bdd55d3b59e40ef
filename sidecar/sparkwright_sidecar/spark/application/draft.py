"""A pod while it is being built. Each value remembers its source, so that a later source can say whom it overrides."""

from typing import Any

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.differences import Difference
from sparkwright_sidecar.api.problems import FieldPath
from sparkwright_sidecar.spark.application.findings import OURS, Findings
from sparkwright_sidecar.spark.application.job import Role
from sparkwright_sidecar.spark.templates import main_container_index

_KEPT_METADATA = ("labels", "annotations", "finalizers")


class Fields:
    """A mapping: a pod's spec, a container, labels."""

    def __init__(self, findings: Findings, template: Json | None, at: FieldPath) -> None:
        self.values: Json = dict(template) if template else {}
        self._origins: dict[str, FieldPath] = {}
        self._findings = findings
        self._at = at

    def origin(self, field: str) -> FieldPath:
        return self._origins.get(field, (*self._at, field))

    def put(self, field: str, value: Any, origin: FieldPath = OURS) -> None:
        if self.values.get(field, value) != value:
            self._findings.overridden(self.origin(field), origin)
        self.values[field] = value
        self._origins[field] = origin

    def impose(self, field: str, value: Any, origin: FieldPath, remedy: str) -> None:
        """`put` for what Spark sets on every pod. To remove the template's value would not bring it into effect."""
        if self.values.get(field, value) != value:
            self._findings.warn(self.origin(field), f"has no effect: Spark replaces it, here by {value}; {remedy}")
        self.values[field] = value
        self._origins[field] = origin

    def default(self, field: str, value: Any, origin: FieldPath = OURS) -> None:
        if field not in self.values:
            self.put(field, value, origin)


class Entries:
    """A list whose entries are told apart by a key: env, mounts, volumes, ports, containers."""

    def __init__(self, findings: Findings, key: str, template: list[Json] | None, at: FieldPath) -> None:
        self.by_key: dict[str, Json] = {}
        self.origins: dict[str, FieldPath] = {}
        self._findings = findings
        self._key = key
        if template:
            self.put_all(template, at)

    def key_of(self, entry: Json) -> str:
        # A port need not have a name; /data and /data/ are one mount point.
        return str(entry.get(self._key) or entry).rstrip("/")

    def put(self, entry: Json, origin: FieldPath = OURS) -> None:
        key = self.key_of(entry)
        earlier = self.by_key.get(key)
        if earlier is not None and earlier != entry:
            value = entry.get("value", "")
            if f"$({key})" in value:
                # It builds on the earlier variable, so both stay.
                key = f"{key}={len(self.by_key)}"
            else:
                self._findings.overridden(self.origins[key], origin)
                if "$(" in value:
                    # The kubelet fills in only variables that come earlier in the list.
                    del self.by_key[key]
        self.by_key[key] = entry
        self.origins[key] = origin

    def put_all(self, entries: list[Json] | None, at: FieldPath) -> None:
        for index, entry in enumerate(entries or ()):
            self.put(entry, (*at, index))

    def reserve(self, entry: Json, fix: str) -> None:
        """Add an entry that Spark cannot do without. Nothing may have taken its key."""
        key = self.key_of(entry)
        if origin := self.origins.get(key):
            self._findings.error(origin, f"{key} is Spark's own; {fix}")
        self.by_key[key] = entry
        self.origins[key] = OURS

    def holds(self, entry: Json) -> bool:
        return self.by_key.get(self.key_of(entry)) is entry

    def remove(self, entry: Json) -> None:
        if self.holds(entry):
            del self.by_key[self.key_of(entry)]


class PodDraft:
    """Starts as the role's template, which it never changes."""

    def __init__(self, role: Role, template: Json | None, container_name: str, findings: Findings) -> None:
        self.role = role
        self.findings = findings
        at: FieldPath = ("spec", role, "template")
        metadata, spec = (template or {}).get("metadata", {}), (template or {}).get("spec", {})
        for field in metadata:
            if field == "ownerReferences":
                message = "has no effect: the job owns its driver, and the driver its executors; remove it"
                findings.warn((*at, "metadata", field), message, Difference.TEMPLATE_OWNERS)
            elif field not in _KEPT_METADATA:
                findings.overridden((*at, "metadata", field), OURS, harmless=field != "namespace")
        self.finalizers = metadata.get("finalizers")
        self.labels = Fields(findings, metadata.get("labels"), (*at, "metadata", "labels"))
        self.annotations = Fields(findings, metadata.get("annotations"), (*at, "metadata", "annotations"))

        at = (*at, "spec")
        self.spec = Fields(findings, spec, at)
        self.node_selector = Fields(findings, spec.get("nodeSelector"), (*at, "nodeSelector"))
        self.volumes = Entries(findings, "name", spec.get("volumes"), (*at, "volumes"))
        self.init_containers = Entries(findings, "name", spec.get("initContainers"), (*at, "initContainers"))
        self.sidecars = Entries(findings, "name", spec.get("containers"), (*at, "containers"))

        containers = spec.get("containers", [])
        index = main_container_index(containers, container_name)
        main: Json = {"name": container_name} if index is None else containers[index]
        at = (*at, "containers", index or 0)
        self.sidecars.remove(main)
        self._before_main = len(self.sidecars.by_key)
        if main["name"] != container_name:
            message = f"runs Spark, being the first and none being named {container_name}; give Spark's that name"
            findings.warn((*at, "name"), message, harmless=len(containers) == 1)
        self.container = Fields(findings, main, at)
        self.env = Entries(findings, "name", main.get("env"), (*at, "env"))
        self.mounts = Entries(findings, "mountPath", main.get("volumeMounts"), (*at, "volumeMounts"))
        self.ports = Entries(findings, "name", main.get("ports"), (*at, "ports"))
        resources = main.get("resources", {})
        self.requests = Fields(findings, resources.get("requests"), (*at, "resources", "requests"))
        self.limits = Fields(findings, resources.get("limits"), (*at, "resources", "limits"))

    def mount(self, volume: Json, path: str, origin: FieldPath, **options: Any) -> Json:
        """Add a volume and mount it in the Spark container. Returns the mount."""
        mount = {"name": volume["name"], "mountPath": path, **options}
        self.volumes.put(volume, origin)
        self.mounts.put(mount, origin)
        return mount

    def finish(self) -> tuple[Json, Json]:
        """The pod's metadata and spec."""
        resources = _with(self.container.values.get("resources", {}), requests=self.requests, limits=self.limits)
        main = _with(self.container.values, env=self.env, volumeMounts=self.mounts, ports=self.ports)
        main["resources"] = resources
        spec = _with(
            self.spec.values, nodeSelector=self.node_selector, volumes=self.volumes, initContainers=self.init_containers
        )
        # Spark puts its container after the template's; Kubeflow's sidecars follow it.
        containers = list(self.sidecars.by_key.values())
        containers.insert(self._before_main, main)
        spec["containers"] = containers
        metadata = {"finalizers": self.finalizers} if self.finalizers else {}
        return _with(metadata, labels=self.labels, annotations=self.annotations), spec


def _with(base: Json, **parts: Fields | Entries) -> Json:
    whole = dict(base)
    for field, part in parts.items():
        if content := (dict(part.values) if isinstance(part, Fields) else list(part.by_key.values())):
            whole[field] = content
        else:
            whole.pop(field, None)
    return whole
