"""Values that may not work. They are not errors, because the chart, which cannot see these faults, accepts them."""

from collections.abc import Iterator
from dataclasses import replace

from sparkwright.values.arguments import LARGEST_FOR_CLIENT_SIDE_APPLY, size_of
from sparkwright.values.console import console_warnings
from sparkwright.values.kubernetes_parts import kubernetes_problems
from sparkwright.values.model import Console, Values
from sparkwright.values.shape import with_defaults
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import APPLICATION
from sparkwright_sidecar.api.problems import Problem
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.application.offline import check
from sparkwright_sidecar.spark.application.retry_rules import idle_parts
from sparkwright_sidecar.spark.schedule.grammar import InvalidSchedule
from sparkwright_sidecar.spark.schedule.zones import find_zone

_RULES = ("jobDefaults", "restartPolicy", "rules")
_PLAIN_JOB = {
    "apiVersion": APPLICATION.api_version,
    "kind": APPLICATION.name,
    "spec": {
        "type": "Python",
        "sparkVersion": "4.0.0",
        "image": "spark",
        "mainApplicationFile": "local:///job.py",
        "driver": {},
        "executor": {},
    },
}


def warnings_of(values: Values) -> Iterator[Problem]:
    yield from (replace(problem, severity="warning") for problem in kubernetes_problems(values.to_json()))
    yield from console_warnings(values.to_json()["console"], with_defaults(Console, {}))
    if "schedule" in values.controllers and "application" not in values.controllers:
        # templates/chart/NOTES.txt says this for Helm.
        message = (
            'has "schedule" without "application", so no run starts unless another sparkwright release runs the '
            'applications of the same namespaces; add "application"'
        )
        yield Problem(("controllers",), message, "warning")
    try:
        find_zone(values.default_time_zone)
    except InvalidSchedule as error:
        yield Problem(("defaultTimeZone",), f"stops every schedule that names no zone: {error}", "warning")
    shared = list(_faults_of_any_job(values.settings().model_copy(update={"namespace_settings": {}}), "default"))
    yield from shared
    yield from idle_parts(values.job_defaults.restart_policy.rules, _RULES)
    yield from _of_namespaces(values, shared)


def _faults_of_any_job(settings: Settings, namespace: str) -> Iterator[Problem]:
    job: Json = {**_PLAIN_JOB, "metadata": {"name": "job", "namespace": namespace}}
    for problem in check(job, settings):
        if problem.path[:1] in (("jobDefaults",), ("ui",)):
            outcome = "fails every job that takes it: " if problem.severity == "error" else ""
            yield Problem(problem.path, outcome + problem.message, "warning")


def _of_namespaces(values: Values, shared: list[Problem]) -> Iterator[Problem]:
    settings, rendered = values.settings(), values.spark.service_account.name
    for name, own in values.namespace_settings.items():
        at = ("namespaceSettings", name)
        for problem in _faults_of_any_job(settings, name):
            if problem.path[0] == "jobDefaults" and problem not in shared:
                yield replace(problem, path=(*at, *problem.path))
        yield from idle_parts(own.job_defaults.restart_policy.rules or (), (*at, *_RULES))
        account = settings.for_namespace(name).job_defaults.field_or_property("service_account") or "default"
        if own.service_account_annotations and account != rendered:
            message = (
                f"go on {rendered}, but a job there that names no account runs as {account}; "
                f"set jobDefaults.serviceAccount to {rendered}, or annotate {account} yourself"
            )
            yield Problem((*at, "serviceAccountAnnotations"), message, "warning")
    if size_of(values.to_json()["namespaceSettings"]) > LARGEST_FOR_CLIENT_SIDE_APPLY:
        message = "may be too large for client-side apply; use Helm, or apply with --server-side"
        yield Problem(("namespaceSettings",), message, "warning")
