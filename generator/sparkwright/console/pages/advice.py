"""Sizing advice. A history server may take minutes to replay the event logs, so it is a page of its own."""

import threading
from collections.abc import Iterator

from flask import Blueprint, stream_template
from werkzeug.exceptions import Forbidden

from sparkwright.advise import report
from sparkwright.advise.reading import USUAL_RUNS, find_subject, read_advice
from sparkwright.advise.rules import Advice
from sparkwright.console.visit import Visit, current_visit
from sparkwright.errors import InputError
from sparkwright.live.client import ApiError, Unreachable
from sparkwright.live.failures import describe_refusal
from sparkwright.live.objects import title
from sparkwright.live.permissions import Permission
from sparkwright.live.sizing import effect
from sparkwright_sidecar.api.kinds import APPLICATION, SCHEDULE
from sparkwright_sidecar.api.problems import format_path
from sparkwright_sidecar.views.base import AnyView

pages = Blueprint("advice", __name__)

_KINDS = {"jobs": APPLICATION, "schedules": SCHEDULE}
# Each holds one of the threads that serve all pages.
_READERS = threading.BoundedSemaphore(4)


def may_forward(visit: Visit, namespace: str) -> bool:
    """A WebSocket opens with a GET, and newer API servers ask for `create` as well."""
    return all(visit.may(Permission(verb, "pods/portforward"), namespace) for verb in ("get", "create"))


@pages.get(f"/<any({', '.join(_KINDS)}):word>/<namespace>/<name>/advice")
def show(word: str, namespace: str, name: str) -> Iterator[str]:
    visit = current_visit()
    obj = visit.get(_KINDS[word], namespace, name)
    if not may_forward(visit, namespace):
        raise Forbidden(f"Advice is read through a port-forward, which you may not open in namespace {namespace}.")
    # Streamed, so that the browser has the top of the page, which says what it waits for.
    return stream_template(
        "advice.html",
        word=word,
        obj=obj,
        read=lambda: _read(visit, obj),
        report=report,
        effect=effect,
        format_path=format_path,
    )


def _read(visit: Visit, obj: AnyView) -> tuple[Advice | None, list[str]]:
    """The advice, and what was said on the way. With no advice, the last of that is why."""
    if not _READERS.acquire(blocking=False):
        return None, ["Too much advice is being read at once. Try again in a minute."]
    advice, said = None, list[str]()
    try:
        subject = find_subject(visit.client, title(obj), obj.namespace, said.append)
        advice = read_advice(visit.client, subject, USUAL_RUNS, said.append)
    except InputError as error:
        said.append(str(error))
    except ApiError as error:
        said.append(describe_refusal(error))
    except Unreachable:
        said.append("The API server or the history server's node cannot be reached.")
    finally:
        _READERS.release()
    return advice, list(map(visit.redactor_of(obj).text, dict.fromkeys(said)))
