"""The templates, and how they run natively. `go_templates` gives each construct the same meaning under Helm."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from sparkwright.errors import InputError
from sparkwright.values.arguments import LARGEST_ARGUMENT, LARGEST_NAMESPACE_SETTINGS, SETTING_KEYS
from sparkwright.values.helm_json import to_json
from sparkwright.values.model import Console
from sparkwright.values.shape import with_defaults
from sparkwright_sidecar import __version__
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import KINDS
from sparkwright_sidecar.api.metric_labels import RESERVED

_PACKAGE = Path(__file__).parent.parent
# A wheel holds them in the package; a checkout has them at its top.
TEMPLATES = _PACKAGE / "templates" if (_PACKAGE / "templates/files").is_dir() else _PACKAGE.parent.parent / "templates"
CONTEXT_TEMPLATE = "_context.j2"


class Verbatim(str):
    """Text that is printed as it is. Every other value is printed as JSON."""


def constants() -> Json:
    """What the templates know beside the values and the release."""
    return {
        "version": __version__,
        "plurals": {kind.controller: kind.plural for kind in KINDS},
        "settingKeys": SETTING_KEYS,
        "reservedMetricLabels": RESERVED,
        "largestArgument": LARGEST_ARGUMENT,
        "largestNamespaceSettings": LARGEST_NAMESPACE_SETTINGS,
        "consoleDefaults": with_defaults(Console, {}),
    }


def templates_like(pattern: str) -> list[str]:
    return sorted(path.relative_to(TEMPLATES).as_posix() for path in TEMPLATES.glob(pattern) if path.is_file())


def read_template(name: str) -> str:
    return (TEMPLATES / name).read_text(encoding="utf-8")


def _fail(message: str) -> NoReturn:
    raise InputError(message)


FILTERS: dict[str, Callable[..., Any]] = {
    "tojson": to_json,
    "merge": lambda base, *others: {key: value for each in (base, *others) for key, value in each.items()},
    "pick": lambda mapping, keys: {key: mapping[key] for key in keys if key in mapping},
    "omit": lambda mapping, unwanted: {key: value for key, value in mapping.items() if key != unwanted},
    "keys": sorted,
    "section": lambda mapping, key: mapping.get(key, {}),
    "bytes": lambda text: len(text.encode()),
    "has": lambda mapping, key: key in mapping,
    "concat": lambda first, second: [*first, *second],
    "compact": lambda items: [item for item in items if item],
    "unique": lambda items: list(dict.fromkeys(items)),
    "join": lambda items, separator: separator.join(items),
    "split": lambda text, separator: text.split(separator),
    "replace": lambda text, old, new: text.replace(old, new),
    "contains": lambda text, part: part in text,
    "lower": str.lower,
    "head": lambda text, length: text[:length],
    # Patterns keep to what Python and Go read alike.
    "matches": lambda text, pattern: re.fullmatch(pattern, text) is not None,
    "substitute": lambda text, pattern, new: re.sub(pattern, lambda _: new, text),
}


class _Environment(Environment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        # `context.values` must be the key, not the method of dict.
        return obj[attribute]


@cache
def environment() -> Environment:
    result = _Environment(
        loader=FileSystemLoader(TEMPLATES),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        optimized=False,
        finalize=lambda value: value if isinstance(value, Verbatim) else to_json(value),
    )
    result.filters = dict(FILTERS)
    # Natively a CRD's spec is joined on afterwards, which spares a parse of its thousands of lines.
    result.globals = {"fail": _fail, "crd_spec": lambda plural: Verbatim()}
    result.globals["file"] = lambda name: read_template(f"files/{name}")
    return result


def run_templates(values: Json, name: str, namespace: str) -> str:
    """The YAML stream of all objects."""
    if not values["enabled"]:
        return ""
    context = {"values": values, "release": {"name": name, "namespace": namespace}, **constants()}
    context |= vars(environment().get_template(CONTEXT_TEMPLATE).make_module(context))
    return "".join(environment().get_template(each).render(context) for each in templates_like("*.yaml.j2"))
