"""Unquoted words that YAML turns into something else: 1.10, no, 010."""

import json
import re
from dataclasses import replace

from sparkwright.documents import Document
from sparkwright.documents.scalars import resolve
from sparkwright.lint.passwords import is_secret_key
from sparkwright_sidecar.api.problems import QUOTE_IT, FieldPath, Problem

_OCTAL = re.compile(r"[-+]?0[0-7_]+")
_FILE_MODES = ("mode", "defaultMode")
_TEXT_MAPS = ("labels", "annotations", "nodeSelector", "matchLabels", "sparkConf", "hadoopConf", "envVars")
_TEXT_LISTS = ("args", "arguments", "command", "values")


def as_written(problem: Problem, document: Document) -> Problem:
    """Tell a problem in terms of what the file says, which is not always what YAML made of it."""
    text = document.text_of(problem.path)
    if text is None or not problem.path:
        return problem
    if is_secret_key(str(problem.path[-1])) and problem.wrong_quoting == "unquoted":
        return replace(problem, message=f"must be a string; {QUOTE_IT}")
    if problem.wrong_quoting == "quoted" and isinstance(resolve(text), bool | int | float):
        return replace(problem, message=f"{problem.message}; remove the quotes")
    for path, _, value in document.respelt_scalars():
        if path == problem.path and text not in problem.message.replace('"', " ").split():
            if problem.wrong_quoting == "unquoted":
                return replace(problem, message=f"must be a string, but {_reads(text, value)}; {_quote(text)}")
            return replace(problem, message=f"{problem.message} ({_reads(text, value)})")
    return problem


def find_respelt(document: Document, reported: set[FieldPath]) -> list[Problem]:
    """Changed scalars that no model caught, since they sit in a free-form part or are still a valid number."""
    problems = []
    for path, text, value in document.respelt_scalars():
        if path in reported or not path or path[0] == "status" or is_secret_key(str(path[-1])):
            continue
        parent = path[-2] if len(path) > 1 else None
        if parent in _TEXT_MAPS or parent in _TEXT_LISTS or path[-1] in ("value", "name", "tag"):
            problems.append(Problem(path, f"{_reads(text, value)}; {_quote(text)}", "warning"))
        elif _OCTAL.fullmatch(text) and path[-1] not in _FILE_MODES and value != int(text.replace("_", "")):
            problems.append(Problem(path, f"{_reads(text, value)}, in octal; drop the leading zero", "warning"))
    return problems


def _reads(text: str, value: bool | int | float) -> str:
    return f"YAML reads {text} as {json.dumps(value)}"


def _quote(text: str) -> str:
    return f'write "{text}" in quotes'
