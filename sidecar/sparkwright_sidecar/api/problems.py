"""What is wrong with a document, told by field."""

import difflib
import json
import re
import typing
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from sparkwright_sidecar.api.differences import Difference

FieldPath = tuple[str | int, ...]
ModelT = TypeVar("ModelT", bound=BaseModel)

QUOTE_IT = "put it in quotes"
UNKNOWN_FIELD = "unknown field"

# Of more than these, the nearest says more than the list.
_CHOICES_LISTED = 10
_EXPECTED = {
    "string_type": "a string",
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "list_type": "a list",
    "dict_type": "a mapping",
    "model_type": "a mapping",
}


@dataclass(frozen=True, slots=True)
class Problem:
    """One finding. The path starts at the document's root; the message includes the fix."""

    path: FieldPath
    message: str
    severity: Literal["error", "warning"] = "error"
    lint_error: str = ""
    """Set on a warning that is most likely a mistake. `lint` refuses it in these words, while it is cheap to mend."""
    wrong_quoting: Literal["", "unquoted", "quoted"] = field(default="", compare=False)
    """Text was expected and YAML made something else of it, or the other way round."""
    harmless: bool = field(default=False, compare=False)
    """A warning of something that is only superfluous: the object runs as its author meant."""
    malformed: bool = field(default=False, compare=False)
    """The document does not fit its model here, so no rule has been applied to any of it."""
    difference: Difference | None = field(default=None, compare=False)
    """Kubeflow's operator would do otherwise."""

    @classmethod
    def superfluous(cls, path: FieldPath, message: str) -> "Problem":
        return cls(path, message, "warning", harmless=True)

    def for_lint(self) -> "Problem":
        return Problem(self.path, self.lint_error, difference=self.difference) if self.lint_error else self

    def __str__(self) -> str:
        return f"{format_path(self.path)}: {self.message}" if self.path else self.message


class InvalidSpec(Exception):
    """A document that cannot be acted on until someone edits it."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__("; ".join(map(str, self.problems)))

    @property
    def errors(self) -> str:
        """Without the warnings."""
        return "; ".join(str(problem) for problem in self.problems if problem.severity == "error")


def format_path(path: Sequence[str | int]) -> str:
    """`spec.volumes[0].name`, or `spec.sparkConf["a.b"]` for a key that is no plain word."""
    text = ""
    for step in path:
        if isinstance(step, str) and step.replace("-", "_").isidentifier():
            text += f".{step}"
        else:
            text += f"[{json.dumps(step, default=str)}]"
    return text.removeprefix(".")


def suggest(word: str, known: Iterable[str]) -> str:
    """`; did you mean "x"?` for the nearest of the known words, or nothing."""
    by_lower_case = {name.lower(): name for name in known}
    nearest = difflib.get_close_matches(word.lower().replace("_", ""), by_lower_case, n=1)
    return f'; did you mean "{by_lower_case[nearest[0]]}"?' if nearest else ""


def parse(model: type[ModelT], data: Any, path: FieldPath = ()) -> ModelT:
    """Read `data`, found at `path`, as `model`. A null counts as absent, as it does to the API server."""
    try:
        return model.model_validate(data, by_name=False)
    except ValidationError:
        pass
    try:
        return model.model_validate(without_nulls(data), by_name=False)
    except ValidationError as error:
        by_path: dict[FieldPath, Problem] = {}
        for details in error.errors():
            problem = _explain(model, data, details, path)
            by_path.setdefault(problem.path, replace(problem, malformed=True))
        raise InvalidSpec(by_path.values()) from None


def without_nulls(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: without_nulls(value) for key, value in data.items() if value is not None}
    if isinstance(data, list):
        return [without_nulls(item) for item in data]
    return data


def _explain(model: type[BaseModel], data: Any, details: ErrorDetails, root: FieldPath) -> Problem:
    kind, value = details["type"], details["input"]
    path = _steps_in(data, details["loc"])
    if kind == "missing":
        return Problem((*root, *path[: len(details["loc"]) - 1], details["loc"][-1]), "is required; add it")
    if kind == "extra_forbidden":
        known = _field_names(model, path[:-1])
        hint = suggest(str(path[-1]), known) or "; remove it, or check its indentation"
        return Problem((*root, *path), f"{UNKNOWN_FIELD}{hint}")
    if kind in _EXPECTED:
        message = f"must be {_EXPECTED[kind]}, not {_describe(value)}"
        if kind == "string_type" and isinstance(value, bool | int | float):
            return Problem((*root, *path), f"{message}; {QUOTE_IT}", wrong_quoting="unquoted")
        is_quoted = kind in ("int_type", "float_type", "bool_type") and isinstance(value, str)
        return Problem((*root, *path), message, wrong_quoting="quoted" if is_quoted else "")
    if kind == "value_error":
        return Problem((*root, *path), details["msg"].removeprefix("Value error, "))
    if kind == "too_short" and value == []:
        return Problem((*root, *path), "must not be empty; add an item, or remove the field")
    choices = re.findall(r"'(\w+)'", details["msg"]) if kind == "literal_error" else []
    if len(choices) > _CHOICES_LISTED and (hint := suggest(str(value), choices)):
        return Problem((*root, *path), f"cannot be {_describe(value)}{hint}")
    rule = details["msg"].removeprefix("Input ")
    return Problem((*root, *path), f"{rule[0].lower()}{rule[1:]}; found {_describe(value)}")


def _steps_in(data: Any, location: FieldPath) -> FieldPath:
    """The steps that exist in the document: pydantic adds others, for the members of a union."""
    steps: list[str | int] = []
    for step in location:
        in_list = isinstance(data, list) and isinstance(step, int) and step < len(data)
        if in_list or (isinstance(data, dict) and step in data):
            steps.append(step)
            data = data[step]
    return tuple(steps)


def _field_names(model: type[BaseModel], path: FieldPath) -> list[str]:
    for step in path:
        for name, info in model.model_fields.items():
            if step == (info.alias or name):
                model = _model_within(info.annotation) or model
                break
    return [info.alias or name for name, info in model.model_fields.items()]


def _model_within(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_within, typing.get_args(annotation))), None)


def _describe(value: Any) -> str:
    if isinstance(value, dict):
        return "a mapping"
    if isinstance(value, list):
        return "a list"
    text = json.dumps(value, default=str)
    return text if len(text) <= 60 else text[:57] + "..."
