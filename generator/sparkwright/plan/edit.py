"""Two versions of one object, as each kind's judge gets them."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from sparkwright.documents.comparing import differing_paths
from sparkwright.plan.masking import find
from sparkwright.plan.side import Entry, Side
from sparkwright_sidecar.api.base import Json, format_time
from sparkwright_sidecar.api.problems import FieldPath, format_path
from sparkwright_sidecar.spark.application.raw_spec import mapping

MARKS = ("labels", "annotations")


@dataclass(frozen=True)
class Edit:
    before: Entry
    after: Entry
    old: Side
    new: Side
    now: datetime

    @cached_property
    def paths(self) -> list[FieldPath]:
        """Of the fields that differ."""
        return list(differing_paths(written_part(self.before.obj), written_part(self.after.obj)))

    @cached_property
    def changed_settings(self) -> list[str]:
        """The operator's values that differ for this object."""
        before, after = self.before.settings, self.after.settings
        if before is after:
            return []
        return [format_path(("values", *path)) for path in differing_paths(before.to_json(), after.to_json())]

    def fields(self, *within: FieldPath) -> list[str]:
        """Those that differ, at or below any of these paths."""
        return [format_path(path) for path in self.paths if any(path[: len(each)] == each for each in within)]

    def changes(self, path: FieldPath) -> bool:
        """Also where it comes or goes with its parent."""
        return bool(find(self.before.obj, path)[0] != find(self.after.obj, path)[0])

    def only(self, path: FieldPath) -> Json:
        """The object, had just that part of the edit been made."""
        obj: Json = _with_part(self.before.obj, self.after.obj, path)
        return obj

    def stored_before(self) -> Json:
        """With what the API server would have added to a file's object."""
        obj = self.before.obj
        if self.old.is_live:
            return obj
        added = {"uid": "planned", "generation": 1, "creationTimestamp": format_time(self.now), "managedFields": []}
        return obj | {"metadata": obj["metadata"] | added}

    def stored_after(self, status: Json | None) -> Json:
        """Just after the edit, while its status is still the old one."""
        was, obj = self.stored_before()["metadata"], self.after.obj
        generation = was["generation"] + (obj["spec"] != self.before.obj["spec"])
        metadata = was | {key: obj["metadata"].get(key) for key in MARKS} | {"generation": generation}
        if self.old.is_live:
            metadata["managedFields"] = obj["metadata"].get("managedFields")
        return obj | {"metadata": metadata, "status": status}


def _with_part(base: Any, source: Any, path: FieldPath) -> Any:
    if not path:
        return source
    step, rest = path[0], path[1:]
    if isinstance(step, int):
        return [*base[:step], _with_part(base[step], source[step], rest), *base[step + 1 :]]
    whole = (base or {}) | {step: _with_part((base or {}).get(step), (source or {}).get(step), rest)}
    return {key: value for key, value in whole.items() if value is not None}


def written_part(obj: Any) -> Json:
    """What a manifest decides."""
    metadata = mapping(mapping(obj).get("metadata"))
    return {"metadata": {key: metadata.get(key) or {} for key in MARKS}, "spec": mapping(obj).get("spec")}
