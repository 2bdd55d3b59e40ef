"""Carries out an action, and gives the observer each reply. An Event follows each write to a child."""

import re
from dataclasses import replace
from typing import assert_never

from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.conditions import INVALID_SPEC, WaitReason
from sparkwright_sidecar.api.problems import format_path
from sparkwright_sidecar.controllers.children.actions import (
    Action,
    Annotate,
    ConfirmParent,
    Delete,
    ReadChild,
    ReadPod,
    Rehearse,
    Write,
)
from sparkwright_sidecar.controllers.children.observed import TrackedChild
from sparkwright_sidecar.controllers.children.observer import Observer
from sparkwright_sidecar.kube.client import Api
from sparkwright_sidecar.kube.errors import AlreadyExists, Conflict, Forbidden, Invalid
from sparkwright_sidecar.kube.resources import key_of, resource_of
from sparkwright_sidecar.spark.longrunning import children
from sparkwright_sidecar.spark.longrunning.children import Step
from sparkwright_sidecar.spark.longrunning.health import Obstacle

_IMMUTABLE = re.compile("immutable|may not change once set")
# Deleting any other kind would stop pods or lose data.
_REPLACEABLE = frozenset({"ConfigMap", "Service"})
# The server prints Go pointers in some refusals. They differ every time, and so would the status.
_POINTER = re.compile(r"0x[0-9a-f]{6,}")


async def execute(observer: Observer, action: Action) -> None:
    api, seen, parent = observer.context.api, observer.seen, observer.view.obj
    match action:
        case ReadChild(child):
            live = await api.get(resource_of(child.declared.obj), key_of(child.declared.obj))
            observer.take_child(replace(child, live=live, is_read=True))
        case Rehearse(child) | Write(child):
            try:
                observer.take_child(await (_write if isinstance(action, Write) else _rehearse)(observer, child))
            except (Invalid, Forbidden) as error:
                observer.take_child(replace(child, refusal=_refusal(child, error)))
        case ConfirmParent():
            metadata = (await api.get(resource_of(parent), key_of(parent)) or {}).get("metadata", {})
            if metadata.get("uid") != seen.view.uid or "deletionTimestamp" in metadata:
                raise Conflict(f"{key_of(parent)} has been deleted")
            observer.seen = replace(seen, is_parent_confirmed=True)
        case Delete(obj):
            await api.delete(resource_of(obj), key_of(obj), obj["metadata"]["uid"])
            observer.seen = replace(seen, deleted=seen.deleted | {obj["metadata"]["uid"]})
            message = f"Deleted {children.kind_and_name(obj)}, which is no longer declared"
            observer.context.events.normal(parent, "Deleted", message)
        case Annotate(obj, annotations):
            uid = obj["metadata"]["uid"]
            patch = {"metadata": {"uid": uid, "annotations": annotations}}
            observer.watches[obj["kind"]].cache.remember(await api.patch(resource_of(obj), key_of(obj), patch))
            observer.seen = replace(seen, annotated=seen.annotated | {uid})
        case ReadPod(poll):
            observer.poller.start(key_of(parent), poll)
            observer.seen = replace(seen, due_polls=[each for each in seen.due_polls if each is not poll])
        case _:
            assert_never(action)


async def _rehearse(observer: Observer, child: TrackedChild) -> TrackedChild:
    api, declared = observer.context.api, child.declared.obj
    if await _send(api, child, dry_run=True) is None:
        await _rehearse_successor(api, children.for_creation(declared))
    elif pod := children.next_pod(declared, child.live or {}):
        # Admission judges pods, not workloads: a master would be stopped for a pod that cannot be made.
        await _rehearse_successor(api, pod)
    return replace(child, is_rehearsed=True)


async def _write(observer: Observer, child: TrackedChild) -> TrackedChild:
    api, events, parent, live = observer.context.api, observer.context.events, observer.view.obj, child.live or {}
    stored = await _send(api, child, dry_run=False)
    if stored is None:
        # The deletion's event brings the reconcile that creates the successor.
        await api.delete(resource_of(live), key_of(live), live["metadata"]["uid"])
        events.normal(parent, "Replacing", f"Replacing {child.key}")
        return replace(child, live=None, is_replaced=True)
    if not live:
        events.normal(parent, "Created", f"Created {child.key}")
    elif child.is_repair:
        events.normal(parent, "Restored", f"{child.key} had been edited, and is restored")
    elif not child.is_scaling and stored["metadata"]["resourceVersion"] != live["metadata"]["resourceVersion"]:
        events.normal(parent, "Updated", f"Updated {child.key}")
    if live and not children.has_count(stored, live):
        counts = live["spec"]["replicas"], stored["spec"]["replicas"]
        events.normal(parent, "Updated", "Scaled {} from {} to {}".format(child.key, *counts), every_time=True)
    if notice := observer.seen.declaration.notices.get(child.key):
        events.warning(parent, "ScaleOverruled", notice, every_time=True)
    observer.watches[stored["kind"]].cache.remember(stored)
    return replace(child, live=stored, hashes=children.hashes_of(child.declared.obj, stored), is_written=True)


async def _send(api: Api, child: TrackedChild, *, dry_run: bool) -> Json | None:
    """What the server makes of it. None if it can only be replaced."""
    declared = child.declared.obj
    if child.live is None:
        return await api.create(children.for_creation(declared), dry_run=dry_run)
    if child.step is Step.REPLACE:
        return None
    try:
        return await api.replace(children.for_update(declared, child.live), dry_run=dry_run)
    except Invalid as error:
        if declared["kind"] in _REPLACEABLE and _IMMUTABLE.search(str(error)):
            return None
        raise


async def _rehearse_successor(api: Api, successor: Json) -> None:
    """Neither the name nor the quota is an obstacle, since the one that is replaced frees both."""
    try:
        await api.create(successor, dry_run=True)
    except AlreadyExists:
        pass
    except Forbidden as error:
        if "exceeded quota" not in str(error):
            raise


def _refusal(child: TrackedChild, error: Invalid | Forbidden) -> Obstacle:
    message = f"{format_path(child.declared.source)}: {child.key} is refused: {_POINTER.sub('...', str(error))}"
    if isinstance(error, Invalid):
        return Obstacle(INVALID_SPEC, message, needs_a_person=True)
    return Obstacle(WaitReason.CHILD_FORBIDDEN, message)
