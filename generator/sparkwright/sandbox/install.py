"""Put rendered objects into a cluster."""

import time
from collections.abc import Iterable

from sparkwright.live.client import ApiError, Client, Query
from sparkwright.live.failures import if_possible
from sparkwright.sandbox.process import StartupError
from sparkwright_sidecar.api.base import Json

_CRD_SECONDS = 120


def ensure_namespace(client: Client, name: str, labels: dict[str, str] | None = None) -> None:
    metadata = {"name": name, "labels": labels or {}}
    create_if_absent(client, {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
    # Pods are refused until this exists, and the controller manager makes it a moment later.
    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default", "namespace": name}}
    create_if_absent(client, account)


def is_crd(obj: Json) -> bool:
    return bool(obj["kind"] == "CustomResourceDefinition")


def install_crds(client: Client, objects: Iterable[Json]) -> None:
    """Apply the CRDs among `objects`, and wait until their kinds can be used."""
    crds = [client.apply(obj) for obj in objects if is_crd(obj)]
    deadline = time.monotonic() + _CRD_SECONDS
    for crd in crds:
        while not _is_served(client, crd):
            if time.monotonic() > deadline:
                raise StartupError(f"the API server does not serve {crd['metadata']['name']}")
            time.sleep(0.1)


def install(client: Client, objects: Iterable[Json], namespace: str) -> list[Json]:
    """Apply all but the CRDs, making the namespaces that they name. Returns the objects as stored."""
    others = [obj for obj in objects if not is_crd(obj)]
    for name in sorted({obj["metadata"].get("namespace") or namespace for obj in others}):
        ensure_namespace(client, name)
    return [client.apply(obj | {"metadata": {"namespace": namespace} | obj["metadata"]}) for obj in others]


def _is_served(client: Client, crd: Json) -> bool:
    spec = crd["spec"]
    version = next(version["name"] for version in spec["versions"] if version["served"])
    return if_possible(lambda: client.list(f"{spec['group']}/{version}/{spec['names']['kind']}", "default")) is not None


def create_if_absent(client: Client, obj: Json, query: Query | None = None) -> Json | None:
    try:
        return client.create(obj, query=query)
    except ApiError as error:
        if error.reason != "AlreadyExists":
            raise
        return None
