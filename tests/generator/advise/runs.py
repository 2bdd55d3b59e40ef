"""Runs as a history server tells of them. Sizes are MiB, and times are seconds from the run's start."""

from datetime import datetime, timedelta

from pydantic import TypeAdapter

from sparkwright.advise.measuring import measure
from sparkwright.advise.rest import EventLog, Executor, Stage, Tasks
from sparkwright.advise.rules import advise
from sparkwright.live.past_uis import past_uis
from sparkwright.live.sizing import Subject
from sparkwright.values.assignments import assign
from sparkwright_sidecar.api.problems import format_path
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.application.submission import read_application
from tests.support.objects import merged
from tests.support.records import attempt, job, view

MIB = 2**20
JAR = {"type": "Java", "mainApplicationFile": "local:///job.jar", "mainClass": "Job"}


def at(seconds):
    return f"{datetime(2026, 1, 1) + timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%S}.000GMT"


def executor(
    identity="1", *, heap=1200, beside=200, python=0, managed=64, cached=0, direct=0, busy=3000, gc=0.01, **more
):
    peaks = {
        "JVMHeapMemory": heap,
        "OnHeapUnifiedMemory": managed,
        "OnHeapStorageMemory": cached,
        "DirectPoolMemory": direct,
        "ProcessTreeJVMRSSMemory": heap + beside,
        "ProcessTreePythonRSSMemory": python,
    }
    return {
        "id": identity,
        "maxTasks": 1,
        "completedTasks": 100,
        "totalDuration": busy * 1000,
        "totalGCTime": int(busy * 1000 * gc),
        "addTime": at(0),
        "peakMemoryMetrics": {name: size * MIB for name, size in peaks.items()},
        **more,
    }


def stage(number=0, *, tasks=20, work=3000, start=0, end=3000, spilled=0, **more):
    return {
        "stageId": number,
        "attemptId": 0,
        "numTasks": tasks,
        "numCompleteTasks": tasks,
        "executorRunTime": work * 1000,
        "memoryBytesSpilled": spilled * 4 * MIB,
        "diskBytesSpilled": spilled * MIB,
        "peakExecutionMemory": 0,
        "submissionTime": at(start),
        "completionTime": at(end),
        **more,
    }


def summary(median, slowest, memory=0):
    return {"executorRunTime": [median * 1000, slowest * 1000], "peakExecutionMemory": [0, memory * MIB]}


def etl(**spec):
    """One executor of 4g."""
    return merged(job("etl", "COMPLETED", attempt(2, 1), spec=JAR | {"executor": {"memory": "4g"}}), {"spec": spec})


def run(obj, *, stages=None, tasks=None, executors=None, driver=None, ending=None, errors=(), is_whole=True, **usage):
    """An hour's run of that job. `usage` is each executor's."""
    properties = read_application(obj, Settings()).conf.values
    count = properties.get("spark.executor.instances") or properties["spark.dynamicAllocation.minExecutors"]
    rows = executors or [executor(str(number), **usage) for number in range(int(count))]
    rows = [*rows, executor("driver", **{"heap": 150, "maxTasks": 0, "completedTasks": 0} | (driver or {}))]
    executors = TypeAdapter(list[Executor]).validate_python(rows)
    log = EventLog(
        executors[0].add_time + timedelta(hours=1) if is_whole else None,
        properties,
        executors,
        TypeAdapter(list[Stage]).validate_python(stages or [stage()]),
        {(number, 0): Tasks.model_validate(each) for number, each in (tasks or {}).items()},
        errors,
    )
    ended = view(job("etl", "COMPLETED", attempt(2, 1, **ending or {})))
    return measure(Subject(view(obj)), past_uis(ended)[0], log)


def advice_on(obj, runs):
    subject = Subject(view(obj))
    return advise(subject, subject.sizes({}), runs)


def changes(advice):
    return {format_path(change.path): change.recommended for change in advice.changes}


def applied(obj, advice):
    for path, value in advice.edits.items():
        obj = assign(obj, path, value)
    return obj
