"""Kinds of value that several keys share. Each rule is one that the chart's JSON schema can state too."""

import re
from typing import Annotated, Any

import pydantic
from pydantic import AfterValidator, Field, GetCoreSchemaHandler, GetJsonSchemaHandler, WithJsonSchema
from pydantic_core import CoreSchema, core_schema

from sparkwright_sidecar.api.base import Json

LABEL = r"[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?"
SUBDOMAIN = r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?(?:\.[a-z0-9](?:[-a-z0-9]*[a-z0-9])?)*"
_WORD = r"[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_KEY = rf"(?:{SUBDOMAIN}/)?{_WORD}"
_REQUIREMENT = rf" *(?:(?:! *)?{_KEY}|{_KEY} *(?:==?|!=)(?: *{_WORD})?|{_KEY} +(?:in|notin) *\([-A-Za-z0-9_., ]+\)) *"

NAMESPACE_RULE = "a namespace name: at most 63 lower-case letters, digits and '-', with no '-' at either end"
# The Deployment's selector is made of these, and can never change.
SELECTOR_LABELS = [f"app.kubernetes.io/{name}" for name in ("name", "instance", "component")]
_SELECTOR_KEYS = "|".join(map(re.escape, SELECTOR_LABELS))
# Kustomize drops the quotes of an annotation's key, and then fails on a number, date, boolean or null.
_NOT_TEXT = r"true|True|TRUE|false|False|FALSE|null|Null|NULL|[0-9][-0-9._eE]*|0[xXoObB][0-9a-fA-F_]+"


class Matches:
    """A pattern whose refusal says in words what is wanted."""

    def __init__(self, pattern: str, wanted: str) -> None:
        self.pattern = f"^(?:{pattern})$"
        self.wanted = wanted

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self.check, handler(source))

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> Json:
        return {**handler(schema), "pattern": self.pattern}

    def check(self, text: str) -> str:
        if not re.fullmatch(self.pattern, text):
            raise ValueError(f"{text!r} must be {self.wanted}")
        return text


class _OnlyMatchingKeys:
    """For a mapping whose keys have a pattern. pydantic's own schema would let any other key through."""

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> Json:
        ((pattern, value),) = handler(schema)["patternProperties"].items()
        return {"type": "object", "propertyNames": {"pattern": pattern}, "additionalProperties": value}


def _or_empty(pattern: str, wanted: str) -> Matches:
    return Matches(f"(?:{pattern})?", wanted)


_NAME_RULE = "a name of lower-case letters, digits, '-' and '.', with a letter or digit at either end"

Namespace = Annotated[str, Matches(LABEL, NAMESPACE_RULE)]
BY_NAMESPACE = _OnlyMatchingKeys()
NamespaceOrAll = Annotated[str, _or_empty(LABEL, NAMESPACE_RULE)]
NamespacesText = Annotated[str, _or_empty(f" *{LABEL} *(?:, *{LABEL} *)*", f"comma-separated, each {NAMESPACE_RULE}")]
Namespaces = Annotated[
    Annotated[list[NamespaceOrAll], pydantic.Tag("list")] | Annotated[NamespacesText, pydantic.Tag("text")],
    # So that a refusal is about the form that was written.
    pydantic.Discriminator(lambda written: "list" if isinstance(written, list) else "text"),
]
Selector = Annotated[str, _or_empty(f"{_REQUIREMENT}(?:,{_REQUIREMENT})*", "a label selector, such as team=data")]
Name = Annotated[str, Field(max_length=200), Matches(SUBDOMAIN, _NAME_RULE)]
OptionalName = Annotated[str, Field(max_length=200), _or_empty(SUBDOMAIN, _NAME_RULE)]
ShortName = Annotated[str, _or_empty(LABEL, "at most 63 lower-case letters, digits and '-'")]
_HOST_RULE = "a host name in lower case, such as console.example.com, with no scheme, port, path or wildcard"
Host = Annotated[str, Field(max_length=253), Matches(SUBDOMAIN, _HOST_RULE)]
# An Ingress takes no IP address, and no top-level domain begins with a digit.
IngressHost = Annotated[
    str, Field(max_length=253), _or_empty(rf"(?:{LABEL}\.)*[a-z](?:[-a-z0-9]*[a-z0-9])?", _HOST_RULE)
]
Repository = Annotated[
    str,
    Matches(
        r"(?:[A-Za-z0-9.-]+:[0-9]+/)?[A-Za-z0-9][A-Za-z0-9._/-]*",
        "an image name alone; its tag goes in image.tag and its digest in image.digest",
    ),
]
Tag = Annotated[str, _or_empty(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}", "an image tag: letters, digits, '_', '.', '-'")]
Digest = Annotated[str, _or_empty(r"[a-z0-9]+:[a-f0-9]+", "a digest: sha256: and hexadecimal digits")]
Duration = Annotated[str, Matches(r"(?:[0-9]+(?:ms|s|m|h))+", "a duration, such as 30s")]
Port = Annotated[int, Field(ge=1, le=65535)]
Count = Annotated[int, Field(ge=0, le=2**31 - 1)]
Positive = Annotated[int, Field(ge=1, le=2**31 - 1)]

_KEY_RULE = Matches(_KEY, "a key such as example.com/team: letters, digits, '-', '_' and '.'")
_VALUE_RULE = _or_empty(_WORD, "a label value: at most 63 letters, digits, '-', '_' and '.'")


def _mapping(value_rule: Matches | None, forbidden_keys: str, why: str) -> tuple[AfterValidator, WithJsonSchema]:
    """The check and the schema of labels or annotations. pydantic's own schema would let a bad key through."""

    def check(mapping: dict[str, str]) -> dict[str, str]:
        for key in mapping:
            if re.fullmatch(forbidden_keys, key):
                raise ValueError(f"the key {key} {why}")
        return mapping

    keys = {"pattern": _KEY_RULE.pattern, "not": {"pattern": f"^(?:{forbidden_keys})$"}}
    value = {"type": "string", **({"pattern": value_rule.pattern} if value_rule else {})}
    return AfterValidator(check), WithJsonSchema(
        {"type": "object", "propertyNames": keys, "additionalProperties": value}
    )


_Key = Annotated[str, _KEY_RULE]
# The name of a metric's label cannot begin with a digit.
_LETTER_FIRST = r"[A-Za-z](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
MetricLabel = Annotated[
    str,
    Field(max_length=317),
    Matches(
        rf"[a-z](?:[-a-z0-9.]*[a-z0-9])?/{_WORD}|{_LETTER_FIRST}",
        "a label's key that begins with a letter, such as team or example.com/team",
    ),
]
_Labels = dict[_Key, Annotated[str, _VALUE_RULE]]
Labels = Annotated[_Labels, *_mapping(_VALUE_RULE, "", "is empty")]
OwnLabels = Annotated[
    _Labels, *_mapping(_VALUE_RULE, _SELECTOR_KEYS, "is part of the Deployment's selector; use another label")
]
Annotations = Annotated[
    dict[_Key, str],
    *_mapping(None, _NOT_TEXT, "is not read as text by Kustomize; give it a prefix, as in example.com/"),
]
