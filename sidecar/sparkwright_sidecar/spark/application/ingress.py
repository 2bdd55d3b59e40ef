"""Where a driver's ports are published: URL formats, and the rules on the options that set them."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from sparkwright_sidecar.api.application import ExposureOptions
from sparkwright_sidecar.api.differences import Difference
from sparkwright_sidecar.api.problems import FieldPath
from sparkwright_sidecar.spark import names
from sparkwright_sidecar.spark.application.conf import Conf
from sparkwright_sidecar.spark.application.findings import OURS, Findings
from sparkwright_sidecar.spark.application.job import SAMPLE_APPLICATION_ID, ParsedJob
from sparkwright_sidecar.spark.inheritance import RESERVED_LABELS

_PLACEHOLDER = re.compile(r"\{\{\s*\$(appName|appNamespace|appId)\s*\}\}")
_PATH = re.compile(r"(/[-._~%+@:A-Za-z0-9]*)*")
_URL_RULE = (
    "must give a host name and an optional path, such as spark.example.com/{{$appNamespace}}/{{$appName}}; "
    "{{$appId}} is the third placeholder"
)
_UI = ("spec", "sparkUIOptions")


class Address(NamedTuple):
    url: str
    host: str
    path: str
    """Without a trailing slash, so empty for the root."""


def address_of(url_format: str, job: ParsedJob, application_id: str) -> Address | None:
    """None if the format gives no URL that an Ingress can serve."""
    values = {"appName": job.name, "appNamespace": job.namespace, "appId": application_id}
    url = _PLACEHOLDER.sub(lambda match: values[match[1]], url_format)
    if "://" not in url:
        url = f"http://{url}"
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    host = parts.hostname or ""
    if (host and not names.is_dns_subdomain(host)) or not _PATH.fullmatch(parts.path) or parts.query or parts.fragment:
        return None
    return Address(url, host, parts.path.rstrip("/"))


def has_ui_service(job: ParsedJob, conf: Conf) -> bool:
    return job.settings.ui.service.enabled and conf.flag("spark.ui.enabled", default=True)


def ui_address(job: ParsedJob, conf: Conf, application_id: str) -> Address | None:
    url_format = job.settings.ui.ingress.url_format
    return address_of(url_format, job, application_id) if url_format and has_ui_service(job, conf) else None


def configure_ui_proxy(job: ParsedJob, conf: Conf, application_id: str) -> None:
    """Behind a path, the UI's links need to know it."""
    if (address := ui_address(job, conf, application_id)) and address.path:
        conf.default("spark.ui.proxyBase", address.path)
        conf.default("spark.ui.proxyRedirectUri", "/")


def check_exposure(job: ParsedJob, conf: Conf) -> None:
    findings, url_format = conf.findings, job.settings.ui.ingress.url_format
    has_service = has_ui_service(job, conf)
    if url_format and has_service and not ui_address(job, conf, SAMPLE_APPLICATION_ID):
        findings.warn(("ui", "ingress", "urlFormat"), f"gives this job no Ingress: it {_URL_RULE}")
    if ui := job.spec.spark_ui_options:
        _check_options(ui, ui.service_port_name, _UI, findings)
        if not job.settings.ui.service.enabled:
            findings.warn(_UI, "has no effect until the operator's value ui.service.enabled is true")
        elif not has_service:
            findings.warn(_UI, "has no effect, because spark.ui.enabled is false; remove it", harmless=True)
        elif not url_format:
            _warn_of_ingress_options(ui, _UI, "until the operator's value ui.ingress.urlFormat is set", findings)
    ports: set[int] = set()
    urls: set[tuple[str, str]] = set()
    for index, options in enumerate(job.spec.driver_ingress_options or ()):
        at = ("spec", "driverIngressOptions", index)
        _check_options(options, options.service_port_name, at, findings)
        if options.service_port in ports:
            findings.error((*at, "servicePort"), "is used by an earlier entry; give each its own port")
        ports.add(options.service_port)
        if not options.ingress_url_format:
            _warn_of_ingress_options(options, at, "without ingressURLFormat", findings)
        elif not (address := address_of(options.ingress_url_format, job, SAMPLE_APPLICATION_ID)):
            findings.error((*at, "ingressURLFormat"), _URL_RULE, Difference.STRICTER_VALUES)
        elif (address.host, address.path) in urls:
            findings.error((*at, "ingressURLFormat"), "is used by an earlier entry; give each its own URL")
        else:
            urls.add((address.host, address.path))


def _check_options(options: ExposureOptions, port_name: str | None, at: FieldPath, findings: Findings) -> None:
    if port_name and not names.is_dns_label(port_name):
        findings.error((*at, "servicePortName"), f"must be {names.DNS_LABEL_RULE}", Difference.STRICTER_VALUES)
    for key, value in (options.service_labels or {}).items():
        findings.check_label((*at, "serviceLabels", key), key, value)
        if key in RESERVED_LABELS:
            findings.overridden((*at, "serviceLabels", key), OURS)
    for key in options.service_annotations or ():
        findings.check_label((*at, "serviceAnnotations", key), key)
    for key in options.ingress_annotations or ():
        findings.check_label((*at, "ingressAnnotations", key), key)


def _warn_of_ingress_options(options: ExposureOptions, at: FieldPath, why: str, findings: Findings) -> None:
    for field, value in (("ingressAnnotations", options.ingress_annotations), ("ingressTLS", options.ingress_tls)):
        if value:
            findings.warn((*at, field), f"has no effect {why}")
