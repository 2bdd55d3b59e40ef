"""A master, a worker or a history server: one of Spark's daemons, which a workload keeps running."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import Problem
from sparkwright_sidecar.spark.longrunning import launch, pods
from sparkwright_sidecar.spark.longrunning.children import INHERITED_LABELS, digest
from sparkwright_sidecar.spark.longrunning.pods import Template
from sparkwright_sidecar.spark.sizes import MIB
from sparkwright_sidecar.spark.templates import merge

DAEMON_MEMORY = "SPARK_DAEMON_MEMORY"
STOCK_IMAGE_ID = 185
"""The user and the group of Apache's images."""

_DEFAULT_HEAP_MIB = 1024


@dataclass(frozen=True)
class Daemon:
    template: Template
    image: str

    @property
    def heap_mib(self) -> int:
        """Spark's 1g, unless the container's limit calls for less or allows more."""
        limit = self.template.amount("memory", among=("limits",))
        return _DEFAULT_HEAP_MIB if limit is None else max(int(limit // MIB) * 6 // 10, 64)

    def pod_spec(self, config_map: str, defaults: Json, container_defaults: Json, container_fixed: Json) -> Json:
        if not self.template.spec.keys() & {"serviceAccountName", "serviceAccount"}:
            defaults = {**defaults, "automountServiceAccountToken": False}
        return self.template.pod_spec(
            defaults=defaults,
            container_defaults=container_defaults,
            fixed={"restartPolicy": "Always", "volumes": launch.launch_volumes(config_map)},
            container_fixed=container_fixed,
        )

    def pod_template(self, spec: Json, selector: Json, parent_labels: Json, properties: dict[str, str]) -> Json:
        """With a hash that rolls the pods when the properties change, but not when the parent's labels do."""
        metadata = merge(self.template.metadata, {"labels": selector})
        inherited = {key: value for key, value in parent_labels.items() if key not in metadata["labels"]}
        annotations = {
            labels.SPEC_HASH: digest([metadata, launch.without_naming(spec), properties]),
            INHERITED_LABELS: ",".join(sorted(inherited)),
        }
        return {"metadata": merge(metadata, {"labels": inherited, "annotations": annotations}), "spec": spec}


def probes(port: int) -> Json:
    """Five minutes to start listening, and two of silence before a restart."""
    listening = {"tcpSocket": {"port": port}}
    return {"startupProbe": {**listening, **timing(2, 150)}, "livenessProbe": {**listening, **timing(20, 6)}}


def timing(period: int, failures: int) -> Json:
    return {"periodSeconds": period, "timeoutSeconds": 5, "failureThreshold": failures}


def check_daemon(
    template: Template, image: str | None, reserved: Collection[str], our_volumes: Collection[str]
) -> Iterator[Problem]:
    yield from pods.check_image(image, template)
    yield from pods.check_template(template, reserved, our_volumes)
    yield from pods.check_command(template)
    if template.spec.get("restartPolicy", "Always") != "Always":
        message = "is replaced by Always, since a daemon is kept running; remove it"
        yield Problem.superfluous((*template.path, "spec", "restartPolicy"), message)
    if "activeDeadlineSeconds" in template.spec:
        message = "is not allowed for a pod that is kept running; remove it"
        yield Problem((*template.path, "spec", "activeDeadlineSeconds"), message)
