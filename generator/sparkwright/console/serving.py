"""Putting the console on a port."""

import logging
import socket
from collections.abc import Callable
from typing import NamedTuple

from flask import Flask
from waitress.server import create_server

from sparkwright.console.app import create_app
from sparkwright.console.login import LaunchLogin
from sparkwright.console.mirror import Mirror
from sparkwright.console.reach import Reach
from sparkwright.console.visit import Site
from sparkwright.errors import InputError
from sparkwright.live.client import Client
from sparkwright.live.permissions import user_name

LOOPBACK = "127.0.0.1"
# Most of a request's time is spent waiting for the API server.
_THREADS = 24
_CONNECTIONS = 500
_LARGEST_FORM = 32 * 1024


class Listening(NamedTuple):
    port: int
    serve: Callable[[], None]
    """Returns on Ctrl-C."""


def listen(app: Flask, address: str, port: int) -> Listening:
    is_dual = address == "*" and socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if is_dual or ":" in address else socket.AF_INET
    try:
        bound = socket.create_server((address.strip("*"), port), family=family, dualstack_ipv6=is_dual)
    except OSError as error:
        raise InputError(f"cannot listen on port {port}: {error.strerror}; choose another --port") from error
    # It warns whenever a request has to wait for a thread.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        app,
        sockets=[bound],
        threads=_THREADS,
        connection_limit=_CONNECTIONS,
        max_request_body_size=_LARGEST_FORM,
        # Each watch holds a descriptor, and `select` fails on any above 1,023.
        asyncore_use_poll=True,
    )
    return Listening(bound.getsockname()[1], server.run)


def serve_on_loopback(
    client: Client, namespace: str | None, *, port: int = 0, on_ready: Callable[[str], None], banner: str = ""
) -> None:
    """For one user. A `namespace` of None shows all. Credentials that do not work are an error before any URL."""
    user_name(client)
    mirror = Mirror(Reach(client, only=namespace, likely=[client.namespace]))
    login = LaunchLogin(mirror)
    listening = listen(create_app(Site(login, banner=banner)), LOOPBACK, port)
    mirror.refresh(patience=None)
    on_ready(f"http://{LOOPBACK}:{listening.port}/?token={login.token}")
    listening.serve()
