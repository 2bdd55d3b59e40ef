"""When a job runs again, and how long it may take or stay.

Read from the raw spec, whose types the CRD guarantees: a running job follows its policy even while
another part of its spec is invalid.
"""

from datetime import timedelta
from typing import NamedTuple

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.spark.application.retry_rules import FAIL, RETRY_FREE

_DEFAULT_INTERVAL = 5
_LONGEST_WAIT = 300
# Ten years. A larger number would overflow a date.
_LONGEST_SECONDS = 315_360_000
HEALTHY_RUN = timedelta(minutes=10)
"""After an attempt this long, the wait before the next starts small again."""


class Retries(NamedTuple):
    """The part of `restartPolicy` for one kind of failure."""

    type: str
    limit: int
    interval: int

    def allow(self, failures: int, action: str) -> bool:
        """`action` is what the rules have made of the last of those failures."""
        has_one_left = failures <= self.limit or action == RETRY_FREE
        return action != FAIL and (self.type == "Always" or (self.type == "OnFailure" and has_one_left))

    def wait(self, step: int) -> timedelta:
        return timedelta(seconds=min(self.interval * step, max(self.interval, _LONGEST_WAIT), _LONGEST_SECONDS))


def _retries(spec: Json, prefix: str) -> Retries:
    policy = spec.get("restartPolicy") or {}
    interval = policy.get(f"{prefix}RetryInterval") or _DEFAULT_INTERVAL
    return Retries(policy.get("type") or "Never", policy.get(f"{prefix}Retries") or 0, interval)


def after_failure(spec: Json) -> Retries:
    return _retries(spec, "onFailure")


def after_refusal(spec: Json) -> Retries:
    return _retries(spec, "onSubmissionFailure")


def duration(seconds: int | None) -> timedelta | None:
    return None if seconds is None else timedelta(seconds=max(0, min(seconds, _LONGEST_SECONDS)))
