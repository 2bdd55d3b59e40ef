"""Where a history server's event logs are. The server and its jobs see them under the same name."""

from urllib.parse import urlsplit

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.history import HistorySpec
from sparkwright_sidecar.api.problems import InvalidSpec, parse

VOLUME = "sparkwright-event-logs"
MOUNT_PATH = "/var/spark-event-logs"


def read_store(server: Json) -> HistorySpec | None:
    """The fields that say where the logs are, if they are usable."""
    written = server.get("spec") or {}
    fields = ("sparkVersion", "claimName", "logDirectory", "sparkConf", "sparkConfSecretRefs")
    try:
        spec = parse(HistorySpec, {name: written[name] for name in fields if name in written}, ("spec",))
    except InvalidSpec:
        return None
    return spec if bool(spec.claim_name) != bool(urlsplit(spec.log_directory or "").netloc) else None


def log_directory(spec: HistorySpec) -> str:
    """On a claim it is the root, which exists even if the server has never run."""
    return f"file://{MOUNT_PATH}" if spec.claim_name else spec.log_directory or ""


def claim_volume(claim_name: str) -> Json:
    return {"name": VOLUME, "persistentVolumeClaim": {"claimName": claim_name}}
