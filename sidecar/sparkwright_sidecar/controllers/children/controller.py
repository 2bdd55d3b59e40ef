"""What wakes a parent: a change of itself or of a child, or a reading of one of its pods."""

from abc import abstractmethod
from collections.abc import Mapping
from datetime import datetime
from typing import ClassVar

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.children import ParentStatus
from sparkwright_sidecar.controllers.children.decide import decide
from sparkwright_sidecar.controllers.children.events import announce
from sparkwright_sidecar.controllers.children.execute import execute
from sparkwright_sidecar.controllers.children.observed import Declaration, Observed, TrackedChild
from sparkwright_sidecar.controllers.children.observer import Observer
from sparkwright_sidecar.controllers.children.polls import Poller
from sparkwright_sidecar.controllers.children.watch import ChildWatch
from sparkwright_sidecar.controllers.controller import Context, Controller, resource_for
from sparkwright_sidecar.controllers.decision import earliest
from sparkwright_sidecar.controllers.loop import Reconcile, Steps
from sparkwright_sidecar.kube.cache import Change, Source
from sparkwright_sidecar.kube.resources import Key, Resource
from sparkwright_sidecar.kube.stored import Stored, store
from sparkwright_sidecar.spark.longrunning import children
from sparkwright_sidecar.views.base import View

_STEPS = Steps(Observer.observe, decide, execute, announce)


class ParentController(Controller[Stored]):
    view: ClassVar[type[View[ParentStatus]]]
    label: ClassVar[str]
    """The label that holds the parent's name on each child."""
    child_resources: ClassVar[tuple[Resource, ...]]

    def __init__(self, context: Context) -> None:
        super().__init__(context, Source(resource_for(self.kind), store))
        self.children = {each.kind: ChildWatch(self, each, self.label) for each in self.child_resources}
        self.annotated: dict[str, ChildWatch] = {}
        """By kind: the watches of what `Declaration.annotations` names."""
        self.poller = Poller(self.wake, context.clock, shared=context.is_shared)
        self.objects.subscribe(self._on_parent)

    def forget(self, key: Key) -> None:
        """The parent is gone. A subclass that remembers anything of it extends this."""
        self.poller.keep(key, ())

    def _on_parent(self, change: Change[Stored]) -> None:
        if change.deleted:
            self.forget(change.record.key)

    @abstractmethod
    def declare(self, obj: Json, labelled: Mapping[str, Json], now: datetime) -> Declaration:
        """No I/O. `labelled` has the objects that carry the parent's name, by Kind/name."""

    async def reconcile(self, record: Stored) -> datetime | None:
        view, now = self.view(record.load()), self.context.clock()
        labelled = {children.kind_and_name(obj): obj for each in self.children.values() for obj in each.of(record.key)}
        declaration = self.declare(view.obj, labelled, now)
        tracked = {
            child.key: TrackedChild(child, self.label, labelled.get(child.key), view.status.children.get(child.key))
            for child in declaration.children
            if child.key not in declaration.spared
        }
        self.poller.keep(record.key, () if view.is_deleting else declaration.polls)
        seen = Observed(view, now, declaration, tracked, labelled, due_polls=self.poller.due(record.key, now))
        until = await Reconcile(
            self, _STEPS, Observer(self.context, self.annotated | self.children, self.poller, seen)
        ).run()
        # A poll that the loop did not get to start is no reason to come back at once.
        next_poll = self.poller.next_due(record.key)
        return earliest(until, next_poll if next_poll and next_poll > now else None)
