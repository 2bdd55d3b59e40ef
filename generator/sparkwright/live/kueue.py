"""A job in a Kueue queue. Its `spec.suspend` is Kueue's, so the commands read and steer its Workload."""

from sparkwright.errors import InputError
from sparkwright.live.client import Client
from sparkwright.live.failures import if_possible
from sparkwright.live.objects import command_for, name_of, part, title
from sparkwright.live.permissions import Permission
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.conditions import true_condition
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView

_GROUP = "kueue.x-k8s.io"
_WORKLOAD = f"{_GROUP}/v1beta2/Workload"


def find_workload(client: Client, app: ApplicationView) -> Json | None:
    of_the_job = f"{labels.KUEUE_JOB_UID}={app.uid}"
    return next(iter(client.list(_WORKLOAD, app.namespace, labels=of_the_job)), None)


def workload_to_steer(client: Client, app: AnyView) -> Json | None:
    """None if `spec.suspend` is the user's after all: Kueue is not installed, or has let the job run unadmitted."""
    if not (isinstance(app, ApplicationView) and app.queue and client.serves(_WORKLOAD)):
        return None
    workload = find_workload(client, app)
    if workload and not has_ended(workload):
        return workload
    is_kueues = workload or app.has_kueue_record or not app.is_answered
    if is_kueues and not app.is_over:
        raise InputError(f"Kueue has yet to queue {title(app)}; try again, or see {command_for('why', app)}")
    return None


def permission_to_steer(workload: Json) -> Permission:
    return Permission("patch", "workloads", _GROUP, name_of(workload))


def has_ended(workload: Json) -> bool:
    return true_condition(workload.get("status"), "Finished") is not None


def is_deactivated(workload: Json) -> bool:
    return part(workload, "spec").get("active") is False


def is_suspended_by_user(obj: AnyView, workload: Json | None) -> bool:
    """`workload` is what `workload_to_steer` found."""
    return is_deactivated(workload) if workload else obj.is_suspended


def let_queue_again(client: Client, app: ApplicationView) -> None:
    """Before a finished job is run again. If the user may not do this, the job's status will say what it waits for."""

    def delete() -> None:
        if workload := find_workload(client, app):
            client.delete(workload)

    if app.queue and app.has_finished:
        if_possible(delete)
