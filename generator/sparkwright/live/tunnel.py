"""Reaching a web UI or a Connect server from the user's machine, as `kubectl port-forward` does."""

import socket
import socketserver
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from sparkwright.errors import InputError
from sparkwright.live.client import ApiError, Client, Unreachable
from sparkwright.live.failures import describe_failure
from sparkwright.live.objects import is_public, name_of, namespace_of, part, title
from sparkwright.live.pods import container_state, main_pod, no_main_pod, pod_state, spark_container
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import ClusterView, HistoryView

LOOPBACK = "127.0.0.1"
_PORT_NAMES = ("spark-ui", "web-ui")
_USUAL_PORT = 4040
_CHUNK = 65536


class Target(NamedTuple):
    pod: Json
    port: int


def public_address(obj: AnyView) -> str | None:
    """The Ingress's URL."""
    address = obj.status.ui_address if isinstance(obj, ClusterView) else None
    if isinstance(obj, ApplicationView):
        address = obj.status.driver_info.web_ui_ingress_address
    elif isinstance(obj, HistoryView):
        address = obj.status.url
    return address if address and is_public(address) else None


def find_ui(client: Client, obj: AnyView) -> Target:
    if part(obj.spec, "sparkConf").get("spark.ui.enabled", "").lower() == "false":
        raise InputError(f"{title(obj)} has no UI: its sparkConf sets spark.ui.enabled to false")
    if not (pod := main_pod(client, obj)):
        raise no_main_pod(obj)
    container = spark_container(pod)
    if not _is_running(pod):
        raise InputError(f"{title(obj)} has a UI only while it runs, and pod {name_of(pod)} is {pod_state(pod)}")
    return Target(pod, ui_port(container, _USUAL_PORT))


def ui_port(container: Json, usual: int) -> int:
    ports = (port["containerPort"] for port in container.get("ports", ()) if port.get("name") in _PORT_NAMES)
    return int(next(ports, usual))


def still_runs(client: Client, pod: Json) -> bool:
    try:
        live = client.find("Pod", name_of(pod), namespace_of(pod))
    except Unreachable:
        return True  # Each connection that fails meanwhile says so.
    return live is not None and live["metadata"]["uid"] == pod["metadata"]["uid"] and _is_running(live)


def _is_running(pod: Json) -> bool:
    return "running" in container_state(pod, spark_container(pod)["name"])


@contextmanager
def forwarding(
    client: Client, target: Target, port: int | None, complain: Callable[[str], None], scheme: str = "http"
) -> Iterator[str]:
    """The URL on 127.0.0.1, for as long as the block lasts. A `port` of 0 takes any that is free."""
    with Forwarder(client, target, port, complain) as forwarder:
        threading.Thread(target=forwarder.serve_forever, daemon=True).start()
        try:
            yield f"{scheme}://{LOOPBACK}:{forwarder.server_address[1]}"
        finally:
            forwarder.shutdown()


class Forwarder(socketserver.ThreadingTCPServer):
    """Listens on loopback alone, since Spark asks for no password, and can kill jobs or run code."""

    daemon_threads = True
    allow_reuse_address = True
    request_queue_size = 64

    def __init__(self, client: Client, target: Target, port: int | None, complain: Callable[[str], None]) -> None:
        """With no `port`, the pod's own number if that is free here, else any."""
        self._client, self._target, self._complain = client, target, complain
        # So that a missing permission is an error now, and not a blank page later.
        self._open().close()
        for choice in [target.port, 0] if port is None else [port]:
            try:
                super().__init__((LOOPBACK, choice), socketserver.BaseRequestHandler)
                return
            except OSError as error:
                reason = error.strerror
        raise InputError(f"cannot listen on port {port}: {reason}; choose another with --port")

    def finish_request(self, request: Any, client_address: Any) -> None:
        try:
            tunnel = self._open()
        except (ApiError, Unreachable) as error:
            self._complain(describe_failure(error, self._client))
            return
        remote = tunnel.socket(self._target.port)
        threading.Thread(target=_copy, args=(request, remote), daemon=True).start()
        _copy(remote, request)
        tunnel.close()
        if "refused" in (tunnel.error(self._target.port) or ""):
            self._complain(f"nothing listens on port {self._target.port} of the pod; Spark may still be starting")

    def _open(self) -> Any:
        pod = self._target.pod
        return self._client.tunnel(name_of(pod), namespace_of(pod), self._target.port)


def _copy(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(_CHUNK):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)
