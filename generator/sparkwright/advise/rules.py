"""From what runs used to what the job should ask for. No I/O. docs/advise.md gives the measurements behind it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from sparkwright.advise.measuring import Figures, Run
from sparkwright.live.sizing import ADVISED, INSTANCES, MIN_EXECUTORS, PodSize, Sizes, Subject, spelt
from sparkwright.text import counted
from sparkwright_sidecar.api.problems import FieldPath, format_path
from sparkwright_sidecar.spark.application.job import ROLES, Role
from sparkwright_sidecar.spark.sizes import JVM_OVERHEAD_FACTOR, MIN_OVERHEAD_MIB

GOOD_RUNS = 3
HEAVY_GC = 0.1
SKEWED = 5

# Spark keeps 300 MiB for itself, and wants 450 of what the JVM reports, which is less than -Xmx.
_RESERVED_MIB, _SMALLEST_HEAP_MIB = 300, 512
# The peak needs the smaller margin, since it holds garbage.
_PEAK_MARGIN, _MARGIN = 1.1, 1.25
_GROWTH = 1.5
_FULL_HEAP, _FULL_POD = 0.85, 0.95
_WORTH_AN_EDIT = 0.1
_IDLE = 0.5
# No log tells how large an executor's disk is. It is trusted with this much.
_SAFE_DISK_MIB = 1024

_RAN_OUT = {
    "heap": "{who} ran out of heap",
    "jvm": "{who} had an OutOfMemoryError that does not name the heap",
    "limit": "{who} was killed at its memory limit",
    "unknown": "{who} ended in a way that lack of memory would explain",
}


class Change(NamedTuple):
    path: FieldPath
    current: str | int
    recommended: str | int
    evidence: str


class Saving(NamedTuple):
    """Of one run that takes as long as before. More memory makes it negative."""

    core_hours: float
    gib_hours: float


@dataclass
class Advice:
    subject: Subject
    runs: Sequence[Run]
    """Newest first."""
    current: Sizes
    recommended: Sizes
    changes: list[Change] = field(default_factory=list)
    holds: list[str] = field(default_factory=list)
    """Why nothing is lowered."""
    notes: list[str] = field(default_factory=list)

    @property
    def all_figures(self) -> list[Figures]:
        """Of every run that has any, whatever its size or result."""
        return [run.figures for run in self.runs if run.figures]

    @property
    def good_figures(self) -> list[Figures]:
        """Of the good runs at the present size."""
        return [
            run.figures
            for run in self.runs
            if run.is_good and run.figures and run.figures.asked.runs_like(self.current)
        ]

    @property
    def edits(self) -> dict[FieldPath, str | int]:
        edits = {change.path: change.recommended for change in self.changes}
        if self.recommended.executor != self.current.executor or "executor" in self.subject.raised:
            edits["metadata", "annotations", ADVISED] = spelt(self.recommended.executor.heap)
        return edits

    @property
    def saving(self) -> Saving | None:
        if not (self.changes and (good := self.good_figures)):
            return None
        old, new = self.current, self.recommended
        executor_hours = fmean(each.executor_hours for each in good)
        run_hours = fmean(each.driver_hours for each in good)
        fewer = old.executors - new.executors
        # Under dynamic allocation most executors may be above the minimum, and those still come.
        freed = fewer * min(executor_hours / old.executors, run_hours) if fewer else 0
        mib_hours = executor_hours * old.executor.total - (executor_hours - freed) * new.executor.total
        mib_hours += run_hours * (old.driver.total - new.driver.total)
        return Saving(freed * old.cpu, mib_hours / 1024)


class _Want(NamedTuple):
    size: int
    evidence: str = ""


def advise(subject: Subject, current: Sizes, runs: Sequence[Run]) -> Advice:
    advice = Advice(subject, runs, current, current)
    advice.holds = list(_holds(advice))
    for role in ROLES:
        _raise_memory(advice, role)
    if not advice.holds:
        _lower_count(advice)
        _lower_memory(advice)
    for role in subject.raised:
        _commit_raise(advice, role)
    advice.notes += _remarks(advice)
    return advice


def _who(role: Role) -> str:
    return "the driver" if role == "driver" else "an executor"


def _rounded(mebibytes: float) -> int:
    step = 64 if mebibytes <= 2048 else 256 if mebibytes <= 8192 else 1024
    return math.ceil(mebibytes / step) * step


def _holds(advice: Advice) -> Iterator[str]:
    def of(runs: Sequence[object]) -> str:
        return f"{len(runs)} of {counted(len(advice.runs), 'run')}"

    for role, kind in sorted({shortage for run in advice.runs for shortage in run.shortages}):
        hit = [run for run in advice.runs if (role, kind) in run.shortages]
        yield f"In {of(hit)}, {_RAN_OUT[kind].format(who=_who(role))}."
    for role in advice.subject.raised:
        yield f"memoryGrowth has raised the {role}'s memory, and the spec does not have that size yet."
    if spills := [figures.spilled for figures in advice.all_figures if figures.spilled]:
        yield f"{of(spills)} spilled, up to {max(spills)}Mi on disk. More partitions or more heap would spill less."
    if shares := [figures.gc_share for figures in advice.all_figures if figures.gc_share >= HEAVY_GC]:
        yield f"In {of(shares)}, garbage collection took up to {max(shares):.0%} of the task time."
    if doubtful := [run for run in advice.runs if run.is_in_doubt]:
        yield f"Metrics are missing for {of(doubtful)}."
    if advice.current.has_memory_volume:
        yield "Executors have a volume in memory. Its files count against the pod's limit, and no metric shows them."
    if (good := len(advice.good_figures)) < GOOD_RUNS:
        others = sum(run.is_good for run in advice.runs) - good
        yield f"Too little evidence: it takes {GOOD_RUNS} completed runs with metrics at this size, not {good}." + (
            f" {counted(others, 'other')} had another size: the spec has changed, or the job's code sets its own."
            if others
            else ""
        )


def _overhead_for(pod: PodSize, outside: int) -> int:
    """With a full heap the pod is then about 90% full, which is short of asking for more."""
    return _rounded(max(outside * _MARGIN + pod.heap * JVM_OVERHEAD_FACTOR - pod.extra, MIN_OVERHEAD_MIB))


def _raise_memory(advice: Advice, role: Role) -> None:
    """One run is enough. One that had less than the job has now says nothing, so a raise is not repeated."""
    now, who = advice.current.of(role), _who(role)
    heaps, overheads = [_Want(now.heap)], [_Want(now.overhead)]
    for run in advice.runs:
        if not (figures := run.figures):
            continue
        had, used = figures.asked.of(role), figures.of(role)
        if had.heap >= now.heap:
            more = _rounded(max(had.heap * _GROWTH, _SMALLEST_HEAP_MIB))
            if (role, "heap") in run.shortages:
                heaps.append(_Want(more, f"{who} ran out of heap at {had.heap}Mi"))
            elif role == "executor" and figures.gc_share >= HEAVY_GC and used.heap >= had.heap * _FULL_HEAP:
                heaps.append(_Want(more, f"the heap was full, and collection took {figures.gc_share:.0%} of task time"))
        if had.total >= now.total:
            if (role, "limit") in run.shortages:
                more = max(_rounded(had.overhead * _GROWTH), _overhead_for(had, used.outside))
                overheads.append(_Want(more, f"{who} was killed at its limit of {had.total}Mi"))
            elif used.process > had.total * _FULL_POD and not advice.subject.memory_limit(role):
                evidence = f"{who}'s processes held {used.process}Mi, and its limit is {had.total}Mi"
                overheads.append(_Want(_overhead_for(had, used.outside), evidence))
    heap, overhead = (max(wants, key=lambda want: want.size) for wants in (heaps, overheads))
    if heap.size > now.heap and (usual := _rounded(heap.size * JVM_OVERHEAD_FACTOR)) > overhead.size:
        overhead = _Want(usual, "a tenth of the new heap")
    _resize(advice, role, heap, overhead)


def _lower_count(advice: Advice) -> None:
    now, good = advice.current, advice.good_figures
    slots = max(figures.useful_slots for figures in advice.all_figures)
    idle = min(each.idle_share or 0 for each in good)
    count = max(math.ceil(slots / now.slots), 1)
    # What is cached spreads over fewer heaps.
    cached, managed = max(each.cached for each in good), max(each.managed for each in good)
    room = (now.executor.heap - _RESERVED_MIB) * now.memory_fraction / _MARGIN - (managed - cached)
    count = max(count, math.ceil(cached * now.executors / room) if room > 0 else now.executors)
    most = now.executors * (1 - _WORTH_AN_EDIT)
    if idle < _IDLE or count > most:
        return
    for least, why in _count_floors(advice, count):
        if least > count:
            count = least
            advice.notes.append(f"The count stays at {min(least, now.executors)} or more: {why}.")
    if count <= most:
        path = advice.subject.path_of(MIN_EXECUTORS if now.is_dynamic else INSTANCES)
        old, new = (str(each) if "sparkConf" in path else each for each in (now.executors, count))
        why = f"cores were {idle:.0%} idle or more, and the stages have use for {counted(slots, 'task')} at once"
        advice.changes.append(Change(path, old, new, why))
        advice.recommended = advice.recommended._replace(executors=count)
        advice.notes += _count_warnings(advice, count)


def _count_floors(advice: Advice, wanted: int) -> Iterator[_Want]:
    """What needs more executors than the tasks do."""
    now, shuffled = advice.current, max(each.shuffled for each in advice.all_figures)
    yield _Want(
        math.ceil(shuffled / _SAFE_DISK_MIB),
        f"a run wrote {shuffled}Mi of shuffle to local disks, {shuffled // now.executors}Mi an executor. "
        f"If each has room for {shuffled // wanted}Mi, {wanted} would do for the tasks",
    )
    if deadline := advice.subject.deadline_seconds:
        took = max(each.driver_hours for each in advice.good_figures) * 3600
        work = max(each.task_hours for each in advice.good_figures) * 3600
        # At worst, a run takes as long as before and then as long as all its tasks take on the slots that are left.
        spare = deadline / _MARGIN - took
        yield _Want(
            math.ceil(work / spare / now.slots) if spare > 0 else now.executors,
            f"runningDeadlineSeconds is {deadline}, and a run took {took:.0f} s for {work:.0f} s of task time",
        )


def _count_warnings(advice: Advice, count: int) -> Iterator[str]:
    now = advice.current
    if now.is_dynamic:
        for path, start in advice.subject.starting_counts().items():
            if start > count:
                yield f"{format_path(path)} stays, so a run still starts with {start} executors or more; lower it too."
    # The REST API does not mark barrier stages. Spark refuses them under dynamic allocation.
    elif (tasks := max(each.most_tasks for each in advice.all_figures)) > count * now.slots:
        yield (
            f"A stage has {tasks} tasks, and the new count runs {count * now.slots} at once. If the job has a barrier "
            "stage, as XGBoost does, keep a slot for each of its tasks, or it cannot start."
        )


def _lower_memory(advice: Advice) -> None:
    """The new heap holds the highest peak whole, since no metric tells the garbage in it from the job's own objects."""
    sizes, now = advice.current, advice.current.executor
    if advice.recommended.executor != now:
        return
    # Runs with a larger heap count too: the peak falls with the heap, and advice must not follow it down.
    figures = advice.all_figures
    peak, outside = max(each.executor.heap for each in figures), max(each.executor.outside for each in figures)
    crowding = sizes.executors / advice.recommended.executors if sizes.executors else 1
    managed = math.ceil(max(each.managed + each.cached * (crowding - 1) for each in figures))
    for_managed = _RESERVED_MIB + managed * _MARGIN / sizes.memory_fraction
    # The JVM allows as much direct memory as it has heap.
    direct = max(each.executor.direct for each in figures)
    heap = min(_rounded(max(peak * _PEAK_MARGIN, for_managed, direct * _MARGIN, _SMALLEST_HEAP_MIB)), now.heap)
    if heap > now.heap * (1 - _WORTH_AN_EDIT):
        heap = now.heap
    overhead = _overhead_for(now._replace(heap=heap), outside)
    if heap + overhead + now.extra > now.total * (1 - _WORTH_AN_EDIT):
        return
    if advice.subject.has_advised(now.heap):
        advice.notes.append(
            "The executors' memory comes from earlier advice, and stays: a heap's peak falls with its size. "
            f"To take another step, remove the annotation {ADVISED}."
        )
    elif crowding > 1 and sizes.slots > 1:
        advice.notes.append(
            "Fewer executors each run more tasks at once, so their memory stays until that is measured."
        )
    else:
        runs = counted(len(figures), "run")
        why = f"in {runs} the heap peaked at {peak}Mi with its garbage; Spark's own data took {managed}Mi"
        if direct * _MARGIN > max(peak * _PEAK_MARGIN, for_managed):
            why = f"in {runs} direct buffers took {direct}Mi, and the JVM caps them at the heap's size"
        _resize(advice, "executor", _Want(heap, why), _Want(overhead, f"processes held {outside}Mi beside the heap"))


def _resize(advice: Advice, role: Role, heap: _Want, overhead: _Want) -> None:
    subject, now = advice.subject, advice.current.of(role)
    if (new := now._replace(heap=heap.size, overhead=overhead.size)) == now:
        return
    if limit := subject.memory_limit(role):
        advice.notes.append(
            f"{format_path(limit)} fixes the pod's size, so its memory stays. "
            f"Without it, the advice is memory {spelt(new.heap)} and memoryOverhead {spelt(new.overhead)}."
        )
        return
    heap_key, overhead_key = f"spark.{role}.memory", f"spark.{role}.memoryOverhead"
    if new.heap != now.heap:
        advice.changes.append(Change(subject.path_of(heap_key), spelt(now.heap), spelt(new.heap), heap.evidence))
    # Left unwritten, it would follow the heap.
    if new.overhead != now.overhead or not subject.is_written(overhead_key):
        why = overhead.evidence or "so that it does not follow the heap"
        advice.changes.append(Change(subject.path_of(overhead_key), spelt(now.overhead), spelt(new.overhead), why))
    sizes = advice.recommended
    advice.recommended = sizes._replace(driver=new) if role == "driver" else sizes._replace(executor=new)


def _commit_raise(advice: Advice, role: Role) -> None:
    """The other rules start from the raised size, but it is the spec's that is to be edited."""
    subject, pod = advice.subject, advice.recommended.of(role)
    further = {change.path: change for change in advice.changes if change.current != change.recommended}
    edits = []
    for path, old, new in subject.edits_for(role, pod):
        why = "as memoryGrowth has raised it" if new != old else "so that it stays as it is"
        edits.append(Change(path, spelt(old), spelt(new), further[path].evidence if path in further else why))
    if limit := subject.memory_limit(role):
        was = subject.raised[role].spec_heap_mib + subject.raised[role].spec_overhead_mib + pod.extra
        edits.append(Change(limit, f"{was}Mi", f"{pod.total}Mi", "the sum of the new sizes; or remove it"))
    paths = {edit.path for edit in edits}
    advice.changes = [*(change for change in advice.changes if change.path not in paths), *edits]


def _named(sizes: Sizes) -> Iterator[str]:
    for role in ROLES:
        yield f"{role} memory {spelt(sizes.of(role).heap)}"
        yield f"{role} overhead {spelt(sizes.of(role).overhead)}"
    yield f"Python and off-heap memory {spelt(sizes.executor.extra)}"
    yield counted(sizes.executors, "executor") + (" or more" if sizes.is_dynamic else "")
    yield f"{counted(sizes.slots, 'task')} an executor"


def _remarks(advice: Advice) -> Iterator[str]:
    in_spec = set(_named(advice.subject.sizes({})))
    if inherited := [size for size in _named(advice.current) if size not in in_spec]:
        yield (
            f"From the last run, not from the spec: {', '.join(inherited)}. That holds if defaults or the job's code "
            "set them. If you have removed them from the spec, let the job run again first."
        )
    for role in ROLES:
        is_unmeasured = any((role, "limit") in run.shortages and not run.figures for run in advice.runs)
        if is_unmeasured and role not in advice.subject.raised:
            path = format_path(advice.subject.path_of(f"spark.{role}.memoryOverhead"))
            more = spelt(_rounded(advice.current.of(role).overhead * _GROWTH))
            yield (
                f"A run in which {_who(role)} was killed has no event log to tell its size, so it raises nothing. "
                f"If it had the present size, set {path} to {more} or more."
            )
    skews = [figures.skew for figures in advice.all_figures if figures.skew and figures.skew.ratio >= SKEWED]
    if skews:
        stage, slowest, median = skews[0]
        yield (
            f"Stage {stage} is skewed: its slowest task took {slowest:.1f} s, and its median {median:.1f} s. "
            "More executors do not shorten it; spread its keys."
        )
    is_idle = advice.good_figures and min(each.idle_share or 0 for each in advice.good_figures) >= _IDLE
    if is_idle and advice.current.is_dynamic and advice.recommended.executors == advice.current.executors:
        yield (
            "Cores were mostly idle, and dynamic allocation chooses the count. "
            "See spark.dynamicAllocation.executorIdleTimeout and .shuffleTracking.timeout."
        )
