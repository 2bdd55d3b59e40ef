"""A document being written. It knows where each part came from, so that a problem is told at the user's own line."""

from collections.abc import Iterable
from typing import Any

from sparkwright.importers.notes import Note, Origin, Refused, Verdict
from sparkwright.importers.source import Key, steps
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import FieldPath, Problem, format_path


class Target:
    def __init__(self, origin: Origin, notes: list[Note], data: Json | None = None) -> None:
        self.data: Json = data or {}
        self.notes = notes
        self._origins: dict[FieldPath, Origin] = {(): origin}

    def put(self, key: Key, value: Any, origin: Origin | None = None) -> None:
        """None sets nothing."""
        if value is None:
            return
        *parents, name = path = steps(key)
        holder: Any = self.data
        for step in parents:
            holder = holder[step] if isinstance(step, int) else holder.setdefault(step, {})
        holder[name] = value
        if origin:
            self.trace(path, origin)

    def trace(self, path: FieldPath, origin: Origin) -> None:
        self._origins[path] = origin

    def get(self, key: Key) -> Any:
        value: Any = self.data
        for step in steps(key):
            if isinstance(value, list) and isinstance(step, int):
                value = value[step] if step < len(value) else None
            else:
                value = value.get(step) if isinstance(value, dict) else None
        return value

    def remove(self, key: Key) -> None:
        """Also removes the mapping that held it, if that is left empty."""
        path = steps(key)
        holder = self.get(path[:-1])
        del holder[path[-1]]
        if not holder and len(path) > 1:
            self.remove(path[:-1])

    def origin(self, key: Key) -> Origin:
        path = steps(key)
        return next(self._origins[path[:end]] for end in range(len(path), -1, -1) if path[:end] in self._origins)

    def source_path(self, path: FieldPath) -> FieldPath | None:
        """Where the source had it, if it or a key around it was traced."""
        for end in range(len(path), 0, -1):
            if (origin := self._origins.get(path[:end])) and origin.path:
                return (*origin.path, *path[end:])
        return None

    def note(self, key: Key, verdict: Verdict, message: str) -> None:
        self.notes.append(Note(self.origin(key), verdict, message))

    def settle(self, problems: Iterable[Problem]) -> Json:
        """The document, unless lint would refuse it. Its warnings become notes."""
        refused = {note.origin for note in self.notes if note.verdict is Verdict.ERROR}
        if refused:
            # What could not be read is also missing, or wrong, in the result. That is no second problem.
            refused.add(self.origin(()))
        for problem in problems:
            if (origin := self.origin(problem.path)) not in refused:
                field = format_path(problem.path)
                message = problem.message if field in ("", origin.key) else f"as {field}: {problem.message}"
                self.notes.append(
                    Note(origin, Verdict.ERROR if problem.severity == "error" else Verdict.CHECK, message)
                )
        if any(note.verdict is Verdict.ERROR for note in self.notes):
            raise Refused(self.notes)
        return self.data
