"""What a long-running kind takes from `jobDefaults`: its image and its placement, and only if asked to."""

from dataclasses import replace

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import Kind
from sparkwright_sidecar.api.settings import JobDefaults, Settings
from sparkwright_sidecar.spark.longrunning.pods import Template


def defaults_for(kind: Kind, obj: Json, settings: Settings | None) -> JobDefaults:
    given = (settings or Settings()).for_namespace(obj["metadata"]["namespace"]).job_defaults
    return given if kind.name in given.also_for else JobDefaults()


def with_defaults(template: Template, defaults: JobDefaults) -> Template:
    """As for a job: what the template says wins, the node selector merges by key, and tolerations add up."""
    spec, containers = dict(template.spec), list(template.spec["containers"])
    if defaults.node_selector:
        spec["nodeSelector"] = defaults.node_selector | spec.get("nodeSelector", {})
    if added := [each for each in defaults.tolerations if each not in spec.get("tolerations", ())]:
        spec["tolerations"] = [*spec.get("tolerations", ()), *added]
    secrets = filter(None, map(str.strip, defaults.field_or_property("image_pull_secrets").split(",")))
    if (references := [{"name": name} for name in secrets]) and not spec.get("imagePullSecrets"):
        spec["imagePullSecrets"] = references
    if (policy := defaults.field_or_property("image_pull_policy")) and not template.container.get("imagePullPolicy"):
        containers[template.index] = {**template.container, "imagePullPolicy": policy}
    return replace(template, spec=spec | {"containers": containers})


def image_and_placement(template: Template, image: str | None) -> list[object]:
    """All that the defaults can change."""
    pod = [template.spec.get(field) for field in ("nodeSelector", "tolerations", "imagePullSecrets")]
    return [image, template.container.get("imagePullPolicy"), *pod]
