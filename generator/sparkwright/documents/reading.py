"""From text to documents."""

import json
import re
from collections.abc import Iterator

import yaml

from sparkwright.documents import syntax
from sparkwright.documents.building import Builder
from sparkwright.documents.document import Document
from sparkwright.documents.text import normalize, read_text, require_size, source_name

_ESCAPE = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\.")
_NOT_SPACE = re.compile(r"\S")


def read_documents(path: str, *, tolerant: bool = False) -> list[Document]:
    """The documents of a file, or of stdin for `-`."""
    return parse_documents(read_text(path), source_name(path), tolerant=tolerant)


def parse_documents(text: str, source: str, *, tolerant: bool = False) -> list[Document]:
    """Empty documents are dropped, and a `kind: List` gives its items. Raises DocumentError.

    With `tolerant`, a duplicate key and the like go to `Document.ambiguities`, for a caller that cares about only
    some of the documents.
    """
    require_size(len(text), source)
    text = _as_yaml(normalize(text))
    try:
        documents = Builder(text, source).build()
    except (yaml.YAMLError, UnicodeError) as error:
        raise syntax.explain(error, text, source) from None
    if not tolerant:
        for document in documents:
            if document.ambiguities:
                raise document.ambiguities[0]
    return [item for document in documents for item in _items(document)]


def _as_yaml(text: str) -> str:
    """kubectl reads JSON that libyaml does not: values one after another, and escaped surrogate pairs.

    So each value of a JSON file becomes a document, on the same lines. Any other text is left as it is.
    """
    decoder, end = json.JSONDecoder(), 0
    documents: list[str] = []
    while start := _NOT_SPACE.search(text, end):
        breaks = max(text.count("\n", end, start.start()), 1 if documents else 0)
        try:
            end = decoder.raw_decode(text, start.start())[1]
        except (ValueError, RecursionError):
            return text
        documents.append("\n" * breaks + "--- " + text[start.start() : end])
    return _ESCAPE.sub(_joined_pair, "".join(documents))


def _joined_pair(escape: re.Match[str]) -> str:
    return escape[0] if len(escape[0]) == 2 else str(json.loads(f'"{escape[0]}"'))


def _items(document: Document) -> Iterator[Document]:
    data = document.data
    if not (isinstance(data, dict) and str(data.get("kind")).endswith("List") and isinstance(data.get("items"), list)):
        yield document
        return
    places = document.place[1]["items"][1]
    for index, (item, place) in enumerate(zip(data["items"], places, strict=True)):
        if item is not None:
            first = place[0] if index else 0
            last = places[index + 1][0] if index + 1 < len(places) else float("inf")
            own = [error for error in document.ambiguities if first <= (error.line or 0) < max(last, first + 1)]
            yield from _items(Document(item, document.source, place, own))
