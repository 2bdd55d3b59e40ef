"""tunnel.py SOCKET: the way into a private network, which it runs in. It answers HTTP CONNECT on a socket file.

Whatever host is asked for, it connects to that port on its own loopback.
"""

import asyncio
import sys
from contextlib import closing, suppress

from sparkwright.sandbox.process import LOOPBACK
from tests.e2e.node.forward import copy


async def relay(from_client, to_client):
    with closing(to_client), suppress(OSError, asyncio.IncompleteReadError):
        target = (await from_client.readuntil(b"\r\n\r\n")).split()[1]
        from_server, to_server = await asyncio.open_connection(LOOPBACK, int(target.rpartition(b":")[2]))
        to_client.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(copy(from_client, to_server), copy(from_server, to_client))


async def main(path):
    await (await asyncio.start_unix_server(relay, path)).serve_forever()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
