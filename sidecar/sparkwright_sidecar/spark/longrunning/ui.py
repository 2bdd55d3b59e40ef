"""A daemon's web UI: its address, and its Ingress."""

from collections.abc import Iterator, Mapping

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.cluster import Ingress
from sparkwright_sidecar.api.problems import Problem
from sparkwright_sidecar.spark import names
from sparkwright_sidecar.spark.longrunning.pods import check_metadata

PORT_NAME = "web-ui"


def address(ingress: Ingress | None, service: str, namespace: str, port: int) -> str:
    if ingress:
        return f"{'https' if ingress.tls_secret_name else 'http'}://{ingress.host}"
    return f"http://{service}.{namespace}.svc:{port}"


def service_spec(selector: Json, port: int, target: int) -> Json:
    ports = [{"name": PORT_NAME, "port": port, "targetPort": target, "appProtocol": "http"}]
    return {"selector": selector, "ports": ports}


def ingress_spec(ingress: Ingress, service: str) -> Json:
    path = {"path": "/", "pathType": "Prefix", "backend": {"service": {"name": service, "port": {"name": PORT_NAME}}}}
    spec: Json = {"rules": [{"host": ingress.host, "http": {"paths": [path]}}]}
    if ingress.ingress_class_name:
        spec["ingressClassName"] = ingress.ingress_class_name
    if ingress.tls_secret_name:
        spec["tls"] = [{"hosts": [ingress.host], "secretName": ingress.tls_secret_name}]
    return spec


def is_guarded(properties: Mapping[str, str], component: str) -> bool:
    """Whether a plain request for a page would meet a login, or be sent on to HTTPS."""
    return bool(properties.get("spark.ui.filters")) or uses_tls(properties, component)


def uses_tls(properties: Mapping[str, str], component: str) -> bool:
    value = properties.get(f"spark.ssl.{component}.enabled", properties.get("spark.ssl.enabled", ""))
    return value.strip().lower() == "true"


def check_ingress(ingress: Ingress | None) -> Iterator[Problem]:
    if ingress:
        yield from check_metadata({"annotations": ingress.annotations or {}}, ("spec", "ingress"))
        if not names.is_dns_subdomain(ingress.host):
            yield Problem(("spec", "ingress", "host"), "must be a host name such as spark.example.com, with no path")
