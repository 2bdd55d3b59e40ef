"""Runs a program in a network of its own, which has only loopback. For one that insists on listening everywhere.

The ports that it is given lead to the same ports on our loopback. A socket stays in the network where it was made, so
the inner stage listens, hands the sockets to the outer stage, and then becomes the program. It needs no root.
"""

import asyncio
import os
import socket
import subprocess
import sys
from contextlib import closing, suppress
from functools import partial

from sparkwright.sandbox.process import LOOPBACK


def in_private_network(command, ports):
    """The command line that runs `command` so. It needs a PATH with `unshare` and `ip`."""
    return [sys.executable, "-P", __file__, "outer", ",".join(map(str, ports)), *command]


async def _outer(ports, *command):
    ours, theirs = socket.socketpair()
    with theirs:
        inner = [sys.executable, "-P", __file__, "inner", ports, str(theirs.fileno()), *command]
        child = await asyncio.create_subprocess_exec(
            "unshare", "--user", "--map-root-user", "--net", *inner, pass_fds=[theirs.fileno()]
        )
    for descriptor in socket.recv_fds(ours, 1, ports.count(",") + 1)[1]:
        listener = socket.socket(fileno=descriptor)
        await asyncio.start_server(partial(_relay, listener.getsockname()[1]), sock=listener)
    return await child.wait()


def _inner(ports, channel, *command):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    listeners = [socket.create_server((LOOPBACK, int(port))) for port in ports.split(",")]
    with socket.socket(fileno=int(channel)) as outer:
        socket.send_fds(outer, [b"."], [listener.fileno() for listener in listeners])
    os.execv(command[0], command)


async def _relay(port, from_program, to_program):
    with closing(to_program), suppress(OSError):
        from_server, to_server = await asyncio.open_connection(LOOPBACK, port)
        await asyncio.gather(_copy(from_program, to_server), _copy(from_server, to_program))


async def _copy(reader, writer):
    with closing(writer):
        while data := await reader.read(2**16):
            writer.write(data)
            await writer.drain()


if __name__ == "__main__":
    stage, *arguments = sys.argv[1:]
    sys.exit(asyncio.run(_outer(*arguments)) if stage == "outer" else _inner(*arguments))
