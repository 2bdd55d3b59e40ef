"""The requests that start a preflight's trial."""

import hashlib
from contextlib import suppress

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.conditions import WaitReason
from sparkwright_sidecar.api.problems import InvalidSpec
from sparkwright_sidecar.controllers.application.observer import Observer
from sparkwright_sidecar.controllers.application.quota import exceeds_whole_quota
from sparkwright_sidecar.controllers.application.submit import NO_POD_GROUP, build
from sparkwright_sidecar.controllers.setbacks import HeldUp, wait_reason
from sparkwright_sidecar.kube.client import Api
from sparkwright_sidecar.kube.errors import AlreadyExists, ApiError
from sparkwright_sidecar.kube.resources import CLAIMS, CONFIG_MAPS, PODS, Key, key_of
from sparkwright_sidecar.spark.application.memory_growth import with_raises
from sparkwright_sidecar.spark.application.trial import Trial, build_trial, without_resources
from sparkwright_sidecar.spark.history.event_log import EventLog

_REFUSALS = (WaitReason.REQUEST_REFUSED, WaitReason.QUOTA)


async def start_trial(observer: Observer, event_log: EventLog | None) -> str | None:
    """Returns why the edit cannot start, if that shows at once. The pods come last, so they stand for all the rest."""
    app, api = observer.view, observer.context.api
    plan = with_raises(app.plan, app.raised_memory)
    try:
        trial = build_trial(plan, await build(observer, plan, event_log))
    except (InvalidSpec, HeldUp) as error:
        return str(error)
    if fault := await _find_missing(api, app.namespace, trial) or await _find_refusal(api, trial):
        return fault
    digest = hashlib.sha256(f"{app.uid}/{app.spec_hash}".encode()).hexdigest()[:8]
    for role, pod in trial.stand_ins.items():
        pod["metadata"]["name"] = f"{app.name}-trial-{role}-{digest}"
        pod["metadata"]["annotations"] |= {labels.SPEC_HASH: app.spec_hash, labels.TRIAL_OF: role}
        try:
            observer.take_trial_pod(await _create(api, pod))
        except ApiError as error:
            if wait_reason(error) not in _REFUSALS:
                raise
            return f"the trial pod for the {role} is refused: {error}"
    return None


async def _find_missing(api: Api, namespace: str, trial: Trial) -> str | None:
    for resource, names in ((CONFIG_MAPS, trial.config_maps), (CLAIMS, trial.claims)):
        for name in names:
            found = await api.get(resource, Key(namespace, name))
            if found is None or "deletionTimestamp" in found["metadata"]:
                return f"{resource.kind} {name} {'is being deleted' if found else 'does not exist'}"
    return None


async def _find_refusal(api: Api, trial: Trial) -> str | None:
    for role, pod in trial.real_pods.items():
        try:
            # The old driver has the name, but the API server finds that out only after admission.
            with suppress(AlreadyExists):
                await api.create(pod, dry_run=True)
        except ApiError as error:
            reason, words = wait_reason(error), str(error)
            if reason not in _REFUSALS:
                raise
            # The old pods give their quota back, and a submission makes its PodGroup.
            will_pass = not exceeds_whole_quota(words) if reason == WaitReason.QUOTA else NO_POD_GROUP in words
            if not will_pass:
                return f"the API server would refuse the {role}: {error}"
    return None


async def _create(api: Api, pod: Json) -> Json:
    try:
        return await api.create(pod)
    except AlreadyExists:
        if found := await api.get(PODS, key_of(pod)):
            return found
        raise
    except ApiError as error:
        if wait_reason(error) != WaitReason.REQUEST_REFUSED:
            raise
        return await api.create(without_resources(pod))
