"""What the templates have for showing the cluster's text, times and states."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

from flask import request, url_for
from jinja2 import Environment
from markupsafe import Markup

from sparkwright.documents.writing import dump_yaml
from sparkwright.live.objects import WORDS, is_public
from sparkwright.live.overview import coloured, summary
from sparkwright.live.related import event_time
from sparkwright.live.standing import main_cause, state_word
from sparkwright.plan.masking import masked
from sparkwright.text import GREEN, RED, between, counted, harmless, shorten
from sparkwright_sidecar.api.kinds import APPLICATION, SCHEDULE, Kind
from sparkwright_sidecar.views.base import AnyView

_WEB_URL = re.compile(r"https?://[^\s\\/][^\s\\]*", re.IGNORECASE)
_CODE_OR_TIME = re.compile(r"`([^`\n]+)`|(?<![\w/=:-])(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)(?![\w/&-])")
_NEEDS_NO_YEAR = timedelta(days=150)
_TONES = {
    **dict.fromkeys(("running", "active", "submitted", "succeeding", "provisioning"), "busy"),
    **dict.fromkeys(("suspended", "idle", "new", "skipped", "cancelled", "deleted"), "quiet"),
    **dict.fromkeys(("ok", "succeeded"), "good"),
}


def install(environment: Environment) -> None:
    environment.finalize = _shown
    environment.filters |= {"local_time": local_time, "prose": prose, "shorten": shorten, "tone": tone}
    environment.tests |= {"web_url": is_web_url, "public": is_public}
    shared = (between, counted, event_time, main_cause, masked_spec, page_of, state_word, summary, this_page)
    environment.globals |= {each.__name__: each for each in shared}


def _shown(value: object) -> object:
    """Jinja escapes what this returns. A character that reverses text or hides it is spelt out, as in a terminal."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return _visible(value)
    return "" if value is None else value


def _visible(text: str) -> str:
    return "\n".join(map(harmless, text.split("\n")))


def local_time(time: datetime | None, form: str = "minute") -> Markup:
    """In UTC, until the script puts it in the reader's zone. `form` is second, minute, clock or day."""
    if time is None:
        return Markup()
    utc = time.astimezone(UTC)
    day = "%b %d" if abs(utc - datetime.now(UTC)) < _NEEDS_NO_YEAR else "%b %d, %Y"
    forms = {"second": f"{day}, %H:%M:%S UTC", "minute": f"{day}, %H:%M UTC", "clock": "%H:%M UTC", "day": day}
    return Markup('<time datetime="{}" data-form="{}">{}</time>').format(utc.isoformat(), form, f"{utc:{forms[form]}}")


def prose(text: str, *, is_ours: bool = False) -> Markup:
    """A sentence as the commands print it, in which `this` is code.

    Its times are made local if it `is_ours`. In a job's own words a time may name a partition, so it stays as it is.
    """
    pieces = _CODE_OR_TIME.split(_visible(text))
    parts: list[str] = [pieces[0]]
    for code, time, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        parts += [Markup("<code>{}</code>").format(code) if code else _as_time(time, is_ours), after]
    return Markup().join(parts)


def _as_time(text: str, is_ours: bool) -> str:
    with suppress(ValueError):
        time = datetime.fromisoformat(text)
        as_written = Markup('<time datetime="{0}" data-form="title">{0}</time>').format(text)
        return local_time(time, "second") if is_ours else as_written
    return text


def tone(state: str) -> str:
    """good, bad, warn, busy or quiet. Each has a shape as well as a colour."""
    return _TONES.get(state.lower()) or {GREEN: "good", RED: "bad"}.get(coloured(state).style, "warn")


def is_web_url(url: str | None) -> bool:
    return _WEB_URL.fullmatch(url or "") is not None


def masked_spec(obj: AnyView) -> str:
    return dump_yaml(masked(obj.spec, ("spec",), is_secret=False))


def page_of(kind: Kind, namespace: str, name: str) -> str:
    if kind in (APPLICATION, SCHEDULE):
        return url_for("job.show" if kind is APPLICATION else "schedules.show", namespace=namespace, name=name)
    return url_for("servers.show", word=WORDS[kind], namespace=namespace, name=name)


def this_page(**changes: object) -> str:
    """The request's URL with other query parameters. None removes one."""
    query = request.args.to_dict(flat=False) | changes
    kept = {key: value for key, value in query.items() if value not in (None, "", [""])}
    return f"{request.script_root}{request.path}?{urlencode(kept, doseq=True)}".removesuffix("?")
