"""One side of a plan."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from sparkwright.documents import Document
from sparkwright.lint.metadata import written_name
from sparkwright.lint.operator import Operator
from sparkwright.plan.differences import common_length
from sparkwright.render.manifests import DEFAULT_NAME, DEFAULT_NAMESPACE, render_outlines
from sparkwright.values.model import Values
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import Kind
from sparkwright_sidecar.api.settings import Settings


@dataclass(frozen=True)
class Environment:
    """One operator: known by its values, or else by its objects in a rendered tree or a cluster."""

    source: str
    operator: Operator
    values: Values | None = None
    found: Sequence[Json] = ()
    name: str = ""
    """What tells it from the others in a repository, such as `prod`. A folder of that name holds its jobs."""
    chart_version: str = ""
    release: tuple[str, str] = DEFAULT_NAME, DEFAULT_NAMESPACE

    @cached_property
    def objects(self) -> Sequence[Json]:
        return render_outlines(self.values, *self.release) if self.values else self.found

    def serves(self, kind: Kind, namespace: str) -> bool:
        return not self.operator.check_watched(kind, namespace)


UNKNOWN_OPERATOR = Environment("", Operator())


class Key(NamedTuple):
    kind: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}"

    @classmethod
    def of(cls, obj: Json, namespace: str) -> "Key":
        name = written_name(obj, "name") or written_name(obj, "generateName") or ""
        return cls(str(obj.get("kind")), written_name(obj, "namespace") or namespace, name)


@dataclass(frozen=True)
class Entry:
    """A Spark object."""

    kind: Kind
    key: Key
    obj: Json
    """As the API server stores it. Only a cluster's has a status."""
    environment: Environment
    document: Document | None = None
    folder: tuple[str, ...] = ()
    """From the top of the side."""

    @property
    def source(self) -> str:
        return self.document.where if self.document else ""

    @property
    def settings(self) -> Settings:
        return self.environment.operator.settings.for_namespace(self.key.namespace)

    @property
    def is_served(self) -> bool:
        return self.environment.serves(self.kind, self.key.namespace)

    @property
    def is_suspended(self) -> bool:
        return isinstance(spec := self.obj.get("spec"), dict) and spec.get("suspend") is True

    @property
    def has_generated_name(self) -> bool:
        return self.document is not None and not written_name(self.document.data, "name")


@dataclass
class Side:
    entries: list[Entry] = field(default_factory=list)
    environments: list[Environment] = field(default_factory=list)
    config: Mapping[Key, Mapping[tuple[str, ...], Json]] = field(default_factory=dict)
    """ConfigMaps and Secrets, each by its folder."""
    namespaces: dict[str, Json] = field(default_factory=dict)
    """The Namespace objects among the files, by name."""
    refused: set[Key] = field(default_factory=set)
    """The objects whose edit has been found to be refused, so that they stay as they were."""
    is_live: bool = False
    is_partial: bool = False
    """Some of it could not be read, which is not held against the user."""
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @cached_property
    def _by_key(self) -> dict[Key, list[Entry]]:
        by_key: dict[Key, list[Entry]] = {}
        for entry in self.entries:
            by_key.setdefault(entry.key, []).append(entry)
        return by_key

    def environment_for(self, kind: Kind, namespace: str) -> Environment:
        """The first that serves it. If none does, the first is still the one to ask why."""
        serving = (each for each in self.environments if each.serves(kind, namespace))
        return next(serving, self.environments[0] if self.environments else UNKNOWN_OPERATOR)

    def entry_near(self, entry: Entry, key: Key) -> Entry | None:
        """Several environments may hold that name. This is the one whose folder is nearest to `entry`'s."""
        return max(self._by_key.get(key, ()), key=lambda other: common_length(entry.folder, other.folder), default=None)

    def config_near(self, entry: Entry, key: Key) -> Json | None:
        by_folder = self.config.get(key, {})
        return by_folder[max(by_folder, key=lambda folder: common_length(entry.folder, folder))] if by_folder else None
