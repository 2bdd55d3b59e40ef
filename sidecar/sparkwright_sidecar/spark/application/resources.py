"""A pod's CPU, memory and GPUs, by Spark's arithmetic. Pods and gangs both take their figures from here."""

import math
import re
from fractions import Fraction
from typing import NamedTuple

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.differences import Difference
from sparkwright_sidecar.api.problems import FieldPath, format_path
from sparkwright_sidecar.spark import sizes
from sparkwright_sidecar.spark.application.conf import Conf
from sparkwright_sidecar.spark.application.draft import Fields, PodDraft
from sparkwright_sidecar.spark.application.findings import Findings, is_written
from sparkwright_sidecar.spark.application.job import K8S, ROLES, ParsedJob, Role
from sparkwright_sidecar.spark.names import is_label_key

OVERHEAD_FACTOR = f"{K8S}memoryOverheadFactor"

_SMALLEST_HEAP_MIB = 450
_SPARK_STYLE_LIMIT = re.compile(r"([0-9.]+)([kmgtp])b?", re.IGNORECASE)


class Memory(NamedTuple):
    """The MiB of a Spark container, which add up to its limit."""

    heap: int
    overhead: int
    """With all that `memoryLimit` adds."""
    beside: int
    """For Python and off-heap memory."""

    @property
    def total(self) -> int:
        return self.heap + self.overhead + self.beside


def memory_of(job: ParsedJob, conf: Conf, role: Role) -> Memory:
    """It reports nothing: building the pod does."""
    conf = conf.copy(Findings())
    heap, beside = conf.mebibytes(f"spark.{role}.memory", 1024), memory_beside_heap(job, conf, role)
    memory = Memory(heap, overhead_of(job, conf, role, heap), beside)
    limit = _memory_limit(job, role, conf.findings, memory.total)
    return memory._replace(overhead=limit - heap - beside) if limit else memory


def apply_raised_memory(job: ParsedJob, conf: Conf) -> None:
    """It lowers nothing, though `conf` may have sizes from a file that was not read when they were raised."""
    for role in ROLES:
        if raised := job.raised_memory.get(role):
            own = memory_of(job, conf, role)
            conf.amend(f"spark.{role}.memory", f"{max(own.heap, raised.heap_mib)}m")
            conf.amend(f"spark.{role}.memoryOverhead", f"{max(own.overhead, raised.overhead_mib)}m")


def overhead_factor(job: ParsedJob, conf: Conf) -> float:
    """The factor of both roles, unless one has its own."""
    return conf.factor(
        OVERHEAD_FACTOR, sizes.JVM_OVERHEAD_FACTOR if job.language == "java" else sizes.NON_JVM_OVERHEAD_FACTOR
    )


def apply_resources(job: ParsedJob, conf: Conf, draft: PodDraft) -> None:
    _apply_cpu(conf, draft)
    _apply_memory(job, conf, draft)
    _apply_devices(job, conf, draft)


def _apply_cpu(conf: Conf, draft: PodDraft) -> None:
    role = draft.role
    cores_key, request_key, limit_key = f"spark.{role}.cores", f"{K8S}{role}.request.cores", f"{K8S}{role}.limit.cores"
    cores = str(conf.integer(cores_key, 1, least=1))
    request = conf.quantity(request_key) or cores
    source = conf.origin(conf.first_of(request_key, cores_key))
    has_own_request = is_written(conf.origin(request_key))
    remedy = "" if has_own_request else f"move it to spec.{role}.coreRequest, in quotes"
    _put_amount(draft.requests, "cpu", request, source, remedy)
    if limit := conf.quantity(limit_key):
        _put_amount(draft.limits, "cpu", limit, conf.origin(limit_key))
    if "cpu" in draft.limits.values and sizes.parse_quantity(draft.limits.values["cpu"]) < sizes.parse_quantity(
        request
    ):
        other = f"lower {format_path(source)}" if has_own_request else f"set spec.{role}.coreRequest no higher than it"
        draft.findings.error(draft.limits.origin("cpu"), f"is below the CPU request of {request}; raise it, or {other}")


def _put_amount(amounts: Fields, name: str, amount: str, origin: FieldPath, remedy: str = "") -> None:
    """`remedy` says how to get the template's amount, where it is not `origin` that stands in its way."""
    if name in amounts.values and sizes.parse_quantity(amounts.values[name]) == sizes.parse_quantity(amount):
        amounts.values[name] = amount
    if remedy:
        amounts.impose(name, amount, origin, remedy)
    else:
        amounts.put(name, amount, origin)


def overhead_of(job: ParsedJob, conf: Conf, role: Role, heap: int) -> int:
    factor = conf.factor(f"spark.{role}.memoryOverheadFactor", overhead_factor(job, conf))
    least = sizes.MIN_OVERHEAD_MIB
    # A Spark 3 driver sizes its executors without knowing this property.
    if role == "driver" or job.version >= (4, 0):
        least = conf.mebibytes(f"spark.{role}.minMemoryOverhead", least)
    return conf.mebibytes(f"spark.{role}.memoryOverhead", sizes.overhead_mebibytes(heap, factor, least))


def memory_beside_heap(job: ParsedJob, conf: Conf, role: Role) -> int:
    """The MiB that Spark adds to heap and overhead, for Python and off-heap memory."""
    total = 0
    if role == "executor":
        if job.language == "python":
            total += conf.mebibytes("spark.executor.pyspark.memory", 0)
        if conf.flag("spark.memory.offHeap.enabled"):
            total += conf.mebibytes("spark.memory.offHeap.size", 0, default_unit="b")
    return total


def _apply_memory(job: ParsedJob, conf: Conf, draft: PodDraft) -> None:
    role = draft.role
    heap_key = f"spark.{role}.memory"
    heap = conf.mebibytes(heap_key, 1024)
    if heap < _SMALLEST_HEAP_MIB and "spark.testing.reservedMemory" not in conf:
        conf.warn(heap_key, f"Spark does not start with a heap under {_SMALLEST_HEAP_MIB}m; raise it")
    overhead = overhead_of(job, conf, role, heap)
    total = heap + overhead + memory_beside_heap(job, conf, role)

    source = conf.origin(heap_key)
    limit_at = ("spec", role, "memoryLimit")
    # A raised overhead includes the limit.
    limit = None if role in job.raised_memory else _memory_limit(job, role, draft.findings, total)
    if role == "executor" and limit and limit > total:
        # Spark overwrites a template's memory limit with the request, so only the overhead can raise it.
        conf.amend("spark.executor.memoryOverhead", f"{overhead + limit - total}m")
        message = (
            f"also raises each executor's request, from {total}Mi to {limit}Mi, since Spark keeps the two equal; "
            f"remove it, and set spec.executor.memoryOverhead to what they need: {overhead + limit - total}m gives this"
        )
        draft.findings.warn(limit_at, message, Difference.EXECUTOR_MEMORY_LIMIT)
        total = limit
    remedy = f"remove it, and set spec.{role}.memory and .memoryOverhead, which add up to it"
    _put_amount(draft.requests, "memory", f"{total}Mi", source, remedy)
    if limit:
        _put_amount(draft.limits, "memory", f"{limit}Mi", limit_at)
    else:
        or_limit = "; a higher limit goes in spec.driver.memoryLimit" if role == "driver" else ""
        _put_amount(draft.limits, "memory", f"{total}Mi", source, remedy + or_limit)


def _memory_limit(job: ParsedJob, role: Role, findings: Findings, request: int) -> int | None:
    if not (text := job.role(role).memory_limit):
        return None
    at = ("spec", role, "memoryLimit")
    if match := _SPARK_STYLE_LIMIT.fullmatch(text):
        text = f"{match[1]}{match[2].upper()}i"
    try:
        limit = math.ceil(sizes.parse_quantity(text) / sizes.MIB)
    except ValueError:
        findings.error(at, "must be a size such as 4g or 4Gi")
        return None
    if limit < request:
        findings.error(at, f"is below the request of {request}Mi, which is heap plus overhead; raise it")
        return None
    return limit


def _apply_devices(job: ParsedJob, conf: Conf, draft: PodDraft) -> None:
    prefix = f"spark.{draft.role}.resource."
    for rest in conf.under(prefix):
        device, _, setting = rest.partition(".")
        if setting != "amount" or not (amount := conf.integer(prefix + rest, 0)):
            continue
        if vendor := conf.text(f"{prefix}{device}.vendor"):
            draft.limits.put(f"{vendor}/{device}", str(amount), conf.origin(prefix + rest))
        else:
            conf.refuse(prefix + rest, f"needs {prefix}{device}.vendor beside it, such as nvidia.com")
    if gpu := job.role(draft.role).gpu:
        at = ("spec", draft.role, "gpu")
        if not gpu.name or gpu.quantity <= 0:
            draft.findings.warn(at, "has no effect without a name and a quantity above 0", harmless=gpu.quantity == 0)
        elif "/" not in gpu.name or not is_label_key(gpu.name):
            draft.findings.error((*at, "name"), "must be a vendor's resource, such as nvidia.com/gpu")
        else:
            _put_gpu(conf, draft, gpu.name, str(gpu.quantity))


def _put_gpu(conf: Conf, draft: PodDraft, name: str, quantity: str) -> None:
    at = ("spec", draft.role, "gpu")
    vendor, _, device = name.partition("/")
    prefix = f"spark.{draft.role}.resource.{device}."
    if f"{prefix}amount" in conf and conf.text(f"{prefix}vendor") == vendor:
        # Or the driver would put the property's amount back on each executor.
        conf.put(f"{prefix}amount", quantity, at)
    draft.limits.put(name, quantity, at)


def pod_requests(pod_spec: Json) -> dict[str, Fraction]:
    """What the scheduler and a quota count for the pod: its containers together, or its largest init container."""
    total: dict[str, Fraction] = {}
    peak: dict[str, Fraction] = {}
    for container in pod_spec.get("initContainers", ()):
        for name, amount in _container_requests(container).items():
            beside_sidecars = total.get(name, 0) + amount
            peak[name] = max(peak.get(name, beside_sidecars), beside_sidecars)
            if container.get("restartPolicy") == "Always":
                total[name] = beside_sidecars
    for container in pod_spec["containers"]:
        for name, amount in _container_requests(container).items():
            total[name] = total.get(name, 0) + amount
    return {name: max(total.get(name, Fraction()), peak.get(name, Fraction())) for name in sorted({*total, *peak})}


def _container_requests(container: Json) -> dict[str, Fraction]:
    resources = container.get("resources", {})
    # A limit without a request is also the request.
    written = {**resources.get("limits", {}), **resources.get("requests", {})}
    return {name: sizes.parse_quantity(quantity) for name, quantity in written.items()}


def resource_list(amounts: dict[str, Fraction]) -> dict[str, str]:
    return {
        name: sizes.format_quantity(amount, binary=name in ("memory", "ephemeral-storage"))
        for name, amount in amounts.items()
    }
