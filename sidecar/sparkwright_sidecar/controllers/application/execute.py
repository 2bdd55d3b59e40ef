"""Carries out an action, and gives the observer each reply."""

import logging
from typing import assert_never

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.conditions import WaitReason, true_condition
from sparkwright_sidecar.api.kinds import owner_reference
from sparkwright_sidecar.controllers.application import actions
from sparkwright_sidecar.controllers.application.attachments import attach, detach
from sparkwright_sidecar.controllers.application.observer import Observer
from sparkwright_sidecar.controllers.application.record import APPLICATIONS
from sparkwright_sidecar.controllers.application.submit import release, submit
from sparkwright_sidecar.controllers.application.trial import start_trial
from sparkwright_sidecar.controllers.loop import Gone
from sparkwright_sidecar.controllers.setbacks import HeldUp
from sparkwright_sidecar.kube.client import STRATEGIC_PATCH
from sparkwright_sidecar.kube.errors import Forbidden, NotFound
from sparkwright_sidecar.kube.resources import PODS, Resource, key_of

log = logging.getLogger(__name__)

_WORKLOADS = Resource("kueue.x-k8s.io/v1beta2", "Workload")
_SPENT = "Kueue freed its quota when it last ended, and must admit it again"


async def execute(observer: Observer, action: actions.Action) -> None:
    api, app = observer.context.api, observer.view
    match action:
        case actions.Submit(driver, event_log):
            await submit(observer, driver, event_log)
        case actions.StartTrial(event_log):
            observer.brought.trial_fault = await start_trial(observer, event_log)
        case actions.Requeue():
            # No event says whether it has worked, so the job waits either way, and the setback brings the next try.
            raise HeldUp(WaitReason.READMISSION, await _requeue(observer))
        case actions.Release(driver):
            await release(observer, driver)
        case actions.Attach(driver):
            await attach(observer, driver)
        case actions.Detach(attachments):
            await detach(observer, attachments)
        case actions.Own(driver):
            metadata = {"uid": driver.uid, "ownerReferences": [owner_reference(app.obj, controller=False)]}
            observer.take_pod(await api.patch(PODS, driver.key, {"metadata": metadata}, STRATEGIC_PATCH))
        case actions.DeleteDriver(driver) | actions.DeleteStray(driver):
            version = str(driver.version) if isinstance(action, actions.DeleteStray) else None
            await api.delete(PODS, driver.key, driver.uid, version=version)
            await observer.read_pod(driver.key.name)
        case actions.StopSidecars(driver):
            # Unlike a deletion, this keeps the pod and its logs.
            patch = {"metadata": {"uid": driver.uid}, "spec": {"activeDeadlineSeconds": 1}}
            observer.take_pod(await api.patch(PODS, driver.key, patch))
        case actions.DeleteExecutors(pods) | actions.EndTrial(pods):
            for pod in pods:
                await api.delete(PODS, pod.key, pod.uid)
                observer.deleted_pods.add(pod.uid)
        case actions.DeleteApplication():
            await api.delete(APPLICATIONS.resource, app.key, app.uid, version=str(app.record.version))
            log.info("deleted, since its TTL has passed")
            raise Gone
        case _ if isinstance(action, actions.Read):
            await observer.read(action)
        case _:
            assert_never(action)


async def _requeue(observer: Observer) -> str:
    """Returns what the job waits for."""
    app = observer.view
    by_hand = f"`kubectl delete workload -n {app.namespace} -l {labels.KUEUE_JOB_UID}={app.uid}`"
    if not app.settings.kueue.enabled:
        return f"{_SPENT}; if its Workload has finished, run {by_hand}, or set the operator's value kueue.enabled"
    try:
        await _delete_spent_workloads(observer)
    except (Forbidden, NotFound) as error:
        return f"{_SPENT}, but its Workload cannot be deleted: {error}; run {by_hand}"
    return _SPENT


async def _delete_spent_workloads(observer: Observer) -> None:
    api, app = observer.context.api, observer.view
    selectors = {"labelSelector": f"{labels.KUEUE_JOB_UID}={app.uid}"}
    workloads = [each async for page in api.pages(_WORKLOADS, app.namespace, selectors) for each in page["items"]]
    # Kueue suspends a job before it makes a new Workload. So if the job is not suspended after the list, and Kueue has
    # not written to it, an unfinished Workload is the old one too: Kueue has yet to notice the end, or has missed it.
    await observer.read_application()
    all_are_old = observer.view.needs_readmission and not observer.view.is_suspended
    for workload in workloads:
        if all_are_old or true_condition(workload.get("status"), "Finished"):
            await api.delete(_WORKLOADS, key_of(workload), workload["metadata"]["uid"])
