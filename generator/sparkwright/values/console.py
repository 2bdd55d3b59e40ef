"""The rules on the console's values. For Helm, templates/_checks.j2 and chart/NOTES.txt say the same."""

import re
from collections.abc import Iterator

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.problems import FieldPath, Problem

_INGRESS = ("console", "ingress")


def console_conflicts(values: Json) -> Iterator[Problem]:
    console, ingress = values["console"], values["console"]["ingress"]
    if not console["enabled"]:
        return
    hosts: list[tuple[FieldPath, str]] = [(("console", "allowedHosts"), host) for host in console["allowedHosts"]]
    if ingress["enabled"] and ingress["host"]:
        hosts.append(((*_INGRESS, "host"), ingress["host"]))
    elif ingress["enabled"]:
        yield Problem((*_INGRESS, "enabled"), "needs a host; set console.ingress.host")
    for key, url_format in _ui_formats(values).items():
        for path, host in hosts:
            if url_format and _can_give(url_format, host):
                yield Problem(
                    path,
                    f"{key} can put a Spark UI on {host}, where a job's scripts would act as whoever views them; "
                    "give the console a host that the format cannot give",
                )


def console_warnings(console: Json, defaults: Json) -> Iterator[Problem]:
    ingress = console["ingress"]
    if not console["enabled"]:
        yield from _switched_off(console, defaults, ("console",))
    elif not ingress["enabled"]:
        yield from _switched_off(ingress, defaults["ingress"], _INGRESS)
        if console["service"]["type"] != "ClusterIP" and not console["allowedHosts"]:
            message = "the console refuses a name or address that it does not know; list it in console.allowedHosts"
            yield Problem(("console", "service", "type"), message, "warning")
    elif not ingress["tls"]:
        message = "without TLS, users' tokens cross the network in clear; set console.ingress.tls"
        yield Problem((*_INGRESS, "enabled"), message, "warning")


def _switched_off(section: Json, defaults: Json, path: FieldPath) -> Iterator[Problem]:
    message = f"has no effect while {'.'.join(map(str, path))}.enabled is false"
    yield from (Problem((*path, key), message, "warning") for key in section if section[key] not in (defaults[key], {}))


def _ui_formats(values: Json) -> dict[str, str]:
    formats = {"ui.ingress.urlFormat": values["ui"]["ingress"]["urlFormat"]}
    formats["historyUrlFormat"] = values["historyUrlFormat"]
    for name, own in values["namespaceSettings"].items():
        formats[f"namespaceSettings.{name}.historyUrlFormat"] = own.get("historyUrlFormat")
    return formats


def _can_give(url_format: str, host: str) -> bool:
    """For some job, since its author picks its name. Ports are left out: cookies take no notice of them."""
    own = re.sub(r"(?s)[/:?#].*", "", re.sub(r"^([^/]*://)?([^/?#]*@)?|\s", "", url_format.lower()))
    pattern = re.sub(r"[^-a-z0-9.{}$]", "_", own).replace(".", "[.]").replace("{{$appnamespace}}", "[^.]+")
    pattern = re.sub(r"[{}$]", "_", re.sub(r"\{\{\$[a-z]+\}\}", ".+", pattern))
    # An Ingress with no host answers for all.
    return re.fullmatch(pattern or ".+", host) is not None
