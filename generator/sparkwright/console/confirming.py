"""What every action has in common: who may, and that a confirmation holds only for what its question showed."""

import hashlib
import json

from flask import request
from werkzeug.exceptions import BadRequest, Forbidden

from sparkwright.console.visit import Visit
from sparkwright.live.kueue import permission_to_steer
from sparkwright.live.objects import title
from sparkwright.live.permissions import Permission
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.labels import GROUP
from sparkwright_sidecar.views.base import AnyView


class Outdated(Exception):
    """The object is not what the user was asked about."""

    def __init__(self, obj: AnyView) -> None:
        self.obj = obj


def may_steer(visit: Visit, obj: AnyView, workload: Json | None = None) -> bool:
    return visit.may(_permission(obj, workload), obj.namespace)


def require_right(visit: Visit, obj: AnyView, workload: Json | None = None) -> None:
    if not may_steer(visit, obj, workload):
        resource = _permission(obj, workload).resource
        raise Forbidden(
            f"You may not change {title(obj)}: that takes the right to patch {resource} in namespace {obj.namespace}. "
            "Nothing was done."
        )


def fingerprint(obj: AnyView, *facts: object) -> str:
    """Of the object, its spec, and the `facts` that a question rests on.

    Not its resourceVersion, which changes with each executor. An action must itself change one of the facts, so that
    its form works once.
    """
    seen = json.dumps([obj.uid, obj.generation, facts], sort_keys=True, default=str)
    return hashlib.sha256(seen.encode()).hexdigest()[:32]


def require_as_seen(obj: AnyView, current: str) -> None:
    if not request.form.get("seen"):
        raise BadRequest("This request does not say what it confirms. Use the button on the object's page.")
    if request.form["seen"] != current:
        raise Outdated(obj)


def _permission(obj: AnyView, workload: Json | None) -> Permission:
    return permission_to_steer(workload) if workload else Permission("patch", obj.kind.plural, GROUP, obj.name)
