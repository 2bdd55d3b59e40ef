"""A master's UI on loopback, for a control plane whose pods do not run. Its pages are a real master's, edited."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.recordings import recorded

_PAGES = recorded("master-pages-4.1.4")
_OVERVIEW = json.loads(_PAGES["/json/"])
_APPLICATION = next(page for page in _PAGES.values() if "3 (2 granted" in page)


class MasterUi(ThreadingHTTPServer):
    """`workers` has (state, cores used) by address; `cores_left` is of the one application, or None for none."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.workers, self.cores_left, self.code, self.requests = {}, None, 200, []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def page(self, path):
        if path != "/json/":
            return re.sub(r"3 \(2 granted", f"{2 + (self.cores_left or 0)} (2 granted", _APPLICATION)
        workers = [
            _OVERVIEW["workers"][0] | {"host": host, "state": state, "coresused": used}
            for host, (state, used) in self.workers.items()
        ]
        applications = [] if self.cores_left is None else _OVERVIEW["activeapps"][:1]
        return json.dumps(_OVERVIEW | {"workers": workers, "activeapps": applications, "activedrivers": []})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.headers)
        self.send_response(self.server.code)
        self.end_headers()
        self.wfile.write(self.server.page(self.path).encode())

    def log_message(self, *_):
        pass
