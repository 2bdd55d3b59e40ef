"""What `decide` can ask for."""

from dataclasses import dataclass
from typing import Any

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.controllers import decision
from sparkwright_sidecar.controllers.children.observed import TrackedChild
from sparkwright_sidecar.controllers.children.polls import Poll


@dataclass(frozen=True)
class OnChild(decision.Action):
    child: TrackedChild


class ReadChild(OnChild):
    purpose = "read {child.key}"


class Rehearse(OnChild):
    purpose = "try out {child.key} in a dry run"


class Write(OnChild):
    """Create, update or adopt it, or delete it for a successor, as its step says."""

    purpose = "write {child.key}"


class ConfirmParent(decision.Action):
    purpose = "read it again before adopting orphans"


@dataclass(frozen=True)
class Delete(decision.Action):
    purpose = "delete {obj[kind]}/{obj[metadata][name]}"
    obj: Json


@dataclass(frozen=True)
class Annotate(decision.Action):
    purpose = "annotate {obj[kind]}/{obj[metadata][name]}"
    obj: Json
    annotations: Json


@dataclass(frozen=True)
class ReadPod(decision.Action):
    """Only starts the reading, whose end wakes the parent."""

    purpose = "read {poll.name}"
    poll: Poll[Any]


Action = ReadChild | Rehearse | Write | ConfirmParent | Delete | Annotate | ReadPod
Decision = decision.Decision[Action]
