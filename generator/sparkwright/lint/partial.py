"""Checking a manifest of which some values are unknown, being malformed or left to a template."""

import copy
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import APPLICATION, CONNECT, SCHEDULE, Kind
from sparkwright_sidecar.api.problems import FieldPath, Problem, format_path

# Findings that follow from a second field: how each reads, and what that field is called.
_FOLLOWS_FROM = [
    (re.compile(finding), re.compile(source, re.IGNORECASE))
    for finding, source in (
        (r"memoryLimit: (is below|also)|replaces it, here by \d+Mi", "memory|offHeap|mainApplicationFile"),
        (r"is below the CPU request|cpu: has no effect", "core|cpu"),
        (r"(?i:ib?)' is not a Spark size", "sparkVersion"),
        (r"image: (is required|no image|.* is no image name)", "image|sparkVersion"),
        (r"\.(type|mainClass|pythonVersion): |must end in", "mainApplicationFile|mainClass"),
        (r"no volume|no container mounts|volume also needs", "volume|sidecars|containers"),
        (r"dynamicAllocation|instances|every free core", "dynamicAllocation|instances"),
        (r"own namespace|metadata\.namespace: is replaced", "namespace"),
        (r"^spec\.backfills", "schedule|timeZone|backfills"),
        (r"restartPolicy", "restartPolicy|concurrencyPolicy"),
        (r"monitoring: has no effect", "monitoring"),
        (r"batchScheduler", "batchScheduler"),
        (r"Kueue reserves", "core|memory|instances|dynamicAllocation"),
        (r"\.vendor beside it|needs both", "vendor|kerberos"),
        (r"serviceAccountName: is not set", "serviceAccount"),
        (r"refers to no ConfigMap", "secret|configMap|env|volume"),
        (r"workerGroups.*(there is none|memory)", "workerGroups"),
        (r"networkPolicy", "networkPolicy"),
        (r"no place for the event logs|without spec\.claimName", "claimName|logDirectory"),
        (r"needs hadoop-aws", "image|jars|initContainers"),
        (r"while the cleaner is off", "retentionDays|cleaner"),
    )
]
_HOLDS_ANYTHING = re.compile(r"(^|\.)(spec|template|driver|executor|server|master|sparkConf)$")
_FREE_TEXT = re.compile(r"\.(annotations|labels|arguments)\b")
_SUGGESTION = re.compile(r'did you mean "(\w+)"')
_JOB = {"sparkVersion": "4.0.0", "mainApplicationFile": "local:///job.py"}
# For the required fields, without which no rule would run.
_STAND_INS: dict[Kind, dict[FieldPath, str]] = {
    APPLICATION: {("spec", name): value for name, value in _JOB.items()},
    SCHEDULE: {("spec", "schedule"): "@daily", **{("spec", "template", name): value for name, value in _JOB.items()}},
    CONNECT: {("spec", "sparkVersion"): "4.0.0"},
}
# Taking a field away can leave its parent without a required one, and so on upwards.
_MOST_ROUNDS = 5


@dataclass
class Unknown:
    """The fields whose values are not known. With `anything`, whole fields may be missing too."""

    fields: set[str] = field(default_factory=set)
    anything: bool = False

    def holds(self, path: str) -> bool:
        """Whether `path` is one of the fields, or lies within one."""
        return any(path[: cut.start()] in self.fields for cut in re.finditer(r"[.\[]|$", path))

    def may_explain(self, path: str, message: str) -> bool:
        """Whether a finding on another field might go away if the values were known."""
        if self.anything and re.match(r"is (required|missing)", message):
            return True
        return any(
            self.anything or any(_may_be(name, source) for name in self.fields)
            for finding, source in _FOLLOWS_FROM
            if finding.search(f"{path}: {message}")
        )


def _may_be(name: str, source: re.Pattern[str]) -> bool:
    return not _FREE_TEXT.search(name) and bool(source.search(name) or _HOLDS_ANYTHING.search(name))


def check_all(obj: Json, kind: Kind, check: Callable[[Json], list[Problem]]) -> list[Problem]:
    """`check` applies no rule to an object with a malformed field. So it is asked again, without those fields."""
    first = problems = check(obj)
    if not any(problem.malformed for problem in first):
        return first
    rest, unknown = copy.deepcopy(obj), Unknown()
    for _ in range(_MOST_ROUNDS):
        for problem in problems:
            if problem.malformed:
                unknown.fields.add(format_path(_take_away(rest, problem.path, _STAND_INS.get(kind, {}))))
                unknown.fields.update(
                    format_path((*problem.path[:-1], meant)) for meant in _SUGGESTION.findall(problem.message)
                )
        problems = check(rest)
        if not any(problem.malformed for problem in problems):
            return list(dict.fromkeys([*first, *(problem for problem in problems if _stands(problem, unknown))]))
    return first


def _stands(problem: Problem, unknown: Unknown) -> bool:
    path = format_path(problem.path)
    return not (unknown.holds(path) or unknown.may_explain(path, problem.message))


def _take_away(obj: Json, path: FieldPath, stand_ins: dict[FieldPath, str]) -> FieldPath:
    """Returns what went: the nearest field that is there. A list goes whole, or its other items would be renumbered."""
    holder: Any = obj
    nearest: tuple[Json, FieldPath] = obj, ("spec",)
    for depth, step in enumerate(path, 1):
        if isinstance(holder, dict) and path[:depth] in stand_ins:
            holder[step] = stand_ins[path[:depth]]
            return path[:depth]
        if isinstance(holder, dict) and step in holder:
            nearest = holder, path[:depth]
        elif not (isinstance(holder, list) and isinstance(step, int) and step < len(holder)):
            break
        holder = holder[step]
    parent, gone = nearest
    parent.pop(str(gone[-1]), None)
    return gone
