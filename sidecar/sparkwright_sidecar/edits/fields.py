"""Telling a user's edit from another controller's write, and from the sync that undoes that write.

The run hash cannot: Kueue adds a toleration to a job, the job runs, Argo CD applies the manifest again, and the hash
has changed twice. So such a job also keeps a hash of each field as its user last wrote it, in `status.run.fieldHashes`.
While a field belongs to the other controller, its hash stays as it was, and so matches again after the sync.
`Writers` reads whose a field is from `metadata.managedFields`.
"""

from collections.abc import Collection, Container, Iterator, Mapping
from itertools import accumulate

import orjson

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.spark.application.run_hash import field_hashes

UNKNOWN = "unknown"
"""The other controller took the field before we saw the user's value. The user's next value is then no edit."""


def pack_writers(metadata: Json) -> bytes:
    """The entries that own part of the spec. Most jobs have one writer, and then nothing is kept."""
    entries = [entry for entry in metadata.get("managedFields") or () if "f:spec" in (entry.get("fieldsV1") or ())]
    if len(entries) < 2:
        return b""
    writers = [(entry.get("manager", ""), entry.get("time", ""), entry["fieldsV1"]["f:spec"]) for entry in entries]
    return bytes(memoryview(orjson.dumps(writers)))


class Writers:
    def __init__(self, packed: bytes) -> None:
        self._entries: list[tuple[str, str, Json]] = orjson.loads(packed or b"[]")

    def last_write(self, manager: str) -> str:
        """In whole seconds, by the API server's clock. Empty if it owns nothing."""
        return max((time for name, time, _ in self._entries if name == manager), default="")

    def wrote_last(self, manager: str) -> bool:
        return self.last_write(manager) >= max((time for _, time, _ in self._entries), default="~")

    def fields_of(self, managers: Container[str]) -> set[str]:
        """The fields that only these managers own, as paths such as `driver/tolerations`. A list is one field."""
        theirs: set[str] = set()
        others: set[str] = set()
        for name, _, fields in self._entries:
            if name in managers:
                theirs.update(path for path, is_leaf in _paths(fields, "") if is_leaf)
            else:
                others.update(path for path, _ in _paths(fields, ""))
        return theirs - others


def field_owners(obj: Json, *path: str) -> Iterator[Json]:
    """The entries of `managedFields` that own a field."""
    for entry in obj["metadata"].get("managedFields") or ():
        fields = entry.get("fieldsV1")
        for step in path:
            fields = (fields or {}).get(f"f:{step}")
        if fields is not None:
            yield entry


def _paths(fields: Json, prefix: str) -> Iterator[tuple[str, bool]]:
    for key, within in fields.items():
        if key.startswith("f:"):
            path = prefix + key.removeprefix("f:")
            yield path, not any(name.startswith("f:") for name in within)
            yield from _paths(within, f"{path}/")


def users_hashes(spec: Json, foreign: Collection[str], recorded: Mapping[str, str] | None) -> dict[str, str]:
    """`foreign` names the fields that another controller has written or removed."""
    if recorded is None:
        return with_unknown(field_hashes(spec), foreign)
    hashes = {path: digest for path, digest in field_hashes(spec).items() if not _is_within(path, foreign)}
    return hashes | {path: digest for path, digest in recorded.items() if _is_within(path, foreign)}


def with_unknown(hashes: Mapping[str, str], fields: Collection[str]) -> dict[str, str]:
    known = {path: digest for path, digest in hashes.items() if not _is_within(path, fields)}
    return known | dict.fromkeys(sorted(fields), UNKNOWN)


def differ(recorded: Mapping[str, str], current: Mapping[str, str]) -> bool:
    unknown = {path for path, digest in (*recorded.items(), *current.items()) if digest == UNKNOWN}
    paths = recorded.keys() | current.keys()
    return any(recorded.get(path) != current.get(path) and not _is_within(path, unknown) for path in paths)


def _is_within(path: str, fields: Container[str]) -> bool:
    return any(each in fields for each in accumulate(path.split("/"), "{}/{}".format))
