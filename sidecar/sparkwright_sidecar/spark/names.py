"""Kubernetes' rules for names and labels, and names derived so that they keep to them."""

import hashlib
import re

_DNS_LABEL = re.compile(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?")
_DNS_SUBDOMAIN = re.compile(rf"{_DNS_LABEL.pattern}(\.{_DNS_LABEL.pattern})*")
_LABEL_VALUE = re.compile(r"[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?")
_PORT_NAME = re.compile(r"(?=.*[a-z])[a-z0-9]+(-[a-z0-9]+)*")
_NOT_ALPHANUMERIC = re.compile(r"[^a-z0-9]+")

DNS_LABEL_RULE = "at most 63 lower-case letters, digits and dashes, with no dash at either end"
DNS_SUBDOMAIN_RULE = "lower-case letters, digits, dashes and dots, with a letter or digit at either end"
LABEL_RULE = "at most 63 letters, digits, dashes, underscores and dots, with a letter or digit at either end"
PORT_NAME_RULE = "at most 15 lower-case letters, digits and single inner dashes, with at least one letter"


def is_dns_label(name: str) -> bool:
    return len(name) <= 63 and _DNS_LABEL.fullmatch(name) is not None


def is_service_name(name: str) -> bool:
    """A DNS label that starts with a letter."""
    return is_dns_label(name) and name[0].isalpha()


def is_dns_subdomain(name: str) -> bool:
    return len(name) <= 253 and _DNS_SUBDOMAIN.fullmatch(name) is not None


def is_port_name(name: str) -> bool:
    """The name of a container's port."""
    return len(name) <= 15 and _PORT_NAME.fullmatch(name) is not None


def is_label_value(value: str) -> bool:
    return not value or (len(value) <= 63 and _LABEL_VALUE.fullmatch(value) is not None)


def is_label_key(key: str) -> bool:
    prefix, slash, name = key.rpartition("/")
    return bool(name) and is_label_value(name) and (not slash or is_dns_subdomain(prefix))


def label_mistake(key: str, value: str = "") -> str | None:
    if not is_label_key(key):
        return f"is not a valid key: an optional DNS name and a slash, then {LABEL_RULE}"
    return None if is_label_value(value) else f"is not a valid label value: {LABEL_RULE}"


def dashed(text: str) -> str:
    """Lower case, with one dash for each run of other characters than letters and digits."""
    return _NOT_ALPHANUMERIC.sub("-", text.lower())


def derived_name(base: str, suffix: str, limit: int = 63) -> str:
    """`<base>-<suffix>`. Past the limit, the base is cut and a hash keeps the name distinct, as Kubeflow does it."""
    suffix = suffix.removeprefix("-")
    name = f"{base}-{suffix}"
    return name if len(name) <= limit else _hashed(base, suffix, name, limit)


def service_name(base: str, suffix: str) -> str:
    """`derived_name` for a Service or a volume, whose names allow no dot and, for a Service, no leading digit."""
    name = derived_name(base, suffix)
    if is_service_name(name):
        return name
    suffix = suffix.removeprefix("-")
    cleaned = dashed(base).lstrip("-")
    return _hashed(cleaned if cleaned[:1].isalpha() else f"x{cleaned}", suffix, f"{base}-{suffix}", 63)


def _hashed(base: str, suffix: str, full_name: str, limit: int) -> str:
    digest = hashlib.md5(full_name.encode(), usedforsecurity=False).hexdigest()[:8]
    tail = f"-{digest}-{suffix}"
    return (base[: max(limit - len(tail), 0)].rstrip(".") + tail).lstrip("-")
