"""A parsed document, and where each part of it was written."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from typing import Any

from sparkwright.errors import InputError

# How much input is read. Each limit holds for one file, and is far above real use.
MAX_BYTES = 32 * 1024 * 1024
MAX_DEPTH = 100
MAX_ALIASED_VALUES = 1_000_000
MAX_ALIASED_CHARACTERS = MAX_BYTES

Path = Sequence[str | int]
Place = tuple[int, Any]
"""A value's line, with its text if it is a scalar, and otherwise a dict or list of its children's places."""


class DocumentError(InputError):
    def __init__(self, source: str, line: int | None, reason: str) -> None:
        self.source, self.line, self.reason = source, line, reason
        super().__init__(f"{source}:{line}: {reason}" if line else f"{source}: {reason}")


class DuplicateKeyError(DocumentError):
    """Unlike the other ambiguities, it has one reading wherever the file is taken at all: the last value."""


@dataclass(frozen=True, slots=True)
class Document:
    data: Any
    source: str
    place: Place = field(repr=False)
    # Things that parse, but that tools read in different ways. Only tolerant reading leaves any.
    ambiguities: Sequence[DocumentError] = ()

    @property
    def where(self) -> str:
        return f"{self.source}:{self.line_of()}"

    def line_of(self, path: Path = ()) -> int:
        """The line of the key or item at `path`, or of its nearest ancestor if the document lacks it."""
        return self._nearest(path)[0][0]

    def text_of(self, path: Path) -> str | None:
        """The scalar at `path` as it was written: "1.10" where `data` holds 1.1. None if there is no scalar."""
        (_, content), steps = self._nearest(path)
        return content if steps == len(path) and isinstance(content, str) else None

    def steps_written(self, path: Path) -> int:
        """How much of `path` the document has."""
        return self._nearest(path)[1]

    def get(self, path: Path) -> Any:
        return reduce(getitem, path, self.data) if self.steps_written(path) == len(path) else None

    def part(self, path: Path) -> "Document":
        """The value at `path`, which must exist, as a document that keeps its lines."""
        return Document(self.get(path), self.source, self._nearest(path)[0], self.ambiguities)

    def respelt_scalars(self) -> Iterator[tuple[tuple[str | int, ...], str, bool | int | float]]:
        """The path, text and value of each number or boolean that does not print as it was written."""
        for path, value in non_text_scalars(self.data):
            if isinstance(value, int | float) and (text := self.text_of(path)) and text != str(value).lower():
                yield path, text, value

    def _nearest(self, path: Path) -> tuple[Place, int]:
        place = self.place
        for steps, step in enumerate(path):
            children = place[1]
            in_list = isinstance(children, list) and isinstance(step, int) and 0 <= step < len(children)
            if not (in_list or (isinstance(children, dict) and step in children)):
                return place, steps
            place = children[step]
        return place, len(path)


def non_text_scalars(data: Any, path: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple[str | int, ...], Any]]:
    """Each number, boolean and null inside `data`, with its path."""
    if isinstance(data, dict | list):
        for step, child in data.items() if isinstance(data, dict) else enumerate(data):
            if not isinstance(child, str):
                yield from non_text_scalars(child, (*path, step))
    elif not isinstance(data, str):
        yield path, data
