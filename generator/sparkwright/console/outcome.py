"""What an action has done, on its way to the object's page.

The console stores nothing, so the words travel in the URL. They are signed with the user's own token, which every
replica gets and no author of a link has.
"""

import hmac
import json
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence
from typing import NamedTuple

from flask import redirect, request
from werkzeug.wrappers import Response

from sparkwright.console.login import token_of_cookie, token_of_proxy
from sparkwright.console.markup import page_of
from sparkwright.console.redaction import Redactor
from sparkwright.text import shorten
from sparkwright_sidecar.views.base import AnyView

_SHOWN_SECONDS = 300
# Proxies refuse a long URL.
_MOST_NOTES, _LONGEST = 5, 400


class Outcome(NamedTuple):
    summary: str
    notes: Sequence[str] = ()
    tone: str = "good"


def back_to(obj: AnyView, outcome: Outcome) -> Response:
    page = page_of(obj.kind, obj.namespace, obj.name)
    said = map(Redactor(obj.spec).text, (outcome.summary, *outcome.notes[:_MOST_NOTES]))
    summary, *notes = (shorten(each, _LONGEST) for each in said)
    content = json.dumps([int(time.time()), summary, notes, outcome.tone], ensure_ascii=False)
    words = urlsafe_b64encode(content.encode()).decode()
    return redirect(f"{page}?outcome={words}.{_signature(page, words)}", 303)


def shown_outcome() -> Outcome | None:
    """None if it is old, or is not what the console told this user for this page."""
    words, _, signature = request.args.get("outcome", "").partition(".")
    expected = _signature(request.script_root + request.path, words)
    if not (_key() and hmac.compare_digest(signature.encode(), expected.encode())):
        return None
    written, *fields = json.loads(urlsafe_b64decode(words))
    return Outcome(*fields) if time.time() - written < _SHOWN_SECONDS else None


def _key() -> str:
    return token_of_proxy() or token_of_cookie()


def _signature(page: str, words: str) -> str:
    return hmac.new(_key().encode(), f"outcome {page} {words}".encode(), "sha256").hexdigest()[:32]
