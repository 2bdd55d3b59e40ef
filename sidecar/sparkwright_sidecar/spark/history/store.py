"""Where a history server's event logs are. The server and its jobs see them under the same name."""

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.history import HistorySpec

VOLUME = "sparkwright-event-logs"
MOUNT_PATH = "/var/spark-event-logs"


def log_directory(spec: HistorySpec) -> str:
    """On a claim it is the root, which exists even if the server has never run."""
    return f"file://{MOUNT_PATH}" if spec.claim_name else spec.log_directory or ""


def claim_volume(claim_name: str) -> Json:
    return {"name": VOLUME, "persistentVolumeClaim": {"claimName": claim_name}}
