"""Which object of the old side is which of the new."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from sparkwright.plan.side import Entry, Side
from sparkwright_sidecar.spark.application.raw_spec import mapping

Pair = tuple[Entry, Entry]


class Pairing(NamedTuple):
    kept: list[Pair]
    deleted: list[Entry]
    created: list[Entry]


def pair_up(old: Side, new: Side) -> Pairing:
    """By kind, namespace and name. Folders matter only where they tell two environments' namesakes apart."""
    names = {environment.name for environment in (*old.environments, *new.environments)}

    def identity(entry: Entry) -> Hashable:
        return entry.key, next((part for part in entry.folder if part in names), "")

    in_place = _match(old.entries, new.entries, lambda entry: (entry.key, entry.folder))
    moved = _match(in_place.deleted, in_place.created, identity)
    return Pairing(in_place.kept + moved.kept, moved.deleted, moved.created)


def renames(deleted: Sequence[Entry], created: Sequence[Entry]) -> list[Pair]:
    """Those that are most likely one object under two names, by the surest likeness first."""
    pairs: list[Pair] = []
    for likeness in (_spec_and_folder, _spec, _name, _program):
        found, deleted, created = _match(deleted, created, likeness)
        pairs += [(before, after) for before, after in found if before.key != after.key]
    return pairs


def _spec(entry: Entry) -> Hashable:
    return entry.kind, json.dumps(entry.obj.get("spec"), sort_keys=True)


def _spec_and_folder(entry: Entry) -> Hashable:
    return _spec(entry), entry.folder


def _name(entry: Entry) -> Hashable:
    return entry.kind, entry.key.name


def _program(entry: Entry) -> Hashable:
    spec = mapping(entry.obj.get("spec"))
    job = mapping(spec.get("template")) or spec
    program = [job.get(field) for field in ("mainApplicationFile", "mainClass", "arguments")]
    return (entry.kind, entry.folder, str(program)) if any(program) else entry.key


def _match(old: Sequence[Entry], new: Sequence[Entry], key: Callable[[Entry], Hashable]) -> Pairing:
    """Only where each side has exactly one of a key."""
    before, after = _grouped(old, key), _grouped(new, key)
    matched = {each for each, group in before.items() if len(group) == 1 == len(after.get(each, ()))}
    return Pairing(
        [(group[0], after[each][0]) for each, group in before.items() if each in matched],
        [entry for each, group in before.items() if each not in matched for entry in group],
        [entry for each, group in after.items() if each not in matched for entry in group],
    )


def _grouped(entries: Iterable[Entry], key: Callable[[Entry], Hashable]) -> dict[Hashable, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return groups
