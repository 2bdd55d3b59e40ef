"""The next step for one parent. No I/O."""

from collections.abc import Iterator, Sequence

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.conditions import WaitReason
from sparkwright_sidecar.api.kinds import controller_of, is_owned
from sparkwright_sidecar.api.labels import is_restored
from sparkwright_sidecar.controllers.children import actions
from sparkwright_sidecar.controllers.children.actions import Action, Decision
from sparkwright_sidecar.controllers.children.observed import Observed, TrackedChild
from sparkwright_sidecar.controllers.decision import earliest
from sparkwright_sidecar.spark.longrunning import children
from sparkwright_sidecar.spark.longrunning.children import Step
from sparkwright_sidecar.spark.longrunning.health import APPLYING, LOOK_AGAIN, Obstacle, Outcome

_WRITES = (Step.CREATE, Step.UPDATE, Step.ADOPT, Step.REPLACE)


def decide(seen: Observed) -> Decision:
    if seen.view.is_deleting:
        return Decision("Deleting")  # Garbage collection removes the children.
    if seen.due_polls:
        return Decision("ReadingDue", actions.ReadPod(seen.due_polls[0]))
    litter = next((actions.Delete(obj) for obj in seen.declaration.litter if _is_there(seen, obj)), None)
    held_chore = litter or next(_annotations(seen, seen.declaration.annotations_if_held), None)
    if (invalid := seen.declaration.obstacle) and invalid.lasts_until_edited:
        return _report(seen, "Invalid", held_chore, invalid, is_applied=False)

    due = [child for child in seen.children.values() if child.step is not Step.NOTHING]
    if unread := next((child for child in due if not child.is_read), None):
        return _report(seen, "ChildDiffers", actions.ReadChild(unread), APPLYING, is_applied=False)
    block = next(filter(None, (_block(seen, child) for child in due)), None)
    writes = [child for child in due if child.step in _WRITES and not child.refusal and (child.is_repair or not block)]
    action = _next_write(seen, [child for child in writes if not child.is_written], is_blocked=block is not None)
    if block:
        return _report(seen, "Blocked", action or held_chore, block, is_applied=False)

    chore = litter or next(_annotations(seen, seen.declaration.annotations), None)
    # A child that still differs after its write is written again, until the loop finds that this has no effect.
    again = (actions.Write(child) for child in writes if child.step is Step.UPDATE)
    action = action or next(map(actions.Delete, _undeclared(seen)), None) or chore or next(again, None)
    # A label that cannot be set is worth telling, but makes nothing less ready.
    if action and not all(child.is_cosmetic for child in writes):
        return _report(seen, "ChildDiffers", action, APPLYING, is_applied=False)
    going = next((_going(child) for child in due if child.step is Step.AWAIT_DELETION), None)
    return _report(seen, "AsDeclared", action, going)


def _next_write(seen: Observed, writes: list[TrackedChild], *, is_blocked: bool) -> Action | None:
    if any(child.step is Step.ADOPT for child in writes) and not seen.is_parent_confirmed:
        # The parent has just been deleted with --cascade=orphan, and our cache shows the orphans but not the deletion.
        # To adopt them would have them collected.
        return actions.ConfirmParent()
    edits = [] if is_blocked else [child for child in writes if not child.is_repair]
    for child in edits:
        stops_a_pod = child.step is Step.REPLACE or children.next_pod(child.declared.obj, child.live or {})
        if not child.is_rehearsed and (len(edits) > 1 or stops_a_pod):
            return actions.Rehearse(child)
    return actions.Write(min(writes, key=lambda child: child.is_cosmetic)) if writes else None


def _block(seen: Observed, child: TrackedChild) -> Obstacle | None:
    """Why the whole edit must wait."""
    if child.step is Step.REPORT_NAME_TAKEN:
        message = f"{child.key} exists and is not this {seen.view.kind.name}'s; delete it, or use another name"
        return Obstacle(WaitReason.NAME_TAKEN, message)
    is_predecessors = child.live is not None and not is_owned(child.live, seen.view.obj)
    return _going(child) if child.step is Step.AWAIT_DELETION and is_predecessors else child.refusal


def _going(child: TrackedChild) -> Obstacle:
    return Obstacle(WaitReason.AWAITING_DELETION, f"Waiting for the earlier {child.key} to go")


def _undeclared(seen: Observed) -> Iterator[Json]:
    for key, obj in sorted(seen.labelled.items()):
        is_ours = is_owned(obj, seen.view.obj) or _is_restored_child(obj)
        if is_ours and not _is_declared(seen, key) and _is_there(seen, obj):
            yield obj


def _annotations(seen: Observed, changes: Sequence[tuple[Json, Json]]) -> Iterator[Action]:
    for obj, annotations in changes:
        if obj["metadata"]["uid"] not in seen.annotated:
            yield actions.Annotate(obj, annotations)


def _is_declared(seen: Observed, key: str) -> bool:
    return key in seen.children or key in seen.declaration.spared


def _is_there(seen: Observed, obj: Json) -> bool:
    return obj["metadata"]["uid"] not in seen.deleted and "deletionTimestamp" not in obj["metadata"]


def _is_restored_child(obj: Json) -> bool:
    """Made by us, and stripped of its owner by a restore. Not a claim: a person may have restored that for its data."""
    is_ours = children.DECLARED_KEYS["labels"] in (obj["metadata"].get("annotations") or ())
    is_orphan = is_restored(obj) and controller_of(obj) is None
    return is_ours and is_orphan and obj["kind"] != "PersistentVolumeClaim"


def _report(
    seen: Observed, situation: str, action: Action | None, obstacle: Obstacle | None = None, *, is_applied: bool = True
) -> Decision:
    view, obstacle = seen.view, obstacle or seen.declaration.obstacle
    live = {**seen.labelled, **{key: child.live for key, child in seen.children.items()}}
    owned = {key: obj for key, obj in live.items() if obj and is_owned(obj, view.obj)}
    hashes = view.status.children | {key: child.hashes for key, child in seen.children.items() if child.hashes}
    if is_applied:
        owned = {key: obj for key, obj in owned.items() if _is_declared(seen, key)}
        hashes = {key: each for key, each in hashes.items() if _is_declared(seen, key)}
    status = seen.declaration.status(view.obj, Outcome(owned, hashes, obstacle, is_applied), seen.now)
    looks_again = obstacle and obstacle is not APPLYING and not obstacle.lasts_until_edited
    until = earliest(seen.now + LOOK_AGAIN if looks_again else None, seen.declaration.until)
    return Decision(situation, action, status, until)
