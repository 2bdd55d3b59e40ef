"""The values that are Kubernetes' own types. The chart's schema leaves them open; the API server does not."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import ConfigDict

from sparkwright_sidecar.api import core
from sparkwright_sidecar.api.base import Json, Model
from sparkwright_sidecar.api.problems import FieldPath, InvalidSpec, Problem, format_path, parse
from sparkwright_sidecar.spark.sizes import parse_quantity


class _Part(Model):
    model_config = ConfigDict(extra="ignore")


class _JobDefaults(_Part):
    tolerations: list[core.Toleration] | None = None


class _Namespace(_Part):
    job_defaults: _JobDefaults | None = None


class _Ingress(_Part):
    tls: list[core.IngressTls]


class _Ui(_Part):
    ingress: _Ingress


class _Pod(_Part):
    resources: core.ResourceRequirements
    affinity: core.Affinity
    topology_spread_constraints: list[Annotated[Json, core.Core("TopologySpreadConstraint")]]
    volumes: list[core.Volume]
    extra_containers: list[core.Container]


class _Console(_Pod):
    ingress: _Ingress


class _KubernetesParts(_Pod):
    pod_security_context: core.PodSecurityContext
    security_context: core.SecurityContext
    env: list[core.EnvVar]
    env_from: list[core.EnvFromSource]
    volume_mounts: list[core.VolumeMount]
    init_containers: list[core.Container]
    job_defaults: _JobDefaults
    namespace_settings: dict[str, _Namespace]
    ui: _Ui
    console: _Console


def kubernetes_problems(values: Json) -> Iterator[Problem]:
    """What the API server would refuse or drop."""
    try:
        parts = parse(_KubernetesParts, values)
    except InvalidSpec as invalid:
        yield from invalid.problems
        return
    yield from map(Problem.for_lint, core.unknown_fields(parts, ()))
    for name, own in parts.namespace_settings.items():
        yield from map(Problem.for_lint, core.unknown_fields(own, ("namespaceSettings", name)))
    yield from _above_limits(parts.resources, ("resources",))
    yield from _above_limits(parts.console.resources, ("console", "resources"))


def _above_limits(resources: Json, path: FieldPath) -> Iterator[Problem]:
    limits = resources.get("limits", {})
    for name, request in resources.get("requests", {}).items():
        if name in limits and parse_quantity(request) > parse_quantity(limits[name]):
            fix = f"set {format_path(path)}.limits.{name} too"
            message = f"is above its limit of {limits[name]}, which Kubernetes refuses; {fix}"
            yield Problem((*path, "requests", name), message)
