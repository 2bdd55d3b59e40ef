"""What a master's pages say. They come from a tenant's pod: parsing takes linear time, and raises only ValueError.

`/json/` has the workers, and what each application was granted. What it still wants is only on its own HTML page.
"""

import re
from dataclasses import dataclass, replace
from typing import Annotated
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict, Field

OVERVIEW = "/json/"
ALIVE = "ALIVE"
DECOMMISSIONED = "DECOMMISSIONED"

_MOST_OBJECTS = 100_000
_CORES = re.compile(rb"<strong>Cores:</strong>\s{0,99}(Unlimited|\d{1,10}) \((\d{1,10}) granted")
_LIMIT = re.compile(rb"<strong>Executor Limit: </strong>\s{0,99}(Unlimited|\d{1,10})\s{0,99}\((\d{1,10}) granted")
_HAS_ENDED = re.compile(rb"No running application with ID|<strong>State:</strong> (?:FINISHED|FAILED|KILLED)")
_EXECUTOR = re.compile(rb">worker-\d{14}-([^<>]{1,64})-\d{1,5}</a>\s{0,99}</td>\s{0,99}<td>(\d{1,10})</td>")

_Number = Annotated[int, Field(ge=0, le=2**31)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Worker(_Part):
    host: str
    state: str
    cores: _Number
    memory: _Number
    coresused: _Number
    """By executors and by drivers."""


class _Application(_Part):
    id: str = Field(max_length=1000)
    state: str
    memoryperexecutor: _Number


class _Driver(_Part):
    id: str
    state: str
    cores: _Number
    memory: _Number


class Overview(_Part):
    status: str = Field(pattern="^[A-Z_]{1,30}$")
    workers: list[Worker] = Field(fail_fast=True)
    activeapps: list[_Application] = Field(fail_fast=True)
    activedrivers: list[_Driver] = Field(fail_fast=True)


@dataclass(frozen=True)
class Claim:
    """What an application, or a driver that waits for a worker, has and wants."""

    id: str
    """Safe to show."""
    memory_mib: int
    """Of one executor."""
    granted: int = 0
    cores_left: int | None = 0
    """None if it sets no `spark.cores.max`."""
    executors_left: int | None = None
    """None without dynamic allocation."""
    executor_cores: int | None = None
    """Of its smallest executor so far. The master does not tell `spark.executor.cores`."""
    least_cores: int = 1
    """That it must find on one worker."""
    hosts: frozenset[str] = frozenset()
    """Where it has or had an executor."""
    has_all_hosts: bool = True

    @property
    def is_short(self) -> bool:
        return self.cores_left != 0 and self.executors_left != 0


@dataclass(frozen=True)
class MasterState:
    status: str
    workers: list[Worker]
    claims: list[Claim]


def read_overview(page: bytes) -> Overview:
    if page.count(b"{") + page.count(b"[") > _MOST_OBJECTS:
        raise ValueError("too many values")
    return Overview.model_validate_json(page)


def applications(overview: Overview) -> list[tuple[str, Claim]]:
    """Each with the path of its page, and as it counts if that is not read. Those with no executor come first."""
    return [
        (f"/app/?appId={quote(app.id, safe='')}", Claim(_shown(app.id), app.memoryperexecutor, has_all_hosts=False))
        for app in sorted(overview.activeapps, key=lambda app: app.state != "WAITING")
    ]


def waiting_drivers(overview: Overview) -> list[Claim]:
    return [
        Claim(_shown(each.id), each.memory, cores_left=each.cores, least_cores=each.cores)
        for each in overview.activedrivers
        if each.state in ("SUBMITTED", "RELAUNCHING")
    ]


def with_page(claim: Claim, page: bytes, default_cores: int | None) -> Claim:
    """`page` may be cut short. It says "Unlimited" even where `spark.deploy.defaultCores` sets a limit."""
    if _HAS_ENDED.search(page):
        return replace(claim, has_all_hosts=True)
    cores, limit = _CORES.search(page), _LIMIT.search(page)
    if not (cores and limit):
        raise ValueError("not an application's page")
    executors = _EXECUTOR.findall(page)
    return replace(
        claim,
        granted=int(cores[2]),
        cores_left=_left(cores, default_cores),
        executors_left=_left(limit, None),
        executor_cores=min((max(int(size), 1) for _, size in executors), default=None),
        hosts=frozenset(address(host.decode()) for host, _ in executors),
        has_all_hosts=page.rstrip().endswith(b"</html>"),
    )


def address(host: str) -> str:
    """As a pod's status has it."""
    return host.strip("[]")


def _left(found: re.Match[bytes], default: int | None) -> int | None:
    most = default if found[1] == b"Unlimited" else int(found[1])
    return None if most is None else max(most - int(found[2]), 0)


def _shown(text: str) -> str:
    return re.sub(r"[^\w.-]", "?", text[-48:], flags=re.ASCII)
