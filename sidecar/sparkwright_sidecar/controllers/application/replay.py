"""The end of a driver that was deleted while no replica was watching."""

import logging
from contextlib import aclosing

from sparkwright_sidecar.controllers.application.driver import Driver, read_driver
from sparkwright_sidecar.controllers.application.tracked import TrackedApplication
from sparkwright_sidecar.kube.client import Api
from sparkwright_sidecar.kube.errors import Expired, Invalid
from sparkwright_sidecar.kube.resources import PODS

log = logging.getLogger(__name__)

_REPLAY_SECONDS = 2


async def find_deleted_driver(api: Api, app: TrackedApplication) -> Driver | None:
    """The server keeps a few minutes of events, so a driver deleted during a restart still yields its result."""
    selectors = {"fieldSelector": f"metadata.name={app.driver_info.pod_name}"}
    events = api.watch(
        PODS, app.namespace, selectors, after=app.driver_info.pod_resource_version, seconds=_REPLAY_SECONDS
    )
    try:
        async with aclosing(events):
            async for event in events:
                if event["type"] == "DELETED" and app.has_recorded(driver := read_driver(event["object"])):
                    return driver
    except (Expired, Invalid) as error:
        log.debug("the deletion of the driver is no longer on record: %s", error)
    return None
