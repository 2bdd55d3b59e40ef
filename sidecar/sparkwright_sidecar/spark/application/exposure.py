"""The Services and Ingresses that publish a running driver: its UI, and the ports of `driverIngressOptions`."""

from dataclasses import dataclass

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application import ExposureOptions, SparkUiOptions
from sparkwright_sidecar.api.application_status import DriverInfo
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.spark.application.driver import UI_PORT_NAME
from sparkwright_sidecar.spark.application.ingress import Address, address_of, has_ui_service, ui_address
from sparkwright_sidecar.spark.application.job import ParsedJob
from sparkwright_sidecar.spark.application.submission import JobPlan
from sparkwright_sidecar.spark.inheritance import RESERVED_LABELS
from sparkwright_sidecar.spark.names import derived_name, service_name

DEFAULT_UI_PORT = 4040
DEFAULT_UI_PORT_NAME = "spark-driver-ui-port"

_REWRITE_TARGET = "nginx.ingress.kubernetes.io/rewrite-target"


@dataclass(frozen=True, slots=True)
class Exposure:
    objects: list[Json]
    driver_info: DriverInfo
    """The fields of `status.driverInfo` that are known without asking the API server."""


def build_exposure(plan: JobPlan, *, submission_id: str, spark_application_id: str) -> Exposure:
    job, conf = plan.job, plan.conf
    id_label = {labels.SUBMISSION_ID: submission_id}
    objects = []
    info = DriverInfo(pod_name=job.pod_name)
    if has_ui_service(job, conf):
        target = conf.port("spark.ui.port", DEFAULT_UI_PORT)
        options = job.spec.spark_ui_options or SparkUiOptions(service_port=target)
        # spark-defaults.conf may move the UI; the container's port has a name that follows it.
        by_name = job.spec.spark_config_map and "spark.ui.port" not in (job.spec.spark_conf or ())
        port = {
            "name": options.service_port_name or DEFAULT_UI_PORT_NAME,
            "port": options.service_port or DEFAULT_UI_PORT,
            "targetPort": UI_PORT_NAME if by_name else target,
        }
        service = _service(job, service_name(job.name, "ui-svc"), options, port, id_label)
        objects.append(service)
        info.web_ui_service_name, info.web_ui_port = service["metadata"]["name"], service["spec"]["ports"][0]["port"]
        if address := ui_address(job, conf, spark_application_id):
            name = derived_name(job.name, "ui-ingress")
            objects.append(_ingress(job, name, options, address, service, id_label))
            info.web_ui_ingress_name, info.web_ui_ingress_address = name, address.url
    for extra in job.spec.driver_ingress_options or ():
        number = extra.service_port
        port = {"name": extra.service_port_name, "port": number, "targetPort": number}
        service = _service(job, service_name(job.name, f"driver-{number}"), extra, port, id_label)
        objects.append(service)
        if extra.ingress_url_format and (address := address_of(extra.ingress_url_format, job, spark_application_id)):
            objects.append(_ingress(job, derived_name(job.name, f"ing-{number}"), extra, address, service, id_label))
    return Exposure(objects, info)


def _service(job: ParsedJob, name: str, options: ExposureOptions, port: Json, id_label: dict[str, str]) -> Json:
    own = {key: value for key, value in (options.service_labels or {}).items() if key not in RESERVED_LABELS}
    metadata = job.child_metadata(name, own | id_label)
    if options.service_annotations:
        metadata["annotations"] = dict(options.service_annotations)
    spec = {"type": options.service_type or "ClusterIP", "selector": job.driver_selector(), "ports": [port]}
    return {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec}


def _ingress(
    job: ParsedJob, name: str, options: ExposureOptions, address: Address, service: Json, id_label: dict[str, str]
) -> Json:
    defaults = job.settings.ui.ingress
    metadata = job.child_metadata(name, id_label)
    rewrite = {_REWRITE_TARGET: "/$2"} if address.path else {}
    if annotations := rewrite | (options.ingress_annotations or defaults.annotations):
        metadata["annotations"] = annotations
    backend = {
        "service": {"name": service["metadata"]["name"], "port": {"number": service["spec"]["ports"][0]["port"]}}
    }
    path = f"{address.path}(/|$)(.*)" if address.path else "/"
    rule: Json = {"http": {"paths": [{"path": path, "pathType": "ImplementationSpecific", "backend": backend}]}}
    if address.host:
        rule["host"] = address.host
    spec: Json = {"rules": [rule]}
    if defaults.class_name:
        spec["ingressClassName"] = defaults.class_name
    if tls := options.ingress_tls or defaults.tls:
        spec["tls"] = tls
    return {"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": metadata, "spec": spec}
