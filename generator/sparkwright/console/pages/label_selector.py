"""Kubernetes' label selectors, for objects that have already been listed."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from sparkwright.errors import InputError
from sparkwright.text import shorten
from sparkwright_sidecar.spark.names import is_label_key, is_label_value

_COMMA_OUTSIDE_A_SET = re.compile(r",(?![^()]*\))")
_REQUIREMENT = re.compile(
    r"!\s*(?P<absent>\S+)|(?P<key>[\w./-]+)(?:\s*(?P<is>==?|!=)(?P<value>[^,]*)|\s+(?P<in>in|notin)\s*\((?P<set>.*)\))?"
)


class Requirement(NamedTuple):
    key: str
    values: frozenset[str] | None
    """None is any."""
    is_negated: bool

    def admits(self, labels: Mapping[str, str]) -> bool:
        return (self.key in labels and (self.values is None or labels[self.key] in self.values)) != self.is_negated


def parse_selector(text: str) -> list[Requirement]:
    return [_requirement(each.strip()) for each in _COMMA_OUTSIDE_A_SET.split(text)] if text else []


def _requirement(text: str) -> Requirement:
    if found := _REQUIREMENT.fullmatch(text):
        key, operator = found["absent"] or found["key"], found["is"] or found["in"]
        values = frozenset(map(str.strip, (found["value"] or found["set"] or "").split(",")))
        if is_label_key(key) and all(map(is_label_value, values)):
            return Requirement(key, values if operator else None, bool(found["absent"]) or operator in ("!=", "notin"))
    forms = "`team=data`, `team!=data`, `team in (data,ml)`, `team` or `!team`"
    raise InputError(f"{shorten(text, 80)!r} is no label selector. Write {forms}, with commas between them.")
