"""Builds documents from libyaml's events.

PyYAML's own composer recurses in C, which deep input turns into a crash, and its constructor keeps neither lines nor
duplicates. This one stops at a depth, and counts what an alias would add before anything is copied.
"""

import json
import math
import re
from dataclasses import replace
from typing import Any, NamedTuple

import yaml

from sparkwright.documents import scalars
from sparkwright.documents.document import (
    MAX_ALIASED_CHARACTERS,
    MAX_ALIASED_VALUES,
    MAX_DEPTH,
    Document,
    DocumentError,
    DuplicateKeyError,
    Place,
)
from sparkwright.documents.syntax import FALSE_SPACE, TemplateError, too_deep

# Text copied from a web page has these where YAML needs a space, and they join the key or value.
_FALSE_SPACE = re.compile("^-?\xa0|:\xa0|\xa0$")
_COLLECTION_TAGS = (None, "!", "tag:yaml.org,2002:map", "tag:yaml.org,2002:seq")


class _Anchored(NamedTuple):
    data: Any
    content: Any
    values: int
    characters: int
    height: int


class Builder:
    """A value is built together with its `content`: the second half of its `Place`."""

    def __init__(self, text: str, source: str) -> None:
        self.source = source
        self.next_event: Any = yaml.CBaseLoader(text).get_event
        self.ambiguities: list[DocumentError] = []
        self.anchors: dict[str, _Anchored | None] = {}
        self.values = self.characters = self.deepest = 0
        self.aliased_values = self.aliased_characters = 0

    def build(self) -> list[Document]:
        documents = []
        for event in iter(self.next_event, None):
            if type(event) is yaml.DocumentStartEvent:
                self.ambiguities, self.anchors = [], {}
                data, place = self._value(self.next_event(), 0)
                if data is not None:
                    documents.append(Document(data, self.source, place, self.ambiguities))
        if self.aliased_values:
            # Callers edit what they read, and an edit must not show up under every alias.
            return [replace(document, data=json.loads(json.dumps(document.data))) for document in documents]
        return documents

    def _value(self, event: Any, depth: int) -> tuple[Any, Place]:
        """`depth` counts the mappings and lists around it."""
        line, name = event.start_mark.line + 1, event.anchor
        if type(event) is yaml.AliasEvent:
            return self._alias(name, line, depth)
        if name is None:
            data, content = self._written(event, line, depth)
        else:
            values, characters, deepest = self.values, self.characters, self.deepest
            self.anchors[name], self.deepest = None, depth
            data, content = self._written(event, line, depth)
            size = self.values - values, self.characters - characters, self.deepest - depth
            self.anchors[name], self.deepest = _Anchored(data, content, *size), max(deepest, self.deepest)
        return data, (line, content)

    def _written(self, event: Any, line: int, depth: int) -> tuple[Any, Any]:
        self.values += 1
        if type(event) is yaml.ScalarEvent:
            self.characters += len(event.value)
            return self._scalar(event, line), event.value
        self._reach(depth + 1, line)
        if event.tag not in _COLLECTION_TAGS:
            self._note(line, scalars.unknown_tag(event.tag))
        return self._mapping(depth) if type(event) is yaml.MappingStartEvent else self._list(depth)

    def _reach(self, depth: int, line: int) -> None:
        if depth > MAX_DEPTH:
            raise too_deep(self.source, line)
        self.deepest = max(self.deepest, depth)

    def _scalar(self, event: Any, line: int) -> scalars.Scalar:
        text: str = event.value
        if event.tag is not None:
            try:
                return scalars.resolve_tagged(event.tag, text)
            except ValueError as error:
                self._note(line, str(error))
        if event.tag is not None or event.style:
            return text
        data = scalars.resolve(text)
        if type(data) is float and not math.isfinite(data):
            self._note(line, f"{text} is a number that JSON cannot hold; put it in quotes")
        elif not text.isascii() and _FALSE_SPACE.search(text):
            self._note(line, FALSE_SPACE)
        return data

    def _list(self, depth: int) -> tuple[list[Any], list[Place]]:
        items = []
        while type(event := self.next_event()) is not yaml.SequenceEndEvent:
            items.append(self._value(event, depth + 1))
        return [data for data, _ in items], [place for _, place in items]

    def _mapping(self, depth: int) -> tuple[dict[str, Any], dict[str, Place]]:
        data: dict[str, Any] = {}
        places: dict[str, Place] = {}
        # Keys that came from `<<`, which the mapping's own may replace.
        merged: set[str] = set()
        while type(event := self.next_event()) is not yaml.MappingEndEvent:
            key, (line, text) = self._value(event, depth + 1)
            if type(key) is not str:
                key = self._unusual_key(key, text, line)
            value, (_, content) = self._value(self.next_event(), depth + 1)
            if key == "<<" and not getattr(event, "style", None):
                merged |= self._merge(data, places, value, content, line)
                continue
            if key in merged:
                merged.remove(key)
            elif key in data:
                reason = (
                    f"duplicate key {json.dumps(key)}, on lines {places[key][0]} and {line}: "
                    "kubectl and Helm take the last, Kustomize and Flux refuse the file; keep one"
                )
                self.ambiguities.append(DuplicateKeyError(self.source, line, reason))
            data[key], places[key] = value, (line, content)
        return data, places

    def _alias(self, name: str, line: int, depth: int) -> tuple[Any, Place]:
        if name not in self.anchors:
            reason = f"*{name} refers to no &{name} above it in this document; add the anchor, or quote the value"
            raise DocumentError(self.source, line, reason)
        if (anchored := self.anchors[name]) is None:
            raise DocumentError(self.source, line, f"*{name} is inside &{name} itself; write the value out")
        self._reach(depth + anchored.height, line)
        self.values += anchored.values
        self.characters += anchored.characters
        self.aliased_values += anchored.values
        self.aliased_characters += anchored.characters
        if self.aliased_values > MAX_ALIASED_VALUES or self.aliased_characters > MAX_ALIASED_CHARACTERS:
            limit = f"{MAX_ALIASED_VALUES:,} values or {MAX_ALIASED_CHARACTERS >> 20} MiB"
            raise DocumentError(self.source, line, f"aliases expand past the limit of {limit}; use fewer")
        return anchored.data, (line, anchored.content)

    def _unusual_key(self, data: Any, text: str, line: int) -> str:
        if isinstance(data, dict):
            # `{{ x }}` is valid YAML: a mapping whose one key is a mapping.
            raise TemplateError(self.source, line)
        if isinstance(data, list):
            raise DocumentError(self.source, line, "a key must be text, not a list; put it in quotes")
        if data is None or json.dumps(data) != text:
            self._note(line, f'Helm and kubectl read the key {text} as {json.dumps(data)}; write "{text}" in quotes')
        return text

    def _merge(self, data: dict[str, Any], places: dict[str, Place], more: Any, content: Any, line: int) -> set[str]:
        """Returns the keys that `more` has added."""
        sources = zip(more, (place[1] for place in content), strict=True) if type(more) is list else [(more, content)]
        added: set[str] = set()
        for source, source_places in sources:
            if type(source) is not dict:
                raise DocumentError(self.source, line, "<< merges a mapping or a list of them, as in *name")
            for key, value in source.items():
                if key not in data:
                    data[key], places[key] = value, source_places[key]
                    added.add(key)
                elif key not in added and data[key] != value:
                    clash = f"<< also sets {json.dumps(key)} of line {places[key][0]}"
                    fix = "put a single << first in its mapping"
                    self._note(line, f"{clash}, and Helm and Kustomize disagree on which wins; {fix}")
        return added

    def _note(self, line: int, reason: str) -> None:
        self.ambiguities.append(DocumentError(self.source, line, reason))
