"""How an object stands: whether it has failed, is late or is stuck, and for what cause. No I/O."""

from datetime import datetime

from sparkwright.live.pods import IMAGE_PULL, IMAGE_REASONS
from sparkwright.live.record import cause_of_entry, last_ended, last_result, last_seen
from sparkwright_sidecar.api import children
from sparkwright_sidecar.api.application_status import CRASH_LOOPING, EXECUTORS_WAITING, State
from sparkwright_sidecar.api.conditions import LATE, STALLED, WAITING, WaitReason
from sparkwright_sidecar.api.connect import IDLE
from sparkwright_sidecar.api.schedule import RunState, ScheduleState
from sparkwright_sidecar.api.status import Condition
from sparkwright_sidecar.views.application import ApplicationView, failure_of
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.causes import cause_of
from sparkwright_sidecar.views.kinds import ScheduleView

ENDED_LATE = "EndedLate"
FAILED_STATES = (State.FAILED, State.FAILING, State.SUBMISSION_FAILED)
STATES = sorted(
    {state.lower() for state in (*State, *ScheduleState, *children.State, IDLE)} | {"new", "waiting", "late", "stuck"}
)
"""What `status --state` takes."""

_OBSTACLES = frozenset({WAITING, STALLED, CRASH_LOOPING, EXECUTORS_WAITING})


def state_word(obj: AnyView) -> str:
    if isinstance(obj, ScheduleView) and obj.is_suspended and not obj.stalled:
        return "Suspended"
    return obj.state or ("Waiting" if obj.waiting else "New")


def states_of(obj: AnyView) -> set[str]:
    """Those of STATES that it is in."""
    states = {state_word(obj), last_result(obj) if isinstance(obj, ScheduleView) else ""}
    also = {
        "failed": obj.state in (*FAILED_STATES, ScheduleState.FAILED_VALIDATION),
        "waiting": obj.waiting,
        "late": lateness(obj),
        "stuck": obstacle(obj),
    }
    return {state.lower() for state in states if state} | {word for word, holds in also.items() if holds}


def lateness(obj: AnyView) -> Condition | None:
    """The Late condition, if it is overdue or has ended late."""
    late = (each for each in obj.status.conditions if each.type == LATE)
    return next((each for each in late if each.status == "True" or each.reason == ENDED_LATE), None)


def obstacle(obj: AnyView) -> Condition | None:
    """The condition by which it is stuck."""
    # Most have none, and a list asks about thousands.
    if _OBSTACLES.isdisjoint([each.type for each in obj.status.conditions]):
        return None
    if not isinstance(obj, ApplicationView):
        return obj.failed_request or obj.stalled or obj.waiting
    # A job that has failed is Stalled too, and under Always one that has completed waits for its next attempt.
    stalled = obj.refused_edit if obj.has_finished else obj.stalled
    is_pausing = obj.waiting and obj.waiting.reason == WaitReason.RETRY and obj.state == State.SUCCEEDING
    return (
        obj.failed_request
        or stalled
        or obj.status.true_condition(CRASH_LOOPING)
        or (None if is_pausing else obj.waiting)
        or obj.status.true_condition(EXECUTORS_WAITING)
    )


def is_retrying(stuck: Condition) -> bool:
    """Then the cause is that of the attempt which failed."""
    return stuck.type == CRASH_LOOPING or stuck.reason == WaitReason.RETRY


def main_cause(obj: AnyView) -> str:
    """One word of `why`'s, or nothing."""
    stuck = obstacle(obj)
    if isinstance(obj, ApplicationView) and (obj.state in FAILED_STATES or (stuck and is_retrying(stuck))):
        return cause_of(obj.last_failure) or failure_of(obj.status).reason
    if stuck:
        return IMAGE_PULL if stuck.reason in IMAGE_REASONS else stuck.reason
    if isinstance(obj, ScheduleView) and (entry := last_ended(obj)) and entry.state != RunState.COMPLETED:
        return cause_of_entry(entry)
    late = lateness(obj)
    return "" if late is None else LATE if late.status == "True" else ENDED_LATE


def idle_since(obj: AnyView) -> datetime | None:
    """When a finished job, or the last run of a schedule with nothing to do, ended. None for all that goes on."""
    if obstacle(obj) or obj.status.true_condition(LATE):
        return None
    if isinstance(obj, ApplicationView) and obj.is_over:
        return obj.status.termination_time or obj.creation_time
    if isinstance(obj, ScheduleView) and not obj.status.active_run_names:
        return max(map(last_seen, obj.status.recent_runs), default=obj.status.last_run or obj.creation_time)
    return None
