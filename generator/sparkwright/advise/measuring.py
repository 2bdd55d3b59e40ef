"""From a run's record and its event log to the figures that the rules read. No I/O."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import accumulate
from typing import Literal, NamedTuple

from sparkwright.advise.rest import EventLog, Executor, Stage
from sparkwright.live.past_uis import PastUi
from sparkwright.live.record import cause_of_entry
from sparkwright.live.sizing import Sizes, Subject
from sparkwright_sidecar.api.application_status import Attempt, EndReason, FailureCause
from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.spark.application.job import Role
from sparkwright_sidecar.spark.sizes import MIB
from sparkwright_sidecar.views.causes import HEAP_EXIT_CODE, cause_of

Shortage = tuple[Role, Literal["heap", "jvm", "limit", "unknown"]]
"""Who ran out of what. `jvm` is any other OutOfMemoryError. `unknown` is a kill or a crash with no reason."""

# An executor is sampled once a second, and only while it runs a task.
_SAMPLED_MILLISECONDS = 5000
_SKEWED_MILLISECONDS = 5000
# Stages that together have this share of the task time do not decide how many executors are of use.
_MINOR_STAGES = 0.05
# Tasks of unequal length do not pack perfectly.
_PACKING = 1.5

# Metaspace, threads and direct buffers end in the same error and exit code as the heap, so only the message tells.
_HEAP_ERROR = re.compile("OutOfMemoryError: (Java heap space|GC overhead limit exceeded)")
_EXECUTOR_SIGNS: dict[Shortage, re.Pattern[str]] = {
    ("executor", "limit"): re.compile("OOMKilled"),
    ("executor", "heap"): _HEAP_ERROR,
    ("executor", "jvm"): re.compile(rf"OutOfMemoryError|\bcode {HEAP_EXIT_CODE}\b"),
    ("executor", "unknown"): re.compile(r"\bcode 137\b"),
}
_OF_EXECUTOR_FAILURE: dict[str, Shortage] = {
    FailureCause.OOM_KILLED: ("executor", "limit"),
    FailureCause.OUT_OF_HEAP: ("executor", "jvm"),
}
_OF_CAUSE: dict[str, Shortage] = {
    FailureCause.OOM_KILLED: ("driver", "limit"),
    FailureCause.EXECUTOR_OOM_KILLED: ("executor", "limit"),
    FailureCause.WORKER_CRASHED: ("executor", "unknown"),
}


class Memory(NamedTuple):
    """The highest of a role's pods, in MiB. 0 stands for no sample."""

    heap: int = 0
    """With the garbage in it."""
    process: int = 0
    outside: int = 0
    """What a process held beside its heap."""
    direct: int = 0
    """The part of that in direct buffers."""


class Skew(NamedTuple):
    stage: int
    slowest_seconds: float
    median_seconds: float

    @property
    def ratio(self) -> float:
        return self.slowest_seconds / max(self.median_seconds, 0.1)


@dataclass(frozen=True)
class Figures:
    asked: Sizes
    driver: Memory = field(default_factory=Memory)
    executor: Memory = field(default_factory=Memory)
    managed: int = 0
    """MiB of an executor's heap that Spark accounts for: execution and storage. It holds no garbage."""
    cached: int = 0
    """The part of it that is storage."""
    gc_share: float = 0
    spilled: int = 0
    """MiB on disk, of all stages."""
    shuffled: int = 0
    """MiB that all stages wrote to local disks."""
    idle_share: float | None = None
    useful_slots: int = 0
    """More tasks at once than this would have ended no stage sooner."""
    most_tasks: int = 0
    """Of any stage."""
    skew: Skew | None = None
    driver_hours: float = 0
    executor_hours: float = 0
    task_hours: float = 0

    def of(self, role: Role) -> Memory:
        return self.driver if role == "driver" else self.executor


@dataclass(frozen=True)
class Run:
    """One attempt."""

    title: str
    app_id: str
    end_time: datetime | None
    result: str
    shortages: frozenset[Shortage] = frozenset()
    figures: Figures | None = None
    gap: str = ""
    """What is missing from its figures."""
    is_in_doubt: bool = False
    """The gap may hide a need for memory."""

    @property
    def is_good(self) -> bool:
        return self.result == EndReason.COMPLETED and self.figures is not None and not self.gap


def unmeasured(past: PastUi, gap: str, *, is_in_doubt: bool = False) -> Run:
    return Run(past.title, past.app_id, past.end_time, _result(past), _shortages(past, None), None, gap, is_in_doubt)


def measure(subject: Subject, past: PastUi, log: EventLog) -> Run:
    try:
        sizes = subject.sizes_of_run(log.properties)
    except InvalidSpec:
        return unmeasured(past, "the sizes in its event log cannot be read", is_in_doubt=True)
    run = replace(unmeasured(past, ""), shortages=_shortages(past, log), figures=_figures(log, sizes))
    if not log.end_time:
        return replace(run, gap="its event log is incomplete, or the server has yet to read the end")
    if dropped := next(_dropped(log), ""):
        return replace(run, gap=dropped, is_in_doubt=True)
    # A run that failed may have had no time to be sampled.
    gap = next(_unsampled(log), "")
    return replace(run, gap=gap, is_in_doubt=bool(gap) and run.result == EndReason.COMPLETED)


def _result(past: PastUi) -> str:
    if isinstance(past.record, Attempt):
        return cause_of(past.record) or past.record.reason
    return cause_of_entry(past.record) or str(EndReason.COMPLETED)


def _shortages(past: PastUi, log: EventLog | None) -> frozenset[Shortage]:
    failures = past.record.executor_failures if isinstance(past.record, Attempt) else []
    found = {_OF_EXECUTOR_FAILURE[each.reason] for each in failures if each.reason in _OF_EXECUTOR_FAILURE}
    tail = past.record.log_tail if isinstance(past.record, Attempt) else ""
    texts = [line for line in tail.splitlines() if "Lost task" in line]
    if log:
        texts += (each.remove_reason for each in log.executors)
        texts += (*(each.failure_reason for each in log.stages), *log.task_errors)
    for text in texts:
        found.update([shortage for shortage, sign in _EXECUTOR_SIGNS.items() if sign.search(text)][:1])
    if ("executor", "heap") in found:
        found.discard(("executor", "jvm"))
    cause = _result(past)
    if cause in _OF_CAUSE:
        found.add(_OF_CAUSE[cause])
    elif cause == FailureCause.OUT_OF_HEAP and not found & {("executor", "heap"), ("executor", "jvm")}:
        # The cause does not say whose error it was. A whole log would have told of an executor's.
        if log and log.end_time:
            found.add(("driver", "heap" if _HEAP_ERROR.search(tail) else "jvm"))
        else:
            found.add(("driver", "unknown"))
    return frozenset(found)


def _executors(log: EventLog) -> list[Executor]:
    """Those of another resource profile get their size from the job's code."""
    return [each for each in log.executors if each.id != "driver" and each.resource_profile_id == 0]


def _dropped(log: EventLog) -> Iterator[str]:
    stages = {stage.stage_id for stage in log.stages}
    if len(stages) <= max(stages, default=-1):
        yield "the server has dropped some of its stages; raise spark.ui.retainedStages in the server's sparkConf"
    if sum(each.completed_tasks for each in log.executors) < sum(each.num_complete_tasks for each in log.stages):
        yield "the server has dropped some of its executors; raise spark.ui.retainedDeadExecutors in its sparkConf"


def _unsampled(log: EventLog) -> Iterator[str]:
    sampled = [each for each in _executors(log) if each.total_duration >= _SAMPLED_MILLISECONDS]
    if not sampled:
        yield f"no executor ran tasks for {_SAMPLED_MILLISECONDS // 1000} s, which is too short to sample"
    if any(each.peak_memory_metrics.heap <= 0 for each in sampled):
        yield "its event log has no heap peaks; see spark.executor.metrics.pollingInterval"
    if any(each.peak_memory_metrics.jvm_rss <= 0 for each in sampled):
        yield "its event log has no process memory; see spark.executor.processTreeMetrics.enabled"


def _figures(log: EventLog, sizes: Sizes) -> Figures:
    executors, drivers = _executors(log), [each for each in log.executors if each.id == "driver"]
    stages = [stage for stage in log.stages if stage.resource_profile_id == 0]
    task_time = sum(each.total_duration for each in executors)

    def hours(each: Executor) -> float:
        end = log.end_time and (each.remove_time or log.end_time)
        return max((end - each.add_time).total_seconds(), 0) / 3600 if end else 0

    slot_time = sum(hours(each) * each.max_tasks for each in executors) * 3600_000
    cached = max((each.peak_memory_metrics.storage for each in executors), default=0)
    sampled = max((each.peak_memory_metrics.unified for each in executors), default=0)
    # A task's own peak is exact, while a sample can miss it.
    by_tasks = (
        log.tasks[stage.key].peak_execution_memory[1] * min(sizes.slots, stage.num_tasks)
        for stage in stages
        if stage.key in log.tasks
    )
    spilled = (stage.disk_bytes_spilled or min(stage.memory_bytes_spilled, 1) for stage in stages)
    return Figures(
        sizes,
        _memory(drivers),
        _memory(executors),
        managed=_mebibytes(max(sampled, cached + max(by_tasks, default=0))),
        cached=_mebibytes(cached),
        gc_share=min(sum(each.total_gc_time for each in executors) / task_time, 1) if task_time else 0,
        spilled=_mebibytes(sum(spilled)),
        shuffled=_mebibytes(sum(stage.shuffle_write_bytes for stage in stages)),
        idle_share=max(1 - task_time / slot_time, 0) if slot_time else None,
        useful_slots=_useful_slots(log, stages),
        most_tasks=max((stage.num_tasks for stage in stages), default=0),
        skew=max(_skews(log), key=lambda skew: skew.slowest_seconds - skew.median_seconds, default=None),
        driver_hours=sum(map(hours, drivers)),
        executor_hours=sum(map(hours, executors)),
        task_hours=task_time / 3600_000,
    )


def _mebibytes(size: float) -> int:
    return max(math.ceil(size / MIB), 0)


def _memory(pods: Sequence[Executor]) -> Memory:
    peaks = [each.peak_memory_metrics for each in pods]
    processes = [(each, each.python_rss + each.other_rss) for each in peaks if each.jvm_rss > 0]
    # A heap's peak can exceed the JVM's RSS, so the difference alone may come to nothing.
    outside = (max(jvm.jvm_rss - jvm.heap, jvm.non_heap + jvm.direct) + others for jvm, others in processes)
    return Memory(
        _mebibytes(max((each.heap for each in peaks), default=0)),
        _mebibytes(max((jvm.jvm_rss + others for jvm, others in processes), default=0)),
        _mebibytes(max(outside, default=0)),
        _mebibytes(max((each.direct for each in peaks), default=0)),
    )


def _skews(log: EventLog) -> Iterator[Skew]:
    for stage in log.stages:
        if stage.num_tasks > 1 and (tasks := log.tasks.get(stage.key)):
            median, slowest = tasks.executor_run_time
            if stage.num_tasks == 2:
                # Spark's median of two is the slower one.
                median = max(min(median, stage.executor_run_time - slowest), 0)
            if slowest >= _SKEWED_MILLISECONDS:
                yield Skew(stage.stage_id, slowest / 1000, median / 1000)


def _useful_slots(log: EventLog, stages: Sequence[Stage]) -> int:
    """A stage lasts as long as its slowest task at least. This does not follow the number of executors."""
    by_time = sorted(stages, key=lambda stage: stage.executor_run_time)
    sums = list(accumulate(stage.executor_run_time for stage in by_time))
    steps = []
    for stage, so_far in zip(by_time, sums, strict=True):
        if so_far > sums[-1] * _MINOR_STAGES and stage.submission_time:
            slots = stage.num_tasks
            if (tasks := log.tasks.get(stage.key)) and tasks.executor_run_time[1] >= 1:
                slots = min(slots, math.ceil(_PACKING * stage.executor_run_time / tasks.executor_run_time[1]))
            steps.append((stage.submission_time, slots))
            if stage.completion_time:
                steps.append((stage.completion_time, -slots))
    return max(accumulate(slots for _, slots in sorted(steps)), default=0)
