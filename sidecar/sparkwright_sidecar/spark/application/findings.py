"""Collects what is wrong with an application, so that one reading reports all of it."""

from collections.abc import Iterable

from sparkwright_sidecar.api.differences import Difference
from sparkwright_sidecar.api.problems import FieldPath, Problem, format_path
from sparkwright_sidecar.spark.names import label_mistake

OURS: FieldPath = ()
"""The origin of a value that the operator or Spark supplies."""


class Findings:
    def __init__(self) -> None:
        self._problems: dict[Problem, None] = {}
        self._refused: set[FieldPath] = set()

    @property
    def problems(self) -> list[Problem]:
        """Errors first, each once."""
        return sorted(self._problems, key=lambda problem: problem.severity != "error")

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self._problems if problem.severity == "error"]

    def add(self, problems: Iterable[Problem]) -> None:
        self._problems.update(dict.fromkeys(problems))

    def error(self, path: FieldPath, message: str, difference: Difference | None = None) -> None:
        """A field's first error is its cause; any further one follows from it."""
        if path not in self._refused:
            self._refused.add(path)
            self._problems[Problem(path, message, difference=difference)] = None

    def warn(
        self, path: FieldPath, message: str, difference: Difference | None = None, *, harmless: bool = False
    ) -> None:
        self._problems[Problem(path, message, "warning", harmless=harmless, difference=difference)] = None

    def check_label(self, path: FieldPath, key: str, value: str = "") -> None:
        """Or, without a value, an annotation."""
        if mistake := label_mistake(key, value):
            self.error(path, mistake)

    def overridden(
        self, loser: FieldPath, winner: FieldPath, difference: Difference | None = None, *, harmless: bool = False
    ) -> None:
        """Two sources differ. A default may lose in silence; what the job's author wrote may not."""
        if is_written(loser) and loser not in self._refused:
            rival = f"{format_path(winner)} overrides it" if winner else "Spark or the operator sets this itself"
            self.warn(loser, f"has no effect, because {rival}; remove it", difference, harmless=harmless)


def is_written(origin: FieldPath) -> bool:
    """Whether a value is from the job's spec, rather than from a default or the file of defaults."""
    return origin[:1] == ("spec",) and origin[1:3] != ("sparkConfigMap", "spark-defaults.conf")
