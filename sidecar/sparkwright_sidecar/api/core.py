"""Kubernetes' own types inside a spec. They stay plain dicts, schemaless in the CRDs, and are checked here.

The checks go by `core_types.json`, which `make generate` writes. A wrong type or a missing required field is an error.
An unknown key may belong to a later Kubernetes, even if it resembles a known one, so it is passed on with a warning.
"""

import difflib
import functools
import json
import re
import typing
from dataclasses import dataclass
from importlib import resources
from typing import Annotated, Any

from pydantic import BaseModel, Field, GetCoreSchemaHandler, ValidationError
from pydantic_core import CoreSchema, InitErrorDetails, core_schema

from sparkwright_sidecar.api.base import Json, Model
from sparkwright_sidecar.api.problems import FieldPath, Problem

QUANTITY = re.compile(
    r"([+-]?(?:[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30}))([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?"
)

_SCALARS: dict[str, tuple[tuple[type, ...], str]] = {
    "str": ((str,), "string_type"),
    "int": ((int,), "int_type"),
    "bool": ((bool,), "bool_type"),
    "port": ((int, str), "int_type"),
    "mapping": ((dict,), "dict_type"),
}
_TYPO = 'unknown field; did you mean "{}"?'
_SIMILARITY_OF_A_TYPO = 0.75
# Guessing is slow, and one object must not hold up the others.
_MOST_GUESSES = 20


@functools.cache
def _table() -> Any:
    return json.loads(resources.files(__package__).joinpath("core_types.json").read_bytes())


def core_types() -> dict[str, Json]:
    """For each type, `fields` with their types, and the `required` names."""
    types: dict[str, Json] = _table()["types"]
    return types


class _Inspection:
    def __init__(self, type_: str, value: Any) -> None:
        self.errors: list[InitErrorDetails] = []
        self.unknown: dict[FieldPath, str | None] = {}
        """Each unknown key, and the known one that it resembles."""
        self._visit(type_, value, ())

    def _visit(self, type_: str, value: Any, path: FieldPath) -> None:
        if type(value) is int and abs(value) >= 2**63:
            self._explain("is too large a number", value, path)
        elif scalar := _SCALARS.get(type_):
            if type(value) not in scalar[0]:
                self._report(scalar[1], value, path)
        elif type_ == "quantity":
            if type(value) not in (str, int, float) or not QUANTITY.fullmatch(str(value)):
                self._explain("must be a Kubernetes quantity, such as 500m, 2 or 4Gi", value, path)
        elif type_[0] == "[":
            if isinstance(value, list):
                for index, item in enumerate(value):
                    self._visit(type_[1:-1], item, (*path, index))
            else:
                self._report("list_type", value, path)
        elif not isinstance(value, dict):
            self._report("dict_type", value, path)
        elif not all(type(key) is str for key in value):
            self._explain("has a key that is not a string; put it in quotes", value, path)
        elif type_[0] == "{":
            for key, item in value.items():
                self._visit(type_[1:-1], item, (*path, key))
        else:
            self._visit_fields(type_, value, path)

    def _visit_fields(self, type_: str, value: Json, path: FieldPath) -> None:
        known = core_types()[type_]
        fields, missing = known["fields"], [key for key in known["required"] if key not in value]
        for key, item in value.items():
            if field_type := fields.get(key):
                if field_type != "str" or type(item) is not str:
                    self._visit(field_type, item, (*path, key))
                continue
            meant = _misspelling_of(key, fields) if len(self.errors) + len(self.unknown) < _MOST_GUESSES else None
            if meant in missing:
                # No Kubernetes would take it, and the misspelling says more than "is required".
                self._explain(_TYPO.format(meant), item, (*path, key))
                missing.remove(meant)
            else:
                self.unknown[*path, key] = meant
        for key in missing:
            self._report("missing", value, (*path, key))

    def _report(self, kind: str, value: Any, path: FieldPath) -> None:
        self.errors.append({"type": kind, "loc": path, "input": value})

    def _explain(self, message: str, value: Any, path: FieldPath) -> None:
        self.errors.append({"type": "value_error", "loc": path, "input": value, "ctx": {"error": ValueError(message)}})


def _misspelling_of(key: str, fields: dict[str, str]) -> str | None:
    # A later Kubernetes often extends a name, as with restartPolicyRules. That is no typo.
    by_lower_case = {name.lower(): name for name in fields if abs(len(name) - len(key)) <= 3}
    nearest = difflib.get_close_matches(key[:100].lower(), by_lower_case, n=1, cutoff=_SIMILARITY_OF_A_TYPO)
    return by_lower_case[nearest[0]] if nearest else None


@dataclass(frozen=True)
class Core:
    """Marks a dict as a type of `core_types`. A null fails, so `parse` reads the document again without it."""

    type_name: str

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self._validate, handler(source))

    def _validate(self, value: Json) -> Json:
        if errors := _Inspection(self.type_name, value).errors:
            raise ValidationError.from_exception_data(self.type_name, errors)
        return value


Affinity = Annotated[Json, Core("Affinity")]
Container = Annotated[Json, Core("Container")]
EnvFromSource = Annotated[Json, Core("EnvFromSource")]
EnvVar = Annotated[Json, Core("EnvVar")]
HostAlias = Annotated[Json, Core("HostAlias")]
IngressTls = Annotated[Json, Core("IngressTLS")]
Lifecycle = Annotated[Json, Core("Lifecycle")]
PersistentVolumeClaim = Annotated[Json, Core("PersistentVolumeClaim")]
PodDnsConfig = Annotated[Json, Core("PodDNSConfig")]
PodSecurityContext = Annotated[Json, Core("PodSecurityContext")]
PodTemplate = Annotated[Json, Core("PodTemplateSpec")]
ResourceList = Annotated[Json, Core("{quantity}")]
ResourceRequirements = Annotated[Json, Core("ResourceRequirements")]
SecurityContext = Annotated[Json, Core("SecurityContext")]
Service = Annotated[Json, Core("Service")]
Toleration = Annotated[Json, Core("Toleration")]
Volume = Annotated[Json, Core("Volume")]
VolumeMount = Annotated[Json, Core("VolumeMount")]


class SecretKeyRef(Model):
    name: str = Field(min_length=1, description="A Secret in the same namespace.")
    key: str = Field(min_length=1, description="A key of that Secret.")


def unknown_fields(model: BaseModel, path: FieldPath) -> list[Problem]:
    """A warning for each key of an embedded Kubernetes type that the table does not have."""
    problems = []
    values = vars(model)
    for name, alias, core in _nested_fields(type(model)):
        if not (value := values[name]):
            continue
        items = enumerate(value) if isinstance(value, list) else [(None, value)]
        for index, item in items:
            here = (*path, alias) if index is None else (*path, alias, index)
            if core:
                unknown = _Inspection(core.type_name, item).unknown
                problems += [_unknown_field((*here, *steps), meant) for steps, meant in unknown.items()]
            elif isinstance(item, BaseModel):
                problems += unknown_fields(item, here)
    return problems


def _unknown_field(path: FieldPath, meant: str | None) -> Problem:
    advice = f'did you mean "{meant}"?' if meant else "check its indentation."
    message = (
        f"is not a field here in Kubernetes {_table()['version']}; {advice} "
        "It is passed on, and the API server drops what it does not know"
    )
    return Problem(path, message, "warning", _TYPO.format(meant) if meant else "")


@functools.cache
def _nested_fields(model: type[BaseModel]) -> list[tuple[str, str, Core | None]]:
    """The fields that hold a Kubernetes type, or a model that may."""
    nested = []
    for name, field in model.model_fields.items():
        parts = [*field.metadata, *_parts(field.annotation)]
        core = next((part for part in parts if isinstance(part, Core)), None)
        if core or any(isinstance(part, type) and issubclass(part, BaseModel) for part in parts):
            nested.append((name, field.alias or name, core))
    return nested


def _parts(annotation: Any) -> list[Any]:
    return [annotation, *(part for argument in typing.get_args(annotation) for part in _parts(argument))]
