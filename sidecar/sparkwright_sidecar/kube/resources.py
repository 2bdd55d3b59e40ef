"""Where the API server keeps each kind of object."""

import re
from typing import NamedTuple

from sparkwright_sidecar.api.base import Json as Json
from sparkwright_sidecar.kube.errors import Invalid

# Names come from users' specs. One with a slash or a dot segment would address another namespace.
_PATH_SEGMENT = re.compile(r"[A-Za-z0-9][A-Za-z0-9._:-]*")
_IRREGULAR_PLURALS = {"Ingress": "ingresses", "NetworkPolicy": "networkpolicies"}


class Key(NamedTuple):
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"


class Resource(NamedTuple):
    api_version: str
    kind: str

    @property
    def plural(self) -> str:
        return _IRREGULAR_PLURALS.get(self.kind) or f"{self.kind.lower()}s"

    def path(self, namespace: str, name: str | None = None, subresource: str = "") -> str:
        """The URL path. An empty namespace means all of them, or a kind that has none."""
        group_and_version = "/".join(map(_segment, self.api_version.split("/")))
        path = "/api/v1" if self.api_version == "v1" else f"/apis/{group_and_version}"
        if namespace:
            path += f"/namespaces/{_segment(namespace)}"
        path += f"/{self.plural}"
        if name is not None:
            path += f"/{_segment(name)}"
        return f"{path}/{subresource}" if subresource else path


def _segment(name: str) -> str:
    if not _PATH_SEGMENT.fullmatch(name):
        raise Invalid(f"{name!r} is not a valid object name")
    return name


def namespace_in(path: str) -> str:
    """Of a URL path that `Resource.path` has made."""
    return path.partition("?")[0].partition("/namespaces/")[2].partition("/")[0]


def resource_of(obj: Json) -> Resource:
    return Resource(obj["apiVersion"], obj["kind"])


def key_of(obj: Json) -> Key:
    metadata = obj["metadata"]
    return Key(metadata.get("namespace", ""), metadata["name"])


CLAIMS = Resource("v1", "PersistentVolumeClaim")
CONFIG_MAPS = Resource("v1", "ConfigMap")
EVENTS = Resource("v1", "Event")
NAMESPACES = Resource("v1", "Namespace")
PODS = Resource("v1", "Pod")
SECRETS = Resource("v1", "Secret")
SERVICES = Resource("v1", "Service")
INGRESSES = Resource("networking.k8s.io/v1", "Ingress")
LEASES = Resource("coordination.k8s.io/v1", "Lease")
