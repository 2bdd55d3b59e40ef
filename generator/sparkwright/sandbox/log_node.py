"""A node that only serves logs, so that a real API server has a kubelet to ask."""

import ssl
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from sparkwright.live.objects import name_of
from sparkwright.sandbox.control_plane import PlaneFiles
from sparkwright.sandbox.process import LOOPBACK
from sparkwright_sidecar.api.base import Json

_ONLY_LOGS = "the pod is simulated, so nothing listens on its ports"


class LogNode:
    """It knows a pod by its name alone."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._lines = defaultdict[str, list[tuple[str, str]]](list)
        self._open: set[str] = set()
        self._cuts = 0
        self._changed = threading.Condition()

    def open(self, pod: Json) -> None:
        """With an empty log."""
        with self._changed:
            self._lines[name_of(pod)] = []
            self._open.add(name_of(pod))

    def write(self, pod: Json, *lines: str, at: datetime | None = None) -> None:
        """They share one time stamp."""
        stamp = (at or datetime.now(UTC)).strftime("%Y-%m-%dT%H:%M:%S.%f000Z")
        with self._changed:
            self._lines[name_of(pod)] += [(stamp, line) for line in lines]
            self._changed.notify_all()

    def close(self, pod: Json) -> None:
        with self._changed:
            self._open.discard(name_of(pod))
            self._changed.notify_all()

    def cut(self) -> None:
        """End every open stream, as log rotation or an idle timeout does."""
        with self._changed:
            self._cuts += 1
            self._changed.notify_all()

    def stream(self, pod: str, query: Mapping[str, str]) -> Iterator[str]:
        lines, cuts = self._lines[pod], self._cuts
        sent = max(len(lines) - int(query["tailLines"]), 0) if "tailLines" in query else 0
        while True:
            with self._changed:
                fresh, sent = lines[sent:], len(lines)
                is_last = query.get("follow") != "true" or pod not in self._open or cuts != self._cuts
                if not (fresh or is_last):
                    self._changed.wait()
            for stamp, line in fresh:
                if stamp[:19] >= query.get("sinceTime", "")[:19]:
                    yield f"{stamp} {line}\n" if query.get("timestamps") == "true" else f"{line}\n"
            if is_last:
                return

    def answer(self, request: BaseHTTPRequestHandler, what: str, pod: str, query: Mapping[str, str]) -> None:
        """`what` is the first part of the path."""
        is_log = what == "containerLogs"
        request.send_response(200 if is_log else 404)
        if not is_log:
            request.send_header("Content-Length", str(len(_ONLY_LOGS)))
        request.end_headers()
        with suppress(OSError):
            for line in self.stream(pod, query) if is_log else [_ONLY_LOGS]:
                request.wfile.write(line.encode())

    @contextmanager
    def serving(self, files: PlaneFiles, allocatable: Json) -> Iterator[Json]:
        """On loopback. Yields the Node that leads the API server here."""
        answer = self.answer

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                url = urlsplit(self.path)
                _, what, _, pod, *_ = [*url.path.split("/"), "", ""]
                answer(self, what, pod, dict(parse_qsl(url.query)))

            def log_message(self, *_: object) -> None:
                pass

        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(files.certificate, files.key)
        with ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
            server.socket = context.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, daemon=True).start()
            status = {
                "addresses": [{"type": "InternalIP", "address": LOOPBACK}],
                "daemonEndpoints": {"kubeletEndpoint": {"Port": server.server_address[1]}},
                "allocatable": allocatable,
            }
            try:
                yield {"apiVersion": "v1", "kind": "Node", "metadata": {"name": self.name}, "status": status}
            finally:
                self.cut()
                server.shutdown()
