"""Edits of a YAML document's text. ruamel.yaml says where each part is, and all that is not edited stays as it is."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML, events

from sparkwright.documents.writing import dump_yaml
from sparkwright_sidecar.api.problems import FieldPath

_KEEPS_BLANK_LINES = re.compile(r"(?:[&!]\S*\s+)*[|>]\d?\+")
_COLON = re.compile(r"[ \t]*:?")


class NotWrittenOut(LookupError):
    """The part is there only through an alias."""


@dataclass
class Node:
    """A value's place in the text. `start` includes its anchor."""

    event: Any
    start: int
    end: int
    key: "Node | None" = None
    children: "dict[str | int, Node]" = field(default_factory=dict)

    @property
    def is_flow(self) -> bool:
        return bool(getattr(self.event, "flow_style", False))

    @property
    def style(self) -> str:
        """A scalar's quote, or its | or >."""
        return getattr(self.event, "style", None) or ""

    @property
    def has_anchor(self) -> bool:
        return bool(self.event.anchor) and not isinstance(self.event, events.AliasEvent)

    @property
    def entry_start(self) -> int:
        return (self.key or self).start

    def walk(self, path: FieldPath = ()) -> "Iterator[tuple[FieldPath, Node]]":
        yield path, self
        for step, child in self.children.items():
            yield from child.walk((*path, step))


class YamlText:
    """One document. Raises ruamel's YAMLError."""

    def __init__(self, text: str) -> None:
        self._read(text)

    def node(self, path: FieldPath) -> Node:
        node = self.root
        for step in path:
            if step not in node.children:
                raise NotWrittenOut(path)
            node = node.children[step]
        return node

    def line_start(self, position: int) -> int:
        return self.text.rfind("\n", 0, position) + 1

    def line_end(self, position: int) -> int:
        return self.text.index("\n", position)

    def column(self, position: int) -> int:
        return position - self.line_start(position)

    def end_of_entry(self, node: Node) -> int:
        """Of an entry of a block mapping, with the comments that are indented beneath it."""
        inside = re.compile(rf"(?:\n+ {{{self.column(node.entry_start) + 1},}}#.*)*")
        found = inside.match(self.text, self.line_end(node.end))
        return found.end() if found else node.end

    def indentation(self) -> tuple[int, int]:
        """How far the document indents a mapping's keys, and a list's dashes."""
        found: dict[type, int] = {}
        for _, node in self.root.walk():
            if node.key and node.children and not node.is_flow:
                first = self.line_start(next(iter(node.children.values())).entry_start)
                line = self.text[first : self.line_end(first)]
                found.setdefault(type(node.event), len(line) - len(line.lstrip()) - self.column(node.key.start))
        return max(found.get(events.MappingStartEvent, 2), 2), max(found.get(events.SequenceStartEvent, 0), 0)

    def set_text(self, path: FieldPath, text: str) -> None:
        """Replace a scalar, in the same quotes."""
        node = self.node(path)
        needs_quotes = node.style == '"' or not re.fullmatch(r"[-\w./]+", text)
        written = f"'{text}'" if node.style == "'" and "'" not in text else dump_yaml([text])[2:-1]
        self._splice(node.start, node.end, json.dumps(text) if needs_quotes else written)

    def set_number(self, path: FieldPath, number: int) -> None:
        node = self.node(path)
        self._splice(node.start, node.end, str(number))

    def set_entry(self, holder: FieldPath, key: str, block: str, value: Any, *, replacing: str | None = None) -> None:
        """`block` is what follows the key's colon, indented as if the key began its line. Braces get `value`."""
        mapping = self.node(holder)
        old = self.node((*holder, replacing)) if replacing else None
        last = next(reversed(mapping.children.values()), None)
        if mapping.is_flow:
            entry = f"{json.dumps(key)}: {json.dumps(value)}"
            if old:
                self._splice(old.entry_start, old.end, entry)
            else:
                at = last.end if last else mapping.end - 1
                self._splice(at, at, f", {entry}" if last else entry)
            return
        if last is None:
            raise NotWrittenOut(holder)
        margin = "\n" + " " * self.column(last.entry_start)
        entry = re.sub(r"\n(?=.)", margin, f"{key}:{block}")
        if old:
            if replacing == key and self.text[old.start : old.end] in ("", "null", "~"):
                # The comments of a key with no value stay with it.
                first, newline, rest = entry.partition("\n")
                entry = first + self.text[old.end : self.end_of_entry(old)] + newline + rest
            self._splice(old.entry_start, self.end_of_entry(old), entry)
        else:
            self._splice(self.end_of_entry(last), self.end_of_entry(last), margin + entry)

    def remove(self, path: FieldPath) -> None:
        """An entry of a mapping that has others."""
        node, mapping = self.node(path), self.node(path[:-1])
        if not mapping.is_flow:
            self._splice(self.line_start(node.entry_start), self.end_of_entry(node) + 1, "")
        elif later := [each for each in mapping.children.values() if each.start > node.start]:
            self._splice(node.entry_start, later[0].entry_start, "")
        else:
            self._splice(list(mapping.children.values())[-2].end, node.end, "")

    def _splice(self, start: int, end: int, new: str) -> None:
        edits = [(start, end, new)]
        # An alias outside would lose its anchor, so it gets the old value itself.
        anchors: dict[str, Node] = {}
        for _, node in self.root.walk():
            if not isinstance(node.event, events.AliasEvent):
                anchors[node.event.anchor] = node
            elif (anchored := anchors.get(node.event.anchor)) and start <= anchored.start < end <= node.start:
                edits.append((node.start, node.end, self._on_one_line(anchored, anchors)))
        text = self.text
        for begin, stop, replacement in reversed(edits):
            text = text[:begin] + replacement + text[stop:]
        self._read(text)

    def _on_one_line(self, node: Node, anchors: dict[str, Node]) -> str:
        if isinstance(node.event, events.AliasEvent):
            return self._on_one_line(anchors[node.event.anchor], anchors)
        if isinstance(node.event, events.ScalarEvent):
            text: str = node.event.value
            return json.dumps(text) if node.style or not re.fullmatch(r"[-+\w./<~]*", text) else text or "null"
        parts = [
            (f"{self._on_one_line(child.key, anchors)}: " if child.key else "") + self._on_one_line(child, anchors)
            for child in node.children.values()
        ]
        return ("{{{}}}" if isinstance(node.event, events.MappingStartEvent) else "[{}]").format(", ".join(parts))

    def _read(self, text: str) -> None:
        self.text = text if text.endswith("\n") else f"{text}\n"
        stream = iter(list(YAML(typ="safe", pure=True).parse(self.text)))
        self.root = self._node(next(each for each in stream if isinstance(each, events.NodeEvent)), stream)

    def _node(self, event: Any, stream: Iterator[Any], key: Node | None = None) -> Node:
        node = Node(event, event.start_mark.index, event.end_mark.index, key)
        if isinstance(event, events.CollectionStartEvent):
            while not isinstance(inner := next(stream), events.CollectionEndEvent):
                if isinstance(event, events.MappingStartEvent):
                    name = self._node(inner, stream)
                    child = node.children[getattr(inner, "value", "")] = self._node(next(stream), stream, name)
                else:
                    child = node.children[len(node.children)] = self._node(inner, stream)
                node.end = child.end
            if node.is_flow:
                node.end = inner.end_mark.index
        elif node.style in ("|", ">"):
            written = self.text[node.start : node.end]
            node.end = node.start + (
                written.rfind("\n") if _KEEPS_BLANK_LINES.match(written) else len(written.rstrip())
            )
        elif node.start == node.end and key and (colon := _COLON.match(self.text, key.end)):
            # The parser puts an empty value at the next token.
            node.start = node.end = colon.end()
        return node
