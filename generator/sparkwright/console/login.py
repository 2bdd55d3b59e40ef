"""Whose request it is. On loopback a launch token says so; in a cluster, a bearer token that the API server accepts."""

import hashlib
import re
import secrets
import threading
import time
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from flask import abort, redirect, request
from werkzeug.exceptions import TooManyRequests, Unauthorized
from werkzeug.wrappers import Response

from sparkwright.console.guards import cookie_path, is_https, new_root
from sparkwright.console.mirror import Mirror
from sparkwright.console.reach import Reach
from sparkwright.live.client import Client
from sparkwright.live.permissions import user_name

MOST_USERS, MOST_WATCHES = 100, 1000
IN_USE_SECONDS = 30

_IDLE_SECONDS = 300
_TOKEN = re.compile(r"[!-~]{1,16384}")
# Browsers drop a cookie of more than 4,096 bytes, its name included.
_LONGEST_PASTED = 4000
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
_SERVICE_ACCOUNT = re.compile(r"system:serviceaccount:([^:]+):")


class User(NamedTuple):
    name: str
    mirror: Mirror


class Login(Protocol):
    def user(self) -> User:
        """Of the request. The API server is asked each time, so credentials that have expired show nothing more."""


class LaunchLogin:
    def __init__(self, mirror: Mirror) -> None:
        self.token = secrets.token_urlsafe(32)
        self._mirror = mirror

    def user(self) -> User:
        if self._is_ours(request.args.get("token", "")):
            abort(_signed_in(self.token, "/"))
        if not self._is_ours(token_of_cookie()):
            raise Unauthorized("Open the URL that `sparkwright console` printed. Each start prints a new one.")
        return User(user_name(self._mirror.reach.client), self._mirror)

    def _is_ours(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(), self.token.encode())


class BearerLogin:
    """Keeps a mirror for each token, not for each user: two tokens of one user may carry different groups."""

    def __init__(self, configuration: Any, namespaces: Sequence[str]) -> None:
        self._configuration, self._namespaces = configuration, namespaces
        self._mirrors: dict[bytes, Mirror] = {}
        self._lock = threading.Lock()

    def user(self) -> User:
        return self._user_of(token_of_proxy() or token_of_cookie())

    def sign_in(self, pasted: str, target: str) -> Response:
        token = pasted.strip().removeprefix("Bearer ")
        if len(token) > _LONGEST_PASTED:
            raise Unauthorized(
                f"A browser keeps no token of more than {_LONGEST_PASTED} characters; use a login proxy."
            )
        self._user_of(token)
        return _signed_in(token, target if _OWN_PATH.fullmatch(target) else "/")

    def sign_out(self) -> Response:
        response = redirect("/", 303)
        response.delete_cookie(_cookie_name(), cookie_path(), secure=is_https())
        return response

    def _user_of(self, token: str) -> User:
        if not _TOKEN.fullmatch(token):
            raise Unauthorized("That is no bearer token: one is a single word of ASCII." if token else "")
        key = hashlib.sha256(token.encode()).digest()
        known = self._mirrors.get(key)
        client = known.reach.client if known else Client(self._configuration, "", token=token)
        name = user_name(client)
        if name == "system:anonymous":
            raise Unauthorized("The cluster does not know who that token stands for.")
        with self._lock:
            if key not in self._mirrors:
                self._make_room()
                likely = [*_SERVICE_ACCOUNT.findall(name), *self._namespaces]
                self._mirrors[key] = Mirror(Reach(client, likely=likely), _IDLE_SECONDS)
            self._mirrors[key].last_used = time.monotonic()
            return User(name, self._mirrors[key])

    def _make_room(self) -> None:
        """Never at the cost of a page that is open: two users would take turns in listing everything."""
        for key, mirror in sorted(self._mirrors.items(), key=lambda item: item[1].last_used):
            if mirror.is_idle or (self._is_full() and mirror.unused_seconds > IN_USE_SECONDS):
                self._mirrors.pop(key).close()
        if self._is_full():
            raise TooManyRequests("This console has all the users that it can serve. Raise `console.replicas`.")

    def _is_full(self) -> bool:
        return len(self._mirrors) >= MOST_USERS or sum(each.watches for each in self._mirrors.values()) >= MOST_WATCHES


def token_of_proxy() -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else request.headers.get("X-Forwarded-Access-Token", "")


def token_of_cookie() -> str:
    return request.cookies.get(_cookie_name(), "")


def _cookie_name() -> str:
    """A Spark UI on a sibling host can set a cookie for the whole domain, but none with this prefix."""
    return "__Host-sparkwright-token" if is_https() else "sparkwright-token"


def _signed_in(token: str, target: str) -> Response:
    root = new_root()
    response = redirect(root + target, 303)
    is_secure = is_https() or request.headers.get("Origin", "").startswith("https://")
    response.set_cookie(_cookie_name(), token, path=f"{root}/", httponly=True, samesite="Lax", secure=is_secure)
    return response
