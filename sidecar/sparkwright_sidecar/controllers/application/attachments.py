"""Objects that a driver pod owns. Garbage collection takes them with it, so a dead attempt leaves nothing.

The ways into a live driver (Services, Ingresses) and its disruption budget are among them, but never block a job.
"""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from sparkwright_sidecar.api.application_status import Attachment, DriverInfo
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.conditions import WaitReason
from sparkwright_sidecar.api.kinds import APPLICATION, owner_reference
from sparkwright_sidecar.controllers.application.driver import Driver
from sparkwright_sidecar.controllers.application.observer import Observer
from sparkwright_sidecar.controllers.application.tracked import TrackedApplication
from sparkwright_sidecar.controllers.setbacks import HeldUp, wait_reason
from sparkwright_sidecar.kube.client import FIELD_MANAGER, Api
from sparkwright_sidecar.kube.errors import AlreadyExists, ApiError, Conflict, Forbidden, Invalid, NotFound
from sparkwright_sidecar.kube.resources import PODS, Key, Resource, key_of, resource_of
from sparkwright_sidecar.spark.application.exposure import build_exposure
from sparkwright_sidecar.spark.application.submission import disruption_budgets

_TRIES = 3
_BUDGET = "PodDisruptionBudget"
_FOLLOW_THE_SPEC = ("Service", "Ingress", _BUDGET)
# A policy that refuses one job's would refuse those of thousands, and nothing waits for them.
_REFUSED_DELETION_RETRY = timedelta(hours=1)


async def ensure(api: Api, app: TrackedApplication, driver: Driver, obj: Json) -> Json:
    """Create it for `driver`, or find it there. One that an earlier pod owns is replaced, or it would be collected."""
    owner = {"apiVersion": "v1", "kind": "Pod", "name": driver.key.name, "uid": driver.uid, "controller": True}
    obj = {**obj, "metadata": {**obj["metadata"], "namespace": app.namespace, "ownerReferences": [owner]}}
    resource, key = resource_of(obj), key_of(obj)
    for _ in range(_TRIES):
        try:
            return await _create(api, obj)
        except (AlreadyExists, Forbidden) as error:
            # A full quota answers before the name is looked at.
            found = await api.get(resource, key)
            if found is None:
                if isinstance(error, Forbidden):
                    raise
                continue
        owners = found["metadata"].get("ownerReferences") or []
        # Kubeflow's operator has the application own a driver's Service. A new one would get another address.
        holders = (driver.uid,) if driver.spec_hash else (driver.uid, app.uid)
        if any(each["uid"] in holders for each in owners):
            return found
        controller = next((each for each in owners if each.get("controller")), None)
        if controller is None or not await _is_former_owner(api, app, controller):
            message = f"{resource.kind} {key.name} exists and is not this driver's; delete or rename it"
            raise HeldUp(WaitReason.NAME_TAKEN, message)
        await api.delete(resource, key, found["metadata"]["uid"])
    raise Conflict(f"{resource.kind} {key.name} of an earlier driver is still there")


async def create_ahead(api: Api, app: TrackedApplication, obj: Json) -> Json | None:
    """Create it for the application, before there is a driver to own it. None if one of that name is there."""
    owners = [owner_reference(app.obj)]
    obj = {**obj, "metadata": {**obj["metadata"], "namespace": app.namespace, "ownerReferences": owners}}
    try:
        return await _create(api, obj)
    except AlreadyExists:
        return None


async def _create(api: Api, obj: Json) -> Json:
    try:
        return await api.create(obj)
    except NotFound as error:
        raise NotFound(f"{obj['kind']} of {obj['apiVersion']}: {error}; is its CRD installed?") from error


async def _is_former_owner(api: Api, app: TrackedApplication, owner: Json) -> bool:
    if owner["kind"] == APPLICATION.name:
        return bool(owner["name"] == app.name)  # It was created ahead, or Kubeflow's operator left it.
    if owner["kind"] != PODS.kind:
        return False
    # If that pod lives, it is we who are behind.
    pod = await api.get(PODS, Key(app.namespace, owner["name"]))
    return pod is None or pod["metadata"]["uid"] != owner["uid"]


def attachment(obj: Json) -> Attachment:
    metadata = obj["metadata"]
    return Attachment(api_version=obj["apiVersion"], kind=obj["kind"], name=metadata["name"], uid=metadata["uid"])


async def delete_attached(api: Api, app: TrackedApplication, listed: Attachment) -> None:
    resource, key = Resource(listed.api_version, listed.kind), Key(app.namespace, listed.name)
    if not listed.uid:
        # Kubeflow's status has the name only.
        metadata = (await api.get(resource, key) or {}).get("metadata", {})
        if any(owner["uid"] == app.uid for owner in metadata.get("ownerReferences", ())):
            await api.delete(resource, key, metadata["uid"])
        return
    try:
        await api.delete(resource, key, listed.uid)
    except Conflict:
        # It is another object of that name, unless something else was meant by the conflict.
        found = await api.get(resource, key)
        if found is not None and found["metadata"]["uid"] == listed.uid:
            raise


class Exposed(NamedTuple):
    info: DriverInfo
    failures: list[ApiError | HeldUp]


async def expose(observer: Observer, driver: Driver, more: list[Json], *, update: bool = False) -> Exposed:
    """Make the Services and Ingresses, and `more`. One that fails does not stop the others."""
    app, context = observer.view, observer.context
    exposure = build_exposure(
        app.run_plan, submission_id=driver.submission_id, spark_application_id=driver.spark_application_id
    )
    info = exposure.driver_info
    failures: list[ApiError | HeldUp] = []
    for wanted in (*exposure.objects, *more):
        kind, name = wanted["kind"], wanted["metadata"]["name"]
        try:
            made = await ensure(context.api, app, driver, wanted)
            if update and (patch := _patch_to(wanted, made)):
                made = await context.api.patch(resource_of(made), key_of(made), patch)
        except (ApiError, HeldUp) as error:
            context.events.warning(app.obj, "SparkApplicationExposureFailed", f"cannot make {kind} {name}: {error}")
            info.attachments += [each for each in app.driver_info.attachments if (each.kind, each.name) == (kind, name)]
            failures.append(error)
            continue
        info.attachments.append(attachment(made))
        if kind == "Service" and name == info.web_ui_service_name:
            address = made["spec"].get("clusterIP", "")
            info.web_ui_address = f"{f'[{address}]' if ':' in address else address}:{info.web_ui_port}"
    info.attached_generation = 0 if failures else app.generation
    return Exposed(info, failures)


async def attach(observer: Observer, driver: Driver) -> None:
    stored = observer.view.driver_info
    info, failures = await expose(observer, driver, disruption_budgets(observer.view.run_plan), update=True)
    info.attachments[:0] = [each for each in stored.attachments if each.kind not in _FOLLOW_THE_SPEC]
    info.pod_resource_version = stored.pod_resource_version
    observer.brought.attached = info
    if failures:
        raise failures[0]


async def detach(observer: Observer, attachments: Sequence[Attachment]) -> None:
    """One that is refused does not stop the others."""
    app, caches, failures = observer.view, observer.caches, []
    for listed in attachments:
        try:
            await delete_attached(observer.context.api, app, listed)
        except (Forbidden, Invalid) as error:
            message = f"{listed.kind} {listed.name} stays until its driver pod is deleted: {error}"
            failures.append(HeldUp(wait_reason(error), message, _REFUSED_DELETION_RETRY))
            continue
        observer.brought.detached.add((listed.kind, listed.name))
        # Or it would be deleted once more before the watch tells of it.
        caches.services.forget([each for each in caches.services_by_app.of(app.key) if each.uid == listed.uid])
    if failures:
        raise failures[0]


def _patch_to(wanted: Json, found: Json) -> Json | None:
    """A merge patch that also removes what we set before and no longer want, and leaves others' labels alone."""
    ours: Json = {}
    for entry in found["metadata"].get("managedFields", ()):
        if entry["manager"] == FIELD_MANAGER:
            ours = entry["fieldsV1"]

    def changes(want: Json, have: Json, owned: Json, defaulted: tuple[str, ...] = ()) -> Json:
        dropped = [field[2:] for field in owned if field.startswith("f:") and field[2:] not in (*want, *defaulted)]
        return {
            **dict.fromkeys(dropped),
            **{key: value for key, value in want.items() if not _has(have.get(key), value)},
        }

    metadata = {
        part: changes(
            wanted["metadata"].get(part) or {},
            found["metadata"].get(part) or {},
            ours.get("f:metadata", {}).get(f"f:{part}", {}),
        )
        for part in ("labels", "annotations")
    }
    # The server fills these into a Service, in our name.
    defaulted = (
        "type",
        "sessionAffinity",
        "internalTrafficPolicy",
        "externalTrafficPolicy",
        "allocateLoadBalancerNodePorts",
    )
    spec = changes(wanted["spec"], found["spec"], ours.get("f:spec", {}), defaulted)
    if wanted["kind"] == _BUDGET or not (spec or any(metadata.values())):
        return None
    return {"metadata": {"uid": found["metadata"]["uid"], **metadata}, "spec": spec}


def _has(found: object, wanted: object) -> bool:
    """Whether `found` is `wanted`, but for the defaults that the server adds."""
    if isinstance(found, dict) and isinstance(wanted, dict):
        return all(_has(found.get(key), value) for key, value in wanted.items())
    if isinstance(found, list) and isinstance(wanted, list):
        return len(found) == len(wanted) and all(map(_has, found, wanted))
    return found == wanted
