"""Work around the driver that no phase waits for."""

from dataclasses import replace

from sparkwright_sidecar.api.application_status import LIVE_STATES, ApplicationStatus, Attachment
from sparkwright_sidecar.controllers.application import actions
from sparkwright_sidecar.controllers.application.actions import Decision
from sparkwright_sidecar.controllers.application.decide.preflight import end_trial
from sparkwright_sidecar.controllers.application.executors import PENDING
from sparkwright_sidecar.controllers.application.observed import Observed

_EXECUTORS_AT_ONCE = 20
# Whoever may write a status could list anything there.
_ATTACHED_KINDS = ("Service", "Ingress", "PodDisruptionBudget", "PodGroup", "ConfigMap")


def with_chore(seen: Observed, decision: Decision) -> Decision:
    """A chore that keeps failing holds up those after it."""
    status = decision.status if isinstance(decision.status, ApplicationStatus) else seen.app.status
    if detach := _detach(seen, _dropped(seen, status)):
        # This status is written only if they cannot be deleted. It keeps them listed, for the next try.
        status.driver_info.attachments = [*status.driver_info.attachments, *detach.attachments]
        status.driver_info.attached_generation = 0
        return replace(decision, action=detach)
    if status.state != seen.app.state:
        return decision  # A new state does not wait for a chore, which may hang.
    removal = end_trial(seen) or _sweep(seen)
    chore = removal or _own(seen) or _attach(seen, status) or _detach(seen, _late_services(seen))
    return replace(decision, action=chore)


def _detach(seen: Observed, attachments: list[Attachment]) -> actions.Detach | None:
    due = [each for each in attachments if each.kind in _ATTACHED_KINDS and (each.kind, each.name) not in seen.detached]
    return actions.Detach(due) if due else None


def _dropped(seen: Observed, status: ApplicationStatus) -> list[Attachment]:
    """They go before the write that drops them, since after a crash nothing else would tell of them."""
    kept = {(each.kind, each.name) for each in status.driver_info.attachments}
    return [each for each in seen.app.driver_info.attachments if (each.kind, each.name) not in kept]


def _late_services(seen: Observed) -> list[Attachment]:
    """Of an attempt that has ended. No status lists one whose creation got no reply, or that a stale replica made."""
    ended = {driver.uid for driver in seen.present_drivers if seen.app.has_ended(driver.submission_id)}
    return [each.as_attachment() for each in seen.services if each.owner_uid in ended]


def _sweep(seen: Observed) -> actions.DeleteExecutors | None:
    """Executors that outlast their attempt: pending ones hold quota, and Kubeflow's do not go with their driver."""
    ended = {attempt.submission_id for attempt in seen.app.status.attempts}
    with_driver = {driver.submission_id for driver in seen.present_drivers}
    late = (executor for executor in seen.executors if executor.submission_id in ended and not executor.deleting)
    left = [executor for executor in late if executor.state == PENDING or executor.submission_id not in with_driver]
    return actions.DeleteExecutors(left[:_EXECUTORS_AT_ONCE]) if left else None


def _own(seen: Observed) -> actions.Own | None:
    """Without its webhook, Kubeflow's operator sets no owner, and deletes the driver itself."""
    driver = seen.recorded_driver
    if driver is None or driver.owner_uid or driver.spec_hash or driver.deleting or not seen.is_present(driver):
        return None
    return actions.Own(driver)


def _attach(seen: Observed, status: ApplicationStatus) -> actions.Attach | None:
    """After an edit that does not shape the run, or after a failure to make one of them."""
    app, driver = seen.app, seen.recorded_driver
    if app.state not in LIVE_STATES or driver is None or driver.gated or driver.deleting or not seen.is_present(driver):
        return None
    is_outdated = status.driver_info.attached_generation != app.generation
    return actions.Attach(driver) if is_outdated and not (app.run_invalid or app.needs_preflight) else None
