"""Turns libyaml's complaints into a line and a fix."""

import re

import yaml

from sparkwright.documents.document import MAX_DEPTH, DocumentError

_UNPRINTABLE = re.compile("[^\t\n\r\x20-\x7e\x85\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_SLASH_COMMENT = re.compile(r"^[ \t]*//", re.MULTILINE)
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)
_TEMPLATE = re.compile(r"(?:^|[:-] )\s*\{[{%]")
FALSE_SPACE = "holds a no-break space (U+00A0), which YAML takes as text; type a plain space, or quote the value"
_FIXES = {
    "mapping values are not allowed": "check the indentation, or quote a value that holds ': '",
    "could not find expected ':'": "write `key: value`, with a space after the colon",
    "did not find expected key": "check the indentation and the quotes",
    "did not find expected '-'": "check the indentation of the list",
    "did not find expected ','": "close the bracket, or add the comma",
    "cannot start any token": "quote a value that starts with @, ` or %",
    "alphabetic or numeric character": "quote a value that starts with * or &, such as a cron schedule",
    "escape": "double the backslash, or use single quotes",
    "unexpected end of stream": "close the quote",
    "unexpected document indicator": "close the quote",
    "<document start>": "separate documents with ---",
}


class TemplateError(DocumentError):
    """The text is a template, which some other tool is to render."""

    def __init__(self, source: str, line: int) -> None:
        super().__init__(source, line, "holds a {{ template }}; render it first, or quote the value")


def too_deep(source: str, line: int) -> DocumentError:
    return DocumentError(source, line, f"nested deeper than the limit of {MAX_DEPTH} levels; flatten it")


def explain(error: Exception, text: str, source: str) -> DocumentError:
    if conflict := _CONFLICT.search(text):
        return DocumentError(source, _line_at(text, conflict.start()), "holds a Git conflict marker; finish the merge")
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark is not None:
        return _explain_marked(error, error.problem_mark.line, text, source)
    if character := _UNPRINTABLE.search(text):
        reason = f"holds the control character U+{ord(character[0]):04X}; remove it, or escape it in double quotes"
        return DocumentError(source, _line_at(text, character.start()), reason)
    return DocumentError(source, None, f"is not valid YAML: {error}")


def _explain_marked(error: yaml.MarkedYAMLError, index: int, text: str, source: str) -> DocumentError:
    problem = error.problem or ""
    if error.context_mark is not None and ("unexpected" in problem or "expected ':'" in problem):
        # The parser notices an unfinished key or quote only further down.
        index = error.context_mark.line
    if "nesting depth" in problem:
        # Some builds of libyaml have a limit of their own, and its scanner runs ahead of our count.
        return too_deep(source, index + 1)
    lines = text.split("\n", index + 1)
    index = min(index, len(lines) - 1)
    line = lines[index]
    indentation = line[: len(line) - len(line.lstrip())]
    if "\t" in indentation:
        reason = "is indented with a tab, which YAML forbids; use spaces"
    elif line.startswith("```"):
        reason = "is a Markdown code fence; remove it"
    elif text.lstrip().startswith(("{", "//")) and (comment := _SLASH_COMMENT.search(text)):
        reason = "is a // comment, which neither JSON nor YAML has; remove it"
        return DocumentError(source, _line_at(text, comment.start()), reason)
    elif "\xa0" in line:
        reason = FALSE_SPACE
    elif index and "\xa0" in lines[index - 1]:
        return DocumentError(source, index, FALSE_SPACE)
    elif _TEMPLATE.search(line):
        return TemplateError(source, index + 1)
    else:
        fix = next((fix for symptom, fix in _FIXES.items() if symptom in problem), "check this line and the one above")
        reason = f"is not valid YAML ({problem}); {fix}"
    return DocumentError(source, index + 1, reason)


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
