"""Turns the API server's replies into dicts of a bounded size.

The largest object that the server stores decodes to 60 MiB. It is cut down here, before anything else sees it, so that
no cache, reconcile or idle watch holds on to that much, and nothing parses it a second time.
"""

import asyncio
from itertools import islice
from typing import Any

import orjson

from sparkwright_sidecar.api import limits
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.depths import without_depths
from sparkwright_sidecar.api.kinds import KINDS
from sparkwright_sidecar.kube.errors import Unavailable

# Nearly every object is smaller, and then not worth measuring.
_HARMLESS_BYTES = 32 * 1024
_OUR_KINDS = frozenset((kind.api_version, kind.name) for kind in KINDS)
_OUTLINE_ENTRIES = 100
_OUTLINE_CHARACTERS = 1000


async def decode(body: bytes | bytearray) -> Json:
    """An object, a list or a watch event. Each object in it is cut down, if it is past the limits."""
    try:
        reply: Json = orjson.loads(body)
    except orjson.JSONDecodeError:
        try:
            # This takes up to a second, which the event loop cannot spare.
            reply = orjson.loads(await asyncio.to_thread(without_depths, body))
        except orjson.JSONDecodeError as error:
            raise Unavailable(f"the API server's reply is not JSON: {error}") from error
    for obj in reply.get("items") or [reply.get("object", reply)]:
        if not _is_harmless(obj):
            _cut_down(obj)
    return reply


def most_values(text: bytes) -> int:
    """How many values this much JSON can hold at most. Each follows a comma or opens its mapping or list."""
    return text.count(b",") + text.count(b"[") + text.count(b"{")


def _is_harmless(obj: Json) -> bool:
    try:
        return len(orjson.dumps(obj)) <= _HARMLESS_BYTES
    except orjson.JSONEncodeError:
        return False  # Nested too deep to be written, and so to be cached.


def _cut_down(obj: Json) -> None:
    """The rest of the metadata stays whole, since a write must send it back."""
    metadata = obj.get("metadata", {})
    if limits.excess_in(metadata.get("managedFields"), limits.READ):
        del metadata["managedFields"]
    if (obj.get("apiVersion"), obj.get("kind")) in _OUR_KINDS and (excess := limits.excess_of(obj)):
        obj["spec"] = _outline(obj.get("spec"))
        obj[limits.NOTED_EXCESS] = {"path": list(excess.path), "message": excess.message}
    for name, most in (("spec", limits.READ), ("status", limits.STATUS)):
        section = obj[name] if isinstance(obj.get(name), dict) else {}
        # Field by field: one bulky list must not cost a job the record of its run.
        for field, value in section.items():
            if limits.excess_in(value, most):
                section[field] = _outline(value)


def _outline(value: Any, levels: int = 2) -> Any:
    """Its first entries, two levels down. Of a spec that leaves what steers a job: `suspend`, the TTL, the retries."""
    entries = _OUTLINE_ENTRIES if levels else 0
    if isinstance(value, dict):
        kept = islice(value.items(), entries)
        return {key[:_OUTLINE_CHARACTERS]: _outline(item, levels - 1) for key, item in kept}
    if isinstance(value, list):
        return [_outline(item, levels - 1) for item in value[:entries]]
    return value[:_OUTLINE_CHARACTERS] if isinstance(value, str) else value
