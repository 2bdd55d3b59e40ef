"""Whether an edit shapes a run. It reads the spec unvalidated, and nothing here raises."""

import contextlib
import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.limits import MAX_DEPTH
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.application.job import K8S, ROLES
from sparkwright_sidecar.spark.application.raw_spec import mapping
from sparkwright_sidecar.spark.respelling import respelt
from sparkwright_sidecar.spark.sizes import parse_quantity

HASH_VERSION = "v2"
_KNOWN_HASH = re.compile(r"v([12]):([0-9a-f]{32})(\+.*)?")

# Stored hashes depend on nearly everything below. A change that alters one needs a new HASH_VERSION.
NOT_SHAPING = frozenset(
    {
        "driverIngressOptions",
        "driverPodDisruptionBudget",
        "expectedWithinSeconds",
        "failureRetries",
        "historyServer",
        "labels",
        "pendingDeadlineSeconds",
        "priority",
        "rerunToken",
        "restartOnConfigChange",
        "restartPolicy",
        "retryInterval",
        "runningDeadlineSeconds",
        "sparkUIOptions",
        "suspend",
        "timeToLiveSeconds",
        "type",
        "updateStrategy",
    }
)
# Field, its default, and the property that the default would override if it were written.
_ROLE_DEFAULTS = (
    ("cores", 1, "spark.{}.cores"),
    ("memory", "1g", "spark.{}.memory"),
    ("instances", 1, "spark.{}.instances"),
    ("deleteOnTermination", True, "spark.kubernetes.{}.deleteOnTermination"),
    ("hostNetwork", False, ""),
    ("shareProcessNamespace", False, ""),
)
# Wherever they are, these mean what their absence means.
_NO_OPS = {
    "mode": "cluster",
    "imagePullPolicy": "IfNotPresent",
    "protocol": "TCP",
    "shuffleTrackingEnabled": True,
    "port": 8090,
    "portName": "jmx-exporter",
}
_USERS_MAPS = frozenset(
    {"sparkConf", "hadoopConf", "envVars", "labels", "annotations", "nodeSelector", "matchLabels"}
    | {"serviceLabels", "serviceAnnotations"}
)
_PULL_POLICY, _DYNAMIC = f"{K8S}container.image.pullPolicy", "spark.dynamicAllocation.enabled"
# The defaults that a hash notes if they are spelt out, each with the property that it then overrides.
_DEFAULTS: dict[str, tuple[Any, str]] = {
    **{f"{role}/{field}": (value, key.format(role)) for role in ROLES for field, value, key in _ROLE_DEFAULTS if key},
    **{f"{r}/template/spec/serviceAccountName": ("", f"{K8S}authenticate.{r}.serviceAccountName") for r in ROLES},
    **{f"{r}/template/spec/schedulerName": ("", f"{K8S}{r}.scheduler.name") for r in ROLES},
    "dynamicAllocation/enabled": (False, _DYNAMIC),
    "dynamicAllocation/shuffleTrackingEnabled": (True, "spark.dynamicAllocation.shuffleTracking.enabled"),
    "imagePullPolicy": ("IfNotPresent", _PULL_POLICY),
}
# Kubernetes tells these from their absence, even when they are empty.
_EMPTY_MATTERS = {"labelSelector", "namespaceSelector", "selector", "storageClassName", "seLinuxOptions", "projected"}
_EMPTY_MATTERS |= {"downwardAPI", "grpc", "httpGet", "tcpSocket"}  # A probe of port 8090 looks empty.
_UNPINNED_IMAGE = re.compile(r"(.*/)?[^/:]+(:latest)?")


def run_hash(spec: Json) -> str:
    """A digest of the fields that shape a run, then a `+note` for each thing that it leaves out but that can matter."""
    spec = respelt(spec)
    return "+".join([f"{HASH_VERSION}:{_digest(_shaping_fields(spec))[:32]}", *_notes(spec)])


def has_same_fields(recorded: str, spec: Json) -> bool:
    """True for a hash that cannot be read, so that an upgrade or a rollback reruns nothing."""
    if not (known := _KNOWN_HASH.fullmatch(recorded)):
        return True
    # Release 0.1.0 hashed the spec as it was spelt.
    spellings = [respelt(spec), spec] if known[1] == "1" else [respelt(spec)]
    return any(_digest(_shaping_fields(each))[:32] == known[2] for each in spellings)


def has_other_overrides(recorded: str, spec: Json, settings: Settings) -> bool:
    """Whether a default or an empty value has come or gone that changes the pods, under today's settings."""
    if not (known := _KNOWN_HASH.fullmatch(recorded)) or known[1] == "1":
        return False
    changed = set(recorded.split("+")[1:]) ^ set(_notes(respelt(spec)))
    return any(_overrides(note, spec, settings) if note in _DEFAULTS else note.startswith("empty=") for note in changed)


def field_hashes(spec: Json) -> dict[str, str]:
    """A hash of each of those fields, under a path such as `driver/memory`. A list is one field."""
    spec = respelt(spec)
    # In the run hash these decide whether other fields count. Here they must not: those may have another writer.
    deciding = {field: spec.pop(field, None) for field in ("sparkConf", "dynamicAllocation")}
    return {path: _digest(value)[:12] for path, value in _leaves(_shaping_fields(spec) | _essence(deciding, 0), "")}


def _notes(spec: Json) -> list[str]:
    notes = [path for path, (default, _) in _DEFAULTS.items() if _at(spec, path) == default]
    empty = [path for field in (*ROLES, "volumes") for path in _empty_values(_at(spec, field), field)]
    for role in ROLES:
        # These fields of a role replace the template's whole, so an empty one wipes it.
        pod = mapping(_essence(_at(spec, f"{role}/template/spec"), 0))
        containers = pod["containers"] if isinstance(pod.get("containers"), list) else []
        rivals = [name for name in ("affinity", "dnsConfig", "hostNetwork", "shareProcessNamespace") if pod.get(name)]
        rivals += [field for field in ("lifecycle", "securityContext") if any(_at(each, field) for each in containers)]
        rivals += ["podSecurityContext"] if "securityContext" in pod else []
        empty += [f"{role}/{field}" for field in rivals if _essence(_at(spec, f"{role}/{field}"), 0) in ({}, False)]
    return [*notes, f"empty={_digest(sorted(empty))[:12]}"] if empty else notes


def _empty_values(value: Any, path: str) -> Iterator[str]:
    """Where `_essence` drops something that Kubernetes reads."""
    if _at(value, "imagePullPolicy") == "IfNotPresent" and _UNPINNED_IMAGE.fullmatch(str(value.get("image") or "")):
        yield f"{path}/imagePullPolicy"  # The default for such an image is Always.
    is_free_form = path.endswith(("/flexVolume/options", "/userAnnotations", "/volumeAttributes"))
    for field, item in enumerate(value) if isinstance(value, list) else mapping(value).items():
        if item is None or field in _USERS_MAPS or path.count("/") > MAX_DEPTH:
            continue
        if (is_free_form or field in _EMPTY_MATTERS) and not _essence({field: item}, 0):
            yield f"{path}/{field}"
        yield from _empty_values(item, f"{path}/{field}")


def _overrides(path: str, spec: Json, settings: Settings) -> bool:
    """Whether something would give another value than this default, were it not spelt out."""
    (default, key), given = _DEFAULTS[path], settings.job_defaults
    own = {name: text for name, text in mapping(_at(spec, "sparkConf")).items() if text is not None}
    account = f"{K8S}authenticate.driver.serviceAccountName"
    named = {_PULL_POLICY: given.image_pull_policy, account: given.service_account}
    conf = given.spark_conf | {name: text for name, text in named.items() if text} | own
    is_dynamic = _at(spec, "dynamicAllocation/enabled")
    if path == "executor/instances" and (is_dynamic or str(conf.get(_DYNAMIC)).lower() == "true"):
        return True  # Without it, allocation may start from no executors.
    yields_to_own = key in (_PULL_POLICY, _DYNAMIC) or "/template/" in path
    if (key in own and yields_to_own) or (path.endswith("TrackingEnabled") and not is_dynamic):
        return False
    if key not in own and _at(spec, "sparkConfigMap"):
        return True  # Its spark-defaults.conf is not read here, and may set anything.
    shared = conf.get(f"{K8S}scheduler.name", "") if path.endswith("schedulerName") else default
    return str(conf.get(key, shared)).lower() != str(default).lower()


def _at(value: Any, path: str) -> Any:
    for field in path.split("/"):
        value = mapping(value).get(field)
    return value


def _leaves(fields: Json, prefix: str) -> Iterator[tuple[str, Any]]:
    for field, value in fields.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{field}/")
        else:
            yield prefix + field, value


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":"), default=str).encode()).hexdigest()


def _shaping_fields(spec: Json) -> Json:
    shaping = {field: value for field, value in mapping(spec).items() if field not in NOT_SHAPING}
    conf = mapping(shaping.get("sparkConf"))
    for role in ROLES:
        fields = {field: value for field, value in mapping(shaping.get(role)).items() if field != "labels"}
        for field, default, key in _ROLE_DEFAULTS:
            if field in fields and fields[field] == default and key.format(role) not in conf:
                del fields[field]
        shaping[role] = fields
    if not mapping(shaping.get("dynamicAllocation")).get("enabled"):
        shaping.pop("dynamicAllocation", None)
    essence: Json = _essence(shaping, 0)
    return essence


def _essence(value: Any, depth: int) -> Any:
    """The value without what a Go client adds or respells on its way through: empty fields, defaults, quantities."""
    if depth > MAX_DEPTH:
        return None
    if isinstance(value, list):
        return [_essence(item, depth + 1) for item in value]
    if not isinstance(value, dict):
        return value
    essence = {}
    for field, item in value.items():
        if isinstance(item, dict) and field in _USERS_MAPS:
            item = {str(key): text for key, text in item.items() if text is not None}
        elif isinstance(item, dict) and field in ("requests", "limits"):
            item = {str(key): _amount(quantity) for key, quantity in item.items()}
        elif isinstance(item, dict | list):
            item = _essence(item, depth + 1)
        if item not in (None, "", {}, []) and item != _NO_OPS.get(field):
            essence[str(field)] = item
    return essence


def _amount(quantity: Any) -> str:
    with contextlib.suppress(ValueError):
        return str(parse_quantity(quantity))
    return str(quantity)
