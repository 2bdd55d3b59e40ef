"""Reads a Jinja template, such as Airflow's, as far as it can be read without its variables. Nothing is evaluated."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sparkwright.documents.document import Document, DocumentError, DuplicateKeyError
from sparkwright.documents.reading import parse_documents
from sparkwright.documents.text import normalize

# Spark and the operator fill in their own: {{APP_ID}}, {{EXECUTOR_ID}}, {{SPARK_VERSION}}, {{$appName}} and its like.
_OWN = r"\s*\$|(?:APP_ID|EXECUTOR_ID|SPARK_VERSION)\}\}"
TAG = re.compile(rf"\{{%|\{{\{{(?!{_OWN})")

_TRIMMING = re.compile(r"(?<=\{[{%#])-|-(?=[}%#]\})")
_MASK = re.compile(r"__expression_(\d+)__")
_ALONE_ON_ITS_LINE = re.compile(rf"^[ \t]*(?:{_MASK.pattern}[ \t]*)+$", re.MULTILINE)
_BLOCKS = ("if", "for", "macro", "set", "call")


@dataclass(frozen=True, slots=True)
class Template(Document):
    """Its expressions stand in `data` as text. Of alternatives it has the first, and a loop's body once."""

    has_gaps: bool = False
    """Whole lines come from elsewhere, so any field may be missing."""


def parse_template(text: str, source: str) -> list[Template]:
    """For text that is no YAML as it stands. Empty unless it is YAML without its tags."""
    if not TAG.search(text):
        return []
    from jinja2 import TemplateSyntaxError

    expressions: list[str] = []
    try:
        masked, gaps = _ALONE_ON_ITS_LINE.subn("", "".join(_masked(normalize(text), expressions)))
        documents = parse_documents(masked, source, tolerant=True)
    except (TemplateSyntaxError, DocumentError):
        return []
    # Two conditions may each give the same key.
    excused = DuplicateKeyError if "{%" in text else ()
    return [
        Template(
            _unmasked(each.data, expressions),
            source,
            each.place,
            [error for error in each.ambiguities if not isinstance(error, excused)],
            has_gaps=bool(gaps),
        )
        for each in documents
    ]


def _pieces(text: str) -> Iterator[tuple[str, str, list[str]]]:
    """Each run of text or tag: its sort, itself, and its words."""
    from jinja2 import Environment

    tag: list[str] = []
    # Trimming would move the lines. Our own variables are hidden behind a character that YAML forbids.
    text = re.sub(rf"\{{\{{(?={_OWN})", "\0", _TRIMMING.sub("", text))
    for _, token, value in Environment(keep_trailing_newline=True).lex(text):
        tag.append(value.replace("\0", "{{"))
        if token in ("data", "raw_begin") or token.endswith("_end"):
            yield token.partition("_")[0], "".join(tag), [word for word in tag[1:-1] if word.strip()]
            tag = []


def _masked(text: str, expressions: list[str]) -> Iterator[str]:
    """The text with a plain word for each expression, on the same lines."""
    hidden: list[bool] = []  # For each open block, whether what follows is left out.
    breaks = ""  # Those within tags, which wait for the end of the line.
    for sort, piece, words in _pieces(text):
        is_shown = not any(hidden)
        if sort == "data" and is_shown:
            yield piece.replace("\n", f"\n{breaks}", 1)
            breaks = "" if "\n" in piece else breaks
            continue
        breaks += "\n" * piece.count("\n")
        statement = words[0] if sort == "block" and words else ""
        if is_shown and (sort == "variable" or statement in ("include", "extends", "call")):
            yield f"__expression_{len(expressions)}__"
            expressions.append(piece)
        if statement in _BLOCKS and not (statement == "set" and "=" in words):
            hidden.append(statement not in ("if", "for"))
        elif hidden and statement in ("else", "elif"):
            hidden[-1] = True
        elif hidden and statement.startswith("end") and statement.removeprefix("end") in _BLOCKS:
            hidden.pop()


def _unmasked(data: Any, expressions: list[str]) -> Any:
    if isinstance(data, dict):
        return {_unmasked(key, expressions): _unmasked(value, expressions) for key, value in data.items()}
    if isinstance(data, list):
        return [_unmasked(item, expressions) for item in data]
    if isinstance(data, str):
        return _MASK.sub(lambda mask: "".join(expressions[int(mask[1]) :][:1]), data)
    return data
