"""Checks of the options that several commands share. Each returns the value to use."""

import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import click
from click.core import ParameterSource

from sparkwright.errors import InputError
from sparkwright_sidecar.spark.names import DNS_LABEL_RULE, is_dns_label

Callback = Callable[[click.Context, click.Parameter, Any], Any]

_REPO = re.compile(r"[a-z][a-z0-9+]*://\S+|[\w.-]+@[\w.-]+:\S+", re.ASCII)
_YEARS = range(1970, 3000)
_CREDENTIAL = re.compile(r"^https?://[^/]*:[^/]*@")


def _each(check: Callable[[str], str]) -> Callback:
    def callback(ctx: click.Context, parameter: click.Parameter, value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(dict.fromkeys(map(check, value)))
        return None if value is None else check(value)

    return callback


def must_be(wanted: str, is_valid: Callable[[str], object]) -> Callback:
    def check(text: str) -> str:
        if not is_valid(text):
            raise click.BadParameter(f"{text!r} must be {wanted}")
        return text

    return _each(check)


dns_label = must_be(DNS_LABEL_RULE, is_dns_label)
revision = must_be("a branch, refs/tags/TAG or a commit hash", lambda ref: ref and ref.isprintable() and " " not in ref)
duration = must_be("a duration, such as 90s, 20m or 2h", re.compile(r"(?:[0-9]+[smh])+").fullmatch)


@_each
def repository_path(text: str) -> str:
    path = posixpath.normpath(text.replace("\\", "/"))
    if not text or not text.isprintable() or path.startswith("/") or path.split("/")[0] == "..":
        raise click.BadParameter(f"{text!r} must be a path inside the repository, counted from its root")
    return path


@_each
def repository_url(text: str) -> str:
    if _CREDENTIAL.search(text):
        raise click.BadParameter("holds a password or token; remove it, and give it to Argo CD or Flux in a Secret")
    if not (text.isprintable() and _REPO.fullmatch(text)):
        raise click.BadParameter(f"{text!r} must be a Git address, such as https://git.example.com/spark.git")
    return text


def valid_namespace(ctx: click.Context, param: click.Parameter, value: str | None) -> str | None:
    """Empty counts as not given, as it does to kubectl."""
    if value and not is_dns_label(value):
        raise InputError(f"--namespace: {value!r} must be {DNS_LABEL_RULE}")
    return value or None


def moment(ctx: click.Context, param: click.Parameter, text: str | None) -> datetime:
    """Now, if none is given."""
    if text is None:
        return datetime.now(UTC)
    with suppress(ValueError):
        if (time := datetime.fromisoformat(text)).year in _YEARS:
            return time if time.tzinfo else time.replace(tzinfo=UTC)
    raise InputError(f"--now: {text!r} is not a time between 1970 and 2999; write it as 2027-03-27T12:00Z")


def typed(*names: str) -> list[str]:
    """Those of these options that are on the command line, as flags."""
    ctx = click.get_current_context()
    return [
        parameter.opts[-1]
        for parameter in ctx.command.params
        if parameter.name in names and ctx.get_parameter_source(parameter.name or "") is not ParameterSource.DEFAULT
    ]
