"""What keeps other sites, and other ports of this one, from reading or using the console."""

import re
import secrets
from collections.abc import Iterable, Sequence
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import request
from werkzeug.exceptions import Forbidden, MisdirectedRequest
from werkzeug.wrappers import Response

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
_PRIVATE_ROOT = re.compile(r"/s/[0-9a-f]{24}(?=/)")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def check_host(allowed: Sequence[str]) -> None:
    """Another site can point a name of its own at our address, and would then be of our origin."""
    if _host_name() not in (*_LOOPBACK_NAMES, *map(str.lower, allowed)):
        raise MisdirectedRequest("This console does not answer to that name. In a cluster, see `console.allowedHosts`.")


def refuse_cross_site_writes() -> None:
    """Browsers send Sec-Fetch-Site only to HTTPS and loopback, and Origin with every write. Other clients send none."""
    if request.method in ("GET", "HEAD"):
        return
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    is_own = site == "same-origin" if site else origin is None or origin.partition("://")[2] == request.host
    if not is_own:
        raise Forbidden("Only the console's own pages may send this request.")


def add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def new_root() -> str:
    """Where the pages of a new sign-in are.

    A browser sends a host's cookies to all of its ports, and on loopback another port may be a forwarded driver, which
    serves what its author likes. So there the cookie is for a path that no other page can guess.
    """
    return f"/s/{secrets.token_hex(12)}" if _host_name() in _LOOPBACK_NAMES else ""


def is_https() -> bool:
    """TLS ends before the console. But away from loopback, a browser sends this header only over HTTPS."""
    return "Sec-Fetch-Site" in request.headers and _host_name() not in _LOOPBACK_NAMES


def cookie_path() -> str:
    return f"{request.script_root}/"


def under_any_root(app: WSGIApplication) -> WSGIApplication:
    def mounted(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if root := _PRIVATE_ROOT.match(environ["PATH_INFO"]):
            environ["SCRIPT_NAME"], environ["PATH_INFO"] = root[0], environ["PATH_INFO"][root.end() :]
        return app(environ, start_response)

    return mounted


def _host_name() -> str:
    return re.sub(r":\d+$", "", request.headers.get("Host", "")).lower()
