"""Whether the operator and the jobs' drivers have their permissions in every job namespace."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from sparkwright.live.client import Client
from sparkwright.live.doctor.check import Check, Level
from sparkwright.live.installs import Install
from sparkwright.live.objects import name_of, part
from sparkwright.live.permissions import (
    DRIVER_PERMISSIONS,
    Account,
    Permission,
    in_words,
    missing_permissions,
    permissions_of_rules,
)
from sparkwright.render.manifests import render_outlines
from sparkwright.text import counted, some
from sparkwright.values.model import Values
from sparkwright.values.validation import validate_values
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import CLUSTER, HISTORY, SCHEDULE
from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView

_RESTORE = "upgrade or sync the release, which restores its Roles and bindings."


def check_operator_permissions(client: Client, install: Install) -> Iterator[Check]:
    account, permissions = Account(install.namespace, install.account), _needed_permissions(install)
    is_cluster_wide = install.watches_all or bool(install.selector)
    wanted = dict.fromkeys([""] if is_cluster_wide else install.listed, permissions)
    if install.lease:
        namespace, name = install.lease
        verbs = {"create": "", "get": name, "update": name}
        leases = [Permission(verb, "leases", "coordination.k8s.io", each) for verb, each in verbs.items()]
        wanted[namespace] = [*wanted.get(namespace, ()), *leases]
    faults = defaultdict(list)
    for namespace, each in wanted.items():
        if missing := missing_permissions(client, account, namespace, each):
            faults["anything" if missing == each else some(in_words(missing))].append(namespace or "all namespaces")
    for missing_words, namespaces in faults.items():
        may_not = "has none of its permissions" if missing_words == "anything" else f"may not {missing_words}"
        yield Check(Level.ERROR, "rights", f"{install.title} {may_not} in {some(namespaces)}", _RESTORE)
    if not faults:
        where = "all namespaces" if is_cluster_wide else counted(len(install.listed), "namespace")
        yield Check(Level.OK, "rights", f"{install.title} has its {len(permissions)} permissions in {where}")


def check_job_accounts(
    client: Client, install: Install, namespaces: Iterable[str], jobs: list[AnyView]
) -> Iterator[Check]:
    """The release's own account and the default for jobs must work. One that a job names is that job's affair."""
    if set(install.kinds) <= {CLUSTER, HISTORY}:
        return
    settings = values_of(install).settings()
    fine = []
    for namespace in sorted(namespaces):
        accounts = {name_of(each): each for each in client.list("ServiceAccount", namespace)}
        default = settings.for_namespace(namespace).job_defaults.service_account
        own = {name for name, each in accounts.items() if _is_job_account(each, install)} | {default} - {""}
        named = {name for job in jobs if job.namespace == namespace and (name := _account_of(job))}
        faults = list(_account_faults(client, namespace, own, named, accounts))
        yield from faults
        if not (own or named):
            advice = f"add {namespace} to the release's spark.rbac.namespaces, unless its jobs bring their own."
            yield Check(Level.WARNING, "accounts", f"{namespace} has no ServiceAccount for drivers", advice)
        elif not faults:
            fine.append(namespace)
    if fine:
        yield Check(Level.OK, "accounts", f"drivers can start executors in {some(fine)}")


def _account_faults(client: Client, namespace: str, own: set[str], named: set[str], existing: Json) -> Iterator[Check]:
    for name in sorted(own | named):
        level = Level.ERROR if name in own else Level.WARNING
        if name not in existing:
            message = f"jobs in {namespace} use the ServiceAccount {name}, which does not exist"
            yield Check(level, "accounts", message, "create it, or correct spec.driver.serviceAccount.")
        elif missing := missing_permissions(client, Account(namespace, name), namespace, DRIVER_PERMISSIONS):
            message = f"the ServiceAccount {name} in {namespace} may not {some(in_words(missing))}"
            yield Check(
                level, "accounts", message, _RESTORE if name in own else "bind it to the release's Role for jobs."
            )


def _is_job_account(account: Json, install: Install) -> bool:
    """The chart keeps it on uninstall, unlike the operator's own."""
    is_kept = part(account, "metadata", "annotations").get("helm.sh/resource-policy") == "keep"
    is_of_a_release = "app.kubernetes.io/instance" in part(account, "metadata", "labels")
    return is_kept and is_of_a_release and name_of(account) != install.account


def _account_of(job: AnyView) -> str:
    if isinstance(job, ApplicationView) and not job.has_finished:
        return str(part(job.spec, "driver").get("serviceAccount", ""))
    return str(part(job.spec, "template", "driver").get("serviceAccount", "")) if job.kind is SCHEDULE else ""


def values_of(install: Install) -> Values:
    """As far as they decide on RBAC. Settings that this release cannot read count as the defaults."""
    values: Json = {
        "controllers": [kind.controller for kind in install.kinds],
        "sparkJobNamespaces": [],
        "sparkJobNamespaceSelector": install.selector,
    }
    with suppress(InvalidSpec):
        return validate_values((install.options.settings.to_json() if install.options else {}) | values)
    return validate_values(values)


def _needed_permissions(install: Install) -> list[Permission]:
    """From the chart's own templates, so that the two cannot drift apart."""
    objects = render_outlines(values_of(install), "sparkwright", install.namespace)
    return permissions_of_rules(next(obj for obj in objects if obj["kind"] == "ClusterRole")["rules"])
