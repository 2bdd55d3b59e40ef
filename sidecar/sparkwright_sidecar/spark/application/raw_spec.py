"""What the controller needs to know of a spec without validating it. Nothing here raises, whatever it is given."""

import re
from collections.abc import Iterator
from typing import Any

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.limits import MAX_DEPTH
from sparkwright_sidecar.spark.names import is_dns_subdomain

DRIVER_CONTAINER = "spark-kubernetes-driver"
BIND_ADDRESS_VARIABLE = "SPARK_DRIVER_BIND_ADDRESS"

_REFERENCE_FIELDS = {
    "configMap": ("ConfigMap", "name"),
    "configMapRef": ("ConfigMap", "name"),
    "configMapKeyRef": ("ConfigMap", "name"),
    "configMaps": ("ConfigMap", "name"),
    "secret": ("Secret", "secretName"),
    "secretRef": ("Secret", "name"),
    "secretKeyRef": ("Secret", "name"),
    "secrets": ("Secret", "name"),
}
_SECRET_IN_KEY = re.compile(r"spark\.kubernetes\.(?:driver|executor)\.secrets\.(.+)")
_SECRET_IN_VALUE = re.compile(
    r"spark\.kubernetes\.(?:(?:driver|executor)\.secretKeyRef\..+|kerberos\.tokenSecret\.name)"
)
_CONFIG_MAP_KEYS = ("spark.kubernetes.hadoop.configMapName", "spark.kubernetes.kerberos.krb5.configMapName")


def referenced_config(spec: Json) -> list[tuple[str, str]]:
    """The ConfigMaps and Secrets that the job's pods read, as sorted `("ConfigMap" or "Secret", name)` pairs."""
    spec = mapping(spec)
    found = [("ConfigMap", spec.get("sparkConfigMap")), ("ConfigMap", spec.get("hadoopConfigMap"))]
    found += _references_within(spec, 0)
    for key, value in mapping(spec.get("sparkConf")).items():
        if key in _CONFIG_MAP_KEYS:
            found.append(("ConfigMap", value))
        elif match := _SECRET_IN_KEY.fullmatch(str(key)):
            found.append(("Secret", match[1]))
        elif _SECRET_IN_VALUE.fullmatch(str(key)):
            found.append(("Secret", str(value).partition(":")[0]))
    return sorted({(kind, str(name)) for kind, name in found if _is_name(name)})


def _references_within(value: Any, depth: int) -> Iterator[tuple[str, Any]]:
    if depth > MAX_DEPTH:
        return
    if isinstance(value, list):
        for item in value:
            yield from _references_within(item, depth + 1)
    for field, item in mapping(value).items():
        if field in ("sparkConfSecretRefs", "envSecretKeyRefs"):
            yield from (("Secret", mapping(ref).get("name")) for ref in mapping(item).values())
        elif field in _REFERENCE_FIELDS:
            kind, name_field = _REFERENCE_FIELDS[field]
            for entry in map(mapping, item if isinstance(item, list) else [item]):
                yield kind, entry.get(name_field) or entry.get("name")
        elif isinstance(item, dict | list):
            yield from _references_within(item, depth + 1)


def driver_pod_name(obj: Json) -> str:
    """The driver's name. One that is no pod name is passed over here, so it never reaches a request's path."""
    spec = mapping(obj.get("spec"))
    chosen = mapping(spec.get("driver")).get("podName")
    chosen = chosen or mapping(spec.get("sparkConf")).get("spark.kubernetes.driver.pod.name")
    return str(chosen) if _is_name(chosen) else f"{mapping(obj.get('metadata')).get('name')}-driver"


def driver_container_name(pod: Json) -> str:
    """The container that runs Spark. A pod template may have given it another name than the usual one."""
    containers = mapping(pod.get("spec")).get("containers") or []
    for container in containers:
        if any(variable.get("name") == BIND_ADDRESS_VARIABLE for variable in container.get("env") or ()):
            return str(container["name"])
    return DRIVER_CONTAINER


def mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and is_dns_subdomain(value)


def always_restarts(spec: Json) -> bool:
    return (spec.get("restartPolicy") or {}).get("type") == "Always"
