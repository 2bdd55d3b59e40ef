"""The value `logUrlFormat`: where a driver's log is kept once its pod is gone."""

import re
from datetime import datetime, timedelta
from typing import Annotated
from urllib.parse import quote

from pydantic import AfterValidator, Field

from sparkwright_sidecar.api.application_status import ApplicationStatus
from sparkwright_sidecar.api.base import format_time
from sparkwright_sidecar.api.problems import suggest

PLACEHOLDERS = (
    *("appNamespace", "appName", "appId", "driverPod", "submissionId"),
    *("startTime", "endTime", "startTimeMs", "endTimeMs"),
)
_PLACEHOLDER = rf"\{{\{{ *\$({'|'.join(PLACEHOLDERS)}) *\}}\}}"
_START = r"https?://(?:[A-Za-z0-9\[]|PLACEHOLDER)"
# Printable ASCII. Queries hold single braces, but `{{` and `{$` can only be meant as a placeholder.
_REST = r"(?:\{?PLACEHOLDER|[!-z|}~]|\{[!-#%-z|}~])*"
# The chart's schema states it too, so it keeps to what Go and JavaScript read alike.
_FORMAT = f"^(?:{_START}{_REST})?$".replace("PLACEHOLDER", _PLACEHOLDER)


def _check(text: str) -> str:
    if re.fullmatch(_FORMAT, text):
        return text
    rest = re.sub(_PLACEHOLDER, "x", text)
    if unknown := re.search(r"\{[{$][{ $.]*(\w*) *\}*", rest):
        known = [f"{{{{${name}}}}}" for name in PLACEHOLDERS]
        hint = suggest(f"{{{{${unknown[1]}}}}}", known) or f"; use {', '.join(known)}"
        raise ValueError(f"{unknown[0]!r} is no placeholder{hint}")
    if unfit := re.search(r"[^!-~]|\{$", rest):
        raise ValueError(f"a URL cannot hold {unfit[0]!r} there; write {quote(unfit[0], errors='replace')}")
    raise ValueError("must begin with https:// or http://, and a host")


LogUrlFormat = Annotated[str, Field(max_length=1000, json_schema_extra={"pattern": _FORMAT}), AfterValidator(_check)]


def log_url(url_format: str, namespace: str, name: str, status: ApplicationStatus) -> str:
    """For the attempt that has just ended, while the status still names its driver."""
    attempt = status.last_attempt
    if not (url_format and attempt.end_time):
        return ""
    values = {
        "appNamespace": namespace,
        "appName": name,
        "appId": status.spark_application_id,
        "driverPod": status.driver_info.pod_name,
        "submissionId": attempt.submission_id,
        # Init containers log before the driver starts.
        **_times("startTime", attempt.submission_time or attempt.start_time or attempt.end_time),
        # Times lose their fraction, and the last lines matter most.
        **_times("endTime", attempt.end_time + timedelta(seconds=1)),
    }
    return re.sub(_PLACEHOLDER, lambda match: quote(values[match[1]], safe=""), url_format)


def _times(name: str, time: datetime) -> dict[str, str]:
    return {name: format_time(time), f"{name}Ms": str(int(time.timestamp()) * 1000)}
