"""What a manifest needs of another program's version, which only a cluster can tell."""

from collections.abc import Iterator
from typing import Any

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import APPLICATION, SCHEDULE, Kind
from sparkwright_sidecar.api.settings import Settings

YUNIKORN = "yunikorn"
_YUNIKORN_NOTE = (
    "Jobs on YuniKorn need 1.7 or later: an older one ignores scheduling gates, and may leave a driver unscheduled. "
    "`sparkwright doctor` checks the version."
)


def version_notes(obj: Json, kind: Kind, settings: Settings) -> list[str]:
    """Notes and not warnings: the manifest is right, so no edit of it could satisfy --strict."""
    if kind not in (APPLICATION, SCHEDULE):
        return []
    schedulers = set(_schedulers(obj.get("spec"))) or {settings.batch_schedulers.default}
    return [_YUNIKORN_NOTE] if YUNIKORN in schedulers else []


def _schedulers(spec: Any) -> Iterator[str]:
    """Those named in a field, a pod template or a Spark property. The spec may be invalid."""
    for key, value in spec.items() if isinstance(spec, dict) else ():
        if isinstance(value, dict):
            yield from _schedulers(value)
        elif value and (key in ("batchScheduler", "schedulerName") or str(key).endswith(".scheduler.name")):
            yield str(value)
