"""`updateStrategy.preflight`: an edit waits, and the old driver runs on, until a trial shows that it can start.

Only a failed trial is on record. One under way is its two pods, so any replica can take it up.
"""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from sparkwright_sidecar.api.application_status import ApplicationStatus, Preflight
from sparkwright_sidecar.api.base import parse_time
from sparkwright_sidecar.api.conditions import MESSAGE_LIMIT, WaitReason
from sparkwright_sidecar.controllers.application import actions
from sparkwright_sidecar.controllers.application.decide.start import missing_history_server
from sparkwright_sidecar.controllers.application.observed import Observed
from sparkwright_sidecar.controllers.application.trial_pod import TrialPod
from sparkwright_sidecar.spark.application.job import ROLES

# Time for a new node to come up and pull a large image.
_PATIENCE = timedelta(minutes=10)
# A missing Secret of a volume shows only in the pod's Events.
_EVENTS_CHECK = timedelta(seconds=5)
_MISSING = re.compile("^FailedMount: .*(not found|non-existent)")
_FIRST_WAIT, _LONGEST_WAIT = timedelta(seconds=30), timedelta(minutes=10)


class Hold(NamedTuple):
    """What to do while the edit waits."""

    action: actions.Action | None = None
    until: datetime | None = None
    note: str = ""


def hold_edit(seen: Observed, status: ApplicationStatus) -> Hold | None:
    """None once the trial has passed. A failure is put in `status`."""
    status.preflight = _failed_before(seen)
    if due := _next_trial(seen):
        return Hold(until=due)
    if missing := missing_history_server(seen, seen.app.plan):
        return _fail(seen, status, missing.message)
    if seen.trial_fault:
        return _fail(seen, status, seen.trial_fault)
    pods = _current_pods(seen)
    if len(pods) < len(seen.trial_pods):
        return Hold()  # Those of an earlier trial go first, since they hold quota.
    if {pod.role for pod in pods} != set(ROLES):
        return Hold(actions.StartTrial(seen.usable_event_log))
    unproven = sorted((pod for pod in pods if not pod.has_passed), key=lambda pod: pod.role)
    return _await_pods(seen, status, unproven) if unproven else None


def end_trial(seen: Observed) -> actions.EndTrial | None:
    """By the stored status: a pod that failed must outlast the write that records its failure."""
    current = _current_pods(seen)
    spent = [pod for pod in seen.trial_pods if pod not in current and not pod.deleting]
    return actions.EndTrial(spent) if spent else None


def _current_pods(seen: Observed) -> list[TrialPod]:
    app = seen.app
    if not (seen.trial_pods and app.needs_preflight) or _next_trial(seen):
        return []
    return [pod for pod in seen.trial_pods if pod.spec_hash == app.spec_hash and not pod.deleting]


def _next_trial(seen: Observed) -> datetime | None:
    """None unless the wait after a failed one is still on."""
    failed = _failed_before(seen)
    return failed.retry_time if failed and failed.retry_time and seen.now < failed.retry_time else None


def _failed_before(seen: Observed) -> Preflight | None:
    """Any edit tries again at once."""
    failed = seen.app.status.preflight
    return failed if failed and failed.generation == seen.app.generation else None


def _await_pods(seen: Observed, status: ApplicationStatus, pods: list[TrialPod]) -> Hold:
    for pod in pods:
        # A node may be on its way. The kubelet's other complaints last until someone acts.
        if pod.trouble and pod.trouble.reason != WaitReason.UNSCHEDULABLE:
            return _fail(seen, status, f"the {pod.role}: {pod.trouble.message}")
    began = min(parse_time(pod.created) for pod in pods)
    placed = [pod for pod in pods if pod.is_placed]
    if placed and seen.now >= began + _EVENTS_CHECK and seen.trial_warnings is None:
        return Hold(actions.ReadTrialWarnings(placed))
    note = ""
    for pod in pods:
        if _MISSING.search(warning := (seen.trial_warnings or {}).get(pod.uid, "")):
            return _fail(seen, status, f"the {pod.role}: {warning}")
        if holdup := pod.trouble.message if pod.trouble else warning:
            note = note or f"the {pod.role}: {holdup}"
    if seen.now >= began + _PATIENCE:
        return _fail(seen, status, f"the trial did not start in ten minutes{note and '; '}{note}")
    return Hold(until=seen.now + _EVENTS_CHECK if placed else began + _PATIENCE, note=note)


def _fail(seen: Observed, status: ApplicationStatus, message: str) -> Hold:
    """It is tried again, since an image or a Secret may only be late."""
    failures = status.preflight.failures if status.preflight else 0
    retry_time = seen.now + min(_FIRST_WAIT * 2 ** min(failures, 10), _LONGEST_WAIT)
    status.preflight = Preflight(
        generation=seen.app.generation,
        spec_hash=seen.app.spec_hash,
        failures=failures + 1,
        message=message[:MESSAGE_LIMIT],
        retry_time=retry_time,
    )
    return Hold(until=retry_time)
