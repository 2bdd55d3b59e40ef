"""The Events that follow from a change of a parent's status, once it is stored."""

from sparkwright_sidecar.api.children import SCALING_LIMITED
from sparkwright_sidecar.api.conditions import READY, WAITING, WaitReason
from sparkwright_sidecar.controllers.children.actions import Decision
from sparkwright_sidecar.controllers.children.observed import Observed
from sparkwright_sidecar.controllers.children.observer import Observer


def announce(observer: Observer, seen: Observed, _: Decision) -> None:
    events, before, after = observer.context.events, seen.view, observer.view
    if not before.is_observed:
        events.warnings(after.obj, "SpecWarning", seen.declaration.warnings)
    if after.stalled:
        events.warning(after.obj, after.stalled.reason, after.stalled.message)
        return
    for type_ in (WAITING, READY, SCALING_LIMITED):
        old, new = before.status.true_condition(type_), after.status.true_condition(type_)
        if new and not (old and old.reason == new.reason):
            say = events.normal if type_ == READY or new.reason == WaitReason.AWAITING_DELETION else events.warning
            say(after.obj, new.reason, new.message)
