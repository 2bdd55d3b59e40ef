"""Asking the API server who the user is, and what they or a ServiceAccount may do."""

from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from sparkwright.live.client import ApiError, Client
from sparkwright_sidecar.api.base import Json

_REVIEWS = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
_OWN_REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
_WHO_AM_I = "/apis/authentication.k8s.io/v1/selfsubjectreviews"
_AT_ONCE = 16


class Permission(NamedTuple):
    verb: str
    resource: str
    group: str = ""
    name: str = ""


class Account(NamedTuple):
    namespace: str
    name: str


DRIVER_PERMISSIONS = [
    *(Permission(verb, "pods") for verb in ("get", "list", "watch", "create", "delete")),
    Permission("create", "configmaps"),
]
"""Without these a driver gets no executors."""


def permissions_of_rules(rules: Iterable[Json]) -> list[Permission]:
    permissions = (
        Permission(verb, resource, group, name)
        for rule in rules
        for group in rule["apiGroups"]
        for resource in rule["resources"]
        for name in rule.get("resourceNames", [""])
        for verb in rule["verbs"]
    )
    return list(dict.fromkeys(permissions))


def missing_permissions(client: Client, account: Account, namespace: str, asked: list[Permission]) -> list[Permission]:
    """An empty `namespace` asks about all at once."""

    def is_allowed(each: Permission) -> bool:
        spec = {
            "user": f"system:serviceaccount:{account.namespace}:{account.name}",
            "groups": ["system:serviceaccounts", f"system:serviceaccounts:{account.namespace}", "system:authenticated"],
            "resourceAttributes": _attributes(each, namespace),
        }
        return bool(client.request("POST", _REVIEWS, {"spec": spec})["status"]["allowed"])

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return [each for each, allowed in zip(asked, pool.map(is_allowed, asked), strict=True) if not allowed]


def user_name(client: Client) -> str:
    """Raises if the server does not accept the credentials. Empty before Kubernetes 1.28, which cannot say."""
    try:
        return str(client.request("POST", _WHO_AM_I, {})["status"]["userInfo"]["username"])
    except ApiError as error:
        if error.status != 404:
            raise
        return ""


def user_may(client: Client, permission: Permission, namespace: str) -> bool:
    """An empty `namespace` asks about all at once."""
    review = {"spec": {"resourceAttributes": _attributes(permission, namespace)}}
    return bool(client.request("POST", _OWN_REVIEWS, review)["status"]["allowed"])


def _attributes(permission: Permission, namespace: str) -> Json:
    resource, _, subresource = permission.resource.partition("/")
    return permission._asdict() | {"namespace": namespace, "resource": resource, "subresource": subresource}


def in_words(permissions: Iterable[Permission]) -> list[str]:
    """One phrase for each resource: `get/list pods`."""
    verbs = defaultdict(list)
    for each in permissions:
        verbs[each.resource].append(each.verb)
    return [f"{'/'.join(each)} {resource}" for resource, each in verbs.items()]
