"""Apache's SparkApplication."""

import math

from sparkwright.importers import apache_objects
from sparkwright.importers.job import finish_job, split_list
from sparkwright.importers.manifests import Given, Properties, Setting
from sparkwright.importers.source import Source
from sparkwright.importers.target import Target
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import APPLICATION
from sparkwright_sidecar.spark.application.job import K8S, ROLES

_TOLERATIONS = "spec.applicationTolerations"
_RESTART = f"{_TOLERATIONS}.restartConfig"
_TIMEOUTS = f"{_TOLERATIONS}.applicationTimeoutConfig"
_RUNNERS = {"org.apache.spark.deploy.PythonRunner": "pyFiles", "org.apache.spark.deploy.RRunner": "sparkRFiles"}
_LISTS = {"jars": "spark.jars", "pyFiles": "spark.submit.pyFiles", "sparkRFiles": "spark.files"}
_ON_BY_DEFAULT = ("spark.authenticate", "spark.io.encryption.enabled")
_DEFAULT_RESTARTS = 3
_DEFAULT_BACKOFF_SECONDS = 30

_REASONS = {
    **apache_objects.REASONS,
    "spec.files": "the old operator never read it; list the files in spec.deps.files if the job needs them",
    "spec.driverServiceIngressList": "write it as spec.driverIngressOptions, or as spec.sparkUIOptions for the UI",
    "spec.driverHttpRouteList spec.driverGrpcRouteList": "no Gateway routes are made; add them as objects of your own",
    _RESTART: "has no effect under this restartPolicy",
    f"{_RESTART}.restartCounterResetMillis": "retries are counted over the whole run",
    _TIMEOUTS: "the deadlines are spec.pendingDeadlineSeconds and spec.runningDeadlineSeconds",
    f"{_TOLERATIONS}.instanceConfig": "was a health threshold, not a count; a job is healthy while its driver runs",
    f"{_TOLERATIONS}.resourceRetainPolicy {_TOLERATIONS}.resourceRetainDurationMillis": (
        "a finished driver's pod stays until the job is deleted, or its timeToLiveSeconds passes"
    ),
}


def from_application(source: Source, given: Given) -> list[Json]:
    target, properties = apache_objects.start(source, APPLICATION, given)
    if source.text("spec.deploymentMode") not in (None, "ClusterMode"):
        source.skip("spec.deploymentMode", "the driver always runs in its own pod")
    target.put("spec.proxyUser", source.text("spec.proxyUser"), source.origin("spec.proxyUser"))
    target.put("spec.arguments", source.texts("spec.driverArgs"), source.origin("spec.driverArgs"))
    main = _program(source, target, properties)
    for role in ROLES:
        _template(source, target, properties, role)
    _restarts(source, target)
    for theirs, ours in (
        (f"{_TIMEOUTS}.driverStartTimeoutMillis", "spec.pendingDeadlineSeconds"),
        (f"{_TOLERATIONS}.ttlAfterStopMillis", "spec.timeToLiveSeconds"),
    ):
        target.put(ours, _seconds(source, theirs), source.origin(theirs))
    for key in _ON_BY_DEFAULT:
        properties.setdefault(key, Setting("true", source.origin("spec.sparkConf")))
    config_maps = _config_maps(source, target.get("metadata.namespace") or given.namespace)
    source.skip_rest(_REASONS, "is not a field of Apache's SparkApplication")
    return [*config_maps, finish_job(target, main, properties, given)]


def _program(source: Source, target: Target, properties: Properties) -> Setting | None:
    """The main file is the first of the first list that is set. The other files become dependencies."""
    main_class = source.text("spec.mainClass")
    lists = {field: split_list(source.text(f"spec.{field}") or "") for field in _LISTS}
    main_list = _RUNNERS.get(main_class or "")
    if not lists.get(main_list or ""):
        main_list = next((field for field, files in lists.items() if files), None)
        target.put("spec.mainClass", main_class, source.origin("spec.mainClass"))
    main = Setting(lists[main_list].pop(0), source.origin(f"spec.{main_list}")) if main_list else None
    for field, files in lists.items():
        if files:
            earlier = properties.get(_LISTS[field])
            joined = ",".join([earlier.value, *files] if earlier else files)
            properties[_LISTS[field]] = Setting(joined, source.origin(f"spec.{field}"))
    return main


def _template(source: Source, target: Target, properties: Properties, role: str) -> None:
    key = f"spec.{role}Spec.podTemplateSpec"
    target.put(f"spec.{role}.template", source.mapping(key), source.origin(key))
    chosen = properties.pop(f"{K8S}{role}.podTemplateContainerName", None)
    containers = target.get(f"spec.{role}.template.spec.containers")
    for container in containers if chosen and isinstance(containers, list) else ():
        if chosen and isinstance(container, dict) and container.get("name") == chosen.value:
            container["name"] = f"spark-kubernetes-{role}"


def _restarts(source: Source, target: Target) -> None:
    key = f"{_RESTART}.restartPolicy"
    policy = source.text(key) or "Never"
    if policy == "Never":
        return
    if policy not in ("Always", "OnFailure", "OnInfrastructureFailure"):
        source.refuse(key, "must be Never, Always, OnFailure or OnInfrastructureFailure")
        return

    def pause(cause: str) -> int:
        general = _seconds(source, f"{_RESTART}.restartBackoffMillis")
        specific = _seconds(source, f"{_RESTART}.restartBackoffMillisFor{cause}")
        return max(next(each for each in (specific, general, _DEFAULT_BACKOFF_SECONDS) if each is not None), 1)

    def retries(cause: str) -> int:
        general = source.integer(f"{_RESTART}.maxRestartAttempts")
        specific = source.integer(f"{_RESTART}.maxRestartOn{cause}")
        # The general limit binds every cause.
        limits = (_DEFAULT_RESTARTS if general is None else general, specific)
        return min((limit for limit in limits if limit is not None and limit >= 0), default=0)

    ours: Json = {"type": "Always" if policy == "Always" else "OnFailure"}
    if policy == "Always":
        source.remark(key, "restarts without end; the old operator stopped at maxRestartAttempts")
    else:
        ours["onSubmissionFailureRetries"] = retries("SchedulingFailure")
    ours["onSubmissionFailureRetryInterval"] = pause("SchedulingFailure")
    if policy == "OnInfrastructureFailure":
        source.remark(key, "only a refused submission is retried; to retry an evicted driver, add onFailureRetries")
    else:
        ours["onFailureRetryInterval"] = pause("Failure")
    if policy == "OnFailure":
        ours["onFailureRetries"] = retries("Failure")
    target.put("spec.restartPolicy", ours, source.origin(key))


def _seconds(source: Source, key: str) -> int | None:
    """A negative number of milliseconds means unset."""
    milliseconds = source.integer(key)
    return None if milliseconds is None or milliseconds < 0 else math.ceil(milliseconds / 1000)


def _config_maps(source: Source, namespace: str | None) -> list[Json]:
    config_maps = []
    for index in range(len(source.items("spec.configMapSpecs") or ())):
        at = ("spec", "configMapSpecs", index)
        if not (name := source.text((*at, "name"))):
            source.refuse(at, "needs a name; add it")
        for other in (source.mapping(at) or {}).keys() - {"name", "labels", "annotations", "data"}:
            source.skip((*at, other), "is not a field of Apache's SparkApplication")
        written = {key: source.text_map((*at, key)) for key in ("labels", "annotations")}
        metadata = {key: value for key, value in {"name": name, "namespace": namespace, **written}.items() if value}
        data = source.text_map((*at, "data")) or {}
        config_maps.append({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data})
    return config_maps
