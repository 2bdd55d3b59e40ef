"""What one user may do, and where they may list Spark objects. The API server says; its answers are kept briefly."""

import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from sparkwright.live.client import Client
from sparkwright.live.failures import T, if_possible
from sparkwright.live.objects import name_of
from sparkwright.live.permissions import Permission, user_may
from sparkwright.text import some
from sparkwright_sidecar.api.kinds import DEFAULT_KINDS, KINDS, Kind
from sparkwright_sidecar.api.labels import GROUP

RECALL_SECONDS = 10
"""How long a right that was taken away may still show what was read with it."""
MOST_NAMESPACES = 25
"""Of a user who may not list in all at once. Each costs a connection for each kind."""

_SEARCH_SECONDS = 120
_AT_ONCE = 16


class Source(NamedTuple):
    kind: Kind
    namespace: str | None
    """None is all."""


class Survey(NamedTuple):
    sources: list[Source]
    unread: list[str]
    """What the user may not list where they may list something, in sentences."""


class Reach:
    """`only` confines it to one namespace. `likely` are tried for a user who may not list in all."""

    def __init__(self, client: Client, *, only: str | None = None, likely: Sequence[str] = ()) -> None:
        self.client, self.only = client, only
        self._likely = likely
        self.named: tuple[str, ...] = ()
        """The namespaces that only the user could tell us of, the latest first."""
        self._answers: dict[Hashable, tuple[float, Any]] = {}

    def recall(self, key: Hashable, read: Callable[[], T], seconds: float | None = None) -> T:
        """What `read` gave for this user within the last `seconds`, or else gives now."""
        now = time.monotonic()
        expires, answer = self._answers.get(key, (now, None))
        if expires <= now:
            answer = read()
            self._answers[key] = time.monotonic() + (seconds or RECALL_SECONDS), answer
        result: T = answer
        return result

    def may(self, permission: Permission, namespace: str | None) -> bool:
        return self.recall((permission, namespace), lambda: user_may(self.client, permission, namespace or ""))

    def may_list(self, kind: Kind, namespace: str | None) -> bool:
        return self.may(Permission("list", kind.plural, GROUP), namespace)

    def try_namespace(self, namespace: str) -> None:
        """Someone who may not list namespaces has to name theirs."""
        if self.only or namespace in self.named:
            return
        covered = {kind for kind, place in self.survey().sources if place in (None, namespace)}
        if any(self.may_list(kind, namespace) for kind in DEFAULT_KINDS if kind not in covered):
            self.named = (namespace, *self.named)[:MOST_NAMESPACES]

    def survey(self) -> Survey:
        return self.recall(("survey", self.named), self._survey)

    def _survey(self) -> Survey:
        now = time.monotonic()
        self._answers = {key: each for key, each in self._answers.copy().items() if each[0] > now}
        kinds = [kind for kind in KINDS if self.client.serves(kind.name)]
        sources = self._allowed([Source(kind, self.only) for kind in kinds])
        closed = [kind for kind in kinds if Source(kind, self.only) not in sources]
        # Most roles have no reason to name a kind that is off by default.
        missed = [kind for kind in closed if kind in DEFAULT_KINDS]
        unread = []
        if missed and not self.only:
            namespaces = list(dict.fromkeys([*self.named, *self._search(missed[0])]))
            sources += self._allowed([Source(kind, each) for each in namespaces[:MOST_NAMESPACES] for kind in closed])
            if left_out := namespaces[MOST_NAMESPACES:]:
                unread.append(f"At most {MOST_NAMESPACES} namespaces are shown. To see {some(left_out)}, name one.")
        for place in dict.fromkeys(source.namespace for source in sources):
            if plurals := [kind.plural for kind in missed if Source(kind, place) not in sources]:
                unread.append(f"You may not list {', '.join(plurals)} in {place or 'all namespaces'}.")
        return Survey(sources, unread)

    def _search(self, kind: Kind) -> list[str]:
        """It takes a request for each namespace of the cluster, so it is not repeated often."""

        def of_the_cluster() -> list[Source]:
            namespaces = if_possible(lambda: self.client.list("Namespace")) or []
            return self._allowed([Source(kind, name_of(each)) for each in namespaces])

        likely = self._allowed([Source(kind, name) for name in self._likely])
        found = self.recall(("search", kind), of_the_cluster, _SEARCH_SECONDS)
        return [name for _, name in (*likely, *found) if name]

    def _allowed(self, sources: list[Source]) -> list[Source]:
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            answers = pool.map(lambda source: self.may_list(*source), sources)
            return [source for source, is_allowed in zip(sources, answers, strict=True) if is_allowed]
