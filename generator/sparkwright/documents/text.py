"""From a file's bytes to its text, however an editor or a shell saved it."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path

from sparkwright.documents.document import MAX_BYTES, DocumentError


def source_name(path: str) -> str:
    return "<stdin>" if path == "-" else path


def read_text(path: str) -> str:
    """The text of a file, or of stdin for `-`, with plain newlines and no byte order mark."""
    source = source_name(path)
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except IsADirectoryError:
        raise DocumentError(source, None, "is a folder; name a file in it") from None
    except OSError as error:
        raise DocumentError(source, None, f"cannot be read: {error.strerror}") from None
    require_size(len(content), source)
    try:
        return normalize(content.decode(json.detect_encoding(content)))
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
        reason = f"byte 0x{error.object[error.start]:02X} is not {error.encoding.upper()} text; save the file as UTF-8"
        raise DocumentError(source, line, reason) from None


def require_size(size: int, source: str) -> None:
    if size > MAX_BYTES:
        raise DocumentError(source, None, f"is larger than the limit of {MAX_BYTES >> 20} MiB; split it")


def normalize(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Files joined with `cat` keep their byte order marks, each at the start of a line.
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n")
