"""Values of Kubeflow's chart, 1.x and 2.x."""

import math
import re

from sparkwright.importers import values
from sparkwright.importers.environment import carry_time_zone
from sparkwright.importers.source import Source
from sparkwright.importers.target import Target
from sparkwright.importers.values import Reader, Renames, carry, same_name, under
from sparkwright_sidecar.api.metric_labels import APP_TYPE, clashes, label_name

_CHART = "spark-operator"
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_DURATION_PART = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?)(ms|s|m|h)")


def _unless_default(default: int) -> Reader:
    """`helm get values --all` lists the chart's defaults too, and these would hold the new operator back."""

    def read(source: Source, key: str) -> int | None:
        number = source.integer(key)
        if number != default:
            return number
        source.skip(key, "is the old chart's default; this operator's own is higher")
        return None

    return read


def _seconds(source: Source, key: str) -> int | None:
    if (text := source.text(key)) is None:
        return None
    if _DURATION_PART.sub("", text):
        source.refuse_value(key, "a duration, such as 15s")
        return None
    return math.ceil(sum(float(number) * _SECONDS[unit] for number, unit in _DURATION_PART.findall(text)))


def _lower_case(source: Source, key: str) -> str:
    text = source.text(key) or ""
    return text if source.is_template(text) else text.lower()


def _log_level(source: Source, key: str) -> str | None:
    text = _lower_case(source, key)
    if text.isdecimal():
        return "debug" if float(text) > 2 else "info"
    return {"warn": "warning", "": None}.get(text, text)


def _log_format(source: Source, key: str) -> str | None:
    text = _lower_case(source, key)
    return {"console": "text", "": None}.get(text, text)


def _metric_labels(source: Source, key: str) -> list[str] | None:
    """The chart puts the text into a flag as it is."""
    text = source.text(key) or ""
    if source.is_template(text):
        source.refuse_value(key, "labels' keys, separated by commas")
        return None
    keys = list(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))
    for clash, why in list(clashes(keys)):
        keys.remove(clash)
        source.lose(key, f"{why}, so {clash} is left out; change the queries that use it")
    if APP_TYPE in map(label_name, keys):
        source.remark(key, f"keeps {APP_TYPE} as the job's label of that name; remove it to get the job's spec.type")
    return keys or None


def _account(ours: str) -> Renames:
    readers: dict[str, Reader] = {"create": Source.flag, "name": Source.text, "annotations": Source.text_map}
    return {key: (f"{ours}.{key}", reader) for key, reader in readers.items()}


_POD: Renames = {
    **same_name(Source.mapping, "affinity podSecurityContext securityContext"),
    **same_name(Source.items, "tolerations topologySpreadConstraints envFrom volumes volumeMounts"),
    "nodeSelector": ("nodeSelector", Source.text_map),
    "priorityClassName": ("priorityClassName", Source.text),
    "resources": ("resources", values.resources),
    "sidecars": ("extraContainers", Source.items),
    "uiService.enable": ("ui.service.enabled", Source.flag),
    "podDisruptionBudget.enable": ("podDisruptionBudget.enabled", Source.flag),
    "logLevel": ("logging.level", _log_level),
}
_METRICS: Renames = {
    "metrics.enable": ("metrics.enabled", Source.flag),
    "metrics.port": ("metrics.port", Source.integer),
    "podMonitor.labels": ("podMonitor.labels", Source.text_map),
    "podMonitor.podMetricsEndpoint.interval": ("podMonitor.interval", Source.text),
}
_CONTROLLER: Renames = {
    **_POD,
    **same_name(Source.integer, "replicas revisionHistoryLimit"),
    **under("serviceAccount", _account("serviceAccount")),
    "env": ("env", Source.items),
    "rbac.create": ("rbac.create", Source.flag),
    "rbac.annotations": ("rbac.annotations", Source.text_map),
    "labels": ("podLabels", values.own_labels),
    "annotations": ("podAnnotations", Source.text_map),
    "deploymentAnnotations": ("deploymentAnnotations", Source.text_map),
    "hostUsers": ("hostUsers", Source.flag),
    "workers": ("workers", _unless_default(10)),
    "kubeAPIQPS": ("kubeApi.qps", _unless_default(20)),
    "kubeAPIBurst": ("kubeApi.burst", _unless_default(30)),
    "logEncoder": ("logging.format", _log_format),
    "leaderElection.enable": ("leaderElection.enabled", Source.flag),
    "leaderElection.leaseDuration": ("leaderElection.leaseDurationSeconds", _seconds),
    "driverPodDisruptionBudget.enable": ("driverPodDisruptionBudget.enabled", Source.flag),
    "uiIngress.ingressClassName": ("ui.ingress.className", Source.text),
    "uiIngress.annotations": ("ui.ingress.annotations", Source.text_map),
    "uiIngress.tls": ("ui.ingress.tls", Source.items),
}
_V2: Renames = {
    **under("controller", _CONTROLLER),
    **under("prometheus", _METRICS),
    **under("spark.serviceAccount", _account("spark.serviceAccount")),
    **same_name(Source.flag, "spark.serviceAccount.automountServiceAccountToken spark.rbac.create"),
    "spark.rbac.annotations": ("spark.rbac.annotations", Source.text_map),
    "spark.jobNamespaceSelector": ("sparkJobNamespaceSelector", Source.text),
    "prometheus.metrics.labels": ("metrics.labels", _metric_labels),
    "prometheus.podMonitor.create": ("podMonitor.enabled", Source.flag),
    "commonLabels": ("commonLabels", values.own_labels),
    "image.pullPolicy": ("image.pullPolicy", Source.text),
    "image.pullSecrets": ("imagePullSecrets", values.pull_secrets),
}
_V1: Renames = {
    **_POD,
    **_METRICS,
    **under("serviceAccounts.spark", _account("spark.serviceAccount")),
    **under("serviceAccounts.sparkoperator", _account("serviceAccount")),
    "replicaCount": ("replicas", Source.integer),
    "controllerThreads": ("workers", _unless_default(10)),
    "podLabels": ("podLabels", values.own_labels),
    "podAnnotations": ("podAnnotations", Source.text_map),
    "ingressUrlFormat": ("ui.ingress.urlFormat", Source.text),
    "batchScheduler.enable": ("batchSchedulers.volcano", Source.flag),
    "podMonitor.enable": ("podMonitor.enabled", Source.flag),
    "rbac.annotations": ("rbac.annotations", Source.text_map),
    "commonLabels": ("commonLabels", values.own_labels),
    "image.pullPolicy": ("image.pullPolicy", Source.text),
    "imagePullSecrets": ("imagePullSecrets", values.pull_secrets),
}

_NO_WEBHOOK = "there is no webhook: the operator builds each pod whole, and reports a bad spec in its status"
_QUOTA = "a job that does not fit its quota waits until it does"
_BUDGET = "the budget counts the other way; set podDisruptionBudget.maxUnavailable"
_METRICS_REASONS = {
    "metrics.portName metrics.endpoint": "metrics are always at /metrics, on the port named metrics",
    "metrics.prefix": "metric names take no prefix; change the queries that use it",
    "metrics.jobSubmitLatencyBuckets metrics.jobStartLatencyBuckets": "the histograms' buckets are fixed",
    "podMonitor": "of the PodMonitor, only its labels and interval can be set",
}
_SHARED_REASONS = {
    "image": values.OWN_IMAGE,
    "nameOverride fullnameOverride": values.OWN_NAMES,
    "webhook certManager": _NO_WEBHOOK,
    "global enabled": "belongs to a parent chart",
}
_V1_REASONS = {
    **_SHARED_REASONS,
    **_METRICS_REASONS,
    "metrics.labels": "had no effect, since chart 1.x always asked for app_type; this operator's metrics.labels works",
    "resourceQuotaEnforcement": _QUOTA,
    "podDisruptionBudget": _BUDGET,
    "env": "had no effect, since chart 1.x has only envFrom; so a TZ here moved no schedule",
    "resyncInterval": "nothing polls: watches and timers wake each object",
    "leaderElection": "the Lease is named as the Deployment, in the operator's namespace",
    "istio": "it served the webhook's hook Jobs, and there are none",
    "labelSelectorFilter": "every job in a watched namespace is run; divide operators by namespace instead",
}
V1_KEYS = frozenset(key.partition(".")[0] for keys in (*_V1, *_V1_REASONS) for key in keys.split()) | {
    "sparkJobNamespace",
    "sparkJobNamespaces",
}
V2_KEYS = frozenset({"controller", "spark", "prometheus", "certManager", "hook", "submitter"})
SHARED_KEYS = frozenset({"image", "nameOverride", "fullnameOverride", "commonLabels", "webhook", "global", "enabled"})
_V2_REASONS = {
    " ".join(V1_KEYS - V2_KEYS - SHARED_KEYS): "is a key of chart 1.x, which chart 2.x ignores",
    **_SHARED_REASONS,
    **{" ".join(f"prometheus.{key}" for key in keys.split()): reason for keys, reason in _METRICS_REASONS.items()},
    "webhook.resourceQuotaEnforcement": _QUOTA,
    "hook": "there is no hook: every upgrade applies the CRDs",
    "submitter": "the operator makes driver pods itself",
    "controller.podDisruptionBudget": _BUDGET,
    "controller.leaderElection": "the other times follow from leaderElection.leaseDurationSeconds",
    "controller.serviceAccount.automountServiceAccountToken": "the operator always needs its token",
    "controller.driverPodCreationGracePeriod": "a driver's pod exists before its job is SUBMITTED",
    "controller.scheduledSparkApplicationTimestampPrecision": "a run's name comes from its tick",
    "controller.pprof": "profiles Go programs",
    "controller.workqueueRateLimiter": "the queue's back-off is fixed; kubeApi limits the requests",
    "controller.uiIngress.urlFormat": "had no effect, since controller.uiIngress.enable is off",
    "controller.batchScheduler.default controller.batchScheduler.kubeSchedulerNames": (
        "had no effect, since controller.batchScheduler.enable is off"
    ),
    "controller.defaultTimeToLiveSeconds": "had no effect, since the gate DefaultTimeToLive is off",
}
_GATE_REASONS = {
    "PartialRestart": "an edit of the executors' placement restarts the job",
    "LoadSparkDefaults": "the operator has no spark-defaults.conf; put its properties in jobDefaults.sparkConf",
    "RestSubmitter": "the operator makes driver pods itself",
}
_MOST_EXECUTORS = 10_000


def from_v2(source: Source, release: str | None) -> Target:
    target = Target(source.origin(), source.notes)
    carry(source, target, _V2)
    key = "spark.jobNamespaces"
    namespaces = ["default"] if source.peek(key) is None else _namespaces(source, key)
    values.watch(target, namespaces, source, key, everywhere="" in namespaces)
    if "" in namespaces and target.get("sparkJobNamespaceSelector"):
        target.remove("sparkJobNamespaceSelector")
        source.skip("spark.jobNamespaceSelector", 'had no effect, since "" in spark.jobNamespaces means all namespaces')
    is_guess = not (release or source.peek("fullnameOverride"))
    _name_job_account(source, target, _full_name(source, release or _CHART), "spark.serviceAccount.name", is_guess)

    if source.flag("controller.uiIngress.enable"):
        carry(source, target, {"controller.uiIngress.urlFormat": ("ui.ingress.urlFormat", Source.text)})
    if source.flag("controller.batchScheduler.enable"):
        for name in ("volcano", "yunikorn"):
            target.put(("batchSchedulers", name), True, source.origin("controller.batchScheduler.enable"))
        names: Renames = {
            "kubeSchedulerNames": ("batchSchedulers.kubeSchedulerNames", Source.texts),
            "default": ("batchSchedulers.default", Source.text),
        }
        carry(source, target, under("controller.batchScheduler", names))
    if "DefaultTimeToLive" in _enabled_gates(source):
        ttl: Renames = {"controller.defaultTimeToLiveSeconds": ("jobDefaults.timeToLiveSeconds", Source.integer)}
        carry(source, target, ttl)
    key = "controller.maxTrackedExecutorPerApp"
    if (tracked := source.integer(key)) is not None:
        target.put("maxTrackedExecutors", min(tracked, _MOST_EXECUTORS), source.origin(key))
        if tracked > _MOST_EXECUTORS:
            source.remark(key, f"is lowered to {_MOST_EXECUTORS}, the most that a status holds")
    source.skip_rest(_V2_REASONS, "is not a key of Kubeflow's chart 2.x")
    carry_time_zone(source, target)
    return values.finish(source, target)


def from_v1(source: Source, release: str | None) -> Target:
    target = Target(source.origin(), source.notes)
    carry(source, target, _V1)
    key = "sparkJobNamespace" if source.peek("sparkJobNamespaces") is None else "sparkJobNamespaces"
    namespaces = _namespaces(source, key)
    values.watch(target, namespaces, source, key, everywhere="" in namespaces)
    if not any(namespaces):
        source.remark(key, "all namespaces are watched; list in spark.rbac.namespaces those that need the job account")
    elif len(target.get("sparkJobNamespaces")) > 1:
        source.remark(key, "chart 1.x watched all namespaces when given several; now only these are watched")
    _name_job_account(source, target, release or _CHART, "serviceAccounts.spark.name", not release)

    # `rbac.create` is an older switch that turns both on.
    both = source.flag("rbac.create")
    for theirs, ours in (("rbac.createRole", "spark.rbac.create"), ("rbac.createClusterRole", "rbac.create")):
        if source.flag(theirs) is False and not both:
            target.put(ours, False, source.origin(theirs))
    source.skip_rest(
        _V1_REASONS | {"sparkJobNamespace": "sparkJobNamespaces replaces it"}, "is not a key of Kubeflow's chart 1.x"
    )
    carry_time_zone(source, target)
    return values.finish(source, target)


def _namespaces(source: Source, key: str) -> list[str]:
    written = source.texts(key) if isinstance(source.peek(key), list) else [source.text(key) or ""]
    return [name.strip() for text in written or () for name in text.split(",")]


def _full_name(source: Source, release: str) -> str:
    chart = str(source.peek("nameOverride") or _CHART)
    name = str(source.peek("fullnameOverride") or (release if chart in release else f"{release}-{chart}"))
    return name if source.is_template(name) else name[:63].removesuffix("-")


def _name_job_account(source: Source, target: Target, prefix: str, key: str, is_guess: bool) -> None:
    """Jobs name the account, and running drivers hold its tokens, so it keeps the name that the old chart gave it."""
    if target.get("spark.serviceAccount.name"):
        return
    is_created = target.get("spark.serviceAccount.create") is not False
    name = f"{prefix}-spark" if is_created else "default"
    target.put("spark.serviceAccount.name", name, source.origin(key))
    if is_created and source.is_template(name):
        source.remark(key, f"is {name}; check that this gives the name that the old chart gave the job account")
    elif is_created and is_guess:
        source.remark(key, f"is {name}, as for a release named {_CHART}; if yours is not, add --release NAME")


def _enabled_gates(source: Source) -> set[str]:
    enabled = set()
    for index in range(len(source.items("controller.featureGates") or ())):
        at = ("controller", "featureGates", index)
        name = source.text((*at, "name")) or ""
        if source.flag((*at, "enabled")):
            enabled.add(name)
            if name != "DefaultTimeToLive":
                source.skip((*at, "name"), f"{name}: {_GATE_REASONS.get(name, 'there is no such feature')}")
    return enabled
