"""Values of the chart of Apache's operator."""

from sparkwright.importers import values
from sparkwright.importers.notes import Note, Origin, Verdict
from sparkwright.importers.source import Source
from sparkwright.importers.target import Target
from sparkwright.importers.values import Renames, carry, same_name, under
from sparkwright_sidecar.spark.properties import parse_properties

KEYS = frozenset({"operatorDeployment", "operatorRbac", "workloadResources", "operatorConfiguration"})

_POD = "operatorDeployment.operatorPod"
_CONTAINER = f"{_POD}.operatorContainer"
_PROPERTIES = ("operatorConfiguration", "spark-operator.properties")
_WATCHED = "spark.kubernetes.operator.watchedNamespaces"

_OF_THE_CONTAINER: Renames = {
    **same_name(Source.items, "env envFrom volumeMounts"),
    **same_name(Source.integer, "metrics.port"),
    "securityContext": ("securityContext", Source.mapping),
    "resources": ("resources", values.resources),
    "probes.port": ("health.port", Source.integer),
    **{
        f"probes.{probe}Probe.{field}": (f"probes.{probe}.{field}", Source.integer)
        for probe in ("liveness", "readiness", "startup")
        for field in ("initialDelaySeconds", "periodSeconds", "timeoutSeconds", "failureThreshold")
    },
}
_OF_THE_POD: Renames = {
    **same_name(Source.items, "tolerations topologySpreadConstraints volumes"),
    "affinity": ("affinity", Source.mapping),
    "nodeSelector": ("nodeSelector", Source.text_map),
    "priorityClassName": ("priorityClassName", Source.text),
    "labels": ("podLabels", values.own_labels),
    "annotations": ("podAnnotations", Source.text_map),
    "securityContext": ("podSecurityContext", Source.mapping),
    "additionalContainers": ("extraContainers", Source.items),
}
_RENAMES: Renames = {
    **under(_POD, _OF_THE_POD),
    **under(_CONTAINER, _OF_THE_CONTAINER),
    "image.pullPolicy": ("image.pullPolicy", Source.text),
    "imagePullSecrets": ("imagePullSecrets", values.pull_secrets),
    "operatorDeployment.replicas": ("replicas", Source.integer),
    "operatorRbac.annotations": ("rbac.annotations", Source.text_map),
    "workloadResources.serviceAccount.create": ("spark.serviceAccount.create", Source.flag),
    "workloadResources.serviceAccount.name": ("spark.serviceAccount.name", Source.text),
    "workloadResources.roleBinding.create": ("spark.rbac.create", Source.flag),
    "workloadResources.annotations": ("spark.serviceAccount.annotations", Source.text_map),
}
_REASONS = {
    "image": values.OWN_IMAGE,
    "nameOverride fullnameOverride operatorRbac.serviceAccount": values.OWN_NAMES,
    "operatorDeployment.strategy": "a Lease keeps old and new pods apart during a rolling update",
    "operatorDeployment.networkPolicy": "the chart renders no NetworkPolicy; add your own",
    f"{_POD}.dnsPolicy {_POD}.dnsConfig": "has no counterpart; patch the Deployment if you need it",
    f"{_CONTAINER}.jvmArgs": "the operator is not a JVM",
    "operatorRbac": "the operator's permissions follow from sparkJobNamespaces and controllers",
    "workloadResources.namespaces": "the chart makes no namespaces; create them first",
    "workloadResources.role workloadResources.clusterRole workloadResources.roleBinding": (
        "each job namespace gets a Role and a binding, named as the job account"
    ),
    "workloadResources.sparkApplicationSentinel workloadResources.sparkClusterSentinel": (
        "/healthz notices a stuck operator without test objects"
    ),
    "workloadResources.labels": "the job account has the labels of every other object; set commonLabels",
    "operatorConfiguration": "configures the old operator's JVM; see the values logging, metrics and workers",
    "global enabled": "belongs to a parent chart",
}


def from_apache(source: Source) -> Target:
    target = Target(source.origin(), source.notes)
    target.put("spark.serviceAccount.name", "spark", source.origin("workloadResources.serviceAccount.name"))
    carry(source, target, _RENAMES)

    key = "workloadResources.namespaces.data"
    with_account = source.texts(key) or []
    watched = _watched_by_property(source)
    origin = source.origin(key if watched is None else _PROPERTIES)
    if watched is None:
        overrides = source.flag("workloadResources.namespaces.overrideWatchedNamespaces") is not False
        watched = with_account if overrides else ["default"]
    target.put("sparkJobNamespaces", [] if "*" in watched else watched, origin)
    if others := [name for name in with_account if name not in watched]:
        target.put("spark.rbac.namespaces", others, source.origin(key))
    if not (with_account or target.get("sparkJobNamespaces")):
        source.remark(key, "all namespaces are watched; list in spark.rbac.namespaces those that need the job account")
    source.skip_rest(_REASONS, "is not a key of Apache's chart")
    return values.finish(source, target)


def _watched_by_property(source: Source) -> list[str] | None:
    properties = parse_properties(source.text(_PROPERTIES) or "")
    watched = properties.pop(_WATCHED, None)
    at = source.origin(_PROPERTIES)
    for name in properties:
        origin = Origin(at.file, at.line, f"{at.key}: {name}")
        source.notes.append(Note(origin, Verdict.NOT_CARRIED, "configures the old operator"))
    if watched is None:
        return None
    source.remark(_PROPERTIES, f"{_WATCHED} gives sparkJobNamespaces")
    return [name for part in watched.split(",") if (name := part.strip())]
