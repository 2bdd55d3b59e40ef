"""A thin synchronous Kubernetes client on plain dicts, with the `kubernetes` package's credentials."""

import builtins
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import quote, urlencode

import orjson
import urllib3
from kubernetes.client.rest import RESTClientObject
from kubernetes.stream.ws_client import PortForward, create_websocket

from sparkwright.errors import InputError
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.depths import without_depths
from sparkwright_sidecar.api.kinds import KINDS
from sparkwright_sidecar.kube.kubeconfig import CredentialsError, load_configuration

Query = Mapping[str, str | int | None]
PatchType = Literal["merge", "strategic-merge", "json"]

_JSON = "application/json"
_CONNECTIONS = 32
_CONNECT_SECONDS = 10
_READ_SECONDS = 60
_WATCH_SECONDS = 50
_TUNNEL_PROTOCOL = "v4.channel.k8s.io"

_KINDS_BY_API_VERSION = {
    "v1": "ConfigMap Event LimitRange Namespace Node PersistentVolumeClaim Pod ResourceQuota Secret Service "
    "ServiceAccount",
    "admissionregistration.k8s.io/v1": "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
    "apiextensions.k8s.io/v1": "CustomResourceDefinition",
    "apps/v1": "Deployment ReplicaSet StatefulSet",
    "autoscaling/v2": "HorizontalPodAutoscaler",
    "coordination.k8s.io/v1": "Lease",
    "networking.k8s.io/v1": "Ingress NetworkPolicy",
    "policy/v1": "PodDisruptionBudget",
    "rbac.authorization.k8s.io/v1": "ClusterRole ClusterRoleBinding Role RoleBinding",
}
_API_VERSIONS = {kind: version for version, kinds in _KINDS_BY_API_VERSION.items() for kind in kinds.split()}
_API_VERSIONS |= {kind.name: kind.api_version for kind in KINDS}


class ApiError(Exception):
    """The API server refused a request."""

    def __init__(self, status: int, reason: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.reason = reason


class Unreachable(Exception):
    """The API server gave no answer, or stopped in the middle of one."""


class Client:
    """Safe to share between threads.

    `kind` is a common kind ("Pod") or any kind with its version ("batch/v1/Job"). A `namespace` of None means the
    context's namespace, except in `list` and `watch`, where it means all of them. Their `selectors` are
    `labels` and `fields`.
    """

    def __init__(self, configuration: Any, namespace: str, *, token: str = "") -> None:
        """A bearer `token` takes the place of the configuration's."""
        self.server: str = configuration.host.rstrip("/")
        self.namespace = namespace
        # Seconds to wait for a reply.
        self.patience: float = _READ_SECONDS
        self._configuration, self._token = configuration, token
        configuration.connection_pool_maxsize = _CONNECTIONS
        self._pool = RESTClientObject(configuration).pool_manager
        if not configuration.verify_ssl:
            # The kubeconfig asks for this, and the warning would come with every request.
            urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
        # By version and kind.
        self._served: dict[str, dict[str, Json]] = {}

    @classmethod
    def connect(cls, kubeconfig: str | Path | None = None, context: str | None = None) -> Self:
        try:
            return cls(*load_configuration(kubeconfig, context))
        except CredentialsError as error:
            raise InputError(str(error)) from error

    def get(self, kind: str, name: str, namespace: str | None = None) -> Json:
        return self.request("GET", self.path(kind, name, namespace))

    def find(self, kind: str, name: str, namespace: str | None = None) -> Json | None:
        """Like `get`, but None when there is no such object."""
        # The name may come from a status. These three would address the collection, or what is above it.
        return None if name in ("", ".", "..") else self._read(self.path(kind, name, namespace))

    def list(self, kind: str, namespace: str | None = None, **selectors: str) -> list[Json]:
        return self.snapshot(kind, namespace, **selectors)[0]

    def snapshot(self, kind: str, namespace: str | None = None, **selectors: str) -> tuple[builtins.list[Json], str]:
        """The objects, and the resourceVersion from which to watch for what happens next."""
        pages = builtins.list(self.pages(kind, namespace, **selectors))
        return [item for items, _ in pages for item in items], pages[-1][1]

    def pages(
        self, kind: str, namespace: str | None = None, **selectors: str
    ) -> Iterator[tuple[builtins.list[Json], str]]:
        """A `snapshot` in parts, for who keeps little of each."""
        path, query = self._collection(kind, namespace), _selecting(**selectors) | {"limit": 500}
        while True:
            page = self.request("GET", path, query=query)
            # The items of a built-in list do not say what they are.
            identity = {"apiVersion": page["apiVersion"], "kind": page["kind"].removesuffix("List")}
            yield [identity | item for item in page["items"]], page["metadata"]["resourceVersion"]
            if not page["metadata"].get("continue"):
                return
            query["continue"] = page["metadata"]["continue"]

    def watch(
        self, kind: str, namespace: str | None = None, *, since: str, **selectors: str
    ) -> Iterator[tuple[str, Json]]:
        """Yield (event type, object), BOOKMARK included, for a while. Raises ApiError 410 if `since` is too old."""
        query: Json = _selecting(**selectors) | {"resourceVersion": since, "timeoutSeconds": _WATCH_SECONDS}
        query |= {"watch": "true", "allowWatchBookmarks": "true"}
        for line in self.lines(self._collection(kind, namespace), query, silence=_WATCH_SECONDS + _READ_SECONDS):
            event = _decode(line)
            if event["type"] == "ERROR":
                raise _refusal(event["object"].get("code", 500), orjson.dumps(event["object"]))
            yield event["type"], event["object"]

    def create(self, obj: Json, *, query: Query | None = None) -> Json:
        namespace = obj.get("metadata", {}).get("namespace") or self.namespace
        return self.request("POST", self._collection(kind_of(obj), namespace), obj, query=query)

    def apply(self, obj: Json, *, manager: str = "sparkwright", query: Query | None = None) -> Json:
        """Server-side apply, taking over any field that another manager holds."""
        query = {"fieldManager": manager, "force": "true", **(query or {})}
        return self.request("PATCH", self.path_of(obj), obj, query=query, content_type="application/apply-patch+yaml")

    def replace(self, obj: Json, *, subresource: str = "", query: Query | None = None) -> Json:
        return self.request("PUT", self.path_of(obj, subresource), obj, query=query)

    def patch(self, obj: Json, patch: Any, *, subresource: str = "", patch_type: PatchType = "merge") -> Json:
        content_type = f"application/{patch_type}-patch+json"
        return self.request("PATCH", self.path_of(obj, subresource), patch, content_type=content_type)

    def delete(self, obj: Json, *, grace_seconds: int | None = None, propagation: str = "Background") -> None:
        """An object that was read from the server is deleted by UID, so a successor of the same name is safe."""
        options: Json = {"propagationPolicy": propagation, "gracePeriodSeconds": grace_seconds}
        if uid := obj["metadata"].get("uid"):
            options["preconditions"] = {"uid": uid}
        self.request("DELETE", self.path_of(obj), options)

    def logs(
        self, pod: str, namespace: str | None = None, *, query: Query | None = None, silence: float | None = None
    ) -> Iterator[str]:
        """Lines of a pod's log, with their line ends. `query` takes container, follow, previous, tailLines."""
        for line in self.lines(self.path("Pod", pod, namespace, "log"), query, silence=silence):
            yield line.decode(errors="replace")

    def tunnel(self, pod: str, namespace: str, port: int) -> Any:
        """One connection to a pod's port, as a `kubernetes` PortForward."""
        url = f"ws{self.server.removeprefix('http')}{self.path('Pod', pod, namespace, 'portforward')}?ports={port}"
        headers = {key.lower(): value for key, value in self._credentials().items()}
        try:
            socket = create_websocket(self._configuration, url, headers | {"sec-websocket-protocol": _TUNNEL_PROTOCOL})
        except Exception as error:  # The WebSocket library has errors of its own, and lets the socket's through.
            if status := getattr(error, "status_code", None):
                raise _refusal(status, getattr(error, "resp_body", None) or b"") from error
            raise Unreachable(f"cannot reach the cluster at {self.server}: {error}") from error
        return PortForward(socket, [port])

    def serves(self, kind: str) -> bool:
        return self._discover(kind)[1] is not None

    def path(self, kind: str, name: str, namespace: str | None = None, subresource: str = "") -> str:
        path = f"{self._collection(kind, namespace or self.namespace)}/{quote(name, safe=':')}"
        return f"{path}/{subresource}" if subresource else path

    def path_of(self, obj: Json, subresource: str = "") -> str:
        return self.path(kind_of(obj), obj["metadata"]["name"], obj["metadata"].get("namespace"), subresource)

    def request(
        self, method: str, path: str, body: Any = None, *, query: Query | None = None, content_type: str = _JSON
    ) -> Json:
        data = None if body is None else orjson.dumps(body)
        response = self._send(method, path, query, self.patience, content_type, body=data)
        try:
            return _decode(response.data)
        except orjson.JSONDecodeError as error:
            raise Unreachable(f"{self.server} did not answer as a Kubernetes API server does") from error

    def lines(self, path: str, query: Query | None = None, *, silence: float | None = _READ_SECONDS) -> Iterator[bytes]:
        """Stream a reply line by line, giving up after `silence` seconds without data."""
        response = self._send("GET", path, query, silence, _JSON, preload_content=False)
        try:
            yield from response
        except urllib3.exceptions.HTTPError as error:
            raise Unreachable(f"lost the connection to {self.server}") from error
        finally:
            response.close()

    def _send(self, method: str, path: str, query: Query | None, silence: float | None, form: str, **more: Any) -> Any:
        parameters = urlencode({key: value for key, value in (query or {}).items() if value not in (None, "")})
        headers = {"Accept": "application/json, */*", "Content-Type": form, "User-Agent": "sparkwright-cli"}
        headers |= self._credentials()
        url = f"{self.server}{path}?{parameters}".removesuffix("?")
        timeout = urllib3.Timeout(connect=min(_CONNECT_SECONDS, self.patience), read=silence)
        try:
            response = self._pool.request(method, url, headers=headers, retries=False, timeout=timeout, **more)
            if response.status >= 300:
                raise _refusal(response.status, response.data)
        except urllib3.exceptions.HTTPError as error:
            raise Unreachable(f"cannot reach the cluster at {self.server}: {error.__cause__ or error}") from error
        return response

    def _credentials(self) -> dict[str, str]:
        if self._token:
            return {"authorization": f"Bearer {self._token}"}
        # Asked for on every request, because this is where a credential plug-in renews its token.
        return {auth["key"]: auth["value"] for auth in self._configuration.auth_settings().values()}

    def _collection(self, kind: str, namespace: str | None) -> str:
        api_version, resource = self._discover(kind)
        if resource is None:
            raise ApiError(404, "UnknownKind", f"the cluster does not serve {kind.rpartition('/')[2]} in {api_version}")
        scope = f"/namespaces/{quote(namespace, safe='')}" if resource["namespaced"] and namespace else ""
        return f"{_root(api_version)}{scope}/{resource['name']}"

    def _discover(self, kind: str) -> tuple[str, Json | None]:
        """Its version, and what the server says of it. It is asked again for a kind that it lacked."""
        api_version, _, name = kind.rpartition("/")
        api_version = api_version or _API_VERSIONS[name]
        if name not in self._served.get(api_version, ()):
            entries = (self._read(_root(api_version)) or {}).get("resources", [])
            self._served[api_version] = {each["kind"]: each for each in entries if "/" not in each["name"]}
        return api_version, self._served[api_version].get(name)

    def _read(self, path: str) -> Json | None:
        try:
            return self.request("GET", path)
        except ApiError as error:
            if error.status != 404:
                raise
            return None


def _selecting(*, labels: str = "", fields: str = "") -> Json:
    return {"labelSelector": labels, "fieldSelector": fields}


def _root(api_version: str) -> str:
    return "/api/v1" if api_version == "v1" else f"/apis/{quote(api_version)}"


def kind_of(obj: Json) -> str:
    """The kind with its version, as `Client` takes it."""
    return f"{obj['apiVersion']}/{obj['kind']}"


def _decode(body: bytes) -> Json:
    try:
        decoded: Json = orjson.loads(body)
        orjson.dumps(decoded)  # What it cannot write is too deep to print as well.
    except (orjson.JSONDecodeError, orjson.JSONEncodeError):
        decoded = orjson.loads(without_depths(body))
    return decoded


def _refusal(code: int, body: bytes) -> ApiError:
    try:
        status = orjson.loads(body)
        return ApiError(code, status.get("reason", ""), status["message"])
    except (orjson.JSONDecodeError, AttributeError, KeyError):
        return ApiError(code, "", f"HTTP {code}: {' '.join(body[:200].decode(errors='replace').split())}")
