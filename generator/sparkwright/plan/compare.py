"""From two sides to a plan."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from sparkwright.plan import judging
from sparkwright.plan.edit import Edit
from sparkwright.plan.history_servers import note_waits
from sparkwright.plan.operator import operator_changes
from sparkwright.plan.pairing import Pairing, pair_up, renames
from sparkwright.plan.result import Change, Effect, Plan, Running
from sparkwright.plan.side import Entry, Key, Side
from sparkwright.plan.syncing import marks_to_keep
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import LIVE_STATES
from sparkwright_sidecar.api.kinds import APPLICATION, CONNECT, SCHEDULE
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.kinds import view_of


def compare(old: Side, new: Side, now: datetime) -> Plan:
    plan = Plan(now, notes=list(dict.fromkeys(new.notes)), errors=old.errors + new.errors)
    if not (old.entries or new.entries or old.environments or new.environments or plan.errors):
        plan.notes.append("Neither side holds a Spark manifest or the operator's values; check the path")
    elif old.entries and not (new.entries or plan.errors):
        plan.notes.append("The new side holds no Spark manifest at all")
    pairing = pair_up(old, new)
    judged = []
    removed = {
        name for name, obj in old.namespaces.items() if not (name in new.namespaces or marks_to_keep(obj) or new.errors)
    }
    # Servers last: what happens to one depends on whether its cluster's edit is refused.
    for before, after in sorted(pairing.kept, key=lambda pair: pair[0].kind is CONNECT):
        if after.key.namespace in removed:
            change = judging.deletion(before, now)
            change.fields = [f"Namespace/{after.key.namespace}"]
            judged.append((after, change))
        elif edited := judging.edited(Edit(before, after, old, new, now)):
            if edited.effect is Effect.REFUSED:
                new.refused.add(after.key)
            # Each `kubectl create` of it makes another object.
            judged.append((after, judging.creation(after, now) if after.has_generated_name else edited))
        else:
            plan.unchanged += after.document is not None
    plan.operators = operator_changes(old, new, pairing.kept, judged)
    plan.changes = [change for _, change in judged] + _come_and_gone(pairing, old, new, now)
    note_waits(plan.changes, pairing.kept, new)
    if old.is_live:
        running = _running(old.entries)
        for change in plan.changes:
            change.running = running.get(Key(change.kind, change.namespace, change.name), [])
    order = list(Effect)
    plan.changes.sort(key=lambda each: (order.index(each.effect), each.namespace, each.name, each.kind, each.source))
    return plan


def _come_and_gone(pairing: Pairing, old: Side, new: Side, now: datetime) -> list[Change]:
    """An object may only seem to have come or gone, if a file on the other side could not be read."""
    gone = [] if new.errors else [entry for entry in pairing.deleted if not entry.has_generated_name]
    come = [] if old.errors else pairing.created
    changes = {id(entry): judging.deletion(entry, now) for entry in gone}
    changes |= {id(entry): judging.creation(entry, now) for entry in come}
    for entry in come:
        _doubt_that_it_is_new(changes[id(entry)], entry, old, new, now)
    for before, after in renames(gone, come):
        deleted, created = changes[id(before)], changes[id(after)]
        deleted.renamed_to, created.renamed_from = (f"{each.key.namespace}/{each.key.name}" for each in (after, before))
        fields = [f"metadata.{f}" for f in ("namespace", "name") if getattr(before.key, f) != getattr(after.key, f)]
        deleted.fields, created.fields = fields, created.fields or fields
    return list(changes.values())


def _doubt_that_it_is_new(change: Change, entry: Entry, old: Side, new: Side, now: datetime) -> None:
    """So that `--fail-on` errs on the safe side."""
    if change.effect is not Effect.CREATE or entry.has_generated_name:
        return
    if old.is_partial and entry.kind is APPLICATION:
        change.cause(Effect.RERUN, [], "It may have been among what could not be read, and then runs again")
    namesake = old.entry_near(entry, entry.key)
    is_environments = entry.environment.name in entry.folder
    if namesake and not is_environments and (edited := judging.edited(Edit(namesake, entry, old, new, now))):
        change.cause(edited.effect, [], f"If it goes to the same cluster as {namesake.source}, it is an edit of that")


def _running(entries: Sequence[Entry]) -> dict[Key, list[Running]]:
    """What each object of a cluster has at work. A schedule has its runs."""
    running = defaultdict(list)
    for entry in entries:
        for each in _at_work(entry):
            running[entry.key].append(each)
            if schedule := entry.obj["metadata"].get("labels", {}).get(labels.SCHEDULED_APP_NAME):
                running[Key(SCHEDULE.name, entry.key.namespace, schedule)].append(each)
    return running


def _at_work(entry: Entry) -> Iterator[Running]:
    view = view_of(entry.obj)
    if isinstance(view, ApplicationView):
        if view.state in LIVE_STATES:
            yield Running(
                view.name, view.state, view.status.run.running_since or view.status.last_submission_attempt_time
            )
    elif entry.kind is not SCHEDULE and not view.is_suspended and (ready := view.status.true_condition("Ready")):
        yield Running(view.name, view.state, ready.last_transition_time)
