"""What a kind's `decide` returns."""

from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar, Generic, TypeVar

from sparkwright_sidecar.api.status import Status


@dataclass(frozen=True)
class Action:
    """A request, or a few that stand or fall together. The kind's `execute` makes them."""

    purpose: ClassVar[str]
    """Completes "cannot ...", and may name the action's fields in braces. The loop tells actions apart by it."""

    def __str__(self) -> str:
        return self.purpose.format_map(vars(self))


ActionT_co = TypeVar("ActionT_co", bound=Action, covariant=True)


@dataclass(frozen=True)
class Decision(Generic[ActionT_co]):
    situation: str
    """Names what was found, for the log and for tests."""
    action: ActionT_co | None = None
    """What to do next. The loop then observes and decides again."""
    status: Status | None = None
    """What to report if there is no action, or if it has failed. None keeps the stored status."""
    until: datetime | None = None
    """When to look again, if no event comes first."""


def earliest(*times: datetime | None) -> datetime | None:
    return min(filter(None, times), default=None)
