"""What a page has to work with: the user's client, their mirror, and the time."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from flask import Response, abort, g, request
from werkzeug.exceptions import BadRequest, Forbidden, NotFound

from sparkwright.console.login import Login, User
from sparkwright.console.redaction import Redactor
from sparkwright.live.history import History
from sparkwright.live.objects import WORDS
from sparkwright.live.permissions import Permission
from sparkwright.live.related import Related, read_related
from sparkwright.live.why.cause import Cause
from sparkwright.live.why.explain import explain
from sparkwright.live.why.facts import gather
from sparkwright.live.why.incidents import UNANSWERED
from sparkwright_sidecar.api.base import parse_time
from sparkwright_sidecar.api.kinds import APPLICATION, Kind
from sparkwright_sidecar.spark.names import is_dns_label, is_dns_subdomain
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import view_of

NODE_SECONDS = 2
"""How long a whole page waits for a node."""

_LOADING_SECONDS = 5
# Ages, and what no watch reports, such as pods and Events.
_STALE_SECONDS = 5
_TIME_TO_NOTICE = timedelta(seconds=5)
_JUST_CHANGED = Cause("JustChanged", "It has only just been changed. The operator is yet to answer.")


@dataclass(frozen=True)
class Site:
    login: Login
    hosts: Sequence[str] = ()
    operator_namespace: str = ""
    """Empty where it is not known."""
    banner: str = ""


class Loading(Exception):
    """The user's first list is still on its way."""


class Visit:
    def __init__(self, site: Site, user: User) -> None:
        self.site, self.user, self.mirror = site, user.name, user.mirror
        self.reach, self.client = user.mirror.reach, user.mirror.reach.client
        self.now = datetime.now(UTC)
        self.namespace = request.args.get("namespace", "").strip() or None
        """The one that the lists are narrowed to."""
        self.is_outdated = False
        self.version = ""
        """Set on a page that updates itself."""
        self._redactors: dict[tuple[str, int], Redactor] = {}

    def may(self, permission: Permission, namespace: str) -> bool:
        return self.reach.may(permission, namespace)

    def history(self) -> History:
        """For a page of many objects, which this makes live. They are the mirror's: see `Mirror.history`."""
        if self.namespace:
            self._enter(self.namespace)
        # Before any refusal, whose page would else name namespaces that the user has lost.
        is_read = self.mirror.refresh(_LOADING_SECONDS)
        sources = self.reach.survey().sources
        if not sources and not self.client.serves(APPLICATION.name):
            raise NotFound("This cluster serves no SparkApplication. Is the operator installed?")
        if not any(not self.namespace or each.namespace in (None, self.namespace) for each in sources):
            where = self.namespace or self.reach.only
            if where:
                raise Forbidden(f"You may not list Spark objects in namespace {where}.")
            raise Forbidden("No namespace was found in which you may list Spark objects. If you have one, name it.")
        if not is_read:
            raise Loading
        self.update_on(self.mirror.version)
        self.is_outdated = bool(self.mirror.troubles)
        return self.mirror.history(self.namespace)

    def find(self, kind: Kind, namespace: str, name: str) -> AnyView | None:
        """As it is in the API server now, with the whole of its spec."""
        self._enter(namespace)
        found = is_dns_subdomain(name) and self.client.find(kind.name, name, namespace)
        return view_of(self.redactor_of(view_of(found)).status(found)) if found else None

    def get(self, kind: Kind, namespace: str, name: str) -> AnyView:
        if not (found := self.find(kind, namespace, name)):
            raise NotFound(f"There is no {WORDS[kind]}/{name} in namespace {namespace}. It may have been deleted.")
        return found

    def examine(self, obj: AnyView) -> tuple[list[Cause], Related]:
        """What `why` says of it, and its Events with its pods or runs."""
        related, redactor = read_related(self.client, obj), self.redactor_of(obj)
        causes = map(redactor.cause, explain(gather(self.client, obj, NODE_SECONDS, related)))
        # The page that an action leads to is asked for sooner than any operator can answer.
        is_fresh = abs(self.now - _last_edit(obj)) < _TIME_TO_NOTICE
        shown = [_JUST_CHANGED if is_fresh and each.reason == UNANSWERED.reason else each for each in causes]
        return shown, replace(related, events=redactor.messages(related.events))

    def redactor_of(self, obj: AnyView) -> Redactor:
        """One for the whole request, since it searches every value of the spec."""
        if (key := (obj.uid, obj.generation)) not in self._redactors:
            self._redactors[key] = Redactor(obj.spec)
        return self._redactors[key]

    def update_on(self, *versions: object) -> None:
        """Makes the page live. If the browser has it as of these `versions`, the request ends here, with 304."""
        period = int(self.now.timestamp()) // _STALE_SECONDS
        self.version = hashlib.sha256(repr((self.user, period, versions)).encode()).hexdigest()[:32]
        if self.version in request.if_none_match:
            abort(Response(status=304))

    def _enter(self, namespace: str) -> None:
        if not is_dns_label(namespace):
            raise BadRequest("That is no namespace's name: one has up to 63 small letters, digits and hyphens.")
        if self.reach.only not in (None, namespace):
            raise Forbidden(f"This console shows namespace {self.reach.only}. Start it with `-A` to see all.")
        self.reach.try_namespace(namespace)


def _last_edit(obj: AnyView) -> datetime:
    edits = (each for each in obj.metadata.get("managedFields", ()) if "time" in each and not each.get("subresource"))
    return max((parse_time(each["time"]) for each in edits), default=obj.creation_time)


def current_visit() -> Visit:
    visit: Visit = g.visit
    return visit
