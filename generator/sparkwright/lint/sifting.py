"""Tells whether a file can concern us without parsing it, in constant memory."""

import codecs
import json
from collections.abc import Collection
from pathlib import Path

from sparkwright.lint.layout import OUR_CHART
from sparkwright.lint.values_files import OURS_ALONE

_MANIFEST_WORDS = {"sparkoperator", "SparkApplication", "SparkCluster", "SparkConnect", "SparkHistoryServer"}
OUR_WORDS = {*_MANIFEST_WORDS, "sparkJobNamespace"}
_OBJECT_WORDS = {"apiVersion", "kind"}
# Up to this size, parsing is cheap, and also finds what is misspelt.
_SMALL_BYTES = 64 * 1024
_CHUNK_BYTES = 256 * 1024


def is_large_and_unrelated(path: str, *, any_object: bool) -> bool:
    """With `any_object`, a Kubernetes object of any kind is related."""
    try:
        if Path(path).stat().st_size <= _SMALL_BYTES:
            return False
        found = _words_in(path, {*_MANIFEST_WORDS, *_OBJECT_WORDS, *OURS_ALONE, OUR_CHART})
    except OSError:
        return False
    names_us = found & {*_MANIFEST_WORDS, OUR_CHART} and found & _OBJECT_WORDS
    return not (names_us or found & {*OURS_ALONE} or (any_object and found >= _OBJECT_WORDS))


def mentions_us(path: str) -> bool:
    try:
        return Path(path).is_file() and bool(_words_in(path, OUR_WORDS))
    except OSError:
        return True


def _words_in(path: str, words: Collection[str]) -> set[str]:
    found: set[str] = set()
    text, overlap = "", max(map(len, words))
    with Path(path).open("rb") as file:
        decoder = codecs.getincrementaldecoder(json.detect_encoding(file.peek(4)[:4]))("replace")
        while chunk := file.read(_CHUNK_BYTES):
            text = text[-overlap:] + decoder.decode(chunk)
            found.update(word for word in words if word not in found and word in text)
    return found
