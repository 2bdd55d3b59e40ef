"""A control plane whose audit log tells what each neighbour wrote to Spark's objects."""

import json
from urllib.parse import parse_qs, urlsplit

from tests.support.cluster import local_cluster

_WRITES = {
    "level": "Request",
    "verbs": ["create", "update", "patch", "delete"],
    "resources": [{"group": "sparkoperator.k8s.io"}],
}


def audited_cluster(*, crds=True):
    return local_cluster(crds=crds, audit=_WRITES)


def writes_to(cluster, obj):
    """The stored writes to objects of that name, in order, as `tests.support.recordings.replay` takes them."""
    metadata, writes = obj["metadata"], []
    for event in cluster.audit_events():
        about, query = event["objectRef"], parse_qs(urlsplit(event["requestURI"]).query)
        is_stored = event["responseStatus"]["code"] < 300 and "dryRun" not in query
        if is_stored and (about.get("namespace"), about.get("name")) == (metadata["namespace"], metadata["name"]):
            notes = event.get("annotations", {}).items()
            write = {
                "manager": query.get("fieldManager", [event["userAgent"].partition("/")[0]])[0],
                "verb": "apply" if "force" in query else event["verb"],
                "subresource": about.get("subresource"),
                "body": event.get("requestObject"),
                "webhooks": [json.loads(note)["patch"] for key, note in notes if key.startswith("patch.webhook.")],
            }
            writes.append({key: value for key, value in write.items() if value})
    return writes
