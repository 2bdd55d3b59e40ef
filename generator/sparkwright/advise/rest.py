"""A history server's REST API. Any job's author can write an event log, so replies are bounded and validated."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, NamedTuple, TypeVar

import urllib3
from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel

from sparkwright.errors import InputError
from sparkwright.live.history_server import api_of
from sparkwright.text import shorten
from sparkwright_sidecar.api.problems import format_path

T = TypeVar("T")

MAX_REPLY_BYTES = 32 * 2**20
# The first request for an application makes the server replay its log.
_ANSWER_SECONDS = 120
_LONGEST_STAGES, _HUNGRIEST_STAGES = 20, 5
_FAILING_STAGES, _FAILED_TASKS = 5, 20


def _time(text: Any) -> datetime:
    return datetime.strptime(str(text), "%Y-%m-%dT%H:%M:%S.%fGMT").replace(tzinfo=UTC)


Amount = Annotated[int, Field(ge=0, lt=2**63)]
Time = Annotated[AwareDatetime, BeforeValidator(_time)]
Quantile = Annotated[float, Field(ge=0, lt=2**63)]


class Reply(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, frozen=True)


class Peaks(Reply):
    """In bytes. Each is the highest sample of its own, so two need not be of one moment. Spark writes -1 for none."""

    heap: int = Field(0, alias="JVMHeapMemory", lt=2**63)
    non_heap: int = Field(0, alias="JVMOffHeapMemory", lt=2**63)
    direct: int = Field(0, alias="DirectPoolMemory", lt=2**63)
    unified: int = Field(0, alias="OnHeapUnifiedMemory", lt=2**63)
    storage: int = Field(0, alias="OnHeapStorageMemory", lt=2**63)
    jvm_rss: int = Field(0, alias="ProcessTreeJVMRSSMemory", lt=2**63)
    python_rss: Amount = Field(0, alias="ProcessTreePythonRSSMemory")
    other_rss: Amount = Field(0, alias="ProcessTreeOtherRSSMemory")


class Executor(Reply):
    """Or the driver, whose `total_duration` is its lifetime and not its tasks'."""

    id: str
    max_tasks: Amount
    completed_tasks: Amount
    total_duration: Amount
    total_gc_time: Amount = Field(alias="totalGCTime")
    add_time: Time
    remove_time: Time | None = None
    remove_reason: str = ""
    resource_profile_id: int = 0
    peak_memory_metrics: Peaks = Peaks()


class Stage(Reply):
    stage_id: Amount
    attempt_id: Amount
    num_tasks: Amount
    num_complete_tasks: Amount
    num_failed_tasks: Amount = 0
    executor_run_time: Amount
    memory_bytes_spilled: Amount
    disk_bytes_spilled: Amount
    shuffle_write_bytes: Amount = 0
    peak_execution_memory: Amount
    """Summed over its tasks."""
    submission_time: Time | None = None
    completion_time: Time | None = None
    failure_reason: str = ""
    resource_profile_id: int = 0

    @property
    def key(self) -> tuple[int, int]:
        return self.stage_id, self.attempt_id


class Tasks(Reply):
    """Of a stage: the median, and the highest."""

    executor_run_time: tuple[Quantile, Quantile]
    peak_execution_memory: tuple[Quantile, Quantile]


class _Task(Reply):
    error_message: str = ""


class _Attempt(Reply):
    completed: bool
    end_time: Time


class _Application(Reply):
    attempts: list[_Attempt] = Field(min_length=1)


class _Environment(Reply):
    spark_properties: list[tuple[str, str]]


class EventLog(NamedTuple):
    """What the server makes of one application's."""

    end_time: datetime | None
    """None while the log is incomplete."""
    properties: dict[str, str]
    executors: list[Executor]
    stages: list[Stage]
    tasks: dict[tuple[int, int], Tasks]
    """By `Stage.key`, of the stages that took the most time or memory."""
    task_errors: Sequence[str] = ()
    """Of the last stages in which tasks failed."""


class Unreadable(Exception):
    """The server's answer about one application is of no use."""


def read_event_log(server_url: str, app_id: str) -> EventLog | None:
    """None if the server has none. Raises Unreadable, and InputError if the server does not answer."""
    root = api_of(server_url, app_id)
    with urllib3.PoolManager(retries=False, timeout=_ANSWER_SECONDS) as pool:

        def require(path: str, shape: type[T]) -> T:
            if (reply := _get(pool, f"{root}/{path}", shape)) is None:
                raise Unreadable(f"the server lists it, but has no {path}")
            return reply

        if not (application := _get(pool, root, _Application)):
            return None
        attempt = application.attempts[0]
        properties = dict(require("environment", _Environment).spark_properties)
        executors, stages = require("allexecutors", list[Executor]), require("stages", list[Stage])
        tasks = {}
        for stage, number in _telling(stages):
            if summary := _get(pool, f"{root}/stages/{stage}/{number}/taskSummary?quantiles=0.5,1", Tasks):
                tasks[stage, number] = summary
        errors: list[str] = []
        for stage, number in sorted(each.key for each in stages if each.num_failed_tasks)[-_FAILING_STAGES:]:
            url = f"{root}/stages/{stage}/{number}/taskList?status=failed&length={_FAILED_TASKS}"
            errors += (task.error_message for task in _get(pool, url, list[_Task]) or ())
    return EventLog(attempt.end_time if attempt.completed else None, properties, executors, stages, tasks, errors)


def _telling(stages: list[Stage]) -> set[tuple[int, int]]:
    """A summary costs the server a pass over the stage's tasks."""
    ran = [stage for stage in stages if stage.num_complete_tasks]
    longest = sorted(ran, key=lambda stage: -stage.executor_run_time)[:_LONGEST_STAGES]
    hungriest = sorted(ran, key=lambda stage: -stage.peak_execution_memory / stage.num_complete_tasks)
    return {stage.key for stage in (*longest, *hungriest[:_HUNGRIEST_STAGES])}


def _get(pool: urllib3.PoolManager, url: str, shape: type[T]) -> T | None:
    try:
        response = pool.request("GET", url, redirect=False, preload_content=False, decode_content=False)
        body = response.read(MAX_REPLY_BYTES + 1, decode_content=False)
    except urllib3.exceptions.TimeoutError as error:
        if isinstance(error, urllib3.exceptions.ReadTimeoutError):
            raise InputError(
                f"the history server has not answered in {_ANSWER_SECONDS} s; "
                "it may still be replaying a large log, so try again"
            ) from error
        raise InputError(f"cannot reach the history server: {error}") from error
    except urllib3.exceptions.HTTPError as error:
        raise InputError(f"lost the connection to the history server: {shorten(str(error), 200)}") from error
    if len(body) > MAX_REPLY_BYTES:
        response.close()
        raise Unreadable(f"a reply is larger than the limit of {MAX_REPLY_BYTES >> 20} MiB")
    if response.status == 404:
        return None
    if response.status != 200:
        raise Unreadable(f"the server answers HTTP {response.status}")
    try:
        return TypeAdapter(shape).validate_json(body)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        where = format_path(first["loc"]) if first["loc"] else "body"
        raise Unreadable(shorten(f"a reply is not Spark's ({where}: {first['msg']})", 200)) from None
