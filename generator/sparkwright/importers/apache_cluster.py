"""Apache's SparkCluster."""

from sparkwright.importers import apache_objects, manifests
from sparkwright.importers.manifests import IMAGE, Given, Setting
from sparkwright.importers.source import Source
from sparkwright.importers.target import Target
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import CLUSTER
from sparkwright_sidecar.spark.cluster import naming

_GROUP = "main"
_COUNTS = "spec.clusterTolerations.instanceConfig"
_AUTOSCALER = "spec.workerSpec.horizontalPodAutoscalerSpec"
_DEFAULT_METRIC = {
    "type": "Resource",
    "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 30}},
}
_ONLY_THE_TEMPLATE = "of a daemon's workload and Service, only the pod template can be set"
_REASONS = {
    **apache_objects.REASONS,
    "spec.masterSpec spec.workerSpec": _ONLY_THE_TEMPLATE,
    _AUTOSCALER: "of an autoscaler only metrics and behavior are read, and only if minWorkers is below maxWorkers",
}


def from_cluster(source: Source, given: Given) -> list[Json]:
    target, properties = apache_objects.start(source, CLUSTER, given)
    if not target.get("metadata.namespace"):
        target.put("metadata.namespace", given.namespace)
    image = properties.pop(IMAGE, None)
    target.put("spec.image", image.value if image else given.image, image.origin if image else None)
    if not target.get("spec.image"):
        source.refuse("spec.sparkConf", f"names no image; set {IMAGE} there, or give --image")
    properties.setdefault("spark.shuffle.service.enabled", Setting("true", source.origin("spec.sparkConf")))

    _template(source, target, "master", ("spec", "master"))
    target.put("spec.workerGroups", [{"name": _GROUP}])
    group = ("spec", "workerGroups", 0)
    initial, least, most = (source.integer(f"{_COUNTS}.{count}Workers") or 0 for count in ("init", "min", "max"))
    autoscalers = []
    if least < most:
        autoscalers.append(_autoscaler(source, target, least, most))
        if initial != max(least, 1):
            source.skip(f"{_COUNTS}.initWorkers", "the autoscaler owns the count, and starts from minWorkers")
    else:
        target.put((*group, "replicas"), initial, source.origin(f"{_COUNTS}.initWorkers"))
    _template(source, target, "worker", group)

    name = str(target.get("metadata.name"))
    source.remark("metadata.name", f"clients now connect to {naming.master_service(name)}, not {name}-master-svc")
    source.remark("metadata.name", "workers get no NetworkPolicy or disruption budget; see spec.networkPolicy")
    source.skip_rest(_REASONS, "is not a field of Apache's SparkCluster")
    return [manifests.finish(target, properties), *autoscalers]


def _template(source: Source, target: Target, role: str, holder: tuple[str | int, ...]) -> None:
    # The second is the field's name in the first releases.
    for key in (f"spec.{role}Spec.statefulSetSpec.template", f"spec.{role}Spec.{role}StatefulSetSpec.template"):
        if template := source.mapping(key):
            containers = source.items(f"{key}.spec.containers") or []
            # There a template of sidecars alone got Spark's container added. Here Spark would run in the first.
            if containers and not any(isinstance(each, dict) and each.get("name") == role for each in containers):
                template["spec"]["containers"].append({"name": role})
            target.put((*holder, "template"), template, source.origin(key))


def _autoscaler(source: Source, target: Target, least: int, most: int) -> Json:
    workload = naming.worker_workload(str(target.get("metadata.name")), _GROUP)
    if least < 1:
        source.remark(f"{_COUNTS}.minWorkers", "is raised to 1, the least that an autoscaler allows")
    spec = {
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": workload},
        "minReplicas": max(least, 1),
        "maxReplicas": max(most, 1),
        "metrics": source.items(f"{_AUTOSCALER}.metrics") or [_DEFAULT_METRIC],
        "behavior": source.mapping(f"{_AUTOSCALER}.behavior"),
    }
    metadata = {"name": workload, "namespace": target.get("metadata.namespace")}
    return {
        "apiVersion": "autoscaling/v2",
        "kind": "HorizontalPodAutoscaler",
        "metadata": {key: value for key, value in metadata.items() if value},
        "spec": {key: value for key, value in spec.items() if value},
    }
