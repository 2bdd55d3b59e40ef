"""Defaults and merging. A section has fixed keys; any other mapping is the user's to fill."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from sparkwright_sidecar.api.base import Json


def fields_of(model: type[BaseModel]) -> Iterator[tuple[str, FieldInfo, type[BaseModel] | None]]:
    """Each key, its field, and its model if it is a section."""
    for name, field in model.model_fields.items():
        yield field.alias or name, field, _as_model(field.annotation)


def entry_model(field: FieldInfo) -> type[BaseModel] | None:
    """For a mapping from names of the user's choice to sections, their model."""
    return _as_model(get_args(field.annotation)[1]) if get_origin(field.annotation) is dict else None


def _as_model(kind: Any) -> type[BaseModel] | None:
    return kind if isinstance(kind, type) and issubclass(kind, BaseModel) else None


def with_defaults(model: type[BaseModel], data: Json) -> Json:
    """`data` with the default of each key that it lacks. Optional keys with no default stay out."""
    result: Json = {}
    for key, field, section in fields_of(model):
        if section:
            result[key] = with_defaults(section, data.get(key, {}))
        elif data.get(key) is not None:
            result[key] = data[key]
        elif (default := field.get_default(call_default_factory=True)) is not None:
            result[key] = default
    return result


def after_null(model: type[BaseModel]) -> Json:
    """What a null leaves of each key: nothing of a free mapping, and the default of anything else."""
    result: Json = {}
    for key, field, section in fields_of(model):
        default = after_null(section) if section else field.get_default(call_default_factory=True)
        if default is not None:
            result[key] = {} if isinstance(default, dict) and not section else default
    return result


def resolve_nulls(data: Json, fallbacks: Json) -> Json:
    """Drop each null of a mapping, and put the fallbacks in the gaps. The chart's helper does the same."""
    result = deepcopy(fallbacks)
    for key, value in data.items():
        if isinstance(value, dict):
            inner = fallbacks.get(key)
            result[key] = resolve_nulls(value, inner if isinstance(inner, dict) else {})
        elif value is not None:
            result[key] = value
    return result


def merge(base: Json, override: Json) -> Json:
    """As Helm merges values: mappings key by key, while anything else replaces."""
    result = dict(base)
    for key, value in override.items():
        both_mappings = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merge(base[key], value) if both_mappings else value
    return result
