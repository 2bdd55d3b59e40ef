"""Values that may not work. They are not errors, because the chart, which cannot see these faults, accepts them."""

from collections.abc import Iterator
from dataclasses import replace

from sparkwright.values.kubernetes_parts import kubernetes_problems
from sparkwright.values.model import Values
from sparkwright_sidecar.api.kinds import APPLICATION
from sparkwright_sidecar.api.problems import Problem
from sparkwright_sidecar.spark.application.offline import check
from sparkwright_sidecar.spark.schedule.grammar import InvalidSchedule
from sparkwright_sidecar.spark.schedule.zones import find_zone

_PLAIN_JOB = {
    "apiVersion": APPLICATION.api_version,
    "kind": APPLICATION.name,
    "metadata": {"name": "job", "namespace": "default"},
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
    for problem in check(_PLAIN_JOB, values.settings()):
        if problem.path[:1] in (("jobDefaults",), ("ui",)):
            outcome = "fails every job that takes it: " if problem.severity == "error" else ""
            yield Problem(problem.path, outcome + problem.message, "warning")
