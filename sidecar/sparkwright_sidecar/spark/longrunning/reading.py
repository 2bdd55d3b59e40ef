"""The first and the last step of reading any of these kinds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.core import unknown_fields
from sparkwright_sidecar.api.limits import excess_of
from sparkwright_sidecar.api.problems import InvalidSpec, ModelT, Problem, parse
from sparkwright_sidecar.spark import names
from sparkwright_sidecar.spark.longrunning.template_repair import as_written


@dataclass(frozen=True)
class Parent:
    """A resource that has passed its checks."""

    obj: Json
    warnings: list[Problem]

    @property
    def name(self) -> str:
        return str(self.obj["metadata"]["name"])

    @property
    def namespace(self) -> str:
        return str(self.obj["metadata"]["namespace"])


def read_spec(
    model: type[ModelT], obj: Json, repair: Callable[[Json, list[Problem]], Json]
) -> tuple[ModelT, list[Problem]]:
    """The spec with its mistakes repaired, and the findings so far. Raises InvalidSpec."""
    if excess := excess_of(obj):
        raise InvalidSpec([excess])
    problems = []
    if not names.is_service_name(obj["metadata"]["name"]):
        rule = f"{names.DNS_LABEL_RULE}, starting with a letter"
        problems.append(Problem(("metadata", "name"), f"becomes part of a Service's name, so it must be {rule}"))
    written: Any = obj.get("spec") or {}
    try:
        spec = parse(model, repair(written, problems) if isinstance(written, dict) else written, ("spec",))
    except InvalidSpec as error:
        raise InvalidSpec(as_written([*error.problems, *problems], obj)) from None
    return spec, [*problems, *unknown_fields(spec, ("spec",))]


def only_warnings(problems: list[Problem], obj: Json) -> list[Problem]:
    """The findings, by their paths in the manifest. Raises InvalidSpec, with all of them, if one is an error."""
    problems = as_written(problems, obj)
    if any(problem.severity == "error" for problem in problems):
        raise InvalidSpec(problems)
    return problems
