"""Naming objects, and reading those of Kubernetes' own kinds. A Spark object is read through its view."""

from sparkwright_sidecar.api.base import Json, without_managed_fields
from sparkwright_sidecar.api.kinds import APPLICATION, CLUSTER, CONNECT, HISTORY, SCHEDULE
from sparkwright_sidecar.views.base import AnyView

WORDS = {APPLICATION: "app", SCHEDULE: "schedule", CLUSTER: "cluster", CONNECT: "connect", HISTORY: "history"}
"""What stands before the slash in KIND/NAME."""


def name_of(obj: Json) -> str:
    return str(obj["metadata"]["name"])


def namespace_of(obj: Json) -> str:
    return str(obj["metadata"]["namespace"])


def title(obj: AnyView) -> str:
    return f"{WORDS[obj.kind]}/{obj.name}"


def command_for(verb: str, obj: AnyView) -> str:
    return f"`sparkwright {verb} {title(obj)} -n {obj.namespace}`"


def is_public(url: str) -> bool:
    """Not if it is a Service's."""
    return bool(url) and ".svc:" not in url


def part(obj: Json | None, *path: str) -> Json:
    """The mapping at that path, or an empty one."""
    for step in path:
        obj = (obj or {}).get(step)
    return obj or {}


def without_bookkeeping(obj: Json) -> Json:
    """As kubectl prints it."""
    return obj | {"metadata": without_managed_fields(obj["metadata"])}
