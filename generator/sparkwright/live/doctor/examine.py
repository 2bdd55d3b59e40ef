"""Running every check. One that the user may not make is reported as unknown, never as passed."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial

from sparkwright.live.client import ApiError, Client
from sparkwright.live.doctor import rivals
from sparkwright.live.doctor.access import check_job_accounts, check_operator_permissions, values_of
from sparkwright.live.doctor.check import Check, Level
from sparkwright.live.doctor.crds import check_crd
from sparkwright.live.doctor.history_servers import check_history_servers
from sparkwright.live.doctor.moving_in import check_moving_in
from sparkwright.live.doctor.platforms import allows_yunikorn, check_openshift, check_queues, check_yunikorn
from sparkwright.live.failures import describe_failure
from sparkwright.live.installs import Install, Reach, find_installs, leader_of, reach_of
from sparkwright.live.lookup import list_kinds, views_in
from sparkwright.live.objects import name_of
from sparkwright.text import counted, some
from sparkwright_sidecar.api.kinds import HISTORY, KINDS
from sparkwright_sidecar.api.labels import GROUP
from sparkwright_sidecar.views.base import AnyView

# Scheduling gates are on by default from here.
_OLDEST_KUBERNETES = (1, 27)

ObjectsIn = Callable[[str | None], list[AnyView]]
"""Those of a namespace, or of all."""


def examine(client: Client, namespace: str | None) -> list[Check]:
    """`namespace` narrows it to the releases that are installed there."""
    checks = [_version(client)]
    installs, sees_all = _installs(client, namespace)
    chosen = [each for each in installs if each.is_ours and namespace in (None, each.namespace)]
    # Several checks read these. Each asks for itself, so that a refusal leaves only that check unknown.
    objects_in = cache(partial(_objects, client))
    all_objects = partial(objects_in, None)
    reaches = cache(lambda ours: [reach_of(client, each) for each in installs if each.is_ours == ours])

    def attempt(subject: str, check: Callable[[], Iterable[Check]]) -> None:
        try:
            checks.extend(list(check()))
        except ApiError as error:
            checks.append(Check(Level.UNKNOWN, subject, describe_failure(error, client)))

    if not chosen:
        place = f"namespace {namespace}" if namespace else "this cluster"
        advice = "install it, or choose another --context; -n names the operator's own namespace."
        checks.append(Check(Level.ERROR, "release", f"sparkwright is not installed in {place}", advice))
    attempt("crds", partial(_crds, client, chosen))
    for install in chosen:
        attempt("leader", partial(_leader, client, install))
        attempt("namespaces", partial(_listed_namespaces, client, install))
        attempt("settings", partial(_namespace_settings, client, install))
        attempt("rights", partial(check_operator_permissions, client, install))
        attempt("accounts", partial(_jobs_needs, client, install, objects_in))
        if HISTORY in install.kinds:
            attempt("history", partial(_history, client, install, objects_in))
    if sees_all or any(map(allows_yunikorn, chosen)):
        attempt("yunikorn", partial(check_yunikorn, client, chosen))
    if sees_all:
        attempt("overlap", lambda: rivals.check_rivals(reaches(ours=True), reaches(ours=False)))
        attempt("webhooks", lambda: _webhooks(client, reaches(ours=True), reaches(ours=False)))
        attempt("moving-in", lambda: check_moving_in(reaches(ours=False), all_objects()))
        attempt("unwatched", lambda: _unwatched(reaches(ours=True) + reaches(ours=False), all_objects()))
        attempt("openshift", lambda: check_openshift(client, all_objects()))
    else:
        message = "you may not list Deployments in all namespaces, so other operators were not looked for"
        checks.append(Check(Level.UNKNOWN, "overlap", message))
    return checks


def _installs(client: Client, namespace: str | None) -> tuple[list[Install], bool]:
    try:
        return find_installs(client), True
    except ApiError as error:
        if error.status != 403 or namespace is None:
            raise
        return find_installs(client, namespace), False


def _version(client: Client) -> Check:
    version = client.request("GET", "/version").get("gitVersion", "")
    message, oldest = f"Kubernetes {version} at {client.server}", "{}.{}".format(*_OLDEST_KUBERNETES)
    if tuple(map(int, re.findall(r"\d+", version)[:2])) >= _OLDEST_KUBERNETES:
        return Check(Level.OK, "cluster", message)
    advice = f"upgrade to {oldest} or later: without scheduling gates a job could run twice."
    return Check(Level.ERROR, "cluster", f"{message} is too old", advice)


def _crds(client: Client, installs: Sequence[Install]) -> Iterator[Check]:
    for kind in KINDS:
        if any(kind in install.kinds for install in installs):
            yield check_crd(kind, client.find("CustomResourceDefinition", f"{kind.plural}.{GROUP}"))


def _leader(client: Client, install: Install) -> Iterator[Check]:
    ready, wanted = install.replicas
    replicas = f"{ready} of {counted(wanted, 'replica')} ready"
    look = f"kubectl -n {install.namespace} describe deployment {name_of(install.deployment)}, and read its pods' logs."
    leader = leader_of(client, *install.lease) if install.lease else None
    if not (leader if install.lease else ready):
        what = "has no leader" if install.lease else "is not running"
        yield Check(Level.ERROR, "leader", f"{install.title} {what}, so nothing is reconciled; {replicas}", look)
        return
    message = f"{install.title} {f'is led by {leader}' if leader else 'runs without a Lease'}; {replicas}"
    yield Check(Level.OK, "leader", message) if ready >= wanted else Check(Level.WARNING, "leader", message, look)


def _listed_namespaces(client: Client, install: Install) -> Iterator[Check]:
    if absent := [name for name in install.listed if not client.find("Namespace", name)]:
        advice = "create each and upgrade the release, or take it out of sparkJobNamespaces."
        yield Check(Level.ERROR, "namespaces", f"{install.title} watches what does not exist: {some(absent)}", advice)
    elif reach_of(client, install).namespaces == frozenset():
        yield Check(Level.WARNING, "namespaces", f"no namespace matches {install.title}'s selector, {install.selector}")
    else:
        yield Check(Level.OK, "namespaces", f"{install.title} watches {install.scope}")


def _namespace_settings(client: Client, install: Install) -> Iterator[Check]:
    """Only a cluster can tell whether a selector matches a namespace, or whether it exists."""
    if not (named := install.options and install.options.settings.namespace_settings.keys()):
        return
    served = reach_of(client, install).namespaces
    if unused := sorted(named - (set(map(name_of, client.list("Namespace"))) if served is None else served)):
        message = f"{install.title} has settings for {some(unused)}, where it runs nothing"
        advice = "create or label each namespace, or correct its name in namespaceSettings."
        yield Check(Level.WARNING, "settings", message, advice)
    else:
        yield Check(Level.OK, "settings", f"{install.title} has settings for {counted(len(named), 'namespace')}")


def _objects(client: Client, namespace: str | None) -> list[AnyView]:
    return views_in(list_kinds(client, KINDS, namespace)[0])


def _jobs(watched: Iterable[str] | None, objects_in: ObjectsIn) -> list[AnyView]:
    return objects_in(None) if watched is None else [obj for name in watched for obj in objects_in(name)]


def _history(client: Client, install: Install, objects_in: ObjectsIn) -> Iterator[Check]:
    watched = reach_of(client, install).namespaces
    return check_history_servers(client, install, watched, _jobs(watched, objects_in))


def _jobs_needs(client: Client, install: Install, objects_in: ObjectsIn) -> Iterator[Check]:
    """What its jobs need. Where it watches all namespaces, those that hold jobs are the job namespaces."""
    watched = reach_of(client, install).namespaces
    jobs = _jobs(watched, objects_in)
    yield from check_job_accounts(client, install, watched or {job.namespace for job in jobs}, jobs)
    yield from check_queues(install, jobs, may_requeue=values_of(install).kueue.enabled)


def _webhooks(client: Client, ours: Sequence[Reach], theirs: Sequence[Reach]) -> Iterator[Check]:
    neighbours = {
        rival.install.namespace
        for rival in theirs
        if rival.install.replicas[1] and not any(rivals.shared(rival, each) for each in ours)
    }
    kinds = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
    found = [each for kind in kinds for each in client.list(kind) if rivals.kubeflow_webhooks(each)]
    for configuration in found:
        service = rivals.service_of(configuration)
        has_service = not service or bool(client.find("Service", service["name"], service["namespace"]))
        yield rivals.check_webhook(
            configuration, has_service=has_service, has_controller=service.get("namespace") in neighbours
        )
    if not found:
        yield Check(Level.OK, "webhooks", "no webhook of Kubeflow's is left")


def _unwatched(reaches: Sequence[Reach], objects: Sequence[AnyView]) -> Iterator[Check]:
    counts = Counter(
        obj.namespace
        for obj in objects
        if not any(obj.kind in each.install.kinds and each.covers(obj.namespace) for each in reaches)
    )
    if counts:
        places = some(f"{count} in {namespace}" for namespace, count in sorted(counts.items()))
        advice = "add the namespace to sparkJobNamespaces, or the kind to `controllers`."
        yield Check(Level.WARNING, "unwatched", f"some Spark objects are run by no operator: {places}", advice)
    else:
        yield Check(Level.OK, "unwatched", "every Spark object has an operator")
