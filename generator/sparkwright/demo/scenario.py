"""Reading `scenario.yaml` and `endings.yaml`: the manifests, and when each attempt starts and how it ends."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from importlib.resources import files
from random import Random
from typing import Literal, NamedTuple

import yaml

from sparkwright.values.shape import merge
from sparkwright_sidecar.api.base import Json, Model
from sparkwright_sidecar.api.kinds import APPLICATION, KINDS, SCHEDULE, Kind
from sparkwright_sidecar.spark.schedule.ticks import read_timetable

SIMULATED = {"simulated": "true"}
# From a submission to the start of its driver.
START_UP = timedelta(seconds=9)
_UNTIL_A_RETRY, _UNTIL_A_RERUN = timedelta(seconds=12), timedelta(minutes=35)
# An attempt that is under way when the demo starts lasts at least this much longer.
_STILL_TO_RUN = timedelta(minutes=5)
# Room for every run that is played, so that none is pruned before it has its times.
_LIMITS = {"successfulRunHistoryLimit": 8, "failedRunHistoryLimit": 5, "recentRunsLimit": 100}


class Ending(Model):
    driver: Literal["completes", "fails", "evicted", "never-starts"] = "completes"
    executors_run_out_of_memory: bool = False
    log: str = ""
    progress: str = ""
    lasting: bool = False
    """A rerun or a resume goes the same way. Any other job then completes."""


def _read(name: str) -> Json:
    return dict(yaml.safe_load((files(__package__) / name).read_text(encoding="utf-8")))


SCENARIO, LOGS = _read("scenario.yaml"), _read("endings.yaml")
ENDINGS = {name: Ending.model_validate(fields) for name, fields in LOGS["endings"].items()}
COMPLETED = ENDINGS["completed"]


class Take(NamedTuple):
    """One attempt, as it is to be played."""

    submitted: datetime
    start: datetime
    end: datetime | None
    ending: Ending


class Job(NamedTuple):
    manifest: Json
    created: datetime
    takes: list[Take]


class Schedule(NamedTuple):
    manifest: Json
    ticks: dict[datetime, list[Take]]
    """Oldest first."""


def servers() -> list[Json]:
    kinds = {kind.name: kind for kind in KINDS}
    return [_manifest(kinds[entry["kind"]], entry, entry["spec"]) for entry in SCENARIO["servers"]]


def jobs(now: datetime) -> list[Job]:
    return [_job(entry, now) for entry in SCENARIO["jobs"]]


def schedules(now: datetime) -> list[Schedule]:
    return [_schedule(entry, now) for entry in SCENARIO["schedules"]]


def _job(entry: Json, now: datetime) -> Job:
    spec, created = _job_spec(entry, entry.get("spec", {})), now - timedelta(hours=entry["hoursAgo"])
    takes = _takes(spec, created, entry.get("attempts", ["completed"]), entry.get("minutes"), now)
    return Job(_manifest(APPLICATION, entry, spec), created, takes)


def _schedule(entry: Json, now: datetime) -> Schedule:
    template = _job_spec(entry, entry["spec"]["template"])
    spec = {"timeZone": "UTC", **_LIMITS, **entry["spec"], "template": template}
    timetable = read_timetable(spec["schedule"], spec["timeZone"], now)
    until = now - timedelta(hours=entry.get("hoursAgo", 0))
    ticks = timetable.latest(entry["ticks"], after=until - timedelta(days=365), through=until)
    shortest, longest = entry["minutes"]
    ended = [tick for tick in reversed(ticks) if tick + START_UP + timedelta(minutes=longest) < now]
    endings = {ended[back]: names for back, names in entry.get("attempts", {}).items()}
    chance = Random(entry["name"])
    minutes = {tick: chance.triangular(shortest, longest, shortest) for tick in ticks}
    takes = {tick: _takes(template, tick, endings.get(tick, ["completed"]), minutes[tick], now) for tick in ticks}
    return Schedule(_manifest(SCHEDULE, entry, spec), takes)


def _takes(spec: Json, submitted: datetime, endings: Sequence[str], minutes: float | None, now: datetime) -> list[Take]:
    takes = []
    for name in endings:
        start = min(submitted + START_UP, now)
        end = start + timedelta(seconds=round(minutes * 60)) if minutes else None
        if end and end > now:
            end = max(end, now + _STILL_TO_RUN)
        takes.append(Take(submitted, start, end, ENDINGS[name]))
        submitted = (end or now) + (_UNTIL_A_RETRY if "restartPolicy" in spec else _UNTIL_A_RERUN)
    return takes


def _job_spec(entry: Json, own: Json) -> Json:
    namespace, name = entry["name"].split("/")
    named = {
        "image": f"registry.example.com/{namespace}/jobs:2.14.0",
        "mainApplicationFile": f"local:///opt/jobs/{name.replace('-', '_')}.py",
    }
    return merge(SCENARIO["defaults"] | named, own)


def _manifest(kind: Kind, entry: Json, spec: Json) -> Json:
    namespace, name = entry["name"].split("/")
    metadata = {"name": name, "namespace": namespace, "labels": labels_in(namespace)}
    if entry.get("argoCD"):
        tracked = f"{namespace}-jobs:{kind.api_version.partition('/')[0]}/{kind.name}:{entry['name']}"
        metadata["annotations"] = {"argocd.argoproj.io/tracking-id": tracked}
    return {"apiVersion": kind.api_version, "kind": kind.name, "metadata": metadata, "spec": spec}


def labels_in(namespace: str) -> dict[str, str]:
    return {"team": SCENARIO["teams"][namespace], **SIMULATED}
