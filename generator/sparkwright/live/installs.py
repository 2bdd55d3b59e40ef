"""The operators in a cluster, ours and Kubeflow's, as their Deployments describe them."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from sparkwright.live.objects import name_of, namespace_of, part
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import APPLICATION, CONNECT, SCHEDULE, Kind
from sparkwright_sidecar.options import Options, options_of

if TYPE_CHECKING:  # `plan` reads a rendered Deployment too, and need not load the `kubernetes` package for that.
    from sparkwright.live.client import Client

CONTAINER = "reconciler"
_LONGEST_LEASE_WAIT = 10


@dataclass(frozen=True)
class Install:
    deployment: Json
    kinds: list[Kind]
    listed: list[str]
    selector: str
    # None for Kubeflow's.
    options: Options | None = None

    @property
    def is_ours(self) -> bool:
        return self.options is not None

    @property
    def namespace(self) -> str:
        return namespace_of(self.deployment)

    @property
    def title(self) -> str:
        return f"{self.namespace}/{name_of(self.deployment)}"

    @property
    def account(self) -> str:
        return part(self.deployment, "spec", "template", "spec").get("serviceAccountName") or "default"

    @property
    def watches_all(self) -> bool:
        return not (self.listed or self.selector)

    @property
    def scope(self) -> str:
        selected = [f"namespaces labelled {self.selector}"] if self.selector else []
        return ", ".join([*self.listed, *selected]) or "all namespaces"

    @property
    def lease(self) -> tuple[str, str] | None:
        """Its namespace and name."""
        if self.options is None or self.options.no_leader_election:
            return None
        return self.options.lease_namespace or self.namespace, self.options.lease_name

    @property
    def replicas(self) -> tuple[int, int]:
        """Ready, and wanted."""
        return part(self.deployment, "status").get("readyReplicas", 0), self.deployment["spec"].get("replicas", 1)


def find_installs(client: Client, namespace: str | None = None) -> list[Install]:
    return [install for each in client.list("Deployment", namespace) for install in installs_in(each)]


def installs_in(deployment: Json) -> Iterator[Install]:
    """Two, where our container is attached to Kubeflow's Deployment."""
    for container in deployment["spec"]["template"]["spec"]["containers"]:
        words = [*container.get("command", ()), *container.get("args", ())]
        if container["name"] == CONTAINER and _given(words, "controllers") and _given(words, "settings"):
            variables = {each["name"]: each["value"] for each in container.get("env", ()) if "value" in each}
            options = options_of(words, variables)
            yield Install(deployment, options.controllers, options.namespaces, options.namespace_selector, options)
        elif _given(words, "controller-threads") and "spark" in f"{container['name']} {container.get('image')}":
            # `controller start` came with 2.0. SparkConnect came later still, which the flags do not tell.
            kinds = [APPLICATION, SCHEDULE, *([CONNECT] if "start" in words else [])]
            # Its chart writes "all" as two quotation marks.
            listed = re.findall(r'[^", ]+', ",".join(_given(words, "namespaces?")))
            yield Install(deployment, kinds, listed, ["", *_given(words, "namespace-selector")][-1])


class Reach(NamedTuple):
    """An operator and the namespaces that it watches; None means all."""

    install: Install
    namespaces: frozenset[str] | None

    def covers(self, namespace: str) -> bool:
        return self.namespaces is None or namespace in self.namespaces


def reach_of(client: Client, install: Install) -> Reach:
    selected = client.list("Namespace", labels=install.selector) if install.selector else []
    return Reach(install, None if install.watches_all else frozenset([*install.listed, *map(name_of, selected)]))


def leader_of(client: Client, namespace: str, name: str) -> str | None:
    """Who holds the Lease and still renews it."""

    def read() -> Json:
        return part(client.find("Lease", name, namespace), "spec")

    lease = read()
    if not (lease.get("holderIdentity") and lease.get("renewTime")):
        return None
    duration = lease.get("leaseDurationSeconds", 0)
    if abs((datetime.now(UTC) - datetime.fromisoformat(lease["renewTime"])).total_seconds()) <= duration:
        return str(lease["holderIdentity"])
    # It looks stale, but so it would if this machine's clock were off.
    for _ in range(min(duration, _LONGEST_LEASE_WAIT)):
        time.sleep(1)
        if (later := read()).get("renewTime") != lease["renewTime"]:
            return later.get("holderIdentity") or None
    return None


def is_working(client: Client, install: Install) -> bool:
    return bool(leader_of(client, *install.lease) if install.lease else install.replicas[0])


def _given(words: list[str], flag: str) -> list[str]:
    """Each value of a flag, in any of the forms that Go's programs take: `-flag=value`, `--flag value`."""
    return re.findall(rf"^--?{flag}[=\n](.*)", "\n".join(words), re.MULTILINE)
