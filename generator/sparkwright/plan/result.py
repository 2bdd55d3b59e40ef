"""What a plan says."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from sparkwright.plan.requests import NO_REQUESTS, Requests


class Effect(StrEnum):
    """In the order in which a reviewer should read them."""

    REFUSED = "refused"
    DELETE = "delete"
    RERUN = "rerun"
    ROLL = "roll"
    SUSPEND = "suspend"
    RESUME = "resume"
    RESCHEDULE = "reschedule"
    CREATE = "create"
    IN_PLACE = "in-place"


class Difference(NamedTuple):
    """A field's two values, with whatever is secret-like hidden. None stands for an absent one."""

    field: str
    before: Any
    after: Any


class Running(NamedTuple):
    name: str
    state: str
    since: datetime | None


@dataclass
class Change:
    kind: str
    namespace: str
    name: str
    effect: Effect = Effect.IN_PLACE
    fields: list[str] = field(default_factory=list)
    """Those that cause the effect."""
    also: list[Effect] = field(default_factory=list)
    """Further effects of the same edit."""
    source: str = ""
    """File and line."""
    differences: list[Difference] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    rolls: list[str] = field(default_factory=list)
    """`master`, `server` or `workers/GROUP`."""
    runs_before: list[datetime] = field(default_factory=list)
    runs_after: list[datetime] = field(default_factory=list)
    requests_before: Requests = NO_REQUESTS
    requests_after: Requests = NO_REQUESTS
    renamed_from: str = ""
    renamed_to: str = ""
    running: list[Running] = field(default_factory=list)

    @property
    def effects(self) -> list[Effect]:
        return [self.effect, *self.also]

    def cause(self, effect: Effect, fields: list[str], note: str = "") -> None:
        """The first effect that is found is the main one."""
        if self.effect is Effect.IN_PLACE:
            self.effect, self.fields = effect, fields
        elif effect not in self.effects:
            self.also.append(effect)
        self.notes += [note] if note else []


@dataclass
class OperatorChange:
    source: str
    restarts: bool = False
    differences: list[Difference] = field(default_factory=list)
    rights_gained: list[str] = field(default_factory=list)
    rights_lost: list[str] = field(default_factory=list)
    namespaces_added: list[str] = field(default_factory=list)
    namespaces_dropped: list[str] = field(default_factory=list)
    unwatched: list[str] = field(default_factory=list)
    """The objects that it will no longer serve, as `Kind namespace/name`."""
    schedules_moved: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class Plan:
    now: datetime
    changes: list[Change] = field(default_factory=list)
    operators: list[OperatorChange] = field(default_factory=list)
    unchanged: int = 0
    notes: list[str] = field(default_factory=list)
    """What could not be told, and why."""
    errors: list[str] = field(default_factory=list)
    """Input that could not be read. The plan is then incomplete."""

    def has(self, *effects: str) -> bool:
        return any(effect in effects for change in self.changes for effect in change.effects)
