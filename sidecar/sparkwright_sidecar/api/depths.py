"""Makes JSON readable that is nested too deep for the parser."""

import re

# The server stores what is nested 10,000 deep, while orjson reads 1,024 levels and writes 254.
_DEEPEST = 200
_STRING_OR_BRACKET = re.compile(rb'"(?:[^"\\]++|\\.)*+"|[][{}]')


def without_depths(body: bytes | bytearray) -> bytearray:
    """Null for whatever is nested too deep, or one such object would make every list that holds it unreadable."""
    kept, depth, resume_at = bytearray(), 0, 0
    for token in _STRING_OR_BRACKET.finditer(body):
        if token[0] in (b"[", b"{"):
            depth += 1
            if depth == _DEEPEST:
                kept += body[resume_at : token.start()] + b"null"
        elif token[0] in (b"]", b"}"):
            if depth == _DEEPEST:
                resume_at = token.end()
            depth -= 1
    return kept + body[resume_at:]
