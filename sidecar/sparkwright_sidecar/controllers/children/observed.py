"""What a decision about a parent is made from."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.children import ChildHashes, ParentStatus
from sparkwright_sidecar.api.problems import Problem
from sparkwright_sidecar.controllers.children.polls import Poll
from sparkwright_sidecar.spark.longrunning import children
from sparkwright_sidecar.spark.longrunning.children import Child, Step
from sparkwright_sidecar.spark.longrunning.health import Obstacle, Outcome
from sparkwright_sidecar.views.base import View


@dataclass(frozen=True)
class Declaration:
    """What a parent asks for."""

    status: Callable[[Json, Outcome, datetime], ParentStatus]
    """The status of the parent, given how its children stand."""
    children: Sequence[Child] = ()
    spared: Collection[str] = ()
    """Children, by Kind/name, that are neither written nor removed."""
    obstacle: Obstacle | None = None
    """If it lasts until an edit, the spec is invalid, and the children are left alone."""
    litter: Sequence[Json] = ()
    """Objects to delete that are no children."""
    warnings: Sequence[Problem] = ()
    notices: Mapping[str, str] = field(default_factory=dict)
    """By Kind/name: why a write to that child overrules an autoscaler."""
    annotations: Sequence[tuple[Json, Json]] = ()
    """Objects that are no children, each with the annotations to merge into it."""
    annotations_if_held: Sequence[tuple[Json, Json]] = ()
    """Merged instead of those while the spec is invalid or blocked, so that the children cannot follow it."""
    polls: Sequence[Poll[Any]] = ()
    """What to keep reading from the parent's pods."""
    until: datetime | None = None
    """When to declare again, if nothing wakes the parent first."""


@dataclass(frozen=True)
class TrackedChild:
    """A declared child, and how far this reconcile has come with it."""

    declared: Child
    parent_label: str
    live: Json | None
    hashes: ChildHashes | None
    is_read: bool = False
    """The cache may lag, and never holds an object that lacks our label."""
    is_rehearsed: bool = False
    is_written: bool = False
    is_replaced: bool = False
    """Deleted, to make room for its successor."""
    refusal: Obstacle | None = None

    @property
    def key(self) -> str:
        return self.declared.key

    @cached_property
    def step(self) -> Step:
        if self.is_replaced:
            return Step.AWAIT_DELETION
        return children.next_step(self.declared.obj, self.live, self.hashes, self.parent_label)

    @cached_property
    def is_repair(self) -> bool:
        """Declared as before, and missing, ended or edited. Another count or label may be part of a refused edit."""
        return children.is_unedited(self.declared.obj, self.hashes) and (
            self.live is None or self.step is Step.REPLACE or not self._has_its_hashes
        )

    @cached_property
    def is_cosmetic(self) -> bool:
        """Only its labels or annotations differ."""
        is_same = self.live is not None and self._has_its_hashes and children.has_count(self.declared.obj, self.live)
        return is_same and self.step is Step.UPDATE

    @property
    def is_scaling(self) -> bool:
        """Its count differs, and nothing else of its spec."""
        return self.live is not None and self._has_its_hashes and not children.has_count(self.declared.obj, self.live)

    @property
    def _has_its_hashes(self) -> bool:
        return self.live is not None and children.hashes_of(self.declared.obj, self.live) == self.hashes


@dataclass(frozen=True)
class Observed:
    view: View[ParentStatus]
    now: datetime
    declaration: Declaration
    children: Mapping[str, TrackedChild]
    """The declared ones that are not spared, by Kind/name."""
    labelled: Mapping[str, Json]
    """What the caches held that carries the parent's name, by Kind/name."""
    is_parent_confirmed: bool = False
    deleted: frozenset[str] = frozenset()
    """By UID."""
    annotated: frozenset[str] = frozenset()
    """By UID."""
    due_polls: Sequence[Poll[Any]] = ()
