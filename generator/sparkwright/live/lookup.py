"""From what the user typed to objects: NAME or KIND/NAME."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sparkwright.errors import InputError
from sparkwright.live.client import ApiError, Client
from sparkwright.live.failures import T, if_possible
from sparkwright.live.objects import WORDS, title
from sparkwright.text import some
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import APPLICATION, DEFAULT_KINDS, KINDS, Kind
from sparkwright_sidecar.api.problems import suggest
from sparkwright_sidecar.spark.names import is_dns_subdomain
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import ScheduleView, view_of

_SPELLINGS = {
    spelling: kind
    for kind in KINDS
    for word in (WORDS[kind], kind.controller, kind.short_name, kind.name.lower())
    for spelling in (word, f"{word}s")
}


class NotFound(InputError):
    """No object has that name."""


class Listing(NamedTuple):
    kind: Kind
    objects: list[Json]
    version: str


def list_kinds(
    client: Client, kinds: Sequence[Kind], namespace: str | None, **selectors: str
) -> tuple[list[Listing], list[Kind]]:
    """The kinds that could be listed, and those that the user may not list. Raises if none could be.

    A kind that is off by default is not among the latter: most roles have no reason to name it.
    """
    return _read_each(kinds, lambda kind: Listing(kind, *client.snapshot(kind.name, namespace, **selectors)))


def views_in(listings: Sequence[Listing]) -> list[AnyView]:
    return [view_of(obj) for listing in listings for obj in listing.objects]


def _read_each(kinds: Sequence[Kind], read: Callable[[Kind], T]) -> tuple[list[T], list[Kind]]:
    results, refusals = [], {}
    for kind in kinds:
        try:
            results.append(read(kind))
        except ApiError as error:
            if error.status not in (403, 404):
                raise
            refusals[kind] = error
    if not results:
        raise min(refusals.values(), key=lambda error: error.status)
    return results, [kind for kind, error in refusals.items() if error.status == 403 and kind in DEFAULT_KINDS]


def split_target(target: str, kinds: Sequence[Kind]) -> tuple[Sequence[Kind], str]:
    word, slash, name = target.rpartition("/")
    if not slash:
        return kinds, name
    # kubectl prints `sparkapplication.sparkoperator.k8s.io/NAME`.
    kind = _SPELLINGS.get(word.lower().partition(".")[0])
    if kind is None or kind not in kinds:
        raise InputError(f"{target}: this command takes {' or '.join(f'{WORDS[each]}/NAME' for each in kinds)}")
    return [kind], name


def find_target(client: Client, target: str, namespace: str | None, kinds: Sequence[Kind] = KINDS) -> AnyView:
    """The one object of that name. A `namespace` of None looks in all."""
    kinds, name = split_target(target, kinds)
    found = _named(client, kinds, name, namespace) if is_dns_subdomain(name) else []
    if len(found) > 1:
        choices = (title(obj) if namespace else f"{title(obj)} -n {obj.namespace}" for obj in found)
        raise InputError(f"{name} is ambiguous; say which: {some(choices)}")
    if not found:
        what = " or ".join(WORDS[kind] for kind in kinds) if len(kinds) < len(KINDS) else "Spark object"
        place = f"namespace {namespace}" if namespace else "any namespace"
        raise NotFound(f'no {what} named "{name}" in {place}{_hint(client, kinds, name, namespace)}')
    return found[0]


def last_run_of(client: Client, obj: AnyView) -> AnyView:
    """A schedule's last run; any other object as it is."""
    if not isinstance(obj, ScheduleView):
        return obj
    if not (name := obj.status.last_run_name):
        raise InputError(f"{title(obj)} has not started a run yet")
    if not (run := client.find(APPLICATION.name, name, obj.namespace)):
        raise NotFound(f"the last run of {title(obj)}, {name}, has been deleted")
    return ApplicationView(run)


def _named(client: Client, kinds: Sequence[Kind], name: str, namespace: str | None) -> list[AnyView]:
    if namespace is None:
        return views_in(list_kinds(client, kinds, None, fields=f"metadata.name={name}")[0])
    found, _ = _read_each(kinds, lambda kind: client.find(kind.name, name, namespace))
    return [view_of(obj) for obj in found if obj]


def _hint(client: Client, kinds: Sequence[Kind], name: str, namespace: str | None) -> str:
    if is_dns_subdomain(name) and (elsewhere := if_possible(lambda: _named(client, KINDS, name, None))):
        return f"; there is {some((f'{title(obj)} in {obj.namespace}' for obj in elsewhere), 3)}"
    listings, forbidden = if_possible(lambda: list_kinds(client, kinds, namespace)) or ([], [])
    nearest = suggest(name, (obj.name for obj in views_in(listings)))
    return nearest or (f" (you may not read {some(kind.plural for kind in forbidden)})" if forbidden else "")
