"""What an application's live attempt has used, read off its status."""

from datetime import datetime

from sparkwright_sidecar.api.application_status import LIVE_STATES, ApplicationStatus
from sparkwright_sidecar.api.usage import Requests, Usage


def usage_of(requests: Requests, seconds: float) -> Usage:
    return Usage(
        core_seconds=round(requests.millicores * seconds / 1000),
        memory_gib_seconds=round(requests.memory_mib * seconds / 1024),
        gpu_seconds=round(requests.gpus * seconds),
    )


def running_usage(status: ApplicationStatus, now: datetime) -> Usage:
    """Empty unless an attempt is live; `status.total_usage` has the others. A change of pods brings a new tally."""
    tally = status.tally
    if status.state not in LIVE_STATES or tally.time is None:
        return Usage()
    return Usage.total([tally.usage, usage_of(tally.requests, max((now - tally.time).total_seconds(), 0))])
