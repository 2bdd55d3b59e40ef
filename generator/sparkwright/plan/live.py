"""The two sides of `--live`: a cluster as it is, and as it will be once files are synced to it. It only reads."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from sparkwright.errors import InputError
from sparkwright.live.client import Client
from sparkwright.live.failures import if_possible
from sparkwright.live.installs import Install, find_installs
from sparkwright.live.lookup import list_kinds
from sparkwright.live.objects import name_of, part
from sparkwright.plan.application import watched_config
from sparkwright.plan.environments import RELEASE_LABEL, consoles_beside, environment_of
from sparkwright.plan.last_applied import History
from sparkwright.plan.pruning import pruned
from sparkwright.plan.rights import RBAC_KINDS
from sparkwright.plan.side import Entry, Environment, Key, Side
from sparkwright.plan.syncing import applied
from sparkwright.text import some
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import KINDS, Kind


def read_cluster(client: Client, files: Side, namespace: str, sync: str | None, *, is_whole: bool) -> tuple[Side, Side]:
    """`is_whole` says that the files are all that their sync holds, so that it deletes what they lack."""
    _require_one_environment(files)
    old, new = Side(is_live=True), Side(notes=files.notes, errors=files.errors, config=files.config)
    old.environments, new.environments = _environments(client, files, new.notes)
    namespaces = {entry.key.namespace for entry in files.entries} or {namespace}
    for kind, obj in _spark_objects(client, namespaces, {entry.kind for entry in files.entries}, new.notes):
        key = Key.of(obj, namespace)
        old.entries.append(Entry(kind, key, obj, old.environment_for(kind, key.namespace)))

    live = {entry.key: entry for entry in old.entries}
    declared = {entry.key: entry for entry in files.entries}
    history, gone = History(client, new.notes), set()
    if not (is_whole or sync):
        new.notes.append("One file need not be all that is synced, so no deletion is planned; name a folder, or --sync")
    elif declared or sync or not files.environments:
        gone = pruned(live, declared, namespaces, sync, new.notes)
    for key, entry in (live | declared).items():
        if key not in gone:
            obj = entry.obj
            if key in live and key in declared:
                obj = applied(live[key].obj, obj, history.of(key, live[key].obj))
            environment = new.environment_for(entry.kind, key.namespace)
            new.entries.append(replace(entry, obj=obj, environment=environment, folder=()))
    old.config = _watched_config(client, old, files, new.notes)
    return old, new


def _require_one_environment(files: Side) -> None:
    folders: dict[Key, Entry] = {}
    for entry in files.entries:
        if (first := folders.setdefault(entry.key, entry)).folder != entry.folder:
            raise InputError(
                f"{entry.source}: {entry.key} is also in {'/'.join(first.folder) or '.'}; "
                "--live compares one cluster, so name the folder of one environment"
            )
    if len(files.environments) > 1:
        sources = some(each.source for each in files.environments)
        raise InputError(f"--live compares one cluster, and these are several operators: {sources}; choose with -f")


def _environments(client: Client, files: Side, notes: list[str]) -> tuple[list[Environment], list[Environment]]:
    """The cluster's operators; and the same, with the files' in place of the one that it will replace."""
    installs = [install for install in if_possible(lambda: find_installs(client)) or () if install.is_ours]
    if not installs:
        taken = "the values are taken to be in force already" if files.environments else "its defaults are assumed"
        notes.append(f"No operator's Deployment was found, or you may not list Deployments; {taken}")
        return files.environments, files.environments
    old = [_selected(client, environment_of(each, [], each.title), each.listed, each.selector) for each in installs]
    if not files.environments:
        return old, old
    wanted = files.environments[0]
    if (index := _replaced(old, wanted)) is None:
        return old, [*old, wanted]
    install = installs[index]
    release = part(install.deployment, "metadata", "labels").get(RELEASE_LABEL, name_of(install.deployment))
    wanted = replace(wanted, source=install.title, release=(release, install.namespace))
    if values := wanted.values:
        wanted = _selected(client, wanted, values.job_namespaces(), values.spark_job_namespace_selector)
    rbac = _rbac(client, install, release)
    if rbac is None:
        notes.append("You may not list the cluster's roles and bindings, so the operator's rights are not compared")
        rbac = [obj for obj in wanted.objects if obj["kind"] in RBAC_KINDS]
    deployments = client.list("Deployment", install.namespace, labels=f"{RELEASE_LABEL}={release}")
    consoles = consoles_beside(install.deployment, deployments)
    old[index] = replace(old[index], found=[install.deployment, *rbac, *consoles])
    return old, [*old[:index], wanted, *old[index + 1 :]]


def _replaced(installed: Sequence[Environment], wanted: Environment) -> int | None:
    """A rendered one says which it is. Values tell by their namespaces, which two operators never share."""
    if wanted.found:
        title = "{namespace}/{name}".format_map({"namespace": ""} | wanted.found[0]["metadata"])
        return next((index for index, each in enumerate(installed) if each.source.endswith(title)), None)
    theirs = wanted.operator.namespaces or frozenset()
    sharing = [index for index, each in enumerate(installed) if theirs & (each.operator.namespaces or theirs)]
    if len(installed) > 1 and len(sharing) != 1:
        names = some(each.source for each in installed)
        raise InputError(f"the values' namespaces do not tell which operator they are for ({names}); leave them out")
    return sharing[0] if sharing else 0


def _selected(client: Client, environment: Environment, listed: Sequence[str], selector: str) -> Environment:
    selected = if_possible(lambda: client.list("Namespace", labels=selector)) if selector else None
    if selected is None:
        return environment
    namespaces = frozenset([*listed, *map(name_of, selected)])
    return replace(environment, operator=replace(environment.operator, namespaces=namespaces))


def _rbac(client: Client, install: Install, release: str) -> list[Json] | None:
    return if_possible(
        lambda: [obj for kind in RBAC_KINDS for obj in client.list(kind, labels=f"{RELEASE_LABEL}={release}")]
    )


def _spark_objects(
    client: Client, namespaces: set[str], declared: set[Kind], notes: list[str]
) -> list[tuple[Kind, Json]]:
    """In all namespaces, if that is allowed: a job may be moving out of one that the files no longer name."""
    if everywhere := if_possible(lambda: list_kinds(client, KINDS, None)):
        answers = [everywhere]
    else:
        answers = [list_kinds(client, KINDS, namespace) for namespace in sorted(namespaces)]
        notes.append(f"You may not list all namespaces, so only these were read: {some(sorted(namespaces))}")
    # `list_kinds` keeps quiet about a kind that is off by default.
    unlisted = {kind for listings, _ in answers for kind in declared - {each.kind for each in listings}}
    forbidden = {kind.plural for _, kinds in answers for kind in kinds}
    forbidden |= {kind.plural for kind in unlisted if client.serves(kind.name)}
    if forbidden:
        notes.append(f"You may not list {some(sorted(forbidden))}, so those in the files count as new")
    return [(each.kind, obj) for listings, _ in answers for each in listings for obj in each.objects]


def _watched_config(client: Client, old: Side, files: Side, notes: list[str]) -> dict[Key, dict[tuple[str, ...], Json]]:
    """Only those that the files hold and that restart a job."""
    config: dict[Key, dict[tuple[str, ...], Json]] = {}
    for key in sorted({key for entry in old.entries for key in watched_config(entry)} & files.config.keys()):
        is_encrypted = any("sops" in obj for obj in files.config[key].values())
        if not is_encrypted and (obj := if_possible(partial(client.find, key.kind, key.name, key.namespace))):
            config[key] = {(): obj}
        else:
            notes.append(f"{key} cannot be compared; if its data changes, the jobs that watch it restart")
    return config
