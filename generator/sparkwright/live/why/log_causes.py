"""Sentences for a cause that a driver's log shows, with the lines that show it."""

import re
from dataclasses import replace

from sparkwright.live.why.cause import Cause
from sparkwright.live.why.vocabulary import account_advice, describe
from sparkwright.text import shorten
from sparkwright_sidecar.api.application_status import FailureCause
from sparkwright_sidecar.views.causes import SIGNS, sign_in
from sparkwright_sidecar.views.driver_log import last_exception, telling_part

_LINES_QUOTED = 12
_LINE_LIMIT = 300


def quote_end(log: str) -> list[str]:
    return [line[:_LINE_LIMIT] for line in log.split("\n") if line.strip()][-_LINES_QUOTED:]


def known_cause(log: str) -> Cause | None:
    """Of a driver that still runs."""
    word = sign_in(log)
    return with_its_sign(word, log) if word else None


def with_its_sign(word: str, log: str) -> Cause:
    cause = describe(word)
    if not (found := SIGNS[word].search(log)):
        return cause
    if word == FailureCause.DRIVER_FORBIDDEN:
        account, verb, resource = found.groups()
        summary = f"The driver's ServiceAccount, {account}, may not {verb} {resource}."
        cause = replace(cause, summary=summary, advice=account_advice(account))
    return replace(cause, evidence=[_line_of(found)])


def exception_cause(word: str, type_: str, log: str) -> Cause:
    """`type_` is the stored one. The log may be missing, or too short to have the exception."""
    cause, thrown = describe(word), last_exception(log)
    if thrown and type_ not in ("", thrown.type):
        thrown = None
    exception = shorten(thrown.line, _LINE_LIMIT) if thrown else type_
    place = f" at {thrown.place}" if thrown and thrown.place else ""
    advice = f"fix the code{place}, or its input."
    if exception.startswith(("ModuleNotFoundError", "ImportError")):
        advice = "install the module in the image, or add it to spec.deps.pyFiles."
    summary = f"{cause.summary.removesuffix('.')}{place}: {exception}" if exception else cause.summary
    evidence = quote_end(thrown.log if thrown else log)
    # The job may have caught that exception, and ended over something else.
    own = [line for line in quote_end(telling_part(log)) if line[:1].strip() and not line.startswith("Caused by")]
    if thrown and own and own[-1] not in evidence:
        evidence += ["...", own[-1]]
    return Cause(cause.reason, summary, evidence, advice)


def _line_of(found: re.Match[str]) -> str:
    """What surrounds the match on its line, which may be very long."""
    before = found.string[: found.start()].rpartition("\n")[2]
    return before[-_LINE_LIMIT // 2 :] + found.string[found.start() :].partition("\n")[0][:_LINE_LIMIT]
