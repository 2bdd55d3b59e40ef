"""Writes converted values with the comments, order, quotes and brackets that the old ones had."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML, events, nodes

from sparkwright.documents.writing import dump_yaml
from sparkwright.importers.source import children
from sparkwright.importers.yaml_text import Node, YamlText
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import FieldPath

_UNLIMITED_WIDTH = 2**31 - 1


@dataclass
class Look:
    """How a key or item was written. An empty line above it is an empty comment."""

    above: list[str] = field(default_factory=list)
    beside: list[str] = field(default_factory=list)
    quote: str = ""
    is_flow: bool = False


@dataclass
class Layout:
    """The looks are in the order of the text."""

    looks: dict[FieldPath, Look] = field(default_factory=dict)
    below: list[str] = field(default_factory=list)


def layout_of(source: YamlText, root: Node) -> Layout:
    """Of an entry of the document, or of the whole."""
    text, layout = source.text, Layout()
    start, end = (root.key.start, source.end_of_entry(root)) if root.key else (0, len(text) - 1)
    masked = list(text)
    first_on_line: dict[int, FieldPath] = {}
    for path, node in root.walk():
        is_short_flow = node.is_flow and "\n" not in text[node.start : node.end]
        layout.looks[path] = Look(quote=node.style if node.style in ("'", '"') else "", is_flow=is_short_flow)
        if path or root.key:
            first_on_line.setdefault(source.line_start(node.entry_start), path)
        for scalar in (node.key, node):
            if scalar and isinstance(scalar.event, events.ScalarEvent):
                # The line of a | may end in a comment.
                begin = (
                    min(source.line_end(scalar.start) + 1, scalar.end) if scalar.style in ("|", ">") else scalar.start
                )
                masked[begin : scalar.end] = "x" * (scalar.end - begin)
    last: FieldPath = ()
    position = start
    for line in "".join(masked[start:end]).split("\n"):
        code, mark, _ = line.partition("#")
        comment = text[position + len(code) : position + len(line)].rstrip() if mark else ""
        if (line_start := source.line_start(position)) in first_on_line:
            last = first_on_line[line_start]
            layout.looks[last].above, layout.below = layout.below, []
        if not code.strip():
            layout.below.append(comment)
        elif comment:
            layout.looks[last].beside.append(comment)
        position += len(line) + 1
    return layout


def write_values(
    values: Json,
    layout: Layout,
    old_path: Callable[[FieldPath], FieldPath | None],
    lost: set[FieldPath],
    indentation: tuple[int, int],
) -> str:
    """A key's comments follow it to its new place, or go with it if it is `lost`."""
    rank = {path: index for index, path in enumerate(layout.looks)}
    sources = {path: old for path in _paths(values) if (old := old_path(path))}

    def place_in_order(path: FieldPath) -> int:
        return min((rank.get(old, len(rank)) for new, old in sources.items() if _within(new, path)), default=len(rank))

    def restyle(node: Any, path: FieldPath, in_flow: bool) -> None:
        look = layout.looks.get(sources[path], Look()) if path in sources else Look()
        if isinstance(node, nodes.ScalarNode):
            if str(node.tag).endswith(":str") and "\n" not in node.value and not node.style:
                # Go's reader ends a plain word in brackets at a question mark.
                node.style = look.quote or ('"' if in_flow and "?" in node.value else None)
            return
        node.flow_style = in_flow = in_flow or look.is_flow
        if isinstance(node, nodes.MappingNode):
            node.value.sort(key=lambda entry: place_in_order((*path, entry[0].value)))
        for index, item in enumerate(node.value):
            step, child = (item[0].value, item[1]) if isinstance(node, nodes.MappingNode) else (index, item)
            restyle(child, (*path, step), in_flow)

    yaml, stream = YAML(), io.StringIO()
    tree = yaml.compose(dump_yaml(values))
    restyle(tree, (), False)
    yaml = YAML()
    yaml.width = _UNLIMITED_WIDTH
    yaml.indent(mapping=indentation[0], sequence=indentation[1] + 2, offset=indentation[1])
    yaml.serialize(tree, stream)
    return _with_comments(YamlText(stream.getvalue()), layout, sources, lost)


def _with_comments(written: YamlText, layout: Layout, sources: dict[FieldPath, FieldPath], lost: set[FieldPath]) -> str:
    places = {path: node for path, node in written.root.walk() if path}
    by_line: dict[int, Look] = {}
    detached: list[str] = []
    for old, look in layout.looks.items():
        if not old or not (look.above or look.beside or detached):
            continue
        if new := _new_path(old, list(places), sources, lost):
            moved = by_line.setdefault(written.line_start(places[new].entry_start), Look())
            moved.above += detached + look.above
            moved.beside += look.beside
            detached = []
        elif "" in look.above:
            # What an empty line parts from the key is about more than that key.
            detached += look.above[: len(look.above) - look.above[::-1].index("")]
    lines, position = [], 0
    for line in written.text[:-1].split("\n"):
        look, margin = by_line.get(position, Look()), " " * (len(line) - len(line.lstrip(" ")))
        lines += [comment and margin + comment for comment in look.above + look.beside[:-1]]
        lines.append(" ".join([line, *look.beside[-1:]]))
        position += len(line) + 1
    ending = [*detached, *layout.below]
    while ending and not ending[-1]:
        ending.pop()
    return "\n".join([*lines, *ending]).lstrip("\n")


def _new_path(
    old: FieldPath, places: list[FieldPath], sources: dict[FieldPath, FieldPath], lost: set[FieldPath]
) -> FieldPath | None:
    """Where that key went; else the outermost key made of what it held; else where its parent went."""
    if exact := next((new for new in places if sources.get(new) == old), None):
        return exact
    for new in places:
        inner = [source for path, source in sources.items() if _within(path, new)]
        if inner and all(_within(source, old) for source in inner):
            return new
    if any(_within(old, path) or _within(path, old) for path in lost):
        return None
    return _new_path(old[:-1], places, sources, set()) if old else places[0] if places else None


def _within(path: FieldPath, outer: FieldPath) -> bool:
    return path[: len(outer)] == outer


def _paths(value: Any, path: FieldPath = ()) -> Iterator[FieldPath]:
    for step, child in children(value):
        yield (*path, step)
        yield from _paths(child, (*path, step))
