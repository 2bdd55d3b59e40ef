"""A Connect server's UI, from what the real Spark served at the paths in spark/connect/pages.py.

The pages of sessions are cut after their first table:

fresh      no client has come yet
held       a client holds a session, and runs nothing
running    two sessions, one with a long query
closed     the only session has been stopped
expired    two more have come, and timed out
abandoned  a client was killed during a query; nothing runs any more, but the page counts two requests
"""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from sparkwright_sidecar.spark.connect import pages
from tests.support.kubelet import POD_IP
from tests.support.recordings import recorded


def page(name):
    return recorded("connect-ui")["pages"][name].encode()


class ConnectUi(ThreadingHTTPServer):
    def __init__(self):
        super().__init__((POD_IP, 0), _Handler)
        # The page of sessions. With None it asks for a login.
        self.shows = "fresh"
        self.jobs = "no jobs"
        self.readings = 0
        self.conf = {"spark.ui.port": str(self.server_address[1])}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        application = pages.application_path(page("applications"))
        names = {
            pages.SESSIONS: self.server.shows,
            pages.APPLICATIONS: "applications",
            application + pages.EXECUTORS: "executors",
            application + pages.RUNNING_JOBS: self.server.jobs,
        }
        self.server.readings += self.path == pages.SESSIONS
        self.send_response(200 if self.server.shows else 401)
        self.end_headers()
        self.wfile.write(page(names[self.path]) if self.server.shows else b"")

    def log_message(self, *_):
        pass


@contextmanager
def connect_ui():
    """At the address of the stand-in kubelet's pods. Give the server `conf` as its sparkConf."""
    with ConnectUi() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
