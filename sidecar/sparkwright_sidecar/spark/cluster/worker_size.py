"""The cores and memory that a worker offers. Left to itself it would offer the whole node's."""

import math
from dataclasses import dataclass
from fractions import Fraction

from sparkwright_sidecar.api.cluster import WorkerGroup
from sparkwright_sidecar.api.problems import FieldPath, InvalidSpec, Problem
from sparkwright_sidecar.spark.longrunning.daemon import DAEMON_MEMORY
from sparkwright_sidecar.spark.longrunning.pods import Template
from sparkwright_sidecar.spark.sizes import JVM_OVERHEAD_FACTOR, MIB, spark_mebibytes

_DEFAULT_EXECUTOR_MIB = 1024
_SMALLEST_HEAP_MIB = 256
_LARGEST_HEAP_MIB = 1024
_JAVA_INT = 2**31 - 1


@dataclass(frozen=True)
class WorkerSize:
    cores: int
    memory_mib: int
    daemon_heap_mib: int


def worker_size(group: WorkerGroup, template: Template, path: FieldPath, warnings: list[Problem]) -> WorkerSize:
    """Raises InvalidSpec. `path` is the group's."""
    env_path, resources_path = (*template.container_path, "env"), (*template.container_path, "resources")
    memory = template.amount("memory")
    container_mib = None if memory is None else int(memory // MIB)

    heap = min(max((container_mib or 0) // 8, _SMALLEST_HEAP_MIB), _LARGEST_HEAP_MIB)
    if text := template.env(DAEMON_MEMORY):
        heap = _size(text, env_path, DAEMON_MEMORY)

    if group.memory:
        offered, source = _size(group.memory, (*path, "memory")), (*path, "memory")
    elif text := template.env("SPARK_WORKER_MEMORY"):
        offered, source = _size(text, env_path, "SPARK_WORKER_MEMORY"), env_path
    elif container_mib is None:
        offered, source = _DEFAULT_EXECUTOR_MIB, resources_path
        warnings.append(Problem(source, "sets no memory, so each worker offers 1g; set a memory limit", "warning"))
    else:
        factor = JVM_OVERHEAD_FACTOR if group.memory_overhead_factor is None else group.memory_overhead_factor
        offered, source = math.floor((container_mib - heap) / (1 + Fraction(str(factor)))), resources_path

    if offered < 1:
        message = f"leaves no memory for executors beside the worker's own {heap}Mi; give it 2Gi or more"
        raise InvalidSpec([Problem(source, message)])
    if offered < _DEFAULT_EXECUTOR_MIB:
        message = (
            f"each worker offers {offered}m, so an application waits for ever unless it lowers spark.executor.memory"
        )
        warnings.append(Problem(source, f"{message} from 1g", "warning"))
    if container_mib is not None and offered > container_mib:
        message = f"offers {offered}m, more than the container's {container_mib}Mi; executors may be OOM-killed"
        warnings.append(Problem(source, message, "warning"))
    if group.memory_overhead_factor is not None and (source != resources_path or container_mib is None):
        message = "has no effect unless the offer is derived from the container's memory; remove it"
        warnings.append(Problem.superfluous((*path, "memoryOverheadFactor"), message))

    for field, given in (("cores", group.cores), ("memory", group.memory)):
        if given and template.env(variable := f"SPARK_WORKER_{field.upper()}"):
            warnings.append(
                Problem(env_path, f"{variable} has no effect beside the group's {field}; remove one", "warning")
            )

    cores = group.cores or _cores(template, env_path)
    if max(cores, offered) > _JAVA_INT:
        raise InvalidSpec([Problem(path, f"{cores} cores and {offered}m of memory are more than Spark can count")])
    return WorkerSize(cores, offered, heap)


def _cores(template: Template, env_path: FieldPath) -> int:
    if text := template.env("SPARK_WORKER_CORES"):
        if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) > 0):
            raise InvalidSpec([Problem(env_path, f"SPARK_WORKER_CORES must be a whole number, not {text[:40]!r}")])
        return int(text)
    return max(math.floor(template.amount("cpu") or 1), 1)


def _size(text: str, path: FieldPath, variable: str = "") -> int:
    try:
        return spark_mebibytes(text, binary_units=not variable)
    except ValueError as error:
        raise InvalidSpec([Problem(path, f"{variable}: {error}" if variable else str(error))]) from None
