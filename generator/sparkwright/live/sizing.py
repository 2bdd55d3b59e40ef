"""What a job asks for, by its spec or by the properties that a run had, and which field says so."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from sparkwright.errors import InputError
from sparkwright.live.objects import command_for, part, title
from sparkwright_sidecar.api.application import ApplicationSpec
from sparkwright_sidecar.api.application_status import RaisedMemory
from sparkwright_sidecar.api.labels import GROUP
from sparkwright_sidecar.api.problems import FieldPath, InvalidSpec, parse
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.application.conf import Conf
from sparkwright_sidecar.spark.application.conf_merge import DYNAMIC, gather_conf
from sparkwright_sidecar.spark.application.executor import build_executors
from sparkwright_sidecar.spark.application.findings import Findings, is_written
from sparkwright_sidecar.spark.application.job import K8S, ROLES, ParsedJob, Role
from sparkwright_sidecar.spark.application.resources import memory_beside_heap, memory_of, overhead_of
from sparkwright_sidecar.spark.sizes import parse_quantity
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView
from sparkwright_sidecar.views.kinds import ScheduleView

ADVISED = f"{GROUP}/advised-memory"
"""An annotation: the executors' heap as advice left it. While they have that heap, their memory is not lowered."""

INSTANCES, MIN_EXECUTORS = "spark.executor.instances", f"{DYNAMIC}minExecutors"
# A quantity may be too large for a float.
_MOST_CORES = Fraction(2**31)


class PodSize(NamedTuple):
    """In MiB."""

    heap: int
    overhead: int
    extra: int = 0
    """`spark.executor.pyspark.memory` and `spark.memory.offHeap.size`."""

    @property
    def total(self) -> int:
        return self.heap + self.overhead + self.extra


class Sizes(NamedTuple):
    driver: PodSize
    executor: PodSize
    executors: int
    """Under dynamic allocation, the minimum."""
    is_dynamic: bool = False
    slots: int = 1
    """The tasks that an executor runs at once."""
    cpu: float = 1
    """What an executor requests."""
    memory_fraction: float = 0.6
    has_memory_volume: bool = False
    """Whether executors keep files in memory. Only `Subject.sizes` tells."""

    def of(self, role: Role) -> PodSize:
        return self.driver if role == "driver" else self.executor

    def runs_like(self, other: "Sizes") -> bool:
        """Whether executors behave alike under both. The overhead only decides when they are killed."""
        return all(
            getattr(self, name) == getattr(other, name)
            for name in ("executors", "is_dynamic", "slots", "memory_fraction")
        ) and (self.executor.heap == other.executor.heap)


class Subject:
    """A job or a schedule, as the cluster has it now."""

    def __init__(self, obj: AnyView) -> None:
        self.obj = obj
        self._root = _root_of(obj)
        written = obj.spec.get("template") if isinstance(obj, ScheduleView) else obj.spec
        try:
            self._job = ParsedJob.of(obj.obj, parse(ApplicationSpec, written or {}, self._root), Settings())
            self._conf = gather_conf(self._job, Findings(), {})
            self.raised = self._raises()
            self.sizes({})
        except InvalidSpec as invalid:
            raise InputError(f"{title(obj)} is invalid: {invalid}; see {command_for('why', obj)}") from None

    def _raises(self) -> dict[Role, RaisedMemory]:
        """What `memoryGrowth` gives each role. The status may be of a spec before an edit of that role's sizes."""
        recorded = self.obj.status.raised_memory if isinstance(self.obj, ApplicationView | ScheduleView) else {}
        raises = {}
        for role in ROLES:
            if raised := recorded.get(role):
                own = memory_of(self._job, self._conf, role)
                # A size that is not written may be the operator's default, which only the status knows.
                has_heap = own.heap == raised.spec_heap_mib or not self.is_written(f"spark.{role}.memory")
                is_fixed = self.is_written(f"spark.{role}.memoryOverhead") and not self.memory_limit(role)
                if has_heap and (own.overhead == raised.spec_overhead_mib or not is_fixed):
                    raises[role] = raised
        return raises

    def edits_for(self, role: Role, pod: PodSize) -> Iterator[tuple[FieldPath, int, int]]:
        """What gives a raised role that size without the raise: each field, with its old and its new MiB."""
        raised, heap_key, overhead_key = self.raised[role], f"spark.{role}.memory", f"spark.{role}.memoryOverhead"
        if pod.heap != raised.spec_heap_mib:
            yield self.path_of(heap_key), raised.spec_heap_mib, pod.heap
        # Left unwritten, it would follow the heap. A raised one also holds all that `memoryLimit` added.
        if pod.overhead != raised.spec_overhead_mib or self.memory_limit(role) or not self.is_written(overhead_key):
            yield self.path_of(overhead_key), raised.spec_overhead_mib, pod.overhead

    def sizes(self, last_run: Mapping[str, str]) -> Sizes:
        """With its raises. Where the spec is silent, a run knows what `jobDefaults` or `spark-defaults.conf` gave."""
        conf = self._conf.copy(Findings())
        for key, value in last_run.items():
            if not self.is_written(key):
                conf.amend(key, value)
        for role, raised in self.raised.items():
            conf.amend(f"spark.{role}.memory", f"{raised.heap_mib}m")
            conf.amend(f"spark.{role}.memoryOverhead", f"{raised.overhead_mib}m")
        sizes = _read(self._job, conf)
        volumes = build_executors(self._job, conf).pod_spec.get("volumes", ())
        return sizes._replace(
            has_memory_volume=any(part(each, "emptyDir").get("medium") == "Memory" for each in volumes)
        )

    def sizes_of_run(self, properties: Mapping[str, str]) -> Sizes:
        """Raises InvalidSpec."""
        conf = Conf(Findings(), binary_units=self._job.version >= (4, 2))
        conf.put_all("", dict(properties), ())
        return _read(self._job, conf)

    def is_written(self, key: str) -> bool:
        return is_written(self._conf.origin(key))

    def path_of(self, key: str) -> FieldPath:
        """Where the spec sets a property of a role, or else where it best would."""
        if self.is_written(key):
            return (*self._root, *self._conf.origin(key)[1:])
        return (*self._root, "sparkConf", key) if key == MIN_EXECUTORS else (*self._root, *key.split(".")[1:])

    def memory_limit(self, role: Role) -> FieldPath | None:
        return (*self._root, role, "memoryLimit") if self._job.role(role).memory_limit else None

    @property
    def deadline_seconds(self) -> int | None:
        return self._job.spec.running_deadline_seconds

    def starting_counts(self) -> dict[FieldPath, int]:
        """Under dynamic allocation, a run starts with the highest of these and the minimum."""
        conf, keys = self._conf.copy(Findings()), (f"{DYNAMIC}initialExecutors", INSTANCES)
        return {self.path_of(key): conf.integer(key, 0) for key in keys if self.is_written(key)}

    def has_advised(self, heap: int) -> bool:
        return self.obj.annotations.get(ADVISED) == spelt(heap)


def effect(obj: AnyView) -> str:
    """Of applying an edit of its size."""
    if not isinstance(obj, ApplicationView):
        return "Once applied, this holds from the schedule's next run. Live runs go on."
    if obj.is_suspended and not obj.has_finished:
        return "Once applied, this holds from when the job is resumed."
    if obj.has_finished:
        return "Applying this runs the job again, although it has finished."
    return "Applying this stops the job's driver, and runs the job again."


def _root_of(obj: AnyView) -> FieldPath:
    return ("spec", "template") if isinstance(obj, ScheduleView) else ("spec",)


def sizing_fields(obj: AnyView) -> Iterator[FieldPath]:
    """All that can decide its size."""
    root, counts = _root_of(obj), ("enabled", "initialExecutors", "minExecutors", "maxExecutors")
    keys = [INSTANCES, "spark.task.cpus", "spark.executor.pyspark.memory", f"{K8S}memoryOverheadFactor"]
    keys += [f"spark.memory.{name}" for name in ("fraction", "offHeap.enabled", "offHeap.size")]
    keys += [f"{K8S}local.dirs.tmpfs", *(DYNAMIC + name for name in counts)]
    for role in ROLES:
        both = "memory", "memoryOverhead", "cores"
        yield from ((*root, role, name) for name in (*both, "coreRequest", "memoryLimit"))
        keys += [f"spark.{role}.{name}" for name in (*both, "memoryOverheadFactor", "minMemoryOverhead")]
        keys.append(f"{K8S}{role}.request.cores")
    yield from ((*root, "executor", "instances"), (*root, "memoryOverheadFactor"))
    yield from ((*root, "dynamicAllocation", name) for name in counts)
    yield from ((*root, "sparkConf", key) for key in keys)


def spelt(mebibytes: int) -> str:
    return f"{mebibytes}m" if mebibytes % 1024 else f"{mebibytes // 1024}g"


def _read(job: ParsedJob, conf: Conf) -> Sizes:
    def pod(role: Role) -> PodSize:
        key = f"spark.{role}.memory"
        if not (heap := conf.mebibytes(key, 1024)):
            conf.refuse(key, "must be above 0")
        return PodSize(heap, overhead_of(job, conf, role, heap), memory_beside_heap(job, conf, role))

    is_dynamic, cores = conf.flag(f"{DYNAMIC}enabled"), conf.integer("spark.executor.cores", 1, least=1)
    sizes = Sizes(
        pod("driver"),
        pod("executor"),
        conf.integer(MIN_EXECUTORS, 0) if is_dynamic else conf.integer(INSTANCES, 1),
        is_dynamic,
        slots=max(cores // conf.integer("spark.task.cpus", 1, least=1), 1),
        cpu=float(min(parse_quantity(conf.quantity(f"{K8S}executor.request.cores") or cores), _MOST_CORES)),
        memory_fraction=max(conf.factor("spark.memory.fraction", 0.6), 0.01),
    )
    if conf.findings.errors:
        raise InvalidSpec(conf.findings.errors)
    return sizes
