"""A spec as it is stored under Kubeflow's CRD, or after a webhook written in Go, such as Kubeflow's or Kueue's."""

import math
import re
from typing import Any

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.limits import MAX_DEPTH
from sparkwright_sidecar.spark.sizes import parse_quantity

_QUANTITY_MAPS = ("requests", "limits", "overhead")
_BINARY_SUFFIXES = ("", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei")
_DECIMAL_SUFFIXES = ("n", "u", "m", "", "k", "M", "G", "T", "P", "E")
_EXPONENT = re.compile(r"[eE][+-]?[0-9]+$")
_FILLED_IN: dict[str, Json] = {
    # Go cannot leave this one out. The others are defaults in Kubeflow's CRD.
    "resourceFieldRef": {"divisor": "0"},
    "azureDisk": {"fsType": "ext4", "readOnly": False},
    "iscsi": {"iscsiInterface": "default"},
    "ports": {"protocol": "TCP"},
    "rbd": {"keyring": "/etc/ceph/keyring", "pool": "rbd", "user": "admin"},
    "scaleIO": {"fsType": "xfs", "storageMode": "ThinProvisioned"},
}


def respelt(spec: Json) -> Json:
    """A copy with `1024Mi` as `1Gi`, and with the fields that get filled in. It never raises."""
    result: Json = _respelt(spec, "", "", 0)
    return result


def without_empty_fields(value: Any) -> Any:
    """Go also writes out an empty struct or a null time that the user left out."""
    if isinstance(value, list):
        return [without_empty_fields(item) for item in value]
    if not isinstance(value, dict):
        return value
    fields = ((name, without_empty_fields(item)) for name, item in value.items())
    return {name: item for name, item in fields if item not in (None, "", {}, [])}


def _respelt(value: Any, field: str, parent: str, depth: int) -> Any:
    if depth > MAX_DEPTH:
        return value
    if isinstance(value, list):
        return [_respelt(item, field, parent, depth + 1) for item in value]
    if not isinstance(value, dict):
        is_quantity = (parent, field) in (("emptyDir", "sizeLimit"), ("resourceFieldRef", "divisor"))
        return _canonical(value) if is_quantity else value
    if field in _QUANTITY_MAPS or (parent, field) == ("batchSchedulerOptions", "resources"):
        return {name: _canonical(quantity) for name, quantity in value.items()}
    filled = _FILLED_IN.get(field, {}) | value
    return {name: _respelt(item, name, field, depth + 1) for name, item in filled.items()}


def _canonical(quantity: Any) -> Any:
    """A whole number and the largest suffix, of the sort that was written, which leaves it whole."""
    try:
        amount = parse_quantity(quantity)
    except ValueError:
        return quantity
    if not amount:
        return "0"
    if str(quantity).endswith("i") and amount.denominator == 1 and amount >= 1024:
        number, power = _factored(int(amount), 1024, len(_BINARY_SUFFIXES) - 1)
        return f"{number}{_BINARY_SUFFIXES[power]}"
    number, power = _factored(math.ceil(amount * 10**9), 1000, len(_DECIMAL_SUFFIXES) - 1)
    suffix = _DECIMAL_SUFFIXES[power]
    return f"{number}e{3 * power - 9}" if suffix and _EXPONENT.search(str(quantity)) else f"{number}{suffix}"


def _factored(number: int, base: int, most: int) -> tuple[int, int]:
    power = 0
    while power < most and number % base == 0:
        number, power = number // base, power + 1
    return number, power
