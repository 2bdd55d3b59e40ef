"""What an import tells beside its output."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from sparkwright.errors import InputError
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import FieldPath


class Verdict(StrEnum):
    NOT_CARRIED = "not carried"
    CHECK = "check"
    # Reading goes on after an error, so that one run tells them all.
    ERROR = "error"


@dataclass(frozen=True, order=True)
class Origin:
    """A key or flag of the input."""

    file: str
    line: int
    key: str = ""
    path: FieldPath | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.key}" if self.key else f"{self.file}:{self.line}"

    def error(self, message: str) -> "Note":
        return Note(self, Verdict.ERROR, message)


@dataclass(frozen=True, order=True)
class Note:
    origin: Origin
    verdict: Verdict
    message: str

    def __str__(self) -> str:
        return f"{self.origin}: {self.verdict}: {self.message}"


class Refused(InputError):
    """A document or command cannot be converted, for the errors among these notes."""

    def __init__(self, notes: Iterable[Note]) -> None:
        errors = sorted({note for note in notes if note.verdict is Verdict.ERROR})
        self.errors = [f"{note.origin}: {note.message}" for note in errors]
        super().__init__("\n".join(self.errors))


@dataclass
class Imported:
    documents: list[Json] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    # The documents as they are to be printed, where their comments are kept.
    text: str | None = None

    def refuse(self, error: InputError) -> None:
        self.errors += error.errors if isinstance(error, Refused) else [str(error)]
