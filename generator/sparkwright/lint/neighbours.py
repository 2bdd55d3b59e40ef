"""The objects among the files that a manifest can name."""

from pathlib import Path

from sparkwright.documents.templates import TAG
from sparkwright.lint.metadata import written_name
from sparkwright.lint.operator import DEFAULT_NAMESPACE
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.limits import excess_of


class Neighbours:
    """Of one kind."""

    def __init__(self, namespace: str | None) -> None:
        self._namespace = namespace or DEFAULT_NAMESPACE
        self._by_namespace: dict[str, dict[str, dict[str, Json]]] = {}

    def add(self, obj: Json, folder: str = "") -> None:
        if (name := written_name(obj, "name")) and not TAG.search(name):
            self._by_namespace.setdefault(self._place(obj), {}).setdefault(name, {})[folder] = obj

    def named_by(self, obj: Json, name: object, folder: str) -> Json | None:
        """In its namespace. Where several environments hold that name, the one in the nearest folder."""
        found = isinstance(name, str) and self._by_namespace.get(self._place(obj), {}).get(name)
        if not found:
            return None
        above = {Path(folder), *Path(folder).parents}
        nearest = found[max(found, key=lambda each: len(above & {Path(each), *Path(each).parents}))]
        return None if excess_of(nearest) else nearest

    def _place(self, obj: Json) -> str:
        return written_name(obj, "namespace") or self._namespace
