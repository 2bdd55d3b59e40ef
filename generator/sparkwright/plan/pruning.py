"""Which of a cluster's objects a sync of the files would delete. The files do not say which sync is theirs."""

from collections.abc import Collection, Mapping

from sparkwright.plan.pairing import renames
from sparkwright.plan.side import Entry, Key
from sparkwright.plan.syncing import Sync, is_applied, sync_of
from sparkwright.text import some


def pruned(
    live: Mapping[Key, Entry],
    declared: Mapping[Key, Entry],
    namespaces: Collection[str],
    named: str | None,
    notes: list[str],
) -> set[Key]:
    """What the files lack and their sync has made. Not a schedule's runs, nor what Airflow or another team made."""
    absent = [
        each for key, each in live.items() if key not in declared and not each.obj["metadata"].get("ownerReferences")
    ]
    nearby = [entry for entry in absent if entry.key.namespace in namespaces]
    moved = [was for was, _ in renames(absent, [entry for key, entry in declared.items() if key not in live])]
    if named is not None:
        syncs = {sync for entry in absent if (sync := sync_of(entry.obj)).name == named}
    else:
        syncs = {sync_of(live[key].obj) for key in declared if key in live} or _likely(nearby, moved, notes)
    # A mere field manager, such as kubectl, is also other teams' in their namespaces.
    gone = {entry.key for entry in absent if (sync := sync_of(entry.obj)) in syncs and sync.is_tracked}
    gone |= {entry.key for entry in [*nearby, *moved] if sync_of(entry.obj) in syncs}
    if left := [str(entry.key) for entry in nearby if entry.key not in gone]:
        why = (
            "as of another sync"
            if syncs or named
            else "though it cannot be told whose they are; name yours with --sync"
        )
        notes.append(f"Not in the files and taken to stay, {why}: {some(left)}")
    return gone


def _likely(nearby: list[Entry], moved: list[Entry], notes: list[str]) -> set[Sync]:
    """None of the files' objects exists yet: they may be renamed ones, or replace all that their sync had."""
    near = {entry.key for entry in nearby}
    renamed = {sync for entry in moved if (sync := sync_of(entry.obj)).is_tracked or entry.key in near}
    syncs = renamed or {sync_of(entry.obj) for entry in nearby if is_applied(entry.obj)}
    if len(syncs) != 1:
        return set()
    notes.append(f"The files are taken to be those of {min(syncs).name}; if they are another's, name it with --sync")
    return syncs
