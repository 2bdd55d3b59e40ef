"""Which jobs a change leaves waiting for a SparkHistoryServer. Files need not hold every server that a cluster has."""

from collections.abc import Iterator, Sequence

from sparkwright.lint.history_servers import awaited_server
from sparkwright.plan.pairing import Pair
from sparkwright.plan.result import Change, Effect
from sparkwright.plan.side import Entry, Environment, Key, Side
from sparkwright.text import some
from sparkwright_sidecar.api.kinds import HISTORY
from sparkwright_sidecar.api.problems import suggest

_STARTS = {Effect.CREATE, Effect.RERUN, Effect.RESUME, Effect.ROLL}


def note_waits(changes: Sequence[Change], kept: Sequence[Pair], new: Side) -> None:
    servers = {entry.key for entry in new.entries if entry.kind is HISTORY}
    lacking = {
        (entry.key, entry.source): server
        for entry in new.entries
        if entry.is_served and (server := _server_of(entry)).name and server not in servers
    }
    redirected = {(after.key, after.source) for before, after in kept if _server_of(before) != _server_of(after)}
    for change in changes:
        key = Key(change.kind, change.namespace, change.name)
        is_redirected = (key, change.source) in redirected and change.effect is not Effect.REFUSED
        needs_it = is_redirected or not _STARTS.isdisjoint(change.effects)
        if change.effect is Effect.DELETE:
            if jobs := sorted({job.name for (job, _), server in lacking.items() if server == key}):
                change.notes.append(f"Unless it is defined elsewhere, these will wait for it: {some(jobs)}")
        elif needs_it and (missing := lacking.get((key, change.source))):
            hint = suggest(missing.name, (each.name for each in servers if each.namespace == key.namespace))
            change.notes.append(f"It will wait for {missing}, unless that is defined elsewhere{hint}")


def waits_for_defaults(before: Environment, after: Environment, new: Side) -> Iterator[str]:
    """`*` stands for any namespace, where none is known."""
    own = [entry for entry in new.entries if entry.environment is after]
    known = {*(entry.key.namespace for entry in own), *after.operator.settings.namespace_settings}
    namespaces = after.operator.namespaces or known or {"*"}
    added = {_default_of(after, each) for each in namespaces} - {_default_of(before, each) for each in namespaces}
    if missing := sorted(f"{each.namespace}/{each.name}" for each in added - {entry.key for entry in own} if each.name):
        yield f"Jobs will wait for their default {HISTORY.name}, unless it is defined elsewhere: {some(missing)}"


def _server_of(entry: Entry) -> Key:
    namespace = entry.key.namespace
    return Key(HISTORY.name, namespace, awaited_server(entry.obj, entry.kind, entry.environment.operator, namespace))


def _default_of(environment: Environment, namespace: str) -> Key:
    settings = environment.operator.settings.for_namespace(namespace)
    return Key(HISTORY.name, namespace, settings.job_defaults.history_server)
