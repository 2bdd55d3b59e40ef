"""A Git remote on loopback: Git's own HTTP backend, behind a CGI server."""

import email.parser
import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from sparkwright.sandbox.process import LOOPBACK, scratch_directory
from tests.support.commands import run

_AUTHOR = ("-c", "user.name=tests", "-c", "user.email=tests@example.com")


class Repository:
    """Edit the files under `path`, then `commit`."""

    def __init__(self, path, url):
        self.path = path
        self.url = url
        run("git", "init", "--quiet", "--initial-branch=main", path)

    def commit(self, message="Change"):
        """Commit every change in the work tree, and return the commit's hash."""
        run("git", "add", "--all", cwd=self.path)
        run("git", *_AUTHOR, "commit", "--quiet", "--allow-empty", "--message", message, cwd=self.path)
        return run("git", "rev-parse", "HEAD", cwd=self.path).strip()


@contextmanager
def git_remote():
    """An empty repository, served read-only at its `url`."""
    with scratch_directory() as root, ThreadingHTTPServer((LOOPBACK, 0), _Backend) as server:
        server.root = root
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield Repository(root / "spark.git", f"http://{LOOPBACK}:{server.server_port}/spark.git")
        finally:
            server.shutdown()


class _Backend(BaseHTTPRequestHandler):
    def do_GET(self):
        path, _, query = self.path.partition("?")
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
        }
        request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = subprocess.run(["git", "http-backend"], input=request, env=variables, capture_output=True, check=False)
        head, _, body = reply.stdout.partition(b"\r\n\r\n")
        headers = email.parser.BytesHeaderParser().parsebytes(head)
        self.send_response(int(headers.get("Status", "200")[:3]))
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass
