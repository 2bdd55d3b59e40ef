"""What our neighbours' real programs wrote. `make interop` records it, and `make test` replays it."""

import json
import os
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent / "recorded"
_CONTENT_TYPES = {"apply": "application/apply-patch+yaml", "patch": "application/merge-patch+json"}


@cache
def recorded(name):
    return json.loads((FOLDER / f"{name}.json").read_text())


def record(name, versions, **observed):
    """Fail unless the recording says what the programs have just done. With RECORD set, write it instead.

    `versions` maps each repository to its release. `observed` must hold no times, UIDs or random names.
    """
    recording = {"versions": versions, **observed}
    if os.environ.get("RECORD"):
        (FOLDER / f"{name}.json").write_text(json.dumps(recording, indent=1) + "\n")
    else:
        assert recording == recorded(name), "the programs now do otherwise; run with RECORD=1, and read the diff"


def replay(client, obj, write):
    """Send a recorded patch or apply to `obj`, under the recorded field manager."""
    body, query = write["body"], {"fieldManager": write["manager"]}
    if write["verb"] == "apply":
        identity = {key: obj["metadata"][key] for key in ("name", "namespace")}
        body, query = body | {"metadata": body["metadata"] | identity}, query | {"force": "true"}
    path = client.path_of(obj, write.get("subresource", ""))
    content_type = "application/json-patch+json" if isinstance(body, list) else _CONTENT_TYPES[write["verb"]]
    return client.request("PATCH", path, body, query=query, content_type=content_type)
