"""Reading a ScheduledSparkApplication: the one validation that the controller and `lint` share."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from zoneinfo import ZoneInfo

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import RaisedMemory
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.differences import Difference
from sparkwright_sidecar.api.kinds import APPLICATION
from sparkwright_sidecar.api.limits import WRITTEN, excess_in
from sparkwright_sidecar.api.problems import InvalidSpec, Problem, parse
from sparkwright_sidecar.api.schedule import ONE_AT_A_TIME, ScheduleSpec
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.application import offline as application
from sparkwright_sidecar.spark.application.job import ROLES
from sparkwright_sidecar.spark.application.memory_growth import in_force
from sparkwright_sidecar.spark.application.submission import JobPlan, read_application
from sparkwright_sidecar.spark.schedule.grammar import Cron, Every, InvalidSchedule, parse_expression, split_zone
from sparkwright_sidecar.spark.schedule.runs import DATE_VARIABLE, TIME_VARIABLE, run_spec
from sparkwright_sidecar.spark.schedule.zones import find_zone, zone_name_of

_SCHEDULE = ("spec", "schedule")
_TIME_ZONE = ("spec", "timeZone")
_TEMPLATE = ("spec", "template")


@dataclass(frozen=True)
class Schedule:
    """A valid schedule. `delay` is its share of the jitter."""

    spec: ScheduleSpec
    rule: Cron | Every
    zone: ZoneInfo
    delay: timedelta
    warnings: tuple[Problem, ...]
    growing: JobPlan | None = None
    """Its template's plan, if that has `memoryGrowth`."""

    def raises_in_force(self, recorded: Mapping[str, RaisedMemory]) -> dict[str, RaisedMemory]:
        return in_force(self.growing, recorded) if self.growing else {}

    @property
    def is_exclusive(self) -> bool:
        """Whether only one run may be live."""
        return self.spec.concurrency_policy in ONE_AT_A_TIME

    @property
    def never_ends(self) -> bool:
        return _always_restarts(self.spec)

    @property
    def catch_up_limit(self) -> int:
        return 1 if self.spec.concurrency_policy == "Replace" else self.spec.catch_up_limit


def read_schedule(obj: Json, settings: Settings, history_server: Json | None = None) -> Schedule:
    """Raises InvalidSpec with all that is wrong, warnings included."""
    spec = parse(ScheduleSpec, obj.get("spec") or {}, ("spec",))
    prefix, expression = split_zone(spec.schedule)
    of_the_template = _template_problems(obj, settings, history_server)
    problems = [*of_the_template, *_reserved_variables(spec), *_surprises(spec), *_always_late(spec)]
    problems += _idle_healing(obj, spec)
    rule, zone = None, None
    try:
        zone = find_zone(zone_name_of(obj["spec"], settings.default_time_zone))
    except InvalidSchedule as error:
        whose = "" if zone_name_of(obj["spec"], "") else "the operator's defaultTimeZone: "
        problems.insert(0, Problem(_SCHEDULE if prefix else _TIME_ZONE, f"{whose}{error}"))
    try:
        rule = parse_expression(expression)
    except InvalidSchedule as error:
        problems.insert(0, Problem(_SCHEDULE, str(error)))
    if rule is None or zone is None or any(problem.severity == "error" for problem in problems):
        raise InvalidSpec(problems)
    growing = read_application(_sample(obj), settings) if _asks_for_growth(spec) else None
    return Schedule(spec, rule, zone, jitter_delay(obj["metadata"], spec.jitter_seconds), tuple(problems), growing)


def jitter_delay(metadata: Json, jitter_seconds: int) -> timedelta:
    digest = hashlib.sha256(f"{metadata['namespace']}/{metadata['name']}".encode()).digest()
    return timedelta(seconds=int.from_bytes(digest[:8]) % (jitter_seconds + 1))


def _always_restarts(spec: ScheduleSpec) -> bool:
    policy = spec.template.restart_policy
    return policy is not None and policy.type == "Always"


def _asks_for_growth(spec: ScheduleSpec) -> bool:
    return bool(spec.template.restart_policy and spec.template.restart_policy.memory_growth)


def _sample(obj: Json) -> Json:
    # Under the schedule's own name: that becomes a label value and the stem of each run's, so the same rules hold.
    return {
        "apiVersion": APPLICATION.api_version,
        "kind": APPLICATION.name,
        "metadata": {key: obj["metadata"][key] for key in ("name", "namespace")},
        "spec": obj["spec"]["template"],
    }


def _template_problems(obj: Json, settings: Settings, history_server: Json | None) -> Iterator[Problem]:
    variables = dict.fromkeys((TIME_VARIABLE, DATE_VARIABLE), "2000-01-01T00:00:00Z")
    if excess := excess_in(run_spec(obj["spec"]["template"], variables), WRITTEN, _TEMPLATE):
        yield replace(excess, message=f"with the variables that each run gets, it {excess.message}")
    for problem in application.check(_sample(obj), settings, history_server):
        yield replace(problem, path=(*_TEMPLATE, *problem.path[1:])) if problem.path[:1] == ("spec",) else problem


def _reserved_variables(spec: ScheduleSpec) -> Iterator[Problem]:
    for role_name, role in zip(ROLES, (spec.template.driver, spec.template.executor), strict=True):
        places: list[tuple[str, str | int, str]] = [
            *(("env", index, variable.get("name", "")) for index, variable in enumerate(role.env or ())),
            *(("envVars", name, name) for name in role.env_vars or ()),
            *(("envSecretKeyRefs", name, name) for name in role.env_secret_key_refs or ()),
        ]
        for field, step, name in places:
            if name in (TIME_VARIABLE, DATE_VARIABLE):
                message = f"{name} is set for each run; use another name"
                yield Problem((*_TEMPLATE, role_name, field, step), message, difference=Difference.STRICTER_VALUES)


def _always_late(spec: ScheduleSpec) -> Iterator[Problem]:
    path = ("spec", "expectedWithinSeconds")
    if spec.expected_within_seconds is None:
        return
    if _always_restarts(spec):
        message = "cannot be met, since a run that always restarts never ends by itself; remove it, or use OnFailure"
        yield Problem(path, message, "warning")
    elif spec.jitter_seconds >= spec.expected_within_seconds:
        message = f"counts from the tick, and jitterSeconds may start a run {spec.jitter_seconds} s after that"
        yield Problem(path, f"{message}, late already; raise it, or lower the jitter", "warning")


def _idle_healing(obj: Json, spec: ScheduleSpec) -> Iterator[Problem]:
    if spec.template.update_strategy:
        message = "has no effect in a schedule, where an edit applies from the next run and replaces none; remove it"
        yield Problem((*_TEMPLATE, "updateStrategy"), message, "warning")
    if _asks_for_growth(spec) and labels.KUEUE_QUEUE in (obj["metadata"].get("labels") or ()):
        message = "raises nothing in a Kueue queue, which admits a run by the sizes in its spec; remove it"
        yield Problem((*_TEMPLATE, "restartPolicy", "memoryGrowth"), message, "warning")


def _surprises(spec: ScheduleSpec) -> Iterator[Problem]:
    template, policy = spec.template, spec.concurrency_policy or "Allow"
    prefix, _ = split_zone(spec.schedule)
    if prefix and spec.time_zone and prefix != spec.time_zone:
        yield Problem(_TIME_ZONE, "has no effect, since the schedule's prefix names a zone; remove one", "warning")
    if policy == "Replace" and spec.catch_up_limit > 1:
        message = "has no effect under Replace, where each run would delete the one before; use Forbid or Allow"
        yield Problem.superfluous(("spec", "catchUpLimit"), message)
    if policy != "Replace" and _always_restarts(spec):
        outcome = "no later tick starts one" if policy == "Forbid" else "they pile up"
        message = f"a run that always restarts never ends, so {outcome}; use OnFailure, or concurrencyPolicy: Replace"
        yield Problem((*_TEMPLATE, "restartPolicy", "type"), message, "warning")
    if template.driver.pod_name:
        message = "every run would need this one name, which a kept earlier run still holds; remove it"
        yield Problem((*_TEMPLATE, "driver", "podName"), message, "warning")
    if template.suspend:
        message = "each run is created suspended and waits to be resumed; to pause the schedule, set spec.suspend"
        yield Problem((*_TEMPLATE, "suspend"), message, "warning")
