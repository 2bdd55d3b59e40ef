"""Carries out an action, and gives the observer each reply."""

from contextlib import suppress
from typing import assert_never

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.conditions import WaitReason
from sparkwright_sidecar.api.kinds import owner_reference
from sparkwright_sidecar.controllers.application.record import APPLICATIONS
from sparkwright_sidecar.controllers.schedule.actions import (
    Action,
    Adopt,
    Create,
    ReadRun,
    Release,
    ReleaseRerun,
    Remove,
    Replace,
)
from sparkwright_sidecar.controllers.schedule.events import announce_release, announce_rerun
from sparkwright_sidecar.controllers.schedule.observer import Observer
from sparkwright_sidecar.controllers.schedule.record import SCHEDULES
from sparkwright_sidecar.controllers.setbacks import HeldUp
from sparkwright_sidecar.kube.errors import AlreadyExists, ApiError, Conflict, Forbidden, Invalid
from sparkwright_sidecar.kube.resources import Key, key_of

_RUNS = APPLICATIONS.resource


async def execute(observer: Observer, action: Action) -> None:
    api, view = observer.context.api, observer.view
    match action:
        case ReadRun(name):
            try:
                observer.take_run(name, await api.get(_RUNS, Key(view.namespace, name)))
            except Invalid:
                observer.take_run(name, None)  # No run can have that name.
        case Create(app):
            observer.take_run(app["metadata"]["name"], await _create(observer, action))
        case Release(run):
            patch: Json = {"metadata": {"uid": run.uid, "annotations": {labels.HELD: None}}}
            observer.take_run(run.name, await api.patch(_RUNS, Key(view.namespace, run.name), patch))
            announce_release(observer, run)
        case ReleaseRerun(run):
            # A stale view may still name it as active from its last run.
            await _require_current(observer)
            patch = {"metadata": {"uid": run.uid, "annotations": {labels.RELEASED_RUN: str(run.status.run.number)}}}
            released = await api.patch(_RUNS, Key(view.namespace, run.name), patch)
            observer.take_run(run.name, released)
            announce_rerun(observer, run, released)
        case Adopt(run):
            # If the schedule is gone, the garbage collector would delete the run at once.
            await _require_current(observer)
            owners = [owner_reference(view.obj, controller=False)]
            patch = {"metadata": {"resourceVersion": run.resource_version, "ownerReferences": owners}}
            observer.take_run(run.name, await api.patch(_RUNS, Key(view.namespace, run.name), patch))
        case Remove(run):
            if run.held_for is not None:
                # If a person has set the status back, a stale view would take a run about to start for a stray.
                await _require_current(observer)
            await api.delete(_RUNS, Key(view.namespace, run.name), run.uid, version=run.resource_version)
            observer.take_run(run.name, None)
        case Replace(run):
            # To a stale view, the run that another replica made for this very tick is one more to replace.
            await _require_current(observer)
            reply = await api.delete(_RUNS, Key(view.namespace, run.name), run.uid, propagation="Foreground")
            observer.take_run(run.name, reply if reply and reply["kind"] == _RUNS.kind else None)
            message = f"Deleting {run.name}, which had not finished, for the next run"
            observer.context.events.normal(view.obj, "RunReplaced", message)
        case _:
            assert_never(action)


async def _create(observer: Observer, action: Create) -> Json:
    """Or find whatever has its name."""
    try:
        return await observer.context.api.create(action.app)
    except AlreadyExists:
        if found := await observer.context.api.get(_RUNS, key_of(action.app)):
            return found
        raise
    except (Forbidden, Invalid) as refusal:
        with suppress(ApiError):  # The refusal is the one to report.
            for run in action.surplus:
                await execute(observer, Remove(run))
        raise HeldUp(WaitReason.RUN_REFUSED, f"{action.title} was refused: {refusal}") from refusal


async def _require_current(observer: Observer) -> None:
    live = await observer.context.api.get(SCHEDULES.resource, key_of(observer.view.obj))
    if live is not None:
        observer.schedules.remember(live)
    if live is None or live["metadata"]["resourceVersion"] != observer.view.metadata["resourceVersion"]:
        raise Conflict("the schedule has changed")
