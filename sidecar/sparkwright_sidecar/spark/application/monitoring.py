"""`spec.monitoring`: Spark reports to JMX, and the Prometheus exporter runs as a Java agent."""

import functools
import json

from sparkwright_sidecar.api.application import Monitoring
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.differences import Difference
from sparkwright_sidecar.spark.application.conf import Conf
from sparkwright_sidecar.spark.application.draft import PodDraft
from sparkwright_sidecar.spark.application.job import K8S, ROLES, ParsedJob, Role
from sparkwright_sidecar.spark.names import derived_name, service_name

DIRECTORY = "/etc/metrics/conf"
DEFAULT_PORT = 8090
DEFAULT_PORT_NAME = "jmx-exporter"
DEFAULT_METRICS_PROPERTIES = """\
*.sink.jmx.class=org.apache.spark.metrics.sink.JmxSink
driver.source.jvm.class=org.apache.spark.metrics.source.JvmSource
executor.source.jvm.class=org.apache.spark.metrics.source.JvmSource
"""

_AT = ("spec", "monitoring")
_EXECUTOR = {"executor_id": "$3"}
# The bean's name after `<namespace>.<application>.`, the metric's name, and further labels. The names are those
# that dashboards made for Kubeflow's operator ask for.
_Rules = tuple[tuple[str, str, dict[str, str]], ...]
_GAUGES: _Rules = (
    (r"driver\.(BlockManager|DAGScheduler|jvm|LiveListenerBus)\.([^,>]+)", "spark_driver_$3_$4", {}),
    (r"driver\.[^,>]+\.StreamingMetrics\.streaming\.([^,>]+)", "spark_streaming_driver_$3", {}),
    (r"driver\.spark\.streaming\.([^,>]+)\.([^.,>]+)", "spark_structured_streaming_driver_$4", {"query_name": "$3"}),
    (r"([0-9]+)\.executor\.([^,>]+)", "spark_executor_$4", _EXECUTOR),
    (r"([0-9]+)\.(jvm|NettyBlockTransfer)\.([^,>]+)", "spark_executor_$4_$5", _EXECUTOR),
)
_COUNTERS: _Rules = (
    (
        r"driver\.(DAGScheduler|HiveExternalCatalog|CodeGenerator|LiveListenerBus)\.([^,>]+)",
        "spark_driver_$3_$4_count",
        {},
    ),
    (r"([0-9]+)\.executor\.([^,>]+)", "spark_executor_$4_count", _EXECUTOR),
    (r"([0-9]+)\.(HiveExternalCatalog|CodeGenerator)\.([^,>]+)", "spark_executor_$4_$5_count", _EXECUTOR),
)


@functools.cache
def default_exporter_configuration() -> str:
    rules = [
        {
            "pattern": rf"metrics<name=([^.]+)\.([^,>]+?)\.{bean}(?:, type=\w+)?><>{attribute}",
            "name": name,
            "type": kind,
            "labels": {"app_namespace": "$1", "app_id": "$2", **labels},
        }
        for kind, attribute, table in (("GAUGE", "Value", _GAUGES), ("COUNTER", "Count", _COUNTERS))
        for bean, name, labels in table
    ]
    return json.dumps({"lowercaseOutputName": True, "attrNameSnakeCase": True, "rules": rules}, indent=2) + "\n"


def _exposed_roles(monitoring: Monitoring | None) -> list[Role]:
    if not monitoring or not monitoring.prometheus:
        return []
    wanted = (monitoring.expose_driver_metrics, monitoring.expose_executor_metrics)
    return [role for role, exposed in zip(ROLES, wanted, strict=True) if exposed]


def _files(monitoring: Monitoring) -> dict[str, str]:
    files = {}
    if not monitoring.metrics_properties_file:
        files["metrics.properties"] = monitoring.metrics_properties or DEFAULT_METRICS_PROPERTIES
    if monitoring.prometheus and not monitoring.prometheus.config_file:
        files["prometheus.yaml"] = monitoring.prometheus.configuration or default_exporter_configuration()
    return files


def configure_monitoring(job: ParsedJob, conf: Conf) -> None:
    if not (monitoring := job.spec.monitoring):
        return
    findings, roles = conf.findings, _exposed_roles(monitoring)
    if not (prometheus := monitoring.prometheus) or not roles:
        message = "has no effect without `prometheus` and at least one role whose metrics are exposed"
        has_sinks = bool(monitoring.metrics_properties or monitoring.metrics_properties_file)
        is_off = not (has_sinks or monitoring.expose_driver_metrics or monitoring.expose_executor_metrics)
        findings.warn(_AT, message, Difference.UNEXPOSED_METRICS if prometheus else None, harmless=is_off)
        return
    at = (*_AT, "prometheus")
    if monitoring.metrics_properties and monitoring.metrics_properties_file:
        findings.overridden((*_AT, "metricsProperties"), (*_AT, "metricsPropertiesFile"))
    if prometheus.configuration and prometheus.config_file:
        findings.overridden((*at, "configuration"), (*at, "configFile"))
    conf.put("spark.metrics.namespace", f"{job.namespace}.{job.name}", _AT)
    conf.put("spark.metrics.conf", monitoring.metrics_properties_file or f"{DIRECTORY}/metrics.properties", _AT)
    port = prometheus.port or DEFAULT_PORT
    agent = (
        f"-javaagent:{prometheus.jmx_exporter_jar}={port}:{prometheus.config_file or f'{DIRECTORY}/prometheus.yaml'}"
    )
    for role in roles:
        key = f"spark.{role}.extraJavaOptions"
        if key in (job.spec.spark_conf_secret_refs or ()):
            message = f"would replace the exporter's agent; use spark.{role}.defaultJavaOptions, which Spark adds to it"
            findings.error(("spec", "sparkConfSecretRefs", key), message)
        conf.amend(key, f"{conf.values.get(key, '')} {agent}".lstrip())
        for name, value in (("scrape", "true"), ("port", str(port)), ("path", "/metrics")):
            conf.put(f"{K8S}{role}.annotation.prometheus.io/{name}", value, at)


def apply_monitoring(job: ParsedJob, draft: PodDraft) -> None:
    monitoring = job.spec.monitoring
    if not monitoring or not monitoring.prometheus or draft.role not in _exposed_roles(monitoring):
        return
    at = (*_AT, "prometheus")
    if _files(monitoring):
        volume = {"name": service_name(job.name, "prom-conf-vol"), "configMap": {"name": _config_map_name(job)}}
        draft.mount(volume, DIRECTORY, at, readOnly=True)
    name, number = monitoring.prometheus.port_name or DEFAULT_PORT_NAME, monitoring.prometheus.port or DEFAULT_PORT
    draft.ports.put({"name": name, "containerPort": number, "protocol": "TCP"}, (*at, "portName"))


def monitoring_objects(job: ParsedJob) -> list[Json]:
    monitoring = job.spec.monitoring
    if not monitoring or not _exposed_roles(monitoring) or not (files := _files(monitoring)):
        return []
    return [
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": job.child_metadata(_config_map_name(job)), "data": files}
    ]


def _config_map_name(job: ParsedJob) -> str:
    return derived_name(job.name, "prom-conf", 253)
