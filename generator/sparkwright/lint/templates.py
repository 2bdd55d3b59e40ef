"""A manifest that Airflow, or another program, renders before it is applied."""

import json
import re
from collections.abc import Iterator
from typing import Any

from sparkwright.documents import Document
from sparkwright.documents.templates import TAG, Template, parse_template
from sparkwright.lint.findings import Finding, Rule
from sparkwright.lint.identity import identify, is_object
from sparkwright.lint.kustomize.built import BuiltDocument
from sparkwright.lint.manifest import display_name
from sparkwright.lint.partial import Unknown
from sparkwright.text import some
from sparkwright_sidecar.api.problems import UNKNOWN_FIELD, FieldPath, format_path
from sparkwright_sidecar.spark.application.conf_rules import REFUSED_PROPERTIES

_REFUSED_KEYS = tuple(f"[{json.dumps(key)}]" for key in REFUSED_PROPERTIES)
# A finding on one of these is not about what they hold.
_WHOLE_PARTS = re.compile(r"(^|\.)(metadata|spec|template|driver|executor|server|master|sparkConf)$|^$")


def spark_templates(text: str, source: str) -> list[Document]:
    """The objects of a file that is YAML only without its tags, if one of them is ours."""
    objects: list[Document] = [each for each in parse_template(text, source) if is_object(each.data)]
    return objects if any(identify(each.data)[0] for each in objects) else []


def allow_for_templates(document: Document, findings: list[Finding]) -> list[Finding]:
    """One `not-checked` warning in place of the findings that rendering may clear. A build is synced as it is."""
    is_template = isinstance(document, Template) and identify(document.data)[0] is not None
    if isinstance(document, BuiltDocument) or not (findings or is_template):
        return findings
    paths = {format_path(path): path for path in _templated(document.data, ())}
    unknown = Unknown(set(paths), anything=isinstance(document, Template) and document.has_gaps)
    holders = {format_path(path[:depth]) for path in paths.values() for depth in range(len(path))}
    kept = [finding for finding in findings if _stands(finding, unknown, holders)]
    if len(kept) == len(findings) and not is_template:
        return findings
    places = [*paths, *["the lines that it generates"] * unknown.anything]
    if not places:
        places = ["the alternatives after the first"]
    message = (
        f"is a template, and not checked at {some(places)}; the cluster would refuse or misread it unrendered. "
        "Lint what is rendered, or pass --ignore not-checked"
    )
    line = min((document.line_of(path) for path in paths.values()), default=document.line_of())
    return [Finding(document.source, line, "warning", Rule.NOT_CHECKED, message, display_name(document.data)), *kept]


def _templated(data: Any, path: FieldPath) -> Iterator[FieldPath]:
    if isinstance(data, str) and TAG.search(data):
        yield path
    elif isinstance(data, dict | list):
        for step, child in data.items() if isinstance(data, dict) else enumerate(data):
            yield from [(*path, step)] if TAG.search(str(step)) else _templated(child, (*path, step))


def _stands(finding: Finding, unknown: Unknown, holders: set[str]) -> bool:
    field, message = finding.field, finding.message
    if TAG.search(field) or unknown.may_explain(field, message):
        return False
    if finding.rule is Rule.NULL_IN_GIT and unknown.anything:
        return False
    is_about_the_key = message.startswith((UNKNOWN_FIELD, "has no effect")) or field.endswith(_REFUSED_KEYS)
    if is_about_the_key or finding.rule in (Rule.PLAINTEXT_SECRET, Rule.TTL_IN_GIT):
        return True
    return not (unknown.holds(field) or (field in holders and not _WHOLE_PARTS.search(field)))
