"""Keeps what a spec's page hides out of the messages and logs that may quote it."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from sparkwright.live.why.cause import Cause
from sparkwright.plan.masking import HIDDEN, masked
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import FieldPath, format_path

# A shorter value, such as `true`, is in any text by chance.
_SHORTEST = 6
# Each is looked for in each line of a log.
_MOST_SOUGHT = 1000
_TEXT_FIELDS = ("message", "errorMessage", "logTail")
_PASSWORD_IN_URL = re.compile(r"://[^/\s:@]{0,200}:([^\s@]{1,200})@")
_SETTING = re.compile(r"(?<![\w.-])([\w.-]{1,200})=([^\s&;,]+)")
# As InvalidSpec words one: the field, its last step, and what is wrong, up to the next field.
_PROBLEM = re.compile(r'\b(spec(\.[\w-]+|\[(?:\d+|"[^"\n]*")\]){1,30}): (.*?)(?=; spec[.\[]|$)', re.MULTILINE)
# A long value is cut short, and its closing quote with it.
_QUOTED = re.compile(r""""(?:\\.|[^"\\])*"?|(?<!\w)'(?:\\.|[^'\\])*'?""")


class Redactor:
    def __init__(self, spec: Json) -> None:
        hidden = dict(_hidden(spec, masked(spec, ("spec",), is_secret=False), ("spec",)))
        self._fields = set(map(format_path, hidden))
        # Short values first: they are the likeliest to be quoted.
        spellings = (each for value in sorted(hidden.values(), key=len) for each in _spellings(value))
        sought = islice((each for each in spellings if len(each) >= _SHORTEST), _MOST_SOUGHT)
        self._spellings = sorted(set(sought), key=len, reverse=True)

    def text(self, text: str) -> str:
        for each in self._spellings:
            text = text.replace(each, HIDDEN)
        return _PROBLEM.sub(self._problem, text)

    def messages(self, data: Any) -> Any:
        """A copy of a status or of Events. Names stay, since pods and links are found by them."""
        if isinstance(data, list):
            return [self.messages(each) for each in data]
        if not isinstance(data, dict):
            return data
        return {
            key: self.text(value) if key in _TEXT_FIELDS and isinstance(value, str) else self.messages(value)
            for key, value in data.items()
        }

    def status(self, obj: Json) -> Json:
        """A copy of the object, with the messages of its status redacted."""
        return obj | {"status": self.messages(obj.get("status") or {})}

    def cause(self, cause: Cause) -> Cause:
        evidence = [self.text(each) for each in cause.evidence]
        return replace(cause, summary=self.text(cause.summary), evidence=evidence, advice=self.text(cause.advice))

    def _problem(self, found: re.Match[str]) -> str:
        """It may quote a part of the value, or a value that an edit has since removed."""
        field, step, reason = found.groups()
        is_secret = field in self._fields or _is_secret(step.strip('.[]"'), "")
        said = _QUOTED.sub(lambda quote: HIDDEN if is_secret or _is_secret("", quote[0]) else quote[0], reason)
        return f"{field}: {said}"


def _is_secret(name: str, value: str) -> bool:
    return bool(masked({name: value}, (), is_secret=False) != {name: value})


def _hidden(value: Any, shown: Any, path: FieldPath) -> Iterator[tuple[FieldPath, str]]:
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield from _hidden(value[step], shown[step], (*path, step))
    elif value != shown:
        yield path, str(value)


def _spellings(value: str) -> Iterator[str]:
    """Whole, as messages quote it, and the parts of it that make it secret."""
    yield from (value, json.dumps(value)[1:-1], repr(value)[1:-1], *value.splitlines())
    yield from _PASSWORD_IN_URL.findall(value)
    yield from (part for name, part in _SETTING.findall(value) if _is_secret(name, part))
