"""Keeps what is known of one parent: the caches, corrected by what the reconcile has read and written."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from sparkwright_sidecar.api.children import ParentStatus
from sparkwright_sidecar.controllers.children.observed import Observed, TrackedChild
from sparkwright_sidecar.controllers.children.polls import Poller
from sparkwright_sidecar.controllers.children.watch import ChildWatch
from sparkwright_sidecar.controllers.controller import Context
from sparkwright_sidecar.kube.stored import Stored
from sparkwright_sidecar.views.base import View


@dataclass
class Observer:
    context: Context
    watches: Mapping[str, ChildWatch]
    """By kind."""
    poller: Poller
    seen: Observed

    @property
    def view(self) -> View[ParentStatus]:
        return self.seen.view

    def observe(self) -> Observed:
        return self.seen

    def take(self, record: Stored) -> None:
        self.seen = replace(self.seen, view=type(self.view)(record.load()))

    def take_child(self, child: TrackedChild) -> None:
        self.seen = replace(self.seen, children={**self.seen.children, child.key: child})
