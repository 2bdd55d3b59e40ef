"""A node that only serves logs and port forwards, so that a real API server has a kubelet to ask."""

import ssl
import threading
from collections import defaultdict
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from sparkwright.sandbox.process import LOOPBACK
from tests.support.objects import unique_name
from tests.support.port_forward import serve_port_forward


class LogNode:
    def __init__(self, cluster):
        self.name = unique_name("logs")
        # By a pod's name and port: the port on loopback that stands for it.
        self.ports = {}
        self._cluster = cluster
        self._lines = defaultdict(list)
        self._open = set()
        self._cuts = 0
        self._changed = threading.Condition()

    def run(self, pod):
        """Start it on this node, with an empty log."""
        name = pod["metadata"]["name"]
        with self._changed:
            self._lines[name] = []
            self._open.add(name)
        binding = {"metadata": {"name": name}, "target": {"name": self.name}}
        self._cluster.client.request("POST", self._cluster.client.path_of(pod, "binding"), binding)
        return self._cluster.kubelet.run(pod)

    def write(self, pod, *lines):
        """They share one time stamp."""
        stamp = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%f000Z")
        with self._changed:
            self._lines[pod["metadata"]["name"]] += [(stamp, line) for line in lines]
            self._changed.notify_all()

    def exit(self, pod, code=0):
        with self._changed:
            self._open.discard(pod["metadata"]["name"])
            self._changed.notify_all()
        return self._cluster.kubelet.fail(pod, code) if code else self._cluster.kubelet.succeed(pod)

    def cut(self):
        """End every open stream, as log rotation or an idle timeout does."""
        with self._changed:
            self._cuts += 1
            self._changed.notify_all()

    def stream(self, pod, query):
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


@contextmanager
def log_node(cluster):
    node = LogNode(cluster)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            _, what, _, pod, *_ = url.path.split("/")
            port = int(dict(parse_qsl(url.query)).get("port", 0))
            if what == "portForward" and (pod, port) in node.ports:
                serve_port_forward(self, port, node.ports[pod, port])
                return
            self.send_response(200 if what == "containerLogs" else 404)
            self.end_headers()
            with suppress(OSError):
                for line in node.stream(pod, dict(parse_qsl(url.query))) if what == "containerLogs" else ():
                    self.wfile.write(line.encode())

        def log_message(self, *_):
            pass

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(cluster.files.certificate, cluster.files.key)
    with ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        status = {
            "addresses": [{"type": "InternalIP", "address": LOOPBACK}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": server.server_address[1]}},
            "allocatable": {"cpu": "4", "memory": "16Gi"},
        }
        stored = cluster.client.create(
            {"apiVersion": "v1", "kind": "Node", "metadata": {"name": node.name}, "status": status}
        )
        try:
            yield node
        finally:
            cluster.client.delete(stored)
            node.cut()
            server.shutdown()
