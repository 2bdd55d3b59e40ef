"""Pages that a tenant's pod serves. The pod runs what its author likes, so each reply is bounded in size and time.

These requests share nothing with those to the API server: no session, credential, cookie or proxy.
"""

import asyncio
import ipaddress
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol, Self

import aiohttp
from yarl import URL

from sparkwright_sidecar.api.kinds import is_owned
from sparkwright_sidecar.kube.resources import Json

MOST_BYTES = 2 * 2**20
"""Of one page."""
MOST_SECONDS = 5.0
"""For all the pages of one visit."""


class Unreadable(Exception):
    """Its text goes into a status, so it holds nothing that the pod has said, and is the same each time."""


class Get(Protocol):
    def __call__(self, path: str, /, *, head: int | None = None) -> Awaitable[bytes]:
        """The page at that path and query, already escaped. With `head`, only its first bytes, however long it is."""


@dataclass(frozen=True)
class Endpoint:
    uid: str
    """The pod's."""
    address: str
    port: int

    @classmethod
    def of(cls, pod: Json, port: int, *owners: Json) -> Self | None:
        """None unless the pod runs, and each of `owners` is the controller of the one before: labels prove nothing.

        For a StatefulSet's pod, `owners` is the StatefulSet and then the object that declares it.
        """
        status = pod.get("status") or {}
        if not owners or not all(is_owned(obj, owner) for obj, owner in pairwise((pod, *owners))):
            return None
        if status.get("phase") != "Running" or not _is_pod_address(status.get("podIP", "")):
            return None
        return cls(pod["metadata"]["uid"], status["podIP"], port)


def _is_pod_address(text: str) -> bool:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return False
    address = getattr(address, "ipv4_mapped", None) or address
    # A cloud's metadata service is link-local.
    return not (address.is_link_local or address.is_multicast or address.is_unspecified)


@asynccontextmanager
async def visit(endpoint: Endpoint, seconds: float = MOST_SECONDS) -> AsyncIterator[Get]:
    """Raises Unreadable."""
    origin = URL.build(scheme="http", host=endpoint.address, port=endpoint.port)
    session = aiohttp.ClientSession(
        cookie_jar=aiohttp.DummyCookieJar(), auto_decompress=False, headers={"Accept-Encoding": "identity"}
    )

    async def get(path: str, /, *, head: int | None = None) -> bytes:
        async with session.get(URL(f"{origin}/{path.lstrip('/')}", encoded=True), allow_redirects=False) as response:
            if response.status != 200:
                raise Unreadable(f"it answers with HTTP {response.status}")
            return await _body(response.content.read, head)

    try:
        async with session, asyncio.timeout(seconds):
            yield get
    except TimeoutError:
        raise Unreadable(f"it gives no whole answer on port {endpoint.port} within {seconds:g} s") from None
    except aiohttp.ClientConnectorError:
        raise Unreadable(f"it takes no connection on port {endpoint.port}") from None
    except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError):
        raise Unreadable("its answer is cut short, or is not HTTP") from None


async def _body(read: Callable[[int], Awaitable[bytes]], head: int | None) -> bytes:
    body, wanted = bytearray(), MOST_BYTES + 1 if head is None else min(head, MOST_BYTES)
    while len(body) < wanted and (chunk := await read(wanted - len(body))):
        body += chunk
    if len(body) > MOST_BYTES:
        raise Unreadable(f"its page is larger than {MOST_BYTES // 2**20} MiB")
    return bytes(body)
