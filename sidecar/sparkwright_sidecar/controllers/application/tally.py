"""What the live attempt has used and lost, counted once whatever happens to the operator.

Pods that are still there are counted afresh each time, from their own times. An executor that has ended is *settled*:
added to a sum in the status, by the very write that marks it as ended. So a restart loses only what no operator saw.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from sparkwright_sidecar.api.application_status import ApplicationStatus, EndReason, ExecutorFailure, Tally
from sparkwright_sidecar.api.usage import Requests, Usage
from sparkwright_sidecar.controllers.application.driver import Driver
from sparkwright_sidecar.controllers.application.executors import COMPLETED, ENDED, FAILED, Executor, Loss
from sparkwright_sidecar.controllers.application.holds import Hold, Size
from sparkwright_sidecar.views.usage import usage_of

# The kubelet has few reasons. Past this many, the rest count as Error.
_REASONS_KEPT = 6


def is_settled(executor: Executor, status: ApplicationStatus) -> bool:
    """By its name if the bounded map has that. Otherwise by its version, since a watch brings them in order."""
    if executor.state not in ENDED or status.tally.time is None:
        return False
    if listed := status.executor_state.get(executor.key.name):
        return listed in ENDED
    return executor.ended_version <= status.tally.settled_version


def next_tally(status: ApplicationStatus, driver: Driver | None, executors: Sequence[Executor], now: datetime) -> Tally:
    """`status` still has the executors' states of its last tally."""
    before, time = status.tally, int(now.timestamp())
    tally = before.model_copy(deep=True)
    tally.time = now.replace(microsecond=0)
    unsettled = [each for each in executors if not is_settled(each, status)]
    ended = sorted((each for each in unsettled if each.state in ENDED), key=lambda each: _order(each, time))
    going_on = _holds([driver, *(each for each in unsettled if each.state not in ENDED)])
    settled = [before.settled_usage, _usage(_holds(ended), time)]

    has_vanished = before.time is not None and _has_vanished(status, unsettled)
    if has_vanished or driver is None:
        # Executors do not outlast their driver.
        end = driver.hold.until if driver and driver.hold and driver.hold.until else time
        settled.append(_usage_of_the_rest(before, _holds([driver, *unsettled]), end))
    if has_vanished or (before.time is None and COMPLETED in status.executor_state.values()):
        tally.last_executor_state = COMPLETED
    for executor in ended:
        tally.settled_version = max(tally.settled_version, executor.ended_version)
        tally.last_executor_state = executor.state
        if executor.loss or executor.state == FAILED:
            _count_failure(tally.executor_failures, executor.loss or Loss(EndReason.ERROR), _order(executor, time)[0])

    tally.settled_usage = Usage.total(settled)
    tally.usage = Usage.total([tally.settled_usage, _usage(going_on, time)])
    tally.requests = _requests(_total(hold.size for hold in going_on if hold.until is None))
    return tally


def _order(executor: Executor, time: int) -> tuple[int, int]:
    return (executor.hold and executor.hold.until) or time, executor.ended_version


def _count_failure(failures: list[ExecutorFailure], loss: Loss, at: int) -> None:
    reasons = [each.reason for each in failures]
    reason = str(loss.reason if loss.reason in reasons or len(reasons) < _REASONS_KEPT else EndReason.ERROR)
    if reason not in reasons:
        failures.append(ExecutorFailure(reason=reason))
    failure = next(each for each in failures if each.reason == reason)
    failure.count, failure.exit_code, failure.limit = failure.count + 1, loss.exit_code, loss.limit
    failure.last_time = datetime.fromtimestamp(at, UTC)


def _has_vanished(status: ApplicationStatus, unsettled: Sequence[Executor]) -> bool:
    """Whether an executor that was live at the last tally has gone unseen."""
    listed = {name for name, state in status.executor_state.items() if state not in ENDED}
    time = status.tally.time.timestamp() if status.tally.time else 0
    others = [each for each in unsettled if each.key.name not in listed]
    may_be_unlisted = sum(each.hold is None or each.hold.since <= time for each in others)
    return len(unsettled) - len(others) < len(listed) or may_be_unlisted < status.live_executors - len(listed)


def _usage_of_the_rest(before: Tally, known: Sequence[Hold], end: int) -> Usage:
    """Of the pods in the last tally beside the `known` ones. When they went is unknown, so they count until `end`."""
    if before.time is None:
        return Usage()
    then = int(before.time.timestamp())
    counted = [Hold(hold.size, hold.since) for hold in known if hold.since <= then]
    all_held = before.requests.millicores, before.requests.memory_mib, before.requests.gpus
    held = Size(*(max(a - b, 0) for a, b in zip(all_held, _total(hold.size for hold in counted), strict=True)))
    others = Usage.total([before.settled_usage, _usage(counted, then)])
    until_then = Usage(
        core_seconds=max(before.usage.core_seconds - others.core_seconds, 0),
        memory_gib_seconds=max(before.usage.memory_gib_seconds - others.memory_gib_seconds, 0),
        gpu_seconds=max(before.usage.gpu_seconds - others.gpu_seconds, 0),
    )
    return Usage.total([until_then, _usage([Hold(held, then)], end)])


def _holds(pods: Iterable[Driver | Executor | None]) -> list[Hold]:
    return [pod.hold for pod in pods if pod and pod.hold]


def _usage(holds: Iterable[Hold], time: int) -> Usage:
    seconds = Counter[Size]()
    for size, since, until in holds:
        seconds[size] += max((until or time) - since, 0)
    return Usage.total(usage_of(_requests(size), held) for size, held in seconds.items())


def _total(sizes: Iterable[Size]) -> Size:
    return Size(*map(sum, zip(Size(0, 0, 0), *sizes, strict=True)))


def _requests(size: Size) -> Requests:
    return Requests(millicores=size.millicores, memory_mib=size.memory_mib, gpus=size.gpus)
